"""`prove_rewrites`, `prove_refinement` and `assert_proved`."""

import math
import os
from collections.abc import Iterable, Sequence
from typing import Any

from shapetools.bridge import native
from shapetools.check import tasks
from shapetools.check.api import (
    Example,
    check_keeping_results,
    check_positive,
    configuration_of,
    listed,
)
from shapetools.check.blame import Blamed
from shapetools.check.cases import Case, RunResult
from shapetools.check.comparison import QUICK
from shapetools.check.configuration import Configuration
from shapetools.check.events import Send
from shapetools.check.examples import Chunks, functions_in, read_example
from shapetools.check.findings import CheckResult, Finding, lit_test, without_module
from shapetools.check.report import write_report
from shapetools.check.worker import Worker
from shapetools.errors import ParseError, UsageError
from shapetools.prove import claims
from shapetools.prove.campaign import Campaign, sandboxes_for
from shapetools.prove.requests import Form, Settings
from shapetools.prove.results import Proof, ProofResult
from shapetools.prove.solvers import import_solvers
from shapetools.rewrite.rules import Patterns
from shapetools.system.progress import Progress
from shapetools.system.signals import stoppable
from shapetools.upstream.names import folded_op

_Path = str | os.PathLike[str]
SECONDS, BOUND = 15.0, 4
_PROGRAMS, _MAX_CHUNKS, _MAX_BOUND = 300, 5, 8


def prove_rewrites(
    examples: Example | Iterable[Example] = (),
    patterns: Patterns = (),
    *,
    pipeline: str | None = None,
    load: Iterable[_Path] = (),
    include_dirs: Iterable[str] = (),
    only: Iterable[str] = (),
    seconds: float = SECONDS,
    bound: int = BOUND,
    programs: int | None = None,
    seed: int = 0,
    as_is: bool = False,
    jobs: int | None = None,
    report: _Path | None = None,
    smtlib: _Path | None = None,
    syntax_from: str | None = None,
    tool: str | None = None,
) -> ProofResult:
    """Proves or refutes each pattern and pass, on the forms that `check_rewrites` supplies.

    It needs the extra `prove`. The arguments that are not listed are those of `check_rewrites`.

    Args:
        seconds: The time for each rule's examples. Its other forms get some more.
        bound: Loops are unrolled so often. It also bounds ranks, where a proof needs that.
        programs: So many mutations are searched for faults and for more forms. By default it is 300
            for each chunk of the examples, and at most 1,500.
        as_is: Take the examples alone, with no mutation, other type or other flag.
        report: A folder in which to write a lit test for each counterexample.
        smtlib: A folder in which to write each query.
    """
    settings = settings_of(seconds, bound, smtlib)
    check_positive(programs=programs)
    configuration = configuration_of(patterns, pipeline, load, include_dirs, only, None, tool)
    chunks = [read_example(one, syntax_from) for one in listed(examples)]
    programs = programs or _PROGRAMS * min(sum(len(one.texts) for one in chunks) or 1, _MAX_CHUNKS)
    with stoppable():
        try:
            worker = tasks.worker_for(configuration)
            checked, starts, mutations = check_keeping_results(
                configuration,
                chunks,
                seed,
                0 if as_is else programs,
                jobs,
                max_findings=1 if len(worker.patterns) + len(worker.passes) == 1 else None,
                counts_examples=False,
            )
            if checked.was_interrupted:
                raise KeyboardInterrupt
            result = prove_checked(configuration, checked, starts, mutations, settings, jobs, as_is)
            if report is not None:
                write_report(CheckResult(result.counterexamples), configuration, os.fspath(report))
        finally:
            tasks.release(configuration)
    return result


def settings_of(
    seconds: float = SECONDS, bound: int = BOUND, smtlib: _Path | None = None
) -> Settings:
    check_positive(seconds=seconds)
    if not (isinstance(bound, int) and 1 <= bound <= _MAX_BOUND):
        raise UsageError(f"the bound must be from 1 to {_MAX_BOUND}, not {bound!r}")
    import_solvers()
    if smtlib is not None:
        try:
            os.makedirs(smtlib, exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot make the folder '{smtlib}': {error.strerror}") from None
    return Settings(bound, seconds, None if smtlib is None else os.path.abspath(smtlib))


def prove_checked(
    configuration: Configuration,
    checked: CheckResult,
    starts: Sequence[RunResult],
    mutations: Sequence[RunResult],
    settings: Settings,
    jobs: int | None,
    as_is: bool = False,
) -> ProofResult:
    """A finding of `check` refutes its rule, and the pass that has run it."""
    worker, result = tasks.worker_for(configuration), ProofResult()
    faults: dict[str, Finding] = {}
    for finding in checked.findings[::-1]:
        faults |= dict.fromkeys(filter(None, (finding.pattern, finding.in_pass)), finding)
    needed = [name for name, counts in checked.coverage.items() if counts.needed]
    with sandboxes_for(worker, jobs or native.usable_cpus()) as sandboxes, Progress() as progress:
        campaign = Campaign(worker, sandboxes, settings, progress)
        if not faults.keys() >= set(needed):
            campaign.collect(starts, mutations)
        for name in dict.fromkeys([*needed, *campaign.fired, *faults]):
            if name in faults:
                result.rules[name] = claims.refutation(faults[name])
                continue
            result.rules[name] = proof = campaign.prove(name, varies=not as_is)
            if not (found := proof.counterexample):
                continue
            is_stock_folder = folded_op(name) and name not in worker.rules
            if is_stock_folder and (culprit := _culprit(configuration, found)) != name:
                reason = f"its forms hold the whole pass, in which {culprit or 'a rule'} goes wrong"
                result.rules[name] = Proof("unknown", f"Not decided: {reason}.")
            else:
                found.pattern = name
                result.rules[name] = claims.refutation(_reduced(configuration, found))
    return result


def _culprit(configuration: Configuration, finding: Finding) -> str:
    """The rule that `check` blames for it."""
    case = Case(finding.before, QUICK, [finding.input])
    results = tasks.try_programs(configuration, [case], math.inf, tasks.Known()).results
    blamed = (one.blamed for one in results if isinstance(one, tasks.TaskResult))
    return next((one.finding.pattern for one in blamed if one), "")


def _reduced(configuration: Configuration, finding: Finding) -> Finding:
    (smaller,) = tasks.reduce(configuration, [Blamed(finding, None)], ()).results
    finding = smaller.finding if isinstance(smaller, Blamed) else finding
    finding.reproducer = lit_test(finding, configuration.flags())
    return finding


def prove_refinement(
    before: Example,
    after: Example,
    *,
    seconds: float = SECONDS,
    bound: int = BOUND,
    jobs: int | None = None,
    smtlib: _Path | None = None,
    syntax_from: str | None = None,
) -> ProofResult:
    """Proves or refutes that each function of `after` may take the place of that of `before`.

    Functions are paired by name, unless each side has only one. `seconds` is for each pair.
    """
    settings, configuration = settings_of(seconds, bound, smtlib), configuration_of()
    check_positive(jobs=jobs)
    sides = [read_example(one, syntax_from) for one in (before, after)]
    with stoppable():
        try:
            old, new = (_functions(configuration, one) for one in sides)
            if len(old) == len(new) == 1:
                new = dict(zip(old, new.values(), strict=True))
            if missing := [name for name in old if name not in new]:
                raise UsageError(f"'{sides[1].name}' has no function @{missing[0]}")
            worker = tasks.worker_for(configuration)
            with sandboxes_for(worker, jobs or native.usable_cpus()) as sandboxes:
                decided = sandboxes.executor.map(
                    lambda name: sandboxes.decide(Form(old[name], new[name]), name, settings), old
                )
                proofs = {
                    x: claims.proof_of([one], [], 0) for x, one in zip(old, decided, strict=True)
                }
        finally:
            tasks.release(configuration)
    for name, proof in proofs.items():
        if finding := proof.counterexample:
            finding.pattern = name
            finding.reproducer = pair_test(finding)
    return ProofResult(proofs)


def _functions(configuration: Configuration, example: Chunks) -> dict[str, str]:
    functions: dict[str, str] = {}
    for found in tasks.in_sandbox(configuration, _functions_in, [(x,) for x in example.texts]):
        if not isinstance(found, dict):
            message = str(found or "<text>: error: upstream aborts on it")
            raise ParseError(message.replace("<text>", example.name))
        if repeated := functions.keys() & found.keys():
            raise UsageError(f"'{example.name}' has two functions @{min(repeated)}")
        functions |= found
    if example.errors or not functions:
        raise UsageError(
            next(iter(example.errors), f"'{example.name}' has no function with a body")
        )
    return functions


def _functions_in(worker: Worker, send: Send, chunk: str) -> dict[str, str] | ParseError:
    with worker.in_context():
        try:
            return functions_in(chunk)
        except ParseError as error:
            return error


def pair_test(finding: Finding) -> str:
    """Lit reads nothing after `END.`; `sed` takes the file apart at the separator."""
    header = (
        "// RUN: sed -n '/^.. END/,/^.. -----/p' '%s' > '%t.before'\n"
        "// RUN: sed '1,/^.. -----/d' '%s' > '%t.after'\n"
        "// RUN: shapetools prove --before '%t.before' --after '%t.after'\n"
    )
    body = lit_test(finding, []).partition("\n")[2]
    return f"{header}{body}\n// -----\n\n{without_module(finding.after).rstrip()}\n"


def assert_proved(
    patterns: Patterns, *examples: Example, allow_bounded: bool = False, **options: Any
) -> None:
    """For a test: fails unless `prove_rewrites` proves every rule.

    Args:
        allow_bounded: The verdict "bounded" will do too.
    """
    __tracebackhide__ = True
    result = prove_rewrites(examples, patterns, **options)
    enough = ("proved", "bounded") if allow_bounded else ("proved",)
    if not result.rules or any(one.verdict not in enough for one in result.rules.values()):
        raise AssertionError(f"\n{result}")
