"""Builds branches and loops. Each body is given as a Python function."""

from collections.abc import Callable, Sequence

from mlir import ir
from mlir.dialects import scf, tensor

from shapetools import at_end, extent_tensor_type
from shapetools.patterns.lowering.scalars import Flag, Index, value_of


def branch(
    condition: Flag,
    if_true: Sequence[Index | Flag],
    otherwise: Callable[[], Sequence[Index | Flag]],
) -> list[Index | Flag]:
    """`if_true` if the condition holds. Otherwise the ops that `otherwise` builds are run."""
    if isinstance(condition, bool):
        return list(if_true if condition else otherwise())
    values = [value_of(scalar) for scalar in if_true]
    op = scf.IfOp(condition, [value.type for value in values], has_else=True)
    with at_end(op.then_block):
        scf.yield_(values)
    with at_end(op.else_block):
        scf.yield_([value_of(scalar) for scalar in otherwise()])
    return list(op.results)


def accumulate(
    count: Index, initial: Index | Flag, step: Callable[[ir.Value, ir.Value], Index | Flag]
) -> ir.Value:
    """`step(position, so_far)` for each position in `range(count)`."""
    loop = scf.ForOp(value_of(0), value_of(count), value_of(1), [value_of(initial)])
    with at_end(loop.body):
        scf.yield_([value_of(step(*loop.body.arguments))])
    return loop.result


def generate(length: Index, element: Callable[[ir.Value], Index]) -> ir.Value:
    """The `tensor<?xindex>` of `element(position)` for each position in `range(length)`."""
    op = tensor.GenerateOp(extent_tensor_type(), [value_of(length)])
    body = op.body.blocks.append(ir.IndexType.get())
    with at_end(body):
        tensor.yield_(value_of(element(body.arguments[0])))
    return op.result
