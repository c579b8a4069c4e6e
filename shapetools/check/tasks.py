"""The functions that an executor runs. Each takes and gives plain data, and works in a sandbox."""

import os
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Generic, NamedTuple, TypeVar, TypeVarTuple

from shapetools.check import blame
from shapetools.check.blame import Blamed, Blamer, run_all, symptom_of
from shapetools.check.cases import Case, Input, RunResult
from shapetools.check.comparison import QUICK
from shapetools.check.configuration import Configuration
from shapetools.check.events import Send
from shapetools.check.mutation.mutate import Mutation
from shapetools.check.reducer import Reducer
from shapetools.check.sandbox import Crash, Sandbox, WorkerBug
from shapetools.check.worker import Worker
from shapetools.errors import ParseError

_T = TypeVar("_T")
_Ts = TypeVarTuple("_Ts")
_lock = threading.Lock()
_workers: dict[str, Worker] = {}
_idle: dict[str, list[Sandbox[Worker]]] = {}
_MAX_WORKERS = 4
_BLAME_ONE_IN = 8
"""Of the faults with a known symptom, since blaming takes several more runs."""


class TaskResult(NamedTuple):
    run: RunResult
    blamed: Blamed | None = None
    is_known: bool = False
    """It has a fault like many before it, for which no rule was blamed again."""


class Known(NamedTuple):
    """What earlier rounds have seen."""

    programs: frozenset[int] = frozenset()
    """By `key_of`."""
    symptoms: frozenset[str] = frozenset()


class Batch(NamedTuple, Generic[_T]):
    results: list[_T]
    seconds: float
    """The CPU time that it took."""
    job: str
    """Equal for batches that have run in one sandbox, and so one after the other."""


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


def _limit_to_read(text: str) -> float:
    return blame.TIMEOUT + len(text) / 1000


def _batch(sandbox: Sandbox[Worker], results: list[_T], start: float) -> Batch[_T]:
    return Batch(
        results, sandbox.seconds - start, f"{os.uname().nodename} {os.getpid()} {id(sandbox)}"
    )


def read_chunks(configuration: Configuration, chunks: Sequence[str]) -> Batch[ChunkResult]:
    with _sandbox_for(configuration) as sandbox:
        limits = [_limit_to_read(chunk) for chunk in chunks]
        outcomes = sandbox.map(limits, Worker.programs_in, [(chunk,) for chunk in chunks])
        return _batch(sandbox, list(map(_chunk_result, outcomes)), sandbox.seconds)


def _chunk_result(outcome: list[str] | ParseError | Crash | WorkerBug) -> ChunkResult:
    if isinstance(outcome, WorkerBug):
        raise outcome
    if isinstance(outcome, Crash):
        return ChunkResult([], "<text>: error: upstream aborts on it")
    return (
        ChunkResult([], str(outcome)) if isinstance(outcome, ParseError) else ChunkResult(outcome)
    )


def misfits(configuration: Configuration, programs: Sequence[str], input: Input) -> Batch[str]:
    """For each program, why the input is not one for it, or ""."""
    with _sandbox_for(configuration) as sandbox:
        limits = [_limit_to_read(text) for text in programs]
        outcomes = sandbox.map(limits, Worker.misfit, [(text, input) for text in programs])
        reasons = [one if isinstance(one, str) else "it cannot be read" for one in outcomes]
        return _batch(sandbox, reasons, sandbox.seconds)


def try_programs(
    configuration: Configuration,
    tasks: Sequence[Case | Mutation],
    seconds: float,
    known: Known,
) -> Batch[TaskResult | WorkerBug]:
    """Stops after about `seconds`. A mutation gives no result if it fails, or is `known`."""
    with _sandbox_for(configuration) as sandbox:
        start = sandbox.seconds
        mutations = [(one,) for one in tasks if isinstance(one, Mutation)]
        limits = [_limit_to_read(one.parent) for (one,) in mutations]
        # A verifier may abort on a mutated program, and that is not the fault of a rewrite.
        texts = list(sandbox.map(limits, Worker.mutate, mutations))
        cases = [one for one in tasks if isinstance(one, Case)]
        made = dict.fromkeys(text for text in texts if isinstance(text, str))
        cases += [Case(text, QUICK) for text in made if key_of(text) not in known.programs]
        results: list[TaskResult | WorkerBug] = [one for one in texts if isinstance(one, WorkerBug)]
        blamer = Blamer(sandbox, configuration)
        for case, run in zip(cases, run_all(sandbox, configuration, cases, seconds), strict=False):
            if isinstance(run, WorkerBug):  # The campaign reports it, and keeps its other results.
                results.append(run)
            elif not run.fault:
                results.append(TaskResult(run))
            elif symptom_of(run) in known.symptoms and key_of(run.text) % _BLAME_ONE_IN:
                results.append(TaskResult(run, is_known=True))
            elif sandbox.seconds < start + seconds or not any(map(_has_finding, results)):
                try:
                    results.append(TaskResult(run, blamer.blame(case, run)))
                except WorkerBug as bug:
                    results.append(bug)
        return _batch(sandbox, results, start)


def key_of(text: str) -> int:
    return zlib.crc32(text.encode())


def _has_finding(result: TaskResult | WorkerBug) -> bool:
    return isinstance(result, TaskResult) and result.blamed is not None


def reduce(
    configuration: Configuration, found: Sequence[Blamed], inputs: Sequence[Input]
) -> Batch[Blamed | WorkerBug]:
    results: list[Blamed | WorkerBug] = []
    with _sandbox_for(configuration) as sandbox:
        start = sandbox.seconds
        for blamed in found:
            try:
                results.append(Reducer(sandbox, configuration, inputs).reduce(blamed))
            except WorkerBug as bug:
                results.append(bug)
        return _batch(sandbox, results, start)


def in_sandbox(
    configuration: Configuration,
    function: Callable[[Worker, Send, str, *_Ts], _T],
    calls: Sequence[tuple[str, *_Ts]],
) -> list[_T | None]:
    """What a function of a worker gives for each program and arguments, or None for a crash."""
    with _sandbox_for(configuration) as sandbox:
        outputs = (sandbox.call(_limit_to_read(call[0]), function, *call) for call in calls)
        return [None if isinstance(output, Crash) else output for output in outputs]
