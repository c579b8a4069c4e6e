"""Dispatches a call of a builder, and translates the handwritten ones that bindings.txt cannot."""

import ast
from dataclasses import replace
from typing import Any

from shapetools.translate.creation import creation, plain_constant
from shapetools.translate.frontend import attributes, builders, deferred, sequences
from shapetools.translate.frontend.arguments import arguments_of, bind_arguments, evaluated
from shapetools.translate.frontend.body import Body, Done, Steps, static
from shapetools.translate.frontend.constants import list_of
from shapetools.translate.frontend.intrinsics import binding_rows, call_row, intrinsic
from shapetools.translate.frontend.kinds import ClassOf
from shapetools.translate.frontend.members import class_of
from shapetools.translate.ods import OdsOp
from shapetools.translate.spelling import describe
from shapetools.translate.traversal import clone
from shapetools.translate.tree import (
    Aggregate,
    Conditional,
    Effect,
    Expr,
    Intrinsic,
    Operation,
    Sequence,
)
from shapetools.translate.types import (
    BIG,
    BOOL,
    FLOAT,
    INDEX_VALUE,
    INT64,
    LOCATION,
    NONE,
    NUMBER,
    TYPE,
    VALUE,
    VALUES,
    Handle,
    Int,
    List,
    Op,
    Type,
    is_a,
    known,
    known_op,
    numbers_of,
    present,
)

_GIVING_THE_OP = ("linalg.transpose", "linalg.broadcast")
_MATMULS = ("matmul", "batch_matmul", "batch_reduce_matmul")


def is_builder(callee: Any) -> bool:
    is_structured = type(callee).__name__ == "DefinedOpCallable"
    return is_structured or isinstance(callee, ClassOf) or bool(builders.class_built_by(callee))


def build(body: Body, callee: Any, call: ast.Call) -> Expr:
    if isinstance(callee, ClassOf):
        return _like(body, callee, call)
    if (cls := builders.class_built_by(callee)) is None:
        return _structured(body, callee.op_name, call)
    op, is_class = body.ods(cls.OPERATION_NAME), callee is cls
    dialect, name = op.name.partition(".")[0], callee.__name__
    is_generated = builders.is_generated(callee)
    if dialect == "linalg" and name in _MATMULS and not is_generated:
        return _structured(body, name, call)
    own = binding_rows().get(f"{dialect}.{name}")
    shared = binding_rows().get(f"{dialect}.{op.cpp_class}")
    if op.name == "arith.constant":
        made = _constant(body, op, call, is_class, is_generated)
    elif is_generated and (op.name == "linalg.generic" or op.name.endswith("collapse_shape")):
        made = _by_row_if_it_fits(body, op, callee, call)
    elif is_generated:
        made = builders.created(body, op, builders.arguments_for(body, callee, call))
    elif own or (shared and (is_class or name == "empty")):
        made = call_row(body, own or shared or [], call)
    else:
        raise body.refusal(
            f"the bindings' `{name}` is written by hand, and is not translated; call"
            f" {op.cpp_class} or helpers.create, or copy an op with rewriter.clone"
        )
    if is_class or f"{dialect}.{name}" in _GIVING_THE_OP or not isinstance(made.type, Op):
        return made
    return builders.as_function_result(body, made)


def _by_row_if_it_fits(body: Body, op: OdsOp, callee: Any, call: ast.Call) -> Expr:
    """Upstream has a better builder than the one that ODS generates, or only that."""
    given = builders.arguments_for(body, callee, call)
    groups = given.get("reassociation")
    if groups and not isinstance(groups.type, List):
        return builders.created(body, op, given)
    for name, value in given.items():
        if not groups and (field := op.field(name)) and field.kind == "attribute":
            given[name] = attributes.attribute_for(body, field, value)
    keywords = [ast.keyword(key, ast.copy_location(Done(x), call)) for key, x in given.items()]
    rows = binding_rows()[f"{op.name.partition('.')[0]}.{op.cpp_class}"]
    return call_row(body, rows, ast.copy_location(ast.Call(call.func, [], keywords), call))


def _like(body: Body, like: ClassOf, call: ast.Call) -> Expr:
    """`type(op)(...)`."""
    kinds = known_op(like.of).sorted_kinds
    if not kinds:
        problem = "it is not known which op this builds; write rewriter.clone(op, operands=...)"
        raise body.refusal(problem)
    if not known_op(like.of).is_like_root:
        classes = tuple((cls, cls) for cls in map(class_of, kinds))
        chosen = deferred.Choice(classes, body.place(), static(like))
        return deferred.call_choice(body, chosen, call)
    options = []
    for kind in kinds:
        cls = class_of(kind)
        if not cls or not builders.is_generated(cls):
            raise body.refusal(f"`type(...)` cannot build a '{kind.name}'; name its class")
        given = builders.arguments_for(body, cls, call)
        options.append(builders.created(body, kind, given, "OpTy"))
    lasts = [one.value if isinstance(one, Sequence) else one for one in options]
    operations = [one.operation for one in lasts if isinstance(one, Intrinsic)]
    if len({tuple(one.parameters.values()) for one in operations}) > 1:
        raise body.refusal("the roots have different builders; write a rule for each")
    steps = Steps(body)
    made = steps.flattened(options[0])
    assert isinstance(made, Intrinsic)
    made.type = Op(frozenset(kinds), is_like_root=True, is_new=True)
    built = tuple(op for one in operations for op in one.built)
    made.operation = replace(made.operation, result=made.type, built=built)
    return steps.giving(made)


def _structured(body: Body, name: str, call: ast.Call) -> Expr:
    """A named op of linalg, such as `linalg.fill(value, outs=[init])`."""
    keywords = {one.arg: one.value for one in call.keywords}
    if set(keywords) != {"outs"}:
        raise body.refusal(f"linalg.{name} is translated with its inputs and `outs=` alone")
    op = body.ods(f"linalg.{name}")
    inputs = body.expression(ast.copy_location(ast.List(call.args, ast.Load()), call))
    outputs = body.expression(keywords["outs"])
    if not isinstance(present(outputs.type), List):
        is_one = is_a(present(outputs.type), "Value") or isinstance(outputs.type, Op)
        outputs = list_of(body, [outputs]) if is_one else sequences.as_list(body, outputs)
    listed = "inputs, outputs" if isinstance(inputs, Aggregate) else "ValueRange(inputs), outputs"
    operation = creation(op, op.spelled, listed, {"inputs": VALUES, "outputs": VALUES})
    return builders.as_function_result(body, intrinsic(body, operation, inputs, outputs))


def _constant(body: Body, op: OdsOp, call: ast.Call, is_class: bool, is_generated: bool) -> Expr:
    names = ["value", "results", "loc"] if is_generated else ["result", "value", "loc"]
    given = evaluated(body, bind_arguments(body, call, names, required=1 if is_generated else 2))
    steps = Steps(body)
    type, value = given.get("result"), given["value"]
    if type and value.type is NONE:
        value = type
    location = {"loc": LOCATION} if "loc" in given else {}
    rest = [given["loc"]] if location else []
    if type and not attributes.is_attribute(value):
        if is_a(type.type, "IndexType") and isinstance(present(value.type), Int) and not is_class:
            parameters: dict[str, Type] = {"value": INT64, **location}
            operation = creation(op, "arith::ConstantIndexOp", "value", parameters)
            return steps.after(type, intrinsic(body, operation, value, *rest, type=INDEX_VALUE))
        value = _number_attribute(body, steps, type, value)
    operation = creation(op, op.spelled, "value", {"value": Handle("TypedAttr"), **location})
    return steps.giving(intrinsic(body, operation, value, *rest))


def _number_attribute(body: Body, steps: Steps, type: Expr, value: Expr) -> Expr:
    if not (isinstance(value, Conditional) and value.type is NUMBER):
        return attributes.number_attribute(body, type, value)
    type = steps.repeatable(type)
    sides = [_number_attribute(body, steps, clone(type), x) for x in (value.then, value.otherwise)]
    return Conditional(Handle("TypedAttr"), value.test, *sides, span=body.span)


def index_constant(body: Body, call: ast.Call) -> Expr:
    """`arith.ConstantOp.create_index`."""
    op = body.ods("arith.constant")
    operation = creation(op, op.spelled, "builder.getIndexAttr(value)", {"value": INT64})
    return intrinsic(body, operation, *arguments_of(body, call, "value"))


def any_constant(body: Body, call: ast.Call) -> Expr:
    """`shapetools.constant`, of one number."""
    like, value = arguments_of(body, call, "like value")
    number, type, op = present(value.type), present(like.type), body.ods("arith.constant")
    if not isinstance(number, Int) and number not in (FLOAT, BOOL, NUMBER):
        raise body.refusal(
            f"`constant` is translated for one number, not {describe(number)}; for several, call"
            " helpers.get_dense_elements_attr"
        )
    is_type, numbers = is_a(type, "Type"), numbers_of(type)
    if is_a(type, "IndexType") and isinstance(number, Int):
        operation = creation(op, "arith::ConstantIndexOp", "value", {"value": INT64})
        return Steps(body).after(like, intrinsic(body, operation, value, type=INDEX_VALUE))
    is_plain = is_type and numbers and numbers.is_builtin and numbers.is_signless
    if is_plain and (small := known(number)) in (0, 1):
        return intrinsic(body, plain_constant(op, small or 0), like, type=VALUE)
    wanted: Type = number if number in (NUMBER, FLOAT) else INT64
    wanted = BIG if isinstance(number, Int) and number.is_big else wanted
    name = "createConstant" if is_type else "createConstantLike"
    built = ["arith.constant", *([] if is_type else ["tensor.splat", "shape.shape_of"])]
    operation = Operation(
        f"{name}{'<double>' if wanted is FLOAT else ''}(builder, loc, like, number)",
        {"like": TYPE if is_type else VALUE, "number": wanted},
        VALUE,
        "constant",
        Effect.BUILDS,
        built=tuple(map(body.ods, built)),
    )
    return intrinsic(body, operation, like, value)
