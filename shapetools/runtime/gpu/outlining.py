"""Moves the user's own device code into `gpu.module`s, where the passes for the host leave it."""

from typing import Any

from mlir import ir

from shapetools.ir.edits import before, body_of, is_inside, ops_in, refusal, symbol_of, top_level
from shapetools.passes.pipelines import run_pipeline
from shapetools.rewrite.queries import producer
from shapetools.runtime.gpu.building import clone_with
from shapetools.runtime.gpu.device_code import (
    is_on_device,
    is_workgroup,
    kernel_of,
    kernels_in,
    root_of,
    symbols_used_by,
    type_of_global,
    users_through_views,
    viewed_by,
)

_LAUNCHES = {"gpu.launch", "gpu.launch_func"}


def refuse_gpu_ops(module: ir.Operation) -> None:
    for op in ops_in(module):
        if (name := op.operation.name).startswith("gpu."):
            raise refusal(
                op,
                f"'{name}' needs the target 'gpu', or 'gpu-emulated', which runs it without a GPU",
            )


def outline_launches(module: ir.Operation) -> None:
    """Also erases the device code that no launch reaches, as is done for functions."""
    if not ops_in(module, {"gpu.launch", "gpu.module", "gpu.launch_func"}):
        return
    for launch in ops_in(module, _LAUNCHES):
        _check_launch(launch)
    launches = ops_in(module, {"gpu.launch"})
    _sink_workgroup_buffers(launches)
    for launch in launches:
        _pass_globals(launch)
        if "module" in launch.attributes:  # All modules become one anyway.
            del launch.attributes["module"]
    run_pipeline(module, "gpu-launch-sink-index-computations,gpu-kernel-outlining")

    launched = [kernel_of(launch) for launch in ops_in(module, {"gpu.launch_func"})]
    for kernel in kernels_in(module):
        if kernel not in launched:
            kernel.erase()
    for gpu_module in top_level(module, "gpu.module"):
        for op in body_of(gpu_module).operations:
            if "sym_name" in op.attributes and op not in launched:
                op.attributes["sym_visibility"] = ir.StringAttr.get("private")
        if not ops_in(gpu_module, {"gpu.func"}):
            gpu_module.erase()
    for op in top_level(module, "memref.global"):
        if is_workgroup(type_of_global(op)):
            op.attributes["sym_visibility"] = ir.StringAttr.get("private")
    run_pipeline(module, "symbol-dce")


def _check_launch(launch: Any) -> None:
    name = launch.operation.name
    if is_on_device(launch):
        raise refusal(launch, f"a kernel cannot have a '{name}' of its own")
    if launch.clusterSizeX is not None:
        raise refusal(launch, f"a '{name}' with clusters is not supported")
    if name == "gpu.launch":
        return
    if launch.asyncObject is not None:
        raise refusal(launch, f"a '{name}' on a stream of the program's own is not supported")
    table = launch.operation
    while table.name != "builtin.module":
        table = table.parent
    is_source = ir.SymbolTable(table)[launch.kernel.value[0]].operation.name == "gpu.module"
    if not is_source or kernel_of(launch).operation.name != "gpu.func":
        raise refusal(launch, f"the kernel of a '{name}' must be a 'gpu.func', not lowered code")


def _sink_workgroup_buffers(launches: list[ir.OpView]) -> None:
    """Upstream's promotion allocates at the start of the function. Each launch gets its own."""
    sources: list[ir.OpView] = []
    for launch in launches:
        copies: dict[ir.Value, ir.Value] = {}
        first = body_of(launch).operations[0]
        for op in ops_in(launch):
            for position, value in enumerate(op.operands):
                if is_workgroup(value.type) and not is_inside(value, launch) and _can_sink(value):
                    with before(first):
                        op.operands[position] = _copy_of(value, copies)
        sources += [value.owner for value in copies if value.owner not in sources]
    for op in reversed(sources):
        if not any(list(result.uses) for result in op.results):
            op.erase()


def _can_sink(buffer: ir.Value) -> bool:
    root = root_of(buffer)
    return producer(
        root, ("memref.alloc", "memref.alloca", "memref.get_global")
    ) is not None and all(
        is_on_device(user) or user.operation.name == "memref.dealloc"
        for user in users_through_views(root)
    )


def _copy_of(buffer: Any, copies: dict[ir.Value, ir.Value]) -> ir.Value:
    """Builds the buffer again, and the views that lead to it."""
    if buffer not in copies:
        if (source := viewed_by(buffer.owner)) is not None:
            _copy_of(source, copies)
        copy = clone_with(buffer.owner, copies)
        copies.update(zip(buffer.owner.results, copy.results, strict=True))
    return copies[buffer]


def _pass_globals(launch: ir.OpView) -> None:
    """Outlining gives a kernel its own copy of each global that it names.

    That is right for workgroup memory alone. Any other global becomes an argument.
    """
    for op in ops_in(launch, {"memref.get_global"}):
        if not is_workgroup(op.result.type):
            op.move_before(launch)
    for symbol in symbols_used_by(launch):
        is_variable = symbol.operation.name == "memref.global" and not symbol.constant
        if is_variable and not is_workgroup(type_of_global(symbol)):
            raise refusal(
                launch,
                f"this 'gpu.launch' calls a function that uses the host's '{symbol_of(symbol)}';"
                " pass it as an argument",
            )
