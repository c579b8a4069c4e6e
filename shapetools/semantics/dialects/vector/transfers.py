"""`vector.transfer_read` and `vector.transfer_write`."""

from collections.abc import Iterator, Sequence

from shapetools.semantics.dialects.vector.accesses import Base, stored
from shapetools.semantics.dialects.vector.elements import part_at
from shapetools.semantics.dialects.vector.masks import mask_around
from shapetools.semantics.ops import Op, semantics
from shapetools.semantics.types import ShapedType, element_of
from shapetools.semantics.values import Index, NoSemantics, Tensor, Value, defined_if, indices_of


def _lanes(op: Op, base: ShapedType, vector: ShapedType) -> Index:
    """The shape of the transfer, in elements of the base. These may be vectors themselves."""
    rank = len(op["permutation_map"].positions)
    is_suffix = vector.shape[rank:] == getattr(base.element, "shape", ())
    if not is_suffix or element_of(base.element) is not vector.element:
        raise NoSemantics(f"a {op.name} that changes the element type")
    return tuple(vector.shape[:rank])


def _places(
    op: Op, base: Base, start: Sequence[Value], own_masks: Sequence[Tensor], lanes: Index
) -> Iterator[Index | None]:
    """For each lane, its index in the base, or None if it is masked off or may be out of bounds.

    `in_bounds` promises nothing of a lane that is masked off.
    """
    start = list(map(int, start))
    positions = op["permutation_map"].positions
    # The axes that are not broadcast, in the order of the base, which is also that of a mask.
    moving = sorted((axis, at) for at, axis in enumerate(positions) if axis is not None)
    guarded = [axis for axis, at in moving if not op["in_bounds"][at]]
    if not op.machine.is_target:
        # The docs do not say whether an axis outside the vector must be in bounds if no lane is
        # accessed. Along the vector, even the start may be out of bounds.
        for axis, (at, extent) in enumerate(zip(start, base.shape, strict=True)):
            defined_if(0 <= at < extent or axis in positions)
    mask_shape = tuple(lanes[at] for _, at in moving) or (1,)
    masks = [one for one in (*own_masks, mask_around(op, mask_shape)) if one is not None]
    for lane in indices_of(lanes):
        place = list(start)
        for axis, at in moving:
            place[axis] += lane[at]
        is_on = not masks or all(one[[lane[at] for _, at in moving] or [0]] for one in masks)
        is_inside = all(0 <= place[axis] < base.shape[axis] for axis in guarded)
        yield tuple(place) if is_on and is_inside else None


@semantics("vector.transfer_read")
def transfer_read(op: Op, *operands: Value) -> Tensor:
    (base,), start, (padding,), masks = op.groups(operands)
    places = _places(op, base, start, masks, _lanes(op, op.operand_types[0], op.type))
    elements = [padding if place is None else base[place] for place in places]
    if isinstance(op.operand_types[0].element, ShapedType):
        elements = [number for vector in elements for number in vector.elements]
    return Tensor(op.type.shape, elements)


@semantics("vector.transfer_write")
def transfer_write(op: Op, *operands: Value) -> Tensor | None:
    (vector,), (base,), start, masks = op.groups(operands)
    vector_type, base_type = op.operand_types[:2]
    lanes = _lanes(op, base_type, vector_type)
    elements = vector.elements
    if isinstance(base_type.element, ShapedType):
        elements = [part_at(vector, lane, base_type.element) for lane in indices_of(lanes)]
    pairs = zip(_places(op, base, start, masks, lanes), elements, strict=True)
    return stored(base, {place: element for place, element in pairs if place is not None})
