"""Puts findings into words. The stages that make them write no English."""
