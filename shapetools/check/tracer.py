"""Reports each step of a pipeline, and the IR at one chosen moment."""

import sys
from types import CodeType, FrameType

from mlir import ir

from shapetools.check.events import Attempt, Send, State, Step
from shapetools.check.programs import printed
from shapetools.check.recorder import Recorder


class Tracer(Recorder):
    """Printing the IR at each step would take quadratic time. So a run only numbers its moments,
    and another run of the same program is asked for the IR at one of these ticks."""

    def __init__(self, module: ir.Module, send: Send, wanted: int | None = None) -> None:
        super().__init__()
        self._module, self._send, self._wanted = module, send, wanted
        self._tick = self._line = 0
        self._code: CodeType | None = None

    @property
    def is_done(self) -> bool:
        return self._wanted is not None and self._tick >= self._wanted

    def begin(self, rule: str, location: ir.Location, op_name: str) -> bool:
        if self.is_done and not self._converting:
            return False
        if not self._converting:
            self._advance()
        if not super().begin(rule, location, op_name):
            return False
        if self._wanted is None:
            self._send(Attempt(self._rule, 0 if self._converting else self._tick))
            function = getattr(self.rules.get(rule), "function", None)
            self._code, self._line = getattr(function, "__code__", None), 0
            sys.setprofile(self._note_return if self._code else None)
        return True

    def end(self, applied: bool, reason: str) -> None:
        sys.setprofile(None)
        count = len(self.applied)
        super().end(applied, reason)
        if len(self.applied) > count and not self._converting:
            self._step(None, self._tick)
            self._advance()
            self._step(self._rule, self._tick, self._line)

    def end_pass(self) -> None:
        sys.setprofile(None)
        self._advance()
        self._step(None, self._tick)

    def _advance(self) -> None:
        self._tick += 1
        if self._tick == self._wanted:
            self._send(State(printed(self._module, is_valid=False)))

    def _step(self, rule: str | None, tick: int, line: int = 0) -> None:
        if self._wanted is None:
            self._send(Step(rule, tick, line, self._op_name))

    def _note_return(self, frame: FrameType, event: str, value: object) -> None:
        if event == "return" and frame.f_code is self._code:
            self._line = frame.f_lineno
