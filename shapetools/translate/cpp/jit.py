"""The JIT's printer, which adds run-time checks: where Python would raise, C++ falls back on it."""

from shapetools.translate.cpp.expressions import Code
from shapetools.translate.cpp.statements import Printer
from shapetools.translate.templates import parse
from shapetools.translate.traversal import callees_of, reached
from shapetools.translate.tree import For, Intrinsic, While


class JitPrinter(Printer):
    """What it adds is defined in jit/stub.inc and bridge/helpers/checks.inc."""

    def intrinsic(self, node: Intrinsic) -> Code:
        operation = node.operation
        code = operation.checked or operation.code
        code = f"({operation.check}, {code})" if operation.check else code
        return self.filled(parse(code, tuple(operation.parameters)), node)

    def is_constructor(self, value: Intrinsic, type: str) -> bool:
        is_checked = value.operation.check or value.operation.checked
        return not is_checked and super().is_constructor(value, type)

    def loop(self, head: str, node: For | While) -> str:
        if isinstance(node, For):
            return super().loop(head, node)
        return "\n".join([f"{head} {{", "keepGoing();", *self.block(node.body), "}"])

    def body(self) -> list[str]:
        is_recursive = self.function in reached(callees_of(self.function))
        return [*(["Depth depth;"] if is_recursive else []), *super().body()]
