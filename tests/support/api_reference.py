"""The text of docs/api.md, read from the source, so that annotations appear as they are written."""

import ast
import copy
import functools
import importlib
import importlib.util
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "api.md"
PACKAGES = ["shapetools", "shapetools.patterns", "shapetools.pdl"]
# A name is listed under the longest prefix of its module's path.
TOPICS = {
    "Patterns and folders": "rewrite",
    "Queries and constants": "rewrite.queries rewrite.constants rewrite.shape_types",
    "Upstream's helpers": "helpers",
    "Applying patterns": "passes.apply_patterns rewrite.monitor rewrite.statistics",
    "Prefilters and guards": "upstream",
    "Dialect conversion": "conversion",
    "PDL and PDLL": "rewrite.pdl",
    "Parsing and diagnostics": "ir",
    "Passes and plug-ins": "passes",
    "Your own dialect": "dialects",
    "Symbolic shapes": "analysis",
    "Checking and testing": "check prove semantics lit_config",
    "Compiling and running": "runtime",
    "Errors": "errors",
    "The shape library": "patterns",
    "The library of natives": "pdl",
}
INTRODUCTION = """# API reference

<!-- ci/generate-docs writes this page from the source. Edit the docstrings. -->

Import each name from `shapetools`, unless its entry says otherwise. Parameters after a `*` are
keyword-only. `ir` is `mlir.ir`. The other names in signatures are explained under
[Supporting types](#supporting-types).
"""
# Users are given instances of these classes, so the constructors are left out.
NOT_CONSTRUCTED = {
    "Adaptor", "Constants", "ConversionRewriter", "Guard", "Prefilter", "Program", "Rewriter",
    "ShapeInference", "Shapes",
}  # fmt: skip
# All members of these classes are internal.
OPAQUE = {"Callback", "Native", "Rule"}
SHOWN_DECORATORS = re.compile(r"overload|property|classmethod|staticmethod|contextmanager|native_")
SHOWN_SPECIAL_METHODS = re.compile(
    r"__(init|call|iter|len|contains|getitem|enter|exit|invert|or|and|add|sub|mul|floordiv|mod)__"
)


class Definition(NamedTuple):
    module: str
    name: str
    nodes: list[ast.stmt]
    """One statement, or a function's overloads and then its implementation."""
    docstring: str | None


HELPERS = Definition(
    "shapetools.helpers",
    "helpers",
    ast.parse("from shapetools import helpers").body,
    "A module of [upstream's helpers](helpers.md), with [its own reference](helpers-api.md).",
)


@functools.cache
def tree_of(module):
    return ast.parse(Path(importlib.util.find_spec(module).origin).read_text())


def definitions_in(module, statements):
    """The functions, classes and variables that the statements define, with `self.x` as `x`."""
    found = {}
    for node, following in zip(statements, [*statements[1:], None], strict=True):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            earlier = found[node.name].nodes if node.name in found else []
            docstring = ast.get_docstring(node)
            found[node.name] = Definition(module, node.name, [*earlier, node], docstring)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            # A string after an assignment documents the variable.
            docstring = following and ast.get_docstring(ast.Module([following], []))
            for one in target.elts if isinstance(target, ast.Tuple) else [target]:
                name = ast.unparse(one).removeprefix("self.")
                found.setdefault(name, Definition(module, name, [node], docstring))
    return found


@functools.cache
def resolve(module, name):
    """Follows imports to the definition of a name. None if it is not defined in shapetools."""
    if definition := definitions_in(module, tree_of(module).body).get(name):
        return definition
    for node in ast.walk(tree_of(module)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("shapetools"):
            for alias in node.names:
                if name == (alias.asname or alias.name):
                    return resolve(node.module, alias.name)
    return None


def public_definitions():
    for package in PACKAGES:
        for name in importlib.import_module(package).__all__:
            yield package, HELPERS if name == "helpers" else resolve(package, name)


def members_of(definition):
    """The public attributes and methods of a class, with those of its private bases."""
    module, node, members = definition.module, definition.nodes[-1], {}
    if definition.name in OPAQUE:
        return {}
    for base in map(ast.unparse, node.bases):
        if base.startswith("_"):
            members |= members_of(resolve(module, base))
    for block in [node, *(one for one in node.body if isinstance(one, ast.If))]:
        members |= definitions_in(module, block.body)
    if constructor := members.get("__init__"):
        body = constructor.nodes[-1].body
        for name, attribute in definitions_in(module, body).items():
            if re.search(rf"\bself\.{re.escape(name)}\b", ast.unparse(attribute.nodes[0])):
                members.setdefault(name, attribute)
        if definition.name in NOT_CONSTRUCTED:
            del members["__init__"]
    return {
        name: member
        for name, member in members.items()
        if SHOWN_SPECIAL_METHODS.fullmatch(name) or (name.isidentifier() and name[0] != "_")
    }


def stub_of(definition):
    """The definition without its body, as in a .pyi file."""
    overloads = [node for node in definition.nodes if "overload" in decorators_of(node)]
    stubs = []
    for node in map(copy.deepcopy, overloads or definition.nodes[:1]):
        unquote_annotations(node)
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            node.body = [ast.Expr(ast.Constant(...))]
            node.decorator_list = [
                one for one in node.decorator_list if SHOWN_DECORATORS.match(ast.unparse(one))
            ]
            if isinstance(node, ast.ClassDef):
                node.bases = [base for base in node.bases if ast.unparse(base)[0] != "_"]
            stubs.append(ast.unparse(node))
        elif isinstance(node, ast.AnnAssign):
            if isinstance(node.target, ast.Attribute):
                node.value = None
            stubs.append(ast.unparse(node).removeprefix("self."))
        elif isinstance(node, ast.ImportFrom):
            stubs.append(ast.unparse(node))
        elif ast.unparse(node).startswith("self."):
            stubs.append(definition.name)
        elif isinstance(node.value, ast.Call) and ast.unparse(node.value.func) != "TypeVar":
            stubs.append(f"{definition.name}: {ast.unparse(node.value.func)}")
        else:
            stubs.append(ast.unparse(node))
    return "\n".join(stubs)


class Unquote(ast.NodeTransformer):
    def visit_Subscript(self, node):
        return node if ast.unparse(node.value) == "Literal" else self.generic_visit(node)

    def visit_Constant(self, node):
        return ast.parse(node.value, mode="eval").body if isinstance(node.value, str) else node


def unquote_annotations(statement):
    """Quotes around a forward reference mean nothing to the reader."""
    if isinstance(statement, ast.AnnAssign) and ast.unparse(statement.annotation) == "TypeAlias":
        statement.value = Unquote().visit(statement.value)
    for node in ast.walk(statement):
        for field in ("annotation", "returns"):
            if annotation := getattr(node, field, None):
                setattr(node, field, Unquote().visit(annotation))


def decorators_of(node):
    return [ast.unparse(one) for one in getattr(node, "decorator_list", ())]


def prose_of(docstring):
    """Turns the `Args:` and `Raises:` sections of a docstring into Markdown lists."""
    text = re.sub(r"^(Args|Raises|Returns|Attributes):\n", r"\1:\n\n", docstring, flags=re.M)
    text = re.sub(r"^    (\*{0,2}\w+(?:, \w+)*): ", r"- `\1`: ", text, flags=re.M)
    return re.sub(r"^ {8}(?=\S)", "  ", text, flags=re.M)


def entry_of(definition):
    """A code block and prose. A class has one more of each for every documented member."""
    stub, documented = stub_of(definition), []
    if isinstance(definition.nodes[-1], ast.ClassDef):
        members = members_of(definition).values()
        documented = [member for member in members if member.docstring]
        if others := "\n".join(stub_of(member) for member in members if not member.docstring):
            stub = stub.removesuffix("    ...") + textwrap.indent(others, "    ")
    parts = [f"```pyi\n{stub}\n```", prose_of(definition.docstring or "")]
    for member in documented:
        parts += [f"#### `{definition.name}.{member.name}`", entry_of(member)]
    return "\n\n".join(filter(None, parts))


def supporting_types(public):
    """The aliases and classes that signatures mention, but that no `__all__` lists."""
    found, pending = [], list(public)
    while pending:
        definition = pending.pop()
        is_class = isinstance(definition.nodes[-1], ast.ClassDef)
        members = members_of(definition).values() if is_class else []
        for part in (definition, *members):
            for name in re.findall(r"(?<![\w.])[A-Z]\w+", stub_of(part)):
                used = resolve(part.module, name)
                is_helper = used and used.module.startswith(HELPERS.module)
                if used and not is_helper and used not in [*public, *found]:
                    found.append(used)
                    pending.append(used)
    return sorted(found, key=lambda definition: (definition.name, definition.module))


def topic_of(definition):
    path = definition.module.removeprefix("shapetools.") + "."
    prefixes = {prefix: topic for topic, text in TOPICS.items() for prefix in text.split()}
    matches = [prefix for prefix in prefixes if path.startswith(f"{prefix}.")]
    assert matches, f"add a topic for {definition.module}"
    return prefixes[max(matches, key=len)]


def anchor_of(heading):
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


def laid_out(page):
    """ruff lays out the code blocks."""
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", PAGE.name]
    return subprocess.check_output(command, input=page, text=True, cwd=ROOT)


def updated_page():
    public = list(public_definitions())
    index, sections = ["| topic | names |", "|---|---|"], []
    for topic in TOPICS:
        entries = [(package, one) for package, one in public if topic_of(one) == topic]
        names = ", ".join(f"`{definition.name}`" for _, definition in entries)
        index.append(f"| [{topic}](#{anchor_of(topic)}) | {names} |")
        sections.append(f"## {topic}")
        for package, definition in entries:
            name = definition.name if package == "shapetools" else f"{package}.{definition.name}"
            sections += [f"### `{name}`", entry_of(definition)]
    sections += ["## Supporting types", "Signatures mention these, but you need not import them."]
    for definition in supporting_types([definition for _, definition in public]):
        heading = f"### `{definition.name}`, in `{definition.module}`"
        sections += [heading, entry_of(definition)]
    return laid_out("\n\n".join([INTRODUCTION.rstrip(), "\n".join(index), *sections]) + "\n")


if __name__ == "__main__":
    PAGE.write_text(updated_page())
