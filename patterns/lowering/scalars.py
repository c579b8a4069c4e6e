"""Arithmetic on indices and `i1` flags. It folds constants, and builds ops for the rest."""

import operator
from collections.abc import Callable
from typing import TypeAlias

from mlir import ir
from mlir.dialects import arith

from shapetools import constant_int

Index: TypeAlias = int | ir.Value
Flag: TypeAlias = bool | ir.Value


def known(value: ir.Value) -> Index:
    """The Python number for a constant, or else `value` itself."""
    number = constant_int(value)
    return value if number is None else number


def value_of(scalar: Index | Flag) -> ir.Value:
    if isinstance(scalar, bool):
        return arith.constant(ir.IntegerType.get_signless(1), int(scalar))
    if isinstance(scalar, int):
        return arith.constant(ir.IndexType.get(), (scalar + 2**63) % 2**64 - 2**63)
    return scalar


def _combine(
    fold: Callable[[int, int], int], build: Callable[..., ir.Value], lhs: Index, rhs: Index
) -> Index:
    if isinstance(lhs, int) and isinstance(rhs, int):
        return (fold(lhs, rhs) + 2**63) % 2**64 - 2**63
    return build(value_of(lhs), value_of(rhs))


def add(lhs: Index, rhs: Index) -> Index:
    if lhs == 0 or rhs == 0:
        return rhs if lhs == 0 else lhs
    return _combine(operator.add, arith.addi, lhs, rhs)


def subtract(lhs: Index, rhs: Index) -> Index:
    return lhs if rhs == 0 else _combine(operator.sub, arith.subi, lhs, rhs)


def multiply(lhs: Index, rhs: Index) -> Index:
    if lhs == 1 or rhs == 1:
        return rhs if lhs == 1 else lhs
    return _combine(operator.mul, arith.muli, lhs, rhs)


def maximum(lhs: Index, rhs: Index) -> Index:
    return lhs if lhs == rhs else _combine(max, arith.maxsi, lhs, rhs)


def minimum(lhs: Index, rhs: Index) -> Index:
    return lhs if lhs == rhs else _combine(min, arith.minsi, lhs, rhs)


def _compare(
    fold: Callable[[int, int], bool], predicate: arith.CmpIPredicate, lhs: Index, rhs: Index
) -> Flag:
    if isinstance(lhs, int) and isinstance(rhs, int):
        return fold(lhs, rhs)
    return fold(0, 0) if lhs == rhs else arith.cmpi(predicate, value_of(lhs), value_of(rhs))


def equal(lhs: Index, rhs: Index) -> Flag:
    return _compare(operator.eq, arith.CmpIPredicate.eq, lhs, rhs)


def differ(lhs: Index, rhs: Index) -> Flag:
    return _compare(operator.ne, arith.CmpIPredicate.ne, lhs, rhs)


def is_negative(number: Index) -> Flag:
    return _compare(operator.lt, arith.CmpIPredicate.slt, number, 0)


def is_outside(position: Index, length: Index) -> Flag:
    """Whether `position` is not in `range(length)`."""
    if length == 0:
        return True
    return _compare(lambda p, n: not 0 <= p < n, arith.CmpIPredicate.uge, position, length)


def negate(flag: Flag) -> Flag:
    return not flag if isinstance(flag, bool) else arith.xori(flag, value_of(True))


def any_of(*flags: Flag) -> Flag:
    return _join(flags, True, arith.ori)


def all_of(*flags: Flag) -> Flag:
    return _join(flags, False, arith.andi)


def _join(flags: tuple[Flag, ...], decisive: bool, build: Callable[..., ir.Value]) -> Flag:
    if any(flag is decisive for flag in flags):
        return decisive
    result: Flag = not decisive
    for flag in dict.fromkeys(flag for flag in flags if not isinstance(flag, bool)):
        result = flag if isinstance(result, bool) else build(result, flag)
    return result


def select(condition: Flag, if_true: Index, if_false: Index) -> Index:
    if isinstance(condition, bool) or if_true == if_false:
        return if_true if condition is True else if_false
    return arith.select(condition, value_of(if_true), value_of(if_false))
