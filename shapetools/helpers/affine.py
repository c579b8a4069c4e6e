"""Affine maps and expressions, and the ops that apply them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mlir import ir

from shapetools.helpers.binding import from_header, overload
from shapetools.helpers.hints import Count, OpFoldResult, Unsigned

if TYPE_CHECKING:
    from mlir.dialects import affine

cpp = from_header("mlir/IR/AffineMap.h")


@overload
@cpp("map.compose(inner)", "sameLength(map.getNumDims(), inner.getNumResults())")
def compose(map: ir.AffineMap, inner: ir.AffineMap) -> ir.AffineMap:
    """`map` applied to the results of `inner`, or to numbers."""


@overload
@cpp("map.compose(numbers)", "canEvaluate(map, numbers)")
def compose(map: ir.AffineMap, numbers: Sequence[int]) -> list[int]: ...


@cpp("inversePermutation(map)", 'need(!map.getNumSymbols(), "the map has symbols")')
def inverse_permutation(map: ir.AffineMap) -> ir.AffineMap | None:
    """The map that undoes `map`, if each dimension is among its results."""


@cpp("simplifyAffineMap(map)", "isAffine(map)")
def simplify_affine_map(map: ir.AffineMap) -> ir.AffineMap:
    """`map` with its results simplified."""


@cpp("compressUnusedDims(map)")
def compress_unused_dims(map: ir.AffineMap) -> ir.AffineMap:
    """`map` without the dimensions that no result uses."""


@cpp("map.dropResults(positions)", "areAscendingBelow(positions, map.getNumResults())")
def drop_results(map: ir.AffineMap, positions: Sequence[int]) -> ir.AffineMap:
    """`map` without these results, given in ascending order."""


@overload
@cpp(
    "map.replaceDimsAndSymbols(dims, symbols, dim_count, symbol_count)",
    "canReplaceInputs(map, dims, symbols, dim_count, symbol_count)",
)
def replace_dims_and_symbols(
    map: ir.AffineMap,
    dims: Sequence[ir.AffineExpr],
    symbols: Sequence[ir.AffineExpr],
    dim_count: Count,
    symbol_count: Count,
) -> ir.AffineMap:
    """`map` with an expression in place of each input."""


@overload
@cpp("expr.replaceDimsAndSymbols(dims, symbols)")
def replace_dims_and_symbols(
    expr: ir.AffineExpr, dims: Sequence[ir.AffineExpr], symbols: Sequence[ir.AffineExpr]
) -> ir.AffineExpr: ...


@cpp("map.isMinorIdentity()")
def is_minor_identity(map: ir.AffineMap) -> bool:
    """Whether the results are the last dimensions, in order."""


@cpp("map.isSingleConstant()")
def is_single_constant(map: ir.AffineMap) -> bool:
    """Whether there is one result, and it is a constant."""


@cpp(
    "map.getSingleConstantResult()", 'need(map.isSingleConstant(), "the map is no single constant")'
)
def get_single_constant_result(map: ir.AffineMap) -> int:
    """That constant."""


@cpp(
    "map.getDimPosition(result)",
    "inRange(result, map.getNumResults()), "
    'need(isa<AffineDimExpr>(map.getResult(result)), "that result is no dimension")',
)
def get_dim_position(map: ir.AffineMap, result: Count) -> Unsigned:
    """The dimension that a result is."""


@cpp("map.isFunctionOfDim(dim)")
def is_function_of_dim(map: ir.AffineMap | ir.AffineExpr, dim: Count) -> bool:
    """Whether a map or an expression uses that dimension."""


@cpp(
    "expr.isMultipleOf(factor)",
    'need(factor > 0, "the factor is not positive"), isAffine(expr)',
)
def is_multiple_of(expr: ir.AffineExpr, factor: int) -> bool:
    """Whether `expr` is known to be a multiple of `factor`."""


@cpp("expr.getLargestKnownDivisor()", "isAffine(expr)")
def get_largest_known_divisor(expr: ir.AffineExpr) -> int:
    """The largest number that is known to divide `expr`."""


cpp = from_header("mlir/Dialect/Affine/IR/AffineOps.h")


@cpp("op.getAffineMap()")
def get_affine_map(
    op: affine.AffineApplyOp
    | affine.AffineMinOp
    | affine.AffineMaxOp
    | affine.AffineLoadOp
    | affine.AffineStoreOp,
) -> ir.AffineMap:
    """The map that `op` applies."""


@cpp("op.getMapOperands()")
def get_map_operands(
    op: affine.AffineApplyOp
    | affine.AffineMinOp
    | affine.AffineMaxOp
    | affine.AffineLoadOp
    | affine.AffineStoreOp,
) -> Sequence[ir.Value]:
    """The values that the map is applied to."""


@cpp("affine::isValidDim(value)", "isInAffineScope(value)")
def is_valid_dim(value: ir.Value) -> bool:
    """Whether `value` may be a dimension of an affine op."""


@cpp("affine::isValidSymbol(value)", "isInAffineScope(value)")
def is_valid_symbol(value: ir.Value) -> bool:
    """Whether `value` may be a symbol of an affine op."""


@cpp(
    "affine::makeComposedAffineApply(builder, loc, map, operands)",
    "hasOneResult(map), canApply(map, operands)",
    builds="affine.apply",
)
def make_composed_affine_apply(
    map: ir.AffineMap | ir.AffineExpr, operands: Sequence[OpFoldResult]
) -> affine.AffineApplyOp:
    """An `affine.apply`, with those that define its operands composed into it."""


@cpp(
    "affine::makeComposedFoldedAffineApply(builder, loc, map, operands)",
    "hasOneResult(map), canApply(map, operands)",
    builds="affine.apply",
)
def make_composed_folded_affine_apply(
    map: ir.AffineMap | ir.AffineExpr, operands: Sequence[OpFoldResult]
) -> OpFoldResult:
    """The same, or a number or an operand if it folds."""


@cpp(
    "affine::makeComposedFoldedAffineMin(builder, loc, map, operands)",
    "canApply(map, operands)",
    builds="affine.min",
)
def make_composed_folded_affine_min(
    map: ir.AffineMap, operands: Sequence[OpFoldResult]
) -> OpFoldResult:
    """The least result of `map`, composed and folded."""


@cpp(
    "affine::makeComposedFoldedAffineMax(builder, loc, map, operands)",
    "canApply(map, operands)",
    builds="affine.max",
)
def make_composed_folded_affine_max(
    map: ir.AffineMap, operands: Sequence[OpFoldResult]
) -> OpFoldResult:
    """The greatest result of `map`, composed and folded."""


@cpp(
    "affine::fullyComposeAffineMapAndOperands(&composedMap, &composedOperands)",
    "canApply(map, operands)",
    outputs="AffineMap composedMap = map; SmallVector<Value> composedOperands = "
    "SmallVector<Value>(operands)",
)
def fully_compose_affine_map_and_operands(
    map: ir.AffineMap, operands: Sequence[ir.Value]
) -> tuple[ir.AffineMap, list[ir.Value]]:
    """A map and its operands, with each `affine.apply` among them composed in."""


@cpp(
    "affine::canonicalizeMapAndOperands(&newMap, &newOperands)",
    "canApply(map, operands)",
    outputs="AffineMap newMap = map; SmallVector<Value> newOperands = SmallVector<Value>(operands)",
)
def canonicalize_map_and_operands(
    map: ir.AffineMap, operands: Sequence[ir.Value]
) -> tuple[ir.AffineMap, list[ir.Value]]:
    """A map and its operands, without unused, repeated and constant ones."""


@cpp("op.getMixedBasis()")
def get_mixed_basis(
    op: affine.AffineDelinearizeIndexOp | affine.AffineLinearizeIndexOp,
) -> list[OpFoldResult]:
    """The basis, with the outer bound if there is one."""


@cpp("op.getEffectiveBasis()")
def get_effective_basis(
    op: affine.AffineDelinearizeIndexOp | affine.AffineLinearizeIndexOp,
) -> list[OpFoldResult]:
    """The basis without the outer bound."""


@cpp("op.hasOuterBound()")
def has_outer_bound(op: affine.AffineDelinearizeIndexOp | affine.AffineLinearizeIndexOp) -> bool:
    """Whether the basis bounds the outermost index too."""


@cpp("op.getDisjoint()")
def get_disjoint(op: affine.AffineLinearizeIndexOp) -> bool:
    """Whether each index is promised to be within its bound."""
