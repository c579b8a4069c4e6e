"""Functions of `itertools` that C++ lacks. Each is translated like a helper of the user's."""

from collections.abc import Callable
from typing import Any


def takewhile(holds: Callable[[Any], object], items: Any) -> list[Any]:
    """Returns the items before the first for which the predicate fails."""
    taken = []
    for item in items:
        if not holds(item):
            break
        taken.append(item)
    return taken


def dropwhile(holds: Callable[[Any], object], items: Any) -> list[Any]:
    """Returns the items from the first for which the predicate fails."""
    kept: list[Any] = []
    for item in items:
        if kept or not holds(item):
            kept.append(item)
    return kept


def product(lists: Any) -> list[tuple[Any, ...]]:
    """Returns each way to pick one item of each list, in row-major order."""
    picks: list[list[Any]] = [[]]
    for items in lists:
        picks = [[*pick, item] for pick in picks for item in items]
    return [tuple(pick) for pick in picks]


def permutations(items: Any, r: int = -1) -> list[tuple[Any, ...]]:
    """Returns each ordered pick of `r` items, or of all."""
    picks: list[list[int]] = [[]]
    for _ in range(len(items) if r < 0 else r):
        picks = [[*pick, at] for pick in picks for at in range(len(items)) if at not in pick]
    return [tuple(items[at] for at in pick) for pick in picks]


def combinations(items: Any, r: int) -> list[tuple[Any, ...]]:
    """Returns each pick of `r` items that keeps their order."""
    picks: list[list[int]] = [[]]
    for _ in range(r):
        picks = [
            [*pick, at] for pick in picks for at in range(pick[-1] + 1 if pick else 0, len(items))
        ]
    return [tuple(items[at] for at in pick) for pick in picks]
