"""`vector.type_cast`, which moves the boundary between a memref's axes and its element's."""

import math
from collections.abc import Callable, Iterable, Sequence

from shapetools.semantics.memory import Allocation, Memref, Reinterpreted, row_major_strides
from shapetools.semantics.ops import Op, semantics
from shapetools.semantics.types import ShapedType, Type
from shapetools.semantics.values import NoSemantics, Tensor, Value, spend


def _count(element: Type) -> int:
    return math.prod(getattr(element, "shape", ()))


def _numbers(value: Value, element: Type) -> list[Value]:
    return list(value.elements) if isinstance(element, ShapedType) else [value]


def _element(numbers: list[Value], element: Type) -> Value:
    return Tensor(element.shape, numbers) if isinstance(element, ShapedType) else numbers[0]


class _Divided(Allocation):
    """The memory of another allocation, each of whose vectors makes several elements."""

    def __init__(self, source: Allocation, whole: Type, part: Type) -> None:
        self._source, self._whole, self._part = source, whole, part
        self._parts = _count(whole) // _count(part)
        super().__init__(source.size * self._parts, self.read, source.kind)

    @property
    def base(self) -> Allocation:
        return self._source.base

    def places(self, address: int) -> Iterable[int]:
        raise NoSemantics("the overlap of a part of a vector with another buffer")

    def _locate(self, address: int) -> tuple[int, slice]:
        outer, inner = divmod(address, self._parts)
        count = _count(self._part)
        return outer, slice(inner * count, (inner + 1) * count)

    def _read(self, read: Callable[[int], Value], address: int) -> Value:
        outer, lanes = self._locate(address)
        return _element(_numbers(read(outer), self._whole)[lanes], self._part)

    def read(self, address: int) -> Value:
        return self._read(self._source.read, address)

    def write(self, address: int, value: Value) -> None:
        outer, lanes = self._locate(address)
        numbers = _numbers(self._source.read(outer), self._whole)
        spend(len(numbers) // 16)
        numbers[lanes] = _numbers(value, self._part)
        self._source.write(outer, _element(numbers, self._whole))

    def snapshot(self) -> Callable[[int], Value]:
        read = self._source.snapshot()
        return lambda address: self._read(read, address)


@semantics("vector.type_cast")
def type_cast(op: Op, source: Memref) -> Memref:
    old, new, shape = op.operand_types[0].element, op.type.element, op.type.shape
    if (
        not op.type.is_static
        or not source.count
        or max(_count(old), _count(new)) % min(_count(old), _count(new))
    ):
        raise NoSemantics(f"a vector.type_cast to {op.type.name}")
    size = _count(old)

    def join(parts: list[Value]) -> Value:
        return _element([number for part in parts for number in _numbers(part, old)], new)

    def split(value: Value) -> Sequence[Value]:
        numbers = _numbers(value, new)
        return [_element(numbers[at : at + size], old) for at in range(0, len(numbers), size)]

    if _count(new) < size:
        memory: Allocation = _Divided(source.allocation, old, new)
    else:
        memory = Reinterpreted(source.allocation, 0, _count(new) // size, join, split)
    return Memref(memory, 0, shape, row_major_strides(shape))
