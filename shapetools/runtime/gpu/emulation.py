"""Turns each kernel into a function that runtime/support/emulator.c calls once for each thread."""

import itertools
from typing import Any

from mlir import ir
from mlir.dialects import arith, func, gpu, llvm, memref

from shapetools.ir.edits import (
    add_symbols,
    before,
    body_of,
    ops_in,
    refusal,
    replace,
    symbol_of,
    top_level,
)
from shapetools.rewrite.constants import constant
from shapetools.rewrite.queries import enum_value
from shapetools.runtime.builders import add_string, support_function
from shapetools.runtime.extents import at_least, is_memref, require, value_of
from shapetools.runtime.gpu.device_code import (
    attributions_of,
    bytes_of,
    device_ops,
    is_workgroup,
    kernels_in,
    parameters_of,
    type_of_global,
)
from shapetools.runtime.gpu.emulated_checks import check_accesses
from shapetools.runtime.gpu.kernels import threads_wait_in
from shapetools.runtime.gpu.libdevice import check_libdevice_calls
from shapetools.runtime.gpu.memory_spaces import use_default_space, workgroup_buffers
from shapetools.runtime.gpu.subgroups import as_index, source_lane, subgroup_and_lane

_IDS = ["gpu.block_id", "gpu.thread_id", "gpu.grid_dim", "gpu.block_dim"]
_SIGNATURES = {
    "barrier": "(index) -> index",
    "buffer": "(index)",
    "id": "(index, index) -> index",
    "return": "()",
    "shuffle": "(index, index, index, index) -> index",
    "workgroup": "(index, index) -> memref<?xi8> attributes {llvm.emit_c_interface}",
}
_PRINT, _PRINT_TYPE = "shapetools_emulated_print", "!llvm.func<void (ptr, ...)>"
_DYNAMIC_KEY = -1


def thread_function(kernel: str) -> str:
    return f"shapetools_thread_{kernel}"


def emulate_kernels(module: ir.Operation) -> None:
    gpu_modules = top_level(module, "gpu.module")
    if not gpu_modules:
        return
    for gpu_module in gpu_modules:
        check_libdevice_calls(gpu_module)
    check_accesses(module)
    emulator = _Emulator(module)
    emulator.replace_workgroup_buffers()
    for kernel in kernels_in(module):
        emulator.prepare(kernel)
    for names, rewrite in (
        ({"gpu.barrier"}, emulator.barrier),
        ({"gpu.shuffle"}, emulator.shuffle),
        ({"gpu.printf"}, emulator.print),
        (set(_IDS), emulator.id),
        ({"memref.alloca"}, _fill_with_nans),
    ):
        for op in device_ops(module, names):
            with before(op):
                rewrite(op)
    for gpu_module in gpu_modules:
        for op in list(body_of(gpu_module).operations):
            _move_to_host(op, module)
        gpu_module.erase()
    use_default_space(module, is_workgroup)


class _Emulator:
    """Builds the calls to the emulator."""

    def __init__(self, module: ir.Operation) -> None:
        self._module, self._numbers = module, itertools.count()
        self._calls = {
            name: support_function(module, f"shapetools_emulated_{name}", signature)
            for name, signature in _SIGNATURES.items()
        }

    def _call(self, name: str, *operands: int | ir.Value) -> Any:
        return self._calls[name](*map(value_of, operands))

    def replace_workgroup_buffers(self) -> None:
        keys: dict[object, int] = {}
        for buffer in workgroup_buffers(self._module):
            owner = buffer.owner
            is_attribution = isinstance(owner, ir.Block)
            with before(owner.operations[0] if is_attribution else owner):
                if buffer.type.has_static_shape:
                    key = keys.setdefault(
                        buffer if is_attribution else owner.attributes["name"], len(keys)
                    )
                    data = self._call("workgroup", key, bytes_of(buffer.type)).result
                    type = ir.MemRefType.get(buffer.type.shape, buffer.type.element_type)
                    data = memref.ViewOp(type, data, value_of(0), []).result
                else:
                    data = self._call("workgroup", _DYNAMIC_KEY, 0).result
            buffer.replace_all_uses_with(data)
            if not is_attribution:
                owner.erase()

    def prepare(self, kernel: ir.OpView) -> None:
        entry, *others = kernel.regions[0].blocks
        with before(entry.operations[0]), kernel.location:
            for buffer in filter(is_memref, parameters_of(kernel)):
                self._call("buffer", memref.extract_aligned_pointer_as_index(buffer))
            for buffer in attributions_of(kernel)[1]:
                buffer.replace_all_uses_with(memref.alloca(buffer.type, [], []))
        # A thread that skips a barrier and then does more work has not returned early.
        returns = ops_in(kernel, {"gpu.return"})
        for op in returns if others and threads_wait_in(kernel) else ():
            if len(returns) > 1 or len(op.operation.block.operations) == 1:
                with before(op):
                    self._call("return")

    def id(self, op: Any) -> None:
        axis = int(enum_value(op.dimension, gpu.Dimension))
        replace(op, self._call("id", _IDS.index(op.operation.name), axis).results)

    def barrier(self, op: Any) -> None:
        passed = self._call("barrier", next(self._numbers)).result
        require(op, at_least(passed, 1), "not all threads of the block reach this barrier")
        replace(op)

    def shuffle(self, op: Any) -> None:
        type = op.value.type
        if str(type) != "i32" or list(op.valid.uses):
            raise refusal(op, "this 'gpu.shuffle' cannot be emulated without runtime-lower-gpu-ops")
        mode, lane = enum_value(op.mode, gpu.ShuffleMode), subgroup_and_lane()[1]
        source = source_lane(mode, lane, as_index(op.offset))
        site, value, width = next(self._numbers), as_index(op.value), as_index(op.width)
        received = self._call("shuffle", site, value, source, width).result
        message = "not all lanes within its width, which is 32 at most, reach this shuffle"
        require(op, at_least(received, 0), message)
        replace(op, [arith.index_cast(type, received), value_of(True)])

    def print(self, op: Any) -> None:
        name = f"shapetools_format_{next(self._numbers)}"
        add_string(self._module, name, op.format.value_bytes)
        add_symbols(self._module, f"llvm.func @{_PRINT}(!llvm.ptr, ...)")
        text = llvm.AddressOfOp(llvm.PointerType.get(), name).result
        # Arguments that the format does not use were not converted, and may have any type.
        values = [one for one in op.operands if str(one.type) in ("i32", "i64", "f64")]
        type = ir.TypeAttr.get(ir.Type.parse(_PRINT_TYPE))
        llvm.CallOp(None, [text, *values], [], [], callee=_PRINT, var_callee_type=type)
        replace(op)


def _fill_with_nans(op: memref.AllocaOp) -> None:
    if not op.result.type.has_static_shape:
        return
    i8, i64 = map(ir.IntegerType.get_signless, (8, 64))
    with ir.InsertionPoint.after(op):
        address = arith.index_cast(i64, memref.extract_aligned_pointer_as_index(op.result))
        pointer = llvm.inttoptr(llvm.PointerType.get(), address)
        llvm.intr_memset(pointer, constant(i8, -1), constant(i64, bytes_of(op.result.type)), False)


def _move_to_host(op: ir.OpView, module: ir.Operation) -> None:
    for inner in ops_in(op)[1:]:
        name = inner.operation.name
        if name == "gpu.return":
            with before(inner):
                func.ReturnOp([])
            replace(inner)
        elif name.startswith("gpu."):
            raise refusal(inner, f"'{name}' cannot be emulated")
    if op.operation.name == "gpu.func":
        type = op.attributes["function_type"].value
        while len(body_of(op).arguments) > len(type.inputs):
            body_of(op).erase_argument(len(type.inputs))
        with ir.InsertionPoint(body_of(module)), op.location:
            function = func.FuncOp(thread_function(symbol_of(op)), type)
        for block in list(op.regions[0].blocks):
            block.append_to(function.body)
    elif op.operation.name != "memref.global" or not is_workgroup(type_of_global(op)):
        body_of(module).append(op.detach_from_parent())
