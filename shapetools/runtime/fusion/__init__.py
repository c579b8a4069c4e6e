"""Fewer and larger linalg ops on tensors, for every target."""
