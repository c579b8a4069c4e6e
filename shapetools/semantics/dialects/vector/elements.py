"""The ops that make vectors, and move their elements."""

from collections.abc import Sequence

from shapetools.semantics.dialects import math
from shapetools.semantics.ops import Op, elementwise, semantics
from shapetools.semantics.scalars import repack
from shapetools.semantics.types import VSCALE, ShapedType, Type
from shapetools.semantics.values import POISON, Index, Tensor, Value, defined_if, indices_of

POISON_INDEX = -1

elementwise("vector.fma")(math.FUNCTIONS["fma"])


def scales_of(type: ShapedType) -> Index:
    """For each axis, the factor between the extent in the type's name and the actual one."""
    extents = type.name.removeprefix("vector<").split("x")[: len(type.shape)]
    return tuple(VSCALE if extent.startswith("[") else 1 for extent in extents)


def shifted(start: Sequence[int], lane: Sequence[int]) -> Index:
    """`lane` is added to the last axes. It must be zero where it has more axes than `start`."""
    extra = len(start) - len(lane)
    if extra < 0:
        defined_if(not any(lane[:-extra]))
        return shifted(start, lane[-extra:])
    return (*start[:extra], *[at + by for at, by in zip(start[extra:], lane, strict=True)])


def part_at(whole: Tensor, position: Sequence[int], type: Type) -> Value:
    """The element or the vector, of this type, whose indices begin with `position`."""
    if not isinstance(type, ShapedType):
        return whole[(*position, *[0] * (len(whole.shape) - len(position)))]
    rest = whole.shape[len(position) :]
    return Tensor.by_index(rest, lambda index: whole[(*position, *index)]).reshaped(type.shape)


def with_part(whole: Tensor, start: Sequence[int], part: Value) -> Tensor:
    """`start` is where the first element of the part goes. Missing indices are zero."""
    start = (*start, *[0] * (len(whole.shape) - len(start)))
    if not isinstance(part, Tensor):
        return whole.updated({start: part})
    places = (shifted(start, lane) for lane in indices_of(part.shape))
    return whole.updated(dict(zip(places, part.elements, strict=True)))


def _position(op: Op, whole: Tensor, dynamic: Sequence[Value]) -> Index | None:
    """None if an index is poison."""
    if POISON in dynamic or POISON_INDEX in (position := op.mixed("static_position", dynamic)):
        return None
    defined_if(all(0 <= at < extent for at, extent in zip(position, whole.shape, strict=False)))
    return position


@semantics("vector.extract")
def extract(op: Op, whole: Tensor, *dynamic: Value) -> Value:
    position = _position(op, whole, dynamic)
    return POISON if position is None else part_at(whole, position, op.type)


@semantics("vector.insert")
def insert(op: Op, part: Value, whole: Tensor, *dynamic: Value) -> Value:
    position = _position(op, whole, dynamic)
    return POISON if position is None else with_part(whole, position, part)


@semantics("vector.extract_strided_slice")
def extract_strided_slice(op: Op, whole: Tensor) -> Tensor:
    start = [*op["offsets"], *[0] * (len(whole.shape) - len(op["offsets"]))]
    return Tensor.by_index(op.type.shape, lambda lane: whole[shifted(start, lane)])


@semantics("vector.insert_strided_slice")
def insert_strided_slice(op: Op, part: Tensor, whole: Tensor) -> Tensor:
    return with_part(whole, op["offsets"], part)


@semantics("vector.scalable.extract")
def scalable_extract(op: Op, whole: Tensor) -> Tensor:
    start = op["pos"] * scales_of(op.type)[0]
    return Tensor.of(whole[(start + at,)] for (at,) in indices_of(op.type.shape))


@semantics("vector.scalable.insert")
def scalable_insert(op: Op, part: Tensor, whole: Tensor) -> Tensor:
    return with_part(whole, [op["pos"] * scales_of(op.operand_types[0])[0]], part)


@semantics("vector.broadcast")
def broadcast(op: Op, source: Value) -> Tensor:
    if not isinstance(op.operand_types[0], ShapedType):
        return Tensor.splat(op.type.shape, source)
    added = len(op.type.shape) - len(source.shape)

    def element_at(index: Index) -> Value:
        axes = zip(index[added:], source.shape, strict=True)
        return source[[0 if extent == 1 else at for at, extent in axes]]

    return Tensor.by_index(op.type.shape, element_at)


@semantics("vector.shuffle")
def shuffle(op: Op, first: Tensor, second: Tensor) -> Tensor:
    first, second = (one.reshaped(one.shape or (1,)) for one in (first, second))
    choices, count = op["mask"], first.shape[0]

    def element_at(index: Index) -> Value:
        row, rest = choices[index[0]], index[1:]
        if row == POISON_INDEX:
            return POISON
        return first[(row, *rest)] if row < count else second[(row - count, *rest)]

    return Tensor.by_index(op.type.shape, element_at)


@semantics("vector.interleave")
def interleave(op: Op, even: Tensor, odd: Tensor) -> Tensor:
    return Tensor.by_offset(op.type.shape, lambda at: (odd if at % 2 else even).flat[at // 2])


@semantics("vector.deinterleave")
def deinterleave(op: Op, source: Tensor) -> list[Value]:
    shape = (*source.shape[:-1], source.shape[-1] // 2)
    return [
        Tensor.by_offset(shape, lambda at: source.flat[2 * at]),
        Tensor.by_offset(shape, lambda at: source.flat[2 * at + 1]),
    ]


@semantics("vector.transpose")
def transpose(op: Op, source: Tensor) -> Tensor:
    inverse = [op["permutation"].index(axis) for axis in range(len(source.shape))]
    return Tensor.by_index(op.type.shape, lambda index: source[[index[at] for at in inverse]])


@semantics("vector.shape_cast")
def shape_cast(op: Op, source: Tensor) -> Tensor:
    return source.reshaped(op.type.shape)


@semantics("vector.bitcast")
def bitcast(op: Op, source: Tensor) -> Tensor:
    """The docs give no byte order. This is that of a little-endian target."""
    numbers = repack(source.elements, op.operand_types[0].element, op.type.element)
    return Tensor.of(numbers).reshaped(op.type.shape)


@semantics("vector.from_elements")
def from_elements(op: Op, *elements: Value) -> Tensor:
    return Tensor.of(elements).reshaped(op.type.shape)


@semantics("vector.to_elements")
def to_elements(op: Op, source: Tensor) -> list[Value]:
    defined_if(source.count == len(op.result_types))
    return source.elements


@semantics("vector.step")
def step(op: Op) -> Tensor:
    return Tensor.by_offset(op.type.shape, op.type.element.wrap)


@semantics("vector.vscale")
def vscale(op: Op) -> int:
    return VSCALE
