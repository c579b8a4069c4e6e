"""Offsets, sizes and strides that are constant, but cannot be made static."""

from mlir import ir

from shapetools.upstream.prefilters import HasConstantOperand, HasPoisonOperand, HasProducer
from shapetools.upstream.queries import DYNAMIC, integer, is_poison, producer

_MIXING = (
    *("affine.delinearize_index", "affine.linearize_index", "linalg.pack", "linalg.unpack"),
    *("memref.reinterpret_cast", "memref.subview", "scf.forall", "tensor.extract_slice"),
    *("tensor.insert_slice", "tensor.pad", "tensor.parallel_insert_slice"),
)
"""The ops with mixed static and dynamic offsets, sizes or strides."""

_OWN = HasPoisonOperand | HasConstantOperand(value=DYNAMIC)
MAY_HAVE_UNUSABLE_SIZE = _OWN | HasProducer(
    *_MIXING, where=_OWN | HasProducer(*_MIXING, where=_OWN)
)


def has_unusable_size(op: ir.OpView, above: int = 2) -> bool:
    """Also looks at producers, to the depth `above`, since some rules read their sizes too."""
    for operand in op.operands:
        if isinstance(operand.type, ir.IndexType) and (
            is_poison(operand) or integer(operand) == DYNAMIC
        ):
            return True
        source = producer(operand, *_MIXING) if above else None
        if source and has_unusable_size(source, above - 1):
            return True
    return False
