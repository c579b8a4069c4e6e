"""Guards on the rules of vector."""

from typing import Any

from mlir import ir

from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import HasConstantOperand, HasPoisonOperand, HasProducer
from shapetools.upstream.queries import is_poison, producer


def _is_in_mask_region(op: Any) -> bool:
    return bool(op.operation.parent.name == "vector.mask")


def _is_masked(transfer: Any) -> bool:
    return transfer.mask is not None or _is_in_mask_region(transfer)


@guard("fold<vector.insert>", only_if=HasPoisonOperand & HasConstantOperand(1))
def inserts_poison_into_constant(op: Any) -> bool:
    """Aborts when it takes poison for a number."""
    return is_poison(op.operands[0]) and not is_poison(op.dest)


@guard("fold<vector.transfer_write>", only_if=HasProducer("vector.transfer_read", position=0))
def copy_is_masked(op: Any) -> bool:
    """Takes a masked copy of a whole tensor for the tensor."""
    read = producer(op.operands[0], "vector.transfer_read")
    if not isinstance(op.base.type, ir.RankedTensorType) or read.base.type != op.base.type:
        return False
    return op.operands[0].type.shape == op.base.type.shape and (_is_masked(op) or _is_masked(read))


@guard(
    "fold<vector.transfer_read>",
    "FoldWaw<vector.transfer_write>",
    "TransferReadAfterWriteToBroadcast<vector.transfer_read>",
    only_if=HasProducer("vector.transfer_write"),
)
def transfer_is_in_mask_region(op: Any) -> bool:
    """Overlooks the `vector.mask` around a transfer that follows a write."""
    return _is_in_mask_region(op)
