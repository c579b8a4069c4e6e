"""Repairs of linalg."""

from mlir import ir
from mlir.dialects import linalg

from shapetools import Constants, Folded, PatternSet, fold
from shapetools import helpers as h


@fold(linalg.PackOp, replaces=True)
def fold_pack_of_splat(op: linalg.PackOp, constants: Constants) -> Folded | None:
    """Packs a splat into a splat, if there is no padding value or it is known to be the same."""
    source, type = constants.source, op.dest.type
    if not isinstance(source, ir.DenseElementsAttr) or not source.is_splat:
        return None
    if not type.has_static_shape or type.element_type != op.source.type.element_type:
        return None
    padding = constants.padding_value
    if op.padding_value is not None and (padding is None or padding != source.get_splat_value()):
        return None
    return h.resize_splat(source, type)


RULES = PatternSet(fold_pack_of_splat)
