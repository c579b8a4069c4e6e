"""The checks for a chunk of output, in a section for each top-level op."""

import itertools
import re
from collections.abc import Collection
from typing import NamedTuple

from shapetools.filecheck.captures import Captures
from shapetools.filecheck.outline import TopLevelOp, top_level_ops
from shapetools.filecheck.source_names import SourceNames

_SIGNATURE_WIDTH = 80
_MAX_PATTERN_LENGTH, _PIECE_WIDTH = 1000, 160
_MODULE_ENDS = (["}"], ["}) : () -> ()"])
_CAPTURE = re.compile(r"[%^#!]\[\[")
_PREDECESSORS = re.compile(r"(?<=:)\s+// (pred: |\d+ preds: |no predecessors).*")
# FileCheck matches part of a line, so `i1` would accept `i16`, and `%a, %b` a third operand.
# A line that ends in one of these ways cannot be the prefix of another.
_UNAMBIGUOUS_END = re.compile(
    r"(.*[{:]|\s*\}|(?>.*?( : |-> )).*([>)]|\bindex|\b(i8|(i|b?f)(16|32|64))|!shape\.\w+))"
)
_UNBREAKABLE = re.compile(r"\[\[.*?\]\]|\{\{.*?\}\}|.")
_CONSTANT = re.compile(r"\s*%\[\[\w+:\.\+\]\] = \w+\.const\w* [^%]*")


class Check(NamedTuple):
    suffix: str
    """Such as `-NEXT`."""
    pattern: str


class Section(NamedTuple):
    key: str
    """The `key` of the section's op, or empty for other text."""
    checks: list[Check]


def sections_of(lines: list[str], names: SourceNames, prefixes: Collection[str]) -> list[Section]:
    ops = top_level_ops(lines)
    starts = {op.line: op for op in ops}
    bodies = {line for op in ops for line in range(op.line + 1, op.end)}
    unchecked = _implicit_module(lines, ops)
    captures = Captures(lines, names, prefixes)
    sections: list[Section] = []
    previous = None
    since_label: list[str] = []
    margin = 0
    for number, whole_line in enumerate(lines):
        line = _PREDECESSORS.sub("", whole_line).rstrip()
        if not line or number in unchecked:
            continue
        op = starts.get(number)
        if op or not sections or (number not in bodies and not line.lstrip().startswith("}")):
            sections.append(Section(op.key if op else "", []))
            margin = _indentation(line) if op else 0
        if op and op.symbol:
            captures.start_function()
        pattern = captures.pattern(number, line, number not in bodies)
        pattern = pattern[min(margin, _indentation(line)) :]
        if not _UNAMBIGUOUS_END.fullmatch(line) and line == whole_line:
            pattern += "{{$}}"

        if op and op.symbol and (label := _labelled(pattern, op.symbol, since_label)):
            sections[-1].checks.extend(label)
            since_label.clear()
        else:
            since_label.append(whole_line)
            sections[-1].checks.append(Check("-NEXT" if previous == number - 1 else "", pattern))
        previous = number
    return sections


def with_constants_in_any_order(checks: list[Check]) -> list[Check]:
    relaxed = []
    for are_constants, run in itertools.groupby(
        checks, lambda check: bool(_CONSTANT.fullmatch(check.pattern))
    ):
        group = list(run)
        relaxed += sorted(Check("-DAG", each.pattern) for each in group) if are_constants else group
    return relaxed


def in_short_pieces(check: Check) -> list[Check]:
    """FileCheck's time for one pattern grows with the square of its length, or worse."""
    if len(check.pattern) <= _MAX_PATTERN_LENGTH or check.suffix in ("-DAG", "-NOT"):
        return [check]
    pieces = [""]
    for unit in _UNBREAKABLE.findall(check.pattern):
        if len(pieces[-1]) >= _PIECE_WIDTH and re.match(r"[\w,]", pieces[-1][-1]):
            pieces.append("{{^}}")  # Where the last match has ended.
        # `.+` would run on into the next piece.
        pieces[-1] += unit.replace(":.+]]", ":[^ ,:()]+]]")
    return [Check(check.suffix, pieces[0]), *(Check("-SAME", piece) for piece in pieces[1:])]


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _implicit_module(lines: list[str], ops: list[TopLevelOp]) -> set[int]:
    """The lines of the module around the functions, which upstream's tests leave out."""
    unchecked = set()
    for first, second in itertools.pairwise(ops):
        is_plain = lines[first.line] in ("module {", '"builtin.module"() ({')
        if is_plain and second.symbol and not second.is_module:
            unchecked.add(first.line)
    for op in ops:
        if op.symbol and not op.is_module and lines[op.end : op.end + 1] in _MODULE_ENDS:
            unchecked.add(op.end)
    return unchecked


def _labelled(pattern: str, symbol: str, since_label: list[str]) -> list[Check]:
    """The checks for the first line of an op, or none if a label would not find that line."""
    pattern = re.sub(r"^func\.func ", "func ", pattern)
    # A label can hold no variable.
    cut = capture.start() if (capture := _CAPTURE.search(pattern)) else len(pattern)
    label, rest = pattern[:cut].rstrip(), pattern[cut:]
    literal = label.partition("{{")[0]
    if symbol not in literal or any(literal in line for line in reversed(since_label)):
        return []
    parts = [rest] if rest else []
    if len(rest) > _SIGNATURE_WIDTH:
        # On a line of its own, `.+` would run on into the next argument.
        parts = re.split(r"(?<=,) (?=%\[\[\w+:)", rest)
        parts[:-1] = [part.replace(":.+]]:", ":[^:]+]]:") for part in parts[:-1]]
    return [Check("-LABEL", label), *(Check("-SAME", f"    {part}") for part in parts)]
