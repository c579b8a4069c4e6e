"""The fallback for an op without a rule: `reifyResultShapes`, `ValueBounds` and DPS inits."""

import math
from typing import Any

from mlir import ir

from shapetools.analysis.evaluator import Evaluator, is_unknown
from shapetools.analysis.lattice import UNKNOWN, LatticeValue
from shapetools.analysis.rules.arithmetic import ScalarOp, apply
from shapetools.analysis.terms import extent_of
from shapetools.bridge import native
from shapetools.rewrite.queries import constant_int

_MAX_DEPTH = 48
"""A deeper formula would exceed the size limit of a term."""


def from_interfaces(op: Any, result: ir.Value, evaluator: Evaluator) -> LatticeValue:
    is_index = isinstance(result.type, ir.IndexType)
    if not is_index and evaluator.kind(result).sizes is None:
        return UNKNOWN
    # A formula may look through an index operand, so record the dependency on each operand here.
    for operand in op.operands:
        if isinstance(operand.type, ir.IndexType):
            evaluator.read(operand)
    if _overflows(op):
        return UNKNOWN
    found = tuple(_evaluate(formula, evaluator) for formula in native.formulas_of(result))
    return LatticeValue(elements=found) if is_index else LatticeValue(found)


def _overflows(op: Any) -> bool:
    """`ValueBounds` multiplies these ops' constants, and aborts if that takes over 64 bits."""
    if op.operation.name not in ("affine.linearize_index", "affine.delinearize_index"):
        return False
    static = [size for size in op.static_basis if size != ir.ShapedType.get_dynamic_size()]
    return math.prod(abs(one or 1) for one in (*static, *map(constant_int, op.operands))) >= 2**62


def _evaluate(formula: tuple[str, Any, Any], evaluator: Evaluator, depth: int = 0) -> Any:
    kind, first, second = formula
    if kind == "constant":
        return extent_of(second)
    if kind == "unknown" or depth > _MAX_DEPTH:
        return None
    if kind in ("value", "extent"):
        state = evaluator.read(first)
        items = state.elements if kind == "value" else state.shape
        return items[second] if items and 0 <= second < len(items) else None
    lhs, rhs = _evaluate(first, evaluator, depth + 1), _evaluate(second, evaluator, depth + 1)
    found = apply(ScalarOp(kind, evaluator), lhs, rhs)
    return None if is_unknown(found) else found
