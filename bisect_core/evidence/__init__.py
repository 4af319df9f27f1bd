"""The log of a hunt, and what can be read from one run without judging it."""
