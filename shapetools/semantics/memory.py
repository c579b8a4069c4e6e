"""Memrefs: views of allocations, which may overlap."""

import math
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from shapetools.semantics.values import (
    MAX_EAGER,
    UNKNOWN,
    Index,
    Tensor,
    TooCostly,
    UndefinedBehaviour,
    Value,
    defined_if,
    indices_of,
    offset_of,
    spend,
)

_Place = tuple["Allocation", int]


class _Accesses(threading.local):
    """Those of the iteration of a parallel loop that is running, if one is."""

    reads: set[_Place] | None = None
    writes: dict[_Place, Value] | None = None


_accesses = _Accesses()


class Allocation:
    """`size` elements, of which those that were never written are given by `initial`."""

    def __init__(
        self,
        size: int,
        initial: Callable[[int], Value],
        kind: Literal["argument", "heap", "stack", "global", "constant"],
    ) -> None:
        self.size, self.initial, self.kind = size, initial, kind
        self.written: dict[int, Value] = {}
        self.is_freed = False
        self.is_frozen = False
        """Whether a write is undefined, since a tensor or a clone may share the memory."""
        self.was_replaced = False
        """Whether `initial` has changed, since a large part was written at once."""
        self.address = 1 << 20
        """Of an argument, a number that tells it from the other arguments."""

    @property
    def base(self) -> "Allocation":
        return self

    def places(self, address: int) -> Iterable[int]:
        """The addresses in `base` that hold this element."""
        return (address,)

    def read(self, address: int) -> Value:
        if self.is_freed or not 0 <= address < self.size:
            raise UndefinedBehaviour
        if _accesses.reads is not None:
            _accesses.reads.add((self, address))
        return self.written[address] if address in self.written else self.initial(address)

    def write(self, address: int, value: Value) -> None:
        is_writable = not (self.is_freed or self.is_frozen or self.kind == "constant")
        if not is_writable or not 0 <= address < self.size:
            raise UndefinedBehaviour
        if _accesses.writes is not None:
            _accesses.writes[self, address] = value
        self.written[address] = value

    def snapshot(self) -> Callable[[int], Value]:
        defined_if(not self.is_freed)
        spend(len(self.written) // 16)
        initial, written = self.initial, self.written.copy()
        return lambda address: written[address] if address in written else initial(address)


class Reinterpreted(Allocation):
    """The memory of another allocation, of which each `span` elements make one of another type."""

    def __init__(
        self,
        source: Allocation,
        start: int,
        span: int,
        join: Callable[[list[Value]], Value],
        split: Callable[[Value], Sequence[Value]],
    ) -> None:
        super().__init__((source.size - start) // span, self.read, source.kind)
        self._source, self._start, self._span = source, start, span
        self._join, self._split = join, split

    @property
    def base(self) -> Allocation:
        return self._source.base

    def _addresses(self, address: int) -> range:
        spend(self._span)
        return range(self._start + address * self._span, self._start + (address + 1) * self._span)

    def places(self, address: int) -> Iterable[int]:
        return [place for one in self._addresses(address) for place in self._source.places(one)]

    def read(self, address: int) -> Value:
        return self._join(list(map(self._source.read, self._addresses(address))))

    def write(self, address: int, value: Value) -> None:
        for place, part in zip(self._addresses(address), self._split(value), strict=True):
            self._source.write(place, part)

    def snapshot(self) -> Callable[[int], Value]:
        read = self._source.snapshot()
        return lambda address: self._join(list(map(read, self._addresses(address))))


def row_major_strides(shape: Sequence[int]) -> Index:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


@dataclass(slots=True, eq=False)
class Memref:
    """`memref[index]` loads or stores an element, and is undefined out of bounds."""

    allocation: Allocation
    offset: int
    shape: Index
    strides: Index

    def __post_init__(self) -> None:
        defined_if(all(0 <= extent < 1 << 63 for extent in self.shape))

    @staticmethod
    def holding(tensor: Tensor, kind: Literal["heap", "global", "constant"]) -> "Memref":
        allocation = Allocation(tensor.count, tensor.flat.__getitem__, kind)
        return Memref(allocation, 0, tensor.shape, row_major_strides(tensor.shape))

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def addresses(self) -> range:
        """From the least to the greatest."""
        if not self.count:
            return range(0)
        reaches = [(n - 1) * stride for n, stride in zip(self.shape, self.strides, strict=True)]
        least = self.offset + sum(reach for reach in reaches if reach < 0)
        return range(least, least + sum(map(abs, reaches)) + 1)

    def address_of(self, index: Sequence[int]) -> int:
        address = self.offset
        defined_if(len(index) == len(self.shape))  # Not every verifier counts the indices.
        for position, extent, stride in zip(index, self.shape, self.strides, strict=True):
            if not 0 <= position < extent:
                raise UndefinedBehaviour
            address += position * stride
        return address

    def index_of(self, address: int) -> Index | None:
        """None if no element is there. It is only right if the axes do not interleave."""
        rest, index = address - self.offset, [0] * len(self.shape)
        for axis in sorted(range(len(index)), key=lambda axis: -self.strides[axis]):
            if self.shape[axis] > 1 and self.strides[axis] > 0:
                index[axis], rest = divmod(rest, self.strides[axis])
        is_inside = all(0 <= at < extent for at, extent in zip(index, self.shape, strict=True))
        return tuple(index) if is_inside and not rest else None

    def __getitem__(self, index: Sequence[int]) -> Value:
        return self.allocation.read(self.address_of(index))

    def __setitem__(self, index: Sequence[int], value: Value) -> None:
        self.allocation.write(self.address_of(index), value)

    def contents(self) -> Tensor:
        defined_if(not self.allocation.is_freed)  # Even if it is empty.
        if self.count <= MAX_EAGER:
            return Tensor.by_index(self.shape, self.__getitem__)
        self._check_as_a_whole()
        read = self.allocation.snapshot()
        tensor = Tensor.by_index(self.shape, lambda index: read(self.address_of(index)))
        written = map(self.index_of, list(self.allocation.written)[-MAX_EAGER:])
        return tensor.hinting([offset_of(one, self.shape) for one in written if one is not None])

    def assign(self, tensor: Tensor) -> None:
        defined_if(tensor.shape == self.shape)
        allocation = self.allocation
        if self.count <= MAX_EAGER or allocation.base is not allocation or not self._is_nested():
            for index, element in zip(indices_of(self.shape), tensor.elements, strict=True):
                self[index] = element
            return
        self._check_as_a_whole()
        defined_if(allocation.kind != "constant")
        old = allocation.snapshot()

        def new(address: int) -> Value:
            index = self.index_of(address)
            return old(address) if index is None else tensor[index]

        allocation.initial, allocation.written, allocation.was_replaced = new, {}, True
        first = (0,) * len(self.shape)
        self[first] = tensor[first]  # So that a sample has an element of this view.

    def _is_nested(self) -> bool:
        reach = 0
        for stride, extent in sorted(zip(self.strides, self.shape, strict=True)):
            if extent > 1 and stride <= reach:
                return False
            reach += stride * (extent - 1)
        return True

    def _check_as_a_whole(self) -> None:
        if _accesses.reads is not None:  # A race would go unnoticed.
            raise TooCostly
        defined_if(self.addresses.start >= 0 and self.addresses.stop <= self.allocation.size)


def is_same_view(first: Memref, second: Memref) -> bool:
    one, other = ((m.allocation, m.offset, m.shape) for m in (first, second))
    axes = zip(first.shape, first.strides, second.strides, strict=False)
    return one == other and all(extent == 1 or a == b for extent, a, b in axes)


def overlap(first: Memref, second: Memref) -> bool:
    if first.allocation.base is not second.allocation.base or not first.count or not second.count:
        return False
    if first.allocation is not second.allocation:
        return not _places(first).isdisjoint(_places(second))
    one, other = first.addresses, second.addresses
    if one.stop <= other.start or other.stop <= one.start:
        return False
    return is_same_view(first, second) or not _addresses(first).isdisjoint(_addresses(second))


def _addresses(memref: Memref) -> set[int]:
    return set(map(memref.address_of, indices_of(memref.shape)))


def _places(memref: Memref) -> set[int]:
    return {place for one in _addresses(memref) for place in memref.allocation.places(one)}


def in_parallel(iterations: Iterable[Index], run: Callable[[Index], object]) -> None:
    """Runs each iteration. It is undefined if one writes what another reads or writes differently.

    An atomic update is made with `atomically`.
    """
    outer = _accesses.reads, _accesses.writes
    reads: set[_Place] = set()
    writes: dict[_Place, Value] = {}
    try:
        for iteration in iterations:
            read, written = _accesses.reads, _accesses.writes = set[_Place](), dict[_Place, Value]()
            run(iteration)
            defined_if(reads.isdisjoint(written) and not any(place in writes for place in read))
            for place, value in written.items():
                defined_if(writes.setdefault(place, value) in (value,))
            reads |= read
    finally:
        _accesses.reads, _accesses.writes = outer
    if _accesses.reads is not None and _accesses.writes is not None:
        _accesses.reads |= reads
        _accesses.writes |= writes


def forget_accesses() -> None:
    """What the running iteration of a parallel loop has done so far races with nothing."""
    if _accesses.reads is not None and _accesses.writes is not None:
        _accesses.reads.clear()
        _accesses.writes.clear()


def atomically(memref: Memref, index: Sequence[int], update: Callable[[Value], Value]) -> Value:
    """Gives the old element, which in a parallel loop depends on the order."""
    outer = _accesses.reads, _accesses.writes
    _accesses.reads = _accesses.writes = None
    try:
        old = memref[index]
        memref[index] = update(old)
    finally:
        _accesses.reads, _accesses.writes = outer
    return old if _accesses.reads is None else UNKNOWN
