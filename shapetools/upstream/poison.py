"""Which values cannot be poison."""

from typing import Any

from mlir import ir

from shapetools.bridge import native
from shapetools.upstream.queries import flags_of, floating, integer

_STRICT = {
    *(f"arith.{op}" for op in ("addi", "subi", "muli", "andi", "ori", "xori", "cmpi", "cmpf")),
    *(f"arith.{op}" for op in ("extsi", "extui", "trunci", "index_cast", "index_castui")),
    *(f"arith.{op}" for op in ("maxsi", "maxui", "minsi", "minui", "remsi", "remui")),
    *(f"arith.{op}" for op in ("divsi", "divui", "addf", "subf", "mulf", "divf", "negf")),
    *(f"index.{op}" for op in ("add", "sub", "mul", "and", "or", "xor", "cmp", "casts", "castu")),
}
"""Ops that give poison if an operand is poison, and otherwise only because of a flag."""
_NEVER_POISON = {
    "llvm.freeze",
    *(f"gpu.{op}" for op in ("thread_id", "block_id", "block_dim", "grid_dim", "global_id")),
    "linalg.index",
}
_TESTED_OPERANDS = {"scf.if": 1, "scf.index_switch": 1, "scf.for": 2}
"""So many leading operands decide a branch, which is undefined for poison."""


def may_be_poison(value: ir.Value, at: Any) -> bool:
    """Whether `value` may be poison where the op `at` runs, in a program that is defined."""
    seen, pending = _tested_at(at), [value]
    while pending:
        last = pending.pop()
        if last in seen or integer(last) is not None or floating(last) is not None:
            continue
        seen.add(last)
        op = native.producer(last, None)
        if op is None:
            if not _is_counter(last):
                return True
        elif op.operation.name not in _NEVER_POISON:
            is_known = op.operation.name in _STRICT or op.operation.name == "arith.select"
            if not is_known or _has_flags(op):
                return True
            pending += op.operands
    return False


def _has_flags(op: Any) -> bool:
    flags = flags_of(op, "overflowFlags") | flags_of(op, "fastmath")
    return bool(flags & {"nsw", "nuw", "nnan", "ninf", "fast"}) or "isExact" in op.attributes


def _is_counter(argument: Any) -> bool:
    loop = argument.owner.owner.operation
    if loop.name in ("scf.for", "affine.for"):
        return bool(argument == argument.owner.arguments[0])
    is_parallel = loop.name in ("scf.parallel", "scf.forall", "affine.parallel", "gpu.launch")
    return is_parallel and isinstance(argument.type, ir.IndexType)


def _tested_at(op: Any) -> set[ir.Value]:
    """The values whose poison would make `op`, or an op around it, undefined."""
    pending, around = [], op.operation
    while around is not None:
        pending += list(around.operands)[: _TESTED_OPERANDS.get(around.name, 0)]
        around = around.parent
    tested = set()
    while pending:
        if (last := pending.pop()) not in tested:
            tested.add(last)
            if source := native.producer(last, tuple(_STRICT)):
                pending += source.operands
    return tested
