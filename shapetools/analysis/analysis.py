"""All that is known of some IR, kept up with what a driver does to it."""

from mlir import ir

from shapetools.analysis.assumptions import Assumption
from shapetools.analysis.facts import Facts
from shapetools.analysis.frames import Frame
from shapetools.analysis.rules import rule_for
from shapetools.analysis.terms import Extent
from shapetools.bridge import native


class Analysis:
    def __init__(self, tracker: native.Tracker) -> None:
        self.tracker = tracker
        self.frame = Frame(tracker, rule_for)
        self.facts = Facts(self.frame)
        self.representatives: dict[Extent, tuple[int, Extent]] = {}
        """The number of the value that stands for an extent, and what was known of it then."""
        self.entry_checks: dict[Assumption, int] = {}

    def catch_up(self) -> bool:
        """Whether there was news. What follows from an extent that is as it was is kept."""
        news = self.tracker.news()
        if news is None:
            return False
        erased, changed, inserted = news
        infos, readers = self.frame.infos, self.frame.readers
        for number in erased:
            infos.pop(number, None)
        suspects = {}
        for number in (*erased, *changed):
            if number not in infos:
                self.facts.forget(number)
                suspects.update(dict.fromkeys(readers.pop(number, ())))
            suspects[number] = None
        before = {number: infos.pop(number) for number in suspects if number in infos}
        for number in suspects:
            self.facts.forget(number)
        for number, old in before.items():
            value = self.tracker.value(number)
            if value is None or self.frame.read(value) != old:
                self._drop_readers_of(number)
        for number in inserted:
            self.facts.note_new(number)
        return True

    def _drop_readers_of(self, number: int) -> None:
        pending = [number]
        while pending:
            for reader in self.frame.readers.pop(pending.pop(), ()):
                self.frame.infos.pop(reader, None)
                self.facts.forget(reader)
                pending.append(reader)

    def integer(self, value: ir.Value) -> Extent | None:
        elements = self.frame.read(value).elements
        return elements[0] if elements and isinstance(elements[0], Extent) else None
