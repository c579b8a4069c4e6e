"""Prints a lowered function in LLVM's style, but for the layout, which is clang-format's."""

import re
from collections.abc import Iterator

from shapetools.translate.cpp.declarations import DeclarationPrinter, without_last_return
from shapetools.translate.cpp.expressions import is_op_class
from shapetools.translate.cpp.text import comment
from shapetools.translate.templates import Precedence
from shapetools.translate.transforms.conversions import TRUTHY
from shapetools.translate.traversal import walk
from shapetools.translate.tree import (
    Assign,
    Call,
    Effect,
    Evaluate,
    Expr,
    For,
    If,
    Intrinsic,
    Jump,
    Lambda,
    Load,
    Remark,
    Return,
    Scope,
    Statement,
    Variable,
    While,
    is_comment,
    is_intrinsic,
)
from shapetools.translate.types import LOGICAL_RESULT, NONE


class Printer(DeclarationPrinter):
    def body(self) -> list[str]:
        """What a helper is passed, a rule declares just before it needs it."""
        statements, lines = without_last_return(self.function), list[str]()
        pending = self._implicit_declarations()
        for at, text in self._statements(statements):
            is_after_comment = at > 0 and is_comment(statements[at - 1])
            if text and not is_after_comment:
                end = _next_statement(statements, at) + 1
                end += self._is_tested_at_once(statements[end - 1 : end + 1])
                needed = self.needs.of(*statements[at:end])
                lines += (pending.pop(name) for name in list(pending) if name in needed)
            lines.append(text)
        return [*pending.values(), *lines]

    def _implicit_declarations(self) -> dict[str, str]:
        function, needed = self.function, self.needs.of(*self.function.body)
        builder = "rewriter" if "pattern" in function.role or "rewriter" in needed else "builder"
        self.implicit = dict.fromkeys(["builder", "op builder"], builder)
        self.implicit["context"] = f"{builder}.getContext()"
        self.words |= {"DeferredEdits"} if "deferred" in needed else set()
        if not function.root:
            return {}
        of_root = self.member_access(function.root)
        found = {"deferred": "DeferredEdits deferred;"}
        if needed["loc"] == 1:
            self.implicit["loc"] = f"{of_root}getLoc()"
        else:
            found["loc"] = f"Location loc = {of_root}getLoc();"
        if function.role == "folder":
            self.implicit["context"] = f"{of_root}getContext()"
            found["builder"] = f"Builder builder({of_root}getContext());"
        if function.is_rule:
            getter = f"{'this->' if function.is_template else ''}getTypeConverter()"
            found["typeConverter"] = f"const TypeConverter &typeConverter = *{getter};"
        return {name: text for name, text in found.items() if name in needed}

    def member_access(self, root: Variable) -> str:
        return self.locals[root] + ("." if is_op_class(root.type) else "->")

    def block(self, statements: list[Statement], is_guarded: bool = False) -> list[str]:
        with self.locals.scope():
            return [text for _, text in self._statements(statements, is_guarded)]

    def _statements(
        self, statements: list[Statement], is_guarded: bool = False
    ) -> Iterator[tuple[int, str]]:
        """Each text comes with the position of the first statement in it."""
        at, may_be_blank = 0, False
        while at < len(statements):
            node, count = statements[at], 1 + self._is_tested_at_once(statements[at : at + 2])
            if isinstance(node, Remark):
                if node.text is not None:
                    yield at, "\n".join(comment(node.text) or ["//"])
                elif may_be_blank and _next_statement(statements, at) < len(statements):
                    yield at, ""
            elif isinstance(node, If) or count == 2:
                yield at, self._if(statements[at : at + count])
            elif isinstance(node, Scope):
                lines = ["OpBuilder::InsertionGuard guard(rewriter);", *self.block(node.body, True)]
                is_bare = node is statements[-1] and not is_guarded
                yield at, "\n".join(lines if is_bare else ["{", *lines, "}"])
            else:
                yield at, self._statement(node)
            at, may_be_blank = at + count, not isinstance(node, Remark) or node.text is not None

    def _statement(self, node: Statement) -> str:
        match node:
            case Assign() if node in self.function.declaring:
                return f"{self.declaration(node)};"
            case Assign(targets=[variable], value=Expr() as value):
                return f"{self.locals[variable]} = {self.text(value)};"
            case Evaluate():
                return f"{self._evaluated(node.value)};"
            case Return():
                return "return;" if node.value.type is NONE else f"return {self.text(node.value)};"
            case Jump():
                return f"{node.keyword};"
        assert isinstance(node, For | While), node
        with self.locals.scope():
            return self.loop(self._for(node) if isinstance(node, For) else self._while(node), node)

    def _evaluated(self, value: Expr) -> str:
        code = self.expression(value)
        if is_intrinsic(value, "assert"):
            inner = (one.operation.code for one in walk(value) if isinstance(one, Intrinsic))
            has_comma = any(re.search(r"<[^()]*,|^[^(]*\{", one) for one in inner)  # It is a macro.
            return f"assert({code.text.removeprefix('assert')})" if has_comma else code.text
        builds = isinstance(value, Intrinsic) and value.operation.effect & Effect.BUILDS
        may_be_ignored = isinstance(value, Call) and value.type != LOGICAL_RESULT
        if value.type is NONE or builds or may_be_ignored:
            return code.text
        return f"(void){code.within(Precedence.PREFIX)}"

    # Branches. Each `if` is a list, which may start with the declaration of what it tests.

    def _is_tested_at_once(self, statements: list[Statement]) -> bool:
        """Whether they are `if (auto x = ...)`."""
        match statements:
            case [
                Assign(targets=[variable], value=Intrinsic() | Call() as value) as first,
                If(test=Intrinsic(operands=[Load() as tested]) as test) as second,
            ] if first in self.function.declaring and tested.variable is variable:
                is_presence = test.type == TRUTHY and len(test.operation.template.parts) == 1
                uses = self.usage.occurrences(variable)[1:]
                is_local = all(self.usage.covers(second, use) for use in uses)
                return is_presence and is_local and not is_intrinsic(value, "null", "constructor")
        return False

    def _is_if(self, statements: list[Statement]) -> bool:
        return [type(one) for one in statements] == [If] or self._is_tested_at_once(statements)

    def _needs_braces(self, statements: list[Statement]) -> bool:
        node = statements[-1]
        assert isinstance(node, If)
        if self._is_if(node.otherwise):
            return not _is_simple(node.then) or self._needs_braces(node.otherwise)
        return not _is_simple(node.then) or not (_is_simple(node.otherwise) or not node.otherwise)

    def _if(self, statements: list[Statement], is_braced: bool = False) -> str:
        first, node = statements[0], statements[-1]
        assert isinstance(node, If)
        is_braced = is_braced or self._needs_braces(statements)
        with self.locals.scope():
            test = self.declaration(first) if isinstance(first, Assign) else self.text(node.test)
            text = _compound(f"if ({test})", self.block(node.then), is_braced)
            if self._is_if(node.otherwise):
                return f"{text}\nelse {self._if(node.otherwise, is_braced)}"
            if node.otherwise:
                text += "\n" + _compound("else", self.block(node.otherwise), is_braced)
            return text

    # Loops

    def loop(self, head: str, node: For | While) -> str:
        last = node.body[-1] if self._is_if(node.body) else None
        inner = last.then if isinstance(last, If) and not last.otherwise else node.body
        return _compound(head, self.block(node.body), not _is_simple(inner))

    def _for(self, node: For) -> str:
        iterable, (first, *others) = self.expression(node.iterable), node.targets
        type = "auto" if others else self.item_type(first)
        is_dependent = "auto" in type and iterable.is_dependent
        names = [self.declare(one, is_dependent) for one in node.targets]
        head = f"{type} [{', '.join(names)}]" if others else f"{type} {names[0]}"
        return f"for ({self.maybe_unused(node.targets)}{head} : {iterable.text})"

    def _while(self, node: While) -> str:
        if node.step is None:
            return f"while ({self.text(node.test)})"
        assignments = (one for one in node.start if isinstance(one, Assign))
        starts = {one.targets[0]: self.text(one.value) for one in assignments if one.value}
        start = ", ".join(f"{self.declare(one)} = {value}" for one, value in starts.items())
        type = self.spelled(next(iter(starts)).type)
        return f"for ({type} {start}; {self.text(node.test)}; {self.text(node.step)})"


def _next_statement(statements: list[Statement], at: int) -> int:
    while at < len(statements) and isinstance(statements[at], Remark):
        at += 1
    return at


def _is_simple(statements: list[Statement]) -> bool:
    if len(statements) != 1 or not isinstance(statements[0], Assign | Evaluate | Return | Jump):
        return False
    return not any(isinstance(x, Lambda) and len(x.function.body) > 1 for x in walk(*statements))


def _compound(head: str, lines: list[str], is_braced: bool) -> str:
    return "\n".join([f"{head} {{", *lines, "}"] if is_braced else [head, *lines])
