"""Keeps the elements of an `scf.forall`'s output that no iteration inserts.

Bufferization lets the body write to a shared output in place, wherever the written slice goes.
"""

from typing import Any

from mlir import ir
from mlir.dialects import bufferization

from shapetools.ir.edits import before, body_of, ops_in

_READS = ("tensor.dim", "tensor.extract")


def protect_shared_outputs(module: ir.Operation) -> None:
    loop: Any
    for loop in ops_in(module, {"scf.forall"}):
        arguments = list(body_of(loop).arguments)
        for output in arguments[len(arguments) - len(loop.outputs) :]:
            uses = [(use.owner, use.operand_number) for use in output.uses]
            inserted = [
                _place_of(op, 2)
                for op, position in uses
                if op.operation.name == "tensor.parallel_insert_slice" and position == 1
            ]
            for op, position in uses:
                name = op.operation.name
                if name == "tensor.extract_slice":
                    if _place_of(op, 1) not in inserted:
                        _copy_result(op)
                elif name not in (*_READS, "tensor.parallel_insert_slice"):
                    with before(op):
                        op.operands[position] = _copy_of(output)


def _place_of(op: Any, tensors: int) -> tuple[object, ...]:
    static = op.static_offsets, op.static_sizes, op.static_strides
    return *static, *list(op.operands)[tensors:]


def _copy_of(tensor: ir.Value) -> ir.Value:
    return bufferization.alloc_tensor(tensor.type, [], copy=tensor)


def _copy_result(op: Any) -> None:
    with ir.InsertionPoint.after(op), op.location:
        copy = _copy_of(op.result)
    op.result.replace_all_uses_except(copy, copy.owner.operation)
