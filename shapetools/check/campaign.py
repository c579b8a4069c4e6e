"""A campaign: tries the examples, then rounds of mutations, and counts what it has compared."""

import math
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from shapetools.check import tasks
from shapetools.check.blame import symptom_of
from shapetools.check.cases import Case, Input, RunResult
from shapetools.check.comparison import CAREFUL, THOROUGH, Call
from shapetools.check.configuration import ONLY_PATTERNS, Configuration
from shapetools.check.corpus import Corpus, mentions
from shapetools.check.distinct import DistinctFaults
from shapetools.check.examples import Chunks, calls_in, read_example
from shapetools.check.findings import CheckResult, Coverage, lit_test
from shapetools.check.mutation.mutate import Mutation
from shapetools.check.programs import dialects_in, op_names_in
from shapetools.check.sandbox import WorkerBug, abandon
from shapetools.check.seeds import Seed, seeds_to_splice, seeds_to_start
from shapetools.errors import ParseError, UsageError
from shapetools.rewrite.rules import CONVERSION, Rule
from shapetools.system.progress import Progress
from shapetools.upstream.names import folded_op

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_Rest = TypeVarTuple("_Rest")

EVIDENCE = 100
"""For "passed", each rule must have been compared on this many different programs."""
# These sizes do not depend on the number of jobs, so neither do the programs that are tried.
_BATCH, _BATCH_FOR_A_TOOL, _ROUND = 16, 64, 256
_MAX_IDLE_ROUNDS = 3
_UNBLAMED = "a value differed, but by no single step that is not the removal of dead code"


class InternalErrorWarning(RuntimeWarning):
    """A bug in shapetools has kept some programs from being checked."""


class Limits(NamedTuple):
    seconds: float
    """The CPU time of each job."""
    programs: int | None = None
    max_findings: int | None = None
    enough_seconds: float = math.inf
    """From then on, the search stops as soon as the verdict is no longer inconclusive."""
    cpus: float = math.inf
    """More jobs than this do not add to the time that the search may take."""
    counts_examples: bool = True
    """Whether they count among the `programs`."""


class Campaign:
    def __init__(
        self, configuration: Configuration, limits: Limits, executor: Executor, progress: Progress
    ) -> None:
        self._configuration, self._limits = configuration, limits
        self._executor, self._progress = executor, progress
        self._worker = tasks.worker_for(configuration)
        self._own = {one.name: one for one in self._worker.patterns if isinstance(one, Rule)}
        self._rules = self._own | self._worker.rules
        self._faults = DistinctFaults()
        self._pending: Sequence[Future[Any]] = []
        self._bugs: list[WorkerBug] = []
        self._rejections: list[str] = []
        self._seen: set[int] = set()
        self._compared_inputs: dict[str, str] = {}
        self._cpu_seconds, self._jobs = 0.0, set[str]()
        self.result = CheckResult()
        self.examples_run = 0
        self.on_result: Callable[[RunResult], None] = lambda run: None

    def run(self, examples: list[Chunks], inputs: list[Input], seed: int, as_is: bool) -> None:
        if self._configuration.pipeline == ONLY_PATTERNS and not self._worker.patterns.rewrites:
            raise UsageError("there is nothing to check: load patterns or folders, or name a pass")
        if not examples and (as_is or inputs):
            purpose = "to try as it is" if as_is else "to call with the input"
            raise UsageError(f"there is no example {purpose}")
        self._needed, self._inputs = 1 if as_is else EVIDENCE, inputs
        self.result.coverage = {name: Coverage() for name in [*self._rules, *self._worker.passes]}
        for name in [*filter(self._is_under_test, self._own), *self._worker.passes]:
            self.result.coverage[name].needed = self._needed
        starts = self._starts(examples, as_is)
        untried = len(starts)
        if not self._limits.counts_examples:
            self._limits = self._limits._replace(programs=(self._limits.programs or 0) + untried)
        try:
            corpus = self._corpus([one.text for one in starts], seed)
            self._cpu_seconds = 0
            self._round(starts, corpus, are_starts=True)
            self.examples_run = self.result.programs
            untried -= self.result.programs + len(self._bugs)
            idle_rounds = 0
            while not as_is and idle_rounds < _MAX_IDLE_ROUNDS and not self._is_over():
                count = len(self._seen)
                self._round(corpus.next_mutations(_ROUND, self.result.coverage), corpus)
                idle_rounds = idle_rounds + 1 if len(self._seen) == count else 0
        except KeyboardInterrupt:
            self.result.was_interrupted = True
            for future in self._pending:
                future.cancel()
            abandon(self._worker)
        self._explain_gaps(starts, untried)
        self._finish()

    def _is_under_test(self, name: str) -> bool:
        """A conversion that no pass under test runs may be there for `--lower-with`."""
        is_lowering = self._own[name].kind == CONVERSION and self._configuration.lowering
        return name in self._worker.rules or not is_lowering

    @property
    def _seconds(self) -> float:
        return self._cpu_seconds / min(len(self._jobs) or 1, self._limits.cpus)

    def _is_over(self) -> bool:
        limits, result = self._limits, self.result
        if self._seconds >= limits.seconds or result.programs == limits.programs:
            return True
        if len(self._faults) >= (limits.max_findings or math.inf):
            return True
        if self._seconds < limits.enough_seconds:
            return False
        return bool(self._faults) or all(x.executed >= x.needed for x in result.coverage.values())

    def _map(
        self,
        function: Callable[[Configuration, Sequence[_Item], *_Rest], tasks.Batch[_Result]],
        items: Sequence[_Item],
        *arguments: *_Rest,
        size: int = _BATCH,
    ) -> Iterator[_Result]:
        """Submits the items in batches, and gives the results in order."""
        batches = (items[start : start + size] for start in range(0, len(items), size))
        self._pending = futures = [
            self._executor.submit(function, self._configuration, batch, *arguments)
            for batch in batches
        ]
        for future in futures:
            batch = future.result()
            yield from batch.results
            self._cpu_seconds += batch.seconds
            self._jobs.add(batch.job)

    def _starts(self, examples: list[Chunks], as_is: bool) -> list[Case]:
        calls: dict[str, list[Call]] = {}
        for example in examples:
            calls |= self._programs_in(example)
        if examples and not calls:
            raise UsageError("the examples have no function with a body at their top level")
        inputs: dict[str, list[Input]] = {text: [] for text in calls}
        for input in self._inputs:
            reasons = list(self._map(tasks.misfits, list(calls), input))
            if all(reasons):
                hint = "" if input.arrays else "; the arrays must be named in0, in1 and so on"
                raise UsageError(
                    f"'{input.path}' fits no function of the examples: {reasons[0]}{hint}"
                )
            for text, reason in zip(calls, reasons, strict=True):
                inputs[text] += [] if reason else [input]
        effort = THOROUGH if as_is else CAREFUL
        cases = [Case(text, effort, calls[text], inputs[text]) for text in calls]
        seeds = (
            [] if as_is else seeds_to_start(list(calls), self._own.values(), self._rules.values())
        )
        texts = dict.fromkeys(self._normalized(seeds))
        return cases + [Case(text, effort) for text in texts if text not in calls]

    def _programs_in(self, example: Chunks) -> dict[str, list[Call]]:
        """With the calls that the example states. Some chunks may be meant not to parse."""
        chunks = list(self._map(tasks.read_chunks, example.texts))
        for at, chunk in enumerate(chunks if self._configuration.tool else ()):
            if chunk.error:  # It may have a dialect of the tool's own.
                again = read_example(example.texts[at], self._configuration.tool).texts
                (chunks[at],) = list(self._map(tasks.read_chunks, again)) or [chunk]
        errors = [*example.errors, *(chunk.error for chunk in chunks if chunk.error)]
        errors = [error.replace("<text>", example.name) for error in errors]
        pairs = zip(example.texts, chunks, strict=True)
        usable: dict[str, list[Call]] = {
            program: calls_in(text) for text, chunk in pairs for program in chunk.programs
        }
        if errors and not usable:
            raise ParseError(errors[0])
        self.result.skipped += [error.partition("\n")[0] for error in errors]
        return usable

    def _normalized(self, seeds: list[Seed]) -> list[str]:
        """As they are printed, since a line number names an op."""
        self._worker.import_dialects({one.dialect for one in seeds})
        chunks = self._map(tasks.read_chunks, [one.text for one in seeds], size=4 * _BATCH)
        return [text for chunk in chunks for text in chunk.programs[:1]]

    def _corpus(self, starts: list[str], seed: int) -> Corpus:
        self._worker.import_dialects(set[str]().union(*map(dialects_in, starts)))
        words = set[str]().union(*(mentions(rule.function) for rule in self._own.values()))
        return Corpus(starts, seeds_to_splice(starts, words), self._rules, seed)

    def _round(
        self, upcoming: Sequence[Case | Mutation], corpus: Corpus, are_starts: bool = False
    ) -> None:
        size = _BATCH_FOR_A_TOOL if self._configuration.tool else _BATCH
        start, left = time.process_time(), self._limits.seconds - self._seconds
        known = tasks.Known(frozenset(self._seen), self._faults.common_symptoms())
        for outcome in self._map(tasks.try_programs, upcoming, left, known, size=size):
            if self.result.programs and self._is_over():
                break
            if isinstance(outcome, WorkerBug):
                self._bugs.append(outcome)
                continue
            if (key := tasks.key_of(outcome.run.text)) in self._seen:
                continue
            self.result.programs += 1
            self._seen.add(key)
            self.on_result(outcome.run)
            run = self._count(outcome, are_starts)
            corpus.learn(run, are_starts)
            if outcome.blamed:
                self._faults.add(outcome.blamed, symptom_of(run))
            if len(self._seen) % _BATCH == 1:
                self._show_progress()
        for future in self._pending:
            future.cancel()
        found = self._faults.unreduced()
        for old, new in zip(
            found, self._map(tasks.reduce, found, self._inputs, size=1), strict=True
        ):
            if isinstance(new, WorkerBug):  # The finding stays as it was found.
                self._bugs.append(new)
            self._faults.replace(old, old if isinstance(new, WorkerBug) else new)
        self._cpu_seconds += time.process_time() - start

    def _count(self, outcome: tasks.TaskResult, is_start: bool) -> RunResult:
        """Gives the run, in which a rule that was blamed has fired even if the process died."""
        run, blamed, is_known = outcome
        is_fault = blamed is not None or is_known
        if run.fault:
            culprits = [blamed.finding.pattern, blamed.finding.in_pass] if blamed else []
            fired = dict.fromkeys(filter(None, [*run.obstacles, *culprits]), "")
            why = f"the program showed a fault: {run.fault.kind}" if is_fault else _UNBLAMED
            is_compared = run.fault.input is not None
            obstacles = {rule: "" if is_compared and rule in culprits else why for rule in fired}
            run = run._replace(reasons={**fired, **run.reasons}, obstacles=obstacles)
        for rule, reason in run.reasons.items():
            if not (is_start or rule in run.obstacles or rule in self.result.coverage):
                continue  # One of upstream's, on an op that only a mutation has.
            counts = self.result.coverage.setdefault(rule, Coverage())
            counts.tried += 1
            if rule not in run.obstacles:
                counts.reasons[reason] += 1
                continue
            counts.fired += 1
            counts.needed = self._needed if is_start else counts.needed
            if obstacle := run.obstacles[rule]:
                counts.obstacles[obstacle] += 1
            else:
                counts.executed += 1
        if is_start:
            self._rejections.append(run.rejection)
        for path, obstacle in run.input_obstacles.items():
            self._compared_inputs[path] = self._compared_inputs.get(path, obstacle) and obstacle
        return run

    def _show_progress(self) -> None:
        rows = [one for one in self.result.coverage.values() if one.needed]
        done = sum(one.executed >= one.needed for one in rows)
        self._progress.show(
            f"{self.result.programs} programs, {len(self._faults)} finding(s),"
            f" enough evidence for {done} of {len(rows)} rule(s)"
        )

    def _explain_gaps(self, starts: list[Case], untried: int) -> None:
        result = self.result
        if untried > 0 and not self._faults:
            result.gaps.append(f"the run ended before {untried} of the examples were tried")
        if self._rejections and all(self._rejections):
            result.gaps.append(f"no example came through {self._rejections[0].splitlines()[0]}")
        for input in self._inputs:
            unchanged = "the passes left its program as it was, or failed"
            if not self._faults and (why := self._compared_inputs.get(input.path, unchanged)):
                result.gaps.append(f"'{input.path}' was not compared: {why}")
        if self._bugs:
            skipped = f"{len(self._bugs)} program(s) were skipped because of a bug in shapetools"
            message = f"{skipped}, not in the rules under test. The first was:\n{self._bugs[0]}"
            warnings.warn(message, InternalErrorWarning, stacklevel=4)
        present = set[str]().union(*(op_names_in(one.text) for one in starts))
        for name, counts in result.coverage.items():
            rule = self._rules.get(name)
            if untried > 0:
                counts.why_untried = "the run ended before every example was tried"
            elif rule and name not in self._worker.rules:
                counts.why_untried = "no pass under test runs it"
            elif rule is None or present.intersection(rule.roots or ()):
                counts.why_untried = "the run never came to offer it an op"

    def _finish(self) -> None:
        result, flags = self.result, self._configuration.flags()
        found = self._faults.all()[: self._limits.max_findings]
        for blamed in found:
            inputs = [f"--input={blamed.input_path}"] if blamed.input_path else []
            blamed.finding.reproducer = lit_test(blamed.finding, flags + inputs)
        # First the rules that the user has asked about.
        result.findings = sorted(
            (one.finding for one in found),
            key=lambda one: (
                not result.coverage.get(one.pattern, Coverage()).needed,
                one.pattern,
                one.kind,
                one.message,
            ),
        )
        # Beside Python rules, upstream's rules that never fired are noise.
        listed = {*self._rules, *self._worker.passes}
        result.coverage = {
            name: counts
            for name, counts in sorted(
                result.coverage.items(), key=lambda item: (item[0] not in listed, item[0])
            )
            if name in listed or counts.fired or not (self._rules or folded_op(name))
        }
