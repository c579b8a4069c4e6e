"""An operand of a contraction as flat memory, in which each loop moves by a stride."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mlir import ir
from mlir.dialects import memref

from shapetools.runtime.cpu.contractions import terms_of
from shapetools.runtime.extents import (
    Condition,
    Index,
    add,
    any_of,
    at_least,
    divide,
    equal,
    maximum,
    minimum,
    multiply,
    remainder,
    select,
    subtract,
    value_of,
)


class Strided(NamedTuple):
    start: Index
    strides: list[Index]
    lengths: Sequence[Index]
    """Both have an entry for each loop of the op."""

    def offset(self, loops: Sequence[int], position: Index) -> Index:
        """How far the iteration of that number, in a nest of `loops`, is from the first one."""
        total: Index = 0
        for loop in reversed(loops[1:]):
            length = self.lengths[loop]
            total = add(total, multiply(remainder(position, length), self.strides[loop]))
            position = divide(position, length)
        return add(total, multiply(position, self.strides[loops[0]])) if loops else 0

    def adjacent(self, loops: Sequence[int]) -> Index:
        """How many iterations in a row, in a nest of `loops`, access adjacent elements."""
        count: Index = 1
        goes_on: Condition = True
        for loop in reversed(loops):
            goes_on = select(goes_on, equal(self.strides[loop], count), False)
            count = select(goes_on, multiply(count, self.lengths[loop]), count)
        return count

    def span(self) -> tuple[Index, Index]:
        """The lowest offset that is accessed, and the one after the highest."""
        pairs = zip(self.lengths, self.strides, strict=True)
        moves = [multiply(maximum(subtract(length, 1), 0), stride) for length, stride in pairs]
        lowest = _total(self.start, (minimum(one, 0) for one in moves))
        return lowest, _total(add(self.start, 1), (maximum(one, 0) for one in moves))


def has_strides(buffer: ir.Value) -> bool:
    layout = buffer.type.layout
    identity = ir.AffineMapAttr.get(ir.AffineMap.get_identity(buffer.type.rank))
    return bool(isinstance(layout, ir.StridedLayoutAttr) or layout == identity)


def strided(buffer: ir.Value, indexing: ir.AffineMap, lengths: Sequence[Index]) -> Strided:
    """It builds no op if the layout is static."""
    rank, unknown = buffer.type.rank, ir.ShapedType.get_dynamic_stride_or_offset()
    of_axes, start = buffer.type.get_strides_and_offset()
    if unknown in (start, *of_axes):
        _, offset, *rest = memref.ExtractStridedMetadataOp(buffer).results
        pairs = zip((start, *of_axes), (offset, *rest[rank:]), strict=True)
        start, *of_axes = (value if number == unknown else number for number, value in pairs)
    strides: list[Index] = [0] * len(lengths)
    for index, stride in zip(indexing.results, of_axes, strict=True):
        for loop, factor in terms_of(index) or ():
            if loop is None:
                start = add(start, multiply(stride, factor))
            else:
                strides[loop] = add(strides[loop], multiply(stride, factor))
    return Strided(start, strides, lengths)


def flat(buffer: ir.Value, size: Index) -> ir.Value:
    """The memory that `buffer` lies in, from its beginning."""
    unknown, type = ir.ShapedType.get_dynamic_size(), buffer.type
    line = ir.MemRefType.get([unknown], type.element_type, memory_space=type.memory_space)
    return memref.reinterpret_cast(line, buffer, [], [value_of(size)], [], [0], [unknown], [1])


def are_apart(first: tuple[ir.Value, Strided], second: tuple[ir.Value, Strided]) -> Condition:
    """Whether all that is accessed of one buffer lies before all that is of the other."""

    def addresses(buffer: ir.Value, access: Strided) -> list[Index]:
        base = memref.extract_aligned_pointer_as_index(buffer)
        item = buffer.type.element_type.width // 8
        return [add(base, multiply(offset, item)) for offset in access.span()]

    (start, end), (other_start, other_end) = addresses(*first), addresses(*second)
    return any_of([at_least(start, other_end), at_least(other_start, end)])


def _total(first: Index, others: Iterable[Index]) -> Index:
    for other in others:
        first = add(first, other)
    return first
