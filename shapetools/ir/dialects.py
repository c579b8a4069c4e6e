"""Which dialects a new context has. A user can add to them at any time."""

import functools
import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import TypeVar

from mlir import ir

from shapetools.bridge import native

ValueT = TypeVar("ValueT")

own_dialects: dict[str, str] = {}
"""The file behind each dialect that is not upstream's."""
open_dialects: set[str] = set()
"""Those that only Python describes. They may have other ops too, which are unregistered."""
additions: list[str] = []
"""Each dialect and op that has been described, to tell whether a file has done anything."""
_cache_clearers: list[Callable[[], None]] = []


def available_dialects() -> list[str]:
    return native.dialects_in(ir.get_dialect_registry())


def has_own_code(dialect: str) -> bool:
    """Whether upstream, a plugin or IRDL defines it."""
    return dialect in (*available_dialects(), "builtin") and dialect not in open_dialects


def cached_for_these_dialects(function: Callable[[], ValueT]) -> Callable[[], ValueT]:
    cached = functools.cache(function)
    _cache_clearers.append(cached.cache_clear)
    return cached


def note_dialects(names: Iterable[str], origin: str) -> None:
    """For whoever has added them to the registry."""
    for name in names:
        own_dialects[name] = origin
        additions.append(name)
        _allow_op_classes(name)
    for clear in _cache_clearers:
        clear()


@functools.cache
def load_on_demand(dialect: str) -> None:
    """Imports what the entry-point group `shapetools.dialects` has under that name, if anything."""
    if has_own_code(dialect):
        return
    from importlib.metadata import entry_points

    for entry in entry_points(group="shapetools.dialects", name=dialect):
        entry.load()


def _allow_op_classes(dialect: str) -> None:
    """The bindings ignore a dialect's classes unless they can import a module of its name."""
    settings = sys.modules["mlir._mlir_libs._mlir"].globals
    if __name__ not in settings.dialect_search_modules:
        settings.append_dialect_search_prefix(__name__)
    sys.modules[f"{__name__}.{dialect}"] = ModuleType(dialect)


def clash_with(dialect: str) -> str:
    origin = f"'{own_dialects[dialect]}'" if dialect in own_dialects else "upstream"
    return f"there is already a dialect '{dialect}', from {origin}"
