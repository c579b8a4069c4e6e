"""Runs the passes under test in this process."""

import contextlib
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from mlir import ir
from mlir.passmanager import PassManager

from shapetools.bridge import native
from shapetools.check.configuration import Configuration
from shapetools.check.events import Send, Started
from shapetools.check.faults import Fault, fault_of_error
from shapetools.check.passes import Pass, PassOutcome, passes_of
from shapetools.check.programs import read
from shapetools.check.recorder import Recorder
from shapetools.check.signatures import entry_of, restore_signature
from shapetools.check.tracer import Tracer
from shapetools.errors import PassError, RewriteError, UsageError
from shapetools.passes.pipelines import parse_pipeline, run_parsed
from shapetools.rewrite.monitor import monitored_by
from shapetools.rewrite.rules import PatternSet
from shapetools.system.scopes import assigned
from shapetools.upstream.guards import lifted_guards

_MAX_UNROLLED = 1024


class _Compiled(NamedTuple):
    name: str
    manager: PassManager


class OwnPasses:
    def __init__(self, configuration: Configuration, patterns: PatternSet) -> None:
        self._patterns, self._lifted_guards = patterns, configuration.lifted_guards
        empty = read("func.func @main() { return }")
        self._passes = [
            part for one in passes_of(configuration.pipeline) for part in _parts(one, empty)
        ]
        self.names = [one.name for one in self._passes]
        # This run only finds out which rules the passes have, so it may fail.
        recorder = Recorder()
        for one in self._passes:
            with monitored_by(recorder), contextlib.suppress(PassError, RewriteError):
                run_parsed(one.manager, empty.operation, patterns)
        self.rules = recorder.rules
        native.hook_guards(empty.context)  # It reports the folds of a stock pass.

    def prefetch(self, texts: list[str]) -> None:
        pass

    def run(self, text: str, recorder: Recorder, send: Send) -> Iterator[PassOutcome]:
        return self._run(text, read(text), recorder, send)

    def trace(self, text: str, send: Send, in_detail: bool) -> None:
        module = read(text)
        for _ in self._run(text, module, Tracer(module, send), send):
            pass

    def send_state(self, text: str, send: Send, tick: int) -> None:
        module = read(text)
        tracer = Tracer(module, send, tick)
        for _ in self._run(text, module, tracer, send):
            if tracer.is_done:
                break

    def _run(
        self, text: str, module: ir.Module, recorder: Recorder, send: Send
    ) -> Iterator[PassOutcome]:
        recorder.watch(module)
        entry = entry_of(module)
        signature = entry.type if entry else None
        for number, (name, manager) in enumerate(self._passes):
            send(Started(name))
            recorder.start_pass(name, _size_of(str(module) if number else text))
            try:
                with monitored_by(recorder), assigned(lifted_guards, self._lifted_guards):
                    run_parsed(manager, module.operation, self._patterns)
            except (PassError, RewriteError) as error:
                yield PassOutcome(
                    name, None, fault_of_error(error, module), f"it failed: {error.message}"
                )
                return
            if recorder.has_reached_limit:
                yield PassOutcome(name, None, Fault("hang", "the rewrite does not converge"))
                return
            for types in recorder.converters if "!shape." not in str(signature) else ():
                restore_signature(module, signature, types)
            recorder.end_pass()
            yield PassOutcome(name, module)


def _parts(one: Pass, module: ir.Module) -> list[_Compiled]:
    """The name of a pipeline stands for its passes, if these can be named again."""
    whole = _compiled(one, module)
    with contextlib.suppress(UsageError):
        if len(parts := passes_of(str(whole.manager))) > 1:
            return [_compiled(part, module) for part in parts]
    return [whole]


def _compiled(one: Pass, module: ir.Module) -> _Compiled:
    """A pass for another op than the module is nested, as a flag of `opt` is."""
    try:
        manager = parse_pipeline(one.pipeline, module.operation)
    except UsageError as error:
        anchor = re.search(r"restricted to '([\w.]+)'", str(error))
        if one.anchors or not anchor:
            raise
        return _compiled(one._replace(anchors=(anchor[1],)), module)
    if not one.anchors and _needs_another_op(manager):
        return _compiled(one._replace(anchors=("func.func",)), module)
    return _Compiled(one.name, manager)


def _needs_another_op(manager: PassManager) -> bool:
    """A pass for an interface, such as that of functions, says so only when it runs."""
    try:
        run_parsed(manager, read("").operation, PatternSet())
    except (PassError, RewriteError) as error:
        return "unable to schedule pass" in error.message
    return False


def _size_of(text: str) -> int:
    """The number of ops, if each is unrolled for the elements of the largest vector."""
    shapes = set(re.findall(r"vector<([\dx]+)x", text))
    elements = max((math.prod(map(int, one.split("x"))) for one in shapes), default=0)
    return text.count("\n") + min(elements, _MAX_UNROLLED)
