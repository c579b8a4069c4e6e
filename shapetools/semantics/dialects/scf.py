"""The scf dialect."""

from collections.abc import Iterator, Sequence

from shapetools.semantics.dialects.tensor import SharedOutput
from shapetools.semantics.memory import in_parallel
from shapetools.semantics.ops import Op, semantics
from shapetools.semantics.values import Index, Special, Value, defined_if, indices_of, spend


@semantics("scf.execute_region")
def execute_region(op: Op) -> list[Value]:
    return op.regions[0]()


@semantics("scf.if")
def if_(op: Op, condition: Value) -> list[Value]:
    return op.regions[0 if condition else 1]()


@semantics("scf.index_switch")
def index_switch(op: Op, selector: Value) -> list[Value]:
    cases = op["cases"]
    return op.regions[cases.index(selector) + 1 if int(selector) in cases else 0]()


@semantics("scf.for")
def for_(op: Op, lower: Value, upper: Value, step: Value, *initial: Value) -> list[Value]:
    type, body, carried = op.operand_types[0], op.regions[0], list(initial)
    view = type.unsigned if op.get("unsignedCmp") else type.signed
    counters = _range(view(lower), view(upper), view(step))
    spend(_count(counters))
    if counters and not op.machine.is_target:
        # The docs do not say what happens if the last increment overflows.
        defined_if(view(counters[-1] + counters.step) == counters[-1] + counters.step)
    for counter in counters:
        carried = body(type.wrap(counter), *carried)
    return carried


def _range(lower: int, upper: int, step: int) -> range:
    defined_if(step > 0)
    return range(lower, upper, step)


def _count(counters: range) -> int:
    """`len` is limited to 63 bits."""
    return max(-((counters.start - counters.stop) // counters.step), 0)


@semantics("scf.while")
def while_(op: Op, *initial: Value) -> list[Value]:
    carried = list(initial)
    while True:
        goes_on, *results = op.regions[0](*carried)
        if not goes_on:
            return results
        previous, carried = carried, op.regions[1](*results)
        # A loop that changes nothing never ends.
        defined_if(carried != previous or not op.has_no_effects)


def iterations(lowers: Index, uppers: Index, steps: Index) -> Iterator[Index]:
    ranges = list(map(_range, lowers, uppers, steps))
    counts = list(map(_count, ranges))
    return (tuple(map(range.__getitem__, ranges, at)) for at in indices_of(counts))


def _is_cut_short(*bounds: Sequence[Value]) -> bool:
    """The docs do not say whether the bounds after those of an empty dimension are read."""
    lowers, uppers, steps = bounds
    defined_if(all(step > 0 for step in steps))
    return any(lower >= upper for lower, upper in zip(lowers, uppers, strict=True))


@semantics("scf.parallel")
def parallel(op: Op, *operands: Value) -> list[Value]:
    lowers, uppers, steps, initial = op.groups(operands)
    body, totals = op.regions[0], list(initial)
    if op.machine.is_target and _is_cut_short(lowers, uppers, steps):
        return totals
    reductions = body.ops[-1].regions
    for reduction in reductions:
        reduction.is_unordered = True
    contributions: list[list[Value]] = []
    in_parallel(
        iterations(*map(tuple, (lowers, uppers, steps))), lambda at: contributions.append(body(*at))
    )

    def reduced(order: Sequence[list[Value]]) -> list[Value]:
        results = totals
        for values in order:
            results = [
                one(*pair)[0] for one, *pair in zip(reductions, results, values, strict=True)
            ]
        return results

    results = reduced(contributions)
    if not all(inner.has_no_effects for one in reductions for inner in one.ops[:-1]):
        # The effects would show the order, which is not specified.
        defined_if(op.machine.is_target or len(contributions) < 2)
    elif reductions and not op.machine.is_target:
        # The order is not specified, so the reduction must not depend on it.
        for first, second in zip(results, reduced(contributions[::-1]), strict=True):
            defined_if(not isinstance(first, int) or first == second or isinstance(second, Special))
    return results


@semantics("scf.forall")
def forall(op: Op, *operands: Value) -> list[Value]:
    *bounds, outputs = op.groups(operands)
    names = "staticLowerBound", "staticUpperBound", "staticStep"
    body, shared = op.regions[0], [SharedOutput(one) for one in outputs]

    def run(at: Index) -> None:
        body(*at, *shared)
        body.ops[-1].regions[0]()

    in_parallel(iterations(*map(op.mixed, names, bounds)), run)
    return [one.updated(one.insertions) for one in shared]
