"""Indices that are static or dynamic. Each is an `int` or a value of type `index`."""

from __future__ import annotations

from collections.abc import Sequence

from mlir import ir

from shapetools.helpers.binding import from_header, overload
from shapetools.helpers.hints import Count, OpFoldResult, Pair

cpp = from_header("mlir/Dialect/Utils/StaticValueUtils.h")


@overload
@cpp("getAsOpFoldResult(value)", "isIndex(value)")
def get_as_op_fold_result(value: ir.Value) -> OpFoldResult:
    """The number if `value` is a constant, and else `value`. It takes a list too."""


@overload
@cpp("getAsOpFoldResult(values)", "areIndices(values)")
def get_as_op_fold_result(values: Sequence[ir.Value]) -> list[OpFoldResult]: ...


@cpp("getConstantIntValue(index)", "isNarrow(index)")
def get_constant_int_value(index: OpFoldResult) -> int | None:
    """The number, if it is static or a constant of up to 64 bits. A true `i1` is -1."""


@cpp("getConstantIntValues(indices)", "areNarrow(indices)")
def get_constant_int_values(indices: Sequence[OpFoldResult]) -> list[int] | None:
    """The numbers, if all are static or constant."""


@cpp("isConstantIntValue(index, number)", "isNarrow(index)")
def is_constant_int_value(index: OpFoldResult, number: int) -> bool:
    """Whether `index` is that number, or a constant of it."""


@cpp("areAllConstantIntValue(indices, number)", "areNarrow(indices)")
def are_all_constant_int_value(indices: Sequence[OpFoldResult], number: int) -> bool:
    """Whether each is that number, or a constant of it."""


@cpp("areConstantIntValues(indices, numbers)", "areNarrow(indices)")
def are_constant_int_values(indices: Sequence[OpFoldResult], numbers: Sequence[int]) -> bool:
    """Whether they are these numbers, or constants of them."""


@cpp("isZeroInteger(index)", "isNarrow(index)")
def is_zero_integer(index: OpFoldResult) -> bool:
    """Whether `index` is 0, or a constant of it."""


@cpp("isOneInteger(index)", "isNarrow(index)")
def is_one_integer(index: OpFoldResult) -> bool:
    """Whether `index` is 1, or a constant of it."""


@cpp("isEqualConstantIntOrValue(first, second)", "isNarrow(first), isNarrow(second)")
def is_equal_constant_int_or_value(first: OpFoldResult, second: OpFoldResult) -> bool:
    """Whether they are the same number, or the same value."""


@cpp("isEqualConstantIntOrValueArray(first, second)", "areNarrow(first), areNarrow(second)")
def is_equal_constant_int_or_value_array(
    first: Sequence[OpFoldResult], second: Sequence[OpFoldResult]
) -> bool:
    """`is_equal_constant_int_or_value` for each pair."""


@cpp("getMixedValues(numbers, values, context)", "areMixed(numbers, values)")
def get_mixed_values(numbers: Sequence[int], values: Sequence[ir.Value]) -> list[OpFoldResult]:
    """`numbers`, with the next of `values` in place of each dynamic one."""


@cpp("decomposeMixedValues(indices)")
def decompose_mixed_values(indices: Sequence[OpFoldResult]) -> Pair[list[int], list[ir.Value]]:
    """The inverse of `get_mixed_values`."""


@cpp(
    "succeeded(foldDynamicIndexList(folded, only_non_negative, only_non_zero))",
    "areIndices(indices)",
    outputs="SmallVector<OpFoldResult> folded = SmallVector<OpFoldResult>(indices)",
)
def fold_dynamic_index_list(
    indices: Sequence[OpFoldResult], only_non_negative: bool = False, only_non_zero: bool = False
) -> list[OpFoldResult] | None:
    """`indices` with its constants made static, or None if none can be."""


cpp = from_header("mlir/Dialect/Arith/Utils/Utils.h")


@overload
@cpp("getValueOrCreateConstantIndexOp(builder, loc, index)", builds="arith.constant")
def get_value_or_create_constant_index_op(index: OpFoldResult) -> ir.Value:
    """A value for a static or a dynamic index. It takes a list too."""


@overload
@cpp("getValueOrCreateConstantIndexOp(builder, loc, indices)", builds="arith.constant")
def get_value_or_create_constant_index_op(indices: Sequence[OpFoldResult]) -> list[ir.Value]: ...


cpp = from_header("mlir/Dialect/Tensor/IR/Tensor.h")


@cpp(
    "tensor::getMixedSize(builder, loc, value, dim)",
    "isDimOf<RankedTensorType>(value, dim)",
    builds="tensor.dim arith.constant",
)
def tensor_get_mixed_size(value: ir.Value, dim: Count) -> OpFoldResult:
    """One size of a ranked tensor. It builds a `tensor.dim` for a dynamic one."""


@cpp(
    "tensor::getMixedSizes(builder, loc, value)",
    "isOf<RankedTensorType>(value)",
    builds="tensor.dim arith.constant",
)
def tensor_get_mixed_sizes(value: ir.Value) -> list[OpFoldResult]:
    """All sizes of a ranked tensor."""


cpp = from_header("mlir/Dialect/MemRef/IR/MemRef.h")


@cpp(
    "memref::getMixedSize(builder, loc, value, dim)",
    "isDimOf<MemRefType>(value, dim)",
    builds="memref.dim arith.constant",
)
def memref_get_mixed_size(value: ir.Value, dim: Count) -> OpFoldResult:
    """One size of a ranked memref. It builds a `memref.dim` for a dynamic one."""


@cpp(
    "memref::getMixedSizes(builder, loc, value)",
    "isOf<MemRefType>(value)",
    builds="memref.dim arith.constant",
)
def memref_get_mixed_sizes(value: ir.Value) -> list[OpFoldResult]:
    """All sizes of a ranked memref."""
