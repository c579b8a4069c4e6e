"""Prints identifiers, literals and comments, escaped so that a user's text cannot become code."""

import math
import re
import unicodedata

from shapetools.translate.types import INT64

_KEYWORDS = """alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char
class compl concept const const_cast constexpr continue decltype default delete do double
dynamic_cast else enum errno explicit export extern false float for friend goto if inline int linux
long mutable namespace new noexcept not not_eq nullptr offsetof operator or or_eq private protected
public register requires return short signed sizeof static static_cast stderr stdin stdout struct
switch template this throw true try typedef typeid typename typeof union unix unsigned using
virtual void volatile while xor xor_eq"""
KEYWORDS = frozenset(_KEYWORDS.split())


def camel_case(name: str, capital: bool = False) -> str:
    plain = "".join(one if one.isascii() else f"_u{ord(one):x}_" for one in name)
    words = re.findall(r"[A-Za-z0-9]+", plain.lower() if plain.isupper() else plain) or ["unused"]
    joined = "".join(word[0].upper() + word[1:] for word in words)
    joined = f"N{joined}" if joined[0].isdigit() else joined
    return joined if capital else joined[0].lower() + joined[1:]


def string_literal(text: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}
    parts = (
        escapes.get(chr(byte)) or (chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}")
        for byte in text.encode(errors="backslashreplace")
    )
    literal = '"' + re.sub(r"(?<=\?)\?", r"\\?", "".join(parts)) + '"'  # No trigraph.
    size = len(text.encode(errors="replace"))
    return f"StringRef({literal}, {size})" if "\0" in text else literal


def comment(text: str, marker: str = "//") -> list[str]:
    """Nothing in it can end the comment, continue it, or speak to a tool."""
    lines = []
    for line in text.splitlines():
        shown = "".join(" " if unicodedata.category(one)[0] == "C" else one for one in line)
        shown = re.sub(r"(\\|\?\?/)$", r"\1.", shown.rstrip())
        lines.append(f"{marker} {shown.replace('clang-format', 'clang format')}".rstrip())
    return lines


def integer_literal(number: int) -> str:
    if number in (INT64.low, INT64.high):
        return f"std::numeric_limits<int64_t>::{'min' if number < 0 else 'max'}()"
    if INT64.low < number < INT64.high:
        return str(number) if abs(number) < 2**31 else f"INT64_C({number})"
    width = max(number.bit_length() + 2, 4 * len(str(number)))
    return f'DynamicAPInt(APInt({width}, "{number}", /*radix=*/10))'


def float_literal(number: float) -> str:
    if math.isfinite(number):
        return repr(number)
    name = "quiet_NaN" if math.isnan(number) else "infinity"
    return f"{'-' if number < 0 else ''}std::numeric_limits<double>::{name}()"
