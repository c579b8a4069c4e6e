"""Finds out what is installed. These modules can be imported without MLIR."""
