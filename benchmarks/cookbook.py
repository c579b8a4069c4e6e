"""Measures examples/cookbook against upstream: the length of each rule, and upstream's tests.

Lines are counted without blanks, comments and docstrings. On all three sides they include the
functions and constants of the same file that the rule uses, directly or not.

A test case is a part of a lit file between two `// -----`. Those that mention the rule's op are
canonicalized with and without the rule. A CHECK line counts against the rule only if it holds
without it, so the tests may be of another release than the installed MLIR.
"""

import argparse
import ast
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mlir import ir
from tables import print_row

from shapetools import ParseError, PatternSet, apply_patterns, parse
from shapetools.check.examples import chunks_of
from shapetools.passes.loader import load_python
from shapetools.rewrite.rules import Rule
from shapetools.system.clang_format import formatted
from shapetools.system.installation import own_installation
from shapetools.toolchain import find_tool
from shapetools.translate.ods import Catalog
from shapetools.translate.rules import translate
from shapetools.translate.sources import Untranslatable

COOKBOOK = Path(__file__).parents[1] / "examples" / "cookbook"
MOST_GROWTH = 1.25
# For each file of rules: upstream's source under lib/Dialect, and its tests under test/Dialect.
UPSTREAM = {
    "tensor": ("Tensor/IR/TensorOps.cpp", "Tensor/canonicalize.mlir"),
    "linalg": ("Linalg/IR/LinalgOps.cpp", "Linalg/canonicalize.mlir"),
    "vector": ("Vector/IR/VectorOps.cpp", "Vector/canonicalize.mlir"),
    "memref": ("MemRef/IR/MemRefOps.cpp", "MemRef/canonicalize.mlir"),
    "scf": ("SCF/IR/SCF.cpp", "SCF/canonicalize.mlir"),
    "affine": ("Affine/IR/AffineOps.cpp", "Affine/canonicalize.mlir"),
    "arith": ("Arith/IR/ArithOps.cpp", "Arith/canonicalize.mlir"),
    "math": ("Math/IR/MathOps.cpp", "Math/canonicalize_ipowi.mlir"),
    "tosa": ("Tosa/IR/TosaCanonicalizations.cpp", "Tosa/canonicalize.mlir"),
    "gpu": ("GPU/IR/GPUDialect.cpp", "GPU/canonicalize.mlir"),
}
# A pattern's counterpart is the struct that it replaces.
FOLDERS = {
    "fold_select": "SelectOp::fold",
    "fold_sitofp": "SIToFPOp::fold",
    "fold_ipowi": "IPowIOp::fold",
}
# What MLIR 22 spells in another way than 21.
EDITS = {
    r'nan_mode = "(\w+)"': r"nan_mode = \1",
    r"vector.splat (\S+) ?: (vector<(?:\S*x)?(\w+)>)": r"vector.broadcast \1 : \3 to \2",
}


def reached(name: str, definitions: dict[str, str]) -> set[str]:
    """`name`, and the definitions that it mentions other than as a member, directly or not."""
    found, waiting = {name}, [name]
    while waiting:
        words = re.findall(r"(?<![\w.:])(?<!->)\w+", definitions[waiting.pop()])
        new = definitions.keys() & set(words) - found
        found |= new
        waiting += new
    return found


def python_lines(path: Path, name: str) -> int:
    text = path.read_text()
    lines, definitions = text.splitlines(), {}
    for node in ast.parse(text).body:
        if isinstance(node, ast.Assign):
            definitions[ast.unparse(node.targets[0])] = ast.get_source_segment(text, node) or ""
        elif isinstance(node, ast.FunctionDef):
            first = min(one.lineno for one in [node, *node.decorator_list])
            code = "\n".join(lines[first - 1 : node.end_lineno])
            definitions[node.name] = re.sub(r'(?s)""".*?"""|#[^\n]*', "", code)
    return sum(lines_of(definitions[one]) for one in reached(name, definitions))


def lines_of(code: str) -> int:
    return sum(1 for line in map(str.strip, code.splitlines()) if line and line[:2] != "//")


def upstream_lines(path: Path, name: str) -> int:
    """Relies on clang-format, which ends a definition with a brace in the first column."""
    text = re.sub(r"//.*", "", path.read_text())
    template = r"^(?:template <[^>]*>\s)?"
    function = r"\([^;{]*\{(?:[^\n]*\}$|.*?^\})"
    shapes = (
        rf"{template}(?:struct|class) (\w+)[^;{{]*\{{.*?^\}};",
        rf"{template}static [^(;{{=]*?(\w+){function}",
        rf"^OpFoldResult (?:\w+::)*(\w+::fold){function}",
    )
    definitions = {
        found[1]: found[0] for shape in shapes for found in re.finditer(shape, text, re.S | re.M)
    }
    if name not in definitions:
        sys.exit(f"{path} does not define {name}")
    return sum(lines_of(definitions[one]) for one in reached(name, definitions))


def translated_lines(rule: Rule, catalog: Catalog) -> int | None:
    try:
        (translated,) = translate([rule], catalog).rules
    except Untranslatable as error:
        print(error, file=sys.stderr)
        return None
    pieces = [*(helper.code for helper in translated.helpers), translated.code]
    return lines_of(formatted("\n\n".join(pieces)))


def canonicalized(case: str, rules: PatternSet, context: ir.Context) -> tuple[str, bool]:
    """The output, and whether one of the rules has applied."""
    module = parse(case, context=context)
    statistics = apply_patterns(module, rules, canonicalize=True)
    return str(module), any(statistics[name].applied for name in rules.names)


def failing_lines(case: str, output: str) -> set[int]:
    with tempfile.NamedTemporaryFile("w") as checks:
        checks.write(case)
        checks.flush()
        command = [find_tool("FileCheck"), checks.name, "--dump-input=never"]
        done = subprocess.run(command, input=output, text=True, capture_output=True, check=False)
    return {int(line) for line in re.findall(r":(\d+):\d+: error:", done.stderr)}


class Outcome(NamedTuple):
    has_applied: bool
    problem: str = ""
    is_failure: bool = False


def outcomes(path: Path, rule: Rule) -> Iterator[Outcome]:
    context = ir.Context()
    context.allow_unregistered_dialects = True
    text = path.read_text()
    for old, new in EDITS.items():
        text = re.sub(old, new, text)
    for case in chunks_of(text):
        if not any(re.search(rf"{root}\b", case) for root in rule.roots):
            continue
        place = f"{path}:{len(case) - len(case.lstrip(chr(10))) + 1}"
        try:
            stock, _ = canonicalized(case, PatternSet(), context)
        except ParseError:
            yield Outcome(False, f"{place}: skipped, as this MLIR cannot read the case")
            continue
        output, has_applied = canonicalized(case, PatternSet(rule), context)
        if output == stock and not has_applied:
            continue
        failing, expected = failing_lines(case, output), failing_lines(case, stock)
        if broken := sorted(failing - expected):
            yield Outcome(has_applied, f"{path}: FAILS at lines {broken}", is_failure=True)
        elif failing:
            same = "the same" if output == stock else "another"
            yield Outcome(has_applied, f"{place}: stock fails too, with {same} output")
        else:
            yield Outcome(has_applied)


def main(folder: Path) -> int:
    mlir = folder / "mlir" if (folder / "mlir" / "lib").is_dir() else folder
    if not (mlir / "lib" / "Dialect").is_dir() or not (mlir / "test" / "Dialect").is_dir():
        sys.exit(f"{folder} is neither llvm-project nor its folder mlir")
    catalog, notes, misses = Catalog(own_installation()), [], []
    print_row("rule", "upstream", "its lines", "Python", "C++", "ratio", "cases fired", "failed")
    print("|---" * 8 + "|")
    for dialect, (source, tests) in UPSTREAM.items():
        path = COOKBOOK / f"{dialect}_rules.py"
        for rule in (one for one in vars(load_python(str(path))).values() if isinstance(one, Rule)):
            name = FOLDERS.get(rule.name) or rule.replaces[0].partition("<")[0]
            theirs = upstream_lines(mlir / "lib" / "Dialect" / source, name)
            python, cpp = python_lines(path, rule.name), translated_lines(rule, catalog)
            results = list(outcomes(mlir / "test" / "Dialect" / tests, rule))
            fired = sum(one.has_applied for one in results)
            failed = sum(one.is_failure for one in results)
            sizes = (cpp, f"{cpp / theirs:.2f}") if cpp else ("refused", "")
            print_row(*map(str, (rule.name, name, theirs, python, *sizes, fired, failed)))
            notes += [f"{rule.name}: {one.problem}" for one in results if one.problem]
            if python >= theirs or not cpp or cpp > MOST_GROWTH * theirs or failed or not fired:
                misses.append(rule.name)
    print("", *notes, f"short of a target: {', '.join(misses) or 'none'}", sep="\n")
    return 1 if misses else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="llvm-project, or its folder mlir")
    sys.exit(main(parser.parse_args().folder))
