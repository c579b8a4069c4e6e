"""`native=True`: Python's results, Python's errors, and a cache that can be trusted."""

import os
from pathlib import Path

import pytest

from shapetools import RewriteError, apply_patterns, parse
from shapetools.check.examples import chunks_of
from shapetools.jit.build import build_rules
from shapetools.jit.records import DamagedEntry, Export, Index, parse_index
from shapetools.passes.loader import load_all
from shapetools.patterns import CANONICALIZATIONS
from support.helpers import ROOT, opt

INPUTS = Path(__file__).parents[1] / "ship" / "Inputs"


def loaded(path):
    return load_all([str(path)], [], lambda: 0).patterns


MISTAKEN = loaded(INPUTS / "mistaken.py")


def with_op(name, type="i32"):
    return f"""func.func @f(%x: {type}, %y: {type}) -> {type} {{
      %wide = arith.constant {2**100} : i128
      %r = {name} %x, %y : {type}
      return %r : {type} }}"""


def outcome(text, patterns, **options):
    module = parse(text)
    try:
        statistics = apply_patterns(module, patterns, **options)
    except RewriteError as error:
        # A loop is cut off at a step that is not specified.
        left = "" if "does not converge" in error.message else str(module)
        return error.message.partition(": ")[0], type(error.__cause__), left
    return {name: (one.tried, one.applied) for name, one in statistics.items()}, str(module)


@pytest.mark.parametrize("rule", list(MISTAKEN)[:-3], ids=lambda rule: rule.name)
def test_a_mistake_is_the_same_error(rule):
    text = with_op(rule.roots[0])
    expected = outcome(text, MISTAKEN, fold=False)
    assert rule.name in expected[0] and outcome(text, MISTAKEN, fold=False, native=True) == expected


@pytest.mark.parametrize(
    ("type", "results"),
    [
        *((type, 1) for type in ["i2", "ui8", "index", "f16", "tensor<?x2x?xi8>", "tensor<*xf32>"]),
        *((type, 2) for type in ["f32", "vector<2xbf16>"]),
        *((type, 3) for type in ["i128", "tensor<2xi101>"]),
    ],
)
def test_constants_are_the_same_without_python(type, results, python_calls):
    types, values = ", ".join([type] * results), ", ".join(f"%r#{at}" for at in range(results))
    text = f"""func.func @f(%x: {type}) -> ({types}) {{
      %r:{results} = builtin.unrealized_conversion_cast %x : {type} to {types} {{mine}}
      return {values} : {types} }}"""
    with python_calls("makes_constants") as calls:
        compiled = outcome(text, MISTAKEN, fold=False, native=True)
    assert compiled == outcome(text, MISTAKEN, fold=False) and not calls
    assert compiled[0]["makes_constants"][1] == 1


def test_it_falls_back_to_python_only_where_it_must(python_calls):
    text = f"""func.func @f(%x: i128) -> (i128, i128) {{
      %wide = arith.constant {2**100} : i128
      %small = arith.constant 3 : i128
      %a = arith.minui %x, %wide : i128
      %b = arith.minui %x, %small : i128
      return %a, %b : i128, i128 }}"""
    with python_calls("keeps_a_wide_constant") as calls:
        counts, _ = outcome(text, MISTAKEN, fold=False, native=True)
    assert counts["keeps_a_wide_constant"] == (2, 2) and len(calls) == 1


@pytest.mark.parametrize(
    ("patterns", "files"),
    [
        (CANONICALIZATIONS, sorted((ROOT / "tests" / "patterns").glob("*.mlir"))),
        (loaded(INPUTS / "editing.py"), [INPUTS / "editing.mlir"]),
        (
            loaded(ROOT / "examples" / "real_patterns.py"),
            [ROOT / "examples" / "real_patterns.mlir"],
        ),
    ],
    ids=["library", "editing", "regions"],
)
def test_the_results_are_identical(patterns, files, python_calls):
    chunks = [
        one for file in files for one in chunks_of(file.read_text()) if "vector<2xi8>" not in one
    ]
    if patterns is CANONICALIZATIONS:
        chunks += [case.read_text() for case in sorted((ROOT / "tests" / "cases").glob("*.mlir"))]
    options = {"canonicalize": patterns is CANONICALIZATIONS}
    compiled = (
        "shape_of_reshape",
        "drop_absorbed_operands",
        "branch",
        "times_zero",
        "absorb_casts",
    )
    for text in chunks:
        expected = outcome(text, patterns, **options)
        with python_calls(*compiled) as calls:
            assert outcome(text, patterns, native=True, **options) == expected
        assert not calls


MINE = """from mlir.dialects import arith
from shapetools import pattern
import numbers_of_mine
@pattern(arith.AddIOp)
def to_constant(op, rewriter):
    if op.lhs == op.rhs:
        return rewriter.decline(f"both of {len(op.operands)} are {op.lhs.type}")
    return arith.constant(op.result.type, numbers_of_mine.NUMBER)
@pattern(arith.SubIOp)
def with_eval(op, rewriter):
    return eval("op.lhs")
"""


def test_the_cache(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "numbers_of_mine.py").write_text("NUMBER = 7")

    def run(text, *flags, **environment):
        variables = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")} | environment
        flags = ["--load=mine.py", "--apply-patterns", "--native", *flags]
        return opt(*flags, stdin=text, cwd=tmp_path, env=variables)

    add = with_op("arith.addi")
    first = run(add)
    assert "constant 7" in first.stdout
    assert "with_eval runs in Python: mine.py:11:12: `eval` is not translated" in first.stderr
    # Without a compiler, only the cache can serve.
    again = run(add, CXX="no-such-compiler")
    assert (again.stdout, again.stderr) == (first.stdout, first.stderr)
    why = run(add.replace("%x, %y", "%x, %x"), "--why=to_constant", CXX="no-such-compiler")
    assert "declined: both of 2 are" in why.stderr

    (library,) = (tmp_path / "cache").rglob("*.so")
    content = library.read_bytes()
    library.write_bytes(content[: len(content) // 2])
    assert "no C++ compiler" in run(add, CXX="no-such-compiler").stderr
    library.write_bytes(content)
    (tmp_path / "numbers_of_mine.py").write_text("NUMBER = 800")
    assert "no C++ compiler" in run(add, CXX="no-such-compiler").stderr


def test_an_index_reads_as_it_was_written():
    index = Index("0f", [Export("shapetools_rule_0", True), "`try` is not translated"])
    assert parse_index(index.to_json().encode()) == index


@pytest.mark.parametrize(
    "content", [b"", b"\xff", b"[]", b'{"rules": []}', b'{"sha256": "", "rules": [[1]]}']
)
def test_a_damaged_index_is_recognized(content):
    with pytest.raises(DamagedEntry):
        parse_index(content)


def test_a_refusal_is_kept_unless_it_is_the_files_fault(tmp_path):
    (path := tmp_path / "resources.py").write_text(MINE.replace("import numbers_of_mine", ""))
    rules = [rule for rule in loaded(path) if rule.name == "with_eval"]
    (reason,), is_cacheable = build_rules(rules, tmp_path / "rules.so")
    assert "resources.py" in reason and is_cacheable
    path.write_text("")
    (reason,), is_cacheable = build_rules(rules, tmp_path / "rules.so")
    assert "was not found" in reason and not is_cacheable
