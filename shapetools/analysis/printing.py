"""Prints IR with what the analysis knows in comments, so that it still parses."""

import re
from collections import defaultdict
from collections.abc import Iterator

from mlir import ir

from shapetools.analysis.assumptions import assumed_by
from shapetools.analysis.conditions import conjuncts
from shapetools.analysis.facts import checked_value
from shapetools.analysis.info import UNKNOWN
from shapetools.analysis.knowledge import prover_for
from shapetools.analysis.opaque_ops import OpaqueOps
from shapetools.analysis.shapes import Shapes, standpoint_at
from shapetools.analysis.standpoint import Standpoint
from shapetools.analysis.terms import Condition, Extent, Source, Truth, symbols_in
from shapetools.analysis.wording import spell
from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.source.contexts import Op, new_context, operation_of
from shapetools.source.diagnostics import split_place
from shapetools.source.syntax import Syntax

_NAME = "<shapes>"


def annotate_shapes(target: ir.Module | Op) -> str:
    """The text of a module or a function, with each symbolic shape and what each check requires."""
    op = operation_of(target)
    if problem := native.verifier_error(op):
        raise UsageError(f"the IR does not verify: {problem}")
    return annotate_output(op.get_asm(use_local_scope=op.parent is not None))


def annotate_output(text: str, syntax: Syntax | None = None) -> str:
    """For what `mlir-opt` or another project prints, in one chunk or several."""
    parts = re.split(r"(?m)^(// -----.*\n)", text)
    parts[::2] = (_annotated(part, syntax) for part in parts[::2])
    return "".join(parts)


def _annotated(text: str, syntax: Syntax | None) -> str:
    """It is parsed again, so that the location of each op is its line."""
    context = new_context()
    context.allow_unregistered_dialects = True
    content = syntax.read(text.encode(), _NAME) if syntax else text.encode()
    try:
        module = native.parse_module(context, content, _NAME.encode())
    except ir.MLIRError as error:
        raise UsageError(f"shapes can be printed only for IR that stands alone: {error}") from None
    lines = text.split("\n")
    notes = _Notes(module.operation, list(lines) if syntax else None)
    for number, comments in notes.beside.items():
        lines[number] += f"  // {'; '.join(comments)}"
    for number, comments in notes.above.items():
        indent = lines[number][: len(lines[number]) - len(lines[number].lstrip())]
        lines[number] = "".join(f"{indent}// {one}\n" for one in comments) + lines[number]
    return "\n".join(lines)


class _Notes:
    def __init__(self, module: ir.Operation, foreign_lines: list[str] | None) -> None:
        """Another project's printer names values in its own way, which only its text shows."""
        self._foreign_lines = foreign_lines
        self.beside: dict[int, list[str]] = defaultdict(list)
        self.above: dict[int, list[str]] = defaultdict(list)
        self._top = standpoint_at(module)
        self._names = ir.AsmState(module)
        self._required: list[str] = []
        self._opaque = OpaqueOps(self._top)
        for op in module.regions[0].blocks[0].operations:
            # Regions can be nested deeper than Python can recurse.
            stack = [self._visit(op, is_certain=True)]
            while stack:
                if inner := next(stack[-1], None):
                    stack.append(self._visit(*inner))
                else:
                    stack.pop()

    def _name(self, source: Source) -> str:
        value = self._top.analysis.tracker.value(source.number)
        return self._name_of(value) if value is not None else "?"

    def _name_of(self, value: ir.Value) -> str:
        if self._foreign_lines is None:
            return str(value.get_name(self._names))
        return _name_in(self._foreign_lines, value)

    def _spell(self, extents: list[Extent]) -> str:
        return f"[{', '.join(spell(extent, self._name) for extent in extents)}]"

    def _visit(self, op: ir.OpView, is_certain: bool) -> Iterator[tuple[ir.OpView, bool]]:
        """Yields what to visit inside it, before it goes on."""
        here, name = self._top.at(op), op.operation.name
        is_function = native.has_interface(op, "FunctionOpInterface")
        if is_function:
            self._required.clear()
            self._top.relied_on.clear()
        if (checked := checked_value(op)) is not None:
            self.beside[_line_of(op)].append(self._verdict(op, checked, here, is_certain))
        elif not is_function and (what := self._opaque.describe(op)):
            self.beside[_line_of(op)].append("may fail or have effects")
            self._required.append(f"may fail or have effects in {what}")
        for result in op.results:
            if note := self._describe(result, here):
                prefix = f"{self._name_of(result)} " * (len(op.results) > 1)
                self.beside[_line_of(op)].append(prefix + note)
        for region in op.regions:
            for position, block in enumerate(region):
                always = is_function or (is_certain and name == "shape.assuming")
                for inner in block.operations:
                    yield inner, always and not position
        if is_function and op.regions[0].blocks:
            self._summarize(op)

    def _describe(self, value: ir.Value, here: Standpoint) -> str:
        """Nothing for what the text says already."""
        kind, shapes = here.analysis.frame.kind(value), Shapes(here)
        if native.constant_attribute(value) is not None:
            return ""
        extents = shapes.elements_of(value) if kind.element == "integer" else None
        sources = [source for extent in extents or () for source in symbols_in(extent)]
        if extents is not None and not any(s.is_element and s.is_local for s in sources):
            is_scalar = kind.length == 1 and not kind.is_shaped
            return f"= {spell(extents[0], self._name) if is_scalar else self._spell(extents)}"
        extents = shapes.shape_of(value) if kind.length is None else None
        return "" if extents is None else f"shape {self._spell(extents)}"

    def _verdict(
        self, check: ir.OpView, checked: ir.Value, here: Standpoint, is_certain: bool
    ) -> str:
        written = here.truth(checked)
        remaining = here.remaining(written)
        if remaining is True:
            is_alone = prover_for(frozenset()).simplify(written or False) is True
            return "always holds" if is_alone else "holds, given the checks before it"
        if assumption := assumed_by(check):
            self._required.append(f"assumes {assumption}")
            return "checks an assumption"
        where = "" if is_certain else ", where that is reached"
        if remaining is False:
            self._required.append(f"always fails in {self._label(check)}{where}")
            return "always fails"
        parts: list[Truth] = list(conjuncts(remaining)) if isinstance(remaining, Condition) else []
        texts = [spell(part, self._name) for part in parts]
        self._required += [f"requires that {text}{where}" for text in texts]
        return f"can fail: nothing before it shows that {', and that '.join(texts)}"

    def _label(self, check: ir.OpView) -> str:
        return self._name_of(check.results[0]) if len(check.results) else str(check.operation.name)

    def _summarize(self, function: ir.OpView) -> None:
        body = function.regions[0].blocks[0]
        inside = self._top.at(body.operations[0])
        received = [
            f"is always given {self._name_of(argument)} {note}"
            for argument in body.arguments
            if (note := self._describe(argument, inside)) and self._is_tied(argument)
        ]
        assumed = [f"assumes {one.spell(self._name)}" for one in self._top.relied_on]
        lines = [*received, *(self._required or ["checks nothing that can fail"]), *assumed]
        name = f"@{str(function.attributes['sym_name']).strip(chr(34))}"
        self.above[_line_of(function)] += (f"{name} {line}" for line in dict.fromkeys(lines))

    def _is_tied(self, argument: ir.Value) -> bool:
        frame = self._top.analysis.frame
        return frame.read(argument) != frame.completed(UNKNOWN, argument)


def _name_in(lines: list[str], value: ir.Value) -> str:
    """An argument's location is that of its name, and a result's is that of its op."""
    is_result = isinstance(value, ir.OpResult)
    location = value.owner.location if is_result else value.location
    _, line, column = split_place(native.place_of(location)) or ("", 1, 1)
    before, after = lines[line - 1][: column - 1], lines[line - 1][column - 1 :]
    if not is_result:
        return found[0] if (found := re.match(r"%[\w$.-]+", after)) else "?"
    names = [
        f"{name}#{number}" if count else name
        for name, count in re.findall(r"(%[\w$.-]+)(?::(\d+))?", before)
        for number in range(int(count or 1))
    ]
    return str(names[value.result_number]) if value.result_number < len(names) else "?"


def _line_of(op: ir.OpView) -> int:
    file, line, _ = split_place(native.place_of(op.location)) or ("", 0, 0)
    if file != _NAME:
        raise UsageError("--print-shapes cannot be combined with printing locations")
    return line - 1
