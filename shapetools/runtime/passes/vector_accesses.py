"""Reads and writes memory row by row, or lane by lane if the lanes are not adjacent.

Upstream lowers only the loads and stores of rank 1, and ignores the stride of a masked one. Its
lowering of transfers misplaces masks, pads nothing below index 0, and allocates inside loops.
"""

from collections.abc import Callable, Sequence
from typing import Any

from mlir import ir
from mlir.dialects import arith, memref, scf, ub, vector

from shapetools.ir.edits import refusal, replace
from shapetools.rewrite.constants import constant
from shapetools.runtime.builders import signless, with_element_type, with_signedness
from shapetools.runtime.extents import add, extent, known, value_of
from shapetools.runtime.passes.vector_rows import (
    Position,
    reshaped,
    row_at,
    row_positions,
    splat,
    spread,
    transposed,
    with_row,
)
from shapetools.upstream.vector_forms import axes_of, has_unit_stride, vector_of

_DYNAMIC = [-(2**63)]
_PACKED = {"vector.expandload": vector.expandload, "vector.compressstore": vector.compressstore}


def _shifted(start: Sequence[ir.Value], axes: Sequence[int], by: Position) -> list[ir.Value]:
    """A vector may have more dimensions than its memref. Those have a negative axis."""
    indices = list(start)
    for axis, offset in zip(axes, by, strict=False):
        if axis >= 0:
            indices[axis] = value_of(add(known(indices[axis]), offset))
    return indices


def _by_lanes(
    op: Any,
    start: Sequence[ir.Value],
    axis: int,
    mask: ir.Value | None,
    row: ir.Value,
    offsets: ir.Value | None = None,
) -> ir.Value:
    """Stores `row`, or loads into it. A lane's offset along `axis` is its number by default."""
    zero, one = value_of(0), value_of(1)
    loop = scf.ForOp(zero, value_of(row.type.shape[0]), one, [row, zero])
    with ir.InsertionPoint(loop.body):
        lane, (old, count) = [loop.induction_variable], loop.inner_iter_args
        is_on = value_of(True) if mask is None else vector.extract(mask, lane, _DYNAMIC)
        branch = scf.IfOp(is_on, [old.type, count.type], has_else=True)
        with ir.InsertionPoint(branch.then_block):
            offset = count if op.operation.name in _PACKED else lane[0]
            if offsets is not None:
                offset = vector.extract(offsets, lane, _DYNAMIC)
            indices, new = list(start), old
            if axis >= 0:
                indices[axis] = arith.addi(indices[axis], offset)
            if len(op.results):
                new = vector.insert(memref.load(op.base, indices), old, lane, _DYNAMIC)
            else:
                memref.store(vector.extract(old, lane, _DYNAMIC), op.base, indices)
            scf.YieldOp([new, arith.addi(count, one)])
        with ir.InsertionPoint(branch.else_block):
            scf.YieldOp([old, count])
        scf.YieldOp(branch.results)
    return loop.results[0]


def _access_row(
    op: Any, start: Sequence[ir.Value], axis: int, mask: ir.Value | None, row: ir.Value
) -> ir.Value:
    """Stores `row`, or loads the lanes of `mask` into it, as `op` does."""
    if not (0 <= axis == len(start) - 1 and has_unit_stride(op.base.type)):
        return _by_lanes(op, start, axis, mask, row)
    if len(op.results):
        if mask is None:
            return vector.load(row.type, op.base, start)
        return _PACKED.get(op.operation.name, vector.maskedload)(
            row.type, op.base, start, mask, row
        )
    if mask is None:
        vector.store(row, op.base, start)
    else:
        _PACKED.get(op.operation.name, vector.maskedstore)(op.base, start, mask, row)
    return row


def _lower_access(op: Any) -> None:
    """For a plain, a masked and a packed load or store."""
    type, mask = (op.result if len(op.results) else op.valueToStore).type, getattr(op, "mask", None)
    if isinstance(op.base.type.element_type, ir.VectorType):
        return
    if type.rank < 2 and (mask is None or has_unit_stride(op.base.type)):
        return
    if mask is not None and mask.type.shape != type.shape:
        raise refusal(op, f"'{op.operation.name}' has a mask of another shape than its {type}")
    if len(op.results):
        whole = ub.poison(type) if mask is None else op.pass_thru
    else:
        whole = op.valueToStore
    axes = range(op.base.type.rank - type.rank, op.base.type.rank)
    for at in row_positions(type.shape):
        bits = None if mask is None else row_at(mask, at)
        row = _access_row(op, _shifted(op.indices, axes, at), axes[-1], bits, row_at(whole, at))
        whole = with_row(whole, at, row) if len(op.results) else whole
    replace(op, [whole] * len(op.results))


def _lower_indexed_access(op: Any) -> None:
    """Upstream takes each index for signed, and lowers no scatter of rank 2."""
    whole, offsets = list(op.operands)[-1], op.indices
    element, is_adjacent = offsets.type.element_type, has_unit_stride(op.base.type)
    is_unsigned = getattr(element, "is_unsigned", False)
    if is_adjacent and whole.type.rank == 1 and not is_unsigned:
        return
    if not isinstance(element, ir.IndexType):
        offsets = with_signedness(offsets, with_element_type(offsets.type, signless(element)))
        cast = arith.index_castui if is_unsigned else arith.index_cast
        offsets = cast(with_element_type(offsets.type, ir.IndexType.get()), offsets)
    for at in row_positions(whole.type.shape):
        some, mask, row = (row_at(value, at) for value in (offsets, op.mask, whole))
        if not is_adjacent:
            row = _by_lanes(op, op.offsets, op.base.type.rank - 1, mask, row, some)
        elif len(op.results):
            row = vector.gather(row.type, op.base, op.offsets, some, mask, row)
        else:
            vector.scatter(None, op.base, op.offsets, some, mask, row)
        whole = with_row(whole, at, row) if len(op.results) else whole
    replace(op, [whole] * len(op.results))


def _lanes_in_bounds(op: Any, start: Sequence[ir.Value], axis: int, steps: ir.Value) -> ir.Value:
    """The comparison is unsigned, so that an index below zero is out of bounds too."""
    shape = steps.type.shape
    limit = splat(shape, value_of(extent(op.base, axis)))
    return arith.cmpi(arith.CmpIPredicate.ult, arith.addi(splat(shape, start[axis]), steps), limit)


def _lower_transfer(op: Any) -> None:
    whole, axes, element = vector_of(op), axes_of(op), op.base.type.element_type
    type = whole.type
    if getattr(element, "element_type", element) != type.element_type:
        raise refusal(op, f"'{op.operation.name}' changes the element type of its {op.base.type}")
    unchecked = [axis for axis, fits in zip(axes, op.in_bounds, strict=True) if not fits.value]
    is_plain = type.rank == 1 and op.mask is None and not unchecked
    if is_plain or isinstance(element, ir.VectorType):
        return
    # The dimensions that are not broadcast, in the order of the memref, which is that of the mask.
    moving = sorted((axis, at) for at, axis in enumerate(axes) if axis is not None)
    axes_in_order, order = [axis for axis, _ in moving] or [-1], [at for _, at in moving]
    shape, last = [type.shape[at] for at in order] or [1], axes_in_order[-1]
    whole = splat(shape, op.padding) if len(op.results) else transposed(whole, order)
    whole, lanes = reshaped(whole, shape), ir.VectorType.get(shape[-1:], ir.IndexType.get())
    for at in row_positions(shape):
        start = _shifted(op.indices, axes_in_order, at)
        mask = None if op.mask is None else row_at(op.mask, at)
        for axis in (axis for axis in axes_in_order if axis in unchecked):
            steps = vector.step(lanes) if axis == last else constant(lanes, 0)
            inside = _lanes_in_bounds(op, start, axis, steps)
            mask = inside if mask is None else arith.andi(mask, inside)
        row = _access_row(op, start, last, mask, row_at(whole, at))
        whole = with_row(whole, at, row) if len(op.results) else whole
    replace(op, [spread(whole, order, type.shape)] if len(op.results) else [])


REWRITES: dict[str, Callable[[Any], None]] = {
    "vector.compressstore": _lower_access,
    "vector.expandload": _lower_access,
    "vector.gather": _lower_indexed_access,
    "vector.load": _lower_access,
    "vector.maskedload": _lower_access,
    "vector.maskedstore": _lower_access,
    "vector.scatter": _lower_indexed_access,
    "vector.store": _lower_access,
    "vector.transfer_read": _lower_transfer,
    "vector.transfer_write": _lower_transfer,
}
