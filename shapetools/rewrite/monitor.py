"""Watches each attempt at a pattern or folder: traces, reasons, counts and verification."""

import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any, TextIO

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.rewrite import failures
from shapetools.rewrite.rules import PatternSet, Rule, defined_names
from shapetools.rewrite.statistics import Statistics
from shapetools.system.scopes import assigned
from shapetools.upstream import names as upstream

_MAX_DIFF_LINES = 24
# The attributes with which the conversion driver marks its own casts.
_CAST_MARKERS = re.compile(r' \{__kind__ = "\w+"(, __pure_type_conversion__)?\}')
_monitor: ContextVar["Monitor | None"] = ContextVar("monitor", default=None)


@contextmanager
def debug_rewrites(
    *,
    trace: bool = False,
    why: str | Iterable[str] = (),
    verify: bool = False,
    stop_after: int | None = None,
    disable: str | Iterable[str] = (),
    fold_remarks: bool = False,
    file: TextIO | None = None,
) -> Iterator[Statistics]:
    """A context manager that monitors every `apply_patterns`, conversion and `run_pipeline` in it.

    `with debug_rewrites() as statistics:` collects the statistics of all these runs.

    Args:
        trace: Print each application as a diff.
        why: Print where the patterns of these names are tried, and why they decline.
        verify: Verify after each application, and look for edits that bypass the rewriter.
        stop_after: Apply nothing more after this many applications.
        disable: Disable the patterns and folders of these names.
        fold_remarks: Emit a remark where an upstream folder is skipped.
        file: Where to print, by default standard error.
    """
    why, disable = _as_list(why), _as_list(disable)
    upstream.check_names([*why, *disable], defined_names)
    monitor = Monitor(trace, why, verify, stop_after, disable, fold_remarks, file or sys.stderr)
    with monitored_by(monitor):
        yield monitor.statistics
    monitor.report_untried()


def _as_list(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def monitored_by(monitor: "Monitor") -> AbstractContextManager[None]:
    return assigned(_monitor, monitor)


def current_monitor() -> "Monitor | None":
    return _monitor.get()


class Monitor:
    """The bridge calls `begin` and `end` around each attempt, and reads `snapshot`."""

    def __init__(
        self,
        trace: bool,
        why: list[str],
        verify: bool,
        stop_after: int | None,
        disable: list[str],
        fold_remarks: bool,
        file: TextIO,
    ) -> None:
        self._trace, self._verify, self._stop_after = trace, verify, stop_after
        self._why, self._disable, self._file = why, disable, file
        self.fold_remarks = fold_remarks
        self.statistics = Statistics()
        self._applications = 0
        self._explained: set[str] = set()
        self._untried = set(why)

        self._snapshot = native.Snapshot(trace, verify)
        # The Python rules while our own driver runs. None means a stock pass: its driver reports
        # no outcome, so only the snapshot shows whether a pattern applied.
        self._python_rules: set[str] | None = None
        # IR need not verify during a conversion, and a conversion cannot stop half way.
        self._converting = False
        self._stock_error: BaseException | None = None
        self._rule = self._op_name = ""
        self._started = 0.0

    @property
    def _verifies(self) -> bool:
        return self._verify and not self._converting

    @property
    def snapshot(self) -> native.Snapshot | None:
        needed = self._trace or self._verifies or self._python_rules is None
        return self._snapshot if needed else None

    def restrict(self, patterns: PatternSet) -> PatternSet:
        return patterns.without(*self._disable) if self._disable else patterns

    @contextmanager
    def watching(self, op: ir.Operation, rules: Sequence[Rule]) -> Iterator["Monitor | None"]:
        """Monitors a run of our own driver, but not a nested run that a pattern starts."""
        if self._python_rules is not None:
            yield None
            return
        self._python_rules = {rule.name for rule in rules}
        try:
            if self.snapshot:
                self.snapshot.start(op)
            yield self
        finally:
            self._python_rules = None

    @contextmanager
    def watching_conversion(self, patterns: PatternSet, types: Any) -> Iterator["Monitor | None"]:
        """`types` is the conversion's `TypeConverter`, or None."""
        if self._python_rules is not None:
            yield None
            return
        self._python_rules, self._converting = set(), True
        try:
            yield self
        finally:
            self._python_rules, self._converting = None, False

    def add(self, statistics: Statistics) -> None:
        for name, count in statistics.items():
            self.statistics._add(name, *count)
        self.statistics.changed |= statistics.changed
        self.statistics.converged &= statistics.converged

    def take_stock_error(self) -> BaseException | None:
        """Returns and clears the error found in a stock pass, which no exception can unwind."""
        error, self._stock_error = self._stock_error, None
        return error

    def begin(self, rule: str, location: ir.Location, op_name: str) -> bool:
        """Called before an attempt. Returns False to skip the attempt."""
        is_stock = self._python_rules is None
        has_stopped = self._stop_after is not None and self._applications >= self._stop_after
        if not self._converting and (has_stopped or self._stock_error):
            return False
        if is_stock and _matches(self._disable, rule, op_name):
            return False
        self._rule, self._location, self._op_name = rule, location, op_name
        # Between attempts a driver removes dead ops and hoists constants, and does not always
        # notify its listener. The driver of a stock pass also folds.
        must_be_exact = is_stock or (self._verify and rule in (self._python_rules or ()))
        if self.snapshot and (must_be_exact or self.snapshot.was_notified()):
            changed, _, _ = self.snapshot.update()
            if changed and is_stock and self._verify:
                self._fail_stock("folders, before " + rule, self.snapshot.verify())
        self._started = time.perf_counter()
        return not self._stock_error

    def end(self, applied: bool, reason: str) -> None:
        seconds = time.perf_counter() - self._started
        is_stock = self._python_rules is None
        is_python = self._rule in (self._python_rules or ())
        lines: list[tuple[str, str]] = []
        changed, untracked_edit = False, ""
        if self.snapshot and (applied or is_stock or (is_python and self._verify)):
            changed, lines, untracked_edit = self.snapshot.update()
        if is_stock:
            applied = changed
            self.statistics._add(self._rule, 1, int(applied), seconds)
        if applied:
            self._applications += 1

        if applied and self._trace:
            self._print_diff(lines)
        if self._why:
            self._explain("applied" if applied else f"declined: {reason or 'no reason given'}")
        if not self._verifies:
            return
        if is_python and untracked_edit:
            raise UsageError(f"it {untracked_edit} behind the rewriter's back")
        problem = self._snapshot.verify() if applied else ""
        if is_stock:
            self._fail_stock(self._rule, problem)
        elif problem:
            raise UsageError(f"the IR no longer verifies: {problem}")

    def folded(self, location: ir.Location, op_name: str) -> None:
        """Called when a folder has succeeded in a stock pass, if the context has guard hooks."""

    def undone(self, rule: str, location: ir.Location, op_name: str, reason: str) -> None:
        """Called when a conversion has rolled an application back."""
        self._rule, self._location, self._op_name = rule, location, op_name
        outcome = f"was rolled back: of its work, {reason}"
        if self._trace:
            self._snapshot.update()
            print(
                f"{rule} on '{op_name}' at {native.place_of(location)} {outcome}", file=self._file
            )
        self._explain(outcome)

    def _fail_stock(self, culprit: str, problem: str) -> None:
        if problem:
            caught = failures.Caught(UsageError(f"the IR no longer verifies: {problem}"))
            self._stock_error = failures.rule_failed(caught, culprit, self._op_name, self._location)

    def _print_diff(self, lines: list[tuple[str, str]]) -> None:
        place = native.place_of(self._location)
        diff = [
            f"{sign} {_CAST_MARKERS.sub('', text)}"
            for before, after in lines
            for sign, text in (("-", before), ("+", after))
            if text
        ]
        if len(diff) > _MAX_DIFF_LINES:
            diff[_MAX_DIFF_LINES:] = [f"  ... and {len(diff) - _MAX_DIFF_LINES} more lines"]
        heading = f"[{self._applications}] {self._rule} on '{self._op_name}' at {place}"
        print(heading, *diff, sep="\n", file=self._file)

    def _explain(self, outcome: str) -> None:
        names = _matches(self._why, self._rule, self._op_name)
        if not names:
            return
        self._untried -= names
        line = f"{native.place_of(self._location)}: {self._rule} on '{self._op_name}' {outcome}"
        # The driver revisits an op until it reaches a fixed point, so lines would repeat.
        if line not in self._explained:
            self._explained.add(line)
            print(line, file=self._file)

    def report_untried(self) -> None:
        for name in sorted(self._untried):
            print(
                f"{name} was never tried: no pass ran it, or no op that it is rooted on was left"
                " for it to match",
                file=self._file,
            )


def _matches(names: Iterable[str], rule: str, op_name: str) -> set[str]:
    base = rule.partition("<")[0]
    return {rule, base, f"{base}<{op_name}>"}.intersection(names)
