"""Patterns, folders, the rewriter and the drivers."""
