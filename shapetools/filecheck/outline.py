"""Finds the top-level ops in IR as text.

MLIR's parser cannot be used: a test may hold invalid IR, or dialects that only its own tool knows.
"""

import re
from typing import NamedTuple

STRING = r'"(?:[^"\\\n]|\\.)*"'
NAME = r"[\w$.-]+"
RESULTS = rf"%{NAME}(?::\d+)?(?:\s*,\s*%{NAME}(?::\d+)?)*\s*=\s*"
OP_START = re.compile(rf'\s*(?:{RESULTS})?(?P<op>"[\w$.]+"|\w+\.[\w$.]+|module\b)(?![\w$.]|\s*=)')
STRING_OR_COMMENT = re.compile(rf"{STRING}|//.*")
_SYMBOL = re.compile(rf'(?:\s+(?:\w+|"\w*"))*\s+@(?P<name>{STRING}|[\w$.]+)')
_GENERIC_SYMBOL = re.compile(rf"\bsym_name\s*=\s*(?P<name>{STRING})")
_SEPARATOR = re.compile(r"\s*// -----\s*")


class TopLevelOp(NamedTuple):
    """An op that only modules enclose."""

    line: int
    end: int
    """The line after the op, or after the first line of a module."""
    name: str
    symbol: str | None

    @property
    def is_module(self) -> bool:
        return _is_module(self.name)

    @property
    def key(self) -> str:
        """Identifies the op both before and after a pass."""
        return f"@{self.symbol}" if self.symbol else self.name.removeprefix("builtin.")


def code_of(line: str) -> str:
    """The line, with blanks in place of its strings and its comment."""
    return STRING_OR_COMMENT.sub(lambda match: " " * len(match[0]), line)


def chunks_of(lines: list[str]) -> list[range]:
    cuts = [index for index, line in enumerate(lines) if _SEPARATOR.fullmatch(line)]
    return [
        range(start + 1, end) for start, end in zip([-1, *cuts], [*cuts, len(lines)], strict=True)
    ]


def top_level_ops(lines: list[str]) -> list[TopLevelOp]:
    ops = []
    line = 0
    while line < len(lines):
        end = line + 1
        if start := OP_START.match(lines[line]):
            name = start["op"].strip('"')
            if not _is_module(name):
                end = _end_of_brackets(lines, line)
            rest = "\n".join(lines[line : max(end, line + 2)])[start.end() :]
            if start["op"].startswith('"'):
                symbol = _GENERIC_SYMBOL.search("\n".join(lines[line:end]))
            else:
                symbol = _SYMBOL.match(rest)
            ops.append(TopLevelOp(line, end, name, symbol["name"].strip('"') if symbol else None))
        line = end
    return ops


def _is_module(name: str) -> bool:
    return name.rpartition(".")[2] == "module"


def _end_of_brackets(lines: list[str], start: int) -> int:
    """The line after that on which the brackets of an op close, unless more of the op follows."""
    depth = 0
    for index in range(start, len(lines)):
        code = code_of(lines[index])
        depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        following = lines[index + 1] if index + 1 < len(lines) else ""
        if depth <= 0 and not re.match(r"\s*(->|[{(:@]|attributes\b)(?!-#)", following):
            return index + 1
    return len(lines)
