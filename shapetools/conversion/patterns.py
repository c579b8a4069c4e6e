"""`@conversion_pattern`, the adaptor that it is given, and upstream's conversion patterns."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

from mlir import ir

from shapetools.errors import UsageError, suggestion
from shapetools.ir.contexts import Op
from shapetools.rewrite.decorators import check_benefit
from shapetools.rewrite.roots import CheckedRoot, Root, check_roots
from shapetools.rewrite.rules import CONVERSION, PatternSet, Rule
from shapetools.upstream import names as upstream

Converted: TypeAlias = ir.Value | Op | Sequence[ir.Value | Sequence[ir.Value]] | None
"""What a conversion pattern returns."""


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


def conversion_pattern(
    *roots: Root | Sequence[Root],
    one_to_n: bool = False,
    benefit: int = 1,
    use_converter: bool = True,
    recursive: bool = False,
) -> Callable[[Callable[..., object]], Rule]:
    """Makes `function(op, adaptor, type_converter, rewriter)` a conversion pattern.

    It returns what replaces the op: for each result a value, or a list of any number.

    Args:
        roots: As for `@pattern`.
        one_to_n: The adaptor has a list of values for each operand, and not one value.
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
    """The patterns of upstream's passes with these names, such as "convert-shape-to-std"."""
    sets = {name: rules for name, rules in upstream.conversions().items() if name}
    for name in names or ("",):
        if name not in sets:
            hint = suggestion(str(name), sets) or f"; there are {', '.join(sets)}"
            raise UsageError(f"there is no set of conversion patterns {name!r}{hint}")
    return PatternSet(sets[name] for name in names)


class Adaptor:
    """The converted operands of an op, under the names of the op's own accessors.

    `adaptor.lhs` is a value, or under `one_to_n` a list of values. A variadic operand is a list of
    these, and an absent one is None. `adaptor[0]` goes by position, and `adaptor.operands` has all.
    """

    __slots__ = ("_op", "operands")

    def __init__(self, op: ir.OpView, operands: list[Any]) -> None:
        self._op = op
        self.operands = operands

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
    """Stands in for an op, so that its generated accessors pick from other operands."""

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
