"""Turns a solver's model into the arguments of a call, as the `// call:` lines write them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from shapetools.prove import terms
from shapetools.prove.refinement import Query
from shapetools.prove.terms import Term
from shapetools.prove.values import Number, Shape, Tensor, Value
from shapetools.semantics import values as concrete
from shapetools.semantics.json_values import to_json
from shapetools.semantics.types import I64, WITNESS, Type

_MAX_RANK, _FUEL = 16, 100_000


class Model:
    """It reads the unknowns by the names that `World` gives them."""

    def __init__(self, query: Query, assertions: Sequence[Term]) -> None:
        self._query = query
        shapes = [getattr(one, "shape", one) for one in query.arguments]
        roots = [*assertions, *(x for one in shapes if isinstance(one, Shape) for x in _parts(one))]
        self._unknowns = [
            one
            for one in terms.parts_of(roots)
            if one.operator == "unknown" and all(x.sort == "int" for x in one.operands)
        ]
        self.wanted = list(dict.fromkeys(x for one in self._unknowns for x in (one, *one.operands)))
        self._values: Mapping[Term, int] = {}
        self._tables: dict[str, dict[tuple[int, ...], int]] = {}

    def read(self, values: Sequence[int]) -> None:
        self._values = dict(zip(self.wanted, values, strict=True))
        for one in self._unknowns:
            arguments = tuple(self._values[x] for x in one.operands)
            self._tables.setdefault(one.data, {})[arguments] = self._values[one]

    def value_of(self, unknown: Term, default: int = 0) -> int:
        return unknown.low if terms.is_known(unknown) else self._values.get(unknown, default)

    def call(self) -> list[Any]:
        concrete.refuel(_FUEL)
        pairs = zip(self._query.arguments, self._query.types, strict=True)
        return [to_json(self._argument(f"in{at}", *pair), pair[1]) for at, pair in enumerate(pairs)]

    def _number(self, name: str, index: tuple[int, ...] = ()) -> int:
        return self._tables.get(name, {}).get(index, 0)

    def _argument(self, name: str, value: Value, type: Type) -> Any:
        if self._number(f"{name}_error"):
            return concrete.ERROR
        if isinstance(value, Number):
            is_plain = not hasattr(type, "from_bits")
            number = self._number(name) if is_plain else self._element(name, type, ())
            return bool(number) if type.name == WITNESS else number
        shape = value.shape if isinstance(value, Tensor) else value
        extents = tuple(map(self.value_of, shape.listed(self.value_of(shape.rank))))
        if isinstance(value, Shape):
            return extents
        element, name = getattr(type, "element", I64), f"{name}_at{len(extents)}"
        if math.prod(extents) > _FUEL // 8:  # Only its shape can be written.
            return concrete.Tensor.splat(extents, 0)
        return concrete.Tensor.by_index(extents, lambda index: self._element(name, element, index))

    def _element(self, name: str, type: Type, index: tuple[int, ...]) -> Any:
        if self._number("poison") and self._number(f"{name}_poison", index):
            return concrete.POISON
        return type.from_bits(self._number(name, index))


def _parts(shape: Shape) -> list[Term]:
    return [shape.rank, *shape.listed(min(shape.rank.high, _MAX_RANK))]
