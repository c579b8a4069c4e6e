"""The text around a translated body: a struct, or the head of a static function."""

import re

from shapetools.translate.body import Function
from shapetools.translate.code import comment, without_text
from shapetools.translate.flow import Variable
from shapetools.translate.types import NONE, List, spell

_PASSED_ON = {
    "loc": "Location loc",
    "typeConverter": "const TypeConverter &typeConverter",
    "deferred": "DeferredEdits &deferred",
}


def struct(function: Function, base: str, members: list[str]) -> str:
    root, is_conversion = function.parameters[function.root], function.role != "pattern"
    parameters = [_parameter(root)]
    if is_conversion:
        adaptor = "OneToNOpAdaptor" if function.is_one_to_n else "OpAdaptor"
        if function.is_template:
            adaptor = f"typename {base}::{adaptor}"
        elif not function.root_type.kinds:
            adaptor = f"ArrayRef<{'ValueRange' if function.is_one_to_n else 'Value'}>"
        parameters.append(f"{adaptor} adaptor")
    parameters.append(_rewriter_of(function))
    head = f"LogicalResult matchAndRewrite({', '.join(parameters)}) const override {{"
    opening = f"struct {function.symbol} : public {base} {{"
    return "\n".join(
        [*_preamble(function), opening, *members, "", head, *_body(function), "}", "};"]
    )


def static_function(function: Function) -> str:
    return "\n".join([*_preamble(function), f"{prototype(function)} {{", *_body(function), "}"])


def prototype(function: Function) -> str:
    own = [_parameter(variable) for variable in function.parameters.values()]
    if function.role == "folder":
        op = own[0].rpartition(" ")[0]
        typename = "typename " if function.is_template else ""
        own.append(f"{typename}{op}::FoldAdaptor adaptor")
        has_one = all(kind.has_one_result for kind in function.root_type.kinds or ())
        own += [] if has_one else ["SmallVectorImpl<OpFoldResult> &results"]
        result = "OpFoldResult" if has_one else "LogicalResult"
        return f"static {result} {function.symbol}({', '.join(own)})"
    if function.root:
        first = [
            _rewriter_of(function),
            *(_PASSED_ON[one] for one in function.needs & {"typeConverter"}),
        ]
        return f"static LogicalResult {function.symbol}({', '.join(first + own)})"
    first = ["Builder &builder"] if "builder" in function.needs else []
    if "rewriter" in function.needs:
        first = [f"{function.builds_with} &rewriter"]
    first += [text for need, text in _PASSED_ON.items() if need in function.needs]
    result = "void" if function.result.type is NONE else spell(function.result.type)
    return f"static {result} {function.symbol}({', '.join(first + own)})"


def _rewriter_of(function: Function) -> str:
    return f"{'' if function.role == 'pattern' else 'Conversion'}PatternRewriter &rewriter"


def _parameter(variable: Variable) -> str:
    if variable.is_mutated and isinstance(variable.type, List):
        return f"SmallVectorImpl<{spell(variable.type.item)}> &{variable.name}"
    type = variable.spelling or spell(variable.declared)
    if variable.is_mutated:
        return f"{type} &{variable.name}"
    return f"{type} {variable.name}"


def _preamble(function: Function) -> list[str]:
    lines = list(comment(function.source.docstring, "///"))
    if function.is_template:
        lines.append("template <typename OpTy>")
    return lines


def _body(function: Function) -> list[str]:
    """What a helper is passed, a rule declares just before it needs it."""
    lines = list(function.lines)
    if not function.root:
        return lines
    root = function.parameters[function.root]
    is_op_class = root.spelling == "OpTy" or function.root_type.only
    of_root = root.name + ("." if is_op_class else "->")
    declarations = {
        "loc": f"Location loc = {of_root}getLoc();",
        "deferred": "DeferredEdits deferred;",
        "changed": "bool changed = false;",
        "builder": f"Builder builder({of_root}getContext());",
    }
    if function.is_rule:
        this = "this->" if function.is_template else ""
        declarations["typeConverter"] = (
            f"const TypeConverter &typeConverter = *{this}getTypeConverter();"
        )
    for name, declaration in declarations.items():
        uses = [
            len(re.findall(rf"(?<![\w.]){name}\b(?!=\*/)", without_text(line))) for line in lines
        ]
        if name not in function.needs or not any(uses):
            continue
        first = next(at for at, count in enumerate(uses) if count)
        if (
            name == "loc"
            and sum(uses) == 1
            and '"' not in lines[first]
            and "//" not in lines[first]
        ):
            lines[first] = re.sub(r"(?<![\w.])loc\b", f"{of_root}getLoc()", lines[first])
            continue
        while first and lines[first - 1].startswith("//"):
            first -= 1
        lines.insert(first, declaration)
    return lines
