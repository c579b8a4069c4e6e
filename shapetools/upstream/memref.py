"""Guards on the rules of memref."""

import math
from typing import Any

from mlir import ir

from shapetools.upstream.guards import guard
from shapetools.upstream.layouts import layout_of, misjudges_dropped_axes
from shapetools.upstream.prefilters import HasConstantOperand, HasProducer
from shapetools.upstream.queries import (
    DYNAMIC,
    NEGATIVE,
    integer,
    leaves_bounds,
    mixed,
    producer,
    shapes_conflict,
)
from shapetools.upstream.sizes import MAY_HAVE_UNUSABLE_SIZE, has_unusable_size

_OF_CAST = HasProducer("memref.cast", position=0)


def _uncast(value: ir.Value) -> Any:
    """The type of `value`, looking through one cast from a ranked memref."""
    cast = producer(value, "memref.cast")
    return (cast.source if cast and cast.source.type.has_rank else value).type


def _groups(reshape: Any) -> list[list[int]]:
    return [[axis.value for axis in group] for group in reshape.reassociation]


@guard("SimplifyDimOfAllocOp<memref.dim>", only_if=HasConstantOperand(1, value=NEGATIVE))
def axis_is_negative(op: Any) -> bool:
    """Aborts on a negative axis."""
    return bool(op.source.type.has_rank)


@guard(
    "fold<memref.reinterpret_cast>",
    "fold<memref.subview>",
    "OpWithOffsetSizesAndStridesConstantArgumentFolder<memref.subview>",
    "ReinterpretCastOpConstantFolder<memref.reinterpret_cast>",
    "ReinterpretCastOpExtractStridedMetadataFolder<memref.reinterpret_cast>",
    "SubViewOpMemRefCastFolder<memref.subview>",
    "TrivialSubViewOpFolder<memref.subview>",
    only_if=MAY_HAVE_UNUSABLE_SIZE,
)
def view_cannot_be_static(op: Any) -> bool:
    """Reads poison as an integer, or makes a size of -2^63 static, where it means dynamic."""
    return has_unusable_size(op)


@guard(
    "ReinterpretCastOpConstantFolder<memref.reinterpret_cast>",
    "ViewOpShapeFolder<memref.view>",
    only_if=HasConstantOperand(value=NEGATIVE),
)
def negative_number_becomes_static(op: Any) -> bool:
    """Makes a negative size or offset static, which no type or verifier accepts."""
    return any((integer(value) or 0) < 0 for value in (*op.sizes, *getattr(op, "offsets", ())))


@guard(
    "fold<memref.reinterpret_cast>",
    only_if=~HasProducer("memref.extract_strided_metadata", position=0),
)
def equal_types_hide_another_layout(op: Any) -> bool:
    """Drops a cast to the source's own type, though dynamic strides or offsets may differ."""
    type = op.result.type
    return bool(op.source.type == type and type.has_static_shape and DYNAMIC in layout_of(type))


@guard(
    "fold<memref.dim>",
    "OpWithOffsetSizesAndStridesConstantArgumentFolder<memref.subview>",
    "SubViewOpMemRefCastFolder<memref.subview>",
    only_if=HasProducer("memref.subview", "memref.cast", position=0) | HasConstantOperand(),
)
def dropped_axis_is_misjudged(op: Any) -> bool:
    """Tells from the source's strides which unit axis a subview drops, and errs or aborts."""
    subview = producer(op.source, "memref.subview") if op.operation.name == "memref.dim" else op
    return subview is not None and misjudges_dropped_axes(subview)


@guard("SubViewOpMemRefCastFolder<memref.subview>", only_if=_OF_CAST)
def subview_has_a_stride_of_zero(op: Any) -> bool:
    """Crashes on the null type that it infers for a stride of 0."""
    return 0 in op.static_strides


@guard("SubViewOpMemRefCastFolder<memref.subview>", only_if=_OF_CAST)
def cast_hides_subview_out_of_bounds(op: Any) -> bool:
    """Folds a cast, after which the verifier sees the subview start or end out of bounds."""
    return leaves_bounds(op, _uncast(op.source).shape, list(op.static_sizes))


@guard("fold<memref.cast>", "fold<memref.copy>", only_if=HasProducer("memref.cast"))
def memref_casts_hide_a_conflict(op: Any) -> bool:
    """Folds a cast away, after which two shapes or layouts that cannot be the same meet."""
    if op.operation.name == "memref.copy":
        return shapes_conflict(_uncast(op.source), _uncast(op.target))
    first, last = _uncast(op.source), op.dest.type
    pairs = zip(layout_of(first), layout_of(last), strict=False)
    return shapes_conflict(first, last) or any(a != b and DYNAMIC not in (a, b) for a, b in pairs)


@guard(
    "fold<memref.expand_shape>",
    "ComposeExpandOfCollapseOp<memref.expand_shape>",
    only_if=HasProducer("memref.collapse_shape", position=0),
)
def expands_an_empty_memref(op: Any) -> bool:
    """Undoes a collapse, though with no elements the dynamic extent is free to differ."""
    return {0, DYNAMIC} <= set(op.result.type.shape)


@guard(
    "ComposeCollapseOfExpandOp<memref.collapse_shape>",
    "ExpandShapeOpMemRefCastFolder<memref.expand_shape>",
    only_if=HasProducer("memref.cast", "memref.expand_shape", position=0),
)
def expansion_does_not_fit(op: Any) -> bool:
    """Makes the sizes static, though one is negative or their product is not the source's."""
    if op.operation.name == "memref.collapse_shape":
        op = producer(op.src, "memref.expand_shape")
        if op is None:
            return False
    sizes = mixed(op.static_output_shape, op.output_shape)
    for whole, group in zip(_uncast(op.src).shape, _groups(op), strict=True):
        known = [size for axis in group if (size := sizes[axis]) is not None]
        if any(size < 0 for size in known) or math.prod(known) >= 2**63:
            return True
        if len(known) == len(group) and whole not in (DYNAMIC, math.prod(known)):
            return True
    return False


@guard("CollapseShapeOpMemRefCastFolder<memref.collapse_shape>", only_if=_OF_CAST)
def collapsed_zero_is_static(op: Any) -> bool:
    """Collapses a dynamic extent and a 0 to a static 0, which does not verify."""
    shape = _uncast(op.src).shape
    return any({0, DYNAMIC} <= {shape[axis] for axis in group} for group in _groups(op))


@guard("CollapseShapeOpMemRefCastFolder<memref.collapse_shape>", only_if=_OF_CAST)
def cast_hides_gaps(op: Any) -> bool:
    """Aborts where the uncast strides have gaps, even if a dynamic extent of 1 makes up for it."""
    type = _uncast(op.src)
    shape, strides = type.shape, layout_of(type)
    for group in _groups(op) if strides else ():
        *outer, last = [axis for axis in group if shape[axis] != 1] or group[-1:]
        stride = strides[last]
        for axis in reversed(outer):
            if DYNAMIC in (stride, shape[last]):
                break
            stride, last = stride * shape[last], axis
            if strides[axis] not in (DYNAMIC, stride):
                return True
    return False


@guard("DimOfMemRefReshape<memref.dim>", only_if=HasProducer("memref.reshape", position=0))
def load_of_extent_is_speculated(op: Any) -> bool:
    """Loads the extent beside the reshape, though only a branch keeps the axis in range."""
    reshape, axis = producer(op.source, "memref.reshape"), integer(op.index)
    is_in_range = axis is not None and 0 <= axis < reshape.shape.type.shape[0]
    return not is_in_range and reshape.operation.block != op.operation.block


@guard("DimOfCastOp<memref.dim>", only_if=HasProducer("bufferization.to_buffer", position=0))
def buffer_hides_rank_zero(op: Any) -> bool:
    """Builds a `tensor.dim` of a tensor of rank 0."""
    type = producer(op.source, "bufferization.to_buffer").tensor.type
    return bool(type.has_rank and type.rank == 0)
