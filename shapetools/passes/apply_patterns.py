"""`apply_patterns`: checks its options, has the JIT compile rules if asked, and runs the driver."""

from contextvars import ContextVar
from typing import Literal, get_args

from mlir import ir

from shapetools.errors import UsageError
from shapetools.ir.contexts import Op, operation_of
from shapetools.ir.foreign import on_any_module
from shapetools.rewrite.driver import NO_LIMIT, DriverConfig, run_driver
from shapetools.rewrite.pass_cache import once_in_a_pass
from shapetools.rewrite.rules import Patterns, PatternSet
from shapetools.rewrite.statistics import Statistics

RegionSimplify = Literal["disabled", "normal", "aggressive"]
_LEVELS = get_args(RegionSimplify)

native_by_default: ContextVar[bool] = ContextVar("native_by_default", default=False)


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
        RewriteError: A rule went wrong, or does not converge. That application is taken back, and
            those before it stay.
    """
    op = operation_of(target)
    rules = PatternSet(patterns)
    if region_simplify not in _LEVELS:
        raise UsageError(f"region_simplify is one of {_LEVELS}, not {region_simplify!r}")
    config = DriverConfig(
        canonicalize=bool(canonicalize),
        fold=bool(fold),
        walk=bool(walk),
        top_down=bool(top_down),
        cse_constants=bool(cse_constants),
        region_simplification=_LEVELS.index(region_simplify),
        max_iterations=_limit("max_iterations", max_iterations, least=1),
        max_rewrites=_limit("max_rewrites", max_rewrites, least=0),
    )
    if native_by_default.get() if native is None else native:
        rules = _compiled(rules)
    return run_driver(op, rules, config)


def _compiled(patterns: PatternSet) -> PatternSet:
    from shapetools.jit.cache import compile_rules  # Most runs do without it.

    return once_in_a_pass(("compiled", patterns), lambda: compile_rules(patterns))


def _limit(name: str, limit: int | None, least: int) -> int:
    if limit is None or limit == NO_LIMIT:
        return NO_LIMIT
    if not isinstance(limit, int) or limit < least:
        raise UsageError(f"{name} is None or an integer from {least}, not {limit!r}")
    return limit
