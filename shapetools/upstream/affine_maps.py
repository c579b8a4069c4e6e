"""Reads an op's maps as upstream would compose them with the `affine.apply` ops that they use."""

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from mlir import ir

from shapetools.upstream.queries import integer, producer

_MAPS = ("map", "lowerBoundMap", "upperBoundMap", "lowerBoundsMap", "upperBoundsMap")
_QUOTIENTS = ir.AffineFloorDivExpr, ir.AffineCeilDivExpr
Summary = TypeVar("Summary")


def maps_of(op: Any) -> list[ir.AffineMap]:
    if op.operation.name != "affine.if":
        return [op.attributes[name].value for name in _MAPS if name in op.attributes]
    # The bindings cannot take the set out of its attribute.
    inputs, _, constraints = (
        str(op.attributes["condition"]).removeprefix("affine_set").partition(":")
    )
    results = constraints.replace(" >= 0", "").replace(" == 0", "")
    return [ir.Attribute.parse(f"affine_map{inputs} -> {results}").value]


class Counter(NamedTuple):
    """The bounds of an `affine.for`. A bound that is not written as a constant is None."""

    lower: int | None
    upper: int | None
    step: int


def counter_of(value: ir.Value) -> Counter | None:
    """The bounds of `value`, if it is the induction variable of an `affine.for`."""
    block = value.owner
    if not isinstance(block, ir.Block) or block.owner.operation.name != "affine.for":
        return None
    if value != block.arguments[0]:
        return None
    lower, upper = (
        getattr(map.results[0], "value", None) if len(map.results) == 1 else None
        for map in maps_of(block.owner)
    )
    return Counter(lower, upper, block.owner.attributes["step"].value)


class _Composition(Generic[Summary]):
    """Sums up each composed expression. A subclass looks for one fault on the way."""

    def __init__(self, op: Any) -> None:
        self.is_faulty = False
        self._values: dict[ir.Value, Summary | int] = {}
        operands = [value for value in op.operands if isinstance(value.type, ir.IndexType)]
        if op.operation.name.endswith("store"):
            operands = list(op.operands)[2:]
        self.results: list[list[Summary | int]] = []
        """For each map, each result: a number if it is constant."""
        for map in maps_of(op):
            own, operands = operands[: map.n_inputs], operands[map.n_inputs :]
            self.results.append([self._read(one, map.n_dims, own) for one in map.results])

    def _constant(self, number: int) -> Summary:
        raise NotImplementedError

    def _input(self, value: ir.Value) -> Summary:
        raise NotImplementedError

    def _combined(self, kind: type, lhs: Summary, rhs: Summary) -> Summary:
        raise NotImplementedError

    def _read(self, expression: Any, dims: int, operands: Sequence[Any]) -> Summary | int:
        if isinstance(expression, ir.AffineConstantExpr):
            return int(expression.value)
        if isinstance(expression, ir.AffineDimExpr):
            return self._value(operands[expression.position])
        if isinstance(expression, ir.AffineSymbolExpr):
            return self._value(operands[dims + expression.position])
        lhs, rhs = (self._read(side, dims, operands) for side in (expression.lhs, expression.rhs))
        if (number := _folded(type(expression), lhs, rhs)) is not None:
            return number
        left = self._constant(lhs) if isinstance(lhs, int) else lhs
        right = self._constant(rhs) if isinstance(rhs, int) else rhs
        return self._combined(type(expression), left, right)

    def _value(self, value: ir.Value) -> Summary | int:
        # Iterative, since a chain of ops can be longer than Python's stack is deep.
        pending = [value]
        while pending:
            last = pending[-1]
            if last in self._values:
                pending.pop()
            elif (apply := producer(last, "affine.apply")) is None:
                number = integer(last)
                self._values[last] = self._input(last) if number is None else number
            elif unread := [operand for operand in apply.operands if operand not in self._values]:
                pending += unread
            else:
                map = apply.map.value
                self._values[last] = self._read(map.results[0], map.n_dims, list(apply.operands))
        return self._values[value]


def _folded(kind: type, lhs: object, rhs: object) -> int | None:
    if not (isinstance(lhs, int) and isinstance(rhs, int)):
        return None
    if kind is ir.AffineAddExpr:
        return lhs + rhs
    if kind is ir.AffineMulExpr:
        return lhs * rhs
    if rhs <= 0:
        return None
    if kind is ir.AffineModExpr:
        return lhs % rhs
    return lhs // rhs if kind is ir.AffineFloorDivExpr else -(-lhs // rhs)


class _Sum(NamedTuple):
    constant: int = 0
    is_constant: bool = False
    has_quotient: bool = False
    """One of its terms is a `floordiv`."""
    has_multiple: bool = False
    """One of its terms is a multiple of a `floordiv`."""

    @property
    def looks_negated(self) -> bool:
        return self.has_multiple and self.constant == -1


class Sums(_Composition[_Sum]):
    """Looks for a sum with a term `(x floordiv q) * q - 1`."""

    def _constant(self, number: int) -> _Sum:
        return _Sum(number, is_constant=True)

    def _input(self, value: ir.Value) -> _Sum:
        return _Sum()

    def _combined(self, kind: type, lhs: _Sum, rhs: _Sum) -> _Sum:
        has_quotient = lhs.has_quotient or rhs.has_quotient
        has_multiple = lhs.has_multiple or rhs.has_multiple
        if kind is ir.AffineAddExpr:
            self.is_faulty |= lhs.looks_negated and not rhs.is_constant
            self.is_faulty |= rhs.looks_negated and not lhs.is_constant
            return _Sum(lhs.constant + rhs.constant, False, has_quotient, has_multiple)
        if kind is ir.AffineMulExpr:
            constant = lhs.constant * rhs.constant
            return _Sum(constant, False, has_quotient, has_quotient or has_multiple)
        return _Sum(has_quotient=kind is ir.AffineFloorDivExpr)


class _Range(NamedTuple):
    number: int | None = None
    counts: bool = False
    """It depends on an induction variable that has a constant bound."""
    is_shifted: bool = False
    """It counts, and the least value that upstream finds for it may not be 0."""
    has_quotient: bool = False
    """It has a term that is the `floordiv` of a shifted value."""
    has_remainder: bool = False
    """It has the remainder of a shifted value."""


class Ranges(_Composition[_Range]):
    """Looks for a remainder whose least value upstream may misjudge, and then rely on."""

    def __init__(self, op: Any) -> None:
        super().__init__(op)
        if op.operation.name == "affine.for":  # Of several bounds, it drops the redundant ones.
            bounds = [one for map in self.results if len(map) > 1 for one in map]
            self.is_faulty |= any(not isinstance(one, int) and one.has_remainder for one in bounds)

    def _constant(self, number: int) -> _Range:
        return _Range(number)

    def _input(self, value: ir.Value) -> _Range:
        counter = counter_of(value)
        if counter is None or counter.lower is counter.upper is None:
            return _Range()
        return _Range(None, True, counter.lower not in (0, None))

    def _combined(self, kind: type, lhs: _Range, rhs: _Range) -> _Range:
        counts, is_shifted, has_quotient, has_remainder = (
            bool(first or second) for first, second in zip(lhs[1:], rhs[1:], strict=True)
        )
        number = rhs.number or lhs.number or 0
        if kind is ir.AffineAddExpr:
            is_shifted |= counts and number != 0
        elif kind is ir.AffineMulExpr:
            is_shifted |= counts and number < 0
            has_remainder |= has_quotient and number < 0  # As in `x - (x floordiv q) * q`.
        else:
            self.is_faulty |= lhs.has_remainder and rhs.number is not None
            has_quotient = is_shifted and kind is ir.AffineFloorDivExpr
            has_remainder |= is_shifted and kind is ir.AffineModExpr
        return _Range(None, counts, is_shifted, has_quotient, has_remainder)


class Counters(_Composition[None]):
    """Looks for an induction variable that has constant bounds, but no last value."""

    def __init__(self, op: Any) -> None:
        self.has_zero_step = False
        super().__init__(op)

    def _constant(self, number: int) -> None:
        pass

    def _input(self, value: ir.Value) -> None:
        counter = counter_of(value)
        if counter and counter.lower is not None and counter.upper is not None:
            self.has_zero_step |= counter.step == 0
            self.is_faulty |= counter.lower >= counter.upper

    def _combined(self, kind: type, lhs: None, rhs: None) -> None:
        pass


class _Dividend(NamedTuple):
    inputs: frozenset[ir.Value] = frozenset()
    divided: frozenset[tuple[type, ir.Value]] = frozenset()
    """Each input that is in the dividend of a quotient, with the kind of that quotient."""


class Quotients(_Composition[_Dividend]):
    """Looks for a division by a symbol that an inner quotient of the same kind has divided."""

    def _constant(self, number: int) -> _Dividend:
        return _Dividend()

    def _input(self, value: ir.Value) -> _Dividend:
        return _Dividend(frozenset([value]))

    def _combined(self, kind: type, lhs: _Dividend, rhs: _Dividend) -> _Dividend:
        divided = lhs.divided | rhs.divided
        if kind in _QUOTIENTS:
            self.is_faulty |= any((kind, value) in lhs.divided for value in rhs.inputs)
            divided |= {(kind, value) for value in lhs.inputs}
        return _Dividend(lhs.inputs | rhs.inputs, divided)


class _Remainders(NamedTuple):
    inputs: frozenset[ir.Value] = frozenset()
    moduli: frozenset[ir.Value] = frozenset()


class Remainders(_Composition[_Remainders]):
    """Looks for a division by a symbol that is a modulus in the dividend."""

    def _constant(self, number: int) -> _Remainders:
        return _Remainders()

    def _input(self, value: ir.Value) -> _Remainders:
        return _Remainders(frozenset([value]))

    def _combined(self, kind: type, lhs: _Remainders, rhs: _Remainders) -> _Remainders:
        self.is_faulty |= kind in _QUOTIENTS and not lhs.moduli.isdisjoint(rhs.inputs)
        own = rhs.inputs if kind is ir.AffineModExpr else frozenset()
        return _Remainders(lhs.inputs | rhs.inputs, lhs.moduli | rhs.moduli | own)


class _Terms(NamedTuple):
    inputs: frozenset[ir.Value] = frozenset()
    pairs: frozenset[tuple[frozenset[ir.Value], type]] = frozenset()
    """Each term that combines two inputs, with its kind."""


class Terms(_Composition[_Terms]):
    """Looks for a sum of two terms that combine the same dimension and symbol in two ways."""

    def _constant(self, number: int) -> _Terms:
        return _Terms()

    def _input(self, value: ir.Value) -> _Terms:
        return _Terms(frozenset([value]))

    def _combined(self, kind: type, lhs: _Terms, rhs: _Terms) -> _Terms:
        inputs, pairs = lhs.inputs | rhs.inputs, lhs.pairs | rhs.pairs
        if kind is not ir.AffineAddExpr and lhs.inputs and rhs.inputs:
            is_pair = len(inputs) == 2 and not all(map(_is_top_level, inputs))
            is_simple = len(lhs.inputs) == len(rhs.inputs) == 1
            return _Terms(inputs, frozenset([(inputs, kind)] if is_pair and is_simple else []))
        self.is_faulty |= len({pair for pair, _ in pairs}) < len(pairs)
        return _Terms(inputs, pairs)


def _is_top_level(value: ir.Value) -> bool:
    """Upstream turns such a value into a symbol."""
    owner = value.owner
    parent = owner.owner.operation if isinstance(owner, ir.Block) else owner.operation.parent
    return parent is not None and parent.name == "func.func"
