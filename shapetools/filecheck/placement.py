"""Decides where in a lit file each check goes, and under which prefix."""

import bisect
import re
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from typing import NamedTuple

from mlir import ir

from shapetools.errors import ShapetoolsError, UsageError
from shapetools.filecheck.checks import (
    Check,
    in_short_pieces,
    sections_of,
    with_constants_in_any_order,
)
from shapetools.filecheck.escapes import escaped
from shapetools.filecheck.lit_file import LitFile
from shapetools.filecheck.outline import chunks_of, top_level_ops
from shapetools.filecheck.source_names import source_names


class ToolOutput(NamedTuple):
    """The input and the prefixes of one call of FileCheck."""

    text: str
    prefixes: tuple[str, ...]


def with_check_lines(source: str, output: str, prefix: str = "CHECK") -> str:
    """The lit file `source`, with its lines of this prefix replaced by checks for `output`."""
    return with_checks_of(source, [ToolOutput(output, (prefix,))])


def with_checks_of(source: str, outputs: Sequence[ToolOutput]) -> str:
    prefixes = list(dict.fromkeys(prefix for output in outputs for prefix in output.prefixes))
    for prefix in prefixes:
        if not re.fullmatch(r"[A-Za-z][\w-]*", prefix, re.ASCII) or prefix in ("RUN", "COM"):
            raise UsageError(f"'{prefix}' cannot be a prefix of FileCheck's")
    if not all(output.text.strip() for output in outputs):
        raise ShapetoolsError("the tool printed nothing, so there is nothing to check")
    file = LitFile(source, prefixes)
    context = ir.Context()
    context.enable_multithreading(False)
    context.allow_unregistered_dialects = True
    context.attach_diagnostic_handler(lambda _: True)
    placed = [_checks_by_line(file.lines, output.text, prefixes, context) for output in outputs]

    insertions: dict[int, list[str]] = defaultdict(list)
    used = set()
    for line in sorted(set().union(*placed)):
        blocks = [checks.get(line, []) for checks in placed]
        above = file.lines[line] if line < len(file.lines) else ""
        leader = above[: len(above) - len(above.lstrip())] + file.comment
        for prefix, checks in _assign_prefixes(blocks, outputs, prefixes).items():
            insertions[file.place_above(line)] += _aligned(checks, prefix, leader)
            used.add(prefix)
    # FileCheck rejects a prefix that has no line.
    unused = [f"{file.comment} {prefix}: {{{{.*}}}}" for prefix in prefixes if prefix not in used]
    insertions[len(file.lines)] += unused
    return file.text_with(insertions)


def _checks_by_line(
    source: list[str], text: str, prefixes: Collection[str], context: ir.Context
) -> dict[int, list[Check]]:
    output = text.replace("\r\n", "\n").split("\n")
    source_chunks, output_chunks = chunks_of(source), chunks_of(output)
    if len(source_chunks) != len(output_chunks):
        source_chunks, output_chunks = [range(len(source))], [range(len(output))]
    placed = {}
    for before, after in zip(source_chunks, output_chunks, strict=True):
        chunk, printed = source[before.start : before.stop], output[after.start : after.stop]
        for line, checks in _checks_in_chunk(chunk, printed, prefixes, context).items():
            placed[before.start + line] = checks
    return placed


def _checks_in_chunk(
    source: list[str], output: list[str], prefixes: Collection[str], context: ir.Context
) -> dict[int, list[Check]]:
    """FileCheck reads from the top, so checks keep the output's order even if the ops moved."""
    if not any(output):
        return {}
    sections = sections_of(output, source_names(source, output, context), prefixes)
    ops = top_level_ops(source)
    keys = [section.key for section in sections]
    homes = {
        section: ops[op].line for section, op in _common_subsequence(keys, [op.key for op in ops])
    }
    end = max((index + 1 for index, line in enumerate(source) if line.strip()), default=0)
    home = max(homes.values(), default=ops[0].line if ops else end)

    for index in reversed(range(len(sections))):
        home = homes.setdefault(index, home)

    placed: dict[int, list[Check]] = defaultdict(list)
    for index, section in enumerate(sections):
        placed[homes[index]] += section.checks
    if printed := set(filter(None, keys)):
        for op in ops:
            if op.symbol and op.key not in printed and op.line not in placed:
                placed[op.line] = [Check("-NOT", escaped(op.key, prefixes) + "{{[( ]}}")]
    return placed


def _common_subsequence(first: list[str], second: list[str]) -> list[tuple[int, int]]:
    """Positions of equal keys, rising in both. By patience sorting, as difflib is quadratic."""
    unpaired: dict[str, deque[int]] = defaultdict(deque)
    for position, key in enumerate(second):
        unpaired[key].append(position)
    pairs = [(at, unpaired[key].popleft()) for at, key in enumerate(first) if unpaired[key]]
    piles: list[list[tuple[int, int]]] = []
    for pair in pairs:
        at = bisect.bisect(piles, pair[1], key=lambda pile: pile[-1][1])
        if at == len(piles):
            piles.append([])
        piles[at].append(pair)
    chain = [(len(first), len(second))]
    for pile in reversed(piles):
        chain.append(next(one for one in pile if one[1] < chain[-1][1]))
    return chain[:0:-1]


def _assign_prefixes(
    blocks: list[list[Check]], outputs: Sequence[ToolOutput], prefixes: list[str]
) -> dict[str, list[Check]]:
    """Puts each output's checks under exactly one prefix. Equal checks share a prefix."""
    readers = {
        prefix: {index for index, output in enumerate(outputs) if prefix in output.prefixes}
        for prefix in prefixes
    }
    for form in (list, with_constants_in_any_order):
        waiting, chosen = set(range(len(outputs))), {}
        for prefix in sorted(prefixes, key=lambda prefix: -len(readers[prefix])):
            first, *others = (form(blocks[index]) for index in readers[prefix])
            if readers[prefix] <= waiting and all(other == first for other in others):
                chosen[prefix] = first
                waiting -= readers[prefix]
        if not waiting:
            return {prefix: checks for prefix, checks in chosen.items() if checks}
    subject = next(check.pattern.strip() for block in blocks for check in block)
    raise ShapetoolsError(
        f"RUN lines that share the prefix {outputs[min(waiting)].prefixes[0]} print different"
        f" things at '{subject}'; give each a prefix of its own as well, with --check-prefixes"
    )


def _aligned(checks: list[Check], prefix: str, leader: str) -> list[str]:
    width = len(f"{prefix}-LABEL")
    pieces = (piece for check in checks for piece in in_short_pieces(check))
    return [f"{leader} {prefix + suffix:>{width}}: {pattern}" for suffix, pattern in pieces]
