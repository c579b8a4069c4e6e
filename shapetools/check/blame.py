"""Finds the first application that went wrong, and the smallest program on which it does."""

import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from shapetools.check.configuration import ONLY_PATTERNS
from shapetools.check.events import Attempt, Event, Restarted, Started, State
from shapetools.check.faults import TIMED_OUT, Fault, fault_of_crash, running_at
from shapetools.check.findings import Finding
from shapetools.check.sandbox import Crash, Sandbox
from shapetools.check.worker import RunResult, Worker
from shapetools.upstream.names import folded_op

TIMEOUT = 4.0
"""In seconds, for one small program."""
THOROUGH_CALLS = 48
"""The number of inputs for a thorough comparison. A quick comparison uses the first of them."""
_MAX_STATES = 200
_TYPES_AND_NUMBERS = re.compile(r"'[^']*[<!][^']*'|[\w!.]*<.*>|!?[\w.]*\d+\w*|\bindex\b|'|![\w.]+")


def run_once(sandbox: Sandbox[Worker], text: str, calls: int) -> RunResult:
    """A crash counts as a fault only if it happens while the pipeline runs."""
    outcome = sandbox.call(TIMEOUT + len(text) / 2000, Worker.run, text, calls)
    if not isinstance(outcome, Crash):
        return outcome
    was_rewriting = sandbox.events[-1:] == [Started()]
    return RunResult(fault_of_crash(outcome) if was_rewriting else None)


class Identity(NamedTuple):
    """Equal for findings whose messages differ only in types and numbers."""

    pattern: str
    kind: str
    gist: str


def identity_of(finding: Finding) -> Identity:
    gist = _TYPES_AND_NUMBERS.sub("", finding.message) if finding.input is None else ""
    return Identity(finding.pattern, finding.kind, gist)


class Blamer:
    def __init__(self, sandbox: Sandbox[Worker], pipeline: str) -> None:
        self._sandbox, self._pipeline = sandbox, pipeline

    def blame(self, text: str) -> Finding | None:
        """None if nothing goes wrong, or only by the driver's removal of dead code."""
        seconds = TIMEOUT + len(text) / 200
        outcome = self._sandbox.call(seconds, Worker.run, text, THOROUGH_CALLS, step_by_step=True)
        events: list[Event] = []
        for event in self._sandbox.events:
            if isinstance(event, Restarted):
                text, events = event.text, []
            else:
                events.append(event)
        result = None if isinstance(outcome, Crash) else outcome
        fault = fault_of_crash(outcome) if isinstance(outcome, Crash) else outcome.fault
        if fault is None:
            return None
        if fault.kind == "hang" and result is not None:
            return _finding(fault, _looping_rule(result), text)

        found, state = self._first_wrong_step(text, events, result)
        if found or fault.input is not None:
            return found
        if isinstance(outcome, Crash):
            attempts = [event.rule for event in events if isinstance(event, Attempt)]
            running = running_at(outcome)
            if running is not None and running not in attempts:  # It is a pass, not a rule.
                return self._blame_a_folder(state) or _finding(fault, running, state)
            return _finding(fault, attempts[-1] if attempts else self._pipeline, state)
        # A conversion is verified only at its end, so the last rule need not be the wrong one.
        rule = fault.conversion_pattern or outcome.last_rule or self._pipeline
        return _finding(fault, rule, state)

    def _first_wrong_step(
        self, state: str, events: Sequence[Event], result: RunResult | None
    ) -> tuple[Finding | None, str]:
        """Also gives the last IR that was right. `result` is None if the run has not given one."""
        for change in _changes(state, events)[:_MAX_STATES]:
            fault = self._sandbox.call(TIMEOUT, Worker.compare, state, change.text, THOROUGH_CALLS)
            if isinstance(fault, Fault):
                if change.rule:
                    if fault.kind == "invalid-ir" and folded_op(change.rule):
                        fault = fault._replace(kind="fold-type")
                    return _finding(fault, change.rule, state, change.text), state
                if found := self._blame_unobserved(fault, state, change.text, result):
                    return found, state
            state = change.text
        return None, state

    def _blame_unobserved(
        self, fault: Fault, before: str, after: str, result: RunResult | None
    ) -> Finding | None:
        """For a change that no pattern of a greedy driver was seen to make."""
        if result is not None and result.converted:
            # A conversion cannot be stopped half way. In a reduced program, the last op is the
            # one that was converted wrongly.
            names = self._sandbox.call(TIMEOUT, Worker.op_names, before)
            if isinstance(names, Crash):
                names = []
            rules = (result.converted[name] for name in names if name in result.converted)
            return _finding(fault, next(rules, self._pipeline), before, after)
        may_have_folded = result is None or result.is_stock
        if may_have_folded and (found := self._blame_a_folder(before)):
            return found
        # An unused `assuming` is dead code to upstream's driver, whatever its witness.
        is_dead_code = after.count("shape.assuming ") < before.count("shape.assuming ")
        if self._pipeline == ONLY_PATTERNS or (is_dead_code and fault.kind == "wrong-failure"):
            return None
        return _finding(fault, self._pipeline, before, after)

    def _blame_a_folder(self, state: str) -> Finding | None:
        crash = self._sandbox.call(TIMEOUT, Worker.fold_each, state)
        events = self._sandbox.events
        found, state = self._first_wrong_step(state, events, None)
        if found or crash is None or not events:
            return found
        last = events[-1]
        if isinstance(last, Attempt | State) and last.rule:
            return _finding(fault_of_crash(crash), last.rule, state)
        return None

    def reduce(self, finding: Finding, seconds: float) -> Finding:
        """If `--as-is` reproduces `finding`, it also reproduces the result."""
        deadline = time.monotonic() + seconds
        while finding.message != TIMED_OUT.message:  # Each try would wait for the timeout.
            smaller = self._reduce_once(finding, deadline)
            if smaller is None:
                break
            finding = smaller
        return finding

    def _reduce_once(self, finding: Finding, deadline: float) -> Finding | None:
        candidates = self._sandbox.call(TIMEOUT, Worker.smaller_than, finding.before)
        if isinstance(candidates, Crash):
            return None
        for text in candidates:
            if time.monotonic() > deadline:
                break
            if not run_once(self._sandbox, text, THOROUGH_CALLS).fault:
                continue
            other = self.blame(text)
            if other is None or (other.pattern, other.kind) != (finding.pattern, finding.kind):
                continue
            if len(other.before) < len(finding.before):
                return other
        return None


def _changes(text: str, events: Sequence[Event]) -> list[State]:
    """The states that differ from the one before. `text` is the IR at the start."""
    changes = []
    for event in events:
        if isinstance(event, State) and event.text != text:
            changes.append(event)
            text = event.text
    return changes


def _looping_rule(result: RunResult) -> str:
    """Of the rules that applied last, a Python rule is a likelier cause than one of upstream's."""
    recent = result.applied[-20:] or [result.last_rule]
    return min(recent, key=lambda rule: (rule not in result.python_rules, rule))


def _finding(fault: Fault, rule: str, before: str, after: str = "") -> Finding:
    return Finding(
        fault.kind, rule, fault.message, before, after, fault.input, fault.expected, fault.actual
    )
