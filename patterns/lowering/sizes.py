"""Arithmetic on sizes, and their conversions."""

from mlir import ir
from mlir.dialects import arith, shape

from shapetools import (
    Adaptor,
    ConversionRewriter,
    Converted,
    PatternSet,
    SizeType,
    TypeConverter,
    conversion_pattern,
)
from shapetools.patterns.lowering.parts import (
    Size,
    read_size,
    size_parts,
)
from shapetools.patterns.lowering.scalars import (
    add,
    any_of,
    multiply,
    select,
    value_of,
)


@conversion_pattern(shape.ConstSizeOp, one_to_n=True)
def lower_const_size(
    op: shape.ConstSizeOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    return [size_parts(Size(op.value.value), op.result.type)]


@conversion_pattern(shape.IndexToSizeOp, shape.SizeToIndexOp, one_to_n=True)
def lower_size_cast(
    op: ir.OpView, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    return [size_parts(Size(adaptor.arg[0]), op.result.type)]


@conversion_pattern(shape.AddOp, shape.MulOp, one_to_n=True)
def lower_add_or_mul(
    op: ir.OpView, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    lhs, rhs = read_size(adaptor.lhs), read_size(adaptor.rhs)
    number = (add if isinstance(op, shape.AddOp) else multiply)(lhs.number, rhs.number)
    return [size_parts(Size(number, any_of(lhs.error, rhs.error)), op.result.type)]


@conversion_pattern(shape.DivOp, one_to_n=True)
def lower_div(
    op: shape.DivOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    lhs, rhs = read_size(adaptor.lhs), read_size(adaptor.rhs)
    error = any_of(lhs.error, rhs.error)
    # An error operand gives an error for any divisor, so the division must not trap then.
    is_safe = isinstance(rhs.number, int) and rhs.number > 0
    divisor = rhs.number if is_safe else select(error, 1, rhs.number)
    # A size is never negative, which spares the rounding.
    divide = arith.divui if isinstance(op.result.type, SizeType) else arith.floordivsi
    quotient = divide(value_of(lhs.number), value_of(divisor))
    return [size_parts(Size(quotient, error), op.result.type)]


RULES = PatternSet(lower_const_size, lower_size_cast, lower_add_or_mul, lower_div)
