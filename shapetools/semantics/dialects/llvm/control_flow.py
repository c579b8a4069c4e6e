"""Branches, calls, `select`, and the intrinsics that are hints."""

from shapetools.semantics.dialects import arith, cf
from shapetools.semantics.dialects.vector.reductions import combining
from shapetools.semantics.floats import FloatType
from shapetools.semantics.ops import Op, semantics
from shapetools.semantics.types import element_of
from shapetools.semantics.values import (
    AssertionFailed,
    NoSemantics,
    UndefinedBehaviour,
    Value,
    defined_if,
    map_elements,
)

semantics("llvm.br")(cf.br)
semantics("llvm.cond_br")(cf.cond_br)
semantics("llvm.switch")(cf.switch)


@semantics("llvm.call")
def call(op: Op, *operands: Value) -> list[Value]:
    arguments, bundles = op.groups(operands)
    if op["callee"] is None or bundles or op["var_callee_type"]:
        raise NoSemantics("an llvm.call that is indirect, variadic or has operand bundles")
    return op.machine.call(op["callee"], arguments)


@semantics("llvm.select")
def select(op: Op, condition: Value, if_true: Value, if_false: Value) -> Value:
    if hasattr(op.operand_types[0], "shape") and not hasattr(op.type, "shape"):
        raise NoSemantics("llvm.select of a scalar on a vector")
    chosen, type = arith.select(op, condition, if_true, if_false), element_of(op.type)
    if not isinstance(type, FloatType) or not op.flags("fastmathFlags"):
        return chosen
    # This changes nothing, except as the flags allow.
    flagged = combining(op, "maximumf", type, fastmath=op["fastmathFlags"])
    return map_elements(flagged, chosen, chosen)


@semantics("llvm.unreachable")
def unreachable(op: Op) -> None:
    raise UndefinedBehaviour


@semantics("llvm.intr.trap", "llvm.intr.ubsantrap")
def trap(op: Op) -> None:
    raise AssertionFailed


@semantics("llvm.intr.assume")
def assume(op: Op, condition: Value, *bundles: Value) -> None:
    if bundles:
        raise NoSemantics("an llvm.intr.assume with operand bundles")
    defined_if(condition)


@semantics("llvm.intr.expect", "llvm.intr.expect.with.probability", "llvm.intr.ssa.copy")
def first(op: Op, value: Value, *hints: Value) -> Value:
    return value


@semantics("llvm.intr.dbg.value", "llvm.intr.dbg.label")
def nothing(op: Op, *operands: Value) -> None:
    pass
