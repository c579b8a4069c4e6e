"""Hoists statements out of expressions, and spills operands to keep Python's evaluation order."""

import re

from shapetools.translate.analysis.effects import Effects, EffectTable
from shapetools.translate.tree import (
    MUTATIONS,
    Aggregate,
    Assign,
    Call,
    Conditional,
    Constant,
    Effect,
    Evaluate,
    Expr,
    For,
    Function,
    If,
    Intrinsic,
    Jump,
    Lambda,
    Load,
    Operator,
    P,
    Return,
    Scope,
    Sequence,
    Statement,
    Variable,
    While,
    base_variable,
    is_operator,
    literal,
    load,
    logical_not,
)
from shapetools.translate.types import (
    BOOL,
    NONE,
    Closure,
    Handle,
    List,
    Maybe,
    Op,
    Static,
    is_borrowed,
    is_mutable,
    known,
    present,
    stored,
)

_VIEWS = (P.REVERSED, P.SLICE, P.INDEX, P.KEYS, P.VALUES, P.ITEMS, P.CONVERT)
_ARITHMETIC = re.compile(
    r"^(add|sub|mul|div|rem|and|x?or|cmp|ext|trunc|neg|min|max|sh[lr])[su]?[if]$"
)
_GENERIC_NAMES = re.compile(r"(_items|_item|_found|_all|)\$")


def sequence(function: Function, effects: EffectTable) -> None:
    result_name = "replacements" if "pattern" in function.role else "result"
    function.body = _Sequencer(effects, result_name).block(function.body)


def name_for(value: Expr) -> str:
    """For a temporary that holds it."""
    if isinstance(value, Intrinsic):
        operation = value.operation
        if operation.field:
            return operation.field.name
        if operation.built and (operation.creates or operation.name in ("create", "constant")):
            name = operation.built[0].name.rpartition(".")[2]
            if name in ("constant", "const"):
                number = next((known(one.type) for one in value.operands), None)
                return f"c{number}" if number is not None and number >= 0 else "cst"
            name = _ARITHMETIC.sub(r"\1", name)
            name = f"{name}_result" if name in ("and", "or", "xor") else name
            return f"{name}_op" if isinstance(value.type, Op) else name
        if found := re.search(r"(?:get|create)(\w+)\(", operation.code):
            return found[1]
    if isinstance(value, Call) and value.function.name:
        return re.sub(r"^(get|make|build|create)_|_of$", "", value.function.name) + "_result"
    match present(value.type):
        case Op(only=only):
            return f"{only.name.rpartition('.')[2]}_op" if only else "new_op"
        case Handle(cls=cls):
            return cls.rstrip(" *").rpartition(":")[2]
        case List():
            return "items"
    return "holds" if present(value.type) is BOOL else "number"


def spill(value: Expr, into: list[Statement], hint: str = "") -> Load:
    variable = Variable(f"{hint or name_for(value)}$", stored(value.type), is_temporary=True)
    into.append(Assign([variable], value, span=value.span))
    return Load(variable.type, variable, span=value.span)


def _rename(value: Expr, name: str) -> None:
    """A temporary is named for its use, if its own name says nothing."""
    if isinstance(value, Load) and name and _GENERIC_NAMES.match(value.variable.name):
        value.variable.name = f"{name}${value.variable.name}"


class _Sequencer:
    def __init__(self, effects: EffectTable, result_name: str) -> None:
        self._effects, self._result_name = effects, result_name

    def block(self, statements: list[Statement]) -> list[Statement]:
        made: list[Statement] = []
        for statement in statements:
            self._statement(statement, made)
        return made

    def _statement(self, node: Statement, into: list[Statement]) -> None:
        match node:
            case Assign(value=Expr() as value):
                node.value = self._value(value, into)
                if node.targets[0].name.startswith("$"):
                    node.targets[0].name = name_for(node.value) + node.targets[0].name
            case Return():
                node.value = self._value(node.value, into)
                is_one = self._result_name == "replacements" and not isinstance(
                    present(node.value.type), List
                )
                _rename(node.value, "replacement" if is_one else self._result_name)
            case Evaluate():
                node.value = self._expression(node.value, into)
            case If():
                node.test = self._expression(node.test, into)
                node.then, node.otherwise = self.block(node.then), self.block(node.otherwise)
            case For():
                node.iterable = self._outliving(self._expression(node.iterable, into), into, False)
                node.body = self.block(node.body)
            case While():
                first: list[Statement] = []
                node.test, node.body = self._expression(node.test, first), self.block(node.body)
                if first:
                    leave = If(logical_not(node.test), [Jump("break")])
                    node.test, node.body = literal(True), [*first, leave, *node.body]
            case Scope():
                node.body = self.block(node.body)
        into.append(node)

    def _outliving(self, node: Expr, into: list[Statement], is_viewed: bool) -> Expr:
        """A `for` statement keeps its range alive, but no temporary that the range is a view of."""
        if isinstance(node, Operator) and not is_operator(node, P.RANGE, P.REPEAT, P.POP):
            is_view = node.primitive in _VIEWS
            is_kept = node.primitive is P.COPY and is_viewed
            node.operands = [
                self._outliving(one, into, is_view or is_viewed) if is_mutable(one.type) else one
                for one in node.operands
            ]
            return spill(node, into) if is_kept else node
        is_temporary = not is_borrowed(present(node.type)) and not isinstance(node, Load)
        would_dangle = is_temporary and (is_viewed or isinstance(node.type, Maybe))
        return spill(node, into) if would_dangle else node

    def _value(self, node: Expr, into: list[Statement]) -> Expr:
        """C++ has nothing for None or for a class, so what gives one becomes a statement."""
        node = self._expression(node, into)
        if (node.type is NONE or isinstance(node.type, Static)) and not isinstance(node, Constant):
            into.append(Evaluate(node, span=node.span))
            return Constant(node.type, span=node.span)
        return node

    def _expression(self, node: Expr, into: list[Statement]) -> Expr:
        match node:
            case Sequence():
                into += self.block(node.statements)
                return self._expression(node.value, into)
            case Lambda():
                node.function.body = self.block(node.function.body)
            case Conditional():
                return self._choice(node, into)
            case Operator(primitive=P.AND | P.OR):
                return self._short_circuit(node, into)
            case Aggregate():
                node.items = self._operands(node, node.items, into)
            case Operator() | Intrinsic() | Call():
                node.operands = self._operands(node, node.operands, into)
        return node

    def _choice(self, node: Conditional, into: list[Statement]) -> Expr:
        node.test = self._expression(node.test, into)
        then, otherwise = list[Statement](), list[Statement]()
        node.then = self._value(node.then, then)
        node.otherwise = self._value(node.otherwise, otherwise)
        if not then and not otherwise:
            return node
        chosen = Variable("_found$", node.type, is_temporary=True)
        if node.type is not NONE:
            then.append(Assign([chosen], node.then, span=node.span))
            otherwise.append(Assign([chosen], node.otherwise, span=node.span))
        into.append(If(node.test, then, otherwise, span=node.span))
        return literal(None) if node.type is NONE else load(chosen)

    def _short_circuit(self, node: Operator, into: list[Statement]) -> Expr:
        first, rest = self._expression(node.operands[0], into), list[Statement]()
        node.operands = [first, self._expression(node.operands[1], rest)]
        if not rest:
            return node
        holds = spill(first, into, "holds").variable
        rest.append(Assign([holds], node.operands[1], span=node.span))
        goes_on = load(holds) if node.primitive is P.AND else logical_not(load(holds))
        into.append(If(goes_on, rest, span=node.span))
        return load(holds)

    def _operands(self, parent: Expr, operands: list[Expr], into: list[Statement]) -> list[Expr]:
        names = _parameter_names(parent, len(operands))
        done: list[Expr] = []
        for operand, name in zip(operands, names, strict=True):
            first: list[Statement] = []
            operand = self._value(operand, first)
            _rename(operand, name)
            before, itself = self._effects.of(*first), self._effects.of(operand)
            for at, earlier in enumerate(done):
                is_disturbed = self._must_precede(earlier, before | itself)
                if is_disturbed or self._is_affected(earlier, operand, first):
                    is_place = at == 0 and is_operator(parent, *MUTATIONS)
                    done[at] = self._pinned(earlier, into) if is_place else spill(earlier, into)
            into += first
            stays = itself.is_pure or isinstance(operand, Lambda) or self._may_stay(parent, itself)
            done.append(operand if stays else spill(operand, into))
        return done

    def _pinned(self, path: Expr, into: list[Statement]) -> Expr:
        """The list that is changed stays a variable. Only the indices on its path are named."""
        if isinstance(path, Operator):
            whole, index = path.operands
            whole = self._pinned(whole, into)
            path.operands = [whole, index if isinstance(index, Constant) else spill(index, into)]
        return path

    def _must_precede(self, earlier: Expr, later: Effects) -> bool:
        is_fixed = isinstance(earlier, Constant | Lambda) or isinstance(earlier.type, Closure)
        if later.is_pure or is_fixed:
            return False
        if isinstance(earlier, Load) and is_mutable(earlier.type):  # Python sees the change too.
            return False
        return not self._effects.of(earlier).is_pure or self._effects.may_disturb(later, earlier)

    def _is_affected(self, earlier: Expr, operand: Expr, first: list[Statement]) -> bool:
        effects = self._effects.of(earlier)
        if effects.is_pure or isinstance(earlier, Lambda):
            return False
        return bool(first) or self._effects.may_disturb(effects, operand)

    def _may_stay(self, parent: Expr, effects: Effects) -> bool:
        """Upstream gives a name to an op that another one is built from."""
        is_short = is_operator(parent, P.PRESENT, P.NOT, P.CONVERT)
        if is_operator(parent, *MUTATIONS):
            return base_variable(parent.operands[0]) not in effects.writes
        if effects.flags & ~Effect.LOOKS_AROUND:
            return is_short or is_operator(parent, P.REPLACE)
        if isinstance(parent, Intrinsic):
            operation = parent.operation
            repeats = len(operation.template.holes) > len(parent.operands)
            return not (operation.check or operation.effect & Effect.ASSERTS or repeats)
        return is_short or is_operator(parent, P.INDEX) or isinstance(parent, Call | Aggregate)


def _parameter_names(parent: Expr, count: int) -> list[str]:
    if isinstance(parent, Call):
        return [one.stem for one in parent.function.parameters]
    if isinstance(parent, Intrinsic):
        return [name if len(name) > 2 and name != "self" else "" for name in parent.arguments]
    return ["", "replacements"] if is_operator(parent, P.REPLACE) else [""] * count
