"""The accessors that other ops declare by hand."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mlir import ir

from shapetools.helpers.binding import from_header, overload
from shapetools.helpers.hints import OpFoldResult, VectorTransferOpInterface
from shapetools.helpers.numbers import APFloat, APInt, SmallBitVector

if TYPE_CHECKING:
    from mlir.dialects import arith, memref, tensor, vector

cpp = from_header("mlir/Dialect/Tensor/IR/Tensor.h")


@cpp("op.getConstantIndex()")
def get_constant_index(op: tensor.DimOp | memref.DimOp) -> int | None:
    """The dimension, if it is a constant."""


@cpp("op.getMixedLowPad()")
def get_mixed_low_pad(op: tensor.PadOp) -> list[OpFoldResult]:
    """The padding before each dimension."""


@cpp("op.getMixedHighPad()")
def get_mixed_high_pad(op: tensor.PadOp) -> list[OpFoldResult]:
    """The padding after each dimension."""


@cpp("op.hasZeroLowPad()")
def has_zero_low_pad(op: tensor.PadOp) -> bool:
    """Whether nothing is added before any dimension."""


@cpp("op.hasZeroHighPad()")
def has_zero_high_pad(op: tensor.PadOp) -> bool:
    """Whether nothing is added after any dimension."""


@cpp("op.getPaddedDims()")
def get_padded_dims(op: tensor.PadOp) -> SmallBitVector:
    """The dimensions that may be padded."""


@cpp("op.getConstantPaddingValue()")
def get_constant_padding_value(op: tensor.PadOp) -> ir.Value | None:
    """The padding, if it is a constant or comes from outside the region."""


cpp = from_header("mlir/Dialect/Vector/IR/VectorOps.h")


@cpp("op.getMixedPosition()")
def get_mixed_position(op: vector.ExtractOp | vector.InsertOp) -> list[OpFoldResult]:
    """The position. A static -1 is poison."""


@cpp("op.hasDynamicPosition()")
def has_dynamic_position(op: vector.ExtractOp | vector.InsertOp) -> bool:
    """Whether a part of the position is an operand."""


@cpp("op.hasNonUnitStrides()")
def has_non_unit_strides(op: vector.ExtractStridedSliceOp | vector.InsertStridedSliceOp) -> bool:
    """Whether a stride is not 1."""


@cpp("op.getVectorType()")
def get_vector_type(op: VectorTransferOpInterface) -> ir.VectorType:
    """The type that is read or written."""


@cpp("op.hasOutOfBoundsDim()")
def has_out_of_bounds_dim(op: VectorTransferOpInterface) -> bool:
    """Whether the transfer may go out of bounds."""


@cpp("op.getInBoundsValues()")
def get_in_bounds_values(op: VectorTransferOpInterface) -> list[bool]:
    """For each dimension, whether it is known to be in bounds."""


@cpp("vector::isBroadcastableTo(source, target) == vector::BroadcastableToResult::Success")
def is_broadcastable_to(source: ir.Type, target: ir.VectorType) -> bool:
    """Whether a `vector.broadcast` can go from `source` to `target`."""


cpp = from_header("mlir/Dialect/Arith/IR/Arith.h")


@cpp("arith::invertPredicate(predicate)")
def invert_predicate(predicate: arith.CmpIPredicate) -> arith.CmpIPredicate:
    """The predicate that holds where this one does not."""


@overload
@cpp("arith::applyCmpPredicate(predicate, lhs, rhs)", "areAlike(lhs, rhs)")
def apply_cmp_predicate(predicate: arith.CmpIPredicate, lhs: APInt, rhs: APInt) -> bool:
    """The result of an `arith.cmpi` or an `arith.cmpf` of two numbers."""


@overload
@cpp("arith::applyCmpPredicate(predicate, lhs, rhs)", "areAlike(lhs, rhs)")
def apply_cmp_predicate(predicate: arith.CmpFPredicate, lhs: APFloat, rhs: APFloat) -> bool: ...
