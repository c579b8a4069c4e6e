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

    def catch_up(self) -> bool:
        """Processes the edits since the last call, and returns whether there were any.

        The dependents of a value are invalidated only if its lattice value has changed.
        """
        edits = self.tracker.news()
        if edits is None:
            return False
        erased, changed, inserted = edits
        states, readers = self.evaluator.states, self.evaluator.readers
        for number in erased:
            states.pop(number, None)
        stale = {}
        for number in (*erased, *changed):
            if number not in states:
                self.facts.forget(number)
                stale.update(dict.fromkeys(readers.pop(number, ())))
            stale[number] = None
        before = {number: states.pop(number) for number in stale if number in states}
        for number in stale:
            self.facts.forget(number)
        for number, old in before.items():
            value = self.tracker.value(number)
            if value is None or self.evaluator.read(value) != old:
                self._invalidate_readers_of(number)
        for number in inserted:
            self.facts.note_new(number)
        return True

    def _invalidate_readers_of(self, number: int) -> None:
        pending = [number]
        while pending:
            for reader in self.evaluator.readers.pop(pending.pop(), ()):
                self.evaluator.states.pop(reader, None)
                self.facts.forget(reader)
                pending.append(reader)

    def integer(self, value: ir.Value) -> Extent | None:
        elements = self.evaluator.read(value).elements
        return elements[0] if elements and isinstance(elements[0], Extent) else None
