"""Runs a function. The first failed constraint or undefined op decides the call.

An error is an ordinary value, and fails the call only if it reaches a result. An op or a type
without semantics raises NotImplementedError.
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
    Special,
    TooCostly,
    Trap,
    UndefinedBehaviour,
    bit_width,
    defined_if,
    fit,
)

_ELEMENTWISE = arith_ops.SEMANTICS | math_ops.SEMANTICS
SEMANTICS = (
    _ELEMENTWISE
    | shape_ops.SEMANTICS
    | tensor_ops.SEMANTICS
    | memref_ops.SEMANTICS
    | vector_ops.SEMANTICS
)
SEMANTICS["cf.assert"] = shape_ops.assertion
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
_READABLE_WIDTHS = (1, 8, 16, 32, 64)
"""The bindings cannot read the elements of a dense attribute of any other width."""
_MAX_BLOCKS = 20_000
_MAX_CALL_DEPTH = 30


class Termination(enum.Enum):
    """How a call ends if it gives no results."""

    FAILED = "error"
    UNDEFINED = "undefined"


def execute(
    module: ir.Module, entry: str, arguments: Sequence[Any], *, speculates: bool = False
) -> list[Any] | Termination:
    """With `speculates`, a pure op that is undefined gives poison: a rewrite may have moved it."""
    with module.context:
        try:
            results = Frame(module, speculates, iter(range(_MAX_BLOCKS))).call(entry, arguments)
        except UndefinedBehaviour:
            return Termination.UNDEFINED
        except AssertionFailed:
            return Termination.FAILED
    if ERROR in results:
        return Termination.UNDEFINED if POISON in results and not speculates else Termination.FAILED
    return results


def find_function(module: ir.Module, name: str) -> ir.Operation:
    for op in module.body.operations:
        if "sym_name" in op.attributes and op.attributes["sym_name"].value == name:
            return op.operation
    raise NotImplementedError(f"there is no function @{name}")


def _jump(op: ir.Operation, operands: list[Any]) -> tuple[ir.Block, list[Any]]:
    """The successor that a branch of the cf dialect takes, and its arguments."""
    if op.name not in ("cf.br", "cf.cond_br", "cf.switch"):
        raise NotImplementedError(f"no meaning is defined for {op.name}")
    taken = 0
    if op.name != "cf.br":
        selector, *operands = operands
        defined_if(selector is not POISON)
        if op.name == "cf.cond_br":
            taken = 0 if selector else 1
        elif bit_width(op.operands[0].type) not in _READABLE_WIDTHS:
            raise NotImplementedError(
                f"no meaning is defined for a switch on {op.operands[0].type}"
            )
        else:
            cases = list(op.attributes.get("case_values", ()))
            taken = cases.index(selector) + 1 if selector in cases else 0
    counts = [len(block.arguments) for block in op.successors]
    start = sum(counts[:taken])
    return op.successors[taken], operands[start : start + counts[taken]]


class Frame:
    """A call frame: the values of one activation of a function."""

    def __init__(self, module: ir.Module, speculates: bool, fuel: Iterator[int], depth: int = 0):
        self._module, self._speculates, self._fuel, self._depth = module, speculates, fuel, depth
        self._values: dict[ir.Value, Any] = {}
        self.iteration: tuple[int, ...] = ()
        """The loop indices of the `linalg.generic` that is running."""

    def call(self, name: str | Special, arguments: Sequence[Any]) -> list[Any]:
        if isinstance(name, Special):
            raise UndefinedBehaviour
        body = find_function(self._module, name).regions[0]
        if not len(body.blocks):
            raise NotImplementedError(f"@{name} has no body")
        if self._depth >= _MAX_CALL_DEPTH:
            raise TooCostly
        return Frame(self._module, self._speculates, self._fuel, self._depth + 1).run(
            body, arguments
        )

    def run(self, region: ir.Region, arguments: Sequence[Any] = ()) -> list[Any]:
        """Gives the operands of the region's terminator."""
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

    def _apply(self, op: ir.Operation, operands: list[Any]) -> Any:
        name = op.name
        if name in region_ops.SEMANTICS:
            return region_ops.SEMANTICS[name](self, op, *operands)
        if name not in SEMANTICS:
            module, given = expand(op)
            frame = Frame(module, self._speculates, self._fuel, self._depth)
            return frame.call(EXPANSION, [self._values[value] for value in given])
        if name in _HOLD_POISON:
            defined_if(POISON not in operands[1:])
        elif name not in _ELEMENTWISE and not name.endswith(".from_elements"):
            defined_if(POISON not in operands)
        return SEMANTICS[name](op, *operands)
