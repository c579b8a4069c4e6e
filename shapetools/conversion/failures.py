"""Builds the error for a failed conversion: the illegal op, the attempts, the state of the IR."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from shapetools.bridge import native
from shapetools.bridge.records import LegalizationFailure
from shapetools.errors import ConversionError, FailureKind, NotLegalized, RewriteError
from shapetools.ir.diagnostics import source_excerpt
from shapetools.rewrite import failures
from shapetools.rewrite.failures import Caught, Culprit, name_of, rule_kind_of, title_of

if TYPE_CHECKING:
    from shapetools.bridge._native import _Failure

_MAX_ATTEMPT_NOTES = 40


def explain(failure: "_Failure", rules: Sequence[Culprit], caught: Caught | None) -> BaseException:
    name, location, operands, results = failure["op"]
    culprits = [rules[number] for number in failure["culprits"]]
    place = native.place_of(location)
    notes = [f"{native.place_of(at)}: note: {text}" for at, text in failure["notes"]]
    cause = None
    kind: FailureKind | None = FailureKind.NOT_LEGALIZED

    if caught:
        error = failures.rule_failed(caught, culprits[0], name, location)
        if not isinstance(error, RewriteError):
            return error
        message, cause, kind = error.message, error.__cause__, error.kind
        if "materialization" in (rule_kind_of(culprits[0]) or ""):
            message = f"{title_of(culprits[0])} from {operands} to {results}: {caught.message}"
        notes += error.notes
        notes += [_note(rule, f"it was called for {title_of(rule)}") for rule in culprits[1:]]
    elif failure["kind"] == "no-materialization":
        side = failure["message"]
        message = f"no {side} materialization leads from {operands} to {results}"
        notes += [_note(rule, f"{title_of(rule)} declined") for rule in culprits]
        notes.append(
            f"note: convert the op on the other side, or use add_{side}_materialization;"
            " build_materializations=False leaves a cast"
        )
    elif failure["kind"] == "invalid":
        kind = FailureKind.INVALID_IR
        work = " or ".join(map(title_of, culprits)) or "the conversion"
        message = f"{work} left IR that does not verify: {failure['message']}"
        notes += failures.definitions_of(culprits)
    else:
        illegal = failure["legalization"]
        assert illegal is not None
        message = f"{_headline(illegal)}, and could not be legalized"
        if culprits:
            message = (
                f"{title_of(culprits[0])} needs a rollback, and allow_rollback is off: of its work,"
                f" {message}"
            )
        attempts = list(_attempts(illegal, rules, indent=""))
        if len(attempts) > _MAX_ATTEMPT_NOTES:
            attempts[_MAX_ATTEMPT_NOTES:] = [f"note: and {len(attempts) - _MAX_ATTEMPT_NOTES} more"]
        notes += [*failures.definitions_of(culprits), *attempts]

    notes.append(
        "note: the IR was partly converted, and has been restored from a copy, so it is as it was"
        if failure["restored"]
        else "note: the IR is as it was"
    )
    error_class = NotLegalized if kind is FailureKind.NOT_LEGALIZED else ConversionError
    explained = error_class(
        message,
        place,
        source_excerpt(place),
        notes,
        kind=kind,
        rule=name_of(culprits[0]) if culprits else None,
        rule_kind=rule_kind_of(culprits[0]) if culprits else None,
    )
    explained.__cause__ = cause
    return explained


def _headline(illegal: LegalizationFailure) -> str:
    name, _, operands, results = illegal.op
    types = "" if operands == results == "()" else f" : {operands} -> {results}"
    return f"'{name}'{types} {illegal.legality}"


def _attempts(illegal: LegalizationFailure, rules: Sequence[Culprit], indent: str) -> Iterator[str]:
    if not illegal.attempts:
        yield f"note: {indent}there is no pattern for '{illegal.op.name}'"
    for number, reason, cause in illegal.attempts:
        rule = rules[number]
        if cause is None:
            yield _note(rule, f"{indent}{title_of(rule)} declined: {reason or 'no reason given'}")
        else:
            outcome = f"was rolled back: of its work, {_headline(cause)}"
            yield _note(rule, f"{indent}{title_of(rule)} {outcome}")
            yield from _attempts(cause, rules, indent + "  ")


def _note(rule: Culprit, text: str) -> str:
    return f"note: {text}" if isinstance(rule, str) else f"{rule.origin}: note: {text}"
