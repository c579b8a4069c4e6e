"""Prints parameters, the declarations of variables, and lambdas."""

import abc
import re
from collections.abc import Iterator
from dataclasses import replace

from shapetools.translate.analysis.needs import Needs
from shapetools.translate.analysis.usage import Usage
from shapetools.translate.cpp.expressions import ExpressionPrinter
from shapetools.translate.cpp.names import Locals, Symbols
from shapetools.translate.spelling import may_be_const, spell
from shapetools.translate.templates import Hole
from shapetools.translate.transforms.conversions import is_exact
from shapetools.translate.traversal import children, walk
from shapetools.translate.tree import (
    Assign,
    Call,
    Expr,
    For,
    Function,
    Intrinsic,
    Load,
    Node,
    Return,
    Statement,
    Variable,
    is_intrinsic,
    targets_of,
    variable_of,
)
from shapetools.translate.types import NONE, Closure, Dict, List, Tuple, Type, present

_HEAVY = ("APInt", "APFloat", "DynamicAPInt", "IRMapping")
_TYPE_FIRST = re.compile(r"([A-Z][\w<>]*|int64_t)\(")


class DeclarationPrinter(ExpressionPrinter):
    def __init__(self, function: Function, symbols: Symbols, needs: Needs) -> None:
        super().__init__(function, symbols, needs)
        self.usage = Usage(function)
        self._read = {node.variable for node in _printed(*function.body) if isinstance(node, Load)}
        variables = [*function.parameters, *self.usage.definitions]
        self.locals = Locals(self._taken_names(), variables, symbols.suffix)
        self.parameters = [self._parameter(one) for one in function.parameters]

    @abc.abstractmethod
    def block(self, statements: list[Statement]) -> list[str]: ...

    def _taken_names(self) -> set[str]:
        function = self.function
        taken = {"rewriter", "guard", *self.needs.of(*function.body)}
        if function.is_rule and function.role != "pattern":
            taken.add("adaptor")
        if function.role == "folder" and not function.root_type.has_one_result:
            taken.add("results")
        for node in self.usage.nodes:
            if isinstance(node, Intrinsic):
                taken |= node.operation.template.names
            elif isinstance(node, Call) and not node.closure:
                taken.add(self.symbols.of_function(node.function))
        return taken - {"context"}

    def declare(self, variable: Variable, is_dependent: bool = False) -> str:
        if self.function.is_template and (is_dependent or "OpTy" in spell(variable.type)):
            self.dependent.add(variable)
        return self.locals.declare(variable)

    def maybe_unused(self, variables: list[Variable]) -> str:
        return "" if self._read.intersection(variables) else "[[maybe_unused]] "

    def result_type(self, function: Function) -> str:
        return "void" if function.result.type is NONE else self.spelled(function.result.type)

    # Parameters

    def _parameter(self, variable: Variable) -> str:
        is_unnamed = variable.name.startswith("_") and not self.usage.loads[variable]
        name = "" if is_unnamed and variable is not self.function.root else self.declare(variable)
        return f"{self._parameter_type(variable)} {name}"

    def _parameter_type(self, variable: Variable) -> str:
        type = variable.type
        if isinstance(type, Closure):
            listed = ", ".join(map(self._parameter_type, type.function.parameters))
            return f"function_ref<{self.result_type(type.function)}({listed})>"
        if not variable.is_mutated:
            return self.item_type(variable)
        if isinstance(type, List) and all(map(self._takes_any_size, self.usage.loads[variable])):
            return f"SmallVectorImpl<{self.spelled(type.item)}> &"
        return f"{self.spelled(type)} &"

    def item_type(self, variable: Variable) -> str:
        """Of what a loop or a caller gives it."""
        type = variable.type
        if variable.is_reference:
            return self.spelled(type).replace("*", "&")
        if isinstance(type, Tuple) and type.spelling:
            return "auto"
        is_vector = isinstance(type, List) and type.form == "vector"
        is_heavy = is_vector or isinstance(type, Dict) or spell(type) in _HEAVY
        if not (is_heavy and may_be_const(type)) or self._is_changed(variable):
            return self.spelled(type)
        is_of_a_loop = any(isinstance(one, For) for one in self.usage.definitions[variable])
        return "const auto &" if is_vector and is_of_a_loop else f"const {self.spelled(type)} &"

    def _is_changed(self, variable: Variable) -> bool:
        users = (self.usage.parent[use] for use in self.usage.loads[variable])
        if variable.is_mutated or any(is_intrinsic(one, "update") for one in users):
            return True
        return any(isinstance(one, Assign) for one in self.usage.definitions[variable])

    def _takes_any_size(self, use: Load) -> bool:
        user = self.usage.parent[use]
        if not isinstance(user, Intrinsic):
            return isinstance(user, For)
        name = list(user.operation.parameters)[user.operands.index(use)]
        holes = (hole for hole in user.operation.template.holes if hole.name == name)
        is_only_accessed = all(hole.after in (".", "[") for hole in holes)
        return is_only_accessed or name in user.operation.mutates.split()

    # Variables

    def declaration(self, node: Assign) -> str:
        return self.maybe_unused(node.targets) + self._declaration(node.targets, node.value)

    def _declaration(self, variables: list[Variable], value: Expr | None) -> str:
        variable, type = variables[0], self.spelled(variables[0].type)
        if variables[1:] and value:
            code = self.expression(value)
            names = ", ".join(self.declare(one, code.is_dependent) for one in variables)
            return f"auto [{names}] = {code.text}"
        is_empty = is_intrinsic(value, "empty") and variable.type == present(variable.type)
        is_default = is_empty or is_intrinsic(value, "null")
        if value is None or (is_default and not type.endswith("*")):
            return f"{type} {self.declare(variable)}"
        if isinstance(value, Intrinsic) and self.is_constructor(value, type):
            if value.operation.code.endswith("()"):
                return f"{type} {self.declare(variable)}"
            arguments = replace(value.operation, code=value.operation.code.removeprefix(type))
            text = self.filled(arguments.template, value).text
            return f"{type} {self.declare(variable)}{text}"
        code = self.expression(value)
        is_loose = isinstance(variable.type, Tuple) and bool(variable.type.spelling)
        if is_loose or type == "auto" or _shows_type(value, variable.type):
            return f"auto {self.declare(variable, code.is_dependent)} = {code.text}"
        return f"{type} {self.declare(variable)} = {code.text}"

    def is_constructor(self, value: Intrinsic, type: str) -> bool:
        """Whether `Type name(...)` will do, and cannot be taken for a function."""
        operation = value.operation
        is_vexing = bool(value.operands) and all(map(_starts_with_a_type, value.operands))
        is_vexing |= bool(_TYPE_FIRST.match(operation.code.removeprefix(f"{type}(")))
        is_call = operation.code.startswith(f"{type}(") and operation.template.is_call
        return is_call and not is_vexing

    # Lambdas

    def closure(self, function: Function) -> str:
        if callee := self._forwarded_to(function):
            return self.symbols.callee(callee)
        with self.locals.scope():
            parameters = ", ".join(map(self._parameter, function.parameters))
            lines = self.block(without_last_return(function))
        result = function.result.type
        values = [one.value for one in _own_statements(function.body) if isinstance(one, Return)]
        is_deduced = result is NONE or all(_is_deduced(one, result) for one in values)
        arrow = "" if is_deduced else f" -> {self.result_type(function)}"
        capture = "&" if self._captures(function) else ""
        return "\n".join([f"[{capture}]({parameters}){arrow} {{", *lines, "}"])

    def _forwarded_to(self, function: Function) -> Function | None:
        match function.body:
            case [Return(value=Call(closure=None, function=callee) as call)]:
                given = [variable_of(one) for one in call.operands]
                is_plain = not (callee.is_template or self.needs.passed_to(callee))
                is_alike = spell(callee.result.type) == spell(function.result.type)
                return callee if given == function.parameters and is_plain and is_alike else None
        return None

    def _captures(self, function: Function) -> bool:
        nodes, own, used = list(walk(*function.body)), set(function.parameters), set[Variable]()
        for node in nodes:
            if isinstance(node, For) or node in self.function.declaring:
                own.update(targets_of(node))
            elif isinstance(node, Load | Assign):
                used.update([node.variable] if isinstance(node, Load) else node.targets)
        names = (one.operation.template.names for one in nodes if isinstance(one, Intrinsic))
        uses_adaptor = any("adaptor" in one for one in names)
        return bool(used - own or self.needs.of(*function.body) or uses_adaptor)


def without_last_return(function: Function) -> list[Statement]:
    match function.body:
        case [*rest, Return(value=value)] if value.type is NONE:
            return rest
    return function.body


def _printed(*nodes: Node) -> Iterator[Node]:
    """Less what an `assert` hides from a release build."""
    for node in nodes:
        yield node
        if not isinstance(node, Intrinsic):
            yield from _printed(*children(node))
        elif node.operation.name != "assert":
            yield from _printed(*(node.arguments[x.name] for x in node.operation.template.holes))


def _own_statements(statements: list[Statement]) -> Iterator[Node]:
    for node in statements:
        yield node
        yield from _own_statements([one for one in children(node) if isinstance(one, Statement)])


def _is_deduced(value: Expr, wanted: Type) -> bool:
    return is_exact(value, wanted) and not is_intrinsic(value, "null", "braces", "empty")


def _shows_type(value: Expr, type: Type) -> bool:
    """LLVM's style has `auto` where the initializer names the type."""
    if not isinstance(value, Intrinsic) or isinstance(present(type), List):
        return False
    if not is_exact(value, type):
        return False
    name = re.escape(spell(type))
    return bool(re.fullmatch(rf"([\w.]*<{name}>|{name}::\w+)\([^.]*\)", value.operation.code))


def _starts_with_a_type(value: Expr) -> bool:
    if not isinstance(value, Intrinsic):
        return False
    first = value.operation.template.parts[0]
    if isinstance(first, Hole):
        return _starts_with_a_type(value.arguments[first.name])
    return bool(_TYPE_FIRST.match(value.operation.code))
