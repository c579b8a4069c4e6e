"""Translates a generated builder of the bindings to the overload of `Op::create` that fits."""

import ast
import inspect
from dataclasses import replace
from types import FunctionType
from typing import Any, NamedTuple

from mlir import ir

from shapetools.translate.creation import creation
from shapetools.translate.frontend import attributes, fields, sequences
from shapetools.translate.frontend.arguments import bind_arguments, evaluated, in_source_order
from shapetools.translate.frontend.body import Body, Steps
from shapetools.translate.frontend.constants import list_of
from shapetools.translate.frontend.expectations import fits
from shapetools.translate.frontend.intrinsics import intrinsic
from shapetools.translate.ods import Field, OdsOp, Parameter
from shapetools.translate.tree import Aggregate, Expr, Intrinsic, Typed, is_intrinsic
from shapetools.translate.types import (
    BLOCK,
    INT64,
    LOCATION,
    NONE,
    TYPE,
    TYPES,
    VALUE,
    VALUES,
    Enum,
    Handle,
    List,
    Maybe,
    Op,
    Type,
    is_a,
    known_op,
    maybe,
    present,
)

_ONE_AND_MANY = {
    "operand": (VALUE, VALUES),
    "result": (TYPE, TYPES),
    "successor": (BLOCK, List(BLOCK, "array")),
}


class Step(NamedTuple):
    """One argument of a C++ builder."""

    parameter: Parameter
    field: Field | None
    value: Expr | None


def class_built_by(builder: Any) -> Any:
    """The op class, if `builder` is one, or the function of a dialect that calls one."""
    if isinstance(builder, type):
        return builder if issubclass(builder, ir.OpView) and builder is not ir.OpView else None
    if not isinstance(builder, FunctionType):
        return None
    if not (is_generated(builder) or builder.__module__.startswith("mlir.dialects.")):
        return None
    named = (builder.__globals__.get(name) for name in builder.__code__.co_names)
    classes = (one for one in named if isinstance(one, type) and issubclass(one, ir.OpView))
    return next((one for one in classes if one is not ir.OpView), None)


def _function_of(builder: Any) -> Any:
    return builder.__init__ if inspect.isclass(builder) else builder


def is_generated(builder: Any) -> bool:
    scope = getattr(_function_of(builder), "__globals__", ())
    return "_ods_cext" in scope and "_ods_segmented_accessor" in scope


def arguments_for(body: Body, builder: Any, call: ast.Call) -> dict[str, Expr]:
    """Without those that are None."""
    is_class = isinstance(builder, type)
    parameters = list(inspect.signature(_function_of(builder)).parameters.values())
    parameters = [one for one in parameters[is_class:] if one.name != "ip"]
    required = sum(one.default is one.empty for one in parameters)
    bound = bind_arguments(body, call, [one.name for one in parameters], required)
    return {name: one for name, one in evaluated(body, bound).items() if one.type is not NONE}


def created(body: Body, op: OdsOp, given: dict[str, Expr], cls: str = "") -> Expr:
    """By one of the builders that ODS generates."""
    steps = Steps(body)
    location = given.pop("loc", None)
    given = {_key(name): value for name, value in given.items()}
    order = ["results", "result", *(_key(one.name) for one in op.of_kind("result"))]
    in_source_order(steps, given, [*order, *(_key(one.name) for one in op.fields)])
    parameters: dict[str, Type | None] = {}
    operands, codes = [], []
    values, types = _fields_given(body, op, given)
    attempts = (_plan(body, op, overload, values, types) for overload in op.builders)
    plans = [plan for plan in attempts if plan is not None]
    if not plans:
        return steps.giving(_generically(body, op, values, types, location))
    for step in min(plans, key=_cost):
        name = "result_types" if step.field is None else step.field.name or "result_type"
        name = f"{name}_" if name in ("builder", "loc", "context", "rewriter") else name
        if step.value is None:
            codes.append(f"/*{step.parameter.name}=*/{step.parameter.type}()")
            continue
        value, parameters[name] = _argument(body, step)
        operands.append(value)
        codes.append(name)
    if location:
        parameters["loc"] = LOCATION
        operands.append(location)
    operation = creation(op, cls or op.spelled, ", ".join(codes), parameters)
    return steps.giving(intrinsic(body, operation, *operands))


def as_function_result(body: Body, made: Expr) -> Expr:
    """The function of a dialect gives a value, a list of them or the op, by its results."""
    steps = Steps(body)
    made = steps.flattened(made)
    assert isinstance(made, Intrinsic) and isinstance(made.type, Op)
    kinds = made.type.kinds or ()
    if made.type.has_one_result:
        types = [fields.value_type(kind.of_kind("result")[0]) for kind in kinds]
        made.type = types[0] if len(types) == 1 else VALUE
    elif any(kind.of_kind("result") for kind in kinds):
        made.type = replace(made.type, python="results")
    return steps.giving(made)


def folded(body: Body, made: Expr) -> Expr:
    """With `createOrFold` in the place of `create`."""
    steps = Steps(body)
    made = steps.flattened(made)
    if not (isinstance(made, Intrinsic) and (creates := made.operation.creates)):
        raise body.refusal("create_or_fold takes a builder of the bindings first")
    operation = made.operation
    if not known_op(operation.result).has_one_result:
        raise body.refusal("create_or_fold is translated for ops of one result")
    cls, listed = creates
    code = f"rewriter.createOrFold<{cls}>({', '.join(filter(None, ['loc', listed]))})"
    made.operation, made.type = replace(operation, code=code, result=VALUE, creates=None), VALUE
    return steps.giving(made)


def _key(name: str) -> str:
    """The function of a dialect has the names of its class, in snake case."""
    return name.replace("_", "").lower()


def _fields_given(
    body: Body, op: OdsOp, given: dict[str, Expr]
) -> tuple[dict[Field, Expr], Expr | None]:
    """And the result types, if they are given as one list."""
    by_key, results = {_key(one.name): one for one in op.fields if one.name}, op.of_kind("result")
    types = given.pop("results", None) if "results" not in by_key else None
    values: dict[Field, Expr] = {}
    for name, value in given.items():
        is_unnamed = name.startswith(("result", "genarg"))
        unnamed = [one for one in op.fields if is_unnamed and not one.name]
        variadic = [one for one in op.of_kind("region") if name == f"num{_key(one.name)}"]
        if (field := by_key.get(name) or next(iter(unnamed + variadic), None)) is None:
            raise body.refusal(f"ODS has no field '{name}' in '{op.name}'; go by rewriter.clone")
        values[field] = value
    arities = [one.arity for one in results]
    if isinstance(types, Aggregate) and arities == ["one"] * len(types.items):
        values, types = values | dict(zip(results, types.items, strict=True)), None
    elif types and arities == ["one"]:
        values, types = values | {results[0]: body.quoted("types[0]", types=types)}, None
    return values, types


def _generically(
    body: Body, op: OdsOp, values: dict[Field, Expr], types: Expr | None, location: Expr | None
) -> Expr:
    """For an op whose C++ builders are all written by hand, and may add blocks or ops."""
    results = [values[one] for one in op.of_kind("result") if one in values]
    lacks_types = types is None and len(results) < len(op.of_kind("result"))
    if lacks_types or results[1:] or not all(map(_is_plain, op.fields)):
        raise body.refusal(
            f"ODS generates no C++ builder of '{op.name}' for these arguments; give results=[...],"
            " call helpers.create, or copy an op with rewriter.clone"
        )
    types = types or (results[0] if results else list_of(body, []))
    given: dict[str, Typed] = {
        "types": (types, TYPE if is_a(present(types.type), "Type") else TYPES)
    }
    groups, named = [], []
    for at, field in enumerate(op.fields):
        if field.kind == "operand":
            groups.append(f"ValueRange(x{at})" if field in values else "ValueRange()")
        elif field.kind == "attribute" and field in values:
            named.append(f'{{"{field.name}", x{at}}}')
        if field in values and field.kind != "result":
            parameter = Parameter(field.cpp_type, "", False)
            given[f"x{at}"] = _argument(body, Step(parameter, field, values[field]))
    given |= {"loc": (location, LOCATION)} if location else {}
    regions = f"/*numRegions=*/{len(op.of_kind('region'))}"
    listed = f"types, {{{', '.join(groups)}}}, {{{', '.join(named)}}}, {regions}"
    code = f"createGenerically<{op.spelled}>(builder, loc, {listed})"
    operation = creation(op, op.spelled, "", {name: type for name, (_, type) in given.items()})
    operands = (value for value, _ in given.values())
    return intrinsic(body, replace(operation, code=code, creates=None), *operands)


def _is_plain(field: Field) -> bool:
    if field.kind == "region":
        return field.arity == "one"
    return field.kind != "successor" and field.arity != "nested"


def _cost(plan: list[Step]) -> tuple[int, ...]:
    """Upstream is retiring the builders that take a list of attributes."""
    is_generic = any(
        step.parameter.name == "operands" and step.field and step.field.name != "operands"
        for step in plan
    )
    conversions = sum(
        attributes.is_attribute(value) != (parameter.type == field.cpp_type)
        for parameter, field, value in plan
        if field and value and field.kind == "attribute"
    )
    return is_generic, len(plan), conversions


def _plan(
    body: Body,
    op: OdsOp,
    overload: tuple[Parameter, ...],
    values: dict[Field, Expr],
    types: Expr | None,
) -> list[Step] | None:
    """None if the overload does not fit."""
    left, results, operands = dict(values), op.of_kind("result"), op.of_kind("operand")
    plan: list[Step] = []
    for parameter in overload:
        names = (parameter.name, parameter.name.removesuffix("Count"))
        field = next((one for one in op.fields if one.name in names), None)
        if parameter.name.startswith("resultType") and parameter.name[10:].isdigit():
            field = results[int(parameter.name[10:])]
        elif parameter.name == "operands" and [one.arity for one in operands] == ["variadic"]:
            field = operands[0]
        if parameter.name == "resultTypes" and field is None:
            if types is None and results and all(one in left for one in results):
                if [one.arity for one in results] == ["variadic"]:
                    types = left.pop(results[0])
                elif all(one.arity == "one" for one in results):
                    types = list_of(body, [left.pop(one) for one in results])
            if types is None:
                return None
            plan.append(Step(parameter, None, types))
            types = None
        elif field is None and not parameter.has_default:
            return None
        else:
            value = left.pop(field, None) if field else None
            if field and not _takes(parameter, field, value):
                return None
            plan.append(Step(parameter, field, value))
    while plan and plan[-1].value is None and plan[-1].parameter.has_default:
        plan.pop()
    is_whole = all(
        value or field.kind != "attribute" or parameter.type in (field.cpp_type, "bool")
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
    plain = attributes.plain_type(field)
    if plain is None or isinstance(value.type, Maybe) or "optional" in parameter.type:
        return False
    if attributes.is_attribute(value):  # Its op has an accessor for what it holds.
        return is_intrinsic(value, "field") and isinstance(plain, Enum | List)
    return fits(value.type, plain, is_sure=True)


def _argument(body: Body, step: Step) -> tuple[Expr, Type]:
    parameter, field, value = step
    assert value
    if field and field.kind == "attribute":
        if parameter.type == field.cpp_type:
            return attributes.attribute_for(body, field, value), maybe(Handle(field.cpp_type))
        plain = attributes.plain_type(field)
        assert plain
        if attributes.is_attribute(value):
            is_list = isinstance(plain, List)
            value = sequences.as_list(body, value) if is_list else body.quoted("x.value", x=value)
        return value, plain
    kind = field.kind if field else "result"
    if kind == "region":
        return value, INT64
    one, many = _ONE_AND_MANY[kind]
    if field and field.arity != "variadic":
        return value, Maybe(one) if field.arity == "optional" else one
    if isinstance(present(value.type), Op):
        value = sequences.member(body, value, "OpView.results")
    return sequences.as_list(body, value), many
