"""The source of a Python function, and the error that points into it."""

import ast
import builtins
import dis
import functools
import io
import linecache
import os
import tokenize
import traceback
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from shapetools.errors import PlacedError
from shapetools.translate.desugar import desugar
from shapetools.translate.syntax import as_definition


class Untranslatable(PlacedError):
    """A rule is outside the subset of Python that becomes C++."""


class Refusals(Untranslatable):
    """All that is wrong with the rules, in the order of the source. It reads as the first."""

    def __init__(self, errors: list[Untranslatable]) -> None:
        first = errors[0]
        super().__init__(first.message, first.place, first._excerpt, first.notes)
        self.notes += map(str, errors[1:])
        self.errors = errors


def refuse(errors: list[Untranslatable]) -> None:
    """Raises, if there is any."""
    flat = (one for error in errors for one in _parts_of(error))
    distinct = list({(one.place, one.message): one for one in flat}.values())
    if distinct:
        raise Refusals(distinct) if distinct[1:] else distinct[0]


def _parts_of(error: Untranslatable) -> list[Untranslatable]:
    return error.errors if isinstance(error, Refusals) else [error]


class SourceUnavailable(Untranslatable):
    """The function's file is missing or has changed, so a later translation may succeed."""


class TranslatorBug(Untranslatable):
    """The translator has raised an unexpected exception, which is the `__cause__`."""


class Span(NamedTuple):
    source: "Source"
    node: Any
    """The node of Python's syntax tree."""

    def refusal(self, message: str) -> Untranslatable:
        return self.source.refusal(self.node, message)


class Source:
    def __init__(self, function: object) -> None:
        name = getattr(function, "__name__", type(function).__name__)
        if not isinstance(function, FunctionType):
            raise Untranslatable(f"'{name}' is no plain function; write it with `def`")
        self.function, code = function, function.__code__
        self._file = code.co_filename
        place = f"{self._shown_file}:{code.co_firstlineno}"
        linecache.checkcache(self._file)
        self._lines = linecache.getlines(self._file, function.__globals__)
        definitions, codes, self._comments = _parsed("".join(self._lines))
        key = code.co_name, code.co_firstlineno
        if code.co_name == "<lambda>" and key not in definitions and key in codes:
            raise Untranslatable("this line has several lambdas; write them with `def`", place)
        if key not in definitions:
            problem = f"the source of '{name}' was not found; keep it in a file"
            raise SourceUnavailable(problem, place)
        is_instrumented = any(one.startswith("@") for one in code.co_varnames)  # By pytest.
        if not is_instrumented and _outline(codes[key]) != _outline(code):
            raise SourceUnavailable(f"the file has changed since '{name}' was loaded", place)
        self.tree = definitions[key]
        self.docstring = ast.get_docstring(self.tree) or ""
        self.statements = self.tree.body[ast.get_docstring(self.tree) is not None :]

    @property
    def _shown_file(self) -> str:
        relative = os.path.relpath(self._file)
        return self._file if relative.startswith("..") else relative

    def refusal(self, node: Any, message: str) -> Untranslatable:
        return Untranslatable(message, *self._place_and_excerpt(node))

    def bug(self, node: ast.AST, error: Exception) -> TranslatorBug:
        message = f"a bug in shapetools: the translator raised {error!r} here"
        frames = "".join(traceback.format_tb(error.__traceback__))
        notes = ["note: it was raised here:", *frames.splitlines()]
        return TranslatorBug(message, *self._place_and_excerpt(node), notes)

    def _place_and_excerpt(self, node: Any) -> tuple[str, str]:
        line = self._lines[node.lineno - 1].rstrip()
        column = len(line.encode()[: node.col_offset].decode(errors="ignore"))
        place = f"{self._shown_file}:{node.lineno}:{column + 1}"
        return place, f"{line}\n{' ' * column}^"

    def remarks_before(self, statement: ast.stmt) -> list[str | None]:
        """The comments above it and beside it, and None for a blank line."""
        remarks: list[str | None] = []
        for number in range(statement.lineno - 1, self.tree.lineno, -1):
            text = self._lines[number - 1].strip()
            if text and not (text.startswith("#") and number in self._comments):
                break
            remarks.insert(0, self._comments.get(number))
        beside = self._comments.get(statement.lineno)
        if beside is not None and not beside.startswith(("noqa", "type:", "pragma")):
            remarks.append(beside)
        return remarks

    def lookup(self, name: str) -> Any:
        """A name that is not local. Raises KeyError."""
        function = self.function
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        if name in cells:
            try:
                return cells[name].cell_contents
            except ValueError:  # The enclosing function has not assigned it.
                raise KeyError(name) from None
        scope = function.__globals__ if name in function.__globals__ else vars(builtins)
        return scope[name]


_Key = tuple[str, int]


@functools.lru_cache(64)
def _parsed(text: str) -> tuple[dict[_Key, ast.FunctionDef], dict[_Key, CodeType], dict[int, str]]:
    try:
        with warnings.catch_warnings(action="ignore"):  # The user has seen them.
            tree = ast.parse(text)
            codes = _codes_in(compile(tree, "", "exec", dont_inherit=True))
    except SyntaxError:  # The file has changed since it was loaded.
        return {}, {}, {}
    definitions = {
        (node.name, min([node.lineno, *(one.lineno for one in node.decorator_list)])): node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef)
    }
    lambdas = [node for node in ast.walk(tree) if isinstance(node, ast.Lambda)]
    lines = [node.lineno for node in lambdas]
    desugar(tree)
    for node in (one for one in lambdas if lines.count(one.lineno) == 1):
        definitions["<lambda>", node.lineno] = as_definition(node)
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    comments = {
        one.start[0]: one.string[1:].strip() for one in tokens if one.type == tokenize.COMMENT
    }
    return definitions, {(code.co_name, code.co_firstlineno): code for code in codes}, comments


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        yield from _codes_in(inner) if isinstance(inner, CodeType) else ()


def _outline(code: CodeType) -> list[object]:
    """How an attribute is loaded depends on what else was compiled with it."""
    steps = (step for inner in _codes_in(code) for step in dis.get_instructions(inner))
    return [
        repr(step.argval) if step.opname.startswith("LOAD") else (step.opname, step.argval)
        for step in steps
        if step.opname.startswith(("LOAD", "BINARY", "COMPARE", "IS_", "CONTAINS", "UNARY"))
        and not isinstance(step.argval, CodeType | frozenset)
    ]
