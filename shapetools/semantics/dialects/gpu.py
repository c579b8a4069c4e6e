"""The gpu dialect. An asynchronous op ends at once, and a race between threads is undefined."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from mlir import ir

from shapetools.bridge import native
from shapetools.ir.edits import ops_in
from shapetools.semantics.dialects import memref as memrefs
from shapetools.semantics.memory import Allocation, Memref, forget_accesses, in_parallel
from shapetools.semantics.ops import Op, semantics
from shapetools.semantics.types import Opaque, Type, filled_in, type_of
from shapetools.semantics.values import (
    Index,
    NoSemantics,
    Tensor,
    Value,
    defined_if,
    indices_of,
    spend,
)

_THREAD = "the thread of a GPU that is running"
_TOKEN = Opaque("!gpu.async.token", 0)
_MEETINGS = {"gpu.barrier", "gpu.all_reduce"}
_Contents = dict[Allocation, tuple[Callable[[int], Value], dict[int, Value]]]


class _Thread(NamedTuple):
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


class _Waiting(Exception):
    def __init__(self, op: Op, value: Value) -> None:
        self.op, self.value = op, value


class _Block:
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
        if self._shared is None:
            return in_parallel(_ids(sizes), run_thread)
        while True:
            self._memories.append(self._saved())
            stops: list[_Waiting | None] = []
            in_parallel(_ids(sizes), functools.partial(self._advance, run_thread, stops))
            defined_if(len({stop and stop.op for stop in stops}) <= 1)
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


def _ids(sizes: Index) -> Iterator[Index]:
    """The first of x, y and z changes fastest."""
    return (at[::-1] for at in indices_of(sizes[::-1]))


def _launch(
    op: Op,
    kernel: Op,
    sizes: Sequence[Value],
    attributions: Sequence[Type],
    reachable: Sequence[Value] | None,
    run: Callable[[_Thread, list[Memref]], object],
) -> list[Value]:
    """`reachable` has the values from outside the kernel, if that has a barrier."""
    grid_dim, block_dim = tuple(map(int, sizes[:3])), tuple(map(int, sizes[3:6]))
    count = kernel.get("workgroup_attributions", 0)
    if not all(type.is_static for type in attributions):
        raise NoSemantics(f"an attribution of a dynamic shape in a {kernel.name}")

    def allocated(types: Sequence[Type]) -> list[Memref]:
        return [
            one.allocate(one.shape, op.machine.unspecified(one.element), "stack") for one in types
        ]

    def run_block(block_id: Index) -> None:
        workgroup = allocated(attributions[:count])
        values = [*(reachable or ()), *workgroup]
        shared = {one.allocation.base for one in values if isinstance(one, Memref)}
        block = _Block(op, None if reachable is None else list(shared))

        def run_thread(thread_id: Index) -> None:
            thread = _Thread(block_id, thread_id, grid_dim, block_dim, block.meet)
            op.machine.state[_THREAD] = thread
            run(thread, workgroup + allocated(attributions[count:]))

        block.run(block_dim, run_thread)

    outer = op.machine.state.get(_THREAD)
    in_parallel(_ids(grid_dim), run_block)
    op.machine.state[_THREAD] = outer
    return _tokens(op)


def _tokens(op: Op) -> list[Value]:
    return [_TOKEN for type in op.result_types if type.name == "!gpu.async.token"]


def _has_barrier(kernel: ir.Operation) -> bool:
    return any(True for _ in ops_in(kernel, _MEETINGS))


@semantics("gpu.launch")
def launch(op: Op, *operands: Value) -> list[Value]:
    assert op.source is not None
    _, *groups, _ = op.groups(operands)
    sizes, body = list(itertools.chain(*groups)), op.regions[0]
    if len(sizes) > 6:
        raise NoSemantics("a gpu.launch with clusters")
    reachable = None
    if _has_barrier(op.source):
        users = (Op(op.machine, "", [], [], source=one.operation) for one in ops_in(op.source))
        reachable = [value for user in users for value in body.operands_of(user)]

    def run(thread: _Thread, buffers: list[Memref]) -> None:
        body(*thread.block_id, *thread.thread_id, *sizes, *buffers)

    return _launch(op, op, sizes, body.argument_types[12:], reachable, run)


@semantics("gpu.launch_func")
def launch_func(op: Op, *operands: Value) -> list[Value]:
    assert op.source is not None
    _, *groups, _, arguments, _ = op.groups(operands)
    sizes, name = list(itertools.chain(*groups)), op["kernel"][1:].replace('"', "")
    if len(sizes) > 6:
        raise NoSemantics("a gpu.launch_func with clusters")
    module_name, _, function_name = name.partition("::@")
    module = native.look_up_symbol(op.source, module_name)
    if module is None or module.operation.name != "gpu.module":
        raise NoSemantics(f"@{name}")
    function = ir.SymbolTable(module.operation)[function_name].operation
    if function.name != "gpu.func":
        raise NoSemantics(f"a kernel that is a {function.name}")
    kernel = Op(op.machine, function.name, [], [], source=function)
    for key, actual in ("known_grid_size", sizes[:3]), ("known_block_size", sizes[3:]):
        defined_if(kernel.get(key, actual) == actual)
    types = list(function.regions[0].blocks[0].arguments.types)[len(arguments) :]
    return _launch(
        op,
        kernel,
        sizes,
        [type_of(type, op.machine.index_width) for type in types],
        arguments if _has_barrier(function) else None,
        lambda thread, buffers: op.machine.call(name, [*arguments, *buffers]),
    )


def _thread(op: Op) -> _Thread:
    thread: _Thread | None = op.machine.state.get(_THREAD)
    if thread is None:
        raise NoSemantics(f"a {op.name} outside a launch")
    return thread


@semantics("gpu.block_id", "gpu.thread_id", "gpu.global_id", "gpu.grid_dim", "gpu.block_dim")
def coordinate(op: Op) -> int:
    name = op.name.removeprefix("gpu.")
    number: int = getattr(_thread(op), name)["xyz".index(op["dimension"])]
    if (bound := op["upper_bound"]) is not None:
        defined_if(number < bound if name.endswith("_id") else number <= bound)
    return number


@semantics("gpu.barrier")
def barrier(op: Op) -> None:
    _thread(op).meet(op, None)


@semantics("gpu.all_reduce")
def all_reduce(op: Op, value: Value) -> Value:
    values = _thread(op).meet(op, value)
    spend(len(values))
    if (name := op["op"]) is None:
        body = op.regions[0]
        body.is_unordered = True
        return functools.reduce(lambda total, one: body(total, one)[0], values)
    if name in ("add", "mul", "and", "or", "xor"):
        name += "f" if hasattr(op.type, "precision") else "i"
    combine = op.scalar(f"arith.{name}", [op.type, op.type], op.type, is_unordered=True)
    return functools.reduce(combine, values)


@semantics("gpu.alloc")
def alloc(op: Op, *operands: Value) -> list[Value]:
    _, sizes, symbols = op.groups(operands)
    layout = symbols if "strided<" in op.type.name else ()
    return [memrefs.allocate(op, filled_in(op.type.shape, sizes), "heap", *layout), *_tokens(op)]


@semantics("gpu.dealloc")
def dealloc(op: Op, *operands: Value) -> list[Value]:
    memrefs.dealloc(op, operands[-1])
    return _tokens(op)


@semantics("gpu.memcpy")
def memcpy(op: Op, *operands: Value) -> list[Value]:
    *_, target, source = operands
    memrefs.copy(op, source, target)
    return _tokens(op)


@semantics("gpu.memset")
def memset(op: Op, *operands: Value) -> list[Value]:
    *_, target, element = operands
    target.assign(Tensor.splat(target.shape, element))
    return _tokens(op)


@semantics("gpu.wait", "gpu.host_register", "gpu.host_unregister", "gpu.set_default_device")
def nothing(op: Op, *operands: Value) -> list[Value]:
    return _tokens(op)
