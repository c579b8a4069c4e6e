"""Scalar ops that upstream or LLVM lowers wrongly, against the interpreter and NumPy."""

import numpy as np
import pytest

import shapetools
from semantics.interpreter import call
from support.running import at_both_levels, compiled, function

MODES = ["to_nearest_even", "to_nearest_away", "downward", "upward", "toward_zero"]


@at_both_levels
@pytest.mark.parametrize(("narrow", "precision"), [("f16", 11), ("bf16", 8)])
def test_truncf_rounds_in_each_mode(level, narrow, precision):
    types = ", ".join(["f32"] * len(MODES))
    lines = [
        f"%{mode}.narrow = arith.truncf %x {mode} : f32 to {narrow}\n"
        f"%{mode} = arith.extf %{mode}.narrow : {narrow} to f32"
        for mode in MODES
    ]
    text = f"""func.func @main(%x: f32) -> ({types}) {{
      {" ".join(lines)}
      return {", ".join(f"%{mode}" for mode in MODES)} : {types}
    }}"""
    program, module = compiled(text, level=level), shapetools.parse(text)
    near_one = [1 + quarters * 2.0 ** -(precision + 1) for quarters in range(-3, 8)]
    sizes = [0, 1e-45, 2.0**-25, 2.0**-134, 65519, 65520, 3.4e38, np.inf, np.nan, *near_one]
    for x in np.array([sizes, np.negative(sizes)], np.float32).ravel().tolist():
        assert repr([float(one) for one in program(x)]) == repr(call(module, [x])), x


@at_both_levels
@pytest.mark.parametrize("name", ["sitofp", "uitofp"])
def test_an_integer_is_rounded_to_bf16_once(level, name):
    body = f"%h = arith.{name} %a : i64 to bf16 %r = arith.extf %h : bf16 to f32"
    text = function(["i64"], "f32", body)
    program, module = compiled(text, level=level), shapetools.parse(text)
    ties = [odd << shift for odd in (257, 259, 511) for shift in (0, 16, 53)]
    sizes = [0, 2**63 - 1, *(tie + step for tie in ties for step in (-1, 0, 1))]
    for n in [-(2**63), *sizes, *(-size for size in sizes)]:
        assert [program(n)] == call(module, [n]), n


@at_both_levels
def test_the_remainder_of_the_least_integer_does_not_trap(level):
    program = compiled(function(["i32"] * 2, "i32", "%r = arith.remsi %a, %b : i32"), level=level)
    assert [program(-(2**31), -1), program(-7, -2), program(7, 4)] == [0, -1, 3]


@pytest.mark.parametrize("name", ["sin", "cos", "tan", "tanh", "log1p"])
def test_each_part_of_a_complex_function(name):
    type = "complex<f64>"
    program = compiled(function([type], type, f"%r = complex.{name} %a : {type}"))
    for z in [1 + 1e-20j, 1e-20 + 1j, -1 + 1e-20j, -3 - 2j, complex(-0.0, 2), complex(2, -0.0)]:
        parts = [np.array([one.real, one.imag]) for one in (program(z), getattr(np, name)(z))]
        np.testing.assert_allclose(*parts, rtol=1e-12)
        assert np.array_equal(*np.signbit(parts)), z


@pytest.mark.parametrize("name", ["erf", "exp"])
def test_a_global_may_have_the_name_of_a_function_of_libm(name):
    program = compiled(f"""
        memref.global @{name} : memref<f64> = dense<0.0>
        func.func @main(%x: f64) -> f64 {{
          %r = math.{name} %x : f64
          %last = memref.get_global @{name} : memref<f64>
          memref.store %r, %last[] : memref<f64>
          return %r : f64
        }}""")
    assert program(0.0) == (name == "exp")


def test_a_complex_number_has_the_bits_that_it_has_in_memory():
    type, z = "complex<f32>", np.array(1 - 2j, np.complex64)
    to_bits = compiled(function([type], "i64", f"%r = complex.bitcast %a : {type} to i64"))
    from_bits = compiled(function(["f64"], type, f"%r = complex.bitcast %a : f64 to {type}"))
    assert to_bits(z) == z.view(np.int64) and from_bits(z.view(np.float64)) == z
