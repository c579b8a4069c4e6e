"""Guards on the rules of cf."""

from typing import Any

from mlir import ir

from shapetools.upstream.guards import guard
from shapetools.upstream.prefilters import HasOperandCount


def _is_reachable(block: ir.Block) -> bool:
    entry, seen, pending = block.region.blocks[0], {block}, [block]
    while pending:
        if (last := pending.pop()) == entry:
            return True
        earlier = set(last.predecessors) - seen
        seen |= earlier
        pending += earlier
    return False


@guard("canonicalize<cf.br>", only_if=~HasOperandCount(0))
def branch_closes_a_dead_loop(op: Any) -> bool:
    """Merges an unreachable loop's blocks, so that an op uses its own result and folds forever."""
    return len(op.successors[0].predecessors) == 1 and not _is_reachable(op.operation.block)
