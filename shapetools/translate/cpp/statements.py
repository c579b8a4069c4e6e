"""Prints a lowered function in LLVM's style, but for the layout, which is clang-format's."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from shapetools.translate.analysis.needs import Needs
from shapetools.translate.analysis.usage import Usage
from shapetools.translate.cpp.expressions import ExpressionPrinter, is_op_class
from shapetools.translate.cpp.names import Locals, Symbols
from shapetools.translate.cpp.text import comment
from shapetools.translate.templates import Hole, Precedence
from shapetools.translate.transforms.conversions import TRUTHY, is_exact
from shapetools.translate.tree import (
    Assign,
    Call,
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
    Node,
    Operation,
    Remark,
    Return,
    Scope,
    Statement,
    Variable,
    While,
    children,
    is_intrinsic,
    walk,
)
from shapetools.translate.types import (
    LOGICAL_RESULT,
    NONE,
    Closure,
    Dict,
    List,
    Tuple,
    Type,
    may_be_const,
    present,
    spell,
    spelling_of,
)

_HEAVY = ("APInt", "APFloat", "DynamicAPInt", "IRMapping")


class Printer(ExpressionPrinter):
    def __init__(self, function: Function, symbols: Symbols, needs: Needs) -> None:
        super().__init__(function, symbols, needs)
        self._usage, self._needed = Usage(function), needs.of(*function.body)
        self._read = {node.variable for node in _printed(*function.body) if isinstance(node, Load)}
        taken = {"rewriter", "guard", *self._needed}
        taken |= {"adaptor"} if function.is_rule and function.role != "pattern" else set()
        taken |= (
            {"results"}
            if function.role == "folder" and not function.root_type.has_one_result
            else set()
        )
        for node in self._usage.nodes:
            if isinstance(node, Intrinsic):
                taken |= node.operation.template.names - {"context"}
            elif isinstance(node, Call) and not node.closure:
                taken.add(symbols.of_function(node.function))
        self.locals = Locals(
            taken, [*function.parameters, *self._usage.definitions], symbols.suffix
        )
        self.parameters = [self.parameter(one) for one in function.parameters]

    # Declarations

    def parameter(self, variable: Variable) -> str:
        name = self._declare(variable, is_auto=False)
        return f"{self._parameter_type(variable)} {name}"

    def _parameter_type(self, variable: Variable) -> str:
        type = variable.type
        if isinstance(type, Closure):
            listed = ", ".join(map(self._parameter_type, type.function.parameters))
            return f"function_ref<{self.result_type(type.function)}({listed})>"
        if variable.is_reference:
            return self.spelled(type).replace("*", "&")
        if variable.is_mutated and variable not in self._assigned_by_loops:
            is_any_size = isinstance(type, List) and all(
                map(self._is_receiver, self._usage.loads[variable])
            )
            return (
                f"SmallVectorImpl<{self.spelled(type.item)}> &"
                if isinstance(type, List) and is_any_size
                else f"{self.spelled(type)} &"
            )
        if isinstance(type, Tuple) and type.spelling:
            return "auto"
        is_heavy = (
            isinstance(type, Dict)
            or spell(type) in _HEAVY
            or (isinstance(type, List) and type.form == "vector")
        )
        if is_heavy and may_be_const(type) and not self._is_assigned(variable):
            return (
                "const auto &"
                if isinstance(type, List) and variable in self._assigned_by_loops
                else f"const {self.spelled(type)} &"
            )
        return self.spelled(type)

    @property
    def _assigned_by_loops(self) -> set[Variable]:
        return {one for node in self._usage.nodes if isinstance(node, For) for one in node.targets}

    def _is_assigned(self, variable: Variable) -> bool:
        updates = (self._usage.parent[use] for use in self._usage.loads[variable])
        is_changed = variable.is_mutated or any(is_intrinsic(one, "update") for one in updates)
        return is_changed or any(
            isinstance(one, Assign) for one in self._usage.definitions[variable]
        )

    def _is_receiver(self, use: Load) -> bool:
        parent = self._usage.parent[use]
        if not isinstance(parent, Intrinsic):
            return isinstance(parent, For)
        names = {
            name
            for name, one in zip(parent.operation.parameters, parent.operands, strict=True)
            if one is use
        }
        is_changed = bool(names & set(parent.operation.mutates.split()))
        return is_changed or all(
            x.after in (".", "[") for x in parent.operation.template.holes if x.name in names
        )

    def result_type(self, function: Function) -> str:
        return "void" if function.result.type is NONE else self.spelled(function.result.type)

    def _declare(self, variable: Variable, is_auto: bool) -> str:
        if self.function.is_template and (is_auto or "OpTy" in spell(variable.type)):
            self.dependent.add(variable)
        return self.locals.declare(variable)

    def _unused(self, variables: list[Variable]) -> str:
        return "" if self._read.intersection(variables) else "[[maybe_unused]] "

    def _declaration(self, node: Assign) -> str:
        (variable, *others), value, unused = node.targets, node.value, self._unused(node.targets)
        if others:
            assert value
            text = self.text(value)
            return f"{unused}auto [{', '.join(self._declare(one, True) for one in node.targets)}] = {text}"
        type = self.spelled(variable.type)
        is_default = is_intrinsic(value, "empty", "null") and not type.endswith("*")
        if value is None or (
            (is_default and not isinstance(getattr(variable.type, "inner", 0), List))
            or (is_intrinsic(value, "null") and is_default)
        ):
            return f"{unused}{type} {self._declare(variable, False)}"
        if (
            isinstance(value, Intrinsic)
            and (arguments := _constructor_arguments(value, type)) is not None
        ):
            text = arguments and self.text(replace(value, operation=arguments))
            return f"{unused}{type} {self._declare(variable, False)}{text or ''}"
        code = self.expression(value)
        is_auto = (
            isinstance(variable.type, Closure)
            or bool(spelling_of(variable.type) == "auto" and isinstance(variable.type, Tuple))
            or _shows_type(value, variable.type)
        )
        name = self._declare(variable, is_auto and code.is_dependent)
        return f"{unused}{'auto' if is_auto else type} {name} = {code.text}"

    def closure(self, function: Function) -> str:
        nodes = list(walk(*function.body))
        own = {
            *function.parameters,
            *(
                x
                for one in nodes
                if one in self.function.declaring or isinstance(one, For)
                for x in one.targets
            ),
        }  # type: ignore[attr-defined]
        captures = any(x not in own for one in nodes for x in _variables_of(one)) or self.needs.of(
            *function.body
        )
        captures = captures or any(
            isinstance(one, Intrinsic) and "adaptor" in one.operation.template.names
            for one in nodes
        )
        with self.locals.scope():
            parameters = ", ".join(map(self.parameter, function.parameters))
            lines = self.block(_without_last_return(function))
        values = [one.value for one in _own_statements(function.body) if isinstance(one, Return)]
        is_deduced = function.result.type is NONE or all(
            _is_deduced(one, function.result.type) for one in values
        )
        result = "" if is_deduced else f" -> {self.result_type(function)}"
        return "\n".join([f"[{'&' if captures else ''}]({parameters}){result} {{", *lines, "}"])

    # Statements

    def body(self) -> list[str]:
        """What a helper is passed, a rule declares just before it needs it."""
        statements, lines = _without_last_return(self.function), list[str]()
        pending = self._implicit_declarations()
        for at, text in self._statements(statements):
            needed = self.needs.of(*statements[at : _next_statement(statements, at) + 1])
            is_after_comment = at > 0 and bool(getattr(statements[at - 1], "text", None))
            if not (is_after_comment or text == ""):
                lines += (pending.pop(name) for name in list(pending) if name in needed)
            lines.append(text)
        return [*pending.values(), *lines]

    def _implicit_declarations(self) -> dict[str, str]:
        function, needed = self.function, self._needed
        has_rewriter = "pattern" in function.role or "rewriter" in needed
        builder = "rewriter" if has_rewriter else "builder"
        self.implicit = {
            "builder": builder,
            "op builder": builder,
            "context": f"{builder}.getContext()",
        }
        if not function.root:
            return {}
        of_root = self.locals[function.root] + ("." if is_op_class(function.root.type) else "->")
        found = {"loc": f"Location loc = {of_root}getLoc();", "deferred": "DeferredEdits deferred;"}
        if function.role == "folder":
            self.implicit["context"] = f"{of_root}getContext()"
            found["builder"] = f"Builder builder({of_root}getContext());"
        if function.is_rule:
            this = "this->" if function.is_template else ""
            found["typeConverter"] = (
                f"const TypeConverter &typeConverter = *{this}getTypeConverter();"
            )
        if needed["loc"] == 1:
            self.implicit["loc"] = f"{of_root}getLoc()"
            del found["loc"]
        self.words |= {"DeferredEdits"} if "deferred" in needed else set()
        return {name: text for name, text in found.items() if name in needed}

    def block(self, statements: list[Statement], is_in_scope: bool = False) -> list[str]:
        with self.locals.scope():
            return [text for _, text in self._statements(statements, is_in_scope)]

    def _statements(
        self, statements: list[Statement], is_in_scope: bool = False
    ) -> Iterator[tuple[int, str]]:
        """Each text comes with the position of the first statement in it."""
        at, may_be_blank = 0, False
        while at < len(statements):
            node, following = statements[at], statements[at + 1 : at + 2]
            if isinstance(node, Remark):
                is_last = _next_statement(statements, at) == len(statements)
                if node.text is not None or (may_be_blank and not is_last):
                    yield (
                        at,
                        "\n".join(comment(node.text) or ["//"]) if node.text is not None else "",
                    )
                may_be_blank = node.text is not None
            elif following and self._is_tested_at_once(node, following[0]):
                assert isinstance(node, Assign) and isinstance(following[0], If)
                with self.locals.scope():
                    yield at, self._if(following[0], self._declaration(node))
                at, may_be_blank = at + 1, True
            elif isinstance(node, Scope) and not following and not is_in_scope:
                yield at, "\n".join(self._guarded(node))
            else:
                yield at, self._statement(node)
                may_be_blank = True
            at += 1

    def _is_tested_at_once(self, node: Statement, following: Statement) -> bool:
        """`if (auto x = ...)`."""
        if not (
            isinstance(node, Assign)
            and node in self.function.declaring
            and isinstance(following, If)
        ):
            return False
        test, (variable, *others) = following.test, node.targets
        is_presence = (
            isinstance(test, Intrinsic)
            and test.type == TRUTHY
            and len(test.operation.template.parts) == 1
        )
        if others or not is_presence or getattr(test.operands[0], "variable", None) is not variable:  # type: ignore[attr-defined]
            return False
        is_plain = isinstance(node.value, Intrinsic | Call) and not is_intrinsic(
            node.value, "null", "constructor"
        )
        return is_plain and all(
            self._usage.covers(following, x) for x in self._usage.occurrences(variable)[1:]
        )

    def _guarded(self, node: Scope) -> list[str]:
        return ["OpBuilder::InsertionGuard guard(rewriter);", *self.block(node.body, True)]

    def _statement(self, node: Statement) -> str:
        match node:
            case Assign() if node in self.function.declaring:
                return f"{self._declaration(node)};"
            case Assign(targets=[variable], value=Expr() as value):
                return f"{self.locals[variable]} = {self.text(value)};"
            case Evaluate():
                return f"{self._evaluated(node.value)};"
            case Return():
                return "return;" if node.value.type is NONE else f"return {self.text(node.value)};"
            case Jump():
                return f"{node.keyword};"
            case If():
                return self._if(node, self.text(node.test))
            case Scope():
                return "\n".join(["{", *self._guarded(node), "}"])
        assert isinstance(node, For | While), node
        with self.locals.scope():
            head = self._for(node) if isinstance(node, For) else self._while(node)
            return self.loop(head, node)

    def loop(self, head: str, node: For | While) -> str:
        only = node.body[0] if len(node.body) == 1 else None
        is_bare = _is_simple(node.body) or (
            isinstance(only, If) and _is_simple(only.then) and not only.otherwise
        )
        return _compound(head, self.block(node.body), not is_bare)

    def _evaluated(self, value: Expr) -> str:
        code = self.expression(value)
        if is_intrinsic(value, "assert"):
            inner = (one.operation.code for one in walk(value) if isinstance(one, Intrinsic))
            has_comma = any(re.search(r"<[^()]*,|^[^(]*\{", one) for one in inner)  # It is a macro.
            return f"assert({code.text.removeprefix('assert')})" if has_comma else code.text
        builds = isinstance(value, Intrinsic) and value.operation.effect & Effect.BUILDS
        is_call = isinstance(value, Call) and value.type != LOGICAL_RESULT
        return (
            code.text
            if value.type is NONE or builds or is_call
            else f"(void){code.within(Precedence.PREFIX)}"
        )

    def _if(self, node: If, test: str, is_braced: bool = False) -> str:
        is_braced = is_braced or any(not _is_simple(one) for one in _branches(node))
        text = _compound(f"if ({test})", self.block(node.then), is_braced)
        if len(node.otherwise) == 1 and isinstance(inner := node.otherwise[0], If):
            return f"{text}\nelse {self._if(inner, self.text(inner.test), is_braced)}"
        return (
            f"{text}\n{_compound('else', self.block(node.otherwise), is_braced)}"
            if node.otherwise
            else text
        )

    def _for(self, node: For) -> str:
        iterable, (first, *others) = self.expression(node.iterable), node.targets
        if others:
            head = f"auto [{', '.join(self._declare(one, iterable.is_dependent) for one in node.targets)}]"
        else:
            type = self._parameter_type(first)
            head = f"{type} {self._declare(first, 'auto' in type and iterable.is_dependent)}"
        return f"for ({self._unused(node.targets)}{head} : {iterable.text})"

    def _while(self, node: While) -> str:
        if node.step is None:
            return f"while ({self.text(node.test)})"
        starts = [one for one in node.start if isinstance(one, Assign) and one.value]
        values = [self.text(one.value) for one in starts if one.value]
        names = [self._declare(one.targets[0], False) for one in starts]
        start = ", ".join(f"{name} = {value}" for name, value in zip(names, values, strict=True))
        type = self.spelled(starts[0].targets[0].type)
        return f"for ({type} {start}; {self.text(node.test)}; {self.text(node.step)})"


def _printed(*nodes: Node) -> Iterator[Node]:
    """Less what an `assert` hides from a release build."""
    for node in nodes:
        yield node
        if not isinstance(node, Intrinsic):
            yield from _printed(*children(node))
        elif node.operation.name != "assert":
            operands = dict(zip(node.operation.parameters, node.operands, strict=True))
            yield from _printed(*(operands[hole.name] for hole in node.operation.template.holes))


def _variables_of(node: Node) -> list[Variable]:
    if isinstance(node, Load):
        return [node.variable]
    return node.targets if isinstance(node, Assign) else []


def _own_statements(statements: list[Statement]) -> Iterator[Node]:
    for node in statements:
        yield node
        yield from _own_statements([one for one in children(node) if isinstance(one, Statement)])


def _is_deduced(value: Expr, wanted: Type) -> bool:
    return is_exact(value, wanted) and not is_intrinsic(value, "null", "braces", "empty")


def _without_last_return(function: Function) -> list[Statement]:
    last = function.body[-1] if function.body else None
    return (
        function.body[:-1]
        if isinstance(last, Return) and last.value.type is NONE
        else function.body
    )


def _next_statement(statements: list[Statement], at: int) -> int:
    return next(
        (x for x in range(at, len(statements)) if not isinstance(statements[x], Remark)),
        len(statements),
    )


def _is_simple(statements: list[Statement]) -> bool:
    is_one = len(statements) == 1 and isinstance(statements[0], Assign | Evaluate | Return | Jump)
    return is_one and not any(
        isinstance(x, Lambda) and len(x.function.body) > 1 for x in walk(*statements)
    )


def _branches(node: If) -> list[list[Statement]]:
    if len(node.otherwise) == 1 and isinstance(inner := node.otherwise[0], If):
        return [node.then, *_branches(inner)]
    return [node.then, node.otherwise] if node.otherwise else [node.then]


def _compound(head: str, lines: list[str], is_braced: bool) -> str:
    return "\n".join([f"{head} {{", *lines, "}"] if is_braced else [head, *lines])


def _shows_type(value: Expr, type: Type) -> bool:
    """LLVM's style has `auto` where the initializer names the type."""
    if not isinstance(value, Intrinsic) or not is_exact(value, type):
        return False
    name = re.escape(spell(type))
    return bool(
        re.fullmatch(rf"([\w.]*<{name}>|{name}::\w+)\([^.]*\)", value.operation.code)
    ) and not isinstance(present(type), List)


def _constructor_arguments(value: Intrinsic, type: str) -> Operation | Literal[""] | None:
    """For `Type name(...)`. They are empty for `Type name`."""
    code = value.operation.code
    if not code.startswith(f"{type}(") or not value.operation.template.is_call:
        return None
    if code == f"{type}()":
        return ""
    if value.operation.check or (value.operands and all(map(_starts_with_a_type, value.operands))):
        return None  # It might be taken for a function.
    return replace(value.operation, code=code.removeprefix(type), checked="")


def _starts_with_a_type(value: Expr) -> bool:
    if not isinstance(value, Intrinsic):
        return False
    first = value.operation.template.parts[0]
    if isinstance(first, Hole):
        return _starts_with_a_type(
            value.operands[list(value.operation.parameters).index(first.name)]
        )
    return bool(re.match(r"([A-Z][\w<>]*|int64_t)\(", value.operation.code))
