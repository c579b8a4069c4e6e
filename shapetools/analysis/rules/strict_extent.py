"""The extents that a user's shape rule computes with."""

from collections.abc import Callable
from typing import Any

from shapetools.analysis.conditions import Truth, at_least, equal, less
from shapetools.analysis.terms import Extent, extent_of
from shapetools.errors import UsageError


class StrictExtent(Extent):
    """An `Extent` on which a comparison is an error if its outcome depends on the input.

    On a plain `Extent`, `n == 1` is False for a symbol `n`. A shape rule that branches on that
    answer would be wrong where `n` is 1, and the analysis would trust it.
    """

    __slots__ = ("_plain",)

    def __init__(self, plain: Extent) -> None:
        self._plain = plain

    @property
    def constant(self) -> int | None:
        return self._plain.constant

    def __str__(self) -> str:
        return str(self._plain)

    __repr__ = __str__

    def __hash__(self) -> int:
        return hash(self._plain)

    def __add__(self, other: Extent | int) -> Extent:
        return StrictExtent(self._plain + plain(other))

    def __sub__(self, other: Extent | int) -> Extent:
        return StrictExtent(self._plain - plain(other))

    def __rsub__(self, other: int) -> Extent:
        return StrictExtent(other - self._plain)

    def __mul__(self, other: Extent | int) -> Extent:
        return StrictExtent(self._plain * plain(other))

    def __floordiv__(self, other: Extent | int) -> Extent:
        return StrictExtent(self._plain // plain(other))

    __radd__, __rmul__ = __add__, __mul__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Extent | int) and self._decide(equal, other)

    def __lt__(self, other: Extent | int) -> bool:
        return self._decide(less, other)

    def __ge__(self, other: Extent | int) -> bool:
        return self._decide(at_least, other)

    def __gt__(self, other: Extent | int) -> bool:
        return self._decide(lambda lhs, rhs: less(rhs, lhs), other)

    def __le__(self, other: Extent | int) -> bool:
        return self._decide(lambda lhs, rhs: at_least(rhs, lhs), other)

    def _decide(self, relation: Callable[[Extent, Extent], Truth], other: Extent | int) -> bool:
        if not isinstance(other, Extent | int):
            raise TypeError(f"an extent goes with extents and integers, not {other!r}")
        truth = relation(self._plain, extent_of(plain(other)))
        if not isinstance(truth, bool):
            raise UsageError(
                f"it compares {self} with {other}, and the outcome depends on the input; use"
                " shapes.minimum, maximum or broadcast, test `.constant` for a static extent, or"
                " give None for an extent that is unknown"
            )
        return truth


def strict(item: Any) -> Any:
    """Anything but an extent is returned as it is."""
    return StrictExtent(item) if isinstance(item, Extent) else item


def plain(item: Any) -> Any:
    """The inverse of `strict`."""
    return item._plain if isinstance(item, StrictExtent) else item
