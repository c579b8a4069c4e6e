"""The ops by which a reduction may combine its elements in any order."""

import math
from collections.abc import Callable

from mlir import ir

from shapetools.rewrite.constants import constant

NEUTRAL: dict[str, Callable[[int], complex]] = {
    "arith.addf": lambda bits: -0.0,
    "arith.mulf": lambda bits: 1.0,
    "arith.maximumf": lambda bits: -math.inf,
    "arith.minimumf": lambda bits: math.inf,
    "arith.maxnumf": lambda bits: math.nan,
    "arith.minnumf": lambda bits: math.nan,
    "arith.addi": lambda bits: 0,
    "arith.muli": lambda bits: 1,
    "arith.andi": lambda bits: -1,
    "arith.ori": lambda bits: 0,
    "arith.xori": lambda bits: 0,
    "arith.maxsi": lambda bits: -(1 << bits - 1),
    "arith.minsi": lambda bits: (1 << bits - 1) - 1,
    "arith.maxui": lambda bits: 0,
    "arith.minui": lambda bits: -1,
    "complex.add": lambda bits: complex(-0.0, -0.0),
}
"""The element that leaves any other as it is, given the width of the type."""


def neutral_of(combiner: str, type: ir.Type) -> ir.Value:
    return constant(type, NEUTRAL[combiner](getattr(type, "width", 64)))


def combine(combiner: str, lhs: ir.Value, rhs: ir.Value) -> ir.Value:
    return ir.Operation.create(combiner, [lhs.type], [lhs, rhs]).result
