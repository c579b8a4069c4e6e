"""Permutations of dimensions."""

from __future__ import annotations

from collections.abc import Sequence

from mlir import ir

from shapetools.helpers.binding import from_header, overload
from shapetools.helpers.hints import Count, Offset, OpFoldResult

cpp = from_header("mlir/Dialect/Utils/IndexingUtils.h")


@cpp("isPermutationVector(permutation)")
def is_permutation_vector(permutation: Sequence[int]) -> bool:
    """Whether it has each number below its length once."""


@cpp("isIdentityPermutation(permutation)")
def is_identity_permutation(permutation: Sequence[int]) -> bool:
    """Whether it is 0, 1, 2 and so on."""


@cpp("invertPermutationVector(permutation)", "permutes(permutation, permutation.size())")
def invert_permutation_vector(permutation: Sequence[int]) -> list[Count]:
    """The permutation that undoes this one."""


@overload
@cpp("applyPermutation(items, permutation)", "permutes(permutation, items.size())")
def apply_permutation(items: Sequence[int], permutation: Sequence[int]) -> list[Offset]:
    """`items[permutation[i]]` for each `i`."""


@overload
@cpp(
    "applyPermutation(llvm::to_vector_of<Value>(items), permutation)",
    "permutes(permutation, items.size())",
)
def apply_permutation(items: Sequence[ir.Value], permutation: Sequence[int]) -> list[ir.Value]: ...


@overload
@cpp("applyPermutation(items, permutation)", "permutes(permutation, items.size())")
def apply_permutation(
    items: Sequence[OpFoldResult], permutation: Sequence[int]
) -> list[OpFoldResult]: ...


@overload
@cpp("applyPermutation(items, permutation)", "permutes(permutation, items.size())")
def apply_permutation(
    items: Sequence[ir.AffineExpr], permutation: Sequence[int]
) -> list[ir.AffineExpr]: ...


@cpp(
    "getI64SubArray(attr, drop_front, drop_back)",
    'hasIntegers(attr), need(attr.size() > size_t(drop_front + drop_back), "no '
    'element would be left")',
)
def get_i64_sub_array(
    attr: ir.ArrayAttr, drop_front: Count = 0, drop_back: Count = 0
) -> list[Offset]:
    """The integers of an array attribute, less some at each end."""
