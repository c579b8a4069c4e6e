"""Whether the outcome of a rewritten program is one that the original allows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from shapetools.semantics.accuracy import tolerance, widened
from shapetools.semantics.dialects.builtin import relabelled
from shapetools.semantics.floats import FloatType, central, is_same
from shapetools.semantics.interpreter import Interpreter, Termination
from shapetools.semantics.memory import Allocation, Memref
from shapetools.semantics.types import Opaque, Type, element_of
from shapetools.semantics.values import (
    FROZEN,
    MAX_EAGER,
    POISON,
    UNKNOWN,
    UNSPECIFIED,
    Complex,
    Inexact,
    NoSemantics,
    Special,
    Struct,
    Tensor,
    UndefinedBehaviour,
    Value,
    spend,
)

_SAMPLES = 24
"""So many elements of a large tensor are compared, and as many of those that were written."""


class Outcome(NamedTuple):
    """All that the caller of a function can see."""

    results: list[Value] | Termination
    arguments: Sequence[Value]
    effects: list[tuple[str, list[Value], list[Type]]]
    globals: dict[str, tuple[Memref, Type]]


def outcome_of(interpreter: Interpreter, entry: str, arguments: Sequence[Value]) -> Outcome:
    results = interpreter.run(entry, arguments)
    machine = interpreter.machine
    return Outcome(results, arguments, machine.effects, machine.globals)


class Mismatch(Exception):
    def __init__(self, message: str = "a result differs", *, is_failure: bool = False) -> None:
        self.message, self.is_failure = message, is_failure


class Refinement:
    """`check` raises `Mismatch`, or gives the number of things that it has really compared.

    `original` and `rewritten` are the types of the arguments and of the results.
    """

    def __init__(
        self, original: tuple[list[Type], list[Type]], rewritten: tuple[list[Type], list[Type]]
    ) -> None:
        (self._inputs, self._results), (_, self._new_results) = original, rewritten
        self._count = 0
        self._poison_was_given = False

    def check(self, old: Outcome, new: Outcome, poison_was_given: bool) -> int:
        if isinstance(old.results, Termination):
            if new.results is Termination.UNDEFINED and poison_was_given:
                return 0  # The poison may have been used before the check.
            if new.results is not old.results:
                raise Mismatch("a failure has vanished", is_failure=True)
            return 1
        if new.results is Termination.FAILED:
            if any(one is POISON or one is UNKNOWN for one in old.results):  # It may be an error.
                return 0
            self._check_names(old, new, may_stop_early=True)
            raise Mismatch("a failure has appeared", is_failure=True)
        self._count, self._poison_was_given = 0, poison_was_given
        self._check_names(old, new, may_stop_early=isinstance(new.results, Termination))
        if isinstance(new.results, Termination):
            raise Mismatch("a defined program has become undefined")
        results = map(relabelled, new.results, self._new_results, self._results)
        for first, second, type in zip(old.results, results, self._results, strict=True):
            self._value(first, second, type)
        for first, second, type in zip(old.arguments, new.arguments, self._inputs, strict=True):
            if isinstance(first, Memref) and isinstance(second, Memref):
                self._memory(first.allocation, second.allocation, type.element)
        for name, (memref, type) in old.globals.items():
            if name in new.globals:
                self._memory(memref.allocation, new.globals[name][0].allocation, type.element)
        self._effects(old, new)
        return self._count

    def _check_names(self, old: Outcome, new: Outcome, may_stop_early: bool) -> None:
        """An external function that only one side calls may do just what the other side does."""
        before, after = ({name for name, *_ in one.effects} for one in (old, new))
        if unknown := after - before if may_stop_early else after ^ before:
            raise NoSemantics(min(unknown))

    def _effects(self, old: Outcome, new: Outcome) -> None:
        if [name for name, *_ in old.effects] != [name for name, *_ in new.effects]:
            raise Mismatch("the calls of external functions differ")
        for (name, first, types), (_, second, new_types) in zip(
            old.effects, new.effects, strict=True
        ):
            if _element_names(types) != _element_names(new_types):
                raise NoSemantics(name)
            try:
                for pair in zip(first, second, types, strict=True):
                    self._value(*pair)
            except Mismatch:
                raise Mismatch(f"an argument of {name} differs") from None
            self._count += 1

    def _memory(self, old: Allocation, new: Allocation, element: Type) -> None:
        if old.is_freed:
            self._count += new.is_freed  # To leak it instead is not wrong.
            return
        if new.is_freed:
            raise Mismatch("a buffer has been freed")
        addresses = [*old.written, *new.written]
        if old.was_replaced or new.was_replaced:
            addresses += _sample(old.size, ())
        spend(len(addresses) // 2)
        for address in dict.fromkeys(addresses):
            self._element(old.read, new.read, address, element)

    def _element(self, old: Value, new: Value, at: int, type: Type) -> None:
        """Reading an element of a large tensor computes it, which may be undefined."""
        first = old(at)
        try:
            second = new(at)
        except UndefinedBehaviour:
            second = POISON
        self._value(first, second, type)

    def _value(self, old: Value, new: Value, type: Type) -> None:
        if isinstance(old, Special) or isinstance(new, Special):
            self._special(old, new)
        elif isinstance(old, Memref):
            if not old.allocation.base.is_freed and old.allocation.base.kind != "stack":
                if new.allocation.base.is_freed:
                    raise Mismatch("a buffer has been freed")
                contents = old.contents()
                try:
                    self._value(contents, new.contents(), type)
                except UndefinedBehaviour:
                    raise Mismatch("a result is out of the bounds of its buffer") from None
        elif isinstance(old, Tensor):
            if not isinstance(new, Tensor) or old.shape != new.shape:
                raise Mismatch
            self._count += 1 if not old.count else 0
            element, hints = element_of(type), [*old.hints[-_SAMPLES:], *new.hints[-_SAMPLES:]]
            for offset in _sample(old.count, hints):
                self._element(old.flat.__getitem__, new.flat.__getitem__, offset, element)
        elif isinstance(old, Struct):
            for field in zip(old.fields, new.fields, type.fields, strict=True):
                self._value(*field)
        elif isinstance(old, Complex):
            self._value(old.re, new.re, type.part)
            self._value(old.im, new.im, type.part)
        else:
            is_float = isinstance(type, FloatType)
            if not (_is_close(old, new, type) if is_float else _is_equal(old, new)):
                raise Mismatch
            self._count += 1

    def _special(self, old: Value, new: Value) -> None:
        if old is POISON or old is UNKNOWN or new is UNKNOWN:
            return
        if old is UNSPECIFIED or old is FROZEN:
            # Upstream takes any value for an unspecified one, even an argument that may be poison.
            if new is POISON and (old is FROZEN or not self._poison_was_given):
                raise Mismatch
        elif isinstance(old, Opaque) or isinstance(new, Opaque):
            are_both = isinstance(old, Opaque) and isinstance(new, Opaque)
            if not are_both or old.content != new.content:
                if repr(old) == repr(new) and isinstance(old.content, int):
                    raise Mismatch
                bool(old if isinstance(old, Opaque) else new)  # It raises NoSemantics.
        elif old is not new:
            raise Mismatch
        self._count += 1


def _element_names(types: Iterable[Type]) -> list[str]:
    return [element_of(one).name for one in types]


def _sample(count: int, hints: Iterable[int]) -> Iterable[int]:
    if count <= MAX_EAGER:
        return range(count)
    spread = (step * 0x9E3779B97F4A7C15 % (1 << 64) * count >> 64 for step in range(_SAMPLES - 3))
    return dict.fromkeys([1, count - 2, count - 1, *hints, *spread])


def _is_equal(old: Value, new: Value) -> bool:
    """An element of a value-shape pair has no type, and may be a float."""
    return bool(central(old) == central(new) or (old != old and new != new))


def _is_close(old: Value, new: Value, type: FloatType) -> bool:
    """Bit for bit, unless an approximate function or a fast-math flag was involved."""
    if isinstance(new, Inexact) and not isinstance(old, Inexact):
        old = widened(old, type, tolerance(type))
    if isinstance(old, Inexact):
        return bool(old.low <= central(new) <= old.high)
    return old is UNKNOWN or is_same(old, central(new))
