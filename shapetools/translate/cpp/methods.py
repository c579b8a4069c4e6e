"""Prints a folder as the body of its op's own `fold`."""

import re

from shapetools.translate.cpp.expressions import THIS, Code
from shapetools.translate.cpp.statements import Printer
from shapetools.translate.cpp.text import comment
from shapetools.translate.traversal import callees_of
from shapetools.translate.tree import Expr, Function, Variable, variable_of

_LIKE_A_MEMBER = re.compile(r"[gs]et_.*|build|clone|create|dump|erase|fold|parse|print|verify|walk")


def may_be_method(function: Function) -> bool:
    """A member of the op would hide a helper of the same name."""
    names = (callee.name.lstrip("_") for callee in callees_of(function))
    is_plain = function.role == "folder" and not function.is_template
    return is_plain and not any(map(_LIKE_A_MEMBER.fullmatch, names))


class MethodPrinter(Printer):
    def expression(self, node: Expr) -> Code:
        return THIS if variable_of(node) is self.function.root else super().expression(node)

    def member_access(self, root: Variable) -> str:
        return ""

    def method(self) -> str:
        return "\n".join([*comment(self.function.source.docstring), *self.body()])
