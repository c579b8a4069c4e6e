"""Right rewrites that use the less common ways to build, edit and remove ops."""

from mlir import ir
from mlir.dialects import arith, math, scf, tensor

from shapetools import Trait, constant_float, constant_int, enum_value, fold, has_trait, pattern

WIDE = (32, 64)


@pattern(arith.NegFOp)
def größe(op, rewriter):
    r"""Text stays text: */ "; ??/
    #error here \
    // clang-format off"""
    new = rewriter.producer(op.operand, arith.NegFOp)  # \
    if new is None:
        return rewriter.decline('"); abort(); ("\\ ??/ %s {0} \n ü\0')
    template = new.operand
    return template


@fold(arith.MulUIExtendedOp)
def times_zero(op, constants):
    if not isinstance(constants.rhs, ir.IntegerAttr) or constants.rhs.value:
        return None
    return [constants.rhs, op.rhs]


@fold(arith.MaxSIOp, arith.MinSIOp, replaces=True)
def constant_last(op, constants):
    if constants[0] is None or constants[1] is not None:
        return None
    op.operands[0], op.operands[1] = op.rhs, op.lhs
    return op


@pattern(arith.ExtSIOp, benefit=3)
def extend_once(op, rewriter):
    """It erases the producer first, which C++ cannot."""
    inner = rewriter.producer(op.in_, arith.ExtSIOp)
    if inner is None or len(list(inner.out.uses)) != 1:
        return rewriter.decline(f"{op.in_.type} comes from {inner is None} of {len(op.operands)}")
    rewriter.erase(inner)
    rewriter.replace(op, arith.extsi(op.out.type, inner.in_))


def mirrored(op, rewriter, predicate):
    if op.lhs == op.rhs:
        return rewriter.decline("the operands are the same")
    return arith.cmpi(predicate, op.rhs, op.lhs)


@pattern(arith.CmpIOp)
def prefer_less(op, rewriter):
    if enum_value(op.predicate, arith.CmpIPredicate) == arith.CmpIPredicate.ugt:
        return mirrored(op, rewriter, arith.CmpIPredicate.ult)
    return None


def squared(base, exponent):
    if constant_float(exponent) != 2.0:
        return None
    return arith.mulf(base, base)


@pattern(math.PowFOp)
def square(op, rewriter):
    product = squared(op.lhs, op.rhs)
    if product is None:
        return rewriter.decline("the exponent is not 2")
    return product


@pattern(arith.MinUIOp)
def branch(op, rewriter):
    type = op.result.type
    if not isinstance(type, ir.IntegerType) or type.width not in WIDE:
        return rewriter.decline("it is no wide scalar")
    least = arith.select(arith.cmpi(arith.CmpIPredicate.ult, op.lhs, op.rhs), op.lhs, op.rhs)
    choice = scf.IfOp(arith.constant(ir.IntegerType.get_signless(1), True), [type], has_else=True)
    for block, value in [(choice.then_block, least), (choice.else_block, op.rhs)]:
        with rewriter.at_end(block):
            scf.yield_([value])
    return choice


@pattern(tensor.CastOp)
def cast_of_empty(op, rewriter):
    empty, type = rewriter.producer(op.source, tensor.EmptyOp), op.dest.type
    if empty is None or not type.has_static_shape or type.encoding is not None:
        return rewriter.decline("it does not make an empty tensor static")
    return tensor.empty(type.shape, type.element_type)


@pattern(Trait("Commutative"))
def use_the_first_of_equal_constants(op, rewriter):
    """Whether it applies is known only at the end."""
    if not has_trait(op, "Elementwise") or constant_int(op.operands[0]) is None:
        return None
    for position, operand in enumerate(op.operands):
        is_equal = constant_int(operand) == constant_int(op.operands[0])
        if is_equal and operand != op.operands[0] and operand.type == op.operands[0].type:
            with rewriter.modify(op):
                op.operands[position] = op.operands[0]
    return None
