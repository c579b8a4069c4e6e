"""What a Python pass keeps from one op to the next. It may see thousands of functions."""

from collections.abc import Callable, Hashable
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
_MAX_ENTRIES = 16

pass_cache: ContextVar[dict[Hashable, Any] | None] = ContextVar("pass_cache", default=None)
"""That of the running pass, if there is one. It dies before the pass's context."""


def once_in_a_pass(key: Hashable, make: Callable[[], T]) -> T:
    cache = pass_cache.get()
    if cache is None:
        return make()
    if key not in cache:
        # A pass that makes new patterns for each function must not keep them all.
        if len(cache) >= _MAX_ENTRIES:
            cache.clear()
        cache[key] = make()
    made: T = cache[key]
    return made
