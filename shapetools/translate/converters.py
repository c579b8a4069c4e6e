"""The rules and the materializations of a `TypeConverter`, which a conversion pattern runs with."""

from shapetools.conversion.types import TypeConverter
from shapetools.translate.body import Function
from shapetools.translate.sources import Source
from shapetools.translate.types import NONE, TYPE, VALUE, List, Maybe, Op, Type, present
from shapetools.translate.unit import Unit

_PARAMETERS: dict[str, tuple[Type, ...]] = {
    "type rule": (TYPE,),
    "source materialization": (TYPE, List(VALUE)),
    "target materialization": (List(TYPE), List(VALUE)),
}
_HEADS = {
    "type rule": "addConversion([](Type type, SmallVectorImpl<Type> &results)"
    " -> std::optional<LogicalResult>",
    "source materialization": "addSourceMaterialization([](OpBuilder &builder, Type type,"
    " ValueRange values, Location loc) -> Value",
    "target materialization": "addTargetMaterialization([](OpBuilder &builder, TypeRange types,"
    " ValueRange values, Location loc) -> SmallVector<Value>",
}


def converter_functions(converter: TypeConverter, unit: Unit) -> list[tuple[str, Function]]:
    """Each with its kind."""
    found = []
    for callback in (*converter._rules, *converter._sources, *converter._targets):
        function = unit.new_function(Source(callback.function), "helper", {})
        function.builds_with = "OpBuilder"
        for variable, type in zip(
            function.parameters.values(), _PARAMETERS[callback.kind], strict=False
        ):
            variable.type = type
        found.append((callback.kind, function))
    return found


def populating(functions: list[tuple[str, Function]]) -> str:
    lines = ["converter.addConversion([](Type type) { return type; });"]
    for kind, function in functions:
        if function.needs - {"builder", "rewriter", "loc"} or function.edits:
            raise function.source.refusal(function.source.tree, f"a {kind} may only build ops")
        if function.result.type is not NONE:
            lines += [f"converter.{_HEADS[kind]} {{", *_forwarding(kind, function), "});"]
    return "\n".join(lines)


def _forwarding(kind: str, function: Function) -> list[str]:
    is_rule, result = kind == "type rule", function.result.type
    has_builder = bool(function.needs & {"builder", "rewriter"})
    own = {"type rule": ["type"], "source materialization": ["type", "values"]}.get(
        kind, ["types", "values"]
    )
    arguments = ["builder"] if has_builder else []
    if "loc" in function.needs:
        arguments.append("loc")
    arguments += own
    lines = ["Builder builder(type.getContext());"] if is_rule and has_builder else []
    lines.append(f"auto made = {function.symbol}({', '.join(arguments)});")
    if isinstance(result, Maybe):
        lines.append(f"if (!made)\nreturn {'std::nullopt' if is_rule else '{}'};")
    is_list = isinstance(present(result), List)
    made = "*made" if is_list and isinstance(result, Maybe) else "made"
    if isinstance(present(result), Op):
        made, is_list = "made->getResults()", True
    if is_rule:
        added = f"llvm::append_range(results, {made});" if is_list else "results.push_back(made);"
        return [*lines, added, "return success();"]
    if kind == "source materialization":
        return [*lines, f"return {f'({made})[0]' if is_list else made};"]
    return [*lines, f"return {made if is_list else '{made}'};"]
