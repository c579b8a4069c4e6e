"""The shape library. Importing it registers the pass `shape-canonicalize`."""

from shapetools.patterns.canonicalize import CANONICALIZATIONS

__all__ = ["CANONICALIZATIONS"]
