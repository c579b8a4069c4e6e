"""What the tests of compiled code share."""

import functools
import json
import re
from pathlib import Path

import numpy as np
import pytest

import shapetools
from shapetools.bridge import native
from shapetools.runtime.exchange import from_json
from shapetools.toolchain import find_libdevice
from support.skips import NO_GPU

needs_gpu = pytest.mark.skipif(native.cuda_problem() is not None, reason=NO_GPU)
on_each_target = pytest.mark.parametrize(
    "target", ["cpu", "gpu-emulated", pytest.param("gpu", marks=needs_gpu)]
)
at_both_levels = pytest.mark.parametrize("level", [0, 2])

MATMUL = """func.func @main(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %m = tensor.dim %a, %c0 : tensor<?x?xf32>
  %n = tensor.dim %b, %c1 : tensor<?x?xf32>
  %zeros = tensor.splat %zero[%m, %n] : tensor<?x?xf32>
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>)
                     outs(%zeros : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}"""


def ptxas() -> Path:
    """NVIDIA's assembler, which comes in the same wheel as libdevice."""
    return Path(find_libdevice()).parents[2] / "bin" / "ptxas"


@functools.cache
def compiled(text, target="cpu", level=2):
    return shapetools.compile(text, target, opt_level=level)


def function(arguments, results, body):
    """`arguments` are types, and are named %a, %b and so on. The body makes %r."""
    named = ", ".join(f"%{name}: {type}" for name, type in zip("abcdef", arguments, strict=False))
    return f"func.func @main({named}) -> {results} {{\n{body}\nreturn %r : {results}\n}}"


def floats(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape).astype(np.float32)


def wrong_calls(program, text):
    """The `// call:` lines of `text` that `program` does not meet, with what it gives."""
    wrong = []
    for line in re.findall(r"// call: (.*) -> (.*)", text):
        arguments, expected = map(json.loads, line)
        if expected == "undefined":
            continue
        try:
            results = program(*from_json(arguments, program._signature))
            results = results if isinstance(results, tuple) else [results]
            got = [
                {"shape": list(result.shape)} if isinstance(wanted, dict) else result.tolist()
                for result, wanted in zip(results, expected, strict=False)
            ]
        except shapetools.ConstraintError:
            got = "error"
        if got != expected:
            wrong.append((line, got))
    return wrong
