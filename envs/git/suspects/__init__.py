"""Reads the history for the commits that changed what a script runs. No commit is built or run."""
