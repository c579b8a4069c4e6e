"""The symbolic values: the interpreter's, with a condition for each way of being special."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from shapetools.prove import terms
from shapetools.prove.terms import FALSE, TRUE, FloatSort, Term, choose, equal, is_known, term
from shapetools.semantics.floats import FloatType
from shapetools.semantics.types import SHAPE, SIZE, VALUE_SHAPE, WITNESS, IntegerType, Type
from shapetools.semantics.values import NoSemantics

Index: TypeAlias = tuple[Term, ...]
Value: TypeAlias = Any
"""A `Number`, a `Shape` or a `Tensor`."""
MAX_EXTENT = (1 << 63) - 1


@dataclass(frozen=True, eq=False)
class Number:
    """An integer, a float, a size or a witness. True is -1, as in the interpreter."""

    term: Term
    poison: Term = FALSE
    error: Term = FALSE
    unspecified: Term = FALSE
    either_zero: Term = FALSE
    """If it is a zero, then the program may give the other zero too."""

    @property
    def holds(self) -> Term:
        return ~equal(self.term, 0)


def boolean(condition: Term) -> Number:
    return Number(choose(condition, -1, 0))


@dataclass(frozen=True, eq=False)
class Shape:
    """Of any rank. Positions count from the end, as broadcasting does."""

    rank: Term
    at: Callable[[Term], Term]
    poison: Term = FALSE
    error: Term = FALSE

    @staticmethod
    def of(extents: Sequence[Term]) -> "Shape":
        listed = [terms.narrowed(one, 0, MAX_EXTENT) for one in extents[::-1]] or [term(1)]
        return Shape(term(len(extents)), lambda position: picked(listed, position))

    def listed(self, rank: int) -> Index:
        """If it has that rank."""
        return tuple(self.at(term(position)) for position in reversed(range(rank)))


@dataclass(frozen=True, eq=False)
class Tensor:
    """Also a vector, or a value-shape pair. `at` takes an index of any length and any range, but
    means something only within the shape."""

    shape: Shape
    at: Callable[[Index], Number]
    poison: Term = FALSE
    """As a whole, without extents. A static type has poison only in its elements."""
    error: Term = FALSE
    origin: "Tensor | None" = None
    """One with the same elements in row-major order."""

    @staticmethod
    def of(extents: Sequence[Term], at: Callable[[Index], Number]) -> "Tensor":
        rank, element = len(extents), functools.cache(at)
        return Tensor(Shape.of(extents), lambda index: element((*index, *[term(0)] * rank)[:rank]))

    @property
    def extents(self) -> Index:
        if not is_known(self.shape.rank):
            raise NeedsARank
        return self.shape.listed(self.shape.rank.low)

    @property
    def source(self) -> "Tensor":
        return self.origin or self


class NeedsARank(NoSemantics):
    """It has a meaning once ranks are bounded."""

    def __init__(self) -> None:
        super().__init__("a tensor of an unknown rank")


def picked(values: Sequence[Value], position: Term) -> Value:
    """One of the values or terms, whichever if the position is out of range."""
    if len(values) == 1:
        return values[0]
    half = len(values) // 2
    if (is_first := position < half) is TRUE:
        return picked(values[:half], position)
    second = picked(values[half:], position - half)
    return (
        second if is_first is FALSE else merged(is_first, picked(values[:half], position), second)
    )


def merged(condition: Term, first: Value, second: Value) -> Value:
    if condition is TRUE or condition is FALSE or first is second:
        return first if condition is TRUE else second
    if isinstance(first, Term):
        if first.sort != second.sort:
            raise NoSemantics("a choice between integers and floats")
        return choose(condition, first, second)
    if callable(first):
        return functools.cache(lambda at: merged(condition, first(at), second(at)))
    pairs = zip(vars(first).items(), vars(second).values(), strict=True)
    return type(first)(**{k: merged(condition, x, y) for (k, x), y in pairs if k != "origin"})


def poisoned(value: Value, condition: Term) -> Value:
    if condition is FALSE:
        return value
    return replace(value, poison=value.poison | condition, error=value.error & ~condition)


def sort_of(type: Type) -> FloatSort:
    if not type.has_infinity or type.name == "f80":
        raise NoSemantics(type.name)
    return FloatSort(type.width - type.precision, type.precision)


def from_bits(bits: Term, type: Type) -> Term:
    """A float stays as it is."""
    if bits.sort != "int":
        return bits
    if isinstance(type, FloatType):
        return terms.converted("from bits", sort_of(type), terms.wrap(bits, type.width))
    if not isinstance(type, IntegerType):
        raise NoSemantics(type.name)
    return terms.wrap(bits, type.width, not type.is_unsigned)


def placeholder(type: Type) -> Value:
    """Some value of the type, for a place that nothing defined reads."""
    if type.name == SHAPE:
        return Shape.of([])
    if type.name == VALUE_SHAPE:
        return Tensor.of([], lambda index: Number(term(0)))
    if hasattr(type, "kind"):
        element = placeholder(type.element)
        return Tensor.of([term(one or 0) for one in type.shape or ()], lambda index: element)
    return Number(term(0) if type.name in (SIZE, WITNESS) else from_bits(term(0), type))


def offset_of(index: Sequence[Term], extents: Sequence[Term]) -> Term:
    """In row-major order."""
    offset = term(0)
    for position, extent in zip(index, extents, strict=True):
        offset = offset * extent + position
    return offset


def index_at(offset: Term, extents: Sequence[Term]) -> Index:
    index, offset = [], terms.narrowed(offset, 0, max(terms.product(extents).high - 1, 0))
    for extent in extents[:0:-1]:
        index.append(terms.modulo(offset, extent))
        offset = terms.floor_divide(offset, extent)
    return (offset, *index[::-1]) if extents else ()


def is_inside(index: Sequence[Term], extents: Sequence[Term]) -> Term:
    return terms.every((at >= 0) & (at < n) for at, n in zip(index, extents, strict=True))


def all_equal(first: Sequence[Term], second: Sequence[Term]) -> Term:
    return terms.truth(len(first) == len(second)) & terms.every(map(equal, first, second))
