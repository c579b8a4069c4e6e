"""The shared libraries that mlir-opt takes as dialect plugins and pass plugins."""

import ctypes
import os
import re
from collections.abc import Callable
from typing import NamedTuple

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.ir.contexts import new_context
from shapetools.ir.dialects import available_dialects, clash_with, note_dialects
from shapetools.passes.registry import is_flag_of_opt
from shapetools.system.fork import dry_run
from shapetools.toolchain import runner_library

_ELF_MAGIC = b"\x7fELF"
_REBUILD = "build it against the headers of the MLIR that shapetools uses"
_HINTS = {
    "ABIBreakingChecks": f"it was built for an LLVM with other ABI checks; {_REBUILD}",
    "undefined symbol: typeinfo": "compile it with -fno-rtti, as this MLIR was",
    "undefined symbol": f"load the library that defines it first, or {_REBUILD}",
    "of the plugin API": _REBUILD,
    "mlirGetDialectPluginInfo": "a pass plugin goes to --load-pass-plugin or load_pass_plugin",
    "mlirGetPassPluginInfo": "a dialect plugin goes to --load-dialect-plugin or load_dialect",
}

_Register = Callable[[bytes], tuple[str, list[str]]]
"""It gives the name that the plugin has for itself, and its dialects."""


class _Plugin(NamedTuple):
    name: str
    dialects: frozenset[str]
    """Those that it was the first to bring."""


_loaded: dict[tuple[str, _Register], _Plugin] = {}
_versions: dict[str, tuple[int, int]] = {}


def is_library(path: str) -> bool:
    return path.endswith(".so") or _starts_as_library(path)


def load_dialect_library(path: str) -> None:
    _load(path, _register_dialects)


def load_pass_library(path: str) -> None:
    _load(path, native.load_pass_plugin)


def _starts_as_library(path: str) -> bool:
    if not os.path.isfile(path):  # Looking into a pipe would use it up.
        return False
    try:
        with open(path, "rb") as file:
            return file.read(len(_ELF_MAGIC)) == _ELF_MAGIC
    except OSError as error:
        raise UsageError(f"cannot load '{path}': {error.strerror}") from None


def _register_dialects(path: bytes) -> tuple[str, list[str]]:
    return native.load_dialect_plugin(ir.get_dialect_registry(), path)


def check_library_file(path: str) -> None:
    if not os.path.exists(path):
        raise UsageError(f"cannot load '{path}': there is no such file")
    if not _starts_as_library(path):
        raise UsageError(f"cannot load '{path}': it is not a shared library")
    if _versions.get(os.path.realpath(path)) not in (None, _version_of(path)):
        raise UsageError(f"cannot load '{path}': it has changed since this process loaded it")


def note_loaded(path: str) -> None:
    """The loader would go on giving this version, whatever becomes of the file."""
    _versions[os.path.realpath(path)] = _version_of(path)


def _version_of(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


def _load(path: str, register: _Register) -> None:
    check_library_file(path)
    file = os.path.realpath(path)
    if (file, register) in _loaded:
        return
    _register_trait_ids()
    dry_run(lambda: _examine(path, register), path)
    known = available_dialects()
    name, dialects = _open(file, register)
    note_loaded(path)
    _loaded[file, register] = plugin = _Plugin(name, frozenset(dialects).difference(known))
    note_dialects(plugin.dialects, path)


def _register_trait_ids() -> None:
    """A trait is named by the compiler of the code that uses it first, and the bridge asks by name.

    Any question has each op use all of its traits, before a plugin from another compiler can.
    """
    context = new_context()
    context.load_all_available_dialects()
    native.ops_with_trait(context, "Terminator")


def _open(file: str, register: _Register) -> tuple[str, list[str]]:
    try:
        return register(os.fsencode(file))
    except UsageError as error:
        # A plugin may count on mlir-opt to have loaded libMLIR. Our symbols still come first.
        missing = re.match(r"(libMLIR[^/:]*): cannot open", str(error))
        folder = os.path.dirname(runner_library())
        if not missing or not os.path.isfile(library := os.path.join(folder, missing[1])):
            raise
    ctypes.CDLL(library)
    return register(os.fsencode(file))


def _examine(path: str, register: _Register) -> None:
    """Loads it, and looks for all that would go wrong later."""
    passes = set(native.pass_names())
    try:
        name, dialects = _open(os.path.realpath(path), register)
    except UsageError as error:
        raise UsageError(f"cannot load '{path}': {_explained(str(error))}") from None
    # The code of a second build would silently give way to that of the first.
    for earlier in _loaded.values():
        if earlier.name == name and (shared := earlier.dialects.intersection(dialects)):
            raise UsageError(f"cannot load '{path}': {clash_with(min(shared))}")
    for added in sorted(set(native.pass_names()) - passes):
        if is_flag_of_opt(added):
            raise UsageError(f"cannot load '{path}': its pass '{added}' has the name of a flag")
    if dialects:
        context = new_context()
        context.load_all_available_dialects()
        native.list_canonicalizations(context)


def _explained(problem: str) -> str:
    for dialect in available_dialects():
        if problem == f"there is already a dialect '{dialect}'":
            return clash_with(dialect)
    hint = next((hint for sign, hint in _HINTS.items() if sign in problem), None)
    return f"{problem}\nnote: {hint}" if hint else problem
