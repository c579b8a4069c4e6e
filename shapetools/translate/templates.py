"""Parses the C++ of an operation: an expression in which the names of its parameters are holes."""

import enum
import functools
import re
from typing import NamedTuple


class Precedence(enum.IntEnum):
    ASSIGNMENT, CHOICE, OR, AND, BITWISE, COMPARISON, SHIFT, SUM, PRODUCT, PREFIX, ATOM = range(11)


_BINARY = {
    symbol: precedence
    for precedence, symbols in zip(
        Precedence,
        ["= += -= *=", "? :", "||", "&&", "| ^ &", "== != < <= > >=", "<< >>", "+ -", "* / %"],
        strict=False,
    )
    for symbol in symbols.split()
}
# A binary operator has a space on each side, which tells `a < b` from `cast<T>`.
_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|/\*.*?\*/| [-+*/%<>=!&|^?:]{1,2} |\w+|->|::|\+\+|.', re.S)


class Hole(NamedTuple):
    name: str
    precedence: Precedence
    """The least that its argument may have without parentheses."""
    before: str
    after: str
    """The tokens next to it."""
    chain: Precedence | None
    """That of an `&&` or `||` which needs no parentheses here."""


class Template(NamedTuple):
    parts: tuple[str | Hole, ...]
    """Tokens and holes."""
    precedence: Precedence
    names: frozenset[str]
    """The other identifiers, but for members and qualified names."""
    words: frozenset[str]
    """Those and the qualified names."""
    is_call: bool
    """It ends where its first parenthesis is closed."""

    @property
    def holes(self) -> list[Hole]:
        return [part for part in self.parts if isinstance(part, Hole)]


@functools.cache
def parse(code: str, parameters: tuple[str, ...]) -> Template:
    tokens = _TOKEN.findall(code)
    parts: list[str | Hole] = []
    names, words, depth, closings = set(), set(), 0, 0
    is_prefixed = tokens[0] in ("!", "-", "~", "*", "&", "++") or code.startswith("(void)")
    precedence = Precedence.PREFIX if is_prefixed else Precedence.ATOM
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        depth += (token in "([{") - (token in ")]}")
        closings += depth == 0 and token == ")"
        if depth == 0 and token[0] == " ":
            precedence = min(precedence, _BINARY.get(token.strip(), precedence))
        is_name = token.isidentifier() and before not in (".", "->")
        if is_name and token in parameters and "::" not in (before, after):
            parts.append(_hole(token, before, after))
        else:
            parts.append(token)
            words |= {token} if is_name else set()
            names |= {token} if is_name and "::" not in (before, after) else set()
    is_call = closings == 1 and tokens[-1] == ")" and precedence is Precedence.ATOM
    return Template(tuple(parts), precedence, frozenset(names), frozenset(words), is_call)


def _hole(name: str, before: str, after: str) -> Hole:
    left, right = (_BINARY.get(one.strip()) if one[:1] == " " else None for one in (before, after))
    needed = Precedence.ASSIGNMENT
    if after in (".", "->", "[", "(", "++"):
        needed = Precedence.ATOM
    elif before in ("!", "-", "~", "*", "&", "++", ")"):
        needed = Precedence.ATOM if before == "-" else Precedence.PREFIX
    for beside, is_on_its_right in ((left, True), (right, False)):
        if beside is not None:
            needed = max(needed, _needed_by(beside, is_on_its_right))
    chain = next((one for one in (left, right) if one in (Precedence.AND, Precedence.OR)), None)
    return Hole(name, needed, before, after, chain if needed <= Precedence.COMPARISON else None)


def _needed_by(operator: Precedence, is_right: bool) -> Precedence:
    """Compilers warn of `a || b && c` and `a << b + c`."""
    if operator in (Precedence.OR, Precedence.AND):
        return Precedence.COMPARISON
    if operator in (Precedence.BITWISE, Precedence.SHIFT):
        return Precedence.PREFIX
    if operator in (Precedence.CHOICE, Precedence.COMPARISON):
        return Precedence(operator + 1)
    return Precedence(operator + (is_right and operator is not Precedence.ASSIGNMENT))
