"""Turns a PatternSet into upstream's frozen patterns for one context."""

from collections.abc import Callable
from typing import NamedTuple

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.rewrite.decorators import Constants
from shapetools.rewrite.pass_cache import once_in_a_pass
from shapetools.rewrite.roots import op_names
from shapetools.rewrite.rules import CompiledCode, PatternSet, PdlSource, Rule
from shapetools.upstream import names as upstream
from shapetools.upstream.guards import guard_table
from shapetools.upstream.prefilters import Prefilter, ops_named_in


class RuleRecord(NamedTuple):
    """A rule as the bridge takes it, with its roots resolved in one context."""

    function: Callable[..., object]
    name: str
    origin: str
    roots: list[str] | None
    benefit: int
    is_folder: bool
    pdl: PdlSource | None
    compiled: CompiledCode | None
    only_if: Prefilter | None


class FrozenPatterns(NamedTuple):
    driver: native.Driver
    rules: list[Rule]
    """In the order in which the driver numbers them."""


def freeze(
    patterns: PatternSet, context: ir.Context, *, canonicalize: bool, fold: bool
) -> FrozenPatterns:
    ops = native.count_registered_ops(context)
    key = (patterns, context, canonicalize, fold, ops, guard_table())
    return once_in_a_pass(key, lambda: _freeze(patterns, context, canonicalize, fold))


def _freeze(
    patterns: PatternSet, context: ir.Context, canonicalize: bool, fold: bool
) -> FrozenPatterns:
    for member in patterns.conversions:
        raise UsageError(
            f"'{member.name}' is a conversion pattern, and so runs only in a conversion;"
            " a set's .rewrites leaves it out"
        )
    rules = [member for member in patterns if isinstance(member, Rule)]
    chosen = [member for member in patterns if not isinstance(member, Rule)]
    on = {member.qualified for member in chosen}
    # One side of a union cannot turn off what the other asks for by name.
    off = set(patterns._off.difference(name for member in chosen for name in member))
    records = []
    for rule in rules:
        try:
            roots = None if rule.roots is None else op_names(rule.roots, context)
            if rule.only_if is not None:
                op_names(ops_named_in(rule.only_if), context)
            off |= _replaced_by(rule, roots, context)
        except UsageError as error:
            raise rule.mistake(error) from None
        is_folder = rule.kind == "folder"
        function = _with_constants(rule.function) if is_folder else rule.function
        records.append(
            RuleRecord(
                function,
                rule.name,
                rule.origin,
                roots,
                rule.benefit,
                is_folder,
                rule.pdl,
                rule.compiled,
                rule.only_if,
            )
        )
    driver = native.Driver(context, records, canonicalize, fold, on, off, guard_table())
    _check_replaced_names(rules, driver.turned_off(), context)
    return FrozenPatterns(driver, rules)


def _replaced_by(rule: Rule, roots: list[str] | None, context: ir.Context) -> set[str]:
    if rule.replaces is True:
        ops = native.registered_ops(context) if roots is None else roots
        return set(map(upstream.folder_name, ops))
    return set(rule.replaces or ())


def _check_replaced_names(rules: list[Rule], seen: set[str], context: ir.Context) -> None:
    """Listing all of upstream's names takes 20 ms, so those that are at hand come first."""
    for rule in rules:
        names = () if isinstance(rule.replaces, bool) else rule.replaces
        ops = filter(None, map(upstream.folded_op, names))
        folded = set(map(upstream.folder_name, filter(context.is_registered_operation, ops)))
        try:
            upstream.check_names(set(names) - seen - folded)
        except UsageError as error:
            raise rule.mistake(error) from None


def _with_constants(folder: Callable[..., object]) -> Callable[[ir.OpView], object]:
    return lambda op: folder(op, Constants(op))
