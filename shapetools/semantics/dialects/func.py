"""The func dialect."""

from shapetools.semantics.ops import Op, semantics
from shapetools.semantics.values import Special, Value


@semantics("func.call")
def call(op: Op, *arguments: Value) -> list[Value]:
    return op.machine.call(op["callee"], arguments)


@semantics("func.constant")
def constant(op: Op) -> Value:
    return op["value"]


@semantics("func.call_indirect")
def call_indirect(op: Op, callee: str | Special, *arguments: Value) -> list[Value]:
    return op.machine.call(callee[:], arguments)
