"""The C++ bridge to what the official bindings do not expose."""

from shapetools.bridge.compatibility import import_bindings, mismatch

import_bindings()  # They load the libraries that the extension links against.
try:
    from shapetools.bridge import _native as native
except ImportError as error:
    raise mismatch(f"its bridge does not load: {error}") from None

__all__ = ["native"]
