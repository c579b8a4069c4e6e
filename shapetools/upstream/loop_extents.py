"""Whether the static extents of a linalg op's operands fit its loops."""

from collections.abc import Mapping
from typing import Any

from mlir import ir

from shapetools.upstream.queries import known_shape


def most_static_shape(value: ir.Value) -> list[int]:
    """The extents that either side of a `tensor.cast` knows."""
    return list(map(max, value.type.shape, known_shape(value)))


def extents_disagree(op: Any, shapes: Mapping[int, list[int]] | None = None) -> bool:
    """`shapes` gives some operands, by position, another shape than their own."""
    from mlir.dialects import linalg

    lengths: dict[int, int] = {}
    computed = []
    for at, map in enumerate(linalg.get_indexing_maps(op) or ()):
        operand = op.operands[at]
        if not isinstance(operand.type, ir.RankedTensorType):
            continue
        shape = (shapes or {}).get(at) or most_static_shape(operand)
        for index, size in zip(map.value.results, shape, strict=False):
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
