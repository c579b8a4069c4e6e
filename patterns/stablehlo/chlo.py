"""CHLO, whose binary ops broadcast by themselves."""

from collections.abc import Sequence
from typing import Any

from mlir import ir

from shapetools import (
    ConstantLikeTrait,
    ElementwiseTrait,
    Extent,
    NoMemoryEffect,
    Operand,
    Pure,
    Result,
    ShapeInference,
    shape_rule,
)
from shapetools.patterns.stablehlo.attributes import integers
from shapetools.patterns.stablehlo.dialects import CHLO, declare
from shapetools.patterns.stablehlo.elementwise import compare, compute


class Op(CHLO.Operation, traits=[NoMemoryEffect]):
    pass


declare(Op, "constant", ConstantLikeTrait, Pure)
declare(
    Op,
    "_asin_acos_kernel acos acosh asin asinh atan atanh bessel_i1e conj constant_like cosh digamma"
    " erf erf_inv erfc is_inf is_neg_inf is_pos_inf lgamma mulhi next_after polygamma sinh square"
    " tan zeta",
    ElementwiseTrait,
)
declare(Op, "ragged_dot")


class BroadcastingOp(Op):
    result: Result
    lhs: Operand
    rhs: Operand
    broadcast_dimensions: ir.Attribute | None


class BroadcastCompareOp(BroadcastingOp, name="broadcast_compare"):
    comparison_direction: ir.Attribute


_BROADCASTING = (
    "add and atan2 complex divide maximum minimum multiply next_after or polygamma power remainder"
    " shift_left shift_right_arithmetic shift_right_logical subtract xor zeta"
)


@shape_rule(
    declare(BroadcastingOp, " ".join(f"broadcast_{name}" for name in _BROADCASTING.split())),
    BroadcastCompareOp,
)
def broadcasting(op: Any, shapes: ShapeInference) -> list[object] | None:
    lhs, rhs = shapes.shape_of(op.lhs), shapes.shape_of(op.rhs)
    if lhs is None or rhs is None:
        return None
    lower: Sequence[Extent | int]
    lower, higher = sorted([lhs, rhs], key=len)
    if axes := integers(op.broadcast_dimensions):
        if len(lower) == len(higher) and axes != sorted(axes):
            return None  # It does not say which operand is meant.
        placed = dict(zip(axes, lower, strict=True))
        lower = [placed.get(axis, 1) for axis in range(len(higher))]
    name, elements = op.operation.name.removeprefix("chlo.broadcast_"), None
    if len(higher) <= 1 and name == "compare":
        elements = compare(op, shapes)
    elif len(higher) <= 1:
        elements = compute(name, op.result.type.element_type, [op.lhs, op.rhs], shapes)
    return [shapes.holding(elements, shapes.broadcast(lower, higher))]


@shape_rule(declare(Op, "broadcast_select"))
def broadcast_select(op: Any, shapes: ShapeInference) -> list[object]:
    return [shapes.broadcast(*map(shapes.shape_of, op.operands))]


@shape_rule(declare(Op, "top_k"))
def top_k(op: Any, shapes: ShapeInference) -> list[object] | None:
    extents = shapes.shape_of(op.operands[0])
    return [[*extents[:-1], op.attributes["k"].value]] * 2 if extents else None
