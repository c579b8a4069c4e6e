"""Programs on which upstream would abort, or write past a buffer."""

import numpy as np
import pytest

import shapetools
from shapetools import ConstraintError, PassError, ShapetoolsError
from support.running import at_both_levels, compiled, floats, function, on_each_target

V, M, LARGE = "tensor<?xf32>", "tensor<?x?xf32>", 2**40
SQUARE = f"{LARGE}x{LARGE}xf32"
N = f"%n = arith.constant {LARGE} : index\n"


@pytest.fixture(autouse=True)
def reproducers_go_elsewhere(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


# By the op that is named: the result's type, and the body.
TOO_LARGE = {
    "tensor.empty": (f"tensor<0x{SQUARE}>", f"%r = tensor.empty() : tensor<0x{SQUARE}>"),
    "memref.alloc": ("memref<?x?xf32>", N + "%r = memref.alloc(%n, %n) : memref<?x?xf32>"),
    "memref.alloca": (f"memref<{LARGE}xi8>", f"%r = memref.alloca() : memref<{LARGE}xi8>"),
    "arith.constant": (
        f"tensor<{LARGE}xi8>",
        f"%r = arith.constant dense<1> : tensor<{LARGE}xi8>",
    ),
    "tensor.cast": (
        M,
        f"""%x = tensor.cast %b : {M} to tensor<{SQUARE}>
        %r = tensor.cast %x : tensor<{SQUARE}> to {M}""",
    ),
    "tensor.expand_shape": (
        M,
        N + f"%r = tensor.expand_shape %a [[0, 1]] output_shape [%n, %n] : {V} into {M}",
    ),
    "tensor.reshape": (
        M,
        f"""{N} %s = tensor.from_elements %n, %n : tensor<2xindex>
        %r = tensor.reshape %a(%s) : ({V}, tensor<2xindex>) -> {M}""",
    ),
    "ub.poison": ("vector<65536xi8>", "%r = ub.poison : vector<65536xi8>"),
    "tosa.slice": (
        M,
        f"""%start = tosa.const_shape {{values = dense<0> : tensor<2xindex>}} : () -> !tosa.shape<2>
        %n = tosa.const_shape {{values = dense<{LARGE}> : tensor<2xindex>}} : () -> !tosa.shape<2>
        %r = tosa.slice %b, %start, %n : ({M}, !tosa.shape<2>, !tosa.shape<2>) -> {M}""",
    ),
}


@at_both_levels
@pytest.mark.parametrize("name", TOO_LARGE)
def test_a_size_that_cannot_exist(name, level):
    with pytest.raises(PassError, match=rf"<text>:\d+:\d+: error: .*'{name}' has .* over 2\^"):
        shapetools.compile(function([V, M], *TOO_LARGE[name]), opt_level=level)


def test_a_size_that_only_folding_shows_to_be_too_large():
    body = N + f"%m = arith.addi %n, %n : index\n%r = tensor.empty(%m, %m) : {M}"
    with pytest.raises(PassError, match=f"<text>:4:6: .*the shape {2 * LARGE}x{2 * LARGE}"):
        shapetools.compile(function([], M, body))


@at_both_levels
def test_a_padding_whose_size_would_wrap(level):
    body = f"""%zero = arith.constant 0.0 : f32
        %r = tensor.pad %a low[0, 0] high[{2**32 - 2}, {2**32 - 2}] {{
        ^bb0(%i: index, %j: index): tensor.yield %zero : f32
        }} : {M} to {M}"""
    with pytest.raises(ConstraintError, match=r"'tensor\.pad': there are too many elements"):
        compiled(function([M], M, body), level=level)(floats(2, 2))


def test_an_empty_result_that_numpy_cannot_hold():
    cube = "tensor<?x?x?xf32>"
    body = f"%r = tensor.reshape %a(%b) : ({V}, tensor<3xindex>) -> {cube}"
    with pytest.raises(ShapetoolsError, match=r"result 0 .* too large for NumPy"):
        compiled(function([V, "tensor<3xindex>"], cube, body))([], [0, LARGE, LARGE])


def test_the_tosa_op_on_which_upstream_aborts_is_named():
    body = f"""%x = tosa.abs %a : ({V}) -> {V}
        %r = tosa.reverse %b {{axis = 0 : i32}} : (tensor<*xf32>) -> {V}"""
    with pytest.raises(PassError, match=r"<text>:3:14: .*crash on 'tosa\.reverse' of tensor<\*"):
        shapetools.compile(function([V, "tensor<*xf32>"], V, body))


def test_the_tosa_op_that_upstream_lowers_to_bad_ir_is_named():
    body = f"%r = tosa.argmax %a {{axis = 1 : i32}} : ({M}) -> tensor<2xi32>"
    with pytest.raises(PassError, match=r"<text>:2:6: .*cannot lower this 'tosa\.argmax'"):
        shapetools.compile(function([M], "tensor<2xi32>", body))


@on_each_target
@at_both_levels
def test_the_indices_of_a_tosa_gather_are_checked(target, level):
    types = ["tensor<1x3x2xf32>", "tensor<1x?xi32>"]
    body = f"%r = tosa.gather %a, %b : ({', '.join(types)}) -> tensor<1x?x2xf32>"
    program, table = (
        compiled(function(types, "tensor<1x?x2xf32>", body), target, level),
        floats(3, 2),
    )
    np.testing.assert_array_equal(program(table[None], [[2, 0]])[0], table[[2, 0]])
    for token in (3, -1, 2**30):
        with pytest.raises(ConstraintError, match=r"'tosa\.gather': an index is out of range"):
            program(table[None], [[0, token]])
