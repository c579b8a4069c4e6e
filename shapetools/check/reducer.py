"""Makes the program of a finding smaller, for as long as it shows the same fault."""

import math
from collections.abc import Sequence

from shapetools.check.blame import Blamed, Blamer, limit_for, run_all
from shapetools.check.cases import Case, Input, RunResult
from shapetools.check.comparison import CAREFUL, QUICK
from shapetools.check.configuration import Configuration
from shapetools.check.faults import TIMED_OUT
from shapetools.check.reduction import size_of
from shapetools.check.sandbox import Sandbox, WorkerBug
from shapetools.check.worker import Worker

_SECONDS = 2.0
"""For a small program. Each 10 lines add a second, up to `_MAX_SECONDS`."""
_MAX_SECONDS = 60.0
_CANDIDATES_FOR_A_TOOL = 32


class Reducer:
    def __init__(
        self, sandbox: Sandbox[Worker], configuration: Configuration, inputs: Sequence[Input]
    ) -> None:
        self._sandbox, self._configuration, self._inputs = sandbox, configuration, inputs
        self._blamer = Blamer(sandbox, configuration)

    def reduce(self, blamed: Blamed) -> Blamed:
        """`--as-is` finds the result again in its reproducer."""
        if blamed.finding.message == TIMED_OUT.message:  # Each try would wait for the timeout.
            return blamed
        seconds = min(_SECONDS + blamed.finding.before.count("\n") / 10, _MAX_SECONDS)
        self._end = self._sandbox.seconds + seconds * (3 if self._configuration.tool else 1)
        while (smaller := self._sweep(blamed)) is not blamed:
            blamed = smaller
        # Run by itself, the step that was blamed may show the fault on a simpler input.
        case = self._case(blamed.finding.before, blamed)._replace(inputs=())
        (run,) = self._run([case])
        again = run.fault and self._blamer.blame(case, run, in_detail=True)
        return again if again and (self._configuration.tool or _is_same(again, blamed)) else blamed

    def _sweep(self, blamed: Blamed) -> Blamed:
        """After a success it goes on from the same number, since the earlier edits have failed."""
        number, count = 0, _CANDIDATES_FOR_A_TOOL if self._configuration.tool else 1
        tried = {""}
        while self._sandbox.seconds < self._end:
            text = blamed.finding.before
            limits = [limit_for(Case(text, QUICK), self._configuration)] * count
            calls = [(text, blamed.lines, number + at) for at in range(count)]
            made = list(self._sandbox.map(limits, Worker.smaller, calls))
            if made[0] is None:
                break
            if bug := next((one for one in made if isinstance(one, WorkerBug)), None):
                raise bug
            texts = sorted({one for one in made if isinstance(one, str)} - tried, key=_order)
            tried.update(texts)
            found = self._first_alike([self._case(one, blamed) for one in texts], blamed)
            if found is None:
                number += count
            elif 2 * len(found.finding.before) < len(text):
                return found
            else:
                blamed = found
        return blamed

    def _first_alike(self, cases: list[Case], blamed: Blamed) -> Blamed | None:
        size = size_of(blamed.finding.before)
        for case, run in zip(cases, self._run(cases), strict=True):
            other = run.fault and self._blamer.blame(case, run)
            if other and _is_same(other, blamed) and size_of(other.finding.before) < size:
                return other
        return None

    def _case(self, text: str, blamed: Blamed) -> Case:
        call = blamed.finding.input
        inputs = [one for one in self._inputs if one.path == blamed.input_path]
        return Case(text, CAREFUL, [] if call is None else [call], inputs)

    def _run(self, cases: list[Case]) -> list[RunResult]:
        results = run_all(self._sandbox, self._configuration, cases, math.inf) if cases else []
        if bug := next((one for one in results if isinstance(one, WorkerBug)), None):
            raise bug
        return [one for one in results if isinstance(one, RunResult)]


def _order(text: str) -> tuple[tuple[int, ...], str]:
    return size_of(text), text


def _is_same(new: Blamed, old: Blamed) -> bool:
    """It may not come to need poison or aliasing, which would be another fault."""
    is_alike = new.key == old.key or (old.is_a_guess and new.finding.kind == old.finding.kind)
    is_alike |= old.return_line is None and new.key[:-1] == old.key[:-1]
    return is_alike and (old.needs_unusual_input or not new.needs_unusual_input)
