"""Symbolic extents."""
