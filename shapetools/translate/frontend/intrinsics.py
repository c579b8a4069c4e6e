"""Calls into MLIR: by the rows of the helpers, and by those of bindings.txt."""

import ast
import functools
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from shapetools.helpers import rows
from shapetools.helpers.rows import Hint, Parameter, Row
from shapetools.translate.frontend.arguments import bind_arguments, in_source_order
from shapetools.translate.frontend.body import ADAPTOR, CONSTANTS, Body, Steps
from shapetools.translate.frontend.constants import constant, tuple_of
from shapetools.translate.frontend.expectations import expect, fits
from shapetools.translate.frontend.hints import NATURAL, TERMINATED_BLOCK, is_op_hint, type_of
from shapetools.translate.sources import Untranslatable
from shapetools.translate.spelling import describe, spell
from shapetools.translate.templates import parse
from shapetools.translate.traversal import clone
from shapetools.translate.tree import (
    Aggregate,
    Assign,
    Conditional,
    Effect,
    Evaluate,
    Expr,
    Intrinsic,
    Load,
    Operation,
    P,
    literal,
    load,
)
from shapetools.translate.types import (
    BLOCK,
    BOOL,
    NONE,
    OP,
    Handle,
    Int,
    List,
    Maybe,
    Op,
    Static,
    Tuple,
    Type,
    is_a,
    may_be_none,
    maybe,
    owned,
    present,
)

PRODUCER = Operation("value.getDefiningOp()", {"value": Handle("Value")}, Maybe(OP), "producer")
_LOOKING_AROUND = re.compile(r"[uU]se[rs]?\b|use_|Parent|Node|Ancestor|isValid|Dead|Outside")


def intrinsic(body: Body, operation: Operation, *operands: Expr, type: Type | None = None) -> Expr:
    """`type` is what is known of the result, if that is more than C++ knows."""
    checked = [
        expect(body, operand, wanted) if wanted else operand
        for operand, wanted in zip(operands, operation.parameters.values(), strict=True)
    ]
    if operation.effect & (Effect.BUILDS | Effect.PLACES):
        body.require_rewriter()
    body.note(operation.effect)
    return body.refined(Intrinsic(type or operation.result, operation, checked))


def as_op(body: Body, value: Expr) -> Expr:
    """Where a function takes an op, a result of it will do."""
    if is_a(present(value.type), "Value"):
        return intrinsic(body, PRODUCER, value)
    return expect(body, value, OP)


def require_editable(body: Body, op: Expr) -> None:
    is_new = getattr(present(op.type), "is_new", False)
    if not (is_new or body.is_modifying or body.top.role == "folder"):
        raise body.refusal("an op is edited inside `with rewriter.modify(op):`")


@functools.cache
def binding_rows() -> dict[str, list[Row]]:
    """A property's row has a name that ends in `.`."""
    found: dict[str, list[Row]] = {}
    text = Path(__file__).with_name("bindings.txt").read_text(encoding="utf-8")
    for entry in re.findall(r"(?m)^\w.*\n(?:  .*\n)+", text):
        head, code, *extras = (line.strip() for line in entry.splitlines())
        name, signature = re.split(r"(?=[( ])", head, maxsplit=1)
        owner = name.rpartition(".")[0]
        if not signature.startswith("("):
            name, signature = f"{name}.", f"(self){signature}"
        definition: Any = ast.parse(f"def f{signature}: ...").body[0]
        options: Any = dict(extra.split(": ", 1) for extra in extras)
        headers = options.pop("headers", "")
        row = Row(name, *rows.signature_of(definition, owner), headers, False, code, **options)
        found.setdefault(name, []).append(row)
    return found


def call_row(
    body: Body, overloads: list[Row], call: ast.Call | None, receiver: Expr | None = None
) -> Expr:
    """Without a call, it reads a property."""
    call = call or ast.copy_location(ast.Call(ast.Name(overloads[0].name), [], []), body.node)
    keywords = [one for one in call.keywords if one.arg != "context"]
    call = ast.copy_location(ast.Call(call.func, call.args, keywords), call)
    values: dict[ast.expr, Expr] = {}
    candidates, errors = [], []
    for row in overloads:
        has_self = bool(row.parameters) and row.parameters[0].name == "self" and receiver
        own = row.parameters[1:] if has_self else row.parameters
        required = sum(one.default is None for one in own)
        try:
            bound = bind_arguments(body, call, [*(one.name for one in own), "loc"], required)
            if len(call.args) > len(own):
                raise body.refusal(f"{_name_of(row)} is translated with {len(own)} argument(s)")
        except Untranslatable as error:
            errors.append(error)
            continue
        for node in bound.values():
            if node not in values and not isinstance(node, ast.Lambda):
                values[node] = _value_of(body, node)
        given: dict[str, Any] = {"self": receiver} if has_self else {}
        given |= {key: values.get(one, one) for key, one in bound.items()}
        for one in own:
            if isinstance(one.default, ast.Tuple) and isinstance(given.get(one.name), Expr):
                given[one.name] = _or_empty(body, given[one.name])
        candidates.append((row, given))
    if not candidates:
        raise errors[0]
    for is_sure in (True, False):
        found = [
            (row, given, hints)
            for row, given in candidates
            for hints in _choices(body, row.parameters, given, is_sure)
        ]
        if len(found) > 1 and not is_sure and not _are_alike(found):
            raise body.refusal(
                f"C++ has several `{_name_of(overloads[0])}`, and the class of an argument is not"
                " known; test it with isinstance first"
            )
        if found:
            return _applied(body, *found[0])
    raise _misfit(body, candidates)


def _value_of(body: Body, node: ast.expr) -> Expr:
    """A folder's constants are a list too, as `adaptor.getOperands()` is."""
    value = body.expression(node)
    is_adaptor = value.type in (Static(CONSTANTS), Static(ADAPTOR))
    return body.quoted("list(items)", items=value) if is_adaptor else value


def _or_empty(body: Body, items: Expr) -> Expr:
    """The bindings take None for an empty list."""
    if not may_be_none(items.type):
        return items
    steps = Steps(body)
    return steps.giving(
        body.quoted("[] if items is None else list(items)", items=steps.repeatable(items))
    )


def _name_of(row: Row) -> str:
    return row.name.rstrip(".").removesuffix(".__new__").rpartition(".")[2]


def _are_alike(found: list[tuple[Row, dict[str, Any], tuple[Hint, ...]]]) -> bool:
    """An op of an unknown class can be cast to an interface, where the others could not."""
    first = found[0][2]
    return any(is_op_hint(hint) and "Interface" in hint.name for hint in first)


def _choices(
    body: Body, parameters: tuple[Parameter, ...], given: dict[str, Any], is_sure: bool
) -> Iterator[tuple[Hint, ...]]:
    """An alternative for each parameter that its argument fits."""
    if not parameters:
        yield ()
        return
    first = parameters[0]
    for hint in first.hint.alternatives:
        is_last = hint is first.hint.alternatives[-1]
        value = given.get(first.name)
        if is_last if value is None else _takes(body, first, hint, value, is_sure):
            yield from ((hint, *rest) for rest in _choices(body, parameters[1:], given, is_sure))


def _takes(body: Body, parameter: Parameter, hint: Hint, value: Any, is_sure: bool) -> bool:
    if hint.name in ("Callable", "Conversion") or isinstance(value, ast.Lambda):
        return hint.name in ("Callable", "Conversion")
    type = value.type
    if parameter.hint.is_optional and (type is NONE or isinstance(type, Maybe)):
        if hint is not parameter.hint.alternatives[-1]:
            return False
        type = present(type)
    if hint.name == "type":
        return isinstance(type, Static) and _class_name(body, type.value) == hint.arguments[0].name
    if isinstance(type, Static):
        return False
    if is_op_hint(hint) and is_a(present(type), "Value"):
        return not is_sure
    kinds = getattr(present(type), "kinds", None)
    if kinds and hint.name.endswith("Op") and hint.name != "linalg::LinalgOp":
        names = [kind.spelled for kind in kinds]
        alternatives = {one.name for one in parameter.hint.alternatives}
        is_template = present(type).is_like_root and alternatives >= set(names)  # type: ignore[union-attr]
        return hint.name in names and (len(names) == 1 or is_template or not is_sure)
    if hint.name == "Single":
        return isinstance(present(type), List | Tuple) or fits(type, List(Handle("Value")))
    if is_op_hint(hint) and not isinstance(present(type), Op):
        return False
    if isinstance(type, Handle) and isinstance(wanted := type_of(body, hint), List):
        return not is_sure and isinstance(type.content, List) and fits(type.content, wanted)
    return fits(type, type_of(body, hint), is_sure)


def _class_name(body: Body, kind: Any) -> str:
    if name := getattr(kind, "OPERATION_NAME", None):
        return body.ods(name).spelled
    return getattr(kind, "__name__", "")


def _misfit(body: Body, candidates: list[tuple[Row, dict[str, Any]]]) -> Untranslatable:
    def first_misfit(row: Row, given: dict[str, Any]) -> int:
        counts = range(1, len(row.parameters) + 1)
        fitting = (any(_choices(body, row.parameters[:n], given, False)) for n in counts)
        return list(fitting).index(False)

    position, row, given = max(
        ((first_misfit(*one), *one) for one in candidates), key=lambda one: one[0]
    )
    parameter = row.parameters[position]
    value = given[parameter.name]
    wanted = " or ".join(
        one.arguments[0].name if one.name == "type" else describe(type_of(body, one))
        for one in parameter.hint.alternatives
    )
    have = describe(value.type) if isinstance(value, Expr) else "a lambda"
    return body.refusal(f"'{parameter.name}' of {_name_of(row)} must be {wanted}, but is {have}")


def _applied(body: Body, row: Row, given: dict[str, Any], hints: tuple[Hint, ...]) -> Expr:
    steps, parameters = Steps(body), dict[str, Type | None]()
    location = given.pop("loc", None)
    for parameter, hint in zip(row.parameters, hints, strict=True):
        name = parameter.name
        if hint.name == "type":
            row = _specialized(row, name, hint.arguments[0])
            del given[name]
            continue
        if name not in given:
            given[name], row = _default(body, parameter), _without_last(row, name, given)
        given[name], parameters[name] = _argument(body, parameter, hint, given[name])
    if location:
        given["loc"], parameters["loc"] = location, Handle("Location")
    in_source_order(steps, given, list(parameters))
    operands = [given[name] for name in parameters]
    operation = _operation(body, row, parameters)
    if row.edits and isinstance(present(given[row.edits].type), Op):
        require_editable(body, given[row.edits])
    if row.outputs:
        return steps.giving(_with_outputs(body, steps, row, operation, operands))
    found = intrinsic(body, operation, *operands, type=_known_result(row, operation, operands))
    type = found.type
    if isinstance(type, List) and type.form != "vector" and row.is_bound and type.python == "list":
        found = body.operator(P.COPY, List(type.item), found)  # Python has made a list of it.
    return steps.giving(found)


def _known_result(row: Row, operation: Operation, operands: list[Expr]) -> Type:
    """What the arguments tell of it."""
    result, types = operation.result, [present(one.type) for one in operands]
    if Hint("Offset") in (row.result, *row.result.arguments) and all(map(_is_natural, types)):
        return replace(result, item=NATURAL) if isinstance(result, List) else NATURAL
    if is_a(present(result), "Block *") and types and isinstance(owner := types[0], Op):
        # A block of a new op may not have its terminator yet.
        is_own = re.search(r"(body|(then|else)_block)\.?$", row.name) and not owner.is_new
        has_terminator = (
            is_own and owner.kinds and all(kind.has_terminators for kind in owner.kinds)
        )
        block = TERMINATED_BLOCK if has_terminator else BLOCK
        return Maybe(block) if isinstance(result, Maybe) else block
    return result


def _is_natural(type: Type) -> bool:
    if isinstance(type, List | Handle):
        inner = type.item if isinstance(type, List) else type.content
        return isinstance(inner, List | Handle | Int) and _is_natural(inner)
    return isinstance(type, Int) and type.low >= 0


def _specialized(row: Row, name: str, kind: Hint) -> Row:
    def filled(code: str) -> str:
        return re.sub(rf"\b{name}\b", kind.name, code)

    codes = {key: filled(getattr(row, key)) for key in ("code", "check", "checked", "builds")}
    return row._replace(**codes)  # type: ignore[arg-type]


def _default(body: Body, parameter: Parameter) -> Expr:
    if isinstance(parameter.default, ast.Attribute):
        from shapetools.helpers import numbers

        return constant(body, getattr(numbers.RoundingMode, parameter.default.attr))
    assert parameter.default
    return constant(body, ast.literal_eval(parameter.default))


def _without_last(row: Row, name: str, given: dict[str, Any]) -> Row:
    """Where a default is last in a call, C++ has it too."""
    later = [one.name for one in row.parameters if one.name not in given and one.name != name]
    tail = rf"(, )?\b{name}((, (?:{'|'.join(later) or name}))*\))"
    return row._replace(code=re.sub(tail, r"\2", row.code) if f", {name}" in row.code else row.code)


def _argument(body: Body, parameter: Parameter, hint: Hint, value: Any) -> tuple[Expr, Type | None]:
    if hint.name in ("Callable", "Conversion"):
        return _callback(body, hint, value), None
    if hint.name == "Single":
        value, hint = body.quoted("items[0]", items=value), hint.arguments[0]
    have = present(value.type)
    if is_op_hint(hint):
        value = as_op(body, value)
        if isinstance(have, Op) and have.is_like_root and hint.name.endswith("Op"):
            is_own = hint.name in (kind.spelled for kind in have.kinds or ())
            return value, have if is_own else type_of(body, hint)
    wanted = type_of(body, hint)
    if isinstance(have, Handle) and isinstance(wanted, List):
        value = body.quoted("list(items)", items=value)
    is_last = hint is parameter.hint.alternatives[-1]
    return value, maybe(wanted) if parameter.hint.is_optional and is_last else wanted


def _callback(body: Body, hint: Hint, value: Any) -> Expr:
    *listed, result = hint.arguments
    types = [type_of(body, one) for one in (listed[0].arguments or listed)]
    names = ["_operand"] if len(types) == 1 else ["_lhs", "_rhs"]
    if not isinstance(value, ast.Lambda):
        text = f"lambda {', '.join(names)}: function({', '.join(names)})"
        value = body.quote_expression(text, function=value)
    if len(value.args.args) != len(types):
        raise body.refusal(f"this function must take {len(types)} number(s)", value)
    status: list[Type] = [Handle("bool &")] if hint.name == "Conversion" else []
    return body.closure(value, [*types, *status], type_of(body, result))


def _operation(body: Body, row: Row, parameters: dict[str, Type | None]) -> Operation:
    effect, result = Effect.NONE, type_of(body, row.result, is_result=True, is_loose=row.is_bound)
    catalog = body.unit.catalog
    built = [
        catalog.op_of_class(one) if "::" in one else body.ods(one) for one in row.builds.split()
    ]
    creates = re.fullmatch(r"([\w:]+)::create\(builder, loc(?:, )?(.*)\)", row.code)
    if built:
        effect |= Effect.BUILDS
        effect |= Effect.NESTS if any(op.of_kind("region") for op in built) else Effect.NONE
        result = replace(result, is_new=True) if isinstance(result, Op) and creates else result
    elif row.edits:
        effect = Effect.EDITS if isinstance(parameters[row.edits], Op) else Effect.NONE
    elif _LOOKING_AROUND.search(row.code) or _has_structure(result):
        effect = Effect.LOOKS_AROUND
    mutates = row.edits if row.edits and not effect else ""
    return Operation(
        row.code,
        parameters,
        result,
        row.name.rstrip("."),
        effect,
        mutates,
        row.check,
        row.checked,
        row.headers,
        tuple(built),
        (creates[1], creates[2]) if creates else None,
    )


def _has_structure(type: Type) -> bool:
    """Ops, blocks and regions may be new, or lead to new ones."""
    type = present(type)
    type = type.item if isinstance(type, List) else type
    return isinstance(type, Op) or (isinstance(type, Handle) and type.cls.endswith("*"))


def _starts(row: Row, operation: Operation) -> tuple[dict[str, Operation], Operation]:
    """The initial value of each output, and then the call. The first to need it has the check."""

    def with_own_parameters(one: Operation) -> Operation:
        holes = parse(f"{one.check}, {one.checked}, {one.code}", tuple(one.parameters)).holes
        used = {hole.name for hole in holes} | {"loc"}
        return replace(one, parameters={k: v for k, v in one.parameters.items() if k in used})

    starts = {}
    for _, name, initial in row.output_variables:
        if initial:
            parameters = {key: one for key, one in operation.parameters.items() if key != "loc"}
            start = Operation(initial, parameters, NONE)
            if start.template.holes:
                start = replace(start, check=operation.check)
                operation = replace(operation, check="")
            starts[name] = with_own_parameters(start)
    return starts, with_own_parameters(operation)


def _shared(steps: Steps, value: Expr, name: str, wanted: Type | None) -> Expr:
    """A temporary is new in each round, so it must get its final type at once."""
    if isinstance(value, Aggregate) and wanted:
        value = replace(value, type=owned(wanted))
    found = steps.repeatable(value, name)
    if isinstance(found, Load) and found is not value and isinstance(found.type, List):
        found.variable.is_fixed = True
    return found


def _with_outputs(
    body: Body, steps: Steps, row: Row, operation: Operation, operands: list[Expr]
) -> Expr:
    """Upstream's function writes its results to variables."""
    result = present(operation.result)
    types = [*(result.items if isinstance(result, Tuple) else [result]), BOOL]
    given, outputs = dict(zip(operation.parameters, operands, strict=True)), []
    starts, operation = _starts(row, operation)
    for name, wanted in (one for start in starts.values() for one in start.parameters.items()):
        if sum(name in one.parameters for one in (*starts.values(), operation)) > 1:
            given[name] = _shared(steps, given[name], name, wanted)
    for (spelled, name, _), type in zip(row.output_variables, types, strict=False):
        variable = body.temporary(name, type)
        variable.is_fixed = True
        if spell(variable.type) != spelled:
            variable.type = Handle(spelled)
        value = None
        if start := starts.get(name):
            start = replace(start, result=variable.type)
            value = intrinsic(body, start, *(clone(given[one]) for one in start.parameters))
        steps.statements.append(Assign([variable], value, span=body.span))
        outputs.append(variable)
    operands = [given[name] for name in operation.parameters]
    written = [name for _, name, _ in row.output_variables]
    operation = replace(
        operation,
        parameters={**operation.parameters, **dict.fromkeys(written)},
        result=BOOL if row.result.is_optional else NONE,
        mutates=" ".join(written),
    )
    call = intrinsic(body, operation, *operands, *map(load, outputs))
    values: list[Expr] = [load(one) for one in outputs[: row.returned_outputs]]
    for value, type in zip(values, types, strict=False):
        value.type = type if isinstance(type, Handle) else value.type
    found = tuple_of(body, values) if len(values) > 1 else values[0]
    if row.result.is_optional:
        return Conditional(maybe(found.type), call, found, literal(None), span=body.span)
    steps.statements.append(Evaluate(call, span=body.span))
    return found
