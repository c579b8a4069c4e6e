"""Matching constants, and folding over scalars, splats and dense elements."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mlir import ir

from shapetools.helpers.binding import from_header, overload
from shapetools.helpers.hints import Conversion
from shapetools.helpers.numbers import APFloat, APInt

cpp = from_header("mlir/IR/Matchers.h")


@cpp("matchPattern(value, m_ConstantInt(&number))", outputs="APInt number")
def match_constant_int(value: ir.Value | ir.Attribute | None) -> APInt | None:
    """`matchPattern` with `m_ConstantInt`: the integer of a constant scalar or splat."""


@cpp("matchPattern(value, m_ConstantFloat(&number))", outputs="APFloat number = APFloat(0.0)")
def match_constant_float(value: ir.Value | ir.Attribute | None) -> APFloat | None:
    """The same with `m_ConstantFloat`."""


@cpp("matchPattern(value, m_Zero())")
def match_zero(value: ir.Value | ir.Attribute | None) -> bool:
    """Whether it is a constant scalar or splat of the integer 0."""


@cpp("matchPattern(value, m_One())")
def match_one(value: ir.Value | ir.Attribute | None) -> bool:
    """The same for the integer 1."""


@cpp("matchPattern(value, m_NonZero())")
def match_non_zero(value: ir.Value | ir.Attribute | None) -> bool:
    """The same for any integer but 0."""


@cpp("matchPattern(value, m_AnyZeroFloat())")
def match_any_zero_float(value: ir.Value | ir.Attribute | None) -> bool:
    """The same for 0.0 or -0.0."""


@cpp("matchPattern(value, m_PosZeroFloat())")
def match_pos_zero_float(value: ir.Value | ir.Attribute | None) -> bool:
    """The same for 0.0."""


@cpp("matchPattern(value, m_NegZeroFloat())")
def match_neg_zero_float(value: ir.Value | ir.Attribute | None) -> bool:
    """The same for -0.0."""


@cpp("matchPattern(value, m_OneFloat())")
def match_one_float(value: ir.Value | ir.Attribute | None) -> bool:
    """The same for 1.0."""


cpp = from_header("mlir/Dialect/CommonFolders.h mlir/Dialect/UB/IR/UBOps.h")


@overload
@cpp(
    "constFoldUnaryOp<kind>(operands, calculate)",
    "areFoldable(operands, 1), areOfKind<kind>(operands)",
    checked="constFoldUnaryOp<kind>(operands, keepingFormat(calculate))",
)
def const_fold_unary_op(
    kind: type[ir.IntegerAttr],
    operands: Sequence[ir.Attribute | None],
    calculate: Callable[[APInt], APInt],
) -> ir.Attribute | None:
    """Applies `calculate` to each element of a constant. None if it is no constant."""


@overload
@cpp(
    "constFoldUnaryOp<kind>(operands, calculate)",
    "areFoldable(operands, 1), areOfKind<kind>(operands)",
    checked="constFoldUnaryOp<kind>(operands, keepingFormat(calculate))",
)
def const_fold_unary_op(
    kind: type[ir.FloatAttr],
    operands: Sequence[ir.Attribute | None],
    calculate: Callable[[APFloat], APFloat],
) -> ir.Attribute | None: ...


@overload
@cpp(
    "constFoldUnaryOpConditional<kind>(operands, calculate)",
    "areFoldable(operands, 1), areOfKind<kind>(operands)",
    checked="constFoldUnaryOpConditional<kind>(operands, keepingFormat(calculate))",
)
def const_fold_unary_op_conditional(
    kind: type[ir.IntegerAttr],
    operands: Sequence[ir.Attribute | None],
    calculate: Callable[[APInt], APInt | None],
) -> ir.Attribute | None:
    """The same, and None if `calculate` returns None for an element."""


@overload
@cpp(
    "constFoldUnaryOpConditional<kind>(operands, calculate)",
    "areFoldable(operands, 1), areOfKind<kind>(operands)",
    checked="constFoldUnaryOpConditional<kind>(operands, keepingFormat(calculate))",
)
def const_fold_unary_op_conditional(
    kind: type[ir.FloatAttr],
    operands: Sequence[ir.Attribute | None],
    calculate: Callable[[APFloat], APFloat | None],
) -> ir.Attribute | None: ...


@overload
@cpp(
    "constFoldBinaryOp<kind>(operands, calculate)",
    "areFoldable(operands, 2), areOfKind<kind>(operands)",
    checked="constFoldBinaryOp<kind>(operands, keepingFormat(calculate))",
)
def const_fold_binary_op(
    kind: type[ir.IntegerAttr],
    operands: Sequence[ir.Attribute | None],
    calculate: Callable[[APInt, APInt], APInt],
) -> ir.Attribute | None:
    """Applies `calculate` to each pair of elements. None unless both are constants."""


@overload
@cpp(
    "constFoldBinaryOp<kind>(operands, calculate)",
    "areFoldable(operands, 2), areOfKind<kind>(operands)",
    checked="constFoldBinaryOp<kind>(operands, keepingFormat(calculate))",
)
def const_fold_binary_op(
    kind: type[ir.FloatAttr],
    operands: Sequence[ir.Attribute | None],
    calculate: Callable[[APFloat, APFloat], APFloat],
) -> ir.Attribute | None: ...


@overload
@cpp(
    "constFoldBinaryOpConditional<kind>(operands, calculate)",
    "areFoldable(operands, 2), areOfKind<kind>(operands)",
    checked="constFoldBinaryOpConditional<kind>(operands, keepingFormat(calculate))",
)
def const_fold_binary_op_conditional(
    kind: type[ir.IntegerAttr],
    operands: Sequence[ir.Attribute | None],
    calculate: Callable[[APInt, APInt], APInt | None],
) -> ir.Attribute | None:
    """The same, and None if `calculate` returns None for a pair."""


@overload
@cpp(
    "constFoldBinaryOpConditional<kind>(operands, calculate)",
    "areFoldable(operands, 2), areOfKind<kind>(operands)",
    checked="constFoldBinaryOpConditional<kind>(operands, keepingFormat(calculate))",
)
def const_fold_binary_op_conditional(
    kind: type[ir.FloatAttr],
    operands: Sequence[ir.Attribute | None],
    calculate: Callable[[APFloat, APFloat], APFloat | None],
) -> ir.Attribute | None: ...


@overload
@cpp(
    "constFoldCastOp<kind, target>(operands, type, calculate)",
    "canCastTo<target>(operands, type), areOfKind<kind>(operands)",
    checked="constFoldCastOp<kind, target>(operands, type, fitting(calculate, type))",
)
def const_fold_cast_op(
    kind: type[ir.IntegerAttr],
    target: type[ir.IntegerAttr],
    operands: Sequence[ir.Attribute | None],
    type: ir.Type,
    calculate: Conversion[APInt, APInt],
) -> ir.Attribute | None:
    """Applies `calculate` to each element of a constant, for a result of another type."""


@overload
@cpp(
    "constFoldCastOp<kind, target>(operands, type, calculate)",
    "canCastTo<target>(operands, type), areOfKind<kind>(operands)",
    checked="constFoldCastOp<kind, target>(operands, type, fitting(calculate, type))",
)
def const_fold_cast_op(
    kind: type[ir.IntegerAttr],
    target: type[ir.FloatAttr],
    operands: Sequence[ir.Attribute | None],
    type: ir.Type,
    calculate: Conversion[APInt, APFloat],
) -> ir.Attribute | None: ...


@overload
@cpp(
    "constFoldCastOp<kind, target>(operands, type, calculate)",
    "canCastTo<target>(operands, type), areOfKind<kind>(operands)",
    checked="constFoldCastOp<kind, target>(operands, type, fitting(calculate, type))",
)
def const_fold_cast_op(
    kind: type[ir.FloatAttr],
    target: type[ir.IntegerAttr],
    operands: Sequence[ir.Attribute | None],
    type: ir.Type,
    calculate: Conversion[APFloat, APInt],
) -> ir.Attribute | None: ...


@overload
@cpp(
    "constFoldCastOp<kind, target>(operands, type, calculate)",
    "canCastTo<target>(operands, type), areOfKind<kind>(operands)",
    checked="constFoldCastOp<kind, target>(operands, type, fitting(calculate, type))",
)
def const_fold_cast_op(
    kind: type[ir.FloatAttr],
    target: type[ir.FloatAttr],
    operands: Sequence[ir.Attribute | None],
    type: ir.Type,
    calculate: Conversion[APFloat, APFloat],
) -> ir.Attribute | None: ...


cpp = from_header("mlir/Dialect/UB/IR/UBOps.h")


@cpp("isa_and_present<ub::PoisonAttr>(constant)")
def is_poison(constant: ir.Attribute | None) -> bool:
    """Whether a folder's constant is `#ub.poison`."""
