"""Where the time went, by py-spy's samples of both sides."""
