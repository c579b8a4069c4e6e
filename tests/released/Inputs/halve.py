from mlir.dialects import arith

from shapetools import constant_int, pattern


@pattern(arith.DivSIOp)
def halve(op, rewriter):
    if constant_int(op.rhs) != 2 or str(op.result.type) != "i32":
        return rewriter.decline("it is no division of an i32 by 2")
    return arith.shrsi(op.lhs, arith.constant(op.result.type, 1))
