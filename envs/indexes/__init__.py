"""Package indexes, and pip's configuration of them."""
