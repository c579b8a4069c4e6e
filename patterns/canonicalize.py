"""The pass `shape-canonicalize`."""

import functools
from collections.abc import Sequence
from typing import Literal

from mlir import ir

from shapetools import PatternSet, ShapetoolsError, apply_patterns, loaded_patterns, register_pass
from shapetools.patterns import (
    assuming,
    broadcast,
    casts,
    comparisons,
    concat_split,
    constraints,
    equal_extents,
    extent_queries,
    indexing,
    redundant_checks,
    shape_of,
    sizes,
)
from shapetools.pdl.precompiled import rules_in

CANONICALIZATIONS = PatternSet(
    assuming.RULES,
    broadcast.RULES,
    casts.RULES,
    comparisons.RULES,
    concat_split.RULES,
    constraints.RULES,
    extent_queries.RULES,
    shape_of.RULES,
    sizes.RULES,
    rules_in("shape_rules"),
    equal_extents.RULES,
    indexing.RULES,
    redundant_checks.RULES,
)
"""The library's rules, to be applied with `canonicalize=True`."""

FOR_OTHER_DIALECTS: dict[str, PatternSet] = {}
"""Rules that apply if the op named by the key is registered. A plug-in adds its rules on import."""


@functools.cache
def _rules_for(ops: tuple[str, ...]) -> PatternSet:
    return PatternSet(CANONICALIZATIONS, [FOR_OTHER_DIALECTS[name] for name in ops])


@register_pass("shape-canonicalize", dialects=["arith", "cf", "shape", "tensor"])
def shape_canonicalize(
    op: ir.Operation,
    *,
    top_down: bool = True,
    region_simplify: Literal["disabled", "normal", "aggressive"] = "normal",
    max_iterations: int | None = None,
    max_num_rewrites: int | None = None,
    test_convergence: bool = False,
    disable_patterns: Sequence[str] = (),
    warn: bool = True,
    costly_patterns: bool = True,
) -> None:
    """Canonicalize with the shape library, upstream's rules and the loaded patterns.

    top_down: Start with the first op, not the last
    region_simplify: How far to simplify control flow
    max_iterations: Stop after this many sweeps
    max_num_rewrites: Stop after this many applications
    test_convergence: Fail if a limit is reached
    disable_patterns: Patterns and folders to turn off
    warn: Warn of each constraint that always fails
    costly_patterns: Also run the patterns that are slow on IR with many duplicate ops
    """
    if not costly_patterns:
        costly = redundant_checks.decide_test, equal_extents.share_sizes
        disable_patterns = [*disable_patterns, *(rule.name for rule in costly)]
    if not top_down:
        # From the bottom, the driver would drop an unused region before it saw the witness.
        apply_patterns(op, assuming.keep_known_failure, fold=False, walk=True)
    rules = _rules_for(tuple(filter(op.context.is_registered_operation, FOR_OTHER_DIALECTS)))
    statistics = apply_patterns(
        op,
        (loaded_patterns().rewrites | rules).without(*disable_patterns),
        canonicalize=True,
        top_down=top_down,
        region_simplify=region_simplify,
        max_iterations=max_iterations,
        max_rewrites=max_num_rewrites,
    )
    if test_convergence and not statistics.converged:
        raise ShapetoolsError("a limit was reached before the fixed point")
    # Skip the walk if no constraint is left, as it would be a good part of the pass's time.
    proving = statistics.get("prove_constraint")
    if warn and proving and proving.tried > proving.applied:
        redundant_checks.warn_of_failures(op)
