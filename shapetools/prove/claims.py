"""Sums up the decisions on a rule's forms in a verdict, and says in words what that covers."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from shapetools.check.findings import Finding
from shapetools.check.programs import op_names_in
from shapetools.prove.constants.exploration import DOES_NOT_FIRE
from shapetools.prove.pairs import ALWAYS_UNDEFINED, TIMED_OUT
from shapetools.prove.requests import Decided
from shapetools.prove.results import Proof
from shapetools.prove.variants import SCALAR_TYPE

_FLAGS = re.compile(r"(?:overflow|fastmath)<([^>]*)>| (exact)\b")
_PREDICATES = re.compile(r"(?:arith\.cmp[if]|index\.cmp) (\w+)")
_MAX_LISTED = 8


def refutation(finding: Finding) -> Proof:
    return Proof("refuted", f"{finding.kind}: {finding.message}.", [finding.before], finding)


def _holds(one: Decided) -> bool:
    return one.decision.verdict in ("proved", "bounded")


def is_idle(one: Decided) -> bool:
    """There is nothing to prove of it."""
    return one.decision.reason in (DOES_NOT_FIRE, ALWAYS_UNDEFINED)


def proof_of(required: Sequence[Decided], others: Sequence[Decided], untried: int) -> Proof:
    """A form that is not required and not decided is only left out of the claim."""
    if finding := next(filter(None, (one.decision.finding for one in (*required, *others))), None):
        return refutation(finding)
    open_ones = [one for one in required if not _holds(one) and not is_idle(one)]
    # A narrow type is no excuse for an escape, though each of its values can be tried.
    open_ones += [one for one in others if one.escape and _is_variant_of(one, required)]
    if open_ones or not any(map(_holds, required)):
        first = max(open_ones or required, key=lambda one: bool(one.escape))
        hint = "; --time gives them longer" * first.decision.reason.startswith(TIMED_OUT)
        return Proof("unknown", f"Not decided: {first.decision.reason}{hint}.", [first.form.before])
    bounds = sorted({one.decision.reason for one in required if one.decision.verdict == "bounded"})
    has_all = all(one.all_constants is not False for one in required)

    def counts(one: Decided) -> bool:
        is_as_strong = one.decision.verdict == "proved" or one.decision.reason in bounds
        return _holds(one) and is_as_strong and (one.all_constants is not False or not has_all)

    covered = list(filter(counts, (*required, *others)))
    left = [one for one in others if not counts(one) and not is_idle(one)]
    variants = [one for one in covered if _is_variant_of(one, required)]
    claim = _claim(variants, len(covered) - len(variants), bounds) + _left_out(left, untried)
    return Proof("bounded" if bounds else "proved", claim, [one.form.before for one in covered])


def _is_variant_of(one: Decided, required: Sequence[Decided]) -> bool:
    return any(_ops_in([one]) == _ops_in([other]) for other in required)


def _ops_in(forms: Iterable[Decided]) -> set[str]:
    names = set[str]().union(*(op_names_in(one.form.before) for one in forms))
    return {name for name in names if not re.search(r"^func\.|const|yield", name)}


def _listed(words: Iterable[str], most: int = _MAX_LISTED) -> str:
    ordered = sorted(set(words), key=lambda word: (re.sub(r"\d", "", word), len(word), word))
    if len(ordered) > most:
        ordered[most - 1 :] = [f"{len(ordered) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(ordered[:-1]), *ordered[-1:]]))


def _forms(count: int) -> str:
    return f"{count} form{'s' * (count != 1)}"


def _claim(covered: Sequence[Decided], others: int, bounds: list[str]) -> str:
    text = "\n".join(one.form.before for one in covered)
    kinds = {one.all_constants for one in covered}
    scope = ["all inputs" + " of any rank" * any(one.decision.has_any_rank for one in covered)]
    scope += ["these constants"] if False in kinds else ["all constants"] if True in kinds else []
    details = [f"of {_listed(_ops_in(covered) or ['constants'])}"]
    flags = [word for pair in _FLAGS.findall(text) for word in re.findall(r"\w+", " ".join(pair))]
    for words, noun in (
        (SCALAR_TYPE.findall(text), "types"),
        (_PREDICATES.findall(text), "predicates"),
    ):
        details += [f"with the {noun} {_listed(words, 16)}"] if words else []
    details += [f"with the flags {_listed(flags)}"] if flags else []
    if re.search(r"(tensor|vector)<[\d?]", text):
        details.append("with the ranks and static extents that their types state")
    if False not in kinds and any(one.has_splats for one in covered):
        details.append("with only splats in the place of a splat")
    details += [f"and on {others} more with other ops"] if others else []
    sentence = f"The rewrite is right for {' and '.join(scope)}"
    sentence += f", but only for {' and '.join(bounds)}" if bounds else ""
    return f"{sentence}, on {_forms(len(covered))} {'; '.join(details)}."


def _left_out(left: Sequence[Decided], untried: int) -> str:
    reasons = Counter(
        re.sub(r", after .*", "", one.decision.reason)
        or "they have a constant that cannot be an unknown"
        for one in left
    )
    text = ""
    if left:
        types = _listed(x for one in left for x in SCALAR_TYPE.findall(one.form.before))
        text = f" It leaves out {_forms(len(left))}{types and f' with {types}'}"
        text += f" (mostly: {reasons.most_common(1)[0][0]})."
    return text + (f" There was no time for {untried} more." if untried else "")
