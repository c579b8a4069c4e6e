"""Which way each rule goes on a program, by the instructions of its Python that run."""

import sys
from collections import Counter
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

from shapetools.check.events import Send
from shapetools.check.programs import op_names_in
from shapetools.check.worker import Worker
from shapetools.rewrite.rewriter import Rewriter
from shapetools.rewrite.rules import Rule
from shapetools.ship.in_python import PASS
from shapetools.translate.fingerprints import is_users

Place = tuple[str, int, int]
"""A file, a line, and the offset of an instruction."""


class Outcome(NamedTuple):
    fired: dict[str, frozenset[Place]]
    """For each rule, what has run in the attempts that did not decline."""
    declined: dict[str, dict[Place, str]]
    """For each rule, where it has declined, and why."""
    is_changed: bool
    is_inert: bool
    """Upstream's canonicalizations leave its ops alone, so a test of it shows only the rules."""


def outcome_of(worker: Worker, send: Send, text: str) -> Outcome | None:
    """None if the rules fail on it, or if upstream's folders would add to their work."""
    tracer = _Tracer([one for one in worker.patterns if isinstance(one, Rule)])
    sys.settrace(tracer.enter)
    try:
        output = worker.rewritten(send, text, f"{PASS}{{fold=false}}")
    finally:
        sys.settrace(None)
    if output is None or output != worker.rewritten(send, text, PASS):
        return None
    # It also shows whether stock MLIR survives.
    stock = worker.rewritten(send, text, "canonicalize")
    is_changed = output != worker.rewritten(send, text, f"{PASS}{{rules=false fold=false}}")
    is_inert = stock is not None and _ops_in(stock) == _ops_in(text)
    fired = {name: frozenset(places) for name, places in tracer.fired.items()}
    return Outcome(fired, tracer.declined, is_changed, is_inert)


def _ops_in(text: str) -> tuple[Counter[str], int]:
    return Counter(op_names_in(text) - {"builtin.module"}), text.count(" = ")


class _Tracer:
    def __init__(self, rules: list[Rule]) -> None:
        functions = {rule.name: rule.function for rule in rules}
        self._names = {
            one.__code__: name for name, one in functions.items() if isinstance(one, FunctionType)
        }
        self._is_users: dict[CodeType, bool] = {}
        self._attempt: FrameType | None = None
        self._places: set[Place] = set()
        self._reason: tuple[Place, str] | None = None
        self._has_edited = False
        self.fired: dict[str, set[Place]] = {}
        self.declined: dict[str, dict[Place, str]] = {}

    def enter(self, frame: FrameType, event: str, argument: object) -> Any:
        code = frame.f_code
        if self._attempt is None and code in self._names:
            self._attempt, self._places, self._reason, self._has_edited = frame, set(), None, False
        if self._attempt is None:
            return None
        if code is Rewriter.decline.__code__ and frame.f_back:
            self._reason = _place_of(frame.f_back), str(frame.f_locals["reason"])
        elif isinstance(frame.f_locals.get("self"), Rewriter) and code.co_name != "producer":
            self._has_edited = True
        if code not in self._is_users:
            self._is_users[code] = is_users(frame.f_globals.get("__name__", ""), code)
        frame.f_trace_opcodes = self._is_users[code]
        return self._step if self._is_users[code] else None

    def _step(self, frame: FrameType, event: str, result: object) -> Any:
        self._places.add(_place_of(frame))
        if event == "return" and frame is self._attempt:
            name, self._attempt = self._names[frame.f_code], None
            if result is not None or (self._has_edited and not self._reason):
                self.fired.setdefault(name, set()).update(self._places)
            else:
                place, reason = self._reason or (_place_of(frame), "")
                self.declined.setdefault(name, {}).setdefault(place, reason)
        return self._step


def _place_of(frame: FrameType) -> Place:
    return frame.f_code.co_filename, frame.f_lineno or 0, frame.f_lasti
