"""`run_pipeline`: textual pipelines in upstream's pass manager, with Python passes in them."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from types import MappingProxyType

from mlir import ir
from mlir.passmanager import PassManager

from shapetools.bridge import native
from shapetools.errors import PassError, UsageError, suggestion
from shapetools.ir.contexts import Op, operation_of, single_threaded
from shapetools.ir.crash_handler import crash_handler
from shapetools.ir.diagnostics import source_excerpt
from shapetools.ir.foreign import on_any_module
from shapetools.passes.loader import (
    load_dialects_for_patterns,
    load_plugins,
    loaded_patterns,
    providing,
)
from shapetools.passes.python_pass import failures_to
from shapetools.passes.registry import registered
from shapetools.rewrite.monitor import Monitor, current_monitor
from shapetools.rewrite.roots import check_op_exists
from shapetools.rewrite.rules import Patterns, PatternSet
from shapetools.system.scopes import assigned

_observers: ContextVar[Mapping[ir.Context, Monitor]] = ContextVar(
    "observers", default=MappingProxyType({})
)


@on_any_module
def run_pipeline(
    target: ir.Module | Op, pipeline: str, *, patterns: Patterns | None = None
) -> None:
    """Runs a pipeline such as "builtin.module(func.func(shape-canonicalize),cse)" in place.

    The outermost "builtin.module(...)" may be left out. `patterns` is what `loaded_patterns()`
    gives the passes, as `--load` does on the command line.

    Raises:
        UsageError: The pipeline is wrong. Nothing has run.
        PassError: A pass failed.
        RewriteError: A pattern or folder of a pass went wrong.
    """
    op = operation_of(target)
    if native.is_being_rewritten(op):
        raise UsageError("a pattern cannot run a pipeline on the IR that it rewrites")
    run_parsed(parse_pipeline(pipeline, op), op, patterns)


def run_parsed(manager: PassManager, op: ir.Operation, patterns: Patterns | None) -> None:
    """A manager that runs again keeps what its passes have compiled."""
    monitor = current_monitor()
    failures: list[BaseException] = []
    with ExitStack() as stack:
        stack.enter_context(crash_handler())
        stack.enter_context(native.HandleWatch(op))
        stack.enter_context(failures_to(lambda error, _: failures.append(error)))
        stack.enter_context(
            providing(loaded_patterns() if patterns is None else PatternSet(patterns))
        )
        load_dialects_for_patterns(op.context)
        if monitor or involves_python(str(manager)):
            stack.enter_context(single_threaded(op.context))
        if monitor:
            stack.enter_context(_observed(op.context, monitor))
        succeeded, messages = native.run_passes(manager, op)
        if messages or not succeeded:
            failures.append(_stock_failure(messages))
    if monitor and (blamed := monitor.take_stock_error()):
        raise blamed
    if failures:
        raise failures[0]


def involves_python(pipeline: str) -> bool:
    # A transform script can run any pass by name.
    words = re.findall(r"[\w-]+", pipeline)
    return "transform-interpreter" in words or not registered.keys().isdisjoint(words)


def explain(message: str) -> str:
    """Upstream's complaint about a pipeline, with the nearest name or the pass's definition."""
    message = message.replace("MLIR Textual PassPipeline Parser:", "pipeline:").strip()
    if unknown := re.search(r"'([^']*)' does not refer to a registered pass", message):
        return f"there is no pass '{unknown[1]}'{suggestion(unknown[1], native.pass_names())}"
    message = re.sub(r"\n+failed to add `.*", "", message)
    if (named := re.search(r"pass '([^']*)'", message)) and named[1] in registered:
        message += f"\n{registered[named[1]].origin}: note: pass '{named[1]}' is defined here"
    return message


def parse_pipeline(pipeline: str, op: ir.Operation) -> PassManager:
    """For ops like `op`. Wrong text is a UsageError."""
    if not isinstance(pipeline, str):
        raise UsageError(f"a pipeline is text, not {type(pipeline).__name__}")
    load_plugins()
    manager = PassManager(op.name, op.context)
    native.watch_passes(manager)
    try:
        manager.add(_without_anchor(pipeline.strip(), op.name))
    except ValueError as error:
        raise UsageError(explain(str(error))) from None
    # Upstream runs `func.fnc(cse)` on no op at all, and says nothing.
    anchors = set(re.findall(r"(?<=[(,])(\w+\.[\w.]+)\(", str(manager))) - {op.name, "func.func"}
    for anchor in anchors.difference(native.registered_ops(op.context) if anchors else ()):
        check_op_exists(anchor, op.context)
    return manager


def _without_anchor(pipeline: str, op_name: str) -> str:
    head, _, rest = pipeline.partition("(")
    depth = 1
    for position, character in enumerate(rest):
        depth += (character == "(") - (character == ")")
        if depth == 0:
            is_anchor = head.strip() in (op_name, "any") and position == len(rest) - 1
            return rest[:-1] if is_anchor else pipeline
    return pipeline


@contextmanager
def _observed(context: ir.Context, monitor: Monitor) -> Iterator[None]:
    """A pass may run a pipeline, after which the outer one is still to be observed."""
    outer = _observers.get()
    native.observe_stock_passes(context, monitor)
    try:
        with assigned(_observers, {**outer, context: monitor}):
            yield
    finally:
        native.observe_stock_passes(context, outer.get(context))


def _stock_failure(messages: list[tuple[ir.Location, str, str]]) -> PassError:
    if not messages:
        return PassError("a pass failed without saying why")
    (location, _, message), *others = messages
    place = native.place_of(location)
    notes = [f"{native.place_of(at)}: {kind}: {text}" for at, kind, text in others]
    return PassError(message, place, source_excerpt(place), notes)
