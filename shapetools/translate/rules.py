"""`translate`: patterns, folders and conversion patterns, and the functions of a type converter."""

import ast
from collections.abc import Sequence
from typing import Any, NamedTuple

from shapetools.conversion.types import TypeConverter
from shapetools.rewrite.roots import Interface, Trait
from shapetools.rewrite.rules import CONVERSION, Rule
from shapetools.translate.analysis.needs import Needs
from shapetools.translate.cpp import definitions
from shapetools.translate.cpp.converters import populating
from shapetools.translate.cpp.definitions import TEMPLATE, Base, documented
from shapetools.translate.cpp.jit import JitPrinter
from shapetools.translate.cpp.names import Symbols
from shapetools.translate.cpp.statements import Printer
from shapetools.translate.cpp.support import support_for
from shapetools.translate.frontend.arguments import parameter_names
from shapetools.translate.frontend.body import ADAPTOR, CONSTANTS, CONVERTER, REWRITER, Unit
from shapetools.translate.ods import Catalog, NotInOds
from shapetools.translate.pipeline import Facts, compile_functions
from shapetools.translate.sources import (
    Source,
    SourceUnavailable,
    TranslatorBug,
    Untranslatable,
    refuse,
)
from shapetools.translate.translated import ONLY_IN_PYTHON, Helper, Root, Translated
from shapetools.translate.tree import (
    Effect,
    Function,
    If,
    Intrinsic,
    Return,
    Variable,
    callees_of,
    cpp,
    load,
    reached,
    walk,
)
from shapetools.translate.types import (
    BOOL,
    LOGICAL_RESULT,
    OP,
    TYPE,
    VALUE,
    List,
    Op,
    Static,
    Type,
    spell,
)

_GIVEN = {"pattern": [REWRITER], "folder": [CONSTANTS], CONVERSION: [ADAPTOR, CONVERTER, REWRITER]}
_OF_CALLBACKS: dict[str, tuple[Type, ...]] = {
    "type rule": (TYPE,),
    "source materialization": (TYPE, List(VALUE)),
    "target materialization": (List(TYPE), List(VALUE)),
}
_FAR_REACHING = Effect.LOOKS_AROUND | Effect.EDITS | Effect.ANNOUNCES | Effect.NESTS | Effect.PLACES


class Translation(NamedTuple):
    rules: list[Translated]
    converter: Translated | None
    """Its code is the body of a function that is given `converter`."""
    are_local: list[bool]
    """For each rule, whether it only reads what the root was computed from, and replaces that."""


def translate(
    rules: Sequence[Rule],
    catalog: Catalog,
    converter: TypeConverter | None = None,
    for_jit: bool = False,
) -> Translation:
    """Raises Untranslatable, with all that is refused."""
    try:
        return _Translator(catalog, for_jit, rules, converter, set()).translation()
    except (SourceUnavailable, TranslatorBug):
        raise
    except Untranslatable:
        # What no one template can say may be plain for each of its ops.
        split = {rule for rule in rules if _is_template_refused(rule, catalog, for_jit)}
        if not split:
            raise
    return _Translator(catalog, for_jit, rules, converter, split).translation()


def _is_template_refused(rule: Rule, catalog: Catalog, for_jit: bool) -> bool:
    if len(_names_of(rule)) < 2:
        return False
    try:
        _Translator(catalog, for_jit, [rule], None, set())
    except Untranslatable:
        return True
    return False


def _names_of(rule: Rule) -> list[str]:
    return [name for name in dict.fromkeys(rule.roots or ()) if isinstance(name, str)]


class _Translator:
    def __init__(
        self,
        catalog: Catalog,
        for_jit: bool,
        rules: Sequence[Rule],
        converter: TypeConverter | None,
        split: set[Rule],
    ) -> None:
        """A rule in `split` gets a specialization for each of its ops."""
        self._catalog, self._for_jit, self._unit = catalog, for_jit, Unit(catalog)
        self._rules: list[tuple[Rule, list[Function]]] = []
        refusals = []
        for rule in rules:
            try:
                self._rules.append((rule, self._functions_of(rule, rule in split)))
            except SourceUnavailable:
                raise
            except Untranslatable as error:
                refusals.append(error)
        callbacks = (
            [*converter._rules, *converter._sources, *converter._targets] if converter else []
        )
        self._callbacks = [(one.kind, self._callback(one)) for one in callbacks]
        self._has_converter = converter is not None
        roots = [function for _, functions in self._rules for function in functions]
        roots += (function for _, function in self._callbacks)
        try:
            self._facts: dict[Function, Facts] = compile_functions(self._unit, roots, for_jit)
        except (SourceUnavailable, TranslatorBug):
            raise
        except Untranslatable as error:
            refusals.append(error)
        refuse(refusals)
        self._needs = Needs(list(self._facts))
        nodes = walk(*(one for function in self._facts for one in function.body))
        used = {
            name
            for node in nodes
            if isinstance(node, Intrinsic)
            for name in node.operation.template.names
        }
        self._symbols = Symbols(catalog, used, "_" if for_jit else "")

    def _functions_of(self, rule: Rule, is_split: bool) -> list[Function]:
        if rule.pdl:
            raise Untranslatable(
                f"'{rule.name}' is PDL, which upstream takes as it is", rule.origin
            )
        if rule.only_if is not None and not self._for_jit:  # Our own driver tests it.
            problem = f"the only_if of '{rule.name}' is not translated; test that in the function"
            raise Untranslatable(problem, rule.origin)
        source = Source(rule.function)
        for node in ast.walk(source.tree):
            if (
                isinstance(node, ast.Name) and node.id == "shapes_at"
            ):  # Nothing else is worth mending.
                raise source.refusal(node, f"`shapes_at` is not translated; {ONLY_IN_PYTHON}")
        arguments, given, names = source.tree.args, _GIVEN[rule.kind], parameter_names(source.tree)
        if len(names) != len(given) + 1 or arguments.vararg or arguments.kwarg:
            problem = f"a {rule.kind} has exactly {len(given) + 1} plain parameters here"
            raise source.refusal(source.tree, problem)
        try:
            types = self._root_types(rule, source, is_split)
        except NotInOds as error:
            raise source.refusal(source.tree, str(error)) from None
        functions, role = [], rule.kind
        for root in (Variable(names[0], type) for type in types):
            function = Function(source.tree.name, source, role, [root], root, is_rule=True)  # type: ignore[arg-type]
            function.is_one_to_n = getattr(rule, "one_to_n", False)
            self._unit.statics[function] = dict(zip(names[1:], map(Static, given), strict=True))
            functions.append(function)
        return functions

    def _root_types(self, rule: Rule, source: Source, is_split: bool) -> list[Op]:
        roots = rule.roots or ()
        if roots and all(isinstance(one, str) for one in roots):
            kinds = [self._catalog.op(name) for name in _names_of(rule)]
            if is_split or len(kinds) == 1:
                return [Op(frozenset([kind])) for kind in kinds]
            return [Op(frozenset(kinds), is_like_root=True)]
        if len(roots) > 1 or rule.kind == "folder":
            choices = "ops" if rule.kind == "folder" else "ops, or on one trait or interface"
            problem = f"this {rule.kind} has no one base class in C++; root it on {choices}"
            raise source.refusal(source.tree, problem)
        cls = self._class_of(roots[0])[0] if roots else ""
        return [
            Op(interface=cls)
            if rule.kind == "pattern" and isinstance(next(iter(roots), 0), Interface)
            else OP
        ]

    def _class_of(self, kind: Any) -> tuple[str, str]:
        """Of a trait or an interface, with its header."""
        return (self._catalog.trait if isinstance(kind, Trait) else self._catalog.interface)(
            kind.name
        )

    def _callback(self, callback: Any) -> Function:
        source = Source(callback.function)
        pairs = zip(parameter_names(source.tree), _OF_CALLBACKS[callback.kind], strict=False)
        function = Function(source.tree.name, source, "helper", [Variable(*pair) for pair in pairs])
        function.docstring, self._unit.statics[function] = source.docstring, {}
        return function

    def translation(self) -> Translation:
        are_local = [
            not any(self._facts[one].effect & _FAR_REACHING for one in functions)
            for _, functions in self._rules
        ]
        translated = [self._translated(rule, functions) for rule, functions in self._rules]
        return Translation(
            translated, self._converter() if self._has_converter else None, are_local
        )

    def _printer(self, function: Function) -> Printer:
        return (JitPrinter if self._for_jit else Printer)(function, self._symbols, self._needs)

    def _converter(self) -> Translated:
        for kind, function in self._callbacks:
            if self._facts[function].effect & Effect.EDITS or "deferred" in self._needs.of_function(
                function
            ):
                raise function.source.refusal(function.source.tree, f"a {kind} may only build ops")
        code = populating(self._callbacks, self._symbols, self._needs)
        bare = Translated("", "", "", "", [], (), code, [], [], [])
        return self._with_needs(bare, [function for _, function in self._callbacks], [])

    def _translated(self, rule: Rule, functions: list[Function]) -> Translated:
        first = functions[0]
        is_struct = rule.kind != "folder" and not self._for_jit
        symbol = self._symbols.of_rule(rule, first.name, is_struct)
        base, headers = self._base_of(rule, first) if is_struct else (None, [])
        if first.root_type.interface:
            headers = [self._class_of(rule.roots[0])[1]]  # type: ignore[index]
        printers, pieces = list(map(self._printer, functions)), []
        for printer in printers:
            op = spell(printer.function.root_type)
            arguments, head = (f"<{op}>", "template <>\n") if functions[1:] else ("", "")
            head = f"{TEMPLATE}\n" if first.is_template else head
            if base:
                own = base._replace(argument=op) if arguments else base
                pieces.append(head + definitions.struct(printer, symbol, own, arguments))
            else:
                linkage = "" if arguments else "static "
                pieces.append(head + linkage + definitions.definition(printer, symbol + arguments))
        if functions[1:]:
            primary = f"LogicalResult {symbol}(PatternRewriter &, OpTy)"
            if rule.kind == "folder":
                primary = definitions.folder_head(first, symbol, "OpTy", "OpTy op")
            pieces.insert(0, f"{TEMPLATE}\n{f'struct {symbol}' if base else f'static {primary}'};")
        is_generic = first.is_template or bool(functions[1:])
        roots = [
            Root(
                op.name,
                op.cpp_class,
                op.namespace,
                op.record,
                op.td_file,
                f"{symbol}<{op.spelled}>" if is_generic else symbol,
            )
            for op in map(self._catalog.op, _names_of(rule))
        ]
        docstring = first.source.docstring
        code = documented(docstring, "\n\n".join(pieces))
        takes_converter = getattr(rule, "use_converter", False)
        headers += ["mlir/Transforms/DialectConversion.h"] if rule.kind == CONVERSION else []
        bare = Translated(
            rule.name,
            rule.kind,
            symbol,
            docstring,
            roots,
            rule.replaces,
            code,
            [],
            headers,
            [],
            rule.benefit,
            takes_converter,
        )
        return self._with_needs(bare, functions, printers)

    def _base_of(self, rule: Rule, function: Function) -> tuple[Base, list[str]]:
        """With the headers that it needs."""
        family, kind = (
            "Conversion" if rule.kind == CONVERSION else "Rewrite",
            next(iter(rule.roots or ()), None),
        )
        base = Base(
            f"{family}Pattern",
            "",
            getattr(rule, "recursive", False),
            getattr(rule, "use_converter", False),
        )
        if kind is None:
            return base, []
        if isinstance(kind, str):
            return base._replace(
                template=f"Op{family}Pattern", argument=spell(function.root_type)
            ), []
        cls, header = self._class_of(kind)
        if family == "Rewrite":
            return base._replace(template=f"Op{type(kind).__name__}RewritePattern", argument=cls), [
                header
            ]
        # The conversion driver puts an OpTraitConversionPattern first, whatever the benefits.
        assert function.root
        code = f"!op->hasTrait<{cls}>()" if isinstance(kind, Trait) else f"!isa<{cls}>(op)"
        guard = If(
            cpp(code, BOOL, op=load(function.root)), [Return(cpp("failure()", LOGICAL_RESULT))]
        )
        function.body.insert(0, guard)
        return base, [header]

    def _with_needs(
        self, rule: Translated, functions: list[Function], printed: list[Printer]
    ) -> Translated:
        order, helpers, printers = reached(functions), list[Helper](), list(printed)
        of_converter = reached([function for _, function in self._callbacks])
        for position, function in enumerate(order):
            for callee in (one for one in callees_of(function) if one in order[position + 1 :]):
                symbol, builds_with = (
                    self._symbols.of_function(callee),
                    "OpBuilder" if callee in of_converter else "",
                )
                head = definitions.prototype(self._printer(callee), symbol, builds_with)
                helpers.append(Helper(f"{symbol};", definitions.static(callee, f"{head};")))
            if not function.is_rule:
                printers.append(printer := self._printer(function))
                symbol, builds_with = (
                    self._symbols.of_function(function),
                    "OpBuilder" if function in of_converter else "",
                )
                code = definitions.static(
                    function, definitions.definition(printer, symbol, builds_with)
                )
                helpers.append(Helper(symbol, documented(function.docstring, code)))
        support, headers = support_for(
            {word for one in printers for word in one.words}, self._for_jit
        )
        constants = [constant for printer in printers for constant in printer.constants]
        headers.update(
            ["mlir/IR/PatternMatch.h", *rule.includes], *(self._facts[one].headers for one in order)
        )
        nodes = walk(*(one for function in order for one in function.body))
        built = {
            op.dialect_class
            for node in nodes
            if isinstance(node, Intrinsic)
            for op in node.operation.built
        }
        listed = list(dict.fromkeys([*support, *constants, *helpers]))
        return rule._replace(helpers=listed, includes=sorted(headers), built_dialects=sorted(built))
