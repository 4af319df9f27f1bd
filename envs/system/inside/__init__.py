"""Standalone files that run in another interpreter. They import nothing of ours."""
