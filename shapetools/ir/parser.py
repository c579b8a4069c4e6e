"""The one place where IR is read."""

import os
import re
from typing import Any, Protocol, TypeAlias

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import ParseError, PlacedError, UsageError
from shapetools.ir.contexts import is_foreign, new_context
from shapetools.ir.crash_handler import crash_handler
from shapetools.ir.diagnostics import source_excerpt
from shapetools.ir.dialects import open_dialects
from shapetools.ir.stablehlo import stablehlo_syntax
from shapetools.ir.syntax import BYTECODE_MAGIC, GENERIC, Syntax, ToolSyntax
from shapetools.system.fork import Crash, in_a_fork
from shapetools.system.text import to_utf8

# The parser overflows an 8 MiB stack at about four times this depth.
NESTING_LIMIT = 1024


class ForeignModule(Protocol):
    """A module of another project's bindings, such as JAX's or torch-mlir's."""

    @property
    def operation(self) -> Any: ...


class Exported(Protocol):
    """What `jax.export.export` gives."""

    def mlir_module(self) -> str: ...


class Lowered(Protocol):
    """What `jax.jit(function).lower(...)` gives."""

    def compiler_ir(self) -> Any: ...


Readable: TypeAlias = str | bytes | os.PathLike[str] | ForeignModule | Exported | Lowered


def parse(
    source: Readable, *, context: ir.Context | None = None, syntax_from: str | None = None
) -> ir.Module:
    """Reads and verifies a module. A `str` or `bytes` is the IR itself, and a path is a file.

    Another project's module is copied. StableHLO is read by jaxlib, unless it is in generic form.

    Args:
        context: By default the current one, or else a single-threaded one with every dialect.
        syntax_from: A command like `mlir-opt`, which reads the input in our place.
    """
    data, name = content_of(source)
    try:
        return parse_content(data, name, context, syntax_from, is_foreign(source))
    except ParseError as error:
        is_file_name = isinstance(source, str) and source.endswith((".mlir", ".mlirbc"))
        hint = "\nnote: a str is read as IR; pass a pathlib.Path to read a file"
        raise ParseError(f"{error}{hint if is_file_name else ''}") from None


def parse_content(
    data: bytes,
    name: str,
    context: ir.Context | None,
    syntax_from: str | None = None,
    allow_unregistered: bool = False,
) -> ir.Module:
    content = prepare(data, name)
    syntax = syntax_of(content, name, syntax_from)
    if syntax is None:
        return parse_prepared(content, name, context, allow_unregistered=allow_unregistered)
    generic = syntax.read(content, name)
    return parse_generic(generic, name, context, allow_unregistered=syntax.allows_unregistered)


def content_of(source: Any) -> tuple[bytes, str]:
    """With the name that messages give it."""
    if isinstance(source, os.PathLike):
        return read_file(os.fspath(source)), os.fspath(source)
    if hasattr(source, "compiler_ir"):
        source = source.compiler_ir()
    if hasattr(getattr(source, "operation", None), "get_asm"):
        source = GENERIC.apply_to(source.operation)
    elif hasattr(source, "mlir_module"):
        source = source.mlir_module()
    if not isinstance(source, str | bytes):
        raise UsageError(f"expected text or a path, but got {type(source).__name__}")
    return source.encode(errors="surrogateescape") if isinstance(source, str) else source, "<text>"


def syntax_of(content: bytes, name: str, command: str | None) -> Syntax | None:
    """None for what MLIR's own parser reads."""
    return stablehlo_syntax(content, name) if command is None else ToolSyntax(command)


def parse_prepared(
    content: bytes, name: str, context: ir.Context | None, *, allow_unregistered: bool
) -> ir.Module:
    context = context or ir.Context.current
    if context is None:
        context = new_context()
    elif open_dialects and not context.allow_unregistered_dialects:
        # Otherwise it may hold those ops as unregistered ones, which loading would free.
        _add_new_dialects(context)
    if allow_unregistered and not context.allow_unregistered_dialects:
        context.allow_unregistered_dialects = True
    try:
        with crash_handler():
            return native.parse_module(context, content, os.fsencode(name))
    except UsageError as error:
        raise ParseError("\n".join(filter(None, [str(error), syntax_hint(str(error))]))) from None


def _add_new_dialects(context: ir.Context) -> None:
    if native.may_reconfigure_contexts():
        context.append_dialect_registry(ir.get_dialect_registry())
        for dialect in open_dialects:
            context.get_dialect_descriptor(dialect)


def syntax_hint(message: str) -> str | None:
    """A note for the parser's message, if the input is in a dialect that it does not know."""
    if unknown := re.search(r"error: Dialect `(\w+)' not found for custom op", message):
        return f"note: if '{unknown[1]}' is another project's, name its mlir-opt in --syntax-from"
    return None


def parse_generic(
    generic: bytes, name: str, context: ir.Context | None = None, *, allow_unregistered: bool
) -> ir.Module:
    """For what a `Syntax` has made of the file `name`."""
    own_name = f"{name} in generic form"
    generic = prepare(generic, own_name)
    stablehlo_syntax(generic, own_name)  # Another tool may have printed some.
    try:
        return parse_prepared(generic, own_name, context, allow_unregistered=allow_unregistered)
    except ParseError as error:
        found = re.match(rf"{re.escape(own_name)}:(\d+):\d+: error: (.*)", str(error))
        place = found and _written_place(generic, int(found[1]))
        if not found or not place:
            raise
        note = "note: this is about the op's generic form, as another version of MLIR printed it"
        raise ParseError(str(PlacedError(found[2], place, source_excerpt(place), [note]))) from None


def _written_place(generic: bytes, line: int) -> str | None:
    """That of the op on this line, which for an op with regions stands after them."""
    rest = b"\n".join(generic.split(b"\n")[line - 1 :])
    indent = b" " * (len(rest) - len(rest.lstrip(b" ")))
    found = re.search(rb"(?m)^%b[^ ^].* loc\((#\w+)\)$" % indent, rest)
    while found and (alias := re.search(rb"(?m)^%b = (.*)" % found[1], generic)):
        if place := re.match(rb'loc\("(.*?)":(\d+:\d+)', alias[1]):
            return os.fsdecode(b":".join(place.groups()))
        found = re.search(rb"(#\w+)", alias[1])
    return None


def read_file(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise ParseError(f"{path}: error: cannot read the file: {error.strerror}") from None


def prepare(data: bytes, name: str) -> bytes:
    """The content of a file, made fit for MLIR's parser."""
    if data.startswith(BYTECODE_MAGIC):
        _check_bytecode(data, name)
        return data
    text = to_utf8(data, name)
    offset = native.find_deep_nesting(text, NESTING_LIMIT)
    if offset is not None:
        line = text.count(b"\n", 0, offset) + 1
        column = offset - text.rfind(b"\n", 0, offset)
        raise ParseError(
            f"{name}:{line}:{column}: error: nesting exceeds the limit of {NESTING_LIMIT} levels"
            " for regions, types and attributes"
        )
    return text


def _check_bytecode(data: bytes, name: str) -> None:
    def is_too_deep() -> bool:
        context = new_context()
        context.allow_unregistered_dialects = True
        return native.bytecode_nests_deeper(context, data, NESTING_LIMIT)

    excess = (
        f"nesting exceeds the limit of {NESTING_LIMIT} levels for regions, types and attributes"
    )
    try:
        if in_a_fork(is_too_deep):
            raise ParseError(f"{name}: error: {excess}")
    except Crash as crash:
        raise ParseError(
            f"{name}: error: MLIR would crash on this bytecode: it is damaged, or {excess}{crash}"
        ) from None
