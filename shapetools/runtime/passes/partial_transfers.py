"""Keeps the elements of a tensor that a `vector.transfer_write` does not write.

Upstream's bufferization assumes that a write at the origin covers the tensor if no extent of the
vector is less than the tensor's, counting from the front. It ignores the mask and the permutation
map, and gives such a write a new buffer without the old elements.
"""

from typing import Any

from mlir import ir

from shapetools.ir.edits import before, ops_in


def copy_for_partial_transfers(module: ir.Operation) -> None:
    op: Any
    for op in ops_in(module, {"vector.transfer_write"}):
        # A pipeline may have kept the `vector.mask`. Upstream handles that form, and its region
        # has no room for another op.
        if len(op.results) and op.operation.parent.name != "vector.mask" and _is_misjudged(op):
            with before(op):
                sizes = {"operandSegmentSizes": ir.DenseI32ArrayAttr.get([0, 1, 0])}
                copy = ir.Operation.create(
                    "bufferization.alloc_tensor", [op.base.type], [op.base], sizes
                )
            op.operands[1] = copy.result


def _is_misjudged(op: Any) -> bool:
    type, written = op.base.type, op.valueToStore.type
    if not type.has_static_shape:
        return False
    if any(lanes < size for size, lanes in zip(type.shape, written.shape, strict=False)):
        return False
    return op.mask is not None or op.permutation_map.value != ir.AffineMap.get_identity(type.rank)
