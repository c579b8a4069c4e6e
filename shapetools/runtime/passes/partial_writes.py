"""Keeps the elements of `outs` that a linalg op does not write, such as those off a diagonal.

Upstream's fusion and bufferization assume that a destination is overwritten in full if the body
does not read it. So while those passes run, a marked cast in the body reads the destination.
"""

from typing import Any

from mlir import ir
from mlir.dialects import builtin, linalg

from shapetools.ir.edits import before, body_of, ops_in, replace
from shapetools.runtime.generics import is_unused, plain_loops, yield_of

_MARK = "shapetools.keeps"


def keep_destinations(module: ir.Operation) -> None:
    op: Any
    for op in ops_in(module, {"linalg.generic", "linalg.reduce"}):
        first = len(op.operands) - len(op.results)
        maps, last = list(linalg.get_indexing_maps(op))[first:], yield_of(op)
        arguments = list(body_of(op).arguments)[first:]
        for position, (result, old) in enumerate(zip(op.results, arguments, strict=True)):
            if is_unused(old) and not _writes_all(maps[position].value, result.type):
                with before(last):
                    both = builtin.UnrealizedConversionCastOp(
                        [old.type], [last.operands[position], old]
                    )
                both.attributes[_MARK] = ir.UnitAttr.get()
                last.operands[position] = both.results[0]


def _writes_all(indexing: ir.AffineMap, type: ir.RankedTensorType) -> bool:
    pairs = zip(plain_loops(indexing), type.shape, strict=True)
    loops = [loop for loop, size in pairs if loop is not None or size != 1]
    return len(loops) == indexing.n_dims and set(loops) == set(range(indexing.n_dims))


def release_destinations(module: ir.Operation) -> None:
    for op in ops_in(module, {"builtin.unrealized_conversion_cast"}):
        if _MARK in op.attributes:
            replace(op, [op.operands[0]])
