"""The typed tree: named variables, structured statements, and a source span on each node.

An expression's `type` is what is known of its value at that point. Lowering replaces each
`Operator` by `Intrinsic`s, after which each `type` is the one that C++ has.
"""

import enum
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeGuard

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
    Static,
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

    @property
    def stem(self) -> str:
        return self.name.partition("$")[0]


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
    NEGATE, ABS, MIN, MAX, GCD = "negate", "abs", "min", "max", "gcd"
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

    @property
    def arguments(self) -> dict[str, Expr]:
        return dict(zip(self.operation.parameters, self.operands, strict=True))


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


Application = Operator | Intrinsic | Call
"""An expression that has operands."""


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


Typed = tuple[Expr, Type | None]
"""An operand, and the type that it is converted to."""


def logical_not(test: Expr) -> Operator:
    return Operator(BOOL, P.NOT, [test])


def having(node: Intrinsic, **changes: Any) -> Intrinsic:
    """The same, with other fields in its operation."""
    return replace(node, operation=replace(node.operation, **changes))


def is_operator(node: Node | None, *primitives: Primitive) -> TypeGuard[Operator]:
    return isinstance(node, Operator) and node.primitive in primitives


def is_intrinsic(node: Node | None, *names: str) -> TypeGuard[Intrinsic]:
    return isinstance(node, Intrinsic) and node.operation.name in names


def is_comment(node: Node) -> bool:
    return isinstance(node, Remark) and bool(node.text)


def is_static(node: Expr) -> bool:
    return isinstance(node, Constant) and isinstance(node.type, Static)


def constant_in(node: Expr | None) -> Any:
    return node.value if isinstance(node, Constant) else None


def variable_of(node: Node | None) -> Variable | None:
    return node.variable if isinstance(node, Load) else None


def is_load_of(node: Node, variable: Variable | None) -> bool:
    return isinstance(node, Load) and node.variable is variable


def base_variable(node: Expr) -> Variable | None:
    """Of `x`, `x[i]`, `x[i][j]` and so on."""
    while is_operator(node, P.INDEX):
        node = node.operands[0]
    return variable_of(node)


def without_copies(node: Expr) -> Expr:
    while is_operator(node, P.COPY):
        node = node.operands[0]
    return node


def targets_of(node: Node) -> list[Variable]:
    return node.targets if isinstance(node, Assign | For) else []


def numbered(operands: Iterable[Expr]) -> dict[str, Expr]:
    """Names for the holes of a template."""
    return {f"x{at}": one for at, one in enumerate(operands)}
