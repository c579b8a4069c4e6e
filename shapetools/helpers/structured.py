"""Destination-style ops, and linalg's structured ops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mlir import ir

from shapetools.helpers.binding import from_header
from shapetools.helpers.hints import (
    Count,
    DestinationStyleOpInterface,
    LinalgOp,
    OpFoldResult,
    Unsigned,
)

if TYPE_CHECKING:
    from mlir.dialects import linalg

cpp = from_header("mlir/Interfaces/DestinationStyleOpInterface.h")


@cpp("op.getDpsInputs()")
def get_dps_inputs(op: DestinationStyleOpInterface) -> list[ir.Value]:
    """The `ins`."""


@cpp("op.getDpsInits()")
def get_dps_inits(op: DestinationStyleOpInterface) -> Sequence[ir.Value]:
    """The `outs`."""


@cpp("op.getNumDpsInputs()")
def get_num_dps_inputs(op: DestinationStyleOpInterface) -> Count:
    """The number of `ins`."""


@cpp("op.getNumDpsInits()")
def get_num_dps_inits(op: DestinationStyleOpInterface) -> Count:
    """The number of `outs`."""


@cpp("op.getDpsInputOperands()")
def get_dps_input_operands(op: DestinationStyleOpInterface) -> list[ir.OpOperand]:
    """The operands of the `ins`."""


@cpp("op.getDpsInputOperand(position)", "canFindInput(op, position)")
def get_dps_input_operand(op: DestinationStyleOpInterface, position: Count) -> ir.OpOperand:
    """The operand of one of the `ins`."""


@cpp("op.getDpsInitOperand(position)", "inRange(position, op.getNumDpsInits())")
def get_dps_init_operand(op: DestinationStyleOpInterface, position: Count) -> ir.OpOperand:
    """The operand of one of the `outs`."""


@cpp("op.isDpsInit(operand)", "owns(op, operand)")
def is_dps_init(op: DestinationStyleOpInterface, operand: ir.OpOperand) -> bool:
    """Whether `operand` is among the `outs`."""


@cpp(
    "op.getTiedOpOperand(result)",
    'need(result.getOwner() == op, "the result is of another op"), '
    "inRange(result.getResultNumber(), op.getNumDpsInits())",
)
def get_tied_op_operand(op: DestinationStyleOpInterface, result: ir.OpResult) -> ir.OpOperand:
    """The operand of the `outs` that a result updates."""


@cpp("op.hasPureTensorSemantics()")
def has_pure_tensor_semantics(op: DestinationStyleOpInterface) -> bool:
    """Whether there is a tensor operand, and no memref."""


@cpp("op.hasPureBufferSemantics()")
def has_pure_buffer_semantics(op: DestinationStyleOpInterface) -> bool:
    """Whether there is a memref operand, and no tensor."""


cpp = from_header("mlir/Dialect/Linalg/IR/Linalg.h")


@cpp("op.getIndexingMapsArray()")
def get_indexing_maps_array(op: LinalgOp) -> list[ir.AffineMap]:
    """The map of each operand."""


@cpp("op.getMatchingIndexingMap(operand)", "owns(op, operand)")
def get_matching_indexing_map(op: LinalgOp, operand: ir.OpOperand) -> ir.AffineMap:
    """The map of one operand."""


@cpp(
    "op.getMatchingBlockArgument(operand)",
    "owns(op, operand), inRange(operand->getOperandNumber(), op.getBlock()->getNumArguments())",
)
def get_matching_block_argument(op: LinalgOp, operand: ir.OpOperand) -> ir.BlockArgument:
    """The argument of the body for one operand."""


@cpp(
    "op.payloadUsesValueFromOperand(operand)",
    "owns(op, operand), inRange(operand->getOperandNumber(), op.getBlock()->getNumArguments())",
)
def payload_uses_value_from_operand(op: LinalgOp, operand: ir.OpOperand) -> bool:
    """Whether the body uses that argument."""


@cpp("op.getNumLoops()")
def get_num_loops(op: LinalgOp) -> Unsigned:
    """The number of iterators."""


@cpp("op.getNumParallelLoops()")
def get_num_parallel_loops(op: LinalgOp) -> Unsigned:
    """The number of parallel iterators."""


@cpp("op.getNumReductionLoops()")
def get_num_reduction_loops(op: LinalgOp) -> Unsigned:
    """The number of reduction iterators."""


@cpp("op.isAllParallelLoops()")
def is_all_parallel_loops(op: LinalgOp) -> bool:
    """Whether no iterator is a reduction."""


@cpp("op.hasIndexSemantics()")
def has_index_semantics(op: LinalgOp) -> bool:
    """Whether the body has a `linalg.index`."""


@cpp("op.hasDynamicShape()")
def has_dynamic_shape(op: LinalgOp) -> bool:
    """Whether an operand has a dynamic size."""


@cpp("op.getStaticLoopRanges()")
def get_static_loop_ranges(op: LinalgOp) -> list[int]:
    """The number of iterations of each loop, or the dynamic size."""


@cpp("op.getMixedTiles()")
def get_mixed_tiles(op: linalg.PackOp | linalg.UnPackOp) -> list[OpFoldResult]:
    """The inner tile sizes."""
