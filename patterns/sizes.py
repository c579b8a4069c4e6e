"""Arithmetic on sizes and indices, and the casts between the two."""

from mlir import ir
from mlir.dialects import shape

from shapetools import (
    Constants,
    Folded,
    PatternSet,
    Replacement,
    Rewriter,
    constant_int,
    fold,
    pattern,
)
from shapetools.patterns.support.builders import convert_size
from shapetools.patterns.support.extents import may_be_error


@pattern(shape.AddOp, shape.MulOp, shape.DivOp)
def drop_neutral_operand(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """%n + 0, %n * 1, %n / 1  ->  %n, in the type of the result"""
    # Upstream moves the constant operand of a commutative op to the right.
    neutral = 0 if isinstance(op, shape.AddOp) else 1
    if constant_int(op.operands[1]) != neutral:
        return rewriter.decline(f"the right operand is not {neutral}")
    return convert_size(op.operands[0], op.result.type)


@fold(shape.MulOp)
def multiply_by_zero(op: shape.MulOp, constants: Constants) -> Folded:
    """%n * 0  ->  0, unless %n may be an error"""
    if constant_int(op.rhs) != 0 or may_be_error(op.lhs):
        return None
    return ir.IntegerAttr.get(ir.IndexType.get(), 0)


@fold(shape.DivOp, replaces=True)
def divide_constants(op: shape.DivOp, constants: Constants) -> Folded:
    """-1 / 2  ->  -1: the quotient is rounded down"""
    lhs, rhs = constant_int(op.lhs), constant_int(op.rhs)
    if lhs is None or rhs is None or rhs == 0 or (lhs == -(2**63) and rhs == -1):
        return None
    return ir.IntegerAttr.get(ir.IndexType.get(), lhs // rhs)


@pattern(shape.IndexToSizeOp, replaces="SizeToIndexToSizeCanonicalization")
def size_round_trip(op: shape.IndexToSizeOp, rewriter: Rewriter) -> Replacement:
    """index_to_size(size_to_index(%n : !shape.size))  ->  %n"""
    source = rewriter.producer(op.arg, shape.SizeToIndexOp)
    if source is None or source.arg.type != op.result.type:
        return rewriter.decline("the index does not come from a size")
    return source.arg


RULES = PatternSet(drop_neutral_operand, multiply_by_zero, divide_constants, size_round_trip)
