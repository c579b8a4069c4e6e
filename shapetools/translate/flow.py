"""What holds at one point of a function, on every path that leads there."""

import ast
import enum
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from shapetools.translate.code import Expr
from shapetools.translate.types import NEVER, Incompatible, List, Type, join, widen


@dataclass(eq=False)
class Variable:
    """One C++ variable. Its type grows until it holds all that is assigned to it."""

    type: Type = NEVER
    name: str = ""
    spelling: str = ""
    is_reference: bool = False
    """It is an `Operation &`, say, where the usual type is a pointer."""
    view: str = ""
    """Of a list parameter that is only read."""
    is_mutated: bool = False
    is_read: bool = False
    is_container: bool = False
    """It may hold one of the bindings' containers, or a tuple, in place of a list."""

    @property
    def declared(self) -> Type:
        return (
            List(self.type.item, self.view)
            if self.view and isinstance(self.type, List)
            else self.type
        )


class Binding(NamedTuple):
    variable: Variable | None
    type: Type
    is_shared: bool = False
    """A list that has another name too, which would see a change in Python and not in C++."""
    is_nonempty: bool = False
    view: Literal["", "of values", "of ops", "stale"] = ""
    """In Python it follows the IR, and in C++ it would not."""
    left_at: ast.stmt | None = None
    """The statement inside which its C++ scope has ended."""


class Change(enum.IntEnum):
    NO = 0
    PERHAPS = 1
    YES = 2


class Progress(NamedTuple):
    """How far the rewrite has come."""

    change: Change = Change.NO
    has_loose_ops: bool = False
    """Ops may have been built without a change. Python would discard them, and C++ cannot."""
    first: ast.AST | None = None

    @property
    def is_clean(self) -> bool:
        return self.change is Change.NO and not self.has_loose_ops

    def then(self, other: "Progress", node: ast.AST) -> "Progress":
        change = max(self.change, other.change)
        is_loose = change is not Change.YES and (self.has_loose_ops or other.has_loose_ops)
        return Progress(change, is_loose, self.first or (None if other.is_clean else node))

    def either(self, other: "Progress") -> "Progress":
        change = self.change if self.change is other.change else Change.PERHAPS
        return Progress(
            change, self.has_loose_ops or other.has_loose_ops, self.first or other.first
        )


BUILT, CHANGED = Progress(has_loose_ops=True), Progress(Change.YES)


class Removal(NamedTuple):
    """An op that is replaced or erased when the function returns."""

    op: Expr
    values: Expr | None
    is_root: bool


@dataclass
class Flow:
    names: dict[str, Binding] = field(default_factory=dict)
    facts: dict[str, Type] = field(default_factory=dict)
    """The narrower types of expressions such as `op.result.type`, by their text."""
    progress: Progress = field(default_factory=Progress)
    if_nothing: tuple[str, Progress] | None = None
    """A helper's result, and the progress if that is None or False."""
    removals: tuple[Removal, ...] | None = ()
    """None if they depend on the path, and so must be listed at run time."""
    point_has_moved: bool = False
    changed_lists: frozenset[Variable] = frozenset()
    """Since the loop over them began."""

    def copy(self) -> "Flow":
        return replace(self, names=dict(self.names), facts=dict(self.facts))


_VIEWS = ("", "of values", "of ops", "stale")


def merge(first: Flow | None, second: Flow | None, widening: bool = False) -> Flow | None:
    """None stands for a place that is never reached."""
    if first is None or second is None:
        return first or second
    combine, merged = widen if widening else join, Flow()
    for name, one in first.names.items():
        if other := second.names.get(name):
            try:
                type = combine(one.type, other.type)
            except Incompatible:
                continue
            is_shared, is_nonempty = (
                one.is_shared or other.is_shared,
                one.is_nonempty and other.is_nonempty,
            )
            merged.names[name] = Binding(
                one.variable,
                type,
                is_shared,
                is_nonempty,
                max(one.view, other.view, key=_VIEWS.index),
                one.left_at or other.left_at,
            )
    merged.facts = {text: one for text, one in first.facts.items() if second.facts.get(text) == one}
    merged.progress = first.progress.either(second.progress)
    merged.removals = first.removals if first.removals == second.removals else None
    merged.point_has_moved = first.point_has_moved or second.point_has_moved
    merged.changed_lists = first.changed_lists | second.changed_lists
    return merged
