"""Guards on the rules of affine."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mlir import ir

from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import HasConstantOperand, HasProducer, HasRepeatedOperand
from shapetools.upstream.queries import difference_overflows, integer, producer
from shapetools.upstream.sizes import MAY_HAVE_UNUSABLE_SIZE, has_unusable_size

_MAPS = ("map", "lowerBoundMap", "upperBoundMap", "lowerBoundsMap", "upperBoundsMap")


class _Sum(NamedTuple):
    """A summary of an affine expression, as a sum of terms."""

    constant: int = 0
    is_constant: bool = False
    has_quotient: bool = False
    """One of its terms is a `floordiv`."""
    has_multiple: bool = False
    """One of its terms is a multiple of a `floordiv`."""

    @property
    def looks_negated(self) -> bool:
        return self.has_multiple and self.constant == -1


class _Composition:
    """Reads maps as upstream would compose them with the `affine.apply` ops that they use."""

    def __init__(self) -> None:
        self.is_misread = False
        self._values: dict[ir.Value, _Sum] = {}

    def read(self, expression: Any, dims: Sequence[Any], symbols: Sequence[Any]) -> _Sum:
        if isinstance(expression, ir.AffineConstantExpr):
            return _Sum(expression.value, is_constant=True)
        if isinstance(expression, ir.AffineDimExpr):
            return self._value(dims[expression.position])
        if isinstance(expression, ir.AffineSymbolExpr):
            return self._value(symbols[expression.position])
        lhs, rhs = (self.read(side, dims, symbols) for side in (expression.lhs, expression.rhs))
        is_constant = lhs.is_constant and rhs.is_constant
        has_quotient = lhs.has_quotient or rhs.has_quotient
        has_multiple = lhs.has_multiple or rhs.has_multiple
        if isinstance(expression, ir.AffineAddExpr):
            self.is_misread |= lhs.looks_negated and not rhs.is_constant
            self.is_misread |= rhs.looks_negated and not lhs.is_constant
            return _Sum(lhs.constant + rhs.constant, is_constant, has_quotient, has_multiple)
        if isinstance(expression, ir.AffineMulExpr):
            constant = lhs.constant * rhs.constant
            return _Sum(constant, is_constant, has_quotient, has_quotient or has_multiple)
        if is_constant and rhs.constant > 0:
            quotient, rest = divmod(lhs.constant, rhs.constant)
            if isinstance(expression, ir.AffineModExpr):
                return _Sum(rest, is_constant=True)
            if isinstance(expression, ir.AffineCeilDivExpr) and rest > 0:
                quotient += 1
            return _Sum(quotient, is_constant=True)
        return _Sum(has_quotient=isinstance(expression, ir.AffineFloorDivExpr))

    def _value(self, value: ir.Value) -> _Sum:
        # Iterative, since a chain of ops can be longer than Python's stack is deep.
        pending = [value]
        while pending:
            last = pending[-1]
            apply = None if last in self._values else producer(last, "affine.apply")
            if apply is None:
                number = integer(last)
                self._values.setdefault(pending.pop(), _Sum(number or 0, number is not None))
            elif unread := [operand for operand in apply.operands if operand not in self._values]:
                pending += unread
            else:
                map, operands = apply.map.value, list(apply.operands)
                self._values[pending.pop()] = self.read(
                    map.results[0], operands[: map.n_dims], operands[map.n_dims :]
                )
        return self._values[value]


def _maps_of(op: Any) -> list[ir.AffineMap]:
    if op.operation.name != "affine.if":
        return [op.attributes[name].value for name in _MAPS if name in op.attributes]
    # The bindings cannot take the set out of its attribute.
    inputs, _, constraints = (
        str(op.attributes["condition"]).removeprefix("affine_set").partition(":")
    )
    results = constraints.replace(" >= 0", "").replace(" == 0", "")
    return [ir.Attribute.parse(f"affine_map{inputs} -> {results}").value]


def _expressions_of(op: Any) -> list[tuple[ir.AffineExpr, int, list[ir.Value]]]:
    """Each result of the op's maps, with its map's number of dimensions and operands."""
    operands = [value for value in op.operands if isinstance(value.type, ir.IndexType)]
    if op.operation.name.endswith("store"):
        operands = list(op.operands)[2:]
    found = []
    for map in _maps_of(op):
        own, operands = operands[: map.n_inputs], operands[map.n_inputs :]
        found += [(result, map.n_dims, own) for result in map.results]
    return found


@guard(
    *(f"SimplifyAffineOp<affine.{op}>" for op in ("apply", "load", "store", "min", "max")),
    *(f"SimplifyAffineOp<affine.{op}>" for op in ("prefetch", "vector_load", "vector_store")),
    *(f"fold<affine.{op}>" for op in ("for", "if", "parallel")),
    only_if=HasProducer("affine.apply") | HasConstantOperand() | HasRepeatedOperand,
)
def sum_is_taken_for_mod(op: Any) -> bool:
    """Rewrites `x + ((x floordiv q) * q - 1)` to `x mod q`."""
    composition = _Composition()
    for expression, dims, operands in _expressions_of(op):
        composition.read(expression, operands[:dims], operands[dims:])
    return composition.is_misread


@guard(
    "fold<affine.delinearize_index>",
    "fold<affine.linearize_index>",
    "CancelDelinearizeOfLinearizeDisjointExactTail<affine.delinearize_index>",
    "CancelLinearizeOfDelinearizePortion<affine.linearize_index>",
    "DropLinearizeLeadingZero<affine.linearize_index>",
    "DropLinearizeUnitComponentsIfDisjointOrZero<affine.linearize_index>",
    "DropUnitExtentBasis<affine.delinearize_index>",
    "SplitDelinearizeSpanningLastLinearizeArg<affine.delinearize_index>",
    only_if=MAY_HAVE_UNUSABLE_SIZE,
)
def basis_cannot_be_static(op: Any) -> bool:
    """Reads poison as an integer, or makes a size of -2^63 static, where it means dynamic."""
    return has_unusable_size(op)


def _constant_bound(map: ir.AffineMap, operands: list[ir.Value]) -> int | None:
    if len(map.results) != 1:
        return None
    bound = _Composition().read(map.results[0], operands[: map.n_dims], operands[map.n_dims :])
    return bound.constant if bound.is_constant else None


@guard("fold<affine.for>")
def affine_trip_count_overflows(op: Any) -> bool:
    """Miscounts the iterations of a loop for which `ub - lb` overflows 64 bits."""
    if not len(op.results):
        return False
    lower, upper = _maps_of(op)
    operands = list(op.operands)
    return difference_overflows(
        _constant_bound(lower, operands), _constant_bound(upper, operands[lower.n_inputs :])
    )
