"""What upstream's folders leave of the shapes that the lowering has built."""

from mlir.dialects import tensor

from shapetools import Constants, Folded, constant_int, fold, producer
from shapetools.patterns.support.extents import uncast


@fold(tensor.ExtractOp)
def extract_through_casts(op: tensor.ExtractOp, constants: Constants) -> Folded:
    """extract(cast(from_elements(%a, %b)))[1]  ->  %b"""
    if producer(op.tensor, tensor.CastOp) is None or len(op.indices) != 1:
        return None
    listed, position = (
        producer(uncast(op.tensor), tensor.FromElementsOp),
        constant_int(op.indices[0]),
    )
    if listed is None or position is None or not 0 <= position < len(listed.elements):
        return None
    return listed.elements[position]
