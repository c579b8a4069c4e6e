"""The classes serve as roots, and their fields as accessors."""

from mlir import ir

from dsp.ops import AbsOp, ClampOp, DecimateOp, MaxOp
from shapetools import Constants, PatternSet, Rewriter, fold, pattern


@pattern(AbsOp)
def abs_of_abs(op: AbsOp, rewriter: Rewriter):
    """abs(abs(%x))  ->  abs(%x)"""
    inner = rewriter.producer(op.input, AbsOp)
    if inner is None:
        return rewriter.decline("the operand is not an abs")
    return inner


@fold(MaxOp)
def max_of_known_values(op: MaxOp, constants: Constants):
    """max(%x, %x)  ->  %x;  max(2, 3)  ->  3"""
    if op.lhs == op.rhs:
        return op.lhs
    if all(isinstance(constant, ir.IntegerAttr) for constant in constants):
        return max(constants, key=lambda constant: constant.value)
    return None


@pattern(ClampOp)
def clamp_to_one_value(op: ClampOp, rewriter: Rewriter):
    """clamp(%x, %a, %a)  ->  %a"""
    if op.low != op.high:
        return rewriter.decline("the bounds differ")
    return op.low


@pattern(DecimateOp)
def decimate_once(op: DecimateOp, rewriter: Rewriter):
    """decimate(decimate(%x, 2), 3)  ->  decimate(%x, 6)"""
    inner = rewriter.producer(op.signal, DecimateOp)
    if inner is None or inner.factor.value * op.factor.value >= 2**63:
        return rewriter.decline("the signal is not decimated already, or by too much")
    return DecimateOp(inner.signal, inner.factor.value * op.factor.value)


SIMPLIFICATIONS = PatternSet(abs_of_abs, max_of_known_values, clamp_to_one_value, decimate_once)
