from mlir.dialects import arith

from shapetools import constant_int, emit_remark, pattern, register_pass


@pattern(arith.MulIOp)
def times_two(op, rewriter):
    if constant_int(op.rhs) != 2:
        return rewriter.decline("the factor is not 2")
    return arith.addi(op.lhs, op.lhs)


@pattern(arith.XOrIOp)
def xor_to_or(op, rewriter):
    return arith.ori(op.lhs, op.rhs)


@register_pass("count-blocks", on="func.func")
def count_blocks(op, *, at_least: int = 0):
    """Remark on the number of blocks.

    at_least: Say nothing of fewer blocks
    """
    if len(op.regions[0].blocks) >= at_least:
        emit_remark(op, f"{len(op.regions[0].blocks)} block(s)")
