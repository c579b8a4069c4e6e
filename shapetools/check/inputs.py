"""Chooses what to call a program with. The same text always gets the same inputs."""

import math
import re
import zlib
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from mlir import ir

from shapetools.check.constants import EXTENTS, FLOATS, some_integer, some_shape
from shapetools.rewrite.shape_types import ShapeType, SizeType, ValueShapeType, WitnessType
from shapetools.semantics.values import ERROR, Tensor, bit_width, fit, within_limit


def inputs_for(text: str, types: Sequence[ir.Type]) -> Iterator[list[Any]]:
    """Yields argument lists without end, or a single one if there are no arguments."""
    rng = Random(zlib.crc32(text.encode()))
    # Extents and constants that the program names, since an input must often match them.
    shapes = [
        [int(number) for number in re.findall(r"\d+", found)]
        for found in re.findall(r"\[[\d, ]+\]|<(?:\d{1,3}x)+", text)
    ]
    numbers = [
        int(found) for found in re.findall(r"(?:constant|const_size|dense<) ?(-?\d+)\b", text)
    ]
    while True:
        chooser = _Chooser(rng, shapes, numbers)
        yield [fit(chooser.value(type), type) for type in types]
        if not types:
            return


class _Chooser:
    """Chooses the arguments of one call. Most have nearly the same shape, so that they fit."""

    def __init__(self, rng: Random, shapes: list[list[int]], numbers: list[int]) -> None:
        self._rng, self._numbers = rng, list(numbers)
        self._base_shape = rng.choice(shapes) if shapes and rng.random() < 0.5 else some_shape(rng)
        self._deviation = rng.choice([0, 0.1, 0.4, 1])

    def value(self, type: ir.Type) -> Any:
        rng = self._rng
        if isinstance(type, ShapeType | SizeType | ValueShapeType) and rng.random() < 0.12:
            return ERROR
        if isinstance(type, ShapeType):
            return tuple(self._shape())
        if isinstance(type, SizeType):
            return rng.choice([*EXTENTS, *self._base_shape])
        if isinstance(type, WitnessType):
            return rng.random() < 0.8
        if isinstance(type, ValueShapeType):
            return self._tensor(self._shape(), ir.IntegerType.get_signless(32))
        if not isinstance(type, ir.ShapedType):
            return self._number(type)
        is_integer = isinstance(type.element_type, ir.IndexType | ir.IntegerType)
        if (
            is_integer
            and type.has_rank
            and type.rank == 1
            and bit_width(type) > 1
            and rng.random() < 0.8
        ):
            return Tensor.of(
                self._shape(within_limit(type.shape[0]) if type.has_static_shape else None)
            )
        shape = self._shape(type.rank if type.has_rank else None)
        fixed = type.shape if type.has_rank else shape
        sizes = [one if size < 0 else size for one, size in zip(shape, fixed, strict=True)]
        return self._tensor(sizes, type.element_type)

    def _shape(self, rank: int | None = None) -> list[int]:
        rng, shape = self._rng, self._base_shape
        if rng.random() < self._deviation / 2:
            shape = rng.choice([shape[1:], [1, *shape], shape[::-1], some_shape(rng)])
        if rank is not None and len(shape) > rank > 0:  # Collapse, and keep the element count.
            shape = [math.prod(shape[: len(shape) - rank + 1]), *shape[len(shape) - rank + 1 :]]
        shape = shape if rank is None else ([1] * rank + shape)[len(shape) :]
        return [rng.choice(EXTENTS) if rng.random() < self._deviation / 2 else one for one in shape]

    def _tensor(self, shape: list[int], element: ir.Type) -> Tensor:
        count = math.prod(shape)
        if count > 256 or not count:
            return Tensor(tuple(shape), (self._number(element),))
        if self._rng.random() < 0.5:  # Distinct elements reveal a wrong order.
            return Tensor(tuple(shape), tuple(self._rng.sample(range(1, 2 * count + 9), count)))
        return Tensor(tuple(shape), tuple(self._number(element) for _ in range(count)))

    def _number(self, type: ir.Type) -> Any:
        rng = self._rng
        if isinstance(type, ir.FloatType):
            return rng.choice(FLOATS) if rng.random() < 0.5 else round(rng.uniform(-8, 8), 2)
        if isinstance(type, ir.ComplexType):
            return complex(*(round(rng.uniform(-8, 8), rng.randrange(2)) for _ in range(2)))
        if not isinstance(type, ir.IndexType | ir.IntegerType) or not bit_width(type):
            raise NotImplementedError(f"there are no inputs of type {type}")
        near = [*self._numbers, *self._base_shape, len(self._base_shape)]
        if not isinstance(type, ir.IndexType) and rng.random() < 0.3:
            number = rng.choice([rng.randint(-9, 9), rng.getrandbits(bit_width(type))])
        elif rng.random() < 0.35:
            number = rng.choice(near) + rng.choice([0, 0, 0, 1, -1])
        else:
            number = some_integer(bit_width(type), rng)
        self._numbers.append(number)
        return number
