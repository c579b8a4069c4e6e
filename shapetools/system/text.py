"""Text as editors save it, in the UTF-8 and the line ends that MLIR reads."""

import io
import json

from shapetools.errors import ParseError


def to_utf8(data: bytes, name: str) -> bytes:
    """Bytes of an 8-bit encoding stay as they are: MLIR takes them in comments and strings."""
    text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), "surrogateescape")
    try:
        return text.read().encode(errors="surrogateescape")
    except UnicodeError as error:
        raise ParseError(f"{name}: error: it starts as {text.encoding}, but {error}") from None
