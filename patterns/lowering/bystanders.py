"""Ops of other dialects that pass shapes along, and that no structural pattern converts."""

from mlir import ir
from mlir.dialects import arith, func

from shapetools import (
    Adaptor,
    ConversionRewriter,
    Converted,
    PatternSet,
    TypeConverter,
    conversion_pattern,
)
from shapetools.patterns.lowering.control import branch


@conversion_pattern(arith.SelectOp, one_to_n=True)
def lower_select(
    op: arith.SelectOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    # Not a select of each part: one of tensors may be taken for an elementwise op.
    return [branch(adaptor.condition[0], adaptor.true_value, lambda: adaptor.false_value)]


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
    (callee,), arguments = (
        adaptor.callee,
        [part for parts in adaptor.callee_operands for part in parts],
    )
    return func.CallIndirectOp(callee.type.results, callee, arguments)


RULES = PatternSet(lower_select, lower_poison, lower_function_constant, lower_indirect_call)
