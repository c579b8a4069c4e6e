"""The driver of the front end: translates functions and their callees until no type changes."""

import ast
import contextlib
from collections.abc import Iterator
from collections.abc import Sequence as Many

from shapetools.translate.frontend import expressions, statements
from shapetools.translate.frontend.body import AlreadyRefused, Body, NotYetKnown, Test, Unit
from shapetools.translate.frontend.conditions import either_way
from shapetools.translate.frontend.flow import Flow, Refused
from shapetools.translate.frontend.variables import bind, forget, forget_contents, grow
from shapetools.translate.sources import Span, TranslatorBug, Untranslatable, refuse
from shapetools.translate.syntax import (
    as_definition,
    find_all,
    is_quoted,
    parameter_names,
    quoted_at,
    stored_names,
)
from shapetools.translate.tree import Expr, Function, Lambda, Remark, Statement, Variable, cpp
from shapetools.translate.types import BOOL, NEVER, Closure, Incompatible, Tuple, Type

_MAX_ROUNDS = 200
_BUGS = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)


def infer(unit: Unit, functions: list[Function]) -> None:
    """Gives each function its body. Raises Untranslatable, with all that is refused."""
    _to_fixed_point(unit, functions)
    if unit.refusals:  # Going on earlier would have widened the types of what is right.
        unit.goes_past_refusals = True
        _to_fixed_point(unit, functions)
    refuse(unit.refusals)
    if unit.unknown or not unit.has_converged:
        message = "the type of this cannot be inferred; is it from a list that stays empty?"
        source = functions[0].source
        raise (unit.unknown or [Span(source, source.tree)])[0].refusal(message)


def _to_fixed_point(unit: Unit, functions: list[Function]) -> None:
    for _ in range(_MAX_ROUNDS):
        unit.has_converged, unit.translated, unit.refusals, unit.unknown = True, set(), [], []
        unit.refused = set()
        for function in functions:
            _Body(unit, function).translate(function)
        if unit.has_converged:
            return


class _Body(Body):
    def translate(self, function: Function) -> None:
        if function in self.unit.translated:
            return
        self.unit.translated.add(function)
        body = _Body(self.unit, function)
        shared = find_all(ast.Nonlocal, function.source.tree)
        body.volatile = frozenset(name for one in shared for name in one.names)
        body.flow.names |= self.unit.statics[function]
        body.fill(function.source.statements, function.source.tree)

    def fill(self, nodes: Many[ast.stmt], definition: ast.FunctionDef) -> None:
        for variable in self.function.parameters:
            bind(self, variable.name, variable, variable.type)
        made: list[Statement] = []
        self.block([*nodes, quoted_at(ast.Return(None), definition.body[-1])], made)
        self.function.body = made

    def closure(
        self, node: ast.Lambda | ast.FunctionDef, types: Many[Type] = (), result: Type = NEVER
    ) -> Lambda:
        definition = as_definition(node) if isinstance(node, ast.Lambda) else node
        if node.args.vararg or node.args.kwarg or node.args.defaults:
            raise self.refusal("a nested function is translated with plain parameters; move it out")
        if isinstance(node, ast.Lambda):
            quoted_at(definition.body[0], node.body)
        names = parameter_names(node)
        names += ["_$"] * (len(types) - len(names))
        made = Function("", self.source, "helper", [Variable(name) for name in names])
        key = self.top, self.place(node), *names
        function: Function = self.unit.remembered.setdefault(key, made)
        body = _Body(self.unit, function, self)
        for variable, type in zip(function.parameters, types, strict=False):
            variable.is_temporary = variable.name.startswith("_")
            if isinstance(type, Tuple) and type.spelling:  # It holds references.
                variable.type = type
            else:
                grow(self, variable, type)
        if result is not NEVER:
            function.result.type, function.result.is_fixed = result, True
        forget_contents(self)
        body.flow = self.flow.copy() if types else self._at_any_later_point()
        for name in set(stored_names(definition)) - self.volatile:
            body.flow.names.pop(name, None)
            forget(body, name)
        unknown = len(self.unit.unknown)
        is_documented = ast.get_docstring(definition) is not None
        body.fill(definition.body[is_documented:], definition)
        if any(one.type is NEVER for one in function.parameters):  # It is never called.
            self.retract(len(self.unit.refusals), unknown)
        forget_contents(self)
        return Lambda(Closure(function), function, span=self.span)

    def _at_any_later_point(self) -> Flow:
        flow, assigned = self.flow.copy(), stored_names(self.source.tree)
        assigned += (one.name for one in self.top.parameters)
        flow.forget(lambda path: path.spoiled_by or any(assigned.count(x) > 1 for x in path.names))
        return flow

    @contextlib.contextmanager
    def _at(self, node: ast.expr | ast.stmt) -> Iterator[None]:
        outer, self.node = self.node, node
        try:
            yield
        finally:
            self.node = outer

    def expression(self, node: ast.expr) -> Expr:
        with self._at(node):
            found = expressions.expression(self, node)
            found.span = found.span or self.span
            if found.type is NEVER:
                raise NotYetKnown
            return found

    def condition(self, node: ast.expr) -> Test:
        with self._at(node):
            before = self.flow.copy()
            try:
                return expressions.condition(self, node)
            except NotYetKnown:
                self.unit.unknown.append(self.span)
            except AlreadyRefused:
                self._refuse_names_in(node, before)
            except Untranslatable as error:
                if not self.unit.goes_past_refusals or isinstance(error, TranslatorBug):
                    raise
                self.unit.refusals.append(error)
                self._refuse_names_in(node, before)
            self.flow = before
            return either_way(self, cpp("unknown", BOOL))

    def _refuse_names_in(self, node: ast.expr, flow: Flow) -> None:
        """The test might have narrowed them."""
        names = {one.id for one in find_all(ast.Name, node)}
        roots = {one.name for one in (self.top.root,) if one}
        variables = {name for name, one in flow.names.items() if isinstance(one, frozenset)}
        flow.names |= dict.fromkeys((names & variables) - roots | set(stored_names(node)), Refused)

    def block(self, nodes: Many[ast.stmt], into: list[Statement]) -> bool:
        for node in nodes:
            into += [] if is_quoted(node) else map(Remark, self.source.remarks_before(node))
            # What fails in a quotation fails the statement that it is a part of.
            is_part = is_quoted(node) and not isinstance(node, ast.Return)
            with self._at(node):
                translate = statements.statement if is_part else _Body._guarded
                if not translate(self, node, into):
                    return False
        return True

    def _guarded(self, node: ast.stmt, into: list[Statement]) -> bool:
        """A statement of the source, whose failure is recorded."""
        try:
            return statements.statement(self, node, into)
        except NotYetKnown:
            self.unit.unknown.append(self.span)
            return False
        except AlreadyRefused:
            pass
        except TranslatorBug:
            raise
        except Untranslatable as error:
            self.unit.refusals.append(error)
        except Incompatible:
            problem = "no one C++ type holds the values that meet in this statement"
            self.unit.refusals.append(self.refusal(f"{problem}; keep them apart"))
        except _BUGS as error:
            # The JIT can still fall back to Python, and the user learns which statement to avoid.
            raise self.source.bug(node, error) from error
        self._look_inside(node)
        return self.unit.goes_past_refusals and not isinstance(node, ast.Return | ast.Raise)

    def _look_inside(self, node: ast.stmt) -> None:
        """For further refusals, in the blocks of a statement that has been refused."""
        names = stored_names(node)
        names += [node.name] if isinstance(node, ast.FunctionDef | ast.ClassDef) else []
        for call in find_all(ast.Call, node):
            match call.func:
                case ast.Attribute(ast.Name(changed), "append" | "extend" | "add"):
                    names.append(changed)
        self.flow.names |= dict.fromkeys(names, Refused)
        if not self.unit.goes_past_refusals:
            return
        if isinstance(node, ast.For | ast.While | ast.With | ast.Try):
            before = self.flow.copy()
            self.loops.append(([], []))
            self.block(node.body, [])
            self.loops.pop()
            self.flow = before
