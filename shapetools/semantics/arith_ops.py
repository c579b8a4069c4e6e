"""`arith`. Wrapping and rounding are left to `fit`."""

import math
import operator
import struct
from collections.abc import Callable, Sequence
from typing import Any

from mlir import ir

from shapetools.semantics.values import (
    POISON,
    OpSemantics,
    ScalarFunction,
    Tensor,
    Trap,
    bit_width,
    defined_if,
    element_type,
    within_limit,
)

SEMANTICS: dict[str, OpSemantics] = {}


def map_elements(function: ScalarFunction, operands: Sequence[Any]) -> Any:
    tensors = [operand for operand in operands if isinstance(operand, Tensor)]
    if not tensors:
        return function(*operands)
    defined_if(len(tensors) == len(operands) and len({tensor.shape for tensor in tensors}) == 1)
    all_splats = all(len(tensor.stored) == 1 for tensor in tensors)
    columns = [one.stored if all_splats and one.count else one.elements for one in tensors]
    return Tensor(tensors[0].shape, tuple(map(function, *columns)))


def _flags(op: ir.Operation, name: str) -> str:
    text = str(op.attributes.get(name, "none"))
    return "" if "none" in text else text


def _result_width(op: ir.Operation) -> int:
    bits = bit_width(op.results[0].type)
    if not bits:
        raise NotImplementedError("no meaning is defined for i0")
    return bits


def integer(function: ScalarFunction, unsigned: bool = False) -> OpSemantics:
    """An integer op. `function` is given the operands' bit width, and then their elements."""

    def evaluate(op: ir.Operation, *operands: Any) -> Any:
        bits, result_bits = bit_width(op.operands[0].type), _result_width(op)
        flags, is_exact = _flags(op, "overflowFlags"), "isExact" in op.attributes

        def on_scalars(*scalars: Any) -> Any:
            if POISON in scalars:
                if function in _DIVIDING:
                    raise Trap
                return POISON
            naturals = [scalar % (1 << bits) for scalar in scalars]
            given = naturals if unsigned else scalars
            result = function(bits, *given)
            if result is POISON:
                return POISON
            if "nsw" in flags and not -(1 << result_bits - 1) <= result < 1 << result_bits - 1:
                return POISON
            if "nuw" in flags and not 0 <= function(bits, *naturals) < 1 << result_bits:
                return POISON
            is_shift = "shr" in op.name
            if is_exact and given[0] != (result << naturals[1] if is_shift else result * given[1]):
                return POISON
            return result

        return map_elements(on_scalars, operands)

    return evaluate


def _floor_divide(bits: int, lhs: int, rhs: int) -> int:
    if rhs == 0 or (lhs, rhs) == (-(1 << bits - 1), -1):
        raise Trap
    return lhs // rhs


def _ceil_divide(bits: int, lhs: int, rhs: int) -> int:
    return _floor_divide(bits, lhs, rhs) + (lhs % rhs != 0)


def _divide(bits: int, lhs: int, rhs: int) -> int:
    return (_floor_divide if (lhs < 0) == (rhs < 0) else _ceil_divide)(bits, lhs, rhs)


def _remainder(bits: int, lhs: int, rhs: int) -> int:
    return lhs - rhs * _divide(bits, lhs, rhs)


_DIVIDING = (_floor_divide, _ceil_divide, _divide, _remainder)


def _shift(function: Callable[[int, int], int]) -> ScalarFunction:
    return lambda bits, lhs, rhs: (
        function(lhs, rhs % (1 << bits)) if rhs % (1 << bits) < bits else POISON
    )


def _plain(function: ScalarFunction) -> ScalarFunction:
    return lambda bits, *operands: function(*operands)


_SIGNED = {
    "addi": _plain(operator.add),
    "subi": _plain(operator.sub),
    "muli": _plain(operator.mul),
    "andi": _plain(operator.and_),
    "ori": _plain(operator.or_),
    "xori": _plain(operator.xor),
    "maxsi": _plain(max),
    "minsi": _plain(min),
    "divsi": _divide,
    "floordivsi": _floor_divide,
    "ceildivsi": _ceil_divide,
    "remsi": _remainder,
    "shli": _shift(operator.lshift),
    "shrsi": _shift(operator.rshift),
    **dict.fromkeys(["index_cast", "extsi", "trunci"], _plain(int)),
}
_UNSIGNED = {
    "maxui": _plain(max),
    "minui": _plain(min),
    "divui": _floor_divide,
    "ceildivui": _ceil_divide,
    "remui": _remainder,
    "shrui": _shift(operator.rshift),
    **dict.fromkeys(["index_castui", "extui"], _plain(int)),
}
SEMANTICS |= {f"arith.{name}": integer(one) for name, one in _SIGNED.items()}
SEMANTICS |= {f"arith.{name}": integer(one, unsigned=True) for name, one in _UNSIGNED.items()}


def _between_widths(function: ScalarFunction, unsigned: bool = False) -> OpSemantics:
    """For an op without flags, whose result need not be an integer."""

    def evaluate(op: ir.Operation, *operands: Any) -> Any:
        bits = bit_width(op.operands[0].type)

        def on_scalars(*scalars: Any) -> Any:
            if POISON in scalars:
                return POISON
            return function(bits, *(one % (1 << bits) if unsigned else one for one in scalars))

        return map_elements(on_scalars, operands)

    return evaluate


def _both(low: ScalarFunction, high: ScalarFunction, unsigned: bool) -> OpSemantics:
    halves = [_between_widths(half, unsigned) for half in (_plain(low), high)]
    return lambda op, *operands: [half(op, *operands) for half in halves]


def _high_product(bits: int, lhs: int, rhs: int) -> int:
    return lhs * rhs >> bits


# In the order of arith's CmpIPredicate enum.
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]


def compare_integers(predicate: str, op: ir.Operation, lhs: Any, rhs: Any) -> Any:
    compare = _plain(getattr(operator, predicate[-2:]))
    return _between_widths(compare, unsigned=predicate.startswith("u"))(op, lhs, rhs)


def floating(function: ScalarFunction) -> OpSemantics:
    """A float op. With fast-math flags, the result is poison unless all magnitudes are near 1."""

    def evaluate(op: ir.Operation, *operands: Any) -> Any:
        if "roundingmode" in op.attributes:
            raise NotImplementedError("no meaning is defined for a rounding mode")
        is_fast = bool(_flags(op, "fastmath"))
        if is_fast and op.name == "arith.truncf":
            raise NotImplementedError("with fast-math flags, a rounding may be left out")

        def on_scalars(*scalars: Any) -> Any:
            if POISON in scalars:
                return POISON
            result = function(*scalars)
            numbers = [one for one in (*scalars, result) if isinstance(one, float)]
            return POISON if is_fast and not all(1 / 8 <= abs(x) <= 8 for x in numbers) else result

        return map_elements(on_scalars, operands)

    return evaluate


def _divide_floats(lhs: float, rhs: float) -> float:
    return lhs / rhs if rhs else lhs * math.copysign(math.inf, rhs)


def _float_remainder(lhs: float, rhs: float) -> float:
    return math.fmod(lhs, rhs) if rhs and math.isfinite(lhs) else math.nan


def _extremum(pick: ScalarFunction, skips_nan: bool) -> ScalarFunction:
    def function(lhs: float, rhs: float) -> Any:
        if math.isnan(lhs) or math.isnan(rhs):
            return (rhs if math.isnan(lhs) else lhs) if skips_nan else math.nan
        if skips_nan and lhs == rhs and math.copysign(1, lhs) != math.copysign(1, rhs):
            return POISON  # It may be either zero.
        return pick(lhs, rhs, key=lambda x: (x, math.copysign(1, x)))

    return function


_FLOATING: dict[str, ScalarFunction] = {
    "arith.addf": operator.add,
    "arith.subf": operator.sub,
    "arith.mulf": operator.mul,
    "arith.divf": _divide_floats,
    "arith.remf": _float_remainder,
    "arith.negf": operator.neg,
    "arith.extf": float,
    "arith.truncf": float,
    "arith.maximumf": _extremum(max, skips_nan=False),
    "arith.minimumf": _extremum(min, skips_nan=False),
    "arith.maxnumf": _extremum(max, skips_nan=True),
    "arith.minnumf": _extremum(min, skips_nan=True),
}
SEMANTICS |= {name: floating(one) for name, one in _FLOATING.items()}


def _compare_floats(op: ir.Operation, lhs: Any, rhs: Any) -> Any:
    names = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"
    predicate = names.split()[op.attributes["predicate"].value]

    def compare(x: float, y: float) -> Any:
        if predicate in ("false", "true"):
            return predicate == "true"
        if math.isnan(x) or math.isnan(y):
            return predicate[0] == "u"
        return predicate == "ord" or (predicate != "uno" and getattr(operator, predicate[1:])(x, y))

    return floating(compare)(op, lhs, rhs)


def _to_integer(op: ir.Operation, operand: Any) -> Any:
    bits = _result_width(op)
    low, end = (0, 1 << bits) if op.name.endswith("ui") else (-(1 << bits - 1), 1 << bits - 1)
    return floating(lambda x: int(x) if math.isfinite(x) and low <= int(x) < end else POISON)(
        op, operand
    )


def _bitcast(op: ir.Operation, operand: Any) -> Any:
    source, target = (element_type(value.type) for value in (op.operands[0], op.result))
    codes = {"f16": "<e", "f32": "<f", "f64": "<d"}
    if any(
        not isinstance(one, ir.IntegerType) and str(one) not in codes for one in (source, target)
    ):
        raise NotImplementedError(f"no meaning is defined for a bitcast of {source} to {target}")

    def cast(value: Any) -> Any:
        if value is POISON or value != value:  # The bits of a NaN are not kept.
            return POISON
        if isinstance(value, float):
            value = int.from_bytes(struct.pack(codes[str(source)], value), "little")
        if str(target) not in codes:
            return value
        data = (value % (1 << target.width)).to_bytes(target.width // 8, "little")
        return struct.unpack(codes[str(target)], data)[0]

    return map_elements(cast, [operand])


def _select(op: ir.Operation, condition: Any, if_true: Any, if_false: Any) -> Any:
    def choose(flag: Any, first: Any, second: Any) -> Any:
        return POISON if flag is POISON else first if flag else second

    if isinstance(condition, Tensor):
        return map_elements(choose, (condition, if_true, if_false))
    return choose(condition, if_true, if_false)


def _constant(op: ir.Operation) -> Any:
    if isinstance(element_type(op.result.type), ir.ComplexType):  # The bindings cannot read it.
        raise NotImplementedError(f"no meaning is defined for a constant {op.result.type}")
    attribute = op.attributes["value"]
    if isinstance(attribute, ir.IntegerAttr | ir.FloatAttr | ir.BoolAttr):
        is_wide = isinstance(attribute, ir.IntegerAttr) and bit_width(attribute.type) > 64
        return int(str(attribute).partition(" ")[0]) if is_wide else attribute.value
    scalar = str(element_type(op.result.type))
    is_readable = scalar in ("index", "i1", "i8", "i16", "i32", "i64", "f32", "f64")
    if (
        not isinstance(attribute, ir.DenseIntElementsAttr | ir.DenseFPElementsAttr)
        or not is_readable
    ):
        raise NotImplementedError(f"no meaning is defined for a constant {op.result.type}")
    shape = tuple(op.result.type.shape)
    if attribute.is_splat and math.prod(shape):
        return Tensor(shape, (attribute.get_splat_value().value,))
    return Tensor(shape, tuple(attribute[offset] for offset in range(within_limit(len(attribute)))))


SEMANTICS |= {
    "arith.addui_extended": _both(operator.add, lambda bits, x, y: x + y >> bits, unsigned=True),
    "arith.bitcast": _bitcast,
    "arith.cmpf": _compare_floats,
    "arith.cmpi": lambda op, *operands: compare_integers(
        PREDICATES[op.attributes["predicate"].value], op, *operands
    ),
    "arith.constant": _constant,
    "arith.fptosi": _to_integer,
    "arith.fptoui": _to_integer,
    "arith.mulsi_extended": _both(operator.mul, _high_product, unsigned=False),
    "arith.mului_extended": _both(operator.mul, _high_product, unsigned=True),
    "arith.select": _select,
    "arith.sitofp": _between_widths(_plain(int)),
    "arith.uitofp": _between_widths(_plain(int), unsigned=True),
    "tensor.bitcast": _bitcast,
    "ub.poison": lambda op: POISON,
}
