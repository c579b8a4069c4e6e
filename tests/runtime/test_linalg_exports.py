"""PyTorch's exports to linalg and TOSA, unedited, against PyTorch's outputs."""

import numpy as np
import pytest
from ml_dtypes import bfloat16

from support.helpers import ROOT, SHAPETOOLS, run, succeeds
from support.running import at_both_levels, compiled, floats, function

EXPORTS = ROOT / "tests" / "exports"


@at_both_levels
@pytest.mark.parametrize("case", ["case0.npz", "case1.npz"])
@pytest.mark.parametrize("name", ["bf16_mlp", "convnet", "gather", "pool", "sdpa"])
def test_an_export_matches_pytorch(name, case, level, tmp_path):
    flags = ["--input", case, "--output", tmp_path / "out.npz", f"--opt-level={level}"]
    succeeds(run(SHAPETOOLS, "run", "model.mlir", *flags, cwd=EXPORTS / f"{name}_linalg"))
    results, expected = np.load(tmp_path / "out.npz"), np.load(EXPORTS / f"{name}_linalg" / case)
    assert results.files == [key for key in expected if key.startswith("out")]
    for key, result in results.items():
        wanted, tolerance = expected[key], 1e-5
        assert result.dtype == wanted.dtype
        if wanted.dtype == np.uint16:
            result, wanted = (bits.view(bfloat16).astype(float) for bits in (result, wanted))
            tolerance = 2**-7  # One unit in the last place.
        np.testing.assert_allclose(result, wanted, rtol=tolerance, atol=tolerance, strict=True)


@at_both_levels
def test_an_export_with_absurd_extents_is_refused(level, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    flags = ["--input=case0.npz", f"--opt-level={level}"]
    result = run(SHAPETOOLS, "run", "model.mlir", *flags, cwd=EXPORTS / "pool_tosa")
    assert result.returncode == 1 and result.stderr.startswith("model.mlir:9:10: error: ")
    assert "'tosa.slice' has a tensor<?x92" in result.stderr and "2^63 - 1" in result.stderr


@at_both_levels
def test_a_transposed_convolution_in_tosa(level):
    types, result = ["tensor<?x2x3x1xf32>", "tensor<1x2x2x1xf32>"], "tensor<?x4x6x1xf32>"
    body = f"""
        %zero = "tosa.const"() <{{values = dense<0.0> : tensor<1xf32>}}> : () -> tensor<1xf32>
        %r = tosa.transpose_conv2d %a, %b, %zero, %zero, %zero
          {{acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}}
          : ({", ".join(types + ["tensor<1xf32>"] * 3)}) -> {result}"""
    x, weights = floats(3, 2, 3, 1), floats(1, 2, 2, 1)
    program = compiled(function(types, result, body), level=level)
    np.testing.assert_allclose(program(x, weights), np.kron(x, weights), rtol=1e-6)
