"""Rewrites Python's syntax into fewer forms, before anything is known of types."""

import ast
from itertools import pairwise

COMPREHENSIONS = (ast.ListComp, ast.GeneratorExp, ast.SetComp, ast.DictComp)
_LAZY = ("zip", "enumerate", "reversed", "map", "filter")


def desugar(tree: ast.Module) -> None:
    _Matches().visit(tree)
    for node in reversed(list(ast.walk(tree))):
        if isinstance(node, COMPREHENSIONS):
            _rename_targets(node)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            _inline_iterators(node)


def _rename_targets(node: ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp) -> None:
    """The variables of a comprehension are its own, so each gets a name of its own."""
    targets = (one for generator in node.generators for one in ast.walk(generator.target))
    own = {one.id for one in targets if isinstance(one, ast.Name)}
    outside = set(ast.walk(node.generators[0].iter))
    for one in ast.walk(node):
        if isinstance(one, ast.Name) and one.id in own and one not in outside:
            one.id += f"${node.lineno}:{node.col_offset}"
        elif isinstance(one, ast.arg) and one.arg in own and one not in outside:
            one.arg += f"${node.lineno}:{node.col_offset}"


def _inline_iterators(function: ast.FunctionDef) -> None:
    """`pairs = zip(a, b)` before the one use of it is that use of `zip(a, b)`."""
    names = [one.id for one in ast.walk(function) if isinstance(one, ast.Name)]
    parts = (getattr(one, name, None) for one in ast.walk(function) for name in ("body", "orelse"))
    for block in [part for part in parts if isinstance(part, list)]:
        for at, (first, second) in enumerate(pairwise(block)):
            match first:
                case ast.Assign(targets=[ast.Name(id=name)]) if names.count(name) == 2:
                    if _is_lazy(first.value) and _use_once(name, second, first.value):
                        block[at] = ast.copy_location(ast.Pass(), first)


def _is_lazy(node: ast.expr) -> bool:
    return isinstance(node, ast.GeneratorExp) or (
        isinstance(node, ast.Call) and getattr(node.func, "id", "") in _LAZY
    )


def _use_once(name: str, node: ast.AST, value: ast.expr) -> bool:
    """Puts `value` in the place of the name, if `node` evaluates that at most once."""
    if isinstance(node, (ast.For, *COMPREHENSIONS)):
        loop = node if isinstance(node, ast.For) else node.generators[0]
        if getattr(loop.iter, "id", "") == name:
            loop.iter = value
            return True
        return _use_once(name, loop.iter, value)
    if isinstance(node, ast.If):
        return _use_once(name, node.test, value)
    if isinstance(node, ast.Call) and getattr(next(iter(node.args), None), "id", "") == name:
        node.args[0] = value
        return True
    is_once = isinstance(node, ast.expr | ast.Return | ast.Assign | ast.Expr)
    inner = ast.iter_child_nodes(node) if is_once and not isinstance(node, ast.Lambda) else ()
    return any(_use_once(name, one, value) for one in inner)


class _Matches(ast.NodeTransformer):
    """A `match` on a name, by values and bare classes, is a chain of `if`s."""

    def visit_Match(self, node: ast.Match) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        is_named = isinstance(node.subject, ast.Name)
        name = getattr(node.subject, "id", f"subject${node.lineno}")
        chain: list[ast.stmt] = []
        for case in reversed(node.cases):
            if (test := _test_of(case.pattern, name)) is None:
                return node
            test = ast.BoolOp(ast.And(), [test, case.guard]) if case.guard else test
            chain = [ast.copy_location(ast.If(test, case.body, chain), case.pattern)]
        if not is_named:
            named = ast.Assign([ast.Name(name, ast.Store())], node.subject)
            chain.insert(0, ast.copy_location(named, node))
        return [ast.fix_missing_locations(one) for one in chain]


def _test_of(pattern: ast.pattern, name: str) -> ast.expr | None:
    subject = ast.Name(name, ast.Load())
    match pattern:
        case ast.MatchValue():
            return ast.Compare(subject, [ast.Eq()], [pattern.value])
        case ast.MatchSingleton():
            return ast.Compare(subject, [ast.Is()], [ast.Constant(pattern.value)])
        case ast.MatchAs(pattern=None, name=None):
            return ast.Constant(True)
        case ast.MatchClass(patterns=[], kwd_patterns=[]):
            return ast.Call(ast.Name("isinstance", ast.Load()), [subject, pattern.cls], [])
        case ast.MatchOr():
            tests = [test for one in pattern.patterns if (test := _test_of(one, name))]
            return ast.BoolOp(ast.Or(), tests) if len(tests) == len(pattern.patterns) else None
    return None
