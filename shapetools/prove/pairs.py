"""Decides one pair of programs: a proof, or a counterexample that the interpreter confirms."""

import time
from collections.abc import Callable, Sequence
from types import MappingProxyType
from typing import Literal, NamedTuple, TypeAlias

from mlir import ir

from shapetools.check.comparison import QUICK, changes_only_index_ops, compare
from shapetools.check.findings import Finding
from shapetools.check.programs import is_unused, read
from shapetools.errors import ParseError
from shapetools.ir.edits import ops_in
from shapetools.prove import terms
from shapetools.prove.execution import Unknowns
from shapetools.prove.models import Model
from shapetools.prove.refinement import Query, query_for
from shapetools.prove.solvers import Answer, Solvers
from shapetools.prove.terms import TRUE, Term
from shapetools.prove.values import NeedsARank
from shapetools.prove.world import Limits, World
from shapetools.semantics.values import NoSemantics

Verdict: TypeAlias = Literal["proved", "bounded", "refuted", "unknown"]
TIMED_OUT = "the solvers ran out of time"
ALWAYS_UNDEFINED = "the original program is undefined on every input, which proves nothing"
_SMALL_NUMBERS = 1 << 2, 1 << 9, 1 << 17, 1 << 33
_SECONDS_TO_SHRINK = 0.5


class Decision(NamedTuple):
    verdict: Verdict
    reason: str = ""
    """Why it is unknown, or what bounds it."""
    finding: Finding | None = None
    has_any_rank: bool = False


class Pair(NamedTuple):
    before: str
    after: str
    unknowns: Unknowns = MappingProxyType({})
    """What the tagged attributes of the two stand for."""
    condition: Term = TRUE
    """On those unknowns."""


Replay = Callable[[Model], Finding | None]


class Prover:
    def __init__(self, solvers: Solvers, bound: int, seconds: float) -> None:
        """`bound` limits loops, and ranks where that is needed. `seconds` is for all its work."""
        self._solvers, self.bound = solvers, bound
        self._end = time.monotonic() + seconds

    @property
    def seconds_left(self) -> float:
        return self._end - time.monotonic()

    def solve(
        self, assertions: Sequence[Term], wanted: Sequence[Term] = (), most: float = 1e9
    ) -> Answer:
        return self._solvers.solve(assertions, wanted, min(self.seconds_left, most))

    def decide_as_is(self, before: str, after: str) -> Decision:
        decision = self.decide(Pair(before, after), lambda model: replayed(before, after, model))
        is_proof = decision.verdict in ("proved", "bounded")
        return (is_proof and self.why_vacuous(Pair(before, after))) or decision

    def decide(self, pair: Pair, replay: Replay, most: float = 1e9) -> Decision:
        """`most` limits the seconds of each query."""
        try:
            return self._decide(pair, replay, most)
        except ParseError as error:  # As for the least 64-bit integer in an affine map.
            cause = str(error).splitlines()[0].partition("error: ")[2]
            return Decision("unknown", f"MLIR cannot read the result that it has printed: {cause}")

    def _decide(self, pair: Pair, replay: Replay, most: float) -> Decision:
        modules = read(pair.before), read(pair.after)
        has_two_widths = "index." in pair.before and changes_only_index_ops(*modules)
        for width in (64, 32) if has_two_widths else (64,):
            try:
                decision = _Attempt(self, pair, modules, width, most).decide(replay)
            except NoSemantics as error:
                decision = Decision("unknown", f"{error} has no symbolic meaning")
            if decision.verdict in ("refuted", "unknown"):
                break
        return decision

    def why_vacuous(self, pair: Pair) -> Decision | None:
        """None if the original is defined on some input within the bounds."""
        modules, status = (read(pair.before), read(pair.after)), "unsat"
        is_bounded = False
        for limits in (Limits(self.bound, self.bound, False), Limits(self.bound), Limits()):
            attempt = _Attempt(self, pair, modules, 64, self.seconds_left / 3)
            try:
                query = attempt.query(limits)
            except NeedsARank:
                continue
            if (answer := attempt.solve(query, TRUE).status) == "sat":
                return None
            status, is_bounded = answer, bool(query.world.bounds)
        if status == "unsat" and is_bounded:
            return Decision(
                "unknown", f"no defined run has loops of at most {self.bound} iterations"
            )
        return Decision("unknown", ALWAYS_UNDEFINED if status == "unsat" else TIMED_OUT)

    def domain(self, text: str, unknowns: Unknowns) -> list[Term]:
        """It can hold wherever the unknowns leave the program defined on some input."""
        module = read(text)
        try:
            query = query_for(World(Limits(), self.bound), module, module, unknowns, 64)
        except NoSemantics:
            return []
        return [] if query.world.bounds else [query.is_defined]


class _Attempt:
    def __init__(
        self, prover: Prover, pair: Pair, modules: Sequence[ir.Module], width: int, most: float
    ) -> None:
        self._prover, self._pair, self._modules = prover, pair, modules
        self._width, self._most = width, most

    def query(self, limits: Limits) -> Query:
        world, (before, after) = World(limits, self._prover.bound), self._modules
        return query_for(world, before, after, self._pair.unknowns, self._width)

    def _assertions(self, query: Query, goal: Term) -> list[Term]:
        world = query.world
        return [self._pair.condition, query.is_defined, goal, *world.bounds, *world.all_facts()]

    def solve(self, query: Query, goal: Term) -> Answer:
        return self._prover.solve(self._assertions(query, goal), (), self._most)

    def decide(self, replay: Replay) -> Decision:
        bound, status, query = self._prover.bound, "sat", None
        try:
            query = self.query(Limits())
        except NeedsARank:
            pass
        else:
            # Time is kept for a small counterexample, which may be found where this stalls.
            self._most, most = min(self._most, 0.7 * self._prover.seconds_left), self._most
            status, self._most = self.solve(query, query.goes_wrong).status, most
            if status == "unsat":
                return _proved(query, [])
        tiers = [Limits(bound, 2, False), Limits(bound, 16, False), Limits(bound, 600, False)]
        tiers += [Limits(bound, bound), Limits(bound)]
        for limits in tiers if status == "sat" else tiers[1:2]:
            small = self.query(limits)
            answer, finding = self._counterexample(small, replay)
            if finding:
                return Decision("refuted", finding=finding)
        if status == "unknown" or answer == "unknown":
            return Decision("unknown", TIMED_OUT)
        if answer == "unsat" and (query is None or not query.world.is_exact):
            return _proved(small, [f"ranks of up to {bound}"])
        return Decision("unknown", _why_spurious(small.world))

    def _counterexample(self, query: Query, replay: Replay) -> tuple[str, Finding | None]:
        """The one with the smallest numbers that the interpreter confirms."""
        assertions = self._assertions(query, query.goes_wrong)
        model = Model(query, assertions)
        found = self._prover.solve(assertions, model.wanted, self._most)
        if found.status != "sat":
            return found.status, None
        numbers = [one for one in model.wanted if one.operator == "unknown" and one.sort == "int"]
        for size in _SMALL_NUMBERS:
            are_small = [terms.within(one, -size, size) for one in numbers]
            smaller = self._prover.solve(
                [*assertions, *are_small], model.wanted, _SECONDS_TO_SHRINK
            )
            if smaller.status == "sat":
                model.read(smaller.values)
                if finding := replay(model):
                    return "sat", finding
                break
        model.read(found.values)
        return "sat", replay(model)


def _proved(query: Query, bounds: list[str]) -> Decision:
    world = query.world
    has_any_rank = world.has_any_rank and not bounds
    if world.bounds:
        bounds = [*bounds, f"loops and reductions of up to {world.iterations} iterations"]
    return Decision("bounded" if bounds else "proved", " and ".join(bounds), None, has_any_rank)


def _why_spurious(world: World) -> str:
    if world.approximated:
        return "it depends on how an approximate or fast-math op rounds"
    return "the solver's counterexample is none to the interpreter, which leaves a value open"


def replayed(before: str, after: str, model: Model) -> Finding | None:
    effort = QUICK._replace(calls=0, fuel=600_000)
    fault = compare(read(before), read(after), before, effort, given=[model.call()]).fault
    # To upstream's driver an unused `assuming` is dead code, whatever its witness.
    if fault is None or (
        "vanished" in fault.message
        and after.count("shape.assuming ") < before.count("shape.assuming ")
        and _has_unused_assuming(before)
    ):
        return None
    return Finding(fault.kind, "", fault.message, before, after, *fault[2:5])


def _has_unused_assuming(text: str) -> bool:
    return any(map(is_unused, ops_in(read(text).operation, {"shape.assuming"})))
