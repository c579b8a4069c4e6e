"""`TypeConverter`: type conversion rules and materializations."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

from mlir import ir

from shapetools.errors import UsageError
from shapetools.ir.contexts import Op
from shapetools.rewrite.callbacks import Callback
from shapetools.rewrite.queries import implements

Built: TypeAlias = ir.Value | Op | Sequence[ir.Value | Op] | None
"""What a materialization returns."""
TypeRuleT = TypeVar("TypeRuleT", bound=Callable[[ir.Type], ir.Type | Sequence[ir.Type] | None])
SourceT = TypeVar("SourceT", bound=Callable[[ir.Type, list[ir.Value]], Built])
TargetT = TypeVar("TargetT", bound=Callable[[list[ir.Type], list[ir.Value]], Built])
Typed: TypeAlias = ir.Type | ir.Value | Op | ir.Block | ir.Region | Iterable["Typed"]
"""Anything whose types `TypeConverter.is_legal` can examine."""


class TypeConverter:
    """Converts a type to one type, to several, or to none. It belongs to no context.

    The three `add_` methods can be used as decorators. The function added last is tried first, and
    a function that returns None declines. A type for which every rule declines stays as it is.
    """

    def __init__(self) -> None:
        self._rules: list[Callback] = []
        self._sources: list[Callback] = []
        self._targets: list[Callback] = []

    def add_conversion(self, rule: TypeRuleT) -> TypeRuleT:
        """Adds `rule(type)`, which returns a type, a list of types of any length, or None."""
        self._rules.append(Callback(rule, "type rule", ("type",)))
        return rule

    def add_source_materialization(self, build: SourceT) -> SourceT:
        """Adds `build(type, values)`, which builds a value of the old type from the new values.

        The driver calls it when an unconverted op still uses a converted value.
        """
        self._sources.append(Callback(build, "source materialization", ("type", "values")))
        return build

    def add_target_materialization(self, build: TargetT) -> TargetT:
        """Adds `build(types, values)`, which builds a value of each of the new types.

        The driver calls it when a converted op uses a value whose producer is unconverted.
        """
        self._targets.append(Callback(build, "target materialization", ("types", "values")))
        return build

    def convert_type(self, type: ir.Type) -> Any:
        """Returns the converted type, or a list if `type` does not become exactly one type."""
        converted = self.convert_types([type])
        return converted[0] if len(converted) == 1 else converted

    def convert_types(self, types: Iterable[ir.Type]) -> list[ir.Type]:
        """Returns the converted types of all `types`, in one flat list."""
        if not isinstance(types, Iterable) and not hasattr(types, "__getitem__"):
            raise UsageError(f"expected a list of types, but got {types!r}")
        return [part for type in types for part in self._convert(type)]

    def is_legal(self, subject: Typed) -> bool:
        """Whether the conversion leaves every type of `subject` unchanged.

        The types of an op are those of its operands and results, and of its signature if it is a
        function. The types of a block or a region are those of the block arguments.
        """
        return all(self._convert(type) == [type] for type in _types_of(subject))

    def is_legal_throughout(self, op: Op) -> bool:
        """As `is_legal(op)`, but also examines entry block arguments and type attributes."""
        attributes = op.operation.attributes
        held = [attributes[position].attr for position in range(len(attributes))]
        types = [attribute.value for attribute in held if isinstance(attribute, ir.TypeAttr)]
        entries = [region.blocks[0] for region in op.operation.regions if len(region.blocks)]
        return self.is_legal([op, *entries, *types])

    def is_signature_legal(self, type: ir.FunctionType) -> bool:
        """Whether the conversion leaves the inputs and results of a function type unchanged."""
        return self.is_legal([*type.inputs, *type.results])

    def _convert(self, type: ir.Type) -> list[ir.Type]:
        if not isinstance(type, ir.Type):
            hint = "; use its .type" if isinstance(type, ir.Value) else ""
            raise UsageError(f"expected a type, but got {type.__class__.__name__}{hint}")
        with type.context, ir.Location.unknown():
            for rule in reversed(self._rules):
                answer = rule.function(type)
                try:
                    converted = as_types(answer)
                except UsageError as error:
                    raise rule.mistake(error) from None
                if converted is not None:
                    return converted
        return [type]


def as_types(answer: object) -> list[ir.Type] | None:
    """Checks what a type rule returned, and copies it into a new list."""
    if answer is None:
        return None
    types = list(answer) if isinstance(answer, list | tuple) else [answer]
    if not all(isinstance(type, ir.Type) for type in types):
        raise UsageError(f"expected a type, a list of types or None, but got {answer!r}")
    return types


def _types_of(subject: Any) -> list[ir.Type]:
    if isinstance(subject, ir.Type):
        return [subject]
    if isinstance(subject, ir.Value):
        return [subject.type]
    if isinstance(subject, ir.Block):
        return _types_of(subject.arguments)
    if isinstance(subject, ir.Region):
        return _types_of(subject.blocks)
    if isinstance(subject, ir.Operation | ir.OpView):
        op, signature = subject.operation, signature_of(subject)
        declared = [] if signature is None else [*signature.inputs, *signature.results]
        return [*_types_of(op.operands), *_types_of(op.results), *declared]
    if isinstance(subject, str) or not (
        isinstance(subject, Iterable) or hasattr(subject, "__getitem__")
    ):
        raise UsageError(f"expected a type, value, op, block, region or list, but got {subject!r}")
    return [type for item in subject for type in _types_of(item)]


def signature_of(op: Op) -> ir.FunctionType | None:
    """The type of a function, or None for any other op."""
    attributes = op.operation.attributes
    if "function_type" not in attributes or not implements(op, "FunctionOpInterface"):
        return None
    type = attributes["function_type"].value
    return type if isinstance(type, ir.FunctionType) else None
