"""Runs the examples in the README and the docs.

A block whose first line is a comment with a file name is that file. Other Python blocks run, in
order, as one script for each page. In a console block, `...` stands for any output.
"""

import ast
import doctest
import os
import re
import sys

import pytest

import shapetools
from shapetools.patterns import CANONICALIZATIONS
from support.helpers import ROOT, SHAPETOOLS, run

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def blocks_of(page):
    return re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text(), re.M | re.S)


def write_or_compare(name, text, folder):
    if name.startswith(("examples/", "pdl/")):
        assert (ROOT / name).read_text() == text.partition("\n")[2]
    else:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page(page, tmp_path):
    for name in ("ci", "examples", "pdl"):
        (tmp_path / name).symlink_to(ROOT / name)
    path = f"{SHAPETOOLS.parent}{os.pathsep}{os.environ['PATH']}"
    here = {"cwd": tmp_path, "env": {**os.environ, "PATH": path}}
    script = ""
    for language, text in blocks_of(page):
        if named := re.match(r"(?:#|//) (\S+\.(?:py|mlir|pdll|c))\n", text):
            write_or_compare(named[1], text, tmp_path)
        elif language == "python":
            script += text
        elif language == "console":
            for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
                result = run("bash", "-o", "pipefail", "-c", f"({command}) 2>&1", **here)
                output = result.stdout.rstrip() + "\n" if result.stdout else ""
                assert doctest.OutputChecker().check_output(expected, output, doctest.ELLIPSIS), (
                    output
                )
                assert result.returncode == 0
        else:
            # The test below runs `sh`, and tests/hints uses the type checker's settings.
            assert language in ("sh", "pyi", "toml")
    result = run(sys.executable, "-c", script, **here)
    assert result.returncode == 0, result.stderr


# Those that a page gets wrong on purpose, and those on ops that have no meaning.
NOT_CALLED_CORRECT = {"keeps_flags", "halve", "forgets_the_type", "wordy", "cancel", "lower_square"}
NOT_CALLED_CORRECT |= {"drop_barrier"}
CHECKED_ON_ITS_PAGE = {"relu_of_relu"}
RESHAPE = """func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
  %s = shape.shape_of %x : tensor<?xf32> -> tensor<1xindex>
  %y = tensor.reshape %x(%s) : (tensor<?xf32>, tensor<1xindex>) -> tensor<?xf32>
  return %y : tensor<?xf32> }"""
SLICE = """func.func @f(%n: index, %x: f32) -> tensor<2x?xf32> {
  %e = tensor.empty(%n) : tensor<4x?xf32>
  %s = tensor.extract_slice %e[1, 0] [2, %n] [1, 1] : tensor<4x?xf32> to tensor<2x?xf32>
  %r = linalg.fill ins(%x : f32) outs(%s : tensor<2x?xf32>) -> tensor<2x?xf32>
  return %r : tensor<2x?xf32> }"""
DIVISION = """func.func @f() -> vector<2xi8> {
  %a = arith.constant dense<[-7, 9]> : vector<2xi8>
  %b = arith.constant dense<2> : vector<2xi8>
  %r = arith.divui %a, %b : vector<2xi8>
  return %r : vector<2xi8> }"""
LOOP = """func.func @f(%x: index) -> index {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c2 to %c3 step %c2 iter_args(%a = %x) -> index {
    %b = arith.addi %a, %i : index
    scf.yield %b : index }
  return %r : index }"""
TYPES = ["i1", "i2", "i32", "i128", "index", "vector<2xi8>", "tensor<4xi32>", "tensor<?xi32>"]


def arithmetic(op, right, types):
    """A function for each type, of `op` on its argument and on that or a constant."""
    for type in types:
        number = f"dense<{right}>" if "<" in type else right
        other = "%x" if right is None else "%c"
        definition = "" if right is None else f"%c = arith.constant {number} : {type}"
        yield f"""func.func @f(%x: {type}) -> {type} {{ {definition}
          %r = {op} %x, {other} : {type}
          return %r : {type} }}"""


EXAMPLES = {
    "double": list(arithmetic("arith.addi", None, TYPES)),
    "add_to_itself": list(arithmetic("arith.muli", 2, TYPES[2:-1])),
    "subtract_zero": list(arithmetic("arith.subi", 0, TYPES[:-1])),
    "multiply_by_shifting": list(arithmetic("arith.muli", 8, TYPES[2:-1])),
    "shape_of_reshape": [ROOT / "examples" / "reshape.mlir"],
    "shape_of_from_reshape": [ROOT / "examples" / "reshape.mlir"],
    "drop_needless_reshape": [RESHAPE],
    "slice_of_empty": [SLICE],
    "fold_division": [DIVISION],
    "inline_only_iteration": [LOOP],
}


def rules_of_the_docs():
    """Each with the imports of its page so far."""
    for page in PAGES:
        imports = []
        for tree in (ast.parse(text) for kind, text in blocks_of(page) if kind == "python"):
            imports += [
                one
                for one in tree.body
                if isinstance(one, ast.ImportFrom) and one.module.startswith(("mlir", "shapetools"))
            ]
            for one in tree.body:
                decorators = map(ast.unparse, getattr(one, "decorator_list", ()))
                is_rule = any(text.startswith(("pattern(", "fold(")) for text in decorators)
                if is_rule and one.name not in NOT_CALLED_CORRECT | CHECKED_ON_ITS_PAGE:
                    source = ast.unparse(ast.Module([*imports, one], []))
                    yield pytest.param(one.name, source, id=one.name)


@pytest.mark.parametrize(("name", "source"), list(rules_of_the_docs()))
def test_check_finds_nothing_in_a_rule_of_the_docs(name, source, tmp_path):
    (tmp_path / f"{name}.py").write_text(source)
    result = shapetools.check_rewrites(
        EXAMPLES[name], load=tmp_path / f"{name}.py", programs=60, jobs=1
    )
    assert not result.findings and result.coverage[name].executed, result


def test_the_first_command_simplifies_the_model():
    first, second = (line.split("#")[0].split() for line in blocks_of(PAGES[0])[0][1].splitlines())
    result = run(*first, cwd=ROOT)
    assert 0 < result.stdout.count("shape.") < (ROOT / first[2]).read_text().count("shape.")
    assert second == ["ci/test"]


def test_every_rule_is_in_the_table_as_its_docstring_has_it():
    rows = re.findall(r"^\| `(\w+)` \| `(.*?)` \|", (DOCS / "shape-library.md").read_text(), re.M)
    pdll = (ROOT / "pdl" / "shape_rules.pdll").read_text()
    comments = {name: text for text, name in re.findall(r"// (.*)\nPattern (\w+)", pdll)}
    described = [(rule.name, rule.__doc__ or comments[rule.name]) for rule in CANONICALIZATIONS]
    assert rows == [(name, " ".join(text.split())) for name, text in described]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
