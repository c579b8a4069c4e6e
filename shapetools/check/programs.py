"""A program under test: a module whose function `@main` can be edited, and run."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import TypeVar

from mlir import ir
from mlir.dialects import func

from shapetools.bridge import native
from shapetools.ir.edits import ops_in
from shapetools.ir.parser import parse
from shapetools.rewrite.queries import constant_attribute, is_pure

ENTRY = "main"
_T = TypeVar("_T")


class NotApplicable(Exception):
    """An edit cannot be made to this program."""


class Program:
    """A context and a location must be active while a program is used."""

    def __init__(self, text: str) -> None:
        self.module = parse(text)
        self.main: ir.OpView = ir.SymbolTable(self.module.operation)[ENTRY]
        self.body: ir.Block = self.main.regions[0].blocks[0]

    def ops(self) -> list[ir.OpView]:
        """The ops in the function at any depth, with the terminators."""
        return ops_in(self.main)[1:]

    def non_terminators(self) -> list[ir.OpView]:
        return [op for op in self.ops() if not native.has_trait(op, "Terminator")]

    def values(self) -> list[ir.Value]:
        return [*self.body.arguments, *(result for op in self.ops() for result in op.results)]

    def uses(self) -> Iterator[tuple[ir.OpView, int]]:
        return (
            (op, position) for op in self.non_terminators() for position in range(len(op.operands))
        )

    def available_at(self, op: ir.OpView) -> list[ir.Value]:
        return [value for value in self.values() if native.value_dominates(value, op)]

    @property
    def last(self) -> ir.OpView:
        return self.body.operations[len(self.body.operations) - 1]

    def new_argument(self, type: ir.Type) -> ir.Value:
        return self.body.add_argument(type, ir.Location.unknown())

    def set_results(self, values: list[ir.Value]) -> None:
        """Does nothing to a function of several blocks."""
        old = self.last
        if isinstance(old, func.ReturnOp) and len(self.main.body.blocks) == 1:
            func.ReturnOp(values, ip=ir.InsertionPoint(old))
            old.erase()

    def update_signature(self) -> None:
        returns = ops_in(self.main, {"func.return"})
        results = [value.type for value in returns[0].operands] if returns else []
        type = ir.FunctionType.get(list(self.body.arguments.types), results)
        self.main.attributes["function_type"] = ir.TypeAttr.get(type)
        for name in ("arg_attrs", "res_attrs"):
            if name in self.main.attributes:
                del self.main.attributes[name]

    def finish(self) -> str | None:
        """Removes dead ops and unused arguments, and gives the text. None if it does not verify."""
        self.update_signature()
        if native.verifier_error(self.module):
            return None
        for op in self.non_terminators()[::-1]:
            if not op.regions and is_unused(op) and is_pure(op):
                op.erase()
        for argument in list(self.body.arguments)[::-1]:
            if not any(argument.uses):
                self.body.erase_argument(argument.arg_number)
        self.update_signature()
        return None if native.verifier_error(self.module) else str(self.module)


def choose(rng: Random, candidates: Sequence[_T]) -> _T:
    if not candidates:
        raise NotApplicable
    return rng.choice(candidates)


def attribute_of(op: ir.OpView, name: str) -> ir.Attribute:
    try:
        return op.attributes[name]
    except TypeError:  # The bindings have no class for a dense attribute of complex numbers.
        raise NotApplicable from None


def is_constant(value: ir.Value) -> bool:
    try:
        return constant_attribute(value) is not None
    except TypeError:  # As in `attribute_of`.
        raise NotApplicable from None


def is_unused(op: ir.OpView) -> bool:
    return not any(any(result.uses) for result in op.results)


def build(text: str, *operands: ir.Value) -> ir.Value:
    """Inserts the ops of `text`, in which `operands` are %0, %1, ... Gives the last op's result."""
    parameters = ", ".join(f"%{at}: {value.type}" for at, value in enumerate(operands))
    snippet = parse(f"func.func @f({parameters}) {{ {text}\n func.return }}")
    block = snippet.body.operations[0].entry_block
    last = copy_ops(block, dict(zip(block.arguments, operands, strict=True)))[-1]
    return last.results[0]


def copy_ops(block: ir.Block, values: dict[ir.Value, ir.Value]) -> list[ir.OpView]:
    """Inserts clones of all ops but the terminator, and maps their results in `values`."""
    copies = []
    for op in list(block.operations)[:-1]:
        copy = op.clone()
        copies.append(copy)
        for inner in ops_in(copy):
            for position, operand in enumerate(inner.operands):
                inner.operands[position] = values.get(operand, operand)
        values.update(zip(op.results, copy.results, strict=True))
    return copies


def with_operands(op: ir.OpView, operands: list[ir.Value], name: str | None = None) -> ir.OpView:
    """Replaces an op that has no regions with a copy that has these operands, and this name."""
    attributes = {key: attribute_of(op, key) for key in op.attributes}
    new = ir.Operation.create(
        name or op.operation.name, op.results.types, operands, attributes, ip=ir.InsertionPoint(op)
    )
    for old, result in zip(op.results, new.results, strict=True):
        old.replace_all_uses_with(result)
    op.erase()
    return new
