"""Lowers the returns of a rule: declining, replacing, and the removals that wait until then.

Python keeps an op until its pattern has returned, and C++ frees it at once. So a replacement or an
erasure is written at each `return` that follows it, or listed at run time if the order is in doubt.
"""

from dataclasses import replace
from typing import TypeGuard

from shapetools.translate.analysis.progress import Change, Progress, ProgressTable, State
from shapetools.translate.analysis.usage import Usage
from shapetools.translate.transforms.sequencing import spill
from shapetools.translate.traversal import blocks_in, clone, walk
from shapetools.translate.tree import (
    REMOVALS,
    Aggregate,
    Assign,
    Call,
    Effect,
    Evaluate,
    Expr,
    Function,
    If,
    Intrinsic,
    Lambda,
    Load,
    Operation,
    Operator,
    P,
    Return,
    Statement,
    Typed,
    Variable,
    cpp,
    is_load_of,
    is_operator,
    literal,
    load,
    logical_not,
    variable_of,
)
from shapetools.translate.types import (
    BLOCK,
    BOOL,
    FOLDED,
    LOGICAL_RESULT,
    NONE,
    OP,
    VALUE,
    VALUE_LISTS,
    VALUES,
    List,
    Maybe,
    Op,
    Tuple,
    Type,
    is_borrowed,
    known_op,
    may_be_none,
    owned,
    present,
)


def _call(code: str, effect: Effect, name: str = "", /, **operands: Typed) -> Evaluate:
    types = {key: type for key, (_, type) in operands.items()}
    values = [value for value, _ in operands.values()]
    return Evaluate(Intrinsic(NONE, Operation(code, types, NONE, name, effect), values))


def _removal(node: Operator, receiver: str) -> Statement:
    subject = node.operands[0]
    if node.primitive is P.ERASE_BLOCK:
        call = _call(f"{receiver}.eraseBlock(block)", Effect.EDITS, block=(subject, BLOCK))
    elif node.primitive is P.ERASE:
        call = _call(f"{receiver}.eraseOp(op)", Effect.EDITS, op=(subject, OP))
    else:
        call = _replacement(node, receiver)
    return replace(call, span=node.span)


def _replacement(node: Operator, receiver: str) -> Evaluate:
    op, values = node.operands
    type, is_direct = present(values.type), receiver == "rewriter"
    if isinstance(type, List) and isinstance(type.item, List):
        if not is_direct and node.span:
            problem = "a 1:N replacement must be the only removal, and in the pattern itself"
            raise node.span.refusal(problem)
        listed = "SmallVector<SmallVector<Value>>(values)"
        if isinstance(values, Aggregate):
            listed = "values"
        elif isinstance(values, Load) and values.variable.type == VALUE_LISTS:
            listed = "std::move(values)"
        code = f"rewriter.replaceOpWithMultiple(op, {listed})"
        return _call(code, Effect.EDITS, op=(op, OP), values=(values, VALUE_LISTS))
    wanted: Type = VALUES if isinstance(type, List | Tuple) else VALUE
    if isinstance(type, Op):
        wanted = OP if is_direct else VALUES
    code, name = f"{receiver}.replaceOp(op, values)", "replace" if is_direct else ""
    return _call(code, Effect.ANNOUNCES, name, op=(op, OP), values=(values, wanted))


def _is_absent(value: Expr) -> Expr:
    return logical_not(Operator(BOOL, P.PRESENT, [clone(value)]))


def _is_owned_variable(value: Expr) -> TypeGuard[Load]:
    return isinstance(value, Load) and not is_borrowed(present(value.type))


def _copied(value: Expr) -> Expr:
    """A view would not outlive the op that it is of."""
    type = present(value.type)
    return Operator(owned(type), P.COPY, [value], span=value.span) if is_borrowed(type) else value


def _outcome(code: str, **operands: Expr) -> Statement:
    return Return(cpp(code, LOGICAL_RESULT, **operands))


def lower_returns(function: Function, table: ProgressTable, waits: bool) -> None:
    """If the rewriter itself `waits`, as that of the JIT does, each removal stays where it is."""
    _Lowering(function, table, waits).run()


class _Lowering:
    def __init__(self, function: Function, table: ProgressTable, waits: bool) -> None:
        self._function, self._table, self._waits = function, table, waits
        nested = (node.function.body for node in walk(*function.body) if isinstance(node, Lambda))
        inner = {node for body in nested for node in walk(*body)}
        own = {node for node in walk(*function.body) if node not in inner}
        self._states = {node: state for node, state in table.at_returns.items() if node in own}
        self._usage, self._changed = Usage(function), None
        self._previous: Variable | None = None
        """The op before the root, before anything is built."""
        is_pattern = "pattern" in function.role
        is_unordered = (self._order(*one) is None for one in self._states.items())
        self._defers = not waits and (not is_pattern or any(is_unordered))
        if is_pattern and any(self._is_in_doubt(*one) for one in self._states.items()):
            self._changed = Variable("changed$", BOOL, is_temporary=True)

    @staticmethod
    def _is_in_doubt(node: Return, state: State) -> bool:
        change = state.progress_without(node.value).change
        return may_be_none(node.value.type) and change is Change.PERHAPS

    def run(self) -> None:
        function = self._function
        removals = {}
        for block in blocks_in(function):  # Their operands are named before any `return` uses them.
            for node in block:
                if isinstance(node, Evaluate) and is_operator(node.value, *REMOVALS):
                    removals[node] = self._at_its_place(node.value)
        for block in blocks_in(function):
            made: list[Statement] = []
            for node in block:
                made += self._before(node)
                made += removals[node] if node in removals else self._lowered(node)
            block[:] = made
        if self._changed:
            function.body.insert(0, Assign([self._changed], literal(False)))
        if self._previous:
            operation = Operation(
                "op->getPrevNode()", {"op": OP}, Maybe(OP), effect=Effect.LOOKS_AROUND
            )
            function.body.insert(
                0, Assign([self._previous], Intrinsic(Maybe(OP), operation, [self._root]))
            )
        if function.role != "helper":
            has_one = function.role == "folder" and function.root_type.has_one_result
            function.result.type = Maybe(FOLDED) if has_one else LOGICAL_RESULT

    def _before(self, node: Statement) -> list[Statement]:
        found: list[Statement] = []
        change, span = self._table.changes.get(node, (Change.NO, None))
        if self._changed and change and not isinstance(node, Return):
            if (change is Change.PERHAPS or isinstance(node, If)) and span:
                raise span.refusal(
                    "it is not known whether this changes anything, and so whether the pattern"
                    " applied; decline first where it would not"
                )
            found.append(Assign([self._changed], literal(True)))
        if node in self._table.misplaced and self._function.root:
            found.append(
                _call("rewriter.setInsertionPoint(op)", Effect.PLACES, op=(self._root, OP))
            )
        return found

    def _at_its_place(self, node: Operator) -> list[Statement]:
        if self._waits or self._defers:
            return [_removal(node, "rewriter" if self._waits else "deferred")]
        named: list[Statement] = []
        for at, operand in enumerate(node.operands):
            if not (_is_owned_variable(operand) and self._usage.is_constant(operand.variable)):
                node.operands[at] = spill(_copied(operand), named, "replacement" if at else "")
        return named

    def _lowered(self, node: Statement) -> list[Statement]:
        if self._function.role == "helper" or not (
            isinstance(node, Return) and node in self._states
        ):
            return [node]
        if self._function.role == "folder":
            return self._folded(node.value)
        value, state = node.value, self._states[node]
        if is_operator(value, P.DECLINE):
            value.operands.insert(0, self._root)
        if is_operator(value, P.DECLINE) or (isinstance(value, Call) and value.function.root):
            return [node]
        made: list[Statement] = []
        if isinstance(value.type, Maybe):
            without = state.progress_without(value)
            value = value if isinstance(value, Load) else spill(value, made, "replacement")
            made.append(If(_is_absent(value), self._finished(node, literal(None), state, without)))
            value = replace(value, type=present(value.type))
        return [*made, *self._finished(node, value, state, state.progress)]

    @property
    def _root(self) -> Load:
        assert self._function.root
        return load(self._function.root)

    def _finished(
        self, node: Return, value: Expr, state: State, progress: Progress
    ) -> list[Statement]:
        if value.type is NONE and progress.change is Change.NO:
            return [*([self._take_back()] if progress.has_loose_ops else []), _outcome("failure()")]
        made: list[Statement] = []
        replacement = Operator(NONE, P.REPLACE, [self._root, value], span=node.span)
        last = [] if value.type is NONE else [replacement]
        if self._waits:
            made += (_removal(one, "rewriter") for one in last)
        elif self._defers and (state.removals != () or self._order(node, state) is None):
            made += (_removal(one, "deferred") for one in last)
            made.append(_call("deferred.apply(rewriter)", Effect.EDITS))
        else:
            earlier = [
                replace(x, operands=list(map(clone, x.operands))) for x in state.removals or ()
            ]
            ordered = self._in_a_safe_order([*earlier, *last]) or []
            if last and ordered[0] is not replacement and not _is_owned_variable(value):
                replacement.operands[1] = spill(_copied(value), made, "results")
            made += (_removal(one, "rewriter") for one in ordered)
        if last or progress.change is Change.YES or not self._changed:
            return [*made, _outcome("success()")]
        return [*made, _outcome("success(changed)", changed=load(self._changed))]

    def _take_back(self) -> Statement:
        if self._waits:  # Python does it.
            return _call("fallBack()", Effect.ASSERTS)
        self._previous = self._previous or Variable("previous_op$", Maybe(OP), is_temporary=True)
        return _call(
            "eraseOpsBetween(rewriter, previous, op)",
            Effect.ANNOUNCES,
            previous=(load(self._previous), Maybe(OP)),
            op=(self._root, OP),
        )

    def _order(self, node: Return, state: State) -> list[Operator] | None:
        if state.removals is None:
            return None
        is_replaced = node.value.type is not NONE and node.value.type != LOGICAL_RESULT
        last = [Operator(NONE, P.REPLACE, [self._root, node.value])] if is_replaced else []
        return self._in_a_safe_order([*state.removals, *last])

    def _in_a_safe_order(self, removals: list[Operator]) -> list[Operator] | None:
        """An op must outlive its users, and goes with the op that it is nested in."""
        if len(removals) < 2:
            return removals
        of_root = [one for one in removals if is_load_of(one.operands[0], self._function.root)]
        others = [one for one in removals if one not in of_root]
        if len(of_root) != 1 or any(one.primitive is not P.ERASE for one in others):
            return None
        if all(known_op(present(one.operands[0].type)).is_last for one in others):
            return [*others, *of_root]
        kinds = self._function.root_type.kinds or ()
        has_results = any(kind.of_kind("result") for kind in kinds)
        has_no_users = of_root[0].primitive is P.REPLACE or not has_results
        is_flat = kinds and not any(kind.of_kind("region") for kind in kinds)
        return [*of_root, *others] if is_flat and has_no_users and len(others) == 1 else None

    def _folded(self, value: Expr) -> list[Statement]:
        has_one, made = self._function.root_type.has_one_result, list[Statement]()
        if variable_of(value) is self._function.root:
            result = cpp("op.getResult()", replace(VALUE, spelling="auto"), op=value)
            return [Return(result) if has_one else _outcome("success()")]
        if has_one:
            return [Return(value, span=value.span)]
        if value.type is NONE:
            return [_outcome("failure()")]
        if isinstance(value.type, Maybe):
            value = value if isinstance(value, Load) else spill(value, made, "folded")
            made.append(If(_is_absent(value), [_outcome("failure()")]))
        if isinstance(value, Aggregate):
            code = "results.push_back(x)"
            made += (_call(code, Effect.ANNOUNCES, x=(item, FOLDED)) for item in value.items)
        else:
            made.append(_call("llvm::append_range(results, x)", Effect.ANNOUNCES, x=(value, None)))
        return [*made, _outcome("success()")]
