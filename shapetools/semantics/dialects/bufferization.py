"""The bufferization dialect.

Its ops may copy, or share the memory. They copy here. The original program must not be able to
tell, so a write to memory that may be shared is undefined in it.
"""

from shapetools.semantics.dialects.memref import allocate, dealloc
from shapetools.semantics.memory import Memref, is_same_view, overlap
from shapetools.semantics.ops import Op, semantics
from shapetools.semantics.types import ShapedType, filled_in
from shapetools.semantics.values import (
    POISON,
    UNKNOWN,
    NoSemantics,
    Tensor,
    Undecided,
    Value,
    defined_if,
)

_CLAIMS = "the buffers that an op has called restrict"
_WRITABLE = "the buffers of writable tensors"
_SOME_OFFSET = 13
"""A buffer of dynamic offset may be a view, so a program cannot count on an offset of 0."""


def _copy(op: Op, tensor: Tensor) -> Memref:
    if not isinstance(op.type, ShapedType):
        raise NoSemantics(op.type.name)
    if op.type.shape is None:
        return Memref.holding(tensor, "heap")
    memref = allocate(op, tensor.shape, "heap")
    if op.name == "bufferization.to_buffer" and op.type.strides and op.type.offset is None:
        pairs = zip(memref.strides, op.type.strides, strict=True)
        strides = [stride for stride, static in pairs if static is None]
        memref = allocate(op, tensor.shape, "heap", _SOME_OFFSET, *strides)
    memref.assign(tensor)
    return memref


def _share(op: Op, *memrefs: Memref) -> None:
    for memref in memrefs:
        memref.allocation.base.is_frozen |= not op.machine.is_target


def _claim(op: Op, memref: Memref) -> None:
    """No two ops with `restrict` may have the same memory."""
    if op["restrict"] and not op.machine.is_target:
        claims = op.machine.state.setdefault(_CLAIMS, {})
        defined_if(not any(overlap(memref, claims[other]) for other in claims if other is not op))
        claims[op] = memref


def _overwrite(memref: Memref, tensor: Tensor) -> None:
    allocation = memref.allocation.base
    was_frozen, allocation.is_frozen = allocation.is_frozen, False
    memref.assign(tensor)
    allocation.is_frozen = was_frozen


@semantics("bufferization.alloc_tensor")
def alloc_tensor(op: Op, *operands: Value) -> Value:
    sizes, copied, _ = op.groups(operands)
    if copied:
        return copied[0]
    if op.type.shape is None:
        raise NoSemantics("an unranked bufferization.alloc_tensor")
    return Tensor.by_offset(
        filled_in(op.type.shape, sizes), op.machine.unspecified(op.type.element)
    )


@semantics("bufferization.dealloc_tensor")
def dealloc_tensor(op: Op, tensor: Tensor) -> None:
    pass


@semantics("bufferization.to_tensor")
def to_tensor(op: Op, memref: Memref) -> Tensor:
    tensor = memref.contents()
    _claim(op, memref)
    if op["writable"] and not op.machine.is_target:
        # Any op on the tensor may put its result there.
        _overwrite(memref, Tensor.splat(memref.shape, UNKNOWN))
        op.machine.state.setdefault(_WRITABLE, []).append(memref)
    _share(op, memref)
    return tensor


@semantics("bufferization.to_buffer")
def to_buffer(op: Op, tensor: Tensor) -> Memref:
    if tensor.count and not op.machine.is_target and all(x is POISON for x in tensor.elements):
        raise Undecided("whether the tensor itself is poison, and so has no buffer")
    memref = _copy(op, tensor)
    if op["read_only"]:
        memref.allocation.kind = "constant"
    elif not op.machine.is_target:
        memref.allocation.kind = "global"  # It is not the program's to free.
    _share(op, memref)
    return memref


@semantics("bufferization.clone")
def clone(op: Op, source: Memref) -> Memref:
    memref = _copy(op, source.contents())
    _share(op, source, memref)
    return memref


@semantics("bufferization.materialize_in_destination")
def materialize_in_destination(op: Op, source: Tensor, destination: Value) -> Tensor:
    defined_if(source.shape == destination.shape)
    if isinstance(destination, Memref):
        _claim(op, destination)
        if any(is_same_view(destination, one) for one in op.machine.state.get(_WRITABLE, ())):
            _overwrite(destination, source)
        else:
            destination.assign(source)
    return source


@semantics("bufferization.dealloc")
def dealloc_unless_retained(op: Op, *operands: Value) -> list[Value]:
    memrefs, conditions, retained = op.groups(operands)
    pairs = zip(memrefs, conditions, strict=True)
    owned = {memref.allocation.base: memref for memref, condition in pairs if condition}
    kept = [memref.allocation.base for memref in retained]
    for allocation, memref in owned.items():
        if allocation not in kept:
            dealloc(op, memref)
    return [-(allocation in owned) for allocation in kept]
