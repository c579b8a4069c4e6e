"""The tosa dialect, against NumPy and compiled code. See also `benchmarks/tosa_reference.py`."""

import math

import numpy as np
import pytest

from semantics.functions import (
    UNDEFINED,
    assert_agrees_with_compiled_code,
    assert_gives,
    function,
    is_right,
)
from shapetools.semantics.values import POISON, UNKNOWN

f16, f32, i8, i16, i32 = np.float16, np.float32, np.int8, np.int16, np.int32
INF, NAN, LEAST, GREATEST = math.inf, math.nan, -(2**31), 2**31 - 1
ZERO, NO_SHIFT = f32([0]), i8([0])


def ramp(*shape, dtype=f32):
    return (np.arange(math.prod(shape)) * 7 % 19 - 9).reshape(shape).astype(dtype)


def type_of(array):
    element = "i1" if array.dtype == bool else f"{array.dtype.kind}{8 * array.itemsize}"
    return f"tensor<{''.join(f'{extent}x' for extent in array.shape)}{element}>"


def program(op, operands, result):
    """A tuple is a `!tosa.shape`. Any other operand with one element is a constant too."""
    name, _, attributes = op.partition(" ")
    parameters, arguments, types, before = [], [], [], ""
    for at, one in enumerate(operands):
        if isinstance(one, tuple):
            types.append(f"!tosa.shape<{len(one)}>")
            values = f"dense<{list(one)}> : tensor<{len(one)}xindex>"
            before += f"%x{at} = tosa.const_shape {{values = {values}}} : () -> {types[-1]}\n"
            continue
        types.append(type_of(one))
        if one.shape == (1,) and at:
            values = f"dense<{one[0]}> : {types[-1]}"
            before += f'%x{at} = "tosa.const"() {{values = {values}}} : () -> {types[-1]}\n'
        else:
            parameters.append(f"%x{at}: {types[-1]}")
            arguments.append(one)
    given = ", ".join(f"%x{at}" for at in range(len(operands)))
    text = f"tosa.{name} {given} {{{attributes}}} : ({', '.join(types)}) -> {result}"
    return function(", ".join(parameters), (text, result), before=before), arguments


def arrays(**lists):
    return ", ".join(f"{name} = array<i64: {str(one)[1:-1]}>" for name, one in lists.items())


def windows(image, pad=0):
    """Of two by two, as the last axes. The padding is at the top."""
    padded = np.pad(image, [(0, 0), (1, 0), (0, 0), (0, 0)], constant_values=pad)
    return np.lib.stride_tricks.sliding_window_view(padded, (2, 2), (1, 2))


def rescale(mode="SINGLE"):
    return (
        "rescale input_unsigned = false, output_unsigned = false, per_channel = false,"
        f" rounding_mode = {mode}_ROUND, scale32 = true"
    )


X, ROW, N, M = ramp(2, 3) / 4, f32([[1, -2, 0.5]]), ramp(2, 3, dtype=i32), i32([[1, 2, 5]])
POSITIVE, IMAGE, WEIGHTS = abs(X) + 1, ramp(1, 3, 4, 2), ramp(2, 2, 2, 2)
CONV = f"acc_type = f32, {arrays(pad=[1, 0, 0, 0], stride=[1, 2], dilation=[1, 1])}"
POOL = arrays(pad=[1, 0, 0, 0], stride=[1, 1], kernel=[2, 2])
BIAS, A, B = f32([1, -2]), ramp(2, 2, 3, dtype=i8), ramp(2, 3, 2, dtype=i8)

# The op with its attributes, the operands, and the result.
CASES = [
    ("add", [X, ROW], X + ROW),
    ("sub", [N, M], N - M),
    ("mul", [X, ROW, NO_SHIFT], X * ROW),
    ("mul", [N, M, i8([1])], N * M + 1 >> 1),
    ("mul", [i32([GREATEST, 3]), i32([2, 3]), NO_SHIFT], i32([-2, 9])),
    ("intdiv", [N, M], i32(N / M)),
    ("pow", [POSITIVE, ROW], POSITIVE**ROW),
    ("maximum", [f32([NAN, 1]), f32([2, 3])], f32([NAN, 3])),
    ("minimum nan_mode = IGNORE", [f32([NAN, 1]), f32([2, 3])], f32([2, 1])),
    ("bitwise_xor", [N, M], N ^ M),
    ("logical_left_shift", [N, M], N << M),
    ("logical_right_shift", [N, M], i32(N.view(np.uint32) >> M.view(np.uint32))),
    ("arithmetic_right_shift round = false", [N, M], N >> M),
    ("arithmetic_right_shift round = true", [N, M], i32(np.floor(N / 2**M + 0.5))),
    ("logical_or", [X > 0, ROW < 0], (X > 0) | (ROW < 0)),
    ("greater_equal", [X, ROW], np.greater_equal(X, ROW)),
    ("select", [X > 0, X, ROW], np.where(X > 0, X, ROW)),
    ("clz", [i32([0, 1, -1])], i32([32, 31, 0])),
    ("negate", [i8([-128, 5]), i8([1]), i8([2])], i8([127, -2])),
    ("clamp min_val = -1.0 : f32, max_val = 0.5 : f32", [X], X.clip(-1, 0.5)),
    ("sigmoid", [X], 1 / (1 + np.exp(-X))),
    ("reciprocal", [ROW], 1 / ROW),
    ("rsqrt", [POSITIVE], POSITIVE**-0.5),
    ("cast", [f32([0.5, 1.5, -2.5, 300, -INF])], i8([0, 2, -2, 127, -128])),
    ("cast", [i32([257, -1])], i8([1, -1])),
    ("cast", [np.array([True, False])], i8([1, 0])),
    ("reduce_sum axis = 1 : i32", [X], X.sum(1, keepdims=True)),
    ("reduce_product axis = 0 : i32", [X], X.prod(0, keepdims=True)),
    ("reduce_min axis = 1 : i32", [N], N.min(1, keepdims=True)),
    ("reduce_any axis = 0 : i32", [X > 1], (X > 1).any(0, keepdims=True)),
    ("argmax axis = 1 : i32", [f32([[1, 3, 3], [2, NAN, 5]])], i32([1, 1])),
    ("argmax axis = 1 : i32, nan_mode = IGNORE", [f32([[NAN, 3], [NAN, NAN]])], i32([1, 0])),
    ("concat axis = 0 : i32", [X, ROW], np.concatenate([X, ROW])),
    ("pad", [X, (1, 0, 0, 2), f32([7])], np.pad(X, [(1, 0), (0, 2)], constant_values=7)),
    ("reshape", [X, (3, -1)], X.reshape(3, 2)),
    ("reverse axis = 1 : i32", [X], X[:, ::-1]),
    ("slice", [X, (1, 1), (1, 2)], X[1:, 1:]),
    ("tile", [X, (2, 3)], np.tile(X, (2, 3))),
    ("transpose perms = array<i32: 1, 2, 0>", [A], A.transpose(1, 2, 0)),
    ("gather", [A, i32([[1], [0]])], np.stack([A[0, 1:], A[1, :1]])),
    ("table", [i8([-128, 0, 127]), ramp(256, dtype=i8)], ramp(256, dtype=i8)[[0, 128, 255]]),
    ("table", [i16([-32768, 64]), np.arange(513, dtype=i16)], i32([0, 256 * 128 + 64])),
    (rescale(), [i8([7, -6, 127]), i32([1 << 30]), i8([31]), i8([1]), i8([70])], i8([73, 67, 127])),
    (rescale("DOUBLE"), [i32([1, -2]), i32([1 << 30]), i8([32]), i32([0]), i32([0])], i32([1, -1])),
    ("matmul", [A, B, i8([1]), i8([-2])], (i32(A) - 1) @ (i32(B) + 2)),
    (
        f"conv2d {CONV}",
        [IMAGE, WEIGHTS, BIAS, ZERO, ZERO],
        np.einsum("nhwcyx,oyxc->nhwo", windows(IMAGE)[:, :, ::2], WEIGHTS) + BIAS,
    ),
    (
        f"depthwise_conv2d {CONV}",
        [IMAGE, WEIGHTS, f32([3]), ZERO, ZERO],
        np.einsum("nhwcyx,yxcm->nhwcm", windows(IMAGE)[:, :, ::2], WEIGHTS).reshape(1, 3, 2, 4) + 3,
    ),
    (f"max_pool2d {POOL}", [IMAGE], windows(IMAGE, -INF).max((4, 5))),
    (
        f"avg_pool2d acc_type = f32, {POOL}",
        [IMAGE, ZERO, ZERO],
        np.nanmean(windows(IMAGE, NAN), (4, 5)),
    ),
    (
        "resize mode = NEAREST_NEIGHBOR",
        [IMAGE, (2, 1, 1, 1), (0, 0), (0, 0)],
        IMAGE[:, [0, 1, 1, 2, 2]],
    ),
    (
        "resize mode = BILINEAR",
        [f32([1, 3]).reshape(1, 2, 1, 1), (4, 1, 1, 1), (0, 0), (0, 0)],
        f32([1, 1.5, 2, 2.5, 3]).reshape(1, 5, 1, 1),
    ),
]
# These are held against NumPy alone.
UNCOMPILED = [
    (f"max_pool2d {POOL}, {arrays(dilation=[2])}", [IMAGE], windows(IMAGE, -INF).max((4, 5))),
    ("reduce_max axis = 0 : i32", [f32([-INF, -INF])], f32([-INF])),
    (
        "resize mode = BILINEAR",
        [i8([1, 3]).reshape(1, 2, 1, 1), (4, 2, 1, 1), (-1, 0), (1, 0)],
        i32([4, 6, 10, 12]).reshape(1, 4, 1, 1),
    ),
    ("scatter", [i8([[[1], [2], [3]]]), i32([[2, 0]]), i8([[[7], [8]]])], i8([[[8], [2], [7]]])),
    (
        f"transpose_conv2d acc_type = f32, {arrays(out_pad=[0, 0, 0, 0], stride=[2, 2])}",
        [X[None, ..., None], WEIGHTS[:1, ..., :1], ZERO, ZERO, ZERO],
        np.kron(X, WEIGHTS[0, ..., 0])[None, ..., None],
    ),
    (
        f"avg_pool2d acc_type = f32, {POOL}",  # The sum is too large for an f16.
        [np.full((1, 2, 2, 1), 40_000, f16), f16([0]), f16([0])],
        np.full((1, 2, 1, 1), 40_000, f16),
    ),
]


def name_of(parameter):
    return parameter.split()[0] if isinstance(parameter, str) else ""


@pytest.mark.parametrize(("op", "operands", "result"), CASES + UNCOMPILED, ids=name_of)
def test_an_op_agrees_with_numpy(op, operands, result):
    assert_gives(*program(op, operands, type_of(result)), result)


@pytest.mark.parametrize(("op", "operands", "result"), CASES[2::3], ids=name_of)
def test_an_op_agrees_with_compiled_code(op, operands, result):
    assert_agrees_with_compiled_code(*program(op, operands, type_of(result)))


@pytest.mark.parametrize(
    ("op", "operands", "type"),
    [
        ("add", [i32([GREATEST]), i32([1])], "1xi32"),
        ("abs", [i32([LEAST])], "1xi32"),
        ("intdiv", [i32([1]), i32([0])], "1xi32"),
        ("intdiv", [i32([LEAST]), i32([-1])], "1xi32"),
        ("mul", [i32([GREATEST]), i32([4]), i8([1])], "1xi32"),
        ("logical_left_shift", [i8([1]), i8([8])], "1xi8"),
        ("arithmetic_right_shift round = false", [i8([1]), i8([8])], "1xi8"),
        ("reduce_sum axis = 0 : i32", [i32([GREATEST, 1])], "1xi32"),
        ("gather", [A, i32([[0], [2]])], "2x1x3xi8"),
        ("scatter", [A, i32([[0, 1], [1, 1]]), A], "2x2x3xi8"),
        ("table", [i8([0]), ramp(255, dtype=i8)], "1xi8"),
        (rescale(), [i32([8]), i32([1]), i8([4]), i32([0]), i32([0])], "1xi32"),
        (
            rescale().replace("input_unsigned = false", "input_unsigned = true"),
            [i32([8]), i32([1]), i8([8]), i32([0]), i32([0])],
            "1xi32",
        ),
    ],
    ids=name_of,
)
def test_a_failed_requirement_is_undefined(op, operands, type):
    assert_gives(*program(op, operands, f"tensor<{type}>"), UNDEFINED)


@pytest.mark.parametrize(
    ("x", "y", "result"),
    [
        ([2, 3], [2], [4, 9]),
        ([2, POISON], [2], [4, POISON]),
        ([2, -3], [2], [4, UNKNOWN]),
        ([2, 3], [1, 2, 3], UNDEFINED),
        ([], [], UNDEFINED),
    ],
)
def test_dynamic_extents_and_single_elements(x, y, result):
    type = "tensor<?xf32>"
    text = function(
        f"%x: {type}, %y: {type}", (f"tosa.pow %x, %y : ({type}, {type}) -> {type}", type)
    )
    assert_gives(text, [x, y], result)


@pytest.mark.parametrize(
    ("op", "transform"),
    [
        ("rfft2d %x : (T)", lambda z: np.fft.rfft2(z.real)),
        ("fft2d %x, %y {inverse = false} : (T, T)", np.fft.fft2),
        ("fft2d %x, %y {inverse = true} : (T, T)", lambda z: np.fft.ifft2(z) * z.size),
    ],
    ids=name_of,
)
def test_fourier_transforms(op, transform):
    x, y = ramp(2, 1, 2, 8)
    expected = transform(x + 1j * y.astype(float))
    results = ", ".join([type_of(f32(expected.real))] * 2)
    text = f"""func.func @main(%x: T, %y: T) -> ({results}) {{
      %re, %im = tosa.{op} -> ({results})
      return %re, %im : {results} }}"""
    assert_gives(text.replace("T", type_of(x)), [x, y], expected.real, expected.imag)


@pytest.mark.parametrize(("x", "result"), [(3, 12), (20, 20), (-3, UNDEFINED)])
def test_a_loop(x, result):
    text = """func.func @main(%x: T, %limit: T) -> T {
      %r = tosa.while_loop (%a = %x) : (T) -> T {
        %more = tosa.greater %limit, %a : (T, T) -> tensor<i1>
        tosa.yield %more : tensor<i1>
      } do {
      ^bb0(%b: T):
        %twice = tosa.add %b, %b : (T, T) -> T
        tosa.yield %twice : T
      }
      return %r : T }"""
    assert_gives(text.replace("T", "tensor<i32>"), [x, 10], result)


def test_a_sum_may_be_taken_in_any_order_but_not_of_other_terms():
    type, result = "tensor<4xf32>", "tensor<1xf32>"

    def total(op):
        reduction = f"tosa.reduce_sum %y {{axis = 0 : i32}} : ({type}) -> {result}", result
        return function(f"%x: {type}", reduction, before=f"%y = tosa.{op} : ({type}) -> {type}")

    assert is_right(total("identity %x"), total("reverse %x {axis = 0 : i32}"))
    assert not is_right(total("identity %x"), total("abs %x"))
