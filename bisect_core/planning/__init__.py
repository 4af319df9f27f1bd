"""Runs the stages over a log, and freezes what they leave behind into a `Plan`."""
