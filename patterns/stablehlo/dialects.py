"""The dialects. An op's class has the fields that are used here; jaxlib verifies the rest."""

import types
from typing import Any

from mlir import ir

from shapetools import Dialect, Extent, NoMemoryEffect, ShapeInference, Trait


class StableHLO(Dialect, name="stablehlo"):
    pass


class CHLO(Dialect, name="chlo"):
    pass


# JAX leaves attributes of these two in its exports.
class MHLO(Dialect, name="mhlo"):
    pass


class Shardy(Dialect, name="sdy"):
    pass


ALL = StableHLO, CHLO, MHLO, Shardy


class Op(StableHLO.Operation, traits=[NoMemoryEffect]):
    """Not `Pure`, since mismatched extents are undefined behaviour, which rules out speculation."""


def declare(base: type, names: str, *traits: Trait) -> list[Any]:
    """The classes of ops that differ from `base` only in their names."""
    return [
        types.new_class(
            f"{name.title().replace('_', '')}Op", (base,), {"name": name, "traits": traits}
        )
        for name in names.split()
    ]


def shape_of(value: ir.Value, shapes: ShapeInference) -> list[Extent]:
    """For an operand of StableHLO, which always has a rank."""
    extents = shapes.shape_of(value)
    if extents is None:
        raise ValueError(f"StableHLO has no operand of type {value.type}")
    return extents


def common_shape(values: list[ir.Value], shapes: ShapeInference) -> list[Extent] | None:
    """The shape of operands that must have equal shapes. Non-tensors and rank 0 are skipped."""
    known = [shape for value in values if (shape := shapes.shape_of(value))]
    return [
        next((extent for extent in column if extent.constant is not None), column[0])
        for column in zip(*known, strict=True)
    ] or None
