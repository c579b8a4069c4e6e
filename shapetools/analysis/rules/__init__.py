"""What each op makes of what is known of its operands."""

from typing import Any

from shapetools.analysis.frames import Rule
from shapetools.analysis.rules import (
    control,
    elementwise,
    inference,
    interfaces,
    shape_ops,
    tensor_ops,
)
from shapetools.bridge import native
from shapetools.dialects.shape_rules import shape_rules

_FOR_RESULTS = control.RULES | shape_ops.RULES | tensor_ops.RULES | elementwise.RULES
_KEEPING_THE_SHAPE = ("Elementwise", "SameOperandsAndResultShape")


def rule_for(op: Any, is_argument: bool) -> Rule:
    name = op.operation.name
    if (own := shape_rules.get(name)) and (own.covers_arguments or not is_argument):
        return inference.ask_user
    if is_argument:
        return control.ARGUMENT_RULES.get(name, control.nothing)
    if rule := _FOR_RESULTS.get(name):
        return rule
    if native.has_trait(op, "ConstantLike"):
        return elementwise.constant
    keeps_shape = any(native.has_trait(op, trait) for trait in _KEEPING_THE_SHAPE)
    return elementwise.elementwise if keeps_shape else interfaces.ask_upstream
