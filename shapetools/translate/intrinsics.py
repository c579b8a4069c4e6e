"""The classes and functions of `mlir.ir` and `shapetools` that have a counterpart in C++.

In a template, `{0}` is the first argument. In that of a member, `{self}` ends in `.` or `->`.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import shapetools.rewrite.queries as queries
import shapetools.rewrite.shape_types as shape_types
from shapetools.translate.types import (
    ATTRIBUTE,
    BLOCK,
    BOOL,
    CONTEXT,
    COUNT,
    FLOAT,
    INT64,
    LOCATION,
    OP,
    REGION,
    STRING,
    TYPE,
    TYPES,
    USE,
    VALUE,
    VALUES,
    Handle,
    Int,
    List,
    Maybe,
    Op,
    Type,
)


class Entry(NamedTuple):
    template: str
    result: Type
    parameters: Mapping[str, Type] | None = None
    """None for a property."""
    defaults: tuple[str, ...] = ()
    """For the last parameters."""
    spelling: str = ""


SIZES, _WIDTH = List(INT64, "ArrayRef"), Int(0, 2**24)
_SHAPED, _DIM = Handle("ShapedType"), {"dim": INT64}


def _get(accessor: str, result: Type, spelling: str = "") -> Entry:
    return Entry(f"{{self}}{accessor}()", result, spelling=spelling)


MEMBERS: dict[str, dict[str, Entry]] = {
    "Value": {
        "location": _get("getLoc", LOCATION),
        "context": _get("getContext", CONTEXT),
        "uses": _get("getUses", List(USE, "references")),
    },
    "BlockArgument": {
        "arg_number": _get("getArgNumber", COUNT, "unsigned"),
        "owner": _get("getOwner", BLOCK),
    },
    "OpResult": {
        "result_number": _get("getResultNumber", COUNT, "unsigned"),
        "owner": _get("getOwner", OP),
    },
    "OpOperand *": {
        "owner": _get("getOwner", OP),
        "operand_number": _get("getOperandNumber", COUNT, "unsigned"),
    },
    "Block *": {
        "arguments": Entry("ValueRange({self}getArguments())", VALUES),
        "operations": _get("getOperations", List(OP, "references")),
        "owner": _get("getParentOp", OP),
        "region": _get("getParent", REGION),
    },
    "Region *": {
        "blocks": _get("getBlocks", List(BLOCK, "references")),
        "owner": _get("getParentOp", OP),
    },
    "Type": {
        "context": _get("getContext", CONTEXT),
        "width": _get("getIntOrFloatBitWidth", _WIDTH, "unsigned"),
        "element_type": Entry("getShapedOrComplexElementType({this})", TYPE),
    },
    "ShapedType": {
        "element_type": _get("getElementType", TYPE),
        "has_rank": _get("hasRank", BOOL),
        "has_static_shape": _get("hasStaticShape", BOOL),
        "rank": _get("getRank", COUNT),
        "shape": _get("getShape", SIZES),
        "get_dim_size": Entry("{self}getDimSize({0})", INT64, _DIM),
        "is_dynamic_dim": Entry("{self}isDynamicDim({0})", BOOL, _DIM),
        "is_static_dim": Entry("{self}isStaticDim({0})", BOOL, _DIM),
    },
    "RankedTensorType": {"encoding": _get("getEncoding", Maybe(ATTRIBUTE))},
    "BaseMemRefType": {"memory_space": _get("getMemorySpace", Maybe(ATTRIBUTE))},
    "MemRefType": {"layout": Entry("Attribute({self}getLayout())", ATTRIBUTE)},
    "VectorType": {"scalable": _get("isScalable", BOOL)},
    "ComplexType": {"element_type": _get("getElementType", TYPE)},
    "IntegerType": {
        "width": _get("getWidth", _WIDTH, "unsigned"),
        **{
            f"is_{one}": _get(f"is{one.title()}", BOOL)
            for one in ("signless", "signed", "unsigned")
        },
    },
    "FunctionType": {
        "inputs": _get("getInputs", List(TYPE, "ArrayRef")),
        "results": _get("getResults", List(TYPE, "ArrayRef")),
    },
    "Attribute": {
        "context": _get("getContext", CONTEXT),
        "type": Entry("cast<TypedAttr>({this}).getType()", TYPE),
    },
    "IntegerAttr": {"value": Entry("getIntValue({this})", INT64), "type": _get("getType", TYPE)},
    "FloatAttr": {"value": _get("getValueAsDouble", FLOAT), "type": _get("getType", TYPE)},
    "BoolAttr": {"value": _get("getValue", BOOL)},
    "StringAttr": {"value": _get("getValue", STRING)},
    "FlatSymbolRefAttr": {"value": _get("getValue", STRING)},
    "TypeAttr": {"value": _get("getValue", TYPE)},
    "AffineMapAttr": {"value": _get("getValue", Handle("AffineMap"))},
    "AffineMap": {
        "is_permutation": _get("isPermutation", BOOL),
        "is_projected_permutation": _get("isProjectedPermutation", BOOL),
        "n_dims": _get("getNumDims", COUNT, "unsigned"),
        "n_symbols": _get("getNumSymbols", COUNT, "unsigned"),
    },
    "DenseElementsAttr": {
        "is_splat": _get("isSplat", BOOL),
        "type": _get("getType", _SHAPED),
        "get_splat_value": Entry("{self}{template}getSplatValue<Attribute>()", ATTRIBUTE, {}),
    },
}
NEEDS_A_RANK = ("rank", "shape", "get_dim_size", "is_dynamic_dim", "is_static_dim")

OF_ANY_OP = {
    "operands": _get("getOperands", VALUES, "OperandRange"),
    "results": _get("getResults", VALUES, "ResultRange"),
    "regions": _get("getRegions", List(REGION, "references")),
    "successors": _get("getSuccessors", List(BLOCK, "range")),
    "location": _get("getLoc", LOCATION),
    "context": _get("getContext", CONTEXT),
    "name": Entry("{self}getName().getStringRef()", STRING),
    "parent": _get("getParentOp", Maybe(Op(is_bare=True))),
    "block": _get("getBlock", BLOCK),
}


def _make(template: str, cls: str, defaults: tuple[str, ...] = (), **parameters: Type) -> Entry:
    return Entry(template, Handle(cls), parameters, defaults)


_SCALARS = {
    "Index": "Index",
    "F16": "Float16",
    "BF16": "BFloat16",
    "F32": "Float32",
    "F64": "Float64",
}
OF_CLASSES: dict[str, Entry] = {
    **{
        f"{cls}Type.get": _make(f"{{builder}}.get{name}Type()", f"{cls}Type")._replace(
            spelling="" if name == "Index" else "FloatType"
        )
        for name, cls in _SCALARS.items()
    },
    **{
        f"shape::{name}Type.get": _make(
            f"shape::{name}Type::get({{context}})", f"shape::{name}Type"
        )
        for name in ("Shape", "Size", "ValueShape", "Witness")
    },
    **{
        f"IntegerType.get_{name}": _make(
            f"{{builder}}.getIntegerType({{0}}{rest})", "IntegerType", width=INT64
        )
        for name, rest in (("signless", ""), ("signed", ", true"), ("unsigned", ", false"))
    },
    "VectorType.get": _make(
        "VectorType::get({0}, {1})", "VectorType", shape=SIZES, element_type=TYPE
    ),
    "MemRefType.get": _make(
        "MemRefType::get({0}, {1},"
        " cast_if_present<MemRefLayoutAttrInterface>(Attribute({2})), Attribute({3}))",
        "MemRefType",
        ("", ""),
        shape=SIZES,
        element_type=TYPE,
        layout=Maybe(ATTRIBUTE),
        memory_space=Maybe(ATTRIBUTE),
    ),
    "DenseElementsAttr.get": _make(
        "DenseElementsAttr::get({1}, ArrayRef<Attribute>({0}))",
        "DenseElementsAttr",
        attrs=List(ATTRIBUTE),
        type=_SHAPED,
    ),
    "RankedTensorType.get": _make(
        "RankedTensorType::get({0}, {1}, {2})",
        "RankedTensorType",
        ("",),
        shape=SIZES,
        element_type=TYPE,
        encoding=Maybe(ATTRIBUTE),
    ),
    "UnrankedTensorType.get": _make(
        "UnrankedTensorType::get({0})", "UnrankedTensorType", element_type=TYPE
    ),
    "ComplexType.get": _make("ComplexType::get({0})", "ComplexType", element_type=TYPE),
    "FunctionType.get": _make(
        "{builder}.getFunctionType({0}, {1})", "FunctionType", inputs=TYPES, results=TYPES
    ),
    "ShapedType.get_dynamic_size": Entry("ShapedType::kDynamic", Int(INT64.low, INT64.low), {}),
    "ShapedType.is_dynamic_size": Entry("ShapedType::isDynamic({0})", BOOL, {"dim_size": INT64}),
    "ShapedType.is_static_size": Entry("ShapedType::isStatic({0})", BOOL, {"dim_size": INT64}),
    "IntegerAttr.get": _make("IntegerAttr::get({0}, {1})", "IntegerAttr", type=TYPE, value=INT64),
    "FloatAttr.get": _make("FloatAttr::get({0}, {1})", "FloatAttr", type=TYPE, value=FLOAT),
    "BoolAttr.get": _make("{builder}.getBoolAttr({0})", "BoolAttr", value=BOOL),
    "StringAttr.get": _make("{builder}.getStringAttr({0})", "StringAttr", value=STRING),
    "FlatSymbolRefAttr.get": _make(
        "FlatSymbolRefAttr::get({context}, {0})", "FlatSymbolRefAttr", value=STRING
    ),
    "TypeAttr.get": _make("TypeAttr::get({0})", "TypeAttr", value=TYPE),
    "UnitAttr.get": _make("{builder}.getUnitAttr()", "UnitAttr"),
    "ArrayAttr.get": _make(
        "{builder}.getArrayAttr({0})", "ArrayAttr", attributes=List(ATTRIBUTE, "ArrayRef")
    ),
    "DenseI64ArrayAttr.get": _make(
        "{builder}.getDenseI64ArrayAttr({0})", "DenseI64ArrayAttr", values=SIZES
    ),
    "DenseElementsAttr.get_splat": _make(
        "DenseElementsAttr::get({0}, Attribute({1}))",
        "DenseElementsAttr",
        shaped_type=_SHAPED,
        element_attr=ATTRIBUTE,
    ),
}

_OF_A_VALUE: dict[str, Type] = {"value": VALUE}
FUNCTIONS: dict[Any, Entry] = {
    queries.constant_attribute: Entry("getConstantAttr({0})", Maybe(ATTRIBUTE), _OF_A_VALUE),
    queries.constant_int: Entry("getConstantInt({0})", Maybe(INT64), _OF_A_VALUE),
    queries.constant_float: Entry("getConstantFloat({0})", Maybe(FLOAT), _OF_A_VALUE),
    queries.constant_ints: Entry("getConstantInts({0})", Maybe(List(INT64)), _OF_A_VALUE),
    queries.is_pure: Entry("isPure({0})", BOOL, {"op": OP}),
    queries.destination_positions: Entry("getInitPositions({0})", List(COUNT), {"op": OP}),
    **{
        getattr(math, name): Entry(f"std::{name}({{0}})", type, {"x": FLOAT})
        for names, type in (("isnan isinf isfinite", BOOL), ("fabs sqrt exp log log2", FLOAT))
        for name in names.split()
    },
    math.copysign: Entry("std::copysign({0}, {1})", FLOAT, {"x": FLOAT, "y": FLOAT}),
    shape_types.is_extent_tensor: Entry("shape::isExtentTensorType({0})", BOOL, {"type": TYPE}),
}
