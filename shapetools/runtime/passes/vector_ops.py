"""Lowers `vector.mask` and `vector.multi_reduction`, and repairs masks and reductions."""

import math
from collections.abc import Callable
from typing import Any

from mlir import ir
from mlir.dialects import arith, vector

from shapetools.ir.edits import before, body_of, ops_in, replace
from shapetools.passes.pipelines import run_pipeline
from shapetools.rewrite.constants import constant

_FLOAT_IDENTITIES = {
    "add": -0.0,
    "mul": 1.0,
    "minimumf": math.inf,
    "maximumf": -math.inf,
    "minnumf": math.nan,
    "maxnumf": math.nan,
}


def lower_vector_ops(module: ir.Operation) -> None:
    """Runs before bufferization, which cannot copy a tensor inside a `vector.mask`."""
    names = {op.operation.name for op in ops_in(module, _REWRITES)}
    for name, rewrite in _REWRITES.items():
        if name not in names:
            continue
        for op in ops_in(module, {name}):
            with before(op):
                rewrite(op)
    if "vector.mask" in names:
        run_pipeline(module, "func.func(lower-vector-mask)")
    if "vector.multi_reduction" in names:
        run_pipeline(module, "func.func(lower-vector-multi-reduction)")
        for op in ops_in(module, {"vector.reduction"}):
            with before(op):
                _start_sum_from_negative_zero(op)


def _kind_of(reduction: Any) -> str:
    return str(reduction.kind).removeprefix("#vector.kind<").removesuffix(">")


def _identity_of(kind: str, type: ir.Type) -> float:
    """The element that leaves the result of a reduction unchanged."""
    if not isinstance(type, ir.IntegerType | ir.IndexType):
        return _FLOAT_IDENTITIES[kind]
    half = 1 << getattr(type, "width", 64) - 1
    return {"mul": 1, "and": -1, "minui": -1, "minsi": half - 1, "maxsi": -half}.get(kind, 0)


def _unmask_reduction(op: Any) -> None:
    """Upstream starts a masked minimum or maximum of floats from a finite number."""
    reduction = body_of(op).operations[0]
    if not isinstance(reduction, vector.ReductionOp | vector.MultiDimReductionOp):
        return
    lanes = reduction.operands[0]
    identity = constant(lanes.type, _identity_of(_kind_of(reduction), lanes.type.element_type))
    reduction.operands[0] = arith.select(op.mask, lanes, identity)
    reduction.move_before(op)
    replace(op, [reduction.results[0]])


def _reduce_at_least_one_dimension(op: Any) -> None:
    """The lowering cannot take an empty list of dimensions."""
    if len(op.reduction_dims):
        return
    type = op.source.type
    padded = ir.VectorType.get(
        [*type.shape, 1], type.element_type, scalable=[*type.scalable_dims, False]
    )
    op.operands[0] = vector.shape_cast(padded, op.source)
    op.reduction_dims = ir.DenseI64ArrayAttr.get([type.rank])


def _start_sum_from_negative_zero(op: Any) -> None:
    """The lowering starts from +0.0, so that a sum of negative zeros loses its sign."""
    if op.acc is None and _kind_of(op) == "add" and isinstance(op.dest.type, ir.FloatType):
        zero = constant(op.dest.type, -0.0)
        total = vector.reduction(op.dest.type, op.kind, op.vector, acc=zero, fastmath=op.fastmath)
        replace(op, [total])


_REWRITES: dict[str, Callable[[Any], None]] = {
    "vector.mask": _unmask_reduction,
    "vector.multi_reduction": _reduce_at_least_one_dimension,
    "vector.reduction": _start_sum_from_negative_zero,
}
