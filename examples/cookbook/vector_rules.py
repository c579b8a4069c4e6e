"""Rules on vector: positions that are static or dynamic, and the elements of constants."""

from mlir import ir
from mlir.dialects import arith, vector

from shapetools import Replacement, Rewriter, constant_attribute, pattern
from shapetools import helpers as h

MOST_COPIED_ELEMENTS = 256


@pattern(vector.ExtractOp, replaces="ExtractOpFromCreateMask")
def extract_from_mask(op: vector.ExtractOp, rewriter: Rewriter) -> Replacement:
    """Replaces a part of a mask with a smaller mask, or with false if it is out of the bounds."""
    mask = rewriter.producer(op.source, vector.CreateMaskOp)
    type = op.result.type
    if mask is None or not isinstance(type, ir.VectorType):
        return rewriter.decline("it does not extract a vector from a create_mask")
    mask_type = mask.result.type
    position = h.get_mixed_position(op)
    if len(position) == mask_type.rank:
        return rewriter.decline("it extracts a single element")
    is_inside = True
    for dim, index in enumerate(position):
        bound = h.get_constant_int_value(mask.operands[dim])
        known = h.get_constant_int_value(index)
        if bound is None:
            is_inside = False
        elif bound <= 0 or (known is not None and known >= bound):
            return arith.constant(type, h.get_zero_attr(type))
        elif known is None and (bound < mask_type.shape[dim] or mask_type.scalable_dims[dim]):
            is_inside = False
    if not is_inside:
        return rewriter.decline("the position may be on either side of a bound")
    return vector.create_mask(type, mask.operands[len(position) :])


@pattern(vector.InsertStridedSliceOp, replaces="InsertStridedSliceConstantFolder")
def insert_constant_slice(op: vector.InsertStridedSliceOp, rewriter: Rewriter) -> Replacement:
    """Computes the insertion of one constant into another, unless that duplicates a large one."""
    part, whole = constant_attribute(op.valueToStore), constant_attribute(op.dest)
    if not isinstance(part, ir.DenseElementsAttr) or not isinstance(whole, ir.DenseElementsAttr):
        return rewriter.decline("an operand is not a dense constant")
    type = op.result.type
    if type.scalable or h.has_non_unit_strides(op):
        return rewriter.decline("the vector is scalable, or the slice has gaps")
    if h.get_num_elements(type) > MOST_COPIED_ELEMENTS and not h.has_one_use(op.dest):
        return rewriter.decline("the destination is large, and has other uses")

    strides = h.compute_strides(type.shape)
    part_strides = h.compute_strides(op.valueToStore.type.shape)
    # A slice of lower rank lies along the last dimensions.
    last_strides = strides[len(strides) - len(part_strides) :]
    corner = h.linearize(h.get_i64_sub_array(op.offsets), strides)
    elements = list(h.get_values(ir.Attribute, whole))
    for index, element in enumerate(h.get_values(ir.Attribute, part)):
        elements[corner + h.linearize(h.delinearize(index, part_strides), last_strides)] = element
    return arith.constant(type, h.get_dense_elements_attr(type, elements))
