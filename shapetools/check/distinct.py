"""Keeps one finding for each fault, although many programs show it."""

from collections import Counter

from shapetools.check.blame import Blamed

_MAX_PER_RULE = 8
_MAX_PER_PASS = 3
"""A whole pass changes many ops, so its findings differ more than its faults do."""
_MAX_REDUCTIONS_PER_ROUND = 3
_COMMON, _WEIGHT_OF_A_CRASH = 30, 15
"""The message of a crash or of the verifier tells more than that a value differs."""


class DistinctFaults:
    def __init__(self) -> None:
        self._reduced: list[Blamed] = []
        self._waiting: list[Blamed] = []
        self._explained: list[Blamed] = []
        """Findings as they were before their reduction."""
        self._symptoms: Counter[str] = Counter()

    def __len__(self) -> int:
        """At least so many will be left after the reductions."""
        return len(self._reduced) + len(
            {_kind(one) for one in self._waiting} - {_kind(one) for one in self._reduced}
        )

    def add(self, new: Blamed, symptom: str) -> None:
        self._symptoms[symptom] += _WEIGHT_OF_A_CRASH if new.finding.input is None else 1
        kind, finding = _kind(new), new.finding
        is_whole_pass = finding.pattern == finding.in_pass and finding.input is not None
        limit = _MAX_PER_PASS if is_whole_pass else _MAX_PER_RULE
        taken = self._waiting + self._explained
        if (
            not any(one.explains(new) for one in self._reduced)
            and not any(one.explains(new) and new.explains(one) for one in taken)
            and sum(_kind(one) == kind for one in self._reduced) < limit
            and sum(_kind(one) == kind for one in self._waiting) < _MAX_REDUCTIONS_PER_ROUND
            and sum(_kind(one) == kind for one in taken) < 3 * limit
        ):
            self._waiting.append(new)

    def common_symptoms(self) -> frozenset[str]:
        return frozenset(one for one, count in self._symptoms.items() if count >= _COMMON)

    def unreduced(self) -> list[Blamed]:
        return list(self._waiting)

    def replace(self, old: Blamed, reduced: Blamed) -> None:
        self._waiting.remove(old)
        self._explained.append(old)
        if not any(one.explains(reduced) for one in self._reduced):
            self._reduced = [one for one in self._reduced if not reduced.explains(one)] + [reduced]

    def all(self) -> list[Blamed]:
        """After an interruption, some have not been reduced."""
        for one in self.unreduced():
            self.replace(one, one)
        return self._reduced


def _kind(blamed: Blamed) -> tuple[str, str]:
    return blamed.finding.pattern, blamed.finding.kind
