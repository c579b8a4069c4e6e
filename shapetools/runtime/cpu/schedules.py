"""Tunes the one linalg op of a kernel, with a script in the transform dialect."""

from typing import Any

from mlir import ir
from mlir.dialects import arith, llvm

from shapetools.ir.edits import before, body_of, is_inside, ops_in, replace, symbol_of
from shapetools.rewrite.queries import producer
from shapetools.runtime.builders import run_script
from shapetools.runtime.cpu.broadcasts import counter_of, unswitch_broadcasts
from shapetools.runtime.cpu.contractions import Contraction, contraction_of
from shapetools.runtime.cpu.threads import view_of
from shapetools.runtime.extents import extent
from shapetools.runtime.generics import (
    loops_in,
    maps_of,
    plain_loops,
    reductions_of,
    static_lengths,
    yield_of,
)

_ANY, _FOR = "!transform.any_op", '!transform.op<"scf.for">'
_TILE_BYTES = 64
_ACCUMULATOR_BYTES = 256
"""Eight registers of AVX2, which keep two FMA units of latency 4 busy."""
_SHORT = 4


def schedule(kernel: ir.OpView, may_reorder: bool) -> None:
    op: Any = ops_in(kernel, {"linalg.generic"})[0]
    _keep_extrema(op)
    if may_reorder:
        _allow_reassociation(op)
        found = contraction_of(op)
        if found and _has_adjacent_columns(op, found):
            _make_static(op)
            tile_name = symbol_of(kernel).replace("loops_kernel", "tile")
            run_script(kernel, _in_registers(op, found, tile_name))
            return
        last = _best_innermost(op)
        run_script(kernel, _moving_last("%root", last, len(op.iterator_types)))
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
    """Sets fast-math flags on the op that accumulates, and on a product that can join an FMA."""
    totals = list(body_of(op).arguments)[len(op.inputs) :]
    for total, result in zip(totals, yield_of(op).operands, strict=True):
        step = producer(result, (arith.AddFOp, arith.MulFOp))
        if not reductions_of(op) or step is None or list(step.operands).count(total) != 1:
            continue
        if len(list(total.uses)) == 1 and len(list(result.uses)) == 1:
            step.fastmath = ir.Attribute.parse("#arith.fastmath<reassoc,contract>")
            for operand in step.operands if contraction_of(op) else ():
                if product := producer(operand, arith.MulFOp):
                    product.fastmath = ir.Attribute.parse("#arith.fastmath<contract>")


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


def _has_adjacent_columns(op: Any, found: Contraction) -> bool:
    buffers = (op.operands[found.right], op.operands[2])
    return plain_loops(maps_of(op)[found.right])[-1] == found.column and all(
        buffer.type.get_strides_and_offset()[0][-1] == 1 for buffer in buffers
    )


def _make_static(op: Any) -> None:
    """Gives every operand the static lengths that any operand has, since tiling asks the first.

    It uses subviews. A cast would fold back into the op if the op is a single tile.
    """
    lengths = static_lengths(op)
    for position, indexing in enumerate(maps_of(op)):
        type, loops = op.operands[position].type, plain_loops(indexing)
        shape = [lengths[loop or 0] for loop in loops]
        if shape != type.shape:
            buffer = op.operands[position]
            with before(op):
                sizes = [size if size >= 0 else extent(buffer, at) for at, size in enumerate(shape)]
                op.operands[position] = view_of(buffer, [0] * type.rank, sizes)


def _generic_in(name: str, parent: str, type: str = _ANY) -> str:
    match = 'transform.structured.match ops{["linalg.generic"]}'
    return f"{name} = {match} in {parent} : ({type}) -> {_ANY}\n"


def _moving_last(parent: str, loop: int, count: int, type: str = _ANY) -> str:
    order = [*(other for other in range(count) if other != loop), loop]
    if loop == count - 1:
        return ""
    return _generic_in(f"{parent}_op", parent, type) + (
        f"transform.structured.interchange {parent}_op iterator_interchange = {order}"
        f" : ({_ANY}) -> {_ANY}\n"
    )


def _tiling(source: str, name: str, sizes: list[int]) -> str:
    """Script text that defines `name` as the tiled op, and `<name>_loops` as its loops."""
    count = len(sizes) - sizes.count(0)
    return (
        f"{name}, {name}_loops:{count} = transform.structured.tile_using_for {source}"
        f" tile_sizes {sizes} : ({_ANY}) -> ({', '.join([_ANY] + [_FOR] * count)})\n"
    )


def _in_registers(op: Any, found: Contraction, tile_name: str) -> str:
    """A script that accumulates each full tile in vector registers. Partial tiles use loops."""
    lengths, sums = static_lengths(op), reductions_of(op)
    loops, item = range(len(lengths)), op.operands[2].type.element_type.width // 8
    columns = _TILE_BYTES // item
    if 0 <= lengths[found.column] < columns:
        columns = lengths[found.column]
    rows = _ACCUMULATOR_BYTES // max(columns * item, _TILE_BYTES // 2)
    rows = min(rows, lengths[found.row]) if lengths[found.row] >= 0 else rows

    script, current = _generic_in("%whole", "%root"), "%whole"
    outer = [int(loop not in (*sums, found.row, found.column)) for loop in loops]
    if any(outer):
        script, current = script + _tiling(current, "%matrix", outer), "%matrix"
    for name, loop, size in (("%rows", found.row, rows), ("%columns", found.column, columns)):
        script += _tiling(current, name, [size if other == loop else 0 for other in loops])
        current = name
        if lengths[loop] < 0 or lengths[loop] % size:
            current = f"{name}_tile"
            script += (
                f"{name}_full, {name}_edge = transform.loop.peel {name}_loops"
                f" : ({_FOR}) -> ({_FOR}, {_FOR})\n"
                + _moving_last(f"{name}_edge", found.column, len(loops), _FOR)
                + _generic_in(current, f"{name}_full", _FOR)
            )
    script += f"transform.apply_patterns to %root {{ {_CANONICALIZE} }} : {_ANY}\n"
    script += _tiling(current, "%step", [int(loop in sums) for loop in loops])
    # Upstream hoists transfers only on a buffer of which there is no view.
    script += (
        f'%tile, %call = transform.loop.outline %step_loops#0 {{func_name = "{tile_name}"}}'
        f" : ({_FOR}) -> ({_ANY}, {_ANY})\n"
    )
    return script + _VECTORIZE


_CANONICALIZE = "transform.apply_patterns.canonicalization"
_VECTORIZE = f"""
    {_generic_in("%product", "%tile")}
    transform.structured.vectorize %product : {_ANY}
    transform.apply_patterns to %tile {{
      transform.apply_patterns.vector.reduction_to_contract
      transform.apply_patterns.vector.transfer_permutation_patterns
      transform.apply_patterns.memref.fold_memref_alias_ops
      {_CANONICALIZE}
    }} : {_ANY}
    transform.apply_cse to %tile : {_ANY}
    %hoisted = transform.structured.hoist_redundant_vector_transfers %tile : ({_ANY}) -> {_ANY}
    transform.apply_patterns to %hoisted {{
      transform.apply_patterns.vector.cast_away_vector_leading_one_dim
      transform.apply_patterns.vector.lower_contraction lowering_strategy = outerproduct
      transform.apply_patterns.vector.lower_outerproduct
      transform.apply_patterns.vector.transfer_to_scf max_transfer_rank = 1 full_unroll = true
      {_CANONICALIZE}
    }} : {_ANY}
"""
