"""Runs the user's script in an environment."""
