"""Records which rules a pipeline tries and applies."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from mlir import ir

from shapetools.rewrite.monitor import Monitor
from shapetools.rewrite.rules import PatternSet, Rule


class Recorder(Monitor):
    def __init__(self, max_applications: int) -> None:
        super().__init__(
            trace=False,
            why=[],
            verify=False,
            stop_after=max_applications,
            disable=[],
            fold_remarks=False,
            file=sys.stderr,
        )
        self.rules: dict[str, Rule] = {}
        self.reasons: dict[str, str] = {}
        """For each rule that was tried, why it last declined."""
        self.applied: list[str] = []
        self.converted: dict[str, str] = {}
        self.is_stock = True
        self.on_attempt: Callable[[str, bool], None] | None = None
        self.on_application: Callable[[str], None] | None = None

    @property
    def has_reached_limit(self) -> bool:
        return len(self.applied) >= (self._stop_after or 0) and not self._converting

    @property
    def last_rule(self) -> str:
        return self._rule

    @contextmanager
    def watching(self, op: ir.Operation, rules: Sequence[Rule]) -> Iterator[Monitor | None]:
        self.rules.update((rule.name, rule) for rule in rules)
        self.is_stock = False
        with super().watching(op, rules) as observer:
            yield observer

    @contextmanager
    def watching_conversion(self, patterns: PatternSet) -> Iterator[Monitor | None]:
        self.rules.update((rule.name, rule) for rule in patterns if isinstance(rule, Rule))
        with super().watching_conversion(patterns) as observer:
            yield observer

    def begin(self, rule: str, location: ir.Location, op_name: str) -> bool:
        if self.on_attempt:
            self.on_attempt(rule, self._converting)
        return super().begin(rule, location, op_name)

    def end(self, applied: bool, reason: str) -> None:
        count = self._applications
        super().end(applied, reason)
        if self._applications == count:
            # Without types and numbers, reasons from different programs compare equal.
            self.reasons[self._rule] = re.sub(r"\w*<.*>|%[\w.]+|\b\d\d+", "…", reason)
            return
        self.reasons.setdefault(self._rule, "")
        self.applied.append(self._rule)
        if self._converting:
            self.converted[self._op_name] = self._rule
        elif self.on_application:
            self.on_application(self._rule)
