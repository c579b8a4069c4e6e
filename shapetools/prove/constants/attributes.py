"""A stand-in for an attribute that holds unknown numbers."""

from collections.abc import Iterator, Sequence
from typing import Any

from mlir import ir

from shapetools.prove.constants.numbers import DOUBLE, Float, Integer, Proxy, is_proxy, pinned
from shapetools.prove.constants.paths import Path
from shapetools.prove.dialects.floats import rounded
from shapetools.prove.terms import TRUE, Term, equal, every, is_known


def number_for(path: Path, value: Any, its_term: Term) -> Any:
    """What Python reads of an element."""
    if its_term.sort != "int":
        return Float(path, value, rounded(its_term, DOUBLE))
    if is_known(its_term):
        return value
    if isinstance(value, bool) or its_term.high - its_term.low == 1 == -its_term.low:
        path.branch(equal(its_term, 0), not value)  # An i1 is read in several ways.
        return value
    return Integer(path, value, its_term)


class Attribute(Proxy):
    """The bindings take no stand-in, so a builder that is given one has to unwrap it."""

    __slots__ = ("_numbers", "_terms")

    def __init__(
        self, path: Path, attribute: ir.Attribute, values: Sequence[Any], terms: Sequence[Term]
    ) -> None:
        """A splat has one value."""
        super().__init__(path, attribute, TRUE)
        self._numbers, self._terms = list(values), list(terms)

    def _read(self) -> list[Any]:
        pairs = zip(self._numbers, self._terms, strict=True)
        return [number_for(self._path, *pair) for pair in pairs]

    def _pinned(self) -> Any:
        for number in self._read():
            pinned(number)
        return self._value

    def _is_uniform(self) -> bool:
        are_equal = every(equal(self._terms[0], one) for one in self._terms[1:])
        return self._path.branch(are_equal, all(x == self._numbers[0] for x in self._numbers[1:]))

    def _elements(self) -> list[Any]:
        numbers = self._read()
        return numbers * len(self._value) if len(numbers) == 1 else numbers

    def __getattr__(self, name: str) -> Any:
        real = self._value
        if name in ("type", "context", "typeid"):
            return getattr(real, name)
        if name == "maybe_downcast":
            return lambda: self
        if name == "value" and isinstance(real, ir.IntegerAttr | ir.FloatAttr):
            return self._read()[0]
        if name == "is_splat" and isinstance(real, ir.DenseElementsAttr):
            return self._is_uniform() and real.is_splat
        return super().__getattr__(name)

    def __len__(self) -> int:
        return len(self._value)

    def __iter__(self) -> Iterator[Any]:
        iter(self._value)
        return iter(self._elements())

    def __getitem__(self, position: Any) -> Any:
        self._value[position]  # It raises as the bindings do.
        return self._elements()[position]

    def __eq__(self, other: Any) -> bool:
        is_alike = is_proxy(other, Attribute) and self._is_like(other)
        if is_alike and self._terms[0].sort == "int":
            are_equal = every(map(equal, self._terms, other._terms))
            return self._path.branch(are_equal, self._value == other._value)
        if isinstance(self._value, ir.DenseI64ArrayAttr) and type(other) is ir.DenseI64ArrayAttr:
            return bool(self._elements() == list(other))
        return bool(self._pinned() == pinned(other))

    def _is_like(self, other: Any) -> bool:
        if isinstance(self._value, ir.DenseI64ArrayAttr):
            return isinstance(other, ir.DenseI64ArrayAttr) and len(self) == len(other)
        return len(self._terms) == len(other._terms) and self.type == getattr(other, "type", None)

    def __bool__(self) -> bool:
        return bool(self._value if hasattr(self._value, "__len__") else self._pinned())

    def __hash__(self) -> int:
        return hash(self._pinned())

    def __int__(self) -> int:
        return int(self._pinned())

    def __float__(self) -> float:
        return float(self._pinned())
