"""Guards on the rules of linalg."""

from typing import Any

from mlir import ir

from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import HasProducer, HasType
from shapetools.upstream.queries import known_shape
from shapetools.upstream.sizes import MAY_HAVE_UNUSABLE_SIZE, has_unusable_size


@guard("FoldTensorCastProducerOp", only_if=HasProducer("tensor.cast"))
def casts_hide_a_disagreement(op: Any) -> bool:
    """Folds casts, after which the operands do not fit the loops and do not verify."""
    return _extents_disagree(op)


@guard("InferStaticShapeOfOperands", only_if=HasType("tensor"))
def static_extents_disagree(op: Any) -> bool:
    """Makes the dynamic extents static, after which the verifier sees that others do not fit."""
    return _extents_disagree(op)


def _extents_disagree(op: Any) -> bool:
    from mlir.dialects import linalg

    lengths: dict[int, int] = {}
    computed = []
    for operand, map in zip(op.operands, linalg.get_indexing_maps(op) or (), strict=False):
        if not isinstance(operand.type, ir.RankedTensorType):
            continue
        for index, size in zip(map.value.results, known_shape(operand), strict=False):
            if not isinstance(index, ir.AffineDimExpr):
                computed.append((index, size, map.value.n_dims))
            elif size >= 0 and lengths.setdefault(index.position, size) != size:
                return True
    return any(_leaves_axis(*one, lengths) for one in computed)


def _leaves_axis(index: ir.AffineExpr, size: int, loops: int, lengths: dict[int, int]) -> bool:
    """As the verifier, it looks at the first iteration and at the last."""
    for point in [0] * loops, [max(lengths.get(loop, 1) - 1, 0) for loop in range(loops)]:
        constants = [ir.AffineConstantExpr.get(one, context=index.context) for one in point]
        value = index.compose(ir.AffineMap.get(0, 0, constants, context=index.context))
        position = ir.AffineConstantExpr(value).value if str(value).lstrip("-").isdigit() else 0
        if position < 0 or 0 <= size <= position:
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
