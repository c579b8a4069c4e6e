"""Prints the calls that register conversions and materializations with a `TypeConverter`."""

from shapetools.translate.analysis.needs import Needs
from shapetools.translate.cpp.names import Symbols
from shapetools.translate.tree import Function
from shapetools.translate.types import NONE, List, Maybe, Op, present

_HEADS = {
    "type rule": "addConversion([](Type type, SmallVectorImpl<Type> &results)"
    " -> std::optional<LogicalResult>",
    "source materialization": "addSourceMaterialization([](OpBuilder &builder, Type type,"
    " ValueRange values, Location loc) -> Value",
    "target materialization": "addTargetMaterialization([](OpBuilder &builder, TypeRange types,"
    " ValueRange values, Location loc) -> SmallVector<Value>",
}


def populating(functions: list[tuple[str, Function]], symbols: Symbols, needs: Needs) -> str:
    """Each function comes with its kind."""
    lines = ["converter.addConversion([](Type type) { return type; });"]
    for kind, function in functions:
        if function.result.type is not NONE:
            body = _forwarding(kind, function, symbols, needs)
            lines += [f"converter.{_HEADS[kind]} {{", *body, "});"]
    return "\n".join(lines)


def _forwarding(kind: str, function: Function, symbols: Symbols, needs: Needs) -> list[str]:
    is_rule, result = kind == "type rule", function.result.type
    passed = [need if need == "loc" else "builder" for need in needs.passed_to(function)]
    own = ["type"] if is_rule else ["type" if kind.startswith("source") else "types", "values"]
    lines = ["Builder builder(type.getContext());"] if is_rule and passed else []
    lines.append(f"auto made = {symbols.callee(function)}({', '.join([*passed, *own])});")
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
