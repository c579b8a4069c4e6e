"""Mistakes on which plain C++ would crash, each rooted on an op of its own."""

import copy

from mlir import ir
from mlir.dialects import arith

from shapetools import constant, constant_attribute, constant_int, fold, pattern


@pattern(arith.AddIOp)
def past_the_end(op, rewriter):
    arith.constant(op.result.type, 1)
    return op.operands[2]


@pattern(arith.SubIOp)
def uses_none(op, rewriter):
    return rewriter.producer(op.lhs, arith.MulIOp).lhs


@pattern(arith.MulIOp)
def passes_none(op, rewriter):
    return arith.constant(op.result.type, constant_int(op.lhs) + 1)


@pattern(arith.AndIOp)
def wrong_type(op, rewriter):
    return arith.index_cast(ir.IndexType.get(), op.lhs)


@pattern(arith.OrIOp)
def does_not_verify(op, rewriter):
    return arith.extsi(op.result.type, op.lhs)


@pattern(arith.XOrIOp)
def divides_by_zero(op, rewriter):
    return arith.constant(op.result.type, 1 // (len(op.operands) - 2))


def deeper(depth):
    return 0 if depth < 0 else deeper(depth + 1) + deeper(depth + 2)


@pattern(arith.ShLIOp)
def never_comes_back(op, rewriter):
    return arith.constant(op.result.type, deeper(0))


@pattern(arith.ShRSIOp)
def is_no_tensor(op, rewriter):
    return op.lhs if op.lhs.type.rank == 1 else None


@pattern(arith.ShRUIOp)
def erases_what_is_used(op, rewriter):
    rewriter.erase(op)


@pattern(arith.MaxSIOp)
def too_large(op, rewriter):
    return arith.constant(op.result.type, len(op.operands) * 2**63)


@fold(arith.MinSIOp)
def folds_to_a_bool(op, constants):
    return ir.BoolAttr.get(True)


@pattern(arith.MaxUIOp)
def commutes(op, rewriter):
    return arith.maxui(op.rhs, op.lhs)


@pattern(arith.RemSIOp)
def width_of_an_index(op, rewriter):
    return op.lhs if ir.IndexType.get().width == 64 else None


@pattern(arith.RemUIOp)
def negative_extent(op, rewriter):
    return op.lhs if ir.RankedTensorType.get([-5], op.lhs.type).rank else None


@pattern(arith.DivSIOp)
def float_as_an_integer(op, rewriter):
    return arith.constant(op.result.type, 1.5)


@pattern(arith.CeilDivSIOp)
def splat_of_another_type(op, rewriter):
    type = ir.VectorType.get([2], op.lhs.type)
    return arith.constant(type, ir.DenseElementsAttr.get_splat(type, ir.BoolAttr.get(True)))


@pattern(arith.FloorDivSIOp)
def truncated(op, rewriter):
    return arith.constant(op.result.type, 2**32 + 5)


@pattern(arith.CeilDivUIOp)
def does_not_fit(op, rewriter):
    return constant(op.result.type, 2**32 + 5)


@pattern("builtin.unrealized_conversion_cast")
def makes_constants(op, rewriter):
    """No mistake: constants like the operand, of another kind for each number of results."""
    if "mine" not in op.attributes:
        return rewriter.decline("it is the cast of a constant")
    like = op.operands[0]
    if len(op.results) == 1:
        return constant(like, 3)
    if len(op.results) == 2:
        return [constant(like, 0.1), constant(like.type, -2)]
    return [constant(like, -1), constant(like, 1 << (97 + len(op.results))), like]


@pattern(arith.MinUIOp)
def keeps_a_wide_constant(op, rewriter):
    """No mistake, but a number that may be a float has only 64 bits in C++."""
    of_any_type = rewriter.producer(op.rhs).results[0]
    return op.rhs if constant_attribute(of_any_type).value > 0 else None


@pattern(arith.DivUIOp)
def stays_in_python(op, rewriter):
    return copy.copy([op.lhs])
