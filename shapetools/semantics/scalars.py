"""Turns a formula into the scalar function of an op, and holds the formulas that dialects share.

An integer formula is given the operands' type and then the operands, as signed or as unsigned
numbers. It computes in the integers: wrapping and the overflow flags are applied here. A float
formula is given MPFR's arithmetic for the result's type, and then the operands.
"""

import operator
from collections.abc import Callable

from shapetools.semantics.accuracy import floating
from shapetools.semantics.floats import FloatType, is_finite, is_negative
from shapetools.semantics.ops import Factory, Function, Op, strict
from shapetools.semantics.types import IntegerType, Type
from shapetools.semantics.values import (
    POISON,
    UNKNOWN,
    Inexact,
    NoSemantics,
    Special,
    Trap,
    Undecided,
    Value,
)

Formula = Callable[..., Value]


def integer(formula: Formula, *, unsigned: bool = False) -> Factory:
    def factory(op: Op) -> Function:
        type, result_type = op.operand_types[0], op.type
        flags, wrap, modulus = _overflow_flags(op), result_type.wrap, type.modulus

        def plain(*operands: int) -> Value:
            if unsigned:
                operands = tuple([one % modulus for one in operands])
            result = formula(type, *operands)
            return result if result is POISON else wrap(result)

        def flagged(*operands: int) -> Value:
            result = plain(*operands)
            if result is POISON:
                return POISON
            if "nsw" in flags and formula(type, *operands) != result_type.signed(result):
                return POISON
            naturals = map(type.unsigned, operands)
            if "nuw" in flags and formula(type, *naturals) != result_type.unsigned(result):
                return POISON
            return result

        return flagged if flags else plain

    return factory


def _overflow_flags(op: Op) -> frozenset[str]:
    flags = op.get("overflowFlags", 0)
    if isinstance(flags, int):  # The llvm dialect keeps them as bits.
        return frozenset(name for bit, name in ((1, "nsw"), (2, "nuw")) if flags & bit)
    return op.flags("overflowFlags")


def of_operands(function: Formula) -> Formula:
    return lambda type, *operands: function(*operands)


def division(formula: Formula, *, unsigned: bool = False) -> Factory:
    """It is not strict, since a poison divisor may be zero."""

    def factory(op: Op) -> Function:
        type, is_exact = op.type, op.get("isExact", False)
        divide = strict(integer(of_operands(formula), unsigned=unsigned)(op))
        view = type.unsigned if unsigned else type.signed

        def apply(lhs: Value, rhs: Value) -> Value:
            if rhs is POISON or rhs == 0:
                raise Trap
            if isinstance(rhs, Special):
                raise Undecided
            if not unsigned and rhs == -1 and (lhs == type.least or isinstance(lhs, Special)):
                # The docs define this remainder, but the machine instruction traps.
                if lhs == type.least and formula is not remainder:
                    raise Trap
                if not op.machine.is_target:
                    raise Undecided
            if is_exact and not isinstance(lhs, Special) and view(lhs) % view(rhs):
                return POISON
            return divide(lhs, rhs)

        return apply

    return factory


def ceil_divide(lhs: int, rhs: int) -> int:
    return -(-lhs // rhs)


def divide(lhs: int, rhs: int) -> int:
    """Rounds towards zero."""
    return lhs // rhs if (lhs < 0) == (rhs < 0) else ceil_divide(lhs, rhs)


def remainder(lhs: int, rhs: int) -> int:
    return lhs - rhs * divide(lhs, rhs)


def shift(function: Formula, *, unsigned: bool = False) -> Factory:
    def factory(op: Op) -> Function:
        is_exact = op.get("isExact", False)

        def formula(type: IntegerType, number: int, by: int) -> Value:
            by = type.unsigned(by)
            if by >= type.width or (is_exact and number % (1 << by)):
                return POISON
            return function(number, by)

        return integer(formula, unsigned=unsigned)(op)

    return factory


def integer_comparison(predicate: str) -> Factory:
    """`predicate` is a name such as "eq" or "ult"."""
    compare = getattr(operator, predicate[-2:])
    return integer(of_operands(compare), unsigned=predicate.startswith("u"))


def exactly_rounded(formula: Formula) -> Factory:
    def factory(op: Op) -> Function:
        held, arithmetic = op.type.held, op.type.arithmetic
        return floating(op, lambda *operands: held(formula(arithmetic, *operands)))

    return factory


def approximate(formula: Formula) -> Factory:
    def factory(op: Op) -> Function:
        held, arithmetic = op.type.held, op.type.arithmetic
        return floating(
            op, lambda *operands: held(formula(arithmetic, *operands)), is_approximate=True
        )

    return factory


def mpfr(name: str) -> Formula:
    return lambda arithmetic, *operands: getattr(arithmetic, name)(*operands)


def extremum(pick: Formula, *, skips_nan: bool) -> Factory:
    def factory(op: Op) -> Function:
        def function(lhs: float, rhs: float) -> Value:
            if lhs != lhs or rhs != rhs:
                return lhs if (lhs == lhs) == skips_nan else rhs
            are_both_zeros = lhs == rhs == 0 and is_negative(lhs) != is_negative(rhs)
            if are_both_zeros and skips_nan and not op.machine.is_target:
                return Inexact(lhs, -0.0, 0.0)
            return pick(lhs, rhs, key=lambda x: (x, not is_negative(x)))

        return floating(op, function)

    return factory


FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split()  # noqa: SIM905


def float_comparison(predicate: str) -> Factory:
    def compare(lhs: float, rhs: float) -> int:
        if predicate in ("false", "true"):
            return -(predicate == "true")
        if lhs != lhs or rhs != rhs:
            return -(predicate[0] == "u")
        if predicate in ("ord", "uno"):
            return -(predicate == "ord")
        return -int(getattr(operator, predicate[1:])(lhs, rhs))

    def factory(op: Op) -> Function:
        function = floating(op, compare)
        return lambda lhs, rhs: UNKNOWN if _may_or_may_not_meet(lhs, rhs) else function(lhs, rhs)

    return factory


def _may_or_may_not_meet(lhs: Value, rhs: Value) -> bool:
    """The ends of the intervals would not show that."""
    if not isinstance(lhs, Inexact) and not isinstance(rhs, Inexact):
        return False
    lows = [one.low if isinstance(one, Inexact) else one for one in (lhs, rhs)]
    highs = [one.high if isinstance(one, Inexact) else one for one in (lhs, rhs)]
    return lows != highs and bool(lows[0] <= highs[1] and lows[1] <= highs[0])


def float_to_integer(*, unsigned: bool) -> Factory:
    def factory(op: Op) -> Function:
        type = op.type
        view = type.unsigned if unsigned else type.signed

        def truncate(number: float) -> Value:
            if not is_finite(number):
                return POISON
            whole = divide(*map(int, number.as_integer_ratio()))
            return type.wrap(whole) if view(whole) == whole else POISON

        return floating(op, truncate)

    return factory


def integer_to_float(*, unsigned: bool) -> Factory:
    def factory(op: Op) -> Function:
        source, rounded = op.operand_types[0], op.type.round
        view = source.unsigned if unsigned else source.signed
        return lambda number: rounded(view(number))

    return factory


def reinterpret(number: Value, source: Type, target: Type) -> Value:
    """The value of another type that has the same bits."""
    if isinstance(number, Special) or source is target:
        return number
    bits = source.to_bits(number)
    return bits if isinstance(bits, Special) else target.from_bits(bits)


def repack(numbers: list[Value], source: Type, target: Type) -> list[Value]:
    """The same bits, least significant first, as elements of another width."""
    if not all(isinstance(one, IntegerType | FloatType) for one in (source, target)):
        raise NoSemantics(next(one.name for one in (source, target) if not hasattr(one, "width")))
    parts = [one if isinstance(one, Special) else source.to_bits(one) for one in numbers]
    results = []
    for start in range(0, len(parts) * source.width, target.width):
        first, last = start // source.width, (start + target.width - 1) // source.width
        needed = parts[first : last + 1]
        if any(isinstance(one, Special) for one in needed):
            results.append(POISON if POISON in needed else UNKNOWN)
        else:
            whole = sum(one << at * source.width for at, one in enumerate(needed))
            results.append(target.from_bits(whole >> start - first * source.width))
    return results


# In the order of arith's AtomicRMWKind, which memref, affine and others use.
REDUCTIONS = (  # noqa: SIM905
    "addf addi andi assign maximumf maxnumf maxsi maxui minimumf minnumf minsi minui mulf muli ori"
    " xori"
).split()


def combiner(op: Op, kind: int, type: Type) -> Function:
    """The function that an `AtomicRMWKind` stands for."""
    name = REDUCTIONS[kind]
    if name == "assign":
        return lambda old, new: new
    return op.scalar(f"arith.{name}", [type, type], type, is_unordered=True)
