"""The rewriter that a conversion pattern is given."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from mlir import ir

from shapetools.bridge import native
from shapetools.conversion.types import TypeConverter, signature_of
from shapetools.errors import UsageError
from shapetools.ir.contexts import Op
from shapetools.rewrite.rewriter import Rewriter

Argument: TypeAlias = ir.Type | ir.Value | Sequence[ir.Type] | Sequence[ir.Value] | None
"""What replaces a block argument: new arguments of these types, or these existing values. None
leaves the decision to the type converter."""
Values: TypeAlias = ir.Value | Op | Sequence[ir.Value | Op]
"""What replaces one value in a conversion: a value, or a list of any length."""

_Entry: TypeAlias = tuple[list[ir.Type], list[ir.Value]]


class ConversionRewriter(Rewriter):
    """A `Rewriter` that can also change types, like `ConversionPatternRewriter`.

    A replacement for a value may be of another type, or a list of any length. The driver inserts
    materializations for the uses that still need the old type.
    """

    __slots__ = ("_types",)
    _edits: native.ConversionEdits

    def __init__(self, edits: native.ConversionEdits, types: TypeConverter | None) -> None:
        super().__init__(edits)
        self._types = types or TypeConverter()

    if TYPE_CHECKING:  # The inherited methods, which accept more in a conversion.

        def replace(self, op: Op | ir.Value, replacement: ir.Value | Op | Iterable[Values]) -> None:
            """Replaces each result of `op` with a value or a list of values, and erases `op`."""

        def inline_block(
            self, block: ir.Block, before: Op | ir.Value, arguments: Iterable[Values] = ()
        ) -> None:
            """As `Rewriter.inline_block`, but a list of values may replace an argument."""

        def merge_blocks(
            self, block: ir.Block, into: ir.Block, arguments: Iterable[Values] = ()
        ) -> None:
            """As `Rewriter.merge_blocks`, but a list of values may replace an argument."""

    def converted(self, values: Iterable[ir.Value]) -> list[list[ir.Value]]:
        """Returns each value's converted form, as the list that a 1:N adaptor would have."""
        return self._edits.converted(values)

    def replace_uses(
        self,
        old: ir.Value,
        new: ir.Value | Sequence[ir.Value],
        where: Callable[[ir.OpOperand], object] | None = None,
    ) -> None:
        """Replaces the present and future uses of `old` with `new` when the pattern returns.

        Uses that come before `new` in its block are left alone. With `where`, the selected users
        are edited at once, and `new` must be one value of the same type.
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
        """Converts the arguments of every block of `region`. Returns the new entry block, if any.

        The keywords are those of `convert_block_signature`, and apply to the entry block.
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
        """Returns a block with new arguments, which takes the ops and predecessors of `block`.

        Args:
            arguments: For each old argument: the types of the new arguments, or the values that
                replace it, or None to ask the type converter. An empty list drops the argument.
            prepend: The types of extra arguments, placed first.
            append: The types of extra arguments, placed last.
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
        """Converts a function's type and blocks in place. Returns the new entry block, if any.

        The other parameters are those of `convert_block_signature`. Each new argument and result
        keeps the attributes of the argument or result that it was converted from.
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
            self._convert_attributes(
                function, "arg_attrs", [types for types, _ in entries], prepend, append
            )
        self._convert_attributes(function, "res_attrs", results, (), ())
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
            self._convert_attributes(owner, "arg_attrs", inputs, prepend, append)
        return converted

    def _convert_attributes(
        self,
        function: Op,
        name: str,
        groups: list[list[ir.Type]],
        prepend: Sequence[ir.Type],
        append: Sequence[ir.Type],
    ) -> None:
        """Rebuilds `arg_attrs` or `res_attrs`, with an old entry repeated for each new type."""
        attributes = function.operation.attributes
        if name not in attributes or len(attributes[name]) != len(groups):
            return
        empty = ir.DictAttr.get({})
        entries = [empty for _ in prepend]
        for old, group in zip(attributes[name], groups, strict=True):
            entries += [old for _ in group]
        entries += [empty for _ in append]
        with self.modify(function):
            attributes[name] = ir.ArrayAttr.get(entries)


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
