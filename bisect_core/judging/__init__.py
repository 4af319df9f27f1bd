"""Tells a bad run from a good one."""
