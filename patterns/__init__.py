"""The shape library. Importing it registers the passes `shape-canonicalize` and `shape-lower`."""

from shapetools.patterns import lower  # noqa: F401
from shapetools.patterns.canonicalize import CANONICALIZATIONS

__all__ = ["CANONICALIZATIONS"]
