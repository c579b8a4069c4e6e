"""The one place where IR is read."""

import os

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import ParseError, UsageError
from shapetools.source.contexts import new_context
from shapetools.source.encoding import normalize
from shapetools.source.last_words import last_words

# The parser overflows an 8 MiB stack at about four times this depth.
NESTING_LIMIT = 1024
_BYTECODE_MAGIC = b"ML\xefR"


def parse(
    source: str | bytes | os.PathLike[str], *, context: ir.Context | None = None
) -> ir.Module:
    """Reads and verifies a module. A `str` or `bytes` is the IR itself, and a path is a file.

    Without a `context`, given or current, it makes a single-threaded one with every dialect.
    """
    if isinstance(source, os.PathLike):
        name = os.fspath(source)
        data = read_file(name)
    elif isinstance(source, str | bytes):
        name = "<text>"
        data = source.encode(errors="surrogateescape") if isinstance(source, str) else source
    else:
        raise UsageError(f"expected text or a path, but got {type(source).__name__}")
    content = prepare(data, name)
    try:
        with last_words():
            context = context or ir.Context.current or new_context()
            return native.parse_module(context, content, os.fsencode(name))
    except UsageError as error:
        is_file_name = isinstance(source, str) and source.endswith((".mlir", ".mlirbc"))
        hint = "\nnote: a str is read as IR; pass a pathlib.Path to read a file"
        raise ParseError(f"{error}{hint if is_file_name else ''}") from None


def read_file(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise ParseError(f"{path}: error: cannot read the file: {error.strerror}") from None


def prepare(data: bytes, name: str) -> bytes:
    """The content of a file, made fit for MLIR's parser."""
    if data.startswith(_BYTECODE_MAGIC):
        return data
    text = normalize(data, name)
    offset = native.find_deep_nesting(text, NESTING_LIMIT)
    if offset is not None:
        line = text.count(b"\n", 0, offset) + 1
        column = offset - text.rfind(b"\n", 0, offset)
        raise ParseError(
            f"{name}:{line}:{column}: error: nesting exceeds the limit of {NESTING_LIMIT} levels"
            " for regions, types and attributes"
        )
    return text
