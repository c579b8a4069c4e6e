from mlir import ir
from mlir.dialects import math

from shapetools import constant_int, fold


@fold(math.CountLeadingZerosOp, math.CountTrailingZerosOp, math.CtPopOp)
def fold_count_bits(op, constants):
    """Counts the leading zeros, trailing zeros or ones of a constant."""
    number = constant_int(op.operand)
    result_type = op.result.type
    shaped = isinstance(result_type, ir.ShapedType)
    element = result_type.element_type if shaped else result_type
    if number is None or not isinstance(element, ir.IntegerType):
        return None
    bits = number & ((1 << element.width) - 1)
    if isinstance(op, math.CtPopOp):
        count = bin(bits).count("1")
    elif isinstance(op, math.CountLeadingZerosOp):
        count = element.width - bits.bit_length()
    else:
        count = (bits & -bits).bit_length() - 1 if bits else element.width
    attr = ir.IntegerAttr.get(element, count)
    return ir.DenseElementsAttr.get_splat(result_type, attr) if shaped else attr
