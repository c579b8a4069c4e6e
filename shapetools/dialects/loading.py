"""The `Dialect` classes that are not loaded yet. Unlike `dialect.py`, this imports quickly."""

import warnings
from collections.abc import Iterable
from weakref import WeakSet

unloaded_dialects: WeakSet[type] = WeakSet()


def warn_of_unloaded_dialects(items: Iterable[object], source: str) -> None:
    """`items` are the top-level objects of `source`, a file or module given to `--load`."""
    for item in items:
        if isinstance(item, type) and item in unloaded_dialects:
            name = item.__name__
            message = f"the dialect {name} is defined but not loaded; call {name}.load() at the end"
            warnings.warn_explicit(message, UserWarning, source, 0)
