"""All that is done to IR in a sandbox. Each public method is one request, and takes text."""

import contextlib
import importlib
import re
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

from mlir import ir
from mlir.passmanager import PassManager

from shapetools.bridge import native
from shapetools.check import examples, mutation, reduction
from shapetools.check.configuration import Subject
from shapetools.check.programs import Program
from shapetools.check.recorder import Recorder
from shapetools.check.refinement import Fault, Judgement, judge, signature_of
from shapetools.check.stablehlo import can_check_stablehlo, jaxlibs_complaint, lower_stablehlo
from shapetools.errors import (
    NoConvergence,
    NotLegalized,
    ParseError,
    PassError,
    RewriteError,
    UsageError,
)
from shapetools.ir.contexts import new_context
from shapetools.ir.dialects import available_dialects, load_on_demand, open_dialects
from shapetools.ir.edits import ops_in
from shapetools.ir.parser import parse
from shapetools.passes.extensions import requests
from shapetools.passes.loader import load_all, load_plugins
from shapetools.passes.pipelines import parse_pipeline, run_parsed
from shapetools.passes.registry import registered
from shapetools.rewrite.monitor import monitored_by
from shapetools.rewrite.rules import Rule
from shapetools.system.scopes import assigned
from shapetools.upstream.guards import lifted_guards

Send = Callable[[Any], None]
_APPLICATIONS_FOR_EACH_OP = 40
_DIALECTS = "affine arith cf func linalg math memref scf shape tensor ub vector"


class Examined(NamedTuple):
    fault: Fault | None = None
    applied: Sequence[str] = ()
    reasons: dict[str, str] = {}  # noqa: RUF012
    was_executed: bool = False
    last_rule: str = ""
    converted: dict[str, str] = {}  # noqa: RUF012
    """For each kind of op, the conversion pattern that took it."""
    is_stock: bool = False
    """Whether upstream's own greedy driver may have run."""


class Bench:
    def __init__(self, subject: Subject) -> None:
        for request in set(subject.extensions).difference(requests) and subject.extensions:
            request.load()
        load_plugins()
        for dialect in subject.dialects:
            load_on_demand(dialect)
        loaded = load_all(subject.load, subject.include_dirs, lambda: len(registered)).patterns
        loaded |= subject.patterns
        self._loaded, self._lifted_guards = loaded, subject.lifted_guards
        self.patterns = loaded.only(*subject.only) if subject.only else loaded
        self._managers: dict[str, PassManager] = {}
        self._context = new_context()
        self._context.allow_unregistered_dialects = True
        self._context.load_all_available_dialects()
        # All that is done here once is done for every sandbox that is forked later.
        for name in _DIALECTS.split():
            importlib.import_module(f"mlir.dialects.{name}")
        with self._inside():
            empty = parse("func.func @main() { return }")
            self._manager = parse_pipeline(subject.pipeline, empty.operation)
            self._lowering = subject.lowering and parse_pipeline(subject.lowering, empty.operation)
            recorder = Recorder(1)
            with monitored_by(recorder), contextlib.suppress(PassError, RewriteError):
                run_parsed(self._manager, empty.operation, self.patterns)
        self.rules = recorder.rules
        self._has_stablehlo = can_check_stablehlo()

    @contextlib.contextmanager
    def _inside(self) -> Iterator[None]:
        with self._context, ir.Location.unknown():
            yield

    def programs_in(self, send: Send, chunk: str) -> list[str]:
        with self._inside():
            rules = (rule for rule in self.patterns if isinstance(rule, Rule))
            roots = (root for rule in rules for root in rule.roots or () if isinstance(root, str))
            own = {root.partition(".")[0] for root in roots} - set(available_dialects())
            return examples.programs_in(chunk, own | open_dialects)

    def vary(self, send: Send, text: str, donors: list[str], seed: str) -> str:
        with self._inside():
            try:
                varied = mutation.vary(text, donors, Random(seed))
                is_refused = self._has_stablehlo and jaxlibs_complaint(parse(varied))
                return text if is_refused else varied
            except ParseError:  # Not every valid op can be parsed as it is printed.
                return text

    def smaller_than(self, send: Send, text: str) -> list[str]:
        with self._inside():
            return reduction.smaller_than(text)

    def examine(self, send: Send, text: str, calls: int, step_by_step: bool = False) -> Examined:
        """Step by step, it sends ("attempt", rule), and ("state", rule or None, text)."""
        with self._inside():
            try:
                before, module = parse(text), parse(text)
            except ParseError:
                return Examined()
            recorder = Recorder(100 + _APPLICATIONS_FOR_EACH_OP * len(ops_in(module.operation)))
            if step_by_step:
                _send_steps(recorder, module, send)
            send(("rewriting",))
            fault, is_refused = self._rewrite(module, recorder)
            after = str(module)
            send(("state", None, after) if step_by_step and not is_refused else ("rewritten",))
            is_judged = not fault and not is_refused and after != str(before)
            if is_judged and _converts_the_signature(before, module):
                plain = examples.with_builtin_signature(text)
                if plain and plain != text:
                    send(("instead", plain))
                    return self.examine(send, plain, calls, step_by_step)
            was_executed = False
            if is_judged:
                fault, was_executed = self._judge(before, module, calls)
            return Examined(
                fault,
                recorder.applied,
                recorder.reasons,
                was_executed,
                recorder.last_rule,
                recorder.converted,
                recorder.is_stock,
            )

    def _rewrite(self, module: ir.Module, recorder: Recorder) -> tuple[Fault | None, bool]:
        """A pass may refuse its input, and that is no fault."""
        try:
            with monitored_by(recorder), assigned(lifted_guards, self._lifted_guards):
                run_parsed(self._manager, module.operation, self.patterns)
        except (PassError, RewriteError) as error:
            fault = _fault_in(error, module)
            return fault, fault is None
        if recorder.is_spent:
            return Fault("hang", "the rewrite does not converge"), False
        return None, False

    def _judge(self, before: ir.Module, after: ir.Module, calls: int) -> Judgement:
        if self._has_stablehlo and (problem := jaxlibs_complaint(after)):
            is_new = not jaxlibs_complaint(before)
            return Judgement(Fault("invalid-ir", problem) if is_new else None, False)
        try:
            for module in (before, after):
                if self._lowering:
                    run_parsed(self._lowering, module.operation, self._loaded.conversions)
                if self._has_stablehlo:
                    lower_stablehlo(module)
        except (PassError, RewriteError):
            return Judgement(None, False)
        return judge(before, after, calls)

    def rewritten(self, send: Send, text: str, pipeline: str) -> str | None:
        with self._inside(), contextlib.suppress(ParseError, PassError, RewriteError):
            module = parse(text)
            if pipeline not in self._managers:
                self._managers[pipeline] = parse_pipeline(pipeline, module.operation)
            run_parsed(self._managers[pipeline], module.operation, self.patterns)
            return str(module)
        return None

    def compare(self, send: Send, before: str, after: str, calls: int) -> Fault | None:
        with self._inside():
            try:
                return self._judge(parse(before), parse(after), calls).fault
            except ParseError as error:
                return Fault("invalid-ir", _without_place(str(error)))

    def fold_each(self, send: Send, text: str) -> None:
        """As a stock driver does between patterns, where nothing can watch it."""
        with self._inside():
            module, has_changed = parse(text), True
            while has_changed:
                has_changed = False
                for op in ops_in(module.operation):
                    if (
                        len(op.operands) and any(any(one.uses) for one in op.results)
                    ) or "cstr" in op.operation.name:
                        name = f"fold<{op.operation.name}>"
                        send(("attempt", name))
                        if has_changed := native.fold_as_stock(op):
                            send(("state", name, str(module)))
                            break
                if native.verifier_error(module):
                    return
            send(("attempt", None))

    def names_in(self, send: Send, text: str) -> list[str]:
        """The names of its ops, last first."""
        with self._inside():
            return [op.operation.name for op in Program(text).work()[::-1]]


def _send_steps(recorder: Recorder, module: ir.Module, send: Send) -> None:
    def on_attempt(rule: str, is_converting: bool) -> None:
        if not is_converting:
            send(("state", None, str(module)))
        send(("attempt", rule))

    def on_application(rule: str) -> None:
        send(("state", rule, str(module)))

    recorder.on_attempt, recorder.on_application = on_attempt, on_application


def _converts_the_signature(before: ir.Module, after: ir.Module) -> bool:
    try:
        return "!shape." in str(old := signature_of(before)) and signature_of(after) != old
    except NotImplementedError:
        return False


def _without_place(message: str) -> str:
    return re.sub(r"<text>:\d+:\d+: (error: )?", "", message.partition("\n")[0])


def _fault_in(error: PassError | RewriteError, module: ir.Module) -> Fault | None:
    message = _without_place(error.message)
    if error.__cause__ is not None and not isinstance(error.__cause__, UsageError):
        return Fault("crash", message)
    if isinstance(error, PassError):
        problem = native.verifier_error(module)
        return Fault("invalid-ir", _without_place(problem)) if problem else None
    if isinstance(error, NoConvergence):
        return Fault("hang", message)
    if isinstance(error, NotLegalized):
        return None
    is_fold = message.startswith("folder") and re.search(
        "folded|changes result|no constant", message
    )
    return Fault("fold-type" if is_fold else "invalid-ir", message)
