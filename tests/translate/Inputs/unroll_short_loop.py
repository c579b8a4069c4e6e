from mlir.dialects import scf

from shapetools import constant, constant_int, pattern

MAX_TRIPS = 4


@pattern(scf.ForOp)
def unroll_short_loop(op, rewriter):
    """Replaces a loop of a few iterations by that many copies of its body."""
    bounds = [constant_int(value) for value in (op.lowerBound, op.upperBound, op.step)]
    if None in bounds or bounds[2] <= 0 or op.unsignedCmp:
        return rewriter.decline("the bounds are not signed constants")
    trips = range(*bounds)
    if len(trips) > MAX_TRIPS:
        return rewriter.decline("the loop is too long")
    *body, terminator = op.body.operations
    if any(len(inner.regions) > 0 for inner in body):
        return rewriter.decline("the body has nested regions")

    carried = list(op.initArgs)
    for i in trips:
        mapping = dict(zip(op.inner_iter_args, carried, strict=False))
        mapping[op.induction_variable] = constant(op.lowerBound, i)
        for inner in body:
            copy = rewriter.clone(
                inner, operands=[mapping.get(value, value) for value in inner.operands]
            )
            mapping.update(zip(inner.results, copy.results, strict=False))
        carried = [mapping.get(value, value) for value in terminator.operands]
    return carried
