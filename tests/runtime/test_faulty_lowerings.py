"""Ops that upstream's lowerings get wrong, against Python's and NumPy's values."""

import itertools

import numpy as np
import pytest

import shapetools
from support.running import at_both_levels, compiled, function

LEAST, GREATEST = -(2**63), 2**63 - 1


@at_both_levels
def test_index_divides_at_the_ends_of_its_range(level):
    program = compiled(
        """func.func @main(%n: index, %d: index) -> (index, index) {
          %up = index.ceildivs %n, %d
          %down = index.floordivs %n, %d
          return %up, %down : index, index
        }""",
        level=level,
    )
    numbers = [LEAST, LEAST + 1, -7, -1, 1, 3, GREATEST]
    for n, d in set(itertools.product([0, *numbers], numbers)) - {(LEAST, -1)}:
        assert program(n, d) == (-(-n // d), n // d), (n, d)


@at_both_levels
def test_a_power_of_one_bit(level):
    program = compiled(function(["i1"] * 2, "i1", "%r = math.ipowi %a, %b : i1"), level=level)
    assert [program(True, True), program(True, False), program(False, False)] == [True] * 3


@pytest.mark.parametrize(("type", "dtype"), [("f16", np.float16), ("f32", np.float32)])
def test_tosas_extrema_of_infinities(type, dtype):
    row, image = f"tensor<2x{type}>", f"tensor<1x1x2x1x{type}>"
    one = f"tensor<1x{type}>"
    types = f"{one}, {one}, tensor<i32>, {image}, {row}"
    program = compiled(f"""
        func.func @main(%x: {row}, %image: {image}) -> ({types}) {{
          %max = tosa.reduce_max %x {{axis = 0 : i32}} : ({row}) -> {one}
          %min = tosa.reduce_min %x {{axis = 0 : i32}} : ({row}) -> {one}
          %at = tosa.argmax %x {{axis = 0 : i32}} : ({row}) -> tensor<i32>
          %pool = tosa.max_pool2d %image {{kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>,
              pad = array<i64: 0, 0, 1, 0>}} : ({image}) -> {image}
          %clamp = tosa.clamp %x {{min_val = {np.finfo(dtype).min:.9e} : {type},
              max_val = 1.0 : {type}}} : ({row}) -> {row}
          return %max, %min, %at, %pool, %clamp : {types}
        }}""")
    least = np.finfo(dtype).min
    for x in np.array([[-np.inf, -np.inf], [np.inf, np.inf], [-np.inf, least], [1, 2]], dtype):
        results = [result.ravel().tolist() for result in program(x, x.reshape(1, 1, 2, 1))]
        pooled, clamped = [x[0], x.max()], x.clip(least, 1).tolist()
        assert results == [[x.max()], [x.min()], [x.argmax()], pooled, clamped]


@at_both_levels
@pytest.mark.parametrize(
    ("vector", "write", "expected"),
    [
        ("2x3", ", %mask {in_bounds = [true, true]}", [[-1, -1, 3], [4, 5, 6]]),
        ("3", " {in_bounds = [true]}", [[-1, -1, -1], [4, 5, 6]]),
        ("2", " {permutation_map = affine_map<(i, j) -> (i)>}", [[-1, 2, 3], [-1, 5, 6]]),
        ("2x3", " {permutation_map = affine_map<(i, j) -> (j, i)>}", [[-1, -1, 3], [-1, -1, 6]]),
    ],
)
def test_a_transfer_keeps_the_elements_that_it_does_not_write(vector, write, expected, level):
    body = f"""
        %c0 = arith.constant 0 : index
        %mask = vector.constant_mask [1, 2] : vector<2x3xi1>
        %v = vector.broadcast %b : i32 to vector<{vector}xi32>
        %r = vector.transfer_write %v, %a[%c0, %c0]{write}
            : vector<{vector}xi32>, tensor<2x3xi32>"""
    program = compiled(function(["tensor<2x3xi32>", "i32"], "tensor<2x3xi32>", body), level=level)
    assert program(np.array([[1, 2, 3], [4, 5, 6]], np.int32), -1).tolist() == expected


@at_both_levels
def test_a_vector_of_two_dimensions_is_loaded_and_stored(level):
    body = """
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %r = vector.load %a[%c0, %c1, %c0] : memref<2x3x4xf32>, vector<2x3xf32>
        vector.store %r, %a[%c1, %c0, %c1] : memref<2x3x4xf32>, vector<2x3xf32>"""
    memory = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    expected = memory.copy()
    expected[1, :2, 1:] = memory[0, 1:, :3]
    program = compiled(function(["memref<2x3x4xf32>"], "vector<2x3xf32>", body), level=level)
    assert program(memory).tolist() == expected[0, 1:, :3].tolist()
    assert memory.tolist() == expected.tolist()


@at_both_levels
@pytest.mark.parametrize("stride", [LEAST, LEAST // 2, 2**62])
def test_one_row_may_have_any_stride(stride, level):
    body = f"""
        %step = arith.constant {stride} : index
        %r = tensor.extract_slice %a[1, 0] [1, 2] [%step, 1] : tensor<2x2xi8> to tensor<1x2xi8>"""
    program = shapetools.compile(
        function(["tensor<2x2xi8>"], "tensor<1x2xi8>", body), opt_level=level
    )
    assert program(np.array([[1, 2], [3, 4]], np.int8)).tolist() == [[3, 4]]
