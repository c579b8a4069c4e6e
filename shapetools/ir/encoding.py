"""Text as editors save it, brought to the UTF-8 and line ends that MLIR reads."""

import codecs

from shapetools.errors import ParseError

# UTF-32 first: its little-endian mark begins with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def normalize(data: bytes, name: str) -> bytes:
    """Bytes of an 8-bit encoding stay as they are: MLIR takes them in comments and strings."""
    encoding = _wide_encoding(data)
    if encoding:
        try:
            data = data.decode(encoding).encode()
        except UnicodeError as error:
            raise ParseError(f"{name}: error: it starts as {encoding}, but {error}") from None
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    # IR starts with ASCII, so without a mark the zero bytes tell.
    return {
        (False, True, True, True): "utf-32-le",
        (True, True, True, False): "utf-32-be",
        (False, True, False, True): "utf-16-le",
        (True, False, True, False): "utf-16-be",
    }.get(tuple(byte == 0 for byte in data[:4]))  # type: ignore[arg-type]
