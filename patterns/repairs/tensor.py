"""Repairs of tensor: casts that hide what a verifier would refuse, and a read that is delayed."""

from mlir.dialects import tensor

from shapetools import PatternSet, Replacement, Rewriter, pattern
from shapetools import helpers as h


@pattern(tensor.BitcastOp, replaces="ChainedTensorBitcast")
def join_bitcasts(op: tensor.BitcastOp, rewriter: Rewriter) -> Replacement:
    """Joins two bitcasts, unless the first and the last shape contradict each other."""
    inner = rewriter.producer(op.source, tensor.BitcastOp)
    if inner is None:
        return rewriter.decline("the source is not a bitcast")
    if not h.verify_compatible_shape(inner.source.type, op.dest.type):
        return rewriter.decline("one bitcast between these shapes would not verify")
    return tensor.bitcast(op.dest.type, inner.source)


@pattern(tensor.DimOp, replaces="DimOfCastOp<tensor.dim>")
def dim_of_cast(op: tensor.DimOp, rewriter: Rewriter) -> Replacement:
    """Asks the source of a cast for the size, unless that source has rank 0."""
    cast = rewriter.producer(op.source, tensor.CastOp)
    if cast is None:
        return rewriter.decline("the source is not a cast")
    if cast.source.type.has_rank and cast.source.type.rank == 0:
        return rewriter.decline("a dim of a tensor of rank 0 would not verify")
    return tensor.dim(cast.source, op.index)


@pattern(tensor.ExtractOp, replaces="ExtractFromTensorGenerate")
def extract_from_generate(op: tensor.ExtractOp, rewriter: Rewriter) -> Replacement:
    """Computes the one element that is extracted, unless that reads memory, which may change."""
    generate = rewriter.producer(op.tensor, tensor.GenerateOp)
    if generate is None or not h.is_memory_effect_free(generate):
        return rewriter.decline("the source is not generated without effects")
    body = generate.body.blocks[0]
    mapping = h.IRMapping()
    mapping.map(body.arguments, op.indices)
    for inner in h.without_terminator(body):
        rewriter.clone(inner, mapping)
    return mapping.lookup_or_default(h.get_terminator(body).operands[0])


RULES = PatternSet(extract_from_generate, join_bitcasts, dim_of_cast)
