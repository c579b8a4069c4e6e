"""Runs upstream's greedy and walk drivers on Python rules and upstream's own."""

from contextlib import nullcontext
from typing import NamedTuple

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.ir.crash_handler import crash_handler
from shapetools.rewrite import failures
from shapetools.rewrite.frozen import freeze
from shapetools.rewrite.monitor import current_monitor
from shapetools.rewrite.pass_cache import pass_cache
from shapetools.rewrite.rewriter import Rewriter
from shapetools.rewrite.rules import PatternSet, Rule
from shapetools.rewrite.statistics import Statistics
from shapetools.upstream.names import folded_op

NO_LIMIT = -1


class DriverConfig(NamedTuple):
    """Which of upstream's rules run, and upstream's `GreedyRewriteConfig`."""

    canonicalize: bool
    fold: bool
    walk: bool
    top_down: bool
    cse_constants: bool
    region_simplification: int
    max_iterations: int
    max_rewrites: int
    fold_remarks: bool = False


def run_driver(op: ir.Operation, patterns: PatternSet, config: DriverConfig) -> Statistics:
    canonicalize, fold = config.canonicalize, config.fold
    if config.walk and (canonicalize or _has_upstream_patterns(patterns)):
        raise UsageError("upstream's patterns may erase any op, which a single walk cannot follow")
    # Upstream's rules abort on invalid IR. A pass manager has verified its input already.
    runs_upstream = fold or canonicalize or not all(isinstance(m, Rule) for m in patterns)
    if runs_upstream and pass_cache.get() is None and (problem := native.verifier_error(op)):
        raise UsageError(f"the IR to be rewritten does not verify: {problem}")
    monitor = current_monitor()
    if monitor:
        patterns = monitor.restrict(patterns)
        config = config._replace(fold_remarks=bool(monitor.fold_remarks))
    driver, rules = freeze(patterns, op.context, canonicalize=canonicalize, fold=fold)

    edits = native.GreedyEdits()
    caught: list[failures.Caught] = []
    with (
        crash_handler(),
        native.HandleWatch(op),
        monitor.watching(op, rules) if monitor else nullcontext() as observer,
    ):
        report = driver.run(
            op,
            config,
            Rewriter(edits),
            edits,
            lambda error: caught.append(failures.Caught(error, edits.failed_native)),
            observer,
        )

    statistics = Statistics(converged=report["converged"], changed=report["changed"])
    for rule in rules:
        statistics._add(rule.name, 0, 0, 0.0)
    names: dict[int, failures.Culprit] = dict(enumerate(rules))
    for count in report["counts"]:
        names.setdefault(count.rule, count.name)
        # Every op is offered to upstream's folder, whether or not it has one.
        if count.applied or not folded_op(count.name):
            statistics._add(count.name, count.tried, count.applied, count.seconds)
    if monitor:
        monitor.add(statistics)

    culprits = [names[number] for number in report["culprits"]]
    location = report["location"] or op.location
    if caught:
        raise failures.rule_failed(
            caught[0], culprits[0], report["op_name"], location, report["op_text"]
        )
    if culprits:
        raise failures.does_not_converge(culprits, report["op_name"], location)
    if report["symbol_editors"]:
        _check_symbols(op, [rules[number] for number in sorted(report["symbol_editors"])])
    return statistics


def _has_upstream_patterns(patterns: PatternSet) -> bool:
    return any(not isinstance(member, Rule) and not folded_op(member.name) for member in patterns)


def _check_symbols(op: ir.Operation, editors: list[Rule]) -> None:
    """Once at the end: the users of a symbol can be anywhere in the module."""
    problem = native.verifier_error(op)
    if problem:
        raise failures.broke_symbols(editors, op, problem)
