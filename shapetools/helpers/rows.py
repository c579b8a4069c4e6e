"""Reads the declarations of the helpers. The build runs this file too, so it imports no other.

A helper is a function with `@cpp` and no body. That one row is its stub, its entry in the
reference, the source of its binding, and its translation.
"""

import ast
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

TOPICS = """values mixed views inference reshapes permutations affine structured control accessors
builders numbers folding mapping""".split()  # noqa: SIM905
_CLASSES = {
    "OpView": "Operation *",
    "DictAttr": "DictionaryAttr",
    "Block": "Block *",
    "Region": "Region *",
    "OpOperand": "OpOperand *",
    "LinalgOp": "linalg::LinalgOp",
    "SmallBitVector": "llvm::SmallBitVector",
    "FltSemantics": "llvm::fltSemantics",
    "RoundingMode": "llvm::RoundingMode",
}
"""Those that C++ spells in another way."""


class Hint(NamedTuple):
    """A type hint, with each class under its name in C++. The name of a union is `|`."""

    name: str
    arguments: tuple["Hint", ...] = ()

    @property
    def alternatives(self) -> tuple["Hint", ...]:
        """Of a union, other than None."""
        members = self.arguments if self.name == "|" else (self,)
        return tuple(one for one in members if one.name != "None")

    @property
    def is_optional(self) -> bool:
        """In a parameter, None counts as a null of the last alternative."""
        return self.name == "|" and Hint("None") in self.arguments


class Parameter(NamedTuple):
    name: str
    hint: Hint
    default: ast.expr | None


class Row(NamedTuple):
    """See `binding.from_header` for the fields that `@cpp` sets."""

    name: str
    """`get_body`, or `APInt.udiv`. Overloads share it."""
    parameters: tuple[Parameter, ...]
    result: Hint
    headers: str
    is_bound: bool
    """False if the function has a body in Python, and only the translator needs the row."""
    code: str
    check: str = ""
    checked: str = ""
    outputs: str = ""
    builds: str = ""
    edits: str = ""
    unfinished: bool = False

    @property
    def output_variables(self) -> list[tuple[str, str, str]]:
        """The C++ type of each, its name, and its initial value, which may be empty."""
        parts = (one.partition("=") for one in self.outputs.split(";") if one)
        return [(head.split()[0], head.split()[1], value.strip()) for head, _, value in parts]

    @property
    def returned_outputs(self) -> int:
        """How many of those it returns."""
        return len(self.result.arguments) if self.result.name == "tuple" else 1


def hint_of(node: ast.expr) -> Hint:
    match node:
        case ast.BinOp(left=left, right=right):
            sides = hint_of(left), hint_of(right)
            members = (side.arguments if side.name == "|" else (side,) for side in sides)
            return Hint("|", tuple(one for side in members for one in side))
        case ast.Subscript(value=generic, slice=inner):
            listed = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            return Hint(ast.unparse(generic), tuple(map(hint_of, listed)))
        case ast.List(elts=listed):
            return Hint("parameters", tuple(map(hint_of, listed)))
    name = ast.unparse(node).removeprefix("ir.")
    return Hint(_CLASSES.get(name, name.replace(".", "::")))


def signature_of(function: ast.FunctionDef, owner: str) -> tuple[tuple[Parameter, ...], Hint]:
    """`owner` is the class of a method."""
    arguments = function.args
    listed = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(listed) - len(arguments.defaults)) + arguments.defaults
    parameters = (
        Parameter(one.arg, hint_of(one.annotation or ast.Name(owner)), default)
        for one, default in zip(listed, defaults, strict=True)
        if one.arg != "cls"
    )
    return tuple(parameters), hint_of(function.returns or ast.Constant(None))


def tree_of(topic: str) -> ast.Module:
    return ast.parse(Path(__file__).with_name(f"{topic}.py").read_text(encoding="utf-8"))


@functools.cache
def all_rows() -> dict[str, list[Row]]:
    """The overloads of each helper, in order."""
    rows: dict[str, list[Row]] = {}
    for topic in TOPICS:
        for row in _rows_in(tree_of(topic).body, "", ""):
            rows.setdefault(row.name, []).append(row)
    return rows


def _rows_in(statements: list[ast.stmt], owner: str, header: str) -> Iterator[Row]:
    for node in statements:
        match node:
            case ast.Assign(value=ast.Call(func=ast.Name(id="from_header"), args=[path])):
                header = ast.literal_eval(path)
            case ast.ClassDef():
                yield from _rows_in(node.body, node.name, header)
            case ast.FunctionDef(decorator_list=[*_, ast.Call(func=ast.Name(id="cpp")) as call]):
                *_, last = (one for one in statements if getattr(one, "name", "") == node.name)
                end = last.body[-1]  # type: ignore[attr-defined]
                is_bound = isinstance(end, ast.Expr) and isinstance(end.value, ast.Constant)
                yield Row(
                    f"{owner}.{node.name}" if owner else node.name,
                    *signature_of(node, owner),
                    header,
                    is_bound,
                    *map(ast.literal_eval, call.args),
                    **{str(one.arg): ast.literal_eval(one.value) for one in call.keywords},
                )
