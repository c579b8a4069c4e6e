"""Pieces of C++ text: expressions with their precedence, names, literals and comments."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from shapetools.translate.types import BOOL, Op, Type, is_nullable, present, spell

CHOICE, OR, AND, BITWISE, COMPARISON, SHIFT, SUM, PRODUCT, PREFIX, ATOM = range(10)

_KEYWORDS = """alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char
class compl concept const const_cast constexpr continue decltype default delete do double
dynamic_cast else enum errno explicit export extern false float for friend goto if inline int linux
long mutable namespace new noexcept not not_eq nullptr offsetof operator or or_eq private protected
public register requires return short signed sizeof static static_cast stderr stdin stdout struct
switch template this throw true try typedef typeid typename typeof union unix unsigned using
virtual void volatile while xor xor_eq"""
_USED_BY_US = """abs adaptor builder cast changed create deferred diag failed failure floorDiv guard
isa isPure llvm loc match matchAndRewrite matchPattern mlir mod present ranked require rewrite
rewriter std succeeded success typeConverter getContext getBenefit getTypeConverter"""
RESERVED = frozenset(_KEYWORDS.split() + _USED_BY_US.split())


class Expr(NamedTuple):
    code: str
    type: Type
    precedence: int = ATOM
    spelling: str = ""
    """Its C++ type, where that is not the usual one for `type`: `size_t`, say, or a base class."""
    has_effect: bool = False
    is_fresh: bool = False
    """A list that nothing else refers to."""
    parts: "tuple[Expr, ...] | None" = None
    """Of a list or a tuple that is written out."""
    opposite: "Expr | None" = None
    """Of a test, where it reads better than `!`."""
    uncopied: "Expr | None" = None
    """Of `list(x)`, the `x`, which will do where nothing changes meanwhile."""
    origin: Literal["", "container", "iterator"] = ""
    """What it is in Python if it is no real list, and so lacks some of what a list can do."""
    hint: str = ""
    """A name for a variable that holds it."""

    @property
    def cpp_type(self) -> str:
        return self.spelling or spell(self.type)

    @property
    def is_name(self) -> bool:
        return re.fullmatch(r"[*&]?\w+", self.code) is not None

    def within(self, precedence: int) -> str:
        return self.code if self.precedence >= precedence else f"({self.code})"

    @property
    def dot(self) -> str:
        """What comes before the name of a member."""
        if self.precedence == PREFIX and self.code[0] in "&*" and self.is_name:
            is_pointer = self.code[0] == "*" and self.cpp_type.endswith("*")
            if not is_pointer:
                return self.code[1:] + ("." if self.code[0] == "&" else "->")
        if self.precedence == PREFIX and self.code[0] == "&":
            return f"{self.code[1:]}."
        return self.within(ATOM) + ("->" if self.cpp_type.endswith("*") else ".")

    @property
    def arrow(self) -> str:
        """What comes before a member of `Operation`."""
        assert isinstance(present(self.type), Op)
        return self.dot if self.cpp_type.endswith("*") else f"{self.within(ATOM)}->"

    @property
    def referent(self) -> str:
        """Of a pointer."""
        is_address = self.precedence == PREFIX and self.code[0] == "&"
        return self.code[1:] if is_address else f"*{self.within(PREFIX)}"


def binary(left: Expr, operator: str, right: Expr, type: Type, precedence: int) -> Expr:
    # Compilers warn of `a || b && c` and `a << b + c`.
    least = {OR: BITWISE, BITWISE: PREFIX, SHIFT: PREFIX, COMPARISON: SHIFT}.get(precedence)
    is_chain = precedence in (OR, AND)
    sides = [
        side.code if is_chain and side.precedence == precedence else side.within(least or needed)
        for side, needed in ((left, precedence), (right, precedence + 1))
    ]
    if is_chain:
        sides = [
            f"({text})" if side.precedence == BITWISE else text
            for side, text in zip((left, right), sides, strict=True)
        ]
    return Expr(f"{sides[0]} {operator} {sides[1]}", type, precedence)


def negation(test: Expr) -> Expr:
    opposite = test.opposite or Expr(f"!{test.within(PREFIX)}", BOOL, PREFIX)
    return opposite._replace(opposite=test._replace(opposite=None))


def truth(value: bool) -> Expr:
    return Expr(str(value).lower(), BOOL, opposite=Expr(str(not value).lower(), BOOL))


def null_of(type: Type) -> str:
    return "nullptr" if is_nullable(present(type)) else "std::nullopt"


def compound(header: str, lines: Sequence[str], braced: bool = False) -> str:
    """LLVM's style has no braces around one simple statement."""
    if braced or not is_simple(lines):
        return "\n".join([f"{header} {{", *lines, "}"])
    return f"{header}\n{lines[0]}"


def is_simple(lines: Sequence[str]) -> bool:
    return len(lines) == 1 and not re.match(r"(if|for|while) \(|\{|//|$", lines[0])


def if_else(test: str, then: Sequence[str], otherwise: Sequence[str]) -> str:
    if not otherwise:
        return compound(f"if ({test})", then)
    is_chain = len(otherwise) == 1 and otherwise[0].startswith("if (")
    braced = not is_simple(then) or (
        otherwise[0][-1] == "}" if is_chain else not is_simple(otherwise)
    )
    rest = f"else {otherwise[0]}" if is_chain else compound("else", otherwise, braced)
    return f"{compound(f'if ({test})', then, braced)}\n{rest}"


def camel_case(name: str, capital: bool = False) -> str:
    plain = "".join(one if one.isascii() else f"_u{ord(one):x}_" for one in name)
    words = re.findall(r"[A-Za-z0-9]+", plain.lower() if plain.isupper() else plain) or ["unused"]
    joined = "".join(word[0].upper() + word[1:] for word in words)
    joined = f"N{joined}" if joined[0].isdigit() else joined
    return joined if capital else joined[0].lower() + joined[1:]


def unique(name: str, taken: Any) -> str:
    candidates = (f"{name}{count}" if count > 1 else name for count in range(1, len(taken) + 3))
    return next(one for one in candidates if one not in taken and one not in RESERVED)


def string_literal(text: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}
    parts = (
        escapes.get(chr(byte)) or (chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}")
        for byte in text.encode(errors="backslashreplace")
    )
    literal = '"' + re.sub(r"(?<=\?)\?", r"\\?", "".join(parts)) + '"'  # No trigraph.
    return (
        f"StringRef({literal}, {len(text.encode(errors='replace'))})" if "\0" in text else literal
    )


def comment(text: str, marker: str = "//") -> list[str]:
    """Nothing in it can end the comment, continue it, or speak to a tool."""
    lines = []
    for line in text.splitlines():
        shown = "".join(" " if unicodedata.category(one)[0] == "C" else one for one in line)
        shown = re.sub(r"(\\|\?\?/)$", r"\1.", shown.rstrip()).replace(
            "clang-format", "clang format"
        )
        lines.append(f"{marker} {shown}".rstrip())
    return lines


def without_text(code: str) -> str:
    """Less its strings and comments."""
    return re.sub(r'"(?:\\.|[^"\\])*"|//.*', "", code)
