"""Numbers for constants and arguments, biased towards those at which rewrites go wrong."""

import math
from random import Random

from shapetools.semantics.floats import FloatType
from shapetools.semantics.types import IntegerType
from shapetools.semantics.values import Special, Value

EXTENTS = (0, 1, 1, 1, 2, 2, 3, 3, 4, 5)
_SMALL = (-1, -1, -2, -3, 6, 7, 8)
_ORDINARY_FLOATS = (0.0, 1.0, -1.0, 2.0, -2.0, 0.5, -0.5, -2.5, 3.0, 4.0, 0.1, 1.5)


def some_shape(rng: Random) -> list[int]:
    return rng.choices(EXTENTS, k=rng.choice([0, 1, 1, 2, 2, 3]))


def some_integer(type: IntegerType, rng: Random, hostility: float = 0.2) -> int:
    """`hostility` is the chance of a number at an edge of this type, or of a narrower one."""
    if rng.random() >= hostility:
        return type.wrap(rng.choice(EXTENTS if rng.random() < 0.67 else _SMALL))
    half, width = type.modulus // 2, type.width
    power = 1 << rng.choice([7, 8, 15, 16, 31, 32, rng.randrange(width or 1)])
    edges = -half, -half, half - 1, half - 1, 1 - half, half // 2, -1, width - 1, width, width // 2
    return type.wrap(
        rng.choice([*edges, power, power - 1, -power, power + 2, rng.getrandbits(width)])
    )


def some_float(type: FloatType, rng: Random, hostility: float = 0.3) -> Value:
    if rng.random() >= hostility:
        number = rng.choice(_ORDINARY_FLOATS) if rng.random() < 0.4 else rng.uniform(-8, 8)
    elif rng.random() < 0.15:
        number = type.from_bits(rng.getrandbits(type.width))
    else:
        tiny = 2.0 ** -(type.precision + 2)
        edges = 0.0, 0.0, 0.0, math.inf, math.nan, type.greatest, type.least, type.least_normal
        number = rng.choice([*edges, tiny, 1 / tiny, 1e-30, 1e30, 100.0, 1 + 8 * tiny])
        number = type.arithmetic.minus(number) if rng.random() < 0.5 else number
    rounded = type.round(number)
    return type.round(1) if isinstance(rounded, Special) else rounded
