"""Chooses the loops that become kernels, and spreads each over a flat grid.

Upstream's mapping gives each loop an axis of the grid, but the y and z axes end at 65,535 blocks.
"""

import math

from mlir import ir
from mlir.dialects import arith, gpu, memref, scf

from shapetools.errors import ShapetoolsError
from shapetools.ir.edits import before, body_of, is_inside, ops_in, replace
from shapetools.runtime.extents import (
    add,
    at_least,
    divide_up,
    known,
    maximum,
    minimum,
    multiply,
    product,
    subtract,
    value_of,
)
from shapetools.runtime.gpu.building import delinearize
from shapetools.runtime.gpu.device_code import DEVICE_SCOPES, is_on_device
from shapetools.runtime.gpu.limits import (
    MAX_PARAMETER_BYTES,
    can_be_passed,
    obstacle_in,
    parameter_bytes,
)
from shapetools.runtime.passes.buffers import to_linalg_copy

_DEVICE_DIALECTS = {"arith", "complex", "index", "math", "scf", "ub"}
_DEVICE_OPS = {
    f"memref.{name}"
    for name in ("cast", "dim", "extract_strided_metadata", "load", "reinterpret_cast", "store")
} | {"affine.apply", "linalg.generic", "linalg.index", "linalg.yield"}
_SHAPE_SIZED = 8
"""A buffer of at most this many integers is taken to hold a shape."""


def copy_on_device(module: ir.Operation) -> None:
    for op in ops_in(module):
        if isinstance(op, memref.CopyOp):
            to_linalg_copy(op)
        elif isinstance(op, memref.AllocaOp) and not is_on_device(op):
            # The runtime can copy only the buffers that it has allocated itself.
            with before(op):
                replace(op, [memref.alloc(op.result.type, op.dynamicSizes, op.symbolOperands)])


def map_to_gpu(module: ir.Operation, threads: int, max_blocks: int) -> None:
    if not (1 <= threads <= 1024 and 1 <= max_blocks < 2**31):
        raise ShapetoolsError("a block has 1 to 1024 threads, and a grid 1 to 2^31 - 1 blocks")
    chosen = []

    def choose(op: ir.Operation) -> ir.WalkResult:
        if op.name in DEVICE_SCOPES:
            return ir.WalkResult.SKIP
        if op.name == "scf.parallel" and _suits_the_device(op.opview):
            chosen.append(op.opview)
            return ir.WalkResult.SKIP
        return ir.WalkResult.ADVANCE

    module.walk(choose, ir.WalkOrder.PRE_ORDER)
    for loop in chosen:
        with before(loop):
            _launch(loop, threads, max_blocks)
        replace(loop)


def _suits_the_device(loop: scf.ParallelOp) -> bool:
    """The computation of shapes stays on the host."""
    written = [store.memref.type for store in ops_in(loop, {"memref.store"})]
    if loop.results or all(map(holds_a_shape, written)):
        return False
    # The launch adds the count of each loop, and their product.
    return can_be_a_kernel(loop, len(loop.step) + 1)


def can_be_a_kernel(loop: ir.OpView, added_parameters: int) -> bool:
    """Checks, calls and allocations stay on the host."""
    passed = set()
    for op in ops_in(loop):
        name = op.operation.name
        if not (name in _DEVICE_OPS or name.split(".")[0] in _DEVICE_DIALECTS) or obstacle_in(op):
            return False
        passed |= {value for value in op.operands if not is_inside(value, loop)}
    types = [value.type for value in passed]
    size = parameter_bytes([*types, *[ir.IndexType.get()] * added_parameters])
    return size <= MAX_PARAMETER_BYTES and all(map(can_be_passed, types))


def holds_a_shape(type: ir.MemRefType) -> bool:
    if isinstance(type.element_type, ir.IndexType) and type.rank <= 1:
        return True
    is_small = type.has_static_shape and math.prod(type.shape) <= _SHAPE_SIZED
    return bool(is_small and type.rank <= 1 and isinstance(type.element_type, ir.IntegerType))


def _launch(loop: scf.ParallelOp, threads: int, max_blocks: int) -> None:
    starts, ends, steps = (
        [known(value) for value in part] for part in (loop.lowerBound, loop.upperBound, loop.step)
    )
    counts = [
        divide_up(maximum(end if start == 0 else subtract(end, start), 0), step)
        for start, end, step in zip(starts, ends, steps, strict=True)
    ]
    total = product(counts)
    # CUDA refuses an empty grid.
    if_any = scf.IfOp(value_of(at_least(total, 1)))
    with ir.InsertionPoint(if_any.then_block):
        one, blocks = value_of(1), value_of(minimum(divide_up(total, threads), max_blocks))
        launch = gpu.LaunchOp((blocks, one, one), (value_of(threads), one, one))
        scf.YieldOp([])

    with ir.InsertionPoint(body_of(launch)):
        block, _, _, thread, _, _, blocks, _, _, block_size, _, _ = body_of(launch).arguments
        first = arith.addi(arith.muli(block, block_size), thread)
        strided_loop = scf.ForOp(first, value_of(total), arith.muli(blocks, block_size))
        gpu.TerminatorOp()

    with ir.InsertionPoint(strided_loop.body):
        # Neighbouring threads take neighbouring elements.
        for axis, index in enumerate(delinearize(strided_loop.induction_variable, counts)):
            if (starts[axis], steps[axis]) != (0, 1):
                index = add(starts[axis], multiply(index, steps[axis]))
            body_of(loop).arguments[axis].replace_all_uses_with(index)
        end = scf.YieldOp([])
    for op in list(body_of(loop).operations)[:-1]:
        op.move_before(end)
