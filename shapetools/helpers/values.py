"""Values, ops, types and attributes."""

from __future__ import annotations

from collections.abc import Sequence

from mlir import ir

from shapetools.helpers.binding import from_header, overload
from shapetools.helpers.hints import Count, Elements, Natural, References, TypedAttr, Unsigned
from shapetools.helpers.numbers import APFloat, APInt, FltSemantics

cpp = from_header("mlir/IR/Value.h")


@cpp("value.hasOneUse()", unfinished=True)
def has_one_use(value: ir.Value) -> bool:
    """Whether exactly one operand is `value`."""


@cpp("value.use_empty()", unfinished=True)
def use_empty(value: ir.Value) -> bool:
    """Whether nothing uses `value`."""


@cpp("value.getUsers()", unfinished=True)
def get_users(value: ir.Value) -> Elements[ir.OpView]:
    """The owner of each use. An op that uses `value` twice is listed twice."""


@cpp(
    "value.getParentBlock()",
    'need(value.getParentBlock(), "its op is in no block")',
    unfinished=True,
)
def get_parent_block(value: ir.Value) -> ir.Block:
    """The block that defines `value`."""


@cpp(
    "value.getParentRegion()",
    'need(value.getParentRegion(), "its op is in no region")',
    unfinished=True,
)
def get_parent_region(value: ir.Value) -> ir.Region:
    """The region that defines `value`."""


@cpp("operand->get()")
def get(operand: ir.OpOperand) -> ir.Value:
    """The value of an operand, or of a use."""


cpp = from_header("mlir/IR/Operation.h")


@cpp("op->getOpOperands()", unfinished=True)
def get_op_operands(op: ir.OpView) -> References[ir.OpOperand]:
    """The operands, each with its owner and its number."""


@cpp("op->getOperandTypes()", unfinished=True)
def get_operand_types(op: ir.OpView) -> Sequence[ir.Type]:
    """The type of each operand."""


@cpp("op->getDiscardableAttrDictionary()", unfinished=True)
def get_discardable_attr_dictionary(op: ir.OpView) -> ir.DictAttr:
    """The attributes that are no part of the op's definition."""


@cpp(
    "op->setDiscardableAttrs(attrs)",
    checked="(op->setDiscardableAttrs(attrs), Attribute())",
    edits="op",
    unfinished=True,
)
def set_discardable_attrs(op: ir.OpView, attrs: ir.DictAttr) -> None:
    """Replaces all of those."""


@cpp("op->isAncestor(other)", unfinished=True)
def is_ancestor(op: ir.OpView, other: ir.OpView) -> bool:
    """Whether `other` is `op`, or is nested in it."""


@cpp("op->isProperAncestor(other)", unfinished=True)
def is_proper_ancestor(op: ir.OpView, other: ir.OpView) -> bool:
    """Whether `other` is nested in `op`."""


@cpp("op->getPrevNode()", 'need(op->getBlock(), "the op is in no block")', unfinished=True)
def get_prev_node(op: ir.OpView) -> ir.OpView | None:
    """The op before `op` in its block."""


@cpp("op->getNextNode()", 'need(op->getBlock(), "the op is in no block")', unfinished=True)
def get_next_node(op: ir.OpView) -> ir.OpView | None:
    """The op after `op` in its block."""


cpp = from_header("mlir/Interfaces/SideEffectInterfaces.h")


@cpp("isMemoryEffectFree(op)")
def is_memory_effect_free(op: ir.OpView) -> bool:
    """Whether neither `op` nor an op in it has a memory effect."""


@cpp("isOpTriviallyDead(op)")
def is_op_trivially_dead(op: ir.OpView) -> bool:
    """Whether `op` is unused and can be erased."""


cpp = from_header("mlir/IR/TypeUtilities.h")


@overload
@cpp("getElementTypeOrSelf(type)")
def get_element_type_or_self(type: ir.Type) -> ir.Type:
    """The element type of a shaped type, and any other type as it is."""


@overload
@cpp("getElementTypeOrSelf(value)", unfinished=True)
def get_element_type_or_self(value: ir.Value) -> ir.Type: ...


@cpp("succeeded(verifyCompatibleShape(first, second))")
def verify_compatible_shape(first: ir.Type, second: ir.Type) -> bool:
    """Whether the two may have the same shape at run time."""


cpp = from_header("mlir/IR/BuiltinTypes.h")


@cpp("type.isIntOrIndex()")
def is_int_or_index(type: ir.Type) -> bool:
    """Whether `type` is a scalar integer or an index."""


@cpp("type.isIntOrFloat()")
def is_int_or_float(type: ir.Type) -> bool:
    """Whether `type` is a scalar integer or a float."""


@cpp("type.isIntOrIndexOrFloat()")
def is_int_or_index_or_float(type: ir.Type) -> bool:
    """Whether `type` is a scalar integer, an index or a float."""


@cpp("type.isInteger(width)")
def is_integer(type: ir.Type, width: Count) -> bool:
    """Whether `type` is an integer of that width, of any signedness."""


@cpp("type.isSignlessInteger(width)")
def is_signless_integer(type: ir.Type, width: Count) -> bool:
    """Whether `type` is such as `i8`, of that width."""


@cpp("type.isUnsignedInteger()")
def is_unsigned_integer(type: ir.Type) -> bool:
    """Whether `type` is such as `ui8`."""


@cpp("type.getIntOrFloatBitWidth()", 'need(type.isIntOrFloat(), "the type has no width")')
def get_int_or_float_bit_width(type: ir.Type) -> Unsigned:
    """The width of an integer or a float type."""


@cpp("type.getFloatSemantics()")
def get_float_semantics(type: ir.FloatType) -> FltSemantics:
    """The format of a float type."""


@cpp("type.getNumElements()", "isCountable(type)")
def get_num_elements(type: ir.ShapedType) -> Natural:
    """The product of a static shape."""


@cpp("type.getNumDynamicDims()", "isRanked(type)")
def get_num_dynamic_dims(type: ir.ShapedType) -> Unsigned:
    """How many sizes are dynamic."""


@cpp("type.getDynamicDimIndex(dim)", "isDynamicDim(type, dim)")
def get_dynamic_dim_index(type: ir.ShapedType, dim: Count) -> Unsigned:
    """The position of a dynamic dimension among the dynamic ones."""


@overload
@cpp("type.clone(element_type)", "canHold(type, element_type)")
def clone(type: ir.ShapedType, element_type: ir.Type) -> ir.ShapedType:
    """`type` with another element type, or with another shape."""


@overload
@cpp("type.clone(shape)", "canHaveShape(type, shape)")
def clone(type: ir.ShapedType, shape: Sequence[int]) -> ir.ShapedType: ...


cpp = from_header("mlir/IR/Builders.h")


@cpp("builder.getZeroAttr(type)", "hasConstant(type, 0)")
def get_zero_attr(type: ir.Type) -> TypedAttr | None:
    """Zero, as a scalar or a splat. None if `type` has no numbers."""


@cpp("builder.getOneAttr(type)", "hasConstant(type, 1)")
def get_one_attr(type: ir.Type) -> TypedAttr | None:
    """One, as a scalar or a splat. None if `type` has no numbers."""


@cpp("builder.getIndexAttr(number)")
def get_index_attr(number: int) -> ir.IntegerAttr:
    """An integer of type `index`."""


@cpp("builder.getIndexTensorAttr(numbers)")
def get_index_tensor_attr(numbers: Sequence[int]) -> ir.DenseIntElementsAttr:
    """The elements of a `tensor<Nxindex>`."""


@cpp("builder.getI64ArrayAttr(numbers)")
def get_i64_array_attr(numbers: Sequence[int]) -> ir.ArrayAttr:
    """An array of `i64` attributes."""


@cpp("builder.getBoolArrayAttr(flags)")
def get_bool_array_attr(flags: Sequence[bool]) -> ir.ArrayAttr:
    """An array of boolean attributes."""


@cpp("IntegerAttr::get(type, number)", "fits(number, type)")
def get_integer_attr(type: ir.Type, number: APInt) -> ir.IntegerAttr:
    """An integer or index attribute of the width of `number`."""


@cpp("FloatAttr::get(type, number)", "fits(number, type)")
def get_float_attr(type: ir.Type, number: APFloat) -> ir.FloatAttr:
    """A float attribute of the format of `number`."""


cpp = from_header("mlir/IR/BuiltinAttributes.h")


@overload
@cpp("attr.getValue()")
def get_value(attr: ir.IntegerAttr) -> APInt:
    """The bits of an integer or a float attribute."""


@overload
@cpp("attr.getValue()")
def get_value(attr: ir.FloatAttr) -> APFloat: ...


@overload
@cpp("attr.getSplatValue<kind>()", "isSplatOf<kind>(attr)")
def get_splat_value(kind: type[APInt], attr: ir.DenseElementsAttr) -> APInt:
    """The one element of a splat, as an `APInt` or an `APFloat`."""


@overload
@cpp("attr.getSplatValue<kind>()", "isSplatOf<kind>(attr)")
def get_splat_value(kind: type[APFloat], attr: ir.DenseElementsAttr) -> APFloat: ...


@overload
@cpp("attr.getValues<kind>()", "hasElementsOf<kind>(attr)")
def get_values(kind: type[ir.Attribute], attr: ir.DenseElementsAttr) -> Elements[ir.Attribute]:
    """The elements in row-major order: attributes of any element type, or numbers."""


@overload
@cpp("attr.getValues<kind>()", "hasElementsOf<kind>(attr)")
def get_values(kind: type[APInt], attr: ir.DenseElementsAttr) -> Elements[APInt]: ...


@overload
@cpp("attr.getValues<kind>()", "hasElementsOf<kind>(attr)")
def get_values(kind: type[APFloat], attr: ir.DenseElementsAttr) -> Elements[APFloat]: ...


@cpp("DenseElementsAttr::get(type, elements)", "fillUp(elements, type)")
def get_dense_elements_attr(
    type: ir.ShapedType, elements: Sequence[ir.Attribute] | Sequence[APInt] | Sequence[APFloat]
) -> ir.DenseElementsAttr:
    """`DenseElementsAttr::get`, of all the elements or of one for a splat."""


@cpp("attr.reshape(type)", "canReshape(attr, type)")
def reshape(attr: ir.DenseElementsAttr, type: ir.ShapedType) -> ir.DenseElementsAttr:
    """The same elements in another shape."""


@cpp("attr.resizeSplat(type)", "canResize(attr, type)")
def resize_splat(attr: ir.DenseElementsAttr, type: ir.ShapedType) -> ir.DenseElementsAttr:
    """The same splat with another number of elements."""


cpp = from_header("mlir/Dialect/SparseTensor/IR/SparseTensor.h")


@cpp("sparse_tensor::getSparseTensorEncoding(type)")
def get_sparse_tensor_encoding(type: ir.Type) -> ir.Attribute | None:
    """None unless `type` is a sparse tensor."""
