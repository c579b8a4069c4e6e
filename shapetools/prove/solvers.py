"""Asks bitwuzla and z3, each in a process that is killed when its time is up."""

import hashlib
import importlib.util
import math
import os
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from typing import Any, Literal, NamedTuple

from shapetools.errors import UsageError
from shapetools.prove.smtlib import WANTED, NotInThisLogic, Script, over_bit_vectors, over_integers
from shapetools.prove.terms import FALSE, Term, every
from shapetools.system.processes import end_fork, fork

_PACKAGES = "z3", "bitwuzla"
_HEAD_START = 0.04
"""In seconds. Most queries are answered by then, and need no second solver."""


class Answer(NamedTuple):
    status: Literal["sat", "unsat", "unknown"]
    values: Sequence[int] = ()
    """Of the wanted terms. A truth value is 0 or 1."""


UNKNOWN = Answer("unknown")


def has_solvers() -> bool:
    return all(map(importlib.util.find_spec, _PACKAGES))


def import_solvers() -> None:
    try:
        for name in _PACKAGES:
            importlib.import_module(name)
    except ImportError as error:
        raise UsageError(
            f"proving needs {error.name}; install the extra with: pip install 'shapetools[prove]'"
        ) from None


def _ask_z3(script: Script, count: int) -> Answer:
    import z3

    solver = z3.SimpleSolver() if script.logic.endswith("IA") else z3.Solver()
    solver.from_string(script.text)
    if (status := solver.check()) != z3.sat:
        return Answer("unsat") if status == z3.unsat else UNKNOWN
    model = solver.model()
    values = {one.name(): model[one] for one in model.decls()}
    wanted = (values[f"{WANTED}{number}"] for number in range(count))
    return Answer("sat", [x.as_signed_long() if z3.is_bv(x) else x.as_long() for x in wanted])


def _ask_bitwuzla(script: Script, count: int) -> Answer:
    import bitwuzla

    options = bitwuzla.Options()
    options.set(bitwuzla.Option.PRODUCE_MODELS, count > 0)
    parser = bitwuzla.Parser(bitwuzla.TermManager(), options)
    parser.parse(f"(set-logic {script.logic})\n{script.text}", True, False)
    solver = parser.bitwuzla()
    if (status := solver.check_sat()) != bitwuzla.Result.SAT:
        return Answer("unsat") if status == bitwuzla.Result.UNSAT else UNKNOWN
    declared = {one.symbol(): one for one in parser.get_declared_funs()}
    wanted = (solver.get_value(declared[f"{WANTED}{number}"]).value(2) for number in range(count))
    return Answer("sat", [int(bits, 2) - (int(bits[0]) << len(bits)) for bits in wanted])


class _Process:
    def __init__(self, ask: Callable[[Script, int], Answer]) -> None:
        self._ask, self._pid = ask, 0

    def send(self, script: Script, count: int, seconds: float) -> None:
        if not self._pid:
            self.pipe, child_end = Pipe()
            self._pid = fork(lambda: self._serve(child_end))
            child_end.close()
        with suppress(ConnectionError):  # `receive` finds out.
            self.pipe.send((script, count, seconds))

    def receive(self) -> Answer:
        try:
            answer: Answer = self.pipe.recv()
        except (EOFError, ConnectionError):
            self.stop()
            return UNKNOWN
        return answer

    def stop(self) -> None:
        if self._pid:
            end_fork(self._pid)
            self.pipe.close()
            self._pid = 0

    def _serve(self, pipe: Connection) -> None:
        self.pipe.close()
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        while True:
            script, count, seconds = pipe.recv()
            signal.alarm(math.ceil(seconds) + 1)  # In case the parent has died.
            answer = self._ask(script, count)
            signal.alarm(0)
            pipe.send(answer)


class Solvers:
    """Bit vectors go to bitwuzla and integers to z3, and the first answer counts.

    The processes inherit the memory limit of the sandbox that they are started in.
    """

    def __init__(self) -> None:
        self._bitwuzla, self._z3 = _Process(_ask_bitwuzla), _Process(_ask_z3)
        self._answers: dict[str, Answer] = {}
        self.folder: str | None = None
        """Where to write each query."""

    def solve(self, assertions: Sequence[Term], wanted: Sequence[Term], seconds: float) -> Answer:
        if every(assertions) is FALSE:
            return Answer("unsat")
        script = over_bit_vectors(assertions, wanted)
        if script.text not in self._answers and seconds > 0:
            answer, decided = self._race(script, assertions, wanted, seconds)
            if self.folder:
                name = f"{hashlib.sha256(decided.text.encode()).hexdigest()[:16]}.smt2"
                Path(self.folder, name).write_text(f"(set-info :status {answer.status})\n{decided}")
            if answer.status != "unknown":
                self._answers[script.text] = answer
        return self._answers.get(script.text, UNKNOWN)

    def _race(
        self, first: Script, assertions: Sequence[Term], wanted: Sequence[Term], seconds: float
    ) -> tuple[Answer, Script]:
        end, running = time.monotonic() + seconds, dict[Any, tuple[_Process, Script]]()

        def start(process: _Process, script: Script) -> None:
            process.send(script, len(wanted), seconds)
            running[process.pipe] = process, script

        def first_answer(until: float) -> tuple[Answer, Script] | None:
            while running and (ready := wait(list(running), until - time.monotonic())):
                process, script = running.pop(ready[0])
                if (answer := process.receive()).status != "unknown":
                    return answer, script
            return None

        try:
            start(self._bitwuzla, first)
            if found := first_answer(min(time.monotonic() + _HEAD_START, end)):
                return found
            try:
                start(self._z3, over_integers(assertions, wanted))
            except NotInThisLogic:
                start(self._z3, first)
            return first_answer(end) or (UNKNOWN, first)
        finally:
            for process, _ in running.values():
                process.stop()

    def stop(self) -> None:
        self._bitwuzla.stop()
        self._z3.stop()
