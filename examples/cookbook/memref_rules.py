"""Rules on memref: strided layouts, and sizes that become static."""

from mlir import ir
from mlir.dialects import memref

from shapetools import Replacement, Rewriter, constant_attribute, pattern
from shapetools import helpers as h


@pattern(memref.SubViewOp, replaces="SubViewOpMemRefCastFolder")
def subview_before_cast(op: memref.SubViewOp, rewriter: Rewriter) -> Replacement:
    """Moves a cast that forgets sizes or strides below a subview, whose type can then keep them."""
    cast = rewriter.producer(op.source, memref.CastOp)
    if cast is None or not h.can_fold_into_consumer_op(cast):
        return rewriter.decline("the source is not a cast that forgets sizes or strides")
    if any(constant_attribute(operand) is not None for operand in op.operands):
        return rewriter.decline("a constant operand is yet to become static")
    source_type = cast.source.type
    offsets, sizes, steps = h.get_mixed_offsets(op), h.get_mixed_sizes(op), h.get_mixed_strides(op)
    if any(h.is_zero_integer(step) for step in steps):
        return rewriter.decline("no layout has a stride of 0")
    if not h.verify_in_bounds_slice(source_type.shape, offsets, sizes, steps):
        return rewriter.decline("the view is out of the bounds of the source")

    full = h.infer_result_type(memref.SubViewOp, source_type, offsets, sizes, steps)
    strides, offset = full.get_strides_and_offset()
    dropped = h.get_dropped_dims(op)
    kept = [stride for dim, stride in enumerate(strides) if not dropped.test(dim)]
    layout = ir.StridedLayoutAttr.get(offset, kept)
    type = ir.MemRefType.get(op.result.type.shape, full.element_type, layout, full.memory_space)
    if not h.are_cast_compatible(memref.CastOp, type, op.result.type):
        return rewriter.decline("the inferred layout contradicts the result type")
    view = h.create(memref.SubViewOp, type, cast.source, offsets, sizes, steps)
    return rewriter.create_or_fold(memref.cast, op.result.type, view.result)


@pattern(memref.AllocOp, memref.AllocaOp, replaces="SimplifyAllocConst")
def allocate_static_sizes(op: memref.AllocOp | memref.AllocaOp, rewriter: Rewriter) -> Replacement:
    """Moves the constant sizes of an allocation into its type, and casts back for the users."""
    sizes = h.get_mixed_sizes(op)
    for dim in range(len(sizes)):
        number = h.get_constant_int_value(sizes[dim])
        if number is not None and number >= 0:
            sizes[dim] = number
    shape, dynamic_sizes = h.decompose_mixed_values(sizes)
    if len(dynamic_sizes) == len(op.dynamicSizes):
        return rewriter.decline("no dynamic size is a constant of 0 or more")
    static_type = h.clone(op.memref.type, shape)
    buffer = type(op)(static_type, dynamic_sizes, op.symbolOperands, alignment=op.alignment)
    return memref.cast(op.memref.type, buffer.memref)
