"""The functions that an executor runs. Each takes and gives plain data, and works in a sandbox."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from shapetools.check.blame import TIMEOUT, Blamer, run_once
from shapetools.check.configuration import Configuration
from shapetools.check.findings import Finding
from shapetools.check.sandbox import Crash, Sandbox, WorkerBug
from shapetools.check.worker import Worker
from shapetools.errors import ParseError

_lock = threading.Lock()
_workers: dict[str, Worker] = {}
_idle: dict[str, list[Sandbox[Worker]]] = {}
_MAX_WORKERS = 4


class Task(NamedTuple):
    """One program to try: a mutation of `parent`, or without a seed `parent` itself."""

    parent: str
    donors: Sequence[str] = ()
    """Programs that may be spliced into the parent."""
    seed: str = ""


class TaskResult(NamedTuple):
    text: str
    fired: frozenset[str]
    reasons: dict[str, str]
    """For each rule that was tried, why it last declined."""
    was_executed: bool
    is_faulty: bool
    finding: Finding | None


class ChunkResult(NamedTuple):
    programs: list[str]
    error: str | None = None
    """Why the chunk cannot be read."""


def worker_for(configuration: Configuration) -> Worker:
    with _lock:
        if configuration.key not in _workers:
            for key in list(_workers)[:-_MAX_WORKERS]:
                _release(key)
            _workers[configuration.key], _idle[configuration.key] = Worker(configuration), []
        return _workers[configuration.key]


def release(configuration: Configuration) -> None:
    with _lock:
        _release(configuration.key)


def _release(key: str) -> None:
    _workers.pop(key, None)
    for sandbox in _idle.pop(key, ()):
        sandbox.close()


@contextmanager
def _sandbox_for(configuration: Configuration) -> Iterator[Sandbox[Worker]]:
    worker = worker_for(configuration)
    with _lock:
        idle = _idle.get(configuration.key)
        sandbox = idle.pop() if idle else Sandbox(worker)
    try:
        yield sandbox
    finally:
        with _lock:
            if configuration.key in _idle:
                _idle[configuration.key].append(sandbox)
            else:
                sandbox.close()


def read_chunks(configuration: Configuration, chunks: Sequence[str]) -> list[ChunkResult]:
    with _sandbox_for(configuration) as sandbox:
        return [_read_chunk(sandbox, chunk) for chunk in chunks]


def _read_chunk(sandbox: Sandbox[Worker], chunk: str) -> ChunkResult:
    try:
        programs = sandbox.call(TIMEOUT + len(chunk) / 1000, Worker.programs_in, chunk)
    except ParseError as error:
        return ChunkResult([], str(error))
    if isinstance(programs, Crash):
        return ChunkResult([], "<text>: error: upstream aborts on it")
    return ChunkResult(programs)


def try_programs(
    configuration: Configuration, tasks: Sequence[Task], calls: int, end: float
) -> list[TaskResult | WorkerBug]:
    """Stops at the wall-clock time `end`. A task whose mutation fails gives no result."""
    results: list[TaskResult | WorkerBug] = []
    with _sandbox_for(configuration) as sandbox:
        for task in tasks:
            if time.time() > end:
                break
            try:
                text = _program_of(sandbox, task)
                if text is not None:
                    results.append(_try_program(sandbox, configuration.pipeline, text, calls))
            except WorkerBug as bug:  # The campaign reports it, and keeps its other results.
                results.append(bug)
    return results


def _try_program(sandbox: Sandbox[Worker], pipeline: str, text: str, calls: int) -> TaskResult:
    run = run_once(sandbox, text, calls)
    finding = Blamer(sandbox, pipeline).blame(text) if run.fault else None
    fired = frozenset(run.applied)
    if finding:
        fired |= {finding.pattern}
    reasons = {**dict.fromkeys(fired, ""), **run.reasons}
    return TaskResult(text, fired, reasons, run.was_executed, run.fault is not None, finding)


def _program_of(sandbox: Sandbox[Worker], task: Task) -> str | None:
    if not task.seed:
        return task.parent
    text = sandbox.call(TIMEOUT, Worker.mutate, task.parent, task.donors, task.seed)
    # A verifier may abort on a mutated program, and that is not the fault of a rewrite.
    return None if isinstance(text, Crash) or text == task.parent else text


def reduce(configuration: Configuration, finding: Finding, seconds: float) -> Finding:
    with _sandbox_for(configuration) as sandbox:
        return Blamer(sandbox, configuration.pipeline).reduce(finding, seconds)


def rewritten(
    configuration: Configuration, programs: Sequence[str], pipeline: str
) -> list[str | None]:
    """The output of another pipeline for each program, or None where that pipeline fails."""
    with _sandbox_for(configuration) as sandbox:
        outputs = (
            sandbox.call(TIMEOUT + len(text) / 1000, Worker.rewritten, text, pipeline)
            for text in programs
        )
        return [None if isinstance(output, Crash) else output for output in outputs]
