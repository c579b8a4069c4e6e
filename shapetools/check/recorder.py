"""Records which rules a pipeline tries and applies, and on which ops."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mlir import ir

from shapetools.check.programs import constant_ops
from shapetools.conversion.types import TypeConverter
from shapetools.rewrite.monitor import Monitor
from shapetools.rewrite.rules import PatternSet, Rule
from shapetools.upstream.names import folder_name

_APPLICATIONS_PER_OP = 40
_UNNAMED = "canonicalize<"
"""Starts the name of a pattern that is a C++ function, in whichever pass."""


class Recorder(Monitor):
    def __init__(self) -> None:
        super().__init__(
            trace=False,
            why=[],
            verify=False,
            stop_after=None,
            disable=[],
            fold_remarks=False,
            file=sys.stderr,
        )
        self._pass = ""
        self.rules: dict[str, Rule] = {}
        self.reasons: dict[str, str] = {}
        """For each rule that was tried, why it last declined."""
        self.applied: list[str] = []
        self.roots: dict[str, list[tuple[str, ir.Location]]] = {}
        """For each rule that has applied, the ops on which it did."""
        self.declined_at: dict[str, ir.Location] = {}
        self.converted: dict[str, str] = {}
        """For each op name, the conversion pattern that converted such an op."""
        self.converters: list[TypeConverter] = []
        """Those of the present pass."""

    def watch(self, module: ir.Module) -> None:
        """The passes are about to run on it."""

    def start_pass(self, name: str, size: int) -> None:
        """`size` bounds the number of ops that the pass has to deal with."""
        self._stop_after = self._applications + 100 + _APPLICATIONS_PER_OP * size
        self._pass, self.converters = name, []

    def end_pass(self) -> None:
        pass

    @property
    def has_reached_limit(self) -> bool:
        return self._applications >= (self._stop_after or 0)

    @contextmanager
    def watching(self, op: ir.Operation, rules: Sequence[Rule]) -> Iterator[Monitor | None]:
        self.rules.update((rule.name, rule) for rule in rules)
        with super().watching(op, rules) as observer:
            yield observer

    @contextmanager
    def watching_conversion(
        self, patterns: PatternSet, types: TypeConverter | None
    ) -> Iterator[Monitor | None]:
        self.rules.update((rule.name, rule) for rule in patterns if isinstance(rule, Rule))
        self.converters += [types] if types else []
        with super().watching_conversion(patterns, types) as observer:
            yield observer

    def begin(self, rule: str, location: ir.Location, op_name: str) -> bool:
        if self._python_rules is None and rule.startswith(_UNNAMED):
            rule = f"{self._pass}<{rule.removeprefix(_UNNAMED)}"
        return super().begin(rule, location, op_name)

    def end(self, applied: bool, reason: str) -> None:
        count = self._applications
        super().end(applied, reason)
        if self._applications == count:
            # Without types and numbers, reasons from different programs compare equal.
            self.reasons[self._rule] = re.sub(r"\w*<.*>|%[\w.]+|\b\d\d+", "…", reason)
            self.declined_at[self._rule] = self._location
            return
        self._note(self._rule, self._op_name, self._location)
        self.applied.append(self._rule)
        if self._converting:
            self.converted[self._op_name] = self._rule

    def folded(self, location: ir.Location, op_name: str) -> None:
        if op_name not in constant_ops(location.context):  # A constant folds to itself.
            self._note(folder_name(op_name), op_name, location)

    def _note(self, rule: str, op_name: str, location: ir.Location) -> None:
        self.reasons.setdefault(rule, "")
        self.roots.setdefault(rule, []).append((op_name, location))
