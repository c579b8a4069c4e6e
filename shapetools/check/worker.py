"""The part of `check` that handles IR. Each public method is a request that a sandbox serves."""

import contextlib
import importlib
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple

from mlir import ir
from mlir.passmanager import PassManager

from shapetools.bridge import native
from shapetools.check import examples, mutation, reduction
from shapetools.check.configuration import Configuration
from shapetools.check.events import Attempt, Finished, Restarted, Send, Started, State
from shapetools.check.faults import Fault, fault_of_error, has_raised, without_location
from shapetools.check.programs import Program, is_unused
from shapetools.check.recorder import Recorder
from shapetools.check.refinement import Comparison, check_refinement, signature_of
from shapetools.check.stablehlo import can_check_stablehlo, jaxlib_verifier_error, lower_stablehlo
from shapetools.errors import ParseError, PassError, RewriteError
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
from shapetools.upstream.names import folder_name

_APPLICATIONS_PER_OP = 40
_DIALECTS = "affine arith cf func linalg math memref scf shape tensor ub vector"


class RunResult(NamedTuple):
    """The outcome of running the pipeline on one program."""

    fault: Fault | None = None
    applied: Sequence[str] = ()
    """The name of the rule for each application, in order."""
    python_rules: frozenset[str] = frozenset()
    """The applied rules that are written in Python or PDL. The others are upstream's."""
    reasons: Mapping[str, str] = {}
    """For each rule that was tried, why it last declined."""
    was_executed: bool = False
    """Whether the values before and after the rewrite were compared."""
    last_rule: str = ""
    converted: Mapping[str, str] = {}
    """For each op name, the conversion pattern that converted such an op."""
    is_stock: bool = False
    """Whether upstream's own greedy driver may have run."""


class Worker:
    def __init__(self, configuration: Configuration) -> None:
        if not set(configuration.extensions).issubset(requests):  # As on another machine.
            for request in configuration.extensions:
                request.load()
        load_plugins()
        for dialect in configuration.dialects:
            load_on_demand(dialect)
        loaded = load_all(
            configuration.load, configuration.include_dirs, lambda: len(registered)
        ).patterns
        loaded |= configuration.patterns
        self._loaded, self._lifted_guards = loaded, configuration.lifted_guards
        self.patterns = loaded.only(*configuration.only) if configuration.only else loaded
        self._managers: dict[str, PassManager] = {}
        self._context = new_context()
        self._context.allow_unregistered_dialects = True
        self._context.load_all_available_dialects()
        # The sandboxes are forked later, and inherit these imports and the compiled pipeline.
        for name in _DIALECTS.split():
            importlib.import_module(f"mlir.dialects.{name}")
        with self._in_context():
            empty = parse("func.func @main() { return }")
            self._manager = parse_pipeline(configuration.pipeline, empty.operation)
            self._lowering = configuration.lowering and parse_pipeline(
                configuration.lowering, empty.operation
            )
            # This run only finds out which rules the pipeline has, so it may fail.
            recorder = Recorder(1)
            with monitored_by(recorder), contextlib.suppress(PassError, RewriteError):
                run_parsed(self._manager, empty.operation, self.patterns)
        self.rules = recorder.rules
        self._has_stablehlo = can_check_stablehlo()

    @contextlib.contextmanager
    def _in_context(self) -> Iterator[None]:
        with self._context, ir.Location.unknown():
            yield

    def programs_in(self, send: Send, chunk: str) -> list[str]:
        with self._in_context():
            rules = (rule for rule in self.patterns if isinstance(rule, Rule))
            roots = (root for rule in rules for root in rule.roots or () if isinstance(root, str))
            own = {root.partition(".")[0] for root in roots} - set(available_dialects())
            return examples.programs_in(chunk, own | open_dialects)

    def mutate(self, send: Send, text: str, donors: Sequence[str], seed: str) -> str:
        with self._in_context():
            try:
                mutated = mutation.mutate(text, donors, Random(seed))
                is_rejected = self._has_stablehlo and jaxlib_verifier_error(parse(mutated))
                return text if is_rejected else mutated
            except ParseError:  # Not every valid op can be parsed as it is printed.
                return text

    def smaller_than(self, send: Send, text: str) -> list[str]:
        with self._in_context():
            return reduction.smaller_than(text)

    def run(self, send: Send, text: str, calls: int, step_by_step: bool = False) -> RunResult:
        """Rewrites the program, and compares it with the original on `calls` inputs.

        With `step_by_step`, it sends each `Attempt` and the `State` after each application.
        """
        with self._in_context():
            try:
                before, module = parse(text), parse(text)
            except ParseError:  # Not every valid op can be parsed as it is printed.
                return RunResult()
            recorder = Recorder(100 + _APPLICATIONS_PER_OP * len(ops_in(module.operation)))
            if step_by_step:
                _send_steps(recorder, module, send)
            send(Started())
            fault, is_rejected = self._rewrite(module, recorder)
            after = str(module)
            send(State(None, after) if step_by_step and not is_rejected else Finished())
            must_compare = not fault and not is_rejected and after != str(before)
            if must_compare and _converts_the_signature(before, module):
                plain = examples.with_builtin_signature(text)
                if plain and plain != text:
                    send(Restarted(plain))
                    return self.run(send, plain, calls, step_by_step)
            was_executed = False
            if must_compare:
                fault, was_executed = self._check_refinement(before, module, calls)
            return RunResult(
                fault=fault,
                applied=recorder.applied,
                python_rules=frozenset(recorder.applied).intersection(recorder.rules),
                reasons=recorder.reasons,
                was_executed=was_executed,
                last_rule=recorder.last_rule,
                converted=recorder.converted,
                is_stock=recorder.is_stock,
            )

    def _rewrite(self, module: ir.Module, recorder: Recorder) -> tuple[Fault | None, bool]:
        """Also gives whether a pass has rejected its input, which is no fault."""
        try:
            with monitored_by(recorder), assigned(lifted_guards, self._lifted_guards):
                run_parsed(self._manager, module.operation, self.patterns)
        except (PassError, RewriteError) as error:
            fault = fault_of_error(error, module)
            return fault, fault is None
        if recorder.has_reached_limit:
            return Fault("hang", "the rewrite does not converge"), False
        return None, False

    def _check_refinement(self, before: ir.Module, after: ir.Module, calls: int) -> Comparison:
        if self._has_stablehlo and (problem := jaxlib_verifier_error(after)):
            is_new = not jaxlib_verifier_error(before)
            return Comparison(Fault("invalid-ir", problem) if is_new else None, False)
        if not (self._lower(before) and self._lower(after)):
            return Comparison(None, False)
        return check_refinement(before, after, calls)

    def _lower(self, module: ir.Module) -> bool:
        """Lowers ops that the interpreter does not know. Gives whether the passes succeeded."""
        if self._lowering:
            try:
                run_parsed(self._lowering, module.operation, self._loaded.conversions)
            except (PassError, RewriteError):
                return False
        if self._has_stablehlo:
            try:
                lower_stablehlo(module)
            except (PassError, RewriteError) as error:
                if has_raised(error):  # Unlike those above, these passes are shapetools' own.
                    raise RuntimeError("the lowering of StableHLO has failed") from error
                return False
        return True

    def rewritten(self, send: Send, text: str, pipeline: str) -> str | None:
        """None if the text does not parse, or the pipeline fails on it."""
        with self._in_context(), contextlib.suppress(ParseError, PassError, RewriteError):
            module = parse(text)
            if pipeline not in self._managers:
                self._managers[pipeline] = parse_pipeline(pipeline, module.operation)
            run_parsed(self._managers[pipeline], module.operation, self.patterns)
            return str(module)
        return None

    def compare(self, send: Send, before: str, after: str, calls: int) -> Fault | None:
        with self._in_context():
            try:
                return self._check_refinement(parse(before), parse(after), calls).fault
            except ParseError as error:
                return Fault("invalid-ir", without_location(str(error)))

    def fold_each(self, send: Send, text: str) -> None:
        """Applies upstream's folders one at a time, which cannot be observed in a stock driver."""
        with self._in_context():
            module, has_changed = parse(text), True
            while has_changed:
                has_changed = False
                for op in filter(_may_fold, ops_in(module.operation)):
                    name = folder_name(op.operation.name)
                    send(Attempt(name))
                    has_changed = native.fold_as_stock(op)
                    if has_changed:
                        send(State(name, str(module)))
                        break
                if native.verifier_error(module):
                    return
            send(Finished())

    def op_names(self, send: Send, text: str) -> list[str]:
        """The last op comes first."""
        with self._in_context():
            return [op.operation.name for op in Program(text).non_terminators()[::-1]]


def _send_steps(recorder: Recorder, module: ir.Module, send: Send) -> None:
    def on_attempt(rule: str, is_converting: bool) -> None:
        if not is_converting:
            send(State(None, str(module)))
        send(Attempt(rule))

    def on_application(rule: str) -> None:
        send(State(rule, str(module)))

    recorder.on_attempt, recorder.on_application = on_attempt, on_application


def _converts_the_signature(before: ir.Module, after: ir.Module) -> bool:
    try:
        old = signature_of(before)
        return "!shape." in str(old) and signature_of(after) != old
    except NotImplementedError:  # The pipeline has removed the entry function.
        return False


def _may_fold(op: ir.OpView) -> bool:
    """A constant folds to itself, and the driver erases an unused op unless it is a constraint."""
    return (len(op.operands) > 0 and not is_unused(op)) or "cstr" in op.operation.name
