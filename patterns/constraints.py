"""Removes constraints that cannot fail, and folds `is_broadcastable`. Other constraints stay."""

from mlir import ir
from mlir.dialects import shape

from shapetools import Constants, Folded, PatternSet, constant_int, fold
from shapetools.patterns.support.extents import (
    STATIC,
    any_may_be_error,
    candidates_for,
    ranked_extents,
)
from shapetools.patterns.support.facts import (
    assumed_constraints,
    implies_broadcastable,
    known_equal,
)


@fold(shape.CstrRequireOp, replaces=True)
def require_passes(op: shape.CstrRequireOp, constants: Constants) -> Folded:
    """cstr_require(true), or of what an enclosing assuming requires  ->  true"""
    if constant_int(op.pred):
        return ir.BoolAttr.get(True)
    for constraint in assumed_constraints(op):
        if isinstance(constraint, shape.CstrRequireOp) and constraint.pred == op.pred:
            return ir.BoolAttr.get(True)
    return None


@fold(shape.CstrEqOp)
def equality_passes(op: shape.CstrEqOp, constants: Constants) -> Folded:
    """cstr_eq(shape_of(%x), shape_of(%x)), or of shapes that are assumed equal  ->  true"""
    assumed = assumed_constraints(op)
    if all(known_equal(op.shapes[0], other, assumed) for other in op.shapes):
        return ir.BoolAttr.get(True)
    return None


@fold(shape.CstrBroadcastableOp, shape.IsBroadcastableOp, replaces=True)
def always_broadcastable(op: ir.OpView, constants: Constants) -> Folded:
    """cstr_broadcastable([%m, 1], [%n]), or of shapes that are assumed to broadcast  ->  true"""
    operands = list(op.operands)
    for constraint in assumed_constraints(op):
        if implies_broadcastable(constraint, operands):
            return ir.BoolAttr.get(True)
    if any_may_be_error(operands):
        return None
    if len(operands) < 2:
        return ir.BoolAttr.get(True)
    shapes = ranked_extents(operands)
    if len(shapes) < len(operands):
        return None
    for back in range(max(len(extents) for extents in shapes)):
        if len(candidates_for(shapes, back)) > 1:
            return None
    return ir.BoolAttr.get(True)


@fold(shape.IsBroadcastableOp)
def never_broadcastable(op: shape.IsBroadcastableOp, constants: Constants) -> Folded:
    """is_broadcastable([%m, 2], [3])  ->  false"""
    shapes = ranked_extents(list(op.shapes))
    for back in range(max([0] + [len(extents) for extents in shapes])):
        if len([extent for extent in candidates_for(shapes, back) if extent[0] == STATIC]) > 1:
            return ir.BoolAttr.get(False)
    return None


RULES = PatternSet(require_passes, equality_passes, always_broadcastable, never_broadcastable)
