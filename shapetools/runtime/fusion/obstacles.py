"""Patterns that remove the ops which keep a producer from being fused into its consumer."""

from typing import Any

from mlir import ir
from mlir.dialects import tensor

from shapetools.analysis.shapes import shapes_at
from shapetools.ir.edits import body_of
from shapetools.rewrite.decorators import pattern
from shapetools.rewrite.queries import is_pure, producer
from shapetools.rewrite.rewriter import Replacement, Rewriter
from shapetools.rewrite.rules import PatternSet
from shapetools.runtime.extents import value_of
from shapetools.runtime.generics import (
    EXPENSIVE,
    cost_of,
    is_on_tensors,
    is_unused,
    maps_of,
    plain_loops,
    reductions_of,
    set_maps,
)

_RESHAPES = ("tensor.reshape", "tensor.expand_shape", "tensor.collapse_shape")


@pattern(tensor.DimOp)
def trace_dim(op: tensor.DimOp, rewriter: Rewriter) -> Replacement:
    """dim(generic(%x))  ->  dim(%x), so that the generic has one use less"""
    value = shapes_at(op).representative(op.result)
    return rewriter.decline("it already represents its extent") if value == op.result else value


@pattern("linalg.generic")
def read_past_unit_axes(op: Any, rewriter: Rewriter) -> Replacement:
    """generic ins(reshape(%x))  ->  generic ins(%x), if that only adds or drops extents of 1"""
    for position, operand in enumerate(op.inputs):
        axes = _matching_axes(operand, op)
        if axes is None:
            continue
        maps, zero = maps_of(op), ir.AffineConstantExpr.get(0)
        old = maps[position]
        results = [zero if axis is None else old.results[axis] for axis in axes]
        maps[position] = ir.AffineMap.get(old.n_dims, 0, results)
        if {loop for one in maps for loop in plain_loops(one)} >= set(range(old.n_dims)):
            with rewriter.modify(op):
                op.operands[position] = operand.owner.operands[0]
                set_maps(op, maps)
            return None
    return rewriter.decline("no input is such a reshape")


def _matching_axes(value: ir.Value, at: Any) -> list[int | None] | None:
    """Maps each axis of a reshape's source to an axis of its result, or to None if it is 1.

    Returns None unless `value` is a reshape that only adds or drops extents of 1.
    """
    reshape = producer(value, _RESHAPES)
    if reshape is None or not reshape.operands[0].type.has_rank:
        return None
    source, shapes = reshape.operands[0], shapes_at(at)
    old, new = shapes.shape_of(source) or [], shapes.shape_of(value) or []
    kept = [axis for axis, size in enumerate(value.type.shape) if size != 1]
    others = [axis for axis, size in enumerate(source.type.shape) if size != 1]
    if not old and others:
        return None
    if (not new and kept) or not shapes.equal([old[at] for at in others], [new[at] for at in kept]):
        return None
    pairs = dict(zip(others, kept, strict=True))
    return [pairs.get(axis) for axis in range(source.type.rank)]


@pattern(tensor.ExtractOp)
def compute_where_read(op: tensor.ExtractOp, rewriter: Rewriter) -> Replacement:
    """extract(generic(%x, %y))[%i]  ->  the body on %x[%i] and %y[%i], in another generic's body"""
    source: Any = rewriter.producer(op.tensor, "linalg.generic")
    if source is None or op.operation.parent.name != "linalg.generic":
        return rewriter.decline("it is no read of one generic in the body of another")
    if len(list(op.tensor.uses)) > 1 or source.operation.block != op.operation.parent.block:
        return rewriter.decline("the tensor is needed anyway, or is made less often")
    if not _is_plain(source) or cost_of(source) >= EXPENSIVE:
        return rewriter.decline("an element may be read many times, and is not cheap to compute")

    maps, body = maps_of(source), body_of(source)
    counters = dict(zip(plain_loops(maps[-1]), op.indices, strict=True))
    values: dict[ir.Value, ir.Value] = {}
    for argument, operand, indexing in zip(body.arguments, source.inputs, maps, strict=False):
        indices = [
            counters[one.position] if isinstance(one, ir.AffineDimExpr) else value_of(one.value)
            for one in indexing.results
        ]
        is_tensor = isinstance(operand.type, ir.RankedTensorType)
        values[argument] = tensor.extract(operand, indices) if is_tensor else operand
    *work, last = body.operations
    for inner in work:
        if inner.operation.name == "linalg.index":
            values[inner.result] = counters[inner.dim.value]
        else:
            copy = rewriter.clone(inner, operands=[values.get(one, one) for one in inner.operands])
            values.update(zip(inner.results, copy.results, strict=True))
    return values.get(last.operands[0], last.operands[0])


def _is_plain(op: Any) -> bool:
    maps, body = maps_of(op), body_of(op)
    simple = (ir.AffineDimExpr, ir.AffineConstantExpr)
    return (
        is_on_tensors(op)
        and len(op.results) == 1
        and not reductions_of(op)
        and maps[-1].is_permutation
        and is_unused(body.arguments[len(body.arguments) - 1])
        and all(isinstance(one, simple) for indexing in maps for one in indexing.results)
        and all(
            not inner.regions and (is_pure(inner) or isinstance(inner, tensor.ExtractOp))
            for inner in body.operations
        )
    )


RULES = PatternSet(trace_dim, read_past_unit_axes, compute_where_read)
