"""Assembles the C++ of lowered rules: their definitions, and the helpers and headers they need."""

from collections.abc import Iterable

from shapetools.conversion.patterns import ConversionRule
from shapetools.rewrite.roots import Interface, Trait
from shapetools.rewrite.rules import CONVERSION, Rule
from shapetools.translate.analysis.needs import Needs
from shapetools.translate.cpp import definitions
from shapetools.translate.cpp.converters import populating
from shapetools.translate.cpp.definitions import TEMPLATE, Base, documented
from shapetools.translate.cpp.jit import JitPrinter
from shapetools.translate.cpp.methods import MethodPrinter, may_be_method
from shapetools.translate.cpp.names import Symbols
from shapetools.translate.cpp.statements import Printer
from shapetools.translate.cpp.support import support_for
from shapetools.translate.entry_points import root_names
from shapetools.translate.ods import Catalog
from shapetools.translate.pipeline import Facts
from shapetools.translate.spelling import spell
from shapetools.translate.translated import Helper, Root, Translated
from shapetools.translate.traversal import callees_of, reached, walk_all
from shapetools.translate.tree import Effect, Function, If, Intrinsic, Operation, Return, cpp, load
from shapetools.translate.types import BOOL, LOGICAL_RESULT


class Assembler:
    """For the rules of one file, which share their symbols."""

    def __init__(
        self,
        catalog: Catalog,
        facts: dict[Function, Facts],
        callbacks: list[tuple[str, Function]],
        for_jit: bool,
    ) -> None:
        """`callbacks` are the functions of the type converter, each with its kind."""
        self._catalog, self._facts, self._for_jit = catalog, facts, for_jit
        self._callbacks, self._needs = callbacks, Needs(list(facts))
        self._of_converter = reached([function for _, function in callbacks])
        used = {name for one in _operations_in(facts) for name in one.template.names}
        self._symbols = Symbols(catalog, used, "_" if for_jit else "")

    def converter(self) -> Translated:
        for kind, function in self._callbacks:
            removes = "deferred" in self._needs.of_function(function)
            if removes or self._facts[function].effect & Effect.EDITS:
                raise function.source.refusal(function.source.tree, f"a {kind} may only build ops")
        code = populating(self._callbacks, self._symbols, self._needs)
        bare = Translated("", "", "", "", [], (), code, [], [], [])
        return self._with_needs(bare, [function for _, function in self._callbacks], [])

    def translated(self, rule: Rule, functions: list[Function]) -> Translated:
        first, root = functions[0], next(iter(rule.roots or ()), None)
        is_struct = rule.kind != "folder" and not self._for_jit
        symbol = self._symbols.of_rule(rule, first.name, is_struct)
        base = self._base_of(rule, first) if is_struct else None
        headers = ["mlir/Transforms/DialectConversion.h"] if rule.kind == CONVERSION else []
        if (first.root_type.interface or is_struct) and isinstance(root, Trait | Interface):
            headers.append(self._catalog.class_of(root)[1])
        printers = list(map(self._printer, functions))
        if len(printers) > 1:
            code = _specializations(printers, symbol, base)
        elif base:
            code = definitions.struct(printers[0], symbol, base)
            code = f"{TEMPLATE}\n{code}" if first.is_template else code
        else:
            code = definitions.static(first, definitions.definition(printers[0], symbol))
        roots = []
        for op in map(self._catalog.op, root_names(rule)):
            instance = f"{symbol}<{op.spelled}>" if first.is_template or functions[1:] else symbol
            roots.append(Root(op.name, op.cpp_class, op.namespace, op.record, op.td_file, instance))
        bare = Translated(
            rule.name,
            rule.kind,
            symbol,
            first.source.docstring,
            roots,
            rule.replaces,
            documented(first.source.docstring, code),
            helpers=[],
            includes=headers,
            built_dialects=[],
            benefit=rule.benefit,
            takes_converter=isinstance(rule, ConversionRule) and rule.use_converter,
        )
        if len(functions) == 1 and may_be_method(first) and not self._for_jit:
            bare = bare._replace(method=MethodPrinter(first, self._symbols, self._needs).method())
        return self._with_needs(bare, functions, printers)

    def _printer(self, function: Function) -> Printer:
        return (JitPrinter if self._for_jit else Printer)(function, self._symbols, self._needs)

    def _base_of(self, rule: Rule, function: Function) -> Base:
        root, base = next(iter(rule.roots or ()), None), Base("RewritePattern")
        if isinstance(rule, ConversionRule):
            base = Base("ConversionPattern", "", rule.recursive, rule.use_converter)
        if root is None:
            return base
        if isinstance(root, str):
            return base._replace(template=f"Op{base.template}", argument=spell(function.root_type))
        cls, _ = self._catalog.class_of(root)
        if rule.kind != CONVERSION:
            return Base(f"Op{type(root).__name__}RewritePattern", cls)
        # The conversion driver puts an OpTraitConversionPattern first, whatever the benefits.
        assert function.root
        code = f"!op->hasTrait<{cls}>()" if isinstance(root, Trait) else f"!isa<{cls}>(op)"
        failure = Return(cpp("failure()", LOGICAL_RESULT))
        function.body.insert(0, If(cpp(code, BOOL, op=load(function.root)), [failure]))
        return base

    def _builds_with(self, function: Function) -> str:
        return "OpBuilder" if function in self._of_converter else ""

    def _with_needs(
        self, rule: Translated, functions: list[Function], printed: list[Printer]
    ) -> Translated:
        order, helpers, printers = reached(functions), list[Helper](), list(printed)
        for position, function in enumerate(order):
            for callee in (one for one in callees_of(function) if one in order[position + 1 :]):
                symbol, builder = self._symbols.of_function(callee), self._builds_with(callee)
                head = definitions.prototype(self._printer(callee), symbol, builder)
                helpers.append(Helper(f"{symbol};", definitions.static(callee, f"{head};")))
            if not function.is_rule:
                printers.append(printer := self._printer(function))
                symbol, builder = self._symbols.of_function(function), self._builds_with(function)
                code = definitions.static(
                    function, definitions.definition(printer, symbol, builder)
                )
                helpers.append(Helper(symbol, documented(function.docstring, code)))
        words = {word for printer in printers for word in printer.words}
        support, headers = support_for(words, self._for_jit)
        headers |= {"mlir/IR/PatternMatch.h", *rule.includes}
        headers.update(*(self._facts[one].headers for one in order))
        constants = [constant for printer in printers for constant in printer.constants]
        ops = [op for one in _operations_in(order) for op in one.built]
        built = {op.dialect_class for op in ops}
        headers |= {op.dialect_header for op in ops if op.dialect_header != op.header}
        listed = list(dict.fromkeys([*support, *constants, *helpers]))
        return rule._replace(helpers=listed, includes=sorted(headers), built_dialects=sorted(built))


def _operations_in(functions: Iterable[Function]) -> list[Operation]:
    return [node.operation for node in walk_all(functions) if isinstance(node, Intrinsic)]


def _specializations(printers: list[Printer], symbol: str, base: Base | None) -> str:
    """The declaration of a template, and its definition for each op."""
    first = printers[0].function
    if base:
        primary = f"struct {symbol}"
    elif first.role == "folder":
        primary = f"static {definitions.folder_head(first, symbol, 'OpTy', 'OpTy op')}"
    else:
        primary = f"static LogicalResult {symbol}(PatternRewriter &, OpTy)"
    pieces = [f"{TEMPLATE}\n{primary};"]
    for printer in printers:
        op = spell(printer.function.root_type)
        if base:
            code = definitions.struct(printer, symbol, base._replace(argument=op), f"<{op}>")
        else:
            code = definitions.definition(printer, f"{symbol}<{op}>")
        pieces.append(f"template <>\n{code}")
    return "\n\n".join(pieces)
