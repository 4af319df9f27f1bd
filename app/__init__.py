"""Wires the parts together: the store, the loop, the command line and the window."""
