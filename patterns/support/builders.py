"""Builds a shape or a size in whichever of its types the replaced op has."""

from mlir import ir
from mlir.dialects import arith, shape, tensor

from shapetools import ShapeType, SizeType, extent_tensor_type, producer
from shapetools.patterns.support.extents import (
    ELEMENT,
    STATIC,
    VALUE,
    Extent,
    static_length,
    uncast,
)


def can_hold(type: ir.Type, length: int | None) -> bool:
    """Whether a shape of that rank can be cast to `type`. If not, the program is undefined."""
    if isinstance(type, ir.RankedTensorType) and type.rank != 1:
        return False
    return length is None or static_length(type) in (None, length)


def can_convert(value: ir.Value, type: ir.Type) -> bool:
    return can_hold(type, static_length(value.type))


def convert_shape(value: ir.Value, type: ir.Type) -> ir.Value:
    if value.type == type:
        return value
    if isinstance(type, ShapeType):
        return shape.from_extent_tensor(value)
    if isinstance(value.type, ShapeType):
        return shape.to_extent_tensor(type, value)
    return tensor.cast(type, value)


def convert_size(value: ir.Value, type: ir.Type) -> ir.Value:
    if value.type == type:
        return value
    if isinstance(type, SizeType):
        return shape.index_to_size(value)
    return shape.size_to_index(value)


def constant_shape(sizes: list[int], type: ir.Type) -> ir.Value:
    if isinstance(type, ShapeType):
        return shape.const_shape(sizes, results=[type])
    return convert_shape(shape.const_shape(sizes), type)


def constant_size(size: int, type: ir.Type) -> ir.Value:
    if isinstance(type, SizeType):
        return shape.const_size(size)
    return arith.constant(type, size)


def shape_from(extents: list[ir.Value], type: ir.Type) -> ir.Value:
    """A shape of these indices."""
    if isinstance(type, ShapeType):
        return shape.from_extents(extents)
    return convert_shape(tensor.from_elements(extent_tensor_type(len(extents)), extents), type)


def can_read(value: ir.Value, extent: Extent) -> bool:
    """Whether this extent of the shape `value` can be built without using `value`."""
    return extent[0] != ELEMENT or list_of_extents(value) is not None


def list_of_extents(value: ir.Value) -> ir.OpView | None:
    return producer(uncast(value), (tensor.FromElementsOp, shape.FromExtentsOp))


def read_extent(value: ir.Value, position: int, extent: Extent, type: ir.Type) -> ir.Value:
    """`extent`, which is at `position` of the shape `value`, as an index or a size."""
    kind, source, number = extent
    if kind == STATIC:
        return constant_size(number, type)
    listed = list_of_extents(value)
    if listed is not None:
        return convert_size(listed.operands[position], type)
    if kind == VALUE:
        return convert_size(source, type)
    index = arith.constant(ir.IndexType.get(), number)
    if source is not None and isinstance(source.type, ir.RankedTensorType):
        return convert_size(tensor.dim(source, index), type)
    return convert_size(shape.dim(source, index), type)
