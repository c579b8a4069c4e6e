"""`IRMapping`. It holds the bindings' handles, which raise if their values have been erased."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mlir import ir

from shapetools.errors import UsageError
from shapetools.helpers.binding import from_header, overload
from shapetools.ir.edits import ops_in

cpp = from_header("mlir/IR/IRMapping.h")


class IRMapping:
    """Says which values to use in place of others, for `rewriter.clone(op, mapping)`."""

    @cpp("IRMapping()")
    def __init__(self) -> None:
        self._values: dict[ir.Value, ir.Value] = {}

    @overload
    @cpp("self.map(old, new)", edits="self")
    def map(self, old: ir.Value, new: ir.Value) -> None:
        """Maps a value to another, or each of a list to its counterpart."""

    @overload
    @cpp("self.map(old, new)", "sameLength(new.size(), old.size())", edits="self")
    def map(self, old: Sequence[ir.Value], new: Sequence[ir.Value]) -> None: ...

    def map(self, old: Any, new: Any) -> None:
        olds, news = _values(old), _values(new)
        if len(olds) != len(news):
            raise UsageError(f"IRMapping.map: {len(olds)} value(s) are mapped to {len(news)}")
        self._values.update(zip(olds, news, strict=True))

    @cpp("self.contains(value)")
    def contains(self, value: ir.Value) -> bool:
        """Whether `value` is mapped."""
        return _value(value) in self._values

    @cpp("self.lookup(value)")
    def lookup(self, value: ir.Value) -> ir.Value:
        """What `value` is mapped to. It must be mapped."""
        if not self.contains(value):
            raise UsageError("IRMapping.lookup: the value is not mapped; use lookup_or_default")
        return self._values[_value(value)]

    @cpp("self.lookupOrDefault(value)")
    def lookup_or_default(self, value: ir.Value) -> ir.Value:
        """What `value` is mapped to, or else `value`."""
        return self._values.get(_value(value), _value(value))

    @cpp("self.lookupOrNull(value)")
    def lookup_or_null(self, value: ir.Value) -> ir.Value | None:
        """What `value` is mapped to, or else None."""
        return self._values.get(_value(value))

    def _apply_to_clone(self, original: ir.OpView, copy: ir.OpView) -> None:
        """Does to a plain copy what `Operation::clone` does with a mapping."""
        pairs = list(zip(ops_in(original), ops_in(copy), strict=True))
        for _, new in pairs:
            for position, operand in enumerate(new.operands):
                if operand in self._values:
                    new.operands[position] = self._values[operand]
        for old, new in pairs:
            self._values.update(zip(_defined_by(old), _defined_by(new), strict=True))


def _defined_by(op: ir.OpView) -> list[ir.Value]:
    blocks = (block for region in op.regions for block in region.blocks)
    return [*op.results, *(argument for block in blocks for argument in block.arguments)]


def _values(given: Any) -> list[ir.Value]:
    try:
        items = list(given)  # The bindings' lists have no `__len__` or `__iter__` to test for.
    except TypeError:
        items = [given]
    return list(map(_value, items))


def _value(given: Any) -> ir.Value:
    """As in the builders, an op stands for its only result."""
    if isinstance(given, ir.OpView | ir.Operation) and len(given.results) == 1:
        return given.result
    if not isinstance(given, ir.Value):
        raise UsageError(f"IRMapping: expected a value, but got {type(given).__name__}")
    return given
