"""The built-in shape rules: for each op, a transfer function from its operands to its results.

To add one, write it in the file for its dialect, and list it in that file's `RULES`.
"""

from typing import Any

from shapetools.analysis.evaluator import TransferFunction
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


def rule_for(op: Any, is_argument: bool) -> TransferFunction:
    """For a result of `op`, or for an argument of its blocks. A user's rule takes precedence."""
    name = op.operation.name
    if (own := shape_rules.get(name)) and (own.covers_arguments or not is_argument):
        return inference.from_user_rule
    if is_argument:
        return control.ARGUMENT_RULES.get(name, control.nothing)
    if rule := _FOR_RESULTS.get(name):
        return rule
    if native.has_trait(op, "ConstantLike"):
        return elementwise.constant
    keeps_shape = any(native.has_trait(op, trait) for trait in _KEEPING_THE_SHAPE)
    return elementwise.elementwise if keeps_shape else interfaces.from_interfaces
