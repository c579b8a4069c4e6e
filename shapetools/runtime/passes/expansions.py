"""Rewrites the changes of shape on which upstream's lowering of memrefs aborts or goes wrong."""

from mlir import ir
from mlir.dialects import arith, memref, scf

from shapetools.ir.edits import before, ops_in, replace
from shapetools.runtime.extents import Index, extent, mixed, multiply, value_of


def lower_expansions(module: ir.Operation) -> None:
    for op in ops_in(module, {"memref.expand_shape"}):
        if len(op.output_shape) > 1 or 0 in op.result.type.shape:
            with before(op):
                replace(op, [_as_view(op)])
    for op in ops_in(module, {"memref.reshape"}):
        with before(op):
            if op.result.type.has_rank:
                continue
            if op.shape.type.has_static_shape:
                replace(op, [_with_rank(op)])
            elif not isinstance(op.shape.type.element_type, ir.IndexType):
                replace(op, [_by_indices(op)])


def _by_indices(op: memref.ReshapeOp) -> ir.Value:
    """The lowering to LLVM reads a shape of dynamic length as indices, whatever it holds."""
    index, length = ir.IndexType.get(), value_of(extent(op.shape, 0))
    indices = memref.alloc(ir.MemRefType.get(op.shape.type.shape, index), [length], [])
    loop = scf.ForOp(value_of(0), length, value_of(1))
    with ir.InsertionPoint(loop.body):
        at = [loop.induction_variable]
        memref.store(arith.index_cast(index, memref.load(op.shape, at)), indices, at)
        scf.YieldOp([])
    reshaped = memref.reshape(op.result.type, op.source, indices)
    memref.dealloc(indices)
    return reshaped


def _with_rank(op: memref.ReshapeOp) -> ir.Value:
    """memref-expand assumes that a shape of static length gives a ranked result."""
    type, sizes = op.result.type, [ir.ShapedType.get_dynamic_size()] * op.shape.type.shape[0]
    ranked = ir.MemRefType.get(sizes, type.element_type, memory_space=type.memory_space)
    return memref.cast(type, memref.reshape(ranked, op.source, op.shape))


def _as_view(op: memref.ExpandShapeOp) -> ir.Value:
    """expand-strided-metadata divides to find a dynamic extent, so it fails on two, or on a 0."""
    metadata = memref.ExtractStridedMetadataOp(op.src)
    sizes = mixed(op.static_output_shape, op.output_shape)
    strides: list[Index] = [0] * len(sizes)
    for group, stride in zip(op.reassociation, metadata.strides, strict=True):
        for axis in reversed([part.value for part in group]):
            strides[axis], stride = stride, multiply(stride, sizes[axis])

    type, unknown = op.result.type, ir.ShapedType.get_dynamic_size()

    def dynamic(values: list[Index], static: list[int]) -> list[ir.Value]:
        pairs = zip(values, static, strict=True)
        return [value_of(value) for value, number in pairs if number == unknown]

    static_strides, static_offset = type.get_strides_and_offset()
    return memref.ReinterpretCastOp(
        type,
        metadata.base_buffer,
        dynamic([metadata.offset], [static_offset]),
        dynamic(sizes, type.shape),
        dynamic(strides, static_strides),
        [static_offset],
        type.shape,
        static_strides,
    ).result
