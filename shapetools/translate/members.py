"""`x.name`, for ops by what ODS says of them, and for the rest by the table of intrinsics."""

import ast
import copy
import importlib
from dataclasses import replace
from typing import Any, cast

from shapetools.errors import suggestion
from shapetools.translate.arguments import bind_arguments, evaluated
from shapetools.translate.body import ADAPTOR, CONSTANTS, Body
from shapetools.translate.code import PREFIX, Expr
from shapetools.translate.coercion import as_class, choice, coerce, only_result, operation, unwrap
from shapetools.translate.conditions import narrow
from shapetools.translate.intrinsics import MEMBERS, NEEDS_A_RANK, OF_ANY_OP, Entry
from shapetools.translate.kinds import CLASSES, member_template
from shapetools.translate.ods import Field, OdsOp
from shapetools.translate.sequences import common_type
from shapetools.translate.sources import Source, Untranslatable
from shapetools.translate.types import (
    ATTRIBUTE,
    BLOCK,
    BOOL,
    INT64,
    REGION,
    TYPE,
    TYPES,
    USE,
    VALUE,
    VALUES,
    Handle,
    List,
    Maybe,
    Op,
    Type,
    describe,
    lineage,
    maybe,
)

_KNOWN = {*CLASSES.values(), "TensorType", "BaseMemRefType"}
_SURROUNDINGS = ("uses", "owner", "parent", "block", "regions", "successors")
_ADVICE = {
    "literal_value": "write constant_int(op.result) or constant_float(op.result)",
    "owner": "write rewriter.producer(value), which is None for a block argument",
    "attributes": 'only `op.attributes["name"]` and `"name" in op.attributes` are translated',
    "erase": "write rewriter.erase(op)",
    "replace_all_uses_with": "write rewriter.replace_uses(old, new)",
}


def apply(body: Body, entry: Entry, call: ast.Call | None, owner: Expr | None = None) -> Expr:
    """Fills in the template of an entry."""
    if (call is None) != (entry.parameters is None):
        raise body.refusal(
            "this is a method, and must be called" if call is None else "this is no method"
        )
    arguments = []
    if call and entry.parameters is not None:
        names, required = list(entry.parameters), len(entry.parameters) - len(entry.defaults)
        given = evaluated(body, bind_arguments(body, call, [*names, "context", "loc"], required))
        for position, (name, type) in enumerate(entry.parameters.items()):
            found = coerce(body, given[name], type) if name in given else None
            if found and name == "width" and body.unit.for_jit:
                found = Expr(f"validWidth({found.code})", INT64)
            arguments.append(found.code if found else entry.defaults[position - required])
    words = (
        {"self": owner.dot, "this": owner.code, "template": member_template(body, owner)}
        if owner
        else {}
    )
    if "{builder}" in entry.template or "{context}" in entry.template:
        words |= {"builder": body.builder, "context": f"{body.builder}.getContext()"}
    code = entry.template.format(*arguments, **words)
    is_fresh = isinstance(entry.result, List | Maybe) and getattr(entry.result, "view", "") in (
        "",
        "ArrayRef",
    )
    for absent in (
        ", Attribute())",
        ", cast_if_present<MemRefLayoutAttrInterface>(Attribute()))",
        ", )",
    ):
        code = code.removesuffix(absent) + ")" if code.endswith(absent) else code
    return Expr(code, entry.result, spelling=entry.spelling, is_fresh=is_fresh)


def member(body: Body, node: ast.Attribute, owner: Expr, call: ast.Call | None) -> Expr:
    if isinstance(owner.type, Maybe):  # Past here it is not None, or Python would have raised.
        narrow(body.flow, node.value, owner.type.inner)
    owner, name = unwrap(body, owner), node.attr
    body.function.looks_around |= name in _SURROUNDINGS
    if isinstance(owner.type, Op) and call is None:
        return _as_in_python(_of_op(body, node, owner))
    if isinstance(owner.type, Handle):
        return _as_in_python(_of_handle(body, owner, name, call))
    if owner.type == VALUES and name == "types":
        if owner.spelling == "OperandRange":
            raise body.refusal("operands have no `types`; write a comprehension")
        if owner.code.endswith("->getResults()"):
            return Expr(owner.code.removesuffix("s()") + "Types()", TYPES, spelling="auto")
        return Expr(f"{owner.dot}getTypes()", TYPES, spelling="auto")
    raise body.refusal(_missing(owner.type, name, ()))


def _as_in_python(value: Expr) -> Expr:
    """The bindings give containers of their own for values, ops, blocks and regions."""
    if not isinstance(value.type, List) or value.type.view in ("", "ArrayRef", "TypeRange"):
        return value
    return value._replace(origin="iterator" if value.type.item == USE else "container")


def _missing(type: Type, name: str, known: Any) -> str:
    hint = f"; {_ADVICE[name]}" if name in _ADVICE else suggestion(name, known)
    return f"'{name}' of {describe(type)} is not translated{hint}"


def _of_handle(body: Body, owner: Expr, name: str, call: ast.Call | None) -> Expr:
    assert isinstance(owner.type, Handle)
    family = owner.type.lineage
    if name == "type" and family[-1] == "Value":
        held = owner.spelling.removeprefix("TypedValue<").removesuffix(">")
        if held in _KNOWN and held != owner.spelling:
            return Expr(f"{owner.dot}getType()", Handle(held))
        return Expr(f"{owner.dot}getType()", TYPE, spelling="auto" if owner.spelling else "")
    if name == "value" and owner.type.cls not in _KNOWN and owner.hint == "enum":
        return Expr(f"static_cast<int64_t>({owner.dot}getValue())", INT64)
    # What it has not been tested for, Python takes for granted too.
    having = [cls for cls in family if name in MEMBERS.get(cls, ())][:1] or [
        cls for cls in MEMBERS if name in MEMBERS[cls] and lineage(cls)[-1] == family[-1]
    ]
    if len(having) > 1 and name not in _ADVICE:
        classes = " or ".join(f"ir.{cls}" for cls in having[:2])
        raise body.refusal(
            f"'{name}' depends on the class; test it with isinstance, for {classes} say"
        )
    if len(having) != 1:
        raise body.refusal(
            _missing(owner.type, name, [one for cls in family for one in MEMBERS.get(cls, ())])
        )
    owner = as_class(owner, having[0])
    if body.unit.for_jit and name == "width" and having == ["Type"]:
        owner = Expr(f"numeric({owner.code})", TYPE)
    if body.unit.for_jit and name in NEEDS_A_RANK:
        owner = Expr(f"ranked({owner.code})", Handle("ShapedType"))
    return apply(body, MEMBERS[having[0]][name], call, owner)


def _of_op(body: Body, node: ast.Attribute, op: Expr) -> Expr:
    assert isinstance(op.type, Op)
    name, kinds = node.attr, sorted(op.type.kinds or (), key=lambda kind: kind.name)
    having = [kind for kind in kinds if kind.field(name)]
    if having and (len(having) == len(kinds) or name not in (*OF_ANY_OP, "result")):
        return _field_of_any(body, op, having, name)
    if name in ("operation", "opview"):
        kinds_left = op.type.kinds if name == "opview" else None
        seen = replace(op.type, kinds=kinds_left, is_bare=name == "operation")
        return op._replace(type=seen, spelling=op.cpp_type)
    if op.type.only and (inlined := _extension(op.type.only, node)):
        return body.expression(inlined)
    may_be_a_function = not kinds and op.code.endswith("getParentOp()")
    if not op.type.is_bare and (name == "block" or (name == "name" and may_be_a_function)):
        raise body.refusal(f"write `.operation.{name}`")
    if name == "result":
        return only_result(body, op)
    if name in OF_ANY_OP:
        entry = OF_ANY_OP[name]
        return Expr(entry.template.format(self=op.arrow), entry.result, spelling=entry.spelling)
    if not kinds and name not in _ADVICE:
        raise body.refusal(f"it is not known which op has '{name}'; test it with isinstance first")
    raise body.refusal(_missing(op.type, name, [one.name for kind in kinds for one in kind.fields]))


def _field_of_any(body: Body, op: Expr, kinds: list[OdsOp], name: str) -> Expr:
    assert isinstance(op.type, Op)
    fields = [field for kind in kinds if (field := kind.field(name))]
    has_all = len(kinds) == len(op.type.kinds or ())
    if op.cpp_type == "OpTy" and has_all and op.type == body.function.root_type:
        options = [read_field(body, op.dot, field) for field in fields]
        if len({(one.code, one.type) for one in options}) == 1:
            return options[0]._replace(spelling=options[0].spelling and "auto")
    places = {_place_of(kind, field) for kind, field in zip(kinds, fields, strict=True)}
    if len(kinds) > 1 and has_all and len(places) == 1 and (place := places.pop()):
        return Expr(op.arrow + place[0], place[1], spelling="auto")
    op = body.named(op) if len(kinds) > 1 else op
    options = [
        read_field(body, coerce(body, op, Op(frozenset([kind]))).dot, field)
        for kind, field in zip(kinds, fields, strict=True)
    ]
    found = options[-1]
    for kind, option in zip(kinds[-2::-1], options[-2::-1], strict=True):
        test = Expr(f"isa<{kind.spelled}>({operation(op).code})", BOOL)
        found = choice(body, test, option, found, common_type(body, [option.type, found.type]))
    return found


def _place_of(op: OdsOp, field: Field) -> tuple[str, Type] | None:
    """How to reach it in an `Operation`, if that is simple."""
    siblings = op.of_kind(field.kind)
    before = siblings[: siblings.index(field)]
    if field.kind not in ("operand", "result") or any(one.arity != "one" for one in before):
        return None
    if field.arity == "one":
        return f"get{field.kind.title()}({len(before)})", VALUE
    is_all = field.arity == "variadic" and len(siblings) == 1
    return (f"get{field.kind.title()}s()", VALUES) if is_all else None


def read_field(body: Body, dot: str, field: Field) -> Expr:
    code = f"{dot}get{field.accessor}"
    if (
        field.arity == "nested"
        or not field.cpp_type
        or (field.kind == "region" and field.arity != "one")
    ):
        raise body.refusal(
            f"a field of the kind of '{field.name}' is not translated; go by position"
        )
    if field.kind == "attribute":
        if field.cpp_type == "UnitAttr":
            return Expr(f"{code}()", BOOL)
        type: Type = Handle(field.cpp_type) if field.cpp_type.endswith("Attr") else ATTRIBUTE
        is_enum = "::" in field.plain_type and field.cpp_type == f"{field.plain_type}Attr"
        type = maybe(type) if field.arity == "optional" else type
        return Expr(f"{code}Attr()", type, hint="enum" if is_enum else "")
    body.function.looks_around |= field.kind in ("region", "successor")
    if field.kind == "region":
        return Expr(f"&{code}()", REGION, PREFIX)
    if field.kind == "successor":
        return Expr(f"{code}()", BLOCK if field.arity == "one" else List(BLOCK, "range"))
    if field.arity == "variadic":
        return Expr(f"{code}()", VALUES, spelling=f"{field.kind.title()}Range")
    type = VALUE if field.arity == "one" else Maybe(VALUE)
    return Expr(f"{code}()", type, spelling=f"TypedValue<{field.cpp_type}>", hint=field.name)


def of_adaptor(body: Body, which: Any, name: str | None) -> Expr:
    """A field of a folder's constants or of a conversion's adaptor, or with None all operands."""
    function = body.function
    if not function.is_rule:
        raise body.refusal(f"pass a helper the fields of '{which.__name__}', and not all of it")
    is_nested = function.is_one_to_n
    item: Type = Maybe(ATTRIBUTE) if which is CONSTANTS else VALUES if is_nested else VALUE
    many = VALUES if item == VALUE else List(item, "ArrayRef")
    root = function.root_type
    if name is None or (name == "operands" and which is ADAPTOR):
        return Expr("adaptor.getOperands()" if root.kinds else "adaptor", many)
    fields = [field for kind in root.kinds or () if (field := kind.field(name))]
    if (
        not fields
        or len({(one.kind, one.arity) for one in fields}) > 1
        or len(fields) < len(root.kinds or ())
    ):
        raise body.refusal(f"not every root has an operand '{name}'; go by position")
    field = fields[0]
    if field.kind == "attribute" and which is ADAPTOR:
        return read_field(body, f"{function.parameters[function.root].name}.", field)
    if (
        field.kind != "operand"
        or field.arity == "nested"
        or (field.arity == "optional" and is_nested)
    ):
        raise body.refusal(f"'{name}' is no plain operand; go by position")
    type = many if field.arity == "variadic" else item if field.arity == "one" else maybe(item)
    return Expr(f"adaptor.get{field.accessor}()", type, hint=name)


def _extension(op: OdsOp, node: ast.Attribute) -> ast.expr | None:
    """The bindings add properties to some classes, most of which just return an expression."""
    try:
        module = importlib.import_module(f"mlir.dialects.{op.name.partition('.')[0]}")
    except ImportError:  # The dialect has no bindings.
        return None
    op_class = getattr(module, op.cpp_class, None)
    member = vars(op_class).get(node.attr) if op_class else None
    if not isinstance(member, property):
        return None
    try:
        source = Source(member.fget)
    except Untranslatable:
        return None
    if not source.statements:
        return None
    *guards, last = copy.deepcopy(source.statements)
    if not isinstance(last, ast.Return) or (found := last.value) is None:
        return None
    for guard in reversed(guards):
        match guard:
            case ast.If(body=[ast.Return(value=ast.expr() as early)], orelse=[]):
                found = ast.IfExp(guard.test, early, found)
            case ast.If(body=[ast.Raise()], orelse=[]):
                pass
            case _:
                return None

    class Placed(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> Any:
            is_self = name.id == "self"
            return (
                node.value
                if is_self
                else ast.copy_location(ast.Constant(source.lookup(name.id)), node)
            )

    for inner in ast.walk(found):
        ast.copy_location(inner, node)
    return cast(ast.expr, Placed().visit(found))
