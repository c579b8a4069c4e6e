"""Unswitches a linalg op on whether a dynamic broadcast expands its innermost axis."""

from typing import Any

from mlir import ir
from mlir.dialects import arith, scf

from shapetools.ir.edits import before, is_inside, ops_in, replace
from shapetools.rewrite.queries import constant_int, producer
from shapetools.runtime.extents import any_of, value_of
from shapetools.runtime.generics import static_lengths

_MAX_CONDITIONS = 2
"""Each condition that is unswitched doubles the code."""


def counter_of(index: ir.Value) -> int | None:
    """The loop that `index` follows whenever a broadcast does not hold it at 0."""
    while source := producer(index, (arith.SelectOp, arith.AddIOp)):
        index = source.false_value if isinstance(source, arith.SelectOp) else source.lhs
    counter = producer(index, "linalg.index")
    return None if counter is None else int(counter.dim.value)


def unswitch_broadcasts(op: Any) -> None:
    conditions = list(dict.fromkeys(select.condition for select in _selects_in(op)))
    if not conditions:
        return
    is_few = len(conditions) <= _MAX_CONDITIONS
    with before(op):
        branch = scf.IfOp(conditions[0] if is_few else any_of(conditions), has_else=True)
    for outcome, region in zip((True, False), branch.regions, strict=True):
        with ir.InsertionPoint(region.blocks[0]), op.location:
            copy = op.clone()
            scf.YieldOp([])
        for select in _selects_in(copy):
            if is_few and select.condition != conditions[0]:
                continue
            if not outcome:
                replace(select, [select.false_value])
            else:
                replace(select, [select.true_value if is_few else _by_stride(select, copy)])
        unswitch_broadcasts(copy)
    replace(op)


def _selects_in(op: Any) -> list[Any]:
    innermost = max((at for at, length in enumerate(static_lengths(op)) if length != 1), default=-1)
    return [
        select
        for select in ops_in(op, {"arith.select"})
        if isinstance(select.result.type, ir.IndexType)
        and constant_int(select.true_value) == 0
        and not is_inside(select.condition, op)
        and counter_of(select.false_value) == innermost
    ]


def _by_stride(select: Any, op: Any) -> ir.Value:
    with before(op):
        stride = arith.select(select.condition, value_of(0), value_of(1))
    with before(select):
        return arith.muli(select.false_value, stride)
