"""Applies a rule once, in the real driver: as it is, and on stand-ins for the constants."""

import copy
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from mlir import ir

from shapetools.bridge import native
from shapetools.check.faults import fault_of_error
from shapetools.check.findings import Finding
from shapetools.check.programs import constant_ops, printed, read
from shapetools.check.recorder import Recorder
from shapetools.errors import ParseError, RewriteError
from shapetools.ir.edits import ops_in
from shapetools.passes.apply_patterns import apply_patterns
from shapetools.prove.constants.attributes import Attribute
from shapetools.prove.constants.interception import Session
from shapetools.prove.constants.numbers import concrete, is_proxy, pinned
from shapetools.prove.constants.paths import Path
from shapetools.prove.constants.templates import SYMBOLIC_ATTRIBUTES, Template
from shapetools.prove.encodings import UNKNOWNS
from shapetools.prove.pairs import Pair
from shapetools.prove.terms import Term, equal, every
from shapetools.rewrite.monitor import monitored_by
from shapetools.rewrite.rules import Rule


class _FirstStep(Recorder):
    """Keeps the IR on both sides of the first application, so without the driver's clean-up."""

    def __init__(self, module: ir.Module, on_applied: Callable[[], None]) -> None:
        super().__init__()
        self._module, self._on_applied, self._stop_after = module, on_applied, 1
        self.before, self.after = "", ""

    def begin(self, rule: str, location: ir.Location, op_name: str) -> bool:
        if not self.applied:
            self.before = printed(self._module)
        return super().begin(rule, location, op_name)

    def end(self, applied: bool, reason: str) -> None:
        super().end(applied, reason)
        if self.applied and not self.after:
            self._on_applied()
            self.after = printed(self._module)


def _first_step(
    rule: Rule, module: ir.Module, on_applied: Callable[[], None] = lambda: None
) -> Pair | None:
    with monitored_by(step := _FirstStep(module, on_applied)):
        apply_patterns(
            module, rule, fold=False, cse_constants=False, region_simplify="disabled", native=False
        )
    return Pair(step.before, step.after) if step.after else None


def plain_step(rule: Rule, text: str) -> Pair | Finding | None:
    """None if the rule declines."""
    module = read(text)
    try:
        return _first_step(rule, module)
    except RewriteError as error:
        fault = fault_of_error(error, module)
        return fault and Finding(fault.kind, rule.name, fault.message, text)


class Step(NamedTuple):
    condition: Term
    """On the unknowns. The rule does this for all that meet it."""
    pair: Pair | None
    path: Path


class Runner:
    def __init__(self, rule: Rule) -> None:
        self._rule, self._watched = rule, copy.copy(rule)
        self._watched.function = self._call
        # A prefilter is tested in C++, and may compare a constant with these.
        limits = " ".join(re.findall(r"value=([^)]*)", repr(rule.only_if)))
        self._edges = (
            {0, 1, *map(int, re.findall(r"-?\d+", limits))} if limits.strip("None ") else set()
        )

    def step(self, template: Template, values: dict[Term, int], plain: Pair | None) -> Step:
        """`plain` is what the rule does to these very constants. If the run on stand-ins cannot be
        trusted, or does not agree with that, then the step stands for them alone."""
        held = [
            ([slot.element.from_bits(values.get(x, x.low)) for x in slot.bits], slot.terms)
            for slot in template.slots
        ]
        session = self._session = Session(held)
        path, self._module = session.path, read(template.instance(values, is_tagged=True) or "")
        for unknown, edge in ((one, edge) for one in values for edge in self._edges):
            path.branch(unknown < edge, values[unknown] < edge)
            path.branch(unknown <= edge, values[unknown] <= edge)
        for slot in template.slots if self._edges else ():
            for one in slot.bits[1:]:
                are_equal = values.get(one) == values.get(slot.bits[0])
                path.branch(equal(one, slot.bits[0]), are_equal)
        try:
            pair = _first_step(self._watched, self._module, self._tag_folded)
            is_faithful = (pair and _untagged(pair.after)) == (plain and plain.after)
        except (RewriteError, ParseError):
            pair, is_faithful = None, False
        if not is_faithful:
            path.note_escape(f"as the rule at {self._rule.origin} tells it from its stand-in")
        if path.escape:
            return Step(every(map(equal, values, values.values())), plain, path)
        condition = every(path.conditions)
        unknowns = {number: listed for number, (_, listed) in enumerate(session.held)}
        return Step(condition, pair and pair._replace(unknowns=unknowns, condition=condition), path)

    def _call(self, *arguments: Any) -> Any:
        self._folded: list[Any] = []
        with self._session.running():
            result = self._rule.function(*arguments)
        listed: Any = result if type(result) in (list, tuple) else [result]
        if not any(map(is_proxy, listed)):
            return result
        if len(listed) == 1 and is_proxy(listed[0], Attribute):
            self._folded, self._old_constants = listed, self._constants()
        plain = [concrete(one) if self._folded else pinned(one) for one in listed]
        return plain if listed is result else plain[0]

    def _constants(self) -> set[ir.Operation]:
        module = self._module.operation
        return {op.operation for op in ops_in(module, constant_ops(module.context))}

    def _tag_folded(self) -> None:
        """The dialect has made a constant of the attribute that a folder has returned."""
        for attribute in self._folded:
            new = list(self._constants() - self._old_constants)
            names = SYMBOLIC_ATTRIBUTES.get(new[0].name, ()) if len(new) == 1 else ()
            if names and new[0].attributes[names[0]] == concrete(attribute):
                native.set_attribute(new[0], UNKNOWNS + names[0], self._session.tag_for(attribute))
            else:
                pinned(attribute)


def _untagged(text: str) -> str:
    module = read(text)
    for op in ops_in(module.operation, SYMBOLIC_ATTRIBUTES):
        for name in SYMBOLIC_ATTRIBUTES[op.operation.name]:
            if UNKNOWNS + name in op.attributes:
                del op.attributes[UNKNOWNS + name]
    return printed(module)
