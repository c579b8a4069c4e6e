"""Works out the `Info` of values on demand, each from those of its op's operands."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from mlir import ir

from shapetools.analysis.assumptions import Assumption
from shapetools.analysis.conditions import flag
from shapetools.analysis.lattice import MOST_ELEMENTS, UNKNOWN, Element, Info, Kind, Ratio, kind_of
from shapetools.analysis.sources import Source
from shapetools.analysis.terms import (
    LARGEST_INDEX,
    Extent,
    Term,
    atom,
    extent_of,
    signed_range,
    size_of,
    symbols_in,
)
from shapetools.bridge import native

Rule = Callable[[Any, ir.Value, "Frame"], Info]
"""It is given the op that owns the value, which is a result or an argument of a block."""

_LARGEST_TERM = 96
"""Anything larger becomes a symbol, so that long chains cost no more than short ones."""
_MOST_RECURSION = 20
_MOST_FRAMES = 5
_MOST_INNER_STEPS = 20_000


class _TooDeep(BaseException):
    """Python's stack would not hold a long chain, so it is taken up again from further on.

    It is no `Exception`, which a user's rule might catch.
    """

    def __init__(self, frame: "Frame", value: ir.Value) -> None:
        self.frame, self.value = frame, value


class Frame:
    """The values of the IR as it is. `inside` gives one for a region with arguments put in."""

    def __init__(self, tracker: native.Tracker, rule_for: Callable[[Any, bool], Rule]) -> None:
        self.tracker, self._rule_for = tracker, rule_for
        self.infos: dict[int, Info] = {}
        self.readers: dict[int, set[int]] = {}
        """For the number of a value or an op, those of the values that were worked out from it."""
        self._kinds: dict[ir.Type, Kind] = {}
        self._outer: Frame | None = None
        self._boundary: ir.OpView | None = None
        self._depth = self._inner_steps = 0
        self._waiting: set[int] = set()
        self._running: list[tuple[int, set[Assumption]]] = []

    @property
    def _top(self) -> "Frame":
        """Not stored, since a cycle would keep the context alive until the next collection."""
        return self._outer._top if self._outer else self

    def kind(self, value: ir.Value) -> Kind:
        type = value.type
        kind = self._kinds.get(type)
        if kind is None:
            kind = self._kinds[type] = kind_of(type)
        return kind

    def read(self, value: ir.Value) -> Info:
        """From a rule, this also notes that its answer depends on the value."""
        number = self.tracker.number(value)
        info = self.infos.get(number)
        if info is None:
            if self._outer and self._boundary and native.value_dominates(value, self._boundary):
                return self._outer.read(value)
            info = self._evaluate(value, number) if self._running else self._drive(value)
        if not self._depth and self._running:
            self._note(number)
        if info.assumes:
            self.assume(info.assumes)
        return info

    def read_unless_assumed(self, value: ir.Value) -> Info:
        """For a value of another function, whose assumptions cannot be checked in this one."""
        assumed = self._top._running[-1][1]
        before = set(assumed)
        info = self.read(value)
        assumed &= before
        return UNKNOWN if info.assumes else info

    def depend_on(self, op: ir.OpView | ir.Operation) -> None:
        self._top._note(self.tracker.op_number(op))

    def assume(self, assumptions: Iterable[Assumption]) -> None:
        if self._top._running:
            self._top._running[-1][1].update(assumptions)

    def _note(self, number: int) -> None:
        self.readers.setdefault(number, set()).add(self._running[-1][0])

    def _drive(self, value: ir.Value) -> Info:
        stack = [value]
        if not self._depth:
            self._inner_steps = 0
        try:
            while True:
                number = self.tracker.number(stack[-1])
                self._waiting.discard(number)
                try:
                    info = self._evaluate(stack[-1], number)
                except _TooDeep as deep:
                    if deep.frame is not self:
                        raise
                    self._waiting.add(number)
                    stack.append(deep.value)
                    continue
                stack.pop()
                if not stack:
                    return info
        finally:
            self._waiting.clear()

    def _evaluate(self, value: ir.Value, number: int) -> Info:
        kind, top = self.kind(value), self._top
        top._inner_steps += self is not top
        is_spent = self is not top and top._inner_steps > _MOST_INNER_STEPS
        if number in self._waiting or is_spent:  # It depends on itself, or is not worth more.
            return self.completed(UNKNOWN, value)
        if len(self._running) >= _MOST_RECURSION:
            raise _TooDeep(self, value)
        owner = value.owner
        is_argument = isinstance(owner, ir.Block)
        op = owner.owner if is_argument else owner
        assumed: set[Assumption] = set()
        self._waiting.add(number)
        self._running.append((number, assumed))
        try:
            if self is not top:
                self.depend_on(op)
            is_fixed = kind.element is None and kind.length is not None and not kind.may_be_error
            found = UNKNOWN if is_fixed else self._rule_for(op, is_argument)(op, value, self)
        finally:
            self._running.pop()
            self._waiting.discard(number)
        info = self.infos[number] = self.completed(found, value, assumed)
        return info

    def completed(self, info: Info, value: ir.Value, assumes: Iterable[Assumption] = ()) -> Info:
        """With what the type says, and a symbol for all that is not known."""
        kind = self.kind(value)
        elements = self._all_elements(info.elements, value, kind)
        if kind.sizes is None:
            is_whole = kind.is_shaped and info.shape and None not in info.shape
            shape = info.shape if is_whole else None
        elif kind.length is None and elements is not None:
            shape = (extent_of(len(elements)),)
        else:
            shape = self._all_extents(info.shape, value, kind.sizes)

        valid = info.valid if kind.may_be_error else True
        if is_unknown(valid):
            valid = flag("no error", self.source(value, True, None))
        origin, is_open = info.origin, kind.length is None and elements is None
        if origin is None and is_open and (kind.element or not shape):
            origin = self.source(value, kind.element is not None, None)
        assumed = frozenset(assumes) or UNKNOWN.assumes  # One empty set serves for all.
        return Info(shape, elements, valid, origin, assumed, info.parts)

    def _all_elements(
        self, found: Sequence[Element] | None, value: ir.Value, kind: Kind
    ) -> tuple[Element, ...] | None:
        if kind.element is None:
            return None
        if kind.length is not None and (found is None or len(found) != kind.length):
            found = [None] * kind.length
        if found is None or len(found) > MOST_ELEMENTS:
            return None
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
                extents[axis] = _static(size)
            elif is_unknown(extents[axis]):
                extents[axis] = self.extent(value, axis)
        return tuple(extents)

    def extent(self, value: ir.Value, axis: int) -> Extent:
        """The symbol for it."""
        return atom("symbol", (self.source(value, False, axis),), 0, LARGEST_INDEX)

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

    def inside(self, op: ir.OpView | None, bound: Mapping[ir.Value, Info]) -> "Frame | None":
        """For a region of `op`, or for a callee if that is None. None if it is nested too deep."""
        if self._depth >= _MOST_FRAMES:
            return None
        inner = Frame(self.tracker, self._rule_for)
        inner._kinds, inner._depth = self._kinds, self._depth + 1
        inner._outer, inner._boundary = self, op
        for value, info in bound.items():
            inner.infos[self.tracker.number(value)] = inner.completed(info, value)
        return inner

    def leaving(self, info: Info) -> Info:
        """Without the symbols of this frame, which mean nothing outside it."""

        def kept(known: Any) -> Any:
            term = known.numerator if isinstance(known, Ratio) else known
            is_own = term is not None and any(s.depth == self._depth for s in symbols_in(term))
            return None if is_own else known

        shape, elements = (part and tuple(map(kept, part)) for part in (info.shape, info.elements))
        origin = info.origin if info.origin and info.origin.depth < self._depth else None
        return Info(shape, elements, kept(info.valid), origin)


def is_parameter(value: ir.Value) -> bool:
    if not isinstance(value, ir.BlockArgument):
        return False
    block = value.owner
    function = block.owner
    return native.has_interface(function, "FunctionOpInterface") and bool(
        block == function.regions[0].blocks[0]
    )


def is_unknown(known: Element) -> bool:
    """Also if it is too large to keep."""
    term = known.numerator if isinstance(known, Ratio) else known
    return term is None or (isinstance(term, Term) and size_of(term) > _LARGEST_TERM)


_static = functools.lru_cache(maxsize=256)(extent_of)
