"""The builders that upstream writes by hand, which take mixed lists and infer types."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mlir import ir

from shapetools.helpers.binding import from_header, overload
from shapetools.helpers.hints import Count, OpFoldResult, Reassociation
from shapetools.helpers.numbers import APFloat, APInt

if TYPE_CHECKING:
    from mlir.dialects import affine, memref, scf, tensor, vector

cpp = from_header("mlir/Dialect/Tensor/IR/Tensor.h")


@overload
@cpp(
    "kind::create(builder, loc, source, offsets, sizes, strides)",
    "isSliceOf(source, offsets, sizes, strides)",
    builds="kind",
)
def create(
    kind: type[tensor.ExtractSliceOp],
    source: ir.Value,
    offsets: Sequence[OpFoldResult],
    sizes: Sequence[OpFoldResult],
    strides: Sequence[OpFoldResult],
) -> tensor.ExtractSliceOp:
    """`Op::create`: builds an op of that class, and returns the op."""


@overload
@cpp(
    "kind::create(builder, loc, type, source, offsets, sizes, strides)",
    "isSliceOf(source, offsets, sizes, strides)",
    builds="kind",
)
def create(
    kind: type[tensor.ExtractSliceOp],
    type: ir.RankedTensorType,
    source: ir.Value,
    offsets: Sequence[OpFoldResult],
    sizes: Sequence[OpFoldResult],
    strides: Sequence[OpFoldResult],
) -> tensor.ExtractSliceOp: ...


@overload
@cpp(
    "kind::create(builder, loc, source, dest, offsets, sizes, strides)",
    "isSliceOf(dest, offsets, sizes, strides)",
    builds="kind",
)
def create(
    kind: type[tensor.InsertSliceOp],
    source: ir.Value,
    dest: ir.Value,
    offsets: Sequence[OpFoldResult],
    sizes: Sequence[OpFoldResult],
    strides: Sequence[OpFoldResult],
) -> tensor.InsertSliceOp: ...


@overload
@cpp(
    "kind::create(builder, loc, source, reassociation)",
    "isOf<RankedTensorType>(source), canCollapse(cast<ShapedType>(source.getType()), "
    "reassociation)",
    builds="kind",
)
def create(
    kind: type[tensor.CollapseShapeOp], source: ir.Value, reassociation: Reassociation
) -> tensor.CollapseShapeOp: ...


@overload
@cpp(
    "kind::create(builder, loc, type, source, reassociation, output_shape)",
    "canExpand(type, source, reassociation, output_shape)",
    builds="kind",
)
def create(
    kind: type[tensor.ExpandShapeOp],
    type: ir.RankedTensorType,
    source: ir.Value,
    reassociation: Reassociation,
    output_shape: Sequence[OpFoldResult],
) -> tensor.ExpandShapeOp: ...


@overload
@cpp(
    "kind::create(builder, loc, type, source, reassociation, output_shape)",
    "canExpand(type, source, reassociation, output_shape)",
    builds="kind",
)
def create(
    kind: type[memref.ExpandShapeOp],
    type: ir.MemRefType,
    source: ir.Value,
    reassociation: Reassociation,
    output_shape: Sequence[OpFoldResult],
) -> memref.ExpandShapeOp: ...


@overload
@cpp(
    "kind::create(builder, loc, type, source, low, high, padding, nofold)",
    "canPad(source, low, high)",
    builds="kind",
)
def create(
    kind: type[tensor.PadOp],
    type: ir.RankedTensorType,
    source: ir.Value,
    low: Sequence[OpFoldResult],
    high: Sequence[OpFoldResult],
    padding: ir.Value,
    nofold: bool = False,
) -> tensor.PadOp: ...


@overload
@cpp(
    "kind::create(builder, loc, dim, inputs)",
    "canConcatenate(dim, ValueRange(inputs).getTypes())",
    builds="kind",
)
def create(
    kind: type[tensor.ConcatOp], dim: Count, inputs: Sequence[ir.Value]
) -> tensor.ConcatOp: ...


@overload
@cpp(
    "kind::create(builder, loc, source, offsets, sizes, strides)",
    "isOf<MemRefType>(source), isSubView(cast<MemRefType>(source.getType()), offsets,"
    " sizes, strides)",
    builds="kind",
)
def create(
    kind: type[memref.SubViewOp],
    source: ir.Value,
    offsets: Sequence[OpFoldResult],
    sizes: Sequence[OpFoldResult],
    strides: Sequence[OpFoldResult],
) -> memref.SubViewOp: ...


@overload
@cpp(
    "kind::create(builder, loc, type, source, offsets, sizes, strides)",
    "isOf<MemRefType>(source), isSubView(cast<MemRefType>(source.getType()), offsets,"
    " sizes, strides), hasSoundLayout(type)",
    builds="kind",
)
def create(
    kind: type[memref.SubViewOp],
    type: ir.MemRefType,
    source: ir.Value,
    offsets: Sequence[OpFoldResult],
    sizes: Sequence[OpFoldResult],
    strides: Sequence[OpFoldResult],
) -> memref.SubViewOp: ...


@overload
@cpp(
    "kind::create(builder, loc, type, source, offset, sizes, strides)",
    "hasSoundLayout(type), hasSoundLayout(source.getType()), "
    "isIndex(offset), areSizes(sizes), areIndices(strides)",
    builds="kind",
)
def create(
    kind: type[memref.ReinterpretCastOp],
    type: ir.MemRefType,
    source: ir.Value,
    offset: OpFoldResult,
    sizes: Sequence[OpFoldResult],
    strides: Sequence[OpFoldResult],
) -> memref.ReinterpretCastOp: ...


@overload
@cpp(
    "kind::create(builder, loc, source, position)", "isPositionIn(source, position)", builds="kind"
)
def create(
    kind: type[vector.ExtractOp], source: ir.Value, position: Sequence[OpFoldResult]
) -> vector.ExtractOp: ...


@overload
@cpp(
    "kind::create(builder, loc, value, dest, position)",
    "isPositionIn(dest, position)",
    builds="kind",
)
def create(
    kind: type[vector.InsertOp], value: ir.Value, dest: ir.Value, position: Sequence[OpFoldResult]
) -> vector.InsertOp: ...


@overload
@cpp(
    "kind::create(builder, loc, source, permutation)",
    "isOf<VectorType>(source), permutes(permutation, cast<VectorType>(source.getType()).getRank())",
    builds="kind",
)
def create(
    kind: type[vector.TransposeOp], source: ir.Value, permutation: Sequence[int]
) -> vector.TransposeOp: ...


@overload
@cpp(
    "kind::create(builder, loc, index, basis, has_outer_bound)", "areIndices(basis)", builds="kind"
)
def create(
    kind: type[affine.AffineDelinearizeIndexOp],
    index: ir.Value,
    basis: Sequence[OpFoldResult],
    has_outer_bound: bool = True,
) -> affine.AffineDelinearizeIndexOp: ...


@overload
@cpp("kind::create(builder, loc, indices, basis, disjoint)", "areIndices(basis)", builds="kind")
def create(
    kind: type[affine.AffineLinearizeIndexOp],
    indices: Sequence[ir.Value],
    basis: Sequence[OpFoldResult],
    disjoint: bool = False,
) -> affine.AffineLinearizeIndexOp: ...


@overload
@cpp(
    "kind::create(builder, loc, lower_bounds, upper_bounds, steps)",
    "sameLength(upper_bounds.size(), lower_bounds.size()), sameLength(steps.size(),"
    " lower_bounds.size())",
    builds="kind",
)
def create(
    kind: type[scf.ParallelOp],
    lower_bounds: Sequence[ir.Value],
    upper_bounds: Sequence[ir.Value],
    steps: Sequence[ir.Value],
) -> scf.ParallelOp: ...


cpp = from_header("mlir/Dialect/Arith/Utils/Utils.h")


@cpp(
    "createScalarOrSplatConstant(builder, loc, type, number)",
    "canSplat(number, type)",
    builds="arith.constant",
)
def create_scalar_or_splat_constant(type: ir.Type, number: APInt | APFloat) -> ir.Value:
    """An `arith.constant` of a scalar type, or a splat of a static one."""


cpp = from_header("mlir/Dialect/Tosa/Utils/ConversionUtils.h")


@cpp(
    "tosa::getTosaConstShape(rewriter, loc, shape)",
    checked="tosa::getTosaConstShape(*std::make_unique<ImplicitLocOpBuilder>(loc, builder), shape)",
    builds="tosa.const_shape",
)
def get_tosa_const_shape(shape: Sequence[int]) -> ir.Value:
    """A `tosa.const_shape`."""
