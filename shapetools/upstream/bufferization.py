"""Guards on the rules of bufferization."""

from typing import Any

from mlir import ir

from shapetools.upstream.guards import guard
from shapetools.upstream.layouts import layout_of, narrows_layout
from shapetools.upstream.prefilters import HasProducer
from shapetools.upstream.queries import DYNAMIC, producer, shapes_conflict

_FREEING = ("memref.dealloc", "memref.realloc", "bufferization.dealloc")


@guard("SimplifyClones<bufferization.clone>")
def clone_changes_the_layout(op: Any) -> bool:
    """Casts the source in place of a clone, though its dynamic layout need not be the clone's."""
    return narrows_layout(op.input.type, op.output.type)


@guard("SimplifyClones<bufferization.clone>")
def source_is_freed_in_a_region(op: Any) -> bool:
    """Uses the source in place of a clone, and overlooks that a nested op frees the source."""
    ops = list(op.operation.block.operations)
    for later in ops[ops.index(op) + 1 :]:
        if later.operation.name == "memref.dealloc":
            break
        if any(_frees(region, op.output) for region in later.regions):
            return True
    return False


def _frees(region: ir.Region, clone: ir.Value) -> bool:
    """Whether an op in `region` frees a buffer other than `clone`."""
    return any(
        (op.operation.name in _FREEING and list(op.operands) != [clone])
        or any(_frees(inner, clone) for inner in op.regions)
        for block in region
        for op in block.operations
    )


@guard("ToBufferOfCast<bufferization.to_buffer>", only_if=HasProducer("tensor.cast"))
def cast_hides_another_shape(op: Any) -> bool:
    """Gives the buffer's layout to the uncast shape, which cannot be that of the buffer."""
    return shapes_conflict(producer(op.tensor, "tensor.cast").source.type, op.buffer.type)


@guard(
    "ToBufferToTensorFolding<bufferization.to_buffer>",
    only_if=HasProducer("bufferization.to_tensor"),
)
def copy_has_a_dynamic_layout(op: Any) -> bool:
    """Allocates a buffer of dynamic strides or offset, and gives no operands for them."""
    source, target = producer(op.tensor, "bufferization.to_tensor").buffer.type, op.buffer.type
    if DYNAMIC not in layout_of(target) or not isinstance(source, ir.MemRefType):
        return False
    if not isinstance(target.layout, ir.StridedLayoutAttr) and not target.affine_map.n_symbols:
        return False
    old, new = layout_of(source), layout_of(target)
    can_cast = len(old) == len(new) and all(
        b in (a, DYNAMIC) for a, b in zip(old, new, strict=True)
    )
    return not can_cast or str(source.memory_space) != str(target.memory_space)
