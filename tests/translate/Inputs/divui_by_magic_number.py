from mlir import ir
from mlir.dialects import arith

from shapetools import constant, constant_int, pattern


def magic(divisor, width):
    """Granlund and Montgomery's multiplier and shift."""
    shift = (divisor - 1).bit_length()
    multiplier = pow(2, width) * (pow(2, shift) - divisor) // divisor + 1
    return multiplier, shift


@pattern(arith.DivUIOp)
def divui_by_magic_number(op, rewriter):
    """Divides by a constant with a multiplication and shifts."""
    x, ty = op.lhs, op.result.type
    if not isinstance(ty, ir.IntegerType) or ty.width not in {8, 16, 32, 64}:
        return rewriter.decline(f"{ty} is not a machine integer")
    divisor = constant_int(op.rhs)
    if not divisor:
        return rewriter.decline("the divisor is unknown or zero")
    divisor &= (1 << ty.width) - 1

    shr = lambda value, amount: arith.shrui(value, constant(ty, amount))  # noqa: E731
    multiplier, shift = magic(divisor, ty.width)
    if divisor & (divisor - 1) == 0:
        return shr(x, shift)
    _, high = arith.mului_extended(x, constant(ty, multiplier))
    return shr(arith.addi(shr(arith.subi(x, high), 1), high), shift - 1)
