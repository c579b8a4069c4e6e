"""The elementwise operators, and the activation functions."""

import operator as python
from collections.abc import Callable

from shapetools.semantics.accuracy import floating, widened
from shapetools.semantics.dialects.arith import choose
from shapetools.semantics.dialects.tosa.arithmetic import extremum, float_test
from shapetools.semantics.dialects.tosa.operators import (
    broadcast,
    clipped,
    computes_on,
    element_types,
    fitting,
    keeps_type,
    only_element,
    operator,
    supported_if,
    zero_point,
)
from shapetools.semantics.floats import FloatType, is_finite
from shapetools.semantics.ops import Function, Op, strict
from shapetools.semantics.scalars import approximate, divide
from shapetools.semantics.types import I32, IntegerType, Type
from shapetools.semantics.values import (
    MAX_EAGER,
    POISON,
    UNKNOWN,
    Inexact,
    Tensor,
    Value,
    defined_if,
)


def _amount(type: IntegerType, by: int) -> int:
    defined_if(0 <= by < type.width)
    return by


# Each takes the type, and then the operands.
_ON_INTEGERS: dict[str, Function] = {
    "add": lambda type, x, y: fitting(x + y, type),
    "sub": lambda type, x, y: fitting(x - y, type),
    "abs": lambda type, x: fitting(abs(x), type),
    **dict.fromkeys(["ceil", "floor"], lambda type, x: x),
    "clz": lambda type, x: type.wrap(type.width - type.unsigned(x).bit_length()),
    "logical_left_shift": lambda type, x, y: type.wrap(x << _amount(type, y)),
    "logical_right_shift": lambda type, x, y: type.wrap(type.unsigned(x) >> _amount(type, y)),
    **dict.fromkeys(["bitwise_and", "logical_and"], lambda type, x, y: x & y),
    **dict.fromkeys(["bitwise_or", "logical_or"], lambda type, x, y: x | y),
    **dict.fromkeys(["bitwise_xor", "logical_xor"], lambda type, x, y: x ^ y),
    **dict.fromkeys(["bitwise_not", "logical_not"], lambda type, x: type.wrap(~x)),
}


def _like(name: str) -> Callable[[Op, Type], Function]:
    return lambda op, type: op.scalar(name, element_types(op), type)


def _on_scalars(op: Op) -> Op:
    return Op(op.machine, op.name, element_types(op), [op.type.element])


def _reciprocal(op: Op, type: FloatType) -> Function:
    return strict(approximate(lambda f, x: f.div(1.0, x))(_on_scalars(op)))


def _sigmoid(op: Op, type: FloatType) -> Function:
    function = strict(approximate(lambda f, x: f.div(1, f.exp(f.minus(x)) + 1))(_on_scalars(op)))
    if op.machine.is_target:
        return function
    # A subnormal result may be flushed to zero, as it is when the exponential overflows.
    return lambda number: widened(function(number), type, 1, type.least_normal)


def _power(op: Op, type: FloatType) -> Function:
    """Outside the required domain only the element is unknown: models square negative numbers."""
    power = op.scalar("math.powf", [type, type], type)

    def apply(base: Value, exponent: Value) -> Value:
        x, y = (one.low if isinstance(one, Inexact) else one for one in (base, exponent))
        is_valid = is_finite(x) and is_finite(y) and (x > 0 or (x == 0 and y > 0))
        return power(base, exponent) if is_valid else UNKNOWN

    return strict(apply)


_ON_FLOATS: dict[str, Callable[[Op, Type], Function]] = {
    "add": _like("arith.addf"),
    "sub": _like("arith.subf"),
    "abs": _like("math.absf"),
    **{name: _like(f"math.{name}") for name in ("ceil", "floor", "cos", "sin", "tanh")},
    **{name: _like(f"math.{name}") for name in ("erf", "exp", "log", "rsqrt")},
    "reciprocal": _reciprocal,
    "sigmoid": _sigmoid,
    "pow": _power,
}


def _integer_type(op: Op) -> IntegerType:
    type: IntegerType = op.type.element
    computes_on(op, I32, type, *element_types(op))
    return type


@operator(*_ON_INTEGERS, *_ON_FLOATS)
def by_formula(op: Op, *tensors: Tensor) -> Tensor:
    name, type = op.name.removeprefix("tosa."), op.type.element
    keeps_type(op, *range(len(tensors)))
    computes_on(op, type)
    supported_if(op, name in (_ON_FLOATS if isinstance(type, FloatType) else _ON_INTEGERS))
    if isinstance(type, FloatType):
        return broadcast(_ON_FLOATS[name](op, type), *tensors)
    formula = _ON_INTEGERS[name]
    return broadcast(strict(lambda *numbers: formula(type, *numbers)), *tensors)


@operator("intdiv")
def intdiv(op: Op, lhs: Tensor, rhs: Tensor) -> Tensor:
    type = _integer_type(op)
    quotient = strict(lambda x, y: fitting(divide(x, y), type))

    def apply(x: Value, y: Value) -> Value:
        defined_if(y)
        defined_if(x is not POISON or y != -1)
        return quotient(x, y)

    # A large result is only sampled, but its lowering traps on any zero.
    defined_if(rhs.count > MAX_EAGER or all(rhs.elements))
    return broadcast(apply, lhs, rhs)


@operator("arithmetic_right_shift")
def arithmetic_right_shift(op: Op, lhs: Tensor, rhs: Tensor) -> Tensor:
    type = _integer_type(op)

    def apply(number: int, by: int) -> int:
        half = (1 << _amount(type, by)) // 2
        return type.wrap((type.signed(number) + (half if op["round"] else 0)) >> by)

    return broadcast(strict(apply), lhs, rhs)


@operator("mul")
def mul(op: Op, lhs: Tensor, rhs: Tensor, shift: Tensor) -> Tensor:
    (source, other, _), type, by = element_types(op), op.type.element, int(only_element(shift))
    computes_on(op, source, other, type)
    defined_if(by == 0 or (0 < by < 64 and isinstance(source, IntegerType) and source.width == 32))
    if isinstance(type, FloatType):
        return broadcast(op.scalar("arith.mulf", [source, other], type), lhs, rhs)
    if by == 0:
        return broadcast(strict(lambda x, y: type.wrap(x * y)), lhs, rhs)
    return broadcast(strict(lambda x, y: fitting(x * y + (1 << by - 1) >> by, type)), lhs, rhs)


@operator("negate")
def negate(op: Op, tensor: Tensor, input_zp: Tensor, output_zp: Tensor) -> Tensor:
    source, type = element_types(op)[0], op.type.element
    computes_on(op, *element_types(op), type)
    before, after = zero_point(input_zp, source), zero_point(output_zp, type)
    if isinstance(type, FloatType):
        return broadcast(op.scalar("arith.negf", [source], type), tensor)
    # The accumulator has 32 bits, so only a narrower type saturates.
    narrow = clipped if type.width < 32 else fitting
    return broadcast(strict(lambda number: narrow(before - number + after, type)), tensor)


@operator("maximum", "minimum")
def maximum_or_minimum(op: Op, lhs: Tensor, rhs: Tensor) -> Tensor:
    keeps_type(op, 0, 1)
    return broadcast(extremum(op, op.name[5:8], op.type.element), lhs, rhs)


@operator("clamp")
def clamp(op: Op, tensor: Tensor) -> Tensor:
    type = op.type.element
    keeps_type(op, 0)
    larger, smaller = extremum(op, "max", type), extremum(op, "min", type)
    low, high = op["min_val"], op["max_val"]
    if isinstance(type, IntegerType):
        low, high = type.wrap(low), type.wrap(high)
    defined_if(low <= high)
    return broadcast(lambda number: smaller(larger(number, low), high), tensor)


@operator("equal", "greater", "greater_equal")
def compare(op: Op, lhs: Tensor, rhs: Tensor) -> Tensor:
    type = element_types(op)[0]
    computes_on(op, *element_types(op))
    relation = {"tosa.equal": "eq", "tosa.greater": "gt", "tosa.greater_equal": "ge"}[op.name]
    if isinstance(type, FloatType):
        return broadcast(float_test(op, f"o{relation}", type), lhs, rhs)
    holds = getattr(python, relation)
    return broadcast(strict(lambda x, y: -int(holds(x, y))), lhs, rhs)


@operator("select")
def select(op: Op, condition: Tensor, if_true: Tensor, if_false: Tensor) -> Tensor:
    keeps_type(op, 1, 2)
    return broadcast(choose, condition, if_true, if_false)


def _nearest_integer(op: Op, type: IntegerType) -> Function:
    def apply(number: Value) -> Value:
        if number != number:
            return UNKNOWN
        if not is_finite(number):
            return type.greatest if number > 0 else type.least
        return clipped(int(round(number)), type)  # noqa: RUF046  # An `mpfr` rounds to an `mpz`.

    return strict(floating(_on_scalars(op), apply))


def _conversion(op: Op, source: Type, target: Type) -> Function:
    if isinstance(source, FloatType):
        if isinstance(target, FloatType):
            return op.scalar("arith.truncf", [source], target)
        if target.width > 1:
            return _nearest_integer(op, target)
        differs = float_test(op, "une", source)
        return lambda number: differs(number, 0.0)
    make = target.round if isinstance(target, FloatType) else target.wrap
    if 1 in (source.width, target.width):
        return strict(lambda number: make(int(number != 0)))
    return strict(make)


@operator("cast")
def cast(op: Op, tensor: Tensor) -> Tensor:
    source, target = element_types(op)[0], op.type.element
    if source is target:
        return tensor
    for type in (source, target):
        computes_on(op, type)
        supported_if(op, not type.name.startswith("!quant"))
    return broadcast(_conversion(op, source, target), tensor)
