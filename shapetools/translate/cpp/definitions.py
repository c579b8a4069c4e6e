"""Prints what surrounds a function's body: a pattern's struct, or a static function's signature."""

from typing import NamedTuple

from shapetools.translate.cpp.statements import Printer
from shapetools.translate.cpp.text import comment
from shapetools.translate.spelling import spell
from shapetools.translate.tree import Function

_PASSED = {
    "builder": "Builder &builder",
    "op builder": "OpBuilder &builder",
    "loc": "Location loc",
    "typeConverter": "const TypeConverter &typeConverter",
    "deferred": "DeferredEdits &deferred",
}
TEMPLATE = "template <typename OpTy>"


class Base(NamedTuple):
    """What a pattern's struct derives from."""

    template: str
    argument: str = ""
    """Without one, the pattern is for any op."""
    is_recursive: bool = False
    takes_converter: bool = False


def documented(docstring: str, *lines: str) -> str:
    return "\n".join([*comment(docstring, "///"), *lines])


def struct(printer: Printer, symbol: str, base: Base, specialized: str = "") -> str:
    function = printer.function
    name = f"{base.template}<{base.argument}>" if base.argument else base.template
    members = [f"using {name if function.is_template else base.template}::{base.template};"]
    if not base.argument:
        parameters, arguments = "MLIRContext *context", "MatchAnyOpTypeTag(), benefit, context"
        if base.takes_converter:
            parameters = f"const TypeConverter &converter, {parameters}"
            arguments = f"converter, {arguments}"
        members = [f"{symbol}({parameters}, PatternBenefit benefit = 1) : {name}({arguments}) {{}}"]
    if base.is_recursive:
        this = "this->" if function.is_template else ""
        members.append(f"void initialize() {{ {this}setHasBoundedRewriteRecursion(); }}")
    listed = list(printer.parameters)
    if function.role != "pattern":
        adaptor = "OneToNOpAdaptor" if function.is_one_to_n else "OpAdaptor"
        if function.is_template:
            adaptor = f"typename {name}::{adaptor}"
        elif not function.root_type.kinds:
            adaptor = f"ArrayRef<{'ValueRange' if function.is_one_to_n else 'Value'}>"
        listed.append(f"{adaptor} adaptor")
    listed.append(_rewriter_of(function))
    head = f"LogicalResult matchAndRewrite({', '.join(listed)}) const override {{"
    opening = f"struct {symbol}{specialized} : public {name} {{"
    return "\n".join([opening, *members, "", head, *printer.body(), "}", "};"])


def static(function: Function, code: str) -> str:
    return f"{TEMPLATE}\nstatic {code}" if function.is_template else f"static {code}"


def definition(printer: Printer, symbol: str, builds_with: str = "") -> str:
    """Without its `static`."""
    return "\n".join([f"{prototype(printer, symbol, builds_with)} {{", *printer.body(), "}"])


def prototype(printer: Printer, symbol: str, builds_with: str = "") -> str:
    """`builds_with` is the class of a helper's rewriter, if that is not the usual one."""
    function = printer.function
    if function.role == "folder":
        return folder_head(function, symbol, spell(function.root_type), printer.parameters[0])
    rewriter = f"{builds_with} &rewriter" if builds_with else _rewriter_of(function)
    passed = [_PASSED.get(need, rewriter) for need in printer.needs.passed_to(function)]
    return f"{printer.result_type(function)} {symbol}({', '.join([*passed, *printer.parameters])})"


def folder_head(function: Function, symbol: str, op: str, root: str) -> str:
    parameters = f"{root}, {'typename ' if op == 'OpTy' else ''}{op}::FoldAdaptor adaptor"
    if function.root_type.has_one_result:
        return f"OpFoldResult {symbol}({parameters})"
    return f"LogicalResult {symbol}({parameters}, SmallVectorImpl<OpFoldResult> &results)"


def _rewriter_of(function: Function) -> str:
    is_conversion = function.role == "conversion pattern"
    return f"{'Conversion' if is_conversion else ''}PatternRewriter &rewriter"
