"""The part of `check` that handles IR. Each public method is a request that a sandbox serves."""

import contextlib
import importlib
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from random import Random

from mlir import ir
from mlir.passmanager import PassManager

from shapetools.bridge import native
from shapetools.check import examples, reduction
from shapetools.check.cases import Case, Input, RunResult
from shapetools.check.changes import Changes, changes_between
from shapetools.check.comparison import UNDEFINED, Comparison, compare
from shapetools.check.compiled import arguments_for, compare_on_input
from shapetools.check.configuration import ONLY_PATTERNS, Configuration
from shapetools.check.events import Attempt, Finished, Restarted, Send, State
from shapetools.check.faults import Fault, has_raised, without_location, without_numbers
from shapetools.check.mutation.mutate import Mutation, mutate
from shapetools.check.own_passes import OwnPasses
from shapetools.check.passes import PassOutcome
from shapetools.check.programs import (
    Program,
    is_unused,
    line_of,
    printed,
    read,
)
from shapetools.check.recorder import Recorder
from shapetools.check.rewrite import rewrite
from shapetools.check.signatures import entry_of, with_builtin_signature
from shapetools.check.stablehlo import can_check_stablehlo, jaxlib_verifier_error, lower_stablehlo
from shapetools.check.tool import ToolPasses
from shapetools.errors import ParseError, PassError, RewriteError, ShapetoolsError
from shapetools.ir.contexts import new_context
from shapetools.ir.dialects import available_dialects, load_on_demand, open_dialects
from shapetools.ir.edits import ops_in
from shapetools.passes.extensions import requests
from shapetools.passes.loader import load_all, load_plugins
from shapetools.passes.pipelines import parse_pipeline, run_parsed
from shapetools.passes.registry import registered
from shapetools.rewrite.rules import Rule
from shapetools.semantics.arrays import described
from shapetools.upstream.names import folder_name

_NOT_OBSERVED = "what it rewrote was undefined, or reached no result"
_ABOUT_A_CONSTANT = re.compile("invalid (zero )?tile factor")
"""This verifier looks through constants, so a right fold can make an undefined program invalid."""


class Worker:
    def __init__(self, configuration: Configuration) -> None:
        if not set(configuration.extensions).issubset(requests):  # As on another machine.
            for request in configuration.extensions:
                request.load()
        load_plugins()
        for dialect in configuration.dialects:
            load_on_demand(dialect)
        loaded = load_all(
            configuration.load,
            configuration.include_dirs,
            lambda: len(registered) + len(described),
        ).patterns
        loaded |= configuration.patterns
        self._loaded, self._configuration = loaded, configuration
        self.patterns = loaded.only(*configuration.only) if configuration.only else loaded
        self._managers: dict[str, PassManager] = {}
        self._context = new_context()
        self._context.allow_unregistered_dialects = True
        self._context.load_all_available_dialects()
        self.import_dialects(["arith", "cf", "func", "memref", "scf", "shape", "tensor", "ub"])
        with self.in_context():
            self._passes = (
                ToolPasses(configuration)
                if configuration.tool
                else OwnPasses(configuration, self.patterns)
            )
            self._lowering = configuration.lowering and parse_pipeline(
                configuration.lowering, read("").operation
            )
        self.rules = self._passes.rules
        self.passes = [] if configuration.pipeline == ONLY_PATTERNS else self._passes.names
        self._has_stablehlo = can_check_stablehlo()

    @staticmethod
    def import_dialects(names: Iterable[str]) -> None:
        """Sandboxes that are forked later inherit the imports, which the bindings would repeat."""
        for name in names:
            with contextlib.suppress(ImportError):
                importlib.import_module(f"mlir.dialects.{name}")

    @contextlib.contextmanager
    def in_context(self) -> Iterator[None]:
        with self._context, ir.Location.unknown():
            yield

    def run_passes(self, text: str, recorder: Recorder, send: Send) -> Iterator[PassOutcome]:
        return self._passes.run(text, recorder, send)

    def programs_in(self, send: Send, chunk: str) -> list[str] | ParseError:
        rules = (rule for rule in self.patterns if isinstance(rule, Rule))
        roots = [root for rule in rules for root in rule.roots or () if isinstance(root, str)]
        own = {name.partition(".")[0] for name in (*roots, *described)} - set(available_dialects())
        own |= open_dialects
        is_tool = bool(self._configuration.tool)
        with self.in_context():
            try:
                return examples.programs_in(chunk, lambda x: x != "test" if is_tool else x in own)
            except ParseError as error:
                return error

    def misfit(self, send: Send, text: str, input: Input) -> str:
        """Why the input is not one for this program, or ""."""
        with self.in_context():
            try:
                arguments_for(read(text), input.arrays)
            except ShapetoolsError as error:
                return str(error)
        return ""

    def mutate(self, send: Send, mutation: Mutation) -> str | None:
        with self.in_context(), contextlib.suppress(ParseError):  # Not all valid IR parses.
            text = mutate(mutation, Random(mutation.seed))
            module = read(text)
            is_rejected = self._has_stablehlo and jaxlib_verifier_error(module)
            return None if is_rejected or text == mutation.parent else text
        return None

    def smaller(self, send: Send, text: str, lines: Sequence[int], number: int) -> str | None:
        with self.in_context():
            return reduction.smaller(text, lines, number)

    def prefetch(self, send: Send, texts: list[str]) -> None:
        with self.in_context(), contextlib.suppress(ParseError):
            self._passes.prefetch(texts)

    def run(self, send: Send, case: Case) -> RunResult:
        """Rewrites the program, and compares it with the original."""
        with self.in_context():
            try:
                before = read(case.text)
            except ParseError:  # Not every valid op can be parsed as it is printed.
                return RunResult(case.text)
            result, after = rewrite(self._passes, case.text, before, send, bool(self.passes))
            send(Finished(tuple(result.obstacles), case.seconds_to_compare))
            if result.fault and _ABOUT_A_CONSTANT.search(result.fault.message):
                itself = self._compare(read(case.text), read(case.text), case, {})[0]
                if itself.obstacle == UNDEFINED:
                    obstacles = dict.fromkeys(result.obstacles, UNDEFINED)
                    return result._replace(fault=None, obstacles=obstacles)
            if result.fault or after is None:
                return result
            if (plain := _without_shape_types(case.text, before, after)) is not None:
                send(Restarted(plain))
                return self.run(send, case._replace(text=plain))
            roots = {rule: result.lines[rule] for rule, why in result.obstacles.items() if not why}
            found, input_obstacles = self._compare(before, after, case, roots)
            obstacle = found.obstacle or _NOT_OBSERVED
            obstacles = {rule: "" if rule in found.observed else obstacle for rule in roots}
            return result._replace(
                fault=found.fault,
                obstacles={**result.obstacles, **obstacles},
                steps=found.steps,
                input_obstacles=input_obstacles,
            )

    def _compare(
        self,
        before: ir.Module,
        after: ir.Module,
        case: Case,
        roots: Mapping[str, Collection[int]],
    ) -> tuple[Comparison, dict[str, str]]:
        """Also gives `RunResult.input_obstacles`."""
        if self._has_stablehlo and (problem := jaxlib_verifier_error(after)):
            is_new = not jaxlib_verifier_error(before)
            return Comparison(
                Fault("invalid-ir", problem) if is_new else None, obstacle=problem
            ), {}
        if obstacle := self._lower(before) or self._lower(after):
            return Comparison(obstacle=obstacle), {one.path: obstacle for one in case.inputs}
        input_obstacles, observed = {}, set[str]()
        for input in case.inputs:
            if (found := compare_on_input(input, before, after, case, roots)) is not None:
                if found.fault:
                    fault = found.fault._replace(input_path=input.path)
                    return found._replace(fault=fault), {input.path: ""}
                input_obstacles[input.path] = found.obstacle
                observed |= found.observed
        found = compare(before, after, case.text, case.effort, roots, case.calls)
        return found._replace(observed=found.observed | observed), input_obstacles

    def _lower(self, module: ir.Module) -> str:
        """Lowers ops that the interpreter does not know. Gives the reason if that fails."""
        try:
            if self._lowering:
                run_parsed(self._lowering, module.operation, self._loaded.conversions)
        except (PassError, RewriteError) as error:
            return f"--lower-with failed: {without_numbers(error.message)}"
        try:
            if self._has_stablehlo:
                lower_stablehlo(module)
        except (PassError, RewriteError) as error:
            if has_raised(error):  # Unlike those above, these passes are shapetools' own.
                raise RuntimeError("the lowering of StableHLO has failed") from error
            return without_numbers(error.message)
        return ""

    def rewritten(self, send: Send, text: str, pipeline: str) -> str | None:
        """None if the text does not parse, or the pipeline fails on it."""
        with self.in_context(), contextlib.suppress(ParseError, PassError, RewriteError):
            module = read(text)
            if pipeline not in self._managers:
                self._managers[pipeline] = parse_pipeline(pipeline, module.operation)
            run_parsed(self._managers[pipeline], module.operation, self.patterns)
            return str(module)
        return None

    def trace(self, send: Send, text: str, in_detail: bool) -> None:
        """Runs the passes, and sends each `Attempt` and `Step`."""
        with self.in_context():
            self._passes.trace(text, send, in_detail)

    def state_at(self, send: Send, text: str, tick: int) -> None:
        """Sends the `State`, since the run may go on to crash."""
        with self.in_context():
            self._passes.send_state(text, send, tick)

    def compare(self, send: Send, before: str, after: str, case: Case) -> Fault | None:
        """On the inputs that the program of `case` gets."""
        with self.in_context():
            try:
                return self._compare(read(before), read(after), case, {})[0].fault
            except ParseError as error:
                return Fault("invalid-ir", without_location(str(error)))

    def changes(self, send: Send, before: str, after: str, root: str) -> Changes:
        """If `after` is not valid IR, any op may be the cause."""
        with self.in_context():
            with contextlib.suppress(ParseError):
                if after:
                    return changes_between(read(before), read(after), root)
            kinds = {op.operation.name: line_of(op) for op in Program(before).non_terminators()}
            return Changes(lines=sorted(kinds.values()))

    def fold_each(self, send: Send, text: str) -> None:
        """Applies upstream's folders one at a time, which a stock driver does not allow."""
        with self.in_context():
            module, has_changed = read(text), True
            while has_changed:
                has_changed = False
                for op in filter(_may_fold, ops_in(module.operation)):
                    name = folder_name(op.operation.name)
                    send(Attempt(name, 0))
                    has_changed = native.fold_as_stock(op)
                    if has_changed:
                        send(State(printed(module, is_valid=False), name))
                        break
                if native.verifier_error(module):
                    return
            send(Finished())

    def op_names(self, send: Send, text: str) -> list[str]:
        """The last op comes first."""
        with self.in_context():
            return [op.operation.name for op in Program(text).non_terminators()[::-1]]


def _without_shape_types(text: str, before: ir.Module, after: ir.Module) -> str | None:
    """None unless the passes have converted shape types in the signature."""
    if "!shape." not in text:
        return None
    old, new = entry_of(before), entry_of(after)
    if old is None or new is None or old.type == new.type or "!shape." not in str(old.type):
        return None
    plain = with_builtin_signature(text)
    return plain if plain != text else None


def _may_fold(op: ir.OpView) -> bool:
    """A constant folds to itself, and the driver erases an unused op unless it is a constraint."""
    return (len(op.operands) > 0 and not is_unused(op)) or "cstr" in op.operation.name
