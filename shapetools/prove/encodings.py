"""The table of what each op means to a solver, and what an encoding may ask of the run."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from mlir import ir

from shapetools.prove.terms import Term
from shapetools.prove.values import Index, Number, Value
from shapetools.prove.world import World
from shapetools.semantics.ops import Op
from shapetools.semantics.types import Type

_F = TypeVar("_F", bound=Callable[..., Any])
UNKNOWNS = "prove."
"""Starts the name of an attribute that makes the numbers of another attribute unknown."""

ENCODINGS: dict[str, Callable[..., Any]] = {}
"""Each takes the run, the op and its operands. It gives the result, or a list of them."""
ELEMENTWISE: dict[str, Callable[..., Any]] = {}
"""The same for one element of each operand. The op has scalar types."""


class Run(Protocol):
    world: World
    is_target: bool
    alive: Term
    """The program has come this far."""

    def defined_if(self, condition: Term) -> None:
        """In the rewritten program, a pure op gives poison instead of being undefined."""

    def traps_unless(self, condition: Term) -> None: ...
    def fails_unless(self, condition: Term) -> None: ...

    def bounded_by(self, condition: Term) -> None:
        """Leaves out the inputs on which it does not hold here."""

    def known(self, value: Value) -> Value:
        """The op is undefined if the value is poison. Of a number, it gives the term."""

    def numbers(self, op: Op, name: str) -> list[Term] | None:
        """The unknowns that stand for the numbers of an attribute, if there are any."""

    def fit(self, value: Value, type: Type) -> Value: ...
    def call(self, name: str, arguments: Sequence[Value]) -> list[Value]: ...
    def region(self, op: Op, number: int, *arguments: Value) -> list[Value]: ...

    def branch(
        self, condition: Term, then: Callable[[], list[Value]], otherwise: Callable[[], list[Value]]
    ) -> list[Value]: ...

    def elements(
        self, extents: Index | None, compute: Callable[["Run", Index], Sequence[Number]]
    ) -> Callable[[Index], Sequence[Number]]:
        """Defers `compute`. The op is undefined if that is at some index."""

    loop_index: Index
    """That of the innermost linalg op."""


def encoding(*names: str) -> Callable[[_F], _F]:
    def register(function: _F) -> _F:
        ENCODINGS.update(dict.fromkeys(names, function))
        return function

    return register


def elementwise(*names: str) -> Callable[[_F], _F]:
    def register(function: _F) -> _F:
        ELEMENTWISE.update(dict.fromkeys(names, function))
        return function

    return register


def source_of(op: Op) -> ir.Operation:
    assert op.source is not None
    return op.source
