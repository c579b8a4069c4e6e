"""Ops that compare shapes: `shape_eq`, `any`, `meet`, `max` and `min`."""

from mlir import ir
from mlir.dialects import shape

from shapetools import (
    Constants,
    Folded,
    PatternSet,
    Replacement,
    Rewriter,
    ShapeType,
    SizeType,
    constant_int,
    constant_ints,
    fold,
    pattern,
)
from shapetools.patterns.support.builders import (
    can_convert,
    can_hold,
    constant_shape,
    convert_shape,
)
from shapetools.patterns.support.extents import (
    MAX_COMPARED,
    STATIC,
    any_may_be_error,
    extents_of,
    may_be_error,
    static_sizes,
)
from shapetools.patterns.support.facts import assumed_constraints, known_equal, same_shape


@fold(shape.ShapeEqOp, replaces=True)
def compare_known_shapes(op: shape.ShapeEqOp, constants: Constants) -> Folded:
    """shape_eq(%a, %a)  ->  true;  shape_eq([%m, 2], [%n, 3])  ->  false"""
    operands = list(op.shapes)
    assumed = assumed_constraints(op)
    if all(known_equal(operands[0], other, assumed) for other in operands):
        return ir.BoolAttr.get(True)
    for position, first in enumerate(operands):
        if any(
            known_different(first, second) for second in operands[: min(position, MAX_COMPARED)]
        ):
            return ir.BoolAttr.get(False)
    return None


def known_different(first: ir.Value, second: ir.Value) -> bool:
    lhs, rhs = extents_of(first), extents_of(second)
    # Two errors are equal.
    if lhs is None or rhs is None or (may_be_error(first) and may_be_error(second)):
        return False
    if len(lhs) != len(rhs):
        return True
    return any(a[0] == STATIC and b[0] == STATIC and a != b for a, b in zip(lhs, rhs, strict=True))


@pattern(shape.AnyOp, replaces="fold<shape.any>")
def any_known_operand(op: shape.AnyOp, rewriter: Rewriter) -> Replacement:
    """any(%a, [2, 3])  ->  [2, 3], unless %a may be an error;  any(%a, %a)  ->  %a"""
    operands = list(op.inputs)
    type = op.result.type
    if not operands:
        return rewriter.decline("there are no operands")
    if all(same_shape(operands[0], other) for other in operands) and can_convert(operands[0], type):
        return convert_shape(operands[0], type)
    if isinstance(type, ShapeType) and any_may_be_error(operands):
        return rewriter.decline("an operand may be an error, which the result must pass on")
    for operand in operands:
        sizes = static_sizes(operand)
        if sizes is not None and can_hold(type, len(sizes)):
            return constant_shape(sizes, type)
    return rewriter.decline("no operand is a constant")


@fold(shape.MeetOp)
def meet_of_equals(op: shape.MeetOp, constants: Constants) -> Folded:
    """meet(%a, %a)  ->  %a"""
    if op.arg0.type != op.result.type:
        return None
    if isinstance(op.result.type, (ir.IndexType, SizeType)):
        size = constant_int(op.arg0)
        equal = op.arg0 == op.arg1 or (size is not None and size == constant_int(op.arg1))
    else:
        equal = known_equal(op.arg0, op.arg1, assumed_constraints(op))
    return op.arg0 if equal else None


@pattern(shape.MaxOp, shape.MinOp)
def extremum_of_constants(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """max([3, 0], [2, 1])  ->  [3, 1];  min(0, 5)  ->  0"""
    lhs, rhs = op.operands[0], op.operands[1]
    is_max = isinstance(op, shape.MaxOp)
    if lhs.type != rhs.type:
        return rewriter.decline("a shape against a size is an error")
    if isinstance(lhs.type, SizeType):
        a, b = constant_int(lhs), constant_int(rhs)
        if a is None or b is None:
            return rewriter.decline("an operand is not a constant")
        return lhs if (a >= b) == is_max else rhs

    left, right = constant_ints(lhs), constant_ints(rhs)
    if left is None or right is None or min([0, *left, *right]) < 0:
        return rewriter.decline("an operand is not a constant")
    if len(left) != len(right):
        return rewriter.decline("different ranks are an error")
    sizes = [max(a, b) if is_max else min(a, b) for a, b in zip(left, right, strict=True)]
    return constant_shape(sizes, op.result.type)


RULES = PatternSet(compare_known_shapes, any_known_operand, meet_of_equals, extremum_of_constants)
