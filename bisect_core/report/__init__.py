"""The issue and its bundle, as text."""
