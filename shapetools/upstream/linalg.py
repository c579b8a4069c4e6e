"""Guards on the rules of linalg."""

from typing import Any

from mlir import ir

from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import HasProducer
from shapetools.upstream.queries import known_shape
from shapetools.upstream.sizes import MAY_HAVE_UNUSABLE_SIZE, has_unusable_size


@guard("FoldTensorCastProducerOp", only_if=HasProducer("tensor.cast"))
def casts_hide_a_disagreement(op: Any) -> bool:
    """Folds casts, after which two operands give a loop different lengths and do not verify."""
    from mlir.dialects import linalg

    lengths: dict[int, int] = {}
    for operand, map in zip(op.operands, linalg.get_indexing_maps(op) or (), strict=False):
        if not isinstance(operand.type, ir.RankedTensorType):
            continue
        for index, size in zip(map.value.results, known_shape(operand), strict=False):
            is_loop = size >= 0 and isinstance(index, ir.AffineDimExpr)
            if is_loop and lengths.setdefault(index.position, size) != size:
                return True
    return False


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
