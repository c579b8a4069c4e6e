"""Converts vectors, and tensors of vectors, to and from tensors of their lanes.

Lanes are moved one by one, since LLVM packs narrow lanes and pads the vector, and NumPy does
neither.
"""

import math
from collections.abc import Callable, Sequence

from mlir import ir
from mlir.dialects import arith, scf, tensor, ub, vector

from shapetools.runtime.extents import Index, add, extent, multiply, value_of


def holds_vectors(type: ir.Type) -> bool:
    is_tensor = isinstance(type, ir.RankedTensorType)
    return isinstance(type.element_type if is_tensor else type, ir.VectorType)


def lanes_type(type: ir.Type) -> ir.Type:
    """tensor<?xvector<4xf32>>  ->  tensor<?x4xf32>"""
    if isinstance(type, ir.VectorType):
        return ir.RankedTensorType.get(type.shape, type.element_type)
    inner = type.element_type
    return ir.RankedTensorType.get([*type.shape, *inner.shape], inner.element_type)


def from_lanes(lanes: ir.Value, type: ir.Type) -> ir.Value:
    if isinstance(type, ir.VectorType):
        return _read_vector(lanes, [], type)
    return _generate(type, lanes, lambda at: _read_vector(lanes, at, type.element_type))


def to_lanes(value: ir.Value) -> ir.Value:
    def lane_at(at: Sequence[ir.Value]) -> ir.Value:
        if isinstance(value.type, ir.VectorType):
            return _read_lane(value, at)
        rank = value.type.rank
        return _read_lane(tensor.extract(value, at[:rank]), at[rank:])

    return _generate(lanes_type(value.type), value, lane_at)


def _generate(
    type: ir.Type, like: ir.Value, element_at: Callable[[list[ir.Value]], ir.Value]
) -> ir.Value:
    if not type.rank:
        return tensor.from_elements(type, [element_at([])])
    sizes = [extent(like, axis) for axis, size in enumerate(type.shape) if size < 0]
    generate = tensor.GenerateOp(type, sizes)
    body = generate.body.blocks.append(*[ir.IndexType.get()] * type.rank)
    with ir.InsertionPoint(body):
        tensor.YieldOp(element_at(list(body.arguments)))
    return generate.result


def _flat(type: ir.VectorType) -> ir.VectorType:
    """Only the last axis of a vector can be indexed by a value."""
    return ir.VectorType.get([math.prod(type.shape)], type.element_type)


def _read_vector(lanes: ir.Value, outer: Sequence[ir.Value], type: ir.VectorType) -> ir.Value:
    flat = _flat(type)
    loop = scf.ForOp(value_of(0), value_of(flat.shape[0]), value_of(1), [ub.poison(flat)])
    with ir.InsertionPoint(loop.body):
        rest = position = loop.induction_variable
        inner: list[ir.Value] = []
        for size in map(value_of, reversed(type.shape)):
            inner.insert(0, arith.remui(rest, size))
            rest = arith.divui(rest, size)
        lane = tensor.extract(lanes, [*outer, *inner])
        scf.YieldOp([vector.insert(lane, loop.inner_iter_args[0], [position], _dynamic())])
    return vector.shape_cast(type, loop.results[0])


def _read_lane(whole: ir.Value, at: Sequence[ir.Value]) -> ir.Value:
    position: Index = 0
    for index, size in zip(at, whole.type.shape, strict=True):
        position = add(multiply(position, size), index)
    flat = vector.shape_cast(_flat(whole.type), whole)
    return vector.extract(flat, [value_of(position)], _dynamic())


def _dynamic() -> list[int]:
    return [ir.ShapedType.get_dynamic_size()]
