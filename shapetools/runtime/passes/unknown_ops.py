"""Refuses ops of other projects by name, before upstream's passes fail on them in their own way."""

from mlir import ir

from shapetools.ir.dialects import open_dialects
from shapetools.ir.edits import ops_in, refusal
from shapetools.runtime.extents import is_tensor


def check_unknown_regions(module: ir.Operation) -> None:
    """The inliner aborts on an unregistered op with regions, which might be a symbol table."""
    for op in ops_in(module):
        if op.regions and not op.context.is_registered_operation(op.operation.name):
            raise refusal(op, f"no pass of the pipeline lowers '{op.operation.name}'")


def check_unknown_tensor_ops(module: ir.Operation) -> None:
    """Runs just before bufferization, so that a user's pass in an earlier stage can lower them."""
    for op in ops_in(module):
        name = op.operation.name
        is_known = op.context.is_registered_operation(name)
        is_unknown = not is_known or name.partition(".")[0] in open_dialects
        if is_unknown and any(map(is_tensor, (*op.operands, *op.results))):
            raise refusal(op, f"no pass of the pipeline lowers '{name}'")
