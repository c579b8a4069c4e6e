"""Any other op: what `reifyResultShapes`, `ValueBounds` and its destinations say of it."""

from typing import Any

from mlir import ir

from shapetools.analysis.frames import Frame, is_unknown
from shapetools.analysis.lattice import UNKNOWN, Info
from shapetools.analysis.rules.arithmetic import Step, apply
from shapetools.analysis.terms import extent_of
from shapetools.bridge import native

_MAX_DEPTH = 48
"""A sum of more terms would be too large to keep."""


def ask_upstream(op: Any, result: ir.Value, frame: Frame) -> Info:
    is_index = isinstance(result.type, ir.IndexType)
    if not is_index and frame.kind(result).sizes is None:
        return UNKNOWN
    # The formulas may look through these, to values that are then read in their place.
    for operand in op.operands:
        if isinstance(operand.type, ir.IndexType):
            frame.read(operand)
    found = tuple(_evaluate(formula, frame) for formula in native.formulas_of(result))
    return Info(elements=found) if is_index else Info(found)


def _evaluate(formula: tuple[str, Any, Any], frame: Frame, depth: int = 0) -> Any:
    kind, first, second = formula
    if kind in ("unknown", "constant") or depth > _MAX_DEPTH:
        return extent_of(second) if kind == "constant" else None
    if kind in ("value", "extent"):
        info = frame.read(first)
        items = info.elements if kind == "value" else info.shape
        return items[second] if items and 0 <= second < len(items) else None
    lhs, rhs = _evaluate(first, frame, depth + 1), _evaluate(second, frame, depth + 1)
    found = apply(Step(kind, frame), lhs, rhs)
    return None if is_unknown(found) else found
