"""The C++ bridge to what the official bindings do not expose."""

import mlir.ir  # noqa: F401  # Loads the libraries that the extension links against.

from shapetools.bridge import _native as native

__all__ = ["native"]
