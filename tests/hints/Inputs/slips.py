"""A user's file with slips. A comment names the error that mypy must report on its line."""

from mlir import ir
from mlir.dialects import arith, tensor

from shapetools import (
    Adaptor,
    Constants,
    PatternSet,
    Rewriter,
    TypeConverter,
    apply_patterns,
    constant,
    constant_int,
    conversion_pattern,
    fold,
    pattern,
    producer,
)


def in_a_pattern(op: arith.AddIOp, rewriter: Rewriter) -> None:
    print(producer(op.lhs, tensor.ReshapeOp).shape)  # error: union-attr
    print(rewriter.producer(op.lhs, tensor.ReshapeOp).shape)  # error: union-attr
    if reshape := rewriter.producer(op.lhs, tensor.ReshapeOp):
        print(reshape.shap)  # error: attr-defined
    if either := producer(op.lhs, (tensor.ReshapeOp, tensor.CastOp)):
        print(either.shape)  # error: union-attr
    producer(op.lhs, tensor.reshape)  # error: call-overload
    print(constant_int(op.lhs) + 1)  # error: operator
    constant(2, op.lhs)  # error: arg-type
    rewriter.clone(op, [op.rhs, op.lhs])  # error: arg-type
    rewriter.create_or_fold(arith.addi, op.lhs)  # error: call-overload
    rewriter.replace_op(op, op.lhs)  # error: attr-defined
    rewriter.replace(op, [[op.lhs]])  # error: list-item


@pattern(arith.AddIOp)  # error: arg-type
def lacks_the_rewriter(op): ...


@pattern(arith.AddIOp, "arith.muli")  # error: arg-type
def has_one_parameter_too_many(op, adaptor, rewriter): ...


@pattern(arith.AddIOp)  # error: arg-type
def is_annotated_with_another_op(op: arith.MulIOp, rewriter: Rewriter) -> None: ...


@pattern(arith.AddIOp)  # error: arg-type
def returns_success(op: arith.AddIOp, rewriter: Rewriter) -> bool:
    return True


@fold(arith.AddIOp)  # error: arg-type
def folds_to_a_number(op: arith.AddIOp, constants: Constants) -> int:
    return 0


@conversion_pattern(arith.AddIOp)  # error: arg-type
def lacks_the_converter(op: arith.AddIOp, adaptor: Adaptor, rewriter: Rewriter) -> None: ...


@TypeConverter().add_target_materialization  # error: type-var
def takes_one_type(type: ir.Type, values: list[ir.Value]) -> None: ...


def run(module: ir.Module) -> None:
    PatternSet(in_a_pattern)  # error: arg-type
    apply_patterns(module, [], canonicalise=True)  # error: call-arg
