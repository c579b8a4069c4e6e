"""`translate`: patterns, folders and conversion patterns, and the functions of a type converter."""

import ast
from collections.abc import Sequence
from typing import Any, NamedTuple

from shapetools.conversion.types import TypeConverter
from shapetools.rewrite.roots import Interface, Trait
from shapetools.rewrite.rules import CONVERSION, Rule
from shapetools.translate import definitions, kinds
from shapetools.translate.body import ADAPTOR, CONSTANTS, CONVERTER, REWRITER, Body, Function
from shapetools.translate.converters import converter_functions, populating
from shapetools.translate.ods import Catalog
from shapetools.translate.sources import Source, Untranslatable
from shapetools.translate.support import headers_for, support_for
from shapetools.translate.translated import ONLY_IN_PYTHON, Helper, Root, Translated
from shapetools.translate.types import OP, Op, Static
from shapetools.translate.unit import Unit

_DEPTH = "Depth depthOfCalls;"
_GIVEN = {"pattern": [REWRITER], "folder": [CONSTANTS], CONVERSION: [ADAPTOR, CONVERTER, REWRITER]}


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
    """Raises Untranslatable."""
    unit = Unit(catalog, for_jit)
    functions = [_function_of(rule, unit) for rule in rules]
    callbacks = converter_functions(converter, unit) if converter else []
    unit.translate_to_fixed_point([*functions, *(function for _, function in callbacks)])
    translated = [
        _translated(rule, function, unit) for rule, function in zip(rules, functions, strict=True)
    ]
    described = None
    if converter:
        used = [function for _, function in callbacks]
        described = _with_needs(
            Translated("", "", "", "", [], (), populating(callbacks), [], [], []), used, unit
        )
    are_local = [
        not any(one.edits or one.looks_around for one in _reached([function]))
        for function in functions
    ]
    return Translation(translated, described, are_local)


def _function_of(rule: Rule, unit: Unit) -> Function:
    if rule.pdl:
        raise Untranslatable(f"'{rule.name}' is PDL, which upstream takes as it is", rule.origin)
    if rule.only_if is not None and not unit.for_jit:  # Our own driver tests it.
        problem = f"the only_if of '{rule.name}' is not translated; test that in the function"
        raise Untranslatable(problem, rule.origin)
    source = Source(rule.function)
    for node in ast.walk(source.tree):
        if isinstance(node, ast.Name) and node.id == "shapes_at":  # Nothing else is worth mending.
            raise source.refusal(node, f"`shapes_at` is not translated; {ONLY_IN_PYTHON}")
    arguments, given = source.tree.args, _GIVEN[rule.kind]
    names = [one.arg for one in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)]
    if len(names) != len(given) + 1 or arguments.vararg or arguments.kwarg:
        raise source.refusal(
            source.tree, f"a {rule.kind} has exactly {len(given) + 1} plain parameters here"
        )
    statics = dict(zip(names[1:], map(Static, given), strict=True))
    role: Any = rule.kind
    function = unit.new_function(
        source, role, statics, names[0], is_struct=role != "folder" and not unit.for_jit
    )
    function.is_rule, function.is_one_to_n = True, getattr(rule, "one_to_n", False)
    root, body, roots = function.parameters[function.root], Body(unit, function), rule.roots or ()
    if roots and all(isinstance(one, str) for one in roots):
        root.type = Op(frozenset(body.ods(str(one)) for one in roots))
        function.is_template = function.root_type.only is None
        root.spelling = "OpTy" if function.is_template else ""
    elif len(roots) > 1 or role == "folder":
        choices = "ops" if role == "folder" else "ops, or on one trait or interface"
        raise source.refusal(
            source.tree, f"this {role} has no one base class in C++; root it on {choices}"
        )
    else:
        root.type = OP
        if roots and isinstance(roots[0], Interface) and role == "pattern":
            root.spelling = kinds.trait_or_interface(body, roots[0])
    return function


def _struct_of(rule: Rule, function: Function, unit: Unit) -> str:
    family = "Conversion" if rule.kind == CONVERSION else "Rewrite"
    this = "this->" if function.is_template else ""
    members = []
    if getattr(rule, "recursive", False):
        members.append(f"void initialize() {{ {this}setHasBoundedRewriteRecursion(); }}")
    first, only = rule.roots[0] if rule.roots else None, function.root_type.only
    if isinstance(first, str):
        template, argument = f"Op{family}Pattern", only.spelled if only else "OpTy"
    elif first and family == "Rewrite":
        template = f"Op{type(first).__name__}RewritePattern"
        argument = kinds.trait_or_interface(Body(unit, function), first)
    else:
        return _for_any_op(rule, function, unit, members)
    base = f"{template}<{argument}>"
    inherited = f"using {base if function.is_template else template}::{template};"
    return definitions.struct(function, base, [inherited, *members])


def _for_any_op(rule: Rule, function: Function, unit: Unit, members: list[str]) -> str:
    base = "ConversionPattern" if rule.kind == CONVERSION else "RewritePattern"
    kind = rule.roots[0] if rule.roots else None
    if kind is not None and not isinstance(kind, str):
        # The conversion driver puts an OpTraitConversionPattern first, whatever the benefits.
        op = function.parameters[function.root].name
        cls = kinds.trait_or_interface(Body(unit, function), kind)
        test = f"{op}->hasTrait<{cls}>()" if isinstance(kind, Trait) else f"isa<{cls}>({op})"
        function.lines.insert(0, f"if (!{test})\nreturn failure();")
    parameters, arguments = "MLIRContext *context", "MatchAnyOpTypeTag(), benefit, context"
    if getattr(rule, "use_converter", False):
        parameters = f"const TypeConverter &converter, {parameters}"
        arguments = f"converter, {arguments}"
    head = f"{function.symbol}({parameters}, PatternBenefit benefit = 1)"
    return definitions.struct(function, base, [f"{head} : {base}({arguments}) {{}}", *members])


def _translated(rule: Rule, function: Function, unit: Unit) -> Translated:
    if rule.kind == "folder" or unit.for_jit:
        code = definitions.static_function(function)
    else:
        code = _struct_of(rule, function, unit)
    ops = [
        unit.catalog.op(name) for name in dict.fromkeys(rule.roots or ()) if isinstance(name, str)
    ]
    roots = [
        Root(
            op.name,
            op.cpp_class,
            op.namespace,
            op.record,
            op.td_file,
            f"{function.symbol}<{op.spelled}>" if function.is_template else function.symbol,
        )
        for op in ops
    ]
    docstring = function.source.docstring
    bare = Translated(
        rule.name,
        rule.kind,
        function.symbol,
        docstring,
        roots,
        rule.replaces,
        code,
        [],
        [],
        [],
        rule.benefit,
        getattr(rule, "use_converter", False),
    )
    return _with_needs(bare, [function], unit)


def _reached(functions: Sequence[Function]) -> list[Function]:
    """Each after those that it calls, but for cycles."""
    seen: set[Function] = set()
    order: list[Function] = []

    def visit(function: Function) -> None:
        if function not in seen:
            seen.add(function)
            for callee in function.callees:
                visit(callee)
            order.append(function)

    for function in functions:
        visit(function)
    return order


def _with_needs(rule: Translated, functions: list[Function], unit: Unit) -> Translated:
    reached = _reached(functions)
    helpers = [Helper(*pair) for one in reached for pair in one.constants.items()]
    for position, function in enumerate(reached):
        for callee in (one for one in function.callees if one in reached[position + 1 :]):
            helpers.append(Helper(f"{callee.symbol};", f"{definitions.prototype(callee)};"))
        if (
            unit.for_jit
            and function in _reached(function.callees)
            and function.lines[:1] != [_DEPTH]
        ):
            function.lines.insert(0, _DEPTH)
        if not function.is_rule:
            helpers.append(Helper(function.symbol, definitions.static_function(function)))
    helpers = [
        *support_for([rule.code, *(one.code for one in helpers)], unit.for_jit),
        *dict.fromkeys(helpers),
    ]
    headers = {"mlir/IR/PatternMatch.h", *headers_for([rule.code, *(one.code for one in helpers)])}
    for function in reached:
        headers |= function.headers | {op.header for op in function.ops}
    built = {op.dialect_class for function in reached for op in function.built}
    return rule._replace(helpers=helpers, includes=sorted(headers), built_dialects=sorted(built))
