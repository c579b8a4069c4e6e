"""The vector ops that only move elements."""

import math
from typing import Any

from mlir import ir

from shapetools.semantics import tensor_ops
from shapetools.semantics.tensor_ops import filled_in, offset_of, positions_in
from shapetools.semantics.values import OpSemantics, Tensor


def _broadcast(op: ir.Operation, source: Any) -> Tensor:
    shape = tuple(op.result.type.shape)
    if not isinstance(source, Tensor):
        return Tensor(shape, (source,))
    places = (
        [index % size for index, size in zip(at[::-1], source.shape[::-1], strict=False)][::-1]
        for at in positions_in(shape)
    )
    return Tensor(shape, tuple(source.at(offset_of(at, source.shape)) for at in places))


def _part(
    op: ir.Operation, whole: Tensor, dynamic: tuple[int, ...]
) -> tuple[slice, tuple[int, ...]]:
    position = filled_in(op.attributes["static_position"], iter(dynamic))
    outer, inner = whole.shape[: len(position)], whole.shape[len(position) :]
    start = offset_of(position, outer) * math.prod(inner)
    return slice(start, start + math.prod(inner)), inner


def _extract(op: ir.Operation, whole: Tensor, *dynamic: int) -> Any:
    span, _ = _part(op, whole, dynamic)
    shape = getattr(op.result.type, "shape", None)
    return whole.at(span.start) if shape is None else Tensor(tuple(shape), whole.elements[span])


def _insert(op: ir.Operation, part: Any, whole: Tensor, *dynamic: int) -> Tensor:
    span, _ = _part(op, whole, dynamic)
    elements = list(whole.elements)
    elements[span] = part.elements if isinstance(part, Tensor) else [part]
    return Tensor(whole.shape, tuple(elements))


def _transpose(op: ir.Operation, source: Tensor) -> Tensor:
    shape, order = tuple(op.result.type.shape), list(op.attributes["permutation"])
    places = ([at[order.index(axis)] for axis in range(len(at))] for at in positions_in(shape))
    return Tensor(shape, tuple(source.at(offset_of(at, source.shape)) for at in places))


SEMANTICS: dict[str, OpSemantics] = {
    "vector.broadcast": _broadcast,
    "vector.extract": _extract,
    "vector.from_elements": tensor_ops.SEMANTICS["tensor.from_elements"],
    "vector.insert": _insert,
    "vector.shape_cast": lambda op, source: Tensor(tuple(op.result.type.shape), source.stored),
    "vector.to_elements": lambda op, source: list(source.elements),
    "vector.transpose": _transpose,
}
