"""What one run of a rule has found out about the constants."""

import sys
from types import FrameType

from shapetools.prove.terms import Term
from shapetools.translate.fingerprints import is_users


def is_users_frame(frame: FrameType) -> bool:
    return is_users(frame.f_globals.get("__name__", ""), frame.f_code)


def place_of(frame: FrameType | None) -> str:
    """The innermost line of the user's own."""
    while frame and not is_users_frame(frame):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}" if frame else ""


class Path:
    def __init__(self) -> None:
        self.conditions: list[Term] = []
        """The rule does the same for all constants of which they hold, unless one has escaped."""
        self.escape = ""
        """Where and how the rule may have read a constant unseen."""
        self.pin = ""
        """Where the rule has needed the very value of a number that has too many to try."""

    def branch(self, condition: Term, is_taken: object) -> bool:
        self.conditions.append(condition if is_taken else ~condition)
        return bool(is_taken)

    def note_escape(self, how: str) -> None:
        place = place_of(sys._getframe())
        self.escape = self.escape or f"a constant may escape{place and f' at {place}'}, {how}"

    def note_pin(self) -> None:
        place = place_of(sys._getframe())
        self.pin = (
            self.pin or f"a constant escapes{place and f' at {place}'}, which needs its value"
        )
