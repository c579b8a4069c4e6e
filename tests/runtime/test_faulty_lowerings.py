"""Ops that upstream's lowerings get wrong, against Python's and NumPy's values."""

import itertools

import numpy as np
import pytest

import shapetools
from support.running import at_both_levels, compiled, function, on_each_target

LEAST, GREATEST = -(2**63), 2**63 - 1


def assert_identical(actual, expected):
    """To the sign of a zero. All NaNs are alike."""
    assert repr(np.asarray(actual).tolist()) == repr(np.asarray(expected).tolist())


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


def summing_loop(type, sign):
    """Sums the squares of the induction variable, from %a to %b in steps of %c."""
    extend = "index_cast" if type == "index" else "extui" if sign else "extsi"
    return f"""
        %zero = arith.constant 0 : i128
        %r = scf.for {sign} %i = %a to %b step %c iter_args(%sum = %zero) -> i128 : {type} {{
          %wide = arith.{extend} %i : {type} to i128
          %square = arith.muli %wide, %wide : i128
          %next = arith.addi %sum, %square : i128
          scf.yield %next : i128
        }}"""


@at_both_levels
@pytest.mark.parametrize(
    ("type", "sign", "bounds"),
    [
        ("i8", "", (-100, 100, 10)),
        ("i8", "", (0, 127, 100)),
        ("i8", "unsigned", (0, 250, 100)),
        ("i8", "unsigned", (0, 100, 130)),
        ("i1", "unsigned", (0, 1, 1)),
        ("i32", "", (-2 * 10**9, 2 * 10**9, 10**9)),
        ("index", "", (-5 * 10**18, GREATEST, 4 * 10**18)),
    ],
)
def test_a_loop_whose_constants_fill_their_type(type, sign, bounds, level):
    constants = "".join(
        f"%{name} = arith.constant {number} : {type}\n"
        for name, number in zip("abc", bounds, strict=True)
    )
    program = compiled(function([], "i128", constants + summing_loop(type, sign)), level=level)
    assert program() == sum(i * i for i in range(*bounds))


@at_both_levels
def test_a_narrow_induction_variable_does_not_wrap(level):
    program = compiled(function(["i8"] * 3, "i128", summing_loop("i8", "")), level=level)
    for bounds in [(-128, 127, 127), (0, 127, 50), (5, -5, 1)]:
        assert program(*bounds) == sum(i * i for i in range(*bounds))


@at_both_levels
def test_affine_at_the_ends_of_the_range(level):
    program = compiled(
        """func.func @main(%n: index) -> (index, index, index) {
          %up = affine.apply affine_map<(n) -> (n ceildiv 2)>(%n)
          %one = arith.constant 1 : index
          %two = arith.constant 2 : index
          %own = arith.divsi %n, %two : index
          %count = affine.for %i = -5000000000000000000 to 5000000000000000000
              step 1000000000000000000 iter_args(%sum = %one) -> index {
            %next = arith.addi %sum, %one : index
            affine.yield %next : index
          }
          return %up, %own, %count : index, index, index
        }""",
        level=level,
    )
    for n in [LEAST, LEAST + 1, -3, 0, 3, GREATEST]:
        assert program(n) == (-(-n // 2), -(-n // 2) if n < 0 else n // 2, 11)


@at_both_levels
def test_a_switch_compares_all_64_bits(level):
    cases = [0, -1, 2**30, 2**32, 2**32 + 1, LEAST]
    body = "%r = scf.index_switch %a -> i8\n"
    for result, label in enumerate([*(f"case {case}" for case in cases), "default"]):
        body += f"{label} {{ %x = arith.constant {result} : i8  scf.yield %x : i8 }}\n"
    program = compiled(function(["index"], "i8", body), level=level)
    assert [program(case) for case in cases] == list(range(len(cases)))
    for other in [1, 2**30 + 3, 2**30 + 4, 2**32 - 1, 2**33, GREATEST]:
        assert program(other) == len(cases)


@at_both_levels
def test_masks_compare_all_64_bits(level):
    body = """
        %mask = vector.create_mask %a : vector<2xi1>
        %nine = arith.constant 9 : i32
        %zeros = arith.constant dense<0> : vector<2xi32>
        %far = arith.maxsi %a, %c : index
        %read = vector.transfer_read %b[%far], %nine : memref<?xi32>, vector<2xi32>
        %r = arith.select %mask, %read, %zeros : vector<2xi1>, vector<2xi32>"""
    types = ["index", "memref<?xi32>", "index"]
    program = compiled(function(types, "vector<2xi32>", body), level=level)
    for bound, expected in [(1, [2, 0]), (2**32, [9, 9]), (1 - 2**32, [0, 0])]:
        assert program(bound, np.array([1, 2], np.int32), 0).tolist() == expected


@at_both_levels
def test_transfers_under_a_mask_op(level):
    tensor, vector, mask = "tensor<2x2xi32>", "vector<2x2xi32>", "vector<2x2xi1>"
    body = f"""
        %c0 = arith.constant 0 : index
        %pad = arith.constant 0 : i32
        %v = vector.mask %c {{
          vector.transfer_read %a[%c0, %c0], %pad : {tensor}, {vector}
        }} : {mask} -> {vector}
        %r = vector.mask %c {{
          vector.transfer_write %v, %b[%c0, %c0] : {vector}, {tensor}
        }} : {mask} -> {tensor}"""
    program = compiled(function([tensor, tensor, mask], tensor, body), level=level)
    old = np.full((2, 2), 7, np.int32)
    assert program([[1, 2], [3, 4]], old, np.eye(2, dtype=bool)).tolist() == [[1, 7], [7, 4]]
    assert (old == 7).all()


@at_both_levels
def test_a_masked_load_and_store_of_two_dimensions(level):
    types = "memref<2x2xi8>, vector<2x2xi1>, vector<2x2xi8>"
    body = f"""
        %c0 = arith.constant 0 : index
        %r = vector.maskedload %a[%c0, %c0], %b, %c : {types} into vector<2x2xi8>
        vector.maskedstore %a[%c0, %c0], %b, %c : {types}"""
    program = compiled(function(types.split(", "), "vector<2x2xi8>", body), level=level)
    memory = np.array([[1, 2], [3, 4]], np.int8)
    assert program(memory, np.eye(2, dtype=bool), [[5, 6], [7, 8]]).tolist() == [[1, 6], [7, 4]]
    assert memory.tolist() == [[5, 2], [3, 8]]


def test_a_masked_load_stays_before_a_store():
    types = "memref<2xi8>, vector<2xi1>, vector<2xi8>"
    body = f"""
        %c0 = arith.constant 0 : index
        %pad = arith.constant 0 : i8
        %old = vector.transfer_read %a[%c0], %pad, %b : memref<2xi8>, vector<2xi8>
        vector.maskedstore %a[%c0], %b, %c : {types}
        %r = arith.select %b, %old, %c : vector<2xi1>, vector<2xi8>"""
    program = compiled(function(types.split(", "), "vector<2xi8>", body))
    assert program(np.array([1, 2], np.int8), [True, False], [5, 6]).tolist() == [1, 6]


@pytest.mark.parametrize(
    ("type", "kinds", "numbers"),
    [
        ("f32", "add mul minimumf maximumf minnumf maxnumf", [-0.0, -5.0, np.inf, -np.inf]),
        ("i8", "add mul minsi maxsi minui maxui and or xor", [-128, -1, 0, 127]),
    ],
)
def test_a_masked_reduction_of_one_lane_gives_that_lane(type, kinds, numbers):
    names = [f"%{kind}" for kind in kinds.split()]
    body = "".join(
        f"""{name} = vector.mask %b {{
          vector.reduction <{name[1:]}>, %a : vector<2x{type}> into {type}
        }} : vector<2xi1> -> {type}
        """
        for name in names
    )
    result = f"vector<{len(names)}x{type}>"
    body += f"%r = vector.from_elements {', '.join(names)} : {result}"
    program = compiled(function([f"vector<2x{type}>", "vector<2xi1>"], result, body))
    for number in numbers:
        assert_identical(program([number, 3], [True, False]), [number] * len(names))


@at_both_levels
def test_a_masked_reduction_of_two_dimensions(level):
    body = """%r = vector.mask %c {
          vector.multi_reduction <add>, %a, %b [1] : vector<2x2xi32> to vector<2xi32>
        } : vector<2x2xi1> -> vector<2xi32>"""
    types = ["vector<2x2xi32>", "vector<2xi32>", "vector<2x2xi1>"]
    program = compiled(function(types, "vector<2xi32>", body), level=level)
    assert program([[1, 2], [3, 4]], [10, 20], [[True, True], [False, True]]).tolist() == [13, 24]


@on_each_target
@at_both_levels
def test_extrema_clamps_and_expm1_of_floats(target, level):
    row = "tensor<?xf32>"
    program = compiled(
        f"""func.func @main(%x: {row}, %y: {row}, %z: {row}) -> ({row}, {row}, {row}, {row}) {{
          %max = arith.maximumf %x, %y : {row}
          %min = arith.minimumf %x, %y : {row}
          %clamp = math.clampf %x to [%y, %z] : {row}
          %expm1 = math.expm1 %x : {row}
          return %max, %min, %clamp, %expm1 : {row}, {row}, {row}, {row}
        }}""",
        target,
        level,
    )
    x = np.array([0.0, -0.0, -5, 2**-100, 9, np.nan], np.float32)
    y = np.array([-0.0, 0.0, 1, -1, 1, 1], np.float32)
    greatest, least, clamped, expm1 = program(x, y, np.full(6, 2, np.float32))
    assert_identical(greatest, [0.0, 0.0, 1, 2**-100, 9, np.nan])
    assert_identical(least, [-0.0, -0.0, -5, -1, 1, np.nan])
    assert_identical(clamped, [0.0, 0.0, 1, 2**-100, 2, np.nan])
    np.testing.assert_allclose(expm1, np.expm1(x), rtol=1e-6)


@pytest.mark.parametrize(
    ("type", "dtype"), [("vector<2x2xf64>", np.float64), ("vector<2x2xf16>", np.float16)]
)
def test_expm1_of_a_vector(type, dtype):
    x = np.array([[1e-4, -1e-4], [1, -20]], dtype)
    result = compiled(function([type], type, f"%r = math.expm1 %a : {type}"))(x)
    np.testing.assert_allclose(result, np.expm1(x), rtol=2 * np.finfo(dtype).eps)


@at_both_levels
def test_tosa_on_unsigned_integers(level):
    byte, types = "tensor<?xui8>", "tensor<?xi32>, tensor<?xi8>, tensor<?xui8>, tensor<?xui8>"
    program = compiled(
        f"""func.func @main(%x: {byte}, %y: tensor<?xf16>) -> ({types}) {{
          %wide = tosa.cast %x : ({byte}) -> tensor<?xi32>
          %same = tosa.cast %x : ({byte}) -> tensor<?xi8>
          %clamp = tosa.clamp %x {{min_val = 10 : ui8, max_val = 200 : ui8}} : ({byte}) -> {byte}
          %round = tosa.cast %y : (tensor<?xf16>) -> {byte}
          return %wide, %same, %clamp, %round : {types}
        }}""",
        level=level,
    )
    results = program([0, 150, 255], [-1.5, 2.5, 200.0, 255.5, np.inf])
    expected = [[0, 150, 255], [0, -106, -1], [10, 150, 200], [0, 2, 200, 255, 255]]
    assert [result.tolist() for result in results] == expected
