"""The rules of examples/cookbook do in C++ what they do in Python: in mlir-opt, and in the JIT."""

import pytest

from shapetools import PatternSet, apply_patterns, parse
from shapetools.check.examples import chunks_of
from shapetools.passes.loader import load_all
from support.helpers import ROOT, SHAPETOOLS, run
from support.shipping import in_stock_opt

COOKBOOK = ROOT / "examples" / "cookbook"
FILES = sorted(COOKBOOK.glob("*_rules.py"))
RULES_IN = {path: load_all([str(path)], [], lambda: 0).patterns for path in FILES}
RULES = PatternSet(RULES_IN.values())
each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)


def examples_of(path):
    return chunks_of(path.with_suffix(".mlir").read_text())


def rewritten(text, **options):
    """The output, and the rules that have applied."""
    module = parse(text)
    statistics = apply_patterns(module, RULES, fold=False, **options)
    return str(module), {name for name in RULES.names if statistics[name].applied}


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cookbook")
    imports = [f"from {path.stem} import {', '.join(RULES_IN[path].names)}" for path in FILES]
    lines = ["import sys", f"sys.path.append({str(COOKBOOK)!r})", *imports]
    (folder / "cookbook.py").write_text("\n".join(lines))
    examples = [f"--example={path.with_suffix('.mlir')}" for path in FILES]
    count = sum(len(examples_of(path)) for path in FILES)  # The examples, and no mutation.
    flags = [*examples, "--programs", str(count), "-o", folder / "out"]
    done = run(SHAPETOOLS, "ship", folder / "cookbook.py", *flags)
    assert done.returncode == 0, done.stdout + done.stderr
    return folder / "out"


@each_file
def test_each_rule_applies_to_an_example_and_is_in_the_readme(path):
    applied = {name for text in examples_of(path) for name in rewritten(text)[1]}
    readme = (COOKBOOK / "README.md").read_text()
    for name in RULES_IN[path].names:
        assert name in applied and f"| `{name}` |" in readme


def test_in_stock_mlir_opt(shipped):
    # One test, so that parallel workers do not each compile the plugin.
    for path in FILES:
        for text in examples_of(path):
            assert str(parse(in_stock_opt(shipped, text, "fold=false"))) == rewritten(text)[0]


def test_in_the_jit(python_calls):
    for path in FILES:
        for text in examples_of(path):
            expected = rewritten(text)
            with python_calls(*RULES.names) as calls:
                assert rewritten(text, native=True) == expected
            assert not calls
