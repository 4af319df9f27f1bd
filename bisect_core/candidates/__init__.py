"""Which releases and mixes of packages a hunt can try, and what is known of them."""
