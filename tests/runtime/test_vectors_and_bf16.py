"""Types of the entry that NumPy has no array of its own for."""

import json
import math
import re
import sys

import numpy as np
import pytest
from ml_dtypes import bfloat16

import shapetools
from shapetools import PassError, UsageError
from support.helpers import SHAPETOOLS, run, succeeds
from support.running import at_both_levels, compiled, function, on_each_target

SCALE = """!t = tensor<?xbf16>
func.func @main(%x: !t, %by: bf16, %sum: memref<bf16>, %v: vector<2xbf16>)
    -> (!t, bf16, vector<2xbf16>) {
  %r = linalg.map ins(%x : !t) outs(%x : !t) (%item: bf16, %old: bf16) {
    %scaled = arith.mulf %item, %by : bf16
    linalg.yield %scaled : bf16
  }
  %old = memref.load %sum[] : memref<bf16>
  %new = arith.addf %old, %by : bf16
  memref.store %new, %sum[] : memref<bf16>
  %twice = arith.addf %v, %v : vector<2xbf16>
  return %r, %new, %twice : !t, bf16, vector<2xbf16>
}"""


@on_each_target
@at_both_levels
def test_bf16_crosses_as_bfloat16(target, level):
    program, total = compiled(SCALE, target, level), np.array(1, bfloat16)
    x = np.linspace(-9, 9, 301).astype(bfloat16)[::-1]
    scaled, new, twice = program(x, bfloat16(1.7), total, [1.5, 2**70])
    assert scaled.dtype == bfloat16 and scaled.tolist() == (x * bfloat16(1.7)).tolist()
    assert type(new) is bfloat16 and new == total == bfloat16(1) + bfloat16(1.7)
    assert twice.dtype == bfloat16 and twice.tolist() == [3, 2**71]


@pytest.mark.parametrize("dtype", ["uint16", "float16", "float32"])
def test_no_other_dtype_passes_for_bf16(dtype):
    with pytest.raises(UsageError, match=f"argument 0 .* dtype bfloat16, but got {dtype}"):
        compiled(SCALE)(np.ones(2, dtype), 1, np.array(1, bfloat16), [1, 2])


def test_a_read_only_nan_is_not_taken_for_a_write():
    nan = np.broadcast_to(np.array(np.nan, bfloat16), ())
    text = function(["memref<bf16>"], "bf16", "%r = memref.load %a[] : memref<bf16>")
    assert np.isnan(compiled(text)(nan))


def test_bf16_in_json():
    given = '[[1, -0.5], 3, {"shape": []}, [0.25, 1.001]]'
    printed = succeeds(run(SHAPETOOLS, "run", "-", "--args", given, stdin=SCALE))
    assert json.loads(printed) == [[3, -1.5], 3, [0.5, 2]]


def test_an_npz_file_holds_the_bits_of_bf16(tmp_path):
    one, two, four = np.array([0x3F80, 0x4000, 0x4080], np.uint16)
    given = {"in0": np.array([one, two], ">u2"), "in1": two, "in2": two}
    command = [SHAPETOOLS, "run", "-", "--input=in.npz", "--output=out.npz"]
    np.savez(tmp_path / "in.npz", **given, in3=np.array([1, 2], bfloat16))
    succeeds(run(*command, stdin=SCALE, cwd=tmp_path))
    written = np.load(tmp_path / "out.npz")
    for key, wanted in {"out0": [two, four], "out1": four, "out2": [two, four]}.items():
        np.testing.assert_array_equal(written[key], np.array(wanted), strict=True)

    np.savez(tmp_path / "in.npz", **given, in3=np.ones(2, np.float16))
    result = run(*command, stdin=SCALE, cwd=tmp_path)
    assert result.returncode == 2 and "3 (vector<2xbf16>) needs its bits as uint16" in result.stderr


def test_ml_dtypes_is_imported_only_for_bf16():
    text = "func.func @main(%a: f32) -> f32 { return %a : f32 }"
    script = f"import sys, shapetools; shapetools.compile({text!r})(1); print(*sys.modules)"
    assert "ml_dtypes" not in succeeds(run(sys.executable, "-c", script)).split()


CALLER = r"""
#include "libscale.h"
#include <stdio.h>

int main(void) {
  uint16_t data[] = {0x3F80, 0x4000}, total = 0x4000;
  shapetools_array pair = {data, 1, {2}}, two = {data + 1}, sum = {&total}, out[3];
  if (scale_main(&pair, &two, &sum, &pair, out, out + 1, out + 2, NULL))
    return 1;
  printf("%x %x %x", ((uint16_t *)out[0].data)[0], total, ((uint16_t *)out[2].data)[1]);
}
"""


def test_a_library_takes_bf16_and_vectors(tmp_path):
    shapetools.emit(SCALE, "library", tmp_path / "libscale.so")
    assert "in3: bfloat16 [2], each a uint16_t" in (tmp_path / "libscale.h").read_text()
    (tmp_path / "caller.c").write_text(CALLER)
    succeeds(run("cc", "caller.c", "libscale.so", "-Wl,-rpath,$ORIGIN", cwd=tmp_path))
    assert succeeds(run("./a.out", cwd=tmp_path)) == "4000 4080 4080"


LANES = {
    "i1": bool,
    "i4": np.int8,
    "ui4": np.uint8,
    "ui8": np.uint8,
    "i24": np.int32,
    "ui32": np.uint32,
    "index": np.int64,
    "i100": object,
    "bf16": bfloat16,
    "f16": np.float16,
    "f32": np.float32,
}


@pytest.mark.parametrize(("target", "level"), [("cpu", 0), ("cpu", 2), ("gpu-emulated", 2)])
@pytest.mark.parametrize("element", LANES)
def test_a_vector_is_an_array_of_its_shape(element, target, level):
    line, grid, point = (f"vector<{shape}{element}>" for shape in ("11x", "2x3x5x", ""))
    program = compiled(
        f"""func.func @main(%a: {line}, %b: {grid}, %c: {point})
            -> (vector<3x{element}>, vector<5x2x3x{element}>, {point}, {element}) {{
          %some = vector.shuffle %a, %a [10, 0, 4] : {line}, {line}
          %turned = vector.transpose %b, [2, 0, 1] : {grid} to vector<5x2x3x{element}>
          %lane = vector.extract %b[1, 0, 3] : {element} from {grid}
          return %some, %turned, %c, %lane
            : vector<3x{element}>, vector<5x2x3x{element}>, {point}, {element}
        }}""",
        target,
        level,
    )
    low = 0 if element.startswith("u") else -2
    a, b, c = (
        (np.arange(4, 4 + math.prod(shape)) % 7 + low).reshape(shape).astype(LANES[element])
        for shape in [(11,), (2, 3, 5), ()]
    )
    *vectors, lane = program(a, b, c)
    for result, wanted in zip(vectors, [a[[10, 0, 4]], b.transpose(2, 0, 1), c], strict=True):
        assert result.dtype == wanted.dtype and result.tolist() == wanted.tolist()
    assert lane == b[1, 0, 3]


@on_each_target
@at_both_levels
@pytest.mark.parametrize("element", ["i1", "i32"])
def test_a_tensor_of_vectors_has_their_axes_last(element, target, level):
    one = f"vector<2x3x{element}>"
    type = f"tensor<?x{one}>"
    body = f"""%r = linalg.map ins(%a : {type}) outs(%a : {type}) (%item: {one}, %old: {one}) {{
      %mixed = arith.xori %item, %b : {one}
      linalg.yield %mixed : {one}
    }}"""
    program = compiled(function([type, one], type, body), target, level)
    x = (np.arange(30) % 4).reshape(5, 2, 3).astype(bool if element == "i1" else np.int32)
    for given in (x, x[:0]):
        np.testing.assert_array_equal(program(given, x[1]), given ^ x[1], strict=True)
    with pytest.raises(UsageError, match=r"argument 1 \(vector<2x3.* needs extent 0 to be 2"):
        program(x, x[0, :1])


@pytest.mark.parametrize(
    ("type", "reason"),
    [
        ("vector<[4]xf32>", "scalable"),
        ("memref<2xvector<4xf32>>", "use a tensor of vectors"),
        ("tensor<*xvector<4xf32>>", "needs a rank"),
        ("vector<4xf8E5M2>", "NumPy has no array"),
    ],
)
def test_vectors_that_cannot_be_passed(type, reason):
    with pytest.raises(PassError, match=f"argument 0 .{re.escape(type)}.*{reason}"):
        shapetools.compile(f"func.func @main(%a: {type}) {{ return }}")
