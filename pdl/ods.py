"""The type constraints of the shape dialect's ODS, under the names that PDLL gives them."""

from mlir import ir

from shapetools import ShapeType, SizeType, ValueShapeType, WitnessType, native_constraint
from shapetools import is_extent_tensor as holds_extents


@native_constraint("Shape_ShapeType")
def is_shape(type: ir.Type) -> bool:
    """Holds if `type` is `!shape.shape`."""
    return isinstance(type, ShapeType)


@native_constraint("Shape_SizeType")
def is_size(type: ir.Type) -> bool:
    """Holds if `type` is `!shape.size`."""
    return isinstance(type, SizeType)


@native_constraint("Shape_ValueShapeType")
def is_value_shape(type: ir.Type) -> bool:
    """Holds if `type` is `!shape.value_shape`."""
    return isinstance(type, ValueShapeType)


@native_constraint("Shape_WitnessType")
def is_witness(type: ir.Type) -> bool:
    """Holds if `type` is `!shape.witness`."""
    return isinstance(type, WitnessType)


@native_constraint("Shape_ExtentTensorType")
def is_extent_tensor(type: ir.Type) -> bool:
    """Holds if `type` is a one-dimensional tensor of `index`."""
    return holds_extents(type)


@native_constraint("Index")
def is_index(type: ir.Type) -> bool:
    """Holds if `type` is `index`."""
    return isinstance(type, ir.IndexType)


@native_constraint("Shape_ShapeOrSizeType")
def is_shape_or_size(type: ir.Type) -> bool:
    """Holds if `type` is `!shape.shape` or `!shape.size`."""
    return isinstance(type, (ShapeType, SizeType))


@native_constraint("Shape_ShapeOrExtentTensorType")
def is_shape_or_extent_tensor(type: ir.Type) -> bool:
    """Holds if `type` is `!shape.shape` or an extent tensor."""
    return isinstance(type, ShapeType) or holds_extents(type)


@native_constraint("Shape_SizeOrIndexType")
def is_size_or_index(type: ir.Type) -> bool:
    """Holds if `type` is `!shape.size` or `index`."""
    return isinstance(type, (SizeType, ir.IndexType))


@native_constraint("Shape_AnyShapeOrSizeType")
def is_any_shape_or_size(type: ir.Type) -> bool:
    """Holds if `type` is `!shape.shape`, `!shape.size`, `index` or an extent tensor."""
    return isinstance(type, (ShapeType, SizeType, ir.IndexType)) or holds_extents(type)
