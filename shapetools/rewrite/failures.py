"""Builds the error for a failed rewrite: which rule, on which op, and where in the Python."""

from collections.abc import Sequence

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import (
    FailureKind,
    FoldTypeMismatch,
    NoConvergence,
    RecursionTooDeep,
    RewriteError,
    UsageError,
)
from shapetools.ir.diagnostics import release_handles, source_excerpt, summary_of, users_line
from shapetools.rewrite.callbacks import Callback
from shapetools.rewrite.rules import Rule

Culprit = Callback | str
"""A Python function, or the name of one of upstream's C++ rules."""


class Caught:
    """The exception that ended a run, read while the ops that it mentions still exist."""

    def __init__(self, error: BaseException, native: Callback | None = None) -> None:
        release_handles(error)
        self.error = error
        self.native = native
        """The native constraint or rewrite that was running, if the rule is a PDL pattern."""
        self.is_mistake = isinstance(error, UsageError)
        self.message = str(error) if self.is_mistake else f"raised {summary_of(error)}"
        self.line = users_line(error.__traceback__)


def rule_failed(
    caught: Caught, culprit: Culprit, op_name: str, location: ir.Location, op_text: str = ""
) -> BaseException:
    place = native.place_of(location)
    subject = f"{title_of(culprit)} on '{op_name}'"
    if caught.native:
        subject = f"{title_of(caught.native)} of {subject}"
    if not isinstance(caught.error, Exception):
        origin = f" ({caught.line or culprit.origin})" if isinstance(culprit, Callback) else ""
        where = f"in {subject} at {place}{origin}"
        if isinstance(caught.error, KeyboardInterrupt):
            caught.error.args = (f"interrupted {where}",)
        else:
            caught.error.add_note(where)
        return caught.error

    # Any native function of a PDL pattern may be the cause of the pattern's mistake.
    natives = culprit.pdl.natives if isinstance(culprit, Rule) and culprit.pdl else ()
    notes = definitions_of([culprit, *([caught.native] if caught.native else natives)])
    if caught.line:
        notes.append(f"{caught.line}: note: it went wrong here")
    error = RewriteError(
        f"{subject}: {caught.message}",
        place,
        source_excerpt(place) or op_text,
        notes,
        kind=_kind_of(caught),
        rule=name_of(culprit),
        rule_kind=rule_kind_of(culprit),
    )
    error.__cause__ = None if caught.is_mistake else caught.error
    return error


def _kind_of(caught: Caught) -> FailureKind:
    if not caught.is_mistake:
        return FailureKind.RAISED
    if isinstance(caught.error, FoldTypeMismatch):
        return FailureKind.FOLD_TYPE
    if isinstance(caught.error, RecursionTooDeep):
        return FailureKind.DOES_NOT_CONVERGE
    return FailureKind.INVALID_EDIT


def does_not_converge(
    culprits: Sequence[Culprit], op_name: str, location: ir.Location
) -> RewriteError:
    if len(culprits) == 1:
        cause = f"{title_of(culprits[0])} keeps applying, last to '{op_name}'"
    else:
        titles = " and ".join(map(title_of, culprits))
        cause = f"{titles} keep undoing each other, last on '{op_name}'"
    place = native.place_of(location)
    notes = [
        *definitions_of(culprits),
        "note: if this much rewriting is meant, set max_rewrites (max-num-rewrites in a pass)",
    ]
    return NoConvergence(
        f"{cause}; the rewrite does not converge",
        place,
        source_excerpt(place),
        notes,
        kind=FailureKind.DOES_NOT_CONVERGE,
        rule=name_of(culprits[0]),
        rule_kind=rule_kind_of(culprits[0]),
    )


def broke_symbols(culprits: Sequence[Rule], op: ir.Operation, problem: str) -> RewriteError:
    titles = " or ".join(map(title_of, culprits))
    message = f"{titles} changed a symbol, and the IR no longer verifies: {problem}"
    return RewriteError(
        message,
        native.place_of(op.location),
        notes=definitions_of(culprits),
        kind=FailureKind.INVALID_IR,
        rule=culprits[0].name,
        rule_kind=culprits[0].kind,
    )


def name_of(culprit: Culprit) -> str:
    return culprit.name if isinstance(culprit, Callback) else culprit


def rule_kind_of(culprit: Culprit) -> str | None:
    return culprit.kind if isinstance(culprit, Callback) else None


def title_of(culprit: Culprit) -> str:
    if isinstance(culprit, Callback):
        return f"{culprit.kind} '{culprit.name}'"
    return f"upstream's '{culprit}'"


def definitions_of(culprits: Sequence[Culprit]) -> list[str]:
    return [
        f"{culprit.origin}: note: {title_of(culprit)} is defined here"
        for culprit in culprits
        if isinstance(culprit, Callback)
    ]
