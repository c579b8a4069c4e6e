"""Text as editors save it, in the UTF-8 and the line ends that MLIR reads."""

import io
import json

from shapetools.errors import ParseError


def to_utf8(data: bytes, name: str) -> bytes:
    """Bytes of an 8-bit encoding stay as they are: MLIR takes them in comments and strings."""
    encoding = json.detect_encoding(data)
    if encoding == "utf-8" and b"\r" not in data:  # A model is too large to be copied for nothing.
        return data
    text = io.TextIOWrapper(io.BytesIO(data), encoding, "surrogateescape")
    try:
        return text.read().encode(errors="surrogateescape")
    except UnicodeError as error:
        raise ParseError(f"{name}: error: it starts as {text.encoding}, but {error}") from None
