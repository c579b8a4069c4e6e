"""`load_pdl` and `compile_pdll`."""

import os
import re
from collections.abc import Iterable
from types import ModuleType
from typing import TypeAlias

from mlir import ir

from shapetools.errors import ParseError, UsageError
from shapetools.ir.contexts import Op
from shapetools.ir.dialects import cached_for_these_dialects
from shapetools.ir.parser import parse, read_file
from shapetools.rewrite.pdl.conversion_natives import BUILT_IN
from shapetools.rewrite.pdl.natives import Native
from shapetools.rewrite.pdl.patterns import ODS_MARK, Natives, PdlRule, mistake_at, ops_in
from shapetools.rewrite.rules import PatternSet
from shapetools.system.text import to_utf8

Path: TypeAlias = str | os.PathLike[str]
"""A `str`, or a path such as a `pathlib.Path`."""
GivenNatives: TypeAlias = Native | ModuleType | Iterable["GivenNatives"]
"""A native, a Python module of natives, or nested lists of these."""

_IR = re.compile(r"^(?:(?!//).)*\bpdl(?:\.pattern|_interp\.)", re.MULTILINE)


def load_pdl(
    source: Path | ir.Module | Op, natives: GivenNatives = (), *, include_dirs: Iterable[Path] = ()
) -> PatternSet:
    """Loads the patterns in PDLL or in PDL IR. A `str` is the text itself, and a path is a file.

    Args:
        source: Text, a `.pdll` or `.mlir` file, or a module built with `mlir.dialects.pdl`.
        natives: Natives, lists of natives, and Python modules with natives at their top level.
        include_dirs: Where to search for PDLL includes, after the file's own folder.

    Raises:
        ParseError: The source is invalid, or uses a native against the native's annotations.
    """
    known = _by_name(natives)
    text: Path
    if isinstance(source, ir.Module | ir.Operation | ir.OpView):
        text = source.operation.get_asm(enable_debug_info=True)
    else:
        text = compile_pdll(source, include_dirs=include_dirs) if _is_pdll(source) else source
    module = parse(text, context=_loading_context())

    found = [op for op in ops_in(module.operation) if op.name in ("pdl.pattern", "pdl_interp.func")]
    for op in found:
        if op.name != "pdl.pattern":
            raise mistake_at(op, "pdl_interp cannot be loaded; give the PDL that it was made from")
    if not found:
        name = os.fspath(source) if isinstance(source, os.PathLike) else "<text>"
        raise ParseError(f"{name}: error: there is no PDL pattern in it")
    heading = text.partition("\n")[0] if isinstance(text, str) else ""
    ods_names = heading.removeprefix(ODS_MARK).split() if heading.startswith(ODS_MARK) else []
    return PatternSet(PdlRule(op, number, known, ods_names) for number, op in enumerate(found))


def compile_pdll(source: Path, *, include_dirs: Iterable[Path] = ()) -> str:
    """Compiles PDLL text or a PDLL file to PDL IR, which `load_pdl` loads without compiling."""
    from shapetools.rewrite.pdl.pdll import compile_source  # Only PDLL pays for its imports.

    folders = [include_dirs] if isinstance(include_dirs, str | os.PathLike) else list(include_dirs)
    for folder in folders:
        if not os.path.isdir(folder):
            raise UsageError(f"the include folder '{os.fspath(folder)}' does not exist")
    if isinstance(source, os.PathLike):
        name = os.fspath(source)
        content, folder = read_file(name), os.path.dirname(name)
    elif isinstance(source, str):
        name, content, folder = "<text>", source.encode(errors="surrogateescape"), ""
    else:
        raise UsageError(f"expected text or a path, but got {type(source).__name__}")
    return compile_source(
        to_utf8(content, name), name, folder, [os.fsdecode(one) for one in folders]
    )


def _is_pdll(source: object) -> bool:
    if isinstance(source, os.PathLike):
        return os.fsdecode(source).lower().endswith(".pdll")
    if not isinstance(source, str):
        raise UsageError(f"expected text, a path or a module, but got {type(source).__name__}")
    if "\n" not in source and source.endswith((".pdll", ".mlir")):
        raise UsageError("a str is read as the patterns themselves; pass a pathlib.Path for a file")
    return not _IR.search(source)


@cached_for_these_dialects
def _loading_context() -> ir.Context:
    """Loads dialects only on demand, since plug-ins call `load_pdl` at every start."""
    context = ir.Context(load_on_create_dialects=[])
    context.enable_multithreading(False)
    context.allow_unregistered_dialects = True
    return context


def _by_name(given: GivenNatives) -> Natives:
    natives: dict[tuple[str, bool], Native] = {}
    for native in _flatten(given):
        earlier = natives.setdefault((native.name, native.is_constraint), native)
        if earlier is not native:
            raise native.mistake(f"another native has the same name, at {earlier.origin}")
    return {(native.name, False): native for native in BUILT_IN} | natives


def _flatten(given: object) -> list[Native]:
    if isinstance(given, Native):
        return [given]
    if isinstance(given, ModuleType):
        return [item for item in vars(given).values() if isinstance(item, Native)]
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        return [native for item in given for native in _flatten(item)]
    hint = "; decorate it with @native_rewrite or @native_constraint" if callable(given) else ""
    raise UsageError(f"{given!r} is not a native{hint}")
