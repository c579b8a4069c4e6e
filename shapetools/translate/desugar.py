"""Desugars `match`, generators and named iterators, before types are inferred."""

import ast
import copy
from itertools import pairwise

from shapetools.translate.syntax import (
    COMPREHENSIONS,
    find_all,
    name_in,
    quoted_at,
    rename,
    substituted,
)

YIELDED = "_items$yielded"
_LAZY = ("zip", "enumerate", "reversed", "map", "filter")


def desugar(tree: ast.Module) -> None:
    _Matches().visit(tree)
    for node in reversed(list(ast.walk(tree))):
        if isinstance(node, COMPREHENSIONS):
            _rename_targets(node)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            _inline_iterators(node)
            _list_yields(node)


def _rename_targets(node: ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp) -> None:
    """The variables of a comprehension are its own, so each gets a name of its own."""
    targets = (one for generator in node.generators for one in ast.walk(generator.target))
    own = {one.id for one in targets if isinstance(one, ast.Name)}
    first = node.generators[0]
    outside, first.iter = first.iter, ast.Constant(None)
    rename([node], own, f"${node.lineno}:{node.col_offset}")
    first.iter = outside


def _inline_iterators(function: ast.FunctionDef) -> None:
    """`pairs = zip(a, b)` before the one use of it is that use of `zip(a, b)`."""
    names = [one.id for one in find_all(ast.Name, function)]
    parts = (getattr(one, name, None) for one in ast.walk(function) for name in ("body", "orelse"))
    for block in [part for part in parts if isinstance(part, list)]:
        for at, (first, second) in enumerate(pairwise(block)):
            match first:
                case ast.Assign(targets=[ast.Name(id=name)]) if names.count(name) == 2:
                    if _is_lazy(first.value) and _use_once(name, second, first.value):
                        block[at] = ast.copy_location(ast.Pass(), first)


def _is_lazy(node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return name_in(node.func) in _LAZY
    return isinstance(node, ast.GeneratorExp)


def _use_once(name: str, node: ast.AST, value: ast.expr) -> bool:
    """Puts `value` in the place of the name, if `node` evaluates that at most once."""
    if isinstance(node, (ast.For, *COMPREHENSIONS)):
        loop = node if isinstance(node, ast.For) else node.generators[0]
        if name_in(loop.iter) == name:
            loop.iter = value
            return True
        return _use_once(name, loop.iter, value)
    if isinstance(node, ast.If):
        return _use_once(name, node.test, value)
    if isinstance(node, ast.Call) and node.args and name_in(node.args[0]) == name:
        node.args[0] = value
        return True
    is_once = isinstance(node, ast.expr | ast.Return | ast.Assign | ast.Expr)
    inner = ast.iter_child_nodes(node) if is_once and not isinstance(node, ast.Lambda) else ()
    return any(_use_once(name, one, value) for one in inner)


def _list_yields(function: ast.FunctionDef) -> None:
    """A generator returns the list of what it yields."""
    inner = [one for one in ast.walk(function) if isinstance(one, ast.FunctionDef | ast.Lambda)]
    nested = {one for definition in inner[1:] for one in ast.walk(definition)}
    own = [one for one in ast.walk(function) if one not in nested]
    statements = (one for one in own if isinstance(one, ast.Expr))
    yields = {x: x.value for x in statements if isinstance(x.value, ast.Yield | ast.YieldFrom)}
    is_endless = any(isinstance(x, ast.While) and isinstance(x.test, ast.Constant) for x in own)
    has_exit = any(isinstance(one, ast.Break | ast.Return) for one in own)
    if not yields or (is_endless and not has_exit):
        return

    def items(context: ast.expr_context) -> ast.Name:
        return ast.Name(f"{YIELDED}{function.lineno}", context)

    for node, yielded in yields.items():
        name = "append" if isinstance(yielded, ast.Yield) else "extend"
        method = ast.Attribute(items(ast.Load()), name, ast.Load())
        call = ast.Call(method, [yielded.value or ast.Constant(None)], [])
        node.value = ast.copy_location(call, node)
    function.body.append(quoted_at(ast.Return(), function.body[-1]))
    for one in (*own, function.body[-1]):
        if isinstance(one, ast.Return):
            one.value = items(ast.Load())
    start = quoted_at(ast.Assign([items(ast.Store())], ast.List([], ast.Load())), function)
    function.body.insert(ast.get_docstring(function) is not None, start)
    ast.fix_missing_locations(function)


_Way = tuple[list[ast.expr], dict[str, ast.expr]]
"""One way for a pattern to match: its tests, and what it then binds."""


class _Matches(ast.NodeTransformer):
    """A `match` is a chain of `if`s."""

    def visit_Match(self, node: ast.Match) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        first: list[ast.stmt] = []

        def named(value: ast.expr) -> ast.expr:
            if isinstance(value, ast.Tuple):
                return ast.Tuple(list(map(named, value.elts)), ast.Load())
            if isinstance(value, ast.Name):
                return value
            name = f"subject${node.lineno}:{len(first)}"
            first.append(ast.copy_location(ast.Assign([ast.Name(name, ast.Store())], value), node))
            return ast.Name(name, ast.Load())

        subject, chain = named(node.subject), list[ast.stmt]()
        try:
            ways = [(case, way) for case in node.cases for way in _ways(case.pattern, subject)]
        except NotImplementedError:
            return node
        for case, (tests, bound) in reversed(ways):
            tests = [*tests, substituted(case.guard, bound)] if case.guard else tests
            body = copy.deepcopy(case.body)
            if bound:
                names: list[ast.expr] = [ast.Name(name, ast.Store()) for name in bound]
                values = copy.deepcopy(list(bound.values()))
                binding = ast.Assign([ast.Tuple(names, ast.Store())], ast.Tuple(values, ast.Load()))
                body.insert(0, ast.copy_location(binding, case.pattern))
            branch = ast.If(copy.deepcopy(_all_of(tests)), body, chain)
            chain = [ast.copy_location(branch, case.pattern)]
        return [ast.fix_missing_locations(one) for one in (*first, *chain)]


def _all_of(tests: list[ast.expr]) -> ast.expr:
    if len(tests) > 1:
        return ast.BoolOp(ast.And(), tests)
    return tests[0] if tests else ast.Constant(True)


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _ways(pattern: ast.pattern, subject: ast.expr) -> list[_Way]:
    match pattern:
        case ast.MatchValue():
            return [([ast.Compare(subject, [ast.Eq()], [pattern.value])], {})]
        case ast.MatchSingleton():
            return [([ast.Compare(subject, [ast.Is()], [ast.Constant(pattern.value)])], {})]
        case ast.MatchAs(pattern=inner, name=name):
            ways = _ways(inner, subject) if inner else [([], {})]
            return [(tests, bound | ({name: subject} if name else {})) for tests, bound in ways]
        case ast.MatchOr():
            ways = [way for one in pattern.patterns for way in _ways(one, subject)]
            if any(bound for _, bound in ways):
                return ways
            return [([ast.BoolOp(ast.Or(), [_all_of(tests) for tests, _ in ways])], {})]
        case ast.MatchClass() if not pattern.patterns or name_in(pattern.cls) in ("int", "float"):
            parts = [(one, subject) for one in pattern.patterns]
            for name, one in zip(pattern.kwd_attrs, pattern.kwd_patterns, strict=True):
                parts.append((one, ast.Attribute(subject, name, ast.Load())))
            return _together([_call("isinstance", subject, pattern.cls)], parts)
        case ast.MatchSequence(patterns=listed) if not find_all(ast.MatchStar, pattern):
            if isinstance(subject, ast.Tuple) and len(subject.elts) == len(listed):
                return _together([], list(zip(listed, subject.elts, strict=True)))
            size = ast.Compare(_call("len", subject), [ast.Eq()], [ast.Constant(len(listed))])
            positions = map(ast.Constant, range(len(listed)))
            items = (ast.Subscript(subject, at, ast.Load()) for at in positions)
            return _together([size], list(zip(listed, items, strict=True)))
    raise NotImplementedError


def _together(tests: list[ast.expr], parts: list[tuple[ast.pattern, ast.expr]]) -> list[_Way]:
    ways: list[_Way] = [(tests, {})]
    for part in parts:
        ways = [(x + y, bound | more) for x, bound in ways for y, more in _ways(*part)]
    return ways
