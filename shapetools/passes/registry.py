"""`register_pass`: Python functions, pattern sets and pipelines in upstream's pass registry."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from types import CodeType, FunctionType
from typing import Any, NamedTuple, TypeVar

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import ShapetoolsError, UsageError, suggestion
from shapetools.ir.contexts import reference_context
from shapetools.ir.diagnostics import origin_of
from shapetools.ir.dialects import available_dialects
from shapetools.passes.apply_patterns import RegionSimplify, apply_patterns
from shapetools.passes.loader import loaded_patterns
from shapetools.passes.options import options_of
from shapetools.passes.python_pass import PythonPass
from shapetools.rewrite.rules import Patterns, PatternSet, Rule

BodyT = TypeVar("BodyT")

# Every pass is also a flag of `shapetools opt`, and LLVM aborts on two flags of one name.
_FLAG_NAMES = re.compile(
    r"[opI]|load|trace|why|only|stop-after|disable-pattern|pattern-statistics|fold-remarks"
    r"|pass-pipeline|split-input-file|output-split-marker|allow-unregistered-dialect|irdl-file"
    r"|run-reproducer|show-dialects|no-implicit-module|dump-pass-pipeline|list-passes"
    r"|list-patterns|print-shapes|syntax-from|emit-text|native"
    r"|list-guards|lift-guard|guard-stock-passes"
    r"|verify-(diagnostics|each|roundtrip|rewrites)|load-(pass|dialect)-plugin"
    r"|emit-bytecode(-version)?|elide-resource-data-from-bytecode|(log|profile)-actions-to"
    r"|log-mlir-actions-filter|(mlir|remarks?)-.*"
)


class Registered(NamedTuple):
    origin: str
    identity: object
    """The same code may register a name again, as when its file is reloaded."""
    is_pipeline: bool
    is_interactive: bool = False
    """It comes from a notebook cell or a prompt, whose file name changes with each edit."""


registered: dict[str, Registered] = {}


def register_pass(
    name: str,
    body: Callable[..., object] | Patterns | str | None = None,
    *,
    on: str | type[ir.OpView] | None = None,
    dialects: Iterable[str] | None = None,
    description: str | None = None,
) -> Callable[[BodyT], BodyT]:
    """Makes `body` a pass for pipelines and for `shapetools opt`. Without it, a decorator.

    Args:
        body: A function of the op, whose keyword parameters become the pass's options; a
            `PatternSet`; or the text of a pipeline.
        on: The kind of op that it runs on, by default any.
        dialects: Those whose ops it builds. By default every available one is loaded.
        description: For `--help`, by default the first line of the function's docstring.
    """
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z_][\w-]*", name, re.ASCII):
        raise UsageError(f'a pass needs a name such as "my-pass", not {name!r}')
    anchor = None if on is None else _check_anchor(getattr(on, "OPERATION_NAME", on))
    needed = None if dialects is None else _check_dialects(dialects)

    def register(body: Any, caller: str) -> None:
        interactive = from_a_cell or (
            isinstance(body, FunctionType) and _is_interactive(body.__code__, body.__globals__)
        )
        if isinstance(body, str):
            _claim(name, Registered(caller, _file_of(caller), True, interactive))
            text = f"{anchor}({body})" if anchor else body
            native.define_pipeline(name, description or text, text)
        elif callable(body) and not isinstance(body, Rule):
            origin = origin_of(body)
            identity = (_file_of(origin), getattr(body, "__qualname__", None))
            summary = description or (body.__doc__ or "").strip().partition("\n")[0]
            _define(PythonPass(name, origin, body), identity, summary, anchor, needed, interactive)
        else:
            patterns = PatternSet(body)
            summary = description or f"Apply {', '.join(patterns.names[:8])}"
            python_pass = PythonPass(name, caller, _applying(lambda: patterns))
            _define(python_pass, _file_of(caller), summary, anchor, needed, interactive)

    def decorate(body: BodyT) -> BodyT:
        register(body, caller)
        return body

    frame = sys._getframe(1)
    caller = f"{frame.f_code.co_filename}:{frame.f_lineno}"
    from_a_cell = _is_interactive(frame.f_code, frame.f_globals)
    if body is not None:
        register(body, caller)
    return decorate


def _define(
    python_pass: PythonPass,
    identity: object,
    description: str,
    anchor: str | None,
    dialects: list[str] | None,
    is_interactive: bool = False,
) -> None:
    name, origin = python_pass.name, python_pass.origin
    try:
        options = options_of(python_pass.function)
    except UsageError as error:
        raise UsageError(f"pass '{name}' at {origin}: {error}") from None

    def instantiate(texts: list[str]) -> Callable[[ir.Operation], bool]:
        try:
            values = {o.parameter: o.value_of(text) for o, text in zip(options, texts, strict=True)}
        except UsageError as error:
            raise UsageError(f"pass '{name}': {error}") from None
        return python_pass.instance(values)

    _claim(name, Registered(origin, identity, False, is_interactive))
    described = [(o.name, o.help, o.type_name, o.default_text) for o in options]
    native.define_pass(name, description, origin, anchor, dialects, described, instantiate)


def _claim(name: str, entry: Registered) -> None:
    earlier = registered.get(name)
    if earlier:
        taken = f"the pass '{name}' is already registered, at {earlier.origin}"
        is_edit = earlier.is_interactive and entry.is_interactive
        if not is_edit and earlier.identity != entry.identity:
            raise UsageError(taken)
        if earlier.is_pipeline != entry.is_pipeline:
            raise UsageError(
                f"{taken}; MLIR cannot turn a pass into a pipeline or back, so choose another name"
            )
    if not earlier and native.is_pass_or_pipeline(name):
        raise UsageError(f"the pass '{name}' is already registered, by upstream or a C++ plugin")
    if not earlier and is_flag_of_opt(name):
        raise UsageError(f"'{name}' cannot name a pass, as it is a flag of `shapetools opt`")
    registered[name] = entry


def is_flag_of_opt(name: str) -> bool:
    return native.is_llvm_flag(name) or _FLAG_NAMES.fullmatch(name) is not None


def _is_interactive(code: CodeType, namespace: dict[str, Any]) -> bool:
    return code.co_filename != namespace.get("__file__")


def _file_of(origin: str) -> str:
    return origin.rpartition(":")[0]


def _check_anchor(anchor: object) -> str:
    """A pass on a kind of op that does not exist would silently never run."""
    if anchor in ("builtin.module", "func.func"):
        return str(anchor)
    known = native.registered_ops(reference_context())
    if anchor not in known:
        raise UsageError(f"there is no op {anchor!r} to run on{suggestion(str(anchor), known)}")
    if anchor not in native.ops_with_trait(reference_context(), "IsolatedFromAbove"):
        raise UsageError(
            f"a pass cannot run on {anchor!r}, only on an op that is isolated from above, such as"
            " 'func.func'"
        )
    return str(anchor)


def _check_dialects(dialects: Iterable[str]) -> list[str]:
    names = [dialects] if isinstance(dialects, str) else list(dialects)
    known = available_dialects()
    for name in names:
        if name not in known:
            raise UsageError(f"there is no dialect {name!r}{suggestion(str(name), known)}")
    return names


def _applying(patterns: Callable[[], PatternSet]) -> Callable[..., None]:
    def apply(
        op: ir.Operation,
        *,
        canonicalize: bool = False,
        fold: bool = True,
        top_down: bool = True,
        region_simplify: RegionSimplify = "normal",
        cse_constants: bool = True,
        max_iterations: int | None = None,
        max_num_rewrites: int | None = None,
        test_convergence: bool = False,
        disable_patterns: Sequence[str] = (),
        walk: bool = False,
    ) -> None:
        """
        canonicalize: Add upstream's canonicalizations
        fold: Add upstream's folders
        top_down: Start with the first op, not the last
        region_simplify: How far to simplify control flow
        cse_constants: Merge equal constants
        max_iterations: Stop after this many sweeps
        max_num_rewrites: Stop after this many applications
        test_convergence: Fail if a limit is reached
        disable_patterns: Patterns and folders to turn off
        walk: Offer each op once
        """
        statistics = apply_patterns(
            op,
            patterns().without(*disable_patterns),
            canonicalize=canonicalize,
            fold=fold,
            top_down=top_down,
            region_simplify=region_simplify,
            cse_constants=cse_constants,
            max_iterations=max_iterations,
            max_rewrites=max_num_rewrites,
            walk=walk,
        )
        if test_convergence and not statistics.converged:
            raise ShapetoolsError("a limit was reached before the fixed point")

    return apply


_apply_loaded = _applying(lambda: loaded_patterns().rewrites)
_define(
    PythonPass("apply-patterns", origin_of(_apply_loaded), _apply_loaded),
    __name__,
    "Apply the patterns and folders that --load brought in",
    anchor=None,
    dialects=None,
)
