"""Matrix products on the GPU targets."""

import ml_dtypes
import numpy as np
import pytest

from support.gpu import assembled, generic, kernels_of, on_gpu_targets, stores_in_loops, tensor
from support.running import MATMUL, compiled, floats, function


def contraction(maps, sizes=None, element="f32", body=None):
    """A loop that `sizes` does not name is dynamic."""
    *inputs, output = (
        tensor([(sizes or {}).get(loop, "?") for loop in loops], element)
        for loops in maps.replace("->", ",").split(",")
    )
    kind = "i" if element.startswith("i") else "f"
    plain = f"%p = arith.mul{kind} %x0, %x1 : {element}\n%r0 = arith.add{kind} %t0, %p : {element}"
    return generic(maps, inputs, [output], body or plain)


def operands(maps, sizes, dtype=np.float32):
    random = np.random.default_rng(0)
    shapes = ([sizes[loop] for loop in loops] for loops in maps.replace("->", ",").split(","))
    return [random.integers(-9, 10, shape).astype(dtype) for shape in shapes]


@on_gpu_targets
@pytest.mark.parametrize(
    "shape", [(0, 3, 4), (3, 0, 4), (3, 4, 0), (1, 1, 1), (64, 16, 64), (65, 17, 63), (130, 50, 3)]
)
def test_any_size(shape, target):
    a, b = floats(*shape[:2]), floats(*shape[1:])
    np.testing.assert_allclose(compiled(MATMUL, target)(a, b), a @ b, atol=2e-5, strict=True)


@on_gpu_targets
@pytest.mark.parametrize("is_static", [False, True])
@pytest.mark.parametrize(
    "maps",
    [
        "km,kn->mn",
        "mk,nk->mn",
        "mk,kn->nm",
        "bmk,bkn->bmn",
        "bmk,kn->bmn",
        "mjk,knjb->nmb",
        "mbk,kbn->mnb",
    ],
)
def test_any_layout(maps, is_static, target):
    sizes = {"b": 3, "m": 70, "n": 19, "k": 21, "j": 2}
    text = contraction(maps, sizes if is_static else None)
    a, b, c = operands(maps, sizes)
    np.testing.assert_array_equal(compiled(text, target)(a, b, c), np.einsum(maps, a, b) + c)
    assert kernels_of(text).count("llvm.fma") >= 8


@on_gpu_targets
@pytest.mark.parametrize(
    "sizes",
    [
        {"m": 1, "k": 300, "n": 40},
        {"m": 40, "k": 300, "n": 1},
        {"m": 9, "k": 5000, "n": 9},
        {"m": 40, "k": 1, "n": 40},
        {"m": 1500, "k": 11, "n": 1450},
    ],
    ids=["row", "column", "deep", "outer", "large"],
)
def test_extreme_static_shapes(sizes, target):
    a, b, c = operands("mk,kn->mn", sizes)
    result = compiled(contraction("mk,kn->mn", sizes), target)(a, b, c)
    np.testing.assert_array_equal(result, a @ b + c)


@on_gpu_targets
@pytest.mark.parametrize(
    ("element", "dtype"),
    [
        ("f64", float),
        ("f16", np.float16),
        ("bf16", ml_dtypes.bfloat16),
        ("i8", np.int8),
        ("i64", int),
        ("i1", bool),
    ],
)
def test_any_type_gives_the_values_of_level_0(element, dtype, target):
    text = contraction("mk,kn->mn", element=element)
    arguments = operands("mk,kn->mn", {"m": 20, "k": 90, "n": 67}, dtype)
    assert (compiled(text, target)(*arguments) == compiled(text, "cpu", 0)(*arguments)).all()
    code = assembled(text)
    assert "ld.shared" in code.ptx and not code.local_bytes


@on_gpu_targets
def test_the_edges_of_a_tile_add_no_elements(target):
    """Zeros there would change this minimum, and divide by zero."""
    body = "%q = arith.divui %x0, %x1 : i32\n%r0 = arith.minui %t0, %q : i32"
    a, b, c = (abs(one) + 1 for one in operands("mk,kn->mn", {"m": 5, "k": 18, "n": 7}, np.int32))
    result = compiled(contraction("mk,kn->mn", element="i32", body=body), target)(10 * a, b, c)
    assert (result == np.minimum((10 * a[:, :, None] // b).min(1), c)).all()


@on_gpu_targets
def test_a_nan_stays_in_its_row(target):
    a, b = floats(5, 18), floats(18, 7)
    a[4, 17], b[17, 6] = np.nan, np.inf
    with np.errstate(invalid="ignore"):
        np.testing.assert_allclose(compiled(MATMUL, target)(a, b), a @ b, atol=1e-5)


@on_gpu_targets
def test_zero_points_and_mixed_types(target):
    types = ["tensor<?x?xi8>", "tensor<?x?xi8>", "i32", "i32", "tensor<?x?xi32>"]
    body = f"""%r = linalg.quantized_matmul ins(%a, %b, %c, %d : {", ".join(types[:4])})
        outs(%e : {types[4]}) -> {types[4]}"""
    text = function(types, types[4], body)
    a, b, c = operands("mk,kn->mn", {"m": 9, "k": 33, "n": 70}, np.int32)
    result = compiled(text, target)(np.int8(a), np.int8(b), 3, -2, c)
    assert (result == (a - 3) @ (b + 2) + c).all() and "workgroup" in kernels_of(text)


@on_gpu_targets
def test_a_convolution_is_a_product(target):
    types = ["tensor<?x3x?x?xf32>", "tensor<10x3x3x2xf32>", "tensor<?x10x?x?xf32>"]
    body = f"""%r = linalg.conv_2d_nchw_fchw {{strides = dense<2> : tensor<2xi64>}}
        ins(%a, %b : {types[0]}, {types[1]}) outs(%c : {types[2]}) -> {types[2]}"""
    text = function(types, types[2], body)
    arguments = floats(2, 3, 15, 12), floats(10, 3, 3, 2), floats(2, 10, 7, 6)
    result, reference = (compiled(text, *how)(*arguments) for how in ([target], ["cpu", 0]))
    np.testing.assert_allclose(result, reference, atol=1e-5)
    assert "workgroup" in kernels_of(text)


@pytest.mark.parametrize(
    ("element", "sizes", "totals"),
    [("f32", None, 16), ("f64", None, 16), ("f32", dict.fromkeys("mkn", 2048), 64)],
)
def test_the_totals_stay_in_registers(element, sizes, totals):
    code = assembled(contraction("mk,kn->mn", sizes, element))
    assert code.ptx.count(f"fma.rn.{element}") >= totals and "bar.sync" in code.ptx
    assert not code.local_bytes and ".local" not in code.ptx and not stores_in_loops(code.ptx)


def test_level_0_has_no_tiles_and_no_fma():
    ptx = assembled(MATMUL, 0).ptx
    assert "fma" not in ptx and ".shared" not in ptx
