"""`check_rewrites` and `assert_correct`."""

import math
import os
import shlex
import uuid
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, TypeAlias

from shapetools.bridge import native
from shapetools.check import tasks
from shapetools.check.campaign import Campaign, Limits
from shapetools.check.cases import Input, RunResult
from shapetools.check.configuration import ONLY_PATTERNS, Configuration
from shapetools.check.examples import Chunks, read_example
from shapetools.check.findings import CheckResult
from shapetools.check.report import write_report
from shapetools.errors import UsageError
from shapetools.ir.dialects import open_dialects
from shapetools.ir.parser import Readable
from shapetools.passes.extensions import requests
from shapetools.rewrite.rules import Patterns, PatternSet
from shapetools.runtime.exchange import read_npz
from shapetools.system.progress import Progress
from shapetools.system.signals import stoppable
from shapetools.upstream.guards import lifted_guards

Example: TypeAlias = Readable
_Path: TypeAlias = str | os.PathLike[str]

MIN_SECONDS, MAX_SECONDS = 10.0, 60.0
_PROGRAMS_IN_A_TEST = 1000, 5000, 25_000
_MAX_DOUBTS = 10


class InconclusiveWarning(UserWarning):
    """`assert_correct` has found nothing, but has compared too little to say that all is right."""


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
    tool: str | None = None,
    inputs: _Path | Iterable[_Path] = (),
) -> CheckResult:
    """Looks for inputs that the patterns, or the passes of `pipeline`, get wrong.

    Args:
        examples: The text or the paths of lit files, or modules. With none, the search starts
            from a small program for each root op.
        lower_with: Passes that lower ops of your own, so that their values can be compared.
        load: Files or modules with patterns and passes, as for `--load`.
        only: Of the patterns, run only those with these names.
        seconds: The CPU time of each job. Without `seconds` and `programs`, the search takes 10
            seconds, and up to 60 while a rule lacks the evidence that "passed" needs.
        programs: Try this many programs.
        max_findings: Stop after this many findings.
        as_is: Try the examples themselves, and no mutation.
        jobs: The number of processes, by default one for each CPU.
        executor: Where to run the work, in place of this machine.
        report: A folder in which to write a lit test for each finding. If that fails, the
            error has the `result`.
        syntax_from: A command like `mlir-opt`, which parses the examples in place of shapetools.
        tool: A command like `mlir-opt`, which runs the passes in place of shapetools.
        inputs: .npz files with arguments of an example, on which it is compared too.
    """
    check_positive(seconds=seconds, programs=programs, max_findings=max_findings)
    # First, since reading may load a dialect that the workers need too.
    read = [read_example(one, syntax_from) for one in listed(examples)]
    arrays = [Input(path := os.path.abspath(one), read_npz(path)) for one in listed(inputs)]
    configuration = configuration_of(patterns, pipeline, load, include_dirs, only, lower_with, tool)
    limits = Limits(seconds or math.inf, programs, max_findings)
    if seconds is None and programs is None and not as_is:
        limits = limits._replace(seconds=MAX_SECONDS, enough_seconds=MIN_SECONDS)
    with stoppable():
        try:
            with _campaign(configuration, limits, jobs, executor) as campaign:
                campaign.run(read, arrays, seed, as_is)
            if report is not None:
                write_report(campaign.result, configuration, os.fspath(report))
        finally:
            tasks.release(configuration)
    return campaign.result


def check_keeping_results(
    configuration: Configuration,
    examples: list[Chunks],
    seed: int,
    programs: int,
    jobs: int | None,
    max_findings: int | None = None,
    counts_examples: bool = True,
) -> tuple[CheckResult, list[RunResult], list[RunResult]]:
    """Also gives the results for the examples and for the mutations.

    The caller releases the configuration.
    """
    results: list[RunResult] = []
    limits = Limits(math.inf, programs, max_findings, counts_examples=counts_examples)
    with _campaign(configuration, limits, jobs, None) as campaign:
        campaign.on_result = results.append
        campaign.run(examples, [], seed, as_is=not programs)
    return campaign.result, results[: campaign.examples_run], results[campaign.examples_run :]


@contextmanager
def _campaign(
    configuration: Configuration, limits: Limits, jobs: int | None, executor: Executor | None
) -> Iterator[Campaign]:
    check_positive(jobs=jobs)
    with ExitStack() as stack:
        if executor is None:
            executor = ThreadPoolExecutor(jobs or native.usable_cpus())
            stack.callback(executor.shutdown, cancel_futures=True)
            limits = limits._replace(cpus=native.usable_cpus())
        yield Campaign(configuration, limits, executor, stack.enter_context(Progress()))


def check_positive(**limits: object) -> None:
    for name, number in limits.items():
        if number is not None and not (isinstance(number, int | float) and number > 0):
            raise UsageError(f"{name} must be a positive number, not {number!r}")


def assert_correct(
    patterns: Patterns, *examples: Example, strict: bool = False, **options: Any
) -> None:
    """For a test: fails unless `check_rewrites` finds nothing, and every pattern has fired.

    Unless told otherwise it counts programs, so that its verdict is the same each time: 1,000, and
    up to 25,000 if that gives the rules the evidence that "passed" needs.

    Args:
        strict: Fail if the verdict is "inconclusive". Otherwise that is a warning.
    """
    __tracebackhide__ = True
    has_limit = options.get("as_is") or not options.keys().isdisjoint({"seconds", "programs"})
    for limit in [{}] if has_limit else [{"programs": one} for one in _PROGRAMS_IN_A_TEST]:
        options.update(limit)
        result = check_rewrites(examples, patterns, **options)
        short = [one for one in result.coverage.values() if one.executed < one.needed]
        is_growing = bool(short) and all(one.executed for one in short)
        if result.findings or result.was_interrupted or not is_growing:
            break
    own = PatternSet(patterns).names
    if result.findings or any(name in own for name in result.unchecked):
        raise AssertionError(f"\n{result}")
    if result.verdict == "inconclusive":
        if strict:
            raise AssertionError(f"{doubts_of(result)}\n{result}")
        warnings.warn(doubts_of(result), InconclusiveWarning, stacklevel=2)


def doubts_of(result: CheckResult) -> str:
    doubts = result.doubts
    if len(doubts) > _MAX_DOUBTS:
        doubts[_MAX_DOUBTS:] = [f"and {len(doubts) - _MAX_DOUBTS} more"]
    return "\n  ".join(
        ["the check is INCONCLUSIVE: it found nothing, but compared too little", *doubts]
    )


def configuration_of(
    patterns: Patterns = (),
    pipeline: str | None = None,
    load: Iterable[str | os.PathLike[str]] = (),
    include_dirs: Iterable[str] = (),
    only: Iterable[str] = (),
    lower_with: str | None = None,
    tool: str | None = None,
) -> Configuration:
    return Configuration(
        " ".join((pipeline or ("" if tool else ONLY_PATTERNS)).split()),
        " ".join((lower_with or "").split()),
        tuple(_absolute(os.fspath(one)) for one in listed(load)),
        tuple(map(os.path.abspath, listed(include_dirs))),
        tuple(listed(only)),
        PatternSet(patterns),
        tuple(dict.fromkeys(requests)),
        tuple(open_dialects),
        uuid.uuid4().hex,
        lifted_guards.get(),
        _with_absolute_program(tool or ""),
    )


def _with_absolute_program(command: str) -> str:
    """The tests of a report run in another folder."""
    program, space, rest = command.strip().partition(" ")
    is_path = os.sep in program and os.path.isfile(program)
    return f"{shlex.quote(os.path.abspath(program))}{space}{rest}" if is_path else command


def listed(items: Any) -> list[Any]:
    """A single item may stand in place of a list."""
    is_one = isinstance(items, str | bytes | os.PathLike) or not isinstance(items, Iterable)
    return [items] if is_one else list(items)


def _absolute(source: str) -> str:
    return os.path.abspath(source) if os.path.exists(source) else source
