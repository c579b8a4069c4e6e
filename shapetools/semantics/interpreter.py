"""Runs a function. The first failed constraint or undefined op decides the call.

An error is an ordinary value, and fails the call only if it reaches a result. What has no meaning
here raises NotImplementedError.
"""

import enum
from collections.abc import Iterator, Sequence
from typing import Any

from mlir import ir

from shapetools.semantics import (
    arith_ops,
    math_ops,
    memref_ops,
    region_ops,
    shape_ops,
    tensor_ops,
    vector_ops,
)
from shapetools.semantics.expansions import EXPANSION, expand
from shapetools.semantics.values import (
    ERROR,
    POISON,
    AssertionFailed,
    TooCostly,
    Trap,
    UndefinedBehaviour,
    defined_if,
    fit,
)

_ELEMENTWISE = arith_ops.RULES | math_ops.RULES
RULES = _ELEMENTWISE | shape_ops.RULES | tensor_ops.RULES | memref_ops.RULES | vector_ops.RULES
RULES["cf.assert"] = shape_ops.assertion
_TERMINATORS = {
    "func.return",
    "linalg.yield",
    "scf.condition",
    "scf.yield",
    "shape.assuming_yield",
    "shape.return",
    "shape.yield",
    "tensor.yield",
}
_IMPURE = ("func.", "scf.", "shape.assuming", "shape.cstr_")
_HOLD_POISON = {"linalg.fill", "memref.store", "tensor.splat", "tensor.insert", "vector.insert"}
_MOST_BLOCKS = 20_000
_MOST_CALLS = 30


class Ending(enum.Enum):
    FAILED = "error"
    UNDEFINED = "undefined"


def execute(
    module: ir.Module, entry: str, arguments: Sequence[Any], *, speculates: bool = False
) -> list[Any] | Ending:
    """With `speculates`, a pure op that is undefined gives poison: a rewrite may have moved it."""
    with module.context:
        try:
            results = Frame(module, speculates, iter(range(_MOST_BLOCKS))).enter(entry, arguments)
        except UndefinedBehaviour:
            return Ending.UNDEFINED
        except AssertionFailed:
            return Ending.FAILED
    if ERROR in results:
        return Ending.UNDEFINED if POISON in results and not speculates else Ending.FAILED
    return results


def find_function(module: ir.Module, name: str) -> Any:
    for op in module.body.operations:
        if "sym_name" in op.attributes and op.attributes["sym_name"].value == name:
            return op.operation
    raise NotImplementedError(f"there is no function @{name}")


def _jump(op: Any, operands: list[Any]) -> tuple[ir.Block, list[Any]]:
    """The successor that a branch of the cf dialect takes, and its arguments."""
    if op.name not in ("cf.br", "cf.cond_br", "cf.switch"):
        raise NotImplementedError(f"no meaning is defined for {op.name}")
    taken = 0
    if op.name != "cf.br":
        selector, *operands = operands
        defined_if(selector is not POISON)
        if op.name == "cf.cond_br":
            taken = 0 if selector else 1
        elif selector in (cases := list(op.attributes.get("case_values", ()))):
            taken = cases.index(selector) + 1
    counts = [len(block.arguments) for block in op.successors]
    return op.successors[taken], operands[sum(counts[:taken]) :][: counts[taken]]


class Frame:
    """The values of one activation of a function."""

    def __init__(self, module: ir.Module, speculates: bool, fuel: Iterator[int], depth: int = 0):
        self._module, self._speculates, self._fuel, self._depth = module, speculates, fuel, depth
        self._values: dict[ir.Value, Any] = {}
        self.iteration: tuple[int, ...] = ()
        """Of the `linalg.generic` that is running."""

    def enter(self, name: Any, arguments: Sequence[Any]) -> list[Any]:
        defined_if(name is not POISON)
        body = find_function(self._module, name).regions[0]
        if not len(body.blocks):
            raise NotImplementedError(f"@{name} has no body")
        if self._depth >= _MOST_CALLS:
            raise TooCostly
        return Frame(self._module, self._speculates, self._fuel, self._depth + 1).run(
            body, arguments
        )

    def run(self, region: ir.Region, arguments: Sequence[Any] = ()) -> list[Any]:
        """Gives what it yields."""
        block, values = region.blocks[0] if len(region.blocks) else None, list(arguments)
        while block is not None:
            block, values = self._run_block(block, values)
        return values

    def _run_block(
        self, block: ir.Block, arguments: list[Any]
    ) -> tuple[ir.Block | None, list[Any]]:
        """The next block, or None at the end of the region, and the values that are passed on."""
        if next(self._fuel, None) is None:
            raise TooCostly
        self._values.update(zip(block.arguments, arguments, strict=True))
        for view in block.operations:
            op = view.operation
            operands = [self._values[operand] for operand in op.operands]
            if op.name in _TERMINATORS:
                return None, operands
            if len(op.successors):
                return _jump(op, operands)
            try:
                outcome = self._apply(op, operands)
                results = outcome if isinstance(outcome, list) else [outcome]
                for result, value in zip(op.results, results, strict=True):
                    self._values[result] = fit(value, result.type)
            except UndefinedBehaviour as undefined:
                if (
                    self._speculates
                    and op.name.startswith("shape.cstr_")
                    and POISON not in operands
                ):
                    raise AssertionFailed from None  # A negative extent; checks may be reordered.
                is_pure = len(op.results) and not op.name.startswith(_IMPURE)
                if not self._speculates or not is_pure or isinstance(undefined, Trap):
                    raise
                self._values.update(dict.fromkeys(op.results, POISON))
        raise NotImplementedError("a block has no terminator that is known")

    def _apply(self, op: Any, operands: list[Any]) -> Any:
        name = op.name
        if name in region_ops.RULES:
            return region_ops.RULES[name](self, op, *operands)
        if name not in RULES:
            module, given = expand(op)
            frame = Frame(module, self._speculates, self._fuel, self._depth)
            return frame.enter(EXPANSION, [self._values[value] for value in given])
        if name in _HOLD_POISON:
            defined_if(POISON not in operands[1:])
        elif name not in _ELEMENTWISE and not name.endswith(".from_elements"):
            defined_if(POISON not in operands)
        return RULES[name](op, *operands)
