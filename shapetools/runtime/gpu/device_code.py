"""Questions about device code and its memory."""

import math
from typing import Any

from mlir import ir

from shapetools.ir.edits import body_of, ops_in, top_level
from shapetools.rewrite.queries import is_pure, lookup_symbol, producer
from shapetools.runtime.extents import is_memref
from shapetools.runtime.signature import bytes_of_integer

SUBGROUP_SIZE = 32
DEVICE_SCOPES = {"gpu.module", "gpu.launch"}
_WORKGROUP = "#gpu.address_space<workgroup>"


def is_within(op: ir.Operation | ir.OpView, names: set[str]) -> bool:
    around = op.operation.parent
    while around is not None and around.name not in names:
        around = around.parent
    return around is not None


def is_on_device(op: ir.Operation | ir.OpView) -> bool:
    return is_within(op, DEVICE_SCOPES)


def device_ops(module: ir.Operation, names: set[str] | None = None) -> list[Any]:
    """The ops in all `gpu.module`s."""
    return [op for one in top_level(module, "gpu.module") for op in ops_in(one, names)]


def kernels_in(module: ir.Operation) -> list[Any]:
    return [op for op in device_ops(module, {"gpu.func"}) if "gpu.kernel" in op.attributes]


def kernel_of(launch: ir.OpView) -> Any:
    module, name = launch.attributes["kernel"].value
    gpu_module: Any = lookup_symbol(launch, module)
    return ir.SymbolTable(gpu_module.operation)[name]


def parameters_of(kernel: ir.OpView) -> list[ir.Value]:
    return list(body_of(kernel).arguments)[: len(kernel.attributes["function_type"].value.inputs)]


def attributions_of(kernel: ir.OpView) -> tuple[list[ir.Value], list[ir.Value]]:
    """The buffers of the workgroup, and the private ones."""
    buffers = list(body_of(kernel).arguments)[len(parameters_of(kernel)) :]
    attributes = kernel.attributes
    has_count = "workgroup_attributions" in attributes
    count = attributes["workgroup_attributions"].value if has_count else 0
    return buffers[:count], buffers[count:]


def symbols_used_by(function: ir.OpView) -> list[Any]:
    """`function`, and the functions and globals that it reaches."""
    found = [function]
    for user in found:
        for op in ops_in(user, {"func.call", "func.constant", "memref.get_global"}):
            for named in (op.attributes[at].attr for at in range(len(op.attributes))):
                is_symbol = isinstance(named, ir.FlatSymbolRefAttr)
                if is_symbol and (symbol := lookup_symbol(op, named)) and symbol not in found:
                    found.append(symbol)
    return found


def is_workgroup(type: ir.Type) -> bool:
    """NVVM's number for the memory space is 3."""
    space = getattr(type, "memory_space", None)
    return space.value == 3 if isinstance(space, ir.IntegerAttr) else str(space) == _WORKGROUP


def in_workgroup(type: ir.MemRefType) -> ir.MemRefType:
    space = ir.Attribute.parse(_WORKGROUP)
    return ir.MemRefType.get(type.shape, type.element_type, type.layout, space)


def type_of_global(op: ir.OpView) -> Any:
    return op.attributes["type"].value


def bytes_of(type: Any) -> int:
    """The size in memory of an element, or of a memref of a static shape."""
    if isinstance(type, ir.VectorType):
        *rows, lanes = type.shape or [1]
        return int(math.prod(rows) << (lanes * bytes_of(type.element_type) - 1).bit_length())
    if isinstance(type, ir.MemRefType):
        return int(math.prod(type.shape) * bytes_of(type.element_type))
    if isinstance(type, ir.ComplexType):
        return 2 * bytes_of(type.element_type)
    return bytes_of_integer(getattr(type, "width", 64))


def viewed_by(op: ir.OpView) -> ir.Value | None:
    """The buffer of which the results of `op` are views."""
    buffers = [value for value in op.operands if is_memref(value)]
    is_view = len(buffers) == 1 and any(map(is_memref, op.results)) and not op.regions
    return buffers[0] if is_view and is_pure(op) else None


def root_of(buffer: ir.Value) -> ir.Value:
    while (view := producer(buffer)) is not None and (source := viewed_by(view)) is not None:
        buffer = source
    return buffer


def users_through_views(buffer: ir.Value) -> list[ir.OpView]:
    users = []
    for user in (use.owner.opview for use in buffer.uses):
        if viewed_by(user) is None:
            users.append(user)
        else:
            users += [
                one for view in filter(is_memref, user.results) for one in users_through_views(view)
            ]
    return users
