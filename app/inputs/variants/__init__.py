"""Chooses among a project's CUDA, ROCm and CPU builds."""
