"""Computes the `LatticeValue` of an SSA value on demand, from those of its op's operands."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from mlir import ir

from shapetools.analysis.assumptions import Assumption
from shapetools.analysis.conditions import flag
from shapetools.analysis.lattice import (
    MAX_ELEMENTS,
    UNKNOWN,
    Element,
    Kind,
    LatticeValue,
    Ratio,
    kind_of,
)
from shapetools.analysis.sources import Source
from shapetools.analysis.terms import (
    MAX_INDEX,
    Extent,
    Term,
    atom,
    extent_of,
    memoized,
    signed_range,
    size_of,
    symbols_in,
)
from shapetools.bridge import native

TransferFunction = Callable[[Any, ir.Value, "Evaluator"], LatticeValue]
"""Takes an op, and one of its results or block arguments, whose lattice value it returns."""

_MAX_TERM_SIZE = 96
"""A larger term is replaced by a new symbol, which bounds the cost of each op in a long chain."""
_MAX_RECURSION = 20
_MAX_NESTING = 5
_MAX_INNER_STEPS = 20_000


class _TooDeep(BaseException):
    """Unwinds the recursion along a long use-def chain. `_drive` evaluates `value`, and retries.

    It is not an `Exception`, because a user's shape rule might catch those.
    """

    def __init__(self, evaluator: "Evaluator", value: ir.Value) -> None:
        self.evaluator, self.value = evaluator, value


class Evaluator:
    """Computes and caches lattice values, and records which depend on which.

    The outermost evaluator is for the IR as it stands. `nested` gives one that evaluates a region
    or a callee with given lattice values for its arguments.
    """

    def __init__(
        self, tracker: native.Tracker, rule_for: Callable[[Any, bool], TransferFunction]
    ) -> None:
        self.tracker, self._rule_for = tracker, rule_for
        self.states: dict[int, LatticeValue] = {}
        self.readers: dict[int, set[int]] = {}
        """For the number of a value or an op: the numbers of the values that depend on it."""
        self._kinds: dict[int, Kind] = {}
        self._outer: Evaluator | None = None
        self._boundary: ir.OpView | None = None
        self._depth = self._inner_steps = 0
        self._waiting: set[int] = set()
        self._running: list[tuple[int, set[Assumption]]] = []

    @property
    def _top(self) -> "Evaluator":
        """Not stored, since a cycle would keep the context alive until the next collection."""
        return self._outer._top if self._outer else self

    def kind(self, value: ir.Value) -> Kind:
        type = self.tracker.type_number(value)
        kind = self._kinds.get(type)
        if kind is None:
            kind = self._kinds[type] = kind_of(value.type)
        return kind

    def read(self, value: ir.Value) -> LatticeValue:
        """If a transfer function calls this, its result is recorded as depending on `value`."""
        number = self.tracker.number(value)
        state = self.states.get(number)
        if state is None:
            if self._outer and self._boundary and native.value_dominates(value, self._boundary):
                return self._outer.read(value)
            state = (self._evaluate if self._running else self._drive)(value, number)
        if self._running and not self._depth:
            self._note(number)
        if state.assumes:
            self.assume(state.assumes)
        return state

    def read_unless_assumed(self, value: ir.Value) -> LatticeValue:
        """For a value of another function, whose assumptions cannot be checked in this one."""
        assumed = self._top._running[-1][1]
        before = set(assumed)
        state = self.read(value)
        assumed &= before
        return UNKNOWN if state.assumes else state

    def depend_on(self, op: ir.OpView | ir.Operation) -> None:
        self._top._note(self.tracker.op_number(op))

    def assume(self, assumptions: Iterable[Assumption]) -> None:
        if self._top._running:
            self._top._running[-1][1].update(assumptions)

    def _note(self, number: int) -> None:
        self.readers.setdefault(number, set()).add(self._running[-1][0])

    def _drive(self, value: ir.Value, number: int) -> LatticeValue:
        """Evaluates `value`, with an explicit stack for chains that are too deep to recurse."""
        stack: list[tuple[ir.Value, int]] = []
        if not self._depth:
            self._inner_steps = 0
        try:
            while True:
                try:
                    state = self._evaluate(value, number)
                except _TooDeep as deep:
                    if deep.evaluator is not self:
                        raise
                    self._waiting.add(number)
                    stack.append((value, number))
                    value, number = deep.value, self.tracker.number(deep.value)
                else:
                    if not stack:
                        return state
                    value, number = stack.pop()
                self._waiting.discard(number)
        finally:
            self._waiting.clear()

    def _evaluate(self, value: ir.Value, number: int) -> LatticeValue:
        kind, running, is_spent = self.kind(value), self._running, False
        if self._outer:
            top = self._top
            top._inner_steps += 1
            is_spent = top._inner_steps > _MAX_INNER_STEPS
        if number in self._waiting or is_spent:  # A cycle, or the budget is used up.
            return self.completed(UNKNOWN, value, kind)
        if len(running) >= _MAX_RECURSION:
            raise _TooDeep(self, value)
        op = native.producer(value, None)
        is_argument = op is None
        if op is None:
            op = value.owner.owner
        assumed: set[Assumption] = set()
        self._waiting.add(number)
        running.append((number, assumed))
        try:
            if self._outer:
                self.depend_on(op)
            is_fixed = kind.element is None and kind.length is not None and not kind.may_be_error
            found = UNKNOWN if is_fixed else self._rule_for(op, is_argument)(op, value, self)
        finally:
            running.pop()
            self._waiting.discard(number)
        state = self.states[number] = self.completed(found, value, kind, assumed)
        return state

    def completed(
        self, state: LatticeValue, value: ir.Value, kind: Kind, assumes: Collection[Assumption] = ()
    ) -> LatticeValue:
        """Adds what the value's type says, and a new symbol for each part that is unknown."""
        shape, elements, valid, origin, _, parts = state
        is_shaped, sizes, element, _, length, may_be_error = kind
        elements = self._all_elements(elements, value, kind) if element else None
        if sizes is None:
            shape = shape if is_shaped and shape and None not in shape else None
        elif length is None and elements is not None:
            shape = (extent_of(len(elements)),)
        else:
            shape = self._all_extents(shape, value, sizes)

        if not may_be_error:
            valid = True
        elif is_unknown(valid):
            valid = flag("no error", self.source(value, True, None))
        if origin is None and length is None and elements is None and (element or not shape):
            origin = self.source(value, element is not None, None)
        assumed = frozenset(assumes) if assumes else UNKNOWN.assumes  # One empty set serves all.
        return LatticeValue(shape, elements, valid, origin, assumed, parts)

    def _all_elements(
        self, found: Sequence[Element] | None, value: ir.Value, kind: Kind
    ) -> tuple[Element, ...] | None:
        if kind.length is not None and (found is None or len(found) != kind.length):
            found = [None] * kind.length
        if found is None or len(found) > MAX_ELEMENTS:
            return None
        if not any(map(is_unknown, found)):
            return tuple(found)
        return tuple(
            self._element(value, kind, position) if is_unknown(known) else known
            for position, known in enumerate(found)
        )

    def _all_extents(
        self, found: Sequence[Extent | None] | None, value: ir.Value, sizes: Sequence[int]
    ) -> tuple[Extent | None, ...]:
        extents = list(found if found and len(found) == len(sizes) else (None,) * len(sizes))
        for axis, size in enumerate(sizes):
            if size >= 0:
                extents[axis] = extent_of(size)
            elif is_unknown(extents[axis]):
                extents[axis] = self.extent(value, axis)
        return tuple(extents)

    def extent(self, value: ir.Value, axis: int) -> Extent:
        """The symbol for this extent of `value`."""
        return atom("symbol", (self.source(value, False, axis),), 0, MAX_INDEX)

    def _element(self, value: ir.Value, kind: Kind, position: int) -> Element:
        if kind.element == "float":
            return None
        is_scalar = not kind.is_shaped and kind.length == 1
        source = self.source(value, True, None if is_scalar else position)
        if kind.element == "truth":
            return flag("", source)
        return atom("symbol", (source,), *signed_range(kind.bits))

    def source(self, value: ir.Value, is_element: bool, position: int | None) -> Source:
        number = self.tracker.number(value)
        if not self._depth and is_parameter(value):
            return Source(False, 0, is_element, value.arg_number, position, number)
        return Source(True, self._depth, is_element, number, position, number)

    def nested(
        self, op: ir.OpView | None, bound: Mapping[ir.Value, LatticeValue]
    ) -> "Evaluator | None":
        """An evaluator for a region of `op`, or for a callee if `op` is None. None if too deep."""
        if self._depth >= _MAX_NESTING:
            return None
        inner = Evaluator(self.tracker, self._rule_for)
        inner._kinds, inner._depth = self._kinds, self._depth + 1
        inner._outer, inner._boundary = self, op
        for value, state in bound.items():
            inner.states[self.tracker.number(value)] = inner.completed(
                state, value, inner.kind(value)
            )
        return inner

    def exported(self, state: LatticeValue) -> LatticeValue:
        """Makes each part unknown that uses this evaluator's symbols, which are local to it."""

        def kept(known: Any) -> Any:
            term = known.numerator if isinstance(known, Ratio) else known
            is_own = term is not None and any(s.depth == self._depth for s in symbols_in(term))
            return None if is_own else known

        shape, elements = (
            part and tuple(map(kept, part)) for part in (state.shape, state.elements)
        )
        origin = state.origin if state.origin and state.origin.depth < self._depth else None
        return LatticeValue(shape, elements, kept(state.valid), origin)


def is_parameter(value: ir.Value) -> bool:
    if not isinstance(value, ir.BlockArgument):
        return False
    block = value.owner
    function = block.owner
    return native.has_interface(function, "FunctionOpInterface") and bool(
        block == function.regions[0].blocks[0]
    )


@memoized
def is_unknown(known: Element) -> bool:
    """A term that exceeds the size limit counts as unknown too."""
    term = known.numerator if isinstance(known, Ratio) else known
    return term is None or (isinstance(term, Term) and size_of(term) > _MAX_TERM_SIZE)
