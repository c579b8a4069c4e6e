"""The tensor dialect."""

import math
import operator
from collections.abc import Sequence
from typing import NamedTuple

from shapetools.semantics.ops import Op, semantics
from shapetools.semantics.types import ShapedType, filled_in
from shapetools.semantics.values import (
    MAX_EAGER,
    Index,
    NoSemantics,
    Tensor,
    Value,
    defined_if,
    indices_of,
    offset_of,
)


def extents(value: Value) -> Value:
    """Reads a shape or an extent tensor as a tuple. Anything else stays as it is."""
    if not isinstance(value, Tensor):
        return value
    defined_if(all(extent >= 0 for extent in value.elements))
    return tuple(value.elements)


@semantics("tensor.cast", "memref.cast")
def cast(op: Op, shaped: Value) -> Value:
    return shaped


@semantics("tensor.dim", "memref.dim")
def dim(op: Op, shaped: Value, axis: int) -> Value:
    defined_if(0 <= axis < len(shaped.shape))
    return shaped.shape[axis]


@semantics("tensor.rank", "memref.rank")
def rank(op: Op, shaped: Value) -> int:
    return len(shaped.shape)


@semantics("tensor.empty")
def empty(op: Op, *sizes: int) -> Tensor:
    shape = filled_in(op.type.shape, sizes)
    return Tensor.by_offset(shape, op.machine.unspecified(op.type.element))


@semantics("tensor.splat")
def splat(op: Op, element: Value, *sizes: int) -> Tensor:
    return Tensor.splat(filled_in(op.type.shape, sizes), element)


@semantics("tensor.from_elements")
def from_elements(op: Op, *elements: Value) -> Tensor:
    return Tensor(op.type.shape, list(elements))


@semantics("tensor.extract")
def extract(op: Op, tensor: Tensor, *index: int) -> Value:
    return tensor[index]


@semantics("tensor.insert")
def insert(op: Op, element: Value, tensor: Tensor, *index: int) -> Tensor:
    return tensor.updated({index: element})


@semantics("tensor.generate")
def generate(op: Op, *sizes: int) -> Tensor:
    shape = filled_in(op.type.shape, sizes)
    body = op.regions[0].for_elements(shape)
    return Tensor.by_index(shape, lambda index: body(*index)[0])


@semantics("tensor.pad")
def pad(op: Op, source: Tensor, *amounts: int) -> Tensor:
    if op.operand_types[0].element is not op.type.element:  # The verifier allows that.
        raise NoSemantics("a tensor.pad that changes the element type")
    _, dynamic_lows, dynamic_highs = op.groups((source, *amounts))
    lows, highs = op.mixed("static_low", dynamic_lows), op.mixed("static_high", dynamic_highs)
    defined_if(min((*lows, *highs), default=0) >= 0)
    shape = tuple(map(sum, zip(lows, source.shape, highs, strict=True)))
    body = op.regions[0].for_elements(shape)

    inside = [range(low, low + size) for low, size in zip(lows, source.shape, strict=True)]

    def element_at(index: Index) -> Value:
        if all(map(operator.contains, inside, index)):
            return source[tuple(map(operator.sub, index, lows))]
        return body(*index)[0]

    return Tensor.by_index(shape, element_at)


@semantics("tensor.concat")
def concat(op: Op, *parts: Tensor) -> Tensor:
    return concatenated(parts, op["dim"])


def concatenated(parts: Sequence[Tensor], axis: int) -> Tensor:
    defined_if(len({part.shape[:axis] + part.shape[axis + 1 :] for part in parts}) == 1)
    shape = list(parts[0].shape)
    shape[axis] = sum(part.shape[axis] for part in parts)

    def element_at(index: Index) -> Value:
        position = index[axis]
        for part in parts:
            if position < part.shape[axis]:
                break
            position -= part.shape[axis]
        return part[(*index[:axis], position, *index[axis + 1 :])]

    return Tensor.by_index(shape, element_at)


@semantics("tensor.reshape")
def reshape(op: Op, tensor: Tensor, shape: Tensor) -> Tensor:
    return tensor.reshaped(extents(shape))


def collapsed(op: Op, shape: Index) -> Index:
    # With no groups the narrow side has rank 0, so the wide side must hold one element.
    defined_if(op["reassociation"] or math.prod(shape) == 1)
    return tuple(math.prod(shape[axis] for axis in group) for group in op["reassociation"])


@semantics("tensor.collapse_shape")
def collapse_shape(op: Op, tensor: Tensor) -> Tensor:
    return tensor.reshaped(collapsed(op, tensor.shape))


@semantics("tensor.expand_shape")
def expand_shape(op: Op, tensor: Tensor, *sizes: int) -> Tensor:
    shape = op.mixed("static_output_shape", sizes)
    defined_if(collapsed(op, shape) == tensor.shape)
    return tensor.reshaped(shape)


class Slice(NamedTuple):
    """The offsets, sizes and strides of an op, which are within the bounds of the whole."""

    offsets: Index
    sizes: Index
    strides: Index

    @staticmethod
    def of(op: Op, whole: Index, dynamic: Sequence[int]) -> "Slice":
        rest = iter(dynamic)
        found = Slice(*(op.mixed(f"static_{name}", rest) for name in Slice._fields))
        for extent, offset, size, stride in zip(whole, *found, strict=True):
            last = offset + (size - 1) * stride
            defined_if(
                0 <= offset <= extent
                if size == 0
                else size > 0 and min(offset, last) >= 0 and max(offset, last) < extent
            )
        return found

    def in_whole(self, index: Index) -> Index:
        return tuple(o + at * s for o, at, s in zip(self.offsets, index, self.strides, strict=True))

    def in_slice(self, index: Index) -> Index | None:
        positions = []
        for at, offset, size, stride in zip(index, *self, strict=True):
            position, rest = divmod(at - offset, stride or 1)
            if rest or not 0 <= position < size:
                return None
            positions.append(position)
        return tuple(positions)


def kept_axes(op: Op, part: ShapedType) -> list[int]:
    """Axes of one element are dropped until the rank is that of the type."""
    kept: list[int] = []
    for axis, size in enumerate(op["static_sizes"]):
        if len(kept) < len(part.shape) and part.shape[len(kept)] == (None if size < 0 else size):
            kept.append(axis)
    return kept


@semantics("tensor.extract_slice")
def extract_slice(op: Op, whole: Tensor, *dynamic: int) -> Tensor:
    window = Slice.of(op, whole.shape, dynamic)
    part = Tensor.by_index(window.sizes, lambda index: whole[window.in_whole(index)])
    return part.reshaped(window.sizes[axis] for axis in kept_axes(op, op.type))


def _inserted(op: Op, part: Tensor, whole: Tensor, dynamic: Sequence[int]) -> tuple[Slice, Tensor]:
    window = Slice.of(op, whole.shape, dynamic)
    kept = kept_axes(op, op.operand_types[0])
    defined_if(part.shape == tuple(window.sizes[axis] for axis in kept))
    defined_if(all(stride or size <= 1 for _, size, stride in zip(*window, strict=True)))
    return window, part.reshaped(window.sizes)


@semantics("tensor.insert_slice")
def insert_slice(op: Op, part: Tensor, whole: Tensor, *dynamic: int) -> Tensor:
    window, part = _inserted(op, part, whole, dynamic)
    if part.count <= MAX_EAGER:
        return whole.updated({window.in_whole(at): part[at] for at in indices_of(part.shape)})

    def element_at(index: Index) -> Value:
        inner = window.in_slice(index)
        return whole[index] if inner is None else part[inner]

    corners = (0,) * len(part.shape), tuple(size - 1 for size in part.shape)
    hints = [offset_of(window.in_whole(corner), whole.shape) for corner in corners]
    return Tensor.by_index(whole.shape, element_at).hinting([*whole.hints, *hints])


class SharedOutput(Tensor):
    """The argument of an `scf.forall` for one of its outputs."""

    def __init__(self, initial: Tensor) -> None:
        super().__init__(initial.shape, initial.flat)
        self.insertions: dict[Index, Value] = {}


@semantics("tensor.parallel_insert_slice")
def parallel_insert_slice(op: Op, part: Tensor, whole: SharedOutput, *dynamic: int) -> None:
    window, part = _inserted(op, part, whole, dynamic)
    defined_if(isinstance(whole, SharedOutput))
    for at in indices_of(part.shape):
        # Which of two writes wins is not specified.
        defined_if(whole.insertions.setdefault(window.in_whole(at), part[at]) in (part[at],))


def _slices(axes: list[int], whole: Tensor, indices: Tensor) -> list[Index]:
    """The indices in the whole of the elements that a gather reads, or a scatter writes."""
    sizes = [1 if axis in axes else size for axis, size in enumerate(whole.shape)]
    places = []
    for outer in indices_of(indices.shape[:-1]):
        chosen = {axis: int(indices[(*outer, at)]) for at, axis in enumerate(axes)}
        places += [tuple(chosen.get(*pair) for pair in enumerate(at)) for at in indices_of(sizes)]
    return places


@semantics("tensor.gather")
def gather(op: Op, whole: Tensor, indices: Tensor) -> Tensor:
    axes, outer = op["gather_dims"], indices.shape[:-1]
    keeps_axes = len(op.type.shape) == len(outer) + len(whole.shape)
    inner = [1 if axis in axes else size for axis, size in enumerate(whole.shape)]
    inner = [size for axis, size in enumerate(inner) if keeps_axes or axis not in axes]
    return Tensor((*outer, *inner), [whole[at] for at in _slices(axes, whole, indices)])


@semantics("tensor.scatter")
def scatter(op: Op, parts: Tensor, whole: Tensor, indices: Tensor) -> Tensor:
    places = _slices(op["scatter_dims"], whole, indices)
    defined_if(len(set(places)) == len(places) == parts.count)
    return whole.updated(dict(zip(places, parts.elements, strict=True)))
