"""Chooses what to call a program with. The same text always gets the same inputs."""

import math
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from random import Random

from shapetools.check.numbers import EXTENTS, some_float, some_integer, some_shape
from shapetools.semantics.floats import FloatType
from shapetools.semantics.memory import Allocation, Memref
from shapetools.semantics.types import (
    I32,
    SHAPE,
    SIZE,
    VALUE_SHAPE,
    WITNESS,
    ComplexType,
    IntegerType,
    Opaque,
    ShapedType,
    StructType,
    Type,
    element_of,
)
from shapetools.semantics.values import (
    ERROR,
    POISON,
    Complex,
    Index,
    Special,
    Struct,
    Tensor,
    Value,
)

Arguments = list[Value]
"""Never run on: a call gets `fresh` copies of the buffers."""

_SHAPES = re.compile(r"\[[\d, ]+\]|<(?:\d{1,3}x)+")
_NUMBERS = re.compile(r"(?:constant|const_size|dense<) ?(-?\d+)\b")
_CONSTANTS = re.compile(r"(?:constant|dense<)[ (]?(-?\d{1,40}(?:\.\d+(?:[eE][+-]\d+)?)?)\b")
_WIDTHS = re.compile(r"(?:\b|x)[su]?i(\d{1,3})\b")
_MAX_DRAWN = 24
"""A larger tensor repeats its elements, so that making it costs nothing."""
# For each call in turn, the chance that a number is at an edge of its type.
_HOSTILITY = 0.0, 0.3, 0.0, 0.8, 0.15, 0.3, 0.5
_SPECIAL_CALL = 4
# In each `_SPECIAL_CALL`, most floats are one of these.
_SPECIAL_FLOATS = -0.0, 0.0, -math.inf, math.inf, math.nan
_POISON_EVERY, _ALIAS_EVERY = 6, 3


class Inputs:
    def __init__(self, text: str, types: Sequence[Type]) -> None:
        self._rng, self._types, self._count = Random(zlib.crc32(text.encode())), types, 0
        # Extents and constants that the program names, since an input must often match them.
        self._shapes = [list(map(int, re.findall(r"\d+", one))) for one in _SHAPES.findall(text)]
        self._constants = list(map(int, _NUMBERS.findall(text)))
        self._widths = sorted({int(one) for one in _WIDTHS.findall(text)} - {0, 1})
        self._may_alias = "noalias" not in text
        self._start_call()

    def _start_call(self) -> None:
        """Most arguments of one call have nearly the same shape, so that they fit."""
        rng, shapes = self._rng, self._shapes
        self._hostility = _HOSTILITY[self._count % len(_HOSTILITY)]
        self._numbers = list(self._constants)
        turn, position = divmod(self._count, len(_HOSTILITY))
        is_special = position == _SPECIAL_CALL
        specials = rng.sample(_SPECIAL_FLOATS, 1) if turn == 0 else _SPECIAL_FLOATS
        self._special: float | None = specials[turn % len(specials)] if is_special else None
        self._special_integer: int | None = None
        self._base_shape = rng.choice(shapes) if shapes and rng.random() < 0.5 else some_shape(rng)
        self._deviation = rng.choice([0, 0.1, 0.4, 1])
        if not self._hostility and rng.random() < 0.5:  # As a model is meant to be called.
            self._base_shape, self._deviation = [rng.choice([2, 3, 4])] * 6, -1
        # Only then are many offsets, sizes and strides likely to fit all at once.
        self._has_small_indices = self._deviation < 0 and rng.random() < 0.5

    def draw(self) -> Arguments:
        self._start_call()
        self._count += 1
        arguments = [self._value(type) for type in self._types]
        if self._may_alias and self._count % _ALIAS_EVERY == 0:
            self._alias(arguments)
        if arguments and self._count % _POISON_EVERY == 5:
            at = self._rng.randrange(len(arguments))
            arguments[at] = self._poisoned(arguments[at], self._types[at])
        return arguments

    def with_numbers(self, numbers: Sequence[float]) -> Arguments:
        """Most of the numbers in the arguments are these, or next to one."""
        self._start_call()
        self._special = self._rng.choice(numbers)
        self._special_integer = int(self._special) if math.isfinite(self._special) else None
        return [self._value(type) for type in self._types]

    def near(self, arguments: Arguments) -> Arguments:
        """With one argument, or two, drawn again."""
        rng, changed = self._rng, list(arguments)
        self._numbers += [
            n for one in arguments if isinstance(one, Tensor | Memref) for n in one.shape
        ]
        for at in rng.choices(range(len(changed)), k=rng.choice([1, 1, 2])):
            type, self._hostility = self._types[at], 0
            is_small = isinstance(type, IntegerType) and rng.random() < 0.5
            if isinstance(type, ShapedType) and rng.random() < 0.5:
                self._base_shape, self._deviation = rng.choices([*self._numbers, 4, 8, 16], k=6), 0
            changed[at] = type.wrap(rng.choice([0, 0, 1])) if is_small else self._value(type)
        return changed

    def _alias(self, arguments: Arguments) -> None:
        buffers = [at for at, one in enumerate(arguments) if isinstance(one, Memref)]
        pairs = [
            (first, second)
            for first in buffers
            for second in buffers
            if first < second and self._types[first].element is self._types[second].element
        ]
        if pairs:
            first, second = self._rng.choice(pairs)
            shared = arguments[first].allocation
            shared.size = max(shared.size, arguments[second].allocation.size)
            arguments[second] = replace(arguments[second], allocation=shared)

    def _poisoned(self, value: Value, type: Type) -> Value:
        if isinstance(value, Tensor) and value.count and isinstance(type, ShapedType):
            return value.updated({tuple(map(self._rng.randrange, value.shape)): POISON})
        return POISON if isinstance(type, IntegerType | FloatType | ComplexType) else value

    def _value(self, type: Type) -> Value:
        rng = self._rng
        if isinstance(type, ShapedType):
            return self._shaped(type)
        if type.name in (SHAPE, SIZE, VALUE_SHAPE) and rng.random() < 0.12:
            return ERROR
        if type.name == SHAPE:
            return tuple(self._shape())
        if type.name == SIZE:
            return rng.choice([*EXTENTS, *self._base_shape])
        if type.name == WITNESS:
            return rng.random() < 0.8
        if type.name == VALUE_SHAPE:
            shape = self._shape()
            return Tensor.by_offset(shape, self._elements(math.prod(shape), I32))
        return self._number(type)

    def _shaped(self, type: ShapedType) -> Value:
        rng, element, static = self._rng, type.element, type.shape
        may_be_extents = (
            isinstance(element, IntegerType) and element.width > 1 and type.kind == "tensor"
        )
        if may_be_extents and static is not None and len(static) == 1 and (static[0] or 0) <= 8:  # noqa: SIM102
            if rng.random() < (0.8 if element.name == "index" else 0.5):
                return Tensor.of(map(element.wrap, self._shape(static[0])))
        shape = (
            static
            if type.is_static
            else tuple(self._shape(None if static is None else len(static)))
        )
        if static is not None and not type.is_static:
            shape = tuple(
                new if old is None else old for old, new in zip(static, shape, strict=True)
            )
        element_at = self._elements(math.prod(shape), element)
        if type.kind != "memref":
            return Tensor.by_offset(shape, element_at)
        memref = type.allocate(shape, element_at, "argument")
        if type.strides is not None and rng.random() < 0.6:  # A view into a larger buffer.
            padded = type.allocate(
                tuple(n + rng.randrange(3) for n in shape), element_at, "argument"
            )
            step = rng.choice([1, 1, 2]) if not any(type.strides) else 1
            offset = rng.randrange(4) if type.offset is None else type.offset
            memref = Memref(
                padded.allocation, offset, shape, tuple(n * step for n in padded.strides)
            )
            memref.allocation.size = memref.addresses.stop
        memref.allocation.address += rng.getrandbits(16) << 32
        return memref

    def _shape(self, rank: int | None = None) -> list[int]:
        rng, shape = self._rng, self._base_shape
        if self._deviation < 0:
            return (shape[:1] * 64)[: 2 if rank is None else rank]
        if rng.random() < self._deviation / 2:
            shape = rng.choice([shape[1:], [1, *shape], shape[::-1], some_shape(rng)])
        if rank is not None and len(shape) > rank > 0 and rng.random() < 0.7:
            # Collapse, and keep the element count.
            shape = [math.prod(shape[: len(shape) - rank + 1]), *shape[len(shape) - rank + 1 :]]
        shape = shape if rank is None else ([1] * rank + shape)[len(shape) :]
        return [
            rng.choice(EXTENTS) if rng.random() < self._deviation / 2 else min(abs(one), 1 << 30)
            for one in shape
        ]

    def _elements(self, count: int, type: Type) -> Callable[[int], Value]:
        """By offset."""
        rng, choice = self._rng, self._rng.random()
        if (self._special if isinstance(type, FloatType) else self._special_integer) is not None:
            choice *= 0.2
        if (
            isinstance(type, IntegerType | FloatType)
            and type.width > 1
            and choice > 0.3 + self._hostility
        ):
            # Distinct elements reveal a wrong order.
            period = 11 if count <= 8 else 251 if type.width > 8 else 23
            first, step = rng.randrange(period), rng.randrange(1, period)
            if isinstance(type, IntegerType):
                return lambda offset: type.wrap((first + step * offset) % period + 1)
            if type.has_infinity:
                scale = 2 if count <= 8 else 64
                return lambda offset: type.round(
                    ((first + step * offset) % period - period // 3) / scale
                )
        drawn = [
            self._number(type) for _ in range(1 if choice < 0.12 else min(count, _MAX_DRAWN) or 1)
        ]
        return lambda offset: drawn[(offset + offset // _MAX_DRAWN) % len(drawn)]

    def _number(self, type: Type) -> Value:
        rng = self._rng
        if isinstance(type, FloatType):
            if self._special is not None and type.has_infinity and rng.random() < 0.85:
                return type.round(self._special)
            return some_float(type, rng, self._hostility)
        if isinstance(type, ComplexType):
            return Complex(self._number(type.part), self._number(type.part))
        if isinstance(type, ShapedType):
            return self._shaped(type)
        if isinstance(type, StructType):
            return Struct([self._number(field) for field in type.fields])
        if not isinstance(type, IntegerType):
            return Opaque(type.name, rng.getrandbits(32))
        choice = rng.random()
        if type.width == 1:
            return type.wrap(choice < 0.5)
        if self._has_small_indices and type.name == "index" and choice < 0.9:
            return rng.choice([0, 1, 1, 1, 2])
        if self._special_integer is not None and choice < 0.7:
            return type.wrap(self._special_integer + rng.choice([0, 0, 0, 1, -1]))
        narrower = [one for one in self._widths if one < type.width]
        if narrower and rng.random() < self._hostility / 2:  # At an edge of a type that it meets.
            edge = rng.choice([1, 1, -1]) << rng.choice(narrower) - rng.randrange(2)
            number = edge + rng.choice([-1, -1, 0, 0, 1, -2])
        elif choice < 0.3:
            near = [*self._numbers, *self._base_shape, len(self._base_shape)]
            number = rng.choice(near) + rng.choice([0, 0, 0, 1, -1])
        elif choice < 0.45 and type.name != "index":
            number = rng.randint(-99, 99) if choice < 0.4 else rng.getrandbits(type.width)
        else:
            number = some_integer(type, rng, self._hostility)
        self._numbers.append(number)
        return type.wrap(number)


def numbers_in(text: str) -> list[float]:
    """Its constants, but for those that are drawn anyway."""
    found = (float(one) if "." in one else int(one) for one in _CONSTANTS.findall(text))
    return sorted({one for one in found if abs(one) > 8 or one % 0.5})


def fresh(arguments: Arguments) -> list[Value]:
    copies: dict[Allocation, Allocation] = {}

    def copy(memref: Memref) -> Memref:
        old = memref.allocation
        if old not in copies:
            copies[old] = Allocation(
                old.size, old.snapshot() if old.written else old.initial, old.kind
            )
            copies[old].address = old.address
        return Memref(copies[old], memref.offset, memref.shape, memref.strides)

    return [copy(one) if isinstance(one, Memref) else one for one in arguments]


def has_poison(arguments: Arguments) -> bool:
    def elements(tensor: Tensor) -> Sequence[Value]:
        return (
            tensor.flat
            if isinstance(tensor.flat, list)
            else [tensor.flat[at] for at in tensor.hints]
        )

    return any(
        POISON in elements(one) if isinstance(one, Tensor) else one is POISON for one in arguments
    )


def aliases_in(arguments: Arguments) -> tuple[int, int] | None:
    first_use: dict[Allocation, int] = {}
    for at, one in enumerate(arguments):
        if isinstance(one, Memref) and first_use.setdefault(one.allocation, at) != at:
            return first_use[one.allocation], at
    return None


def simpler_than(value: Value, type: Type) -> Iterator[Value]:
    """Values to try in its place, the plainest first."""
    scalar = element_of(type)
    if not isinstance(scalar, IntegerType | FloatType) or not scalar.width:
        return
    make = scalar.wrap if isinstance(scalar, IntegerType) else scalar.round
    if isinstance(value, Memref):
        if type.strides is None:
            yield type.allocate(value.shape, lambda address: make(address + 1), "argument")
    elif isinstance(value, Tensor):
        for shape in _smaller_shapes(value.shape, type):
            yield Tensor.by_offset(shape, lambda offset: make(offset + 1))
    else:
        for number in map(make, (0, 1, -1, 2, -2, 3, -3, 4, 5, 8)):
            if not isinstance(value, Special) and repr(number) == repr(value):
                return
            yield number


def _smaller_shapes(shape: Index, type: ShapedType) -> list[Index]:
    static = type.shape or [None] * len(shape)
    limited = (
        tuple(
            min(new, limit) if old is None else old for old, new in zip(static, shape, strict=True)
        )
        for limit in (1, 2, 3)
    )
    return list(dict.fromkeys([*limited, shape]))
