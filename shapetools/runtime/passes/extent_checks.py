"""Asserts, before each op, what the op assumes about its extents.

Upstream's generate-runtime-verification would check each element's access as well, and lets
operands of a linalg op differ as long as none is read out of bounds.
"""

from collections.abc import Callable, Sequence

from mlir import ir
from mlir.dialects import arith, memref, scf, shape, tensor

from shapetools.ir.edits import before, ops_in
from shapetools.rewrite.queries import constant_int, constant_ints, has_trait, implements, producer
from shapetools.runtime.extents import (
    Index,
    add,
    all_of,
    any_of,
    at_least,
    equal,
    extent,
    extents_of,
    is_memref,
    is_within,
    known,
    maximum,
    mixed,
    multiply,
    product,
    require,
    subtract,
    value_of,
)
from shapetools.runtime.passes.loop_checks import check_structured
from shapetools.runtime.passes.static_extents import MAX_ELEMENTS, check_countable, constant_count

Check = Callable[[ir.OpView], None]
_SMALL_FACTOR = 2**24
"""The size of an existing array, times a factor up to this, cannot overflow."""
_RUN_ONCE = {"scf.execute_region", "scf.if", "scf.index_switch", "shape.assuming"}


def check_extents(module: ir.Operation) -> None:
    checks: dict[str, Check | None] = dict(_CHECKS)
    for op in ops_in(module):
        name = op.operation.name
        if name not in checks:
            checks[name] = _check_by_kind(op)
        if check := checks[name]:
            # The terminator of a parallel loop may hold only insertions.
            is_parallel = name == "tensor.parallel_insert_slice"
            with before(op.operation.parent if is_parallel else op), op.location:
                check(op)


def _check_by_kind(op: ir.OpView) -> Check | None:
    if implements(op, "linalg::LinalgOp"):
        return check_structured
    return _check_same_shapes if has_trait(op, "Elementwise") else None


def _rank_of(value: ir.Value) -> Index:
    if value.type.has_rank:
        return int(value.type.rank)
    return (memref.rank if is_memref(value) else tensor.rank)(value)


def _check_fits(op: ir.OpView, value: ir.Value, type: ir.ShapedType) -> None:
    if not type.has_rank or value.type == type:
        return
    require(op, equal(_rank_of(value), type.rank), f"the rank is not that of {type}")
    for axis, size in enumerate(type.shape):
        if size >= 0:
            require(op, equal(extent(value, axis), size), f"extent {axis} is not that of {type}")


def _check_cast(op: ir.OpView) -> None:
    _check_fits(op, op.operands[0], op.results[0].type)


def _check_same_shapes(op: ir.OpView) -> None:
    arrays = [
        (position, value)
        for position, value in enumerate(op.operands)
        if isinstance(value.type, ir.ShapedType) and not isinstance(value.type, ir.VectorType)
    ]
    if isinstance(op, arith.SelectOp) and len(arrays) < len(op.operands):
        return  # A scalar condition selects a whole operand.
    for position, value in arrays[1:]:
        first_position, first = arrays[0]
        message = f"operands {first_position} and {position} differ in"
        if value == first:
            continue
        if value.type.has_rank and first.type.has_rank:
            for axis in range(value.type.rank):
                same = equal(extent(first, axis), extent(value, axis))
                require(op, same, f"{message} extent {axis}")
        else:
            require(op, shape.shape_eq([extents_of(first), extents_of(value)]), f"{message} shape")
    if not arrays:
        return
    for result in op.results:
        _check_fits(op, arrays[0][1], result.type)


def _check_not_negative(op: ir.OpView, sizes: Sequence[Index]) -> None:
    doubtful = [size for size in sizes if isinstance(size, int) or not _is_extent(size)]
    require(op, all_of(at_least(size, 0) for size in doubtful), "a size is negative")


def _check_allocation(op: ir.OpView) -> None:
    names = "dynamicExtents", "dynamicSizes", "dynamic_sizes"
    sizes = list(next(getattr(op, name) for name in names if hasattr(op, name)))
    numbers, type = [known(size) for size in sizes], op.result.type
    _check_not_negative(op, numbers)
    rest = iter(numbers)
    check_countable(op, [next(rest) if size < 0 else size for size in type.shape])
    static = constant_count(type.shape)
    if sizes and (static > _SMALL_FACTOR or not all(map(_is_extent, sizes))):
        _check_count(op, static, sizes)


def _check_allocation_or_copy(op: ir.OpView) -> None:
    if op.copy is None and op.result.type.has_rank:
        _check_allocation(op)


def _check_count(op: ir.OpView, static: int, sizes: Sequence[Index]) -> None:
    """Multiplies the sizes in floating point, where the product cannot wrap."""
    f64, i64 = ir.F64Type.get(), ir.IntegerType.get_signless(64)
    count = arith.constant(f64, float(static))
    for size in sizes:
        at_least_one = arith.index_cast(i64, value_of(maximum(size, 1)))
        count = arith.mulf(count, arith.sitofp(f64, at_least_one))
    most = arith.constant(f64, float(MAX_ELEMENTS))
    require(op, arith.cmpf(arith.CmpFPredicate.OLE, count, most), "there are too many elements")


def _is_repeated(op: ir.OpView) -> bool:
    around = op.operation.parent
    while around.name in _RUN_ONCE:
        around = around.parent
    return bool(around.name != "func.func")


def _check_axis(op: ir.OpView) -> None:
    if not _is_repeated(op):
        require(op, is_within(known(op.index), _rank_of(op.source)), "the axis is past the rank")


def _check_access(op: ir.OpView) -> None:
    """Only outside loops: inside one, the check would run for each element."""
    indices = list(op.indices)
    if indices and not _is_repeated(op):
        array = op.operands[len(op.operands) - len(indices) - 1]
        fits = (is_within(known(at), extent(array, axis)) for axis, at in enumerate(indices))
        require(op, all_of(fits), "an index is out of range")


def _is_extent(value: ir.Value) -> bool:
    if extract := producer(value, tensor.ExtractOp):
        return producer(extract.tensor, (shape.ShapeOfOp, shape.BroadcastOp)) is not None
    return producer(value, (tensor.DimOp, memref.DimOp)) is not None


def _count_elements(value: ir.Value) -> Index:
    if value.type.has_rank:
        return product(extent(value, axis) for axis in range(value.type.rank))
    return shape.num_elements(extents_of(value))


def _check_reshape(op: ir.OpView) -> None:
    source, sizes = op.operands

    def size_at(position: Index) -> ir.Value:
        size = (memref.load if is_memref(sizes) else tensor.extract)(sizes, [value_of(position)])
        index = ir.IndexType.get()
        return size if size.type == index else arith.index_cast(index, size)

    type = op.results[0].type
    if type.has_rank:
        asked = [size_at(axis) for axis in range(type.rank)]
        _check_not_negative(op, asked)
        for axis, size in enumerate(type.shape):
            if size >= 0:
                require(op, equal(asked[axis], size), f"extent {axis} is not that of {type}")
        listed = producer(sizes, tensor.FromElementsOp)
        check_countable(
            op, [*map(known, listed.elements)] if listed else constant_ints(sizes) or ()
        )
        count = product(asked)
    else:
        loop = scf.ForOp(value_of(0), value_of(extent(sizes, 0)), value_of(1), [value_of(1)])
        with ir.InsertionPoint(loop.body):
            size = size_at(loop.induction_variable)
            _check_not_negative(op, [size])
            scf.YieldOp([multiply(loop.inner_iter_args[0], size)])
        count = loop.results[0]
    require(op, equal(_count_elements(source), count), "the number of elements would change")


def _check_expansion(op: ir.OpView) -> None:
    sizes = mixed(op.static_output_shape, op.output_shape)
    _check_not_negative(op, sizes)
    check_countable(op, sizes)
    for axis, group in enumerate(op.reassociation):
        whole = product(sizes[part.value] for part in group)
        message = f"extent {axis} is not the product of those that it expands to"
        require(op, equal(extent(op.src, axis), whole), message)


def check_concat(op: ir.OpView, along: int) -> None:
    first, *others = op.operands
    type = op.results[0].type
    for axis in range(type.rank):
        total = extent(first, axis)
        for position, other in enumerate(others, 1):
            if axis == along:
                total = add(total, extent(other, axis))
            else:
                message = f"operands 0 and {position} differ in extent {axis}"
                require(op, equal(total, extent(other, axis)), message)
        if not type.is_dynamic_dim(axis):
            require(op, equal(total, type.shape[axis]), f"extent {axis} is not that of {type}")


def _check_slice(op: ir.OpView) -> None:
    inserts = op.operation.name.endswith("insert_slice")
    whole = op.dest if inserts else op.source
    sizes = mixed(op.static_sizes, op.sizes)
    _check_not_negative(op, sizes)
    offsets, strides = mixed(op.static_offsets, op.offsets), mixed(op.static_strides, op.strides)
    for axis, (offset, size, stride) in enumerate(zip(offsets, sizes, strides, strict=True)):
        last, limit = add(offset, multiply(subtract(size, 1), stride)), extent(whole, axis)
        fits = all_of([is_within(offset, limit), is_within(last, limit)])
        require(op, any_of([equal(size, 0), fits]), f"the slice runs past extent {axis}")
    if inserts:
        dynamic = [axis for axis, size in enumerate(op.source.type.shape) if size < 0]
        for axis, size in zip(dynamic, op.sizes, strict=False):
            message = f"extent {axis} of the source is not that of the slice"
            require(op, equal(extent(op.source, axis), size), message)


def _check_pad(op: ir.OpView) -> None:
    lows, highs = mixed(op.static_low, op.low), mixed(op.static_high, op.high)
    type = op.result.type
    _check_not_negative(op, [*lows, *highs])
    if constant_count([*lows, *highs]) > _SMALL_FACTOR:
        sizes = [add(extent(op.source, at), add(lows[at], highs[at])) for at in range(type.rank)]
        _check_not_negative(op, sizes)
        _check_count(op, 1, sizes)
    for axis, size in enumerate(type.shape):
        if size >= 0:
            padded = add(extent(op.source, axis), add(lows[axis], highs[axis]))
            require(op, equal(padded, size), f"extent {axis} is not that of {type}")


def _check_witness(op: ir.OpView) -> None:
    """A region with unused results is erased as dead code, which would lose the failure."""
    require(op, constant_int(op.witness) != 0, "the witness is false")


_CHECKS: dict[str, Check] = {
    "bufferization.alloc_tensor": _check_allocation_or_copy,
    "bufferization.materialize_in_destination": _check_same_shapes,
    "linalg.softmax": _check_same_shapes,
    "memref.alloc": _check_allocation,
    "memref.alloca": _check_allocation,
    "memref.cast": _check_cast,
    "memref.copy": _check_same_shapes,
    "memref.dim": _check_axis,
    "memref.expand_shape": _check_expansion,
    "memref.load": _check_access,
    "memref.reshape": _check_reshape,
    "memref.store": _check_access,
    "memref.subview": _check_slice,
    "shape.assuming": _check_witness,
    "tensor.cast": _check_cast,
    "tensor.concat": lambda op: check_concat(op, op.dim.value),
    "tensor.dim": _check_axis,
    "tensor.empty": _check_allocation,
    "tensor.expand_shape": _check_expansion,
    "tensor.extract": _check_access,
    "tensor.extract_slice": _check_slice,
    "tensor.generate": _check_allocation,
    "tensor.insert": _check_access,
    "tensor.insert_slice": _check_slice,
    "tensor.pad": _check_pad,
    "tensor.parallel_insert_slice": _check_slice,
    "tensor.reshape": _check_reshape,
    "tensor.splat": _check_allocation,
}
