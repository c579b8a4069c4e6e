"""Memory spaces. Only the value that stands for a whole buffer of a workgroup keeps its own.

The runtime has just host buffers and their device copies, and a GPU can reach all its memory by
generic addresses. LLVM infers the space of each access again.
"""

from collections.abc import Callable
from typing import Any

from mlir import ir
from mlir.dialects import memref

from shapetools.ir.edits import before, body_of, ops_in, refusal, replace, retype
from shapetools.runtime.gpu.device_code import (
    attributions_of,
    device_ops,
    in_workgroup,
    is_workgroup,
    kernels_in,
    type_of_global,
    users_through_views,
)

_PASSING_ON = ("scf.yield", "scf.condition", "func.return", "cf.")


def drop_memory_spaces(module: ir.Operation) -> None:
    shared = [
        op for op in device_ops(module, {"memref.global"}) if is_workgroup(type_of_global(op))
    ]
    buffers = workgroup_buffers(module)
    use_default_space(module, lambda type: True)
    for op in shared:
        op.attributes["type"] = ir.TypeAttr.get(in_workgroup(type_of_global(op)))
    for buffer in buffers:
        generic, owner = buffer.type, buffer.owner
        buffer.set_type(in_workgroup(generic))
        if isinstance(owner, ir.Block):
            place, location = ir.InsertionPoint.at_block_begin(owner), owner.owner.location
        else:
            place, location = ir.InsertionPoint.after(owner), owner.location
        with place, location:
            cast = memref.memory_space_cast(generic, buffer)
        buffer.replace_all_uses_except(cast, cast.owner.operation)


def workgroup_buffers(module: ir.Operation) -> list[ir.Value]:
    ops = device_ops(module, {"memref.get_global", "gpu.dynamic_shared_memory"})
    attributed = [buffer for kernel in kernels_in(module) for buffer in attributions_of(kernel)[0]]
    return attributed + [op.result for op in ops if is_workgroup(op.result.type)]


def use_default_space(module: ir.Operation, applies_to: Callable[[ir.Type], bool]) -> None:
    retype(module, lambda type: _in_default_space(type) if applies_to(type) else None)
    for op in ops_in(module, {"memref.memory_space_cast"}):
        if op.source.type == op.dest.type:
            replace(op, [op.source])


def _in_default_space(type: ir.Type) -> ir.Type | None:
    if isinstance(type, ir.MemRefType):
        return ir.MemRefType.get(type.shape, type.element_type, type.layout)
    if isinstance(type, ir.UnrankedMemRefType):
        return ir.UnrankedMemRefType.get(type.element_type, None)
    return None


def declare_workgroup_buffers(module: ir.Operation) -> None:
    """An allocation in workgroup memory is one buffer for the block, as in upstream's promotion."""
    for op in device_ops(module, {"memref.global"}):
        if is_workgroup(type_of_global(op)):
            op.initial_value = ir.UnitAttr.get()
    for op in device_ops(module, {"memref.alloc", "memref.alloca"}):
        if is_workgroup(op.result.type):
            release_at_exit(op)
            with before(op):
                replace(op, [new_workgroup_buffer(op, op.result.type, op.alignment)])


def new_workgroup_buffer(user: ir.OpView, type: ir.MemRefType, alignment: Any = None) -> ir.Value:
    """Declares a global in the `gpu.module` around `user`, and builds its `memref.get_global`."""
    gpu_module = user.operation
    while gpu_module.name != "gpu.module":
        gpu_module = gpu_module.parent
    type, table = type if is_workgroup(type) else in_workgroup(type), ir.SymbolTable(gpu_module)
    name = next(one for n in range(2**31) if (one := f"shapetools_workgroup_{n}") not in table)
    with ir.InsertionPoint.at_block_begin(body_of(gpu_module)):
        memref.GlobalOp(
            name,
            type,
            sym_visibility="private",
            initial_value=ir.UnitAttr.get(),
            alignment=alignment,
        )
    return memref.get_global(type, name)


def release_at_exit(allocation: ir.OpView) -> None:
    """Prepares `allocation` for becoming one buffer that lasts as long as its function."""
    for user in users_through_views(allocation.result):
        name = user.operation.name
        if name == "memref.dealloc":
            user.erase()
        elif name.startswith(_PASSING_ON) and _may_be_repeated(allocation):
            raise refusal(
                allocation,
                f"in a kernel, a '{allocation.operation.name}' that may run several times"
                f" cannot be passed on by '{name}'",
            )


def _may_be_repeated(allocation: ir.OpView) -> bool:
    op = allocation.operation
    while op.parent.name in ("scf.if", "scf.index_switch"):
        op = op.parent
    return bool(op.parent.name != "gpu.func" or op.block != body_of(op.parent))
