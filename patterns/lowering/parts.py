"""Reads and builds the values that a shape or a size is converted to.

`!shape.shape` is a `tensor<?xindex>` and `!shape.size` an `index`, each with an `i1` that is set
for an error. The other part of an error means nothing, but is a well-formed value.
"""

from typing import NamedTuple

from mlir import ir

from shapetools import ShapeType, SizeType
from shapetools.patterns.lowering.extents import Extents, elements_of, tensor_of
from shapetools.patterns.lowering.scalars import Flag, Index, known, value_of

Parts = list[ir.Value]
ERROR = 1
"""The position of the error flag among the parts of a shape, a size or a value_shape."""


class Shape(NamedTuple):
    extents: Extents
    error: Flag = False


class Size(NamedTuple):
    number: Index
    error: Flag = False


def error_in(parts: Parts) -> Flag:
    """An extent tensor or an index has no flag."""
    return len(parts) > ERROR and known(parts[ERROR])


def read_shape(parts: Parts) -> Shape:
    return Shape(elements_of(parts[0]), error_in(parts))


def read_size(parts: Parts) -> Size:
    return Size(known(parts[0]), error_in(parts))


def shape_parts(shape: Shape, type: ir.Type) -> Parts:
    """An extent tensor cannot hold an error: there, the op's result is undefined."""
    if isinstance(type, ShapeType):
        return [tensor_of(shape.extents), value_of(shape.error)]
    return [tensor_of(shape.extents, type)]


def size_parts(size: Size, type: ir.Type) -> Parts:
    if isinstance(type, SizeType):
        return [value_of(size.number), value_of(size.error)]
    return [value_of(size.number)]


def is_size(type: ir.Type) -> bool:
    return isinstance(type, ir.IndexType | SizeType)


def error_parts(type: ir.Type) -> Parts:
    return size_parts(Size(0, True), type) if is_size(type) else shape_parts(Shape([], True), type)
