"""Finds the first application that went wrong, and the least program on which it does."""

import re
import time
from collections.abc import Sequence
from typing import Any

from shapetools.check.configuration import ONLY_PATTERNS
from shapetools.check.findings import Finding
from shapetools.check.refinement import Fault
from shapetools.check.sandbox import Death, Sandbox
from shapetools.check.worker import Examined

PATIENCE = 4.0
"""In seconds, for one small program."""
THOROUGH = 48
"""So many inputs, of which the usual ones are the first."""
_MOST_STATES = 200


def examine(sandbox: Sandbox, text: str, calls: int) -> Examined:
    outcome = sandbox.call(PATIENCE + len(text) / 2000, "examine", text, calls)
    if not isinstance(outcome, Death):
        return outcome  # type: ignore[no-any-return]
    is_rewriting = sandbox.notes[-1:] == [("rewriting",)]
    return Examined(_fault_of(outcome) if is_rewriting else None)


def _fault_of(death: Death) -> Fault:
    if death.timed_out:
        return Fault("hang", "it does not end")
    if found := re.search(
        r"Assertion .*|LLVM ERROR.*|UNREACHABLE.*|terminate called.*", death.crash_handler
    ):
        is_fold = "fold result type" in found[0] or "materializeConstant produced" in found[0]
        return Fault("fold-type" if is_fold else "crash", found[0])
    fatal = re.search(r"Fatal Python error: (.*)", death.crash_handler)
    return Fault("crash", fatal[1] if fatal else "the process has ended")


def identity_of(finding: Finding) -> tuple[str, str, str]:
    """Findings that differ only in types and numbers are one."""
    gist = re.sub(
        r"'[^']*[<!][^']*'|[\w!.]*<.*>|!?[\w.]*\d+\w*|\bindex\b|'|![\w.]+", "", finding.message
    )
    return finding.pattern, finding.kind, gist if finding.input is None else ""


class Blamer:
    def __init__(self, sandbox: Sandbox, pipeline: str) -> None:
        self._sandbox, self._pipeline = sandbox, pipeline

    def blame(self, text: str) -> Finding | None:
        """None if nothing goes wrong, or only by the driver's removal of dead code."""
        outcome = self._sandbox.call(PATIENCE + len(text) / 200, "examine", text, THOROUGH, True)
        notes = self._sandbox.notes
        for at, note in enumerate(notes):
            if note[0] == "instead":
                text, notes = note[1], notes[at:]
        fault = _fault_of(outcome) if isinstance(outcome, Death) else outcome.fault
        if fault is None:
            return None
        attempts = [note[1] for note in notes if note[0] == "attempt"]
        if fault.kind == "hang" and not isinstance(outcome, Death):
            recent = outcome.applied[-20:] or [outcome.last_rule]
            return _finding(fault, min(recent, key=lambda rule: (_is_upstreams(rule), rule)), text)

        found, state = self._first_wrong(text, notes, outcome)
        if found or (state != text and fault.input is not None):
            return found
        if isinstance(outcome, Death):
            rule = re.search(r"died in \w+ '([^']*)'", outcome.crash_handler)
            if rule and rule[1] not in attempts:  # It names the pass.
                return self._among_folders(state) or _finding(fault, rule[1], state)
            return _finding(fault, attempts[-1] if attempts else self._pipeline, state)
        if fault.input is not None:
            return None
        # A conversion is verified only at its end, so the last rule need not be the wrong one.
        named = re.match(r"conversion pattern '([^']*)'", fault.message)
        return _finding(fault, named[1] if named else outcome.last_rule or self._pipeline, state)

    def _first_wrong(
        self, state: str, notes: Sequence[Any], outcome: Any
    ) -> tuple[Finding | None, str]:
        """Also gives the last IR that was right."""
        states = [note[1:] for note in notes if note[0] == "state"]
        changes = [
            new
            for old, new in zip([(None, state), *states], states, strict=False)
            if old[1] != new[1]
        ]
        for rule, text in changes[:_MOST_STATES]:
            fault = self._sandbox.call(PATIENCE, "compare", state, text, THOROUGH)
            if isinstance(fault, Fault):
                if rule:
                    is_fold = fault.kind == "invalid-ir" and rule.startswith("fold<")
                    fault = fault._replace(kind="fold-type") if is_fold else fault
                    return _finding(fault, rule, state, text), state
                if found := self._unwatched(fault, state, text, outcome):
                    return found, state
            state = text
        return None, state

    def _unwatched(self, fault: Fault, before: str, after: str, outcome: Any) -> Finding | None:
        """For a change that no pattern of a greedy driver was seen to make."""
        # A conversion cannot be stopped half way. But the last op of a reduced program is wrong.
        if converted := getattr(outcome, "converted", None):
            names = self._sandbox.call(PATIENCE, "names_in", before)
            rule = next((converted[name] for name in names if name in converted), self._pipeline)
            return _finding(fault, rule, before, after)
        if found := self._among_folders(before) if getattr(outcome, "is_stock", True) else None:
            return found
        # An unused `assuming` is dead code to upstream's driver, whatever its witness.
        is_dead_code = after.count("shape.assuming ") < before.count("shape.assuming ")
        if self._pipeline == ONLY_PATTERNS or (is_dead_code and fault.kind == "wrong-failure"):
            return None
        return _finding(fault, self._pipeline, before, after)

    def _among_folders(self, state: str) -> Finding | None:
        outcome = self._sandbox.call(PATIENCE, "fold_each", state)
        notes = self._sandbox.notes
        found, state = self._first_wrong(state, notes, outcome)
        if found or not isinstance(outcome, Death) or not notes:
            return found
        return _finding(_fault_of(outcome), notes[-1][1], state)

    def reduce(self, finding: Finding, seconds: float) -> Finding:
        """The result is found again by `--as-is`, unless the given finding was not either."""
        deadline = time.monotonic() + seconds
        while finding.message != "it does not end":
            options = self._sandbox.call(PATIENCE, "smaller_than", finding.before)
            for text in () if isinstance(options, Death) else options:
                if time.monotonic() > deadline:
                    return finding
                other = self.blame(text) if examine(self._sandbox, text, THOROUGH).fault else None
                is_same = other and (other.pattern, other.kind) == (finding.pattern, finding.kind)
                if other and is_same and len(other.before) < len(finding.before):
                    finding = other
                    break
            else:
                break
        return finding


def _finding(fault: Fault, rule: str, before: str, after: str = "") -> Finding:
    return Finding(fault.kind, rule, fault.message, before, after, *fault[2:])


def _is_upstreams(rule: str) -> bool:
    return rule[:1].isupper() or "<" in rule
