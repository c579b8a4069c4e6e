"""A user's file without slips. `assert_type` states the types that the hints promise."""

from typing import assert_type

import numpy as np
from mlir import ir
from mlir.dialects import arith, complex, shape, tensor

import shapetools
from shapetools import (
    Adaptor,
    Constants,
    ConversionRewriter,
    ConversionTarget,
    Converted,
    Folded,
    PatternSet,
    Replacement,
    Rewriter,
    Statistics,
    Trait,
    TypeConverter,
    constant,
    conversion_pattern,
    fold,
    native_constraint,
    pattern,
    producer,
)


def queries(value: ir.Value, rewriter: Rewriter) -> None:
    assert_type(producer(value, tensor.ReshapeOp), tensor.ReshapeOp | None)
    assert_type(rewriter.producer(value, tensor.ReshapeOp), tensor.ReshapeOp | None)
    two = tensor.CastOp, tensor.DimOp
    assert_type(producer(value, two), tensor.CastOp | tensor.DimOp | None)
    three = rewriter.producer(value, (arith.AddIOp, arith.SubIOp, arith.MulIOp))
    assert_type(three, arith.AddIOp | arith.SubIOp | arith.MulIOp | None)
    assert_type(producer(value), ir.OpView | None)
    assert_type(producer(value, "tensor.cast"), ir.OpView | None)
    assert_type(producer(value, (tensor.CastOp, "tensor.dim")), ir.OpView | None)
    assert_type(rewriter.producer(value, Trait("Commutative")), ir.OpView | None)
    assert_type(shapetools.constant_int(value), int | None)
    assert_type(shapetools.constant_ints(value), list[int] | None)
    rewriter.replace_uses(value, rewriter.create_or_fold(arith.addi, value, rhs=value))
    assert_type(constant(value, [[1, 2], [3, 4]]), ir.Value)
    assert_type(constant(value.type, np.zeros(2)), ir.Value)
    assert_type(constant(value.type, np.float32(2)), ir.Value)


@pattern(shape.ShapeOfOp)
def shape_of_reshape(op: shape.ShapeOfOp, rewriter: Rewriter) -> ir.Value | None:
    reshape = rewriter.producer(op.arg, tensor.ReshapeOp)
    if reshape is None:
        return rewriter.decline("the operand is not a reshape")
    return reshape.shape


@pattern(arith.AddIOp, arith.MulIOp, benefit=2)
def swap(op: arith.AddIOp | arith.MulIOp, rewriter: Rewriter) -> Replacement:
    return rewriter.clone(op, operands=[op.rhs, op.lhs])


@pattern(ir.Operation)
def erase(op: ir.OpView, rewriter: Rewriter) -> None:
    rewriter.erase(op)


@pattern(arith.CmpIOp)
def without_annotations(op, rewriter):
    return op.lhs


@fold(arith.CmpIOp)
def compare(op: arith.CmpIOp, constants: Constants) -> Folded:
    assert_type(shapetools.enum_value(op.predicate, arith.CmpIPredicate), arith.CmpIPredicate)
    return constants[0]


@native_constraint
def is_zero(rewriter: Rewriter, value: ir.Value) -> bool | None:
    if shapetools.constant_int(value) is None:
        return rewriter.decline("the value is not a constant")
    return shapetools.constant_int(value) == 0


types = TypeConverter()


@types.add_conversion
def split(type: ir.Type) -> list[ir.Type] | None:
    return [type.element_type, type.element_type] if isinstance(type, ir.ComplexType) else None


@types.add_source_materialization
def join(type: ir.Type, values: list[ir.Value]) -> ir.Value:
    return complex.create_(type, *values)


@conversion_pattern(complex.NegOp, one_to_n=True)
def negate(
    op: complex.NegOp, adaptor: Adaptor, converter: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    parts = [arith.negf(part) for part in adaptor.complex]
    rewriter.replace(op, [parts])
    return [parts]


def run(module: ir.Module) -> None:
    rules = shape_of_reshape | swap | [erase, compare]
    assert_type(rules.without("swap"), PatternSet)
    assert_type(shapetools.apply_patterns(module, rules)["swap"].applied, int)
    target = ConversionTarget()
    target.add_legal_dialect(arith, "func")
    target.add_dynamically_legal_op(complex.NegOp, types.is_legal)
    assert_type(shapetools.apply_full_conversion(module, target, [negate], types), Statistics)
