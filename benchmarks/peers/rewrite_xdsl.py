"""rewrite_xdsl.py NAME SIZE: xDSL's pattern rewriter."""

import time

from rewrite_workloads import WORKLOADS, arguments, report
from xdsl.context import Context
from xdsl.dialects import arith, builtin, func
from xdsl.irdl import IRDLOperation, irdl_op_definition, operand_def, result_def
from xdsl.parser import Parser
from xdsl.pattern_rewriter import (
    PatternRewriter,
    PatternRewriteWalker,
    RewritePattern,
    op_type_rewrite_pattern,
)


@irdl_op_definition
class ReshapeOp(IRDLOperation):
    name = "tensor.reshape"
    source = operand_def()
    shape = operand_def()
    result = result_def()


@irdl_op_definition
class ShapeOfOp(IRDLOperation):
    name = "shape.shape_of"
    arg = operand_def()
    result = result_def()


class AddToSub(RewritePattern):
    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: arith.AddiOp, rewriter: PatternRewriter):
        rewriter.replace(op, arith.SubiOp(op.lhs, op.rhs))


class ShapeOfReshape(RewritePattern):
    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: ShapeOfOp, rewriter: PatternRewriter):
        if isinstance(producer := op.arg.owner, ReshapeOp):
            rewriter.replace(op, [], [producer.shape])
            if not producer.result.uses:  # MLIR's greedy driver does this itself.
                rewriter.erase(producer)


if __name__ == "__main__":
    name, size = arguments()
    context = Context()
    for dialect in (builtin.Builtin, func.Func, arith.Arith):
        context.load_dialect(dialect)
    context.load_op(ReshapeOp)
    context.load_op(ShapeOfOp)
    module = Parser(context, WORKLOADS[name](size)).parse_module()
    # The bare pattern: wrapping it in GreedyRewritePatternApplier is slower.
    walker = PatternRewriteWalker(AddToSub() if name == "chain" else ShapeOfReshape())
    start = time.process_time()
    walker.rewrite_module(module)
    seconds = time.process_time() - start
    module.verify()
    report(name, size, seconds, str(module))
