"""Lowers the TOSA ops on unsigned integers that upstream lowers as if they were signed."""

from collections.abc import Callable
from typing import Any

from mlir import ir
from mlir.dialects import arith, linalg, math, tensor

from shapetools.ir.edits import before, ops_in, replace
from shapetools.rewrite.constants import constant
from shapetools.runtime.builders import signless, with_signedness
from shapetools.runtime.extents import extent


def lower_unsigned_ops(module: ir.Operation) -> None:
    for op in ops_in(module, {"tosa.cast", "tosa.clamp"}):
        if not (op.input.type.has_rank and op.output.type.has_rank):
            continue
        source, result = op.input.type.element_type, op.output.type.element_type
        if op.operation.name == "tosa.clamp":
            if _is_unsigned(source):
                _replace_with_map(op, _clamp)
        elif _is_unsigned(source) and isinstance(result, ir.IntegerType):
            if result.width >= source.width:
                _replace_with_map(op, _extend)
        elif isinstance(source, ir.FloatType) and _is_unsigned(result):
            _replace_with_map(op, _round_and_saturate)


def _is_unsigned(type: ir.Type) -> bool:
    return isinstance(type, ir.IntegerType) and type.is_unsigned


def _replace_with_map(op: Any, compute: Callable[[Any, ir.Value], ir.Value]) -> None:
    """`compute` gets the op and one element, and works on signless integers."""
    source, result = op.input.type.element_type, op.output.type.element_type
    with before(op):
        sizes = [extent(op.input, axis) for axis in range(op.input.type.rank)]
        empty = tensor.empty(sizes, result)
        mapping = linalg.MapOp([empty.type], [op.input], empty)
        body = mapping.mapper.blocks.append(source, result)
        with ir.InsertionPoint(body):
            element = compute(op, with_signedness(body.arguments[0], signless(source)))
            linalg.YieldOp([with_signedness(element, result)])
        replace(op, [tensor.cast(op.output.type, mapping.results[0])])


def _clamp(op: Any, x: ir.Value) -> ir.Value:
    least, greatest = constant(x, op.min_val.value), constant(x, op.max_val.value)
    return arith.minui(arith.maxui(x, least), greatest)


def _extend(op: Any, x: ir.Value) -> ir.Value:
    type = signless(op.output.type.element_type)
    return x if x.type == type else arith.extui(type, x)


def _round_and_saturate(op: Any, x: ir.Value) -> ir.Value:
    type = signless(op.output.type.element_type)
    if x.type.width < 32:  # The limit below may be too large for it.
        x = arith.extf(ir.F32Type.get(), x)
    rounded = arith.maxnumf(math.roundeven(x), constant(x, 0.0))
    is_too_large = arith.cmpf(arith.CmpFPredicate.OGE, rounded, constant(x, 2.0**type.width))
    return arith.select(is_too_large, constant(type, -1), arith.fptoui(type, rounded))
