"""The identity element of each kind of reduction."""

import math

from shapetools.semantics.floats import FloatType
from shapetools.semantics.types import Type
from shapetools.semantics.values import UNKNOWN, Value


def identity_of(name: str, type: Type) -> Value:
    """What a reduction of no elements gives, by the op of arith of this name."""
    if isinstance(type, FloatType):
        numbers = {"addf": 0.0, "mulf": 1.0, "maximumf": -math.inf, "minimumf": math.inf}
        if name in ("addf", "mulf") or type.has_infinity:
            return type.round(numbers.get(name, math.nan))
        return UNKNOWN
    half = type.modulus // 2
    return type.wrap(
        {"muli": 1, "andi": -1, "minui": -1, "maxsi": -half, "minsi": half - 1}.get(name, 0)
    )
