"""What the two programs of a query share: their inputs, open choices and quantifiers."""

import functools
import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from shapetools.prove import terms
from shapetools.prove.terms import TRUE, Term, equal, every, flag, term, unknown
from shapetools.prove.values import (
    MAX_EXTENT,
    Index,
    Number,
    Shape,
    Tensor,
    Value,
    boolean,
    from_bits,
    is_inside,
)
from shapetools.semantics.types import I64, SHAPE, SIZE, VALUE_SHAPE, WITNESS, ShapedType, Type
from shapetools.semantics.values import NoSemantics

_MAX_RANK = (1 << 32) - 1
_MAX_EXPANDED, _MAX_POINTS = 16, 48
_COUNT_BITS = 1024
"""More than a product of `_MAX_EXPANDED` extents has."""


class Limits(NamedTuple):
    """On the inputs. None is no limit."""

    rank: int | None = None
    extent: int | None = None
    """On the extents of tensors."""
    has_poison: bool = True


class _Quantifier(NamedTuple):
    holds: Term
    arity: int
    body: Callable[[Index], Term]


class World:
    """A quantifier is only instantiated at the positions that the query mentions. That allows more
    models and never fewer: "unsat" is a proof, and a model may be spurious."""

    def __init__(self, limits: Limits, iterations: int) -> None:
        self.limits, self.iterations = limits, iterations
        self.may_be_poison = flag("poison") if limits.has_poison else terms.FALSE
        self.facts: list[Term] = []
        """They define auxiliary unknowns, and rule out no input."""
        self.bounds: list[Term] = []
        """They rule out the inputs on which a loop runs for longer than it was unrolled."""
        self.is_exact = True
        self.has_any_rank = False
        self.approximated: set[str] = set()
        self._names: dict[Hashable, str] = {}
        self._quantifiers: dict[Hashable, _Quantifier] = {}
        self._points: dict[Index, None] = {}
        self._shifts: dict[Term, None] = {}
        self._counts: dict[Term, Shape] = {}
        self._depth = 0

    def name(self, stem: str, key: Hashable = None) -> str:
        """A new one, unless the key has been given before."""
        return self._names.setdefault((stem, key or object()), f"{stem}{len(self._names)}")

    # Inputs

    def argument(self, name: str, type: Type) -> Value:
        error = flag(f"{name}_error")
        if type.name == SHAPE:
            shape = self._shape(name, MAX_EXTENT)
            return Shape(shape.rank, shape.at, error=error)
        if type.name == SIZE:
            return Number(unknown(name, 0, MAX_EXTENT), error=error)
        if type.name == WITNESS:
            return boolean(flag(name))
        if type.name == VALUE_SHAPE:
            tensor = self._tensor(name, None, I64)
            return Tensor(tensor.shape, tensor.at, error=error)
        if isinstance(type, ShapedType):
            return self._tensor(name, type.shape, type.element)
        return self._element(name, type, ())

    def _shape(self, name: str, greatest: int) -> Shape:
        self.has_any_rank = True
        rank = unknown(f"{name}_rank", 0, self.limits.rank or _MAX_RANK)
        return Shape(rank, lambda position: unknown(f"{name}_extent", 0, greatest, position))

    def _tensor(self, name: str, static: Sequence[int | None] | None, element: Type) -> Tensor:
        greatest = self.limits.extent or MAX_EXTENT
        if static is None:
            shape = self._shape(name, greatest)
            return Tensor(shape, lambda at: self._element(f"{name}_at{len(at)}", element, at))
        if tuple(static) == (None,) and element.name == "index":  # It may hold a shape.
            greatest, self.has_any_rank = self.limits.rank or greatest, True
        extents = [
            unknown(f"{name}_extent{axis}", 0, greatest) if size is None else term(size)
            for axis, size in enumerate(static)
        ]
        return Tensor.of(
            extents, functools.partial(self._element, f"{name}_at{len(static)}", element)
        )

    def _element(self, name: str, type: Type, index: Index) -> Number:
        poison = self.may_be_poison & flag(f"{name}_poison", *index)
        return Number(self.any_number(name, type, index), poison)

    def any_number(self, name: str, type: Type, arguments: Index) -> Term:
        half = 1 << getattr(type, "width", 1) >> 1
        return from_bits(unknown(name, -half, max(half - 1, 0), *arguments), type)

    # Quantifiers

    def note(self, *position: Term) -> None:
        """With one axis, it counts from the end."""
        if not self._depth:
            self._points[position] = None

    def note_shift(self, distance: Term) -> None:
        self._shifts[distance] = None

    def any_index(self, arity: int) -> Index:
        index = tuple(unknown(self.name("position"), 0, MAX_EXTENT) for _ in range(arity))
        self._points[index] = None
        return index

    def for_positions(self, count: Term, body: Callable[[Term], Term]) -> Term:
        """Of a shape."""
        return self._for_all((count,), lambda index: body(*index))

    def for_indices(self, extents: Index, body: Callable[[Index], Term]) -> Term:
        if len(extents) == 1:  # It may be an extent tensor.
            return self.for_positions(extents[0], lambda at: body((extents[0] - 1 - at,)))
        return self._for_all(extents, body)

    def _for_all(self, extents: Index, body: Callable[[Index], Term]) -> Term:
        def guarded(index: Index) -> Term:
            inside = is_inside(index, extents)
            return TRUE if inside is terms.FALSE else ~inside | body(index)

        if math.prod(max(one.high, 0) for one in extents) <= _MAX_EXPANDED:
            ranges = (map(term, range(one.high)) for one in extents)
            return every(map(guarded, itertools.product(*ranges)))
        if (key := self._at_a_bound_variable(guarded, len(extents))) is TRUE:
            return TRUE
        if (key, len(extents)) not in self._quantifiers:
            self.is_exact, holds = False, flag(self.name("all"))
            self._quantifiers[key, len(extents)] = _Quantifier(holds, len(extents), guarded)
            self.facts.append(holds | ~guarded(self.any_index(len(extents))))
        return self._quantifiers[key, len(extents)].holds

    def _at_a_bound_variable(self, function: Callable[[Index], Term], arity: int) -> Term:
        """Equal functions give one term."""
        self._depth += 1
        try:
            names = (f"bound{self._depth}_{axis}" for axis in range(arity))
            return function(tuple(unknown(name, 0, MAX_EXTENT) for name in names))
        finally:
            self._depth -= 1

    def same_shape(self, first: Shape, second: Shape) -> Term:
        rank = first.rank if first.rank.high <= second.rank.high else second.rank
        extents = self.for_positions(rank, lambda at: equal(first.at(at), second.at(at)))
        return equal(first.rank, second.rank) & extents

    def count(self, shape: Shape) -> Term:
        """The number of elements. For any rank, all that is known is that it depends on the shape.

        A count beyond the unknown's range can be stood for by another with the same low bits.
        """
        if shape.rank.high <= _MAX_EXPANDED:
            positions = map(term, range(shape.rank.high))
            count = terms.product(
                terms.choose(at < shape.rank, shape.at(at), 1) for at in positions
            )
        else:
            key = shape.rank, self._at_a_bound_variable(lambda index: shape.at(*index), 1)
            self.is_exact, count = False, unknown(self.name("count", key), 0, 2**_COUNT_BITS - 1)
        if count not in self._counts:
            for other, its_shape in list(self._counts.items()):
                if max(shape.rank.high, its_shape.rank.high) > _MAX_EXPANDED:
                    self.facts.append(~self.same_shape(shape, its_shape) | equal(count, other))
            self._counts[count] = shape
        return count

    def all_facts(self) -> list[Term]:
        """Call it last."""
        points = list(self._points)
        shifts = [sign * one for one in self._shifts for sign in (1, -1)]
        points += [(one[0] + shift,) for shift in shifts for one in points if len(one) == 1]
        instances = [
            ~quantifier.holds | quantifier.body(point)
            for quantifier in list(self._quantifiers.values())
            for point in _first(one for one in points if len(one) == quantifier.arity)
        ]
        return [*self.facts, *instances]


def _first(points: Iterable[Index]) -> list[Index]:
    return list(dict.fromkeys(points))[:_MAX_POINTS]


def require_value_type(type: Type) -> None:
    if isinstance(type, ShapedType) and type.kind == "memref":
        raise NoSemantics("a memref")
    if isinstance(type, ShapedType) and type.kind == "vector" and "[" in type.name:
        raise NoSemantics("a scalable vector")
