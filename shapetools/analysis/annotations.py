"""Prints IR with the results of the analysis in comments, so that the output still parses."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from mlir import ir

from shapetools.analysis.assumptions import assumed_by
from shapetools.analysis.conditions import Condition, Truth, conjuncts
from shapetools.analysis.facts import checked_value
from shapetools.analysis.lattice import UNKNOWN
from shapetools.analysis.listings import Listing, OwnListing
from shapetools.analysis.opaque_ops import OpaqueOps
from shapetools.analysis.program_point import ProgramPoint
from shapetools.analysis.prover import prover_for
from shapetools.analysis.shapes import Shapes, fresh_program_point
from shapetools.analysis.sources import Source
from shapetools.analysis.terms import Extent, print_term, symbols_in
from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.ir.contexts import Op, is_foreign, operation_of
from shapetools.ir.parser import ForeignModule, parse


def annotate_shapes(target: ir.Module | Op | ForeignModule) -> str:
    """The text of a module or a function, with each symbolic shape and what each check requires."""
    if is_foreign(target):
        return annotate_shapes(parse(target))
    op = operation_of(target)
    if problem := native.verifier_error(op):
        raise UsageError(f"the IR does not verify: {problem}")
    return annotated(OwnListing(op))


def annotated(listing: Listing) -> str:
    lines, notes = listing.text.split("\n"), _Notes(listing)
    notes.beside.pop(None, None)
    notes.above.pop(None, None)
    for number, comments in notes.beside.items():
        lines[number] += f"  // {'; '.join(comments)}"
    for number, comments in notes.above.items():
        indent = lines[number][: len(lines[number]) - len(lines[number].lstrip())]
        lines[number] = "".join(f"{indent}// {one}\n" for one in comments) + lines[number]
    return "\n".join(lines)


class _Notes:
    def __init__(self, listing: Listing) -> None:
        self.beside: dict[Any, list[str]] = defaultdict(list)
        self.above: dict[Any, list[str]] = defaultdict(list)
        self._line_of, self._name_of, root = listing.line_of, listing.name_of, listing.root
        self._top = fresh_program_point(root)
        self._required: list[str] = []
        self._opaque = OpaqueOps(self._top)
        for op in root.regions[0].blocks[0] if root.name == "builtin.module" else [root.opview]:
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

    def _print_list(self, extents: list[Extent]) -> str:
        return f"[{', '.join(print_term(extent, self._name) for extent in extents)}]"

    def _visit(self, op: ir.OpView, is_certain: bool) -> Iterator[tuple[ir.OpView, bool]]:
        """Annotates `op`. Yields each nested op, which the caller visits before resuming this.

        `is_certain` says that `op` runs whenever its function does.
        """
        here, name = self._top.at(op), op.operation.name
        is_function = native.has_interface(op, "FunctionOpInterface")
        if is_function:
            self._required.clear()
            self._top.relied_on.clear()
        if (checked := checked_value(op)) is not None:
            self.beside[self._line_of(op)].append(self._verdict(op, checked, here, is_certain))
        elif not is_function and (what := self._opaque.describe(op)):
            self.beside[self._line_of(op)].append("may fail or have effects")
            self._required.append(f"may fail or have effects in {what}")
        for result in op.results:
            if note := self._describe(result, here):
                prefix = f"{self._name_of(result)} " if len(op.results) > 1 else ""
                self.beside[self._line_of(op)].append(prefix + note)
        for region in op.regions:
            for position, block in enumerate(region):
                always = is_function or (is_certain and name == "shape.assuming")
                for inner in block.operations:
                    yield inner, always and not position
        if is_function and op.regions[0].blocks:
            self._summarize(op)

    def _describe(self, value: ir.Value, here: ProgramPoint) -> str:
        """The comment for `value`. Empty if the IR already shows all that is known."""
        kind, shapes = here.analysis.evaluator.kind(value), Shapes(here)
        if native.constant_attribute(value) is not None:
            return ""
        extents = shapes.elements_of(value) if kind.element == "integer" else None
        sources = [source for extent in extents or () for source in symbols_in(extent)]
        if extents is not None and not any(s.is_element and s.is_local for s in sources):
            is_scalar = kind.length == 1 and not kind.is_shaped
            text = print_term(extents[0], self._name) if is_scalar else self._print_list(extents)
            return f"= {text}"
        extents = shapes.shape_of(value) if kind.length is None else None
        return "" if extents is None else f"shape {self._print_list(extents)}"

    def _verdict(
        self, check: ir.OpView, checked: ir.Value, here: ProgramPoint, is_certain: bool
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
        texts = [print_term(part, self._name) for part in parts]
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
            if (note := self._describe(argument, inside)) and self._is_known_from_callers(argument)
        ]
        assumed = [f"assumes {one.text(self._name)}" for one in self._top.relied_on]
        lines = [*received, *(self._required or ["checks nothing that can fail"]), *assumed]
        name = "@" + str(function.attributes["sym_name"]).strip('"')
        self.above[self._line_of(function)] += (f"{name} {line}" for line in dict.fromkeys(lines))

    def _is_known_from_callers(self, argument: ir.Value) -> bool:
        """Whether the callers say more about `argument` than its type does."""
        evaluator = self._top.analysis.evaluator
        return evaluator.read(argument) != evaluator.completed(
            UNKNOWN, argument, evaluator.kind(argument)
        )
