"""Repairs of index: arithmetic that wraps at the ends of the range."""

from mlir import ir
from mlir.dialects import index

from shapetools import (
    Constants,
    Folded,
    PatternSet,
    Replacement,
    Rewriter,
    enum_value,
    fold,
    pattern,
)
from shapetools import helpers as h


def quotient_rounded_up(dividend: h.APInt, divisor: h.APInt) -> h.APInt | None:
    if divisor.is_zero():
        return None
    quotient = dividend.sdiv(divisor)
    if dividend.srem(divisor).is_zero() or dividend.is_negative() != divisor.is_negative():
        return quotient
    return quotient + 1


@fold(index.CeilDivSOp, replaces=True)
def fold_ceildivs(op: index.CeilDivSOp, constants: Constants) -> Folded | None:
    """Divides constants without negating the dividend, which would wrap for the least one."""
    lhs, rhs = constants.lhs, constants.rhs
    if not isinstance(lhs, ir.IntegerAttr) or not isinstance(rhs, ir.IntegerAttr):
        return None
    dividend, divisor = h.get_value(lhs), h.get_value(rhs)
    wide = quotient_rounded_up(dividend, divisor)
    narrow = quotient_rounded_up(dividend.trunc(32), divisor.trunc(32))
    # The result must hold whether an index has 32 bits or 64.
    if wide is None or narrow is None or wide.trunc(32) != narrow:
        return None
    return h.get_integer_attr(op.result.type, wide)


@pattern(index.CmpOp, replaces="canonicalize<index.cmp>")
def compare_difference_with_zero(op: index.CmpOp, rewriter: Rewriter) -> Replacement:
    """Tests `a` against `b` in place of `a - b` against 0, but only for equality.

    The difference may wrap, so its sign does not order the two.
    """
    predicate = enum_value(op.pred, index.IndexCmpPredicate)
    if predicate not in (index.IndexCmpPredicate.EQ, index.IndexCmpPredicate.NE):
        return rewriter.decline("the predicate orders its operands")
    if h.match_zero(op.rhs) and (left := rewriter.producer(op.lhs, index.SubOp)):
        return index.cmp(predicate, left.lhs, left.rhs)
    if h.match_zero(op.lhs) and (right := rewriter.producer(op.rhs, index.SubOp)):
        return index.cmp(predicate, right.rhs, right.lhs)
    return rewriter.decline("it does not compare a difference with 0")


RULES = PatternSet(fold_ceildivs, compare_difference_with_zero)
