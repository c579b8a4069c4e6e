"""Where a GPU differs from the CPU that emulates it."""

import re

import numpy as np
import pytest

import shapetools
from shapetools import PassError, ShapetoolsError, default_pipeline
from support.gpu import assembled
from support.running import compiled, floats, function


def emulated_with(text, old, new):
    pipeline = default_pipeline("gpu-emulated")
    passes = [new if name == old else name for name in pipeline.stages["gpu"]]
    return shapetools.compile(text, "gpu-emulated", pipeline=pipeline.replace("gpu", passes))


@pytest.mark.parametrize("element", ["f16", "bf16", "f32", "f64"])
def test_roots_are_exact(element):
    type = f"tensor<?x{element}>"
    text = function([type], type, f"%x = math.sqrt %a : {type}\n%r = math.rsqrt %x : {type}")
    ptx = assembled(text).ptx
    assert "sqrt.rn" in ptx and "approx" not in ptx


def powers(width):
    base, exponent = "tensor<?xf32>", f"tensor<?xi{width}>"
    return function([base, exponent], base, f"%r = math.fpowi %a, %b : {base}, {exponent}")


@pytest.mark.parametrize("width", [8, 16, 32, 64])
def test_an_exponent_of_any_width(width):
    exponents = np.array([-2, 3, 2**32 + 1 if width == 64 else 101], f"int{width}")
    result = compiled(powers(width), "gpu-emulated")(np.float32([2, -3, -1]), exponents)
    assert result.tolist() == [0.25, -27, -1]
    ptx = assembled(powers(width)).ptx
    assert (".entry" in ptx) == (width <= 32) and "call" not in ptx


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (powers(8), "would pass a i8 where libdevice takes an i32"),
        (
            function(["tensor<?xf32>"], "tensor<?xf32>", "%r = math.sqrt %a : tensor<?xf32>"),
            "'math.sqrt' would be approximate",
        ),
    ],
    ids=["fpowi", "sqrt"],
)
def test_the_emulator_refuses_what_libdevice_gets_wrong(text, message):
    with pytest.raises(PassError, match=message):
        emulated_with(text, "runtime-prepare-libdevice-calls", "cse")


def in_memory_space(space):
    type = f"memref<?xf32, {space}>"
    return f"""func.func @main(%x: {type}, %y: {type}) {{
      %plain = memref.memory_space_cast %x : {type} to memref<?xf32>
      linalg.add ins(%x, %plain : {type}, memref<?xf32>) outs(%y : {type})
      return
    }}"""


@pytest.mark.parametrize("space", ["1", "3", "#gpu.address_space<workgroup>"])
def test_a_memory_space_is_global_memory(space):
    x, y = floats(5), np.zeros(5, np.float32)
    compiled(in_memory_space(space), "gpu-emulated")(x, y)
    assert (y == 2 * x).all()
    accesses = re.findall(r"(?:ld|st)\.(\w+)", assembled(in_memory_space(space)).ptx)
    assert set(accesses) == {"param", "global"}


def test_the_emulator_refuses_a_host_pointer():
    type = "memref<?xf32, 1>"
    text = (
        f"func.func @main(%x: {type}) {{ linalg.negf ins(%x : {type}) outs(%x : {type}) return }}"
    )
    program = emulated_with(text, "runtime-drop-memory-spaces", "cse")
    with pytest.raises(ShapetoolsError, match="an address that is not on the device"):
        program(floats(5))


def sum_of(count):
    type, axes = f"tensor<{'1x' * 19}2xf32>", ", ".join(f"d{axis}" for axis in range(20))
    maps = ", ".join([f"affine_map<({axes}) -> ({axes})>"] * (count + 1))
    sums = "".join(f"%s{at + 1} = arith.addf %s{at}, %x{at + 1} : f32\n" for at in range(count - 1))
    return f"""func.func @main({", ".join(f"%t{at}: {type}" for at in range(count))}) -> {type} {{
      %empty = tensor.empty() : {type}
      %r = linalg.generic {{indexing_maps = [{maps}], iterator_types = {["parallel"] * 20}}}
          ins({", ".join(f"%t{at}" for at in range(count))} : {", ".join([type] * count)})
          outs(%empty : {type}) {{
        ^bb0(%s0: f32, {", ".join(f"%x{at + 1}: f32" for at in range(count))}):
          {sums} linalg.yield %s{count - 1} : f32
      }} -> {type}
      return %r : {type}
    }}""".replace("'", '"')


@pytest.mark.parametrize(("count", "is_kernel"), [(10, True), (11, False)])
def test_the_limit_on_parameters(count, is_kernel):
    ones = np.ones((1,) * 19 + (2,), np.float32)
    assert (compiled(sum_of(count), "gpu-emulated")(*[ones] * count) == count).all()
    assert (".entry" in assembled(sum_of(count)).ptx) == is_kernel


@pytest.mark.parametrize("wide", ["f80", "f128"])
def test_floats_that_a_gpu_lacks_stay_on_the_host(wide):
    type, inner = "tensor<?xf64>", f"tensor<?x{wide}>"
    body = f"""%x = arith.extf %a : {type} to {inner}
        %y = arith.mulf %x, %x : {inner}
        %r = arith.truncf %y : {inner} to {type}"""
    text = function([type], type, body)
    assert compiled(text, "gpu-emulated")(np.array([3.0, 0.5])).tolist() == [9, 0.25]
    assert ".entry" not in assembled(text).ptx


@pytest.mark.parametrize(
    ("parameters", "message"),
    [(["f128"], "a GPU has no f128"), (["f64"] * 513, "4104 bytes of parameters")],
    ids=["f128", "many"],
)
def test_a_kernel_beyond_the_limits_is_refused_on_both_targets(parameters, message):
    named = ", ".join(f"%x{at}: {type}" for at, type in enumerate(parameters))
    module = shapetools.parse(f"""module attributes {{gpu.container_module}} {{ gpu.module @m {{
      gpu.func @k({named}) kernel {{ %y = arith.negf %x0 : {parameters[0]}  gpu.return }} }} }}""")
    with pytest.raises(PassError, match=message):
        shapetools.run_pipeline(module, "runtime-call-kernels")
