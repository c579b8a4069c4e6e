"""func, cf and scf. A loop is unrolled."""

import functools
from collections.abc import Callable, Sequence

from shapetools.prove import terms
from shapetools.prove.encodings import Run, encoding
from shapetools.prove.terms import TRUE, Term, equal, is_known
from shapetools.prove.values import Number, Value
from shapetools.semantics.dialects.builtin import is_relabelling
from shapetools.semantics.ops import Op
from shapetools.semantics.types import IntegerType
from shapetools.semantics.values import NoSemantics

_MAX_UNROLLED = 64
Jumps = tuple[list[Term], Sequence[Value]]
"""The condition for each successor, and the operands for all of them."""


@encoding("func.call")
def call(run: Run, op: Op, *arguments: Value) -> list[Value]:
    return run.call(op["callee"], arguments)


@encoding("builtin.unrealized_conversion_cast")
def relabel(run: Run, op: Op, *operands: Value) -> list[Value]:
    sides = op.operand_types, op.result_types
    are_integers = all(isinstance(one, IntegerType) for side in sides for one in side)
    if not (are_integers and len(operands) == len(sides[1]) and all(map(is_relabelling, *sides))):
        raise NoSemantics(op.name)
    return list(operands)


def condition_of(run: Run, value: Number) -> Term:
    return ~equal(run.known(value), 0)


@encoding("cf.assert")
def assert_(run: Run, op: Op, condition: Number) -> list[Value]:
    run.fails_unless(condition_of(run, condition))
    return []


@encoding("cf.br")
def br(run: Run, op: Op, *operands: Value) -> Jumps:
    return [TRUE], operands


@encoding("cf.cond_br")
def cond_br(run: Run, op: Op, condition: Number, *operands: Value) -> Jumps:
    holds = condition_of(run, condition)
    return [holds, ~holds], operands


@encoding("cf.switch")
def switch(run: Run, op: Op, flag: Number, *operands: Value) -> Jumps:
    cases, number = op.get("case_values"), run.known(flag)
    numbers = [] if cases is None else list(map(op.operand_types[0].wrap, cases.elements))
    hits = [equal(number, x) & terms.truth(x not in numbers[:at]) for at, x in enumerate(numbers)]
    return [~terms.some(hits), *hits], operands


@encoding("scf.execute_region")
def execute_region(run: Run, op: Op) -> list[Value]:
    return run.region(op, 0)


def either_region(run: Run, op: Op, condition: Term) -> list[Value]:
    return run.branch(condition, lambda: run.region(op, 0), lambda: run.region(op, 1))


@encoding("scf.if")
def if_(run: Run, op: Op, condition: Number) -> list[Value]:
    return either_region(run, op, condition_of(run, condition))


@encoding("scf.index_switch")
def index_switch(run: Run, op: Op, selector: Number) -> list[Value]:
    number, cases = run.known(selector), op["cases"]

    def starting_at(case: int) -> list[Value]:
        if case == len(cases):
            return run.region(op, 0)
        then = functools.partial(run.region, op, case + 1)
        return run.branch(equal(number, cases[case]), then, lambda: starting_at(case + 1))

    return starting_at(0)


def iterations_for(run: Run, count: Term) -> int:
    """Bounds the count, unless it is small anyway."""
    if count.low > _MAX_UNROLLED:
        raise NoSemantics(f"a loop or a reduction of more than {_MAX_UNROLLED} iterations")
    most = max(_MAX_UNROLLED if is_known(count) else 0, run.world.iterations)
    unrolled = max(count.high, 0) if count.high <= most else run.world.iterations
    run.bounded_by(count <= unrolled)
    return unrolled


def counted_loop(
    run: Run,
    bounds: tuple[Term, Term, Term],
    initial: Sequence[Value],
    body: Callable[[Term, list[Value]], list[Value]],
) -> list[Value]:
    (lower, upper, step), carried = bounds, list(initial)
    count = terms.ceil_divide(upper - lower, step)
    if is_known(count) or count.high <= run.world.iterations:
        unrolled = iterations_for(run, count)
    else:  # Without a division.
        unrolled = run.world.iterations
        run.bounded_by((step <= 0) | (lower + step * unrolled >= upper))
    for number in range(unrolled):
        counter = lower + step * number
        carried = run.branch(
            counter < upper, functools.partial(body, counter, carried), carried.copy
        )
    return carried


@encoding("scf.for")
def for_(run: Run, op: Op, *operands: Value) -> list[Value]:
    width, is_signed = op.operand_types[0].width, not op.get("unsignedCmp")
    lower, upper, step = (terms.wrap(run.known(one), width, is_signed) for one in operands[:3])
    run.defined_if(step > 0)

    def body(counter: Term, carried: list[Value]) -> list[Value]:
        if not run.is_target:
            run.defined_if(counter + step < 1 << width - is_signed)
        return run.region(op, 0, Number(terms.wrap(counter, width)), *carried)

    return counted_loop(run, (lower, upper, step), operands[3:], body)


@encoding("scf.while")
def while_(run: Run, op: Op, *initial: Value) -> list[Value]:
    def iterate(carried: Sequence[Value], left: int) -> list[Value]:
        condition, *results = run.region(op, 0, *carried)
        goes_on = condition_of(run, condition)
        if not left:
            run.bounded_by(~goes_on)
            return results
        again = lambda: iterate(run.region(op, 1, *results), left - 1)  # noqa: E731
        return run.branch(goes_on, again, results.copy)

    return iterate(initial, run.world.iterations)
