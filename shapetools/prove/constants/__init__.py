"""Runs a Python rule on constants that record what is asked of them."""
