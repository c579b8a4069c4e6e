"""The tensor ops without regions."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from mlir import ir

from shapetools.semantics.values import (
    POISON,
    Buffer,
    OpSemantics,
    Tensor,
    defined_if,
    extents,
    within_limit,
)


def filled_in(static: Iterable[int], dynamic: Iterator[int]) -> tuple[int, ...]:
    placeholder = ir.ShapedType.get_dynamic_size()
    return tuple(next(dynamic) if number == placeholder else number for number in static)


def positions_in(shape: Sequence[int]) -> Iterator[tuple[int, ...]]:
    defined_if(min(shape, default=0) >= 0)
    return itertools.product(*map(range, shape)) if within_limit(math.prod(shape)) else iter(())


def offset_of(indices: Sequence[int], shape: Sequence[int]) -> int:
    offset = 0
    for index, extent in zip(indices, shape, strict=True):
        defined_if(0 <= index < extent)
        offset = offset * extent + index
    return offset


def _splat(op: ir.Operation, element: Any, *sizes: int) -> Tensor:
    return Tensor(filled_in(op.result.type.shape, iter(sizes)), (element,))


def _fill(op: ir.Operation, element: Any, tensor: Tensor) -> Any:
    if op.operands[0].type != op.operands[1].type.element_type:
        raise NotImplementedError("no meaning is defined for this linalg.fill")
    if isinstance(tensor, Buffer):
        tensor.write([element])
        return []
    return Tensor(tensor.shape, (element,))


def _dim(op: ir.Operation, tensor: Tensor, axis: int) -> int:
    defined_if(0 <= axis < len(tensor.shape))
    return tensor.shape[axis]


def _insert(op: ir.Operation, element: Any, tensor: Tensor, *indices: int) -> Tensor:
    elements = list(tensor.elements)
    elements[offset_of(indices, tensor.shape)] = element
    return Tensor(tensor.shape, tuple(elements))


def _concat(op: ir.Operation, *parts: Tensor) -> Tensor:
    axis = op.attributes["dim"].value
    defined_if(len({part.shape[:axis] + part.shape[axis + 1 :] for part in parts}) == 1)
    shape = list(parts[0].shape)
    shape[axis] = sum(part.shape[axis] for part in parts)
    rows = math.prod(shape[:axis])
    elements: list[Any] = []
    for row in range(rows if within_limit(math.prod(shape)) else 0):
        for part in parts:
            length = part.count // rows
            elements += part.elements[row * length : (row + 1) * length]
    return Tensor(tuple(shape), tuple(elements))


def _reshape(op: ir.Operation, tensor: Tensor, shape: Tensor) -> Tensor:
    result = Tensor(extents(shape), tensor.stored)
    defined_if(result.count == tensor.count)
    return result


def _collapsed(op: ir.Operation, shape: Sequence[int]) -> tuple[int, ...]:
    groups = op.attributes["reassociation"]
    # With no groups the narrow side has rank 0, so the wide side must hold one element.
    defined_if(len(groups) > 0 or math.prod(shape) == 1)
    return tuple(math.prod(shape[axis.value] for axis in group) for group in groups)


def _expand(op: ir.Operation, tensor: Tensor, *sizes: int) -> Tensor:
    shape = filled_in(op.attributes["static_output_shape"], iter(sizes))
    defined_if(_collapsed(op, shape) == tensor.shape)
    return Tensor(shape, tensor.stored)


def _window(
    op: ir.Operation, whole: Tensor, dynamic: Sequence[int]
) -> tuple[list[int], tuple[int, ...]]:
    """The offsets of a slice's elements in the whole, and the shape that the slice has."""
    rest = iter(dynamic)
    offsets, sizes, strides = (
        filled_in(op.attributes[f"static_{name}"], rest) for name in ("offsets", "sizes", "strides")
    )
    defined_if(all(0 <= offset <= size for offset, size in zip(offsets, whole.shape, strict=True)))
    places = [
        offset_of([o + i * s for o, i, s in zip(offsets, at, strides, strict=True)], whole.shape)
        for at in positions_in(sizes)
    ]
    part = op.result if op.name == "tensor.extract_slice" else op.operands[0]
    # Axes of one element are dropped until the rank is that of the type.
    wanted, shape = list(part.type.shape), []
    for static, size in zip(op.attributes["static_sizes"], sizes, strict=True):
        if wanted and wanted[0] == static:
            shape.append(size)
            wanted.pop(0)
    return places, tuple(shape)


def _extract_slice(op: ir.Operation, whole: Tensor, *dynamic: int) -> Tensor:
    places, shape = _window(op, whole, dynamic)
    return Tensor(shape, tuple(map(whole.at, places)))


def _insert_slice(op: ir.Operation, part: Tensor, whole: Tensor, *dynamic: int) -> Tensor:
    places, shape = _window(op, whole, dynamic)
    defined_if(shape == part.shape)
    return _overwritten(whole, places, part)


def _overwritten(whole: Tensor, places: list[int], part: Tensor) -> Tensor:
    defined_if(len(set(places)) == len(places) == part.count)
    elements = list(whole.elements)
    for place, element in zip(places, part.elements, strict=True):
        elements[place] = element
    return Tensor(whole.shape, tuple(elements))


def _slices(op: ir.Operation, name: str, whole: Tensor, indices: Tensor) -> list[int]:
    """The offsets in the whole of the elements that a gather reads, or a scatter writes."""
    axes = list(op.attributes[name])
    sizes = [1 if axis in axes else size for axis, size in enumerate(whole.shape)]
    places: list[int] = []
    if not within_limit(indices.count * math.prod(sizes)):
        return []
    for first in range(0, indices.count, len(axes)):
        chosen = dict(zip(axes, indices.elements[first:], strict=False))
        defined_if(POISON not in chosen.values())
        for at in positions_in(sizes):
            places.append(offset_of([chosen.get(*pair) for pair in enumerate(at)], whole.shape))
    return places


def _gather(op: ir.Operation, whole: Tensor, indices: Tensor) -> Tensor:
    axes, outer = list(op.attributes["gather_dims"]), indices.shape[:-1]
    keeps_axes = op.result.type.rank == len(outer) + len(whole.shape)
    inner = [1 if axis in axes else size for axis, size in enumerate(whole.shape)]
    inner = [size for axis, size in enumerate(inner) if keeps_axes or axis not in axes]
    return Tensor(
        (*outer, *inner), tuple(map(whole.at, _slices(op, "gather_dims", whole, indices)))
    )


def _scatter(op: ir.Operation, parts: Tensor, whole: Tensor, indices: Tensor) -> Tensor:
    return _overwritten(whole, _slices(op, "scatter_dims", whole, indices), parts)


SEMANTICS: dict[str, OpSemantics] = {
    "linalg.fill": _fill,
    "tensor.cast": lambda op, tensor: tensor,
    "tensor.collapse_shape": lambda op, tensor: Tensor(_collapsed(op, tensor.shape), tensor.stored),
    "tensor.concat": _concat,
    "tensor.dim": _dim,
    "tensor.empty": lambda op, *sizes: _splat(op, POISON, *sizes),
    "tensor.expand_shape": _expand,
    "tensor.extract": lambda op, tensor, *indices: tensor.at(offset_of(indices, tensor.shape)),
    "tensor.extract_slice": _extract_slice,
    "tensor.from_elements": lambda op, *elements: Tensor(tuple(op.result.type.shape), elements),
    "tensor.gather": _gather,
    "tensor.insert": _insert,
    "tensor.insert_slice": _insert_slice,
    "tensor.rank": lambda op, tensor: len(tensor.shape),
    "tensor.reshape": _reshape,
    "tensor.scatter": _scatter,
    "tensor.splat": _splat,
}
