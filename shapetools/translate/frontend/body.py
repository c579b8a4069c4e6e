"""The state of the front end: for one function, and across the rounds of type inference."""

import abc
import ast
import builtins
import contextlib
import copy
import functools
import textwrap
from collections import Counter
from collections.abc import Iterator
from collections.abc import Sequence as Many
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from shapetools.translate.frontend.flow import Flow, path_of
from shapetools.translate.lattice import widen
from shapetools.translate.ods import Catalog, NotInOds, OdsOp
from shapetools.translate.sources import Span, Untranslatable
from shapetools.translate.spelling import spell, spelling_of
from shapetools.translate.syntax import name_in, quoted_at
from shapetools.translate.traversal import clone
from shapetools.translate.tree import (
    Assign,
    Constant,
    Effect,
    Evaluate,
    Expr,
    Function,
    Lambda,
    Load,
    Operator,
    Primitive,
    Sequence,
    Statement,
    Variable,
    is_operator,
)
from shapetools.translate.types import NEVER, NONE, Incompatible, List, Static, Type, stored


class Given:
    """An argument of a rule that is no value in C++."""

    def __init__(self, name: str) -> None:
        self.__name__ = name


REWRITER, ADAPTOR, CONSTANTS, CONVERTER = map(
    Given, ("rewriter", "adaptor", "constants", "type_converter")
)


class Local:
    """A static value that refers to variables, and so cannot leave their function."""


class NotYetKnown(Exception):
    """An operand's type will be inferred in a later round."""


class AlreadyRefused(Exception):
    """An operand comes from a statement that has been refused."""


class Test(NamedTuple):
    value: Expr
    if_true: Flow | None
    if_false: Flow | None


class Done(ast.expr):
    """Stands in Python's syntax for what has been translated."""

    def __init__(self, value: Expr) -> None:
        super().__init__()
        self.done = value

    def __deepcopy__(self, memo: object) -> "Done":
        return self


@dataclass
class Unit:
    """Functions that are translated together, round after round, until no type grows."""

    catalog: Catalog
    has_converged: bool = False
    goes_past_refusals: bool = False
    orders_dicts: bool = False
    """Some loop goes over a dict."""
    helpers: dict[object, list[Function]] = field(default_factory=dict)
    statics: dict[Function, dict[str, Static]] = field(default_factory=dict)
    editing: set[Function] = field(default_factory=set)
    """Those that may change the IR."""
    inlined: set[Function] = field(default_factory=set)
    """The nested functions that are called with types which no one C++ type holds."""
    remembered: dict[object, Any] = field(default_factory=dict)
    """Variables and nested functions, by their place."""
    # Of one round:
    translated: set[Function] = field(default_factory=set)
    temporaries: set[Variable] = field(default_factory=set)
    refused: set[Function] = field(default_factory=set)
    refusals: list[Untranslatable] = field(default_factory=list)
    unknown: list[Span] = field(default_factory=list)


class Body(abc.ABC):
    def __init__(self, unit: Unit, function: Function, outer: "Body | None" = None) -> None:
        self.unit, self.function, self.outer, self.source = unit, function, outer, function.source
        self.top: Function = outer.top if outer else function
        """The function that is not nested."""
        self.flow = Flow()
        self.node: ast.expr | ast.stmt = outer.node if outer else function.source.tree
        """The innermost that is being translated."""
        self.loops: list[tuple[list[Flow], list[Flow]]] = []
        """For each, the flows at its `break` and at its `continue` statements."""
        self.quotes: Counter[object] = outer.quotes if outer else Counter()
        """How often each text has been quoted at each place, to keep their temporaries apart."""
        self.volatile: frozenset[str] = outer.volatile if outer else frozenset()
        """The names that a nested function assigns to, of which nothing is ever known."""
        self.is_modifying: bool = bool(outer and outer.is_modifying)
        self.order_is_free: bool = bool(outer and outer.order_is_free)
        """What is being computed does not depend on the order of a loop."""

    @abc.abstractmethod
    def expression(self, node: ast.expr) -> Expr:
        """Raises NotYetKnown rather than give what has no type."""

    @abc.abstractmethod
    def condition(self, node: ast.expr) -> Test:
        """The caller goes on from one of the flows, or from both merged."""

    @abc.abstractmethod
    def block(self, statements: Many[ast.stmt], into: list[Statement]) -> bool:
        """Gives whether its end is reached."""

    @abc.abstractmethod
    def closure(
        self, node: ast.Lambda | ast.FunctionDef, types: Many[Type] = (), result: Type = NEVER
    ) -> Lambda:
        """With the types of its arguments, if it is called on the spot."""

    @abc.abstractmethod
    def translate(self, function: Function) -> None:
        """Another function, once in a round."""

    @property
    def span(self) -> Span:
        return Span(self.source, self.node)

    def refusal(self, message: str, node: ast.AST | None = None) -> Untranslatable:
        return self.source.refusal(node if hasattr(node, "lineno") else self.node, message)

    def retract(self, refusals: int, unknown: int) -> None:
        """Takes back what was recorded of this function since the lists had these lengths."""
        unit = self.unit
        unit.refusals[refusals:] = [one for one in unit.refusals[refusals:] if one.notes]
        unit.unknown[unknown:] = [x for x in unit.unknown[unknown:] if x.source is not self.source]

    def static(self, node: ast.expr, what: str) -> Any:
        found = self.expression(node)
        if isinstance(found.type, Static):
            return found.type.value
        if not isinstance(found, Constant):
            raise self.refusal(f"{what} must be written out, or be a constant of the module", node)
        return found.value

    def ods(self, name: str) -> OdsOp:
        try:
            return self.unit.catalog.op(name)
        except NotInOds as error:
            raise self.refusal(str(error)) from None

    def require_rewriter(self) -> None:
        if self.top.role == "folder":
            raise self.refusal("a folder may not build or move ops; write a @pattern")

    # Types

    def grow(self, variable: Variable, type: Type) -> None:
        """Raises Incompatible."""
        if (wider := widen(variable.type, stored(type))) != variable.type:
            variable.type = wider
            self.unit.has_converged &= variable in self.unit.temporaries

    def refined(self, node: Expr) -> Expr:
        """With what tests have shown of it."""
        node.span = node.span or self.span
        if is_operator(node, Primitive.CONVERT, Primitive.COPY):  # Its operand has been refined.
            return node
        fact = self.flow.facts.get(path) if self.flow.facts and (path := path_of(node)) else None
        if fact is NONE:
            return Constant(NONE, span=node.span)
        if fact is not None and not isinstance(node, Constant):
            node.type = fact
        return node

    def narrow(self, node: Expr, type: Type, flow: Flow | None = None) -> Flow | None:
        """Gives None if no value has the type."""
        flow = flow or self.flow
        while isinstance(node, Sequence):
            node = node.value
        if (path := path_of(node)) and not isinstance(node, Constant):
            flow.facts |= {} if path.names & self.volatile else {path: type}
        return None if type is NEVER else flow

    def operator(self, primitive: Primitive, type: Type, *operands: Expr) -> Expr:
        return self.refined(Operator(type, primitive, list(operands)))

    def note(self, effect: Effect) -> None:
        if effect & (Effect.BUILDS | Effect.EDITS):
            self.flow.forget(lambda path: path.spoiled_by & effect)
        if effect & Effect.EDITS and self.top not in self.unit.editing:
            self.unit.editing.add(self.top)
            self.unit.has_converged = False

    @contextlib.contextmanager
    def in_any_order(self, is_free: bool = True) -> Iterator[None]:
        outer, self.order_is_free = self.order_is_free, is_free
        try:
            yield
        finally:
            self.order_is_free = outer

    # What the source does not spell out

    def place(self, node: ast.expr | ast.stmt | None = None) -> str:
        node = node or self.node
        return f"{node.lineno}:{node.col_offset}:{node.end_lineno}:{node.end_col_offset}"

    def temporary(self, hint: str, type: Type) -> Variable:
        """A new one in each round, for what is assigned once."""
        variable = Variable(f"{hint}${len(self.unit.temporaries)}", stored(type), is_temporary=True)
        self.unit.temporaries.add(variable)
        return variable

    def quote(self, text: str, **holes: object) -> list[ast.stmt]:
        """Python's syntax, with expressions or statements in the place of some names.

        A name that starts with `_` is a temporary, and any other is a built-in one.
        """
        statements = copy.deepcopy(_parsed(text))
        for node in (inner for one in statements for inner in ast.walk(one)):
            quoted_at(node, self.node)
        self.quotes[self.place(), text] += 1
        suffix = f"${self.place()}:{hash(text)}:{self.quotes[self.place(), text]}"
        filled = _Filler(holes, suffix, self.node).visit(ast.Module(statements, []))
        return list(filled.body)

    def rewind_quotes(self, earlier: Counter[object]) -> None:
        """Before some source is translated again, so that it gets the same temporaries."""
        self.quotes.clear()
        self.quotes.update(earlier)

    def quote_expression(self, text: str, **holes: object) -> ast.expr:
        (statement,) = self.quote(text, **holes)
        assert isinstance(statement, ast.Expr)
        return statement.value

    def quoted(self, text: str, **holes: object) -> Expr:
        """Translates statements, of which the last is the expression that they compute."""
        *statements, last = self.quote(text, **holes)
        assert isinstance(last, ast.Expr)
        steps = Steps(self)
        if not self.block(statements, steps.statements):
            raise NotYetKnown
        return steps.giving(self.expression(last.value))


class Steps:
    """Statements that an expression needs first."""

    def __init__(self, body: Body, into: list[Statement] | None = None) -> None:
        self._body = body
        self.statements = [] if into is None else into

    def flattened(self, value: Expr) -> Expr:
        while isinstance(value, Sequence):
            self.statements += value.statements
            value = value.value
        return value

    def named(self, value: Expr, hint: str = "") -> Expr:
        """For using it twice, or later."""
        value = self.flattened(value)
        if isinstance(value, Load | Constant) or isinstance(value.type, Static):
            return value
        return self.spilled(value, hint)

    def repeatable(self, value: Expr, hint: str = "") -> Expr:
        """The same, but an accessor may as well be called again."""
        is_copy = isinstance(value.type, List) and value.type.form == "vector"
        return value if path_of(value) and not is_copy else self.named(value, hint)

    def spilled(self, value: Expr, hint: str = "") -> Expr:
        try:
            spell(value.type)
        except Incompatible:
            return value
        variable = self._body.temporary(hint, value.type)
        self.statements.append(Assign([variable], value, span=self._body.span))
        type = variable.type if spelling_of(value.type) else stored(value.type)
        return Load(type, variable, span=self._body.span)

    def after(self, ignored: Expr, value: Expr) -> Expr:
        """`value`, once `ignored` has had its effects."""
        if not path_of(ignored) and not isinstance(ignored, Constant):
            self.statements.append(Evaluate(ignored, span=self._body.span))
        return self.giving(value)

    def giving(self, value: Expr) -> Expr:
        if not self.statements:
            return value
        value = self.flattened(value)
        return Sequence(value.type, self.statements, value, span=self._body.span)


def static(value: object) -> Expr:
    return Constant(Static(value), value)


def retyped(node: Expr, type: Type) -> Expr:
    """The same node, of which more is known."""
    if isinstance(node, Sequence):
        return replace(node, type=type, value=retyped(node.value, type))
    return replace(node, type=type)


@functools.cache
def _parsed(text: str) -> list[ast.stmt]:
    return ast.parse(textwrap.dedent(text)).body


class _Filler(ast.NodeTransformer):
    def __init__(self, holes: dict[str, object], suffix: str, place: ast.AST) -> None:
        self._holes, self._suffix, self._place = holes, suffix, place

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        filling = self._holes.get(name_in(node.value))
        return filling if isinstance(filling, list) else self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.arg:
        node.arg += self._suffix
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id.startswith("_"):
            node.id += self._suffix
            return node
        filling = self._holes[node.id] if node.id in self._holes else getattr(builtins, node.id)
        if isinstance(filling, ast.AST):
            return filling
        done = Done(clone(filling) if isinstance(filling, Expr) else static(filling))
        return ast.copy_location(done, self._place)
