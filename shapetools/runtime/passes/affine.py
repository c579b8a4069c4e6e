"""Runs `lower-affine`, and repairs its lowering of `ceildiv`."""

from mlir import ir
from mlir.dialects import arith

from shapetools.ir.edits import before, ops_in, replace
from shapetools.passes.pipelines import run_pipeline
from shapetools.rewrite.queries import constant_int, producer

_PREEXISTING = "shapetools.preexisting"


def lower_affine(module: ir.Operation) -> None:
    """`ceildiv` divides the dividend's magnitude, which for -2^63 fits only as unsigned."""
    ops = ops_in(module)
    if not any(op.operation.name.startswith("affine.") for op in ops):
        return
    for op in ops:
        if isinstance(op, arith.DivSIOp):
            op.attributes[_PREEXISTING] = ir.UnitAttr.get()
    run_pipeline(module, "lower-affine")
    for op in ops_in(module, {"arith.divsi"}):
        if _PREEXISTING in op.attributes:
            del op.attributes[_PREEXISTING]
        elif _is_magnitude(op.lhs):
            with before(op):
                replace(op, [arith.divui(op.lhs, op.rhs)])


def _is_magnitude(value: ir.Value) -> bool:
    """Matches `select(x <= 0, 0 - x, x - 1)`."""
    select = producer(value, arith.SelectOp)
    negation = select and producer(select.true_value, arith.SubIOp)
    return negation is not None and constant_int(negation.lhs) == 0
