"""Builds an attribute from a plain value, as the Python bindings do for a builder's argument."""

import re
from dataclasses import replace

from mlir import ir

from shapetools.translate.frontend import sequences
from shapetools.translate.frontend.body import Body, Steps
from shapetools.translate.frontend.expectations import fits
from shapetools.translate.frontend.intrinsics import intrinsic
from shapetools.translate.ods import Field
from shapetools.translate.spelling import describe
from shapetools.translate.tree import Expr, Operation, P
from shapetools.translate.types import (
    ATTRIBUTE,
    BIG,
    BOOL,
    COUNT,
    FLOAT,
    GROUP,
    INT64,
    NEVER,
    NONE,
    SIZES,
    STRING,
    TYPE,
    TYPES,
    Enum,
    Handle,
    Int,
    List,
    Maybe,
    Tuple,
    Type,
    is_a,
    numbers_of,
    present,
)

_MAP = Handle("AffineMap")
_BY_CLASS: dict[str, Type] = {
    "IntegerAttr": INT64,
    "FloatAttr": FLOAT,
    "BoolAttr": BOOL,
    "StringAttr": STRING,
    "FlatSymbolRefAttr": STRING,
    "SymbolRefAttr": STRING,
    "TypeAttr": TYPE,
    "AffineMapAttr": _MAP,
    "DenseI64ArrayAttr": SIZES,
    "DenseBoolArrayAttr": List(BOOL, "array"),
}
"""What ODS's own builder of such an attribute takes."""
_BY_CONSTRAINT: dict[str, tuple[Type, str]] = {
    "I64ArrayAttr": (SIZES, "builder.getI64ArrayAttr(x)"),
    "I64SmallVectorArrayAttr": (SIZES, "builder.getI64ArrayAttr(x)"),
    "I32ArrayAttr": (SIZES, "builder.getI32ArrayAttr(llvm::to_vector_of<int32_t>(x))"),
    "DenseI32ArrayAttr": (SIZES, "builder.getDenseI32ArrayAttr(llvm::to_vector_of<int32_t>(x))"),
    "BoolArrayAttr": (List(BOOL, "array"), "builder.getBoolArrayAttr(x)"),
    "AffineMapArrayAttr": (List(_MAP, "array"), "builder.getAffineMapArrayAttr(x)"),
    "TypeArrayAttr": (TYPES, "builder.getTypeArrayAttr(x)"),
    "IndexElementsAttr": (SIZES, "builder.getIndexTensorAttr(x)"),
    "I64ElementsAttr": (SIZES, "builder.getI64TensorAttr(x)"),
    "IndexListArrayAttr": (
        List(List(COUNT, spelling=GROUP), "array"),
        "getReassociationIndicesAttribute(builder, x)",
    ),
}


def is_attribute(value: Expr) -> bool:
    return is_a(present(value.type), "Attribute")


def attribute_for(body: Body, field: Field, value: Expr) -> Expr:
    type, steps = Handle(field.cpp_type), Steps(body)
    if value.type is NONE or is_attribute(value):
        return value
    if field.cpp_type == "UnitAttr":
        operation = Operation("flag ? builder.getUnitAttr() : UnitAttr()", {"flag": BOOL}, type)
        return intrinsic(body, operation, body.quoted("bool(x)", x=value))
    if isinstance(value.type, Maybe):
        value = steps.repeatable(value)
        made = attribute_for(body, field, replace(value, type=present(value.type)))
        return steps.giving(body.quoted("None if x is None else made", x=value, made=made))
    wanted, code = _BY_CONSTRAINT.get(field.constraint, (None, ""))
    if isinstance(value.type, Tuple):
        value = sequences.as_list(body, value)
    if field.cpp_type == "ArrayAttr" and isinstance(value.type, List):
        item = value.type.item
        if field.element and isinstance(item, Enum):
            get = f"{field.element.cpp_type}::get(context, kind)"
            mapped = f"llvm::map_to_vector(x, [&](auto kind) -> Attribute {{ return {get}; }})"
            code = f"builder.getArrayAttr({mapped})"
            wanted = List(item, "array")
        elif is_a(item, "Attribute") or (item is NEVER and not wanted):
            wanted, code = List(ATTRIBUTE, "array"), "builder.getArrayAttr(x)"
    if not wanted and field.builder:
        enum = plain_type(field)
        wanted = enum if isinstance(enum, Enum) else _BY_CLASS.get(field.cpp_type)
        code = field.builder.replace("$_builder", "builder").replace("$_ctxt", "context")
        code = code.replace("builder.getContext()", "context").replace("$0", "x")
        code = re.sub(r"\s+", " ", code)
    if wanted is None or not fits(value.type, wanted):
        raise body.refusal(f"'{field.name}' is given {describe(value.type)}; give it an attribute")
    return intrinsic(body, Operation(code, {"x": wanted}, type), value)


def plain_type(field: Field) -> Type | None:
    """In which C++ builders and setters also take the attribute."""
    plain = field.plain_type
    if field.cpp_type == f"{plain}Attr" and "::" in plain:
        return Enum(plain)
    named: dict[str, Type] = {
        "llvm::StringRef": STRING,
        "llvm::ArrayRef<int64_t>": SIZES,
        "AffineMap": _MAP,
        "bool": BOOL,
        **dict.fromkeys(["uint32_t", "uint64_t"], INT64),
    }
    return named.get(plain)


def integer_attribute(body: Body, type: Expr, value: Expr) -> Expr:
    """`IntegerAttr::get` takes 64 bits, and fills a wider type up with zeros."""
    value, numbers = sequences.integer(body, value), numbers_of(type.type)
    bounds = sequences.bounds_of(value)
    is_narrow = numbers is not None and not numbers.bounds.is_big
    is_in_range = not bounds.is_big or is_a(type.type, "IndexType")
    is_plain = is_in_range and (bounds.low >= 0 or is_narrow)
    number = BIG if bounds.is_big and not is_plain else INT64
    parameters: dict[str, Type] = {"type": TYPE, "value": number}
    code, checked = "getIntegerAttr(type, value)", ""
    if is_plain:
        code, checked = "IntegerAttr::get(type, value)", "checkedIntegerAttr(type, value)"
    operation = Operation(code, parameters, Handle("IntegerAttr"), checked=checked)
    return intrinsic(body, operation, type, value)


def number_attribute(body: Body, type: Expr, value: Expr) -> Expr:
    """As `arith.constant` makes it."""
    number, steps = present(value.type), Steps(body)
    if isinstance(number, Int | Enum) or number is BOOL:
        return integer_attribute(body, type, value)
    text = "ir.FloatAttr.get(type, x)"
    if number is not FLOAT:
        type, value = steps.repeatable(type), steps.repeatable(value)
        whole = integer_attribute(body, type, body.operator(P.CONVERT, INT64, value))
        text = f"{text} if isinstance(type, ir.FloatType) else whole"
        return steps.giving(body.quoted(text, ir=ir, type=type, x=value, whole=whole))
    return body.quoted(text, ir=ir, type=type, x=value)
