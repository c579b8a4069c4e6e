"""The ops of `dsp`, on integers and tensors of them. Their traits are all that DCE and CSE need."""

from typing import TypeVar

from mlir import ir

from shapetools import (
    ConstantLikeTrait,
    Dialect,
    ElementwiseTrait,
    IsCommutativeTrait,
    NoMemoryEffect,
    Operand,
    Pure,
    Result,
    ShapeInference,
    shape_rule,
)

T = TypeVar("T", bound=ir.IntegerType | ir.RankedTensorType)


class DSP(Dialect, name="dsp"):
    pass


class ConstantOp(DSP.Operation, name="constant", traits=[ConstantLikeTrait, Pure]):
    """An attribute that a folder returns is materialized as this op."""

    value: ir.IntegerAttr
    result: Result[ir.IntegerType]


class AbsOp(DSP.Operation, name="abs", traits=[ElementwiseTrait, Pure]):
    """The absolute value. For the most negative integer, it wraps around."""

    input: Operand[T]
    result: Result[T]


class MaxOp(
    DSP.Operation, name="max", traits=[ElementwiseTrait, IsCommutativeTrait, NoMemoryEffect]
):
    """The signed maximum."""

    lhs: Operand[T]
    rhs: Operand[T]
    result: Result[T]


class ClampOp(DSP.Operation, name="clamp", traits=[ElementwiseTrait, NoMemoryEffect]):
    """min(max(input, low), high), all signed."""

    input: Operand[T]
    low: Operand[T]
    high: Operand[T]
    result: Result[T]


class DecimateOp(DSP.Operation, name="decimate", traits=[Pure]):
    """Every `factor`-th sample of a signal, from the first on."""

    signal: Operand[T]
    factor: ir.IntegerAttr
    result: Result[T]

    def verify_invariants(self) -> bool:
        type = self.signal.type
        if not isinstance(type, ir.RankedTensorType) or type.rank != 1 or type.has_static_shape:
            self.location.emit_error(f"a signal is a vector of dynamic length, not {type}")
            return False
        if self.factor.value < 1:
            self.location.emit_error("the factor must be at least 1")
            return False
        return True


@shape_rule(DecimateOp)
def decimated_length(op: DecimateOp, shapes: ShapeInference):
    (length,) = shapes.shape_of(op.signal)
    return [[(length - 1) // op.factor.value + 1]]
