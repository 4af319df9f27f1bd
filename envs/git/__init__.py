"""Repositories, and wheels that are built from their commits."""
