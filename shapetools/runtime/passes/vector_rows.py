"""Builds n-D vector ops from ops on their rows, and changes their shape and signedness."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

from mlir import ir
from mlir.dialects import vector

from shapetools.ir.edits import replace
from shapetools.runtime.builders import signless, with_element_type, with_signedness

Position = tuple[int, ...]


def row_positions(shape: Sequence[int]) -> Iterable[Position]:
    return itertools.product(*map(range, shape[:-1]))


def row_at(whole: ir.Value, position: Position) -> ir.Value:
    return vector.extract(whole, [], position) if position else whole


def with_row(whole: ir.Value, position: Position, row: ir.Value) -> ir.Value:
    return vector.insert(row, whole, [], position) if position else row


def splat(shape: Sequence[int], element: ir.Value) -> ir.Value:
    return vector.broadcast(ir.VectorType.get(shape, element.type), element)


def reshaped(value: ir.Value, shape: Sequence[int]) -> ir.Value:
    type = ir.VectorType.get(shape, value.type.element_type)
    if type == value.type:
        return value
    lanes = without_signedness(value)
    return as_type(vector.shape_cast(with_element_type(type, lanes.type.element_type), lanes), type)


def transposed(value: ir.Value, order: Sequence[int]) -> ir.Value:
    if list(order) == sorted(order):
        return value
    shape = [value.type.shape[at] for at in order]
    return vector.transpose(ir.VectorType.get(shape, value.type.element_type), value, order)


def spread(value: ir.Value, dimensions: Sequence[int], shape: Sequence[int]) -> ir.Value:
    """Lays `value` along these `dimensions` of `shape`, and repeats it along the others."""
    # A transposition moves each lane by itself, so it comes before the lanes are repeated.
    value = transposed(value, sorted(range(len(dimensions)), key=dimensions.__getitem__))
    value = reshaped(value, [size if at in dimensions else 1 for at, size in enumerate(shape)])
    type = ir.VectorType.get(shape, value.type.element_type)
    return value if value.type == type else vector.broadcast(type, value)


def as_type(value: ir.Value, type: ir.Type) -> ir.Value:
    """Changes the signedness. Unlike an unrealized cast, a `bitcast` is unrolled to its rows."""
    if value.type != type and isinstance(type, ir.VectorType):
        return vector.bitcast(type, value)
    return with_signedness(value, type)


def without_signedness(value: ir.Value) -> ir.Value:
    element = getattr(value.type, "element_type", value.type)
    return as_type(value, with_element_type(value.type, signless(element)))


def slice_as_signless(op: Any) -> None:
    """The lowering of a slice, and so of a `shape_cast`, aborts on signed and unsigned integers."""
    type = op.result.type
    if not getattr(type.element_type, "is_signless", True):
        op.operands[0] = without_signedness(op.operands[0])
        result = op.clone().result
        result.set_type(with_element_type(type, signless(type.element_type)))
        replace(op, [as_type(result, type)])
