"""The values of the interpreter, and how a type holds them.

An integer is an `int` in its type's signed range (so a true `i1` is -1), a `!shape.shape` is a
tuple, a witness is a `bool`, a tensor, vector or `!shape.value_shape` is a `Tensor`, and a memref
is a `Buffer`.
"""

import enum
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from mlir import ir

from shapetools.rewrite.shape_types import ShapeType, SizeType, ValueShapeType, WitnessType

SHAPE, SIZE, VALUE_SHAPE = "!shape.shape", "!shape.size", "!shape.value_shape"
MAX_ELEMENTS = 4096

OpSemantics = Callable[..., Any]
"""Takes the op and the values of its operands, and gives the result, or a list of several."""
ScalarFunction = Callable[..., Any]
"""Computes one element of an elementwise op's result."""


class UndefinedBehaviour(Exception):
    """An executed op has no documented result."""


class Trap(UndefinedBehaviour):
    """Undefined behaviour of an op that must not be run speculatively."""


class AssertionFailed(Exception):
    """A constraint or an assertion does not hold."""


class TooCostly(Exception):
    """The call would take too long on this input."""


class Special(enum.Enum):
    ERROR = "error"
    """The invalid shape, size or value-shape pair."""
    POISON = "poison"
    """Harmless until it is used, as constants are hoisted above the checks that guard them."""


ERROR, POISON = Special.ERROR, Special.POISON


@dataclass
class Tensor:
    shape: tuple[int, ...]
    stored: tuple[Any, ...]
    """Row-major. A single entry stands for every element, so huge splats cost nothing."""

    @classmethod
    def of(cls, elements: Sequence[Any]) -> "Tensor":
        return cls((len(elements),), tuple(elements))

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def elements(self) -> tuple[Any, ...]:
        if len(self.stored) != 1:
            return self.stored
        return self.stored * within_limit(self.count)

    def at(self, offset: int) -> Any:
        return self.stored[0 if len(self.stored) == 1 else offset]


class Buffer(Tensor):
    """A memref, which is the only mutable value."""

    is_freed = False

    def write(self, elements: Sequence[Any]) -> None:
        defined_if(not self.is_freed)
        self.stored = tuple(elements)


def within_limit(count: int) -> int:
    if count > MAX_ELEMENTS:
        raise TooCostly
    return count


def defined_if(condition: object) -> None:
    if not condition:
        raise UndefinedBehaviour


def extents(value: Any) -> Any:
    """Reads a shape or an extent tensor as a tuple, or as ERROR."""
    if not isinstance(value, Tensor):
        return value
    defined_if(all(extent is not POISON and extent >= 0 for extent in value.elements))
    return value.elements


def element_type(type: ir.Type) -> ir.Type:
    return type.element_type if isinstance(type, ir.ShapedType) else type


def bit_width(type: ir.Type) -> int:
    scalar = element_type(type)
    return 64 if isinstance(scalar, ir.IndexType) else int(scalar.width)


# The bits of the significand, and the greatest exponent.
_FLOATS = {
    ir.F16Type: (11, 15),
    ir.BF16Type: (8, 127),
    ir.F32Type: (24, 127),
    ir.F64Type: (53, 1023),
}


def precision_of(type: ir.Type) -> int:
    scalar = element_type(type)
    if scalar.__class__ not in _FLOATS:
        raise NotImplementedError(f"no meaning is defined for {scalar}")
    return _FLOATS[scalar.__class__][0]


def _rounded(number: float, bits: int, greatest: int) -> float:
    """Rounds to nearest in one step, so an integer is not rounded to a double first."""
    if isinstance(number, float) and (bits == 53 or not math.isfinite(number) or not number):
        return number
    exponent = number.bit_length() if isinstance(number, int) else math.frexp(number)[1]
    unit = Fraction(2) ** (max(exponent, 2 - greatest) - bits)
    result = round(Fraction(number) / unit) * unit
    magnitude = math.inf if abs(result) >= 2 ** (greatest + 1) else float(abs(result))
    return -magnitude if number < 0 else magnitude


def wrap(number: Any, type: ir.Type) -> Any:
    """Brings a number into the range or the precision of a scalar type."""
    if type.__class__ in _FLOATS:
        return POISON if number is POISON else _rounded(number, *_FLOATS[type.__class__])
    if isinstance(type, ir.ComplexType) and type.element_type.__class__ in _FLOATS:
        if number is POISON:
            return POISON
        parts = complex(number).real, complex(number).imag
        return complex(*(wrap(part, type.element_type) for part in parts))
    if not isinstance(type, ir.IndexType | ir.IntegerType) or not bit_width(type):
        raise NotImplementedError(f"no meaning is defined for {type}")
    if number is POISON:
        return POISON
    modulus = 1 << bit_width(type)
    if isinstance(type, ir.IntegerType) and type.is_unsigned:
        return number % modulus
    return (number + modulus // 2) % modulus - modulus // 2


def has_shape(type: ir.ShapedType, shape: Sequence[int]) -> bool:
    if not type.has_rank:
        return True
    return type.rank == len(shape) and all(
        size < 0 or size == extent for size, extent in zip(type.shape, shape, strict=True)
    )


def _are_extents(numbers: Sequence[int]) -> bool:
    return all(0 <= number < 1 << 63 for number in numbers)


def fit(value: Any, type: ir.Type) -> Any:
    """Stores a value in a type. It is undefined behaviour if the type cannot hold it."""
    if value is POISON:
        return value
    if isinstance(type, ir.ShapedType):
        if isinstance(type, ir.VectorType) and type.scalable:
            raise NotImplementedError(f"no meaning is defined for {type}")
        defined_if(value is not ERROR)
        tensor = Tensor.of(value) if isinstance(value, tuple) else value
        defined_if(_are_extents(tensor.shape) and has_shape(type, tensor.shape))
        is_memref = isinstance(type, ir.MemRefType | ir.UnrankedMemRefType)
        if is_memref and isinstance(tensor, Buffer):
            return tensor
        scalar, kind = type.element_type, Buffer if is_memref else Tensor
        return kind(tensor.shape, tuple(wrap(element, scalar) for element in tensor.stored))
    if isinstance(type, ir.IndexType | ir.IntegerType | ir.FloatType | ir.ComplexType):
        defined_if(value is not ERROR)
    elif isinstance(type, SizeType):
        defined_if(value is ERROR or 0 <= value < 1 << 63)
        return value
    elif isinstance(type, ShapeType):
        defined_if(value is ERROR or _are_extents(value))
        return value
    elif isinstance(type, WitnessType | ValueShapeType | ir.FunctionType):
        return value
    return wrap(value, type)
