"""The float ops of arith and math. An op that is not exactly rounded is an unknown function."""

import functools
from collections.abc import Callable

from shapetools.prove import terms
from shapetools.prove.encodings import Run, elementwise
from shapetools.prove.terms import FALSE, TRUE, Term, applied, choose, converted, equal, some, term
from shapetools.prove.values import Number, from_bits, sort_of
from shapetools.semantics.accuracy import fastmath_of
from shapetools.semantics.floats import FloatType
from shapetools.semantics.ops import Op
from shapetools.semantics.scalars import FLOAT_PREDICATES
from shapetools.semantics.types import Type

_ROUNDINGS = "RNE", "RTN", "RTP", "RTZ", "RNA"
_INEXACT_FLAGS = {"reassoc", "arcp", "contract", "afn"}
_APPROXIMATE = (
    "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 log log10 log1p"
    " log2 powf rsqrt sin sinh tan tanh"
)


def holds(predicate: str, *operands: Term) -> Term:
    return applied(f"fp.{predicate}", "bool", *operands)


def computed(function: str, *operands: Term) -> Term:
    return applied(f"fp.{function}", operands[0].sort, *operands)


def rounded(number: Term, sort: terms.FloatSort, mode: str = "RNE") -> Term:
    if number.sort == sort:
        return number
    return applied(f"(_ to_fp {sort.exponent} {sort.precision}) {mode}", sort, number)


def is_finite(number: Term) -> Term:
    return ~holds("isNaN", number) & ~holds("isInfinite", number)


def with_sign(number: Term, is_negative: Term) -> Term:
    size = computed("abs", number)
    return choose(is_negative, computed("neg", size), size)


def approximation(op: Op) -> str:
    """The name of the unknown function that an op may be, or ""."""
    stem, flags = op.name.partition(".")[2], sorted(fastmath_of(op) & _INEXACT_FLAGS)
    may_be_inexact = flags and stem in ("addf", "subf", "mulf", "divf", "sqrt", "fma")
    return "_".join([stem, op.type.name, *flags]) if may_be_inexact or _is_approximate(op) else ""


def _is_approximate(op: Op) -> bool:
    return op.name.removeprefix("math.") in _APPROXIMATE.split()


def _open_choice(run: Run, op: Op, numbers: list[Term]) -> Term:
    """The original program makes the choice that the rewritten one makes on these operands."""
    return terms.flag(run.world.name("choice", (op.name, *numbers)))


def _floating(formula: Callable[..., Term] | None, run: Run, op: Op, *operands: Number) -> Number:
    numbers, flags, world = [one.term for one in operands], fastmath_of(op), run.world
    name = approximation(op)
    # The original may be exact, or as inexact as the rewritten program is: either is allowed.
    if formula is None or (name and (run.is_target or name in world.approximated)):
        world.approximated.add(name)
        result = world.any_number(name, op.type, tuple(numbers))
    else:
        result = formula(run, op, *numbers)
    poison, either_zero = some(one.poison for one in operands), FALSE
    floats = [one for one in (*numbers, result) if one.sort != "int"]
    for flag, test in (("nnan", "isNaN"), ("ninf", "isInfinite")):
        poison |= some(holds(test, one) for one in floats) if flag in flags else FALSE
    if result.sort != "int":
        if op.name.endswith("numf"):
            either_zero = terms.every(holds("isZero", one) for one in numbers) & ~equal(*numbers)
        either_zero |= terms.truth("nsz" in flags)
        is_flipped = either_zero & holds("isZero", result)
        if is_flipped is not FALSE:
            is_flipped &= _open_choice(run, op, numbers)
            result = choose(is_flipped, computed("neg", result), result)
    return Number(result, poison, either_zero=either_zero)


def floating(*names: str) -> Callable[[Callable[..., Term]], None]:
    def register(formula: Callable[..., Term]) -> None:
        elementwise(*names)(functools.partial(_floating, formula))

    return register


_FUNCTIONS = {
    **{f"arith.{name}f": f"{name} RNE" for name in ("add", "sub", "mul", "div")},
    "arith.negf": "neg",
    "math.absf": "abs",
    "math.fma": "fma RNE",
    "math.sqrt": "sqrt RNE",
    **{
        f"math.{name}": f"roundToIntegral {mode}"
        for name, mode in zip(
            ("roundeven", "floor", "ceil", "trunc", "round"), _ROUNDINGS, strict=True
        )
    },
}
_TESTS = {"math.isnan": "isNaN", "math.isinf": "isInfinite", "math.isnormal": "isNormal"}
floating(*_FUNCTIONS)(lambda run, op, *numbers: computed(_FUNCTIONS[op.name], *numbers))
floating(*_TESTS)(lambda run, op, number: choose(holds(_TESTS[op.name], number), -1, 0))
floating("math.isfinite")(lambda run, op, number: choose(is_finite(number), -1, 0))
elementwise(*(f"math.{one}" for one in _APPROXIMATE.split()))(functools.partial(_floating, None))


@floating("arith.remf")
def truncated_remainder(run: Run, op: Op, lhs: Term, rhs: Term) -> Term:
    divisor = computed("abs", rhs)
    nearest = computed("rem", computed("abs", lhs), divisor)
    is_below = holds("isNegative", nearest) & ~holds("isZero", nearest)
    size = choose(is_below, computed("add RNE", nearest, divisor), nearest)
    return with_sign(size, holds("isNegative", lhs))


@floating("math.copysign")
def copysign(run: Run, op: Op, number: Term, sign: Term) -> Term:
    is_negative = holds("isNegative", sign)
    return with_sign(number, choose(holds("isNaN", sign), _own_flag(run, sign), is_negative))


def _own_flag(run: Run, number: Term) -> Term:
    """The bits of a NaN are not kept, so they may differ between the two programs."""
    return terms.flag(run.world.name("sign", (run.is_target, number)))


@floating("arith.maximumf", "arith.minimumf", "arith.maxnumf", "arith.minnumf")
def extremum(run: Run, op: Op, lhs: Term, rhs: Term) -> Term:
    is_less = holds("lt", lhs, rhs) | (holds("eq", lhs, rhs) & holds("isNegative", lhs))
    ordered = choose(is_less, *((rhs, lhs) if "max" in op.name else (lhs, rhs)))
    if op.name.endswith("numf"):
        return choose(holds("isNaN", lhs), rhs, choose(holds("isNaN", rhs), lhs, ordered))
    return choose(holds("isNaN", lhs), lhs, choose(holds("isNaN", rhs), rhs, ordered))


@floating("arith.cmpf")
def compare(run: Run, op: Op, lhs: Term, rhs: Term) -> Term:
    name, is_unordered = (
        FLOAT_PREDICATES[op["predicate"]],
        holds("isNaN", lhs) | holds("isNaN", rhs),
    )
    plain = {"false": FALSE, "true": TRUE, "ord": ~is_unordered, "uno": is_unordered}
    if name not in plain:
        relation = name[1:].replace("ge", "geq").replace("le", "leq")
        result = ~holds("eq", lhs, rhs) if relation == "ne" else holds(relation, lhs, rhs)
        plain[name] = choose(is_unordered, terms.truth(name[0] == "u"), result)
    return choose(plain[name], -1, 0)


@floating("arith.extf", "arith.truncf")
def convert(run: Run, op: Op, number: Term) -> Term:
    return rounded(number, sort_of(op.type), _ROUNDINGS[op.get("roundingmode", 0)])


@elementwise("arith.sitofp", "arith.uitofp")
def from_integer(run: Run, op: Op, number: Number) -> Number:
    whole = terms.wrap(number.term, op.operand_types[0].width, op.name == "arith.sitofp")
    return Number(converted("from integer", sort_of(op.type), whole), number.poison)


@elementwise("arith.fptosi", "arith.fptoui")
def to_integer(run: Run, op: Op, number: Number) -> Number:
    width, is_signed, sort = op.type.width, op.name == "arith.fptosi", sort_of(op.operand_types[0])
    whole = computed("roundToIntegral RTZ", number.term)
    limit = 1 << width - is_signed
    low, high = (converted("from integer", sort, term(one)) for one in (-limit * is_signed, limit))
    fits = is_finite(whole) & holds("geq", whole, low) & holds("lt", whole, high)
    return Number(converted("to integer", "int", number.term, width + 1), number.poison | ~fits)


@elementwise("arith.bitcast", "tensor.bitcast")
def bitcast(run: Run, op: Op, number: Number) -> Number:
    source = op.operand_types[0]
    if source is op.type:
        return number
    bits = _bits_of(run, number.term, source) if isinstance(source, FloatType) else number.term
    return Number(from_bits(bits, op.type), number.poison)


def _bits_of(run: Run, number: Term, type: Type) -> Term:
    """As hardware does, a NaN keeps its bits for as long as it is only moved."""
    if number.operator == "from bits":
        return number.operands[0]
    half = 1 << type.width - 1
    bits = terms.unknown(run.world.name("bits", (number,)), -half, half - 1)
    run.world.facts.append(equal(from_bits(bits, type), number))
    return bits
