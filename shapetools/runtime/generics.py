"""Reads and edits `linalg.generic`, which every structured op has become by the time of fusion."""

import re
from collections.abc import Sequence
from typing import Any

from mlir import ir

from shapetools.ir.edits import body_of, ops_in
from shapetools.runtime.extents import Index, extent

_FREE = {"arith.constant", "linalg.index", "linalg.yield", "scf.yield"}
EXPENSIVE = 10
"""The cost of a division or of a `math` function. An addition costs 1."""


def maps_of(op: Any) -> list[ir.AffineMap]:
    return [attribute.value for attribute in op.indexing_maps]


def set_maps(op: Any, maps: Sequence[ir.AffineMap]) -> None:
    op.indexing_maps = ir.ArrayAttr.get([ir.AffineMapAttr.get(one) for one in maps])


def plain_loops(indexing: ir.AffineMap) -> list[int | None]:
    """For each axis, the loop that indexes it, or None for any other expression."""
    return [one.position if isinstance(one, ir.AffineDimExpr) else None for one in indexing.results]


def loops_in(expression: ir.AffineExpr | ir.AffineMap) -> set[int]:
    return {int(number) for number in re.findall(r"d(\d+)", str(expression).rpartition("->")[2])}


def reductions_of(op: Any) -> set[int]:
    return {loop for loop, kind in enumerate(op.iterator_types) if "parallel" not in str(kind)}


def loop_sources(op: Any) -> dict[int, tuple[ir.Value, int]]:
    """For each loop, an operand and an axis that give its length. Static axes are preferred."""
    sources: dict[int, tuple[ir.Value, int]] = {}
    for operand, indexing in zip(op.operands, maps_of(op), strict=True):
        for axis, loop in enumerate(plain_loops(indexing)):
            if loop is not None and (loop not in sources or operand.type.shape[axis] >= 0):
                sources[loop] = operand, axis
    return sources


def static_lengths(op: Any) -> list[int]:
    """The length of each loop of `op`. A dynamic length is negative."""
    sources = loop_sources(op)
    return [operand.type.shape[axis] for _, (operand, axis) in sorted(sources.items())]


def lengths_of(op: Any) -> list[Index]:
    """Builds the length of each loop of `op`."""
    return [extent(*source) for _, source in sorted(loop_sources(op).items())]


def cost_of(op: Any) -> int:
    """The estimated cost of one iteration of `op`."""
    names = [inner.operation.name for inner in ops_in(op)[1:]]
    return sum(map(_cost_of_op, names))


def _cost_of_op(name: str) -> int:
    if _is_expensive(name):
        return EXPENSIVE
    return 0 if name in _FREE else 1


def _is_expensive(name: str) -> bool:
    dialect, _, mnemonic = name.partition(".")
    if dialect == "arith":
        return "div" in mnemonic or "rem" in mnemonic
    if dialect in ("affine", "tensor", "memref", "linalg"):
        return False
    return mnemonic not in ("absf", "if")


def yield_of(op: Any) -> Any:
    operations = body_of(op).operations
    return operations[len(operations) - 1]


def is_unused(value: ir.Value) -> bool:
    return next(iter(value.uses), None) is None


def is_on_tensors(op: Any) -> bool:
    """Whether `op` works on ranked tensors without an encoding, so not on sparse ones."""
    types = [value.type for value in op.operands if isinstance(value.type, ir.ShapedType)]
    return bool(len(op.results)) and all(
        isinstance(type, ir.RankedTensorType) and type.encoding is None for type in types
    )
