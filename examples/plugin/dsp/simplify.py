"""Ops of IRDL have no classes, so roots go by name and operands by position."""

from mlir import ir

from shapetools import Rewriter, pattern


@pattern("dsp.abs")
def abs_of_abs(op: ir.OpView, rewriter: Rewriter):
    """abs(abs(%x))  ->  abs(%x)"""
    inner = rewriter.producer(op.operands[0], "dsp.abs")
    if inner is None:
        return rewriter.decline("the operand is not an abs")
    return inner


@pattern("dsp.clamp")
def clamp_to_one_value(op: ir.OpView, rewriter: Rewriter):
    """clamp(%x, %a, %a)  ->  %a"""
    _, low, high = op.operands
    if low != high:
        return rewriter.decline("the bounds differ")
    return low


SIMPLIFICATIONS = abs_of_abs | clamp_to_one_value
