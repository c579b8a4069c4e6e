"""A run never passes what it has not compared."""

import json
import os
import re
import signal
import subprocess
import time

import numpy as np
import pytest
from mlir import ir
from mlir.dialects import arith, complex, math

import shapetools
from shapetools import (
    ConversionTarget,
    TypeConverter,
    UndefinedBehaviour,
    assert_correct,
    check_rewrites,
    constant_int,
    conversion_pattern,
    op_semantics,
    pattern,
)
from shapetools.check.api import InconclusiveWarning
from shapetools.check.campaign import EVIDENCE
from shapetools.semantics import arrays
from shapetools.semantics.ops import SEMANTICS
from support.helpers import SHAPETOOLS, run

pytestmark = pytest.mark.filterwarnings("error::shapetools.check.campaign.InternalErrorWarning")


def unary(op, type="f32"):
    return f"func.func @f(%x: {type}) -> {type} {{\n%r = {op}\nreturn %r : {type} }}"


NO_MEANING = unary("spirv.FNegate %x : f32")
DOUBLE = unary("arith.addi %x, %x : i32", "i32")


@pattern("spirv.FNegate")
def drops_a_negation(op, rewriter):
    return op.operands[0] if op.operands[0].type == op.results[0].type else None


@pattern(arith.AddIOp)
def doubles(op, rewriter):
    if op.lhs != op.rhs or not isinstance(op.result.type, ir.IntegerType):
        return rewriter.decline("it does not add an integer to itself")
    return arith.subi(op.lhs, arith.subi(arith.xori(op.lhs, op.lhs), op.lhs))


@pattern(math.ExpOp)
def takes_exp2(op, rewriter):
    return math.exp2(op.operand)


def test_a_right_rule_passes_only_with_enough_evidence():
    few = check_rewrites(DOUBLE, doubles, programs=20)
    assert few.verdict == "inconclusive" and f"{EVIDENCE} are needed" in str(few)
    many = check_rewrites(DOUBLE, doubles, programs=600)
    assert many.verdict == "passed" and many.coverage["doubles"].executed >= EVIDENCE
    assert check_rewrites(DOUBLE, doubles, as_is=True).verdict == "passed"
    assert_correct(doubles, DOUBLE, strict=True)


def test_a_row_names_the_op_in_the_way():
    report = json.loads(check_rewrites(NO_MEANING, drops_a_negation, programs=60).to_json())
    row = report["coverage"]["drops_a_negation"]
    assert (report["verdict"], row["status"]) == ("inconclusive", "not-executed")
    assert row["reason"] == "spirv.FNegate has no semantics" and row["reason"] in row["obstacles"]


def test_assert_correct_warns_and_fails_if_strict():
    with pytest.warns(InconclusiveWarning, match="spirv.FNegate has no semantics"):
        assert_correct(drops_a_negation, NO_MEANING, programs=20)
    with pytest.raises(AssertionError, match="INCONCLUSIVE"):
        assert_correct(drops_a_negation, NO_MEANING, programs=20, strict=True)


@pytest.mark.parametrize(("flags", "status"), [([], 0), (["--strict"], 3)])
def test_the_exit_status_of_an_inconclusive_run(tmp_path, flags, status):
    (tmp_path / "t.mlir").write_text(DOUBLE)
    done = run(SHAPETOOLS, "check", tmp_path / "t.mlir", "--cse", "--as-is", *flags)
    assert done.returncode == status and done.stdout.endswith("verdict: inconclusive\n")
    assert "INCONCLUSIVE" in done.stderr and "it changed no program" in done.stderr


@pytest.mark.parametrize(
    "use",
    [
        "%no = arith.constant false\n%r = arith.select %no, %e, %x : f32",
        "%p = ub.poison : f32\n%r = arith.addf %e, %p : f32",
    ],
    ids=["unobserved", "undefined"],
)
def test_a_value_that_reaches_no_result_is_no_evidence(use):
    example = f"""func.func @f(%x: f32) -> (f32, f32) {{
      %e = math.exp %x : f32
      {use}
      return %r, %x : f32, f32 }}"""
    result = check_rewrites(example, takes_exp2, as_is=True)
    counts = result.coverage["takes_exp2"]
    assert (result.verdict, counts.fired, counts.executed) == ("inconclusive", 1, 0)


def test_a_resource_does_not_make_a_pass_seem_to_change_a_program():
    example = """func.func @f() -> tensor<1xi32> {
      %w = arith.constant dense_resource<w> : tensor<1xi32>
      return %w : tensor<1xi32> }
    {-# dialect_resources: { builtin: { w: "0x0400000007000000" } } #-}"""
    assert check_rewrites(example, pipeline="cse", as_is=True).unchecked == ["cse"]


def test_a_time_out_is_not_taken_for_a_missing_op():
    @pattern(arith.AddIOp)
    def dawdles(op, rewriter):
        time.sleep(0.5)

    later = unary("math.exp %x : f32")
    result = check_rewrites([DOUBLE, later], [dawdles, takes_exp2], seconds=0.1, jobs=1)
    assert result.coverage["takes_exp2"].reason == "the run ended before every example was tried"
    assert result.verdict == "inconclusive"


def test_a_rule_that_no_pass_runs_is_not_passed():
    result = check_rewrites(DOUBLE, doubles, pipeline="canonicalize", as_is=True)
    assert result.coverage["doubles"].reason == "no pass under test runs it"


@pattern(arith.MulIOp)
def has_two_faults(op, rewriter):
    if not isinstance(op.result.type, ir.IntegerType):
        return None
    if constant_int(op.rhs) == 2:
        return arith.ori(op.lhs, op.lhs)
    if constant_int(op.rhs) == 3:
        return arith.addi(op.lhs, op.lhs)
    return None


def test_each_fault_of_a_rule_is_reported_once():
    example = unary("arith.constant 2 : i32\n%s = arith.muli %x, %r : i32", "i32")
    example = example.replace("return %r", "return %s")
    findings = check_rewrites(example, has_two_faults, programs=600).findings
    assert sorted("ori" in one.after for one in findings) == [False, True]


@pattern(arith.ShRUIOp)
def drops_an_inner_shift(op, rewriter):
    inner = rewriter.producer(op.lhs, (arith.ShLIOp, arith.ShRUIOp))
    return arith.shrui(inner.lhs, op.rhs) if inner else None


def test_faults_that_share_a_return_are_told_apart_by_the_producer():
    body = "arith.{} %x, %x : i8\n%s = arith.shrui %r, %x : i8"
    examples = [unary(body.format(one), "i8").replace("n %r", "n %s") for one in ("shli", "shrui")]
    examples = [one.replace("%x: i8", "%x: i8, %n: i8").replace(", %x", ", %n") for one in examples]
    assert len(check_rewrites(examples, drops_an_inner_shift, as_is=True).findings) == 2


@pattern(arith.AddIOp)
def brings_in_an_unknown_op(op, rewriter):
    if op.lhs == op.rhs:
        return arith.subi(op.lhs, arith.subi(arith.xori(op.lhs, op.lhs), op.lhs))
    return ir.Operation.create("spirv.ISub", [op.result.type], list(op.operands))


def test_a_rule_is_not_passed_for_those_of_its_outputs_that_have_a_meaning():
    other = DOUBLE.replace("%x: i32", "%x: i32, %y: i32").replace("%x, %x", "%x, %y")
    result = check_rewrites([DOUBLE, other], brings_in_an_unknown_op, as_is=True)
    assert result.coverage["brings_in_an_unknown_op"].executed == 1
    assert result.verdict == "inconclusive" and "in the output, spirv.ISub has no" in str(result)


@pattern(math.SinOp)
def moves_a_negation_out(op, rewriter):
    inner = rewriter.producer(op.operand, arith.NegFOp)
    return inner and arith.subf(shapetools.constant(op.result.type, 0.0), math.sin(inner.operand))


def test_the_sign_of_a_zero_counts_after_an_approximate_function():
    example = unary("arith.negf %x : f32\n%s = math.sin %r : f32").replace(
        "n %r : f32 }", "n %s : f32 }"
    )
    (finding,) = check_rewrites(example, moves_a_negation_out, as_is=True).findings
    assert json.dumps([finding.input, finding.expected, finding.actual]) == "[[0.0], [-0.0], [0.0]]"


@pytest.fixture
def own_semantics():
    yield
    for name in list(arrays.described):
        del SEMANTICS[name], arrays.described[name]


RELU = """func.func @f(%x: tensor<3xf32>) -> tensor<3xf32> {
  %a = "nn.relu"(%x) : (tensor<3xf32>) -> tensor<3xf32>
  %b = "nn.relu"(%a) : (tensor<3xf32>) -> tensor<3xf32>
  return %b : tensor<3xf32> }"""


def relu_of_relu(choose):
    @pattern("nn.relu")
    def merges(op, rewriter):
        inner = rewriter.producer(op.operands[0], "nn.relu")
        return choose(inner) if inner else None

    return merges


def test_a_user_gives_an_op_a_meaning(own_semantics):
    right, wrong = relu_of_relu(lambda op: op.results[0]), relu_of_relu(lambda op: op.operands[0])
    assert check_rewrites(RELU, wrong, as_is=True).verdict == "inconclusive"

    @op_semantics("nn.relu")
    def relu(op, x):
        return np.maximum(x, 0)

    assert check_rewrites(RELU, wrong, as_is=True).verdict == "wrong"
    assert check_rewrites(RELU, right, programs=800).verdict == "passed"

    @op_semantics("nn.relu", exact=True)
    def partial(op, x):
        if not (x > 0).all():
            raise UndefinedBehaviour
        return x

    assert check_rewrites(RELU, wrong, as_is=True).verdict == "passed"


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda op, x: x.no_such_method(), r"nn.relu at .*test_verdicts.py:\d+ raised Attrib"),
        (lambda op, x: None, "must return 1 result"),
        (lambda op, x: x.sum(), r"shape \(\) is no tensor<3xf32>"),
    ],
)
def test_a_mistake_in_a_users_semantics(own_semantics, function, message):
    op_semantics("nn.relu")(function)
    result = check_rewrites(RELU, relu_of_relu(lambda op: op.results[0]), as_is=True)
    assert result.verdict == "inconclusive" and re.search(message, result.coverage["merges"].reason)


def splitting_pass(name, subtracts):
    types = TypeConverter()
    types.add_conversion(
        lambda type: [type.element_type] * 2 if isinstance(type, ir.ComplexType) else None
    )
    types.add_source_materialization(lambda type, parts: complex.create_(type, *parts))
    types.add_target_materialization(lambda _, values: [complex.re(*values), complex.im(*values)])

    @conversion_pattern(complex.AddOp, one_to_n=True)
    def adds_parts(op, adaptor, types, rewriter):
        (a, b), (c, d) = adaptor.lhs, adaptor.rhs
        return [[arith.addf(a, c), (arith.subf if subtracts else arith.addf)(b, d)]]

    @shapetools.register_pass(name)
    def split(module):
        target = ConversionTarget()
        target.add_legal_dialect("arith")
        target.add_illegal_op(complex.AddOp)
        shapetools.apply_partial_conversion(module, target, adds_parts, types, structural=True)

    return name


@pytest.mark.parametrize(("subtracts", "verdict"), [(False, "passed"), (True, "wrong")])
def test_a_conversion_of_the_signature_is_compared(subtracts, verdict):
    example = unary("complex.add %x, %x : complex<f32>", "complex<f32>")
    name = splitting_pass(f"test-split-{verdict}", subtracts)
    result = check_rewrites(example, pipeline=name, as_is=True)
    assert result.verdict == verdict and result.coverage["adds_parts"].executed == 1
    assert [one.pattern for one in result.findings] == ["adds_parts"] * subtracts


def test_waiting_for_a_cpu_is_no_hang(monkeypatch):
    @pattern(arith.AddIOp)
    def is_not_scheduled(op, rewriter):
        subprocess.Popen(["sh", "-c", f"sleep 1.5; kill -CONT {os.getpid()}"])
        os.kill(os.getpid(), signal.SIGSTOP)

    monkeypatch.setattr("shapetools.check.blame.TIMEOUT", 0.3)
    result = check_rewrites(DOUBLE, is_not_scheduled, as_is=True)
    assert result.findings == [] and result.coverage["is_not_scheduled"].tried == 1


def test_a_reproducer_keeps_its_resources():
    @pattern(arith.ConstantOp)
    def forgets_weights(op, rewriter):
        is_resource = "dense_resource" in str(op.attributes["value"])
        return shapetools.constant(op.result.type, 0) if is_resource else None

    example = unary("arith.constant dense_resource<w> : tensor<1xi32>", "tensor<1xi32>")
    example += '{-# dialect_resources: { builtin: { w: "0x0400000007000000" } } #-}'
    (finding,) = check_rewrites(example, forgets_weights, as_is=True).findings
    (again,) = check_rewrites(finding.reproducer, forgets_weights, as_is=True).findings
    assert again.expected == [[7]]
