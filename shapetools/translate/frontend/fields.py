"""Translates reads of an op's operands, results, attributes and regions to ODS accessors."""

import re
from dataclasses import replace

from shapetools.translate.frontend.body import ADAPTOR, CONSTANTS, Body, Given, Steps
from shapetools.translate.frontend.constants import common_type
from shapetools.translate.frontend.intrinsics import intrinsic
from shapetools.translate.ods import Field, Kind, OdsOp
from shapetools.translate.traversal import clone
from shapetools.translate.tree import (
    Conditional,
    Effect,
    Expr,
    Intrinsic,
    Operation,
    Operator,
    P,
    is_intrinsic,
    load,
)
from shapetools.translate.types import (
    ATTRIBUTE,
    BIG,
    BLOCK,
    BOOL,
    COUNT,
    FLOAT,
    INT64,
    OP,
    REGION,
    VALUE,
    VALUES,
    Enum,
    Handle,
    Int,
    List,
    Maybe,
    Numbers,
    Op,
    Type,
    content_of,
    known_op,
    lineage,
    list_type,
    maybe,
    numbers_of,
    present,
)

# The verifiers of these ops refuse a negative number in these attributes, and ODS does not say so.
_NATURAL = {
    "permutation": "linalg.transpose vector.transpose",
    "dimensions": "linalg.broadcast linalg.reduce",
    "inner_dims_pos": "linalg.pack linalg.unpack",
    "outer_dims_perm": "linalg.pack linalg.unpack",
    "reassociation": "tensor.collapse_shape tensor.expand_shape memref.collapse_shape"
    " memref.expand_shape",
    "dim": "tensor.concat linalg.index",
    "perms": "tosa.transpose",
    "axis": "tosa.concat tosa.reverse tosa.argmax",
    "reduction_dims": "vector.multi_reduction",
    "offsets": "vector.extract_strided_slice vector.insert_strided_slice",
    "sizes": "vector.extract_strided_slice",
}
_CONTAINERS = r"variadic|of|or|any|values|ranked|1d|tensor|vector|memref|ranks|\d+"
_NARROW = r"index|bool|[1-9]-bit|[1-5]\d-bit|6[0-4]-bit|bool-like"
_OF_SHAPES = "shape|size|extent|witness|tosa|type|rank"
_WIDE = "integer|signless|signless-(fixed-width-|non-zero-bitwidth-)?integer-like"
_FLOATS = "floating-point|floating-point-like|float"


TOSA_SHAPE = Handle("tosa::shapeType", Numbers(INT64, is_builtin=False))


def _numbers_in(summary: str) -> Numbers | None:
    """Each word must be one that is known, so what ODS words in another way tells nothing."""
    text = re.sub(r"(\d+-bit) signless integer", r"\1", summary.lower())
    words = [word for word in text.split() if not re.fullmatch(_CONTAINERS, word)]
    if words and all(re.fullmatch(f"{_NARROW}|{_OF_SHAPES}", word) for word in words):
        is_builtin = all(re.fullmatch(_NARROW, word) for word in words)
        bounds = Int(0, 1) if set(words) <= {"1-bit", "bool", "bool-like"} else INT64
        numbers = Numbers(bounds, is_builtin, scalar=BIG if is_builtin else None)
        return None if words == ["type"] else numbers
    if words and all(re.fullmatch(f"{_NARROW}|{_WIDE}|{_FLOATS}", word) for word in words):
        scalars: set[Type] = {FLOAT if re.fullmatch(_FLOATS, word) else BIG for word in words}
        is_signless = "integer" not in words or "signless" in words
        return Numbers(BIG, True, is_signless, scalars.pop() if len(scalars) == 1 else None)
    return None


def value_type(field: Field) -> Handle:
    if field.cpp_type == "tosa::shapeType" or field.summary.startswith("Tosa shape type"):
        return Handle("Value", TOSA_SHAPE)
    cls = field.cpp_type if lineage(field.cpp_type)[-1] == "Type" else "Type"
    return Handle("Value", Handle(cls, _numbers_in(field.summary)))


def attribute_type(field: Field, is_natural: bool = False) -> Handle:
    cls = field.cpp_type if field.cpp_type.endswith("Attr") else "Attribute"
    is_natural |= bool(re.search(r"value is (positive|0\b|non-neg)", field.summary))
    plain = re.sub(r"std::optional<\s*(.*?)\s*>", r"\1", field.plain_type)
    bounds = COUNT if is_natural else INT64
    content: Type | None = None
    if cls == f"{plain}Attr" and "::" in plain:
        content = Enum(plain)
    elif cls == "IntegerAttr" and re.fullmatch(r"(I(8|16|32|64)|Index)Attr", field.constraint):
        is_unbounded = field.constraint == "I64Attr" and "value is" in field.summary
        content = Int(0, INT64.high) if is_natural and is_unbounded else bounds
    elif cls in ("DenseI64ArrayAttr", "DenseI32ArrayAttr"):
        content = List(bounds)
    elif cls == "DenseIntElementsAttr" and re.match(r"(I32|I64|Index)El", field.constraint):
        content = List(INT64)
    elif cls == "ArrayAttr" and field.element:
        content = List(attribute_type(field.element, is_natural))
    return Handle(cls, content)


def read_field(body: Body, op: Expr, kind: OdsOp, field: Field, owner: Type) -> Expr:
    """`owner` is the class in which the accessor is called."""
    code, effect = f"op.get{field.accessor}()", Effect.NONE
    is_variadic_region = field.kind == "region" and field.arity != "one"
    if field.arity == "nested" or not field.cpp_type:
        problem = f"a field of the kind of '{field.name}' is not translated; go by position"
        raise body.refusal(problem)
    type: Type
    if field.kind == "attribute":
        if field.cpp_type == "UnitAttr":
            type = BOOL
        else:
            code = f"op.get{field.accessor}Attr()"
            type = attribute_type(field, kind.name in _NATURAL.get(field.name, "").split())
            type = maybe(type) if field.arity == "optional" else type
    elif is_variadic_region:
        type, effect = List(REGION, "references", "container"), Effect.LOOKS_AROUND
    elif field.kind == "region":
        has_terminators = kind.has_terminators and not known_op(op.type).is_new
        code, effect = f"&{code}", Effect.LOOKS_AROUND
        type = Handle("Region *", OP if has_terminators else None)
    elif field.kind == "successor":
        type = BLOCK if field.arity == "one" else List(BLOCK, "lazy", "container")
        effect = Effect.LOOKS_AROUND
    elif field.arity == "variadic":
        type = List(value_type(field), "range", "container", "auto")
    else:
        type = replace(value_type(field), spelling="TypedValue")
        type = maybe(type) if field.arity == "optional" else type
    return intrinsic(body, Operation(code, {"op": owner}, type, "field", effect, field=field), op)


def field_of(body: Body, op: Expr, name: str) -> Expr | None:
    """Of an op that is of one of several kinds, it is that of whichever kind the op is."""
    type = present(op.type)
    assert isinstance(type, Op)
    kinds = type.sorted_kinds
    found = {kind: field for kind in kinds if (field := kind.field(name))}
    if not found:
        return None
    (kind, field), *others = found.items()
    if not others:
        return read_field(body, op, kind, field, Op(frozenset([kind])))
    options = [read_field(body, op, kind, field, type) for kind, field in found.items()]
    is_everywhere = len(found) == len(kinds)
    if is_everywhere and type.is_like_root and len({_shape_of(one) for one in options}) == 1:
        return _common(body, options)
    places = {_place_of(kind, field) for kind, field in found.items()}
    if is_everywhere and len(places) == 1 and (place := places.pop()):
        result: Type = replace(VALUE, spelling="auto")
        if field.arity != "one":
            result = replace(list_type(options[0].type), spelling="auto")
        known = common_type(body, [one.type for one in options]) if field.arity == "one" else None
        return intrinsic(body, Operation(f"op->{place}", {"op": OP}, result), op, type=known)
    return _by_kind(body, op, found)


def _shape_of(option: Expr) -> object:
    assert isinstance(option, Intrinsic) and option.operation.field
    field = option.operation.field
    return option.operation.code, field.arity, field.kind == "attribute" and field.cpp_type


def _common(body: Body, options: list[Expr]) -> Expr:
    first = options[0]
    assert isinstance(first, Intrinsic)
    results = [one.operation.result for one in options if isinstance(one, Intrinsic)]
    result = results[0]
    if len(set(results)) > 1 and isinstance(result, List):
        result = replace(result, item=common_type(body, [list_type(one).item for one in results]))
    elif len(set(results)) > 1:
        result = common_type(body, results)
        result = replace(result, spelling="auto") if isinstance(result, Handle) else result
    return intrinsic(body, replace(first.operation, result=result), *first.operands)


def _by_kind(body: Body, op: Expr, found: dict[OdsOp, Field]) -> Expr:
    steps = Steps(body)
    op, chosen = steps.repeatable(op), None
    for kind, field in reversed(found.items()):
        one = Op(frozenset([kind]))
        option = read_field(body, clone(op), kind, field, one)
        if chosen:
            test = Operator(BOOL, P.IS_INSTANCE, [clone(op)], (one,))
            type = common_type(body, [option.type, chosen.type])
            option = Conditional(type, test, option, chosen, span=body.span)
        chosen = option
    assert chosen
    return steps.giving(chosen)


def _place_of(op: OdsOp, field: Field) -> str | None:
    """How to reach it in an `Operation`, if that is simple."""
    siblings = op.of_kind(field.kind)
    before = siblings[: siblings.index(field)]
    if field.kind not in ("operand", "result") or any(one.arity != "one" for one in before):
        return None
    if field.arity == "one":
        return f"get{field.kind.title()}({len(before)})"
    is_all = field.arity == "variadic" and len(siblings) == 1
    return f"get{field.kind.title()}s()" if is_all else None


def field_at(op: Type, kind: Kind, position: int | None) -> Field | None:
    """The operand, result or region at a position, if ODS names it."""
    only = known_op(present(op)).only
    listed = only.of_kind(kind) if only else []
    if position is None or not 0 <= position < len(listed) or not listed[position].name:
        return None
    return listed[position] if all(one.arity == "one" for one in listed[: position + 1]) else None


def result_of(body: Body, op: Expr) -> Expr:
    type = present(op.type)
    assert isinstance(type, Op)
    if type.has_one_result and (type.only or type.is_like_root):
        fields = [kind.of_kind("result")[0] for kind in type.kinds or ()]
        content = content_of(common_type(body, list(map(value_type, fields))))
        result = Handle("Value", content, "TypedValue")
        owner = Op(type.kinds) if type.only else type
        return intrinsic(body, Operation("op.getResult()", {"op": owner}, result, "result"), op)
    result = replace(VALUE, spelling="auto")
    operation = Operation("op->getResult(0)", {"op": OP}, result, checked="onlyResult(op)")
    return intrinsic(body, operation, op)


def type_of_value(body: Body, value: Expr) -> Expr:
    content = content_of(present(value.type))
    known = content if isinstance(content, Handle) else Handle("Type")
    declared = value.operation.result if isinstance(value, Intrinsic) else None
    is_typed = isinstance(declared, Handle) and declared.spelling == "TypedValue"
    result = Handle(known.cls if is_typed else "Type", known.content, "auto")
    if isinstance(value, Intrinsic) and is_typed:
        field, owner = value.operation.field, value.operation.parameters["op"]
        kinds = known_op(owner).kinds or ()
        is_result = field is None or field.kind == "result"
        if is_result and all(one.has_one_result and not one.field("type") for one in kinds):
            operation = Operation("op.getType()", {"op": owner}, result, "type")
            return intrinsic(body, operation, *value.operands, type=known)
    operation = Operation("value.getType()", {"value": VALUE}, result, "type")
    return intrinsic(body, operation, value, type=known)


def plain_value(body: Body, attribute: Expr, type: Type) -> Expr | None:
    """What an attribute holds, by the op's own accessor for that."""
    if not is_intrinsic(attribute, "field"):
        return None
    operation, field = attribute.operation, attribute.operation.field
    assert field
    if field.arity != "one" and not field.plain_type.startswith("llvm::ArrayRef"):
        return None
    plain = replace(operation, code=f"op.get{field.accessor}()", result=type, name="plain field")
    return intrinsic(body, plain, *attribute.operands)


def of_adaptor(body: Body, which: Given, name: str | None) -> Expr:
    """A field of a folder's constants or of a conversion's adaptor, or with None all operands."""
    function = body.top
    if not function.is_rule:
        raise body.refusal(f"pass a helper the fields of '{which.__name__}', and not all of it")
    is_nested, root = function.is_one_to_n, function.root_type
    values = VALUES if is_nested else VALUE
    item: Type = Maybe(ATTRIBUTE) if which is CONSTANTS else values
    many = VALUES if item == VALUE else List(item, "array")
    if name is None or (name == "operands" and which is ADAPTOR):
        many = List(item, "array") if not root.kinds else many
        code = "adaptor.getOperands()" if root.kinds else "adaptor"
        return intrinsic(body, Operation(code, {}, many))
    fields = [field for kind in root.kinds or () if (field := kind.field(name))]
    if len({(one.kind, one.arity) for one in fields}) != 1 or len(fields) < len(root.kinds or ()):
        raise body.refusal(f"not every root has an operand '{name}'; go by position")
    field = fields[0]
    if field.kind == "attribute" and which is ADAPTOR:
        assert function.root
        found = field_of(body, load(function.root), name)
        assert found
        return found
    is_plain = field.arity != "nested" and not (field.arity == "optional" and is_nested)
    if field.kind != "operand" or not is_plain:
        raise body.refusal(f"'{name}' is no plain operand; go by position")
    if which is CONSTANTS:
        item = Maybe(constant_of(common_type(body, list(map(value_type, fields)))))
        many = List(item, "array")
    type = {"one": item, "optional": maybe(item), "variadic": many}[field.arity]
    return intrinsic(body, Operation(f"adaptor.get{field.accessor}()", {}, type, field=field))


def constant_of(value: Type) -> Handle:
    """The attribute of a constant that defines such a value."""
    numbers = numbers_of(value)
    return Handle("Attribute", numbers.scalar if numbers else None)
