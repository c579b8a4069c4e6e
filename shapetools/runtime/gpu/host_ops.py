"""Lowers the gpu ops of the host.

The runtime moves each buffer to where it is used, so device memory is just another buffer. All work
of a call goes into one stream, in the order of the program, so tokens have nothing left to order.
"""

from collections.abc import Callable
from typing import Any

from mlir import ir
from mlir.dialects import arith, gpu, linalg, memref

from shapetools.ir.edits import before, ops_in, refusal, replace, retype
from shapetools.rewrite.queries import constant_int
from shapetools.runtime.extents import all_of, equal, extent, require, value_of


def _allocate(op: Any) -> None:
    # On a GPU, a kernel may count on this alignment.
    buffer = memref.alloc(op.memref.type, op.dynamicSizes, op.symbolOperands, alignment=64)
    op.memref.replace_all_uses_with(buffer)


def _copy(op: Any) -> None:
    if op.dst.type.has_rank and op.src.type.has_rank:
        axes = range(op.dst.type.rank)
        agree = all_of(equal(extent(op.src, axis), extent(op.dst, axis)) for axis in axes)
        require(op, agree, "the source and the destination differ in shape")
    memref.copy(op.src, op.dst)


def _choose_device(op: Any) -> None:
    if constant_int(op.devIndex) != 0:
        raise refusal(op, "'gpu.set_default_device' can only choose the first GPU")


def _launch_at_once(op: Any) -> None:
    sizes = [op.gridSizeX, op.gridSizeY, op.gridSizeZ, op.blockSizeX, op.blockSizeY, op.blockSizeZ]
    index = ir.IndexType.get()
    sizes = [one if one.type == index else arith.index_cast(index, one) for one in sizes]
    shared = op.dynamicSharedMemorySize
    gpu.LaunchFuncOp(op.kernel.value, sizes[:3], sizes[3:], list(op.kernelOperands), [], shared)


_LOWERINGS: dict[str, Callable[[Any], object]] = {
    "gpu.alloc": _allocate,
    "gpu.dealloc": lambda op: memref.dealloc(op.memref),
    "gpu.host_register": lambda op: None,
    "gpu.host_unregister": lambda op: None,
    "gpu.launch_func": _launch_at_once,
    "gpu.memcpy": _copy,
    "gpu.memset": lambda op: linalg.fill(op.value, outs=[op.dst]),
    "gpu.set_default_device": _choose_device,
    "gpu.wait": lambda op: None,
}
HOST_OPS = set(_LOWERINGS)


def lower_host_ops(module: ir.Operation) -> None:
    ops, token = ops_in(module, HOST_OPS), ir.Type.parse("!gpu.async.token")
    for op in ops:
        with before(op):
            _LOWERINGS[op.operation.name](op)
            # Loops and calls may pass a token on, so a value has to stand in for it.
            replace(op, [value_of(True) for _ in op.results])
    if ops:
        retype(module, lambda type: ir.IntegerType.get_signless(1) if type == token else None)
