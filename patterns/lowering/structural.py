"""Ops of other dialects that forward shapes, and that no structural conversion handles."""

import functools

from mlir import ir
from mlir.dialects import arith, func

from shapetools import (
    Adaptor,
    ConversionRewriter,
    Converted,
    PatternSet,
    ShapeType,
    TypeConverter,
    conversion_pattern,
)
from shapetools.patterns.lowering.control import branch
from shapetools.patterns.lowering.extents import pairwise
from shapetools.patterns.lowering.parts import Shape, read_shape, shape_parts
from shapetools.patterns.lowering.scalars import select


@conversion_pattern(arith.SelectOp, one_to_n=True)
def lower_select(
    op: arith.SelectOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    (condition,), chosen, other = adaptor.condition, adaptor.true_value, adaptor.false_value
    if isinstance(op.result.type, ShapeType):
        lhs, rhs = read_shape(chosen), read_shape(other)
        if (
            isinstance(lhs.extents, list)
            and isinstance(rhs.extents, list)
            and len(lhs.extents) == len(rhs.extents)
        ):
            extents = pairwise(lhs.extents, rhs.extents, functools.partial(select, condition))
            return [
                shape_parts(Shape(extents, select(condition, lhs.error, rhs.error)), op.result.type)
            ]
    if not any(isinstance(part.type, ir.ShapedType) for part in chosen):
        return [[select(condition, *pair) for pair in zip(chosen, other, strict=True)]]
    # A select of tensors may be taken for an elementwise op.
    return [branch(condition, chosen, lambda: other)]


@conversion_pattern("ub.poison", one_to_n=True)
def lower_poison(
    op: ir.OpView, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    return [
        [rewriter.clone(op, result_types=[type]) for type in types.convert_types([op.result.type])]
    ]


@conversion_pattern(func.ConstantOp, one_to_n=True)
def lower_function_constant(
    op: func.ConstantOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    return rewriter.clone(op, result_types=types.convert_types([op.result.type]))


@conversion_pattern(func.CallIndirectOp, one_to_n=True)
def lower_indirect_call(
    op: func.CallIndirectOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    (callee,) = adaptor.callee
    arguments = [part for parts in adaptor.callee_operands for part in parts]
    return func.CallIndirectOp(callee.type.results, callee, arguments)


RULES = PatternSet(lower_select, lower_poison, lower_function_constant, lower_indirect_call)
