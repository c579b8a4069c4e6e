"""Values as the `// call:` lines of test cases write them."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

from shapetools.semantics.floats import FloatType, central
from shapetools.semantics.memory import Memref
from shapetools.semantics.types import (
    SHAPE,
    SIZE,
    VALUE_SHAPE,
    ComplexType,
    IntegerType,
    ShapedType,
    Type,
    element_of,
    poison_of,
)
from shapetools.semantics.values import (
    ERROR,
    UNSPECIFIED,
    Complex,
    Special,
    Struct,
    Tensor,
    Value,
)

_MAX_ELEMENTS = 4096

Json: TypeAlias = "bool | int | float | str | list[Json] | dict[str, Json] | None"


def json_shape(data: Any) -> tuple[int, ...]:
    if isinstance(data, dict):
        return tuple(data["shape"])
    if not isinstance(data, list):
        return ()
    return (len(data), *json_shape(data[0])) if data else (0,)


def flatten(data: Any) -> list[Any]:
    return [leaf for item in data for leaf in flatten(item)] if isinstance(data, list) else [data]


def _nest(elements: Sequence[Any], shape: Sequence[int]) -> Any:
    if not shape:
        return elements[0]
    step = math.prod(shape[1:])
    return [_nest(elements[row * step : (row + 1) * step], shape[1:]) for row in range(shape[0])]


def from_json(data: Any, type: Type) -> Value:
    if data == "error":
        if type.name not in (SHAPE, SIZE, VALUE_SHAPE):
            raise ValueError(f"{type.name} has no error value")
        return ERROR
    if data == "poison":
        return poison_of(type)
    if type.name == SHAPE:
        return type.fit(tuple(data))
    if isinstance(type, FloatType):
        return type.round(data)
    if isinstance(type, ComplexType):
        number = complex(data)
        return Complex(from_json(number.real, type.part), from_json(number.imag, type.part))
    if type.name != VALUE_SHAPE and not isinstance(type, ShapedType):
        return type.fit(data)
    shape, leaves = json_shape(data), [0] if isinstance(data, dict) else flatten(data)
    if isinstance(type, ShapedType):
        if not type.has_shape(shape):
            raise ValueError(f"{data} is not a {type.name}")
        leaves = [from_json(leaf, type.element) for leaf in leaves]
    tensor = Tensor.splat(shape, leaves[0]) if isinstance(data, dict) else Tensor(shape, leaves)
    return as_argument(tensor, type)


def as_argument(tensor: Tensor, type: Type) -> Tensor | Memref:
    """For a memref type, a new buffer with these contents."""
    if not isinstance(type, ShapedType) or type.kind != "memref":
        return tensor
    memref = type.allocate(tensor.shape, lambda address: UNSPECIFIED, "argument")
    memref.assign(tensor)
    return memref


def to_json(value: Value, type: Type) -> Any:
    if isinstance(value, Special):
        return repr(value)
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, Struct):
        return list(map(to_json, value.fields, type.fields))
    if isinstance(value, Complex):
        parts = [to_json(part, type.part) for part in (value.re, value.im)]
        is_special = any(isinstance(part, str) for part in parts)
        return parts if is_special else str(complex(*parts)).strip("()")
    if isinstance(value, Memref):
        return "freed" if value.allocation.base.is_freed else to_json(value.contents(), type)
    if not isinstance(value, Tensor):
        if isinstance(value, int | str):
            return bool(value) if isinstance(type, IntegerType) and type.width == 1 else value
        return float(central(value))
    if value.shape == (0,):
        return []
    # A nested list would lose the extents that follow a zero.
    if not 0 < value.count <= _MAX_ELEMENTS or all(x is UNSPECIFIED for x in value.elements):
        return {"shape": list(value.shape)}
    return _nest([to_json(element, element_of(type)) for element in value.elements], value.shape)
