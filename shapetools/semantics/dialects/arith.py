"""The arith dialect."""

import operator

from mlir import ir

from shapetools.semantics.accuracy import floating
from shapetools.semantics.floats import FloatType
from shapetools.semantics.ops import Factory, Function, Op, elementwise, semantics
from shapetools.semantics.scalars import (
    FLOAT_PREDICATES,
    ceil_divide,
    divide,
    division,
    exactly_rounded,
    extremum,
    float_comparison,
    float_to_integer,
    integer,
    integer_comparison,
    integer_to_float,
    mpfr,
    of_operands,
    reinterpret,
    remainder,
    shift,
)
from shapetools.semantics.values import (
    POISON,
    UNKNOWN,
    NoSemantics,
    Special,
    Tensor,
    Value,
    map_elements,
)

# In the order of the enums.
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
_ROUNDING_MODES = ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"]
_SCALE = FloatType("f8E8M0FNU")

STRICT: dict[str, Factory] = {
    "addi": integer(lambda type, x, y: x + y),
    "subi": integer(lambda type, x, y: x - y),
    "muli": integer(lambda type, x, y: x * y),
    "andi": integer(lambda type, x, y: x & y),
    "ori": integer(lambda type, x, y: x | y),
    "xori": integer(lambda type, x, y: x ^ y),
    "maxsi": integer(of_operands(max)),
    "minsi": integer(of_operands(min)),
    "maxui": integer(of_operands(max), unsigned=True),
    "minui": integer(of_operands(min), unsigned=True),
    "shli": shift(operator.lshift),
    "shrsi": shift(operator.rshift),
    "shrui": shift(operator.rshift, unsigned=True),
    **dict.fromkeys(
        ["extsi", "trunci", "index_cast"],
        integer(lambda type, x: type.signed(x) if type.is_unsigned else x),
    ),
    **dict.fromkeys(["extui", "index_castui"], integer(lambda type, x: x, unsigned=True)),
    "addf": exactly_rounded(mpfr("add")),
    "subf": exactly_rounded(mpfr("sub")),
    "mulf": exactly_rounded(mpfr("mul")),
    "divf": exactly_rounded(mpfr("div")),
    "remf": exactly_rounded(mpfr("fmod")),
    "negf": exactly_rounded(mpfr("minus")),
    "maximumf": extremum(max, skips_nan=False),
    "minimumf": extremum(min, skips_nan=False),
    "maxnumf": extremum(max, skips_nan=True),
    "minnumf": extremum(min, skips_nan=True),
    "fptosi": float_to_integer(unsigned=False),
    "fptoui": float_to_integer(unsigned=True),
    "sitofp": integer_to_float(unsigned=False),
    "uitofp": integer_to_float(unsigned=True),
    "cmpi": lambda op: integer_comparison(PREDICATES[op["predicate"]])(op),
    "cmpf": lambda op: float_comparison(FLOAT_PREDICATES[op["predicate"]])(op),
}
DIVISIONS: dict[str, Factory] = {
    "divsi": division(divide),
    "floordivsi": division(operator.floordiv),
    "ceildivsi": division(ceil_divide),
    "remsi": division(remainder),
    "divui": division(operator.floordiv, unsigned=True),
    "ceildivui": division(ceil_divide, unsigned=True),
    "remui": division(operator.mod, unsigned=True),
}
for _name, _factory in (STRICT | DIVISIONS).items():
    elementwise(f"arith.{_name}", is_strict=_name in STRICT)(_factory)


@semantics("arith.constant")
def constant(op: Op) -> Value:
    return op.constant("value", op.type)


@elementwise("arith.addui_extended")
def addui_extended(op: Op) -> Function:
    type = op.type

    def add(lhs: int, rhs: int) -> tuple[int, int]:
        total = type.unsigned(lhs) + type.unsigned(rhs)
        return type.wrap(total), -(total >> type.width)

    return add


@elementwise("arith.mulsi_extended", "arith.mului_extended")
def mul_extended(op: Op) -> Function:
    type = op.type
    view = type.unsigned if op.name == "arith.mului_extended" else type.signed

    def multiply(lhs: int, rhs: int) -> tuple[int, int]:
        product = view(lhs) * view(rhs)
        return type.wrap(product), type.wrap(product >> type.width)

    return multiply


@elementwise("arith.extf", "arith.truncf")
def convert_float(op: Op) -> Function:
    type, mode = op.type, _ROUNDING_MODES[op.get("roundingmode", 0)]
    return floating(op, lambda number: type.round(number, mode))


@elementwise("arith.scaling_extf", "arith.scaling_truncf")
def scale(op: Op) -> Function:
    source, scale_type = op.operand_types
    extends = op.name == "arith.scaling_extf"
    wide = op.type if extends else source
    name, flags = "arith.mulf" if extends else "arith.divf", op.get("fastmath", "none")

    def convert(old: FloatType, new: FloatType, **attributes: Value) -> Function:
        return op.scalar("arith.truncf", [old], new, **attributes)

    combine = op.scalar(name, [wide, wide], wide, fastmath=flags)
    narrow = convert(wide, op.type, roundingmode=op.get("roundingmode", 0), fastmath=flags)

    def apply(number: Value, factor: Value) -> Value:
        power = convert(scale_type, _SCALE)(factor)
        if power != factor:  # The docs do not say how a scale is rounded to a power of two.
            return UNKNOWN
        return narrow(combine(convert(source, wide)(number), convert(_SCALE, wide)(power)))

    return apply


@elementwise("arith.bitcast", "tensor.bitcast")
def bitcast(op: Op) -> Function:
    if op.source is not None and isinstance(op.source.result.type, ir.MemRefType):
        raise NoSemantics("an arith.bitcast of a memref")
    return lambda number: reinterpret(number, op.operand_types[0], op.type)


def choose(condition: Value, if_true: Value, if_false: Value) -> Value:
    if isinstance(condition, Special):
        return POISON if condition is POISON else UNKNOWN
    return if_true if condition else if_false


@semantics("arith.select")
def select(op: Op, condition: Value, if_true: Value, if_false: Value) -> Value:
    if isinstance(condition, Tensor):
        return map_elements(choose, condition, if_true, if_false)
    return choose(condition, if_true, if_false)
