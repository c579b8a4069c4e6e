"""Finds the input on which a rewrite is wrong."""
