"""StableHLO for the reference interpreter: jaxlib verifies it, and legalizes it."""

from mlir import ir
from mlir.dialects import arith, shape

from shapetools.ir.dialects import open_dialects
from shapetools.ir.edits import before, ops_in, replace
from shapetools.ir.jaxlib import JaxlibError, find_jaxlib
from shapetools.runtime.passes.stablehlo import legalize_stablehlo, ops_of_stablehlo

_IS_ORIGINAL = "shapetools.written"


def can_check_stablehlo() -> bool:
    return "stablehlo" in open_dialects and find_jaxlib() is not None


def jaxlib_verifier_error(module: ir.Module) -> str | None:
    """shapetools' own verifier only counts the operands, results and regions of a StableHLO op."""
    jaxlib = find_jaxlib()
    try:
        if jaxlib and ops_of_stablehlo(module.operation):
            jaxlib.transform(module.operation, "")
    except JaxlibError as error:
        return error.message
    return None


def lower_stablehlo(module: ir.Module) -> None:
    """Lowers as `run` does, but mismatched extents are undefined, as the specification says."""
    for op in ops_in(module.operation, {"shape.cstr_broadcastable"}):
        op.attributes[_IS_ORIGINAL] = ir.UnitAttr.get()
    legalize_stablehlo(module.operation, simplify=False)
    for op in ops_in(module.operation, {"cf.assert", "shape.cstr_broadcastable"}):
        with before(op):
            if op.operation.name == "cf.assert":
                if op.msg.value_bytes.startswith(b"'stablehlo."):
                    _undefined_unless(op.arg)
                    op.erase()
            elif _IS_ORIGINAL not in op.attributes:
                _undefined_unless(shape.is_broadcastable(list(op.operands)))
                replace(op, [shape.const_witness(True)])


def _undefined_unless(condition: ir.Value) -> None:
    """A division by zero is undefined."""
    arith.divui(condition, condition)
