"""Matrix products: which loop is which, and operands laid out for the vector unit."""

from typing import Any, NamedTuple

from mlir import ir
from mlir.dialects import linalg, tensor

from shapetools.ir.edits import before, body_of, ops_in
from shapetools.runtime.extents import extent
from shapetools.runtime.generics import (
    is_on_tensors,
    maps_of,
    plain_loops,
    reductions_of,
    set_maps,
    static_lengths,
)

_MIN_COLUMNS = 4


class Contraction(NamedTuple):
    row: int
    column: int
    """The loop along the last axis of the result."""
    right: int
    """The position of the input that has the columns."""


def contraction_of(op: Any) -> Contraction | None:
    """Matches `c += a * b` on floats, where the elements of both inputs are used many times."""
    if not _multiplies_and_adds(op) or not reductions_of(op):
        return None
    axes = [plain_loops(indexing) for indexing in maps_of(op)]
    if any(None in loops or len(set(loops)) < len(loops) for loops in axes) or not axes[2]:
        return None
    first, second, result = map(set, axes)
    batch, free = first & second, first ^ second
    if (first | second) - result != reductions_of(op) or free != result - batch:
        return None
    column: Any = axes[2][-1]
    if not result <= first | second or column in batch:
        return None
    left, right = (second, first) if column in first else (first, second)
    rows: Any = [loop for loop in axes[2] if loop in left - right]
    if not rows or 0 <= static_lengths(op)[column] < _MIN_COLUMNS or 0 in static_lengths(op):
        return None
    return Contraction(rows[-1], column, int(column in second))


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
    """Makes the column loop of each matrix product contiguous in its input, as in its result."""
    op: Any
    for op in ops_in(module, {"linalg.generic"}):
        found = contraction_of(op) if is_on_tensors(op) else None
        if found is None:
            continue
        maps, source = maps_of(op), op.operands[found.right]
        loops: Any = plain_loops(maps[found.right])
        order = sorted(range(len(loops)), key=lambda axis: loops[axis] == found.column)
        if order == sorted(order):
            continue
        with before(op):
            sizes = [extent(source, axis) for axis in order]
            empty = tensor.empty(sizes, source.type.element_type)
            copy = linalg.transpose(source, outs=[empty], permutation=order)
        op.operands[found.right] = copy.results[0]
        results = [ir.AffineDimExpr.get(loops[axis]) for axis in order]
        maps[found.right] = ir.AffineMap.get(maps[0].n_dims, 0, results)
        set_maps(op, maps)
