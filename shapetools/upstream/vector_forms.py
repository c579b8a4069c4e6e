"""Queries on vector ops, for their guards and for the passes that lower them."""

from typing import Any

from mlir import ir

_SOME_VSCALE = 1009
"""A prime, so that a scalable extent is not mistaken for a fixed one or for a product of some."""
_FLOAT_KINDS = ("minnumf", "maxnumf", "minimumf", "maximumf")


def extents_of(type: ir.Type) -> list[int]:
    """The extents of a vector on a target whose `vscale` is not 1. A scalar has none."""
    if not isinstance(type, ir.VectorType):
        return []
    pairs = zip(type.shape, type.scalable_dims, strict=True)
    return [size * _SOME_VSCALE if is_scalable else size for size, is_scalable in pairs]


def kind_of(op: Any) -> str:
    return str(op.kind).removeprefix("#vector.kind<").removesuffix(">")


def is_in_mask_region(op: Any) -> bool:
    return bool(op.operation.parent.name == "vector.mask")


def vector_of(transfer: Any) -> ir.Value:
    is_read = transfer.operation.name == "vector.transfer_read"
    return transfer.result if is_read else transfer.valueToStore


def axes_of(transfer: Any) -> list[int | None]:
    """For each dimension of the transfer, its axis in the base, or None if it is broadcast."""
    return [
        ir.AffineDimExpr(result).position if str(result) != "0" else None
        for result in transfer.permutation_map.value.results
    ]


def has_unit_stride(type: ir.MemRefType) -> bool:
    """Whether the elements along the last axis are known to be adjacent."""
    if not type.rank or isinstance(type.layout, ir.AffineMapAttr):
        return not type.rank or type.affine_map == ir.AffineMap.get_identity(type.rank)
    return bool(type.get_strides_and_offset()[0][-1] == 1)


def is_off_by_one_rank(extract: Any) -> bool:
    """The verifier lets a scalar and a vector of one element stand for each other."""
    rank = len(extents_of(extract.result.type))
    return bool(len(extract.static_position) + rank != extract.source.type.rank)


def flaw_of(op: Any) -> str | None:
    """Why the verifier should have refused `op`, if it should have."""
    match op.operation.name:
        case "vector.multi_reduction":
            dimensions, type = list(op.reduction_dims), op.source.type
            if len(set(dimensions) & set(range(type.rank))) < len(dimensions):
                return f"its dimensions {dimensions} are not distinct dimensions of {type}"
            kind, is_float = kind_of(op), isinstance(type.element_type, ir.FloatType)
            if kind not in ("add", "mul") and (kind in _FLOAT_KINDS) != is_float:
                return f"there is no {kind} of {type.element_type}"
        case "vector.insert":
            part, whole = op.valueToStore.type, op.dest.type
            element = part.element_type if isinstance(part, ir.VectorType) else part
            rest = extents_of(whole)[len(op.static_position) :]
            if element != whole.element_type or extents_of(part) != rest:
                return f"{part} is no part of {whole}"
        case "vector.transpose":
            extents = extents_of(op.vector.type)
            if extents_of(op.result.type) != [extents[axis] for axis in op.permutation]:
                return "it changes which dimensions are scalable"
        case "vector.mask":
            yielded = list(op.regions[0].blocks[0].operations)[-1].operands
            if [value.type for value in yielded] != list(op.results.types):
                return "its results do not have the types that it yields"
            if op.passthru is not None and len(op.regions[0].blocks[0].operations) == 1:
                shapes = [extents_of(type) for type in op.results.types]
                if shapes != [extents_of(op.mask.type)]:
                    return "it has a passthru, but not one result of the mask's shape"
    return None
