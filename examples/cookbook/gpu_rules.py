"""A rule on gpu: the arguments of a region."""

from mlir.dialects import gpu

from shapetools import Replacement, Rewriter, pattern
from shapetools import helpers as h


@pattern(gpu.LaunchOp, replaces="FoldLaunchArguments")
def zero_unit_ids(op: gpu.LaunchOp, rewriter: Rewriter) -> Replacement:
    """Replaces the id of a block or a thread with 0, along each dimension that has only one."""
    body = op.body.blocks[0]
    # The first arguments of the body are the ids, in this order.
    sizes = [op.gridSizeX, op.gridSizeY, op.gridSizeZ, op.blockSizeX, op.blockSizeY, op.blockSizeZ]
    ids = [
        id
        for id, size in zip(body.arguments, sizes, strict=False)
        if h.match_one(size) and not h.use_empty(id)
    ]
    if not ids:
        return rewriter.decline("no id of a dimension of size 1 is used")
    with rewriter.at_start(body):
        zero = h.get_value_or_create_constant_index_op(0)
    for id in ids:
        rewriter.replace_uses(id, zero)
    return None
