"""Measures and charts. No Qt."""
