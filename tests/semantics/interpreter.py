"""A reference interpreter for shape computations, written from the op documentation.

Arguments and results are JSON-style values, as `tests/cases/README.md` describes them. The argument
"error" is the error value of a `!shape.shape`, `!shape.size` or `!shape.value_shape` parameter.

Ops run in order, and the first failed constraint or undefined op decides the call. An error value
is an ordinary value, and fails the call only if it reaches a result.
"""

from semantics import shape_ops, standard_ops
from semantics.values import (
    ERROR,
    POISON,
    AssertionFailed,
    UndefinedBehaviour,
    defined_if,
    extents,
    fit,
    flatten,
    from_json,
    json_shape,
    to_json,
)

RULES = shape_ops.RULES | standard_ops.RULES
TERMINATORS = {"func.return", "scf.yield", "shape.assuming_yield", "shape.return", "shape.yield"}


def call(module, args, entry="main"):
    """Returns the list of results, or "error", or "undefined"."""
    with module.context:
        function = find_function(module, entry)
        signature = function.attributes["function_type"].value
        try:
            arguments = [from_json(*pair) for pair in zip(args, signature.inputs, strict=True)]
            results = Frame(module).run(function.regions[0], arguments)
            defined_if(POISON not in results)
        except UndefinedBehaviour:
            return "undefined"
        except AssertionFailed:
            return "error"
        if ERROR in results:
            return "error"
        return [to_json(*pair) for pair in zip(results, signature.results, strict=True)]


def agrees(expected, actual):
    """Whether `actual` is an acceptable outcome of a call whose reference outcome is `expected`."""
    if expected == "undefined":
        return True
    if isinstance(expected, str) or isinstance(actual, str):
        return expected == actual
    return len(expected) == len(actual) and all(map(result_agrees, expected, actual))


def result_agrees(expected, actual):
    shape = json_shape(expected)
    if shape != json_shape(actual):
        return False
    if isinstance(expected, dict) or 0 in shape:
        return True
    # A bare shape stands for undefined elements, which may not replace known ones.
    if isinstance(actual, dict):
        return False
    pairs = zip(flatten(expected), flatten(actual), strict=True)
    return all(a == b or (a != a and b != b) for a, b in pairs)  # NaN agrees with NaN.


def find_function(module, name):
    for op in module.body.operations:
        if "sym_name" in op.attributes and op.attributes["sym_name"].value == name:
            return op.operation
    raise LookupError(f"no function @{name}")


class Frame:
    """The values of one function activation, and the ops that direct control."""

    def __init__(self, module):
        self.module = module
        self.values = {}
        self.control_rules = {
            "func.call": self.call,
            "scf.for": self.loop,
            "scf.if": self.branch,
            "shape.assuming": self.assuming,
            "shape.reduce": self.reduce,
        }

    def run(self, region, arguments=()):
        """Runs a single-block region and returns what it yields."""
        if len(region.blocks) == 0:
            return []
        block = region.blocks[0]
        self.values.update(zip(block.arguments, arguments, strict=True))
        for view in block.operations:
            op = view.operation
            operands = [self.values[operand] for operand in op.operands]
            if op.name in TERMINATORS:
                return operands
            outcome = self.apply(op, operands)
            results = outcome if isinstance(outcome, list) else [outcome]
            for result, value in zip(op.results, results, strict=True):
                self.values[result] = fit(value, result.type)
        raise NotImplementedError("a block without a terminator")

    def apply(self, op, operands):
        if op.name in self.control_rules:
            return self.control_rules[op.name](op, *operands)
        if op.name not in RULES:
            raise NotImplementedError(f"no meaning is defined for {op.name}")
        defined_if(op.name == "arith.select" or POISON not in operands)
        return RULES[op.name](op, *operands)

    def call(self, op, *arguments):
        callee = find_function(self.module, op.attributes["callee"].value)
        return Frame(self.module).run(callee.regions[0], arguments)

    def branch(self, op, condition):
        defined_if(condition is not POISON)
        return self.run(op.regions[0 if condition else 1])

    def loop(self, op, lower, upper, step, *carried):
        defined_if(POISON not in (lower, upper, step) and step > 0)
        for counter in range(lower, upper, step):
            carried = self.run(op.regions[0], [counter, *carried])
        return list(carried)

    def assuming(self, op, witness):
        defined_if(witness is not POISON)
        shape_ops.require(witness)
        return self.run(op.regions[0])

    def reduce(self, op, shape, *carried):
        defined_if(shape is not POISON)
        if shape is ERROR:
            return [ERROR] * len(carried)
        for axis, extent in enumerate(extents(shape)):
            carried = self.run(op.regions[0], [axis, extent, *carried])
        return list(carried)
