"""Decides what to test and what it means. No Qt, processes, files, network or clock."""
