"""Lowers masks and n-D reductions, and rewrites the vector ops that upstream lowers wrongly."""

import math
from collections.abc import Callable
from typing import Any

from mlir import ir
from mlir.dialects import arith, memref, vector
from mlir.dialects.math import fma

from shapetools.ir.edits import before, body_of, ops_in, refusal, replace
from shapetools.passes.pipelines import run_pipeline
from shapetools.rewrite.constants import constant
from shapetools.runtime.builders import with_element_type
from shapetools.runtime.extents import value_of
from shapetools.runtime.passes import vector_positions
from shapetools.runtime.passes.vector_rows import (
    as_type,
    row_at,
    row_positions,
    splat,
    spread,
    transposed,
    with_row,
    without_signedness,
)
from shapetools.upstream.vector_forms import (
    axes_of,
    flaw_of,
    is_in_mask_region,
    kind_of,
)

_FLOAT_IDENTITIES = {
    "add": -0.0,
    "mul": 1.0,
    "minimumf": math.inf,
    "maximumf": -math.inf,
    "minnumf": math.nan,
    "maxnumf": math.nan,
}


class _VectorOps:
    def __contains__(self, name: object) -> bool:
        return str(name).startswith("vector.")


def lower_vector_ops(module: ir.Operation) -> None:
    """Runs before bufferization, which cannot copy a tensor inside a `vector.mask`."""
    ops = ops_in(module, _VectorOps())
    for op in ops:
        _check(op)
    names = {op.operation.name for op in ops}
    if "vector.contract" in names:
        names.add("vector.multi_reduction")
    for name, rewrite in _REWRITES.items():
        for op in ops_in(module, {name}) if name in names else []:
            with before(op.operation.parent if is_in_mask_region(op) else op):
                rewrite(op)
    if "vector.mask" in names:
        run_pipeline(module, "func.func(lower-vector-mask)")
    if "vector.multi_reduction" in names:
        run_pipeline(module, "func.func(lower-vector-multi-reduction)")
        for op in ops_in(module, {"vector.reduction"}):
            with before(op):
                _start_sum_from_negative_zero(op)


def _check(op: Any) -> None:
    name, types = op.operation.name, [value.type for value in (*op.operands, *op.results)]
    if flaw := flaw_of(op):
        raise refusal(op, f"'{name}' has no meaning: {flaw}")
    if name == "vector.vscale" or any(getattr(type, "scalable", False) for type in types):
        raise refusal(op, f"'{name}' is for scalable vectors, which cannot be compiled")


def _replace_with_mask(op: Any, value: ir.Value) -> None:
    """Replaces `op`, and the `vector.mask` around it if there is one."""
    replace(op.operation.parent.opview if is_in_mask_region(op) else op, [value])


def _identity_of(kind: str, type: ir.Type) -> float:
    """The element that leaves the result of a reduction unchanged."""
    if not isinstance(type, ir.IntegerType | ir.IndexType):
        return _FLOAT_IDENTITIES[kind]
    half = 1 << getattr(type, "width", 64) - 1
    return {"mul": 1, "and": -1, "minui": -1, "minsi": half - 1, "maxsi": -half}.get(kind, 0)


def _unmasked_lanes(op: Any, lanes: ir.Value) -> ir.Value:
    """Upstream starts a masked minimum or maximum of floats from a finite number."""
    if not is_in_mask_region(op):
        return lanes
    identity = constant(lanes.type, _identity_of(kind_of(op), lanes.type.element_type))
    return arith.select(op.operation.parent.operands[0], lanes, identity)


def _lower_reduction(op: Any) -> None:
    """A masked reduction loses its flags, since the identity may be a NaN or an infinity."""
    if not is_in_mask_region(op):
        _start_sum_from_negative_zero(op)
        return
    lanes = _unmasked_lanes(op, without_signedness(op.vector))
    start = None if op.acc is None else without_signedness(op.acc)
    total = vector.ReductionOp(lanes.type.element_type, op.kind, lanes, acc=start)
    _replace_with_mask(op, as_type(total.result, op.dest.type))
    with before(total):
        _start_sum_from_negative_zero(total)


def _lower_multi_reduction(op: Any) -> None:
    """The lowering takes neither an empty list of dimensions nor integers with a signedness."""
    lanes = _unmasked_lanes(op, without_signedness(op.source))
    dimensions, type = list(op.reduction_dims), lanes.type
    if not dimensions:
        lanes = vector.shape_cast(ir.VectorType.get([*type.shape, 1], type.element_type), lanes)
        dimensions = [type.rank]
    total = vector.multi_reduction(op.kind, lanes, without_signedness(op.acc), dimensions)
    _replace_with_mask(op, as_type(total, op.dest.type))


def _start_sum_from_negative_zero(op: Any) -> None:
    """The lowering starts from +0.0, so that a sum of negative zeros loses its sign."""
    if op.acc is None and kind_of(op) == "add" and isinstance(op.dest.type, ir.FloatType):
        zero = constant(op.dest.type, -0.0)
        total = vector.reduction(op.dest.type, op.kind, op.vector, acc=zero, fastmath=op.fastmath)
        replace(op, [total])


def _lower_contraction(op: Any) -> None:
    """Upstream lowers only sums, of one type of integer or float."""
    element = getattr(op.acc.type, "element_type", op.acc.type)
    is_float = isinstance(element, ir.FloatType)
    for position in (0, 1):
        factor = op.operands[position]
        own = factor.type.element_type
        if own == element:
            continue
        is_alike = isinstance(own, ir.FloatType) == is_float
        if not (is_alike and getattr(own, "width", 64) < getattr(element, "width", 0)):
            raise refusal(op, f"'vector.contract' cannot extend {own} to {element}")
        extend = arith.extf if is_float else arith.extsi
        op.operands[position] = extend(with_element_type(factor.type, element), factor)
    if kind_of(op) == "add" and not isinstance(element, ir.IndexType):
        return
    *inputs, kept = (
        [ir.AffineDimExpr(result).position for result in mapping.value.results]
        for mapping in op.indexing_maps
    )
    sizes = dict(zip(inputs[0] + inputs[1], op.lhs.type.shape + op.rhs.type.shape, strict=True))
    shape = [sizes.get(at, 1) for at in range(len(op.iterator_types))]
    factors = spread(op.lhs, inputs[0], shape), spread(op.rhs, inputs[1], shape)
    products = _unmasked_lanes(op, (arith.mulf if is_float else arith.muli)(*factors))
    order = kept + [at for at in range(len(shape)) if at not in kept]
    products = transposed(products, order)
    reduced = list(range(len(kept), len(shape)))
    _replace_with_mask(op, vector.multi_reduction(op.kind, products, op.acc, reduced))


def _lower_outer_product(op: Any) -> None:
    """Fuses a sum of floats, as for `vector.fma`, and takes the signedness off integers."""
    type, is_masked = op.result.type, is_in_mask_region(op)
    if not getattr(type.element_type, "is_signless", True):
        lhs, rhs, *rest = map(without_signedness, op.operands)
        plain, start = with_element_type(type, lhs.type.element_type), rest[0] if rest else None
        total = as_type(vector.outerproduct(plain, lhs, rhs, acc=start, kind=op.kind), type)
    elif (
        op.acc is not None and kind_of(op) == "add" and isinstance(type.element_type, ir.FloatType)
    ):
        total, width = op.acc, type.shape[-1:]
        for at in row_positions(type.shape):
            lanes, scalar = (op.rhs, row_at(op.lhs, at)) if at else (op.lhs, op.rhs)
            total = with_row(total, at, fma(splat(width, scalar), lanes, row_at(op.acc, at)))
    else:
        return
    if is_masked and op.acc is not None:
        total = arith.select(op.operation.parent.operands[0], total, op.acc)
    _replace_with_mask(op, total)


def _fuse(op: Any) -> None:
    """The lowering leaves it to the target whether the product is rounded."""
    replace(op, [fma(*op.operands)])


def _unmask_access(op: Any) -> None:
    """Upstream drops the access's own mask and the pass-through values."""
    inner = body_of(op).operations[0]
    if not isinstance(inner, vector.TransferReadOp | vector.TransferWriteOp | vector.GatherOp):
        return
    if inner.mask is not None:
        position = len(inner.operands) - (2 if isinstance(inner, vector.GatherOp) else 1)
        inner.operands[position] = arith.andi(op.mask, inner.mask)
        inner.move_before(op)
        results = list(inner.results)
    elif op.passthru is not None:
        read = inner.base, inner.indices, inner.permutation_map, inner.padding, inner.in_bounds
        results = [vector.transfer_read(inner.result.type, *read, mask=op.mask)]
    else:
        return
    if op.passthru is not None:
        mask = op.mask
        if isinstance(inner, vector.TransferReadOp):
            moving = sorted(
                (axis, at) for at, axis in enumerate(axes_of(inner)) if axis is not None
            )
            mask = spread(mask, [at for _, at in moving], op.passthru.type.shape)
        results = [arith.select(mask, results[0], op.passthru)]
    replace(op, results)


def _access_without_type_cast(op: Any) -> None:
    """The lowering keeps the address, though LLVM pads, packs and aligns the rows of a vector."""
    source, element = op.memref, op.result.type.element_type
    ends = source.type.element_type, element
    if isinstance(element, ir.VectorType) and not isinstance(ends[0], ir.VectorType):
        for user in [use.owner.opview for use in op.result.uses]:
            if not isinstance(user, memref.LoadOp | memref.StoreOp) or user.memref != op.result:
                continue
            with before(user):
                indices = [*user.indices, *[value_of(0)] * element.rank]
                if isinstance(user, memref.LoadOp):
                    replace(user, [vector.load(element, source, indices)])
                else:
                    vector.store(user.value, source, indices)
                    replace(user)
    vectors = [type for type in ends if isinstance(type, ir.VectorType)]
    if not list(op.result.uses):
        op.erase()
    elif len(vectors) == 1 and _has_other_layout(vectors[0]):
        raise refusal(op, f"a {vectors[0]} is not laid out in memory as its elements are")


def _has_other_layout(type: ir.VectorType) -> bool:
    width, length = getattr(type.element_type, "width", 64), [1, *type.shape][-1]
    return width < 8 or (width * length).bit_count() != 1


_REWRITES: dict[str, Callable[[Any], None]] = {
    "vector.contract": _lower_contraction,
    "vector.multi_reduction": _lower_multi_reduction,
    "vector.reduction": _lower_reduction,
    "vector.outerproduct": _lower_outer_product,
    "vector.fma": _fuse,
    "vector.mask": _unmask_access,
    **vector_positions.REWRITES,
    "vector.type_cast": _access_without_type_cast,
}
