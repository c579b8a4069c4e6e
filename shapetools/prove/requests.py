"""The part of `prove` that handles IR and solvers. Each function is a request to a sandbox."""

import functools
import sys
from typing import NamedTuple

from mlir import ir

from shapetools.check.events import Send
from shapetools.check.programs import printed, read
from shapetools.check.recorder import Recorder
from shapetools.check.worker import Worker
from shapetools.errors import ParseError
from shapetools.prove import variants
from shapetools.prove.constants.exploration import Exploration
from shapetools.prove.constants.templates import SYMBOLIC_FLOATS, Template
from shapetools.prove.pairs import Decision, Prover
from shapetools.prove.solvers import Solvers
from shapetools.rewrite.rules import CONVERSION, Rule

_RECURSION_LIMIT = 20_000
_MAX_STEPS = 64


class Form(NamedTuple):
    """A program on which a rule is to be proved."""

    before: str
    after: str = ""
    """What the rule has made of it. A Python rule is run again instead."""


class Settings(NamedTuple):
    bound: int
    seconds: float
    smtlib: str | None


class Decided(NamedTuple):
    form: Form
    decision: Decision
    all_constants: bool | None = None
    """None if it has none."""
    escape: str = ""
    returns: frozenset[int] = frozenset()
    """The lines from which a Python rule has returned."""
    has_splats: bool = False


def python_rule(worker: Worker, name: str) -> Rule | None:
    """One that can be run by itself."""
    own = {one.name: one for one in worker.patterns if isinstance(one, Rule)}
    rule = (own | worker.rules).get(name)
    return rule if rule and not rule.pdl and rule.kind != CONVERSION else None


class _Steps(Recorder):
    def __init__(self) -> None:
        super().__init__()
        self.forms: list[tuple[str, Form]] = []
        self._module: ir.Operation | None = None
        self._before = ""

    def watch(self, module: ir.Module) -> None:
        self._module = module

    def begin(self, rule: str, location: ir.Location, op_name: str) -> bool:
        is_wanted = not self._converting and len(self.forms) < _MAX_STEPS
        self._before = printed(self._module, is_valid=False) if is_wanted else ""
        return super().begin(rule, location, op_name)

    def end(self, applied: bool, reason: str) -> None:
        count = len(self.applied)
        super().end(applied, reason)
        if len(self.applied) > count and self._before:
            self.forms.append(
                (self._rule, Form(self._before, printed(self._module, is_valid=False)))
            )


def forms_in(worker: Worker, send: Send, text: str) -> list[tuple[str, Form]]:
    """Each application of a rule. A rule whose steps are not seen gets the whole of its pass."""
    with worker.in_context():
        steps, wholes, last = _Steps(), list[tuple[str, Form]](), text
        for name, module, *_ in worker.run_passes(text, steps, send):
            if module is not None and (present := printed(module)) != last:
                seen = {rule for rule, _ in (*steps.forms, *wholes)}
                names = [*[name] * bool(worker.passes), *sorted(steps.roots.keys() - seen)]
                wholes += [(one, Form(last, present)) for one in names]
                last = present
        found = []
        for rule, form in (*steps.forms, *wholes):
            try:
                found.append((rule, Form(*(printed(read(one)) for one in form))))
            except ParseError:  # `check` reports that.
                continue
        return found


def variants_of(worker: Worker, send: Send, text: str, is_python: bool) -> list[list[str]]:
    """For each type, the form with each combination of flags. Its own type comes first.

    The last list has the forms with other operands.
    """
    with worker.in_context():
        plain = text
        if is_python and (template := Template(text)).slots:  # With constants that fit any type.
            ones = {
                bits: slot.element.to_bits(1.0) if slot.element.name in SYMBOLIC_FLOATS else 1
                for slot in template.slots
                for bits in slot.bits
                if bits in template.values and slot.element.width > 1
            }
            plain = template.instance(template.values | ones) or text
        flagged = map(variants.with_other_flags, [text, *variants.with_other_types(plain)])
        return [*flagged, variants.with_other_operands(text)]


@functools.cache
def _solvers() -> Solvers:
    sys.setrecursionlimit(_RECURSION_LIMIT)
    return Solvers()


def decide(worker: Worker, send: Send, form: Form, name: str, settings: Settings) -> Decided:
    _solvers().folder = settings.smtlib
    prover = Prover(_solvers(), settings.bound, settings.seconds)
    with worker.in_context():
        template = Template(form.before)
        has_constants = bool(template.slots) or template.has_fixed_constants
        if form.after or (rule := python_rule(worker, name)) is None:
            return Decided(form, prover.decide_as_is(*form), False if has_constants else None)
        exploration = Exploration(prover, rule, template)
        decision = exploration.decide()
        are_all = not template.has_fixed_constants if has_constants else None
        return Decided(
            form,
            decision,
            are_all,
            exploration.escape,
            frozenset(exploration.returns),
            template.has_splats,
        )
