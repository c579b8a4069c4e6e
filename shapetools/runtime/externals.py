"""Finds what a program declares without defining it, in the user's libraries or in this process."""

import ctypes
import os
from collections.abc import Container, Iterable, Iterator
from typing import TypeAlias

from mlir import ir

from shapetools.errors import UsageError
from shapetools.ir.edits import refusal, symbol_of, top_level
from shapetools.passes.libraries import check_library_file, note_loaded
from shapetools.system.fork import dry_run
from shapetools.toolchain import runner_library

Paths: TypeAlias = Iterable[str | os.PathLike[str]]
Libraries: TypeAlias = dict[str, ctypes.CDLL]
"""Loaded libraries by absolute path, in the order in which they are searched."""

_C_INTERFACE = "_mlir_ciface_"


def load_libraries(paths: Paths) -> Libraries:
    if isinstance(paths, str | bytes | os.PathLike) or not isinstance(paths, Iterable):
        raise UsageError(f"shared_libs is a list of paths, not {type(paths).__name__}")
    names = []
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise UsageError(f"shared_libs is a list of paths, but holds {path!r}")
        names.append(os.fsdecode(path))
        check_library_file(names[-1])
    if not names:
        return {}
    dry_run(lambda: _open_all(names), ",".join(names))  # The loader crashes on a truncated file.
    libraries = _open_all(names)
    for name in names:
        note_loaded(name)
    return libraries


def _open_all(names: list[str]) -> Libraries:
    """Opens the libraries with RTLD_LOCAL, so that a later program does not see their symbols.

    If that fails, it retries with RTLD_GLOBAL: one library may use the symbols of another without
    being linked against it, which mlir-runner allows.
    """
    opened: Libraries = {}
    for attempt in range(len(names) + 1):
        problems = []
        for name in names:
            try:
                mode = ctypes.RTLD_GLOBAL if attempt else ctypes.RTLD_LOCAL
                opened[name] = ctypes.CDLL(os.path.abspath(name), mode)
            except OSError as error:
                cause = str(error).removeprefix(f"{os.path.abspath(name)}: ")
                problems.append(f"cannot load '{name}': {cause}")
        if not problems:
            return {os.path.abspath(name): opened[name] for name in names}
    raise UsageError(problems[0])


def resolve(module: ir.Operation, libraries: Libraries, known: Container[str]) -> dict[str, int]:
    """The address of each external symbol that is not `known`. An undefined one is an error."""
    addresses = {}
    for op in _declarations(module):
        name = symbol_of(op)
        if name not in known:
            if not (address := address_of(name, libraries)):
                raise refusal(op, _why_missing(name, libraries))
            addresses[name] = address
    return addresses


def _declarations(module: ir.Operation) -> Iterator[ir.OpView]:
    external = ir.Attribute.parse("#llvm.linkage<external>", module.context)
    for op in [*top_level(module, "llvm.func"), *top_level(module, "llvm.mlir.global")]:
        is_defined = op.regions[0].blocks or "value" in op.attributes
        if not is_defined and op.attributes["linkage"] == external:
            yield op


def address_of(name: str, libraries: Libraries) -> int | None:
    def searched() -> Iterator[ctypes.CDLL]:
        yield from libraries.values()
        yield ctypes.CDLL(None)
        if os.path.isfile(runner_library()):
            yield ctypes.CDLL(runner_library())

    for library in searched():
        try:
            return ctypes.cast(library[name], ctypes.c_void_p).value
        except AttributeError:
            continue
    return None


def _why_missing(name: str, libraries: Libraries) -> str:
    plain = name.removeprefix(_C_INTERFACE)
    message = f"'{plain}' has no body, and no library here defines it"
    if plain != name:
        message += f" as '{name}', which llvm.emit_c_interface asks for"
        if address_of(plain, libraries):
            return f"{message}; without that attribute, '{plain}' would be found"
    elif address_of(_C_INTERFACE + name, libraries):
        return f"{message}; with llvm.emit_c_interface, '{_C_INTERFACE}{name}' would be found"
    if libraries:
        return f"{message}; the libraries given are {', '.join(libraries)}"
    return f"{message}; name one with --shared-libs or shared_libs"


def flush_output() -> None:
    """Flushes C's streams, so that a library's output comes before what Python prints next."""
    ctypes.CDLL(None).fflush(None)
