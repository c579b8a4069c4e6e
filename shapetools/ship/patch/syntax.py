"""Enough of C++ and TableGen to find a definition in upstream's sources, and its extent."""

import functools
import re
from typing import NamedTuple

_LEXEME = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?\*/)|R"(\w*)\(.*?\)\2"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\]|\\.)'""",
    re.DOTALL,
)
_CODE_BLOCK = re.compile(rf"\[\{{.*?\}}\]|{_LEXEME.pattern}", re.DOTALL)
# A macro that expands to definitions has no semicolon to end it.
_PREPROCESSOR = re.compile(r"^#(?:[^\n\\]|\\.)*|^[A-Z_]{4,}\([^;{}]*\)$", re.DOTALL | re.MULTILINE)
_CLOSERS = {"(": ")", "{": "}", "<": ">", "[": "]"}
_DELIMITER = re.compile(r"[{}(;]")
_SEMICOLON = re.compile(r"\s*;")


class Definition(NamedTuple):
    name: str
    """With whatever qualifies it in the text."""
    start: int
    body: int
    """Where its brace opens, or its semicolon stands."""
    end: int
    namespaces: tuple[str, ...] = ()
    """The anonymous one is the empty string."""
    is_private: bool = True
    """Only its own file can use it."""


def _blank(match: re.Match[str]) -> str:
    return "\n".join(" " * len(line) for line in match[0].split("\n"))


@functools.lru_cache(maxsize=32)
def code_of(text: str) -> str:
    """C++, with blanks for comments, literals and preprocessor lines."""
    return _PREPROCESSOR.sub(_blank, _LEXEME.sub(_blank, text))


@functools.lru_cache(maxsize=32)
def records_code_of(text: str) -> str:
    """TableGen, with blanks for comments, strings, code blocks and preprocessor lines."""
    return _PREPROCESSOR.sub(_blank, _CODE_BLOCK.sub(_blank, text))


@functools.lru_cache(maxsize=32)
def without_comments(text: str) -> str:
    return _LEXEME.sub(lambda match: _blank(match) if match["comment"] else match[0], text)


def mention(name: str) -> re.Pattern[str]:
    """Matches a name, unless it is a member's."""
    return re.compile(rf"{re.escape(name)}\b(?<![\w.]{re.escape(name)})(?<!->{re.escape(name)})")


def substituted(pattern: str | re.Pattern[str], replacement: str, text: str) -> str:
    """Leaves comments and literals as they are."""
    for match in reversed(list(re.finditer(pattern, code_of(text)))):
        text = text[: match.start()] + replacement + text[match.end() :]
    return text


def closing(code: str, opening: int) -> int:
    """The position of the bracket that closes this one."""
    opener, depth = code[opening], 0
    for bracket in re.compile(f"[\\{opener}\\{_CLOSERS[opener]}]").finditer(code, opening):
        depth += 1 if bracket[0] == opener else -1
        if depth == 0:
            return bracket.start()
    return len(code) - 1


def comma_separated(text: str) -> list[str]:
    items, start, depth = [], 0, 0
    for index, character in enumerate(code_of(text) + ","):
        depth += (character in "<({") - (character in ">)}")
        if character == "," and depth == 0:
            items.append(text[start:index].strip())
            start = index + 1
    return [item for item in items if item]


def comment_start(text: str, position: int) -> int:
    """Where the comment above the line at `position` starts. A section's banner is not one."""
    start = text.rfind("\n", 0, position) + 1
    if text[start:position].strip():
        return position
    while start:
        above = text.rfind("\n", 0, start - 1) + 1
        if not re.match(r"[ ]*//(?!===)", text[above:start]):
            break
        start = above
    return start


@functools.lru_cache(maxsize=32)
def definitions(text: str) -> list[Definition]:
    """The functions, types and variables of a C++ file that only namespaces enclose."""
    code = code_of(text)
    found = []
    namespaces: list[str] = []
    start = position = 0
    while delimiter := _DELIMITER.search(code, position):
        at, head = delimiter.start(), code[start : delimiter.start()]
        position = closing(code, at) + 1 if delimiter[0] in "({" else at + 1
        if delimiter[0] == "(":
            continue
        if delimiter[0] == "}":
            del namespaces[-1:]
        elif delimiter[0] == "{" and (space := re.fullmatch(r"\s*namespace\s*([\w:]*)\s*", head)):
            namespaces.append(space[1])
            position = at + 1
        else:
            if delimiter[0] == "{" and (semicolon := _SEMICOLON.match(code, position)):
                position = semicolon.end()
            is_private = "" in namespaces or bool(re.search(r"\b(static|struct|class)\b", head))
            first = at - len(head.lstrip())
            found.append(Definition(_name(head), first, at, position, (*namespaces,), is_private))
        start = position
    return found


def _name(head: str) -> str:
    while "<" in head and (shorter := re.sub(r"<[^<>]*>", "", head)) != head:
        head = shorter
    patterns = (
        r"^\s*(?:template\s*)?(?:struct|class|enum class|enum|using)\s+(\w+)",
        r"([\w:]+)\s*[(=]",
    )
    return next((match[1] for pattern in patterns if (match := re.search(pattern, head))), "")


@functools.lru_cache(maxsize=64)
def records(text: str) -> list[Definition]:
    """The named `def`s and classes of a TableGen file."""
    code = records_code_of(text)
    found = []
    for match in re.finditer(r"\b(?:def|class)\s+(\w+)\s*(?=[:<{;])", code):
        depth = 0
        for mark in re.compile(r"[<>{;]").finditer(code, match.end()):
            depth += (mark[0] == "<") - (mark[0] == ">")
            if depth == 0 and mark[0] in "{;":
                end = closing(code, mark.start()) if mark[0] == "{" else mark.start()
                found.append(Definition(match[1], match.start(), mark.start(), end + 1))
                break
    return found
