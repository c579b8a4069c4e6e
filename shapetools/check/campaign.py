"""`check_rewrites`: varies examples, and looks for one that a rewrite gets wrong."""

import os
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple, TypeAlias

from shapetools.bridge import native
from shapetools.check import tasks
from shapetools.check.blame import THOROUGH, identity_of
from shapetools.check.configuration import ONLY_PATTERNS, Subject
from shapetools.check.corpus import Corpus
from shapetools.check.examples import Chunks, read_example
from shapetools.check.findings import CheckResult, Coverage, Finding, lit_test
from shapetools.check.report import write_report
from shapetools.check.sandbox import abandon
from shapetools.check.seeds import seed_programs
from shapetools.errors import ParseError, UsageError
from shapetools.ir.dialects import open_dialects
from shapetools.ir.parser import Readable
from shapetools.passes.extensions import requests
from shapetools.rewrite.rules import Patterns, PatternSet, Rule
from shapetools.system.progress import Progress
from shapetools.system.signals import stoppable
from shapetools.upstream.guards import lifted_guards

Example: TypeAlias = Readable
_Folder: TypeAlias = str | os.PathLike[str]

DEFAULT_SECONDS = 6.0
# They do not depend on the number of jobs, and so neither do the programs.
_BATCH, _BATCHES_IN_A_ROUND = 16, 16
_CALLS = 12
_SECONDS_TO_REDUCE = 2.0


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
        examples: The text or the paths of lit files, or modules. With none, it starts from the
            root ops.
        lower_with: Passes that lower ops of your own, so that their values can be compared.
        load: Files or modules with patterns and passes, as for `--load`.
        only: Of the patterns, run only those with these names.
        seconds: Try new programs for so long. Without it and `programs`, for 6 seconds.
        programs: Try so many programs.
        max_findings: Stop once there are so many.
        as_is: Try the examples themselves, and no variation.
        jobs: So many processes work at once, by default one for each CPU.
        executor: Where to run the work, in place of this machine.
        report: A folder in which to write a lit test for each finding. If that fails, the
            error has the `result`.
        syntax_from: A command like `mlir-opt`, which reads the examples in our place.
    """
    # First, since reading may load a dialect that the workers need too.
    read = [read_example(one, syntax_from) for one in _listed(examples)]
    subject = subject_of(patterns, pipeline, load, include_dirs, only, lower_with)
    if seconds is None:
        seconds = DEFAULT_SECONDS if programs is None and not as_is else float("inf")
    with stoppable():
        try:
            with _campaign(subject, jobs, executor, report) as campaign:
                campaign.run(read, seed, _Limits(seconds, programs, max_findings), as_is)
        finally:
            tasks.release(subject)
    return campaign.result


def trials_of(
    subject: Subject, examples: Iterable[Example], seed: int, programs: int, jobs: int | None
) -> tuple[CheckResult, list[tasks.Trial]]:
    """A check that keeps every program. The caller releases the subject."""
    trials: list[tasks.Trial] = []
    with _campaign(subject, jobs, None, None) as campaign:
        campaign.on_trial = trials.append
        read = [read_example(one, None) for one in examples]
        campaign.run(read, seed, _Limits(float("inf"), programs, None), as_is=False)
    return campaign.result, trials


@contextmanager
def _campaign(
    subject: Subject, jobs: int | None, executor: Executor | None, report: _Folder | None
) -> Iterator["_Campaign"]:
    _check_positive(jobs=jobs)
    with ExitStack() as stack:
        if executor is None:
            executor = ThreadPoolExecutor(jobs or native.usable_cpus())
            stack.callback(executor.shutdown, cancel_futures=True)
        yield _Campaign(subject, executor, report, stack.enter_context(Progress()))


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


def subject_of(
    patterns: Patterns = (),
    pipeline: str | None = None,
    load: Iterable[str | os.PathLike[str]] = (),
    include_dirs: Iterable[str] = (),
    only: Iterable[str] = (),
    lower_with: str | None = None,
) -> Subject:
    return Subject(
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
        self, subject: Subject, executor: Executor, report: _Folder | None, progress: Progress
    ) -> None:
        self._subject, self._executor, self._progress = subject, executor, progress
        self._folder = None if report is None else os.fspath(report)
        self._found: dict[tuple[str, str, str], Finding] = {}
        self._reducing: dict[tuple[str, str, str], Future[Finding]] = {}
        self._pending: list[Future[Any]] = []
        self.result = CheckResult()
        self.on_trial: Callable[[tasks.Trial], None] = lambda trial: None

    def run(self, examples: list[Chunks], seed: int, limits: _Limits, as_is: bool) -> None:
        _check_positive(**limits._asdict())
        bench = tasks.bench_for(self._subject)
        if self._subject.pipeline == ONLY_PATTERNS and not bench.patterns.rewrites:
            raise UsageError("there is nothing to check: load patterns or folders, or name a pass")
        rules = {rule.name: rule for rule in bench.patterns if isinstance(rule, Rule)} | bench.rules
        self.result.coverage = {name: Coverage() for name in rules}
        if as_is and not examples:
            raise UsageError("there is no example to try as it is")
        seeds = [] if as_is else [programs[0] for programs in self._read(seed_programs())]
        own = [rule for rule in bench.patterns if isinstance(rule, Rule)]
        corpus = Corpus(self._programs_in(examples), seeds, rules.values(), own, seed)

        deadline, orders = time.monotonic() + limits.seconds, list(map(tasks.Order, corpus.starts))
        try:
            idle_rounds = 0
            while idle_rounds < 3:
                count = self.result.programs
                self._round(orders, corpus, _CALLS if count else THOROUGH, deadline, limits)
                idle_rounds = idle_rounds + 1 if self.result.programs == count else 0
                if as_is or time.monotonic() > deadline or self._has_reached(limits):
                    break
                orders = corpus.orders(_BATCH * _BATCHES_IN_A_ROUND)
            for identity, future in self._reducing.items():
                self._found[identity] = future.result()
        except KeyboardInterrupt:
            self.result.was_interrupted = True
            for future in [*self._pending, *self._reducing.values()]:
                future.cancel()
            for identity, future in self._reducing.items():
                if future.done() and not future.cancelled():
                    self._found[identity] = future.result()
            abandon(bench)
        self._finish(set(rules))

    def _map(
        self, task: Callable[..., list[Any]], items: Sequence[Any], *rest: Any
    ) -> Iterable[Any]:
        batches = (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))
        self._pending = [
            self._executor.submit(task, self._subject, batch, *rest) for batch in batches
        ]
        return (result for future in self._pending for result in future.result())

    def _read(self, chunks: Sequence[str]) -> list[Any]:
        return list(self._map(tasks.read_chunks, chunks))

    def _programs_in(self, examples: list[Chunks]) -> list[str]:
        """A lit file may have chunks that are meant not to parse."""
        programs = []
        for name, chunks, unreadable in examples:
            found = [*unreadable, *self._read(chunks)]
            errors = [one.replace("<text>", name) for one in found if isinstance(one, str)]
            usable = [program for one in found if not isinstance(one, str) for program in one]
            if errors and not usable:
                raise ParseError(errors[0])
            self.result.skipped += [error.partition("\n")[0] for error in errors]
            programs += usable
        if examples and not programs:
            raise UsageError("the examples have no func.func with a body at their top level")
        return list(dict.fromkeys(programs))

    def _round(
        self,
        orders: list[tasks.Order],
        corpus: Corpus,
        calls: int,
        deadline: float,
        limits: _Limits,
    ) -> None:
        # By the wall clock, which other machines share.
        end = time.time() + deadline - time.monotonic()
        for trial in self._map(tasks.try_programs, orders, calls, end):
            if self._has_reached(limits):
                break
            self.result.programs += 1
            self.on_trial(trial)
            corpus.learn(trial)
            self._count(trial)
            if trial.finding and (identity := identity_of(trial.finding)) not in self._found:
                self._found[identity] = trial.finding
                arguments = self._subject, trial.finding, _SECONDS_TO_REDUCE
                self._reducing[identity] = self._executor.submit(tasks.reduce, *arguments)
            self._progress.show(f"{self.result.programs} programs, {len(self._found)} finding(s)")
        for future in self._pending:
            future.cancel()

    def _has_reached(self, limits: _Limits) -> bool:
        return self.result.programs == limits.programs or len(self._found) == limits.max_findings

    def _count(self, trial: tasks.Trial) -> None:
        for rule, reason in trial.reasons.items():
            counts = self.result.coverage.setdefault(rule, Coverage())
            counts.tried += 1
            counts.fired += rule in trial.fired
            counts.executed += rule in trial.fired and trial.was_executed
            counts.reasons[reason] += rule not in trial.fired

    def _finish(self, own: set[str]) -> None:
        result = self.result
        result.findings = list(
            {identity_of(one): one for one in list(self._found.values())[::-1]}.values()
        )
        result.findings.sort(key=lambda finding: (finding.pattern, finding.kind, finding.message))
        # Beside patterns of one's own, those of upstream that were only tried are noise.
        result.coverage = {
            name: counts
            for name, counts in sorted(
                result.coverage.items(), key=lambda item: (item[0] not in own, item[0])
            )
            if name in own or counts.fired or not (own or name.startswith("fold<"))
        }
        for finding in result.findings:
            finding.reproducer = lit_test(finding, self._subject.flags())
        if self._folder is not None:
            write_report(result, self._subject, self._folder)
