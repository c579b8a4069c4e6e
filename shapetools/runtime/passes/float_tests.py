"""Expands `math.isinf` and `math.isnormal`, for which upstream has no lowering to the CPU."""

from mlir import ir
from mlir.dialects import arith, math

from shapetools.ir.edits import before, ops_in, replace
from shapetools.rewrite.constants import constant

_SMALLEST_NORMAL = {"f16": 2.0**-14, "bf16": 2.0**-126, "f32": 2.0**-126, "f64": 2.0**-1022}


def expand_float_tests(module: ir.Operation) -> None:
    for op in ops_in(module, {"math.isinf", "math.isnormal"}):
        type = op.operand.type
        if (least := _SMALLEST_NORMAL.get(str(getattr(type, "element_type", type)))) is None:
            continue
        with before(op):
            size = math.absf(op.operand)
            if isinstance(op, math.IsInfOp):
                replace(op, [_compare("OEQ", size, float("inf"))])
            else:
                tests = _compare("OGE", size, least), _compare("OLT", size, float("inf"))
                replace(op, [arith.andi(*tests)])


def _compare(predicate: str, value: ir.Value, number: float) -> ir.Value:
    return arith.cmpf(arith.CmpFPredicate[predicate], value, constant(value, number))
