"""Rules on affine: maps and their operands, and the basis of an index."""

from mlir import ir
from mlir.dialects import affine

from shapetools import Replacement, Rewriter, pattern, producer
from shapetools import helpers as h


def operand_for(
    expr: ir.AffineExpr, op: affine.AffineMinOp | affine.AffineMaxOp
) -> ir.Value | None:
    """Returns the operand that an expression is, if it is a bare dimension or symbol."""
    if isinstance(expr, ir.AffineDimExpr):
        return op.operands[expr.position]
    if isinstance(expr, ir.AffineSymbolExpr):
        return op.operands[h.get_affine_map(op).n_dims + expr.position]
    return None


@pattern(affine.AffineMinOp, affine.AffineMaxOp, replaces="MergeAffineMinMaxOp")
def flatten_extremum(
    op: affine.AffineMinOp | affine.AffineMaxOp, rewriter: Rewriter
) -> Replacement:
    """Rewrites min(a, min(b, c)) to min(a, b, c), and likewise for max."""
    map = h.get_affine_map(op)
    dims, symbols = list(op.operands[: map.n_dims]), list(op.operands[map.n_dims :])
    kept, inlined = [], []
    for expr in map.results:
        operand = operand_for(expr, op)
        inner = None if operand is None else producer(operand, type(op))
        if inner is None:
            kept.append(expr)
            continue
        # The inputs of the inner map are numbered after those so far.
        inner_map = h.get_affine_map(inner)
        for result in inner_map.results:
            shifted = result.shift_dims(inner_map.n_dims, len(dims))
            inlined.append(shifted.shift_symbols(inner_map.n_symbols, len(symbols)))
        dims.extend(inner.operands[: inner_map.n_dims])
        symbols.extend(inner.operands[inner_map.n_dims :])
    if not inlined:
        return rewriter.decline("no result of the map is an op of the same kind")
    return type(op)(ir.AffineMap.get(len(dims), len(symbols), kept + inlined), dims + symbols)


@pattern(affine.AffineDelinearizeIndexOp, replaces="DropUnitExtentBasis")
def drop_unit_basis(op: affine.AffineDelinearizeIndexOp, rewriter: Rewriter) -> Replacement:
    """Removes each 1 from the basis of a delinearization: the only index below 1 is 0."""
    basis = h.get_mixed_basis(op)
    wide = [size for size in basis if not h.is_one_integer(size)]
    if len(wide) == len(basis):
        return rewriter.decline("no size of the basis is 1")
    zero = h.get_value_or_create_constant_index_op(0)
    is_bounded = h.has_outer_bound(op)
    if not wide and is_bounded:
        return [zero] * len(basis)
    smaller = h.create(affine.AffineDelinearizeIndexOp, op.linear_index, wide, is_bounded)
    remaining = iter(smaller.results)
    indices = [] if is_bounded else [next(remaining)]
    for size in basis:
        indices.append(zero if h.is_one_integer(size) else next(remaining))
    return indices
