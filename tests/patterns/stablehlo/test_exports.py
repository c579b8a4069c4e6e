"""PyTorch's and JAX's exports to StableHLO, unedited, against those frameworks' outputs."""

import numpy as np
import pytest
from ml_dtypes import bfloat16

import shapetools
from shapetools.ir.jaxlib import find_jaxlib
from support.helpers import ROOT, SHAPETOOLS, opt, run, succeeds

FOLDERS = {path.name: path for path in (ROOT / "tests" / "exports").iterdir()}
FOLDERS["gpt2_stablehlo"] = ROOT / "examples" / "models" / "gpt2_stablehlo"
REFUSED = {
    "convnet_stablehlo": "'stablehlo.convolution', nor 'stablehlo.reduce_window'",
    "jax_conv": "'stablehlo.convolution'",
    "jax_gs": "'stablehlo.scatter'",
    "jax_scan": "'stablehlo.custom_call' of @stablehlo.dynamic_reduce_window, nor 'stablehlo.sort'",
    "pool_stablehlo": "'stablehlo.reduce_window'",
    "scatter_stablehlo": "'stablehlo.scatter'",
}
ALL = sorted(name for name in FOLDERS if "stablehlo" in name or "jax" in name)


def assert_matches(program, name):
    for path in ("case0.npz", "case1.npz"):
        case = np.load(FOLDERS[name] / path)
        inputs, expected = (
            [
                case[key].view(bfloat16) if case[key].dtype == np.uint16 else case[key]
                for key in sorted(case)
                if key.startswith(side)
            ]
            for side in ("in", "out")
        )
        results = program(*inputs)
        pairs = zip(results if len(expected) > 1 else [results], expected, strict=True)
        for result, wanted in pairs:
            # The expected values of jax_bf16 are not rounded to bf16 on the way.
            tolerance = 2**-5 if result.dtype == bfloat16 else 1e-4
            result, wanted = result.astype(float), wanted.astype(float)
            np.testing.assert_allclose(result, wanted, tolerance, tolerance, strict=True)


@pytest.mark.parametrize("name", [name for name in ALL if name not in REFUSED])
def test_an_export_matches_its_framework_as_it_is_and_simplified(name):
    path = FOLDERS[name] / "model.mlir"
    assert_matches(shapetools.compile(path), name)
    module = shapetools.parse(path.with_suffix(".mlirbc") if "jax" in name else path)
    shapetools.run_pipeline(module, "shape-canonicalize")
    assert_matches(shapetools.compile(module, opt_level=0), name)


@pytest.mark.parametrize("name", REFUSED)
def test_what_jaxlib_leaves_is_refused_by_name_at_its_place(name, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(shapetools.PassError) as caught:
        shapetools.compile(FOLDERS[name] / "model.mlir")
    assert caught.value.message.endswith(f"jaxlib cannot legalize {REFUSED[name]}")
    assert "model.mlir:" in caught.value.place
    assert REFUSED[name].split("'")[1] in str(caught.value).splitlines()[1]
    assert ("export_ordinary_jax.py:" in str(caught.value)) == (name in ("jax_conv", "jax_gs"))


@pytest.mark.parametrize("name", ["cumsum", "scatter", "topk"])
def test_an_export_with_tm_tensor_is_refused_by_name(name):
    with pytest.raises(shapetools.ParseError, match=r"(?s)'tm_tensor\.\w+'.*--syntax-from"):
        shapetools.compile(FOLDERS[f"{name}_linalg"] / "model.mlir")


@pytest.mark.parametrize("name", ALL)
def test_the_constraints_go_that_cannot_fail_and_jaxlib_takes_the_result(name):
    module = shapetools.parse(FOLDERS[name] / "model.mlir")
    assertions = str(module).count('"shape_assertion"')
    shapetools.run_pipeline(module, "shape-canonicalize")
    can_fail = name in ("broadcast3_stablehlo", "embedding_stablehlo")
    assert str(module).count("shape.cstr_") == can_fail
    assert str(module).count('"shape_assertion"') >= assertions
    assert find_jaxlib().parse(str(module).encode()).operation.verify()


@pytest.mark.parametrize("level", [0, 2])
@pytest.mark.parametrize(
    ("name", "shapes", "dtypes", "complaint"),
    [
        ("broadcast3_stablehlo", [(2, 1, 3), (4, 1), (2,)], "fff", "required broadcastable shapes"),
        ("embedding_stablehlo", [(2, 3), (2, 4)], "lf", "required broadcastable shapes"),
        ("sdpa_stablehlo", [(2, 2, 3, 8), (2, 2, 4, 8), (2, 2, 3, 8)], "fff", "does not broadcast"),
        ("jax_softmax", [(0, 2)], "f", "Expected value >= 1 for dimension variable 'b'"),
    ],
)
def test_extents_that_disagree_still_fail(name, shapes, dtypes, complaint, level):
    module = shapetools.parse(FOLDERS[name] / "model.mlir")
    shapetools.run_pipeline(module, "shape-canonicalize")
    program = shapetools.compile(module, opt_level=level)
    with pytest.raises(shapetools.ConstraintError, match=rf"model\.mlir:\d+:\d+: .*{complaint}"):
        program(*map(np.zeros, shapes, dtypes))


def test_a_sum_of_bf16_does_not_get_stuck():
    program = shapetools.compile("""
    func.func @main(%x: tensor<?xbf16>) -> (tensor<bf16>, tensor<bf16>) {
      %zero = stablehlo.constant dense<0.0> : tensor<bf16>
      %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0]
        : (tensor<?xbf16>, tensor<bf16>) -> tensor<bf16>
      %dot = stablehlo.dot_general %x, %x, contracting_dims = [0] x [0]
        : (tensor<?xbf16>, tensor<?xbf16>) -> tensor<bf16>
      return %sum, %dot : tensor<bf16>, tensor<bf16>
    }""")
    assert [float(total) for total in program(np.ones(1024, bfloat16))] == [1024, 1024]


def test_chlo_is_compiled_and_checks_its_broadcasts():
    program = shapetools.compile("""
    func.func @main(%x: tensor<?x?xf32>, %y: tensor<?xf32>) -> tensor<?x?xf32> {
      %r = chlo.broadcast_add %x, %y : (tensor<?x?xf32>, tensor<?xf32>) -> tensor<?x?xf32>
      return %r : tensor<?x?xf32>
    }""")
    assert program([[1], [2]], [10, 20]).tolist() == [[11, 21], [12, 22]]
    with pytest.raises(shapetools.ConstraintError, match="broadcastable"):
        program([[1, 2, 3]], [10, 20])


DOUBLING = """
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %r = stablehlo.add %x, %x : tensor<?xf32>
  return %r : tensor<?xf32>
}"""
RULES = """
from mlir import ir
from shapetools import pattern

@pattern("stablehlo.add")
def rewrite_sum(op, rewriter):
    return ir.Operation.create("stablehlo.NAME", [op.result.type], [op.lhs, op.rhs])
"""


def test_a_pattern_on_stablehlo_runs_in_run(tmp_path):
    (tmp_path / "rules.py").write_text(RULES.replace("NAME", "multiply"))
    flags = ["-", "--load", tmp_path / "rules.py", "--args=[[3]]"]
    assert succeeds(run(SHAPETOOLS, "run", *flags, stdin=DOUBLING)) == "[[9.0]]\n"


@pytest.mark.parametrize(("name", "kind"), [("multiply", "wrong-value"), ("and", "invalid-ir")])
def test_check_compares_values_and_has_jaxlib_verify(name, kind, tmp_path):
    (tmp_path / "rules.py").write_text(RULES.replace("NAME", name))
    flags = ["-", "--load", tmp_path / "rules.py", "--as-is", "--jobs=1"]
    result = run(SHAPETOOLS, "check", *flags, stdin=DOUBLING)
    assert result.returncode == 1 and result.stdout.startswith(f"{kind} in rewrite_sum")
    if kind == "invalid-ir":
        refused = opt("--load", tmp_path / "rules.py", "--apply-patterns", stdin=DOUBLING)
        assert refused.stderr.startswith("<stdin>:3:8: error: jaxlib refuses the result: ")


def test_check_finds_nothing_in_the_plug_ins_own_rules():
    example = ROOT / "tests" / "patterns" / "stablehlo" / "canonicalize.mlir"
    result = shapetools.check_rewrites(example, pipeline="shape-canonicalize", programs=16, jobs=1)
    assert not result.findings, result
    for name in ("drop_needless_broadcast", "drop_needless_reshape", "mark_expansions"):
        assert result.coverage[name].executed


def test_weights_keep_their_names_whatever_jaxlib_has_read_before():
    text = """func.func @main() -> tensor<1xf32> {
      %a = stablehlo.constant dense_resource<w> : tensor<1xf32> loc("a")
      %b = stablehlo.constant dense_resource<w_1> : tensor<1xf32> loc(unknown)
      %r = stablehlo.subtract %a, %b : tensor<1xf32>
      return %r : tensor<1xf32>
    }
{-# dialect_resources: {builtin: {w: "0x040000000000A040", w_1: "0x040000000000803F"}} #-}"""
    find_jaxlib().parse(text.encode())
    assert shapetools.compile(text)().tolist() == [4]
