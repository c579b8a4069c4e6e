"""The analysis checks what it assumes with `cf.assert`, which XLA and VHLO do not have."""

from typing import Any

from mlir import ir
from mlir.dialects import arith

from shapetools import Replacement, Rewriter, constant_int, enum_value, pattern, producer
from shapetools.patterns.stablehlo.control import CustomCallOp
from shapetools.patterns.stablehlo.data_movement import GetDimensionSizeOp
from shapetools.patterns.stablehlo.elementwise import CompareOp, ConstantOp, ConvertOp

# Nothing in such a check is negative, so signed division will do.
_ARITHMETIC = {"arith.divui": "stablehlo.divide", "arith.maxsi": "stablehlo.maximum"}
_DIRECTIONS = {arith.CmpIPredicate.sle: "LE", arith.CmpIPredicate.ne: "NE"}


@pattern("cf.assert")
def assume_in_stablehlo(op: ir.OpView, rewriter: Rewriter) -> Replacement:
    """assert(%c), of an assumption in a function of StableHLO alone  ->  shape_assertion(%c)"""
    if b"it is assumed that" not in op.msg.value_bytes or not can_translate(op.arg):
        return rewriter.decline("it does not check an assumption")
    if not is_stablehlo_alone(op.operation.parent):
        return rewriter.decline("the function computes with other dialects too")
    check = CustomCallOp([], [translated(op.arg)], ir.StringAttr.get("shape_assertion"))
    check.attributes["api_version"] = ir.IntegerAttr.get(ir.IntegerType.get_signless(32), 2)
    check.attributes["error_message"] = op.msg
    check.attributes["has_side_effect"] = ir.BoolAttr.get(True)
    rewriter.erase(op)
    return None


def is_stablehlo_alone(function: ir.Operation) -> bool:
    """Whether all ops are StableHLO, except for assertions and the ops that feed them."""
    has_any = False
    for op in function.regions[0].blocks[0]:
        if op.operation.name.startswith(("stablehlo.", "chlo.")):
            has_any = True
        elif not op.operation.name.startswith(("func.", "cf.assert")) and not (
            len(op.results) == 1 and can_translate(op.results[0])
        ):
            return False
    return has_any


def can_translate(value: ir.Value) -> bool:
    op = producer(value, ("arith.cmpi", "arith.constant", "tensor.dim", *_ARITHMETIC))
    if op is None:
        return False
    if op.operation.name == "arith.cmpi":
        if enum_value(op.predicate, arith.CmpIPredicate) not in _DIRECTIONS:
            return False
    elif not isinstance(value.type, ir.IndexType):
        return False
    if op.operation.name == "tensor.dim":
        return constant_int(op.index) is not None and isinstance(op.source, ir.BlockArgument)
    return all(map(can_translate, op.operands))


def translated(value: ir.Value) -> ir.Value:
    op: Any = producer(value)
    name, i64 = op.operation.name, ir.IntegerType.get_signless(64)
    wide = ir.RankedTensorType.get([], i64)
    if name == "arith.constant":
        number = ir.IntegerAttr.get(i64, constant_int(value))
        return ConstantOp(ir.DenseElementsAttr.get_splat(wide, number)).result
    if name == "tensor.dim":
        axis = ir.IntegerAttr.get(i64, constant_int(op.index))
        size = GetDimensionSizeOp(ir.Type.parse("tensor<i32>"), op.source, axis)
        return ConvertOp(wide, size).result
    operands = [translated(operand) for operand in op.operands]
    if name in _ARITHMETIC:
        return ir.Operation.create(_ARITHMETIC[name], [wide], operands).result
    direction = _DIRECTIONS[enum_value(op.predicate, arith.CmpIPredicate)]
    attribute = ir.Attribute.parse(f"#stablehlo<comparison_direction {direction}>")
    return CompareOp(ir.Type.parse("tensor<i1>"), *operands, attribute).result
