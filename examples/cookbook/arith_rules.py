"""Folders of arith: over scalars, splats and dense elements."""

from mlir import ir
from mlir.dialects import arith

from shapetools import Constants, Folded, enum_value, fold, producer
from shapetools import helpers as h


@fold(arith.SelectOp, replaces=True)
def fold_select(op: arith.SelectOp, constants: Constants) -> Folded | None:
    """Folds a select whose choice is known or makes no difference, or that is all constants."""
    if_true, if_false = op.true_value, op.false_value
    if if_true == if_false or h.match_one(constants.condition):
        return if_true
    if h.match_zero(constants.condition) or h.is_poison(constants.true_value):
        return if_false
    if h.is_poison(constants.false_value):
        return if_true
    if op.condition.type == op.result.type and h.match_one(if_true) and h.match_zero(if_false):
        return op.condition

    # Where the two values are equal, either will do.
    compare = producer(op.condition, arith.CmpIOp)
    if compare and if_true in compare.operands and if_false in compare.operands:
        predicate = enum_value(compare.predicate, arith.CmpIPredicate)
        if predicate == arith.CmpIPredicate.eq:
            return if_false
        if predicate == arith.CmpIPredicate.ne:
            return if_true

    mask, first, second = constants.condition, constants.true_value, constants.false_value
    if not all(isinstance(one, ir.DenseElementsAttr) for one in (mask, first, second)):
        return None
    choices = zip(
        h.get_values(ir.Attribute, mask),
        h.get_values(ir.Attribute, first),
        h.get_values(ir.Attribute, second),
        strict=True,
    )
    return h.get_dense_elements_attr(
        first.type, [a if h.match_one(bit) else b for bit, a, b in choices]
    )


@fold(arith.SIToFPOp, replaces=True)
def fold_sitofp(op: arith.SIToFPOp, constants: Constants) -> Folded | None:
    """Rounds each element of a constant to the nearest float, in any width and format."""
    semantics = h.get_float_semantics(h.get_element_type_or_self(op.out))
    return h.const_fold_cast_op(
        ir.IntegerAttr,
        ir.FloatAttr,
        [constants.in_],
        op.out.type,
        lambda number: h.APFloat.convert_from_ap_int(semantics, number, is_signed=True),
    )
