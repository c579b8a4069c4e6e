"""From dsp to arith."""

from mlir import ir
from mlir.dialects import arith

from shapetools import ConversionTarget, apply_partial_conversion, conversion_pattern


@conversion_pattern("dsp.abs")
def lower_abs(op, adaptor, type_converter, rewriter):
    """abs(%x)  ->  max(%x, 0 - %x)"""
    (value,) = adaptor.operands
    return arith.maxsi(value, arith.subi(arith.constant(value.type, 0), value))


@conversion_pattern("dsp.clamp")
def lower_clamp(op, adaptor, type_converter, rewriter):
    """clamp(%x, %low, %high)  ->  min(max(%x, %low), %high)"""
    value, low, high = adaptor.operands
    return arith.minsi(arith.maxsi(value, low), high)


def dsp_lower(op: ir.Operation) -> None:
    """Replace every dsp op with arith ops."""
    target = ConversionTarget()
    target.add_legal_dialect("arith")
    target.add_illegal_dialect("dsp")
    apply_partial_conversion(op, target, [lower_abs, lower_clamp], None)
