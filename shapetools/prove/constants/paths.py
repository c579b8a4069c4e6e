"""What one run of a rule has found out about the constants."""

import ast
import dis
import functools
import linecache
import sys
from types import FrameType

from shapetools.prove.terms import Term
from shapetools.translate.fingerprints import is_users
from shapetools.translate.syntax import attribute_in, find_all


def is_users_frame(frame: FrameType) -> bool:
    module = frame.f_globals.get("__name__", "")
    return is_users(module, frame.f_code) and not module.startswith("namedtuple_")


def _users_frame() -> FrameType | None:
    """The innermost."""
    frame: FrameType | None = sys._getframe()
    while frame and not is_users_frame(frame):
        frame = frame.f_back
    return frame


def _at_the_line() -> str:
    frame = _users_frame()
    return f" at {frame.f_code.co_filename}:{frame.f_lineno}" if frame else ""


@functools.cache
def _reasons_in(file: str) -> list[ast.JoinedStr]:
    """The f-strings that go straight into `decline`, and have no f-string inside."""
    calls = find_all(ast.Call, ast.parse("".join(linecache.getlines(file))))
    given = (one for call in calls if attribute_in(call.func) == "decline" for one in call.args)
    return [
        one
        for one in given
        if isinstance(one, ast.JoinedStr) and len(list(find_all(ast.JoinedStr, one))) == 1
    ]


def is_wording_a_reason() -> bool:
    """The rule cannot read its reason for declining, so what is printed there tells it nothing."""
    if (frame := _users_frame()) is None:
        return False
    running = next(x for x in dis.get_instructions(frame.f_code) if x.offset >= frame.f_lasti)
    if not (running.opname.startswith(("FORMAT_", "CONVERT_VALUE")) and running.positions):
        return False
    start = running.positions.lineno or 0, running.positions.col_offset or 0
    return any(
        (one.lineno, one.col_offset) <= start < (one.end_lineno or 0, one.end_col_offset or 0)
        for one in _reasons_in(frame.f_code.co_filename)
    )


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
        self.escape = self.escape or f"a constant may escape{_at_the_line()}, {how}"

    def note_pin(self) -> None:
        self.pin = self.pin or f"a constant escapes{_at_the_line()}, which needs its value"
