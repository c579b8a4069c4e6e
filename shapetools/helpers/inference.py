"""Result types, and casts between shaped types."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mlir import ir

from shapetools.helpers.binding import from_header, overload
from shapetools.helpers.hints import Count, DestinationStyleOpInterface, OpFoldResult

if TYPE_CHECKING:
    from mlir.dialects import memref, tensor

cpp = from_header("mlir/Dialect/Tensor/IR/Tensor.h")


@overload
@cpp(
    "kind::inferResultType(source_type, sizes)",
    "sameLength(sizes.size(), source_type.getRank()), areSizes(sizes)",
)
def infer_result_type(
    kind: type[tensor.ExtractSliceOp],
    source_type: ir.RankedTensorType,
    sizes: Sequence[OpFoldResult],
) -> ir.RankedTensorType:
    """The type that an op of that class would have."""


@overload
@cpp("kind::inferResultType(source_type, low, high)", "isPadding(source_type, low, high)")
def infer_result_type(
    kind: type[tensor.PadOp],
    source_type: ir.RankedTensorType,
    low: Sequence[int],
    high: Sequence[int],
) -> ir.RankedTensorType: ...


@overload
@cpp("kind::inferResultType(dim, types)", "canConcatenate(dim, types)")
def infer_result_type(
    kind: type[tensor.ConcatOp], dim: Count, types: Sequence[ir.Type]
) -> ir.RankedTensorType: ...


@overload
@cpp(
    "kind::inferResultType(source_type, offsets, sizes, strides)",
    "isSubView(source_type, offsets, sizes, strides)",
)
def infer_result_type(
    kind: type[memref.SubViewOp],
    source_type: ir.MemRefType,
    offsets: Sequence[OpFoldResult],
    sizes: Sequence[OpFoldResult],
    strides: Sequence[OpFoldResult],
) -> ir.MemRefType: ...


@cpp(
    "kind::inferRankReducedResultType(shape, source_type, offsets, sizes, strides)",
    "isSubView(source_type, offsets, sizes, strides), dropsUnitDims(sizes, shape)",
)
def infer_rank_reduced_result_type(
    kind: type[memref.SubViewOp],
    shape: Sequence[int],
    source_type: ir.MemRefType,
    offsets: Sequence[OpFoldResult],
    sizes: Sequence[OpFoldResult],
    strides: Sequence[OpFoldResult],
) -> ir.MemRefType:
    """The type of a subview that drops unit dimensions to get `shape`."""


@cpp(
    "kind::inferCanonicalRankReducedResultType(rank, source_type, sizes)",
    "sameLength(sizes.size(), source_type.getRank()), areSizes(sizes)",
)
def infer_canonical_rank_reduced_result_type(
    kind: type[tensor.ExtractSliceOp],
    rank: Count,
    source_type: ir.RankedTensorType,
    sizes: Sequence[OpFoldResult],
) -> ir.RankedTensorType:
    """The type of a slice that drops its first unit dimensions to get `rank`."""


@cpp("kind::areCastCompatible(source, target)", "hasSoundLayout(source), hasSoundLayout(target)")
def are_cast_compatible(
    kind: type[tensor.CastOp] | type[memref.CastOp], source: ir.Type, target: ir.Type
) -> bool:
    """Whether a cast of that class can go from `source` to `target`."""


@cpp("tensor::preservesStaticInformation(source, target)")
def preserves_static_information(source: ir.Type, target: ir.Type) -> bool:
    """Whether `target` is a tensor with every static size of `source`."""


@overload
@cpp("tensor::canFoldIntoConsumerOp(op)")
def can_fold_into_consumer_op(op: tensor.CastOp) -> bool:
    """Whether the cast only forgets static information."""


@overload
@cpp("memref::CastOp::canFoldIntoConsumerOp(op)")
def can_fold_into_consumer_op(op: memref.CastOp) -> bool: ...


@cpp("tensor::canFoldIntoProducerOp(op)")
def can_fold_into_producer_op(op: tensor.CastOp) -> bool:
    """Whether the cast only adds static information."""


@cpp("tensor::hasFoldableTensorCastOperand(op)")
def has_foldable_tensor_cast_operand(op: ir.OpView) -> bool:
    """Whether an operand is a cast that only forgets static information."""


@cpp(
    "operands = tensor::getUpdatedOperandsAfterCastOpFolding(op, resultTypes)",
    'need(tensor::hasFoldableTensorCastOperand(op), "no operand is a cast that can be folded")',
    outputs="SmallVector<Value> operands; SmallVector<Type> resultTypes = "
    "SmallVector<Type>(op->getResultTypes())",
)
def get_updated_operands_after_cast_op_folding(
    op: DestinationStyleOpInterface,
) -> tuple[list[ir.Value], list[ir.Type]]:
    """The operands without such casts, and the result types that go with them."""


@cpp("succeeded(tensor::foldTensorCast(op))", edits="op")
def fold_tensor_cast(op: ir.OpView) -> bool:
    """Bypasses such casts in place, and tells whether there were any."""


cpp = from_header("mlir/Dialect/MemRef/IR/MemRef.h")


@cpp("succeeded(memref::foldMemRefCast(op, inner))", edits="op")
def fold_mem_ref_cast(op: ir.OpView, inner: ir.Value | None = None) -> bool:
    """Bypasses the `memref.cast` of each operand but `inner`, and tells whether any had one."""
