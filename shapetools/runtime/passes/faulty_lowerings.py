"""Rewrites the ops that upstream lowers wrongly, or not at all, into ops that it lowers well."""

import math
from collections.abc import Callable
from typing import Any

from mlir import ir
from mlir.dialects import arith, llvm

from shapetools.bridge import native
from shapetools.ir.edits import before, ops_in, refusal, replace
from shapetools.rewrite.constants import constant
from shapetools.rewrite.queries import constant_float, constant_int
from shapetools.runtime.builders import with_element_type
from shapetools.runtime.passes import complex_ops, scalar_ops, vector_accesses, vector_rows

_DYNAMIC = -(2**63)
_HUGE_STRIDE = 2**31
_MAX_SMALL_CASE = 2**30


def _divide_with_arith(op: Any) -> None:
    """The lowerings negate the dividend or move it by one, which wraps at the ends of the range."""
    divide = arith.ceildivsi if op.operation.name == "index.ceildivs" else arith.floordivsi
    replace(op, [divide(op.lhs, op.rhs)])


def _hide_least_strides(op: Any) -> None:
    """The lowering makes each constant stride static, but a static -2^63 means dynamic."""
    static, dynamic = list(op.static_strides), iter(op.strides)
    strides = [next(dynamic) if number == _DYNAMIC else number for number in static]
    factors = [1] * len(static)
    if op.operation.name == "memref.subview":
        factors, _ = op.source.type.get_strides_and_offset()
    operands = []
    for axis, (stride, factor) in enumerate(zip(strides, factors, strict=True)):
        number = stride if isinstance(stride, int) else constant_int(stride)
        if number is not None and _may_be_dynamic_marker(number, factor):
            hidden = llvm.freeze(arith.constant(ir.IntegerType.get_signless(64), number))
            static[axis], stride = _DYNAMIC, arith.index_cast(ir.IndexType.get(), hidden)
        if not isinstance(stride, int):
            operands.append(stride)
    if operands != list(op.strides):
        lists = op.offsets, op.sizes, operands, op.static_offsets, op.static_sizes, static
        replace(op, type(op)(op.result.type, op.source, *lists).results)


def _may_be_dynamic_marker(stride: int, factor: int) -> bool:
    """Whether `stride * factor` may be -2^63. A dynamic factor may still fold to a power of 2."""
    if factor == _DYNAMIC:
        return abs(stride) >= _HUGE_STRIDE
    return stride == _DYNAMIC or (stride * factor - _DYNAMIC) % 2**64 == 0


def _narrow_switch(op: Any) -> None:
    """The lowering truncates the selector and the cases to 32 bits."""
    index, limit = op.arg.type, _MAX_SMALL_CASE
    # `limit` stands for the default, and the numbers after it for the cases that are not small.
    is_small = arith.cmpi(
        arith.CmpIPredicate.ult,
        arith.addi(op.arg, constant(index, limit)),
        constant(index, 2 * limit),
    )
    selector = arith.select(is_small, op.arg, constant(index, limit))
    cases = list(op.cases)
    for position, case in enumerate(cases):
        if not -limit <= case < limit:
            cases[position] = limit + 1 + position
            matches = arith.cmpi(arith.CmpIPredicate.eq, op.arg, constant(index, case))
            selector = arith.select(matches, constant(index, cases[position]), selector)
    op.operands[0] = selector
    op.attributes["cases"] = ir.DenseI64ArrayAttr.get(cases)


def _clamp_with_extrema(op: Any) -> None:
    """math-expand-ops swaps the two bounds."""
    below = _extremum(arith.MinimumFOp(op.value, op.max, fastmath=op.fastmath))
    replace(op, [_extremum(arith.MaximumFOp(below, op.min, fastmath=op.fastmath))])


def _extremum(op: Any) -> ir.Value:
    """The result of a `maximumf` or `minimumf`, with -0.0 ordered below +0.0.

    If the operands compare equal, arith-expand gives the second one.
    """
    is_maximum = isinstance(op, arith.MaximumFOp)
    lhs, rhs = constant_float(op.lhs), constant_float(op.rhs)
    second_wins = rhs is not None and (math.copysign(1, rhs) > 0) == is_maximum
    if lhs or rhs or second_wins or any(flag in str(op.fastmath) for flag in ("nsz", "<fast>")):
        return op.result
    type = op.result.type
    width = getattr(type, "element_type", type).width
    bits = with_element_type(type, ir.IntegerType.get_signless(width))
    combine = arith.andi if is_maximum else arith.ori
    merged = combine(arith.bitcast(bits, op.lhs), arith.bitcast(bits, op.rhs))
    are_equal = arith.cmpf(arith.CmpFPredicate.OEQ, op.lhs, op.rhs)
    return arith.select(are_equal, arith.bitcast(type, merged), op.result)


def _order_zeros(op: Any) -> None:
    replace(op, [_extremum(op.clone())])


def _inline_one_element(op: Any) -> None:
    """The lowering of a global of rank 0 aborts on a resource."""
    type = op.attributes["type"].value
    if type.rank or "dense_resource<" not in op.operation.get_asm(assume_verified=True):
        return
    raw, tensor = native.raw_elements(op.initial_value), f"tensor<{type.element_type}>"
    if raw is None:
        raise refusal(op, f"the resource does not hold the one number of a {tensor}")
    op.initial_value = ir.Attribute.parse(f'dense<"0x{raw.hex()}"> : {tensor}')


_REWRITES: dict[str, Callable[[Any], None]] = {
    **complex_ops.REWRITES,
    **scalar_ops.REWRITES,
    **vector_accesses.REWRITES,
    "vector.extract_strided_slice": vector_rows.slice_as_signless,
    "vector.shape_cast": vector_rows.slice_as_signless,
    "arith.maximumf": _order_zeros,
    "arith.minimumf": _order_zeros,
    "index.ceildivs": _divide_with_arith,
    "index.floordivs": _divide_with_arith,
    "math.clampf": _clamp_with_extrema,
    "memref.global": _inline_one_element,
    "memref.reinterpret_cast": _hide_least_strides,
    "memref.subview": _hide_least_strides,
    "scf.index_switch": _narrow_switch,
}


def avoid_faulty_lowerings(module: ir.Operation) -> None:
    for op in ops_in(module, _REWRITES):
        with before(op):
            _REWRITES[op.operation.name](op)
