"""Pipelines to CPU and GPU code, and the boundary with NumPy."""
