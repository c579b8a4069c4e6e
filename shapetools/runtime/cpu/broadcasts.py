"""Where a broadcast may or may not expand the innermost axis, chooses once and not each time."""

from typing import Any

from mlir import ir
from mlir.dialects import arith, scf

from shapetools.ir.edits import before, is_inside, ops_in, replace
from shapetools.rewrite.queries import constant_int, producer
from shapetools.runtime.extents import any_of, value_of
from shapetools.runtime.generics import static_lengths

_MOST_TESTS = 2
"""Each doubles the code."""


def counter_of(index: ir.Value) -> int | None:
    """The loop that an index goes along, unless a broadcast holds it at 0."""
    while source := producer(index, (arith.SelectOp, arith.AddIOp)):
        index = source.false_value if isinstance(source, arith.SelectOp) else source.lhs
    counter = producer(index, "linalg.index")
    return None if counter is None else int(counter.dim.value)


def choose_outside(op: Any) -> None:
    tests = list(dict.fromkeys(choice.condition for choice in _choices_in(op)))
    if not tests:
        return
    is_few = len(tests) <= _MOST_TESTS
    with before(op):
        branch = scf.IfOp(tests[0] if is_few else any_of(tests), has_else=True)
    for outcome, region in zip((True, False), branch.regions, strict=True):
        with ir.InsertionPoint(region.blocks[0]), op.location:
            copy = op.clone()
            scf.YieldOp([])
        for choice in _choices_in(copy):
            if is_few and choice.condition != tests[0]:
                continue
            if not outcome:
                replace(choice, [choice.false_value])
            else:
                replace(choice, [choice.true_value if is_few else _by_stride(choice, copy)])
        choose_outside(copy)
    replace(op)


def _choices_in(op: Any) -> list[Any]:
    innermost = max((at for at, length in enumerate(static_lengths(op)) if length != 1), default=-1)
    return [
        choice
        for choice in ops_in(op, {"arith.select"})
        if isinstance(choice.result.type, ir.IndexType)
        and constant_int(choice.true_value) == 0
        and not is_inside(choice.condition, op)
        and counter_of(choice.false_value) == innermost
    ]


def _by_stride(choice: Any, op: Any) -> ir.Value:
    with before(op):
        stride = arith.select(choice.condition, value_of(0), value_of(1))
    with before(choice):
        return arith.muli(choice.false_value, stride)
