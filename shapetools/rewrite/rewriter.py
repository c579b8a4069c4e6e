"""The rewriter that a pattern is given."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeAlias

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.ir.contexts import Op
from shapetools.rewrite.queries import Kind, producer

Replacement: TypeAlias = ir.Value | Op | Sequence[ir.Value] | None
"""What a pattern returns."""


class Rewriter:
    """Changes IR so that the driver knows. It works only while its pattern runs.

    Replacing and erasing take effect when the pattern returns. Edits and moves take effect at
    once. Where a method takes an op, the result that a builder returned will do.
    """

    __slots__ = ("_edits",)

    def __init__(self, edits: native.Edits) -> None:
        self._edits = edits

    def producer(self, value: ir.Value, kind: Kind = None) -> Any:
        """`shapetools.producer`: the op of that kind that defines `value`, or None."""
        # Most patterns start here, so a plain op class is spared the second call.
        return native.producer(value, kind) if isinstance(kind, type) else producer(value, kind)

    def decline(self, reason: str = "") -> Replacement:
        """Says why the pattern does not apply. Return its result."""
        self._edits.decline(str(reason))
        return None

    # Replacing and editing

    def replace(self, op: Op | ir.Value, replacement: ir.Value | Op | Iterable[Any]) -> None:
        """Gives the uses of `op` to one value for each of its results, and erases it."""
        self._edits.replace(op, replacement)

    def erase(self, op: Op | ir.Value) -> None:
        """Erases `op`, which by the end of the pattern must have no uses."""
        self._edits.erase(op)

    def modify(self, op: Op) -> AbstractContextManager[None]:
        """`with rewriter.modify(op):` allows edits to its operands, attributes and types."""
        self._edits.modify(op)
        return nullcontext()

    def set_operands(self, op: Op, values: Iterable[ir.Value]) -> None:
        """Gives `op` these operands, which may be more or fewer than it had."""
        self._edits.set_operands(op, values)

    def replace_uses(
        self, old: ir.Value, new: ir.Value, where: Callable[[ir.OpOperand], object] | None = None
    ) -> None:
        """Makes the uses of `old` use `new`: all of them, or those for which `where` holds."""
        selected = [where is None or bool(where(use)) for use in old.uses]
        self._edits.replace_uses(old, new, selected)

    # Building

    def before(self, op: Op | ir.Value) -> ir.InsertionPoint:
        """`with rewriter.before(op):` has the builders insert there."""
        return self._watch(ir.InsertionPoint(_owner(op)))

    def after(self, op: Op | ir.Value) -> ir.InsertionPoint:
        """The insertion point after `op`."""
        return self._watch(ir.InsertionPoint.after(_owner(op)))

    def at_start(self, block: ir.Block) -> ir.InsertionPoint:
        """The insertion point at the start of `block`."""
        return self._watch(ir.InsertionPoint.at_block_begin(block))

    def at_end(self, block: ir.Block) -> ir.InsertionPoint:
        """The insertion point at the end of `block`, whose terminator is missing or erased."""
        terminator = self._edits.erased_terminator(block)
        if terminator is not None:
            return self.before(terminator)
        return self._watch(ir.InsertionPoint(block))

    def set_insertion_point(self, point: ir.InsertionPoint) -> None:
        """Has the builders insert there from now on, and in a PDL rule all that follows."""
        self._edits.move_to(point)

    def _watch(self, point: ir.InsertionPoint) -> ir.InsertionPoint:
        self._edits.watch(point)
        return point

    def create_or_fold(self, builder: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        """Calls `builder` and tries upstream's folder on the new op.

        It gives a value, or a list of them if the op does not have exactly one result.
        """
        built = builder(*arguments, **keywords)
        values = self._edits.fold_new(built[0] if isinstance(built, ir.OpResultList) else built)
        return values[0] if len(values) == 1 else values

    def clone(
        self,
        op: Op,
        *,
        operands: Iterable[ir.Value] | None = None,
        result_types: Iterable[ir.Type] | None = None,
    ) -> ir.OpView:
        """Builds a copy of `op` and its regions, with these operands and result types."""
        return self._edits.clone(op, operands, result_types, ir.InsertionPoint.current)

    def add_symbol(self, op: Op) -> str:
        """Moves a new op into the nearest symbol table. Gives its name there, which is unique."""
        return self._edits.add_symbol(op)

    # Moving ops and blocks

    def move(self, op: Op | ir.Value, to: ir.InsertionPoint) -> None:
        """Moves `op` to a place such as `rewriter.before(other)`."""
        self._edits.move(op, to)

    def create_block(
        self, region: ir.Region, types: Iterable[ir.Type] = (), *, before: ir.Block | None = None
    ) -> ir.Block:
        """Adds a block with arguments of these types, by default at the end of `region`."""
        return self._edits.create_block(region, before, types)

    def split_block(self, op: Op) -> ir.Block:
        """Moves `op` and all that follows it into a new block, which it gives."""
        return self._edits.split_block(op)

    def inline_block(self, block: ir.Block, before: Op, arguments: Iterable[Any] = ()) -> None:
        """Moves the ops of `block`, its terminator too, before an op, and erases the block."""
        self._edits.inline_block(block, ir.InsertionPoint(_owner(before)), arguments)

    def merge_blocks(self, block: ir.Block, into: ir.Block, arguments: Iterable[Any] = ()) -> None:
        """Moves the ops of `block` to the end of another, and erases it."""
        self._edits.inline_block(block, ir.InsertionPoint(into), arguments)

    def move_block(
        self, block: ir.Block, region: ir.Region, *, before: ir.Block | None = None
    ) -> None:
        """Moves `block` into `region`, by default to its end."""
        self._edits.move_block(block, region, before)

    def inline_region(
        self, source: ir.Region, region: ir.Region, *, before: ir.Block | None = None
    ) -> None:
        """Moves every block of `source` into `region`, by default to its end."""
        for block in list(source.blocks):
            self._edits.move_block(block, region, before)

    def erase_block(self, block: ir.Block) -> None:
        """Erases `block` and its ops. By the end of the pattern nothing may refer to them."""
        self._edits.erase_block(block)


def at_end(block: ir.Block) -> ir.InsertionPoint:
    """`rewriter.at_end(block)`, for a helper that is not given the rewriter."""
    edits = native.running_edits()
    return ir.InsertionPoint(block) if edits is None else Rewriter(edits).at_end(block)


def _owner(op: Op | ir.Value) -> Op:
    """An op to insert next to."""
    found = producer(op) if isinstance(op, ir.Value) else op
    if not isinstance(found, ir.Operation | ir.OpView):
        hint = "; use rewriter.at_start(block)" if isinstance(op, ir.Value | ir.Block) else ""
        raise UsageError(f"expected an op, but got {type(op).__name__}{hint}")
    if found.operation.parent is None:
        raise UsageError(f"nothing can be inserted next to the top-level '{found.operation.name}'")
    return found
