"""What an executor runs. A task takes and gives plain data, and does its work in a sandbox."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from shapetools.check.blame import PATIENCE, Blamer, examine
from shapetools.check.configuration import Subject
from shapetools.check.findings import Finding
from shapetools.check.sandbox import Death, Sandbox
from shapetools.check.worker import Bench
from shapetools.errors import ParseError

_lock = threading.Lock()
_benches: dict[str, Bench] = {}
_idle: dict[str, list[Sandbox]] = {}
_MOST_BENCHES = 4


class Order(NamedTuple):
    """One program to try. Without a seed, the parent as it is."""

    parent: str
    donors: Sequence[str] = ()
    seed: str = ""


class Trial(NamedTuple):
    text: str
    fired: frozenset[str]
    reasons: dict[str, str]
    was_executed: bool
    is_faulty: bool
    finding: Finding | None


def bench_for(subject: Subject) -> Bench:
    with _lock:
        if subject.key not in _benches:
            for key in list(_benches)[:-_MOST_BENCHES]:
                _release(key)
            _benches[subject.key], _idle[subject.key] = Bench(subject), []
        return _benches[subject.key]


def release(subject: Subject) -> None:
    with _lock:
        _release(subject.key)


def _release(key: str) -> None:
    _benches.pop(key, None)
    for sandbox in _idle.pop(key, ()):
        sandbox.close()


@contextmanager
def _sandbox_for(subject: Subject) -> Iterator[Sandbox]:
    bench = bench_for(subject)
    with _lock:
        idle = _idle.get(subject.key)
        sandbox = idle.pop() if idle else Sandbox(bench)
    try:
        yield sandbox
    finally:
        with _lock:
            if subject.key in _idle:
                _idle[subject.key].append(sandbox)
            else:
                sandbox.close()


def read_chunks(subject: Subject, chunks: Sequence[str]) -> list[list[str] | str]:
    """For each, its programs, or why it cannot be read."""
    results: list[list[str] | str] = []
    with _sandbox_for(subject) as sandbox:
        for chunk in chunks:
            try:
                found = sandbox.call(PATIENCE + len(chunk) / 1000, "programs_in", chunk)
            except ParseError as error:
                found = str(error)
            results.append(
                "<text>: error: upstream aborts on it" if isinstance(found, Death) else found
            )
    return results


def try_programs(subject: Subject, orders: Sequence[Order], calls: int, end: float) -> list[Trial]:
    """As many as there is time for."""
    trials = []
    with _sandbox_for(subject) as sandbox:
        for order in orders:
            if time.time() > end:
                break
            text = sandbox.call(PATIENCE, "vary", *order) if order.seed else order.parent
            # A verifier may abort on what a variation has made, and that is no rewrite's fault.
            if isinstance(text, Death) or (order.seed and text == order.parent):
                continue
            seen = examine(sandbox, text, calls)
            finding = Blamer(sandbox, subject.pipeline).blame(text) if seen.fault else None
            fired = frozenset([*seen.applied, *([finding.pattern] if finding else [])])
            reasons = dict.fromkeys(fired, "") | seen.reasons
            trials.append(Trial(text, fired, reasons, seen.was_executed, bool(seen.fault), finding))
    return trials


def reduce(subject: Subject, finding: Finding, seconds: float) -> Finding:
    with _sandbox_for(subject) as sandbox:
        return Blamer(sandbox, subject.pipeline).reduce(finding, seconds)


def rewritten(subject: Subject, programs: Sequence[str], pipeline: str) -> list[str | None]:
    """What another pipeline makes of each, or None where it fails."""
    with _sandbox_for(subject) as sandbox:
        calls = (
            sandbox.call(PATIENCE + len(text) / 1000, "rewritten", text, pipeline)
            for text in programs
        )
        return [None if isinstance(one, Death) else one for one in calls]
