"""Finds the values of a test's source that are still there in its output."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from mlir import ir

from shapetools.errors import ParseError
from shapetools.filecheck.outline import NAME, RESULTS, code_of, top_level_ops
from shapetools.ir.parser import parse

SourceNames: TypeAlias = dict[tuple[int, str], str]
"""From a line of the output and a name defined on it, to the source's name for that value."""
_VALUE = re.compile(f"%{NAME}".encode())


class _Definition(NamedTuple):
    value_number: int
    """Equal for values that the same ops compute from the same arguments."""
    line: int
    name: str


def source_names(source: list[str], output: list[str], context: ir.Context) -> SourceNames:
    try:
        before, after = _definitions(source, context), _definitions(output, context)
    except ParseError:  # A test may hold invalid IR, or dialects that only its tool knows.
        before, after = _arguments(source), _arguments(output)
    unclaimed: dict[int, deque[str]] = defaultdict(deque)
    for definition in before:
        unclaimed[definition.value_number].append(definition.name)
    return {
        (line, name): unclaimed[value_number].popleft()
        for value_number, line, name in after
        if unclaimed[value_number]
    }


def _arguments(lines: list[str]) -> list[_Definition]:
    """The function arguments, which can be found without parsing."""
    found = []
    for op in top_level_ops(lines):
        signature = "\n".join(map(code_of, lines[op.line : op.end])).partition("{\n")[0]
        names = re.findall(rf"(%{NAME})\s*:", signature) if op.symbol else []
        for index, name in enumerate(names):
            found.append(_Definition(hash((op.symbol, index, len(names))), op.line, name))
    return found


def _definitions(lines: list[str], context: ir.Context) -> list[_Definition]:
    module = parse("\n".join(lines), context=context)
    return list(_Reader(lines).definitions_in(module.operation, 0))


class _Reader:
    """The parser drops names, but leaves locations that point at them."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = [line.encode(errors="replace") for line in lines]
        self._value_numbers: dict[ir.Value, int] = {}

    def definitions_in(self, op: ir.Operation, scope: int) -> Iterator[_Definition]:
        if "sym_name" in op.attributes:
            value_number = scope = hash((scope, str(op.attributes["sym_name"])))
        else:
            operands = tuple(self._value_numbers.get(operand) for operand in op.operands)
            types = tuple(result.type for result in op.results)
            # As text, since the bindings cannot give a dense attribute of complex numbers.
            attributes = tuple(repr(op.attributes[index]) for index in range(len(op.attributes)))
            value_number = hash((scope, op.name, operands, types, attributes))
        for index, result in enumerate(op.results):
            self._value_numbers[result] = hash((value_number, index))
        yield from self._results(op, value_number)

        for region_index, region in enumerate(op.regions):
            for block_index, block in enumerate(region):
                signature = (value_number, region_index, block_index, len(block.arguments))
                for index, argument in enumerate(block.arguments):
                    self._value_numbers[argument] = hash((signature, index))
                    line, text, column = self._place(argument.location)
                    if name := _VALUE.match(text, column):
                        yield _Definition(self._value_numbers[argument], line, name[0].decode())
                for inner in block:
                    yield from self.definitions_in(inner.operation, scope)

    def _results(self, op: ir.Operation, value_number: int) -> Iterator[_Definition]:
        line, text, column = self._place(op.location)
        # No list of results holds an "=", so the search need not go back past the one before it.
        start = text.rfind(b"=", 0, max(text.rfind(b"=", 0, column), 0)) + 1
        before = text[start:column].decode(errors="replace") if op.results else ""
        if results := re.search(rf"{RESULTS}$", before):
            names = re.findall(rf"%{NAME}", results[0])
            for index, name in enumerate(names):
                yield _Definition(hash((value_number, index, len(names))), line, name)

    def _place(self, location: ir.Location) -> tuple[int, bytes, int]:
        """The line, its text and the column. There is no text for a `loc(...)` of the IR's own."""
        if not location.is_a_file() or location.filename != "<text>":
            return 0, b"", 0
        line, column = location.start_line - 1, location.start_col - 1
        return line, self._lines[line] if 0 <= line < len(self._lines) else b"", column
