"""`check` finds each kind of fault, blames the right rule, and raises no false alarm."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from mlir import ir
from mlir.dialects import arith, shape, tensor

import shapetools
from shapetools import (
    CheckResult,
    assert_correct,
    check_rewrites,
    constant_int,
    conversion_pattern,
    fold,
    pattern,
)
from shapetools.check.blame import _looping_rule
from shapetools.check.campaign import InternalErrorWarning
from shapetools.check.cases import RunResult
from shapetools.check.findings import Coverage
from shapetools.check.seeds import seed_programs
from shapetools.semantics.ops import SEMANTICS
from shapetools.toolchain import HAS_ASSERTIONS
from support.helpers import ROOT, SHAPETOOLS, UPSTREAM_TESTS, needs_upstream_tests, run

pytestmark = pytest.mark.filterwarnings("error::shapetools.check.campaign.InternalErrorWarning")

ADD = """func.func @f(%x: i32, %y: i32) -> i32 {
  %r = arith.addi %x, %y : i32
  return %r : i32
}"""


@pattern(arith.AddIOp)
def aborts(op, rewriter):
    os.abort()


@pattern(arith.AddIOp)
def raises(op, rewriter):
    return op.no_such_field


@pattern(arith.AddIOp)
def eats_memory(op, rewriter):
    bytearray(8 << 30)


@pattern(arith.AddIOp)
def never_returns(op, rewriter):
    time.sleep(60)


@pattern(arith.AddIOp)
def commutes(op, rewriter):
    return arith.addi(op.rhs, op.lhs)


@pattern(arith.AddIOp)
def forgets_a_cast(op, rewriter):
    return arith.index_cast(ir.IndexType.get(), op.lhs)


@fold(arith.AddIOp)
def folds_to_a_bool(op, constants):
    return ir.BoolAttr.get(True)


@pattern(arith.AddIOp)
def takes_or(op, rewriter):
    return arith.ori(op.lhs, op.rhs)


@pytest.mark.parametrize(
    ("rule", "kind"),
    [
        (aborts, "crash"),
        (raises, "crash"),
        (eats_memory, "crash"),
        (never_returns, "hang"),
        (commutes, "hang"),
        (forgets_a_cast, "invalid-ir"),
        (folds_to_a_bool, "fold-type"),
        (takes_or, "wrong-value"),
    ],
    ids=lambda one: getattr(one, "name", one),
)
def test_each_kind(rule, kind, monkeypatch):
    monkeypatch.setattr("shapetools.check.blame.TIMEOUT", 0.3 if rule is never_returns else 20)
    (finding,) = check_rewrites(ADD, rule, as_is=True).findings
    assert (finding.pattern, finding.kind) == (rule.name, kind)


@conversion_pattern(shape.AddOp, one_to_n=True)
def adds_a_flag(op, adaptor, types, rewriter):
    (size, _), (_, flag) = adaptor.lhs, adaptor.rhs
    return [[arith.addi(size, flag), flag]]


def test_invalid_ir_is_blamed_on_the_conversion_that_built_it_and_not_on_the_last():
    example = ADD.replace("arith.addi", "shape.add").replace("%y : i32", "%y : i32, i32 -> i32")
    example = example.replace("i32", "!shape.size")
    (finding,) = check_rewrites(example, adds_a_flag, pipeline="shape-lower", as_is=True).findings
    assert (finding.pattern, finding.kind) == ("adds_a_flag", "invalid-ir")


@pattern(shape.CstrEqOp)
def trusts(op, rewriter):
    return shape.const_witness(True)


@pattern(arith.SubIOp)
def subtracts_itself(op, rewriter):
    if op.lhs != op.rhs or isinstance(op.result.type, ir.ShapedType):
        return rewriter.decline("the operands differ")
    return arith.constant(op.result.type, 0)


def test_without_an_example_the_first_wrong_step_is_blamed_and_reduced():
    result = check_rewrites(patterns=[subtracts_itself, trusts], programs=400)
    (finding,) = result.findings
    assert (finding.pattern, finding.kind, finding.expected) == ("trusts", "wrong-failure", "error")
    assert finding.before.count(" = ") == 1
    assert result.coverage["subtracts_itself"].executed > 0


@pattern(arith.DivSIOp, arith.DivUIOp)
def divides_by_itself(op, rewriter):
    """Wrong only for a division by zero."""
    if op.lhs != op.rhs or isinstance(op.result.type, ir.ShapedType):
        return rewriter.decline("the operands differ")
    return arith.constant(op.result.type, 1)


@pattern(arith.CmpIOp)
def grows(op, rewriter):
    """Wrong only where the sum is poison."""
    total = rewriter.producer(op.lhs, arith.AddIOp)
    if total is None or total.lhs != op.rhs or constant_int(total.rhs) != 1:
        return rewriter.decline("it does not compare %x + 1 with %x")
    if "nsw" not in str(total.overflowFlags) or op.predicate.value != arith.CmpIPredicate.sgt:
        return rewriter.decline("it may wrap")
    is_plain = isinstance(op.result.type, ir.IntegerType) and str(op.lhs.type) != "i1"
    return arith.constant(op.result.type, 1) if is_plain else None


@pattern(tensor.ExtractOp)
def reads_a_splat(op, rewriter):
    """Wrong only out of range."""
    splat = rewriter.producer(op.tensor, tensor.SplatOp)
    return rewriter.decline("it is no splat") if splat is None else splat.input


def test_what_is_undefined_raises_no_alarm():
    example = """func.func @f(%x: i8) -> i1 {
      %one = arith.constant 1 : i8
      %next = arith.addi %x, %one overflow<nsw> : i8
      %r = arith.cmpi sgt, %next, %x : i8
      return %r : i1
    }"""
    assert_correct(grows, example, strict=True)
    assert_correct([divides_by_itself, reads_a_splat], programs=1600, strict=True)


def test_an_extent_that_no_index_holds_raises_no_alarm():
    example = """func.func @f(%n: index, %m: index) -> tensor<?x?xi8> {
      %zero = arith.subi %n, %n : index
      %bit = arith.constant 4611686018427387904 : index
      %huge = arith.maxsi %m, %bit : index
      %none = tensor.empty(%zero) : tensor<?xi8>
      %wide = tensor.expand_shape %none [[0, 1, 2]] output_shape [%zero, %huge, 32]
          : tensor<?xi8> into tensor<?x?x32xi8>
      %r = tensor.collapse_shape %wide [[0], [1, 2]] : tensor<?x?x32xi8> into tensor<?x?xi8>
      return %r : tensor<?x?xi8>
    }"""
    assert shapetools.check_rewrites(example, pipeline="canonicalize", as_is=True).findings == []


def test_a_pattern_that_never_fires_is_unchecked():
    @pattern(arith.AddIOp)
    def shy(op, rewriter):
        return rewriter.decline("the moon is not full")

    result = check_rewrites(ADD, [shy, trusts], programs=20)
    assert "shy" in result.unchecked and "UNCHECKED: the moon is not full" in str(result)
    with pytest.raises(AssertionError, match="never fired"):
        assert_correct(shy, programs=20)


def test_a_root_that_no_example_has_is_tried_all_the_same():
    (finding,) = check_rewrites(ADD, trusts, programs=20).findings
    assert finding.pattern == "trusts"


@fold(shape.CstrRequireOp)
def trusts_any_assumption(op, constants):
    return ir.BoolAttr.get(True) if op.operation.parent.name == "shape.assuming" else None


def test_a_constraint_is_tried_under_an_assumption():
    (finding,) = check_rewrites([], trusts_any_assumption, programs=100, max_findings=1).findings
    assert (finding.pattern, finding.kind) == ("trusts_any_assumption", "wrong-failure")


def test_many_rules_that_were_never_tried_take_one_line():
    def result_with(untried):
        coverage = {f"rule_{at}": Coverage() for at in range(untried)}
        return CheckResult(coverage={"mine": Coverage(3, 2, 2), **coverage}, programs=3)

    assert str(result_with(8)).count("no program had an op") == 8
    _, row, untried, summary = str(result_with(9)).splitlines()
    assert row.startswith("mine") and "9 pattern(s) never fired" in summary
    assert untried.startswith("UNCHECKED: no program had an op that these 9 are rooted on: rule_0")
    assert len(json.loads(result_with(9).to_json())["coverage"]) == 10


def test_a_report_says_that_it_keeps_the_users_lit_configuration(tmp_path, capsys):
    for _ in range(2):
        check_rewrites(ADD, takes_or, as_is=True, report=tmp_path)
    assert capsys.readouterr().err == ""
    (tmp_path / "lit.cfg.py").write_text("# Mine.\n")
    (tmp_path / "takes_or-wrong-value.mlir").unlink()
    check_rewrites(ADD, takes_or, as_is=True, report=tmp_path)
    (note,) = capsys.readouterr().err.splitlines()
    assert f"kept your '{tmp_path}/lit.cfg.py'" in note
    assert (tmp_path / "lit.cfg.py").read_text() == "# Mine.\n"
    assert (tmp_path / "takes_or-wrong-value.mlir").exists()


@pattern(arith.AddIOp)
def swaps_in_place(op, rewriter):
    rewriter.set_operands(op, [op.rhs, op.lhs])


def test_a_released_test_of_a_rule_that_does_not_converge_is_replaced(tmp_path):
    (finding,) = check_rewrites(ADD, swaps_in_place, as_is=True).findings
    released = finding.reproducer.replace("' keeps applying", "' never settles: it keeps applying")
    assert released != finding.reproducer
    (test := tmp_path / "swaps_in_place-hang.mlir").write_text(released + "// Mine.\n")
    with pytest.raises(shapetools.ShapetoolsError, match="is in the way"):
        check_rewrites(ADD, swaps_in_place, as_is=True, report=tmp_path)
    test.write_text(released)
    check_rewrites(ADD, swaps_in_place, as_is=True, report=tmp_path)
    assert test.read_text().startswith(finding.reproducer)


@pattern(arith.AddIOp)
def MovesConstantLeft(op, rewriter):
    if constant_int(op.rhs) is not None:
        rewriter.set_operands(op, [op.rhs, op.lhs])


def test_a_python_rule_that_fights_upstream_is_blamed_whatever_its_name():
    result = RunResult("", applied=["AddI", "Mine"] * 10, python_rules=frozenset(["Mine"]))
    assert _looping_rule(result) == "Mine"
    example = ADD.replace(", %y: i32", "").replace("  %r =", "%y = arith.constant 3 : i32\n%r =")
    result = check_rewrites(example, MovesConstantLeft, pipeline="apply-patterns", as_is=True)
    assert [(one.pattern, one.kind) for one in result.findings] == [("MovesConstantLeft", "hang")]


def test_a_bug_in_the_interpreter_is_not_hidden(monkeypatch):
    monkeypatch.setitem(SEMANTICS, "arith.ori", lambda op: lambda lhs, rhs: lhs + None)
    with pytest.warns(InternalErrorWarning, match=r"(?s)bug in shapetools.*TypeError.*arith\.addi"):
        result = check_rewrites(ADD, takes_or, as_is=True)
    assert (result.findings, result.unchecked) == ([], ["takes_or"])


def test_a_bug_in_a_mutation_is_not_hidden(monkeypatch):
    monkeypatch.setattr("shapetools.check.mutation.mutate._EDITS", {lambda program, rng: [][0]: 9})
    with pytest.warns(InternalErrorWarning, match="IndexError"):
        (finding,) = check_rewrites(ADD, takes_or, programs=5).findings
    assert finding.pattern == "takes_or"


def test_attributes_that_the_bindings_cannot_read_stop_no_mutation_or_reduction():
    dense = "dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>"
    example = ADD.replace("%y : i32", f"%y {{a = {dense}, b = {2**63 - 1}}} : i32")
    constant = f"""func.func @g() -> tensor<2xcomplex<f32>> {{
      %c = arith.constant {dense}
      return %c : tensor<2xcomplex<f32>> }}"""
    result = check_rewrites([example, constant], takes_or, programs=150)
    assert [finding.pattern for finding in result.findings] == ["takes_or"]


def test_the_programs_do_not_depend_on_the_jobs():
    def outcome(**options):
        return check_rewrites(ADD, pipeline="canonicalize", programs=300, **options).coverage

    assert outcome(jobs=1) == outcome(jobs=3) != outcome(seed=1)


def test_on_a_dask_cluster():
    import distributed

    options = {"load": ROOT / "examples" / "reshape.py", "programs": 100}
    with distributed.Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        remote = check_rewrites(executor=client.get_executor(), **options)
    assert remote.coverage == check_rewrites(**options).coverage


RESHAPE = """// A lit file, with a chunk that is meant not to parse.
func.func @f(%s: tensor<2xi32>) {
  %x = "test.source"() : () -> tensor<?xf32>
  %y = tensor.reshape %x(%s) : (tensor<?xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  %r = shape.shape_of %y : tensor<?x?xf32> -> tensor<2xindex>
  "test.sink"(%r) {note = "RUN: false"} : (tensor<2xindex>) -> ()
  return
}
// -----
func.func @broken(
"""


def test_upstreams_own_faults_get_lit_tests_that_a_repair_passes(tmp_path):
    (tmp_path / "t.mlir").write_text(RESHAPE)
    folder = tmp_path / "100% found"
    flags = ["--canonicalize", "--programs=300", "--json", "--report", folder]
    done = run(SHAPETOOLS, "check", tmp_path / "t.mlir", *flags)
    report = json.loads(done.stdout)
    assert done.returncode == 1 and len(report["skipped"]) == 1
    found = {(one["pattern"], one["kind"]): one["reproducer"] for one in report["findings"]}
    assert ("ShapeOfFromReshape", "invalid-ir") in found
    # What ends the process there is one of MLIR's assertions.
    assert (("ShapeOfOpToConstShapeOp", "crash") in found) == HAS_ASSERTIONS

    test = found["ShapeOfFromReshape", "invalid-ir"]
    lit = [SHAPETOOLS.with_name("lit"), test]
    assert "Failed: 1" in run(*lit).stdout
    with open(test, "r+") as file:
        repaired = file.read().replace("=canonicalize", "=shape-canonicalize")
        file.seek(0)
        file.write(repaired)
    assert "Passed: 1" in run(*lit).stdout


@pytest.mark.parametrize(
    ("case", "culprit", "kind"),
    [
        ("add_zero_index_to_size", "fold<shape.add>", "fold-type"),
        ("concat_constants_dynamic_result", "fold<shape.concat>", "fold-type"),
        ("div_negative_dividend", "fold<shape.div>", "wrong-value"),
        ("assuming_const_witness_false", "AssumingWithTrue", "wrong-failure"),
    ],
)
def test_a_stock_folder_or_pattern_is_named(case, culprit, kind):
    path = ROOT / "tests" / "cases" / f"canon_{case}.mlir"
    (finding,) = check_rewrites(path, pipeline="canonicalize", as_is=True).findings
    assert (finding.pattern, finding.kind) == (culprit, kind)


@pytest.mark.parametrize("pipeline", ["shape-canonicalize", "shape-lower"])
def test_the_library_comes_out_clean(pipeline):
    result = check_rewrites(pipeline=pipeline, programs=1000)
    assert result.findings == []
    assert sum(counts.executed > 0 for counts in result.coverage.values()) > 20


def test_every_seed_is_valid():
    assert all(shapetools.parse(one.text) for one in seed_programs())


def test_ctrl_c_keeps_what_was_found(tmp_path):
    (tmp_path / "t.mlir").write_text(ADD)
    (tmp_path / "mine.py").write_text(f"""
import pathlib
from mlir.dialects import arith
from shapetools import pattern
calls = []
@pattern(arith.AddIOp)
def takes_or(op, rewriter):
    calls.append(0)
    if len(calls) == 800:
        pathlib.Path({str(tmp_path / "busy")!r}).touch()
    return arith.ori(op.lhs, op.rhs)""")
    command = [SHAPETOOLS, "check", "t.mlir", "--load", "mine.py", "--time", "100", "--jobs", "1"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "busy").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        output = process.communicate()[0]
    assert process.returncode == 130
    assert "wrong-value in takes_or" in output and "interrupted" in output


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ([], 2, "nothing to check"),
        (["--canonicalise"], 2, "did you mean 'canonicalize'"),
        (["--cse", "--stict"], 2, "did you mean '--strict'"),
        (["--cse", "--time", "0"], 2, "must be a positive number"),
        (["--cse", "--as-is"], 2, "no example"),
        (["missing.mlir", "--cse"], 1, "cannot read the file"),
    ],
)
def test_wrong_usage(flags, status, message):
    done = run(SHAPETOOLS, "check", *flags)
    assert done.returncode == status and message in done.stderr


@needs_upstream_tests
def test_the_tests_of_upstreams_repair_lead_to_what_it_missed():
    chunks = (
        (UPSTREAM_TESTS / "Dialect" / "Shape" / "canonicalize.mlir").read_text().split("// -----")
    )
    cases = ("int_to_index", "dynamic_to_static", "identical_types")
    examples = [one for one in chunks if any(f"from_reshape_{case}(" in one for case in cases)]
    assert len(examples) == 3
    assert not check_rewrites(examples, pipeline="canonicalize", as_is=True).findings
    result = check_rewrites(examples, pipeline="canonicalize", programs=300)
    assert "ShapeOfFromReshape" in [finding.pattern for finding in result.findings]


@pytest.mark.parametrize("guard", ["joined_truncation_promises_more", "one_changes_a_sign"])
def test_a_fault_on_a_rare_input_is_seen_without_a_hint(guard):
    (reproducer,) = (one.reproducer for one in shapetools.list_guards() if one.name == guard)
    for chunk in Path(reproducer).read_text().split("// -----"):
        if "// near miss" not in chunk:
            example = chunk.replace("// call:", "//")
            assert check_rewrites(example, pipeline="canonicalize", as_is=True).verdict == "wrong"
