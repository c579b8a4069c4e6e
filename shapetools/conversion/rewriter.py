"""The rewriter that a conversion pattern is given."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from mlir import ir

from shapetools.bridge import native
from shapetools.conversion.types import TypeConverter, signature_of
from shapetools.errors import UsageError
from shapetools.ir.contexts import Op
from shapetools.rewrite.rewriter import Rewriter

Argument: TypeAlias = ir.Type | ir.Value | Sequence[ir.Type] | Sequence[ir.Value] | None
"""What becomes of a block argument: new arguments of these types, these values, or with None
whatever the type converter says."""

_Entry: TypeAlias = tuple[list[ir.Type], list[ir.Value]]


class ConversionRewriter(Rewriter):
    """A `Rewriter` that can also change types.

    Wherever it takes a value to replace another, that may be of another type, or a list of any
    number. The driver puts in materializations for the uses that need the old type.
    """

    __slots__ = ("_types",)
    _edits: native.ConversionEdits

    def __init__(self, edits: native.ConversionEdits, types: TypeConverter | None) -> None:
        super().__init__(edits)
        self._types = types or TypeConverter()

    def converted(self, values: Iterable[ir.Value]) -> list[list[ir.Value]]:
        """For each of `values`, the list that a 1:N adaptor would have for it."""
        return self._edits.converted(values)

    def replace_uses(
        self,
        old: ir.Value,
        new: ir.Value | Sequence[ir.Value],
        where: Callable[[ir.OpOperand], object] | None = None,
    ) -> None:
        """Gives the uses of `old`, present and future, to `new` when the pattern returns.

        With `where`, it edits the present users at once, and `new` is one value of the same type.
        """
        if where is None:
            self._edits.replace_all_uses(old, new)
        else:
            super().replace_uses(old, new, where)

    def convert_region_types(
        self,
        region: ir.Region,
        type_converter: TypeConverter | None = None,
        *,
        arguments: Sequence[Argument] | None = None,
        prepend: Sequence[ir.Type] = (),
        append: Sequence[ir.Type] = (),
    ) -> ir.Block | None:
        """Converts the arguments of every block, and gives the new entry block, if any.

        The keywords are those of `convert_block_signature`, for the entry block.
        """
        if not isinstance(region, ir.Region):
            raise UsageError(f"expected a region, but got {type(region).__name__}")
        if not isinstance(type_converter, TypeConverter | None):
            raise UsageError(f"expected a TypeConverter, but got {type(type_converter).__name__}")
        types, blocks = type_converter or self._types, list(region.blocks)
        for block in blocks[1:]:
            self._convert(block, types, None, (), ())
        return self._convert(blocks[0], types, arguments, prepend, append) if blocks else None

    def convert_block_signature(
        self,
        block: ir.Block,
        arguments: Sequence[Argument] | None = None,
        *,
        prepend: Sequence[ir.Type] = (),
        append: Sequence[ir.Type] = (),
    ) -> ir.Block:
        """Moves the ops of `block` into one with other arguments, which it gives.

        Args:
            arguments: For each old argument, the types of the new ones, or the values that replace
                it, or None to ask the type converter. An empty list drops it.
            prepend: The types of further arguments, before the others.
            append: The same, after them.
        """
        return self._convert(block, self._types, arguments, prepend, append)

    def convert_function_signature(
        self,
        function: Op,
        arguments: Sequence[Argument] | None = None,
        *,
        prepend: Sequence[ir.Type] = (),
        append: Sequence[ir.Type] = (),
    ) -> ir.Block | None:
        """Converts a function's type and blocks in place, and gives the new entry block, if any.

        Each new argument and result has the attributes of the one that it comes from.
        """
        old = signature_of(function) if isinstance(function, ir.Operation | ir.OpView) else None
        if old is None:
            raise UsageError("convert_function_signature needs an op that is a function")
        entries = _entries(old.inputs, arguments, self._types)
        inputs = [*prepend, *(type for types, _ in entries for type in types), *append]
        results = [self._types.convert_types([type]) for type in old.results]
        body, entry = function.regions[0], None
        if len(body.blocks):
            # Some functions, such as gpu.func, have more arguments than inputs.
            extra = [[argument.type] for argument in body.blocks[0].arguments][len(entries) :]
            if extra and append:
                raise UsageError("`append` cannot follow arguments that are not inputs")
            given = [*(types or values for types, values in entries), *extra]
            entry = self.convert_region_types(body, arguments=given, prepend=prepend, append=append)
        else:
            self._spread(function, "arg_attrs", [types for types, _ in entries], prepend, append)
        self._spread(function, "res_attrs", results, (), ())
        new = ir.FunctionType.get(inputs, [type for types in results for type in types])
        with self.modify(function):
            function.attributes["function_type"] = ir.TypeAttr.get(new)
        return entry

    def _convert(
        self,
        block: ir.Block,
        types: TypeConverter,
        arguments: Sequence[Argument] | None,
        prepend: Sequence[ir.Type],
        append: Sequence[ir.Type],
    ) -> ir.Block:
        if not isinstance(block, ir.Block):
            raise UsageError(f"expected a block, but got {type(block).__name__}")
        entries = _entries(block.arguments.types, arguments, types)
        converted = self._edits.convert_block(block, prepend, entries, append)
        owner = converted.owner
        old = signature_of(owner)
        if old is not None and converted != block and converted == owner.regions[0].blocks[0]:
            inputs = [types for types, _ in entries[: len(old.inputs)]]
            self._spread(owner, "arg_attrs", inputs, prepend, append)
        return converted

    def _spread(
        self,
        function: Op,
        name: str,
        groups: list[list[ir.Type]],
        prepend: Sequence[ir.Type],
        append: Sequence[ir.Type],
    ) -> None:
        """Repeats each entry of a list of attributes for each type in its group."""
        attributes = function.operation.attributes
        if name not in attributes or len(attributes[name]) != len(groups):
            return
        spread = [old for old, group in zip(attributes[name], groups, strict=True) for _ in group]
        none = [ir.DictAttr.get({})]
        with self.modify(function):
            attributes[name] = ir.ArrayAttr.get(none * len(prepend) + spread + none * len(append))


def _entries(
    old: Sequence[ir.Type], arguments: Sequence[Argument] | None, types: TypeConverter
) -> list[_Entry]:
    if arguments is None:
        arguments = [None] * len(old)
    if not isinstance(arguments, list | tuple) or len(arguments) != len(old):
        raise UsageError(
            f"`arguments` must be a list with an entry for each of {len(old)} argument(s)"
        )
    return [
        (types.convert_types([type]), []) if argument is None else _entry(argument)
        for type, argument in zip(old, arguments, strict=True)
    ]


def _entry(argument: Any) -> _Entry:
    items = list(argument) if hasattr(argument, "__len__") else [argument]
    if all(isinstance(item, ir.Type) for item in items):
        return items, []
    if all(isinstance(item, ir.Value | ir.OpView | ir.Operation) for item in items):
        return [], items
    raise UsageError(f"an argument becomes either types or values, not {argument!r}")
