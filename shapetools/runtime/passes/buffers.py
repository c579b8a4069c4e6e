"""Frees and copies buffers."""

from mlir import ir
from mlir.dialects import memref

from shapetools.errors import PassError
from shapetools.ir.edits import before, body_of, ops_in, replace, top_level
from shapetools.passes.pipelines import run_pipeline
from shapetools.rewrite.queries import producer
from shapetools.runtime.extents import value_of

# The simplification reads freed memory unless all that can be folded has been.
_DEALLOCATION = (
    "ownership-based-buffer-deallocation,runtime-canonicalize,buffer-deallocation-simplification,"
    "bufferization-lower-deallocations,func.func(optimize-allocation-liveness)"
)


def free_buffers(module: ir.Operation) -> None:
    """Whatever is not freed here is freed when the call ends, so this only lowers the peak.

    Upstream's pass refuses loops of branches, a program's own `memref.dealloc` and ops of unknown
    effects, and by then has changed the IR. So it works on a copy.
    """
    if any(
        _is_unranked(result) for op in ops_in(module, _MAY_RETURN_NEW) for result in op.operands
    ):
        return
    if _gets_foreign_memory(module):
        return
    copy = module.clone(ip=False)
    try:
        run_pipeline(copy, _DEALLOCATION)
    except PassError:
        return
    for op in reversed(list(body_of(module).operations)):
        op.erase()
    for op in list(body_of(copy).operations):
        body_of(module).append(op.detach_from_parent())


# Upstream would clone an unranked buffer that passes through one of these, and cannot lower that.
_MAY_RETURN_NEW = {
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
    """Such a cast has failed its check or is undefined, but upstream would fold it to bad IR."""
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
