"""Modules that explain a step. They are copied into `_firstbad` beside its own, and run only from there."""
