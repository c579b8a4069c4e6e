"""Brings the user's own gpu ops down to the few that both targets know, and refuses the others."""

from collections.abc import Callable
from typing import Any

from mlir import ir

from shapetools.ir.edits import before, ops_in, refusal
from shapetools.runtime.gpu import subgroups
from shapetools.runtime.gpu.device_code import device_ops, is_on_device, is_within
from shapetools.runtime.gpu.host_ops import HOST_OPS, lower_host_ops
from shapetools.runtime.gpu.limits import KERNEL_OPS, check_buffers
from shapetools.runtime.gpu.memory_spaces import declare_workgroup_buffers
from shapetools.runtime.gpu.printing import convert_printed_values

_LOWERINGS: dict[str, Callable[[Any], None]] = {
    **subgroups.LOWERINGS,
    "gpu.printf": convert_printed_values,
}
_GPU_DIALECTS = ("gpu.", "nvgpu.", "nvvm.", "amdgpu.", "rocdl.", "xegpu.")


def lower_gpu_ops(module: ir.Operation) -> None:
    ops = [op for op in ops_in(module) if op.operation.name.startswith(_GPU_DIALECTS)]
    if not ops:
        return
    for op in ops:
        _check_place(op)
    check_buffers(module)
    lower_host_ops(module)
    declare_workgroup_buffers(module)
    # Inner ops come first, since a reduction copies its region.
    for op in reversed(device_ops(module, set(_LOWERINGS))):
        with before(op):
            _LOWERINGS[op.operation.name](op)


def _check_place(op: ir.OpView) -> None:
    name = op.operation.name
    if is_within(op, {"async.execute"}):
        raise refusal(op, f"'{name}' in an 'async.execute' is not supported; use gpu's own tokens")
    if name in HOST_OPS or name == "gpu.module":
        if is_on_device(op):
            raise refusal(op, f"'{name}' belongs on the host, not in a kernel")
    elif name not in {*KERNEL_OPS, *_LOWERINGS, "gpu.yield"}:
        raise refusal(op, f"the GPU targets do not support '{name}'")
    elif not is_on_device(op):
        raise refusal(op, f"'{name}' belongs in a kernel, not on the host")
