"""Frees and copies buffers."""

from mlir import ir
from mlir.dialects import memref

from shapetools.errors import PassError
from shapetools.ir.edits import before, body_of, ops_in, replace, top_level
from shapetools.passes.pipelines import run_pipeline
from shapetools.rewrite.queries import producer
from shapetools.runtime.extents import value_of

# buffer-deallocation-simplification reads freed memory unless the IR was canonicalized first.
_DEALLOCATION = (
    "ownership-based-buffer-deallocation,runtime-canonicalize,buffer-deallocation-simplification,"
    "bufferization-lower-deallocations,func.func(optimize-allocation-liveness)"
)


def free_buffers(module: ir.Operation) -> None:
    """Lowers the peak memory. The runtime frees all other buffers when the call ends.

    Upstream's pass fails on unstructured loops, on a program's own `memref.dealloc` and on ops of
    unknown effects, after it has changed the IR. So the passes run on a copy of the module.
    """
    forwarded = [value for op in ops_in(module, _FORWARDING_OPS) for value in op.operands]
    if any(map(_is_unranked, forwarded)) or _gets_foreign_memory(module):
        return
    copy = module.clone(ip=False)
    try:
        run_pipeline(copy, _DEALLOCATION)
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
