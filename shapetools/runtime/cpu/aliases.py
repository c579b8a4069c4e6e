"""Which buffers are known not to share memory."""

from typing import Any

from mlir import ir
from mlir.dialects import func

from shapetools.rewrite.queries import implements, producer
from shapetools.runtime.extents import is_memref

_ALLOCATIONS = ("memref.alloc", "memref.alloca")


def root_of(buffer: ir.Value) -> ir.Value:
    while (view := producer(buffer)) is not None and implements(view, "ViewLikeOpInterface"):
        buffer = view.operands[0]
    return buffer


def distinct_among(arguments: list[ir.Value]) -> set[ir.Value]:
    """The buffers that share no memory with any other."""
    roots = {one: root_of(one) for one in arguments if is_memref(one)}
    if not all(map(_is_identified, roots.values())):
        return set()
    listed = list(roots.values())
    return {
        buffer
        for buffer, root in roots.items()
        if producer(root, _ALLOCATIONS) is not None
        and listed.count(root) == 1
        and not _may_overlap_itself(buffer)
    }


def _is_identified(root: ir.Value) -> bool:
    if isinstance(root, ir.BlockArgument):
        owner = root.owner.owner
        return isinstance(owner, func.FuncOp) and bool(root.owner == owner.entry_block)
    return producer(root, (*_ALLOCATIONS, "memref.get_global")) is not None


def _may_overlap_itself(buffer: ir.Value) -> bool:
    while (view := producer(buffer)) is not None and implements(view, "ViewLikeOpInterface"):
        if view.operation.name == "memref.reinterpret_cast":
            return True
        if view.operation.name == "memref.subview" and _may_stand_still(view):
            return True
        buffer = view.operands[0]
    return not buffer.type.has_rank


def _may_stand_still(subview: Any) -> bool:
    return not {0, ir.ShapedType.get_dynamic_size()}.isdisjoint(subview.static_strides)


def is_free_of_overlap(buffer: ir.Value) -> bool:
    """Whether each element of `buffer` has memory of its own."""
    type = root_of(buffer).type
    is_plain = type.has_rank and not isinstance(type.layout, ir.StridedLayoutAttr)
    return bool(is_plain) and not _may_overlap_itself(buffer)
