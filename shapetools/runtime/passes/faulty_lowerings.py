"""Rewrites the ops that upstream lowers wrongly, or not at all, into ops that it lowers well."""

from collections.abc import Callable
from typing import Any

from mlir import ir
from mlir.dialects import arith, llvm, ub, vector

from shapetools.ir.edits import before, ops_in, replace
from shapetools.rewrite.queries import constant_int

_DYNAMIC = -(2**63)
_HUGE_STRIDE = 2**31


def _divide_with_arith(op: Any) -> None:
    """The lowerings negate the dividend or move it by one, which wraps at the ends of the range."""
    divide = arith.ceildivsi if op.operation.name == "index.ceildivs" else arith.floordivsi
    replace(op, [divide(op.lhs, op.rhs)])


def _access_by_transfer(op: Any) -> None:
    """Only a vector of one dimension is lowered."""
    is_load = op.operation.name == "vector.load"
    type, memory = (op.result if is_load else op.valueToStore).type, op.base.type
    if type.rank < 2 or isinstance(memory.element_type, ir.VectorType):
        return
    axes, in_bounds = ir.AffineMap.get_minor_identity(memory.rank, type.rank), [True] * type.rank
    if is_load:
        padding = ub.poison(type.element_type)
        replace(op, [vector.transfer_read(type, op.base, op.indices, axes, padding, in_bounds)])
    else:
        vector.transfer_write(None, op.valueToStore, op.base, op.indices, axes, in_bounds)
        replace(op)


def _hide_least_strides(op: Any) -> None:
    """The lowering makes each constant stride static, where -2^63 is the mark of a dynamic one."""
    static, dynamic = list(op.static_strides), iter(op.strides)
    strides = [next(dynamic) if number == _DYNAMIC else number for number in static]
    factors = [1] * len(static)
    if op.operation.name == "memref.subview":
        factors, _ = op.source.type.get_strides_and_offset()
    operands = []
    for axis, (stride, factor) in enumerate(zip(strides, factors, strict=True)):
        number = stride if isinstance(stride, int) else constant_int(stride)
        if number is not None and _is_mark(number, factor):
            hidden = llvm.freeze(arith.constant(ir.IntegerType.get_signless(64), number))
            static[axis], stride = _DYNAMIC, arith.index_cast(ir.IndexType.get(), hidden)
        if not isinstance(stride, int):
            operands.append(stride)
    if operands != list(op.strides):
        lists = op.offsets, op.sizes, operands, op.static_offsets, op.static_sizes, static
        replace(op, type(op)(op.result.type, op.source, *lists).results)


def _is_mark(stride: int, factor: int) -> bool:
    """A factor that is dynamic here may yet be found to be any power of two."""
    if factor == _DYNAMIC:
        return abs(stride) >= _HUGE_STRIDE
    return stride == _DYNAMIC or (stride * factor - _DYNAMIC) % 2**64 == 0


_REWRITES: dict[str, Callable[[Any], None]] = {
    "index.ceildivs": _divide_with_arith,
    "index.floordivs": _divide_with_arith,
    "memref.reinterpret_cast": _hide_least_strides,
    "memref.subview": _hide_least_strides,
    "vector.load": _access_by_transfer,
    "vector.store": _access_by_transfer,
}


def avoid_faulty_lowerings(module: ir.Operation) -> None:
    for op in ops_in(module, _REWRITES):
        with before(op):
            _REWRITES[op.operation.name](op)
