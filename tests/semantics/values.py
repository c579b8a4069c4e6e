"""Run-time values of the reference interpreter, and their JSON form.

An integer is an `int` in its type's signed range (so a true `i1` is -1), a `!shape.shape` is a
tuple, a witness is a `bool`, and a tensor, memref, vector or `!shape.value_shape` is a `Tensor`.
"""

import ctypes
import enum
import math
from dataclasses import dataclass

from mlir import ir

SHAPE, SIZE, VALUE_SHAPE = "!shape.shape", "!shape.size", "!shape.value_shape"
MOST_ELEMENTS_LISTED = 4096


class UndefinedBehaviour(Exception):
    """An executed op has no documented result."""


class AssertionFailed(Exception):
    """A constraint or an assertion does not hold."""


class Special(enum.Enum):
    ERROR = "the invalid shape, size or value-shape pair"
    # Harmless until used, since the canonicalizer hoists constants above the checks guarding them.
    POISON = "an undefined value"


ERROR, POISON = Special.ERROR, Special.POISON


@dataclass(frozen=True)
class Tensor:
    shape: tuple
    # Row-major. A single entry stands for every element, so huge splats cost nothing.
    stored: tuple

    @classmethod
    def of(cls, elements):
        return cls((len(elements),), tuple(elements))

    @property
    def count(self):
        return math.prod(self.shape)

    @property
    def elements(self):
        return self.stored * self.count if len(self.stored) == 1 else self.stored

    def at(self, offset):
        return self.stored[0 if len(self.stored) == 1 else offset]


def defined_if(condition):
    if not condition:
        raise UndefinedBehaviour


def extents(value):
    """Reads a shape or an extent tensor as a tuple, or as ERROR."""
    if not isinstance(value, Tensor):
        return value
    defined_if(all(extent is not POISON and extent >= 0 for extent in value.elements))
    return value.elements


def element_type(type_):
    return type_.element_type if isinstance(type_, ir.ShapedType) else type_


def bit_width(type_):
    scalar = element_type(type_)
    return 64 if isinstance(scalar, ir.IndexType) else scalar.width


def wrap(number, type_):
    """Brings a number into the range or the precision of a scalar type."""
    if number is POISON:
        return POISON
    if isinstance(type_, ir.FloatType):
        return ctypes.c_float(number).value if type_.width == 32 else float(number)
    modulus = 1 << bit_width(type_)
    if isinstance(type_, ir.IntegerType) and type_.is_unsigned:
        return number % modulus
    return (number + modulus // 2) % modulus - modulus // 2


def has_shape(type_, shape):
    if not type_.has_rank:
        return True
    return type_.rank == len(shape) and all(
        type_.is_dynamic_dim(axis) or type_.get_dim_size(axis) == extent
        for axis, extent in enumerate(shape)
    )


def fit(value, type_):
    """Stores a value in a type. It is undefined behaviour if the type cannot hold it."""
    name = str(type_)
    if value is POISON or name == "!shape.witness" or isinstance(type_, ir.FunctionType):
        return value
    if value is ERROR:
        defined_if(name in (SHAPE, SIZE, VALUE_SHAPE))
        return ERROR
    if name == VALUE_SHAPE:
        return value
    if name == SIZE:
        defined_if(0 <= value < 1 << 63)
        return value
    if name == SHAPE:
        defined_if(all(extent >= 0 for extent in value))
        return value
    if not isinstance(type_, ir.ShapedType):
        return wrap(value, type_)
    tensor = Tensor.of(value) if isinstance(value, tuple) else value
    defined_if(all(extent >= 0 for extent in tensor.shape) and has_shape(type_, tensor.shape))
    scalar = type_.element_type
    return Tensor(tensor.shape, tuple(wrap(element, scalar) for element in tensor.stored))


def json_shape(data):
    if isinstance(data, dict):
        return tuple(data["shape"])
    if not isinstance(data, list):
        return ()
    return (len(data), *json_shape(data[0])) if data else (0,)


def flatten(data):
    return [leaf for item in data for leaf in flatten(item)] if isinstance(data, list) else [data]


def nest(elements, shape):
    if not shape:
        return elements[0]
    stride = math.prod(shape[1:])
    return [nest(elements[row * stride : (row + 1) * stride], shape[1:]) for row in range(shape[0])]


def from_json(data, type_):
    name = str(type_)
    if data == "error":
        if name not in (SHAPE, SIZE, VALUE_SHAPE):
            raise ValueError(f"{name} has no error value")
        return ERROR
    if name == SHAPE:
        return fit(tuple(data), type_)
    if name != VALUE_SHAPE and not isinstance(type_, ir.ShapedType):
        return fit(data, type_)
    tensor = Tensor(json_shape(data), (0,) if isinstance(data, dict) else tuple(flatten(data)))
    if name != VALUE_SHAPE and not has_shape(type_, tensor.shape):
        raise ValueError(f"{data} is not a {name}")
    return fit(tensor, type_)


def to_json(value, type_):
    if isinstance(value, tuple):
        return list(value)
    if not isinstance(value, Tensor):
        return bool(value) if str(type_) == "i1" else value
    if value.shape == (0,):
        return []
    # A nested list would lose the extents that follow a zero.
    if POISON in value.stored or not 0 < value.count <= MOST_ELEMENTS_LISTED:
        return {"shape": list(value.shape)}
    scalar = element_type(type_)
    return nest([to_json(element, scalar) for element in value.elements], value.shape)
