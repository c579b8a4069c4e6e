"""Our own lowerings of TOSA, beyond the reproducers in tests/upstream/faults."""

import numpy as np
import pytest

import shapetools
from shapetools import ConstraintError, PassError

IMAGE = "tensor<?x?x?x?xf32>"
at_both_levels = pytest.mark.parametrize("level", [0, 2])


def shape(name, numbers):
    values = f"dense<{numbers}> : tensor<{len(numbers)}xindex>"
    return f"%{name} = tosa.const_shape {{values = {values}}} : () -> !tosa.shape<{len(numbers)}>"


@at_both_levels
def test_a_resize_of_dynamic_extents_stays_between_its_pixels(level):
    text = f"""func.func @main(%x: {IMAGE}) -> {IMAGE} {{
      {shape("scale", [1, 1, 4, 2])}
      {shape("offset", [0, -1])}
      {shape("border", [0, 1])}
      %r = tosa.resize %x, %scale, %offset, %border {{mode = BILINEAR}}
        : ({IMAGE}, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> {IMAGE}
      return %r : {IMAGE}
    }}"""
    program = shapetools.compile(text, opt_level=level)
    for row in ([3e38, 3e38], [1, 5, -3], [7]):
        expected = np.interp(np.arange(2 * len(row)) / 2 - 0.25, range(len(row)), row)
        result = program(np.float32(row).reshape(1, 1, -1, 1))
        np.testing.assert_allclose(result, expected.reshape(1, 1, -1, 1), rtol=1e-6)


@at_both_levels
def test_a_transposed_convolution_whose_stride_does_not_divide_its_kernel(level):
    types = f"{IMAGE}, tensor<2x3x2x3xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>"
    text = f"""func.func @main(%x: {IMAGE}, %w: tensor<2x3x2x3xf32>, %b: tensor<2xf32>)
        -> {IMAGE} {{
      %zp = "tosa.const"() {{values = dense<0.0> : tensor<1xf32>}} : () -> tensor<1xf32>
      %r = tosa.transpose_conv2d %x, %w, %b, %zp, %zp
        {{acc_type = f32, out_pad = array<i64: -1, 2, 1, -1>, stride = array<i64: 2, 3>}}
        : ({types}) -> {IMAGE}
      return %r : {IMAGE}
    }}"""
    random = np.random.default_rng(0)
    x, w, b = (np.float32(random.integers(-9, 9, n)) for n in [(2, 3, 2, 3), (2, 3, 2, 3), 2])
    whole = np.zeros((2, 7, 5, 2), np.float32)
    for i, j in np.ndindex(3, 2):
        whole[:, i : i + 5 : 2, j : j + 4 : 3] += x @ w[:, i, j].T
    expected = np.pad(whole, [(0, 0), (0, 2), (1, 0), (0, 0)])[:, 1:, :-1] + b
    np.testing.assert_array_equal(shapetools.compile(text, opt_level=level)(x, w, b), expected)


def test_a_loop_whose_condition_has_an_axis():
    one = "tensor<1xi32>"
    text = f"""func.func @main(%x: {one}, %limit: {one}) -> {one} {{
      %r = tosa.while_loop (%n = %x) : ({one}) -> {one} {{
        %again = tosa.greater %limit, %n : ({one}, {one}) -> tensor<1xi1>
        tosa.yield %again : tensor<1xi1>
      }} do {{
      ^bb0(%n: {one}):
        %twice = tosa.add %n, %n : ({one}, {one}) -> {one}
        tosa.yield %twice : {one}
      }}
      return %r : {one}
    }}"""
    assert shapetools.compile(text)([3], [20]).tolist() == [24]


def test_a_table_that_is_too_short():
    row = "tensor<?xi8>"
    program = shapetools.compile(f"""func.func @main(%x: {row}, %table: {row}) -> {row} {{
      %r = tosa.table %x, %table : ({row}, {row}) -> {row}
      return %r : {row}
    }}""")
    assert program([5], list(range(-128, 128))).tolist() == [5]
    with pytest.raises(ConstraintError, match="fewer than 256 entries"):
        program([5], [1, 2])


def test_a_tile_of_an_unknown_multiple():
    text = f"""func.func @main(%x: tensor<2xi8>) -> tensor<?xi8> {{
      {shape("multiples", [-1])}
      %r = tosa.tile %x, %multiples : (tensor<2xi8>, !tosa.shape<1>) -> tensor<?xi8>
      return %r : tensor<?xi8>
    }}"""
    with pytest.raises(PassError, match="negative multiple"):
        shapetools.compile(text)
