"""Prints lowered expressions."""

import abc
import re
from collections.abc import Mapping
from typing import NamedTuple

from shapetools.translate.analysis.needs import Needs
from shapetools.translate.cpp.names import Locals, Symbols
from shapetools.translate.cpp.text import camel_case, float_literal, integer_literal, string_literal
from shapetools.translate.spelling import is_pointer, spell
from shapetools.translate.templates import Hole, Precedence, Template
from shapetools.translate.translated import Helper
from shapetools.translate.tree import (
    Call,
    Conditional,
    Constant,
    Expr,
    Function,
    Intrinsic,
    Lambda,
    Load,
    Operation,
    Variable,
)
from shapetools.translate.types import BOOL, Int, Op, Type, present

_OF_OP_CLASSES = ("getLoc", "getContext")


class Code(NamedTuple):
    text: str
    precedence: Precedence = Precedence.ATOM
    is_dependent: bool = False
    """Its type depends on the parameter of the template."""
    prefix: str = ""
    """The `&` or the `*` that it starts with, if a postfix expression follows."""

    def within(self, needed: Precedence) -> str:
        return self.text if self.precedence >= needed else f"({self.text})"


THIS = Code("*this", Precedence.PREFIX, prefix="*")


class ExpressionPrinter(abc.ABC):
    locals: Locals

    def __init__(self, function: Function, symbols: Symbols, needs: Needs) -> None:
        self.function, self.symbols, self.needs = function, symbols, needs
        self.words: set[str] = set()
        """The identifiers of upstream and of support.inc that it has used."""
        self.constants: list[Helper] = []
        self.implicit: dict[str, str] = {}
        """What stands for `builder`, `loc` and their like."""
        self.dependent: set[Variable] = set()

    @abc.abstractmethod
    def closure(self, function: Function) -> str: ...

    def spelled(self, type: Type) -> str:
        name = spell(type)
        self.words.update(re.findall(r"\w+", name))
        return name

    def text(self, node: Expr) -> str:
        return self.expression(node).text

    def expression(self, node: Expr) -> Code:
        match node:
            case Constant():
                text = self._constant(node)
                is_union = "|" in node.name
                precedence = Precedence.PREFIX if text[0] == "-" else Precedence.ATOM
                return Code(text, Precedence.BITWISE if is_union else precedence)
            case Load(variable=variable):
                return Code(self.locals[variable], is_dependent=variable in self.dependent)
            case Intrinsic():
                return self.intrinsic(node)
            case Call():
                return self._call(node)
            case Lambda():
                return Code(self.closure(node.function))
        assert isinstance(node, Conditional), node
        sides = [self.expression(one) for one in (node.test, node.then, node.otherwise)]
        test, then, otherwise = sides
        text = f"{test.within(Precedence.OR)} ? {then.within(Precedence.OR)} : {otherwise.text}"
        return Code(text, Precedence.CHOICE, any(one.is_dependent for one in sides))

    def _constant(self, node: Constant) -> str:
        value = node.value
        if "::" in node.name:
            return node.name
        if node.name:
            symbol = self.symbols.of_constant(node.name, value)
            code = f"static constexpr int64_t {symbol} = {integer_literal(value)};"
            self.constants.append(Helper(symbol, code))
            return symbol
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, int):
            self.spelled(Int(value, value))
            return integer_literal(value)
        return float_literal(value) if isinstance(value, float) else string_literal(value)

    def _call(self, node: Call) -> Code:
        given = list(map(self.expression, node.operands))
        arguments = [one.text for one in given]
        if node.closure:
            callee = self.expression(node.closure).within(Precedence.ATOM)
        else:
            callee, passed = self.symbols.callee(node.function), self.needs.passed_to(node.function)
            arguments[:0] = (self.implicit.get(need, need) for need in passed)
        is_dependent = any(one.is_dependent for one in given)
        return Code(f"{callee}({', '.join(arguments)})", is_dependent=is_dependent)

    def intrinsic(self, node: Intrinsic) -> Code:
        return self.filled(node.operation.template, node)

    def filled(self, template: Template, node: Intrinsic) -> Code:
        operands = node.arguments
        codes = {hole.name: self.expression(operands[hole.name]) for hole in template.holes}
        self.words |= template.words
        if len(template.parts) == 1 and codes:
            return next(iter(codes.values()))
        is_dependent = any(one.is_dependent for one in codes.values())
        is_dependent |= self.function.is_template and bool(template.words & {"OpTy", "adaptor"})
        parts, pieces = list(template.parts), list[str]()
        for at, part in enumerate(parts):
            if isinstance(part, Hole):
                pieces.append(_label(node.operation, part, operands))
                pieces.append(_argument(parts, at, pieces, codes[part.name], operands[part.name]))
            elif parts[at - 1 : at] in (["."], ["->"]):
                is_member_template = is_dependent and parts[at + 1 : at + 2] == ["<"]
                is_member_template &= parts[at - 2] not in ("builder", "rewriter")
                pieces.append(f"template {part}" if is_member_template else part)
            else:
                pieces.append(self.implicit.get(part, part) if part in template.names else part)
        prefix = pieces[0] if template.precedence is Precedence.PREFIX else ""
        is_cancelled = template.precedence is Precedence.PREFIX and not prefix
        precedence = Precedence.ATOM if is_cancelled else template.precedence
        is_simple = prefix == "&" or (prefix == "*" and len(parts) == 2)
        return Code("".join(pieces), precedence, is_dependent, prefix if is_simple else "")


def _argument(
    parts: list[str | Hole], at: int, pieces: list[str], code: Code, operand: Expr
) -> str:
    """`(&x)->f` is `x.f`, `(*x).f` is `x->f`, and `*&x` is `x`. It mends the tokens beside it."""
    hole = parts[at]
    assert isinstance(hole, Hole)
    is_of_class = hole.after == "->" and parts[at + 2] in _OF_OP_CLASSES
    if code is THIS and (hole.after == "." or is_of_class):
        parts[at + 1] = ""
        return ""
    if (code.prefix, hole.after) in (("&", "->"), ("*", ".")):
        parts[at + 1] = "." if code.prefix == "&" else "->"
        return code.text[1:]
    if code.prefix == "&" and hole.before == "*" and hole.precedence is not Precedence.ATOM:
        pieces[-2] = ""
        return code.text[1:]
    if is_of_class and is_op_class(operand.type):
        parts[at + 1] = "."
    return code.text if code.precedence == hole.chain else code.within(hole.precedence)


def is_op_class(type: Type) -> bool:
    return isinstance(present(type), Op) and not is_pointer(type)


def _label(operation: Operation, hole: Hole, operands: Mapping[str, Expr]) -> str:
    """LLVM's style names the parameter of a bare `true` or `false`."""
    operand = operands[hole.name]
    is_flag = isinstance(operand, Constant) and operand.type is BOOL
    if not (is_flag and hole.before == " " and hole.after in (",", ")")) or not operation.name:
        return ""
    if len(hole.name) < 3 or hole.name == "value":
        return ""
    return f"/*{hole.name if operation.name == 'create' else camel_case(hole.name)}=*/"
