"""The errors that shapetools raises."""

from collections.abc import Iterable, Sequence


class ShapetoolsError(Exception):
    """The base of every error here. Raise it in a pass to fail without a traceback."""


class UsageError(ShapetoolsError):
    """A function or a flag was given something that it cannot take."""


class OutOfRange(UsageError, IndexError):
    """An index that the official bindings would not have checked."""


class ParseError(ShapetoolsError):
    """The input cannot be read, or is not valid IR."""


class PlacedError(ShapetoolsError):
    """An error at a place in the IR, with notes that point into Python."""

    def __init__(
        self, message: str, place: str = "", excerpt: str = "", notes: Sequence[str] = ()
    ) -> None:
        super().__init__(message, place, excerpt, notes)
        self.message = message
        self.place = place
        self._excerpt = excerpt
        self.notes = list(notes)

    def __str__(self) -> str:
        headline = f"{self.place}: error: {self.message}" if self.place else self.message
        return "\n".join(filter(None, [headline, self._excerpt, *self.notes]))


class RewriteError(PlacedError):
    """A pattern or a folder went wrong. What it raised, if anything, is the `__cause__`."""


class ConversionError(RewriteError):
    """A dialect conversion failed, or one of its callbacks went wrong. The IR is as it was."""


class NoConvergence(RewriteError):
    """Rules never settle."""


class NotLegalized(ConversionError):
    """No rule went wrong, but none could convert an op or a value."""


class PassError(PlacedError):
    """A pass failed. What it raised, if anything, is the `__cause__`."""


class ConstraintError(PlacedError):
    """A compiled program was given inputs that fail one of its checks. It can be called again."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, if any is near."""
    import difflib  # Only errors pay for this import.

    nearest = difflib.get_close_matches(name, list(known), n=1)
    return f"; did you mean '{nearest[0]}'?" if nearest else ""
