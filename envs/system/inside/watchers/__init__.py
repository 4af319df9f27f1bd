"""Watchers that are copied into `_firstbad` beside its own modules, and run only from there."""
