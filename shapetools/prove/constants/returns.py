"""Which of a rule's ways to rewrite the forms have reached."""

import ast
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from shapetools.rewrite.rules import Rule
from shapetools.translate.sources import Source, Untranslatable
from shapetools.translate.syntax import attribute_in, is_none


@contextmanager
def noting_returns(rule: Rule, lines: set[int]) -> Iterator[None]:
    code = getattr(rule.function, "__code__", None)

    def note(frame: FrameType, event: str, result: object) -> None:
        if event == "return" and frame.f_code is code:
            lines.add(frame.f_lineno)

    sys.setprofile(note)
    try:
        yield
    finally:
        sys.setprofile(None)


def unreached_return(rule: Rule, lines: set[int]) -> str:
    """The place of the first `return` of a replacement that is on none of these lines, or ""."""
    try:
        pending = list(ast.iter_child_nodes(Source(rule.function).tree))
    except Untranslatable:  # It has no source.
        return ""
    for node in pending:
        if not isinstance(node, ast.FunctionDef | ast.Lambda | ast.Return):
            pending += ast.iter_child_nodes(node)
        elif isinstance(node, ast.Return) and node.value and not is_none(node.value):
            declines = (
                isinstance(node.value, ast.Call) and attribute_in(node.value.func) == "decline"
            )
            if not declines and lines.isdisjoint(range(node.lineno, (node.end_lineno or 0) + 1)):
                return f"{rule.origin.rpartition(':')[0]}:{node.lineno}"
    return ""
