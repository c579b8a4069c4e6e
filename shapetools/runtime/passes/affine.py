"""Runs `lower-affine`, and works round its faults."""

from typing import Any

from mlir import ir
from mlir.dialects import arith, memref

from shapetools.ir.edits import before, body_of, ops_in, refusal, replace
from shapetools.passes.pipelines import run_pipeline
from shapetools.rewrite.queries import constant_int, producer
from shapetools.runtime.passes.aborts import run_or_refuse

_PREEXISTING = "shapetools.preexisting"


def lower_affine(module: ir.Operation) -> None:
    """`ceildiv` divides the dividend's magnitude, which for -2^63 fits only as unsigned."""
    ops = ops_in(module)
    if not any(op.operation.name.startswith("affine.") for op in ops):
        return
    for op in ops:
        if isinstance(op, arith.DivSIOp):
            op.attributes[_PREEXISTING] = ir.UnitAttr.get()
        elif op.operation.name == "affine.parallel":
            _assign_through_memory(op)
    if any(map(_may_divide_in_a_bound, ops)):
        run_or_refuse(module, "lower-affine", "affine")
    else:
        run_pipeline(module, "lower-affine")
    for op in ops_in(module, {"arith.divsi"}):
        if _PREEXISTING in op.attributes:
            del op.attributes[_PREEXISTING]
        elif _is_magnitude(op.lhs):
            with before(op):
                replace(op, [arith.divui(op.lhs, op.rhs)])


def _is_magnitude(value: ir.Value) -> bool:
    """Matches `select(x <= 0, 0 - x, x - 1)`."""
    select = producer(value, arith.SelectOp)
    negation = select and producer(select.true_value, arith.SubIOp)
    return negation is not None and constant_int(negation.lhs) == 0


def _may_divide_in_a_bound(op: ir.OpView) -> bool:
    """The lowering crashes if a divisor in a loop's bound is, or folds to, a number below 1."""
    if op.operation.name != "affine.for":
        return False
    bounds = f"{op.attributes['lowerBoundMap']} {op.attributes['upperBoundMap']}"
    is_composed = any(producer(operand, "affine.apply") for operand in op.operands)
    return is_composed or "div" in bounds or "mod" in bounds


def _assign_through_memory(loop: Any) -> None:
    """The lowering crashes on the reduction `assign`, so an unused `ori` takes its place."""
    kinds, last = list(loop.reductions), body_of(loop).operations[-1]
    for position, result in enumerate(loop.results):
        if kinds[position].value != arith.AtomicRMWKind.assign:
            continue
        if isinstance(result.type, ir.RankedTensorType | ir.UnrankedTensorType):
            raise refusal(loop, "upstream cannot lower an 'assign' reduction of tensors")
        with before(loop):
            slot = memref.alloca(ir.MemRefType.get([], result.type), [], [])
        with ir.InsertionPoint.after(loop), loop.location:
            result.replace_all_uses_with(memref.load(slot, []))
        with before(last):
            memref.store(last.operands[position], slot, [])
            last.operands[position] = arith.constant(ir.IntegerType.get_signless(1), 0)
        result.set_type(last.operands[position].type)
        kinds[position] = ir.IntegerAttr.get(kinds[position].type, int(arith.AtomicRMWKind.ori))
        loop.attributes["reductions"] = ir.ArrayAttr.get(kinds)
