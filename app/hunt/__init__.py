"""A saved hunt, and the loop that drives it."""
