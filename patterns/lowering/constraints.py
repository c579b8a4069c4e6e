"""Constraints and witnesses. A witness becomes an `i1`, which is true if it passes."""

from mlir import ir
from mlir.dialects import cf, shape

from shapetools import (
    Adaptor,
    ConversionRewriter,
    Converted,
    PatternSet,
    TypeConverter,
    conversion_pattern,
)
from shapetools.patterns.lowering.broadcast import fail_to_broadcast
from shapetools.patterns.lowering.comparisons import are_equal
from shapetools.patterns.lowering.parts import (
    read_shape,
)
from shapetools.patterns.lowering.scalars import (
    Flag,
    all_of,
    known,
    negate,
    value_of,
)


@conversion_pattern(shape.CstrBroadcastableOp, one_to_n=True)
def check_broadcastable(
    op: shape.CstrBroadcastableOp,
    adaptor: Adaptor,
    types: TypeConverter,
    rewriter: ConversionRewriter,
) -> Converted:
    shapes = [read_shape(parts) for parts in adaptor.shapes]
    return check(negate(fail_to_broadcast(shapes)), "required broadcastable shapes")


@conversion_pattern(shape.CstrEqOp, one_to_n=True)
def check_equal(
    op: shape.CstrEqOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    return check(
        are_equal([read_shape(parts) for parts in adaptor.shapes]), "required equal shapes"
    )


@conversion_pattern(shape.CstrRequireOp, one_to_n=True)
def check_required(
    op: shape.CstrRequireOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    return check(known(adaptor.pred[0]), op.msg)


def check(condition: Flag, message: str | ir.StringAttr) -> ir.Value:
    """Asserts `condition` in the constraint's place, before all it guards. Returns the witness."""
    if condition is not True:
        cf.assert_(value_of(condition), message)
    return value_of(True)


@conversion_pattern(shape.AssumingOp, one_to_n=True)
def check_and_inline_assuming(
    op: shape.AssumingOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    # Only a witness that no constraint has made can be false here.
    check(known(adaptor.witness[0]), "the witness is false")
    return inline(op, rewriter)


@conversion_pattern(shape.CstrBroadcastableOp, shape.CstrEqOp, shape.CstrRequireOp, one_to_n=True)
def drop_constraint(
    op: ir.OpView, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    return value_of(True)


@conversion_pattern(shape.AssumingOp, one_to_n=True)
def inline_assuming_unchecked(
    op: shape.AssumingOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    return inline(op, rewriter)


def inline(op: shape.AssumingOp, rewriter: ConversionRewriter) -> list[ir.Value]:
    body = op.doRegion.blocks[0]
    terminator = body.operations[len(body.operations) - 1]
    rewriter.inline_block(body, before=op)
    rewriter.erase(terminator)
    return list(terminator.operands)


@conversion_pattern(shape.ConstWitnessOp, one_to_n=True)
def lower_const_witness(
    op: shape.ConstWitnessOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    return value_of(bool(op.passing.value))


@conversion_pattern(shape.AssumingAllOp, one_to_n=True)
def lower_assuming_all(
    op: shape.AssumingAllOp, adaptor: Adaptor, types: TypeConverter, rewriter: ConversionRewriter
) -> Converted:
    return value_of(all_of(*(known(parts[0]) for parts in adaptor.inputs)))


RULES = PatternSet(lower_const_witness, lower_assuming_all)
CHECKING = PatternSet(check_broadcastable, check_equal, check_required, check_and_inline_assuming)
DROPPING = PatternSet(drop_constraint, inline_assuming_unchecked)
