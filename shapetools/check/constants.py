"""Constants of any type, biased towards the values at which rewrites go wrong."""

import math
from random import Random

from mlir import ir

from shapetools.check.programs import build
from shapetools.rewrite.shape_types import ShapeType, SizeType, WitnessType, is_extent_tensor

EXTENTS = (0, 1, 1, 1, 2, 2, 3, 3, 4, 5)
FLOATS = (0.0, -0.0, 1.0, -1.0, 2.0, 0.5, -2.5, 3.0, 0.1, 1e30, math.inf, -math.inf, math.nan)
_MAX_LISTED = 16


def some_integer(bits: int, rng: Random) -> int:
    if bits == 1:
        return -rng.randrange(2)
    half = 1 << min(bits, 64) - 1
    edges = (half - 1, -half, half // 2, bits - 1, bits, 127, 128, 255, 256, -128)
    number = rng.choice(rng.choices([EXTENTS, (-1, -1, -2, -3, 6, 7, 8), edges], [6, 3, 2])[0])
    return (number + half) % (2 * half) - half


def some_shape(rng: Random) -> list[int]:
    return rng.choices(EXTENTS, k=rng.choice([0, 1, 1, 2, 2, 3]))


def constant(type: ir.Type, rng: Random, numbers: list[int] | None = None) -> ir.Value | None:
    """Builds a constant, from `numbers` if they fit. A dynamic `type` is made static."""
    first = numbers[0] if numbers else None
    if isinstance(type, WitnessType):
        return build(f"%c = shape.const_witness {rng.choice(['true', 'false'])}")
    if isinstance(type, SizeType):
        return build(f"%c = shape.const_size {abs((numbers or [rng.choice(EXTENTS)])[0]) % 2**63}")
    if isinstance(type, ShapeType):
        return build(
            f"%c = shape.const_shape {some_shape(rng) if numbers is None else numbers} : {type}"
        )
    if not isinstance(type, ir.RankedTensorType | ir.UnrankedTensorType | ir.VectorType):
        literal = _literal(type, rng, first)
        return build(f"%c = arith.constant {literal} : {type}") if literal else None
    if not type.has_static_shape:
        length = rng.randrange(4) if numbers is None else len(numbers)
        shape = [length if size < 0 else size for size in (type.shape if type.has_rank else [-1])]
        type = ir.RankedTensorType.get(shape, type.element_type)
    count = math.prod(type.shape)
    if is_extent_tensor(type) and count <= _MAX_LISTED and rng.random() < 0.8:
        sizes = numbers if numbers and len(numbers) == count else rng.choices(EXTENTS, k=count)
        is_plain = type.encoding is None and min(sizes, default=0) >= 0 and rng.random() < 0.7
        dense = f"arith.constant dense<{sizes if count else ''}>"
        return build(f"%c = {f'shape.const_shape {sizes}' if is_plain else dense} : {type}")
    is_splat = len(type.shape) != 1 or count > _MAX_LISTED or rng.random() < 0.3
    given = numbers if numbers and len(numbers) == count else [first] * min(count, 99)
    literals = [_literal(type.element_type, rng, one) for one in given[: 1 if is_splat else None]]
    if not all(literals):
        return None
    if not count:
        elements = ""
    elif is_splat:
        elements = literals[0]
    else:
        elements = f"[{', '.join(literals)}]"
    return build(f"%c = arith.constant dense<{elements}> : {type}")


def _literal(type: ir.Type, rng: Random, number: int | None) -> str:
    if isinstance(type, ir.FloatType):
        value = rng.choice(FLOATS) if number is None else float(number)
        return str(ir.FloatAttr.get(type, value)).partition(" ")[0]
    if not (
        isinstance(type, ir.IndexType) or (isinstance(type, ir.IntegerType) and type.is_signless)
    ):
        return ""
    bits = bit_width(type)
    if not bits:
        return "0"
    if number is not None and -(1 << bits - 1) <= number < 1 << bits - 1:
        chosen = int(number)
    else:
        chosen = some_integer(bits, rng)
    return str(abs(chosen) if bits == 1 else chosen)
