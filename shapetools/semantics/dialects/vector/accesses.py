"""The loads and stores of vectors. Their `alignment` is taken to hold."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from shapetools.semantics.dialects.vector.elements import shifted
from shapetools.semantics.dialects.vector.masks import mask_around
from shapetools.semantics.memory import Memref, row_major_strides
from shapetools.semantics.ops import Op, semantics
from shapetools.semantics.types import ShapedType
from shapetools.semantics.values import (
    UNKNOWN,
    Index,
    Tensor,
    UndefinedBehaviour,
    Value,
    defined_if,
    index_at,
    indices_of,
)

Base: TypeAlias = Tensor | Memref


def stored(base: Base, changes: Mapping[Index, Value]) -> Tensor | None:
    if not isinstance(base, Memref):
        return base.updated(changes)
    for place, element in changes.items():
        base[place] = element
    return None


def _place(op: Op, base: Base, start: Sequence[int], lane: Sequence[int]) -> Index:
    """The index in the base of an element that is accessed.

    The docs leave open whether an access may run past the end of a row into the next one. So the
    original program may not do that, and the rewritten one may.
    """
    place = shifted(start, lane)
    if all(0 <= at < extent for at, extent in zip(place, base.shape, strict=True)):
        return place
    defined_if(op.machine.is_target)
    strides = base.strides if isinstance(base, Memref) else row_major_strides(base.shape)
    distance = sum(at * stride for at, stride in zip(place, strides, strict=True))
    if not isinstance(base, Memref):
        defined_if(0 <= distance < base.count)
        return index_at(distance, base.shape)
    if (found := base.index_of(base.offset + distance)) is None:
        raise UndefinedBehaviour
    return found


@semantics("vector.load")
def load(op: Op, base: Memref, *start: int) -> Value:
    if isinstance(op.operand_types[0].element, ShapedType):
        return base[start]
    start = tuple(map(int, start))

    def element_at(lane: Index) -> Value:
        try:
            place = _place(op, base, start, lane)
        except UndefinedBehaviour:
            # Only some targets allow a load out of bounds, and it then gives any value.
            defined_if(op.machine.is_target)
            return op.machine.unspecified(op.type.element)(sum(lane))
        return base[place]

    return Tensor(op.type.shape, list(map(element_at, indices_of(op.type.shape))))


@semantics("vector.store")
def store(op: Op, vector: Tensor, base: Memref, *start: int) -> None:
    if isinstance(op.operand_types[1].element, ShapedType):
        base[start] = vector
    else:
        stored(base, {_place(op, base, start, at): vector[at] for at in indices_of(vector.shape)})


def _steps(op: Op, mask: Tensor) -> Iterator[tuple[Index, Index]]:
    """Each lane that is set, and how far its element is from the start."""
    is_packed, count = op.name in ("vector.expandload", "vector.compressstore"), 0
    for lane in indices_of(mask.shape):
        count = count if lane[-1] else 0
        if mask[lane]:
            yield lane, (*lane[:-1], count) if is_packed else lane
            count += 1


@semantics("vector.maskedload", "vector.expandload")
def masked_load(op: Op, base: Memref, *operands: Value) -> Tensor:
    *start, mask, passthru = operands
    defined_if(mask.shape == passthru.shape)
    loaded = {lane: base[_place(op, base, start, step)] for lane, step in _steps(op, mask)}
    result: Tensor = passthru.updated(loaded)
    return result


@semantics("vector.maskedstore", "vector.compressstore")
def masked_store(op: Op, base: Memref, *operands: Value) -> None:
    *start, mask, vector = operands
    defined_if(mask.shape == vector.shape)
    stored(base, {_place(op, base, start, step): vector[lane] for lane, step in _steps(op, mask)})


@semantics("vector.gather")
def gather(op: Op, base: Base, *operands: Value) -> Tensor:
    *start, indices, mask, passthru = operands
    defined_if(indices.shape == mask.shape == passthru.shape)
    outer = mask_around(op, indices.shape)

    def element_at(lane: Index) -> Value:
        if outer is not None and not outer[lane]:
            return UNKNOWN  # The docs say that it is "left unmodified".
        return base[_place(op, base, start, [indices[lane]])] if mask[lane] else passthru[lane]

    return Tensor(op.type.shape, list(map(element_at, indices_of(op.type.shape))))


@semantics("vector.scatter")
def scatter(op: Op, base: Base, *operands: Value) -> Tensor | None:
    *start, indices, mask, vector = operands
    defined_if(indices.shape == mask.shape == vector.shape)
    lanes = [lane for lane in indices_of(mask.shape) if mask[lane]]
    changes = {_place(op, base, start, [indices[lane]]): vector[lane] for lane in lanes}
    defined_if(len(changes) == len(lanes))
    return stored(base, changes)
