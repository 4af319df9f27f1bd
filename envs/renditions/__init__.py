"""Turns a file that a run wrote into lines of text, which are the same for the same content."""
