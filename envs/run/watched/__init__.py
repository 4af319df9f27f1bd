"""Reads what the watchers inside a run have reported."""
