"""Equality, `meet`, `max` and `min`."""

import itertools

from mlir import ir
from mlir.dialects import shape

from shapetools import (
    Adaptor,
    ConversionRewriter,
    Converted,
    PatternSet,
    TypeConverter,
    conversion_pattern,
)
from shapetools.patterns.lowering.extents import (
    are_different,
    elements_of,
    most_static,
    pairwise,
    rank_of,
)
from shapetools.patterns.lowering.parts import (
    Shape,
    Size,
    error_in,
    error_parts,
    is_size,
    read_shape,
    read_size,
    shape_parts,
    size_parts,
)
from shapetools.patterns.lowering.scalars import (
    Flag,
    all_of,
    any_of,
    differ,
    known,
    maximum,
    minimum,
    negate,
    value_of,
)


@conversion_pattern(shape.ShapeEqOp, one_to_n=True)
def lower_shape_eq(
    op: shape.ShapeEqOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    return value_of(are_equal([read_shape(parts) for parts in adaptor.shapes]))


def are_equal(shapes: list[Shape]) -> Flag:
    """The error value equals itself, and no other shape."""
    verdicts = []
    for lhs, rhs in itertools.pairwise(shapes):
        differs = any_of(lhs.error, rhs.error, are_different(lhs.extents, rhs.extents))
        verdicts.append(any_of(all_of(lhs.error, rhs.error), negate(differs)))
    return all_of(*verdicts)


@conversion_pattern(shape.MeetOp, one_to_n=True)
def lower_meet(
    op: shape.MeetOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    type = op.result.type
    if not is_size(op.arg0.type) == is_size(op.arg1.type) == is_size(type):
        return [error_parts(type)]
    if not is_size(type):
        return [shape_parts(meet(read_shape(adaptor.arg0), read_shape(adaptor.arg1)), type)]
    lhs, rhs = read_size(adaptor.arg0), read_size(adaptor.arg1)
    number = rhs.number if isinstance(rhs.number, int) else lhs.number
    return [
        size_parts(Size(number, any_of(lhs.error, rhs.error, differ(lhs.number, rhs.number))), type)
    ]


def meet(lhs: Shape, rhs: Shape) -> Shape:
    """At run time every extent is known, so the two must be equal."""
    error = any_of(lhs.error, rhs.error, are_different(lhs.extents, rhs.extents))
    return Shape(most_static(lhs.extents, rhs.extents), error)


@conversion_pattern(shape.MaxOp, shape.MinOp, one_to_n=True)
def lower_max_or_min(
    op: ir.OpView, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    type, choose = op.result.type, maximum if isinstance(op, shape.MaxOp) else minimum
    if not op.lhs.type == op.rhs.type == type:
        return [error_parts(type)]
    error = any_of(error_in(adaptor.lhs), error_in(adaptor.rhs))
    if is_size(type):
        return [size_parts(Size(choose(known(adaptor.lhs[0]), known(adaptor.rhs[0])), error), type)]
    lhs, rhs = elements_of(adaptor.lhs[0]), elements_of(adaptor.rhs[0])
    error = any_of(error, differ(rank_of(lhs), rank_of(rhs)))
    return [shape_parts(Shape(pairwise(lhs, rhs, choose), error), type)]


RULES = PatternSet(lower_shape_eq, lower_meet, lower_max_or_min)
