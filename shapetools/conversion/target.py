"""`ConversionTarget`: which ops may remain."""

import enum
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

from mlir import ir

from shapetools.errors import UsageError
from shapetools.rewrite.callbacks import Callback
from shapetools.rewrite.roots import CheckedRoot, Root, check_roots, flatten

DialectLike: TypeAlias = str | ModuleType | type[ir.Dialect]
"""A dialect's name, its Python module or its class."""
Predicate: TypeAlias = Callable[[Any], object]
"""Takes an op, and returns whether the op is legal, or None to leave that open."""


class Subject(enum.IntEnum):
    OP = 0
    DIALECT = 1
    UNKNOWN = 2


class Action(enum.IntEnum):
    LEGAL = 0
    ILLEGAL = 1
    DYNAMIC = 2
    RECURSIVE = 3


class Legality(NamedTuple):
    subject: Subject
    name: CheckedRoot
    action: Action
    predicate: Callback | None


class ConversionTarget:
    """Says which ops are legal. It belongs to no context.

    A rule for an op overrides the rule for its dialect, which overrides the rule for unknown ops.
    An op is given as a class, a name, a `Trait` or an `Interface`, and a dialect as a name or its
    module. A predicate takes the op and returns True, False, or None to defer to the predicate
    that was added before it.
    """

    def __init__(self) -> None:
        self._rules: list[Legality] = []

    def add_legal_op(self, *ops: Root | Sequence[Root]) -> None:
        """Marks these ops as legal."""
        self._add_ops(ops, Action.LEGAL)

    def add_illegal_op(self, *ops: Root | Sequence[Root]) -> None:
        """Marks these ops as illegal."""
        self._add_ops(ops, Action.ILLEGAL)

    def add_dynamically_legal_op(self, op: Root | Sequence[Root], predicate: Predicate) -> None:
        """Marks `op` as legal where `predicate` is true."""
        self._add_ops([op], Action.DYNAMIC, _callback(predicate))

    def add_legal_dialect(self, *dialects: DialectLike | Sequence[DialectLike]) -> None:
        """Marks all ops of these dialects as legal."""
        self._add_dialects(dialects, Action.LEGAL)

    def add_illegal_dialect(self, *dialects: DialectLike | Sequence[DialectLike]) -> None:
        """Marks all ops of these dialects as illegal."""
        self._add_dialects(dialects, Action.ILLEGAL)

    def add_dynamically_legal_dialect(
        self, dialect: DialectLike | Sequence[DialectLike], predicate: Predicate
    ) -> None:
        """Marks the ops of `dialect` as legal where `predicate` is true."""
        self._add_dialects([dialect], Action.DYNAMIC, _callback(predicate))

    def mark_op_recursively_legal(
        self, op: Root | Sequence[Root], predicate: Predicate | None = None
    ) -> None:
        """Marks all ops nested in `op` as legal, where `op` is legal and any `predicate` holds."""
        self._add_ops([op], Action.RECURSIVE, None if predicate is None else _callback(predicate))

    def mark_unknown_op_dynamically_legal(self, predicate: Predicate) -> None:
        """Lets `predicate` decide the legality of the ops that no other rule covers."""
        self._rules.append(Legality(Subject.UNKNOWN, "", Action.DYNAMIC, _callback(predicate)))

    def _add_ops(
        self,
        ops: Sequence[Root | Sequence[Root]],
        action: Action,
        predicate: Callback | None = None,
    ) -> None:
        roots = check_roots(ops) if ops else None
        if roots is None:
            raise UsageError("name the ops; mark_unknown_op_dynamically_legal covers all others")
        self._rules += [Legality(Subject.OP, root, action, predicate) for root in roots]

    def _add_dialects(
        self,
        dialects: Sequence[DialectLike | Sequence[DialectLike]],
        action: Action,
        predicate: Callback | None = None,
    ) -> None:
        flat = flatten(dialects)
        if not flat:
            raise UsageError("name the dialects")
        self._rules += [
            Legality(Subject.DIALECT, _namespace(one), action, predicate) for one in flat
        ]


def _callback(predicate: Predicate) -> Callback:
    return Callback(predicate, "legality predicate", ("op",))


def _namespace(dialect: object) -> str:
    if isinstance(dialect, ModuleType):
        # Not every module exports its dialect's class, but each exports op classes.
        for item in vars(dialect).values():
            name = getattr(item, "OPERATION_NAME", None)
            if isinstance(name, str) and dialect.__name__.split(".")[-1] in item.__module__:
                return name.partition(".")[0]
    name = getattr(dialect, "DIALECT_NAMESPACE", dialect)
    if not isinstance(name, str):
        raise UsageError(f'a dialect is a name such as "arith", or its module, not {dialect!r}')
    return name
