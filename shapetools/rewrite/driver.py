"""`apply_patterns`: upstream's greedy and walk drivers, on Python rules and upstream's own."""

from contextlib import nullcontext
from typing import Literal, get_args

from mlir import ir

from shapetools.bridge import native as bridge
from shapetools.errors import UsageError
from shapetools.ir.contexts import Op, operation_of
from shapetools.ir.crash_handler import last_words
from shapetools.ir.foreign import on_any_module
from shapetools.rewrite import failures
from shapetools.rewrite.frozen import compile_patterns, pass_cache
from shapetools.rewrite.monitor import current_monitor
from shapetools.rewrite.natively import by_default
from shapetools.rewrite.pattern_set import Patterns, PatternSet
from shapetools.rewrite.rewriter import Rewriter
from shapetools.rewrite.rules import Rule
from shapetools.rewrite.statistics import Statistics
from shapetools.upstream.names import folded_op

RegionSimplify = Literal["disabled", "normal", "aggressive"]
_LEVELS = get_args(RegionSimplify)
_NO_LIMIT = -1


@on_any_module
def apply_patterns(
    target: ir.Module | Op,
    patterns: Patterns = (),
    *,
    canonicalize: bool = False,
    fold: bool = True,
    top_down: bool = True,
    region_simplify: RegionSimplify = "normal",
    cse_constants: bool = True,
    max_iterations: int | None = None,
    max_rewrites: int | None = None,
    walk: bool = False,
    native: bool | None = None,
) -> Statistics:
    """Rewrites what is inside `target`, in place, until nothing applies any more.

    Args:
        patterns: Patterns, folders and sets of them.
        canonicalize: Add upstream's canonicalizations for every loaded dialect.
        fold: Add upstream's folders. Folders in `patterns` run either way.
        top_down: Start with the first op, not the last.
        region_simplify: "normal" drops dead blocks and arguments; "aggressive" merges blocks.
        cse_constants: Merge equal constants and move them to the top.
        max_iterations: Stop after this many sweeps over the IR.
        max_rewrites: Stop after this many applications.
        walk: Offer each op once, innermost first, and remove no dead ops.
        native: Compile the rules that can be translated to C++, and say which others stay in
            Python. By default only under `shapetools opt --native`.

    Raises:
        RewriteError: A rule went wrong, or never settles. That application is taken back, and
            those before it stay.
    """
    op = operation_of(target)
    patterns = PatternSet(patterns)
    if region_simplify not in _LEVELS:
        raise UsageError(f"region_simplify is one of {_LEVELS}, not {region_simplify!r}")
    if walk and (canonicalize or _has_upstream_patterns(patterns)):
        raise UsageError("upstream's patterns may erase any op, which a single walk cannot follow")
    # Upstream's rules abort on invalid IR. A pass manager has verified its input already.
    runs_upstream = fold or canonicalize or not all(isinstance(m, Rule) for m in patterns)
    if runs_upstream and pass_cache.get() is None and (problem := bridge.verifier_error(op)):
        raise UsageError(f"the IR to be rewritten does not verify: {problem}")
    monitor = current_monitor()
    if monitor:
        patterns = monitor.restrict(patterns)
    options = {
        "walk": bool(walk),
        "top_down": bool(top_down),
        "cse_constants": bool(cse_constants),
        "fold_remarks": bool(monitor and monitor.fold_remarks),
        "region_simplification": _LEVELS.index(region_simplify),
        "max_iterations": _limit("max_iterations", max_iterations, least=1),
        "max_rewrites": _limit("max_rewrites", max_rewrites, least=0),
    }
    driver, rules = compile_patterns(
        patterns,
        op.context,
        canonicalize=bool(canonicalize),
        fold=bool(fold),
        natively=bool(by_default.get() if native is None else native),
    )

    edits = bridge.GreedyEdits()
    caught: list[failures.Caught] = []
    with (
        last_words(),
        bridge.HandleWatch(op),
        monitor.watching(op, rules) if monitor else nullcontext() as observer,
    ):
        report = driver.run(
            op,
            options,
            Rewriter(edits),
            edits,
            lambda error: caught.append(failures.Caught(error, edits.failed_native)),
            observer,
        )

    statistics = Statistics(converged=report["converged"], changed=report["changed"])
    for rule in rules:
        statistics._add(rule.name, 0, 0, 0.0)
    names: dict[int, failures.Culprit] = dict(enumerate(rules))
    for number, name, tried, applied, seconds in report["counts"]:
        names.setdefault(number, name)
        # Every op is offered to upstream's folder, whether or not it has one.
        if applied or not folded_op(name):
            statistics._add(name, tried, applied, seconds)
    if monitor:
        monitor.add(statistics)

    culprits = [names[number] for number in report["culprits"]]
    location = report["location"] or op.location
    if caught:
        raise failures.rule_failed(
            caught[0], culprits[0], report["op_name"], location, report["op_text"]
        )
    if culprits:
        raise failures.never_settles(culprits, report["op_name"], location)
    if report["symbol_editors"]:
        _check_symbols(op, [rules[number] for number in sorted(report["symbol_editors"])])
    return statistics


def _has_upstream_patterns(patterns: PatternSet) -> bool:
    return any(not isinstance(member, Rule) and not folded_op(member.name) for member in patterns)


def _limit(name: str, limit: int | None, least: int) -> int:
    if limit is None or limit == _NO_LIMIT:
        return _NO_LIMIT
    if not isinstance(limit, int) or limit < least:
        raise UsageError(f"{name} is None or an integer from {least}, not {limit!r}")
    return limit


def _check_symbols(op: ir.Operation, editors: list[Rule]) -> None:
    """Once at the end: the users of a symbol can be anywhere in the module."""
    problem = bridge.verifier_error(op)
    if problem:
        raise failures.broke_symbols(editors, op, problem)
