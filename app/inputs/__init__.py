"""Reads what the user gave, and turns it into a request and its candidates."""
