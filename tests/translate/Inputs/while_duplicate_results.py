from mlir.dialects import scf

from shapetools import pattern


@pattern(scf.WhileOp)
def while_duplicate_results(op, rewriter):
    """Forwards each value only once from scf.condition."""
    before, after = (region.blocks[0] for region in op.regions)
    condition = before.operations[-1]
    flag, *forwarded = condition.operands
    unique = list(dict.fromkeys(forwarded))
    if len(unique) == len(forwarded):
        return rewriter.decline("the forwarded values are distinct")
    position = {value: i for i, value in enumerate(unique)}

    types = [value.type for value in unique]
    loop = scf.WhileOp(types, op.inits)
    new_before = loop.before.blocks.append(*[value.type for value in op.inits])
    new_after = loop.after.blocks.append(*types)
    rewriter.set_operands(condition, [flag, *unique])
    slots = [position[value] for value in forwarded]
    rewriter.merge_blocks(before, new_before, list(new_before.arguments))
    rewriter.merge_blocks(after, new_after, [new_after.arguments[i] for i in slots])
    return [loop.results[i] for i in slots]
