"""Ops that MLIR does not know, described in Python."""
