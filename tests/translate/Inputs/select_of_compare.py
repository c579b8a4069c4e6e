from mlir.dialects import arith

from shapetools import enum_value, pattern

Predicate = arith.CmpIPredicate

# What is built if the select keeps the order of the compared values, and if it swaps them.
BUILDERS = {
    Predicate.slt: (arith.minsi, arith.maxsi),
    Predicate.sle: (arith.minsi, arith.maxsi),
    Predicate.sgt: (arith.maxsi, arith.minsi),
    Predicate.sge: (arith.maxsi, arith.minsi),
    Predicate.ult: (arith.minui, arith.maxui),
    Predicate.ule: (arith.minui, arith.maxui),
    Predicate.ugt: (arith.maxui, arith.minui),
    Predicate.uge: (arith.maxui, arith.minui),
}


@pattern(arith.SelectOp)
def select_of_compare(op, rewriter):
    """a < b ? a : b  ->  min(a, b), and so on."""
    compare = rewriter.producer(op.condition, arith.CmpIOp)
    if compare is None:
        return rewriter.decline("the condition is not a comparison")
    predicate = enum_value(compare.predicate, Predicate)
    if predicate not in BUILDERS:
        return rewriter.decline("the comparison is not an ordering")
    straight, swapped = BUILDERS[predicate]
    arms = (op.true_value, op.false_value)
    if arms == (compare.lhs, compare.rhs):
        return straight(*arms)
    if arms == (compare.rhs, compare.lhs):
        return swapped(*arms)
    return rewriter.decline("the arms are not the compared values")
