"""The gpu dialect. An asynchronous op ends at once, and a race between threads is undefined."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence

from mlir import ir

from shapetools.bridge import native
from shapetools.ir.edits import ops_in
from shapetools.semantics.dialects import memref as memrefs
from shapetools.semantics.dialects.vector.reductions import combining
from shapetools.semantics.memory import Memref, in_parallel
from shapetools.semantics.ops import Op, semantics
from shapetools.semantics.scalars import ceil_divide
from shapetools.semantics.threads import MEETINGS, THREAD, Block, Thread, ids_in
from shapetools.semantics.types import Opaque, Type, element_of, filled_in, type_of
from shapetools.semantics.values import (
    POISON,
    UNKNOWN,
    Index,
    NoSemantics,
    Tensor,
    Value,
    defined_if,
    map_elements,
    spend,
)

SUBGROUP_SIZE = 32
"""It is up to the target. A subgroup has threads whose numbers follow each other."""
_TOKEN = Opaque("!gpu.async.token", 0)


def _launch(
    op: Op,
    kernel: Op,
    sizes: Sequence[Value],
    attributions: Sequence[Type],
    reachable: Sequence[Value] | None,
    run: Callable[[Thread, list[Memref]], object],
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
        block = Block(op, None if reachable is None else list(shared))

        def run_thread(thread_id: Index) -> None:
            thread = Thread(block_id, thread_id, grid_dim, block_dim, block.meet)
            op.machine.state[THREAD] = thread
            run(thread, workgroup + allocated(attributions[count:]))

        block.run(block_dim, run_thread)

    outer = op.machine.state.get(THREAD)
    in_parallel(ids_in(grid_dim), run_block)
    op.machine.state[THREAD] = outer
    return _tokens(op)


def _tokens(op: Op) -> list[Value]:
    return [_TOKEN for type in op.result_types if type.name == "!gpu.async.token"]


def _has_barrier(kernel: ir.Operation) -> bool:
    return any(True for _ in ops_in(kernel, MEETINGS))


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

    def run(thread: Thread, buffers: list[Memref]) -> None:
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


def _thread(op: Op) -> Thread:
    thread: Thread | None = op.machine.state.get(THREAD)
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


@semantics("gpu.lane_id", "gpu.subgroup_id", "gpu.subgroup_size", "gpu.num_subgroups")
def subgroup_coordinate(op: Op) -> int:
    thread = _thread(op)
    subgroup, lane = divmod(thread.number, SUBGROUP_SIZE)
    count = ceil_divide(math.prod(thread.block_dim), SUBGROUP_SIZE)
    number, extent = {
        "gpu.lane_id": (lane, SUBGROUP_SIZE),
        "gpu.subgroup_size": (SUBGROUP_SIZE, SUBGROUP_SIZE),
        "gpu.subgroup_id": (subgroup, count),
        "gpu.num_subgroups": (count, count),
    }[op.name]
    defined_if(extent <= op.get("upper_bound", extent))
    return number


def _reduced(op: Op, values: Sequence[Value]) -> Value:
    combine = combining(op, op["op"], element_of(op.type), is_unordered=True)
    return functools.reduce(functools.partial(map_elements, combine), values)


@semantics("gpu.all_reduce")
def all_reduce(op: Op, value: Value) -> Value:
    values = _thread(op).meet(op, value)
    spend(len(values))
    if op["op"] is not None:
        return _reduced(op, values)
    body = op.regions[0]
    body.is_unordered = True
    return functools.reduce(lambda total, one: body(total, one)[0], values)


def _within_subgroup(op: Op, value: Value) -> tuple[int, list[Value]]:
    """The lane of this thread, and what each lane of its subgroup has brought."""
    thread = _thread(op)
    lane = thread.number % SUBGROUP_SIZE
    return lane, thread.meet(op, value)[thread.number - lane :][:SUBGROUP_SIZE]


@semantics("gpu.subgroup_reduce")
def subgroup_reduce(op: Op, value: Value) -> Value:
    lane, values = _within_subgroup(op, value)
    size, stride = op.get("cluster_size", SUBGROUP_SIZE), op.get("cluster_stride", 1)
    first = lane - lane // stride % size * stride
    spend(size)
    return _reduced(op, values[first::stride][:size])


@semantics("gpu.shuffle")
def shuffle(op: Op, value: Value, offset: int, width: int) -> list[Value]:
    lane, brought = _within_subgroup(op, (value, int(width)))
    values, widths = zip(*brought, strict=True)
    defined_if(len(set(widths)) == 1 and width <= len(values))
    by, mode = int(offset), op["mode"]
    other = {"xor": lane ^ by, "up": lane - by, "down": lane + by, "idx": by}[mode]
    if lane >= width:
        return [UNKNOWN, 0]
    if 0 <= other < width:
        return [values[other], -1]
    # Only of these two modes do the docs say what a lane outside the width gives.
    return [POISON, 0] if mode in ("up", "down") and by >= 0 else [UNKNOWN, UNKNOWN]
