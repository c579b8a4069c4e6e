"""`shapetools prove` from end to end."""

import json
import subprocess

import pytest

import shapetools
from shapetools import UsageError, assert_proved, prove_refinement, prove_rewrites
from shapetools.patterns import CANONICALIZATIONS
from support.helpers import ROOT, SHAPETOOLS, run

HEAD = """import math
from mlir import ir
from mlir.dialects import arith, shape, tensor
from shapetools import *
"""
ADD = """func.func @f(%x: i32) -> i32 {
  %c = arith.constant 0 : i32
  %r = arith.addi %x, %c : i32
  return %r : i32
}"""
RARE = """@pattern(arith.AddIOp)
def rule(op, rewriter):
    c = constant_int(op.rhs)
    return op.lhs if c is not None and c * 3 in (0, 3 * 987_654_321) else None
"""


def function(signature, *lines):
    return "\n".join([f"func.func @f{signature} {{", *lines, "}"])


def proof_of(source, example, folder, **options):
    path = folder / f"mine{len(list(folder.glob('*.py')))}.py"  # A file is imported only once.
    path.write_text(HEAD + source)
    return prove_rewrites(example, load=path, **options).rules["rule"]


SHAPES = "(%a: !shape.shape, %b: !shape.shape, %i: index) -> !shape.shape"
TWO = ": !shape.shape, !shape.shape -> !shape.shape"
SPLIT = '%h, %t = "shape.split_at"(%a, %i) : (!shape.shape, index) -> (!shape.shape, !shape.shape)'
ROW = "(%t: tensor<?xi8>, %n: index, %v: i8) -> tensor<?xi8>"
PADDED = """%p = tensor.pad %t low[%n] high[2] { ^bb0(%i: index): tensor.yield %v : i8 }
  : tensor<?xi8> to tensor<?xi8>
%zero = arith.constant 0 : index
%size = tensor.dim %t, %zero : tensor<?xi8>"""
LOOP = """%c0 = arith.constant 0 : i8
%c1 = arith.constant 1 : i8
%r = scf.for %i = %c0 to %x step %c1 iter_args(%sum = %c0) -> i8 : i8 {
  %next = arith.addi %sum, %c1 : i8
  scf.yield %next : i8 }"""


@pytest.mark.parametrize(
    ("signature", "before", "after", "verdict"),
    [
        (
            SHAPES,
            f"%r = shape.broadcast %a, %b {TWO}",
            f"%r = shape.broadcast %b, %a {TWO}",
            "proved",
        ),
        (SHAPES, f"%r = shape.concat %a, %b {TWO}", f"%r = shape.concat %b, %a {TWO}", "refuted"),
        (
            SHAPES,
            f"{SPLIT}\n%r = shape.concat %h, %t {TWO}",
            f"%r = shape.meet %a, %a {TWO}",
            "refuted",
        ),
        (
            ROW,
            f"{PADDED}\n%r = tensor.extract_slice %p[%n][%size][1] : tensor<?xi8> to tensor<?xi8>",
            "%r = tensor.cast %t : tensor<?xi8> to tensor<?xi8>",
            "proved",
        ),
        (
            ROW,
            f"{PADDED}\n%r = tensor.extract_slice %p[1][%size][1] : tensor<?xi8> to tensor<?xi8>",
            "%r = tensor.cast %t : tensor<?xi8> to tensor<?xi8>",
            "refuted",
        ),
        (
            "(%x: i8) -> i8",
            LOOP,
            "%z = arith.constant 0 : i8\n%r = arith.maxsi %x, %z : i8",
            "bounded",
        ),
        (
            "(%x: i8) -> i8",
            "%r = arith.addi %x, %x : i8",
            "%r = arith.addi %x, %x overflow<nsw> : i8",
            "refuted",
        ),
        (
            "(%x: i64, %y: i64) -> i64",
            "%p = arith.muli %x, %y overflow<nuw> : i64\n%r = arith.divui %p, %y : i64",
            "%r = arith.ori %x, %x : i64",
            "proved",
        ),
        (
            "(%x: f32) -> f32",
            "%r = arith.subf %x, %x : f32",
            "%r = arith.constant 0.0 : f32",
            "refuted",
        ),
        (
            "(%x: f32) -> f32",
            "%r = arith.subf %x, %x fastmath<nnan> : f32",
            "%r = arith.constant 0.0 : f32",
            "proved",
        ),
        ("(%x: f32) -> f32", "%r = math.exp %x : f32", "%r = math.exp2 %x : f32", "not proved"),
        (
            "(%x: i8) -> i8",
            "%z = arith.constant 0 : i8\n%r = arith.divui %x, %z : i8",
            "%r = arith.constant 5 : i8",
            "unknown",
        ),
    ],
)
def test_a_pair(signature, before, after, verdict):
    end = f"return %r : {signature.rpartition('-> ')[2]}"
    proof = prove_refinement(*(function(signature, one, end) for one in (before, after))).rules["f"]
    assert proof.verdict in (("refuted", "unknown") if verdict == "not proved" else (verdict,))
    assert ("any rank" in proof.claim) == (signature == SHAPES and verdict == "proved")


def test_a_loop_that_always_passes_the_bound_proves_nothing():
    long = "%c9 = arith.constant 9 : i8\n%n = arith.maxsi %x, %c9 : i8\n" + LOOP.replace("%x", "%n")
    before = function("(%x: i8) -> i8", long, "return %r : i8")
    proof = prove_refinement(before, function("(%x: i8) -> i8", "return %x : i8")).rules["f"]
    assert proof.verdict == "unknown" and "at most 4 iterations" in proof.claim


def test_a_folder_is_proved_for_all_constants(tmp_path):
    source = """@fold(arith.SubIOp)
def rule(op, constants):
    if constants.lhs is None or constants.rhs is None:
        return None
    half = 1 << op.result.type.width - 1
    difference = (constants.lhs.value - constants.rhs.value + half) % (2 * half) - half
    return ir.IntegerAttr.get(op.result.type, difference{})
"""
    lines = "%a = arith.constant 5 : i32", "%b = arith.constant 2 : i32"
    example = function("() -> i32", *lines, "%r = arith.subi %a, %b : i32", "return %r : i32")
    assert "all constants" in proof_of(source.format(""), example, tmp_path, as_is=True).claim
    wrong = source.format(" + (difference == 123_456)")
    assert proof_of(wrong, example, tmp_path, as_is=True).counterexample.actual == [123_457]


def test_static_offsets_are_unknowns(tmp_path):
    source = """@pattern(tensor.ExtractSliceOp)
def rule(op, rewriter):
    insert = rewriter.producer(op.source, tensor.InsertSliceOp)
    if insert and op.static_strides == insert.static_strides:
        if op.static_offsets[0] {0} == insert.static_offsets[0] {0}:
            return insert.source
"""
    example = function(
        "(%p: tensor<2xi8>, %w: tensor<300xi8>) -> tensor<2xi8>",
        "%t = tensor.insert_slice %p into %w[1][2][1] : tensor<2xi8> into tensor<300xi8>",
        "%r = tensor.extract_slice %t[1][2][1] : tensor<300xi8> to tensor<2xi8>",
        "return %r : tensor<2xi8>",
    )
    assert proof_of(source.format(""), example, tmp_path, as_is=True).verdict == "proved"
    assert proof_of(source.format("% 256"), example, tmp_path, as_is=True).verdict == "refuted"


def test_a_short_splat_stands_for_any_list(tmp_path):
    source = """@pattern(arith.AddIOp)
def rule(op, rewriter):
    return op.lhs if (constant_ints(op.rhs) or [1])[0] == 0 else None
"""
    example = ADD.replace("i32", "vector<2xi32>").replace("constant 0", "constant dense<0>")
    assert proof_of(source, example, tmp_path, as_is=True).verdict == "refuted"
    assert (
        "only splats" in proof_of(source, example.replace("2x", "9x"), tmp_path, as_is=True).claim
    )


def test_a_reason_may_show_a_constant_and_a_float_may_be_computed(tmp_path):
    source = """@pattern(arith.DivFOp)
def rule(op, rewriter):
    c = constant_float(op.rhs)
    if c is None or abs(c) not in (2.0, 4.0, {}):
        return rewriter.decline(f"{{c}} in {{op}} has no exact inverse")
    return arith.mulf(op.lhs, constant(op.result.type, 1 / c))
"""
    example = (
        ADD.replace("i32", "f16").replace("addi", "divf").replace("constant 0", "constant 2.0")
    )
    assert proof_of(source.format("0.5"), example, tmp_path, as_is=True).verdict == "proved"
    assert proof_of(source.format("3.0"), example, tmp_path, as_is=True).verdict == "refuted"


def test_a_hard_path_with_few_constants_is_proved_for_each(tmp_path):
    source = """@pattern(arith.RemUIOp)
def rule(op, rewriter):
    c = constant_int(op.rhs)
    if c is not None and c > 0 and not c & (c - 1):
        return arith.andi(op.lhs, constant(op.lhs, c - 1))
"""
    lines = ["%a = arith.constant 8 : i64", "%b = arith.constant 6 : i64"]
    lines += ["%s = arith.remui %x, %a : i64", "%r = arith.divui %s, %b : i64", "return %r : i64"]
    proof = proof_of(source, function("(%x: i64) -> i64", *lines), tmp_path, as_is=True)
    assert proof.verdict == "proved" and "all constants" in proof.claim


def test_a_prefilter_on_a_value_is_followed(tmp_path):
    source = """@pattern(arith.AddIOp, only_if=HasConstantOperand(1, value=range(0, 2)))
def rule(op, rewriter):
    return op.lhs
"""
    example = ADD.replace("constant 0", "constant 77")
    assert proof_of(source, example, tmp_path, as_is=True).verdict == "refuted"


def test_a_return_that_no_form_reaches_is_not_proved(tmp_path):
    source = """@pattern(arith.AddIOp)
def rule(op, rewriter):
    if "mine" in op.attributes:
        return op.rhs
    return op.lhs if constant_int(op.rhs) == 0 else None
"""
    proof = proof_of(source, ADD, tmp_path, as_is=True)
    assert proof.verdict == "unknown" and "mine0.py:8" in proof.claim


def test_the_command_writes_a_test_and_its_queries(tmp_path):
    (tmp_path / "mine.py").write_text(HEAD + RARE)
    flags = ["--load=mine.py", "--json", "--report=found", "--smtlib=queries", "--as-is"]
    done = run(SHAPETOOLS, "prove", "-", *flags, stdin=ADD, cwd=tmp_path)
    rule = json.loads(done.stdout)["rules"]["rule"]
    assert (done.returncode, rule["verdict"]) == (1, "refuted")
    assert "987654321" in rule["counterexample"]["before"]
    assert "Failed: 1" in run(SHAPETOOLS.with_name("lit"), tmp_path / "found").stdout
    (tmp_path / "mine.py").write_text(HEAD + RARE.replace("3 * 987_654_321", "0"))
    assert "Passed: 1" in run(SHAPETOOLS.with_name("lit"), tmp_path / "found").stdout
    queries = list((tmp_path / "queries").glob("*.smt2"))
    for query in queries:
        answer = subprocess.check_output([SHAPETOOLS.with_name("z3"), query], text=True)
        assert f":status {answer.split()[-1]})" in query.read_text()
    assert queries


def test_the_report_of_a_pair_fails_for_its_counterexample(tmp_path):
    (tmp_path / "a.mlir").write_text(ADD)
    (tmp_path / "b.mlir").write_text(ADD.replace("addi", "muli"))
    flags = ["--before=a.mlir", "--after=b.mlir", "--report=found"]
    assert run(SHAPETOOLS, "prove", *flags, cwd=tmp_path).returncode == 1
    assert "main: refuted" in run(SHAPETOOLS.with_name("lit"), "-v", tmp_path / "found").stdout


@pytest.mark.parametrize("flags", [["--canonicalize"], ["--tool=mlir-opt", "--canonicalize"]])
def test_a_pass_is_proved_for_these_constants(flags):
    flags = [
        one.replace("=mlir-opt", f"={shapetools.toolchain.find_tool('mlir-opt')}") for one in flags
    ]
    done = run(SHAPETOOLS, "prove", "-", *flags, "--as-is", "--json", stdin=ADD)
    rule = json.loads(done.stdout)["rules"]["canonicalize"]
    assert (done.returncode, rule["verdict"]) == (0, "proved") and "these constants" in rule[
        "claim"
    ]


def test_ship_refuses_what_is_refuted(tmp_path):
    (tmp_path / "mine.py").write_text(HEAD + RARE)
    (tmp_path / "t.mlir").write_text(ADD)
    flags = ["--example=t.mlir", "--programs=1", "-o", "out"]
    done = run(SHAPETOOLS, "ship", "mine.py", *flags, cwd=tmp_path)
    assert done.returncode == 1 and "prove has refuted rule" in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_slice_of_the_library():
    names = "concat_of_split", "split_of_concat", "split_at_the_start"
    example = ROOT / "tests" / "patterns" / "concat_split.mlir"
    assert_proved(CANONICALIZATIONS.only(*names), example, as_is=True)


def test_assert_proved_fails_with_the_counterexample(tmp_path):
    (tmp_path / "mine.py").write_text(HEAD + RARE)
    with pytest.raises(AssertionError, match="987654321"):
        assert_proved((), ADD, load=tmp_path / "mine.py", as_is=True)


@pytest.mark.parametrize(
    ("options", "message"), [({"bound": 0}, "from 1 to 8"), ({"seconds": -1}, "positive")]
)
def test_a_wrong_option(options, message):
    with pytest.raises(UsageError, match=message):
        prove_refinement(ADD, ADD, **options)


def test_a_folder_is_not_refuted_for_a_pattern_of_its_pass():
    text = """func.func @f(%x: index) -> (i1, i1) {
      %zero = index.constant 0
      %one = index.constant 1
      %a = index.cmp slt(%zero, %one)
      %d = index.sub %x, %one
      %b = index.cmp sgt(%d, %zero)
      return %a, %b : i1, i1
    }"""
    rules = shapetools.prove_rewrites(text, pipeline="canonicalize", as_is=True).rules
    assert rules["canonicalize<index.cmp>"].verdict == "refuted"
    assert rules["fold<index.cmp>"].verdict == "unknown"
