"""Writes the ids, shuffles and reductions of gpu with thread ids, shuffles of `i32` and barriers.

Both targets run the result. Upstream's lowerings take only some types, no `gpu.all_reduce` in a
region or without `uniform`, and give the wrong lanes for a shuffle `up` of a width below 32.
"""

import math
from collections.abc import Callable
from typing import Any

from mlir import ir
from mlir.dialects import arith, gpu, memref, scf, vector

from shapetools.ir.edits import body_of, refusal, replace
from shapetools.rewrite.constants import constant
from shapetools.rewrite.queries import constant_int, enum_value
from shapetools.runtime.builders import with_signedness
from shapetools.runtime.extents import (
    Index,
    all_of,
    divide_up,
    equal,
    is_within,
    minimum,
    product,
    subtract,
    value_of,
)
from shapetools.runtime.gpu.building import clone_with, delinearize, linearize, loop, when
from shapetools.runtime.gpu.combiners import combine
from shapetools.runtime.gpu.device_code import SUBGROUP_SIZE
from shapetools.runtime.gpu.limits import MAX_BLOCK_SIZE
from shapetools.runtime.gpu.memory_spaces import new_workgroup_buffer

_Combiner = Callable[[ir.Value, ir.Value], ir.Value]
_AXES = gpu.Dimension.x, gpu.Dimension.y, gpu.Dimension.z


def _block_size() -> Index:
    return product(map(gpu.block_dim, _AXES))


def subgroup_and_lane() -> list[ir.Value]:
    x, y, z = map(gpu.thread_id, _AXES)
    number = linearize(linearize(z, gpu.block_dim(_AXES[1]), y), gpu.block_dim(_AXES[0]), x)
    return delinearize(number, [MAX_BLOCK_SIZE // SUBGROUP_SIZE, SUBGROUP_SIZE])


def _global_id(op: Any) -> ir.Value:
    axis = op.dimension
    return linearize(gpu.block_id(axis), gpu.block_dim(axis), gpu.thread_id(axis))


def _i32(number: Index) -> ir.Value:
    return arith.index_cast(ir.IntegerType.get_signless(32), value_of(number))


def as_index(number: ir.Value) -> ir.Value:
    return arith.index_cast(ir.IndexType.get(), number)


def source_lane(mode: gpu.ShuffleMode, lane: ir.Value, offset: ir.Value) -> ir.Value:
    modes = gpu.ShuffleMode
    move = {modes.XOR: arith.xori, modes.UP: arith.subi, modes.DOWN: arith.addi}.get(mode)
    return move(lane, offset) if move else offset


def _by_words(value: ir.Value, exchange: Callable[[ir.Value], ir.Value]) -> ir.Value:
    """Applies `exchange` to each 32 bits of a scalar or a vector."""
    type = value.type
    if isinstance(type, ir.VectorType):
        if type.rank != 1:
            flat = vector.shape_cast(
                ir.VectorType.get([math.prod(type.shape)], type.element_type), value
            )
            return vector.shape_cast(type, _by_words(flat, exchange))
        lanes = [vector.extract(value, [], [at]) for at in range(type.shape[0])]
        return vector.from_elements(type, [_by_words(lane, exchange) for lane in lanes])
    if isinstance(type, ir.IndexType):
        return as_index(
            _by_words(arith.index_cast(ir.IntegerType.get_signless(64), value), exchange)
        )
    bits, i32 = ir.IntegerType.get_signless(type.width), ir.IntegerType.get_signless(32)
    if isinstance(type, ir.FloatType):
        return arith.bitcast(type, _by_words(arith.bitcast(bits, value), exchange))
    if type != bits:
        return with_signedness(_by_words(with_signedness(value, bits), exchange), type)
    if type.width <= 32:
        return (
            exchange(value)
            if type == i32
            else arith.trunci(type, exchange(arith.extui(i32, value)))
        )
    result = constant(type, 0)
    for shift in (constant(type, start) for start in range(0, type.width, 32)):
        word = exchange(arith.trunci(i32, arith.shrui(value, shift)))
        result = arith.ori(result, arith.shli(arith.extui(type, word), shift))
    return result


def _shuffle(value: ir.Value, mode: gpu.ShuffleMode, offset: Index, width: Index) -> ir.Value:
    """Only the lanes below `width` may do this."""
    return _by_words(value, lambda word: gpu.shuffle(word, _i32(offset), _i32(width), mode)[0])


def _lower_shuffle(op: Any) -> list[ir.Value]:
    """A lane without a valid source keeps its own value, as in CUDA."""
    mode, offset, width = (
        enum_value(op.mode, gpu.ShuffleMode),
        as_index(op.offset),
        as_index(op.width),
    )
    lane = subgroup_and_lane()[1]
    source = source_lane(mode, lane, offset)
    is_valid = value_of(all_of([is_within(lane, width), is_within(source, width)]))
    if constant_int(op.width) == SUBGROUP_SIZE:
        received = _shuffle(op.value, mode, offset, width)
    else:
        takes_part = scf.IfOp(value_of(is_within(lane, width)), [op.value.type], has_else=True)
        with ir.InsertionPoint(takes_part.then_block):
            scf.YieldOp([_shuffle(op.value, gpu.ShuffleMode.IDX, source, width)])
        with ir.InsertionPoint(takes_part.else_block):
            scf.YieldOp([op.value])
        received = takes_part.results[0]
    return [arith.select(is_valid, received, op.value), is_valid]


def _combiner_of(op: Any) -> _Combiner:
    if op.op is not None:
        kind, type = str(enum_value(op.op, gpu.AllReduceOperation)), op.value.type
        if kind in ("add", "mul", "and", "or", "xor"):
            kind += "f" if isinstance(getattr(type, "element_type", type), ir.FloatType) else "i"
        return lambda lhs, rhs: combine(f"arith.{kind}", lhs, rhs)
    if len(op.regions[0].blocks) > 1:
        raise refusal(op, "the region of a 'gpu.all_reduce' must have one block; use 'scf.if'")

    def inline(lhs: ir.Value, rhs: ir.Value) -> ir.Value:
        values = dict(zip(body_of(op).arguments, (lhs, rhs), strict=True))
        *work, last = body_of(op).operations
        for inner in work:
            values.update(zip(inner.results, clone_with(inner, values).results, strict=True))
        return values.get(last.operands[0], last.operands[0])

    return inline


def _reduce_clusters(value: ir.Value, combiner: _Combiner, size: int, stride: int) -> ir.Value:
    """Gives each lane the total of its cluster. The last subgroup of a block may lack lanes."""
    subgroup, lane = subgroup_and_lane()
    width = minimum(subtract(_block_size(), linearize(subgroup, SUBGROUP_SIZE, 0)), SUBGROUP_SIZE)
    for level in range(size.bit_length() - 1):
        other = _shuffle(value, gpu.ShuffleMode.XOR, stride << level, width)
        exists = is_within(arith.xori(lane, value_of(stride << level)), width)
        value = arith.select(exists, combiner(value, other), value)
    # Where lanes are lacking, only the first of a cluster has heard from all the others.
    first = arith.andi(lane, value_of(~((size - 1) * stride)))
    return _shuffle(value, gpu.ShuffleMode.IDX, first, width)


def _lower_subgroup_reduce(op: Any) -> ir.Value:
    size = SUBGROUP_SIZE if op.cluster_size is None else op.cluster_size.value
    stride = op.cluster_stride.value
    if size * stride > SUBGROUP_SIZE:
        raise refusal(op, "the clusters of this 'gpu.subgroup_reduce' span more than 32 lanes")
    return _reduce_clusters(op.value, _combiner_of(op), size, stride)


def _lower_all_reduce(op: Any) -> ir.Value:
    combiner, (subgroup, lane) = _combiner_of(op), subgroup_and_lane()
    type = ir.MemRefType.get([MAX_BLOCK_SIZE // SUBGROUP_SIZE], op.value.type)
    totals = new_workgroup_buffer(op, type)
    total = _reduce_clusters(op.value, combiner, SUBGROUP_SIZE, 1)
    with when(equal(lane, 0)):
        memref.store(total, totals, [subgroup])
    gpu.barrier()
    count, first = divide_up(_block_size(), SUBGROUP_SIZE), memref.load(totals, [value_of(0)])
    (total,) = loop(
        1, count, 1, [first], lambda at, old: [combiner(old[0], memref.load(totals, [at]))]
    )
    gpu.barrier()  # In a loop, the next iteration writes the buffer again.
    return total


def _by_value(build: Callable[[Any], Index]) -> Callable[[Any], None]:
    return lambda op: replace(op, [value_of(build(op))])


LOWERINGS: dict[str, Callable[[Any], None]] = {
    "gpu.all_reduce": _by_value(_lower_all_reduce),
    "gpu.global_id": _by_value(_global_id),
    "gpu.lane_id": _by_value(lambda op: subgroup_and_lane()[1]),
    "gpu.num_subgroups": _by_value(lambda op: divide_up(_block_size(), SUBGROUP_SIZE)),
    "gpu.shuffle": lambda op: replace(op, _lower_shuffle(op)),
    "gpu.subgroup_id": _by_value(lambda op: subgroup_and_lane()[0]),
    "gpu.subgroup_reduce": _by_value(_lower_subgroup_reduce),
    "gpu.subgroup_size": _by_value(lambda op: SUBGROUP_SIZE),
}
