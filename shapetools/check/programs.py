"""A program under test: a module whose function `@main` can be edited, and run."""

import functools
import re
from collections.abc import Container, Iterator, Sequence
from random import Random
from typing import TypeVar

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import ParseError, UsageError
from shapetools.ir.edits import ops_in, symbol_of

ENTRY = "main"
_T = TypeVar("_T")
_RESOURCE_USE = re.compile(r"(?<=dense_resource<)[^>]+")
_RESOURCE_BLOB = re.compile(r'(?m)(?<=^      )\S.*?(?=: "0x)')


class NotApplicable(Exception):
    """An edit cannot be made to this program."""


def read(text: str) -> ir.Module:
    """As `parse`, for text that has been through it. It is three times as fast."""
    try:
        return native.parse_module(ir.Context.current, text.encode(), b"<text>")
    except UsageError as error:
        raise ParseError(str(error)) from None


def printed(module: ir.Module, is_valid: bool = True) -> str:
    """Equal IR gives equal text, which can be read again."""
    text = str(module.operation.get_asm(assume_verified=is_valid))
    if "cf.switch " in text:
        # A negative case is printed without its sign, and the parser then aborts on it.
        generic = str(module.operation.get_asm(print_generic_op_form=True))
        text = generic if re.search(r"case_values = dense<[^>]*(-|true)", generic) else text
    return _with_numbered_resources(text) if "dense_resource<" in text else text


def _with_numbered_resources(text: str) -> str:
    """A context gives a resource a new name each time that it reads it."""
    used = dict.fromkeys(_RESOURCE_USE.findall(text))
    names = {name: f"resource{number}" for number, name in enumerate(used)}
    body, mark, blobs = text.rpartition("\n{-#") if "\n{-#" in text else (text, "", "")
    body = _RESOURCE_USE.sub(lambda match: names[match[0]], body)
    return body + mark + _RESOURCE_BLOB.sub(lambda match: names.get(match[0], match[0]), blobs)


class Program:
    """A context and a location must be active while a program is used."""

    def __init__(self, text: str, dialects: Container[str] = ()) -> None:
        self.module, self.dialects = read(text), dialects
        self.functions: list[ir.OpView] = [
            op for op in self.module.body if op.operation.name == "func.func" and op.body.blocks
        ]
        self.main = next(op for op in self.functions if symbol_of(op) == ENTRY)
        self.body: ir.Block = self.main.regions[0].blocks[0]

    def ops(self) -> list[ir.OpView]:
        """The ops in the functions at any depth, with the terminators."""
        return [op for function in self.functions for op in ops_in(function)[1:]]

    def non_terminators(self) -> list[ir.OpView]:
        return [op for op in self.ops() if not is_terminator(op)]

    def ops_under_test(self) -> list[ir.OpView]:
        return [op for op in self.ops() if op.operation.name.partition(".")[0] in self.dialects]

    def values(self) -> list[ir.Value]:
        return [value for function in self.functions for value in values_in(function)]

    def uses(self) -> Iterator[tuple[ir.OpView, int]]:
        """Without the results of the program."""
        ops = (op for op in self.ops() if op.operation.name != "func.return")
        return ((op, position) for op in ops for position in range(len(op.operands)))

    def available_at(self, op: ir.OpView) -> list[ir.Value]:
        others = (value for value in self.values() if value.owner != op)  # In a graph region too.
        return [value for value in others if native.value_dominates(value, op)]

    @property
    def last(self) -> ir.OpView:
        operations = self.main.regions[0].blocks[-1].operations
        return operations[len(operations) - 1]

    def new_argument(self, type: ir.Type) -> ir.Value:
        return self.body.add_argument(type, ir.Location.unknown())

    def set_results(self, values: list[ir.Value]) -> None:
        if self.last.operation.name == "func.return":
            native.set_operands(self.last, values)

    def update_signatures(self) -> None:
        """A function takes the types that it is called with, and a call gives what it returns."""
        calls = ops_in(self.module.operation, {"func.call"}) if len(self.functions) > 1 else []
        for function in self.functions:
            arguments = function.regions[0].blocks[0].arguments
            ends = (one.operations[-1] for one in function.regions[0].blocks if one.operations)
            returns = next((op for op in ends if op.operation.name == "func.return"), None)
            old = function.attributes["function_type"].value
            results = [value.type for value in returns.operands] if returns else old.results
            for call in (op for op in calls if op.callee.value == symbol_of(function)):
                for argument, operand in zip(arguments, call.operands, strict=False):
                    argument.set_type(operand.type)
                for result, type in zip(call.results, results, strict=False):
                    result.set_type(type)
            new = ir.FunctionType.get(list(arguments.types), results)
            if new != old:
                function.attributes["function_type"] = ir.TypeAttr.get(new)
                for name in {"arg_attrs", "res_attrs"}.intersection(function.attributes):
                    del function.attributes[name]

    def finish(self, is_valid: bool = False) -> str | None:
        """Removes dead ops and unused arguments, and gives the text. None if it does not verify."""
        if not is_valid:
            self.update_signatures()
            if native.verifier_error(self.module):
                return None
        for op in self.ops()[::-1]:
            if op.results and is_unused(op) and not op.regions and native.is_pure(op):
                op.erase()
        unused = [one.arg_number for one in self.body.arguments if not any(one.uses)]
        for number in unused[::-1]:
            self.body.erase_argument(number)
        if unused:
            self.update_signatures()
        return None if native.verifier_error(self.module) else printed(self.module)


def values_in(root: ir.OpView) -> list[ir.Value]:
    """The results and block arguments of `root` and of the ops below it."""
    values: list[ir.Value] = []
    for op in ops_in(root):
        values += op.results
        values += (one for region in op.regions for block in region for one in block.arguments)
    return values


def choose(rng: Random, candidates: Sequence[_T]) -> _T:
    if not candidates:
        raise NotApplicable
    return rng.choice(candidates)


def attribute_of(op: ir.OpView, name: str) -> ir.Attribute:
    try:
        return native.all_attributes(op)[name]
    except TypeError:  # The bindings have no class for a dense attribute of complex numbers.
        raise NotApplicable from None


@functools.cache
def constant_ops(context: ir.Context) -> frozenset[str]:
    return frozenset(native.ops_with_trait(context, "ConstantLike"))


def is_constant(value: ir.Value) -> bool:
    owner = value.owner
    return not isinstance(owner, ir.Block) and owner.operation.name in constant_ops(value.context)


def is_terminator(op: ir.OpView) -> bool:
    return native.has_trait(op, "Terminator")


def line_of(op: ir.OpView) -> int:
    return next(iter(native.lines_of(op.location)), 0)


def op_names_in(text: str) -> set[str]:
    return set(re.findall(r"(?<![!#%@\w.])([a-z_]+\.[a-z_][\w.]*)", text))


def dialects_in(text: str) -> set[str]:
    """A constant does not count."""
    return {name.partition(".")[0] for name in op_names_in(text) - {"arith.constant"}}


def is_unused(op: ir.OpView) -> bool:
    return not any(any(result.uses) for result in op.results)


def build(text: str, *operands: ir.Value) -> ir.Value:
    """Inserts the ops of `text`, in which `operands` are %0, %1, ... Gives the last op's result."""
    parameters = ", ".join(f"%{at}: {value.type}" for at, value in enumerate(operands))
    snippet = read(f"func.func @f({parameters}) {{ {text}\n func.return }}")
    block = snippet.body.operations[0].entry_block
    last = copy_ops(list(block)[:-1], dict(zip(block.arguments, operands, strict=True)))[-1]
    return last.results[0]


def copy_ops(ops: Sequence[ir.OpView], values: dict[ir.Value, ir.Value]) -> list[ir.OpView]:
    """Inserts clones of the ops, and maps their results in `values`."""
    copies = []
    for op in ops:
        copy = op.clone()
        copies.append(copy)
        for inner in ops_in(copy):
            for position, operand in enumerate(inner.operands):
                inner.operands[position] = values.get(operand, operand)
        values.update(zip(op.results, copy.results, strict=True))
    return copies
