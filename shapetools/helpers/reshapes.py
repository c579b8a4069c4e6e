"""Reassociations: which dimensions a reshape collapses or expands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mlir import ir

from shapetools.helpers.binding import from_header, overload
from shapetools.helpers.hints import Count, Folded, OpFoldResult, Reassociation

if TYPE_CHECKING:
    from mlir.dialects import memref, tensor

cpp = from_header("mlir/Dialect/Utils/ReshapeOpsUtils.h")


@cpp("op.getReassociationIndices()")
def get_reassociation_indices(
    op: tensor.CollapseShapeOp
    | tensor.ExpandShapeOp
    | memref.CollapseShapeOp
    | memref.ExpandShapeOp,
) -> Reassociation:
    """The groups of dimensions, as lists of integers."""


@cpp("getReassociationIndicesAttribute(builder, reassociation)")
def get_reassociation_indices_attribute(reassociation: Reassociation) -> ir.ArrayAttr:
    """The groups as an attribute."""


@cpp(
    "composeReassociationIndices(producer, consumer, context)",
    "areGroups(producer), areGroups(consumer)",
)
def compose_reassociation_indices(
    producer: Reassociation, consumer: Reassociation
) -> Reassociation | None:
    """The groups of one reshape that does the work of two in the same direction."""


@cpp(
    "getReassociationIndicesForReshape(source, target)",
    "isRanked(source), isRanked(target), need(!llvm::is_contained(source.getShape(), "
    '0) && !llvm::is_contained(target.getShape(), 0), "a size is 0")',
)
def get_reassociation_indices_for_reshape(
    source: ir.ShapedType, target: ir.ShapedType
) -> Reassociation | None:
    """The groups that collapse or expand `source` to `target`, if there are any."""


@cpp("op.getMixedOutputShape()")
def get_mixed_output_shape(op: tensor.ExpandShapeOp | memref.ExpandShapeOp) -> list[OpFoldResult]:
    """The sizes of the result."""


@cpp(
    "op.getCorrespondingSourceDim(dim)",
    'inRange(dim, op.getResultType().getRank()), need(op.getSrcType().getRank(), "the'
    ' source has no dimensions")',
)
def get_corresponding_source_dim(op: tensor.ExpandShapeOp, dim: Count) -> Count:
    """The dimension that a dimension of the result is expanded from."""


@cpp(
    "kind::inferCollapsedType(source_type, reassociation)",
    "canCollapse(source_type, reassociation)",
)
def infer_collapsed_type(
    kind: type[tensor.CollapseShapeOp],
    source_type: ir.RankedTensorType,
    reassociation: Reassociation,
) -> ir.RankedTensorType:
    """The type of a collapsed tensor."""


@cpp(
    "kind::isGuaranteedCollapsible(source_type, reassociation)",
    "canCollapse(source_type, reassociation)",
)
def is_guaranteed_collapsible(
    kind: type[memref.CollapseShapeOp], source_type: ir.MemRefType, reassociation: Reassociation
) -> bool:
    """Whether each group is known to be contiguous."""


@overload
@cpp(
    "foldReshapeOp<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op, operands)",
    "canFoldReshape(op.getResultType(), operands)",
)
def fold_reshape_op(
    op: tensor.CollapseShapeOp, operands: Sequence[ir.Attribute | None]
) -> Folded | None:
    """Folds a reshape that does nothing, that undoes its producer, or of a constant."""


@overload
@cpp(
    "foldReshapeOp<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(op, operands)",
    "canFoldReshape(op.getResultType(), operands)",
)
def fold_reshape_op(
    op: tensor.ExpandShapeOp, operands: Sequence[ir.Attribute | None]
) -> Folded | None: ...
