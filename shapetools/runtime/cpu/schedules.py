"""Tunes the one linalg op of a kernel, with a script in the transform dialect."""

from typing import Any

from mlir import ir
from mlir.dialects import arith, llvm

from shapetools.ir.edits import before, body_of, is_inside, ops_in, replace
from shapetools.rewrite.queries import producer
from shapetools.runtime.builders import run_script
from shapetools.runtime.cpu.broadcasts import counter_of, unswitch_broadcasts
from shapetools.runtime.generics import (
    loops_in,
    maps_of,
    plain_loops,
    reductions_of,
    static_lengths,
    yield_of,
)

_ANY = "!transform.any_op"
_TILE = 16
_SHORT = 4


def schedule(kernel: ir.OpView, may_reorder: bool) -> None:
    op: Any = ops_in(kernel, {"linalg.generic"})[0]
    _keep_extrema(op)
    if may_reorder:
        _allow_reassociation(op)
        run_script(kernel, _script_for(op))
    unswitch_broadcasts(ops_in(kernel, {"linalg.generic"})[0])


def _keep_extrema(op: Any) -> None:
    """Uses LLVM's intrinsics, since LLVM sees no reduction in the selects of arith-expand."""
    for result in yield_of(op).operands if reductions_of(op) else ():
        step = producer(result, (arith.MaximumFOp, arith.MinimumFOp))
        if step and is_inside(result, op) and isinstance(result.type, ir.F32Type | ir.F64Type):
            build = llvm.intr_maximum if isinstance(step, arith.MaximumFOp) else llvm.intr_minimum
            with before(step):
                replace(step, [build(step.lhs, step.rhs)])


def _allow_reassociation(op: Any) -> None:
    """Sets fast-math flags on the op that accumulates."""
    totals = list(body_of(op).arguments)[len(op.inputs) :]
    for total, result in zip(totals, yield_of(op).operands, strict=True):
        step = producer(result, (arith.AddFOp, arith.MulFOp))
        if not reductions_of(op) or step is None or list(step.operands).count(total) != 1:
            continue
        if len(list(total.uses)) == 1 and len(list(result.uses)) == 1:
            step.fastmath = ir.Attribute.parse("#arith.fastmath<reassoc,contract>")


def _script_for(op: Any) -> str:
    """Moves the best loop innermost. A transposition also gets tiles that stay in the cache."""
    loops, last = range(len(op.iterator_types)), _best_innermost(op)
    order = [*(loop for loop in loops if loop != last), last]
    steps = []
    if across := _read_across(op, last):
        sizes = [_TILE if loop in across else 0 for loop in loops]
        handles = ", ".join([_ANY] * (1 + len(across)))
        steps.append(
            f"%op, %loops:{len(across)} = transform.structured.tile_using_for %whole"
            f" tile_sizes {sizes} : ({_ANY}) -> ({handles})"
        )
    if order != sorted(order):
        steps.append(
            f"transform.structured.interchange {'%op' if across else '%whole'}"
            f" iterator_interchange = {order} : ({_ANY}) -> {_ANY}"
        )
    match = 'transform.structured.match ops{["linalg.generic"]} in %root'
    return "\n".join([f"%whole = {match} : ({_ANY}) -> {_ANY}", *steps]) if steps else ""


def _read_across(op: Any, innermost: int) -> set[int]:
    """The two long loops of a transposition, one of which is along each operand's last axis."""
    maps, lengths = maps_of(op), static_lengths(op)
    if reductions_of(op) or not all(one.is_permutation for one in maps):
        return set()
    across = {innermost, *(plain_loops(one)[-1] or 0 for one in maps)}
    is_long = not any(0 <= lengths[loop] <= 4 * _TILE for loop in across)
    return across if len(across) == 2 and is_long else set()


def _best_innermost(op: Any) -> int:
    """The loop with the most contiguous reads and writes."""
    lengths, maps = static_lengths(op), maps_of(op)
    # For each access, the loops that move each of its axes.
    accesses = [[loops_in(one) for one in indexing.results] for indexing in maps]
    for load in ops_in(op, {"memref.load"}):
        counters = map(counter_of, load.indices)
        accesses.append([{-1 if counter is None else counter} for counter in counters])
    units = {loop for loop, length in enumerate(lengths) if length == 1}

    def contiguity(loop: int, access: list[set[int]]) -> int:
        *outer, last = [loops for loops in access if loops - units] or [set()]
        if any(loop in loops for loops in outer):
            return -1
        return 1 if loop in last else 0

    def score(loop: int) -> tuple[bool, bool, int, int]:
        total = sum(contiguity(loop, access) for access in accesses)
        return loop not in units, not 0 <= lengths[loop] < _SHORT, total, loop

    # The iterations that go into one element of a result must stay in their order.
    written = [plain_loops(indexing) for indexing in maps[len(op.inputs) :]]
    ordered = [loop for loop in range(len(lengths)) if not all(loop in one for one in written)]
    return max((loop for loop in range(len(lengths)) if loop not in ordered[:-1]), key=score)
