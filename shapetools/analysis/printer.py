"""Spells extents and conditions."""

from collections.abc import Callable

from shapetools.analysis.terms import (
    Atom,
    Condition,
    Extent,
    Source,
    Term,
    minus,
    only_atom,
    polynomial,
    terms_of,
)

Naming = Callable[[Source], str]
_RELATIONS = {"zero": "==", "not-zero": "!=", "not-negative": ">="}


def default_name(source: Source) -> str:
    return f"%v{source.number}" if source.is_local else f"%arg{source.place}"


def spell(term: Term | bool, name: Naming = default_name) -> str:
    """`%x.1` is extent 1 of `%x`, and `%x[1]` its element."""
    if isinstance(term, Extent):
        return _spell_sum(term, name)
    if isinstance(term, Atom):
        return _spell_atom(term, name)
    if isinstance(term, Condition):
        return _spell_condition(term, name)
    return str(term).lower()


def spell_number(number: int) -> str:
    for offset, suffix in ((0, ""), (1, " - 1")):
        if number > 1 << 16 and (number + offset).bit_count() == 1:
            return f"2^{(number + offset).bit_length() - 1}{suffix}"
    return str(number)


def _spell_source(source: Source, name: Naming) -> str:
    if source.position is None:
        return name(source)
    return name(source) + (f"[{source.position}]" if source.is_element else f".{source.position}")


def _spell_sum(extent: Extent, name: Naming) -> str:
    text = ""
    for monomial, number in sorted(terms_of(extent)[::-1], key=lambda t: (t[1] < 0, not t[0])):
        factors = [_spell_atom(part, name, len(monomial) > 1 or number != 1) for part in monomial]
        if abs(number) != 1 or not factors:
            factors.insert(0, spell_number(abs(number)))
        sign = (" - " if number < 0 else " + ") if text else "-" * (number < 0)
        text += sign + " * ".join(factors)
    return text or "0"


def _spell_atom(part: Atom, name: Naming, is_factor: bool = False) -> str:
    if part.source:
        return _spell_source(part.source, name)
    operands = [spell(operand, name) for operand in part.operands]
    if part.kind == "wrap" and part.bits == 64:  # As any index does.
        return f"({operands[0]})" if is_factor else operands[0]
    if part.kind == "choice":
        return "({1} if {0} else {2})".format(*operands)
    if part.kind == "quotient":
        sides = zip(operands, part.operands, strict=True)
        lhs, rhs = (text if _is_simple(side) else f"({text})" for text, side in sides)
        return f"({lhs} // {rhs})" if is_factor else f"{lhs} // {rhs}"
    function = f"i{part.bits}" if part.kind == "wrap" else part.kind.removeprefix("arith.")
    return f"{function}({', '.join(operands)})"


def _is_simple(extent: Extent) -> bool:
    part = only_atom(extent)
    return part.kind not in ("wrap", "quotient") if part else extent.constant is not None


def _spell_condition(truth: Condition, name: Naming) -> str:
    if "flag" in truth.kind:
        what, *sources = truth.operands
        listed = ", ".join(_spell_source(source, name) for source in sources)
        return "not " * (truth.kind != "flag") + (f"{what}({listed})" if what else listed)
    if truth.kind in _RELATIONS:
        whole = truth.operands[0]
        lhs = polynomial({key: number for key, number in terms_of(whole) if number > 0})
        rhs, relation = minus(lhs, whole), _RELATIONS[truth.kind]
        if lhs.constant is not None or (relation != ">=" and rhs.constant is None):
            lhs, rhs, relation = rhs, lhs, relation.replace(">", "<")
        return f"{spell(lhs, name)} {relation} {spell(rhs, name)}"
    operands = [spell(operand, name) for operand in truth.operands]
    if truth.kind == "broadcastable":
        return "{} and {} are equal, or one is 1".format(*operands)
    is_nested = [operand.kind in ("all", "any", "broadcastable") for operand in truth.operands]
    texts = (
        f"({text})" if nested else text for text, nested in zip(operands, is_nested, strict=True)
    )
    return (" and " if truth.kind == "all" else " or ").join(texts)
