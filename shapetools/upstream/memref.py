"""Guards on the rules of memref."""

from typing import Any

from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import HasConstantOperand
from shapetools.upstream.queries import NEGATIVE
from shapetools.upstream.sizes import MAY_HAVE_UNUSABLE_SIZE, has_unusable_size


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
