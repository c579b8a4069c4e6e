"""Repairs of shape's folders. The shape library replaces the dialect's faulty patterns."""

from mlir import ir
from mlir.dialects import shape

from shapetools import Constants, Folded, PatternSet, fold
from shapetools import helpers as h


@fold(shape.DivOp, replaces=True)
def fold_floor_division(op: shape.DivOp, constants: Constants) -> Folded | None:
    """Rounds the quotient down, also where it lies between -1 and 0."""
    lhs, rhs = constants.lhs, constants.rhs
    if not isinstance(lhs, ir.IntegerAttr) or not isinstance(rhs, ir.IntegerAttr):
        return None
    dividend, divisor = h.get_value(lhs), h.get_value(rhs)
    if divisor.is_zero():
        return None
    quotient = dividend.sdiv(divisor)
    if dividend.is_negative() != divisor.is_negative() and not dividend.srem(divisor).is_zero():
        quotient = quotient - 1
    return h.get_integer_attr(ir.IndexType.get(), quotient)


@fold(shape.ShapeEqOp, replaces=True)
def fold_shape_equality(op: shape.ShapeEqOp, constants: Constants) -> Folded | None:
    """Compares the extents of constant shapes, and not their types, which may have encodings."""
    shapes = []
    for constant in constants.shapes:
        if not isinstance(constant, ir.DenseIntElementsAttr):
            return None
        shapes.append(list(h.get_values(h.APInt, constant)))
    return ir.BoolAttr.get(all(extents == shapes[0] for extents in shapes))


RULES = PatternSet(fold_floor_division, fold_shape_equality)
