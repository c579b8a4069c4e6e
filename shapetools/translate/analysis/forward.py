"""The walk of a forward dataflow analysis over structured statements."""

import abc
from typing import Generic, TypeVar

from shapetools.translate.traversal import children
from shapetools.translate.tree import (
    Assign,
    Call,
    Conditional,
    Constant,
    Expr,
    For,
    If,
    Jump,
    Lambda,
    Node,
    P,
    Return,
    Scope,
    Statement,
    While,
    is_operator,
)

S = TypeVar("S")


class Forward(abc.ABC, Generic[S]):
    """States must not change, and must compare equal. None is where nothing leads."""

    def __init__(self) -> None:
        self.statement: Statement | None = None
        self._jumps: list[dict[str, S | None]] = []
        self._exits: list[S | None] = []
        """Of the lambdas that are being walked."""

    @abc.abstractmethod
    def merge(self, first: S, second: S) -> S: ...

    @abc.abstractmethod
    def transfer(self, node: Node, state: S) -> S:
        """After the operands of an expression or a simple statement. A loop's is for each turn."""

    def assume(self, test: Expr, holds: bool, state: S) -> S:
        return state

    def returned(self, node: Return, state: S) -> None:
        """From the function itself."""

    def come_round(self, loop: For, state: S) -> None:
        """At the end of a turn."""

    def leave_scope(self, entry: S, state: S) -> S:
        return state

    def enter_scope(self, state: S) -> S:
        return state

    def either(self, first: S | None, second: S | None) -> S | None:
        if first is None or second is None:
            return second if first is None else first
        return self.merge(first, second)

    def block(self, statements: list[Statement], state: S | None) -> S | None:
        outer = self.statement
        for statement in statements:
            if state is not None:
                self.statement = statement
                state = self._statement(statement, state)
        self.statement = outer
        return state

    def _statement(self, node: Statement, state: S) -> S | None:
        match node:
            case If():
                if_true, if_false = self._test(node.test, state)
                then = self.block(node.then, if_true)
                return self.either(then, self.block(node.otherwise, if_false))
            case For() | While():
                return self._loop(node, state)
            case Jump():
                self._jumps[-1][node.keyword] = self.either(self._jumps[-1][node.keyword], state)
                return None
            case Scope():
                end = self.block(node.body, self.enter_scope(state))
                return None if end is None else self.leave_scope(state, end)
            case Return():
                state = self.expression(node.value, state)
                if self._exits:
                    self._exits[-1] = self.either(self._exits[-1], state)
                else:
                    self.returned(node, state)
                return None
        return self._operands_and(node, state)

    def _loop(self, node: For | While, entry: S) -> S | None:
        if isinstance(node, For):
            entry = self.expression(node.iterable, entry)
        while True:
            self._jumps.append({"break": None, "continue": None})
            self.statement = node
            if isinstance(node, While):
                start, stop = self._test(node.test, entry)
            else:
                start, stop = self.transfer(node, entry), entry
            end = self.block(node.body, start)
            jumps = self._jumps.pop()
            end = self.either(end, jumps["continue"])
            if end is not None and isinstance(node, For):
                self.come_round(node, end)
            again = self.either(entry, end)
            if again == entry:
                is_run = isinstance(node, For) and node.is_nonempty
                return self.either(end if is_run else stop, jumps["break"])
            assert again is not None
            entry = again

    def expression(self, node: Expr, state: S) -> S:
        found: S | None
        if isinstance(node, Conditional):
            sides = zip((node.then, node.otherwise), self._test(node.test, state), strict=True)
            ends = (None if one is None else self.expression(side, one) for side, one in sides)
            found = self.either(*ends)
        elif is_operator(node, P.AND, P.OR):
            found = self.either(*self._test(node, state))
        elif isinstance(node, Lambda):
            found = self._lambda(node, state)
        else:
            found = self._operands_and(node, state)
        return state if found is None else found

    def _operands_and(self, node: Node, state: S) -> S:
        for child in children(node):
            is_called_later = isinstance(child, Lambda) and isinstance(node, Assign | Call)
            if isinstance(child, Expr) and not is_called_later:
                state = self.expression(child, state)
        return self.transfer(node, state)

    def _lambda(self, node: Lambda, entry: S) -> S | None:
        """An algorithm may call it any number of times."""
        while True:
            self._exits.append(None)
            end = self.block(node.function.body, entry)
            end = self.either(end, self._exits.pop())
            if node.function.is_inline or (again := self.either(entry, end)) == entry:
                return end if node.function.is_inline else entry
            assert again is not None
            entry = again

    def _test(self, node: Expr, state: S | None) -> tuple[S | None, S | None]:
        if state is None:
            return None, None
        if isinstance(node, Constant):
            return (state, None) if node.value else (None, state)
        if is_operator(node, P.NOT):
            return self._test(node.operands[0], state)[::-1]
        if is_operator(node, P.AND, P.OR):
            if_true, if_false = self._test(node.operands[0], state)
            if node.primitive is P.AND:
                both, second_fails = self._test(node.operands[1], if_true)
                return both, self.either(if_false, second_fails)
            second_holds, neither = self._test(node.operands[1], if_false)
            return self.either(if_true, second_holds), neither
        state = self.expression(node, state)
        return self.assume(node, True, state), self.assume(node, False, state)
