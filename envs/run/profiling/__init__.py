"""Runs a script under py-spy, and reads what that has sampled."""
