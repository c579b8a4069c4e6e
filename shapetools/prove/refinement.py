"""The query for a pair of programs: is there an input on which the rewritten one goes wrong?

It mirrors `semantics/refinement.py`.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mlir import ir

from shapetools.check.programs import ENTRY
from shapetools.prove import terms
from shapetools.prove.dialects.floats import holds
from shapetools.prove.dialects.tensor import MAX_LISTED_RANK
from shapetools.prove.execution import Execution, Unknowns
from shapetools.prove.terms import FALSE, Term, equal, every, some
from shapetools.prove.values import NeedsARank, Number, Shape, Tensor, Value, is_inside
from shapetools.prove.world import World
from shapetools.semantics.interpreter import find_function
from shapetools.semantics.types import Type
from shapetools.semantics.values import NoSemantics, refuel

_FUEL = 1 << 20
"""For reading attributes, as the interpreter does it."""


class Outcome(NamedTuple):
    results: list[Value]
    undefined: Term
    failed: Term


class Query(NamedTuple):
    world: World
    arguments: list[Value]
    types: list[Type]
    is_defined: Term
    """The original program is."""
    goes_wrong: Term


def _signature(run: Execution, module: ir.Module) -> tuple[list[Type], list[Type]]:
    type = find_function(module, ENTRY).attributes["function_type"].value
    if not isinstance(type, ir.FunctionType):
        raise NoSemantics("the change of the signature")
    return run.types(type.inputs), run.types(type.results)


def outcome_of(run: Execution, arguments: Sequence[Value]) -> Outcome:
    """An error fails the call if it reaches a result."""
    results = run.call(ENTRY, arguments)
    has_error = some(one.error for one in results)
    if not run.is_target:
        run.traps_unless(~(has_error & some(one.poison for one in results)))
    run.fails_unless(~has_error)
    return Outcome(results, run.undefined, run.failed)


def query_for(
    world: World, before: ir.Module, after: ir.Module, unknowns: Unknowns, index_width: int
) -> Query:
    refuel(_FUEL)
    source = Execution(world, before, unknowns, False, index_width)
    target = Execution(world, after, unknowns, True, index_width)
    types, _ = signature = _signature(source, before)
    if signature != _signature(target, after):
        raise NoSemantics("the change of the signature")
    arguments = [world.argument(f"in{at}", type) for at, type in enumerate(types)]
    # The rewritten one first, since the original takes over its approximations.
    new, old = outcome_of(target, arguments), outcome_of(source, arguments)
    is_unlike = some(differs(world, *pair) for pair in zip(old.results, new.results, strict=True))
    may_be_error = some(one.poison for one in old.results)
    if_it_fails = ~new.failed & ~(new.undefined & world.may_be_poison)
    otherwise = new.undefined | terms.choose(new.failed, ~may_be_error, is_unlike)
    goes_wrong = terms.choose(old.failed, if_it_fails, otherwise)
    return Query(world, arguments, types, ~old.undefined, goes_wrong)


def differs(world: World, old: Value, new: Value) -> Term:
    if isinstance(old, Number) and isinstance(new, Number):
        is_unlike = ~equal(old.term, new.term)
        if old.either_zero is not FALSE:
            is_unlike &= ~(old.either_zero & holds("isZero", old.term) & holds("isZero", new.term))
        is_wrong = terms.choose(
            old.unspecified, new.poison & ~world.may_be_poison, new.poison | is_unlike
        )
        return ~old.poison & is_wrong
    if isinstance(old, Shape) and isinstance(new, Shape):
        return ~old.poison & (new.poison | ~world.same_shape(old, new))
    assert isinstance(old, Tensor) and isinstance(new, Tensor)
    is_unlike = ~world.same_shape(old.shape, new.shape) | _an_element_differs(world, old, new)
    return ~old.poison & (new.poison | is_unlike)


def _an_element_differs(world: World, old: Tensor, new: Tensor) -> Term:
    rank = old.shape.rank
    if old.source is new.source:
        return FALSE
    if rank.high > MAX_LISTED_RANK and not terms.is_known(rank):
        raise NeedsARank

    def at_rank(count: int) -> Term:
        extents, index = old.shape.listed(count), world.any_index(count)
        index = (extents[0] - 1 - index[0],) if count == 1 else index
        narrow = tuple(
            terms.narrowed(x, 0, max(n.high - 1, 0)) for x, n in zip(index, extents, strict=True)
        )
        is_unlike = differs(world, old.at(narrow), new.at(narrow))
        return every([equal(rank, count), is_inside(index, extents), is_unlike])

    return some(map(at_rank, range(rank.low, rank.high + 1)))
