"""Which ops a rewrite has changed, going by the IR before and after it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mlir import ir

from shapetools.bridge import native
from shapetools.check.programs import constant_ops, is_constant, line_of, printed
from shapetools.ir.edits import ops_in


class Changes(NamedTuple):
    removed: frozenset[str] = frozenset()
    made: frozenset[str] = frozenset()
    sources: frozenset[str] = frozenset()
    """The producers of the root op."""
    lines: Sequence[int] = ()


def changes_between(before: ir.Module, after: ir.Module, root: str) -> Changes:
    """The names leave out casts, which only follow from the types."""
    removed, made = _unmatched(before, after), _unmatched(after, before)
    gone = _uses_in(before, root) - _uses_in(after, root)
    sources = frozenset(name for names in gone for name in names)
    lines = set(map(line_of, removed)) or _differing_lines(printed(before), printed(after))
    return Changes(_names(removed), _names(made), sources, sorted(lines))


def _uses_in(module: ir.Module, name: str) -> Counter[tuple[str, ...]]:
    """For each op of this name, the names of its producers."""

    def producers(op: ir.OpView) -> list[str]:
        owners = (one.owner for one in op.operands if not is_constant(one))
        return sorted(_names(one for one in owners if not isinstance(one, ir.Block)))

    return Counter(tuple(producers(op)) for op in ops_in(module.operation, {name}))


def _differing_lines(before: str, after: str) -> set[int]:
    """For a rewrite that has changed only operands or constants."""
    kept = set(after.splitlines())
    return {number for number, line in enumerate(before.splitlines(), 1) if line not in kept}


def changed_lines(before: ir.Module, after: ir.Module) -> set[int]:
    return set(map(line_of, _unmatched(before, after)))


def _unmatched(first: ir.Module, second: ir.Module) -> list[ir.OpView]:
    """A constant is made again when it is hoisted, and a resource is renamed when it is read."""
    ignored = {"builtin.module", "func.func", *constant_ops(first.context)}
    return [op for op in native.unmatched_ops(first, second) if op.operation.name not in ignored]


def _names(ops: Iterable[ir.OpView]) -> frozenset[str]:
    return frozenset(
        op.operation.name for op in ops if not native.has_interface(op, "CastOpInterface")
    )
