"""The text of docs/helpers-api.md, from the rows of the helpers."""

import ast
import copy
import textwrap

from shapetools.helpers.rows import TOPICS, tree_of
from support.api_reference import ROOT, anchor_of, laid_out

PAGE = ROOT / "docs" / "helpers-api.md"
INTRODUCTION = """# Reference of the helpers

<!-- ci/generate-docs writes this page from shapetools/helpers/. Edit the rows. -->

Each name is in `shapetools.helpers`; see [the manual](helpers.md) for the conventions. The comment
above a function is the C++ that it calls and translates to. A name that is listed several times
has overloads."""


def cpp_of(function):
    rows = (one for one in function.decorator_list if isinstance(one, ast.Call))
    return next((one.args[0].value for one in rows), None)


def stub_of(node):
    if isinstance(node, ast.ClassDef):
        head = ast.unparse(node).partition("\n")[0]
        members = "\n".join(filter(None, map(stub_of, node.body)))
        return f"{head}\n{textwrap.indent(members, '    ')}"
    if isinstance(node, ast.FunctionDef) and (code := cpp_of(node)):
        stub = copy.deepcopy(node)
        stub.decorator_list = [x for x in node.decorator_list if ast.unparse(x) == "staticmethod"]
        stub.body = node.body[:1] if ast.get_docstring(node) else [ast.Expr(ast.Constant(...))]
        is_shown = node.name != "__repr__"
        comment = textwrap.fill(code, 92, initial_indent="# ", subsequent_indent="#     ")
        return f"{comment}\n{ast.unparse(stub)}" if is_shown else ""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return f'"""{node.value.value}"""'
    is_member = isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
    return ast.unparse(node) if is_member or isinstance(node, ast.AnnAssign) else ""


def updated_page():
    index, sections = [], []
    for topic in [*TOPICS, "hints"]:
        tree, heading = tree_of(topic), topic.capitalize()
        stubs = "\n".join(filter(None, map(stub_of, tree.body[1:])))
        index.append(f"[{heading}](#{anchor_of(heading)})")
        sections += [f"## {heading}", ast.get_docstring(tree), f"```pyi\n{stubs}\n```"]
    return laid_out("\n\n".join([INTRODUCTION, ",\n".join(index), *sections]) + "\n")


if __name__ == "__main__":
    PAGE.write_text(updated_page())
