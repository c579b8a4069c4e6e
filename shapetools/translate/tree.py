"""The typed tree: named variables, structured statements, and a source span on each node.

An expression's `type` is what is known of its value at that point. Lowering replaces each
`Operator` by `Intrinsic`s, after which each `type` is the one that C++ has.
"""

import enum
import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, TypeVar

from shapetools.translate.ods import Field, OdsOp
from shapetools.translate.sources import Source, Span
from shapetools.translate.templates import Template, parse
from shapetools.translate.types import (
    BOOL,
    NEVER,
    NONE,
    STRING,
    Int,
    Op,
    Simple,
    Type,
    is_template_parameter,
)

Role = Literal["pattern", "conversion pattern", "folder", "helper"]


@dataclass(eq=False)
class Variable:
    """Its type grows until it holds all that is assigned to it."""

    name: str
    """As in Python. What follows a `$` only keeps it apart from others."""
    type: Type = NEVER
    is_temporary: bool = False
    """The source has no name for it."""
    is_mutated: bool = False
    is_shared: bool = False
    """A nested function assigns to it."""
    is_fixed: bool = False
    """Upstream's function writes to it, so its type must stay."""
    is_reference: bool = False
    """It is an `Operation &`, say, where the usual type is a pointer."""


@dataclass(eq=False)
class Function:
    name: str
    source: Source
    role: Role
    parameters: list[Variable]
    root: Variable | None = None
    """The matched op. A helper has one if it declines for its caller."""
    is_rule: bool = False
    is_one_to_n: bool = False
    is_inline: bool = False
    """It is the block of a `with rewriter.modify`, which runs once and on the spot."""
    result: Variable = field(default_factory=lambda: Variable("result"))
    body: list["Statement"] = field(default_factory=list)
    docstring: str = ""
    declaring: set["Statement"] = field(default_factory=set)
    """Once it is lowered: the assignments that declare their variables."""

    @property
    def root_type(self) -> Op:
        assert self.root and isinstance(self.root.type, Op)
        return self.root.type

    @property
    def is_template(self) -> bool:
        return any(is_template_parameter(one.type) for one in self.parameters)


class Effect(enum.Flag):
    NONE = 0
    LOOKS_AROUND = enum.auto()
    """It reads more than what the root was computed from."""
    BUILDS = enum.auto()
    EDITS = enum.auto()
    """It changes what was there, at once."""
    ANNOUNCES = enum.auto()
    """It counts as a change, but nothing can see one yet."""
    MOVES = enum.auto()
    """The root may be elsewhere afterwards, and the insertion point of C++ does not follow it."""
    PLACES = enum.auto()
    """It sets the insertion point."""
    NESTS = enum.auto()
    """What it builds may have regions."""
    ASSERTS = enum.auto()


@dataclass(frozen=True, eq=False)
class Operation:
    """Something that C++ can do in one expression."""

    code: str
    parameters: Mapping[str, Type | None]
    """What each argument is converted to. With None it stays as it is."""
    result: Type
    name: str = ""
    """For the transforms to know it by."""
    effect: Effect = Effect.NONE
    mutates: str = ""
    """The parameters that it changes."""
    check: str = ""
    checked: str = ""
    """See `helpers.binding.Decorator`."""
    headers: str = ""
    built: tuple[OdsOp, ...] = ()
    creates: tuple[str, str] | None = None
    """Of a builder: the class, and the code of the arguments after the location."""
    field: Field | None = None
    """Of an accessor."""
    opposite: str = ""
    """Of a test, where that reads better than `!`."""

    @property
    def template(self) -> Template:
        return parse(self.code, tuple(self.parameters))


class Primitive(enum.Enum):
    """Python's own operations, whose C++ depends on how their operands are stored."""

    ADD, SUB, MUL, DIV, FLOOR_DIV, MOD, POW = "+", "-", "*", "/", "//", "%", "**"
    BIT_AND, BIT_OR, BIT_XOR, SHIFT_LEFT, SHIFT_RIGHT = "&", "|", "^", "<<", ">>"
    NEGATE, ABS, MIN, MAX, GCD, TRUNCATE = "negate", "abs", "min", "max", "gcd", "truncate"
    BIT_LENGTH, BIT_COUNT = "bit_length", "bit_count"
    EQ, LT, LE, GT, GE, NOT, AND, OR = "==", "<", "<=", ">", ">=", "!", "&&", "||"
    CONVERT = "convert"
    """The same thing, as the type of the node."""
    PRESENT, NONZERO, IS_INSTANCE, DYN_CAST = "present", "nonzero", "isinstance", "dyn_cast"
    IS_EMPTY, IS_SINGLE = "is_empty", "is_single"
    LEN, INDEX, SLICE, COPY, REPEAT, CONTAINS = "len", "[]", "[:]", "copy", "repeat", "in"
    COUNT, FIND, MIN_OF, MAX_OF, ALL, ANY = "count", "index", "min_of", "max_of", "all", "any"
    RANGE, REVERSED, ZIP, ZIP_EQUAL, ENUMERATE = "range", "reversed", "zip", "zip=", "enumerate"
    KEYS, VALUES, ITEMS = "keys", "values", "items"
    FORMAT = "format"
    # These change their first operand.
    STORE, APPEND, EXTEND, INSERT, POP = "[]=", "append", "extend", "insert", "pop"
    REMOVE, CLEAR, REVERSE, SORT = "remove", "clear", "reverse", "sort"
    # These wait until the rule returns.
    REPLACE, ERASE, ERASE_BLOCK = "replace", "erase", "erase_block"
    DECLINE = "decline"


P = Primitive
MUTATIONS = (P.STORE, P.APPEND, P.EXTEND, P.INSERT, P.POP, P.REMOVE, P.CLEAR, P.REVERSE, P.SORT)
REMOVALS = (P.REPLACE, P.ERASE, P.ERASE_BLOCK)


@dataclass(eq=False)
class Node:
    span: Span | None = field(default=None, kw_only=True)


@dataclass(eq=False)
class Expr(Node):
    type: Type
    known: Type = field(default=NEVER, kw_only=True)
    """Once it is lowered: the type that it had before."""


@dataclass(eq=False)
class Constant(Expr):
    value: Any = None
    name: str = ""
    """Of a number that its module names."""


@dataclass(eq=False)
class Load(Expr):
    variable: Variable


@dataclass(eq=False)
class Aggregate(Expr):
    """A list or a tuple that is written out, or an empty dict."""

    items: list[Expr]


@dataclass(eq=False)
class Operator(Expr):
    primitive: Primitive
    operands: list[Expr]
    tested: tuple[Type, ...] = ()
    """The classes of an `isinstance`."""


@dataclass(eq=False)
class Intrinsic(Expr):
    """A call into MLIR or LLVM."""

    operation: Operation
    operands: list[Expr]


@dataclass(eq=False)
class Call(Expr):
    """Of one of the user's functions."""

    function: Function
    operands: list[Expr]
    closure: Expr | None = None
    """What holds it, if it is nested."""


@dataclass(eq=False)
class Conditional(Expr):
    test: Expr
    then: Expr
    otherwise: Expr


@dataclass(eq=False)
class Lambda(Expr):
    function: Function


@dataclass(eq=False)
class Sequence(Expr):
    """Statements inside an expression, as a comprehension needs."""

    statements: list["Statement"]
    value: Expr


@dataclass(eq=False)
class Statement(Node):
    pass


@dataclass(eq=False)
class Assign(Statement):
    """With several targets it takes a tuple apart, and without a value it only declares."""

    targets: list[Variable]
    value: Expr | None


@dataclass(eq=False)
class Evaluate(Statement):
    value: Expr


@dataclass(eq=False)
class Return(Statement):
    value: Expr


@dataclass(eq=False)
class If(Statement):
    test: Expr
    then: list[Statement]
    otherwise: list[Statement] = field(default_factory=list)


@dataclass(eq=False)
class For(Statement):
    targets: list[Variable]
    iterable: Expr
    body: list[Statement]
    is_nonempty: bool = False


@dataclass(eq=False)
class While(Statement):
    """With `start` and `step`, it is the counting `for` of C++."""

    start: list[Statement] = field(default_factory=list, kw_only=True)
    test: Expr
    body: list[Statement]
    step: Expr | None = None


@dataclass(eq=False)
class Jump(Statement):
    keyword: Literal["break", "continue"]


@dataclass(eq=False)
class Scope(Statement):
    """The insertion point is restored at its end."""

    body: list[Statement]


@dataclass(eq=False)
class Remark(Statement):
    """A comment, or without a text a blank line."""

    text: str | None


N = TypeVar("N", bound=Node)


@functools.cache
def _fields_of(kind: type) -> tuple[str, ...]:
    holding_none = (
        "span",
        "type",
        "known",
        "targets",
        "variable",
        "function",
        "operation",
        "tested",
    )
    return (
        ()
        if kind is Constant
        else tuple(f.name for f in fields(kind) if f.name not in holding_none)
    )


def children(node: Node) -> Iterator[Node]:
    """In the order of their evaluation. The body of a lambda is among them."""
    if isinstance(node, Lambda):
        yield from node.function.body
    for name in _fields_of(type(node)):
        held = getattr(node, name)
        if isinstance(held, list):
            yield from held
        elif isinstance(held, Node):
            yield held


def walk(*nodes: Node) -> Iterator[Node]:
    """Each node before its children."""
    pending = list(reversed(nodes))
    while pending:
        yield (node := pending.pop())
        pending += reversed(list(children(node)))


def rewrite(node: N, change: Callable[[Expr], Expr]) -> N:
    """Replaces each expression in `node` by what `change` gives, from the leaves up."""
    if isinstance(node, Lambda):
        node.function.body = [rewrite(one, change) for one in node.function.body]
    for name in _fields_of(type(node)):
        held = getattr(node, name)
        if isinstance(held, list):
            setattr(node, name, [rewrite(one, change) for one in held])
        elif isinstance(held, Node):
            setattr(node, name, rewrite(held, change))
    return change(node) if isinstance(node, Expr) else node  # type: ignore[return-value]


def blocks_in(function: Function) -> list[list[Statement]]:
    """Every list of statements in it, inner ones first, to be edited in place."""
    found = [function.body]
    for node in walk(*function.body):
        if isinstance(node, If):
            found += [node.then, node.otherwise]
        elif isinstance(node, For | While | Scope):
            found.append(node.body)
        elif isinstance(node, Lambda):
            found.append(node.function.body)
    return found[::-1]


def reached(functions: list[Function]) -> list[Function]:
    """They and the functions that they call, callees first. Nested ones are not listed."""
    seen: set[Function] = set()
    order: list[Function] = []

    def visit(function: Function) -> None:
        if function not in seen:
            seen.add(function)
            for callee in callees_of(function):
                visit(callee)
            order.append(function)

    for function in functions:
        visit(function)
    return order


def callees_of(function: Function) -> list[Function]:
    calls = (node for node in walk(*function.body) if isinstance(node, Call))
    return list(dict.fromkeys(call.function for call in calls if call.closure is None))


def with_nested(functions: list[Function]) -> list[Function]:
    """They and their lambdas, inner ones first."""
    nodes = list(walk(*(statement for function in functions for statement in function.body)))
    return [*(node.function for node in reversed(nodes) if isinstance(node, Lambda)), *functions]


def clone(node: Expr) -> Expr:
    """A node may stand in only one place of a tree."""
    copies = {
        name: [clone(one) for one in held] if isinstance(held, list) else clone(held)
        for name in _fields_of(type(node))
        if isinstance(held := getattr(node, name), list | Expr) and name != "statements"
    }
    return replace(node, **copies)  # type: ignore[arg-type]


def literal(value: bool | int | float | str | None) -> Constant:
    if type(value) is int:
        return Constant(Int(value, value, "int" if abs(value) < 2**31 else ""), value)
    kinds: dict[type, Type] = {bool: BOOL, float: Simple.FLOAT, str: STRING}
    return Constant(kinds.get(type(value), NONE), value)


def load(variable: Variable) -> Load:
    return Load(variable.type, variable)


def cpp(code: str, result: Type, /, **operands: Expr) -> Intrinsic:
    """An intrinsic whose operands are used as they are."""
    operation = Operation(code, dict.fromkeys(operands), result)
    return Intrinsic(result, operation, list(operands.values()))


def having(node: Intrinsic, **changes: Any) -> Intrinsic:
    """The same, with other fields in its operation."""
    return replace(node, operation=replace(node.operation, **changes))


def is_operator(node: Node | None, *primitives: Primitive) -> bool:
    return isinstance(node, Operator) and node.primitive in primitives


def is_intrinsic(node: Node | None, *names: str) -> bool:
    return isinstance(node, Intrinsic) and node.operation.name in names


def base_variable(node: Expr) -> Variable | None:
    """Of `x`, `x[i]`, `x[i][j]` and so on."""
    while isinstance(node, Operator) and node.primitive is P.INDEX:
        node = node.operands[0]
    return node.variable if isinstance(node, Load) else None
