"""Flow-sensitive facts: the reaching definitions and the narrowed types at a program point."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from shapetools.translate.lattice import join, widen
from shapetools.translate.tree import Constant, Effect, Expr, Intrinsic, Load, Operator, P, Variable
from shapetools.translate.types import Incompatible, Static, Type, is_in_ir, present


class Refused:
    """The binding of a name whose assignment has been refused, so that its uses are not."""


Binding = frozenset[Variable] | Static | type[Refused]
"""The definitions that reach this point, or what needs no variable."""


class Path(NamedTuple):
    """An expression that gives the same each time, until a name in it or the IR changes."""

    structure: tuple[object, ...]
    names: frozenset[str]
    spoiled_by: Effect


@dataclass
class Flow:
    names: dict[str, Binding] = field(default_factory=dict)
    facts: dict[Path, Type] = field(default_factory=dict)
    """The types that tests and assignments have narrowed."""

    def copy(self) -> "Flow":
        return Flow(dict(self.names), dict(self.facts))

    def forget(self, is_spoiled: Callable[[Path], object]) -> None:
        self.facts = {path: type for path, type in self.facts.items() if not is_spoiled(path)}


def path_of_name(name: str) -> Path:
    return Path((name,), frozenset([name]), Effect.NONE)


def path_of(node: Expr) -> Path | None:
    match node:
        case Load():
            return path_of_name(node.variable.name)
        case Constant():
            return Path((None, node.value), frozenset(), Effect.NONE)
        case Operator(primitive=P.COPY | P.CONVERT, operands=[source]):
            return path_of(source) if type(node.type) is type(present(source.type)) else None
        case Operator(primitive=P.LEN | P.INDEX | P.ADD | P.SUB):
            return _path(node.primitive, node.operands, Effect.NONE)
        case Intrinsic(operation=operation) if not operation.mutates:
            if operation.effect is Effect.LOOKS_AROUND:
                return _path(operation.code, node.operands, Effect.EDITS | Effect.BUILDS)
            if not operation.effect:
                reads_ir = any(is_in_ir(one.type) for one in node.operands)
                spoiled_by = Effect.EDITS if reads_ir else Effect.NONE
                return _path(operation.code, node.operands, spoiled_by)
    return None


def _path(head: object, operands: list[Expr], spoiled_by: Effect) -> Path | None:
    structure, names = [head], frozenset[str]()
    for path in map(path_of, operands):
        if path is None:
            return None
        structure.append(path.structure)
        names, spoiled_by = names | path.names, spoiled_by | path.spoiled_by
    return Path(tuple(structure), names, spoiled_by)


def merge(first: Flow | None, second: Flow | None, widening: bool = False) -> Flow | None:
    """None stands for a place that is never reached."""
    if first is None or second is None:
        return first or second
    merged = Flow()
    for name, one in first.names.items():
        other = second.names.get(name)
        if Refused in (one, other):
            merged.names[name] = Refused
        elif isinstance(one, frozenset) and isinstance(other, frozenset):
            merged.names[name] = one | other
        elif one == other:
            merged.names[name] = one
    for path, type in first.facts.items():
        if path in second.facts:
            try:
                merged.facts[path] = (widen if widening else join)(type, second.facts[path])
            except Incompatible:
                continue
    return merged
