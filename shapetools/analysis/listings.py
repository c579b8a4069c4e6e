"""Printed IR, with the line of each op and the name of each value in it."""

import re
from typing import Protocol

from mlir import ir

from shapetools.bridge import native
from shapetools.ir.diagnostics import split_place
from shapetools.ir.parser import parse_generic
from shapetools.ir.syntax import Syntax


class Listing(Protocol):
    root: ir.Operation
    text: str

    def line_of(self, op: ir.OpView) -> int | None:
        """The line, counted from 0. None for an op that is not printed, like an implicit yield."""

    def name_of(self, value: ir.Value) -> str: ...


class OwnListing:
    """The IR as our MLIR prints it, with the printer flags of `shapetools opt` if that runs."""

    def __init__(self, root: ir.Operation) -> None:
        self.root = root
        self.text, lines = native.print_with_lines(root)
        self._lines = dict(lines)
        self._names = ir.AsmState(root, use_local_scope=root.parent is not None)

    def line_of(self, op: ir.OpView) -> int | None:
        return self._lines.get(op)

    def name_of(self, value: ir.Value) -> str:
        return str(value.get_name(self._names))


class ForeignListing:
    """The IR as another project has printed it. Parsing that text again locates each op in it."""

    def __init__(self, text: bytes, syntax: Syntax) -> None:
        self.text = text.decode(errors="replace")
        self._lines, self._name = self.text.split("\n"), "<output>"
        generic = syntax.read(text, self._name)
        self._module = parse_generic(generic, self._name, allow_unregistered=True)
        self.root = self._module.operation

    def line_of(self, op: ir.OpView) -> int | None:
        place = self._place_of(op.location)
        return place and place[0]

    def name_of(self, value: ir.Value) -> str:
        """A block argument is located at its name. A result's name precedes its op's location."""
        is_result = isinstance(value, ir.OpResult)
        place = self._place_of(value.owner.location if is_result else value.location)
        if place is None:
            return "?"
        line, column = self._lines[place[0]], place[1]
        if not is_result:
            return found[0] if (found := re.match(r"%[\w$.-]+", line[column:])) else "?"
        names = [
            f"{name}#{number}" if count else name
            for name, count in re.findall(r"(%[\w$.-]+)(?::(\d+))?", line[:column])
            for number in range(int(count or 1))
        ]
        return str(names[value.result_number]) if value.result_number < len(names) else "?"

    def _place_of(self, location: ir.Location) -> tuple[int, int] | None:
        """The line and the column, counted from 0."""
        file, line, column = split_place(native.place_of(location)) or ("", 0, 0)
        return (line - 1, column - 1) if file == self._name and line else None
