"""From dsp to arith, math and tensor."""

from mlir import ir
from mlir.dialects import arith, math, tensor

from dsp.ops import AbsOp, ClampOp, ConstantOp, DecimateOp, MaxOp
from shapetools import ConversionTarget, apply_partial_conversion, conversion_pattern


@conversion_pattern(ConstantOp)
def lower_constant(op, adaptor, type_converter, rewriter):
    return arith.constant(op.result.type, op.value.value)


@conversion_pattern(AbsOp)
def lower_abs(op, adaptor, type_converter, rewriter):
    return math.absi(adaptor.input)


@conversion_pattern(MaxOp)
def lower_max(op, adaptor, type_converter, rewriter):
    return arith.maxsi(adaptor.lhs, adaptor.rhs)


@conversion_pattern(ClampOp)
def lower_clamp(op, adaptor, type_converter, rewriter):
    return arith.minsi(arith.maxsi(adaptor.input, adaptor.low), adaptor.high)


@conversion_pattern(DecimateOp)
def lower_decimate(op, adaptor, type_converter, rewriter):
    """decimate(%x, 3)  ->  extract_slice %x[0] [ceildiv(%n, 3)] [3]"""
    index, dynamic = ir.IndexType.get(), ir.ShapedType.get_dynamic_size()
    length = tensor.dim(adaptor.signal, arith.constant(index, 0))
    count = arith.ceildivui(length, arith.constant(index, op.factor.value))
    slicing = [], [count], [], [0], [dynamic], [op.factor.value]
    return tensor.extract_slice(op.result.type, adaptor.signal, *slicing)


def dsp_lower(op: ir.Operation) -> None:
    """Replace every dsp op with upstream's."""
    target = ConversionTarget()
    target.add_legal_dialect("arith", "math", "tensor")
    target.add_illegal_dialect("dsp")
    patterns = [lower_constant, lower_abs, lower_max, lower_clamp, lower_decimate]
    apply_partial_conversion(op, target, patterns)
