"""Repairs of arith: flags that no longer hold, and casts that lose bits."""

from typing import TypeAlias

from mlir import ir
from mlir.dialects import arith

from shapetools import (
    Constants,
    Folded,
    PatternSet,
    Replacement,
    Rewriter,
    enum_value,
    fold,
    pattern,
    producer,
)
from shapetools import helpers as h

Flags: TypeAlias = arith.IntegerOverflowFlags


def scalar_constant(value: ir.Value) -> h.APInt | None:
    return h.match_constant_int(value) if h.is_int_or_index(value.type) else None


def constant_of(type: ir.Type, number: h.APInt) -> ir.Value:
    return arith.constant(type, h.get_integer_attr(type, number))


def flags_of(op: ir.OpView) -> Flags:
    return enum_value(op.overflowFlags, Flags)


def without(flags: Flags, signed_wrap: bool, unsigned_wrap: bool) -> Flags:
    """Drops each flag under whose reading a merged constant has wrapped."""
    if signed_wrap:
        flags &= Flags.nuw
    if unsigned_wrap:
        flags &= Flags.nsw
    return flags


@pattern(arith.AddIOp, replaces=["AddIAddConstant", "AddISubConstantLHS", "AddISubConstantRHS"])
def add_constant_again(op: arith.AddIOp, rewriter: Rewriter) -> Replacement:
    """Merges two constants, and keeps only the flags that hold of the merged one.

    With `nsw`, (x + 100) + 100 is defined on an i8 for x = -100, but x + -56 is poison.
    """
    second = scalar_constant(op.rhs)
    if second is None:
        return rewriter.decline("the addend is not constant")
    type = op.result.type
    if (add := rewriter.producer(op.lhs, arith.AddIOp)) and (
        first := scalar_constant(add.rhs)
    ) is not None:
        # If the unsigned sum wraps, the original under `nuw` is always poison.
        total, wraps = first.sadd_ov(second)
        flags = without(flags_of(op) & flags_of(add), wraps, False)
        merged = constant_of(type, total)
        return arith.addi(add.lhs, merged, overflow_flags=flags)
    sub = rewriter.producer(op.lhs, arith.SubIOp)
    if sub is None:
        return rewriter.decline("the other operand is no sum or difference with a constant")
    flags = flags_of(op) & flags_of(sub)
    if (subtrahend := scalar_constant(sub.rhs)) is not None:
        total, wraps = second.ssub_ov(subtrahend)
        flags = without(flags, wraps, second.ult(subtrahend))
        merged = constant_of(type, total)
        return arith.addi(sub.lhs, merged, overflow_flags=flags)
    if (minuend := scalar_constant(sub.lhs)) is not None:
        total, wraps = minuend.sadd_ov(second)
        flags = without(flags, wraps, total.ult(second))
        merged = constant_of(type, total)
        return arith.subi(merged, sub.rhs, overflow_flags=flags)
    return rewriter.decline("the difference has no constant")


@pattern(arith.SubIOp, replaces=["SubIRHSSubConstantLHS", "SubIRHSSubConstantRHS"])
def subtract_constant_again(op: arith.SubIOp, rewriter: Rewriter) -> Replacement:
    """Merges the constants of (x - a) - b or (a - x) - b, and keeps `nsw` only if that is exact.

    If the merged constant wraps as an unsigned number, the original under `nuw` is always poison.
    """
    inner, second = rewriter.producer(op.lhs, arith.SubIOp), scalar_constant(op.rhs)
    if inner is None or second is None:
        return rewriter.decline("it does not take a constant from a difference")
    type, flags = op.result.type, flags_of(op) & flags_of(inner)
    if (minuend := scalar_constant(inner.lhs)) is not None:
        total, wraps = minuend.ssub_ov(second)
        merged = constant_of(type, total)
        return arith.subi(merged, inner.rhs, overflow_flags=without(flags, wraps, False))
    if (subtrahend := scalar_constant(inner.rhs)) is not None:
        total, wraps = subtrahend.sadd_ov(second)
        merged = constant_of(type, total)
        return arith.subi(inner.lhs, merged, overflow_flags=without(flags, wraps, False))
    return rewriter.decline("the difference has no constant")


@pattern(
    arith.SubIOp, replaces=["SubILHSAddConstant", "SubILHSSubConstantLHS", "SubILHSSubConstantRHS"]
)
def subtract_from_constant(op: arith.SubIOp, rewriter: Rewriter) -> Replacement:
    """Merges the constants of b - (x + a), b - (x - a) or b - (a - x), with the flags that hold."""
    second = scalar_constant(op.lhs)
    if second is None:
        return rewriter.decline("the minuend is not constant")
    type = op.result.type
    if (add := rewriter.producer(op.rhs, arith.AddIOp)) and (
        first := scalar_constant(add.rhs)
    ) is not None:
        # If the unsigned difference wraps, the original under `nuw` is always poison.
        total, wraps = second.ssub_ov(first)
        flags = without(flags_of(op) & flags_of(add), wraps, False)
        merged = constant_of(type, total)
        return arith.subi(merged, add.lhs, overflow_flags=flags)
    sub = rewriter.producer(op.rhs, arith.SubIOp)
    if sub is None:
        return rewriter.decline("the other operand is no sum or difference with a constant")
    flags = flags_of(op) & flags_of(sub)
    if (minuend := scalar_constant(sub.lhs)) is not None:
        total, wraps = second.ssub_ov(minuend)
        flags = without(flags, wraps, second.ult(minuend))
        merged = constant_of(type, total)
        return arith.addi(sub.rhs, merged, overflow_flags=flags)
    if (subtrahend := scalar_constant(sub.rhs)) is not None:
        total, wraps = second.sadd_ov(subtrahend)
        flags = without(flags, wraps, total.ult(second))
        merged = constant_of(type, total)
        return arith.subi(merged, sub.lhs, overflow_flags=flags)
    return rewriter.decline("the difference has no constant")


@pattern(arith.MulIOp, replaces="MulIMulIConstant")
def multiply_by_constant_again(op: arith.MulIOp, rewriter: Rewriter) -> Replacement:
    """Merges two constant factors, and keeps `nsw` only if their product does not wrap.

    With `nsw`, (x * 2) * 64 is defined on an i8 for x = -1, but x * -128 is poison. If the
    unsigned product wraps, the original under `nuw` is defined only for 0, and so is the result.
    """
    inner = rewriter.producer(op.lhs, arith.MulIOp)
    if inner is None:
        return rewriter.decline("the operand is no product")
    first, second = scalar_constant(inner.rhs), scalar_constant(op.rhs)
    if first is None or second is None:
        return rewriter.decline("the factors are not constant")
    product, wraps = first.smul_ov(second)
    flags = without(flags_of(op) & flags_of(inner), wraps, False)
    merged = constant_of(op.result.type, product)
    return arith.muli(inner.lhs, merged, overflow_flags=flags)


def width_of(value: ir.Value) -> int:
    """An index is folded at 64 bits."""
    element = h.get_element_type_or_self(value)
    return 64 if isinstance(element, ir.IndexType) else h.get_int_or_float_bit_width(element)


@pattern(arith.IndexCastOp, replaces="IndexCastOfIndexCast")
def index_cast_and_back(op: arith.IndexCastOp, rewriter: Rewriter) -> Replacement:
    """Cancels a cast and its inverse, unless the first one cuts bits off."""
    inner = rewriter.producer(op.in_, arith.IndexCastOp)
    if inner is None or inner.in_.type != op.out.type:
        return rewriter.decline("the operand is not cast from the result's type")
    if width_of(op.in_) < width_of(op.out):
        return rewriter.decline("the first cast cuts bits off")
    return inner.in_


@pattern(arith.IndexCastUIOp, replaces="IndexCastUIOfIndexCastUI")
def unsigned_index_cast_and_back(op: arith.IndexCastUIOp, rewriter: Rewriter) -> Replacement:
    """Cancels an unsigned cast and its inverse, unless the first one cuts bits off."""
    inner = rewriter.producer(op.in_, arith.IndexCastUIOp)
    if inner is None or inner.in_.type != op.out.type:
        return rewriter.decline("the operand is not cast from the result's type")
    if width_of(op.in_) < width_of(op.out):
        return rewriter.decline("the first cast cuts bits off")
    return inner.in_


@pattern(arith.TruncIOp, replaces="TruncIShrSIToTrunciShrUI")
def truncate_signed_shift(op: arith.TruncIOp, rewriter: Rewriter) -> Replacement:
    """Shifts zeros in if all that is shifted in is cut off, and drops a lone `nsw`.

    Such a truncation never loses a sign before the rewrite, but does after it for each negative
    operand. Under `nuw` those operands give poison anyway.
    """
    shift = rewriter.producer(op.in_, arith.ShRSIOp)
    if shift is None:
        return rewriter.decline("the operand is no signed shift")
    amount = h.match_constant_int(shift.rhs)
    if amount is None or amount != width_of(op.in_) - width_of(op.out):
        return rewriter.decline("the shift is not by the number of bits that are cut off")
    flags = Flags.none if flags_of(op) == Flags.nsw else flags_of(op)
    return arith.trunci(op.out.type, arith.shrui(shift.lhs, shift.rhs), overflow_flags=flags)


@pattern(arith.MulSIExtendedOp, replaces="MulSIExtendedRHSOne")
def extended_product_with_one(op: arith.MulSIExtendedOp, rewriter: Rewriter) -> Replacement:
    """Makes the high half of `x * 1` the sign of `x`, which for an index needs an `index_cast`."""
    type = op.lhs.type
    if not h.match_one(op.rhs) or width_of(op.lhs) == 1:
        return rewriter.decline("the factor is not +1")
    zero = arith.constant(type, h.get_zero_attr(type))
    is_negative = arith.cmpi(arith.CmpIPredicate.slt, op.lhs, zero)
    if isinstance(h.get_element_type_or_self(type), ir.IndexType):
        return [op.lhs, arith.index_cast(type, is_negative)]
    return [op.lhs, arith.extsi(type, is_negative)]


@fold(arith.TruncIOp, replaces=True)
def fold_truncation(op: arith.TruncIOp, constants: Constants) -> Folded | None:
    """Looks through an extension or a truncation, and keeps only the flags that hold of both.

    `nuw` on the second truncation says nothing of the bits that the first one has dropped.
    """
    width = width_of(op.out)
    if extension := producer(op.in_, (arith.ExtUIOp, arith.ExtSIOp)):
        source = extension.operands[0]
        if source.type == op.out.type:
            return source
        if width_of(source) > width:
            op.operands[0] = source
            return op
    if inner := producer(op.in_, arith.TruncIOp):
        first, second = flags_of(inner), flags_of(op)
        # Under `nsw` the first truncation keeps the number, so the second one's flags still hold.
        if first == Flags.nuw and second == Flags.nsw:
            return None
        if first == Flags.none:
            op.overflowFlags = inner.overflowFlags
        op.operands[0] = inner.in_
        return op
    if width == 0:
        is_constant = isinstance(constants.in_, ir.IntegerAttr | ir.BoolAttr)
        return ir.IntegerAttr.get(op.out.type, 0) if is_constant else None
    return h.const_fold_cast_op(
        ir.IntegerAttr, ir.IntegerAttr, [constants.in_], op.out.type, lambda x: x.trunc(width)
    )


RULES = PatternSet(
    add_constant_again,
    subtract_constant_again,
    subtract_from_constant,
    multiply_by_constant_again,
    index_cast_and_back,
    unsigned_index_cast_and_back,
    truncate_signed_shift,
    extended_product_with_one,
    fold_truncation,
)
