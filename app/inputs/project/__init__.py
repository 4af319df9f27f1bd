"""Finds the user's own project, and reads what it needs."""
