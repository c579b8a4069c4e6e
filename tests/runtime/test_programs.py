"""Programs that upstream's passes alone do not take to machine code."""

import numpy as np
import pytest

from shapetools import emit
from support.running import compiled, floats, function

V, U, STRIDED = "tensor<?xf32>", "tensor<*xf32>", "memref<2xf32, strided<[2], offset: 1>>"
FLAT, TILED = "tensor<6xf32>", "tensor<3x2xf32>"
TILING = "inner_dims_pos = [0] inner_tiles = [2] into %b"

# The argument types, the result type, the body, the arguments and the result.
PROGRAMS = {
    "f64 to f16": (["f64"], "f16", "%r = arith.truncf %a : f64 to f16", [0.1], np.float16(0.1)),
    "bf16": (
        ["f64"], "f64",
        """%x = arith.truncf %a : f64 to bf16
        %y = arith.mulf %x, %x : bf16
        %r = arith.extf %y : bf16 to f64""",
        [1 + 2**-8 + 2**-40], 1 + 2**-6,
    ),
    "i128": (["i128", "i128"], "i128", "%r = arith.divsi %a, %b : i128", [2**100, -(2**97)], -8),
    "leading zeros": (
        ["tensor<?xi32>"], "tensor<?xi32>", "%r = math.ctlz %a : tensor<?xi32>", [[1, 0]], [31, 32],
    ),
    "bitcast": (
        ["tensor<?xui32>"], V, f"%r = tensor.bitcast %a : tensor<?xui32> to {V}",
        [[0x3F800000]], [1],
    ),
    "pack": (
        [FLAT, TILED], TILED, f"%r = linalg.pack %a {TILING} : {FLAT} -> {TILED}",
        [floats(6), floats(3, 2)], floats(6).reshape(3, 2),
    ),
    "unpack": (
        [TILED, FLAT], FLAT, f"%r = linalg.unpack %a {TILING} : {TILED} -> {FLAT}",
        [floats(3, 2), floats(6)], floats(3, 2).ravel(),
    ),
    "affine loop": (
        [V], V,
        f"""%r = affine.for %i = 0 to 2 iter_args(%x = %a) -> {V} {{
          %y = arith.addf %x, %x : {V}
          affine.yield %y : {V}
        }}""",
        [[1, 2]], [4, 8],
    ),
    "unranked loop": (
        [U, "index", "index", "index"], U,
        f"""%r = scf.for %i = %b to %c step %d iter_args(%x = %a) -> {U} {{
          %y = arith.addf %x, %a : {U}
          scf.yield %y : {U}
        }}""",
        [[[1, 2]], 0, 2, 1], [[3, 6]],
    ),
    "unchosen poison": (
        ["i1", V], V, f"%p = ub.poison : {V}\n%r = arith.select %a, %b, %p : {V}", [True, [1]], [1],
    ),
    "choice of a longer tensor": (
        ["i1", V, V], V, f"%r = arith.select %a, %b, %c : {V}", [False, [1], [2, 3]], [2, 3],
    ),
    "choice of another rank": (
        ["i1", U, U], U, f"%r = arith.select %a, %b, %c : {U}", [False, 1, [[2, 3]]], [[2, 3]],
    ),
    "unsigned tosa": (
        ["tensor<?xui8>"], V, f"%r = tosa.cast %a : (tensor<?xui8>) -> {V}", [[255]], [255],
    ),
    "strided result": (
        ["memref<6xf32>"], STRIDED,
        f"%r = memref.subview %a[1] [2] [2] : memref<6xf32> to {STRIDED}",
        [floats(6)], floats(6)[1:4:2],
    ),
    "unranked tosa": ([V], U, f"%r = tosa.abs %a : ({V}) -> {U}", [[-1]], [1]),
}  # fmt: skip


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program(name):
    types, result, body, arguments, expected = PROGRAMS[name]
    text = function(types, result, body)
    for target, level in (("cpu", 0), ("cpu", 2), ("gpu-emulated", 2)):
        np.testing.assert_array_equal(compiled(text, target, level)(*arguments), expected)
    assert ".extern" not in emit(text, "ptx", target="gpu")
