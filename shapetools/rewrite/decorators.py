"""`@pattern` and `@fold`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.rewrite.roots import Root, check_roots
from shapetools.rewrite.rules import Rule
from shapetools.upstream.prefilters import Prefilter

Folded: TypeAlias = ir.Value | ir.Attribute | ir.OpView | Sequence[ir.Value | ir.Attribute] | None
"""What a folder returns."""

# Upstream keeps benefits in 16 bits, and the two highest mean "a folder" and "never".
_MAX_BENEFIT = 65533


def check_benefit(benefit: int) -> None:
    if not isinstance(benefit, int) or not 0 <= benefit <= _MAX_BENEFIT:
        raise UsageError(f"a benefit is an integer from 0 to {_MAX_BENEFIT}, not {benefit!r}")


def pattern(
    *roots: Root | Sequence[Root],
    benefit: int = 1,
    replaces: str | Iterable[str] | None = None,
    only_if: Prefilter | None = None,
) -> Callable[[Callable[..., object]], Rule]:
    """Makes `function(op, rewriter)` a rewrite pattern for the ops in `roots`.

    A root is an op class, an op name, a `Trait`, an `Interface`, or `ir.Operation` for any op.
    Patterns of higher `benefit` are tried first. `replaces` turns upstream patterns off by name.
    `only_if` is tested in C++, and the function is called only where it holds.
    """
    checked_roots = check_roots(roots)
    check_benefit(benefit)
    if isinstance(replaces, bool):
        raise UsageError("@pattern takes the name of the upstream pattern that it replaces")
    replaced = (replaces,) if isinstance(replaces, str) else tuple(replaces or ())
    return lambda function: Rule(function, "pattern", checked_roots, benefit, replaced, only_if)


def fold(
    *roots: Root | Sequence[Root], replaces: bool = False, only_if: Prefilter | None = None
) -> Callable[[Callable[..., object]], Rule]:
    """Makes `function(op, constants)` a folder for the ops in `roots`.

    It runs before upstream's folder, which `replaces=True` turns off. `only_if` is as for
    `@pattern`.
    """
    checked_roots = check_roots(roots)
    if not isinstance(replaces, bool):
        raise UsageError("@fold takes replaces=True, since an op has only one upstream folder")
    return lambda function: Rule(function, "folder", checked_roots, 0, replaces, only_if)


class Constants:
    """The constants behind an op's operands: an attribute for each, or None.

    `constants.rhs` goes by the op's accessor, and is a list for a variadic operand.
    `constants[1]` goes by position.
    """

    __slots__ = ("_op",)

    def __init__(self, op: ir.OpView) -> None:
        self._op = op

    def __getattr__(self, name: str) -> Any:
        operand = getattr(self._op, name)
        if operand is None:
            return None
        if isinstance(operand, ir.Value):
            return native.constant_attribute(operand)
        if isinstance(operand, ir.OpOperandList | list):
            return [native.constant_attribute(value) for value in operand]
        raise AttributeError(f"'{name}' is not an operand of '{self._op.operation.name}'")

    def __getitem__(self, position: int) -> ir.Attribute | None:
        return native.constant_attribute(self._op.operands[position])

    def __iter__(self) -> Iterator[ir.Attribute | None]:
        return map(native.constant_attribute, self._op.operands)

    def __len__(self) -> int:
        return len(self._op.operands)
