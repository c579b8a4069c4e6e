"""Rewrites the allocations, atomics and math of device code that upstream cannot lower to PTX."""

import math
from typing import Any

from mlir import ir
from mlir.dialects import arith, builtin, memref, vector

from shapetools.ir.edits import before, body_of, ops_in, replace
from shapetools.runtime.builders import with_element_type
from shapetools.runtime.gpu.combiners import combine
from shapetools.runtime.gpu.device_code import device_ops
from shapetools.runtime.gpu.limits import check_static
from shapetools.runtime.gpu.memory_spaces import release_at_exit


def legalize_kernels(module: ir.Operation) -> None:
    for function in device_ops(module, {"gpu.func", "func.func"}):
        for op in ops_in(function, {"memref.alloc", "memref.alloca"}):
            _allocate_at_entry(op, function)
    for op in device_ops(module, {"memref.atomic_rmw"}):
        kind = arith.AtomicRMWKind(op.kind.value)
        if kind in (arith.AtomicRMWKind.mulf, arith.AtomicRMWKind.muli):
            _multiply_in_a_region(op, f"arith.{kind}")
    for op in device_ops(module, {"memref.generic_atomic_rmw"}):
        if isinstance(op.result.type, ir.FloatType):
            _exchange_bits(op)
    for op in device_ops(module):
        if op.operation.name.startswith("math.") and getattr(op.results[0].type, "rank", 1) != 1:
            _flatten(op)


def _allocate_at_entry(op: ir.OpView, function: ir.OpView) -> None:
    """A thread has no heap here, and a stack frame of a fixed size."""
    check_static(op, op.result.type)
    release_at_exit(op)
    with before(body_of(function).operations[0]), op.location:
        buffer = memref.alloca(op.result.type, [], [], alignment=op.alignment)
    replace(op, [buffer])


def _multiply_in_a_region(op: Any, combiner: str) -> None:
    """No instruction multiplies atomically."""
    with before(op):
        generic = memref.GenericAtomicRMWOp(op.result.type, op.memref, op.indices)
        body = generic.regions[0].blocks.append(op.result.type)
        with ir.InsertionPoint(body):
            memref.AtomicYieldOp(combine(combiner, body.arguments[0], op.value))
    replace(op, [generic.result])


def _exchange_bits(op: Any) -> None:
    """The lowering uses `cmpxchg`, which takes only integers. The cast of the memref cancels."""
    floats, body = op.result.type, body_of(op)
    bits, (old,) = ir.IntegerType.get_signless(floats.width), body.arguments
    with before(op):
        type = with_element_type(op.memref.type, bits)
        op.operands[0] = builtin.unrealized_conversion_cast([type], [op.memref])
    with before(body.operations[-1]):
        body.operations[-1].operands[0] = arith.bitcast(bits, body.operations[-1].operands[0])
    for value, place in (
        (old, ir.InsertionPoint.at_block_begin(body)),
        (op.result, ir.InsertionPoint.after(op)),
    ):
        value.set_type(bits)
        with place, op.location:
            number = arith.bitcast(floats, value)
        value.replace_all_uses_except(number, number.owner.operation)


def _flatten(op: ir.OpView) -> None:
    """The calls of libdevice are built for vectors of rank 1 only."""

    def flat(type: ir.VectorType) -> ir.VectorType:
        return ir.VectorType.get([math.prod(type.shape)], type.element_type)

    with before(op):
        for position, value in enumerate(op.operands):
            op.operands[position] = vector.shape_cast(flat(value.type), value)
        pairs = list(zip(op.results.types, op.clone().results, strict=True))
        for type, result in pairs:
            result.set_type(flat(type))
        replace(op, [vector.shape_cast(type, result) for type, result in pairs])
