"""The checks that the emulator adds to each access to memory in device code."""

from typing import Any

from mlir import ir
from mlir.dialects import memref

from shapetools.ir.edits import before, ops_in
from shapetools.rewrite.queries import producer
from shapetools.runtime.builders import support_function
from shapetools.runtime.extents import (
    add,
    all_of,
    at_least,
    extent,
    is_within,
    known,
    product,
    require,
    value_of,
)
from shapetools.runtime.generics import plain_loops
from shapetools.runtime.gpu.building import address_of
from shapetools.runtime.gpu.device_code import (
    bytes_of,
    device_ops,
    is_workgroup,
    parameters_of,
    root_of,
)
from shapetools.runtime.gpu.memory_spaces import workgroup_buffers

_READ, _WRITE, _ATOMIC = range(3)
"""As in support/emulator_workgroup.c."""
# For each op: how it uses memory, and the position of its memref.
_ACCESSES = {
    "memref.load": (_READ, 0),
    "memref.store": (_WRITE, 1),
    "memref.atomic_rmw": (_ATOMIC, 1),
    "memref.generic_atomic_rmw": (_ATOMIC, 0),
    "vector.load": (_READ, 0),
    "vector.store": (_WRITE, 1),
    "vector.transfer_read": (_READ, 0),
    "vector.transfer_write": (_WRITE, 1),
}
_RACE = "a race: another thread uses this workgroup memory too, with no barrier in between"


def check_accesses(module: ir.Operation) -> None:
    access = support_function(
        module, "shapetools_emulated_access", "(index, index, index, index) -> index"
    )
    poll = support_function(module, "shapetools_emulated_poll", "() -> index")
    has_workgroup = bool(workgroup_buffers(module))
    for op in device_ops(module, {"memref.view"}):
        with before(op):
            _check_view(op)
    for function in device_ops(module, {"gpu.func", "func.func"}):
        is_kernel = function.operation.name == "gpu.func"
        from_host = parameters_of(function) if is_kernel else []
        for op in ops_in(function, _ACCESSES):
            kind, position = _ACCESSES[op.operation.name]
            buffer, indices, count = op.operands[position], list(op.indices), _count_of(op)
            if count is None:
                continue
            with before(op):
                _check_bounds(op, buffer, indices, count)
                if kind == _ATOMIC and _may_spin(op, function):
                    message = "the thread seems to wait for another, which the emulator runs later"
                    require(op, at_least(poll().result, 1), message)
            if has_workgroup and _may_be_workgroup(buffer, from_host):
                with ir.InsertionPoint.after(op), op.location:
                    numbers = map(value_of, (bytes_of(buffer.type.element_type), count, kind))
                    is_alone = access(address_of(buffer, indices), *numbers).result
                    require(op, at_least(is_alone, 1), _RACE)


def _count_of(op: Any) -> int | None:
    """How many adjacent elements `op` uses, or None if that is not known."""
    name = op.operation.name
    if name.startswith("memref."):
        return 1
    type = (op.result if len(op.results) else op.operands[0]).type
    if "transfer" in name:
        is_last_axis = plain_loops(op.permutation_map.value) == [op.base.type.rank - 1]
        if op.mask is not None or not is_last_axis or not op.in_bounds[0].value:
            return None
    if type == op.base.type.element_type:
        return 1
    return int(type.shape[0]) if type.rank == 1 and op.base.type.rank else None


def _check_bounds(op: ir.OpView, buffer: ir.Value, indices: list[ir.Value], count: int) -> None:
    fits = [is_within(known(index), extent(buffer, axis)) for axis, index in enumerate(indices)]
    if count > 1:  # A vector may run on into the next row, but not past the last element.
        last = [value_of(add(extent(buffer, axis), -1)) for axis in range(len(indices))]
        end = [*indices[:-1], value_of(add(indices[-1], count - 1))]
        fits.append(at_least(address_of(buffer, last), address_of(buffer, end)))
    require(op, all_of(fits), "an index is out of range")


def _check_view(op: memref.ViewOp) -> None:
    type, dynamic = op.result.type, iter(op.sizes)
    sizes = [next(dynamic) if size < 0 else size for size in type.shape]
    end = add(known(op.byte_shift), product([*sizes, bytes_of(type.element_type)]))
    message = "the view ends beyond its buffer"
    if producer(root_of(op.source), "gpu.dynamic_shared_memory"):
        message += ", the dynamic_shared_memory_size of the launch"
    require(op, at_least(extent(op.source, 0), end), message)


def _may_spin(op: ir.OpView, function: ir.OpView) -> bool:
    around = op.operation.parent
    while around != function.operation and around.name != "scf.while":
        around = around.parent
    return bool(around.name == "scf.while" or len(function.regions[0].blocks) > 1)


def _may_be_workgroup(buffer: ir.Value, from_host: list[ir.Value]) -> bool:
    root = root_of(buffer)
    is_known = root in from_host or producer(root, ("memref.alloca", "memref.get_global"))
    return is_workgroup(root.type) or not is_known
