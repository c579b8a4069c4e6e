from mlir import ir
from mlir.dialects import affine

from shapetools import constant_int, pattern


@pattern(affine.AffineApplyOp)
def apply_constant_operands(op, rewriter):
    """Moves the constant operands of an apply into its map."""
    old_map = op.map.value
    dims, symbols, replacements = [], [], []
    for position, operand in enumerate(op.mapOperands):
        number = constant_int(operand)
        if number is not None:
            replacements.append(ir.AffineConstantExpr.get(number))
        elif position < old_map.n_dims:
            replacements.append(ir.AffineDimExpr.get(len(dims)))
            dims.append(operand)
        else:
            replacements.append(ir.AffineSymbolExpr.get(len(symbols)))
            symbols.append(operand)
    if len(dims) + len(symbols) == old_map.n_inputs:
        return rewriter.decline("no operand is constant")

    expr = substitute(
        old_map.results[0], replacements[: old_map.n_dims], replacements[old_map.n_dims :]
    )
    return affine.apply(ir.AffineMap.get(len(dims), len(symbols), [expr]), dims + symbols)


def substitute(expr, dims, symbols):
    """replaceDimsAndSymbols, which the bindings lack."""
    if isinstance(expr, ir.AffineDimExpr):
        return dims[expr.position]
    if isinstance(expr, ir.AffineSymbolExpr):
        return symbols[expr.position]
    if isinstance(expr, ir.AffineConstantExpr):
        return expr
    lhs, rhs = substitute(expr.lhs, dims, symbols), substitute(expr.rhs, dims, symbols)
    if isinstance(expr, ir.AffineAddExpr):
        return lhs + rhs
    if isinstance(expr, ir.AffineMulExpr):
        return lhs * rhs
    if isinstance(expr, ir.AffineModExpr):
        return lhs % rhs
    if isinstance(expr, ir.AffineFloorDivExpr):
        return ir.AffineExpr.get_floor_div(lhs, rhs)
    return ir.AffineExpr.get_ceil_div(lhs, rhs)
