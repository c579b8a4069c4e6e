"""Blocks, branches and loops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mlir import ir

from shapetools.helpers.binding import from_header, overload
from shapetools.helpers.hints import LoopLikeOpInterface, OpFoldResult, References
from shapetools.helpers.numbers import APInt

if TYPE_CHECKING:
    from mlir.dialects import affine, linalg, scf, tensor

cpp = from_header("mlir/IR/Block.h")


@cpp("block->getTerminator()", "hasTerminator(block)")
def get_terminator(block: ir.Block) -> ir.OpView:
    """The last op of a block that has a terminator."""


@cpp("block->without_terminator()", "hasTerminator(block)")
def without_terminator(block: ir.Block) -> References[ir.OpView]:
    """The ops of such a block but the last."""


cpp = from_header("mlir/Dialect/SCF/IR/SCF.h")


@cpp("op.getBody()", "hasBlock(op, 0)", unfinished=True)
def get_body(
    op: scf.ForOp
    | scf.ForallOp
    | scf.ParallelOp
    | affine.AffineForOp
    | linalg.GenericOp
    | tensor.PadOp,
) -> ir.Block:
    """The one block of `op`."""


@cpp("op.thenBlock()", "hasBlock(op, 0)", unfinished=True)
def then_block(op: scf.IfOp) -> ir.Block:
    """The block of the then region."""


@cpp("op.elseBlock()", "hasRegion(op, 1)", unfinished=True)
def else_block(op: scf.IfOp) -> ir.Block | None:
    """The block of the else region, if there is one."""


@cpp("op.thenYield()", "endsIn<scf::YieldOp>(op, 0)", unfinished=True)
def then_yield(op: scf.IfOp) -> scf.YieldOp:
    """The terminator of the then region."""


@cpp("op.elseYield()", "endsIn<scf::YieldOp>(op, 1)", unfinished=True)
def else_yield(op: scf.IfOp) -> scf.YieldOp:
    """The terminator of the else region, which must have a block."""


@cpp("op.getBeforeBody()", "hasBlock(op, 0)", unfinished=True)
def get_before_body(op: scf.WhileOp) -> ir.Block:
    """The block that computes the condition."""


@cpp("op.getAfterBody()", "hasBlock(op, 1)", unfinished=True)
def get_after_body(op: scf.WhileOp) -> ir.Block:
    """The block that runs while the condition holds."""


@cpp("op.getBeforeArguments()", "hasBlock(op, 0)", unfinished=True)
def get_before_arguments(op: scf.WhileOp) -> Sequence[ir.Value]:
    """The arguments of the first block."""


@cpp("op.getAfterArguments()", "hasBlock(op, 1)", unfinished=True)
def get_after_arguments(op: scf.WhileOp) -> Sequence[ir.Value]:
    """The arguments of the second block."""


@cpp("op.getConditionOp()", "endsIn<scf::ConditionOp>(op, 0)", unfinished=True)
def get_condition_op(op: scf.WhileOp) -> scf.ConditionOp:
    """The terminator of the first block."""


@cpp("op.getYieldOp()", "endsIn<scf::YieldOp>(op, 1)", unfinished=True)
def get_yield_op(op: scf.WhileOp) -> scf.YieldOp:
    """The terminator of the second block."""


@cpp("op.getInductionVar()", "hasArguments(op, 1)", unfinished=True)
def get_induction_var(op: scf.ForOp | affine.AffineForOp) -> ir.Value:
    """The induction variable."""


@cpp("op.getInductionVars()")
def get_induction_vars(op: scf.ForallOp | scf.ParallelOp) -> list[ir.Value]:
    """The induction variables."""


@cpp("op.getMixedLowerBound()")
def get_mixed_lower_bound(op: scf.ForallOp) -> list[OpFoldResult]:
    """The lower bounds."""


@cpp("op.getMixedUpperBound()")
def get_mixed_upper_bound(op: scf.ForallOp) -> list[OpFoldResult]:
    """The upper bounds."""


@cpp("op.getMixedStep()")
def get_mixed_step(op: scf.ForallOp) -> list[OpFoldResult]:
    """The steps."""


@cpp("op.hasConstantBounds()")
def has_constant_bounds(op: affine.AffineForOp) -> bool:
    """Whether both bounds are constants."""


@cpp("op.getConstantLowerBound()", 'need(op.hasConstantLowerBound(), "the bound is no constant")')
def get_constant_lower_bound(op: affine.AffineForOp) -> int:
    """The lower bound, which must be a constant."""


@cpp("op.getConstantUpperBound()", 'need(op.hasConstantUpperBound(), "the bound is no constant")')
def get_constant_upper_bound(op: affine.AffineForOp) -> int:
    """The upper bound, which must be a constant."""


@cpp("op.getStepAsInt()")
def get_step_as_int(op: affine.AffineForOp) -> int:
    """The step."""


@overload
@cpp("op.getRegionIterArgs()", "hasArguments(op, 1)", unfinished=True)
def get_region_iter_args(op: scf.ForOp | affine.AffineForOp) -> Sequence[ir.Value]:
    """The arguments of a loop's body that carry values from one iteration to the next."""


@overload
@cpp("op.getRegionIterArgs()")
def get_region_iter_args(op: LoopLikeOpInterface) -> Sequence[ir.Value]: ...


cpp = from_header("mlir/Interfaces/LoopLikeInterface.h")


@cpp("cast<LoopLikeOpInterface>(op.getOperation()).getInits()")
def get_inits(op: LoopLikeOpInterface) -> Sequence[ir.Value]:
    """The initial values of those arguments."""


@cpp("op.getYieldedValues()")
def get_yielded_values(op: LoopLikeOpInterface) -> Sequence[ir.Value]:
    """Their values for the next iteration."""


@cpp("op.getStaticTripCount()")
def get_static_trip_count(op: LoopLikeOpInterface) -> APInt | None:
    """The number of iterations, if it is known. It calls `constantTripCount`."""


@cpp(
    "op.isDefinedOutsideOfLoop(value)", 'need(value.getParentRegion(), "the value is in no region")'
)
def is_defined_outside_of_loop(op: LoopLikeOpInterface, value: ir.Value) -> bool:
    """Whether `value` is defined outside the loop."""
