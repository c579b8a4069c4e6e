"""The scalar functions that several operators share."""

from collections.abc import Iterable

from shapetools.semantics.dialects.tosa.operators import computes_on, fitting
from shapetools.semantics.floats import FloatType
from shapetools.semantics.ops import Function, Op, strict
from shapetools.semantics.scalars import FLOAT_PREDICATES
from shapetools.semantics.types import I1, Type
from shapetools.semantics.values import Value, spend


def ignores_nan(op: Op) -> bool:
    return bool(op["nan_mode"] == "IGNORE")


def float_test(op: Op, predicate: str, type: Type) -> Function:
    return op.scalar("arith.cmpf", [type, type], I1, predicate=FLOAT_PREDICATES.index(predicate))


def extremum(op: Op, name: str, type: Type) -> Function:
    """`name` is "max" or "min". Of two zeros, the result may be either."""
    computes_on(op, type)
    if not isinstance(type, FloatType):
        return strict(max if name == "max" else min)
    of_numbers = op.scalar(f"arith.{name}numf", [type, type], type)
    if ignores_nan(op):
        return of_numbers
    return strict(lambda x, y: x if x != x else y if y != y else of_numbers(x, y))


def adder(op: Op, type: Type) -> Function:
    """For a sum of many terms: floats may be added in any order, and integers must not overflow."""
    if isinstance(type, FloatType):
        return op.scalar("arith.addf", [type, type], type, is_unordered=True)
    return strict(lambda x, y: fitting(x + y, type))


def converter(op: Op, source: Type, target: Type) -> Function:
    """Between two float types, or two integer types, of which the second must hold the number."""
    computes_on(op, source, target)
    if source is target:
        return lambda number: number
    if isinstance(target, FloatType):
        return op.scalar("arith.truncf", [source], target)
    return strict(lambda number: fitting(number, target))


def shifter(op: Op, source: Type, point: int, accumulator: Type) -> Function:
    """Takes the zero point from a number, to give a term of a sum."""
    computes_on(op, source, accumulator)
    if isinstance(source, FloatType):
        return converter(op, source, accumulator)
    return strict(lambda number: number - point)


def zero_of(type: Type) -> Value:
    return type.round(0) if isinstance(type, FloatType) else 0


def dot_product(op: Op, accumulator: Type) -> Function:
    """Takes the pairs of factors."""
    add, zero = adder(op, accumulator), zero_of(accumulator)
    multiply = strict(lambda x, y: x * y)
    if isinstance(accumulator, FloatType):
        multiply = op.scalar("arith.mulf", [accumulator] * 2, accumulator)

    def apply(pairs: Iterable[tuple[Value, Value]]) -> Value:
        total = zero
        for lhs, rhs in pairs:
            spend(1)
            total = add(total, multiply(lhs, rhs))
        return total

    return apply
