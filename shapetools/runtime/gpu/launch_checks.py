"""Checks each of the user's launches against CUDA's limits, so that a failure has a place."""

from typing import Any

from mlir import ir
from mlir.dialects import arith

from shapetools.ir.edits import before, ops_in, refusal
from shapetools.runtime.extents import (
    Condition,
    Index,
    all_of,
    equal,
    is_within,
    known,
    product,
    require,
)
from shapetools.runtime.gpu.chips import workgroup_bytes_of
from shapetools.runtime.gpu.device_code import is_workgroup, kernel_of
from shapetools.runtime.gpu.limits import MAX_BLOCK_SIZE, static_workgroup_bytes

_MAX_GRID = 2**31 - 1, 65535, 65535
_MAX_BLOCK = MAX_BLOCK_SIZE, MAX_BLOCK_SIZE, 64


def check_launches(module: ir.Operation, chip: str) -> None:
    for launch in ops_in(module, {"gpu.launch_func"}):
        if any(is_workgroup(value.type) for value in launch.kernelOperands):
            raise refusal(launch, "a launch cannot pass workgroup memory from the host to a kernel")
        with before(launch):
            _check_sizes(launch, kernel_of(launch))
            _check_shared_memory(launch, kernel_of(launch), chip)


def _require(launch: ir.OpView, condition: Condition, message: str) -> None:
    if condition is False:
        raise refusal(launch, f"'{launch.operation.name}': {message}")
    require(launch, condition, message)


def _check_sizes(launch: Any, kernel: ir.OpView) -> None:
    grid = [known(size) for size in (launch.gridSizeX, launch.gridSizeY, launch.gridSizeZ)]
    block = [known(size) for size in (launch.blockSizeX, launch.blockSizeY, launch.blockSizeZ)]
    for what, sizes, limits in (("grid", grid, _MAX_GRID), ("block", block, _MAX_BLOCK)):
        for axis, size, limit in zip("xyz", sizes, limits, strict=True):
            message = f"the size of a {what} along {axis} must be from 0 to {limit}"
            _require(launch, is_within(size, limit + 1), message)
        if (name := f"known_{what}_size") in kernel.attributes:
            promised = list(kernel.attributes[name])
            agree = all_of(map(equal, sizes, promised))
            _require(launch, agree, f"the {what} is not the kernel's {name}, {promised}")
    message = f"a block has at most {MAX_BLOCK_SIZE} threads"
    _require(launch, is_within(product(block), MAX_BLOCK_SIZE + 1), message)


def _check_shared_memory(launch: Any, kernel: ir.OpView, chip: str) -> None:
    if launch.dynamicSharedMemorySize is None:
        return
    size: Index = known(launch.dynamicSharedMemorySize)
    if not isinstance(size, int):
        size = arith.index_cast(ir.IndexType.get(), size)
    left = workgroup_bytes_of(chip) - static_workgroup_bytes(kernel)
    message = f"on an {chip}, this kernel can have at most {left} bytes of dynamic shared memory"
    _require(launch, is_within(size, left + 1), message)
