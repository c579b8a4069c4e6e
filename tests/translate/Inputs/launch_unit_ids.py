from mlir.dialects import gpu

from shapetools import constant, constant_int, pattern


@pattern(gpu.LaunchOp)
def launch_unit_ids(op, rewriter):
    """Along an axis of size 1, the block or thread id is 0."""
    body = op.body.blocks[0]
    sizes = [op.gridSizeX, op.gridSizeY, op.gridSizeZ, op.blockSizeX, op.blockSizeY, op.blockSizeZ]
    ids = [
        arg
        for arg, size in zip(body.arguments, sizes, strict=False)
        if constant_int(size) == 1 and list(arg.uses)
    ]
    if not ids:
        return rewriter.decline("no id along a unit axis is used")
    with rewriter.at_start(body):
        zero = constant(ids[0].type, 0)
    for arg in ids:
        rewriter.replace_uses(arg, zero)
