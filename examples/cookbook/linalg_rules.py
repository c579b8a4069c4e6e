"""Rules on linalg: permutations, and the interfaces of structured ops."""

from mlir import ir
from mlir.dialects import linalg, sparse_tensor, tensor

from shapetools import Replacement, Rewriter, pattern
from shapetools import helpers as h


@pattern(linalg.TransposeOp, replaces="SwapTransposeWithBroadcast")
def transpose_before_broadcast(op: linalg.TransposeOp, rewriter: Rewriter) -> Replacement:
    """Transposes the input of a broadcast instead of its result, which has more elements."""
    broadcast = rewriter.producer(op.input, linalg.BroadcastOp)
    if broadcast is None or not h.has_one_use(op.input):
        return rewriter.decline("the input is not a broadcast with one use")
    if not h.has_pure_tensor_semantics(op) or not h.has_pure_tensor_semantics(broadcast):
        return rewriter.decline("an operand is a buffer")

    added, permutation = list(broadcast.dimensions), list(op.permutation)
    kept = [dim for dim in range(len(permutation)) if dim not in added]
    order = [kept.index(dim) for dim in permutation if dim not in added]
    sizes = h.apply_permutation(h.tensor_get_mixed_sizes(broadcast.input), order)
    init = tensor.empty(sizes, h.get_element_type_or_self(broadcast.input))
    small = linalg.transpose(broadcast.input, outs=[init], permutation=order)
    moved_to = h.invert_permutation_vector(permutation)
    dimensions = [moved_to[dim] for dim in added]
    return linalg.broadcast(small.results[0], outs=[op.init], dimensions=dimensions)


def is_sparse(value: ir.Value) -> bool:
    return h.get_sparse_tensor_encoding(value.type) is not None


@pattern(linalg.GenericOp, linalg.BroadcastOp, replaces="EraseIdentityLinalgOp")
def forward_copied_operands(
    op: linalg.GenericOp | linalg.BroadcastOp, rewriter: Rewriter
) -> Replacement:
    """Removes an op that only passes elements on, each to the position that it came from."""
    maps = h.get_indexing_maps_array(op)
    if not maps or not maps[0].is_permutation or any(map != maps[0] for map in maps):
        return rewriter.decline("the operands are not indexed by one permutation")
    body = op.regions[0].blocks[0]
    if len(body.operations) != 1:
        return rewriter.decline("the body computes something")
    sources = []
    for yielded in h.get_terminator(body).operands:
        if not isinstance(yielded, ir.BlockArgument) or yielded.owner != body:
            return rewriter.decline("a yielded value comes from outside")
        sources.append(op.operands[yielded.arg_number])

    if h.has_pure_buffer_semantics(op):
        if sources != list(h.get_dps_inits(op)):
            return rewriter.decline("it copies one buffer to another")
        rewriter.erase(op)
        return None
    if not h.has_pure_tensor_semantics(op):
        return rewriter.decline("it mixes tensors and buffers")
    for source, result in zip(sources, op.results, strict=True):
        if not h.are_cast_compatible(tensor.CastOp, source.type, result.type):
            return rewriter.decline("an operand cannot be cast to its result")
    replacements = []
    for source, result in zip(sources, op.results, strict=True):
        if source.type == result.type:
            replacements.append(source)
        elif is_sparse(source) or is_sparse(result):
            replacements.append(sparse_tensor.convert(result.type, source))
        else:
            replacements.append(tensor.cast(result.type, source))
    return replacements
