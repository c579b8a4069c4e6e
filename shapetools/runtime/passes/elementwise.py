"""Rewrites the ops that convert-elementwise-to-linalg would get wrong."""

from mlir import ir
from mlir.dialects import arith, scf, tensor

from shapetools.ir.edits import before, ops_in, replace
from shapetools.rewrite.queries import has_trait
from shapetools.runtime.extents import is_tensor


def prepare_elementwise(module: ir.Operation) -> None:
    for op in ops_in(module):
        if not has_trait(op, "Elementwise") or len(op.results) != 1 or not is_tensor(op.result):
            continue
        if isinstance(op, arith.SelectOp) and not is_tensor(op.condition):
            _branch(op)
        elif op.result.type.has_rank and op.result.type.encoding is not None:
            _drop_encodings(op)


def _drop_encodings(op: ir.OpView) -> None:
    """The conversion would build a result without the encoding."""

    def plain(type: ir.RankedTensorType) -> ir.Type:
        return ir.RankedTensorType.get(type.shape, type.element_type)

    type = op.result.type
    with before(op):
        for position, value in enumerate(op.operands):
            if is_tensor(value):
                op.operands[position] = tensor.cast(plain(value.type), value)
        copy = op.clone().result
        copy.set_type(plain(type))
        replace(op, [tensor.cast(type, copy)])


def _branch(op: arith.SelectOp) -> None:
    """The conversion would select element by element, though the two shapes may differ."""
    with before(op):
        branch = scf.IfOp(op.condition, [op.result.type], has_else=True)
        for region, value in zip(branch.regions, (op.true_value, op.false_value), strict=True):
            scf.YieldOp([value], ip=ir.InsertionPoint(region.blocks[0]))
    replace(op, branch.results)
