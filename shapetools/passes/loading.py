"""Brings in users' patterns and passes: by `--load`, and from installed plug-ins."""

import functools
import importlib
import os
import sys
import warnings
from contextlib import AbstractContextManager
from contextvars import ContextVar
from types import ModuleType

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import PlacedError, ShapetoolsError, UsageError
from shapetools.rewrite.pattern_set import PatternSet
from shapetools.rewrite.rules import Rule
from shapetools.scoping import assigned
from shapetools.source.diagnostics import summary_of, users_line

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


def load(source: str) -> PatternSet:
    """Runs a `.py` file or imports a module, and gives the rules and sets at its top level."""
    is_file = source.endswith(".py") or os.sep in source or os.path.isfile(source)
    if is_file and not os.path.isfile(source):
        raise UsageError(f"cannot load '{source}': there is no such file")
    if is_file and not source.endswith(".py"):
        raise UsageError(f"cannot load '{source}': expected a .py file or the name of a module")
    try:
        module = _run_file(source) if is_file else _import(source)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{source}.".startswith(f"{error.name}."):
            raise UsageError(f"cannot load '{source}': there is no such file or module") from None
        if isinstance(error, ShapetoolsError):
            raise PlacedError(str(error), users_line(error.__traceback__) or source) from None
        raise PlacedError(f"cannot load '{source}': {summary_of(error)}") from error
    return PatternSet(item for item in vars(module).values() if isinstance(item, Rule | PatternSet))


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


@functools.cache
def load_plugins() -> None:
    """Imports what the entry-point group `shapetools.plugins` names, which registers passes."""
    from importlib.metadata import entry_points

    for entry in entry_points(group="shapetools.plugins"):
        try:
            plugin = entry.load()
            if callable(plugin):
                plugin()
        except Exception as error:
            message = f"the shapetools plug-in '{entry.value}' failed: {summary_of(error)}"
            warnings.warn(message, stacklevel=1)
