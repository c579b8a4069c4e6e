"""Rewrites the changes of shape on which upstream's lowering of memrefs aborts or goes wrong."""

from collections.abc import Callable
from typing import Any

from mlir import ir
from mlir.dialects import arith, memref, scf

from shapetools.ir.edits import before, ops_in, replace
from shapetools.runtime.extents import Index, add, equal, extent, mixed, multiply, value_of
from shapetools.upstream.layouts import kept_axes, layout_of, misjudges_dropped_axes
from shapetools.upstream.queries import DYNAMIC


def lower_expansions(module: ir.Operation) -> None:
    for op in ops_in(module, _VIEWS):
        is_faulty, as_view = _VIEWS[op.operation.name]
        if is_faulty(op):
            with before(op):
                replace(op, [as_view(op)])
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


def _needs_output_shape(op: memref.ExpandShapeOp) -> bool:
    """expand-strided-metadata divides to find a dynamic extent, so it fails on two, or on a 0."""
    return bool(op.result.type.shape.count(DYNAMIC) > 1 or 0 in op.result.type.shape)


def _expanded(op: memref.ExpandShapeOp) -> ir.Value:
    metadata = memref.ExtractStridedMetadataOp(op.src)
    sizes = mixed(op.static_output_shape, op.output_shape)
    strides: list[Index] = [0] * len(sizes)
    for group, stride in zip(op.reassociation, metadata.strides, strict=True):
        for axis in reversed([part.value for part in group]):
            strides[axis], stride = stride, multiply(stride, sizes[axis])
    return _view(op.result.type, metadata.base_buffer, metadata.offset, sizes, strides)


def _may_end_in_unit_axis(op: memref.CollapseShapeOp) -> bool:
    """expand-strided-metadata takes the stride of a group's last axis, even at an extent of 1."""
    type = op.src.type
    if type == ir.MemRefType.get(type.shape, type.element_type, None, type.memory_space):
        return False
    groups = ([type.shape[axis.value] for axis in group] for group in op.reassociation)
    return any(DYNAMIC in [size for size in sizes if size != 1][1:][-1:] for sizes in groups)


def _collapsed(op: memref.CollapseShapeOp) -> ir.Value:
    metadata = memref.ExtractStridedMetadataOp(op.src)
    sizes: list[Index] = []
    strides: list[Index] = []
    for group in op.reassociation:
        first, *others = (axis.value for axis in group)
        size, stride = metadata.sizes[first], metadata.strides[first]
        for axis in others:
            is_unit = value_of(equal(metadata.sizes[axis], 1))
            size = multiply(size, metadata.sizes[axis])
            stride = arith.select(is_unit, stride, metadata.strides[axis])
        sizes.append(size)
        strides.append(stride)
    return _view(op.result.type, metadata.base_buffer, metadata.offset, sizes, strides)


def _is_misread(op: memref.SubViewOp) -> bool:
    """expand-strided-metadata may drop the wrong axis, and makes a negative offset static."""
    offsets = mixed(op.static_offsets, op.offsets)
    return misjudges_dropped_axes(op) or any(isinstance(at, int) and at < 0 for at in offsets)


def _window(op: memref.SubViewOp) -> ir.Value:
    metadata = memref.ExtractStridedMetadataOp(op.source)
    offset, axes = metadata.offset, kept_axes(op)
    for start, stride in zip(mixed(op.static_offsets, op.offsets), metadata.strides, strict=True):
        offset = add(offset, multiply(start, stride))
    sizes, steps = mixed(op.static_sizes, op.sizes), mixed(op.static_strides, op.strides)
    strides = [multiply(steps[axis], metadata.strides[axis]) for axis in axes]
    kept = [sizes[axis] for axis in axes]
    return _view(op.result.type, metadata.base_buffer, offset, kept, strides)


def _view(
    type: ir.MemRefType, base: ir.Value, offset: Index, sizes: list[Index], strides: list[Index]
) -> ir.Value:
    def dynamic(values: list[Index], static: list[int]) -> list[ir.Value]:
        pairs = zip(values, static, strict=True)
        return [value_of(value) for value, number in pairs if number == DYNAMIC]

    *static_strides, static_offset = layout_of(type)
    return memref.ReinterpretCastOp(
        type,
        base,
        dynamic([offset], [static_offset]),
        dynamic(sizes, type.shape),
        dynamic(strides, static_strides),
        [static_offset],
        type.shape,
        static_strides,
    ).result


_VIEWS: dict[str, tuple[Callable[[Any], bool], Callable[[Any], ir.Value]]] = {
    "memref.collapse_shape": (_may_end_in_unit_axis, _collapsed),
    "memref.expand_shape": (_needs_output_shape, _expanded),
    "memref.subview": (_is_misread, _window),
}
