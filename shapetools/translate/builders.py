"""The official builders, as `Op::create`. ODS names the parameters on both sides."""

import ast
import inspect
from types import FunctionType
from typing import Any

from mlir import ir

from shapetools.translate.arguments import bind_arguments, evaluated
from shapetools.translate.body import Body
from shapetools.translate.code import CHOICE, Expr
from shapetools.translate.coercion import coerce, exact, truth_of, unwrap
from shapetools.translate.flow import BUILT
from shapetools.translate.intrinsics import SIZES
from shapetools.translate.ods import Field, OdsOp, Parameter
from shapetools.translate.types import (
    ATTRIBUTE,
    BLOCK,
    BOOL,
    FLOAT,
    INT64,
    LOCATION,
    NONE,
    STRING,
    TYPE,
    TYPES,
    VALUE,
    VALUES,
    Enum,
    Handle,
    Int,
    List,
    Maybe,
    Op,
    Tuple,
    Type,
    describe,
    present,
)

_PLAIN_VALUES: dict[str, Type] = {
    "IntegerAttr": INT64,
    "FloatAttr": FLOAT,
    "BoolAttr": BOOL,
    "StringAttr": STRING,
    "FlatSymbolRefAttr": STRING,
    "TypeAttr": TYPE,
    "DenseI64ArrayAttr": SIZES,
}
Arguments = dict[str, Expr]


def class_built_by(builder: Any) -> Any:
    """The op class, if `builder` is one, or the function of a dialect that calls one."""
    if isinstance(builder, type):
        return builder if issubclass(builder, ir.OpView) and builder is not ir.OpView else None
    if not isinstance(builder, FunctionType) or not (
        _is_generated(builder) or builder.__module__.startswith("mlir.dialects.")
    ):
        return None
    named = (builder.__globals__.get(name) for name in builder.__code__.co_names)
    return next(
        (one for one in named if isinstance(one, type) and issubclass(one, ir.OpView)), None
    )


def _is_generated(function: Any) -> bool:
    return "_ods_cext" in function.__globals__ and "_ods_segmented_accessor" in function.__globals__


def build(body: Body, builder: Any, call: ast.Call, folds: bool = False) -> Expr:
    cls = class_built_by(builder)
    op, function = body.ods(cls.OPERATION_NAME), builder.__init__ if builder is cls else builder
    parameters = list(inspect.signature(function).parameters.values())[builder is cls :]
    is_generated = _is_generated(function)
    if (not is_generated and op.name not in _WRITTEN_BY_HAND) or "for_" in function.__name__:
        raise body.refusal(
            f"the bindings' builder of '{op.name}' is written by hand, and is not in ODS;"
            " copy an op with rewriter.clone, or use a builder that is generated"
        )
    names = [one.name for one in parameters if one.name != "ip"]
    required = sum(one.default is one.empty for one in parameters)
    bound = bind_arguments(body, call, names, required)
    mixed = bound.pop("sizes", None) if op.name == "tensor.empty" else None
    given = evaluated(body, bound)
    given = {name: value for name, value in given.items() if value.type is not NONE}
    location = coerce(body, given.pop("loc"), LOCATION).code if "loc" in given else body.need("loc")
    cpp_class = op.spelled
    if is_generated:
        arguments = _for_overload(body, op, given)
    else:
        arguments = _WRITTEN_BY_HAND[op.name](
            body, given | ({"sizes": _sizes(body, mixed)} if mixed else {})
        )
        if (
            op.name == "arith.constant"
            and builder is not cls
            and given["result"].type == Handle("IndexType")
            and isinstance(given["value"].type, Int)
        ):
            cpp_class, arguments = (
                "arith::ConstantIndexOp",
                [coerce(body, given["value"], INT64).code],
            )
    return _created(
        body, op, cpp_class, [location, *arguments], builder is cls and not folds, given, folds
    )


def _created(
    body: Body,
    op: OdsOp,
    cpp_class: str,
    arguments: list[str],
    is_op: bool,
    given: Arguments,
    folds: bool,
) -> Expr:
    prepare_to_build(body)
    body.function.built.add(op)
    body.function.edits |= bool(op.of_kind("region"))
    hint = f"{op.name.partition('.')[2]}_{'op' if is_op else 'value'}"
    hint = "cst" if "constant" in hint else hint
    if folds:
        if not op.has_one_result:
            raise body.refusal("create_or_fold is translated for ops of one result")
        code = f"{body.rewriter}.createOrFold<{cpp_class}>({', '.join(arguments)})"
        return Expr(code, VALUE, has_effect=True, hint=hint)
    code = f"{cpp_class}::create({', '.join([body.rewriter, *arguments])})"
    made, results = (
        Expr(code, Op(frozenset([op]), is_new=True), has_effect=True, hint=hint),
        op.of_kind("result"),
    )
    count: int | None = len(results)
    if any(one.arity != "one" for one in results):
        listed = next((one.parts for name, one in given.items() if name.startswith("result")), None)
        count = len(listed) if listed is not None and len(results) == 1 else None
    if is_op or count == 0:
        return made
    if count is None:
        raise body.refusal(
            f"this gives a value or a list, by the number of results; use the class {op.cpp_class}"
        )
    if op.has_one_result:
        return made._replace(type=VALUE, spelling=cpp_class)
    accessor, type = ("getResult(0)", VALUE) if count == 1 else ("getResults()", VALUES)
    return Expr(f"{code}->{accessor}", type, spelling="auto", has_effect=True, hint=hint)


def prepare_to_build(body: Body) -> None:
    """Python's insertion point follows its op to another block, and that of C++ does not."""
    if body.flow.point_has_moved:
        if not body.function.root or "point" in body.withs:
            raise body.refusal(
                "ops have been moved; say where this goes, with `with rewriter.before(...):`"
            )
        body.lines.append(
            f"rewriter.setInsertionPoint({body.function.parameters[body.function.root].name});"
        )
        body.flow.point_has_moved = False
    body.advance(BUILT)


def _for_overload(body: Body, op: OdsOp, given: Arguments) -> list[str]:
    """The function of a dialect has the names of its class, in snake case."""
    by_key = {_key(field.name): field for field in op.fields if field.name}
    results = op.of_kind("result")
    types = given.pop("results", None)
    values: dict[Field, Expr] = {}
    for name, value in given.items():
        unnamed = results[0] if name == "result" and len(results) == 1 else None
        if (field := by_key.get(_key(name), unnamed)) is None:
            raise body.refusal(f"ODS has no field '{name}' in '{op.name}'; go by rewriter.clone")
        values[field] = value
    if (
        types
        and types.parts is not None
        and [one.arity for one in results] == ["one"] * len(types.parts)
    ):
        values, types = values | dict(zip(results, types.parts, strict=True)), None
    plans = [plan for one in op.builders if (plan := _plan(op, one, values, types)) is not None]
    if not plans:
        has_results = types or set(results) & set(values)
        hint = "" if has_results else "; give results=[...]"
        raise body.refusal(f"ODS generates no C++ builder of '{op.name}' for these arguments{hint}")
    best = min(
        plans, key=lambda plan: (len(plan), sum(one.type.endswith("Attr") for one, _, _ in plan))
    )
    return [_argument(body, op, *step) for step in best]


def _key(name: str) -> str:
    return name.replace("_", "").lower()


def _plan(
    op: OdsOp, overload: tuple[Parameter, ...], values: dict[Field, Expr], types: Expr | None
) -> list[tuple[Parameter, Field | None, Expr | None]] | None:
    """For each parameter to be passed, its field and its value. None if it does not fit."""
    left, results, operands = dict(values), op.of_kind("result"), op.of_kind("operand")
    plan: list[tuple[Parameter, Field | None, Expr | None]] = []
    for parameter in overload:
        field = next((one for one in op.fields if one.name == parameter.name), None)
        if parameter.name.startswith("resultType") and parameter.name[10:].isdigit():
            field = results[int(parameter.name[10:])]
        elif parameter.name == "operands" and [one.arity for one in operands] == ["variadic"]:
            field = operands[0]
        if parameter.name == "resultTypes" and field is None:
            if (
                types is None
                and results
                and all(one.arity == "one" and one in left for one in results)
            ):
                types = Expr("", List(TYPE), parts=tuple(left.pop(one) for one in results))
            if types is None:
                return None
            plan.append((parameter, None, types))
            types = None
        elif field is None and not parameter.has_default:
            return None
        else:
            value = left.pop(field, None) if field else None
            if field and not _takes(parameter, field, value):
                return None
            plan.append((parameter, field, value))
    while plan and plan[-1][2] is None and plan[-1][0].has_default:
        plan.pop()
    is_whole = all(
        value or parameter.type == field.cpp_type or field.kind != "attribute"
        for parameter, field, value in plan
        if field
    )
    return plan if not left and types is None and is_whole else None


def _takes(parameter: Parameter, field: Field, value: Expr | None) -> bool:
    if field.kind != "attribute":
        return field.arity != "nested" and (value is not None or field.arity == "optional")
    if parameter.type == field.cpp_type:
        return True
    if value is None:
        return parameter.has_default
    return value.type == Enum(parameter.type) or (
        value.type is STRING and "StringRef" in parameter.type
    )


def _argument(
    body: Body, op: OdsOp, parameter: Parameter, field: Field | None, value: Expr | None
) -> str:
    if value is None:
        return f"/*{parameter.name}=*/{parameter.type}()"
    if field and field.kind == "attribute":
        return (
            attribute_for(body, field, value).code
            if parameter.type == field.cpp_type
            else value.code
        )
    kind = field.kind if field else "result"
    one, many = {"operand": (VALUE, VALUES), "result": (TYPE, TYPES)}.get(
        kind, (BLOCK, List(BLOCK, "ArrayRef"))
    )
    if field and field.arity != "variadic":
        return coerce(body, value, Maybe(one) if field.arity == "optional" else one).code
    # A builder that is written by hand might suit another kind of range better.
    return (exact if op.has_own_builders or not field else coerce)(body, value, many).code


def attribute_for(body: Body, field: Field, value: Expr) -> Expr:
    """The bindings make an attribute of a plain value, much as ODS does."""
    type = Handle(field.cpp_type)
    if field.cpp_type == "UnitAttr":
        test = truth_of(body, value)
        return Expr(
            f"{test.within(CHOICE + 1)} ? {body.builder}.getUnitAttr() : UnitAttr()", type, CHOICE
        )
    if isinstance(present(value.type), Handle) and ATTRIBUTE.cls in present(value.type).lineage:  # type: ignore[union-attr]
        return coerce(body, value, Maybe(type) if isinstance(value.type, Maybe) else type)
    wanted = _PLAIN_VALUES.get(field.cpp_type)
    if isinstance(value.type, List | Tuple) and (
        "I64" in field.builder or "Index" in field.builder
    ):
        wanted = SIZES
    if field.builder.startswith("getIndexListArrayAttr"):
        wanted = List(List(INT64))
    if value.type == Enum(field.plain_type):
        wanted = value.type
    if wanted is None or not field.builder or isinstance(value.type, Maybe):
        raise body.refusal(f"'{field.name}' is given {describe(value.type)}; give it an attribute")
    code = field.builder.replace("$_builder", body.builder).replace(
        "$_ctxt", f"{body.builder}.getContext()"
    )
    return Expr(code.replace("$0", coerce(body, value, wanted).code), type)


def _constant(body: Body, given: Arguments) -> list[str]:
    value = unwrap(body, given.get("value") or given["result"])
    if isinstance(value.type, Handle):
        is_typed = value.cpp_type in ("IntegerAttr", "FloatAttr", "DenseElementsAttr", "TypedAttr")
        return [
            value.code if is_typed else f"cast<TypedAttr>({coerce(body, value, ATTRIBUTE).code})"
        ]
    cls, type = ("FloatAttr", FLOAT) if value.type is FLOAT else ("IntegerAttr", INT64)
    return [
        f"{cls}::get({coerce(body, given['result'], TYPE).code}, {coerce(body, value, type).code})"
    ]


def _sizes(body: Body, node: ast.expr) -> Expr:
    """Of `tensor.empty`, as its static and its dynamic ones."""
    if isinstance(node, ast.List | ast.Tuple) and not any(
        isinstance(one, ast.Starred) for one in node.elts
    ):
        sizes = [unwrap(body, one) for one in body.operands(node.elts)]
        dynamic = [one for one in sizes if not isinstance(one.type, Int)]
        static = [Expr("ShapedType::kDynamic", INT64) if one in dynamic else one for one in sizes]
        parts = (
            Expr("", type, parts=tuple(one)) for one, type in ((static, SIZES), (dynamic, VALUES))
        )
        return Expr("", NONE, parts=tuple(parts))
    sizes_ = body.named(unwrap(body, body.operand(node)))
    if isinstance(getattr(sizes_.type, "item", None), Int):
        return Expr("", NONE, parts=(sizes_, Expr("", VALUES, parts=())))
    unknown = Expr(f"SmallVector<int64_t>({sizes_.dot}size(), ShapedType::kDynamic)", List(INT64))
    return Expr("", NONE, parts=(unknown, sizes_))


def _empty(body: Body, given: Arguments) -> list[str]:
    static, dynamic = given["sizes"].parts or ()
    pairs: list[tuple[Expr, Type]] = [(static, SIZES), (given["element_type"], TYPE)]
    pairs += [(given["encoding"], Maybe(ATTRIBUTE))] if "encoding" in given else []
    listed = ", ".join(coerce(body, *pair).code for pair in pairs)
    return [f"RankedTensorType::get({listed})", exact(body, dynamic, VALUES).code]


def _if(body: Body, given: Arguments) -> list[str]:
    types = exact(body, given["results_"], TYPES).code if "results_" in given else "TypeRange()"
    has_else = coerce(body, given["has_else"], BOOL).code if "has_else" in given else "false"
    return [
        types,
        coerce(body, given["cond"], VALUE).code,
        "/*addThenBlock=*/true",
        f"/*addElseBlock=*/{has_else}",
    ]


def _for(body: Body, given: Arguments) -> list[str]:
    bounds = [
        coerce(body, given[name], VALUE).code for name in ("lower_bound", "upper_bound", "step")
    ]
    initial = (
        coerce(body, given["iter_args"], VALUES).code if "iter_args" in given else "ValueRange()"
    )
    return [*bounds, initial, "[](OpBuilder &, Location, Value, ValueRange) {}"]


def _function(body: Body, given: Arguments) -> list[str]:
    type = given["type"]
    if "body_builder" in given or not isinstance(type.type, Handle):
        raise body.refusal("give a function its name, an ir.FunctionType, and at most a visibility")
    visibility = given.get("visibility")
    attribute = (
        f"{body.builder}.getStringAttr({coerce(body, visibility, STRING).code})"
        if visibility
        else "StringAttr()"
    )
    named = (
        coerce(body, given["name"], STRING).code,
        coerce(body, type, Handle("FunctionType")).code,
    )
    return [*named, attribute, "/*arg_attrs=*/ArrayAttr()", "/*res_attrs=*/ArrayAttr()"]


def _call(body: Body, given: Arguments) -> list[str]:
    first, second = unwrap(body, given["calleeOrResults"]), given["argumentsOrCallee"]
    if isinstance(first.type, Op):
        function = coerce(body, first, Op(frozenset([body.ods("func.func")])))
        return [function.code, exact(body, second, VALUES).code]
    name = coerce(body, second, STRING if second.type is STRING else Handle("FlatSymbolRefAttr"))
    rest = [exact(body, given["arguments"], VALUES).code] if "arguments" in given else []
    return [exact(body, name).code, exact(body, first, TYPES).code, *rest]


_WRITTEN_BY_HAND = {
    "func.call": _call,
    "func.func": _function,
    "arith.constant": _constant,
    "tensor.empty": _empty,
    "scf.if": _if,
    "scf.for": _for,
}


def any_constant(body: Body, call: ast.Call) -> Expr:
    """`shapetools.constant`, of one number."""
    given = evaluated(body, bind_arguments(body, call, ["like", "value"]))
    like, number = unwrap(body, given["like"]), unwrap(body, given["value"])
    if not isinstance(number.type, Int) and number.type not in (FLOAT, BOOL):
        raise body.refusal(f"`constant` is translated for one number, not {describe(number.type)}")
    if not (isinstance(number.type, Int) and number.type.is_big):
        number = coerce(body, number, FLOAT if number.type is FLOAT else INT64)
    is_type = isinstance(like.type, Handle) and "Type" in like.type.lineage
    like = coerce(body, like, TYPE if is_type else VALUE)
    prepare_to_build(body)
    ops = ["arith.constant", *([] if is_type else ["tensor.splat", "shape.shape_of"])]
    body.function.built.update(map(body.ods, ops))
    function = "createConstant" if is_type else "createConstantLike"
    if number.type is FLOAT:
        function += "<double>"
    code = f"{function}({body.rewriter}, {body.need('loc')}, {like.code}, {number.code})"
    return Expr(code, VALUE, has_effect=True, hint="cst")


def index_constant(body: Body, call: ast.Call) -> Expr:
    """`arith.ConstantOp.create_index`."""
    (value,) = evaluated(body, bind_arguments(body, call, ["value"])).values()
    op, number = body.ods("arith.constant"), coerce(body, value, INT64).code
    arguments = [body.need("loc"), f"{body.rewriter}.getIndexAttr({number})"]
    return _created(body, op, op.spelled, arguments, True, {}, False)
