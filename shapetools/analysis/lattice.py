"""What is known of one SSA value, wherever it is used."""

import math
from typing import Any, NamedTuple, TypeAlias

from mlir import ir

from shapetools.analysis.assumptions import Assumption
from shapetools.analysis.conditions import Truth
from shapetools.analysis.sources import Source
from shapetools.analysis.terms import Extent
from shapetools.rewrite.shape_types import ShapeType, SizeType, ValueShapeType, WitnessType

MOST_ELEMENTS = 32
"""A longer tensor holds data, and its elements are not followed."""


class Ratio(NamedTuple):
    """A floating-point number: an integer, or the rounded quotient of one by a constant."""

    numerator: Extent
    denominator: int = 1


Element: TypeAlias = Extent | Truth | Ratio | None


class Info(NamedTuple):
    shape: tuple[Extent | None, ...] | None = None
    """The extents of a ranked tensor or memref. A rule gives None for those it does not know."""
    elements: tuple[Any, ...] | None = None
    """Each `Element` of a shape or a small tensor, in row-major order. A scalar has one."""
    valid: Truth | None = None
    """When a shape or a size is no error. The elements say nothing of one that is."""
    origin: Source | None = None
    """Of a shape of unknown rank: equal origins mean equal shapes."""
    assumes: frozenset[Assumption] = frozenset()
    parts: frozenset[object] | None = None
    """Of a broadcast, what went into it at any depth: equal parts mean equal shapes."""

    @property
    def only(self) -> Any:
        """The element of a scalar, or None."""
        return self.elements[0] if self.elements else None


UNKNOWN = Info()


class Kind(NamedTuple):
    """What a type says, in a form that is quick to ask."""

    is_shaped: bool
    sizes: tuple[int, ...] | None
    """Negative where dynamic."""
    element: str | None
    """"integer", "truth" or "float", if elements are followed."""
    bits: int
    """Of an integer, or of the significand of a float."""
    length: int | None
    """The number of its elements, if the type fixes it."""
    may_be_error: bool


def kind_of(type: ir.Type) -> Kind:
    if isinstance(type, ShapeType | SizeType):
        return Kind(False, None, "integer", 64, 1 if isinstance(type, SizeType) else None, True)
    if not isinstance(type, ir.ShapedType):
        return Kind(False, None, *_scalar_kind(type), 1, isinstance(type, ValueShapeType))
    if not type.has_rank or (isinstance(type, ir.VectorType) and type.scalable):
        return Kind(True, None, None, 0, None, False)
    sizes = tuple(type.shape)
    count = math.prod(sizes) if min(sizes, default=0) >= 0 else None
    element, bits = _scalar_kind(type.element_type)
    if count is None:
        is_small = len(sizes) == 1 and element == "integer"
    else:
        is_small = count <= (1 if element == "float" else MOST_ELEMENTS)
    is_followed = is_small and isinstance(type, ir.RankedTensorType)
    return Kind(True, sizes, element if is_followed else None, bits, count, False)


def _scalar_kind(type: ir.Type) -> tuple[str | None, int]:
    if isinstance(type, ir.IndexType):
        return "integer", 64
    if isinstance(type, ir.IntegerType) and type.is_signless and 0 < type.width <= 64:
        return ("truth", 1) if type.width == 1 else ("integer", type.width)
    if isinstance(type, ir.F32Type | ir.F64Type):
        return "float", 24 if isinstance(type, ir.F32Type) else 53
    return ("truth", 1) if isinstance(type, WitnessType) else (None, 0)
