"""Constants and elementwise ops. On small tensors, the rules compute the elements as for arith."""

from typing import Any

from mlir import ir

from shapetools import (
    ConstantLikeTrait,
    ElementwiseTrait,
    IsCommutativeTrait,
    Operand,
    Pure,
    Result,
    ShapeInference,
    shape_rule,
)
from shapetools.patterns.stablehlo.attributes import enum_case
from shapetools.patterns.stablehlo.dialects import Op, common_shape, declare, shape_of


class ConstantOp(Op, name="constant", traits=[ConstantLikeTrait, Pure]):
    value: ir.Attribute
    result: Result


class UnaryOp(Op, traits=[ElementwiseTrait]):
    result: Result
    operand: Operand


class BinaryOp(Op, traits=[ElementwiseTrait]):
    result: Result
    lhs: Operand
    rhs: Operand


class ConvertOp(UnaryOp, name="convert"):
    pass


class CompareOp(BinaryOp, name="compare"):
    comparison_direction: ir.Attribute


# These two take operands of rank 0 beside the others, and so are not `Elementwise`.
class SelectOp(Op, name="select"):
    result: Result
    pred: Operand
    on_true: Operand
    on_false: Operand


class ClampOp(Op, name="clamp"):
    result: Result
    min: Operand
    operand: Operand
    max: Operand


class BitcastConvertOp(Op, name="bitcast_convert"):
    result: Result
    operand: Operand


UNARY = declare(
    UnaryOp,
    "abs cbrt ceil cosine count_leading_zeros exponential exponential_minus_one floor imag"
    " is_finite log log_plus_one logistic negate not popcnt real reduce_precision"
    " round_nearest_afz round_nearest_even rsqrt sign sine sqrt tan tanh uniform_dequantize"
    " uniform_quantize",
)
BINARY = [
    *declare(BinaryOp, "add and maximum minimum multiply or xor", IsCommutativeTrait),
    *declare(
        BinaryOp,
        "atan2 complex divide power remainder shift_left shift_right_arithmetic"
        " shift_right_logical subtract",
    ),
]

_ON_INTEGERS = {
    "add": "arith.addi",
    "and": "arith.andi",
    "divide": "arith.divsi",
    "maximum": "arith.maxsi",
    "minimum": "arith.minsi",
    "multiply": "arith.muli",
    "or": "arith.ori",
    "remainder": "arith.remsi",
    "shift_left": "arith.shli",
    "shift_right_arithmetic": "arith.shrsi",
    "shift_right_logical": "arith.shrui",
    "subtract": "arith.subi",
    "xor": "arith.xori",
}
_ON_FLOATS = {
    "add": "arith.addf",
    "ceil": "math.ceil",
    "divide": "arith.divf",
    "floor": "math.floor",
    "multiply": "arith.mulf",
    "subtract": "arith.subf",
}
_PREDICATES = {"EQ": "eq", "NE": "ne", "LT": "slt", "LE": "sle", "GT": "sgt", "GE": "sge"}


def is_integer(type: ir.Type) -> bool:
    """Whether it is an integer type whose values the analysis tracks, other than `i1`."""
    return isinstance(type, ir.IndexType) or (
        isinstance(type, ir.IntegerType) and type.is_signless and type.width > 1
    )


def is_boolean(type: ir.Type) -> bool:
    return isinstance(type, ir.IntegerType) and type.width == 1


def compute(name: str, type: ir.Type, operands: list[Any], shapes: ShapeInference) -> Any:
    """The elements that the op of that name gives, on values or on elements of `type`."""
    if not is_integer(type):
        if is_boolean(type) and name in ("and", "or", "xor"):
            return shapes.compute(_ON_INTEGERS[name], *operands)
        if is_boolean(type) and name == "not":
            return shapes.compute("arith.xori", *operands, True)
        is_followed = isinstance(type, ir.FloatType) and name in _ON_FLOATS
        return shapes.compute(_ON_FLOATS[name], *operands) if is_followed else None
    if name in ("divide", "remainder"):
        # Division by zero is undefined in arith, but gives an implementation-defined value here.
        divisors = shapes.elements_of(operands[1])
        if not divisors or not all(divisor.constant for divisor in divisors):
            return None
    if name in ("negate", "not"):
        return shapes.compute("arith.subi", 0 if name == "negate" else -1, *operands)
    if name == "abs":
        return shapes.compute("arith.maxsi", *operands, shapes.compute("arith.subi", 0, *operands))
    if name == "sign":
        return shapes.compute("arith.minsi", shapes.compute("arith.maxsi", *operands, -1), 1)
    return shapes.compute(_ON_INTEGERS[name], *operands) if name in _ON_INTEGERS else None


def compare(op: Any, shapes: ShapeInference) -> Any:
    if not is_integer(op.lhs.type.element_type):
        return None
    predicate = _PREDICATES[enum_case(op.comparison_direction)]
    if enum_case(op.attributes.get("compare_type")) == "UNSIGNED":
        predicate = predicate.replace("s", "u")
    return shapes.compute("arith.cmpi", op.lhs, op.rhs, predicate=predicate)


@shape_rule(UNARY, BINARY)
def elementwise(op: Any, shapes: ShapeInference) -> list[object]:
    operands, name = list(op.operands), op.operation.name.removeprefix("stablehlo.")
    elements = compute(name, op.result.type.element_type, operands, shapes)
    return [shapes.holding(elements, common_shape(operands, shapes))]


@shape_rule(CompareOp)
def comparison(op: CompareOp, shapes: ShapeInference) -> list[object]:
    return [shapes.holding(compare(op, shapes), common_shape([op.lhs, op.rhs], shapes))]


@shape_rule(SelectOp)
def select(op: SelectOp, shapes: ShapeInference) -> list[object]:
    elements = shapes.compute("arith.select", op.pred, op.on_true, op.on_false)
    return [shapes.holding(elements, common_shape([op.on_true, op.on_false, op.pred], shapes))]


@shape_rule(ClampOp)
def clamp(op: ClampOp, shapes: ShapeInference) -> list[object]:
    elements = None
    if is_integer(op.result.type.element_type):
        raised = shapes.compute("arith.maxsi", op.operand, op.min)
        elements = shapes.compute("arith.minsi", raised, op.max)
    return [shapes.holding(elements, common_shape([op.operand, op.min, op.max], shapes))]


@shape_rule(ConvertOp)
def convert(op: ConvertOp, shapes: ShapeInference) -> list[object]:
    old, new = op.operand.type.element_type, op.result.type.element_type
    elements = None
    if old == new:
        # A select passes the elements on unchanged. `elements_of` might add an assumption.
        elements = shapes.compute("arith.select", True, op.operand, op.operand)
    elif is_integer(old) and is_boolean(new):
        elements = shapes.compute("arith.cmpi", op.operand, 0, predicate="ne")
    elif is_integer(old):
        name = "arith.index_cast" if is_integer(new) else "arith.sitofp"
        elements = shapes.compute(name, op.operand)
    elif is_boolean(old) and is_integer(new):
        elements = shapes.compute("arith.extui", op.operand)
    elif isinstance(old, ir.FloatType) and str(new) == "i64":
        # A narrower integer may not hold it, and then the result is the implementation's choice.
        elements = shapes.compute("arith.fptosi", op.operand)
    return [shapes.holding(elements, shapes.shape_of(op.operand))]


@shape_rule(BitcastConvertOp)
def bitcast(op: BitcastConvertOp, shapes: ShapeInference) -> list[object]:
    """A narrower type adds an axis at the end, and a wider one takes the last away."""
    extents: list[Any] = [*shape_of(op.operand, shapes), None]
    rank = op.result.type.rank
    if rank == len(extents):
        extents[-1] = _width(op.operand.type.element_type) // _width(op.result.type.element_type)
    return [extents[:rank]]


def _width(type: ir.Type) -> int:
    return 2 * _width(type.element_type) if isinstance(type, ir.ComplexType) else int(type.width)
