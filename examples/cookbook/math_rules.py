"""A folder of math: arithmetic on integers of any width."""

from mlir import ir
from mlir.dialects import math

from shapetools import Constants, Folded, fold
from shapetools import helpers as h


def signed_power(base: h.APInt, exponent: h.APInt) -> h.APInt | None:
    """Returns the power, wrapped and rounded towards zero, or nothing if it divides by zero."""
    width = base.get_bit_width()
    if exponent.is_negative():
        if base.is_zero():
            return None
        if not base.abs().is_one():
            return h.APInt.get_zero(width)
    # 1 and -1 are their own inverses, so for them the sign of the exponent does not matter.
    power = h.APInt(width, 1)
    while not exponent.is_zero():
        if exponent.countr_zero() == 0:
            power = power * base
        base = base * base
        exponent = exponent.lshr(1)
    return power


@fold(math.IPowIOp, replaces=True)
def fold_ipowi(op: math.IPowIOp, constants: Constants) -> Folded | None:
    """Computes a power of constants, element by element."""
    operands = [constants.lhs, constants.rhs]
    return h.const_fold_binary_op_conditional(ir.IntegerAttr, operands, signed_power)
