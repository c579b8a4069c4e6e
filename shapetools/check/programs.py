"""A program under test: a module whose function `@main` can be edited, and run."""

from collections.abc import Iterator
from typing import Any

from mlir import ir
from mlir.dialects import func

from shapetools.bridge import native
from shapetools.ir.edits import ops_in
from shapetools.ir.parser import parse
from shapetools.rewrite.queries import is_pure

ENTRY = "main"
UNREADABLE = (ArithmeticError, LookupError, TypeError, ValueError)
"""What the bindings raise for a rare attribute or type, such as `i0` or a complex integer."""


class Program:
    """Use it inside the context, and a location."""

    def __init__(self, text: str) -> None:
        self.module = parse(text)
        self.main: Any = ir.SymbolTable(self.module.operation)[ENTRY]
        self.body: ir.Block = self.main.regions[0].blocks[0]

    def ops(self) -> list[Any]:
        """At any depth, terminators too."""
        return ops_in(self.main)[1:]

    def work(self) -> list[Any]:
        return [op for op in self.ops() if not native.has_trait(op, "Terminator")]

    def values(self) -> list[ir.Value]:
        return [*self.body.arguments, *(result for op in self.ops() for result in op.results)]

    def uses(self) -> Iterator[tuple[Any, int]]:
        return ((op, position) for op in self.work() for position in range(len(op.operands)))

    def available_at(self, op: Any) -> list[ir.Value]:
        return [value for value in self.values() if native.value_dominates(value, op)]

    @property
    def last(self) -> Any:
        return self.body.operations[len(self.body.operations) - 1]

    def new_argument(self, type: ir.Type) -> ir.Value:
        return self.body.add_argument(type, ir.Location.unknown())

    def set_results(self, values: list[ir.Value]) -> None:
        """Only for a function of one block."""
        if isinstance(old := self.last, func.ReturnOp) and len(self.main.body.blocks) == 1:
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
        """Its text without what nothing uses, or None if it does not verify."""
        self.update_signature()
        if native.verifier_error(self.module):
            return None
        for op in self.work()[::-1]:
            if not op.regions and is_unused(op) and is_pure(op):
                op.erase()
        for argument in list(self.body.arguments)[::-1]:
            if not any(argument.uses):
                self.body.erase_argument(argument.arg_number)
        self.update_signature()
        return None if native.verifier_error(self.module) else str(self.module)


def is_unused(op: Any) -> bool:
    return not any(any(result.uses) for result in op.results)


def build(text: str, *operands: ir.Value) -> ir.Value:
    """Inserts ops that know `operands` as %0, %1 and so on. Gives the result of the last."""
    parameters = ", ".join(f"%{at}: {value.type}" for at, value in enumerate(operands))
    snippet = parse(f"func.func @f({parameters}) {{ {text}\n func.return }}")
    block = snippet.body.operations[0].entry_block
    last = copy_ops(block, dict(zip(block.arguments, operands, strict=True)))[-1]
    return last.results[0]


def copy_ops(block: ir.Block, values: dict[ir.Value, ir.Value]) -> list[Any]:
    """Inserts all but the terminator, and adds their results to `values`."""
    copies = []
    for op in list(block.operations)[:-1]:
        copies.append(copy := op.clone())
        for inner in ops_in(copy):
            for position, operand in enumerate(inner.operands):
                inner.operands[position] = values.get(operand, operand)
        values.update(zip(op.results, copy.results, strict=True))
    return copies


def with_operands(op: Any, operands: list[ir.Value], name: str | None = None) -> Any:
    """Replaces an op that has no regions with one that differs in these."""
    attributes = {key: op.attributes[key] for key in op.attributes}
    new = ir.Operation.create(
        name or op.operation.name, op.results.types, operands, attributes, ip=ir.InsertionPoint(op)
    )
    for old, result in zip(op.results, new.results, strict=True):
        old.replace_all_uses_with(result)
    op.erase()
    return new
