"""Values as the `// call:` lines of test cases write them."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

from mlir import ir

from shapetools.semantics.values import (
    ERROR,
    MAX_ELEMENTS,
    POISON,
    SHAPE,
    SIZE,
    VALUE_SHAPE,
    Special,
    Tensor,
    element_type,
    fit,
    has_shape,
)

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


def from_json(data: Any, type: ir.Type) -> Any:
    name = str(type)
    if data == "error":
        if name not in (SHAPE, SIZE, VALUE_SHAPE):
            raise ValueError(f"{name} has no error value")
        return ERROR
    if name == SHAPE:
        return fit(tuple(data), type)
    if name != VALUE_SHAPE and not isinstance(type, ir.ShapedType):
        return fit(data, type)
    tensor = Tensor(json_shape(data), (0,) if isinstance(data, dict) else tuple(flatten(data)))
    if name != VALUE_SHAPE and not has_shape(type, tensor.shape):
        raise ValueError(f"{data} is not a {name}")
    return fit(tensor, type)


def to_json(value: Any, type: ir.Type) -> Any:
    if isinstance(value, Special):
        return value.value
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, complex):
        return str(value).strip("()")
    if not isinstance(value, Tensor):
        return bool(value) if str(type) == "i1" else value
    if value.shape == (0,):
        return []
    # A nested list would lose the extents that follow a zero.
    if set(value.stored) == {POISON} or not 0 < value.count <= MAX_ELEMENTS:
        return {"shape": list(value.shape)}
    scalar = element_type(type)
    return _nest([to_json(element, scalar) for element in value.elements], value.shape)
