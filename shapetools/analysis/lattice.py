"""What the analysis knows of one SSA value. It holds at every use, and depends on no check."""

import math
from typing import Any, NamedTuple, TypeAlias

from mlir import ir

from shapetools.analysis.assumptions import Assumption
from shapetools.analysis.conditions import Truth
from shapetools.analysis.sources import Source
from shapetools.analysis.terms import Extent
from shapetools.rewrite.shape_types import ShapeType, SizeType, ValueShapeType, WitnessType

MAX_ELEMENTS = 32
"""A larger tensor is taken to hold data, and the analysis does not track its elements."""


class Ratio(NamedTuple):
    """A float whose value is `numerator / denominator`, rounded to the float's type."""

    numerator: Extent
    denominator: int = 1


Element: TypeAlias = Extent | Truth | Ratio | None


class LatticeValue(NamedTuple):
    shape: tuple[Extent | None, ...] | None = None
    """The extents of a ranked tensor or memref. A rule gives None for an unknown extent."""
    elements: tuple[Any, ...] | None = None
    """Each `Element` of a shape or a small tensor, in row-major order. A scalar has one."""
    valid: Truth | None = None
    """The condition under which a shape or a size is no error. Only then do `elements` apply."""
    origin: Source | None = None
    """Identifies a shape of unknown rank: equal origins mean equal shapes."""
    assumes: frozenset[Assumption] = frozenset()
    """The assumptions that the other fields depend on."""
    parts: frozenset[object] | None = None
    """The leaves of a tree of `shape.broadcast` ops: equal sets mean equal shapes."""

    @property
    def only(self) -> Any:
        """The element of a scalar, or None."""
        return self.elements[0] if self.elements else None


UNKNOWN = LatticeValue()


class Kind(NamedTuple):
    """The properties of a type that the analysis needs, cached because the bindings are slow."""

    is_shaped: bool
    sizes: tuple[int, ...] | None
    """The static shape, with a negative number for a dynamic extent. None if there is no rank."""
    element: str | None
    """Which elements are tracked: "integer", "truth" (i1 and witnesses), "float", or None."""
    bits: int
    """The width of an integer, or that of the significand of a float."""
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
        is_small = count <= (1 if element == "float" else MAX_ELEMENTS)
    is_tracked = is_small and isinstance(type, ir.RankedTensorType)
    return Kind(True, sizes, element if is_tracked else None, bits, count, False)


def _scalar_kind(type: ir.Type) -> tuple[str | None, int]:
    if isinstance(type, ir.IndexType):
        return "integer", 64
    if isinstance(type, ir.IntegerType) and type.is_signless and 0 < type.width <= 64:
        return ("truth", 1) if type.width == 1 else ("integer", type.width)
    if isinstance(type, ir.F32Type | ir.F64Type):
        return "float", 24 if isinstance(type, ir.F32Type) else 53
    return ("truth", 1) if isinstance(type, WitnessType) else (None, 0)
