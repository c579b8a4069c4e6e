"""The rewriter that a pattern is given."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, Never, ParamSpec, TypeAlias, overload

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.ir.contexts import Op
from shapetools.rewrite.queries import Kind, OpT2, OpT3, OpT4, producer
from shapetools.rewrite.roots import OpT

if TYPE_CHECKING:
    from shapetools.helpers.mapping import IRMapping

P = ParamSpec("P")

Replacement: TypeAlias = ir.Value | Op | Sequence[ir.Value | Op] | None
"""What a pattern returns: a value, an op, a value for each result, or None."""
Declined: TypeAlias = Never | None  # noqa: RUF020
"""None. With a plain `None`, mypy would object to `return rewriter.decline(...)`."""


class Rewriter:
    """Changes IR and notifies the driver. A rewriter is valid only while its pattern runs.

    Replacements and erasures take effect when the pattern returns, so no handle goes stale inside
    the pattern. Edits and moves take effect at once. Where a method takes an op, the op's result
    is accepted too, since that is what a builder returns.
    """

    __slots__ = ("_edits",)

    def __init__(self, edits: native.Edits) -> None:
        self._edits = edits

    @overload
    def producer(self, value: ir.Value, kind: type[OpT]) -> OpT | None: ...
    @overload
    def producer(
        self, value: ir.Value, kind: tuple[type[OpT], type[OpT2]]
    ) -> OpT | OpT2 | None: ...
    @overload
    def producer(
        self, value: ir.Value, kind: tuple[type[OpT], type[OpT2], type[OpT3]]
    ) -> OpT | OpT2 | OpT3 | None: ...
    @overload
    def producer(
        self, value: ir.Value, kind: tuple[type[OpT], type[OpT2], type[OpT3], type[OpT4]]
    ) -> OpT | OpT2 | OpT3 | OpT4 | None: ...
    @overload
    def producer(self, value: ir.Value, kind: Kind = None) -> ir.OpView | None: ...
    def producer(self, value: ir.Value, kind: Kind = None) -> ir.OpView | None:
        """The same as `shapetools.producer`: the op of that kind that defines `value`, or None."""
        # Most patterns start here, so skip the extra call for a plain op class.
        return native.producer(value, kind) if isinstance(kind, type) else producer(value, kind)

    def decline(self, reason: str = "") -> Declined:
        """Records why the pattern does not apply, like `notifyMatchFailure`.

        Write `return rewriter.decline("why")`.
        """
        self._edits.decline(str(reason))
        return None

    # Replacing and editing

    def replace(
        self, op: Op | ir.Value, replacement: ir.Value | Op | Iterable[ir.Value | Op]
    ) -> None:
        """Replaces the results of `op` with one value each, and erases `op`."""
        self._edits.replace(op, replacement)

    def erase(self, op: Op | ir.Value) -> None:
        """Erases `op`. Its results must have no uses by the time the pattern returns."""
        self._edits.erase(op)

    def modify(self, op: Op | ir.Value) -> AbstractContextManager[None]:
        """`with rewriter.modify(op):` allows in-place edits to `op`, like `modifyOpInPlace`.

        The operands, attributes, result types and entry block arguments may be edited.
        """
        self._edits.modify(op)
        return nullcontext()

    def set_operands(self, op: Op, values: Iterable[ir.Value | Op]) -> None:
        """Sets the operands of `op`. The number of operands may change."""
        self._edits.set_operands(op, values)

    def replace_uses(
        self, old: ir.Value, new: ir.Value, where: Callable[[ir.OpOperand], object] | None = None
    ) -> None:
        """Replaces the uses of `old` with `new`: all uses, or those for which `where` is true."""
        selected = [where is None or bool(where(use)) for use in old.uses]
        self._edits.replace_uses(old, new, selected)

    # Building

    def before(self, op: Op | ir.Value) -> ir.InsertionPoint:
        """Returns the insertion point before `op`.

        Builders insert there inside `with rewriter.before(op):`.
        """
        return self._watch(ir.InsertionPoint(_owner(op)))

    def after(self, op: Op | ir.Value) -> ir.InsertionPoint:
        """Returns the insertion point after `op`."""
        return self._watch(ir.InsertionPoint.after(_owner(op)))

    def at_start(self, block: ir.Block) -> ir.InsertionPoint:
        """Returns the insertion point at the start of `block`."""
        return self._watch(ir.InsertionPoint.at_block_begin(block))

    def at_end(self, block: ir.Block) -> ir.InsertionPoint:
        """Returns the insertion point at the end of `block`.

        The block must have no terminator, or the pattern must have erased the terminator.
        """
        terminator = self._edits.erased_terminator(block)
        if terminator is not None:
            return self.before(terminator)
        return self._watch(ir.InsertionPoint(block))

    def set_insertion_point(self, point: ir.InsertionPoint) -> None:
        """Makes builders insert at `point` for the rest of the pattern, or of the PDL rewrite."""
        self._edits.move_to(point)

    def _watch(self, point: ir.InsertionPoint) -> ir.InsertionPoint:
        self._edits.watch(point)
        return point

    @overload
    def create_or_fold(
        self, builder: Callable[P, ir.Value], *arguments: P.args, **keywords: P.kwargs
    ) -> ir.Value: ...
    @overload
    def create_or_fold(
        self, builder: Callable[P, object], *arguments: P.args, **keywords: P.kwargs
    ) -> Any: ...
    def create_or_fold(self, builder: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        """Calls `builder` with the arguments, and tries upstream's folder on the new op.

        Returns a value, or a list of values if the op does not have exactly one result.
        """
        built = builder(*arguments, **keywords)
        values = self._edits.fold_new(built[0] if isinstance(built, ir.OpResultList) else built)
        return values[0] if len(values) == 1 else values

    def clone(
        self,
        op: Op | ir.Value,
        mapping: "IRMapping | None" = None,
        *,
        operands: Iterable[ir.Value | Op] | None = None,
        result_types: Iterable[ir.Type] | None = None,
    ) -> ir.OpView:
        """Copies `op` and its regions to the current insertion point, and returns the copy.

        The copy uses the values that `mapping` maps to, and the values of `op` are then mapped to
        those of the copy. `operands` and `result_types` take the place of those of `op`.
        """
        if mapping is None:
            return self._edits.clone(op, operands, result_types, ir.InsertionPoint.current)
        if not hasattr(mapping, "_apply_to_clone") or operands is not None:
            raise UsageError("clone takes either an IRMapping of shapetools.helpers, or operands=")
        copy = self._edits.clone(op, None, result_types, ir.InsertionPoint.current)
        mapping._apply_to_clone(producer(op) if isinstance(op, ir.Value) else op, copy)
        return copy

    def add_symbol(self, op: Op) -> str:
        """Moves a new op into the nearest symbol table, and returns its unique name there."""
        return self._edits.add_symbol(op)

    # Moving ops and blocks

    def move(self, op: Op | ir.Value, to: ir.InsertionPoint) -> None:
        """Moves `op` to an insertion point, such as `rewriter.before(other)`."""
        self._edits.move(op, to)

    def create_block(
        self, region: ir.Region, types: Iterable[ir.Type] = (), *, before: ir.Block | None = None
    ) -> ir.Block:
        """Adds and returns a block with these argument types, by default last in `region`."""
        return self._edits.create_block(region, before, types)

    def split_block(self, op: Op | ir.Value) -> ir.Block:
        """Moves `op` and the ops after it into a new block, and returns that block."""
        return self._edits.split_block(op)

    def inline_block(
        self, block: ir.Block, before: Op | ir.Value, arguments: Iterable[ir.Value | Op] = ()
    ) -> None:
        """Moves the ops of `block`, terminator included, before an op, and erases `block`.

        `arguments` replace the block's arguments.
        """
        self._edits.inline_block(block, ir.InsertionPoint(_owner(before)), arguments)

    def merge_blocks(
        self, block: ir.Block, into: ir.Block, arguments: Iterable[ir.Value | Op] = ()
    ) -> None:
        """Moves the ops of `block` to the end of `into`, and erases `block`.

        `arguments` replace the block's arguments.
        """
        self._edits.inline_block(block, ir.InsertionPoint(into), arguments)

    def move_block(
        self, block: ir.Block, region: ir.Region, *, before: ir.Block | None = None
    ) -> None:
        """Moves `block` into `region`, by default to the end of the region."""
        self._edits.move_block(block, region, before)

    def inline_region(
        self, source: ir.Region, region: ir.Region, *, before: ir.Block | None = None
    ) -> None:
        """Moves every block of `source` into `region`, by default to the end of the region."""
        for block in list(source.blocks):
            self._edits.move_block(block, region, before)

    def erase_block(self, block: ir.Block) -> None:
        """Erases `block` and its ops. Nothing may refer to them by the time the pattern returns."""
        self._edits.erase_block(block)


def at_end(block: ir.Block) -> ir.InsertionPoint:
    """The same as `rewriter.at_end(block)`, for a helper function that has no rewriter."""
    edits = native.running_edits()
    return ir.InsertionPoint(block) if edits is None else Rewriter(edits).at_end(block)


def _owner(op: Op | ir.Value) -> Op:
    """Returns `op`, or the op that defines it, after checking that it is in a block."""
    found = producer(op) if isinstance(op, ir.Value) else op
    if not isinstance(found, ir.Operation | ir.OpView):
        hint = "; use rewriter.at_start(block)" if isinstance(op, ir.Value | ir.Block) else ""
        raise UsageError(f"expected an op, but got {type(op).__name__}{hint}")
    if found.operation.parent is None:
        raise UsageError(f"nothing can be inserted next to the top-level '{found.operation.name}'")
    return found
