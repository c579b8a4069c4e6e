"""Guards on the rules that are rooted on the ops of tensor."""

import math
from typing import Any

from mlir import ir

from shapetools.bridge import native
from shapetools.ir.edits import ops_in
from shapetools.upstream.guards import guard
from shapetools.upstream.loop_extents import extents_disagree
from shapetools.upstream.prefilters import (
    HasConstantOperand,
    HasEncoding,
    HasPoisonOperand,
    HasProducer,
)
from shapetools.upstream.queries import (
    DYNAMIC,
    integer,
    is_constant,
    known_shape,
    leaves_bounds,
    mixed,
    producer,
    shapes_conflict,
)
from shapetools.upstream.sizes import MAY_HAVE_UNUSABLE_SIZE, has_unusable_size
from shapetools.upstream.tensor_pad import (  # noqa: F401
    backward_slices_seem_disjoint,
    first_padding_is_dynamic,
    inserted_padding_does_not_fit,
    merged_padding_does_not_fit,
    padding_does_not_fit,
    padding_skips_the_stride,
)

_TOO_LARGE = 2**63
_RESHAPES = ("tensor.collapse_shape", "tensor.expand_shape")
_OFTEN_CAST = ("shape.broadcast", "shape.shape_of", "tensor.cast", "tensor.from_elements")
_RANK_HIDING = ("tensor.cast", "bufferization.to_tensor")
_INSERTIONS = ("tensor.insert_slice", "tensor.parallel_insert_slice")


def _count(type: ir.ShapedType) -> int | None:
    """The number of elements, if it is static and fits in 64 bits."""
    count = math.prod(type.shape) if type.has_static_shape else _TOO_LARGE
    return count if count < _TOO_LARGE else None


def _kept_axes(slice: Any, type: ir.RankedTensorType) -> list[int]:
    """The axes of the slice that its rank-reduced `type` keeps, as upstream matches them."""
    kept: list[int] = []
    for axis, size in enumerate(slice.static_sizes):
        if len(kept) < type.rank and size == type.shape[len(kept)]:
            kept.append(axis)
    return kept


@guard("ChainedTensorBitcast<tensor.bitcast>", only_if=HasProducer("tensor.bitcast"))
def bitcasts_hide_a_conflict(op: Any) -> bool:
    """Joins two casts between shapes that cannot be the same."""
    return shapes_conflict(producer(op.source, "tensor.bitcast").source.type, op.dest.type)


@guard(
    "DimOfCastOp<tensor.dim>",
    "DimOfToTensorFolder<tensor.dim>",
    only_if=HasProducer(*_RANK_HIDING, position=0),
)
def cast_hides_rank_zero(op: Any) -> bool:
    """Asks a tensor or a memref of rank 0 for an extent."""
    type = producer(op.source, *_RANK_HIDING).operands[0].type
    return bool(type.has_rank and type.rank == 0)


@guard(
    "ExtractFromShapeOfExtentTensor<tensor.extract>",
    only_if=HasProducer("shape.shape_of", position=0),
)
def shape_is_of_no_tensor(op: Any) -> bool:
    """Builds a `tensor.dim` of a memref, a vector or a tensor of rank 0."""
    type = producer(op.tensor, "shape.shape_of").arg.type
    if isinstance(type, ir.RankedTensorType):
        return bool(type.rank == 0)
    return not isinstance(type, ir.UnrankedTensorType)


@guard(
    "FoldEmptyTensorWithCastOp<tensor.cast>",
    "TensorCastConstShape<tensor.cast>",
    only_if=HasEncoding & HasProducer("tensor.empty", "shape.const_shape"),
)
def result_has_an_encoding(op: Any) -> bool:
    """Drops the encoding of an empty tensor, or gives a `const_shape` an encoding."""
    return getattr(op.dest.type, "encoding", None) is not None


@guard("fold<tensor.from_elements>", only_if=HasPoisonOperand)
def element_is_poison(op: Any) -> bool:
    """Aborts when it reads poison as a number."""
    return all(map(is_constant, op.operands))


@guard(
    *(f"fold<{op}>" for op in _RESHAPES),
    *(f"FoldReshapeWithConstant<{op}>" for op in _RESHAPES),
    only_if=HasConstantOperand(0),
)
def reshaped_constant_does_not_fit(op: Any) -> bool:
    """Aborts where the result is dynamic, or has another number of elements."""
    return _count(op.src.type) not in (None, _count(op.result.type))


@guard(
    *(f"FoldReshapeWith{source}<{op}>" for source in ("FromElements", "Splat") for op in _RESHAPES),
    only_if=HasProducer("tensor.from_elements", "tensor.splat", position=0),
)
def reshaped_elements_do_not_fit(op: Any) -> bool:
    """Builds an invalid op where the result has another number of elements, or is dynamic."""
    return _count(op.src.type) not in (None, _count(op.result.type))


@guard(
    "fold<tensor.expand_shape>",
    "ComposeExpandOfCollapseOp<tensor.expand_shape>",
    only_if=HasProducer("tensor.collapse_shape", position=0),
)
def expands_no_elements(op: Any) -> bool:
    """Undoes a collapse, though with no elements the dynamic extent is free to differ."""
    return {0, DYNAMIC} <= set(op.result.type.shape)


@guard(
    "ComposeCollapseOfExpandOp<tensor.collapse_shape>",
    "ConvertToStaticExpandShape<tensor.expand_shape>",
    only_if=HasProducer("tensor.cast", "tensor.expand_shape", position=0),
)
def output_shape_does_not_fit(op: Any) -> bool:
    """Crashes where the type is less static than the sizes, or the sizes do not fit the source."""
    if op.operation.name == "tensor.collapse_shape":
        op = producer(op.src, "tensor.expand_shape")
        if op is None:
            return False
    elif op.result.type.shape.count(DYNAMIC) != len(op.output_shape):
        return True
    sizes = mixed(op.static_output_shape, op.output_shape)
    for whole, group in zip(known_shape(op.src), op.reassociation, strict=False):
        known = [size for axis in group if (size := sizes[axis.value]) is not None]
        if any(size < 0 for size in known) or math.prod(known) >= _TOO_LARGE:
            return True
        if len(known) == len(group) and whole >= 0 and math.prod(known) != whole:
            return True
    return False


@guard("fold<tensor.extract_slice>", only_if=HasConstantOperand(0))
def slice_is_uncountable(op: Any) -> bool:
    """Aborts on a slice of a splat that has 2^63 elements or more."""
    return bool(op.result.type.has_static_shape) and _count(op.result.type) is None


@guard(
    *(f"InsertSliceOpConstantArgumentFolder<{op}>" for op in _INSERTIONS),
    "OpWithOffsetSizesAndStridesConstantArgumentFolder<tensor.extract_slice>",
    only_if=HasConstantOperand(),
)
def wrong_unit_axis_is_dropped(op: Any) -> bool:
    """Guesses the type of a rank-reduced slice by dropping its first axes of extent 1."""
    is_insertion = op.operation.name in _INSERTIONS
    type, static = (op.source if is_insertion else op.result).type, list(op.static_sizes)
    if type.rank == len(static):
        return False
    sizes = [DYNAMIC if size is None or size < 0 else size for size in mixed(static, op.sizes)]
    dropped = [axis for axis, size in enumerate(sizes) if size == 1][: len(sizes) - type.rank]
    guessed = [size for axis, size in enumerate(sizes) if axis not in dropped]
    return guessed != [sizes[axis] for axis in _kept_axes(op, type)]


@guard(
    *(f"InsertSliceOpSourceCastInserter<{op}>" for op in _INSERTIONS), only_if=HasConstantOperand()
)
def size_stays_an_operand(op: Any) -> bool:
    """Makes the source static and leaves the size dynamic, as on a slice that is out of bounds."""
    return op.source.type.rank == op.dest.type.rank and any(
        integer(size) is not None for size in op.sizes
    )


@guard("TensorCastExtractSlice<tensor.cast>", only_if=HasProducer("tensor.extract_slice"))
def cast_puts_slice_out_of_bounds(op: Any) -> bool:
    """Gives a slice the static sizes of the cast, though it is then out of bounds."""
    slice, type = producer(op.source, "tensor.extract_slice"), op.dest.type
    if not type.has_rank:
        return False
    sizes = list(slice.static_sizes)
    for axis, extent in zip(_kept_axes(slice, slice.result.type), type.shape, strict=True):
        sizes[axis] = max(sizes[axis], extent)
    return leaves_bounds(slice, slice.source.type.shape, sizes)


@guard(
    *(f"fold<{op}>" for op in ("tensor.extract_slice", "tensor.pad", *_INSERTIONS)),
    *(
        f"InsertSliceOp{rule}<{op}>"
        for rule in ("CastFolder", "ConstantArgumentFolder", "SourceCastInserter")
        for op in _INSERTIONS
    ),
    "ExtractSliceOpCastFolder<tensor.extract_slice>",
    "OpWithOffsetSizesAndStridesConstantArgumentFolder<tensor.extract_slice>",
    "FoldInsertPadIntoFill<tensor.insert_slice>",
    "SwapExtractSliceOfTransferWrite<tensor.insert_slice>",
    "FoldConsecutiveConstantPadding<tensor.pad>",
    "FoldFillWithPad<tensor.pad>",
    "FoldOrthogonalPaddings<tensor.pad>",
    "FoldSourceTensorCast<tensor.pad>",
    "FoldStaticPadding<tensor.pad>",
    "FoldStaticZeroPadding<tensor.pad>",
    "FoldTargetTensorCast<tensor.pad>",
    only_if=MAY_HAVE_UNUSABLE_SIZE,
)
def slice_cannot_be_static(op: Any) -> bool:
    """Reads poison as an integer, or makes a size of -2^63 static, where it means dynamic."""
    return has_unusable_size(op)


@guard("ExtractFromTensorGenerate<tensor.extract>", only_if=HasProducer("tensor.generate"))
def generator_reads_memory(op: Any) -> bool:
    """Computes the element anew at the extraction, though memory may have changed since."""
    return any(
        isinstance(value.type, ir.MemRefType) or str(value.type).startswith("!llvm.ptr")
        for inner in ops_in(producer(op.tensor, "tensor.generate"))
        for value in inner.operands
    )


@guard("fold<tensor.reshape>", only_if=HasProducer("tensor.reshape", position=0))
def reshapes_hide_a_conflict(op: Any) -> bool:
    """Joins two reshapes between static shapes that differ in their number of elements."""
    types = producer(op.source, "tensor.reshape").source.type, op.result.type
    return all(type.has_static_shape for type in types) and len(set(map(_count, types))) > 1


@guard("FoldConcatsOfFill<tensor.concat>", only_if=HasProducer("linalg.fill", position=0))
def concatenated_fills_change_the_type(op: Any) -> bool:
    """Gives the result the type that the operands imply, though the op has another."""
    columns = list(zip(*(value.type.shape for value in op.inputs), strict=True))
    implied, along = list(map(max, columns)), columns[op.dim.value]
    implied[op.dim.value] = DYNAMIC if DYNAMIC in along else sum(along)
    return bool(implied != op.result.type.shape or op.result.type.encoding is not None)


@guard("FoldTensorCastConsumerOp<tensor.cast>", only_if=~HasProducer(*_OFTEN_CAST))
def cast_of_result_disagrees(op: Any) -> bool:
    """Gives a linalg op the cast's static extents, which do not fit its loops."""
    source: Any = native.producer(op.source, None)
    if not (source and op.dest.type.has_rank and source.operation.name.startswith("linalg.")):
        return False
    position = len(source.operands) - len(source.results) + op.source.result_number
    return extents_disagree(source, {position: op.dest.type.shape})


@guard(
    "SwapExtractSliceOfTransferWrite<tensor.insert_slice>",
    only_if=HasProducer(
        "tensor.extract_slice", position=0, where=HasProducer("vector.transfer_write")
    ),
)
def write_covers_only_some_axes(op: Any) -> bool:
    """Moves a write onto a slice of the vector's rank, though it has more indices than that."""
    write = producer(producer(op.source, "tensor.extract_slice").source, "vector.transfer_write")
    return bool(write.base.type.rank != write.operands[0].type.rank)
