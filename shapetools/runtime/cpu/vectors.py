"""Leaves the inner loops of the kernels in a form that LLVM vectorizes for the CPU at hand."""

import math as real_math
from collections.abc import Callable
from typing import Any

from mlir import ir
from mlir.dialects import arith, math

from shapetools.bridge import native
from shapetools.ir.edits import before, ops_in, replace, symbol_of, top_level
from shapetools.rewrite.queries import constant_float, constant_int
from shapetools.runtime.cpu.outlining import KERNEL

_SMALLEST_NORMAL = 2.0**-126
_SHORTEST_VECTOR_LOOP = 8
_LONGEST_SHORT_LOOP = 128


def _kernels_in(module: ir.Operation) -> list[ir.OpView]:
    return [one for one in top_level(module, "func.func") if symbol_of(one).startswith(KERNEL)]


def inline_math(module: ir.Operation) -> None:
    """Replaces calls of libm, which keep a loop scalar, with upstream's polynomials.

    The polynomials flush subnormal numbers and lose the sign of zero, so each is wrapped.
    """
    for kernel in _kernels_in(module):
        for op in ops_in(kernel, {"math.powf"}):
            _multiply_out(op)
        exact = set(ops_in(kernel, {"math.fma"}))
        inner = []
        for op in ops_in(kernel, _WRAPPERS):
            if isinstance(op.result.type, ir.F32Type):
                with before(op):
                    result, core = _WRAPPERS[op.operation.name](op.operand)
                replace(op, [result])
                inner.append(core)
        native.approximate_math(inner)
        for op in set(ops_in(kernel, {"math.fma"})) - exact:
            _fuse_if_cheap(op)


def _multiply_out(op: Any) -> None:
    exponent = constant_float(op.rhs)
    if exponent not in (2, 3, 4):
        return
    with before(op):
        power = arith.mulf(op.lhs, op.lhs)
        if exponent == 3:
            power = arith.mulf(power, op.lhs)
        elif exponent == 4:
            power = arith.mulf(power, power)
    replace(op, [power])


def _fuse_if_cheap(op: Any) -> None:
    """Makes the FMA optional, since it is a slow call on a CPU without the instruction."""
    flags = ir.Attribute.parse("#arith.fastmath<contract>")
    with before(op):
        replace(op, [arith.addf(arith.mulf(op.a, op.b, fastmath=flags), op.c, fastmath=flags)])


def _number(value: float) -> ir.Value:
    return arith.constant(ir.F32Type.get(), float(value))


def _if_below(x: ir.Value, limit: float, then: float, otherwise: float) -> ir.Value:
    is_below = arith.cmpf(arith.CmpFPredicate.OLT, x, _number(limit))
    return arith.select(is_below, _number(then), _number(otherwise))


def _exp(x: ir.Value) -> tuple[ir.Value, ir.Value]:
    core = math.exp(arith.addf(x, _if_below(x, -80, 32, 0)))
    return arith.mulf(core, _if_below(x, -80, real_math.exp(-32), 1)), core


def _log(x: ir.Value) -> tuple[ir.Value, ir.Value]:
    core = math.log(arith.mulf(x, _if_below(x, _SMALLEST_NORMAL, 2.0**24, 1)))
    return arith.subf(core, _if_below(x, _SMALLEST_NORMAL, 24 * real_math.log(2), 0)), core


def _odd(build: Callable[[ir.Value], ir.Value]) -> Callable[..., tuple[ir.Value, ir.Value]]:
    def with_sign_of_operand(x: ir.Value) -> tuple[ir.Value, ir.Value]:
        core = build(x)
        return math.copysign(core, x), core

    return with_sign_of_operand


# Each builder returns the result, and the op inside it that is to become a polynomial.
_WRAPPERS = {
    "math.exp": _exp,
    "math.log": _log,
    "math.tanh": _odd(math.tanh),
    "math.erf": _odd(math.erf),
}


def annotate_loops(module: ir.Operation) -> None:
    """Keeps LLVM from fully unrolling a short inner loop, and then vectorizing the outer one.

    Only a long reduction gains from interleaving. Elsewhere it just costs compile time.
    """
    once = ir.Attribute.parse("#llvm.loop_annotation<unroll = <disable = true>>")
    interleaved = ir.Attribute.parse("#llvm.loop_annotation<unroll = <runtimeDisable = true>>")
    for kernel in _kernels_in(module):
        for loop in ops_in(kernel, {"scf.for"}):
            length = constant_int(loop.upperBound)
            is_tiny = length is not None and length < _SHORTEST_VECTOR_LOOP
            is_innermost = len(ops_in(loop, {"scf.for"})) == 1
            if is_tiny and is_innermost:
                continue
            is_long = is_innermost and (length is None or length > _LONGEST_SHORT_LOOP)
            reduces = is_long and any(map(_is_reduction_step, ops_in(loop)))
            loop.attributes["loop_annotation"] = interleaved if reduces else once


def _is_reduction_step(op: Any) -> bool:
    flags = str(op.attributes.get("fastmath"))
    return "reassoc" in flags or op.operation.name in ("llvm.intr.maximum", "llvm.intr.minimum")
