"""Rewrites the positions in a vector that upstream cannot lower."""

from collections.abc import Callable, Sequence
from typing import Any

from mlir import ir
from mlir.dialects import arith, vector

from shapetools.ir.edits import replace
from shapetools.runtime.extents import Index, value_of
from shapetools.runtime.passes.vector_rows import row_at, with_row
from shapetools.upstream.vector_forms import is_off_by_one_rank

_DYNAMIC = -(2**63)


def _is_at(position: ir.Value, number: int) -> ir.Value:
    return arith.cmpi(arith.CmpIPredicate.eq, position, value_of(number))


def _as_operands(position: Sequence[Index]) -> tuple[list[ir.Value], list[int]]:
    dynamic = [at for at in position if not isinstance(at, int)]
    return dynamic, [at if isinstance(at, int) else _DYNAMIC for at in position]


def _selects_a_row(whole: ir.Value, position: Sequence[Index]) -> bool:
    """Only the last dimension of a vector can be indexed by a value."""
    return not all(isinstance(at, int) for at in position[: whole.type.rank - 1])


def _extracted(whole: ir.Value, position: Sequence[Index]) -> ir.Value:
    if not _selects_a_row(whole, position):
        return vector.extract(whole, *_as_operands(position))
    first, *rest = position
    part = row_at(whole, (first if isinstance(first, int) else 0,))
    for at in () if isinstance(first, int) else range(1, whole.type.shape[0]):
        part = arith.select(_is_at(first, at), row_at(whole, (at,)), part)
    return _extracted(part, rest) if rest else part


def _inserted(part: ir.Value, whole: ir.Value, position: Sequence[Index]) -> ir.Value:
    if not _selects_a_row(whole, position):
        return vector.insert(part, whole, *_as_operands(position))
    first, *rest = position
    if rest:
        part = _inserted(part, _extracted(whole, [first]), rest)
    if isinstance(first, int):
        return with_row(whole, (first,), part)
    for at in range(whole.type.shape[0]):
        whole = with_row(whole, (at,), arith.select(_is_at(first, at), part, row_at(whole, (at,))))
    return whole


def _lower_extract(op: Any) -> None:
    position, type = _position_of(op), op.result.type
    if is_off_by_one_rank(op):
        element = _extracted(op.source, [*position, 0][: op.source.type.rank])
        replace(op, [element if element.type == type else vector.broadcast(type, element)])
    elif _selects_a_row(op.source, position):
        replace(op, [_extracted(op.source, position)])


def _lower_insert(op: Any) -> None:
    if _selects_a_row(op.dest, position := _position_of(op)):
        replace(op, [_inserted(op.valueToStore, op.dest, position)])


def _position_of(op: Any) -> list[Index]:
    """A constant operand stays one, since a static position may not be out of bounds."""
    values = iter(op.dynamic_position)
    return [next(values) if at == _DYNAMIC else at for at in op.static_position]


def _choose_poison_rows(op: Any) -> None:
    """The lowering takes -1 for the number of a row. Any row may stand for poison."""
    if op.result.type.rank > 1:
        op.mask = ir.DenseI64ArrayAttr.get([max(row, 0) for row in op.mask])


REWRITES: dict[str, Callable[[Any], None]] = {
    "vector.extract": _lower_extract,
    "vector.insert": _lower_insert,
    "vector.shuffle": _choose_poison_rows,
}
