"""Lowers the returns of a rule: declining, replacing, and the removals that wait until then.

Python keeps an op until its pattern has returned, and C++ frees it at once. So a replacement or an
erasure is written at each `return` that follows it, or listed at run time if the order is in doubt.
"""

from dataclasses import replace

from shapetools.translate.analysis.progress import Change, Progress, ProgressTable, State
from shapetools.translate.analysis.usage import Usage
from shapetools.translate.transforms.sequencing import spill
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
    Variable,
    blocks_in,
    clone,
    cpp,
    is_operator,
    literal,
    load,
    walk,
)
from shapetools.translate.types import (
    BLOCK,
    BOOL,
    FOLDED,
    LOGICAL_RESULT,
    NONE,
    OP,
    VALUE,
    VALUES,
    List,
    Maybe,
    Op,
    Tuple,
    Type,
    owned,
    present,
)

_GROUPS = List(List(VALUE))


def _intrinsic(
    code: str, result: Type, name: str, effect: Effect, /, **operands: tuple[Expr, Type | None]
) -> Intrinsic:
    operation = Operation(
        code, {key: pair[1] for key, pair in operands.items()}, result, name, effect
    )
    return Intrinsic(result, operation, [pair[0] for pair in operands.values()])


def _is_nested(values: Expr) -> bool:
    type = present(values.type)
    return isinstance(type, List) and isinstance(type.item, List)


def _removal(node: Operator, receiver: str) -> Statement:
    subject, *values = node.operands
    if node.primitive is P.ERASE_BLOCK:
        call = _intrinsic(
            f"{receiver}.eraseBlock(block)", NONE, "", Effect.EDITS, block=(subject, BLOCK)
        )
    elif not values:
        call = _intrinsic(f"{receiver}.eraseOp(op)", NONE, "", Effect.EDITS, op=(subject, OP))
    elif _is_nested(values[0]):
        if receiver == "deferred" and node.span:
            raise node.span.refusal(
                "a 1:N replacement must be the only removal, and in the pattern itself"
            )
        listed = (
            "std::move(values)"
            if isinstance(values[0], Load) and values[0].variable.type == _GROUPS
            else "SmallVector<SmallVector<Value>>(values)"
        )
        listed = "values" if isinstance(values[0], Aggregate) else listed
        code = f"rewriter.replaceOpWithMultiple(op, {listed})"
        call = _intrinsic(
            code, NONE, "", Effect.EDITS, op=(subject, OP), values=(values[0], _GROUPS)
        )
    else:
        type = present(values[0].type)
        wanted = VALUES if isinstance(type, List | Tuple) else VALUE
        if isinstance(type, Op):
            wanted = OP if receiver == "rewriter" else VALUES
        code, name = (
            f"{receiver}.replaceOp(op, values)",
            "replace" if receiver == "rewriter" else "",
        )
        call = _intrinsic(
            code, NONE, name, Effect.ANNOUNCES, op=(subject, OP), values=(values[0], wanted)
        )
    return Evaluate(call, span=node.span)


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
        returns = [
            node for node in walk(*function.body) if isinstance(node, Return) and node not in inner
        ]
        self._states = {
            node: table.at_returns[node] for node in returns if node in table.at_returns
        }
        self._usage, self._changed = Usage(function), None
        is_pattern = "pattern" in function.role
        self._defers = not waits and (
            not is_pattern or any(self._order(*one) is None for one in self._states.items())
        )
        if is_pattern and any(self._is_in_doubt(*one) for one in self._states.items()):
            self._changed = Variable("changed$", BOOL, is_temporary=True)

    @staticmethod
    def _is_in_doubt(node: Return, state: State) -> bool:
        may_be_none = node.value.type is NONE or isinstance(node.value.type, Maybe)
        return may_be_none and state.progress_without(node.value).change is Change.PERHAPS

    def run(self) -> None:
        function = self._function
        removals = {}
        for block in blocks_in(function):  # Their operands are named before any `return` uses them.
            for node in block:
                if isinstance(node, Evaluate) and is_operator(node.value, *REMOVALS):
                    assert isinstance(node.value, Operator)
                    removals[node] = self._at_its_place(node.value)
        for block in blocks_in(function):
            block[:] = [
                one
                for node in block
                for one in (
                    *self._before(node),
                    *(removals[node] if node in removals else self._lowered(node)),
                )
            ]
        if self._changed:
            function.body.insert(0, Assign([self._changed], literal(False)))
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
            root = load(self._function.root), OP
            found.append(
                Evaluate(
                    _intrinsic("rewriter.setInsertionPoint(op)", NONE, "", Effect.PLACES, op=root)
                )
            )
        return found

    def _at_its_place(self, node: Operator) -> list[Statement]:
        if self._waits or self._defers:
            return [_removal(node, "rewriter" if self._waits else "deferred")]
        named: list[Statement] = []
        for at, operand in enumerate(node.operands):
            if not (
                isinstance(operand, Load)
                and self._usage.is_constant(operand.variable)
                and self._is_owned(operand)
            ):
                node.operands[at] = spill(self._copied(operand), named, "replacement" if at else "")
        return named

    @staticmethod
    def _is_owned(value: Expr) -> bool:
        return getattr(present(value.type), "form", "vector") == "vector"

    def _copied(self, value: Expr) -> Expr:
        """A view would not outlive the op that it is of."""
        if self._is_owned(value):
            return value
        return Operator(owned(present(value.type)), P.COPY, [value], span=value.span)

    def _lowered(self, node: Statement) -> list[Statement]:
        if (
            not isinstance(node, Return)
            or node not in self._states
            or self._function.role == "helper"
        ):
            return [node]
        if self._function.role == "folder":
            return self._folded(node.value)
        value, state = node.value, self._states[node]
        if isinstance(value, Operator) and value.primitive is P.DECLINE:
            value.operands.insert(0, self._root)
        if is_operator(value, P.DECLINE) or (isinstance(value, Call) and value.function.root):
            return [node]
        made: list[Statement] = []
        if isinstance(value.type, Maybe):
            without = state.progress_without(value)
            value = value if isinstance(value, Load) else spill(value, made, "replacement")
            is_absent = Operator(BOOL, P.NOT, [Operator(BOOL, P.PRESENT, [clone(value)])])
            made.append(If(is_absent, self._finished(node, literal(None), state, without)))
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
            return [_outcome("failure()")]
        made: list[Statement] = []
        last = (
            []
            if value.type is NONE
            else [Operator(NONE, P.REPLACE, [self._root, value], span=node.span)]
        )
        if self._waits:
            made += (_removal(one, "rewriter") for one in last)
        elif self._defers and (state.removals != () or self._order(node, state) is None):
            made += (_removal(one, "deferred") for one in last)
            made.append(Evaluate(_intrinsic("deferred.apply(rewriter)", NONE, "", Effect.EDITS)))
        else:
            earlier = [
                replace(one, operands=list(map(clone, one.operands)))
                for one in state.removals or ()
            ]
            ordered = self._in_a_safe_order([*earlier, *last]) or []
            if (
                last
                and ordered[0] is not last[0]
                and not (isinstance(value, Load) and self._is_owned(value))
            ):
                last[0].operands[1] = spill(self._copied(value), made, "results")
            made += (_removal(one, "rewriter") for one in ordered)
        if last or progress.change is Change.YES or not self._changed:
            return [*made, _outcome("success()")]
        return [*made, _outcome("success(changed)", changed=load(self._changed))]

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
        of_root = [
            one
            for one in removals
            if getattr(one.operands[0], "variable", 0) is self._function.root
        ]
        others = [one for one in removals if one not in of_root]
        if len(of_root) != 1 or any(one.primitive is not P.ERASE for one in others):
            return None
        if all(getattr(present(one.operands[0].type), "is_last", False) for one in others):
            return [*others, *of_root]
        kinds = self._function.root_type.kinds or ()
        has_no_users = of_root[0].primitive is P.REPLACE or not any(
            x.of_kind("result") for x in kinds
        )
        is_flat = kinds and not any(kind.of_kind("region") for kind in kinds)
        return [*of_root, *others] if is_flat and has_no_users and len(others) == 1 else None

    def _folded(self, value: Expr) -> list[Statement]:
        has_one, made = self._function.root_type.has_one_result, list[Statement]()
        if getattr(value, "variable", None) is self._function.root:
            return (
                [Return(cpp("op.getResult()", replace(VALUE, spelling="auto"), op=value))]
                if has_one
                else [_outcome("success()")]
            )
        if has_one:
            return [Return(value, span=value.span)]
        if value.type is NONE:
            return [_outcome("failure()")]
        if isinstance(value.type, Maybe):
            value = value if isinstance(value, Load) else spill(value, made, "folded")
            is_absent = Operator(BOOL, P.NOT, [Operator(BOOL, P.PRESENT, [clone(value)])])
            made.append(If(is_absent, [_outcome("failure()")]))
        for item in value.items if isinstance(value, Aggregate) else ():
            made.append(
                Evaluate(
                    _intrinsic("results.push_back(x)", NONE, "", Effect.ANNOUNCES, x=(item, FOLDED))
                )
            )
        if not isinstance(value, Aggregate):
            made.append(
                Evaluate(
                    _intrinsic(
                        "llvm::append_range(results, x)",
                        NONE,
                        "",
                        Effect.ANNOUNCES,
                        x=(value, None),
                    )
                )
            )
        return [*made, _outcome("success()")]
