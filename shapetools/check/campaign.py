"""`check_rewrites`: mutates examples, and looks for one that a rewrite gets wrong."""

import os
import time
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeAlias, TypeVar

from shapetools.bridge import native
from shapetools.check import tasks
from shapetools.check.blame import THOROUGH_CALLS, Identity, identity_of
from shapetools.check.configuration import ONLY_PATTERNS, Configuration
from shapetools.check.corpus import Corpus
from shapetools.check.examples import Chunks, read_example
from shapetools.check.findings import CheckResult, Coverage, Finding, lit_test
from shapetools.check.report import write_report
from shapetools.check.sandbox import WorkerBug, abandon
from shapetools.check.seeds import seed_programs
from shapetools.errors import ParseError, UsageError
from shapetools.ir.dialects import open_dialects
from shapetools.ir.parser import Readable
from shapetools.passes.extensions import requests
from shapetools.rewrite.rules import Patterns, PatternSet, Rule
from shapetools.system.progress import Progress
from shapetools.system.signals import stoppable
from shapetools.upstream.guards import lifted_guards
from shapetools.upstream.names import folded_op

Example: TypeAlias = Readable
_Folder: TypeAlias = str | os.PathLike[str]
_P = ParamSpec("_P")
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

DEFAULT_SECONDS = 6.0
# These sizes do not depend on the number of jobs, so neither do the programs that are tried.
_BATCH, _BATCHES_PER_ROUND = 16, 16
_CALLS = 12
_SECONDS_TO_REDUCE = 2.0


class InternalErrorWarning(RuntimeWarning):
    """A bug in shapetools has kept some programs from being checked."""


def check_rewrites(
    examples: Example | Iterable[Example] = (),
    patterns: Patterns = (),
    *,
    pipeline: str | None = None,
    lower_with: str | None = None,
    load: Iterable[str | os.PathLike[str]] = (),
    include_dirs: Iterable[str] = (),
    only: Iterable[str] = (),
    seed: int = 0,
    seconds: float | None = None,
    programs: int | None = None,
    max_findings: int | None = None,
    as_is: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
    report: str | os.PathLike[str] | None = None,
    syntax_from: str | None = None,
) -> CheckResult:
    """Looks for inputs that the patterns, or the passes of `pipeline`, get wrong.

    Args:
        examples: The text or the paths of lit files, or modules. With none, the search starts
            from a small program for each root op.
        lower_with: Passes that lower ops of your own, so that their values can be compared.
        load: Files or modules with patterns and passes, as for `--load`.
        only: Of the patterns, run only those with these names.
        seconds: Try new programs for this long. Without `seconds` and `programs`, for 6 seconds.
        programs: Try this many programs.
        max_findings: Stop after this many findings.
        as_is: Try the examples themselves, and no mutation.
        jobs: The number of processes, by default one for each CPU.
        executor: Where to run the work, in place of this machine.
        report: A folder in which to write a lit test for each finding. If that fails, the
            error has the `result`.
        syntax_from: A command like `mlir-opt`, which parses the examples in place of shapetools.
    """
    # First, since reading may load a dialect that the workers need too.
    read = [read_example(one, syntax_from) for one in _listed(examples)]
    configuration = configuration_of(patterns, pipeline, load, include_dirs, only, lower_with)
    if seconds is None:
        seconds = DEFAULT_SECONDS if programs is None and not as_is else float("inf")
    with stoppable():
        try:
            with _campaign(configuration, jobs, executor, report) as campaign:
                campaign.run(read, seed, _Limits(seconds, programs, max_findings), as_is)
        finally:
            tasks.release(configuration)
    return campaign.result


def check_keeping_results(
    configuration: Configuration,
    examples: Iterable[Example],
    seed: int,
    programs: int,
    jobs: int | None,
) -> tuple[CheckResult, list[tasks.TaskResult]]:
    """Also gives the result for each program. The caller releases the configuration."""
    results: list[tasks.TaskResult] = []
    with _campaign(configuration, jobs, None, None) as campaign:
        campaign.on_result = results.append
        read = [read_example(one, None) for one in examples]
        campaign.run(read, seed, _Limits(float("inf"), programs, None), as_is=False)
    return campaign.result, results


@contextmanager
def _campaign(
    configuration: Configuration,
    jobs: int | None,
    executor: Executor | None,
    report: _Folder | None,
) -> Iterator["_Campaign"]:
    _check_positive(jobs=jobs)
    with ExitStack() as stack:
        if executor is None:
            executor = ThreadPoolExecutor(jobs or native.usable_cpus())
            stack.callback(executor.shutdown, cancel_futures=True)
        yield _Campaign(configuration, executor, report, stack.enter_context(Progress()))


def _check_positive(**limits: object) -> None:
    for name, number in limits.items():
        if number is not None and not (isinstance(number, int | float) and number > 0):
            raise UsageError(f"{name} must be a positive number, not {number!r}")


def assert_correct(patterns: Patterns, *examples: Example, **options: Any) -> None:
    """For a test: fails unless `check_rewrites` finds nothing, and every pattern has fired.

    It tries 1,000 programs unless told otherwise, so that its verdict is the same each time.
    """
    __tracebackhide__ = True
    if "seconds" not in options:
        options.setdefault("programs", 1000)
    result = check_rewrites(examples, patterns, **options)
    own = PatternSet(patterns).names
    if result.findings or any(name in own for name in result.unchecked):
        raise AssertionError(f"\n{result}")


def configuration_of(
    patterns: Patterns = (),
    pipeline: str | None = None,
    load: Iterable[str | os.PathLike[str]] = (),
    include_dirs: Iterable[str] = (),
    only: Iterable[str] = (),
    lower_with: str | None = None,
) -> Configuration:
    return Configuration(
        " ".join((pipeline or ONLY_PATTERNS).split()),
        " ".join((lower_with or "").split()),
        tuple(_absolute(os.fspath(one)) for one in _listed(load)),
        tuple(map(os.path.abspath, _listed(include_dirs))),
        tuple(_listed(only)),
        PatternSet(patterns),
        tuple(dict.fromkeys(requests)),
        tuple(open_dialects),
        uuid.uuid4().hex,
        lifted_guards.get(),
    )


def _listed(items: Any) -> list[Any]:
    """A single item may stand in place of a list."""
    is_one = isinstance(items, str | bytes | os.PathLike) or not isinstance(items, Iterable)
    return [items] if is_one else list(items)


def _absolute(source: str) -> str:
    return os.path.abspath(source) if os.path.exists(source) else source


class _Limits(NamedTuple):
    seconds: float
    programs: int | None
    max_findings: int | None


class _Campaign:
    def __init__(
        self,
        configuration: Configuration,
        executor: Executor,
        report: _Folder | None,
        progress: Progress,
    ) -> None:
        self._configuration, self._executor, self._progress = configuration, executor, progress
        self._folder = None if report is None else os.fspath(report)
        self._found: dict[Identity, Finding] = {}
        self._reducing: dict[Identity, Future[Finding]] = {}
        self._pending: Sequence[Future[Any]] = []
        self._bugs: list[WorkerBug] = []
        self.result = CheckResult()
        self.on_result: Callable[[tasks.TaskResult], None] = lambda result: None

    def run(self, examples: list[Chunks], seed: int, limits: _Limits, as_is: bool) -> None:
        _check_positive(**limits._asdict())
        worker = tasks.worker_for(self._configuration)
        if self._configuration.pipeline == ONLY_PATTERNS and not worker.patterns.rewrites:
            raise UsageError("there is nothing to check: load patterns or folders, or name a pass")
        rules = {
            rule.name: rule for rule in worker.patterns if isinstance(rule, Rule)
        } | worker.rules
        self.result.coverage = {name: Coverage() for name in rules}
        if as_is and not examples:
            raise UsageError("there is no example to try as it is")
        seeds = [] if as_is else self._seeds()
        own = [rule for rule in worker.patterns if isinstance(rule, Rule)]
        corpus = Corpus(self._programs_in(examples), seeds, rules.values(), own, seed)

        deadline = time.monotonic() + limits.seconds
        upcoming = [tasks.Task(text) for text in corpus.starts]
        try:
            idle_rounds = 0
            while idle_rounds < 3:
                count = self.result.programs
                self._round(upcoming, corpus, _CALLS if count else THOROUGH_CALLS, deadline, limits)
                idle_rounds = idle_rounds + 1 if self.result.programs == count else 0
                if as_is or time.monotonic() > deadline or self._has_reached(limits):
                    break
                upcoming = corpus.next_tasks(_BATCH * _BATCHES_PER_ROUND)
            for identity in self._reducing:
                self._take_reduced(identity)
        except KeyboardInterrupt:
            self.result.was_interrupted = True
            for future in [*self._pending, *self._reducing.values()]:
                future.cancel()
            for identity, future in self._reducing.items():
                if future.done() and not future.cancelled():
                    self._take_reduced(identity)
            abandon(worker)
        if self._bugs:
            message = (
                f"{len(self._bugs)} program(s) were skipped because of a bug in shapetools, not in"
                f" the rules under test. The first was:\n{self._bugs[0]}"
            )
            warnings.warn(message, InternalErrorWarning, stacklevel=3)
        self._finish(set(rules))

    def _take_reduced(self, identity: Identity) -> None:
        try:
            self._found[identity] = self._reducing[identity].result()
        except WorkerBug as bug:  # The finding stays as it was found.
            self._bugs.append(bug)

    def _map(
        self,
        function: Callable[Concatenate[Configuration, Sequence[_Item], _P], list[_Result]],
        items: Sequence[_Item],
        *arguments: _P.args,
        **keywords: _P.kwargs,
    ) -> Iterable[_Result]:
        """Submits the items in batches, and gives the results in order."""
        batches = (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))
        futures = [
            self._executor.submit(function, self._configuration, batch, *arguments, **keywords)
            for batch in batches
        ]
        self._pending = futures
        return (result for future in futures for result in future.result())

    def _seeds(self) -> list[str]:
        chunks = self._map(tasks.read_chunks, seed_programs())
        return [program for chunk in chunks for program in chunk.programs[:1]]

    def _programs_in(self, examples: list[Chunks]) -> list[str]:
        """A lit file may have chunks that are meant not to parse."""
        programs = []
        for example in examples:
            chunks = list(self._map(tasks.read_chunks, example.texts))
            errors = [*example.errors, *(chunk.error for chunk in chunks if chunk.error)]
            errors = [error.replace("<text>", example.name) for error in errors]
            usable = [program for chunk in chunks for program in chunk.programs]
            if errors and not usable:
                raise ParseError(errors[0])
            self.result.skipped += [error.partition("\n")[0] for error in errors]
            programs += usable
        if examples and not programs:
            raise UsageError("the examples have no func.func with a body at their top level")
        return list(dict.fromkeys(programs))

    def _round(
        self,
        upcoming: list[tasks.Task],
        corpus: Corpus,
        calls: int,
        deadline: float,
        limits: _Limits,
    ) -> None:
        # The executor's machines share the wall clock, but not the monotonic one.
        end = time.time() + deadline - time.monotonic()
        for result in self._map(tasks.try_programs, upcoming, calls, end):
            if self._has_reached(limits):
                break
            if isinstance(result, WorkerBug):
                self._bugs.append(result)
                continue
            self.result.programs += 1
            self.on_result(result)
            corpus.learn(result)
            self._count(result)
            if result.finding:
                self._add(result.finding)
            self._progress.show(f"{self.result.programs} programs, {len(self._found)} finding(s)")
        for future in self._pending:
            future.cancel()

    def _add(self, finding: Finding) -> None:
        identity = identity_of(finding)
        if identity not in self._found:
            self._found[identity] = finding
            self._reducing[identity] = self._executor.submit(
                tasks.reduce, self._configuration, finding, _SECONDS_TO_REDUCE
            )

    def _has_reached(self, limits: _Limits) -> bool:
        return self.result.programs == limits.programs or len(self._found) == limits.max_findings

    def _count(self, result: tasks.TaskResult) -> None:
        for rule, reason in result.reasons.items():
            counts = self.result.coverage.setdefault(rule, Coverage())
            counts.tried += 1
            counts.reasons[reason] += 0 if rule in result.fired else 1
            if rule in result.fired:
                counts.fired += 1
                if result.was_executed:
                    counts.executed += 1

    def _finish(self, own: set[str]) -> None:
        result = self.result
        # Reduction may have made two findings alike. The earlier one is kept.
        distinct = {identity_of(one): one for one in reversed(self._found.values())}
        result.findings = list(distinct.values())
        result.findings.sort(key=lambda finding: (finding.pattern, finding.kind, finding.message))
        # Beside Python rules, upstream's rules that never fired are noise.
        result.coverage = {
            name: counts
            for name, counts in sorted(
                result.coverage.items(), key=lambda item: (item[0] not in own, item[0])
            )
            if name in own or counts.fired or not (own or folded_op(name))
        }
        for finding in result.findings:
            finding.reproducer = lit_test(finding, self._configuration.flags())
        if self._folder is not None:
            write_report(result, self._configuration, self._folder)
