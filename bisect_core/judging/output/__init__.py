"""Compares what runs print and write, and weighs the differences."""
