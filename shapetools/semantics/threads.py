"""Runs the threads of a block of a GPU, which wait for each other at some ops."""

import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from shapetools.semantics.memory import Allocation, forget_accesses, in_parallel
from shapetools.semantics.ops import Op
from shapetools.semantics.values import (
    Index,
    NoSemantics,
    Undecided,
    Value,
    defined_if,
    indices_of,
    offset_of,
    spend,
)

THREAD = "the thread of a GPU that is running"
MEETINGS = {"gpu.barrier", "gpu.all_reduce", "gpu.subgroup_reduce", "gpu.shuffle"}
_Contents = dict[Allocation, tuple[Callable[[int], Value], dict[int, Value]]]


class Thread(NamedTuple):
    block_id: Index
    thread_id: Index
    grid_dim: Index
    block_dim: Index
    meet: Callable[[Op, Value], list[Value]]
    """Waits for the threads of the block, and gives the value that each has brought."""

    @property
    def global_id(self) -> Index:
        axes = zip(self.block_id, self.block_dim, self.thread_id, strict=True)
        return tuple(block * size + thread for block, size, thread in axes)

    @property
    def number(self) -> int:
        """Its place among the threads of its block."""
        return offset_of(self.thread_id[::-1], self.block_dim[::-1])


class _Waiting(Exception):
    def __init__(self, op: Op, value: Value) -> None:
        self.op, self.value = op, value


class Block:
    """Runs each thread up to the next barrier, in turn.

    The interpreter cannot suspend a thread. So it runs it again from the start, and at each earlier
    barrier gives it the memory as it was there. Without a race, the thread does the same again.

    Args:
        shared: The memory that the threads can reach, or None if the kernel has no barrier.
    """

    def __init__(self, launch: Op, shared: list[Allocation] | None) -> None:
        self._machine, self._shared = launch.machine, shared
        self._memories: list[_Contents] = []
        """At the start, and at each barrier."""
        self._brought: list[list[Value]] = []
        self._present: _Contents = {}
        self._passed = 0

    def run(self, sizes: Index, run_thread: Callable[[Index], object]) -> None:
        run_thread = functools.partial(self._with_own_effects, run_thread)
        if self._shared is None:
            return in_parallel(ids_in(sizes), run_thread)
        while True:
            self._memories.append(self._saved())
            stops: list[_Waiting | None] = []
            in_parallel(ids_in(sizes), functools.partial(self._advance, run_thread, stops))
            if len(ops := {stop and stop.op for stop in stops}) > 1:
                # All threads must reach a barrier. Only some may reach a reduction or a shuffle.
                defined_if(any(op and op.name != "gpu.barrier" for op in ops))
                raise Undecided
            if not any(stops):
                return None
            self._brought.append([stop.value for stop in stops if stop])

    def meet(self, op: Op, value: Value) -> list[Value]:
        if self._shared is None:
            raise NoSemantics(f"a {op.name} in a function that a kernel calls")
        if self._passed == len(self._brought):
            raise _Waiting(op, value)
        self._passed += 1
        is_last = self._passed == len(self._brought)
        self._restore(self._present if is_last else self._memories[self._passed])
        forget_accesses()
        return self._brought[self._passed - 1]

    def _with_own_effects(self, run_thread: Callable[[Index], object], thread: Index) -> None:
        """The external calls of a thread count once, when it has run to its end."""
        machine = self._machine
        outer, machine.effects = machine.effects, []
        try:
            run_thread(thread)
            outer += machine.effects
        finally:
            machine.effects = outer

    def _advance(
        self, run_thread: Callable[[Index], object], stops: list[_Waiting | None], thread: Index
    ) -> None:
        self._passed = 0
        if self._brought:
            self._present = self._saved()
            self._restore(self._memories[0])
        try:
            run_thread(thread)
            stops.append(None)
        except _Waiting as stop:
            stops.append(stop)

    def _allocations(self) -> list[Allocation]:
        known = (memref.allocation for memref, _ in self._machine.globals.values())
        return [*(self._shared or ()), *known]

    def _saved(self) -> _Contents:
        return {one: (one.initial, one.written.copy()) for one in self._allocations()}

    def _restore(self, contents: _Contents) -> None:
        for one in self._allocations():
            # A global that had not been fetched yet had not been written.
            one.initial, written = contents.get(one, (one.initial, {}))
            spend(len(written) // 16)
            one.written = written.copy()


def ids_in(sizes: Index) -> Iterator[Index]:
    """The first of x, y and z changes fastest."""
    return (at[::-1] for at in indices_of(sizes[::-1]))
