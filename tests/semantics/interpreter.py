"""A reference interpreter for shape computations, written from the op documentation.

Arguments and results are JSON-style values, as `tests/cases/README.md` describes them. The argument
"error" is the error value of a `!shape.shape`, `!shape.size` or `!shape.value_shape` parameter.

Ops run in order, and the first failed constraint or undefined op decides the call. An error value
is an ordinary value, and fails the call only if it reaches a result.
"""

import itertools

from semantics import shape_ops, standard_ops
from semantics.values import (
    ERROR,
    POISON,
    AssertionFailed,
    Tensor,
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
TERMINATORS = {
    "func.return",
    "scf.condition",
    "tensor.yield",
    "scf.yield",
    "shape.assuming_yield",
    "shape.return",
    "shape.yield",
}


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


def jump(op, operands):
    """The successor that a branch of the cf dialect takes, and its arguments."""
    taken = 0
    if op.name != "cf.br":
        selector, *operands = operands
        defined_if(selector is not POISON)
        if op.name == "cf.cond_br":
            taken = 0 if selector else 1
        elif selector in (cases := list(op.attributes["case_values"])):
            taken = cases.index(selector) + 1
    counts = [len(block.arguments) for block in op.successors]
    return op.successors[taken], operands[sum(counts[:taken]) :][: counts[taken]]


class Frame:
    """The values of one function activation, and the ops that direct control."""

    def __init__(self, module):
        self.module = module
        self.values = {}
        self.control_rules = {
            "func.call": self.call,
            "func.call_indirect": lambda op, callee, *arguments: self.enter(callee, arguments),
            "func.constant": lambda op: op.attributes["value"].value,
            "scf.execute_region": lambda op: self.run(op.regions[0]),
            "scf.index_switch": self.switch,
            "scf.while": self.repeat,
            "tensor.generate": self.generate,
            "scf.for": self.loop,
            "scf.if": self.branch,
            "shape.assuming": self.assuming,
            "shape.reduce": self.reduce,
        }

    def run(self, region, arguments=()):
        """Runs a region and returns what it yields."""
        if len(region.blocks) == 0:
            return []
        block = region.blocks[0]
        while block is not None:
            block, arguments = self.run_block(block, arguments)
        return arguments

    def run_block(self, block, arguments):
        """Returns the next block, or None at the region's end, and the values passed on."""
        self.values.update(zip(block.arguments, arguments, strict=True))
        for view in block.operations:
            op = view.operation
            operands = [self.values[operand] for operand in op.operands]
            if op.name in TERMINATORS:
                return None, operands
            if len(op.successors):
                return jump(op, operands)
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
        return self.enter(op.attributes["callee"].value, arguments)

    def enter(self, name, arguments):
        return Frame(self.module).run(find_function(self.module, name).regions[0], arguments)

    def switch(self, op, selector):
        cases = list(op.attributes["cases"])
        return self.run(op.regions[cases.index(selector) + 1 if selector in cases else 0])

    def repeat(self, op, *carried):
        while True:
            goes_on, *carried = self.run(op.regions[0], carried)
            if not goes_on:
                return carried
            carried = self.run(op.regions[1], carried)

    def generate(self, op, *sizes):
        shape = standard_ops.fill_dynamic(op.result.type.shape, sizes)
        positions = itertools.product(*map(range, shape))
        return Tensor(shape, tuple(self.run(op.regions[0], at)[0] for at in positions))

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
