"""StableHLO and CHLO as their own text, as bytecode and as VHLO, read and written by jaxlib."""

import re
from typing import TYPE_CHECKING, Any, NamedTuple

from shapetools import toolchain
from shapetools.errors import ParseError, PlacedError
from shapetools.ir.diagnostics import excerpt_of, source_excerpt, split_place
from shapetools.ir.dialects import has_own_code, load_on_demand
from shapetools.ir.syntax import BYTECODE_MAGIC, GENERIC, Printing, Syntax, renamed

if TYPE_CHECKING:
    from shapetools.ir.jaxlib import Jaxlib

_STRING = rb'"(?:[^"\\\n]++|\\.)*+"'
_OP = re.compile(
    rb'//.*|"(?P<generic>stablehlo|chlo|vhlo)\.[\w-]+"\s*\(|%b'
    rb"|(?<![\w.$#!@%%^-])(?P<custom>stablehlo|chlo|vhlo)\.[\w-]++(?!\s*[=,}])" % _STRING
)
# The location after an op in JAX's text. `#loc1 = loc(...)`, which defines an alias, is no match.
_WRITTEN_LOCATION = re.compile(rb"(?P<loc>(?<!= )\bloc\((?:#\w+|unknown)\))|" + _STRING)
_RESOURCES = re.compile(rb"\n\{-#\s*dialect_resources")
_PRODUCER = re.compile(rb"(?s)ML\xefR.([^\0]*)")


class _Form(NamedTuple):
    """How the StableHLO in an input is written."""

    needs_jaxlib: bool
    is_vhlo: bool = False
    version: str | None = None
    """The StableHLO version of a portable artifact."""


def stablehlo_syntax(content: bytes, name: str) -> Syntax | None:
    """The syntax that reads `content` with jaxlib, or None if MLIR's own parser will do.

    If `content` has any StableHLO, this also loads the dialect's Python description.
    """
    is_bytecode = content.startswith(BYTECODE_MAGIC)
    end = len(content) if is_bytecode else _end_of_ops(content)
    if content.find(b"hlo", 0, end) < 0 or has_own_code("stablehlo"):
        return None
    form = _form_of_bytecode(content) if is_bytecode else _form_of_text(content)
    if form is None:
        return None
    load_on_demand("stablehlo")
    if not form.needs_jaxlib:
        return None
    from shapetools.ir.jaxlib import EXTRA, find_jaxlib

    if jaxlib := find_jaxlib():
        return _JaxlibSyntax(jaxlib, form)
    raise ParseError(f"{name}: error: reading StableHLO in this form {EXTRA}")


def _form_of_bytecode(content: bytes) -> _Form | None:
    found = _PRODUCER.match(content)
    producer = found[1].decode(errors="replace") if found else ""
    if producer.startswith("StableHLO_v"):
        return _Form(needs_jaxlib=True, is_vhlo=True, version=producer.removeprefix("StableHLO_v"))
    # The string table has the name of each dialect, followed by a zero byte.
    is_vhlo = b"vhlo\0" in content
    if is_vhlo or b"stablehlo\0" in content or b"chlo\0" in content:
        is_ours = producer.startswith(f"MLIR{toolchain.MLIR_VERSION}")
        return _Form(needs_jaxlib=not is_ours, is_vhlo=is_vhlo)
    return None


def _end_of_ops(text: bytes) -> int:
    """A model's weights follow its ops. They are most of the text, and need no translation."""
    found = _RESOURCES.search(text)
    is_last = found and text[text.find(b"#", found.end()) :].rstrip() == b"#-}"
    return found.start() if found and is_last else len(text)


def _form_of_text(text: bytes) -> _Form | None:
    found = None
    for op in _OP.finditer(text, 0, _end_of_ops(text)):
        if op["custom"]:
            return _Form(needs_jaxlib=True, is_vhlo=op["custom"] == b"vhlo")
        if op["generic"] and op["generic"] != b"vhlo":
            found = _Form(needs_jaxlib=False)
    return found


class _JaxlibSyntax(Syntax):
    def __init__(self, jaxlib: "Jaxlib", form: _Form) -> None:
        self._jaxlib, self._is_vhlo, self._version = jaxlib, form.is_vhlo, form.version
        self._is_text = False

    def read(self, content: bytes, name: str, *, keep_locations: bool = False) -> bytes:
        self._is_text = not content.startswith(BYTECODE_MAGIC)
        end = _end_of_ops(content) if self._is_text else len(content)
        content, resources = content[:end], memoryview(content)[end:]
        try:
            generic = self._jaxlib.attempt(lambda: self._read(content, keep_locations))
        except PlacedError as error:
            file, line, column = split_place(error.place) or ("", 0, 0)
            if file == "-" and line and self._is_text:
                place, excerpt = f"{name}:{line}:{column}", excerpt_of(content, line, column)
                raise ParseError(str(PlacedError(error.message, place, excerpt))) from None
            raise ParseError(f"{name}: error: {error.message}") from None
        return b"".join([renamed(generic, "-", name), resources])

    def _read(self, content: bytes, keep_locations: bool) -> bytes:
        if self._is_text:
            module = self._parse_text(content, keep_locations)
        else:
            module = self._jaxlib.parse(content)
        if self._is_vhlo:
            newest = self._jaxlib.stablehlo.get_current_version()
            upgrade = f"vhlo-to-version{{target={newest}}},vhlo-legalize-to-stablehlo"
            self._jaxlib.run(module, upgrade)
        return GENERIC.apply_to(module.operation)

    def _parse_text(self, text: bytes, keep_locations: bool) -> Any:
        """Gives each op its line in the text, fused with the Python location that JAX wrote.

        MLIR records the line only for an op without a written location, so the text is parsed a
        second time with those locations blanked out.
        """
        if b"dense_resource" in text:  # The contents will be joined to them by name.
            self._jaxlib.renew_context()
        bare = _WRITTEN_LOCATION.sub(lambda m: b" " * len(m[0]) if m["loc"] else m[0], text)
        if bare == text:
            return self._jaxlib.parse(text)
        try:
            module = self._jaxlib.parse(text)  # Only the first module keeps its resources' names.
        finally:
            placed = self._jaxlib.parse(bare)  # Its error has the line.
        if not keep_locations:
            for op, placed_op in zip(self._ops_in(module), self._ops_in(placed), strict=True):
                both = [placed_op.location, op.location]
                op.location = self._jaxlib.ir.Location.fused(both, context=module.context)
        return module

    def _ops_in(self, module: Any) -> list[Any]:
        found: list[Any] = []

        def note(op: Any) -> Any:
            found.append(op)
            return self._jaxlib.ir.WalkResult.ADVANCE

        module.operation.walk(note)
        return found

    def write(self, generic: bytes, printing: Printing) -> bytes:
        try:
            return self._jaxlib.attempt(lambda: self._write(generic, printing))
        except PlacedError as error:
            place = error.place if split_place(error.place) else ""
            message = f"jaxlib refuses the result: {error.message}"
            raise PlacedError(message, place, source_excerpt(place)) from None

    def _write(self, generic: bytes, printing: Printing) -> bytes:
        module = self._jaxlib.parse(generic)
        if self._version and printing.as_bytecode:
            serialize = self._jaxlib.stablehlo.serialize_portable_artifact
            return bytes(serialize(module, self._version, allow_other_dialects=True))
        if self._is_vhlo and (self._is_text or printing.as_bytecode):
            self._jaxlib.run(module, "stablehlo-legalize-to-vhlo{allow-other-dialects}")
        return printing.apply_to(module.operation)
