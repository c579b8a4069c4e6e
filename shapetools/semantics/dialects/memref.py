"""The memref dialect."""

import itertools
import math
from collections.abc import Sequence
from typing import Literal

from mlir import ir

from shapetools.bridge import native
from shapetools.semantics.dialects.tensor import Slice, collapsed, extents, kept_axes
from shapetools.semantics.memory import (
    Allocation,
    Memref,
    Reinterpreted,
    atomically,
    is_same_view,
    overlap,
    row_major_strides,
)
from shapetools.semantics.ops import Op, semantics
from shapetools.semantics.scalars import combiner, repack
from shapetools.semantics.types import ShapedType, arbitrary, element_of, filled_in
from shapetools.semantics.values import (
    UNKNOWN,
    Index,
    NoSemantics,
    Tensor,
    Value,
    defined_if,
    indices_of,
)

_STACK = "the allocations of each alloca_scope"


def allocate(op: Op, shape: Index, kind: Literal["heap", "stack"], *layout: int) -> Memref:
    # Upstream's mem2reg takes what a new slot of the stack holds for poison.
    contents = op.machine.unspecified(op.type.element, may_be_poison=kind == "stack")
    memref: Memref = op.type.allocate(shape, contents, kind, layout)
    return memref


@semantics("memref.alloc", "memref.alloca")
def alloc(op: Op, *operands: int) -> Memref:
    sizes, symbols = op.groups(operands)
    is_strided = "strided<" in op.type.name  # The symbols of an affine map come in another order.
    kind: Literal["heap", "stack"] = "heap" if op.name == "memref.alloc" else "stack"
    memref = allocate(op, filled_in(op.type.shape, sizes), kind, *(symbols if is_strided else ()))
    if kind == "stack" and op.machine.state.get(_STACK):
        op.machine.state[_STACK][-1].append(memref.allocation)
    return memref


@semantics("memref.alloca_scope")
def alloca_scope(op: Op) -> list[Value]:
    scopes = op.machine.state.setdefault(_STACK, [])
    scopes.append([])
    results = op.regions[0]()
    for allocation in scopes.pop():
        allocation.is_freed = True
    return results


@semantics("memref.dealloc")
def dealloc(op: Op, memref: Memref) -> None:
    allocation = memref.allocation.base
    defined_if(not allocation.is_freed and allocation.kind in ("heap", "argument"))
    allocation.is_freed = True


@semantics("memref.realloc")
def realloc(op: Op, old: Memref, *size: int) -> Memref:
    new = allocate(op, filled_in(op.type.shape, size), "heap")
    for index in indices_of(min(old.shape, new.shape)):
        new[index] = old[index]
    dealloc(op, old)
    return new


@semantics("memref.get_global")
def get_global(op: Op) -> Memref:
    if op["name"] not in op.machine.globals:
        assert op.source is not None
        definition = native.look_up_symbol(op.source, op["name"])
        assert definition is not None
        described = Op(op.machine, "memref.global", [], [], source=definition.operation)
        type = ShapedType(op.type.name, "tensor", op.type.shape, op.type.element)
        if "initial_value" not in definition.attributes:
            tensor = arbitrary(type, len(op["name"]))
        elif described["initial_value"] is True:
            tensor = Tensor.by_offset(type.shape, op.machine.unspecified(type.element))
        else:
            tensor = described.constant("initial_value", type)
        memref = Memref.holding(tensor, "constant" if described["constant"] else "global")
        op.machine.globals[op["name"]] = memref, op.type
    return op.machine.globals[op["name"]][0]


@semantics("memref.load")
def load(op: Op, memref: Memref, *index: int) -> Value:
    return memref[index]


@semantics("memref.store")
def store(op: Op, element: Value, memref: Memref, *index: int) -> None:
    memref[index] = element


@semantics("memref.copy")
def copy(op: Op, source: Memref, target: Memref) -> None:
    defined_if(not overlap(source, target) or is_same_view(source, target))
    target.assign(source.contents())


@semantics("memref.atomic_rmw")
def atomic_rmw(op: Op, value: Value, memref: Memref, *index: int) -> Value:
    combine = combiner(op, op["kind"], op.type)
    return atomically(memref, index, lambda old: combine(old, value))


@semantics("memref.generic_atomic_rmw")
def generic_atomic_rmw(op: Op, memref: Memref, *index: int) -> Value:
    # The docs' examples take the result for the new element, and the lowering for the old one.
    atomically(memref, index, lambda old: op.regions[0](old)[0])
    return UNKNOWN


@semantics("memref.assume_alignment", "memref.memory_space_cast")
def same(op: Op, memref: Memref) -> Memref:
    return memref


@semantics("memref.distinct_objects")
def distinct_objects(op: Op, *memrefs: Memref) -> list[Value]:
    defined_if(not any(itertools.starmap(overlap, itertools.combinations(memrefs, 2))))
    return list(memrefs)


@semantics("memref.prefetch", "memref.dma_wait")
def nothing(op: Op, *operands: Value) -> None:
    pass


@semantics("memref.dma_start")
def dma_start(op: Op, source: Memref, *operands: Value) -> None:
    rest = iter(operands)
    source_index = tuple(itertools.islice(rest, len(source.shape)))
    target = next(rest)
    target_index = tuple(itertools.islice(rest, len(target.shape)))
    count, tag, *others = rest
    transfer(op, (source, source_index), (target, target_index), count, others[len(tag.shape) :])


def transfer(
    op: Op,
    source: tuple[Memref, Index],
    target: tuple[Memref, Index],
    count: int,
    striding: Sequence[int],
) -> None:
    """A DMA, which is taken to end at once.

    Args:
        striding: Nothing, or the distance and the size of the chunks in the slower memory.
    """
    steps = [[at for (at,) in indices_of([count])]] * 2
    if striding:
        stride, chunk = striding
        defined_if(chunk > 0)
        steps[_slower_side(op)] = [at // chunk * stride + at % chunk for at in steps[0]]
    reads, writes = (
        [memref.address_of(index) + step for step in side]
        for (memref, index), side in zip((source, target), steps, strict=True)
    )
    old, new = source[0].allocation, target[0].allocation
    defined_if(old is not new or set(reads).isdisjoint(writes))
    for read, write in zip(reads, writes, strict=True):
        new.write(write, old.read(read))


def _slower_side(op: Op) -> int:
    """0 for the source of a DMA, and 1 for its target: the one whose memory space is lower."""
    assert op.source is not None
    types = [one.type for one in op.source.operands if isinstance(one.type, ir.MemRefType)]
    first, second = (
        0 if one.memory_space is None else op.plain(one.memory_space) for one in types[:2]
    )
    if first == second or not isinstance(first, int) or not isinstance(second, int):
        raise NoSemantics(f"a strided {op.name} in which no memory is the slower")
    return int(second < first)


@semantics("memref.subview")
def subview(op: Op, whole: Memref, *dynamic: int) -> Memref:
    window = Slice.of(op, whole.shape, dynamic)
    offset = whole.offset + sum(map(int.__mul__, window.offsets, whole.strides))
    strides = list(map(int.__mul__, window.strides, whole.strides))
    axes = _kept_axes(op, window.sizes, strides)
    return Memref(
        whole.allocation,
        offset,
        tuple(window.sizes[axis] for axis in axes),
        tuple(strides[axis] for axis in axes),
    )


def _kept_axes(op: Op, sizes: Index, strides: list[int]) -> tuple[int, ...]:
    """Of several axes of one element, the strides of the result's type tell which are kept."""
    default = tuple(kept_axes(op, op.type))
    if len(default) in (0, len(sizes)) or op.type.strides is None:
        return default
    static = [None if size < 0 else size for size in op["static_sizes"]]
    for axes in (default, *itertools.combinations(range(len(sizes)), len(default))):
        has_shape = tuple(static[axis] for axis in axes) == op.type.shape
        if has_shape and all(
            one in (None, strides[axis]) for one, axis in zip(op.type.strides, axes, strict=True)
        ):
            return axes
    return default


@semantics("memref.reinterpret_cast")
def reinterpret_cast(op: Op, source: Memref, *dynamic: int) -> Memref:
    rest = iter(dynamic)
    (offset,), sizes, strides = (op.mixed(f"static_{name}", rest) for name in Slice._fields)
    return Memref(source.allocation, offset, sizes, strides)


@semantics("memref.transpose")
def transpose(op: Op, source: Memref) -> Memref:
    permuted = op["permutation"]
    return Memref(
        source.allocation, source.offset, permuted(source.shape), permuted(source.strides)
    )


@semantics("memref.reshape")
def reshape(op: Op, source: Memref, shape: Memref) -> Memref:
    sizes = extents(shape.contents())
    defined_if(math.prod(sizes) == source.count)
    return Memref(source.allocation, source.offset, sizes, row_major_strides(sizes))


@semantics("memref.expand_shape")
def expand_shape(op: Op, source: Memref, *sizes: int) -> Memref:
    shape = op.mixed("static_output_shape", sizes)
    defined_if(collapsed(op, shape) == source.shape)
    strides = [
        stride * inner
        for group, stride in zip(op["reassociation"], source.strides, strict=True)
        for inner in row_major_strides([shape[axis] for axis in group])
    ]
    return Memref(source.allocation, source.offset, shape, tuple(strides or [1] * len(shape)))


@semantics("memref.collapse_shape")
def collapse_shape(op: Op, source: Memref) -> Memref:
    strides = []
    for group in op["reassociation"]:
        axes = [axis for axis in group if source.shape[axis] != 1] or group[-1:]
        for outer, inner in itertools.pairwise(axes):
            is_contiguous = source.strides[outer] == source.strides[inner] * source.shape[inner]
            defined_if(is_contiguous or not source.count)
        strides.append(source.strides[axes[-1]])
    return Memref(source.allocation, source.offset, collapsed(op, source.shape), tuple(strides))


@semantics("memref.view")
def view(op: Op, source: Memref, shift: int, *sizes: int) -> Memref:
    shape = filled_in(op.type.shape, sizes)
    byte, element = op.operand_types[0].element, op.type.element
    scalar = element_of(element)
    lanes = math.prod(element.shape) if scalar is not element else 1
    if getattr(scalar, "width", 1) % 8:
        raise NoSemantics(f"a memref.view of {element.name}")
    span = scalar.width // 8 * lanes
    defined_if(shift >= 0 and shift + math.prod(shape) * span <= source.count)

    def join(parts: list[Value]) -> Value:
        numbers = repack(parts, byte, scalar)
        return numbers[0] if scalar is element else Tensor(element.shape, numbers)

    def split(value: Value) -> list[Value]:
        return repack([value] if scalar is element else value.elements, scalar, byte)

    memory: Allocation = Reinterpreted(source.allocation, source.offset + shift, span, join, split)
    return Memref(memory, 0, shape, row_major_strides(shape))


@semantics("memref.extract_strided_metadata")
def extract_strided_metadata(op: Op, memref: Memref) -> list[Value]:
    """A stride that addresses nothing may be any, and so may the layout of an empty memref."""
    is_open = not op.machine.is_target
    strides = [
        UNKNOWN if is_open and static is None and (extent == 1 or not memref.count) else stride
        for extent, stride, static in zip(
            memref.shape, memref.strides, op.operand_types[0].strides or memref.strides, strict=True
        )
    ]
    return [Memref(memref.allocation, 0, (), ()), memref.offset, *memref.shape, *strides]


@semantics("memref.extract_aligned_pointer_as_index")
def extract_aligned_pointer_as_index(op: Op, memref: Memref) -> Value:
    """The number only tells allocations apart."""
    allocation = memref.allocation.base
    if allocation.kind == "argument":
        return allocation.address
    known = op.machine.state.setdefault("addresses", [])
    if allocation not in known:
        known.append(allocation)
    return (known.index(allocation) + 1) << 24 if op.machine.is_target else UNKNOWN
