"""`shapetools ship` from end to end. The docs' test has the walk-through."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from shapetools.ship.regressions import notes_on_existing_tests
from shapetools.ship.stock import StockOpt
from shapetools.system.installation import own_installation
from shapetools.toolchain import header_directories
from support.helpers import ADD, ROOT, SHAPETOOLS, run
from support.shipping import in_stock_opt

INPUTS, EXAMPLES = Path(__file__).with_name("Inputs"), ROOT / "examples"
DEBIAN = Path("/usr/lib/llvm-22")
WRONG = """from mlir.dialects import arith
from shapetools import pattern
@pattern(arith.AddIOp)
def takes_or(op, rewriter):
    return arith.ori(op.lhs, op.rhs)
@pattern(arith.SubIOp)
def shy(op, rewriter):
    return rewriter.decline("the moon is not full")
"""


def ship(*arguments, programs=150):
    done = run(SHAPETOOLS, "ship", *arguments, "--programs", str(programs), timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Python agree on all" in done.stdout and "passes there" in done.stdout
    return done.stdout


def test_the_shape_library(tmp_path):
    topics = "assuming broadcast casts comparisons concat_split constraints extent_queries"
    topics += " shape_of sizes"
    examples = [f"--example={ROOT}/tests/patterns/{topic}.mlir" for topic in topics.split()]
    assert "no finding" in ship(INPUTS / "library.py", *examples, "-o", tmp_path, programs=300)


def test_edits_folders_and_hostile_text(tmp_path):
    out = tmp_path / "100% out"
    ship(INPUTS / "editing.py", "--example", INPUTS / "editing.mlir", "-o", out, programs=400)
    assert "Passed: 1" in run(SHAPETOOLS.with_name("lit"), out).stdout
    code = (out / "Editing.cpp").read_text()
    assert r'"\"); abort(); (\"\\ ?\?/ %s {0} \n \303\274\000"' in code
    assert "shapetools" not in code and "\n#error" not in code


def test_regions_blocks_and_symbols(tmp_path):
    flags = ["--example", EXAMPLES / "real_patterns.mlir", "--force", "-o", tmp_path]
    assert "never fired" not in ship(EXAMPLES / "real_patterns.py", *flags)


@pytest.mark.parametrize("name", ["complex_to_pairs", "index_to_i32"])
def test_a_conversion_with_its_type_converter(name, tmp_path):
    # The second is wrong for large numbers.
    flags = ["--example", EXAMPLES / f"{name}.mlir", "-o", tmp_path, *["--force"] * ("i32" in name)]
    ship(EXAMPLES / f"{name}.py", *flags)
    (source,) = tmp_path.glob("*.cpp")
    assert "OpConversionPattern<" in source.read_text() and "addSourceMat" in source.read_text()


def test_an_op_of_the_users_own_and_cmake(toy_plugin, tmp_path):
    (tmp_path / "mine.py").write_text(f"""import sys
sys.path.append({str(toy_plugin.python_dir)!r})
import toy_ops as toy
from shapetools import pattern
@pattern(toy.SumOp)
def sum_of_equals(op, rewriter):
    if len(op.terms) < 2 or any(term != op.terms[0] for term in op.terms):
        return rewriter.decline("the terms differ")
    return toy.scale(op.terms[0], len(op.terms), results=[op.result.type])
""")
    text = "func.func @f(%x: i32) -> i32 {\n  %r = toy.sum(%x, %x, %x)\n  return %r : i32\n}\n"
    (tmp_path / "t.mlir").write_text(text)
    dialect = f"--load-dialect-plugin={toy_plugin.library}"
    flags = [dialect, *(f"-I{folder}" for folder in toy_plugin.include_dirs)]
    ship(tmp_path / "mine.py", "--example", tmp_path / "t.mlir", *flags, "-o", tmp_path / "out")

    cmake, build = (
        shutil.which("cmake", path=Path(sys.executable).parent) or "cmake",
        tmp_path / "b",
    )
    headers = f"-DMLIR_INCLUDE_DIRS={';'.join(header_directories())}"
    for step in (["-S", tmp_path / "out", "-B", build, headers], ["--build", build]):
        done = run(cmake, *step, timeout=900)
        assert done.returncode == 0, done.stdout + done.stderr
    assert "toy.scale %arg0 by 3" in in_stock_opt(build, text, "", dialect)


@pytest.mark.debian
def test_against_another_installation(tmp_path):
    flags = ["--example", INPUTS / "editing.mlir", "--mlir", DEBIAN, "-o", tmp_path]
    assert f"{DEBIAN}/bin/mlir-opt" in ship(INPUTS / "editing.py", *flags)


def test_a_difference_from_python_is_reported(tmp_path):
    (tmp_path / "wide.py").write_text("""from mlir.dialects import arith
from shapetools import constant_attribute, pattern
@pattern(arith.AndIOp)
def and_itself(op, rewriter):
    # It may be a float, so C++ rounds it.
    if (constant := rewriter.producer(op.lhs)) is None or constant.name != "arith.constant":
        return None
    number = constant_attribute(constant.results[0]).value
    return op.lhs if op.lhs == op.rhs and number < 2**100 + 1 else None
""")
    (tmp_path / "t.mlir").write_text(f"""func.func @f() -> i128 {{
      %c = arith.constant {2**100} : i128
      %r = arith.andi %c, %c : i128
      return %r : i128 }}""")
    flags = ["--example", tmp_path / "t.mlir", "--programs=1", "-o", tmp_path / "out"]
    done = run(SHAPETOOLS, "ship", tmp_path / "wide.py", *flags, timeout=900)
    assert done.returncode == 1 and "C++ and Python differ" in done.stderr
    assert "+    %0 = arith.andi" in done.stdout and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--pattern=takes_or"], 1, "check has 1 finding"),
        (["--pattern=shy"], 1, "shy never fired"),
        (["--pattern=takes_ro"], 2, "did you mean 'takes_or'"),
        (["--mlir=."], 2, "no installation of MLIR"),
        (["--llvm-project=nowhere"], 2, "there is no folder"),
        (["--example=missing.mlir"], 1, "cannot read"),
    ],
)
def test_a_refusal_writes_nothing(flags, status, message, tmp_path):
    (tmp_path / "mine.py").write_text(WRONG)
    (tmp_path / "t.mlir").write_text(ADD)
    command = ["ship", "mine.py", "--example=t.mlir", "--programs=30", "-o", "out", *flags]
    done = run(SHAPETOOLS, *command, cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (status, True), done.stderr
    assert not (tmp_path / "out").exists()


def test_an_inconclusive_check_is_said_aloud(tmp_path):
    (tmp_path / "mine.py").write_text("""from mlir.dialects import spirv
from shapetools import pattern
@pattern(spirv.BitReverseOp)
def drops(op, rewriter):
    return op.operand""")
    (tmp_path / "t.mlir").write_text(ADD.replace("arith.muli %a, %b", "spirv.BitReverse %a"))
    said = ship(tmp_path / "mine.py", "--example", tmp_path / "t.mlir", "-o", tmp_path / "out")
    assert "verdict: inconclusive" in said and "spirv.BitReverse has no semantics" in said


def test_emit_cpp_needs_no_example_and_writes_nothing(tmp_path):
    (tmp_path / "mine.py").write_text(WRONG)
    done = run(SHAPETOOLS, "ship", "mine.py", "--pattern=takes_or", "--emit-cpp", cwd=tmp_path)
    assert done.returncode == 0 and "struct TakesOr" in done.stdout
    assert {path.name for path in tmp_path.iterdir()} <= {"mine.py", "__pycache__"}


def test_pdll_is_not_shipped():
    done = run(SHAPETOOLS, "ship", ROOT / "pdl" / "shape_rules.pdll", "--emit-cpp")
    assert done.returncode == 2 and "mlir-pdll -x cpp" in done.stderr


def test_the_upstream_tests_that_a_rule_changes_are_listed(tmp_path):
    (tmp_path / "mine.py").write_text(WRONG)
    (tmp_path / "t.mlir").write_text(ADD)
    flags = ["--pattern=takes_or", "--example", tmp_path / "t.mlir", "--force"]
    ship(tmp_path / "mine.py", *flags, "-o", tmp_path / "out", programs=10)
    chunks = [ADD.replace("@f", "@sum"), ADD.replace("addi", "subi"), "func.func @broken("]
    stock = StockOpt(own_installation(), tmp_path / "out", [])
    changed, unread = notes_on_existing_tests(stock, {"t.mlir": "\n// -----\n".join(chunks)})
    assert changed.endswith("in t.mlir, so update them: @sum") and unread.startswith("1 chunk")


def test_the_lit_test_has_a_small_case_for_each_reason_to_decline(tmp_path):
    (tmp_path / "mine.py").write_text("""from mlir.dialects import arith
from shapetools import pattern
@pattern(arith.XOrIOp)
def twice(op, rewriter):
    inner = rewriter.producer(op.lhs, arith.XOrIOp)
    if inner is None:
        return rewriter.decline("no inner xor")
    if inner.rhs != op.rhs:
        return rewriter.decline("masks differ")
    return inner.lhs""")
    (tmp_path / "t.mlir").write_text("""func.func @example(%a: i32, %b: i32) -> i32 {
  %0 = arith.xori %a, %b : i32
  %1 = arith.xori %0, %b : i32
  return %1 : i32
}""")
    ship(tmp_path / "mine.py", "--example", tmp_path / "t.mlir", "-o", tmp_path / "out")
    (test,) = (tmp_path / "out").glob("*.mlir")
    functions = re.findall(r"(?ms)^func.func @(\w+)(.*?)^}", test.read_text())
    sizes = {name: body.count(" = ") for name, body in functions}
    assert sizes == {"example": 2, "no_twice_no_inner_xor": 1, "no_twice_masks_differ": 2}
