"""Frees and copies buffers."""

from typing import Any

from mlir import ir
from mlir.dialects import bufferization, memref

from shapetools.errors import PassError
from shapetools.ir.edits import before, body_of, ops_in, replace, symbol_of, top_level
from shapetools.passes.pipelines import run_pipeline
from shapetools.rewrite.queries import producer
from shapetools.runtime.extents import is_memref, value_of

# buffer-deallocation-simplification reads freed memory unless the IR was canonicalized first.
_DEALLOCATION = (
    "ownership-based-buffer-deallocation,runtime-canonicalize,buffer-deallocation-simplification,"
    "bufferization-lower-deallocations"
)
_FREEING_OPS = {"memref.dealloc", "bufferization.dealloc"}
_BRANCHES = {"cf.br", "cf.cond_br", "cf.switch"}
_ADDRESS = "memref.extract_aligned_pointer_as_index"
_UNTRACKED_VIEWS = {"memref.transpose", "memref.distinct_objects"}
"""Upstream's analysis of aliases does not know that these ops give views of their operands."""


def promote_buffers(module: ir.Operation) -> None:
    """Upstream would also promote a buffer that is freed, or outlives the call, by an alias."""
    if not ops_in(module, _FREEING_OPS | _UNTRACKED_VIEWS) and not _has_hidden_aliases(module):
        run_pipeline(module, "func.func(promote-buffers-to-stack{max-alloc-size-in-bytes=64})")


def free_buffers(module: ir.Operation) -> None:
    """Lowers the peak memory. The runtime frees all other buffers when the call ends.

    Upstream's pass fails on unstructured loops and on ops of unknown effects, after it has changed
    the IR. So the passes run on a copy of the module.
    """
    for clone in ops_in(module, {"bufferization.clone"}):
        _keep_rank(clone)
    forwarded = [value for op in ops_in(module, _FORWARDING_OPS) for value in op.operands]
    if any(map(_is_unranked, forwarded)) or _gets_foreign_memory(module):
        return
    if ops_in(module, _FREEING_OPS) or _has_hidden_aliases(module):
        return
    # The pass rebuilds each op with regions, and then looks the old results up in other blocks.
    if ops_in(module, _BRANCHES) and any(op.regions and op.results for op in ops_in(module)):
        return
    copy = module.clone(ip=False)
    try:
        run_pipeline(copy, _DEALLOCATION)
        # This pass crashes on a buffer that is used in another block than its deallocation's.
        if not ops_in(copy, _UNTRACKED_VIEWS | _BRANCHES):
            run_pipeline(copy, "func.func(optimize-allocation-liveness)")
    except PassError as error:
        if error.__cause__ is not None:  # An exception in our own Python pass, not a refusal.
            raise
        return
    for op in reversed(list(body_of(module).operations)):
        op.erase()
    for op in list(body_of(copy).operations):
        body_of(module).append(op.detach_from_parent())


# Upstream would clone an unranked buffer that passes through one of these, and cannot lower that.
_FORWARDING_OPS = {
    "func.return",
    "scf.yield",
    "scf.condition",
    "arith.select",
    "cf.br",
    "cf.cond_br",
}


def _keep_rank(clone: Any) -> None:
    """The lowering of an unranked clone asks for the source's extents, even at rank 0."""
    source, type = clone.input.type, clone.output.type
    if source.has_rank and not type.has_rank:
        ranked = ir.MemRefType.get(source.shape, source.element_type, None, type.memory_space)
        with before(clone):
            replace(clone, [memref.cast(type, bufferization.clone(ranked, clone.input))])


def _has_hidden_aliases(module: ir.Operation) -> bool:
    """Whether a buffer is also reached through memory, an address, or the result of a call.

    Upstream makes a callee return a copy in place of a buffer that it has not allocated.
    """
    callees = set()
    for op in ops_in(module, {"func.call", "memref.store", _ADDRESS}):
        name = op.operation.name
        if name == "func.call":
            callees.add(op.callee.value)
        elif name == _ADDRESS or is_memref(op.operands[0]):
            return True
    return any(
        is_memref(value) and not _is_fresh(value)
        for function in top_level(module, "func.func")
        if symbol_of(function) in callees
        for op in ops_in(function, {"func.return"})
        for value in op.operands
    )


def _is_fresh(buffer: ir.Value) -> bool:
    source: Any = producer(buffer)
    if source is None:
        return False
    if source.operation.name == "scf.if":
        ends = (region.blocks[0].operations[-1] for region in source.regions)
        return all(_is_fresh(end.operands[buffer.result_number]) for end in ends)
    if source.operation.name in ("memref.alloc", "bufferization.clone", "func.call"):
        return True
    viewed = [operand for operand in source.operands if is_memref(operand)]
    return bool(viewed) and not source.regions and all(map(_is_fresh, viewed))


def _gets_foreign_memory(module: ir.Operation) -> bool:
    """A library may return its own memory, or a view of an argument, which upstream would free."""
    return any(
        isinstance(type, ir.MemRefType | ir.UnrankedMemRefType)
        for function in top_level(module, "func.func")
        if function.is_external
        for type in function.type.results
    )


def _is_unranked(value: ir.Value) -> bool:
    return isinstance(value.type, ir.UnrankedMemRefType)


def break_casts(module: ir.Operation) -> None:
    """Replaces each chain of casts between conflicting shapes, which would fold to invalid IR.

    Such a chain has failed its check or is undefined, so any buffer will do.
    """
    for op in ops_in(module, {"memref.cast"}):
        type, source = op.result.type, op
        while type.has_rank and (source := producer(source.source, memref.CastOp)):
            if _conflict(source.source.type, type):
                with before(op):
                    replace(op, [_any_buffer(type)])
                break


def _conflict(first: ir.ShapedType, last: ir.MemRefType) -> bool:
    return bool(first.has_rank) and (
        first.rank != last.rank
        or any(a != b and min(a, b) >= 0 for a, b in zip(first.shape, last.shape, strict=True))
    )


def _any_buffer(type: ir.MemRefType) -> ir.Value:
    plain = ir.MemRefType.get(type.shape, type.element_type, memory_space=type.memory_space)
    buffer = memref.alloc(plain, [value_of(0) for size in type.shape if size < 0], [])
    return buffer if plain == type else memref.cast(type, buffer)


def copy_with_loops(module: ir.Operation) -> None:
    for op in ops_in(module, {"memref.copy"}):
        if any(_has_layout(value.type) for value in op.operands):
            to_linalg_copy(op)


def _has_layout(type: ir.Type) -> bool:
    return isinstance(type, ir.MemRefType) and isinstance(type.layout, ir.StridedLayoutAttr)


def to_linalg_copy(op: memref.CopyOp) -> None:
    """An unranked copy stays as it is."""
    if any(map(_is_unranked, op.operands)):
        return
    element = op.source.type.element_type
    with before(op):
        sizes = {"operandSegmentSizes": ir.DenseI32ArrayAttr.get([1, 1])}
        copy = ir.Operation.create("linalg.copy", [], list(op.operands), sizes, regions=1)
        body = copy.regions[0].blocks.append(element, element)
        with ir.InsertionPoint(body):
            ir.Operation.create("linalg.yield", [], [body.arguments[0]])
    replace(op)
