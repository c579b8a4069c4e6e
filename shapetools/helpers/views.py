"""Slices and views: offsets, sizes, strides and layouts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mlir import ir

from shapetools.helpers.binding import from_header, overload
from shapetools.helpers.hints import (
    Count,
    Natural,
    Offset,
    OffsetSizeAndStrideOpInterface,
    OpFoldResult,
    ViewLikeOpInterface,
)
from shapetools.helpers.numbers import SmallBitVector

if TYPE_CHECKING:
    from mlir.dialects import memref, tensor

cpp = from_header("mlir/Interfaces/ViewLikeInterface.h")


@cpp("op.getMixedOffsets()")
def get_mixed_offsets(op: OffsetSizeAndStrideOpInterface) -> list[OpFoldResult]:
    """The offsets of a slice or a view."""


@cpp("op.getMixedSizes()")
def get_mixed_sizes(
    op: OffsetSizeAndStrideOpInterface | tensor.EmptyOp | memref.AllocOp | memref.AllocaOp,
) -> list[OpFoldResult]:
    """The sizes of a slice, a view or an allocation."""


@cpp("op.getMixedStrides()")
def get_mixed_strides(op: OffsetSizeAndStrideOpInterface) -> list[OpFoldResult]:
    """The strides of a slice or a view."""


@cpp("op.hasUnitStride()")
def has_unit_stride(op: OffsetSizeAndStrideOpInterface) -> bool:
    """Whether every stride is 1."""


@cpp("op.hasZeroOffset()")
def has_zero_offset(op: OffsetSizeAndStrideOpInterface) -> bool:
    """Whether every offset is 0."""


@cpp("op.isDynamicSize(dim)", "inRange(dim, op.getStaticSizes().size())")
def is_dynamic_size(op: OffsetSizeAndStrideOpInterface, dim: Count) -> bool:
    """Whether that size is an operand."""


@overload
@cpp(
    "op.getDynamicSize(dim)",
    'inRange(dim, op.getStaticSizes().size()), need(op.isDynamicSize(dim), "that size is static")',
)
def get_dynamic_size(op: OffsetSizeAndStrideOpInterface, dim: Count) -> ir.Value:
    """The operand for a dynamic size."""


@overload
@cpp("op.getDynamicSize(dim)", "isDynamicDim(op.getType(), dim)")
def get_dynamic_size(op: tensor.EmptyOp, dim: Count) -> ir.Value: ...


@cpp("op.isSameAs(other, isEqualConstantIntOrValue)")
def is_same_as(op: OffsetSizeAndStrideOpInterface, other: OffsetSizeAndStrideOpInterface) -> bool:
    """Whether the two have equal offsets, sizes and strides."""


@cpp("op.getDroppedDims()")
def get_dropped_dims(
    op: tensor.ExtractSliceOp | tensor.InsertSliceOp | memref.SubViewOp,
) -> SmallBitVector:
    """The unit dimensions that a rank-reducing slice leaves out."""


@cpp("op.getViewSource()")
def get_view_source(op: ViewLikeOpInterface) -> ir.Value:
    """The buffer that `op` is a view of."""


@cpp(
    "verifyInBoundsSlice(shape, offsets, sizes, strides).isValid",
    "isSlice(shape.size(), offsets, sizes, strides)",
)
def verify_in_bounds_slice(
    shape: Sequence[int],
    offsets: Sequence[OpFoldResult],
    sizes: Sequence[OpFoldResult],
    strides: Sequence[OpFoldResult],
) -> bool:
    """False if the static numbers put the slice out of bounds."""


cpp = from_header("mlir/Dialect/Affine/ViewLikeInterfaceUtils.h")


@cpp(
    "(void)affine::mergeOffsetsSizesAndStrides(builder, loc, producer, consumer, "
    "dropped_dims, offsets, sizes, strides)",
    "canMerge(producer, consumer, dropped_dims)",
    outputs="SmallVector<OpFoldResult> offsets; SmallVector<OpFoldResult> sizes; "
    "SmallVector<OpFoldResult> strides",
    builds="affine.apply",
)
def merge_offsets_sizes_and_strides(
    producer: OffsetSizeAndStrideOpInterface,
    consumer: OffsetSizeAndStrideOpInterface,
    dropped_dims: SmallBitVector,
) -> tuple[list[OpFoldResult], list[OpFoldResult], list[OpFoldResult]]:
    """The offsets, sizes and strides of one slice that is a slice of a slice."""


@cpp(
    "affine::resolveIndicesIntoOpWithOffsetsAndStrides(rewriter, loc, offsets, "
    "strides, dropped_dims, indices, resolved)",
    "canResolve(offsets, strides, dropped_dims, indices)",
    checked="affine::resolveIndicesIntoOpWithOffsetsAndStrides( "
    "*std::make_unique<IRRewriter>(builder), loc, offsets, strides, dropped_dims, "
    "indices, resolved)",
    outputs="SmallVector<Value> resolved",
    builds="affine.apply arith.constant",
)
def resolve_indices_into_op_with_offsets_and_strides(
    offsets: Sequence[OpFoldResult],
    strides: Sequence[OpFoldResult],
    dropped_dims: SmallBitVector,
    indices: Sequence[OpFoldResult],
) -> list[ir.Value]:
    """Indices into a view, as indices into its source."""


cpp = from_header("mlir/IR/BuiltinTypes.h")


@cpp("type.isStrided()", "hasSoundLayout(type)")
def is_strided(type: ir.MemRefType) -> bool:
    """Whether the layout has strides and an offset."""


@cpp("type.isLastDimUnitStride()", "hasSoundLayout(type)")
def is_last_dim_unit_stride(type: ir.MemRefType) -> bool:
    """Whether the innermost stride is 1."""


@cpp(
    "type.areTrailingDimsContiguous(count)",
    "hasSoundLayout(type), inRange(count, type.getRank() + 1)",
)
def are_trailing_dims_contiguous(type: ir.MemRefType, count: Count) -> bool:
    """Whether that many inner dimensions have no gaps."""


@cpp("type.canonicalizeStridedLayout()", "hasSoundLayout(type)")
def canonicalize_strided_layout(type: ir.MemRefType) -> ir.MemRefType:
    """`type` without its layout, if that is the identity."""


@overload
@cpp("map.isIdentity()")
def is_identity(map: ir.AffineMap) -> bool:
    """Whether a map, or the layout of a memref, changes nothing."""


@overload
@cpp("type.getLayout().isIdentity()")
def is_identity(type: ir.MemRefType) -> bool: ...


cpp = from_header("mlir/Dialect/Utils/IndexingUtils.h")


@cpp("computeStrides(sizes)", "areStaticSizes(sizes)")
def compute_strides(sizes: Sequence[int]) -> list[Natural]:
    """The strides of a row-major layout."""


@cpp("computeProduct(sizes)", "areStaticSizes(sizes), arePositive(sizes)")
def compute_product(sizes: Sequence[int]) -> Natural:
    """The product of positive numbers."""


@cpp(
    "linearize(offsets, strides)",
    "arePositive(strides), canLinearize(offsets, strides)",
)
def linearize(offsets: Sequence[int], strides: Sequence[int]) -> Offset:
    """The position of an element in a flat array."""


@cpp("delinearize(position, strides)", "arePositive(strides)")
def delinearize(position: int, strides: Sequence[int]) -> list[Offset]:
    """The inverse of `linearize`."""
