"""The extents of a shape: scalars where its rank is static, and a tensor where it is not."""

from collections.abc import Callable
from typing import TypeAlias

from mlir import ir
from mlir.dialects import tensor

from shapetools import constant_ints, extent_tensor_type, producer
from shapetools.patterns.lowering.control import accumulate, generate
from shapetools.patterns.lowering.scalars import (
    Flag,
    Index,
    any_of,
    differ,
    known,
    minimum,
    value_of,
)
from shapetools.patterns.support.extents import MAX_RANK, REACH, is_vector_of_extents, static_length

Extents: TypeAlias = list[Index] | ir.Value


def elements_of(vector: ir.Value) -> Extents:
    """The scalars of a shape of static rank, reusing those it was built from. Else `vector`."""
    source, length = vector, static_length(vector.type)
    for _ in range(REACH):
        cast = producer(source, tensor.CastOp)
        if cast is None or not is_vector_of_extents(cast.source.type):
            break
        source = cast.source
        length = static_length(source.type) if length is None else length
    if length is None or length > MAX_RANK:
        return vector
    if static_length(source.type) == length:
        if listed := producer(source, tensor.FromElementsOp):
            return [known(element) for element in listed.elements]
        if (constants := constant_ints(source)) is not None:
            return list(constants)
    return [element_at(vector, position) for position in range(length)]


def tensor_of(extents: Extents, type: ir.Type | None = None) -> ir.Value:
    """The extents as a tensor of `type`, by default `tensor<?xindex>`."""
    type = type or extent_tensor_type()
    if isinstance(extents, list):
        elements = [value_of(extent) for extent in extents]
        extents = tensor.from_elements(extent_tensor_type(len(elements)), elements)
    if extents.type == type:
        return extents
    if (cast := producer(extents, tensor.CastOp)) and cast.source.type == type:
        return cast.source
    # If the shape cannot have that type, the program is undefined, but must still be valid.
    if not is_vector_of_extents(type):
        extents = tensor.cast(ir.UnrankedTensorType.get(ir.IndexType.get()), extents)
    elif len({static_length(type), static_length(extents.type)} - {None}) > 1:
        extents = tensor.cast(extent_tensor_type(), extents)
    return extents if extents.type == type else tensor.cast(type, extents)


def element_at(vector: ir.Value, position: Index) -> ir.Value:
    return tensor.extract(vector, [value_of(position)])


def rank_of(extents: Extents) -> Index:
    return len(extents) if isinstance(extents, list) else tensor.dim(extents, value_of(0))


def most_static(*alternatives: Extents) -> Extents:
    """Among equal shapes, the one with the most static extents."""
    static = [extents for extents in alternatives if isinstance(extents, list)]
    if not static:
        return alternatives[0]
    return max(static, key=lambda extents: sum(isinstance(extent, int) for extent in extents))


def pairwise(lhs: Extents, rhs: Extents, combine: Callable[[Index, Index], Index]) -> Extents:
    """Combines the extents at each position, up to the smaller rank."""
    if isinstance(lhs, list) and isinstance(rhs, list):
        return [combine(*pair) for pair in zip(lhs, rhs, strict=False)]
    rank = minimum(rank_of(lhs), rank_of(rhs))
    left, right = tensor_of(lhs), tensor_of(rhs)
    return generate(rank, lambda at: combine(element_at(left, at), element_at(right, at)))


def are_different(lhs: Extents, rhs: Extents) -> Flag:
    if lhs == rhs:
        return False
    if isinstance(lhs, list) and isinstance(rhs, list):
        return len(lhs) != len(rhs) or any_of(*map(differ, lhs, rhs))
    ranks = rank_of(lhs), rank_of(rhs)
    left, right = tensor_of(lhs), tensor_of(rhs)
    return accumulate(
        minimum(*ranks),
        differ(*ranks),
        lambda at, so_far: any_of(so_far, differ(element_at(left, at), element_at(right, at))),
    )
