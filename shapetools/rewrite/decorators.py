"""`@pattern` and `@fold`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias, overload

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.ir.contexts import Op
from shapetools.rewrite.rewriter import Replacement, Rewriter
from shapetools.rewrite.roots import OpT, Root, check_roots
from shapetools.rewrite.rules import Rule
from shapetools.upstream.prefilters import Prefilter

Folded: TypeAlias = ir.Value | ir.Attribute | Op | Sequence[ir.Value | ir.Attribute | Op] | None
"""What a folder returns: a value or an attribute for each result, the edited op, or None."""
PatternFunction: TypeAlias = Callable[[OpT, Rewriter], Replacement]
"""What `@pattern` decorates."""
FoldFunction: TypeAlias = Callable[[OpT, "Constants"], Folded]
"""What `@fold` decorates."""

# Upstream keeps benefits in 16 bits, and the two highest mean "a folder" and "never".
_MAX_BENEFIT = 65533


def check_benefit(benefit: int) -> None:
    if not isinstance(benefit, int) or not 0 <= benefit <= _MAX_BENEFIT:
        raise UsageError(f"a benefit is an integer from 0 to {_MAX_BENEFIT}, not {benefit!r}")


@overload
def pattern(
    root: type[OpT],
    /,
    *,
    benefit: int = 1,
    replaces: str | Iterable[str] | None = None,
    only_if: Prefilter | None = None,
) -> Callable[[PatternFunction[OpT]], Rule]: ...
@overload
def pattern(
    *roots: Root | Sequence[Root],
    benefit: int = 1,
    replaces: str | Iterable[str] | None = None,
    only_if: Prefilter | None = None,
) -> Callable[[PatternFunction[Any]], Rule]: ...
def pattern(
    *roots: Root | Sequence[Root],
    benefit: int = 1,
    replaces: str | Iterable[str] | None = None,
    only_if: Prefilter | None = None,
) -> Callable[[PatternFunction[Any]], Rule]:
    """Makes `function(op, rewriter)` a rewrite pattern. The function returns a `Replacement`.

    Args:
        roots: The ops to match: op classes, op names, a `Trait`, an `Interface`, or `ir.Operation`
            for any op.
        benefit: Patterns of higher benefit are tried first.
        replaces: The names of upstream patterns to disable wherever this pattern runs.
        only_if: A prefilter, tested in C++. The function is called only on ops that pass.
    """
    checked_roots = check_roots(roots)
    check_benefit(benefit)
    if isinstance(replaces, bool):
        raise UsageError("@pattern takes the name of the upstream pattern that it replaces")
    replaced = (replaces,) if isinstance(replaces, str) else tuple(replaces or ())
    return lambda function: Rule(function, "pattern", checked_roots, benefit, replaced, only_if)


@overload
def fold(
    root: type[OpT], /, *, replaces: bool = False, only_if: Prefilter | None = None
) -> Callable[[FoldFunction[OpT]], Rule]: ...
@overload
def fold(
    *roots: Root | Sequence[Root], replaces: bool = False, only_if: Prefilter | None = None
) -> Callable[[FoldFunction[Any]], Rule]: ...
def fold(
    *roots: Root | Sequence[Root], replaces: bool = False, only_if: Prefilter | None = None
) -> Callable[[FoldFunction[Any]], Rule]:
    """Makes `function(op, constants)` a folder. The function returns a `Folded`.

    Args:
        roots: The ops to fold, as for `@pattern`.
        replaces: Disable upstream's folder of these ops. Otherwise it runs after this folder.
        only_if: A prefilter, as for `@pattern`.
    """
    checked_roots = check_roots(roots)
    if not isinstance(replaces, bool):
        raise UsageError("@fold takes replaces=True, since an op has only one upstream folder")
    return lambda function: Rule(function, "folder", checked_roots, 0, replaces, only_if)


class Constants:
    """A folder's view of the operands, like `FoldAdaptor`: an attribute if constant, else None.

    `constants.rhs` uses the name of the op's accessor, and is a list for a variadic operand.
    `constants[1]` uses the operand number.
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
