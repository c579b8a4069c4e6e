"""The errors that shapetools raises."""

import enum
from collections.abc import Iterable, Sequence


class ShapetoolsError(Exception):
    """The base of every error of shapetools. Raise it in a pass to fail without a traceback."""


class UsageError(ShapetoolsError):
    """A function or a flag was given something that it cannot take."""


class OutOfRange(UsageError, IndexError):
    """An index that the official bindings would not have checked."""


class FoldTypeMismatch(UsageError):
    """The bridge refuses a folder's result for its type."""


class RecursionTooDeep(UsageError):
    """The bridge stops conversion patterns that are applied to their own results for ever."""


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


class FailureKind(enum.Enum):
    """The way in which a rewrite or a conversion failed."""

    RAISED = "raised"
    """A callback raised an exception, which is the error's `__cause__`."""
    INVALID_EDIT = "invalid-edit"
    """A callback misused the rewriter, or returned something that the driver cannot use."""
    FOLD_TYPE = "fold-type"
    """A folder's result does not have the type of the op's result."""
    INVALID_IR = "invalid-ir"
    """The IR did not verify once the driver had finished."""
    DOES_NOT_CONVERGE = "does-not-converge"
    NOT_LEGALIZED = "not-legalized"


class RewriteError(PlacedError):
    """A pattern or a folder went wrong. The exception that it raised, if any, is the `__cause__`.

    Attributes:
        kind: How the rewrite failed.
        rule: The name of the pattern, folder or other callback at fault. Of several, the first.
        rule_kind: Such as "pattern", "folder" or "conversion pattern". None for upstream's C++.
    """

    def __init__(
        self,
        message: str,
        place: str = "",
        excerpt: str = "",
        notes: Sequence[str] = (),
        *,
        kind: FailureKind | None = None,
        rule: str | None = None,
        rule_kind: str | None = None,
    ) -> None:
        super().__init__(message, place, excerpt, notes)
        self.kind = kind
        self.rule = rule
        self.rule_kind = rule_kind


class ConversionError(RewriteError):
    """A dialect conversion failed, or one of its callbacks went wrong. The IR is as it was."""


class NoConvergence(RewriteError):
    """The greedy driver does not reach a fixed point."""


class NotLegalized(ConversionError):
    """No rule went wrong, but none could convert an op or a value."""


class PassError(PlacedError):
    """A pass failed. The exception that it raised, if any, is the `__cause__`."""


class ConstraintError(PlacedError):
    """The inputs of a compiled program fail a constraint. The program can be called again."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, if any is near."""
    import difflib  # Only errors pay for this import.

    nearest = difflib.get_close_matches(name, list(known), n=1)
    return f"; did you mean '{nearest[0]}'?" if nearest else ""
