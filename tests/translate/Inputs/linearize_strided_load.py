from mlir import ir
from mlir.dialects import affine, memref

from shapetools import pattern


@pattern(memref.LoadOp)
def linearize_strided_load(op, rewriter):
    """Loads from a flat view of a memref with static strides."""
    source_type = op.memref.type
    if source_type.rank < 2 or not source_type.has_static_shape or 0 in source_type.shape:
        return rewriter.decline("the memref is flat, dynamic or empty")
    if not (
        isinstance(source_type.layout, ir.StridedLayoutAttr)
        or source_type.affine_map.is_permutation
    ):
        return rewriter.decline("the layout is not strided")
    strides, offset = source_type.get_strides_and_offset()
    if any(map(source_type.is_dynamic_stride_or_offset, [offset, *strides])) or min(strides) < 0:
        return rewriter.decline("a stride or the offset is dynamic or negative")

    span = sum(
        ((size - 1) * stride for size, stride in zip(source_type.shape, strides, strict=False)),
        start=1,
    )
    flat_type = ir.MemRefType.get(
        [span],
        source_type.element_type,
        layout=ir.StridedLayoutAttr.get(offset, [1]),
        memory_space=source_type.memory_space,
    )
    flat = memref.reinterpret_cast(
        flat_type,
        op.memref,
        [],
        [],
        [],
        static_offsets=[offset],
        static_sizes=[span],
        static_strides=[1],
    )
    expr = sum(ir.AffineDimExpr.get(d) * stride for d, stride in enumerate(strides))
    index = affine.apply(ir.AffineMap.get(len(strides), 0, [expr]), op.indices)
    return memref.load(flat, [index], nontemporal=op.nontemporal, alignment=op.alignment)
