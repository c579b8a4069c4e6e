"""Kernels, launches and what crosses to the device."""

import sys

import numpy as np
import pytest

import shapetools
from shapetools import default_pipeline, emit
from shapetools.bridge import native
from support.helpers import ROOT, SHAPETOOLS, run, succeeds
from support.running import MATMUL, compiled, floats, function, on_each_target

PADDING = 64  # What upstream adds to an allocation, to align it.
M = "tensor<?x?xf32>"
CHAIN = function(
    [M], M, f"%x = math.absf %a : {M}\n%y = arith.addf %x, %a : {M}\n%r = arith.mulf %y, %x : {M}"
)


@on_each_target
@pytest.mark.parametrize("shape", [(0, 5), (5, 0), (1, 1), (3, 257), (70_000, 2), (2, 70_000)])
def test_any_size(shape, target):
    x = floats(*shape)
    np.testing.assert_array_equal(compiled(CHAIN, target)(x), (abs(x) + x) * abs(x), strict=True)


@pytest.mark.parametrize("size", [1, 5, 6, 7, 100])
def test_more_elements_than_the_grid_has_threads(size):
    pipeline = default_pipeline("gpu-emulated")
    small = "runtime-map-to-gpu{threads=3 max-blocks=2}"
    passes = [small if "map-to-gpu" in text else text for text in pipeline.stages["gpu"]]
    program = shapetools.compile(MATMUL, "gpu-emulated", pipeline=pipeline.replace("gpu", passes))
    a, b = floats(size, 2), floats(2, 3)
    np.testing.assert_allclose(program(a, b), a @ b, atol=1e-5)


def traffic(program, *arguments):
    before = native.emulated_traffic()
    program(*arguments)
    return tuple(now - then for now, then in zip(native.emulated_traffic(), before, strict=True))


def test_intermediates_and_constants_stay_on_the_device():
    assert traffic(compiled(CHAIN, "gpu-emulated"), floats(10, 10)) == (400, 400 + PADDING)
    type = "tensor<2x2xf32>"
    body = (
        f"%k = arith.constant dense<[[1., 2.], [3., 4.]]> : {type}\n%r = arith.addf %a, %k : {type}"
    )
    program = shapetools.compile(function([type], type, body), "gpu-emulated")
    assert [traffic(program, floats(2, 2)) for _ in range(2)] == [
        (32, 16 + PADDING),
        (16, 16 + PADDING),
    ]


def test_shapes_and_constraints_stay_on_the_host():
    body = """%w = shape.cstr_broadcastable %a, %b : !shape.shape, !shape.shape
        %r = shape.broadcast %a, %b : !shape.shape, !shape.shape -> !shape.shape"""
    text = function(["!shape.shape"] * 2, "!shape.shape", body)
    assert ".entry" not in emit(text, "ptx", target="gpu")
    assert "assert" not in emit(ROOT / "examples/models/broadcast3.mlir", "ptx", target="gpu")


@on_each_target
def test_host_and_device_take_turns_on_one_buffer(target):
    text = """func.func @main(%m: memref<?xf32>, %rounds: index) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %n = memref.dim %m, %c0 : memref<?xf32>
      %carry = memref.alloca() : memref<f32>
      scf.for %round = %c0 to %rounds step %c1 {
        %second = memref.load %m[%c1] : memref<?xf32>
        memref.store %second, %carry[] : memref<f32>
        memref.store %second, %m[%c0] : memref<?xf32>
        scf.parallel (%i) = (%c1) to (%n) step (%c2) {
          %x = memref.load %m[%i] : memref<?xf32>
          %y = memref.load %carry[] : memref<f32>
          %sum = arith.addf %x, %y : f32
          memref.store %sum, %m[%i] : memref<?xf32>
        }
      }
      return
    }"""
    numbers = np.arange(6, dtype=np.float32)
    compiled(text, target)(numbers, 3)
    assert numbers.tolist() == [4, 8, 2, 10, 4, 12]


@pytest.mark.parametrize("chip", ["sm_75", "sm_80", "sm_89", "sm_90", "sm_100", "sm_120"])
def test_ptx_for_a_chip(chip):
    ptx = emit(MATMUL, "ptx", target="gpu", pipeline=default_pipeline("gpu", chip=chip))
    assert f".target {chip}\n" in ptx


def test_without_a_gpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")  # It hides any GPU from a new process.
    script = f"""import pytest, shapetools
with pytest.raises(shapetools.ShapetoolsError, match="there is no GPU to run on"):
    shapetools.compile({CHAIN!r}, "gpu")([[1.0]])"""
    succeeds(run(sys.executable, "-c", script))
    result = run(SHAPETOOLS, "run", "-", "--target=gpu", "--args=[[[1]]]", stdin=CHAIN)
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and "no GPU" in result.stderr
