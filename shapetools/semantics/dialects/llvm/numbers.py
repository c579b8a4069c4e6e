"""The elementwise instructions and intrinsics on integers and floats."""

import math
import operator
from collections.abc import Callable

from shapetools.semantics.accuracy import floating, hull
from shapetools.semantics.dialects import arith
from shapetools.semantics.dialects.math import FUNCTIONS, copysign, fpowi
from shapetools.semantics.floats import FloatType, is_finite, is_negative
from shapetools.semantics.ops import Factory, Function, Op, elementwise, semantics, strict
from shapetools.semantics.scalars import (
    Formula,
    approximate,
    division,
    exactly_rounded,
    integer,
    mpfr,
    of_operands,
    remainder,
    repack,
)
from shapetools.semantics.types import IntegerType, ShapedType, Type, element_of
from shapetools.semantics.values import (
    POISON,
    UNKNOWN,
    NoSemantics,
    Struct,
    Tensor,
    Value,
    defined_if,
    map_elements,
)

# The ops that mean the same as one of arith, or as one of math.
_AS_IN_ARITH = (
    "add:addi sub:subi mul:muli and:andi xor:xori shl:shli ashr:shrsi lshr:shrui sext:extsi"
    " trunc:trunci icmp:cmpi fcmp:cmpf fadd:addf fsub:subf fmul:mulf fdiv:divf frem:remf fneg:negf"
    " fptosi:fptosi fptoui:fptoui sitofp:sitofp intr.smax:maxsi intr.smin:minsi intr.umax:maxui"
    " intr.umin:minui intr.maxnum:maxnumf intr.minnum:minnumf intr.maximum:maximumf"
    " intr.minimum:minimumf"
)
_AS_IN_MATH = (
    "acos asin atan atan2 ceil cos cosh ctpop exp exp2 floor fma log log10 log2 round roundeven sin"
    " sinh sqrt tan tanh trunc"
)
# By the numbers of the enum. The others stand for a mode that is set while the program runs.
_ROUNDING_MODES = dict(
    enumerate(["toward_zero", "to_nearest_even", "upward", "downward", "to_nearest_away"])
)
_OPERATORS = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
_MAX_SCALING = 1 << 17
"""Times two to this power, a float of any type overflows."""


def _poison_if(flag: str, is_violated: Formula, factory: Factory) -> Factory:
    """`is_violated` is a formula of the operands' type and the operands."""

    def flagged(op: Op) -> Function:
        function, type = factory(op), op.operand_types[0]
        if not op[flag]:
            return function
        return lambda *operands: POISON if is_violated(type, *operands) else function(*operands)

    return flagged


def _saturating(function: Formula, *, unsigned: bool) -> Factory:
    def formula(type: IntegerType, lhs: int, rhs: int) -> Value:
        if function is operator.lshift and type.unsigned(rhs) >= type.width:
            return POISON
        least = 0 if unsigned else type.least
        return min(max(function(lhs, rhs), least), least + type.modulus - 1)

    return integer(formula, unsigned=unsigned)


def _reversed(unit: int) -> Factory:
    def formula(type: IntegerType, number: int) -> int:
        starts = range(0, type.width, unit)
        return sum((number >> at) % (1 << unit) << starts[-1] - at for at in starts)

    return integer(formula, unsigned=True)


def _funnel(shift: Callable[[int, int], int]) -> Factory:
    """`shift` gives, from the width and the amount, how far the joined operands move right."""
    return integer(
        lambda type, high, low, by: (
            (high << type.width | low) >> shift(type.width, by % type.width)
        ),
        unsigned=True,
    )


def _fmuladd(op: Op) -> Function:
    """The product may be rounded. The rewritten program rounds it, which shows a lost `fma`."""
    type, flags = op.type, op.get("fastmathFlags", "none")
    multiply, add = (
        op.scalar(name, [type, type], type, fastmath=flags) for name in ("arith.mulf", "arith.addf")
    )
    fused = FUNCTIONS["fma"](op)

    def apply(lhs: Value, rhs: Value, addend: Value) -> Value:
        separate = add(multiply(lhs, rhs), addend)
        return separate if op.machine.is_target else hull([fused(lhs, rhs, addend), separate])

    return apply


def _constrained_fptrunc(op: Op) -> Function:
    if (mode := _ROUNDING_MODES.get(op["roundingmode"])) is None:
        raise NoSemantics("a dynamic rounding mode")

    def truncate(number: float) -> Value:
        # The mode chooses nothing. It is a promise about the mode that is in force.
        defined_if(mode == "to_nearest_even")
        return op.type.round(number)

    return floating(op, truncate)


def _ldexp(arithmetic: Value, number: float, power: int) -> Value:
    scale = arithmetic.mul_2exp if power >= 0 else arithmetic.div_2exp
    return scale(arithmetic.plus(number), min(abs(power), _MAX_SCALING))


def _to_integer(rounding: str) -> Factory:
    """A result that does not fit is any integer, and not poison."""

    def factory(op: Op) -> Function:
        source = op.operand_types[0]
        if not isinstance(op.type, IntegerType):
            raise NoSemantics(f"{op.name} to {op.type.name}")
        rounded = op.scalar(f"math.{rounding}", [source], source)
        convert = op.scalar("arith.fptosi", [source], op.type)
        return lambda number: UNKNOWN if (whole := convert(rounded(number))) is POISON else whole

    return factory


def _is_fpclass(op: Op) -> Function:
    """The bits are for the two kinds of NaN, and then the classes from -inf to +inf."""
    type, classes = op.operand_types[0], op["bit"]

    def test(number: float) -> Value:
        if number != number:
            return {0: 0, 3: -1}.get(classes & 3, UNKNOWN)
        is_normal = type.arithmetic.abs(number) >= type.least_normal
        size = (number != 0) + is_normal + (not is_finite(number))
        return -(classes >> (5 - size if is_negative(number) else 6 + size) & 1)

    return floating(op, test)


def _three_way(lhs: int, rhs: int) -> int:
    return (lhs > rhs) - (lhs < rhs)


_STRICT: dict[str, Factory] = {
    **{pair.split(":")[0]: arith.STRICT[pair.split(":")[1]] for pair in _AS_IN_ARITH.split()},
    **{f"intr.{name}": FUNCTIONS[name] for name in _AS_IN_MATH.split()},
    "or": _poison_if("isDisjoint", lambda type, x, y: x & y, arith.STRICT["ori"]),
    "zext": _poison_if("nonNeg", lambda type, x: x < 0, arith.STRICT["extui"]),
    "uitofp": _poison_if("nonNeg", lambda type, x: x < 0, arith.STRICT["uitofp"]),
    "fpext": arith.convert_float,
    "fptrunc": arith.convert_float,
    "intr.abs": _poison_if("is_int_min_poison", lambda type, x: x == type.least, FUNCTIONS["absi"]),
    "intr.ctlz": _poison_if("is_zero_poison", lambda type, x: not x, FUNCTIONS["ctlz"]),
    "intr.cttz": _poison_if("is_zero_poison", lambda type, x: not x, FUNCTIONS["cttz"]),
    "intr.bitreverse": _reversed(1),
    "intr.bswap": _reversed(8),
    "intr.fshl": _funnel(lambda width, by: width - by),
    "intr.fshr": _funnel(lambda width, by: by),
    "intr.scmp": integer(of_operands(_three_way)),
    "intr.ucmp": integer(of_operands(_three_way), unsigned=True),
    **{
        f"intr.{sign}{name}.sat": _saturating(function, unsigned=sign == "u")
        for sign in "su"
        for name, function in (
            ("add", operator.add),
            ("sub", operator.sub),
            ("shl", operator.lshift),
        )
    },
    "intr.copysign": copysign,
    "intr.exp10": approximate(mpfr("exp10")),
    "intr.fabs": FUNCTIONS["absf"],
    "intr.fmuladd": _fmuladd,
    "intr.is.fpclass": _is_fpclass,
    "intr.ldexp": exactly_rounded(_ldexp),
    "intr.pow": FUNCTIONS["powf"],
    "intr.powi": fpowi,
    "intr.experimental.constrained.fptrunc": _constrained_fptrunc,
    **dict.fromkeys(["intr.rint", "intr.nearbyint"], FUNCTIONS["roundeven"]),
    **dict.fromkeys(["intr.lrint", "intr.llrint"], _to_integer("roundeven")),
    **dict.fromkeys(["intr.lround", "intr.llround"], _to_integer("round")),
}
_DIVISIONS: dict[str, Factory] = {
    "sdiv": arith.DIVISIONS["divsi"],
    "udiv": arith.DIVISIONS["divui"],
    "urem": arith.DIVISIONS["remui"],
    # Unlike arith's remainder, it is undefined where the quotient overflows.
    "srem": division(lambda lhs, rhs: remainder(lhs, rhs)),
}


def _require_numbers(*types: Type) -> None:
    for type in map(element_of, types):
        if not isinstance(type, IntegerType | FloatType) or not type.width:
            raise NoSemantics(type.name)


def _on_numbers(factory: Factory) -> Factory:
    def checked(op: Op) -> Function:
        _require_numbers(*op.operand_types, op.type)
        return factory(op)

    return checked


for _name, _factory in (_STRICT | _DIVISIONS).items():
    elementwise(f"llvm.{_name}", is_strict=_name in _STRICT)(_on_numbers(_factory))


def _require_pair(op: Op) -> None:
    """The verifier takes any result type."""
    fields = getattr(op.type, "fields", [])
    if len(fields) != 2 or fields[0] is not op.operand_types[0]:
        raise NoSemantics(f"{op.name} with a result of {op.type.name}")


@semantics(*(f"llvm.intr.{sign}{name}.with.overflow" for sign in "su" for name in _OPERATORS))
def with_overflow(op: Op, lhs: Value, rhs: Value) -> Struct:
    _require_pair(op)
    name, type = op.name.split(".")[2], element_of(op.operand_types[0])
    function, view = _OPERATORS[name[1:]], type.unsigned if name[0] == "u" else type.signed

    def overflows(x: int, y: int) -> int:
        exact = function(view(x), view(y))
        return -int(view(exact) != exact)

    wrapped = op.scalar(f"arith.{name[1:]}i", [type, type], type)
    return Struct([map_elements(one, lhs, rhs) for one in (wrapped, strict(overflows))])


@semantics("llvm.intr.sincos")
def sincos(op: Op, angle: Value) -> Struct:
    type, flags = element_of(op.operand_types[0]), op.get("fastmathFlags", "none")
    _require_numbers(type)
    _require_pair(op)
    functions = (op.scalar(name, [type], type, fastmath=flags) for name in ("math.sin", "math.cos"))
    return Struct([map_elements(one, angle) for one in functions])


@semantics("llvm.bitcast")
def bitcast(op: Op, operand: Value) -> Value:
    """As on a little-endian target."""
    (source,), target = op.operand_types, op.type
    if source is target:
        return operand
    _require_numbers(source, target)
    given = operand.elements if isinstance(source, ShapedType) else [operand]
    count = math.prod(getattr(target, "shape", ()))
    source, element = element_of(source), element_of(target)
    if len(given) * source.width != count * element.width:
        raise NoSemantics("an llvm.bitcast that changes the size")
    numbers = repack(given, source, element)
    return Tensor(target.shape, numbers) if isinstance(target, ShapedType) else numbers[0]
