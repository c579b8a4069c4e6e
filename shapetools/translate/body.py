"""One function while it is translated, and what is remembered of it from one round to the next."""

import ast
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from shapetools.translate.code import Expr, camel_case, unique
from shapetools.translate.flow import Flow, Progress, Variable
from shapetools.translate.ods import NotInOds, OdsOp
from shapetools.translate.sources import Source, Untranslatable
from shapetools.translate.types import (
    NEVER,
    NONE,
    List,
    Op,
    Static,
    Type,
    owned,
    present,
    spell,
    storable,
    widen,
)

if TYPE_CHECKING:
    from shapetools.translate.unit import Unit

Role = Literal["pattern", "conversion pattern", "folder", "helper"]
Need = Literal["builder", "rewriter", "loc", "deferred", "typeConverter", "changed"]


class Given:
    """An argument of a rule that is no value in C++."""

    def __init__(self, name: str) -> None:
        self.__name__ = name


REWRITER, ADAPTOR, CONSTANTS, CONVERTER = map(
    Given, ("rewriter", "adaptor", "constants", "type_converter")
)


class NotYetKnown(Exception):
    """An operand's type will be inferred in a later round."""


@dataclass(eq=False)
class Function:
    """It is translated again until none of this changes."""

    source: Source
    symbol: str
    role: Role
    parameters: dict[str, Variable]
    root: str = ""
    """The parameter that is the matched op. A helper has one if it declines for its caller."""
    is_template: bool = False
    is_one_to_n: bool = False
    is_rule: bool = False
    result: Variable = field(default_factory=Variable)
    result_is_shared: bool = False
    progress: Progress | None = None
    """None until it has been seen to return."""
    is_clean_if_nothing: bool = True
    needs: set[Need] = field(default_factory=set)
    variables: dict[tuple[str, ast.AST], Variable] = field(default_factory=dict)
    hoisted: dict[ast.stmt, list[str]] = field(default_factory=dict)
    """The variables to declare before a statement, since they are used after it."""
    callees: list["Function"] = field(default_factory=list)
    ops: set[OdsOp] = field(default_factory=set)
    built: set[OdsOp] = field(default_factory=set)
    headers: set[str] = field(default_factory=set)
    builds_with: str = "PatternRewriter"
    moves_the_point: bool = False
    constants: dict[str, str] = field(default_factory=dict)
    """The definitions of the named numbers that it uses."""
    looks_around: bool = False
    """It reads more than what the root was computed from."""
    edits: bool = False
    """It does more to the IR than build ops and replace the root."""
    lines: list[str] = field(default_factory=list)

    @property
    def root_type(self) -> Op:
        type = self.parameters[self.root].type
        assert isinstance(type, Op)
        return type


class Body:
    def __init__(self, unit: "Unit", function: Function) -> None:
        self.unit, self.function, self.source = unit, function, function.source
        self.flow = Flow()
        self.lines: list[str] = []
        self._scopes: list[dict[str, Variable | None]] = [{}]
        """By the names in C++."""
        self._declared: list[dict[str, Variable | None]] = [{}]
        """By the names in Python."""
        self.node: ast.AST = function.source.tree
        """The innermost that is being translated."""
        self.unknown: ast.AST | None = None
        self.mutations = self.effects = 0
        """Counts of the changes to lists or to the IR, and of those and the ops built."""
        self.loops: list[tuple[list[Flow], list[Flow]]] = []
        """For each, the flows at its `break` and at its `continue` statements."""

        self.withs: list[Literal["modify", "point"]] = []
        self.returns: list[tuple[Progress, bool]] = []
        """With whether the result may be None or False."""

    def refusal(self, message: str, node: Any = None) -> Untranslatable:
        return self.source.refusal(node or self.node, message)

    # What is inferred

    def need(self, need: Need) -> str:
        if need not in self.function.needs:
            self.function.needs.add(need)
            self.unit.has_converged = False
        return need

    def grow(self, variable: Variable, type: Type) -> None:
        """Raises Incompatible."""
        if (wider := widen(variable.type, storable(type))) != variable.type:
            variable.type = wider
            self.unit.has_converged = False

    @property
    def builder(self) -> str:
        """What makes types and attributes."""
        has_rewriter = "pattern" in self.function.role or "rewriter" in self.function.needs
        return "rewriter" if has_rewriter else self.need("builder")

    @property
    def rewriter(self) -> str:
        if self.function.role == "folder":
            raise self.refusal("a folder may not build or move ops; write a @pattern")
        return self.need("rewriter")

    def ods(self, name: str) -> OdsOp:
        try:
            op = self.unit.catalog.op(name)
        except NotInOds as error:
            raise self.refusal(str(error)) from None
        self.function.ops.add(op)
        return op

    def advance(self, progress: Progress, is_seen: bool = True) -> None:
        """A replacement or an erasure is not seen until the pattern has returned."""
        self.flow.progress = self.flow.progress.then(progress, self.node)
        self.flow.if_nothing = None
        self.effects += not progress.is_clean
        spoiled = []
        if progress.change:
            spoiled.append("of values")
        if not progress.is_clean:
            spoiled.append("of ops")
        for name, binding in self.flow.names.items():
            if binding.view in spoiled and is_seen:
                self.flow.names[name] = binding._replace(view="stale")
        if progress.change:
            self.mutations += 1
            self.flow.facts = {}

    # Expressions

    def expression(self, node: ast.expr) -> Expr:
        """It may have an effect, so it must be used once, and before anything else is emitted."""
        outer, self.node = self.node, node
        try:
            return self.unit.expression(self, node)
        except NotYetKnown:
            self.unknown = self.unknown or node
            return Expr("{}", NEVER)
        finally:
            self.node = outer

    def operand(self, node: ast.expr) -> Expr:
        """One that can be used at any later point of its expression."""
        found = self.expression(node)
        if found.type is NEVER:
            raise NotYetKnown
        return self.spill(found) if found.has_effect else found

    def operands(self, nodes: list[ast.expr]) -> list[Expr]:
        """From left to right, which C++ does not promise of arguments."""
        found: list[Expr] = []
        for node in nodes:
            start, mutations = len(self.lines), self.mutations
            latest = self.operand(node)
            if self.mutations != mutations:
                later, self.lines[start:] = self.lines[start:], []
                # Python holds a list by reference, and so sees the change too.
                lists = [one.is_name and isinstance(one.type, List) for one in found]
                pairs = zip(found, lists, strict=True)
                found = [
                    one if kept or _is_constant(one) else self.spill(one) for one, kept in pairs
                ]
                self.lines += later
            found.append(latest)
        return found

    def keep(self, value: Expr, variable: Variable | None = None) -> Expr:
        """For a value that is stored, or looked at other than once from start to end."""
        if value.origin == "iterator":
            raise self.refusal("an iterator is always true, and good for one loop; write list(...)")
        if variable and value.origin and not variable.is_container:
            variable.is_container = True
            self.unit.has_converged = False
        return value

    def static(self, node: ast.expr, what: str) -> Any:
        found = self.operand(node).type
        if not isinstance(found, Static):
            raise self.refusal(f"{what} must be written out, or be a constant of the module", node)
        return found.value

    def named(self, value: Expr, hint: str = "") -> Expr:
        """For using it twice."""
        return value if value.is_name or _is_constant(value) else self.spill(value, hint)

    def spill(self, value: Expr, hint: str = "") -> Expr:
        if value.type is NONE:
            if value.has_effect:
                self.lines.append(f"{value.code};")
            return Expr("", NONE)
        name = self.new_name(hint or value.hint or _hint_for(value.type))
        type = storable(value.type) if value.parts is None else owned(value.type)
        self.lines.append(self.unit.declaration(self, name, type, value))
        return Expr(name, type, is_fresh=value.is_fresh, origin=value.origin)

    # Statements and scopes

    def new_name(self, wanted: str, variable: Variable | None = None) -> str:
        taken = {name for scope in self._scopes for name in scope} | self.unit.symbols
        if variable is None:
            taken |= self.unit.local_names(self.function)
        name = camel_case(wanted)
        if unique(name, taken) != name and variable is not None:
            name += "Op" if isinstance(present(variable.type), Op) else "Value"
        name = unique(name, taken)
        self._scopes[-1][name] = variable
        return name

    def declare(self, name: str, variable: Variable | None) -> None:
        self._declared[-1][name] = variable

    def variable_called(self, name: str) -> Variable | None:
        return next((scope[name] for scope in self._declared[::-1] if name in scope), None)

    def is_temporary(self, name: str) -> bool:
        return name in self._scopes[-1] and self._scopes[-1][name] is None

    def rename(self, temporary: str, name: str) -> None:
        """In the lines from its declaration on."""
        word = re.compile(rf'"(?:\\.|[^"\\])*"|//.*|(?<![\w.]){temporary}\b')
        start = max(
            at for at, line in enumerate(self.lines) if re.match(rf"[^\n(=]*> {temporary}\b", line)
        )
        self.lines[start:] = (
            word.sub(lambda found: name if found[0] == temporary else found[0], line)
            for line in self.lines[start:]
        )
        self.release(temporary)

    def release(self, name: str) -> None:
        self._scopes[-1].pop(name, None)

    def is_innermost(self, variable: Variable) -> bool:
        return variable in self._scopes[-1].values()

    def is_in_scope(self, variable: Variable) -> bool:
        return any(variable in scope.values() for scope in self._scopes)

    @contextmanager
    def nested(self) -> Iterator[list[str]]:
        outer, self.lines = self.lines, []
        self._scopes.append({})
        self._declared.append({})
        try:
            yield self.lines
        finally:
            self.lines = outer
            self._scopes.pop()
            self._declared.pop()


def _is_constant(value: Expr) -> bool:
    return (
        isinstance(value.type, Static) or value.code.lstrip("-").isdigit() or value.code[:1] == '"'
    )


def _hint_for(type: Type) -> str:
    if isinstance(type, Op):
        return "newOp"
    name = spell(type)
    hints = {"int64_t": "number", "DynamicAPInt": "number", "bool": "holds", "Value": "value"}
    return hints.get(name, "items" if "<" in name or "Range" in name else name)
