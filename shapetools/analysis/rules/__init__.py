"""What each op makes of what is known of its operands."""

from typing import Any

from shapetools.analysis.frames import Rule
from shapetools.analysis.rules import control, elementwise, interfaces, shape_ops, tensor_ops
from shapetools.bridge import native

_FOR_RESULTS = control.RULES | shape_ops.RULES | tensor_ops.RULES | elementwise.RULES


def rule_for(op: Any, is_argument: bool) -> Rule:
    name = op.operation.name
    if is_argument:
        return control.ARGUMENT_RULES.get(name, control.nothing)
    if rule := _FOR_RESULTS.get(name):
        return rule
    return (
        elementwise.elementwise if native.has_trait(op, "Elementwise") else interfaces.ask_upstream
    )
