"""rewrite_official.py NAME SIZE: a Python callback in the official RewritePatternSet."""

import time

from mlir import ir, rewrite
from mlir.dialects import arith, shape, tensor
from rewrite_workloads import WORKLOADS, arguments, report


def add_to_sub(op, rewriter):
    with rewriter.ip:
        new = arith.SubIOp(op.lhs, op.rhs, loc=op.location)
    rewriter.replace_op(op, new)


def shape_of_reshape(op, rewriter):
    producer = op.arg.owner
    if not isinstance(producer, tensor.ReshapeOp):
        return True  # A true value means no match.
    rewriter.replace_op(op, [producer.shape])


def frozen_patterns(name):
    patterns = rewrite.RewritePatternSet()
    if name == "chain":
        patterns.add(arith.AddIOp, add_to_sub)
    else:
        patterns.add(shape.ShapeOfOp, shape_of_reshape)
    return patterns.freeze()


def measure(make_patterns):
    name, size = arguments()
    with ir.Context() as context:
        context.enable_multithreading(False)
        module = ir.Module.parse(WORKLOADS[name](size))
        patterns = make_patterns(name)
        config = rewrite.GreedyRewriteConfig()
        config.use_top_down_traversal = True
        config.enable_folding = False  # Or (a - b) + b folds and is never rewritten.
        config.enable_constant_cse = False
        config.region_simplification_level = rewrite.GreedySimplifyRegionLevel.DISABLED
        start = time.process_time()
        rewrite.apply_patterns_and_fold_greedily(module, patterns, config)
        seconds = time.process_time() - start
        module.operation.verify()
        report(name, size, seconds, str(module))


if __name__ == "__main__":
    measure(frozen_patterns)
