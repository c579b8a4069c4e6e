"""`--tool` and `--input`: the user's own compiler, and the user's own data."""

import json
import shlex
import sys

import numpy as np
import pytest
from mlir.dialects import arith, math

import shapetools
from shapetools import UsageError, check_rewrites, constant, pattern
from shapetools.check.passes import Pass, passes_of
from shapetools.toolchain import find_tool
from support.helpers import SHAPETOOLS, run

pytestmark = pytest.mark.filterwarnings("error::shapetools.check.campaign.InternalErrorWarning")

STOCK = str(find_tool("mlir-opt"))
SUM = """func.func @f(%x: i32, %y: i32) -> i32 {
  %a = arith.addi %x, %y : i32
  %b = arith.addi %x, %y : i32
  %r = arith.muli %a, %b : i32
  return %r : i32
}"""
FALSE_ASSUMPTION = """func.func @f(%x: i32) -> i32 {
  %w = shape.const_witness false
  %r = shape.assuming %w -> i32 { shape.assuming_yield %x : i32 }
  return %r : i32
}"""


def fake_tool(folder, action):
    """Stock mlir-opt, but for the flag --mine, which does `action` to a `text` with a product."""
    (script := folder / "my opt.py").write_text(f"""
import os, subprocess, sys
text = sys.stdin.read()
if "--mine" in sys.argv and "arith.muli" in text:
    {action}
flags = [one for one in sys.argv[1:] if one != "--mine"]
sys.exit(subprocess.run([{STOCK!r}, *flags], input=text, text=True).returncode)""")
    return shlex.join([sys.executable, str(script)])


def test_a_pipeline_is_split_into_its_passes():
    pipeline = 'builtin.module(cse, func.func(a{x=1,2 y="p(,"},b), c)'
    assert passes_of(pipeline) == [
        Pass("cse"),
        Pass("a", 'x=1,2 y="p(,"', ("func.func",)),
        Pass("b", "", ("func.func",)),
        Pass("c"),
    ]


def test_the_flag_of_a_function_pass_and_bytecode(tmp_path):
    module = shapetools.parse("""func.func @f(%m: memref<2xi8>, %x: i8) -> i8 {
      affine.store %x, %m[0] : memref<2xi8>
      %r = affine.load %m[0] : memref<2xi8>
      return %r : i8 }""")
    with open(path := tmp_path / "t.mlirbc", "wb") as file:
        module.operation.write_bytecode(file)
    done = run(SHAPETOOLS, "check", path, "--affine-scalrep", "--as-is", "--strict", "--json")
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (0, "passed")


def test_a_right_pass_of_a_tool_passes():
    result = check_rewrites(SUM, pipeline="cse", tool=STOCK, programs=400)
    assert result.verdict == "passed"


def test_the_pattern_of_a_tool_is_named():
    result = check_rewrites(FALSE_ASSUMPTION, pipeline="cse,canonicalize", tool=STOCK, as_is=True)
    (finding,) = result.findings
    assert (finding.pattern, finding.in_pass) == ("AssumingWithTrue", "canonicalize")
    assert f"--tool={STOCK}" in finding.reproducer


@pytest.mark.parametrize(
    ("action", "kind"),
    [('text = text.replace("arith.muli", "arith.subi")', "wrong-value"), ("os.abort()", "crash")],
)
def test_the_pass_of_a_tool_is_blamed(tmp_path, action, kind):
    harmless = SUM.replace("muli", "xori")
    tool = fake_tool(tmp_path, action)
    result = check_rewrites([harmless, SUM], pipeline="cse,mine", tool=tool, as_is=True)
    assert [(one.pattern, one.kind) for one in result.findings] == [("mine", kind)]


def test_a_tool_that_cannot_read_the_example_passes_nothing(tmp_path):
    tool = fake_tool(tmp_path, 'text = text.replace("arith.muli", "unknown.muli")')
    result = check_rewrites(SUM, pipeline="mine,cse", tool=tool, as_is=True)
    assert result.verdict == "inconclusive" and "no example came through mine" in str(result)


@pytest.mark.parametrize(
    ("tool", "pipeline", "message"),
    [
        ("no-such-opt", "cse", "cannot run the tool 'no-such-opt'"),
        (STOCK, "no-such-pass", "does not take these flags"),
        (STOCK, None, "name a pass"),
        ("true", "cse", "printed no IR"),
    ],
)
def test_a_wrong_tool(tool, pipeline, message):
    with pytest.raises(UsageError, match=message):
        check_rewrites(SUM, pipeline=pipeline, tool=tool)


def layer(size):
    type = f"tensor<{size}x{size}xf32>"
    return f"""func.func @main(%x: {type}, %unused: i32) -> {type} {{
      %zero = arith.constant dense<0.0> : {type}
      %p = linalg.matmul ins(%x, %x : {type}, {type}) outs(%zero : {type}) -> {type}
      %q = linalg.matmul ins(%p, %p : {type}, {type}) outs(%zero : {type}) -> {type}
      %r = math.absf %q : {type}
      return %r : {type} }}"""


@pattern(math.AbsFOp)
def has_a_blind_spot(op, rewriter):
    """Wrong for one number, which random operands of the products do not give."""
    x, type = op.operand, op.result.type
    is_rare = arith.cmpf(arith.CmpFPredicate.OEQ, x, constant(type, 7.0**4))
    return arith.select(is_rare, constant(type, 0.0), arith.maximumf(x, arith.negf(x)))


shapetools.register_pass("test-expand-abs", shapetools.PatternSet(has_a_blind_spot))


@pytest.mark.parametrize("size", [2, 96], ids=["interpreted", "compiled"])
def test_a_users_input_names_the_first_wrong_pass(tmp_path, size):
    x = np.eye(size, dtype=np.float32)
    np.savez(harmless := tmp_path / "harmless.npz", in0=x, in1=np.int32(0))
    x[1, 1] = 7
    np.savez(telling := tmp_path / "telling.npz", in0=x, in1=np.int32(0))
    options = {"pipeline": "linalg-generalize-named-ops,test-expand-abs", "as_is": True}
    assert check_rewrites(layer(size), inputs=harmless, **options).verdict == "passed"
    (finding,) = check_rewrites(layer(size), inputs=[harmless, telling], **options).findings
    assert (finding.pattern, finding.in_pass) == ("has_a_blind_spot", "test-expand-abs")
    assert "matmul" not in finding.before and "--input" not in finding.reproducer
    assert check_rewrites(finding.reproducer, **options).verdict == "wrong"


def test_an_input_that_does_not_fit(tmp_path):
    np.savez(path := tmp_path / "in.npz", in0=np.zeros((3, 3), np.float32), in1=np.int32(0))
    with pytest.raises(UsageError, match=r"in.npz' fits no function.*argument 0"):
        check_rewrites(layer(2), pipeline="cse", inputs=path)


shapetools.register_pass("test-two-passes", "cse,test-expand-abs")


def test_a_named_pipeline_is_split_too():
    example = "func.func @f(%x: f32) -> f32 { %r = math.absf %x : f32\nreturn %r : f32 }"
    result = check_rewrites(example, pipeline="test-two-passes", as_is=True)
    assert result.findings[0].in_pass == "test-expand-abs" and "cse" in result.coverage
