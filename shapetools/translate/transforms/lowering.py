"""Replaces Python's operations by those of C++, and makes every conversion explicit."""

from dataclasses import replace

from shapetools.translate.analysis.effects import EffectTable
from shapetools.translate.analysis.usage import Usage
from shapetools.translate.spelling import spell
from shapetools.translate.transforms import arithmetic, comparisons, containers
from shapetools.translate.transforms.arithmetic import bounds_of, signed
from shapetools.translate.transforms.conversions import (
    as_known,
    condition,
    convert,
    elements,
    exact,
    plain,
    referents,
    settled,
)
from shapetools.translate.traversal import walk
from shapetools.translate.tree import (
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
    Lambda,
    Load,
    Node,
    Operator,
    P,
    Return,
    Scope,
    Statement,
    Variable,
    While,
    cpp,
    having,
    load,
    numbered,
)
from shapetools.translate.types import (
    BIG,
    BOOL,
    INT64,
    LOGICAL_RESULT,
    NONE,
    STRING,
    Handle,
    Int,
    List,
    Maybe,
    Mixed,
    Op,
    Tuple,
    Type,
    is_mutable,
    known,
    list_type,
    present,
    stored,
)


def lower(function: Function, effects: EffectTable) -> None:
    _Lowering(function, effects).function(function)


class _Lowering:
    def __init__(self, function: Function, effects: EffectTable) -> None:
        self._usage, self._effects = Usage(function), effects
        self._results: list[Type] = []
        self._is_shaky = False
        """Whether a loop that is being lowered changes what it goes over."""

    def function(self, function: Function) -> None:
        self._results.append(function.result.type)
        function.body = self._block(function.body)
        self._results.pop()

    # Statements

    def _block(self, statements: list[Statement]) -> list[Statement]:
        return [one for statement in statements for one in self._statement(statement)]

    def _statement(self, node: Statement) -> list[Statement]:
        match node:
            case Assign(targets=[variable], value=Expr() as value):
                node.value = convert(self._expression(value), variable.type, is_direct=True)
            case Assign(value=Expr() as value):
                return self._unpack(node, plain(self._expression(value)))
            case Return():
                value, result = self._expression(node.value), self._results[-1]
                node.value = value if result is NONE else convert(value, result, is_direct=True)
            case Evaluate():
                value = self._expression(node.value)
                node.value = plain(value) if isinstance(value, Conditional | Aggregate) else value
                if isinstance(value, Intrinsic) and value.operation.code == "x.pop_back_val()":
                    node.value = replace(having(value, code="x.pop_back()"), type=NONE)
            case If():
                node.test = condition(self._expression(node.test))
                node.then, node.otherwise = self._block(node.then), self._block(node.otherwise)
            case While():
                node.test = condition(self._expression(node.test))
                node.body = self._block(node.body)
            case For(iterable=Operator(primitive=P.RANGE) as numbers):
                return [self._count(node, numbers)]
            case For():
                return [self._loop(node)]
            case Scope():
                node.body = self._block(node.body)
        return [node]

    def _is_bound_by(self, node: Assign | For, variable: Variable) -> bool:
        """Whether `node` can declare the variable, with whatever type C++ has there."""
        usage, scope = self._usage, list[Node]([node])
        if variable not in usage.definitions or not usage.is_constant(variable):
            return False
        if isinstance(node, Assign):  # Its scope is the rest of its block.
            parent = usage.parent[node]
            scope = [one for one in usage.nodes[usage.start[node] :] if usage.parent[one] is parent]
            if isinstance(parent, If):
                scope = [one for one in scope if (one in parent.then) == (node in parent.then)]
        return all(any(usage.covers(one, use) for one in scope) for use in usage.loads[variable])

    def _bind(self, node: Assign | For, types: list[Type], is_shaky: bool) -> list[Statement]:
        """Gives the copies for those targets that cannot be the structured binding itself."""
        copies: list[Statement] = []
        is_structured = len(types) > 1
        for at, (variable, type) in enumerate(zip(node.targets, types, strict=True)):
            is_own = self._is_bound_by(node, variable)
            # C++17 cannot capture a structured binding, and it may refer into the list.
            is_own &= not (is_structured and self._usage.is_captured(variable))
            may_refer = is_structured or is_mutable(type) or spell(type) == "DynamicAPInt"
            is_own &= not (is_shaky and may_refer)
            bound = variable if is_own else Variable(f"{variable.stem}_item$", is_temporary=True)
            node.targets[at] = bound
            bound.type = type if is_structured or isinstance(type, Tuple) else stored(type)
            if not is_own:
                copies.append(Assign([variable], Load(type, bound, span=node.span)))
        return copies

    def _unpack(self, node: Assign, value: Expr) -> list[Statement]:
        type = value.type
        assert isinstance(type, Tuple)
        node.value = value
        copies = self._bind(node, list(type.items), bool(type.spelling) and self._is_shaky)
        return [node, *self._block(copies)]

    def _loop(self, node: For) -> Statement:
        during = self._effects.of(*node.body)
        sources = {one.variable for one in walk(node.iterable) if isinstance(one, Load)}
        outer, self._is_shaky = self._is_shaky, self._is_shaky or bool(during.writes & sources)
        listed = self._expression(node.iterable)
        if isinstance(listed, Aggregate):
            item = stored(list_type(listed.type).item)
            named = numbered(exact(one, item) for one in listed.items)
            listed = cpp(f"{{{', '.join(named)}}}", List(item), **named)
        listed = plain(listed)
        type = listed.type
        assert isinstance(type, List)
        is_linked = type.form == "references"
        node.iterable = referents(listed) if is_linked else elements(listed)
        if is_linked and during.flags & (Effect.EDITS | Effect.BUILDS) and type.python != "list":
            node.iterable = cpp("llvm::make_early_inc_range(x)", type, x=node.iterable)
        types = [type.item]
        if len(node.targets) > 1 and isinstance(type.item, Tuple):
            types = list(type.item.items)
        copies = self._bind(node, types, self._is_shaky)
        node.targets[0].is_reference = is_linked
        node.body = self._block([*copies, *node.body])
        self._is_shaky = outer
        return node

    def _count(self, node: For, numbers: Operator) -> Statement:
        """The bounds of a range are worked out once, before the loop has changed anything."""
        given = [arithmetic.integer(self._expression(one)) for one in numbers.operands]
        start, stop, step = map(signed, given)
        low = bounds_of(stop).low + bounds_of(step).low + 1
        high = bounds_of(stop).high + bounds_of(step).high - 1
        is_big = Int(low, high).is_big and known(step.type) not in (1, -1)
        is_big |= any(bounds_of(one).is_big for one in (start, stop, step))
        type = BIG if is_big else INT64
        copies = self._bind(node, [type], False)
        counter, written = node.targets[0], self._effects.of(*node.body).writes
        counter.name = "i$" if counter.stem == "_" else counter.name
        first: list[Statement] = [Assign([counter], convert(start, type))]

        def fixed(value: Expr, name: str) -> Expr:
            is_invariant = isinstance(value, Load) and value.variable not in written
            if is_invariant or isinstance(value, Constant):
                return value
            variable = Variable(f"{name}$", type, is_temporary=True)
            initial = given[1] if name == "e" and type == INT64 else value
            first.append(Assign([variable], convert(initial, type)))
            return Load(replace(bounds_of(value), spelling=""), variable)

        stop, step = fixed(stop, "e"), fixed(step, "step")
        stride = bounds_of(step)
        if stride.low >= 0:
            code = "i < e"
        else:
            code = "i > e" if stride.high <= 0 else "(step > 0 ? i < e : i > e)"
        test = cpp(code, BOOL, i=load(counter), e=stop, step=step)
        test = having(test, check='need(step != 0, "")') if stride.low <= 0 <= stride.high else test
        advance = {1: "++i", -1: "--i"}.get(known(stride) or 0, "i += step")
        body = self._block([*copies, *node.body])
        return While(test, body, cpp(advance, NONE, i=load(counter), step=step), start=first)

    # Expressions

    def _expression(self, node: Expr) -> Expr:
        known_type = node.type
        found = self._lowered(node)
        found.known = known_type
        return found

    def _lowered(self, node: Expr) -> Expr:
        match node:
            case Load(variable=variable):
                node.type = variable.type
                return cpp("&x", variable.type, x=node) if variable.is_reference else node
            case Aggregate():
                node.items = [self._expression(one) for one in node.items]
            case Conditional():
                parts = node.test, node.then, node.otherwise
                node.test, node.then, node.otherwise = map(self._expression, parts)
            case Lambda():
                self.function(node.function)
            case Call():
                values = map(self._expression, node.operands)
                node.operands = list(map(self._argument, values, node.function.parameters))
                node.type = node.function.result.type
            case Intrinsic():
                return self._intrinsic(node)
            case Operator():
                return self._operator(node)
        return node

    @staticmethod
    def _argument(value: Expr, parameter: Variable) -> Expr:
        if not parameter.is_mutated:
            return convert(value, parameter.type)
        return value if isinstance(parameter.type, Maybe) else plain(value)

    def _intrinsic(self, node: Intrinsic) -> Expr:
        operation = node.operation
        if operation.name in ("assert", "precondition"):
            test, *message = map(self._expression, node.operands)
            test = condition(test)
            if message:
                test = cpp("x && message", BOOL, x=test, message=message[0])
            return having(cpp("assert(x)", NONE, x=test), name="assert", effect=operation.effect)
        operands = []
        for operand, wanted in zip(node.operands, operation.parameters.values(), strict=True):
            value = self._expression(operand)
            if isinstance(wanted, Int) and not wanted.is_big and not isinstance(value, Conditional):
                value = arithmetic.index(value)
            operands.append(plain(value) if wanted is None else convert(value, wanted))
        return replace(node, type=operation.result, operands=operands)

    def _operator(self, node: Operator) -> Expr:
        if node.primitive is P.DECLINE:
            return _decline(*map(self._expression, node.operands))
        if node.primitive is P.FORMAT:
            return _formatted(list(map(self._expression, node.operands)))
        operands = [self._expression(node.operands[0])]
        for one in node.operands[1:]:
            if isinstance(one, Lambda):  # It is given the items as C++ has them.
                operands[0] = elements(operands[0])
                for parameter in one.function.parameters:
                    if self._usage.is_constant(parameter) and not isinstance(parameter.type, List):
                        item = list_type(operands[0].type).item
                        parameter.type = item if isinstance(item, Tuple) else stored(item)
            operands.append(self._expression(one))
        node.operands = operands
        if node.primitive is P.CONVERT:
            (value,) = operands
            if isinstance(node.type, Op) and isinstance(present(value.type), Op):
                return replace(plain(value))
            value = as_known(value) if isinstance(node.type, Int) else value
            return replace(convert(value, stored(node.type)))
        if node.primitive in arithmetic.PRIMITIVES:
            return arithmetic.lower(node)
        if node.primitive in comparisons.PRIMITIVES:
            return comparisons.lower(node)
        return containers.lower(node)


def _decline(op: Expr, *pieces: Expr) -> Expr:
    if not pieces:
        return cpp("failure()", LOGICAL_RESULT)
    if len(pieces) == 1 and pieces[0].known is STRING:
        reason, named = "reason", {"reason": convert(pieces[0], STRING)}
    else:
        named = numbered(map(_shown, pieces))
        reason = f"[&](Diagnostic &diag) {{ diag << {' << '.join(named)}; }}"
    return cpp(f"rewriter.notifyMatchFailure(op, {reason})", LOGICAL_RESULT, op=op, **named)


def _shown(value: Expr) -> Expr:
    """What a diagnostic takes."""
    if value.type is NONE:
        return Constant(STRING, "None")
    is_optional = isinstance(value.known, Maybe)
    value = settled(value) if is_optional else as_known(settled(value))
    type = present(value.type)
    if isinstance(type, Op):
        return cpp("op->getName()", STRING, op=plain(value))
    if type is BOOL and not is_optional:
        return cpp('x ? "True" : "False"', STRING, x=value)
    is_plain = isinstance(type, Handle) and type.family in ("Value", "Type", "Attribute")
    if is_plain or (not is_optional and spell(type) in ("int64_t", "StringRef", "double")):
        return value
    if isinstance(type, List):
        listed = convert(plain(value), List(type.item))
        return cpp("llvm::interleaved_array(x).str()", STRING, x=listed)
    if isinstance(type, Mixed | Handle) and not is_optional:
        return cpp("debugString(x)", STRING, x=value)
    return cpp('llvm::formatv("{0}", x).str()', STRING, x=value)


def _formatted(pieces: list[Expr]) -> Expr:
    """The context keeps the string alive."""
    text, named = "", dict[str, Expr]()
    for piece in pieces:
        if isinstance(piece, Constant):
            text += str(piece.value).replace("{", "{{")
        else:
            text += f"{{{len(named)}}}"
            is_list = isinstance(present(piece.known), List)
            named[f"x{len(named)}"] = _shown(piece) if is_list else as_known(piece)
    code = f"builder.getStringAttr(llvm::formatv(text, {', '.join(named)}).str()).getValue()"
    return cpp(code, STRING, text=Constant(STRING, text), **named)
