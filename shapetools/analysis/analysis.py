"""The state of the analysis for some IR, which is invalidated as a rewrite driver edits it."""

from mlir import ir

from shapetools.analysis.assumptions import Assumption
from shapetools.analysis.evaluator import Evaluator
from shapetools.analysis.facts import Facts
from shapetools.analysis.rules import rule_for
from shapetools.analysis.terms import Extent
from shapetools.bridge import native


class Analysis:
    def __init__(self, tracker: native.Tracker) -> None:
        self.tracker = tracker
        self.evaluator = Evaluator(tracker, rule_for)
        self.facts = Facts(self.evaluator)
        self.representatives: dict[Extent, tuple[int, Extent]] = {}
        """For an extent: the number of its SSA value, and that value's extent when chosen."""
        self.entry_checks: dict[Assumption, int] = {}

    def catch_up(self) -> None:
        """Processes the edits since the last call.

        The dependents of a value are invalidated only if its lattice value has changed.
        """
        edits = self.tracker.news()
        if edits is None:
            return
        erased, changed, inserted = edits
        states, readers = self.evaluator.states, self.evaluator.readers
        for number in erased:
            states.pop(number, None)
        stale: list[int] = []
        for number in erased + changed:
            if number not in states:
                stale += readers.pop(number, ())
            stale.append(number)
        before = [(number, states.pop(number)) for number in stale if number in states]
        self.facts.forget(stale)
        for number, old in before:
            value = self.tracker.value(number)
            if value is None or self.evaluator.read(value) != old:
                self._invalidate_readers_of(number)
        for number in inserted:
            self.facts.note_new(number)

    def _invalidate_readers_of(self, number: int) -> None:
        pending = [number]
        while pending:
            for reader in self.evaluator.readers.pop(pending.pop(), ()):
                self.evaluator.states.pop(reader, None)
                self.facts.forget([reader])
                pending.append(reader)

    def integer(self, value: ir.Value) -> Extent | None:
        elements = self.evaluator.read(value).elements
        return elements[0] if elements and isinstance(elements[0], Extent) else None
