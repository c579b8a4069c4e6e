"""Partial, full and analysis conversion, in upstream's dialect conversion driver."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Literal, TypedDict, Unpack, get_args

from mlir import ir

from shapetools.bridge import native
from shapetools.conversion.events import ConversionEvent
from shapetools.conversion.failures import explain
from shapetools.conversion.plan import ConversionRecord, Mode, Plan
from shapetools.conversion.target import ConversionTarget
from shapetools.conversion.types import TypeConverter
from shapetools.errors import UsageError, suggestion
from shapetools.ir.contexts import Op, operation_of
from shapetools.ir.crash_handler import crash_handler
from shapetools.ir.foreign import on_any_module
from shapetools.rewrite.failures import Caught, Culprit
from shapetools.rewrite.monitor import current_monitor
from shapetools.rewrite.pass_cache import pass_cache
from shapetools.rewrite.rules import Patterns, PatternSet, Rule
from shapetools.rewrite.statistics import Statistics
from shapetools.upstream.names import folded_op

FoldingMode = Literal["never", "before_patterns", "after_patterns"]
_FOLDING_MODES = get_args(FoldingMode)


class Options(TypedDict, total=False):
    structural: bool
    allow_rollback: bool
    build_materializations: bool
    folding_mode: FoldingMode
    listener: Callable[[ConversionEvent], object] | None


@on_any_module
def apply_partial_conversion(
    op: ir.Module | Op,
    target: ConversionTarget,
    patterns: Patterns = (),
    type_converter: TypeConverter | None = None,
    **options: Unpack[Options],
) -> Statistics:
    """Converts `op` and what is inside it, in place. Only illegal ops must be converted.

    Args:
        patterns: Conversion patterns, plain patterns, folders and sets of them.
        structural: Add the patterns and legality rules for func, call, return, scf and cf.
            Default False.
        allow_rollback: Let the driver undo a pattern whose work cannot be legalized. Default True.
        build_materializations: If false, leave casts where types disagree. Default True.
        folding_mode: When to fold an op that is not legal: "before_patterns", the default,
            "after_patterns" or "never".
        listener: Is given a `ConversionEvent` for each change, once the conversion has succeeded.

    Raises:
        ConversionError: It failed, or a callback went wrong. The IR is as it was.
    """
    return _convert(Mode.PARTIAL, op, target, patterns, type_converter, options)[0]


@on_any_module
def apply_full_conversion(
    op: ir.Module | Op,
    target: ConversionTarget,
    patterns: Patterns = (),
    type_converter: TypeConverter | None = None,
    **options: Unpack[Options],
) -> Statistics:
    """As `apply_partial_conversion`, but every op must end up legal."""
    return _convert(Mode.FULL, op, target, patterns, type_converter, options)[0]


def apply_analysis_conversion(
    op: ir.Module | Op,
    target: ConversionTarget,
    patterns: Patterns = (),
    type_converter: TypeConverter | None = None,
    **options: Unpack[Options],
) -> list[ir.OpView]:
    """The ops that are legal, or that a partial conversion would legalize. It changes nothing."""
    return _convert(Mode.ANALYSIS, op, target, patterns, type_converter, options)[1]


def _convert(
    mode: Mode,
    root: ir.Module | Op,
    target: ConversionTarget,
    patterns: Patterns,
    types: TypeConverter | None,
    options: Options,
) -> tuple[Statistics, list[ir.OpView]]:
    if not isinstance(target, ConversionTarget):
        raise UsageError(f"expected a ConversionTarget, but got {type(target).__name__}")
    op, patterns = operation_of(root), PatternSet(patterns)
    monitor = current_monitor()
    enabled = monitor.restrict(patterns) if monitor else patterns
    plan = _plan(mode, op.context, target, enabled, types, options)
    # Upstream's rules abort on invalid IR. A pass manager has verified its input already.
    is_verified = pass_cache.get() is not None or native.is_being_rewritten(op)
    if not is_verified and (problem := native.verifier_error(op)):
        raise UsageError(f"the IR to be converted does not verify: {problem}")

    caught: list[Caught] = []
    with (
        crash_handler(),
        native.HandleWatch(op),
        monitor.watching_conversion(patterns, types) if monitor else nullcontext() as observer,
    ):
        report = native.convert(
            op,
            plan.record,
            plan.edits,
            lambda error: caught.append(Caught(error, plan.edits.failed_native)),
            observer,
        )

    names = [count.name for count in report["counts"]]
    rules: list[Culprit] = [*plan.callbacks, *names[len(plan.callbacks) :]]
    statistics = Statistics()
    for rule, count in zip(rules, report["counts"], strict=True):
        # Every op is offered to upstream's folder, whether or not it has one.
        if isinstance(rule, Rule) or count.applied or (count.tried and not folded_op(count.name)):
            statistics._add(count.name, count.tried, count.applied, count.seconds)
    statistics.changed = mode != Mode.ANALYSIS and not report["failure"] and statistics.applied > 0
    if monitor:
        monitor.add(statistics)
    if report["failure"]:
        raise explain(report["failure"], rules, caught[0] if caught else None)
    return statistics, report["legalizable"]


def _plan(
    mode: Mode,
    context: ir.Context,
    target: ConversionTarget,
    patterns: PatternSet,
    types: TypeConverter | None,
    options: Options,
) -> Plan:
    if not isinstance(types, TypeConverter | None):
        raise UsageError(f"expected a TypeConverter or None, but got {type(types).__name__}")
    for name in options.keys() - Options.__optional_keys__:
        hint = suggestion(name, Options.__optional_keys__)
        raise UsageError(f"a conversion has no option '{name}'{hint}")
    folding_mode = options.get("folding_mode", "before_patterns")
    if folding_mode not in _FOLDING_MODES:
        raise UsageError(f"folding_mode is one of {_FOLDING_MODES}, not {folding_mode!r}")

    record = ConversionRecord(
        mode,
        folding=_FOLDING_MODES.index(folding_mode),
        structural=bool(options.get("structural", False)),
        rollback=bool(options.get("allow_rollback", True)),
        build_materializations=bool(options.get("build_materializations", True)),
        has_converter=types is not None,
    )
    plan = Plan(record, context, types)
    plan.add_patterns(patterns)
    plan.add_target(target)
    if (listener := options.get("listener")) is not None:
        plan.add_listener(listener)
    return plan
