"""A hunt as the terminal and the window show it."""
