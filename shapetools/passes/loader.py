"""Brings in users' patterns and passes: by `--load`, and from installed plug-ins."""

import contextlib
import functools
import importlib
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from mlir import ir

from shapetools.bridge import native
from shapetools.dialects.loading import warn_of_unloaded_dialects
from shapetools.errors import ParseError, PlacedError, ShapetoolsError, UsageError
from shapetools.ir.diagnostics import summary_of, users_line
from shapetools.ir.parser import read_file
from shapetools.rewrite.pdl.loader import load_pdl
from shapetools.rewrite.pdl.natives import Native
from shapetools.rewrite.rules import PatternSet, Rule
from shapetools.system.scopes import assigned
from shapetools.upstream.guards import Guard

_GROUP = "shapetools.plugins"
_PDL_SUFFIXES = (".pdll", ".mlir", ".mlirbc")
_NOTHING = PatternSet()
_loaded: ContextVar[PatternSet] = ContextVar("loaded", default=_NOTHING)


def loaded_patterns() -> PatternSet:
    """For a pass: what `--load`, or `run_pipeline(..., patterns=...)`, brought in."""
    return _loaded.get()


def providing(patterns: PatternSet) -> AbstractContextManager[None]:
    return assigned(_loaded, patterns)


def load_dialects_for_patterns(context: ir.Context) -> None:
    """A pass declares the dialects of its own patterns, and cannot know those of loaded ones."""
    if loaded_patterns() and native.may_reconfigure_contexts():
        context.load_all_available_dialects()


class Loaded(NamedTuple):
    patterns: PatternSet
    idle: list[str]
    """The sources that brought in nothing at all."""


def load_all(
    sources: Iterable[str], include_dirs: Sequence[str], count_passes: Callable[[], int]
) -> Loaded:
    """Python comes first, in order, so that every PDL file has the natives of all of it."""
    sources = list(dict.fromkeys(sources))
    found: dict[str, PatternSet] = {}
    plugins = load_plugins() if sources else []  # A plain start does not wait for them.
    natives = _natives_among(item for plugin in plugins for item in vars(plugin).values())
    idle = []
    for source in sources:
        if not source.lower().endswith(_PDL_SUFFIXES):
            passes, items = count_passes(), list(vars(load_python(source)).values())
            warn_of_unloaded_dialects(items, source)
            found[source] = PatternSet(
                item for item in items if isinstance(item, Rule | PatternSet)
            )
            own = _natives_among(items)
            natives |= own
            has_guard = any(isinstance(item, Guard) for item in items)
            if not (found[source] or own or has_guard) and count_passes() == passes:
                idle.append(source)
    for source in sources:
        if source not in found:
            if not os.path.isfile(source):
                raise UsageError(f"cannot load '{source}': there is no such file")
            found[source] = load_pdl(Path(source), natives.values(), include_dirs=include_dirs)
    return Loaded(PatternSet(found[source] for source in sources), idle)


def _natives_among(items: Iterable[object]) -> dict[tuple[str, bool], Native]:
    return {(item.name, item.is_constraint): item for item in items if isinstance(item, Native)}


def load_python(source: str) -> ModuleType:
    """Runs a `.py` file, or imports a module."""
    is_file = source.endswith(".py") or os.sep in source or os.path.isfile(source)
    if is_file and not os.path.isfile(source):
        raise UsageError(f"cannot load '{source}': there is no such file")
    if is_file and not source.endswith(".py"):
        raise UsageError(
            f"cannot load '{source}': expected a .py, .pdll or .mlir file, or a module"
        )
    try:
        module = _run_file(source) if is_file else _import(source)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{source}.".startswith(f"{error.name}."):
            raise UsageError(f"cannot load '{source}': there is no such file or module") from None
        if isinstance(error, ParseError):
            raise
        if isinstance(error, ShapetoolsError):
            raise PlacedError(str(error), users_line(error.__traceback__) or source) from None
        raise PlacedError(f"cannot load '{source}': {summary_of(error)}") from error
    return module


def _import(name: str) -> ModuleType:
    sys.path.insert(0, os.getcwd())  # As `python -m` does.
    return importlib.import_module(name)


def _run_file(path: str) -> ModuleType:
    folder, file_name = os.path.split(os.path.abspath(path))
    name = file_name.removesuffix(".py")
    # A file that is loaded twice, or that another has imported, defines its rules once.
    for known in (name, f"{name} in {folder}"):
        earlier = sys.modules.get(known)
        if earlier is None:
            break
        if os.path.abspath(getattr(earlier, "__file__", None) or "") == os.path.abspath(path):
            return earlier
    if known in sys.stdlib_module_names or known in ("mlir", "numpy", "shapetools"):
        known = f"{name} in {folder}"
    sys.path.insert(0, folder)  # As for a script, so that it can import its neighbours.
    module = sys.modules[known] = ModuleType(known)
    module.__file__ = path
    with open(path, "rb") as file:
        # Not through importlib, whose cache misses a quick edit that keeps the file's length.
        exec(compile(file.read(), path, "exec", dont_inherit=True), vars(module))
    return module


def has_other_plugins() -> bool:
    """Whether a package besides shapetools may have any. It is far quicker than finding them."""
    for folder in sys.path:
        with contextlib.suppress(OSError):
            for name in os.listdir(folder or "."):
                is_metadata = name.endswith((".dist-info", ".egg-info"))
                if is_metadata and name.partition("-")[0] != "shapetools":
                    path = os.path.join(folder, name, "entry_points.txt")
                    if os.access(path, os.R_OK) and _GROUP.encode() in read_file(path):
                        return True
    return False


@functools.cache
def load_plugins() -> list[ModuleType]:
    """Imports what the entry-point group `shapetools.plugins` names, which registers passes."""
    from importlib.metadata import entry_points

    modules = []
    for entry in entry_points(group=_GROUP):
        try:
            plugin = entry.load()
            if callable(plugin):
                plugin()
            elif isinstance(plugin, ModuleType):
                modules.append(plugin)
        except Exception as error:
            message = f"the shapetools plug-in '{entry.value}' failed: {summary_of(error)}"
            warnings.warn(message, stacklevel=1)
    return modules
