"""Builds index arithmetic and conditions. A Python int or bool is a value known at compile time."""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from mlir import ir
from mlir.dialects import arith, cf, memref, shape, tensor

from shapetools.rewrite.queries import constant_int
from shapetools.rewrite.shape_types import extent_tensor_type

Index: TypeAlias = int | ir.Value
Condition: TypeAlias = bool | ir.Value


def known(value: ir.Value) -> Index:
    """The number if `value` is a constant, or else `value` itself."""
    number = constant_int(value)
    return value if number is None else number


def value_of(scalar: Index | Condition) -> ir.Value:
    if isinstance(scalar, bool):
        return arith.constant(ir.IntegerType.get_signless(1), int(scalar))
    if isinstance(scalar, int):
        return arith.constant(ir.IndexType.get(), (scalar + 2**63) % 2**64 - 2**63)
    return scalar


def extent(shaped: ir.Value, axis: int) -> Index:
    type = shaped.type
    if type.has_rank and not type.is_dynamic_dim(axis):
        return int(type.get_dim_size(axis))
    return (memref.dim if is_memref(shaped) else tensor.dim)(shaped, value_of(axis))


def extents_of(value: ir.Value) -> ir.Value:
    return shape.ShapeOfOp(value, results=[extent_tensor_type()]).result


def mixed(static: ir.DenseI64ArrayAttr, dynamic: Sequence[ir.Value]) -> list[Index]:
    """Merges the static and dynamic entries of a list of offsets, sizes or strides."""
    values, placeholder = iter(dynamic), ir.ShapedType.get_dynamic_size()
    return [known(next(values)) if number == placeholder else number for number in static]


def is_tensor(value: ir.Value) -> bool:
    return isinstance(value.type, ir.RankedTensorType | ir.UnrankedTensorType)


def is_memref(value: ir.Value) -> bool:
    return isinstance(value.type, ir.MemRefType | ir.UnrankedMemRefType)


def _binary(
    fold: Callable[[int, int], int], build: Callable[[ir.Value, ir.Value], ir.Value]
) -> Callable[[Index, Index], Index]:
    def combine(lhs: Index, rhs: Index) -> Index:
        if isinstance(lhs, int) and isinstance(rhs, int):
            return fold(lhs, rhs)
        return build(value_of(lhs), value_of(rhs))

    return combine


def _comparison(
    fold: Callable[[int, int], bool], predicate: arith.CmpIPredicate
) -> Callable[[Index, Index], Condition]:
    return _binary(fold, lambda lhs, rhs: arith.cmpi(predicate, lhs, rhs))


add = _binary(operator.add, arith.addi)
subtract = _binary(operator.sub, arith.subi)
multiply = _binary(operator.mul, arith.muli)
floor_divide = _binary(operator.floordiv, arith.floordivsi)
minimum = _binary(min, arith.minsi)
maximum = _binary(max, arith.maxsi)
divide = _binary(operator.floordiv, arith.divui)
remainder = _binary(operator.mod, arith.remui)
equal = _comparison(operator.eq, arith.CmpIPredicate.eq)
at_least = _comparison(operator.ge, arith.CmpIPredicate.sge)
is_within = _comparison(lambda index, size: 0 <= index < size, arith.CmpIPredicate.ult)


def divide_up(number: Index, divisor: Index) -> Index:
    """Like `divide` and `remainder`, it is for numbers that are not negative."""
    return number if divisor == 1 else divide(add(number, subtract(divisor, 1)), divisor)


def select(condition: Condition, then: Index, otherwise: Index) -> Index:
    if isinstance(condition, bool):
        return then if condition else otherwise
    return arith.select(condition, value_of(then), value_of(otherwise))


def product(factors: Iterable[Index]) -> Index:
    result: Index = 1
    for factor in factors:
        result = factor if result == 1 else multiply(result, factor)
    return result


def all_of(conditions: Iterable[Condition]) -> Condition:
    return _join(list(conditions), False, arith.andi)


def any_of(conditions: Iterable[Condition]) -> Condition:
    return _join(list(conditions), True, arith.ori)


def _join(conditions: list[Condition], decisive: bool, build: Callable[..., ir.Value]) -> Condition:
    if any(condition is decisive for condition in conditions):
        return decisive
    result: Condition = not decisive
    for condition in conditions:
        if not isinstance(condition, bool):
            result = condition if isinstance(result, bool) else build(result, condition)
    return result


def require(op: ir.OpView, condition: Condition, message: str) -> None:
    if condition is not True:
        cf.AssertOp(value_of(condition), f"'{op.operation.name}': {message}")
