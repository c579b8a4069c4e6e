"""The pass `stablehlo-fix-element-types`: rewrites the ops whose element types jaxlib mishandles.

Each replacement is StableHLO too, and computes what XLA computes for the original op.
"""

from typing import Any

from mlir import ir

from shapetools import Replacement, Rewriter, apply_patterns, pattern, register_pass
from shapetools.patterns.stablehlo.contractions import (
    ConvolutionOp,
    DotGeneralOp,
    ReduceOp,
    ReduceWindowOp,
)
from shapetools.patterns.stablehlo.data_movement import DynamicBroadcastInDimOp, TorchIndexSelectOp
from shapetools.patterns.stablehlo.elementwise import (
    CompareOp,
    ConstantOp,
    ConvertOp,
    SelectOp,
    is_boolean,
)
from shapetools.patterns.stablehlo.lowering import extents_of, vector_of


def with_element_type(value: ir.Value, element: ir.Type) -> ir.Type:
    """The type of a tensor that has the shape of `value`."""
    return ir.RankedTensorType.get(value.type.shape, element)


def converted(value: ir.Value, element: ir.Type) -> ir.Value:
    if value.type.element_type == element:
        return value
    return ConvertOp(with_element_type(value, element), value).result


def computed_in(element: ir.Type, op: Any, rewriter: Rewriter) -> ir.OpView:
    """A copy of `op` whose operands and result have this element type."""
    operands = [converted(operand, element) for operand in op.operands]
    result_type = with_element_type(op.results[0], element)
    return rewriter.clone(op, operands=operands, result_types=[result_type])


def _is_unsigned(type: ir.Type) -> bool:
    return isinstance(type, ir.IntegerType) and type.is_unsigned


@pattern(ConvolutionOp, DotGeneralOp)
def extend_unsigned_factors(op: Any, rewriter: Rewriter) -> Replacement:
    """dot(%a, %b) from ui8 to i32  ->  dot(convert(%a), convert(%b)), as jaxlib sign-extends"""
    element = op.result.type.element_type
    factors = [operand.type.element_type for operand in op.operands]
    if not any(_is_unsigned(factor) and factor != element for factor in factors):
        return rewriter.decline("no unsigned operand changes its type")
    return computed_in(element, op, rewriter)


@pattern(ConvolutionOp, DotGeneralOp, benefit=2)
def multiply_floats_as_floats(op: Any, rewriter: Rewriter) -> Replacement:
    """dot(%a, %b) from f32 to i32  ->  convert(dot(%a, %b)), as jaxlib truncates each factor"""
    element = op.result.type.element_type
    factors = [operand.type.element_type for operand in op.operands]
    widths = [factor.width for factor in factors if isinstance(factor, ir.FloatType)]
    if not widths or not isinstance(element, ir.IntegerType):
        return rewriter.decline("it does not make integers of floats")
    accumulator = ir.F64Type.get() if max(widths) > 32 else ir.F32Type.get()
    return converted(computed_in(accumulator, op, rewriter).results[0], element)


@pattern(ReduceOp, ReduceWindowOp)
def promote_reduced_operands(op: Any, rewriter: Rewriter) -> Replacement:
    """reduce(%x) of i8 with a body on i32  ->  reduce(convert(%x))"""
    # The body has two arguments for each input, as the op has the input and its initial value.
    wanted = [argument.type.element_type for argument in op.body.blocks[0].arguments]
    if wanted == [operand.type.element_type for operand in op.operands]:
        return rewriter.decline("the body has the element types of the operands")
    return rewriter.clone(op, operands=list(map(converted, op.operands, wanted)))


@pattern(TorchIndexSelectOp)
def extend_unsigned_index(op: TorchIndexSelectOp, rewriter: Rewriter) -> Replacement:
    """torch_index_select(%x, %i) of ui8  ->  torch_index_select(%x, convert(%i))"""
    if not _is_unsigned(op.index.type.element_type):
        return rewriter.decline("the index is signed")
    index = converted(op.index, ir.IntegerType.get_signless(64))
    return rewriter.clone(op, operands=[op.operand, index])


@pattern("stablehlo.add")
def add_booleans_with_or(op: Any, rewriter: Rewriter) -> Replacement:
    """add(%a, %b) of i1  ->  or(%a, %b), as jaxlib's sum of true and true is false"""
    if not is_boolean(op.result.type.element_type):
        return rewriter.decline("the operands are not booleans")
    return ir.Operation.create("stablehlo.or", [op.result.type], [op.lhs, op.rhs])


@pattern(ConvertOp)
def saturate_float_to_integer(op: ConvertOp, rewriter: Rewriter) -> Replacement:
    """convert(%x) from f32 to i32  ->  the nearest i32, and 0 for NaN, where jaxlib gives poison"""
    source, target = op.operand.type.element_type, op.result.type.element_type
    if not isinstance(source, ir.FloatType) or not isinstance(target, ir.IntegerType):
        return rewriter.decline("it does not make an integer of a float")
    if is_boolean(target):
        return rewriter.decline("a conversion to i1 is a comparison with 0")
    # Both are 0 or a power of two, and so are exact as floats, or else infinite.
    lowest = 0 if target.is_unsigned else -(2 ** (target.width - 1))
    past_highest = lowest + 2**target.width

    x = op.operand
    cases = [
        (_compared(x, "LE", _filled_like(x, source, float(lowest))), lowest),
        (_compared(x, "GE", _filled_like(x, source, float(past_highest))), past_highest - 1),
        (_compared(x, "NE", x), 0),
    ]
    result = rewriter.clone(op).results[0]
    for condition, number in cases:
        result = SelectOp(op.result.type, condition, _filled_like(x, target, number), result).result
    return result


def _compared(lhs: ir.Value, direction: str, rhs: ir.Value) -> ir.Value:
    attribute = ir.Attribute.parse(f"#stablehlo<comparison_direction {direction}>")
    type = with_element_type(lhs, ir.IntegerType.get_signless(1))
    return CompareOp(type, lhs, rhs, attribute).result


def _filled_like(value: ir.Value, element: ir.Type, number: int | float) -> ir.Value:
    """A tensor with the shape of `value`, each of whose elements is `number`."""
    if isinstance(number, float):
        attribute = ir.FloatAttr.get(element, number)
    else:
        attribute = ir.Attribute.parse(f"{number} : {element}")  # `get` takes no large ui64.
    type = with_element_type(value, element)
    if type.has_static_shape:
        return ConstantOp(ir.DenseElementsAttr.get_splat(type, attribute)).result
    scalar_type = ir.RankedTensorType.get([], element)
    scalar = ConstantOp(ir.DenseElementsAttr.get_splat(scalar_type, attribute))
    no_axes = ir.DenseI64ArrayAttr.get([])
    return DynamicBroadcastInDimOp(type, scalar, vector_of(extents_of(value)), no_axes).result


@register_pass("stablehlo-fix-element-types", dialects=["arith", "tensor"])
def fix_element_types(root: ir.Operation) -> None:
    """Rewrite the StableHLO whose element types jaxlib's legalization would mishandle."""
    promotions = [
        extend_unsigned_factors,
        multiply_floats_as_floats,
        promote_reduced_operands,
        extend_unsigned_index,
    ]
    apply_patterns(root, promotions, fold=False, walk=True)
    # A walk does not visit new ops, and the promotions have built conversions and copied bodies.
    apply_patterns(root, [add_booleans_with_or, saturate_float_to_integer], fold=False, walk=True)
