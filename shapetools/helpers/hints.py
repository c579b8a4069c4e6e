"""Names for the type hints of the helpers. Each also stands for a type in C++."""

from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

from mlir import ir

_T = TypeVar("_T")
_U = TypeVar("_U")

OpFoldResult: TypeAlias = int | ir.Value
"""A static or a dynamic index."""
Count: TypeAlias = int
"""A position or a number of things: not negative, and below 2**32."""
Unsigned: TypeAlias = int
"""A `Count` that is unsigned in C++."""
Natural: TypeAlias = int
"""A result that is not negative."""
Offset: TypeAlias = int
"""A result that is not negative unless an argument is."""
UInt64: TypeAlias = int
"""From 0 up to 2**64."""
Reassociation: TypeAlias = Sequence[Sequence[int]]
"""For each dimension of the collapsed shape, the dimensions that it expands to."""
Folded: TypeAlias = ir.Value | ir.Attribute
"""What an op folds to."""
TypedAttr: TypeAlias = ir.Attribute
"""An attribute that has a type."""
Conversion: TypeAlias = Callable[[_T], _U]
"""A function from one number to another. In C++ it also takes a status."""
Pair: TypeAlias = tuple[_T, _U]
"""A `std::pair`."""
Elements: TypeAlias = Sequence[_T]
"""A range that C++ computes item by item."""
References: TypeAlias = Sequence[_T]
"""Ops or operands, of which C++ gives references and not pointers."""

DestinationStyleOpInterface: TypeAlias = ir.OpView
LinalgOp: TypeAlias = ir.OpView
LoopLikeOpInterface: TypeAlias = ir.OpView
OffsetSizeAndStrideOpInterface: TypeAlias = ir.OpView
VectorTransferOpInterface: TypeAlias = ir.OpView
ViewLikeOpInterface: TypeAlias = ir.OpView
