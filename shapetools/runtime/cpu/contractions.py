"""Recognizes matrix products and convolutions, and tells which of their loops is which.

To the code generator both are `c[row, column] += left[row, step] * right[step, column]`, where a
row, a column and a step may each stand for several loops. In a convolution a row is a pixel, a
column is a filter, and a step is a channel and a place in the window.
"""

import math
from typing import Any, NamedTuple

from mlir import ir

from shapetools.bridge import native
from shapetools.ir.edits import body_of, ops_in
from shapetools.rewrite.queries import producer
from shapetools.runtime.generics import (
    is_on_tensors,
    loop_sources,
    loops_in,
    maps_of,
    plain_loops,
    reductions_of,
    static_lengths,
)

_MIN_COLUMNS = 4


class Contraction(NamedTuple):
    """Each list has its outermost loop first, and leaves out the loops of length 1."""

    right: int
    """The position of the input that has the columns, which go into the lanes of vectors."""
    batch: list[int]
    rows: list[int]
    columns: list[int]
    steps: list[int]

    @property
    def left(self) -> int:
        return 1 - self.right


def contraction_of(op: Any) -> Contraction | None:
    """Matches `c += a * b` on floats, where the elements of both inputs are used many times."""
    if not _multiplies_and_adds(op) or len(loop_sources(op)) != len(op.iterator_types):
        return None
    maps, lengths, reductions = maps_of(op), static_lengths(op), reductions_of(op)
    if 0 in lengths or any(terms_of(one) is None for each in maps for one in each.results):
        return None
    written = [loop for loop in plain_loops(maps[2]) if loop is not None]
    if sorted([*written, *reductions]) != list(range(len(lengths))) or not _is_plain(maps[2]):
        return None

    def loops_of(indexing: ir.AffineMap) -> list[list[int]]:
        """For each axis that some loop moves along."""
        axes = ([at for at in sorted(loops_in(x)) if lengths[at] != 1] for x in indexing.results)
        return [loops for loops in axes if loops]

    *inputs, result = map(loops_of, maps)
    used = [[loop for axis in axes for loop in axis] for axes in inputs]
    has_window = [any(len(axis) > 1 for axis in axes) for axes in inputs]
    free = [loop for (loop,) in result]
    # The columns are best adjacent in the result. But packing a window would copy it many times.
    right = int(bool(free) and free[-1] in used[1])
    if has_window[right] and not has_window[1 - right]:
        right = 1 - right
    in_left, in_right = used[1 - right], used[right]
    found = Contraction(
        right,
        batch=[loop for loop in free if loop in in_right and loop in in_left],
        rows=[loop for loop in free if loop not in in_right],
        columns=[loop for loop in free if loop in in_right and loop not in in_left],
        steps=[
            loop
            for loop in dict.fromkeys([*in_left, *sorted(reductions)])
            if loop in reductions and lengths[loop] != 1
        ],
    )
    is_narrow = 0 <= static_count(lengths, found.columns) < _MIN_COLUMNS
    return None if is_narrow or not found.steps or not set(found.rows) & set(in_left) else found


def static_count(lengths: list[int], loops: list[int]) -> int:
    """The iterations of a nest of `loops`, or -1 if that is known only at run time."""
    factors = [lengths[loop] for loop in loops]
    return -1 if min(factors, default=0) < 0 else math.prod(factors)


def terms_of(index: ir.AffineExpr) -> list[tuple[int | None, int]] | None:
    """A linear index as pairs of a loop and its factor. A constant has None for a loop."""
    if isinstance(index, ir.AffineDimExpr):
        return [(index.position, 1)]
    if isinstance(index, ir.AffineConstantExpr):
        return [(None, index.value)]
    if isinstance(index, ir.AffineAddExpr):
        lhs, rhs = terms_of(index.lhs), terms_of(index.rhs)
        return None if lhs is None or rhs is None else lhs + rhs
    if isinstance(index, ir.AffineMulExpr) and isinstance(index.rhs, ir.AffineConstantExpr):
        terms = terms_of(index.lhs)
        return terms and [(loop, factor * index.rhs.value) for loop, factor in terms]
    return None


def _is_plain(indexing: ir.AffineMap) -> bool:
    return all(isinstance(x, ir.AffineDimExpr | ir.AffineConstantExpr) for x in indexing.results)


def _multiplies_and_adds(op: Any) -> bool:
    body = body_of(op)
    names = [inner.operation.name for inner in body.operations]
    if names != ["arith.mulf", "arith.addf", "linalg.yield"] or len(op.inputs) != 2:
        return False
    product, total, last = body.operations
    return (
        isinstance(total.result.type, ir.F32Type | ir.F64Type)
        and set(product.operands) == {body.arguments[0], body.arguments[1]}
        and set(total.operands) == {product.result, body.arguments[2]}
        and list(last.operands) == [total.result]
    )


def transpose_operands(module: ir.Operation) -> None:
    """Makes each contraction read past a transposition or a broadcast, as its packing can."""
    ops = ops_in(module, {"linalg.generic"})
    if any(_only_rearranges(op, position) for op in ops for position in (0, 1)):
        native.fuse_elementwise(module, _only_rearranges)


def _only_rearranges(consumer: Any, position: int) -> bool:
    if consumer.operation.name != "linalg.generic" or position >= len(consumer.inputs):
        return False
    source: Any = producer(consumer.operands[position], "linalg.generic")
    if source is None or len(source.inputs) != 1 or not is_on_tensors(source):
        return False
    body = body_of(source)
    return (
        len(body.operations) == 1
        and list(body.operations[0].operands) == [body.arguments[0]]
        and _is_plain(maps_of(source)[0])
        and contraction_of(consumer) is not None
    )
