"""Shapes made from constants, from sizes and from each other."""

from mlir import ir
from mlir.dialects import shape

from shapetools import (
    Adaptor,
    ConversionRewriter,
    Converted,
    PatternSet,
    TypeConverter,
    conversion_pattern,
    emit_warning,
)
from shapetools.patterns.lowering.extents import (
    most_static,
)
from shapetools.patterns.lowering.parts import (
    Shape,
    error_parts,
    read_shape,
    read_size,
    shape_parts,
)
from shapetools.patterns.lowering.scalars import (
    any_of,
)


@conversion_pattern(shape.ConstShapeOp, one_to_n=True)
def lower_const_shape(
    op: shape.ConstShapeOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    extents = [op.shape[position] for position in range(len(op.shape))]
    return [shape_parts(Shape(extents), op.result.type)]


@conversion_pattern(shape.FromExtentsOp, one_to_n=True)
def lower_from_extents(
    op: shape.FromExtentsOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    sizes = [read_size(parts) for parts in adaptor.extents]
    result = Shape([size.number for size in sizes], any_of(*(size.error for size in sizes)))
    return [shape_parts(result, op.shape.type)]


@conversion_pattern(shape.FromExtentTensorOp, shape.ToExtentTensorOp, one_to_n=True)
def lower_shape_cast(
    op: ir.OpView, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    return [shape_parts(Shape(adaptor.input[0]), op.result.type)]


@conversion_pattern(shape.AnyOp, one_to_n=True)
def lower_any(
    op: shape.AnyOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    shapes = [read_shape(parts) for parts in adaptor.inputs] or [Shape([])]
    extents = most_static(*(one.extents for one in shapes))
    return [shape_parts(Shape(extents, any_of(*(one.error for one in shapes))), op.result.type)]


@conversion_pattern(shape.DebugPrintOp, one_to_n=True)
def lower_debug_print(
    op: shape.DebugPrintOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    emit_warning(op, "'shape.debug_print' is lowered to its operand, and prints nothing")
    if op.input.type != op.output.type:
        return [error_parts(op.output.type)]
    return [adaptor.input]


RULES = PatternSet(
    lower_const_shape, lower_from_extents, lower_shape_cast, lower_any, lower_debug_print
)
