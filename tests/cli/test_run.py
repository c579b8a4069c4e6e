"""`shapetools run` and `shapetools compile`."""

import json

import numpy as np
import pytest

from support.helpers import SHAPETOOLS, run
from support.running import MATMUL, floats

TYPES = "i1, complex<f32>, !shape.shape, tensor<?x3xf16>"
ECHO = f"""func.func @echo(%a: i1, %b: complex<f32>, %c: !shape.shape, %d: tensor<?x3xf16>)
    -> ({TYPES}) {{
  return %a, %b, %c, %d : {TYPES}
}}"""


@pytest.mark.parametrize(
    ("given", "printed"),
    [
        ([True, "1+2j", [2, 3], [[1, 2, 3.5]]], None),
        ([False, 2, [], {"shape": [1, 3]}], [False, "2+0j", [], [[0, 0, 0]]]),
        ([False, "1j", [0], []], [False, "1j", [0], {"shape": [0, 3]}]),
    ],
)
def test_json_in_and_out(given, printed):
    result = run(SHAPETOOLS, "run", "-", "--entry=echo", "--args", json.dumps(given), stdin=ECHO)
    assert json.loads(result.stdout) == (printed or given)


def test_npz_in_and_out(tmp_path):
    np.savez(tmp_path / "in.npz", in0=floats(2, 3), in1=floats(3, 4), out0=0)
    flags = ["--input", "in.npz", "--output", "out", "--target", "gpu-emulated", "--threads", "1"]
    assert run(SHAPETOOLS, "run", "-", *flags, stdin=MATMUL, cwd=tmp_path).stdout == ""
    product = np.load(tmp_path / "out")["out0"]
    np.testing.assert_allclose(product, floats(2, 3) @ floats(3, 4), atol=1e-5)


@pytest.mark.parametrize(
    ("flags", "status", "complaint"),
    [
        (["run", "--args", "[[[1, 2]], [[3]]]"], 1, ":8:8: error: 'linalg.matmul': extent 0"),
        (["run", "--args", "[[1], [[3]]]"], 2, "argument 0 (tensor<?x?xf32>) needs rank 2"),
        (["run", "--args", '[{"shape": [-1]}, 1]'], 2, "zeros are"),
        (["run", "--args", "[1"], 2, "not JSON"),
        (["run"], 2, "takes 2 argument(s), but got 0"),
        (["run", "--input", __file__], 1, "as an .npz file"),
        (["run", "--target", "tpu"], 2, "invalid choice"),
        (["compile", "--stop-after", "loops"], 2, "there is no stage 'loops'"),
        (["compile", "--stop-after", "cpu", "--emit", "llvm"], 2, "needs every stage"),
        (["compile", "--replace-stage", "cse"], 2, "STAGE=PASSES"),
        (["compile", "-o", "no/such/folder"], 1, "cannot write"),
    ],
)
def test_a_mistake(flags, status, complaint):
    result = run(SHAPETOOLS, *flags, "-", stdin=MATMUL)
    assert (result.returncode, result.stdout) == (status, "")
    assert complaint in result.stderr and "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--emit=mlir"], "llvm.func"),
        (["--emit=llvm"], "define "),
        (["--emit=ptx", "--target=gpu", "--chip=sm_90"], ".target sm_90"),
        (["--stop-after=gpu", "--target=gpu"], "gpu.launch_func"),
        (
            ["--print-pipeline", "--replace-stage=simplify=", "--extend-stage=simplify=cse"],
            "simplify:\n  cse\nlower",
        ),
    ],
)
def test_what_compile_prints(flags, expected):
    assert expected in run(SHAPETOOLS, "compile", "-", *flags, stdin=MATMUL).stdout
