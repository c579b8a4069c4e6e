"""Guards on the rules of linalg."""

from typing import Any

from shapetools.bridge import native
from shapetools.upstream.guards import guard
from shapetools.upstream.loop_extents import extents_disagree, most_static_shape
from shapetools.upstream.prefilters import (
    HasConstantOperand,
    HasEncoding,
    HasFittingExtents,
    HasPermutationMap,
    HasProducer,
    HasType,
)
from shapetools.upstream.queries import DYNAMIC, is_constant, mixed, producer
from shapetools.upstream.sizes import MAY_HAVE_UNUSABLE_SIZE, has_unusable_size


@guard("FoldTensorCastProducerOp", only_if=HasProducer("tensor.cast"))
def casts_hide_a_disagreement(op: Any) -> bool:
    """Folds casts, after which the operands do not fit the loops and do not verify."""
    if op.operation.name == "linalg.softmax":
        pairs = zip(*map(most_static_shape, op.operands), strict=False)
        return any(first != second and min(first, second) >= 0 for first, second in pairs)
    return extents_disagree(op)


@guard(
    "InferStaticShapeOfOperands",
    only_if=(~HasFittingExtents | HasProducer("tensor.cast")) & HasType("tensor"),
)
def static_extents_disagree(op: Any) -> bool:
    """Makes the dynamic extents static, after which the verifier sees that others do not fit."""
    return extents_disagree(op)


@guard(
    "DeduplicateAndRemoveDeadOperandsAndResults<linalg.generic>",
    in_pass="linalg-fuse-elementwise-ops",
)
def nested_op_yields_the_argument(op: Any) -> bool:
    """Removes an unused result with its block argument, though a nested op yields the argument."""
    if all(any(True for _ in result.uses) for result in op.results):
        return False
    return any(
        use.owner.operation.name == "linalg.yield" and use.owner.operation.parent != op.operation
        for argument in list(op.regions[0].blocks[0].arguments)[len(op.inputs) :]
        for use in argument.uses
    )


@guard("RemoveUnusedCycleInGenericOp<linalg.generic>", in_pass="linalg-fuse-elementwise-ops")
def unused_cycle_has_an_effect(op: Any) -> bool:
    """Erases the op that updates an unused result, though that op has side effects."""
    arguments = list(op.regions[0].blocks[0].arguments)[len(op.inputs) :]
    return any(
        not native.is_pure(use.owner) and not use.owner.operation.name.startswith("arith.")
        for result, argument in zip(op.results, arguments, strict=False)
        if not any(True for _ in result.uses)
        for use in argument.uses
    )


@guard(
    "fold<linalg.pack>",
    "fold<linalg.unpack>",
    "canonicalize<linalg.pack>",
    "canonicalize<linalg.unpack>",
    "FoldFillWithPack<linalg.pack>",
    "FoldTensorCastPackOp<linalg.pack>",
    "FoldTensorCastUnPackOp<linalg.unpack>",
    only_if=MAY_HAVE_UNUSABLE_SIZE,
)
def tile_cannot_be_static(op: Any) -> bool:
    """Reads poison as an integer, or makes a size of -2^63 static, where it means dynamic."""
    return has_unusable_size(op)


@guard("EraseIdentityLinalgOp<linalg.generic>", only_if=~HasPermutationMap & HasType("tensor"))
def copy_is_partial(op: Any) -> bool:
    """Replaces a copy with its source, though the maps reach only some elements."""
    maps = op.indexing_maps
    return not maps[0].value.is_permutation and all(one == maps[0] for one in maps)


def _converts(op: Any) -> bool:
    source, target = (getattr(one.type, "element_type", one.type) for one in list(op.operands)[:2])
    return bool(source != target)


@guard("FoldFillWithCopy<linalg.copy>", only_if=HasProducer("linalg.fill", position=0))
def copy_converts_the_filler(op: Any) -> bool:
    """Fills with the source's value, though the copy converts it to another type."""
    return _converts(op)


@guard("FoldFillWithCopy<linalg.copy>", only_if=HasProducer("linalg.fill", position=1))
def copy_loses_its_unsigned_cast(op: Any) -> bool:
    """Rebuilds a copy into a filled tensor without its `cast`, so that it converts as signed."""
    return _converts(op) and "cast" in op.attributes and "unsigned" in str(op.attributes["cast"])


@guard(
    "fold<linalg.pack>",
    "fold<linalg.unpack>",
    "FoldFillWithPack<linalg.pack>",
    only_if=HasConstantOperand(0) | HasProducer("linalg.fill", position=0),
)
def packing_changes_the_element_type(op: Any) -> bool:
    """Keeps the source's one value for a result of another element type."""
    return _converts(op)


@guard("fold<linalg.pack>", only_if=HasConstantOperand(0))
def padding_is_no_constant(op: Any) -> bool:
    """Packs a splat into a splat, and overlooks a padding value that is not a constant."""
    return op.padding_value is not None and not is_constant(op.padding_value)


_CAST_FOLDERS = ("FoldTensorCastPackOp<linalg.pack>", "FoldTensorCastUnPackOp<linalg.unpack>")


def _plain_and_packed(op: Any) -> tuple[list[int], list[int]]:
    source, dest = most_static_shape(op.source), most_static_shape(op.dest)
    return (source, dest) if op.operation.name == "linalg.pack" else (dest, source)


@guard(*_CAST_FOLDERS, only_if=HasProducer("tensor.cast"))
def tile_is_not_the_static_extent(op: Any) -> bool:
    """Aborts where the cast makes a tile's extent static, and the size is not that constant."""
    plain, packed = _plain_and_packed(op)
    tiles = mixed(op.static_inner_tiles, op.inner_tiles)
    pairs = zip(packed[len(plain) :], tiles, strict=True)
    return any(extent not in (DYNAMIC, tile) for extent, tile in pairs)


@guard(*_CAST_FOLDERS, only_if=HasProducer("tensor.cast"))
def casts_hide_a_wrong_tile_count(op: Any) -> bool:
    """Folds casts, after which the tiles do not make up the plain tensor and do not verify."""
    plain, packed = _plain_and_packed(op)
    tiles = dict(zip(op.inner_dims_pos, mixed(op.static_inner_tiles, op.inner_tiles), strict=True))
    is_exact = op.operation.name == "linalg.pack" and op.padding_value is None
    for axis, count in zip(
        list(op.outer_dims_perm or ()) or range(len(plain)), packed, strict=False
    ):
        extent, tile = plain[axis], tiles.get(axis, 1)
        if extent == DYNAMIC:
            continue
        if tile is None:
            if is_exact and count != DYNAMIC and (count == 0 or extent % count):
                return True
        elif (
            tile <= 0 or count not in (DYNAMIC, -(-extent // tile)) or (is_exact and extent % tile)
        ):
            return True
    return False


@guard("canonicalize<linalg.unpack>", only_if=HasProducer("linalg.pack", position=0))
def unpack_may_drop_elements(op: Any) -> bool:
    """Cancels a pack, though a destination of dynamic extent may be shorter than its source."""
    pack = producer(op.source, "linalg.pack")
    if pack.source.type != op.dest.type or pack.source == op.dest or pack.padding_value:
        return False
    return any(op.dest.type.is_dynamic_dim(axis) for axis in op.inner_dims_pos)


@guard("canonicalize<linalg.unpack>")
def slice_cuts_an_untiled_axis(op: Any) -> bool:
    """Merges a slice into the unpack, though it cuts an axis that has no tiles to drop from."""
    users = [use.owner for use in op.result.uses]
    if len(users) != 1 or users[0].operation.name != "tensor.extract_slice":
        return False
    whole = op.result.type
    return any(
        axis not in op.inner_dims_pos and (size == DYNAMIC or size != extent)
        for axis, (size, extent) in enumerate(zip(users[0].static_sizes, whole.shape, strict=True))
    )


@guard("EraseIdentityLinalgOp<linalg.generic>", only_if=HasEncoding)
def sparse_copy_changes_an_extent(op: Any) -> bool:
    """Converts a sparse source to the result's type, though their static extents differ."""
    return extents_disagree(op)
