"""What docs/models.md says of PyTorch and torch-mlir. `ci/test-torch` runs it."""

import re
import shlex
import sys

import numpy as np
import pytest

import shapetools
from support.helpers import ROOT, SHAPETOOLS, opt, run, succeeds, write

TOOL = shlex.join([sys.executable, "-m", "torch_mlir.tools.opt"])
(EXPORT,) = re.findall(r"(?s)# export_torch.py\n(.*?)```", (ROOT / "docs/models.md").read_text())


def exported(output_type, folder):
    script = EXPORT.replace('"stablehlo"', f'"{output_type}"')
    assert run(sys.executable, "-c", script, cwd=folder, timeout=300).returncode == 0
    return folder / "norm.mlir"


@pytest.mark.parametrize("output_type", ["stablehlo", "linalg-on-tensors"])
def test_the_export_runs(output_type, tmp_path):
    x = np.arange(8, dtype=np.float32).reshape(2, 4) ** 2
    expected = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
    program = shapetools.compile(exported(output_type, tmp_path))
    np.testing.assert_allclose(program(x), expected, atol=1e-4)


def test_a_pattern_on_the_torch_dialect(tmp_path):
    rule = """
from shapetools import Dialect, Operand, Pure, Result, pattern

class Torch(Dialect, name="torch"):
    pass

class ReluOp(Torch.Operation, name="aten.relu", traits=[Pure]):
    input: Operand
    result: Result

Torch.load()

@pattern(ReluOp)
def relu_once(op, rewriter):
    return rewriter.producer(op.input, ReluOp) or rewriter.decline()
"""
    text = """func.func @f(%x: T) -> T {
      %dead = torch.aten.relu %x : T -> T
      %a = torch.aten.relu %x : T -> T
      %b = torch.aten.relu %a : T -> T
      return %b : T
    }""".replace("T", "!torch.vtensor<[?],f32>")
    flags = ["--syntax-from", TOOL, "--load", write(tmp_path / "mine.py", rule), "--apply-patterns"]
    assert succeeds(opt(*flags, stdin=text)).count("= torch.aten.relu %") == 1


@pytest.mark.parametrize("name", ["cumsum", "scatter", "topk"])
def test_tm_tensor_is_simplified_around_refused_or_lowered_by_its_tool(name, tmp_path):
    folder = ROOT / "tests" / "exports" / f"{name}_linalg"
    output = succeeds(opt(folder / "model.mlir", "--syntax-from", TOOL, "--shape-canonicalize"))
    assert re.search(r"= tm_tensor\.\w+", output)

    flags = ["model.mlir", "--input=case1.npz", "--output", tmp_path / "out.npz", "--syntax-from"]
    refused = run(SHAPETOOLS, "run", *flags, TOOL, cwd=folder)
    assert re.match(r"model\.mlir:\d+:\d+: error: .* lowers 'tm_tensor\.\w+'", refused.stderr)
    lowering = f"{TOOL} --tm-tensor-bufferize --tm-tensor-to-loops"
    succeeds(run(SHAPETOOLS, "run", *flags, lowering, cwd=folder))
    for key, result in np.load(tmp_path / "out.npz").items():
        np.testing.assert_allclose(result, np.load(folder / "case1.npz")[key], atol=1e-5)


@pytest.mark.parametrize("output_type", ["stablehlo", "linalg-on-tensors", "torch"])
def test_torch_mlirs_module_is_edited_in_place(output_type):
    script = (
        EXPORT.rpartition("Path(")[0]
        + f"""
import numpy, shapetools
module = fx.export_and_import(program, output_type="{output_type}")
before = str(module)
shapetools.run_pipeline(module, "shape-canonicalize,cse")
assert module.operation.verify()
if "{output_type}" != "torch":
    assert str(module) != before
    x = torch.randn(5, 4)
    numpy.testing.assert_allclose(shapetools.compile(module)(x), model(x).detach(), atol=1e-4)
"""
    )
    result = run(sys.executable, "-c", script, timeout=300)
    assert result.returncode == 0, result.stderr
