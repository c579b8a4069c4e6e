"""The checks of a linalg op: its operands agree on each loop, and no index leaves its operand."""

import functools
import re
from collections.abc import Callable
from typing import Any

from mlir import ir
from mlir.dialects import arith, linalg

from shapetools.ir.edits import body_of, is_inside
from shapetools.rewrite.queries import constant_int, producer
from shapetools.runtime.extents import (
    Condition,
    Index,
    add,
    all_of,
    any_of,
    equal,
    extent,
    floor_divide,
    is_within,
    minimum,
    multiply,
    require,
    subtract,
    value_of,
)

Range = tuple[Index, Index]
"""The least and the greatest value of an index."""


def check_structured(op: ir.OpView) -> None:
    # Which extent of which operand gives each loop its length.
    sources: dict[int, tuple[int, int]] = {}
    computed = []

    @functools.cache
    def length(loop: int) -> Index:
        position, axis = sources[loop]
        return extent(op.operands[position], axis)

    for position, indexing in enumerate(linalg.get_indexing_maps(op)):
        operand = op.operands[position]
        for axis, index in enumerate(indexing.value.results):
            if not isinstance(index, ir.AffineDimExpr):
                computed.append((position, axis, index))
                continue
            first, first_axis = sources.setdefault(index.position, (position, axis))
            if (op.operands[first], first_axis) != (operand, axis):
                message = (
                    f"extent {axis} of operand {position} differs from"
                    f" extent {first_axis} of operand {first}"
                )
                require(op, equal(length(index.position), extent(operand, axis)), message)

    def last(loop: int) -> Index:
        return subtract(length(loop), 1)

    def require_unless_empty(conditions: list[Condition], message: str) -> None:
        fits = all_of(conditions)
        if fits is not True:
            require(op, any_of([*(equal(length(loop), 0) for loop in sources), fits]), message)

    for position, axis, index in computed:
        # If a loop occurs twice in the index, interval arithmetic would give too wide a range.
        loops = re.findall(r"d\d+", str(index))
        if len(set(loops)) == len(loops) and (ends := _range_of_affine(index, last)):
            fits = _are_within(ends, extent(op.operands[position], axis))
            require_unless_empty(fits, f"extent {axis} of operand {position} is too small")

    # Exporters write a broadcast as a read in the body, at indices that come from the loops.
    if not isinstance(op, linalg.GenericOp):
        return
    for read in body_of(op).operations:
        if read.operation.name in ("tensor.extract", "memref.load"):
            array, *indices = read.operands
            fits = []
            for axis, index in enumerate(() if is_inside(array, op) else indices):
                if ends := _range_of_value(index, op, last):
                    fits += _are_within(ends, extent(array, axis))
            require_unless_empty(fits, f"its loops run past the {array.type} that it reads")


def _are_within(ends: Range, size: Index) -> list[Condition]:
    low, high = ends
    return [is_within(high, size)] + ([] if low in (0, high) else [is_within(low, size)])


def _range_of_affine(index: ir.AffineExpr, last: Callable[[int], Index]) -> Range | None:
    if isinstance(index, ir.AffineDimExpr):
        return 0, last(index.position)
    if isinstance(index, ir.AffineConstantExpr):
        return index.value, index.value
    if isinstance(index, ir.AffineSymbolExpr):
        return None
    lhs, rhs = _range_of_affine(index.lhs, last), _range_of_affine(index.rhs, last)
    if lhs is None or rhs is None:
        return None
    if isinstance(index, ir.AffineAddExpr):
        return add(lhs[0], rhs[0]), add(lhs[1], rhs[1])
    if not isinstance(index.rhs, ir.AffineConstantExpr):
        return None
    number = index.rhs.value
    if isinstance(index, ir.AffineMulExpr):
        return _scaled(lhs, number)
    if number <= 0:
        return None
    if isinstance(index, ir.AffineModExpr):
        return (0, minimum(lhs[1], number - 1)) if isinstance(index.lhs, ir.AffineDimExpr) else None
    rounding = number - 1 if isinstance(index, ir.AffineCeilDivExpr) else 0
    return floor_divide(add(lhs[0], rounding), number), floor_divide(add(lhs[1], rounding), number)


def _scaled(ends: Range, factor: int) -> Range:
    low, high = multiply(ends[0], factor), multiply(ends[1], factor)
    return (low, high) if factor >= 0 else (high, low)


def _range_of_value(index: ir.Value, op: ir.OpView, last: Callable[[int], Index]) -> Range | None:
    """The exact range of `index`, or None if it depends on data or is not known exactly."""
    loops = set()

    def range_of(value: ir.Value) -> Range | None:
        if (number := constant_int(value)) is not None:
            return number, number
        if not is_inside(value, op):
            return value, value
        source: Any = producer(value)
        if isinstance(source, linalg.IndexOp) and source.dim.value not in loops:
            loops.add(source.dim.value)
            return 0, last(source.dim.value)
        is_choice = isinstance(source, arith.SelectOp) and not is_inside(source.condition, op)
        if not is_choice and not isinstance(source, arith.AddIOp | arith.SubIOp | arith.MulIOp):
            return None
        lhs, rhs = map(range_of, list(source.operands)[-2:])
        if lhs is None or rhs is None:
            return None
        if is_choice:
            low = _either(source.condition, lhs[0], rhs[0])
            return low, _either(source.condition, lhs[1], rhs[1])
        if isinstance(source, arith.AddIOp):
            return add(lhs[0], rhs[0]), add(lhs[1], rhs[1])
        if isinstance(source, arith.SubIOp):
            return subtract(lhs[0], rhs[1]), subtract(lhs[1], rhs[0])
        factor = constant_int(source.rhs)
        return None if factor is None else _scaled(lhs, factor)

    return range_of(index)


def _either(condition: ir.Value, if_true: Index, if_false: Index) -> Index:
    if if_true == if_false:
        return if_true
    return arith.select(condition, value_of(if_true), value_of(if_false))
