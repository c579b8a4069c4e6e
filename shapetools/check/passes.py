"""Splits a pipeline into its passes, so that each is counted and blamed by itself."""

import re
from typing import NamedTuple

from mlir import ir

from shapetools.check.faults import Fault
from shapetools.errors import UsageError

_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|[(){},]|[^(){},'"]+|.""")


class Pass(NamedTuple):
    name: str
    options: str = ""
    anchors: tuple[str, ...] = ()
    """The ops below the module in which it is nested, the outermost first."""

    @property
    def pipeline(self) -> str:
        text = f"{self.name}{{{self.options}}}" if self.options else self.name
        for anchor in reversed(self.anchors):
            text = f"{anchor}({text})"
        return f"builtin.module({text})"

    @property
    def flag(self) -> str:
        """For a program like mlir-opt, which nests the pass of a plain flag by itself."""
        if self.anchors:
            return f"--pass-pipeline={self.pipeline}"
        return f"--{self.name}={self.options}" if self.options else f"--{self.name}"


class PassOutcome(NamedTuple):
    name: str
    module: ir.Module | None
    """None if the pass has failed, or its output cannot be read."""
    fault: Fault | None = None
    reason: str = ""
    """Why there is no module, if that is no fault."""


def passes_of(pipeline: str) -> list[Pass]:
    passes: list[Pass] = []
    anchors: list[str] = []
    item, braces, top_level_items = "", 0, 0
    for token in [*_TOKEN.findall(pipeline), ","]:
        braces += (token == "{") - (token == "}")
        if braces or token not in "(),":
            item += token
            continue
        name, _, options = item.strip().removesuffix("}").partition("{")
        item = ""
        top_level_items += bool(name) and not anchors
        if token == "(":
            anchors.append(name.strip())
        elif name:
            passes.append(Pass(name.strip(), options, tuple(anchors)))
        if token == ")":
            if not anchors:
                raise UsageError(f"the pipeline '{pipeline}' has one ')' too many")
            anchors.pop()
    if anchors or braces:
        raise UsageError(f"the pipeline '{pipeline}' has unbalanced parentheses or braces")
    if top_level_items == 1 and passes and passes[0].anchors[:1] in [("builtin.module",), ("any",)]:
        return [one._replace(anchors=one.anchors[1:]) for one in passes]
    return passes
