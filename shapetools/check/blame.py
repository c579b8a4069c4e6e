"""Finds the first step of a run that went wrong."""

import bisect
import functools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from shapetools.check.cases import Case, RunResult
from shapetools.check.changes import Changes
from shapetools.check.comparison import CAREFUL
from shapetools.check.configuration import ONLY_PATTERNS, Configuration
from shapetools.check.events import Attempt, Finished, Restarted, Started, State, Step
from shapetools.check.faults import TIMED_OUT, Fault, fault_of_crash, running_at
from shapetools.check.findings import Finding
from shapetools.check.sandbox import Crash, Sandbox, WorkerBug
from shapetools.check.tool import TOOL_SECONDS
from shapetools.check.worker import Worker
from shapetools.upstream.names import folded_op

TIMEOUT = 4.0
"""In seconds, for one small program."""
_MAX_STEPS_IN_TURN = 40
_TYPES_AND_NUMBERS = re.compile(r"'[^']*[<!][^']*'|[\w!.]*<.*>|!?[\w.]*\d+\w*|\bindex\b|'|![\w.]+")
_UNUSUAL = re.compile(r'"poison"|are one buffer|has 32 bits')
_UNUSUAL_INPUT = "an unusual input"


def limit_for(case: Case, configuration: Configuration) -> float:
    return TIMEOUT + len(case.text) / 2000 + (4 * TOOL_SECONDS if configuration.tool else 0)


def run_all(
    sandbox: Sandbox[Worker], configuration: Configuration, cases: Sequence[Case], seconds: float
) -> list[RunResult | WorkerBug]:
    """Stops after about `seconds`. A crash is a fault only if it happens while a pass runs."""
    end, limits = sandbox.seconds + seconds, [limit_for(case, configuration) for case in cases]
    if configuration.tool:
        sandbox.call(sum(limits), Worker.prefetch, [case.text for case in cases])
    results: list[RunResult | WorkerBug] = []
    outcomes = sandbox.map(limits, Worker.run, [(case,) for case in cases])
    for case, outcome in zip(cases, outcomes, strict=True):
        results.append(_crashed(sandbox, case, outcome) if isinstance(outcome, Crash) else outcome)
        if sandbox.seconds > end:
            break
    outcomes.close()
    return results


def _crashed(sandbox: Sandbox[Worker], case: Case, crash: Crash) -> RunResult:
    events = sandbox.events
    text = next((one.text for one in events[::-1] if isinstance(one, Restarted)), case.text)
    if events and isinstance(events[-1], Started):
        return RunResult(text, fault_of_crash(crash)._replace(culprit=running_at(crash)))
    fired = events[-1].fired if events and isinstance(events[-1], Finished) else ()
    problem = "ran out of time" if crash.timed_out else f"crashed: {fault_of_crash(crash).message}"
    obstacles = dict.fromkeys(fired, f"the comparison {problem}")
    return RunResult(text, reasons=dict.fromkeys(fired, ""), obstacles=obstacles)


def symptom_of(run: RunResult) -> str:
    """What is known of a fault before a rule is blamed."""
    assert run.fault is not None
    gist = _TYPES_AND_NUMBERS.sub("", run.fault.message)
    return f"{run.fault.kind} {gist} {run.fault.culprit} {sorted(run.obstacles)}"


class Blamed(NamedTuple):
    """A finding, with what tells it from other faults of its rule."""

    finding: Finding
    return_line: int | None = 0
    """None if it is not known."""
    footprint: frozenset[str] = frozenset()
    """For a wrong value, the ops that the step has removed, made and looked at."""
    lines: Sequence[int] = ()
    """Of the ops that the step has changed, as far as is known."""
    input_path: str = ""
    """The file of `--input` that it needs."""
    is_a_guess: bool = False
    """A smaller program may show that another rule of the conversion is the wrong one."""

    @property
    def key(self) -> tuple[str, str, str, int | None]:
        """Equal for messages that differ only in types and numbers."""
        one = self.finding
        gist = _TYPES_AND_NUMBERS.sub("", one.message) if one.input is None else ""
        return one.pattern, one.kind, gist, self.return_line

    @property
    def needs_unusual_input(self) -> bool:
        return _UNUSUAL_INPUT in self.footprint

    def explains(self, other: "Blamed") -> bool:
        """Whether `other` is this fault again, with more ops around it."""
        return self.key == other.key and self.footprint <= other.footprint


class Blamer:
    def __init__(self, sandbox: Sandbox[Worker], configuration: Configuration) -> None:
        self._sandbox, self._configuration = sandbox, configuration

    def blame(self, case: Case, run: RunResult, in_detail: bool = False) -> Blamed | None:
        """None if no single step is wrong, or only the driver's removal of dead code.

        Args:
            in_detail: Ask a tool for its patterns too, which takes many runs of it.
        """
        assert run.fault is not None
        self._case, self._run, fault = case._replace(text=run.text), run, run.fault
        if fault.input_path:
            inputs = [one for one in case.inputs if one.path == fault.input_path]
            self._case = Case(run.text, CAREFUL._replace(calls=0), inputs=inputs)
        elif isinstance(fault.input, list):
            self._case = Case(run.text, case.effort, [*case.calls, fault.input])
        self._limit = limit_for(case, self._configuration) + len(case.text) / 500
        self._state_at: Callable[[int], str] = functools.cache(self._read_state)
        crash = self._sandbox.call(self._limit, Worker.trace, run.text, in_detail)
        steps: list[tuple[Step, str]] = []
        last, name = Attempt("", 0), ""
        for event in self._sandbox.events:
            if isinstance(event, Started):
                last, name = Attempt("", steps[-1][0].tick if steps else 0), event.name
            elif isinstance(event, Attempt):
                last = Attempt(event.rule, event.tick or last.tick)
            elif isinstance(event, Step):
                steps.append((event, name))
        if last.tick > (steps[-1][0].tick if steps else 0):  # Folders may have run before it.
            steps.append((Step(None, last.tick), name))
        if fault.kind == "hang" and crash is None and run.applied:
            return self._blamed(fault, _looping_rule(run), name, run.text)
        if found := self._first_wrong_step(steps):
            return found
        if fault.input is not None:
            may_be_a_pattern = self._configuration.tool and not in_detail
            return self.blame(case, run, in_detail=True) if may_be_a_pattern else None
        running = running_at(crash) if crash else None
        if rule := (last.rule if running in (None, last.rule) else "") if crash else fault.culprit:
            return self._blamed(fault, rule, name, self._state_at(last.tick))
        # No pattern was running. The last one may have applied, and so have led to the fault.
        state = self._state_at(steps[-1][0].tick) if steps else run.text
        return self._blame_a_folder(state, fault, name) or self._blamed(fault, name, name, state)

    def _read_state(self, tick: int) -> str:
        if not tick and not self._configuration.tool:
            return self._case.text
        self._sandbox.call(self._limit, Worker.state_at, self._case.text, tick)
        events = self._sandbox.events
        return next((one.text for one in events if isinstance(one, State)), self._case.text)

    def _compare(self, before: str, after: str, case: Case) -> Fault | None:
        if before == after:
            return None
        limit = self._limit + case.seconds_to_compare
        fault = self._sandbox.call(limit, Worker.compare, before, after, case)
        return None if isinstance(fault, Crash) else fault

    def _first_wrong_step(self, steps: list[tuple[Step, str]]) -> Blamed | None:
        """Bisects on the inputs that have shown the fault. Then it looks at that step alone."""
        case = self._case

        def is_wrong(at: int) -> bool:
            return self._compare(case.text, self._state_at(steps[at][0].tick), case) is not None

        assert self._run.fault is not None
        if not steps or (self._run.fault.input is None and not is_wrong(len(steps) - 1)):
            return None
        first = bisect.bisect_left(range(len(steps) - 1), True, key=is_wrong)
        careful = case._replace(effort=max(case.effort, CAREFUL))
        others = sorted(range(len(steps)), key=lambda at: (abs(at - first), at))
        for at in others[:_MAX_STEPS_IN_TURN]:
            step, name = steps[at]
            before = self._state_at(steps[at - 1][0].tick) if at else case.text
            after = self._state_at(step.tick)
            if (fault := self._compare(before, after, careful)) is None:
                continue
            if step.rule:
                return self._blamed(fault, step.rule, name, before, after, step)
            if found := self._blame_unobserved(fault, name, before, after):
                return found
        return None

    def _blame_unobserved(self, fault: Fault, name: str, before: str, after: str) -> Blamed | None:
        """For a change that no pattern of a greedy driver was seen to make."""
        if converted := self._run.converted:
            # A conversion cannot be stopped half way. In a reduced program, the last op is the
            # one that was converted wrongly.
            names = self._sandbox.call(self._limit, Worker.op_names, before)
            rules = (
                [] if isinstance(names, Crash) else list(filter(None, map(converted.get, names)))
            )
            guess = self._blamed(fault, next(iter(rules), name), name, before, after)
            return guess._replace(is_a_guess=True)
        if found := self._blame_a_folder(before, fault, name):
            return found
        # An unused `assuming` is dead code to upstream's driver, whatever its witness.
        is_dead_code = after.count("shape.assuming ") < before.count("shape.assuming ")
        if is_dead_code and fault.kind == "wrong-failure":
            return None
        if self._configuration.pipeline == ONLY_PATTERNS:
            return None
        return self._blamed(fault, name, name, before, after)

    def _blame_a_folder(self, state: str, seen: Fault, name: str) -> Blamed | None:
        """Only one that the pass has run, or that crashes as the pass did."""
        if self._configuration.tool or seen.message == TIMED_OUT.message:
            return None
        crash = self._sandbox.call(self._limit, Worker.fold_each, state)
        events = self._sandbox.events
        careful = self._case._replace(effort=max(self._case.effort, CAREFUL))
        for change in [one for one in events if isinstance(one, State)][:_MAX_STEPS_IN_TURN]:
            may_have_run = change.rule in self._run.obstacles or not self._run.reasons
            if may_have_run and (fault := self._compare(state, change.text, careful)):
                return self._blamed(fault, change.rule or name, name, state, change.text)
            state = change.text
        if crash and events and isinstance(last := events[-1], Attempt | State) and last.rule:
            fault = fault_of_crash(crash)
            return self._blamed(fault, last.rule, name, state) if fault.kind == seen.kind else None
        return None

    def _blamed(
        self,
        fault: Fault,
        rule: str,
        name: str,
        before: str,
        after: str = "",
        step: Step | None = None,
    ) -> Blamed:
        line, root = (step.line, step.root) if step else (0, "")
        if fault.kind == "invalid-ir" and after and folded_op(rule):
            fault = fault._replace(kind="fold-type")
        finding = Finding(
            fault.kind,
            rule,
            fault.message,
            before,
            after,
            fault.input,
            fault.expected,
            fault.actual,
        )
        finding.in_pass = "" if self._configuration.pipeline == ONLY_PATTERNS else name
        changes = self._sandbox.call(self._limit, Worker.changes, before, after, root)
        removed, made, sources, lines = Changes() if isinstance(changes, Crash) else changes
        # What one of upstream's large rules makes varies too much to tell its faults apart.
        footprint = removed
        if rule in self._run.python_rules:
            footprint |= made | {f"after {name}" for name in sources}
        if fault.input is None:
            return Blamed(finding, line, frozenset(), lines)
        if _UNUSUAL.search(f"{fault.message} {fault.input}".replace("'", '"')):
            footprint |= {_UNUSUAL_INPUT}
        return Blamed(finding, line, footprint, lines, fault.input_path)


def _looping_rule(result: RunResult) -> str:
    """Of the rules that applied last, a Python rule is a likelier cause than one of upstream's."""
    return min(result.applied[-20:], key=lambda rule: (rule not in result.python_rules, rule))
