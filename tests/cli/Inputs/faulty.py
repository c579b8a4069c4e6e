import os
import signal

from mlir import ir
from mlir.dialects import arith, shape

from shapetools import pattern, register_pass


@pattern(arith.AddIOp)
def wrong_type(op, rewriter):
    return arith.constant(ir.IndexType.get(), 0)


@pattern(arith.AddIOp)
def raises(op, rewriter):
    return {}["missing"]


@pattern(arith.AddIOp)
def edits_the_user(op, rewriter):
    next(op.result.uses).owner.attributes["seen"] = ir.UnitAttr.get()


@pattern(arith.AddIOp)
def hits_an_assertion(op, rewriter):
    return ir.InferTypeOpInterface(shape.ShapeOfOp).inferReturnTypes([op.lhs])


@pattern(arith.AddIOp)
def is_interrupted(op, rewriter):
    os.kill(os.getpid(), signal.SIGINT)
    while True:
        pass


@pattern(arith.AddIOp)
def pauses(op, rewriter):
    breakpoint()
    return op.lhs


@register_pass("failing-pass")
def failing_pass(op):
    raise ValueError("boom")


@register_pass("erasing-pass", on="func.func")
def erasing_pass(op):
    op.erase()
