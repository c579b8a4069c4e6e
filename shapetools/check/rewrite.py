"""Runs the passes on one program, and works out what each pass and rule has rewritten."""

import functools
from collections.abc import Collection

from mlir import ir

from shapetools.bridge import native
from shapetools.check.cases import RunResult
from shapetools.check.changes import changed_lines
from shapetools.check.events import Send
from shapetools.check.faults import without_numbers
from shapetools.check.own_passes import OwnPasses
from shapetools.check.programs import printed, read
from shapetools.check.recorder import Recorder
from shapetools.check.tool import ToolPasses


def rewrite(
    passes: OwnPasses | ToolPasses, text: str, before: ir.Module, send: Send, counts_passes: bool
) -> tuple[RunResult, ir.Module | None]:
    """Also gives the IR after the last pass that has succeeded, if that is to be compared."""
    recorder = Recorder()
    lines: dict[str, Collection[int]] = {}
    reasons, obstacles = {}, {}
    changed, fired = set[int](), set[str]()
    fault, after, last, rejection = None, None, text, ""
    for outcome in passes.run(text, recorder, send):
        name, after, fault, reason = outcome
        reasons[name] = without_numbers(reason) or "it changed no program"
        if after is None:
            rejection = "" if fault else f"{name}: {reason}"
            obstacles = dict.fromkeys(recorder.roots.keys() - fired, reasons[name])
            after = None if fault or last == text else read(last)
        elif (present := printed(after)) != last:
            unmatched = changed_lines(before, after)
            lines[name], last = unmatched - changed or unmatched, present
            changed |= unmatched
            fired |= recorder.roots.keys()
    if last == text and after is not None:
        after, obstacles = None, dict.fromkeys(recorder.roots, "it left the program as it was")
    if not counts_passes:
        lines, reasons = {}, {}
    lines |= {rule: _lines_of(roots) or changed for rule, roots in recorder.roots.items()}
    obstacles = dict.fromkeys(lines, "") | obstacles
    for rule in recorder.declined_at.keys() & recorder.rules.keys() - lines.keys():
        lines[rule] = native.lines_of(recorder.declined_at[rule])
    result = RunResult(
        text,
        fault,
        recorder.applied,
        python_rules=frozenset(recorder.applied).intersection(recorder.rules),
        reasons=recorder.reasons | reasons,
        obstacles=obstacles,
        lines=lines,
        converted=recorder.converted,
        rejection=rejection,
    )
    return result, after


def _lines_of(roots: list[tuple[str, ir.Location]]) -> set[int]:
    """Empty if one is a symbol or a terminator, which has no value of its own."""
    if any(name in _without_a_value(location.context) for name, location in roots):
        return set()
    return {line for _, location in roots for line in native.lines_of(location)}


@functools.cache
def _without_a_value(context: ir.Context) -> frozenset[str]:
    symbols = native.ops_with_interface(context, "SymbolOpInterface")
    return frozenset(symbols + native.ops_with_trait(context, "Terminator"))
