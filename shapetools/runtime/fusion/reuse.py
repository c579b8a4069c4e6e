"""Lets an elementwise op write over an input that nothing needs afterwards.

The pass only sets the `outs` operand. Bufferization still copies wherever reuse would be wrong.
"""

from typing import Any

from mlir import ir

from shapetools.ir.edits import before, body_of, ops_in
from shapetools.rewrite.queries import dominates, producer
from shapetools.runtime.generics import cost_of, is_on_tensors, is_unused, maps_of, reductions_of

_VIEWS = ("tensor.reshape", "tensor.expand_shape", "tensor.collapse_shape", "tensor.cast")


def reuse_buffers(module: ir.Operation) -> None:
    op: Any
    for op in ops_in(module, {"linalg.generic"}):
        _duplicate_fills(op)
        if not is_on_tensors(op) or len(op.results) != 1 or reductions_of(op):
            continue
        *maps, writing = maps_of(op)
        if not writing.is_permutation or not is_unused(body_of(op).arguments[len(maps)]):
            continue
        for value in op.inputs:
            readings = [one for one, other in zip(maps, op.inputs, strict=True) if other == value]
            is_alike = value.type == op.results[0].type and all(one == writing for one in readings)
            if is_alike and _is_dead_after(value, op):
                op.operands[len(maps)] = value
                break


def _duplicate_fills(op: Any) -> None:
    """Gives `op` a fill of its own: `cse` has merged equal fills, and a copy would be slower."""
    for position, value in enumerate(op.operands):
        fill: Any = producer(value, "linalg.generic") if position >= len(op.inputs) else None
        if fill is None or len(fill.operands) > 1 or cost_of(fill):
            continue
        with before(op):
            op.operands[position] = fill.clone().result
        if is_unused(value):
            fill.erase()


def _is_dead_after(value: ir.Value, op: Any) -> bool:
    source = producer(value)
    if source is None or source.operation.block != op.operation.block:
        return False
    users = [use.owner for use in value.uses if use.owner != op]
    if not all(user.operation.name == "linalg.generic" and dominates(user, op) for user in users):
        return False
    if any(value in list(user.outputs) for user in users):
        return False
    if source.operation.name in _VIEWS:
        return _is_dead_after(source.operands[0], source)
    return bool(source.operation.name == "linalg.generic")
