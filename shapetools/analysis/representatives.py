"""Chooses one SSA value for each extent. A missing value is built right after its operands.

No op that is built here can fail or has undefined behaviour, so each may be speculated.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from mlir import ir
from mlir.dialects import arith, tensor

from shapetools.analysis.analysis import Analysis
from shapetools.analysis.operations import all_atoms, broadcast
from shapetools.analysis.sources import Source
from shapetools.analysis.terms import (
    Atom,
    Extent,
    memoized,
    only_atom,
    polynomial,
    symbol_in,
    symbols_in,
    terms_of,
    unwrapped,
    wrapped,
)
from shapetools.bridge import native

_ARITHMETIC = {f"arith.{name}" for name in ("addi", "subi", "muli", "minsi", "maxsi", "select")}
_READS = ("tensor.dim", "memref.dim", "tensor.extract", "arith.index_cast")
_CASTS = ("arith.index_cast", "arith.index_castui")
_BUILDABLE = ("symbol", "broadcast", "min", "max", "wrap")


class Representatives:
    def __init__(
        self, analysis: Analysis, op: ir.OpView, watch: Callable[[ir.InsertionPoint], None]
    ) -> None:
        self._analysis, self._op, self._watch = analysis, op, watch
        self._tracker, self._known = analysis.tracker, analysis.representatives

    def of(self, value: ir.Value, written: Extent, simplest: Extent) -> ir.Value:
        """The representative of `value`.

        `written` is the value's extent without any facts, and `simplest` its extent at the op.
        """
        if simplest.constant is not None:
            is_done = native.constant_attribute(value) is not None
            return value if is_done else self._constant(value.type, simplest.constant)
        if self._known.get(simplest) == (self._tracker.number(value), written):
            return value
        if not isinstance(value.type, ir.IndexType):
            return self._of_integer(value, simplest)
        is_plain = self._is_plain(value, written)
        if is_plain and symbol_in(written) and not symbol_in(simplest):
            simplest = written
        known = self._look_up(simplest)
        if known is not None and self._is_available(known):
            return known
        comes_first = known is None or _precedes(value, known)
        if not (is_plain and comes_first and simplest is written) and self.can_build(simplest):
            built = self.build(simplest)
            # Keep `value` if building has only repeated the ops that compute it.
            if not (is_plain and comes_first and self._analysis.integer(built) is written):
                return built
        elif simplest is not written or not (is_plain or self._is_read(value)):
            return value
        self._register(simplest, value)
        return value

    def _of_integer(self, value: ir.Value, extent: Extent) -> ir.Value:
        whole = wrapped(unwrapped(extent, value.type.width), 64)
        is_data = any(source.is_element for source in symbols_in(extent))
        if is_data or native.producer(value, _CASTS) is not None or not self.can_build(whole):
            return value
        index = self.build(whole)
        with self._after([index]):
            return arith.index_cast(value.type, index)

    def _is_plain(self, value: ir.Value, written: Extent) -> bool:
        """Whether `value` is computed by the kind of op that `build` would use."""
        symbol, op = symbol_in(written), native.producer(value, None)
        if symbol and symbol.source:
            source = self._tracker.value(symbol.source.number)
            if source is None:
                return False
            return source == value or (self._is_read(value) and op.operands[0] == source)  # type: ignore[union-attr]
        if op is None or op.operation.name not in _ARITHMETIC:
            return False
        return "none" in str(op.attributes.get("overflowFlags", "none"))

    def _is_read(self, value: ir.Value) -> bool:
        return native.producer(value, _READS) is not None

    def _is_available(self, value: ir.Value) -> bool:
        return native.value_dominates(value, self._op) or value in list(self._op.results)

    def _look_up(self, extent: Extent) -> ir.Value | None:
        number, written = self._known.get(extent, (None, None))
        value = None if number is None else self._tracker.value(number)
        return value if value is not None and self._analysis.integer(value) is written else None

    def _register(self, extent: Extent, value: ir.Value) -> None:
        self._known[extent] = self._tracker.number(value), self._analysis.integer(value) or extent

    def can_build(self, extent: Extent) -> bool:
        """False for arithmetic on integers other than extents, which is left as it was written."""
        if not _has_buildable_form(extent):
            return False
        parts = all_atoms(extent)
        for part in parts:
            if part.source and not self._can_read(part.source, is_alone=len(parts) == 1):
                return False
        return True

    def _can_read(self, source: Source, is_alone: bool) -> bool:
        value = self._tracker.value(source.number)
        if value is None or not native.value_dominates(value, self._op):
            return False
        if source.is_element:
            type = value.type
            is_vector = isinstance(type, ir.RankedTensorType) and type.rank <= 1
            is_static = is_vector and type.has_static_shape
            return is_alone and (is_static or isinstance(type, ir.IndexType | ir.IntegerType))
        return bool(value.context.is_registered_operation(_dim_op_for(value)))

    def build(self, extent: Extent) -> ir.Value:
        if extent.constant is not None:
            return self._constant(ir.IndexType.get(self._op.context), extent.constant)
        known = self._look_up(extent)
        if known is not None and native.value_dominates(known, self._op):
            return known
        part = only_atom(extent)
        if part is None or part.kind == "wrap":
            value = self._build_sum(unwrapped(extent, 64))
        else:
            value = self._build_atom(part)
        self._register(extent, value)
        return value

    def _build_sum(self, extent: Extent) -> ir.Value:
        *others, (monomial, number) = terms_of(extent)
        if others and number < 0 and monomial:
            return self._join(arith.subi, polynomial(dict(others)), polynomial({monomial: -number}))
        if others:
            return self._join(arith.addi, polynomial(dict(others)), polynomial({monomial: number}))
        if number != 1:
            return self._join(arith.muli, polynomial({monomial: 1}), polynomial({(): number}))
        return self._join(
            arith.muli, polynomial({monomial[:-1]: 1}), polynomial({monomial[-1:]: 1})
        )

    def _build_atom(self, part: Atom) -> ir.Value:
        if part.kind == "broadcast":
            return self._join(_unless_one, broadcast(part.operands[:-1]), part.operands[-1])
        if not part.source:
            return self._join(arith.minsi if part.kind == "min" else arith.maxsi, *part.operands)
        value: Any = self._tracker.value(part.source.number)
        with self._after([value]):
            return read(value, part.source)

    def _join(self, build: Callable[..., ir.Value], *extents: Extent) -> ir.Value:
        values = {one: self.build(wrapped(one, 64)) for one in extents if one.constant is None}
        with self._after(list(values.values())):
            return build(
                *(values[one] if one in values else _constant(one.constant) for one in extents)
            )

    def _constant(self, type: ir.Type, number: int) -> ir.Value:
        point = ir.InsertionPoint(self._op)
        self._watch(point)
        return arith.constant(type, number, loc=self._op.location, ip=point)

    def _after(self, values: list[ir.Value]) -> AbstractContextManager[None]:
        last = values[0]
        for value in values[1:]:
            last = value if _precedes(last, value) else last
        owner = last.owner
        if isinstance(owner, ir.Block):
            return self._inserting(ir.InsertionPoint.at_block_begin(owner))
        return self._inserting(ir.InsertionPoint.after(owner))

    @contextmanager
    def _inserting(self, point: ir.InsertionPoint) -> Iterator[None]:
        self._watch(point)
        with self._op.context, self._op.location, point:
            yield


@memoized
def _has_buildable_form(extent: Extent) -> bool:
    return all(
        part.kind in _BUILDABLE
        and part.bits in (0, 64)
        and (part.kind == "wrap" or all(wrapped(one, 64) is one for one in part.operands))
        for part in all_atoms(extent)
    )


def _precedes(first: ir.Value, second: ir.Value) -> bool:
    owner = second.owner
    return native.value_dominates(
        first, owner.operations[0] if isinstance(owner, ir.Block) else owner
    )


def _constant(number: int | None) -> ir.Value:
    return arith.constant(ir.IndexType.get(), number)


def _unless_one(lhs: ir.Value, rhs: ir.Value) -> ir.Value:
    return arith.select(arith.cmpi(arith.CmpIPredicate.eq, lhs, _constant(1)), rhs, lhs)


def _dim_op_for(value: ir.Value) -> str:
    return "memref.dim" if isinstance(value.type, ir.MemRefType) else "tensor.dim"


def read(value: ir.Value, source: Source) -> ir.Value:
    """Builds the `index` that `source` stands for, from the source's SSA value."""
    index = ir.IndexType.get()
    if not source.is_element:
        axis = _constant(source.position or 0)
        return ir.Operation.create(_dim_op_for(value), [index], [value, axis]).result
    if source.position is not None:
        value = tensor.extract(value, [_constant(source.position)] * value.type.rank)
    return value if value.type == index else arith.index_cast(index, value)
