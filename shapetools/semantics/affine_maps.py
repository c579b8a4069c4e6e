"""Affine maps and integer sets, as functions."""

import operator
from collections.abc import Callable, Sequence

from mlir import ir

from shapetools.semantics.values import Index, UndefinedBehaviour, defined_if

_Evaluate = Callable[[Sequence[int]], int]


def _by_positive(divide: Callable[[int, int], int]) -> Callable[[int, int], int]:
    def apply(lhs: int, rhs: int) -> int:
        defined_if(rhs > 0)
        return divide(lhs, rhs)

    return apply


_OPERATORS = {
    ir.AffineAddExpr: operator.add,
    ir.AffineMulExpr: operator.mul,
    ir.AffineModExpr: _by_positive(operator.mod),
    ir.AffineFloorDivExpr: _by_positive(operator.floordiv),
    ir.AffineCeilDivExpr: _by_positive(lambda lhs, rhs: -(-lhs // rhs)),
}


class AffineMap:
    """Called with the dimensions and then the symbols, in one sequence.

    The arithmetic is that of the integers. With a `width`, it is undefined if a part of an
    expression does not fit that: upstream reorders the parts as if none could overflow.
    """

    def __init__(
        self, dims: int, symbols: int, results: Sequence[ir.AffineExpr], width: int | None
    ) -> None:
        self.dims, self.inputs, self._width = dims, dims + symbols, width
        self.used: set[int] = set()
        """The positions of the inputs that a result depends on."""
        self.results = [self._compiled(one) for one in results]
        self.positions = [
            one.position if isinstance(one, ir.AffineDimExpr) else None for one in results
        ]
        """For each result that is just a dimension, its position."""

    def __call__(self, inputs: Sequence[int]) -> Index:
        return tuple([result(inputs) for result in self.results])

    def _compiled(self, expression: ir.AffineExpr) -> _Evaluate:
        if isinstance(expression, ir.AffineConstantExpr):
            constant = int(expression.value)
            return lambda inputs: constant
        if isinstance(expression, ir.AffineDimExpr | ir.AffineSymbolExpr):
            is_symbol = isinstance(expression, ir.AffineSymbolExpr)
            position = expression.position + self.dims * is_symbol
            self.used.add(position)
            return operator.itemgetter(position)
        lhs, rhs = self._compiled(expression.lhs), self._compiled(expression.rhs)
        combine = _OPERATORS[type(expression)]
        if self._width is None:
            return lambda inputs: combine(lhs(inputs), rhs(inputs))
        limit = 1 << self._width - 1

        def evaluate(inputs: Sequence[int]) -> int:
            result: int = combine(lhs(inputs), rhs(inputs))
            if not -limit < result < limit:
                raise UndefinedBehaviour
            return result

        return evaluate


class IntegerSet:
    def __init__(self, constraints: AffineMap, equalities: Sequence[bool]) -> None:
        self._map, self._equalities = constraints, equalities

    def __contains__(self, inputs: Sequence[int]) -> bool:
        values = zip(self._map(inputs), self._equalities, strict=True)
        return all(value >= 0 and not (is_equality and value) for value, is_equality in values)
