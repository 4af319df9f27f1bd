"""The explanation of a step, in words."""
