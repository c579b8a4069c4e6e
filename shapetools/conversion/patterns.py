"""`@conversion_pattern`, the adaptor that it is given, and upstream's conversion patterns."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias, overload

from mlir import ir

from shapetools.conversion.rewriter import ConversionRewriter
from shapetools.errors import UsageError, suggestion
from shapetools.ir.contexts import Op
from shapetools.rewrite.decorators import check_benefit
from shapetools.rewrite.roots import CheckedRoot, OpT, Root, check_roots
from shapetools.rewrite.rules import CONVERSION, PatternSet, Rule
from shapetools.upstream import names as upstream

Converted: TypeAlias = ir.Value | Op | Sequence[ir.Value | Op | Sequence[ir.Value | Op]] | None
"""What a conversion pattern returns: a `Replacement` in which a result may become a list."""
ConversionFunction: TypeAlias = Callable[[OpT, "Adaptor", Any, ConversionRewriter], Converted]
"""What `@conversion_pattern` decorates. The third argument is a `TypeConverter` or None."""


class ConversionRule(Rule):
    def __init__(
        self,
        function: Callable[..., object],
        roots: tuple[CheckedRoot, ...] | None,
        benefit: int,
        one_to_n: bool,
        use_converter: bool,
        recursive: bool,
    ) -> None:
        super().__init__(function, CONVERSION, roots, benefit, replaces=())
        self.one_to_n = one_to_n
        self.use_converter = use_converter
        self.recursive = recursive


@overload
def conversion_pattern(
    root: type[OpT],
    /,
    *,
    one_to_n: bool = False,
    benefit: int = 1,
    use_converter: bool = True,
    recursive: bool = False,
) -> Callable[[ConversionFunction[OpT]], Rule]: ...
@overload
def conversion_pattern(
    *roots: Root | Sequence[Root],
    one_to_n: bool = False,
    benefit: int = 1,
    use_converter: bool = True,
    recursive: bool = False,
) -> Callable[[ConversionFunction[Any]], Rule]: ...
def conversion_pattern(
    *roots: Root | Sequence[Root],
    one_to_n: bool = False,
    benefit: int = 1,
    use_converter: bool = True,
    recursive: bool = False,
) -> Callable[[ConversionFunction[Any]], Rule]:
    """Makes `function(op, adaptor, type_converter, rewriter)` a conversion pattern.

    The function returns the op's replacement: for each result, a value or a list of values.

    Args:
        roots: The ops to match, as for `@pattern`.
        one_to_n: The adaptor has a list of values for each operand, instead of one value.
        benefit: Patterns of higher benefit are tried first.
        use_converter: If false, the adaptor has the operands' latest replacements, whatever their
            types, and `type_converter` is None.
        recursive: The pattern may be applied to ops that it has built itself.
    """
    checked = check_roots(roots)
    check_benefit(benefit)
    flags = bool(one_to_n), bool(use_converter), bool(recursive)
    return lambda function: ConversionRule(function, checked, benefit, *flags)


def upstream_conversions(*names: str) -> PatternSet:
    """Returns the patterns of the upstream passes of these names, such as "convert-scf-to-cf"."""
    sets = {name: rules for name, rules in upstream.conversions().items() if name}
    for name in names or ("",):  # A call without names gets the list of known names.
        if name not in sets:
            hint = suggestion(str(name), sets) or f"; there are {', '.join(sets)}"
            raise UsageError(f"there is no set of conversion patterns {name!r}{hint}")
    return PatternSet(sets[name] for name in names)


class Adaptor:
    """The converted operands of an op, under the names of the op's own accessors.

    `adaptor.lhs` is a value, or with `one_to_n` a list of values. A variadic operand is a list of
    these, and an absent optional operand is None. `adaptor[0]` uses the operand number.
    """

    __slots__ = ("_op", "operands")

    def __init__(self, op: ir.OpView, operands: list[Any]) -> None:
        self._op = op
        self.operands: list[Any] = operands
        """All converted operands, in order."""

    def __getattr__(self, name: str) -> Any:
        accessor = getattr(type(self._op), name, None)
        if not isinstance(accessor, property) or accessor.fget is None:
            raise AttributeError(f"'{self._op.operation.name}' has no operand '{name}'")
        found = accessor.fget(_WithOperands(self._op, self.operands))
        is_result = isinstance(found, ir.Value) and found in self._op.operation.results
        if is_result and found not in self.operands:
            raise AttributeError(f"'{name}' is a result, and an adaptor has only the operands")
        return found

    def __getitem__(self, position: int) -> Any:
        return self.operands[position]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.operands)

    def __len__(self) -> int:
        return len(self.operands)

    def __repr__(self) -> str:
        return f"<adaptor of '{self._op.operation.name}' with {len(self)} operand(s)>"


class _WithOperands:
    """A proxy for an op, so that the op's generated accessors select from other operands."""

    __slots__ = ("_op", "operands")

    def __init__(self, op: ir.OpView, operands: list[Any]) -> None:
        self._op = op
        self.operands = operands

    @property
    def operation(self) -> "_WithOperands":
        return self

    def __getattr__(self, name: str) -> Any:
        operation = self._op.operation
        return getattr(operation if hasattr(operation, name) else self._op, name)
