"""Compares a program with its rewritten form, on many inputs."""

import contextlib
import functools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from mlir import ir

from shapetools.bridge import native
from shapetools.check.faults import Fault
from shapetools.check.findings import IN_THE_OUTPUT
from shapetools.check.inputs import (
    Arguments,
    Inputs,
    aliases_in,
    fresh,
    has_poison,
    numbers_in,
    simpler_than,
)
from shapetools.check.programs import ENTRY, constant_ops
from shapetools.semantics.arrays import from_array
from shapetools.semantics.dialects.builtin import is_relabelling, relabelled
from shapetools.semantics.interpreter import Interpreter, Termination
from shapetools.semantics.json_values import Json, as_argument, from_json, to_json
from shapetools.semantics.memory import Memref
from shapetools.semantics.refinement import Mismatch, Outcome, Refinement, outcome_of
from shapetools.semantics.types import Type
from shapetools.semantics.values import (
    NoSemantics,
    TooCostly,
    Undecided,
    UndefinedBehaviour,
    Value,
    refuel,
)

TOO_COSTLY = "the program takes the interpreter too many steps"
UNDEFINED = "the original was undefined on every input"
_NOTHING_DEFINED = "no result had a defined value"
_TRIES_PER_CALL = 3
_MAX_OBSERVATIONS = 3
_FUEL_TO_PRINT = 200_000


class Effort(NamedTuple):
    """A smaller effort tries the first of a greater one's inputs."""

    calls: int
    fuel: int
    """The ops and elements that the interpreter may compute in all. A call may take a third."""


QUICK, CAREFUL, THOROUGH = Effort(7, 12_000), Effort(64, 60_000), Effort(256, 600_000)


Call: TypeAlias = Sequence[Any]
"""The arguments of one call, each as JSON or as a NumPy array."""


class Comparison(NamedTuple):
    fault: Fault | None = None
    observed: frozenset[str] = frozenset()
    """The rules for which a value that they rewrote was defined, and reached what was compared."""
    obstacle: str = ""
    """Why nothing was compared."""
    steps: int = 0
    """What the comparison has cost the interpreter."""


def compare(
    before: ir.Module,
    after: ir.Module,
    text: str,
    effort: Effort,
    roots: Mapping[str, Collection[int]] = {},
    given: Sequence[Call] = (),
) -> Comparison:
    """Wherever the original program is defined, the rewritten one must agree.

    Args:
        text: That of `before`, which decides the inputs.
        roots: For each rule, the lines of the ops that it has rewritten, or none for all ops.
        given: Arguments to try first.
    """
    try:
        found = _Comparer(before, after, 64).run(text, effort, roots, given)
        if not found.fault and "index." in text and changes_only_index_ops(before, after):
            return found._replace(
                fault=_Comparer(before, after, 32).run(text, effort, {}, given).fault
            )
    except NoSemantics as error:
        prefix = IN_THE_OUTPUT if isinstance(error, _OutputHasNoSemantics) else ""
        hint = "; is a materialization missing?" if "conversion_cast" in str(error) else ""
        return Comparison(obstacle=f"{prefix}{error} has no semantics{hint}")
    return found


def changes_only_index_ops(before: ir.Module, after: ir.Module) -> bool:
    """Upstream's other dialects take an index for 64 bits."""
    removed, made = (
        {op.operation.name for op in native.unmatched_ops(*pair)}
        - {"arith.constant", "index.constant"}
        for pair in ((before, after), (after, before))
    )
    is_fixed_width = any(not name.startswith(("index.", "arith.", "ub.")) for name in made)
    return (
        bool(removed) and all(name.startswith("index.") for name in removed) and not is_fixed_width
    )


class _OutputHasNoSemantics(NoSemantics):
    """The original has one."""


class _Case(NamedTuple):
    arguments: Arguments
    new: Outcome
    compared: int


class _Comparer:
    def __init__(self, before: ir.Module, after: ir.Module, index_width: int) -> None:
        self._old = Interpreter(before, index_width=index_width)
        self._new = Interpreter(after, is_target=True, index_width=index_width)
        old, new = self._old.signature(ENTRY), self._new.signature(ENTRY)
        (self._inputs, self._results), (self._new_inputs, self._new_results) = old, new
        self._is_relabelled = old != new
        if self._is_relabelled and not all(
            len(first) == len(second) and all(map(is_relabelling, first, second))
            for first, second in zip(old, new, strict=True)
        ):
            raise _OutputHasNoSemantics("the change of the signature")
        self._refinement = Refinement(old, new)
        made = native.unmatched_ops(after, before)
        constants = (op for op in made if op.operation.name in constant_ops(after.context))
        self._new_numbers = numbers_in(
            "\n".join(
                op.get_asm(large_elements_limit=16, assume_verified=True, use_local_scope=True)
                for op in constants
            )
        )
        """A rewrite that brings in a constant may be wrong just where a value meets it."""
        self._fuel = self._fuel_per_call = 0
        self._progress = 0
        """The line that the original reached on the last input, if it gave no results."""

    def run(
        self,
        text: str,
        effort: Effort,
        roots: Mapping[str, Collection[int]],
        given: Sequence[Call],
    ) -> Comparison:
        self._fuel, self._fuel_per_call = effort.fuel, effort.fuel // 3
        cases: list[_Case] = []
        unusual: Arguments | None = None
        obstacle, mistake, calls = UNDEFINED, "", 0
        for arguments in self._candidates(text, effort, given):
            try:
                case = self._try(arguments)
            except Mismatch:
                if effort == QUICK or not (has_poison(arguments) or aliases_in(arguments)):
                    return Comparison(self._fault(arguments, shrink=effort != QUICK))
                unusual = unusual or arguments  # An ordinary input may show it too.
                continue
            except Undecided as undecided:
                is_costly = isinstance(undecided, TooCostly)
                obstacle = TOO_COSTLY if is_costly else _NOTHING_DEFINED
                mistake = str(undecided) or mistake
                continue
            if case is None:
                continue
            obstacle, calls = _NOTHING_DEFINED, calls + 1
            cases += [case] if case.compared else []
            if calls >= effort.calls + len(given) + bool(self._new_numbers):
                break
        if unusual is not None:
            return Comparison(self._fault(unusual, shrink=True))
        if not cases:
            return Comparison(obstacle=mistake or obstacle, steps=effort.fuel - self._fuel)
        cases.sort(key=lambda case: (isinstance(case.new.results, Termination), -case.compared))
        tried = cases[:_MAX_OBSERVATIONS] + cases[_MAX_OBSERVATIONS:][-1:]
        steps, self._fuel = effort.fuel - self._fuel, 2 * effort.fuel

        @functools.cache
        def is_observed(lines: frozenset[int]) -> bool:
            return any(self._fuel > 0 and self._depends_on(lines, case) for case in tried)

        observed = (x for x, lines in roots.items() if not lines or is_observed(frozenset(lines)))
        return Comparison(observed=frozenset(observed), steps=steps)

    def _candidates(self, text: str, effort: Effort, given: Sequence[Call]) -> Iterator[Arguments]:
        """While the original gives no results, every other input is near the best one so far."""
        for data in given:
            refuel(_FUEL_TO_PRINT)
            with contextlib.suppress(ValueError, TypeError, UndefinedBehaviour, Undecided):
                yield [_argument(*pair) for pair in zip(data, self._inputs, strict=True)]
        if not effort.calls:
            return
        inputs = Inputs(text, self._inputs)
        others = Inputs(text, self._inputs) if self._new_numbers else inputs
        best: Arguments | None = None
        record = failures = 0
        for number in range(effort.calls * _TRIES_PER_CALL + 8 if self._inputs else 1):
            if self._fuel <= 0:
                return
            refuel(_FUEL_TO_PRINT)
            climbs = best is not None and failures > 1 and number % 3 > 0
            if self._new_numbers and number % 7 == 2:
                arguments = others.with_numbers(self._new_numbers)
            else:
                arguments = inputs.near(best) if best and climbs else inputs.draw()
            yield arguments
            if self._progress:
                failures += 1
                if self._progress >= record:
                    best, record = arguments, self._progress
            else:
                best, record, failures = arguments, 1 << 62, 0

    def _try(self, arguments: Arguments) -> _Case | None:
        """None if the original is undefined."""
        refuel(self._fuel_per_call)
        self._progress = 0
        try:
            old = outcome_of(self._old, ENTRY, fresh(arguments))
            if isinstance(old.results, Termination):
                self._progress = self._old.progress
            if old.results is Termination.UNDEFINED:
                return None
            try:
                new = self._run_new(arguments)
                compared = self._refinement.check(old, new, has_poison(arguments))
            except NoSemantics as error:
                raise _OutputHasNoSemantics(error) from None
            return _Case(arguments, new, compared)
        except UndefinedBehaviour:  # In an element of a large tensor, or a view out of its buffer.
            return None
        except RecursionError:
            raise TooCostly from None
        finally:
            self._fuel -= self._fuel_per_call - refuel(0)

    def _run_new(self, arguments: Arguments) -> Outcome:
        copies = fresh(arguments)
        if self._is_relabelled:
            copies = list(map(relabelled, copies, self._inputs, self._new_inputs))
        return outcome_of(self._new, ENTRY, copies)

    def _depends_on(self, lines: Collection[int], case: _Case) -> bool:
        """Runs the original again, with the results of the ops on these lines unknown."""
        effects: list[None] = []
        restore = self._old.hide(lines, lambda: effects.append(None))
        refuel(2 * self._fuel_per_call)
        try:
            old = outcome_of(self._old, ENTRY, fresh(case.arguments))
            return bool(effects) or self._refinement.check(old, case.new, True) < case.compared
        except (TooCostly, RecursionError):
            return False
        except (Undecided, Mismatch, UndefinedBehaviour):  # The results have decided a branch.
            return True
        finally:
            restore()
            self._fuel -= 2 * self._fuel_per_call - refuel(0)

    def _mismatch(self, arguments: Arguments) -> Mismatch | None:
        try:
            self._try(arguments)
        except Mismatch as mismatch:
            return mismatch
        except Undecided:
            pass
        return None

    def _fault(self, arguments: Arguments, shrink: bool) -> Fault:
        mismatch = self._mismatch(arguments)
        assert mismatch is not None
        self._fuel = 3 * self._fuel_per_call if shrink else 0
        for at, type in enumerate(self._inputs):
            refuel(_FUEL_TO_PRINT)
            for simpler in list(simpler_than(arguments[at], type)) if self._fuel > 0 else ():
                candidate = [*arguments[:at], simpler, *arguments[at + 1 :]]
                if (again := self._mismatch(candidate)) and again.message == mismatch.message:
                    arguments = candidate
                    break
        message = mismatch.message
        if aliases := aliases_in(arguments):
            message += f" if the arguments {aliases[0]} and {aliases[1]} are one buffer"
        if self._old.machine.index_width == 32:
            message += " where an index has 32 bits"
        refuel(2 * self._fuel_per_call)
        old, new = outcome_of(self._old, ENTRY, fresh(arguments)), self._run_new(arguments)
        return Fault(
            "wrong-failure" if mismatch.is_failure else "wrong-value",
            message,
            list(map(_shown, arguments, self._inputs)),
            self._as_json(old, self._results),
            self._as_json(new, self._new_results),
        )

    def _as_json(self, outcome: Outcome, types: Sequence[object]) -> Json:
        """The results, the final contents of each buffer argument, and the external calls."""
        if isinstance(outcome.results, Termination):
            return outcome.results.value
        buffers = zip(outcome.arguments, self._inputs, strict=True)
        calls: list[Json] = [{name: list(map(_shown, *rest))} for name, *rest in outcome.effects]
        return [
            *map(_shown, outcome.results, types),
            *(_shown(one, type) for one, type in buffers if isinstance(one, Memref)),
            *calls,
        ]


def _argument(data: Any, type: Type) -> Value:
    if isinstance(data, np.ndarray):
        return as_argument(from_array(data, type), type)
    return from_json(data, type)


def _shown(value: object, type: object) -> Json:
    refuel(_FUEL_TO_PRINT)
    try:
        shown: Json = to_json(value, type)
    except UndefinedBehaviour:
        return "undefined"
    except (Undecided, RecursionError):
        return {"shape": list(getattr(value, "shape", ()))}
    return shown
