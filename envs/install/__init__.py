"""Turns a recipe into exact files, and those into an environment."""
