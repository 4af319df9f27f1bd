"""Runs inside a tested environment: the standard library alone, on Python 3.6+."""
