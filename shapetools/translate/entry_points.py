"""Declares the functions that a driver calls, with the types of their parameters."""

import ast
from typing import cast

from shapetools.conversion.patterns import ConversionRule
from shapetools.conversion.types import TypeConverter
from shapetools.rewrite.callbacks import Callback
from shapetools.rewrite.roots import Interface
from shapetools.rewrite.rules import CONVERSION, Rule
from shapetools.translate.frontend.body import ADAPTOR, CONSTANTS, CONVERTER, REWRITER, Unit
from shapetools.translate.ods import Catalog, NotInOds
from shapetools.translate.sources import Source, Untranslatable
from shapetools.translate.syntax import find_all, parameter_names
from shapetools.translate.translated import ONLY_IN_PYTHON
from shapetools.translate.tree import Function, Role, Variable
from shapetools.translate.types import OP, TYPE, VALUE, List, Op, Static, Type

_GIVEN = {"pattern": [REWRITER], "folder": [CONSTANTS], CONVERSION: [ADAPTOR, CONVERTER, REWRITER]}
_OF_CALLBACKS: dict[str, tuple[Type, ...]] = {
    "type rule": (TYPE,),
    "source materialization": (TYPE, List(VALUE)),
    "target materialization": (List(TYPE), List(VALUE)),
}


def root_names(rule: Rule) -> list[str]:
    return [name for name in dict.fromkeys(rule.roots or ()) if isinstance(name, str)]


def callbacks_of(converter: TypeConverter | None) -> list[Callback]:
    return [*converter._rules, *converter._sources, *converter._targets] if converter else []


def declare_callback(unit: Unit, callback: Callback) -> Function:
    source = Source(callback.function)
    pairs = zip(parameter_names(source.tree), _OF_CALLBACKS[callback.kind], strict=False)
    function = Function(source.tree.name, source, "helper", [Variable(*pair) for pair in pairs])
    function.docstring, unit.statics[function] = source.docstring, {}
    return function


def declare_rule(unit: Unit, rule: Rule, for_jit: bool, is_split: bool) -> list[Function]:
    """One function, or if the rule `is_split`, a specialization for each of its ops."""
    if rule.pdl:
        raise Untranslatable(f"'{rule.name}' is PDL, which upstream takes as it is", rule.origin)
    source = Source(rule.function)
    for node in find_all(ast.Name, source.tree):
        if node.id == "shapes_at":  # No other refusal is worth reporting then.
            raise source.refusal(node, f"`shapes_at` is not translated; {ONLY_IN_PYTHON}")
    if rule.only_if is not None and not for_jit:  # Our own driver tests it.
        problem = f"the only_if of '{rule.name}' is not translated; test that in the function"
        raise Untranslatable(problem, rule.origin)
    arguments, given, names = source.tree.args, _GIVEN[rule.kind], parameter_names(source.tree)
    if len(names) != len(given) + 1 or arguments.vararg or arguments.kwarg:
        problem = f"a {rule.kind} has exactly {len(given) + 1} plain parameters here"
        raise source.refusal(source.tree, problem)
    try:
        types = _root_types(unit.catalog, rule, source, is_split)
    except NotInOds as error:
        raise source.refusal(source.tree, str(error)) from None
    functions, role = [], cast(Role, rule.kind)
    for root in (Variable(names[0], type) for type in types):
        function = Function(source.tree.name, source, role, [root], root, is_rule=True)
        function.is_one_to_n = isinstance(rule, ConversionRule) and rule.one_to_n
        unit.statics[function] = dict(zip(names[1:], map(Static, given), strict=True))
        functions.append(function)
    return functions


def _root_types(catalog: Catalog, rule: Rule, source: Source, is_split: bool) -> list[Op]:
    match rule.roots or ():
        case [_, *_] as roots if all(isinstance(one, str) for one in roots):
            kinds = [catalog.op(name) for name in root_names(rule)]
            if is_split or len(kinds) == 1:
                return [Op(frozenset([kind])) for kind in kinds]
            return [Op(frozenset(kinds), is_like_root=True)]
        case [] if rule.kind != "folder":
            return [OP]
        case [root] if rule.kind != "folder" and not isinstance(root, str):
            cls, _ = catalog.class_of(root)
            is_typed = rule.kind == "pattern" and isinstance(root, Interface)
            return [Op(interface=cls) if is_typed else OP]
    choices = "ops" if rule.kind == "folder" else "ops, or on one trait or interface"
    problem = f"this {rule.kind} has no one base class in C++; root it on {choices}"
    raise source.refusal(source.tree, problem)
