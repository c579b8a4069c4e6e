"""Reductions on the GPU targets."""

import re

import numpy as np
import pytest

from support.gpu import assembled, generic, kernels_of, on_gpu_targets, stores_in_loops, tensor
from support.running import compiled, floats, function


def reduction(maps, shape, combiner="arith.addf", element="f32", flags=""):
    loops, kept = maps.split("->")
    result = [shape[loops.index(loop)] for loop in kept]
    body = f"%r0 = {combiner} %x0, %t0 {flags} : {element}"
    return generic(maps, [tensor(shape, element)], [tensor(result, element)], body)


def integers(*shape, dtype=np.float32):
    """Their sums are exact in any order."""
    return np.random.default_rng(sum(shape)).integers(-9, 10, shape).astype(dtype)


SIZES = [
    (0, 5),
    (5, 0),
    (1, 1),
    (3, 7),
    (4, 40_001),
    (40_001, 4),
    (300, 33),
    (37, 2100),
    (2100, 37),
]


@on_gpu_targets
@pytest.mark.parametrize("maps", ["ij->i", "ij->j", "ij->"])
def test_sums_of_any_size(maps, target):
    program = compiled(reduction(maps, "??"), target)
    for shape in SIZES:
        x = integers(*shape)
        sums = np.einsum(maps, x)
        start = integers(*sums.shape) + 100
        np.testing.assert_array_equal(program(x, start), sums + start, str(shape))


@on_gpu_targets
@pytest.mark.parametrize(
    ("maps", "shape"),
    [
        ("i->", (20_000,)),
        ("ij->j", (5000, 3)),
        ("ijk->j", (40, 3, 300)),
        ("ijk->ki", (5, 70, 9)),
        ("ijk->ij", (1, 6, 5)),
        ("ij->i", (4, 0)),
    ],
)
def test_static_sums(maps, shape, target):
    x = integers(*shape)
    start = np.ones_like(np.einsum(maps, x))
    result = compiled(reduction(maps, shape), target)(x, start)
    np.testing.assert_array_equal(result, np.einsum(maps, x) + start)


def unsigned(function):
    return lambda x: function(x.view(f"u{x.itemsize}")).view(x.dtype)


@on_gpu_targets
@pytest.mark.parametrize(
    ("combiner", "element", "dtype", "expected"),
    [
        ("arith.addi", "i8", np.int8, lambda x: x.sum(dtype=np.int8)),
        ("arith.muli", "i64", np.int64, np.prod),
        ("arith.andi", "i16", np.int16, np.bitwise_and.reduce),
        ("arith.ori", "i32", np.int32, np.bitwise_or.reduce),
        ("arith.xori", "i32", np.int32, np.bitwise_xor.reduce),
        ("arith.xori", "i1", bool, np.logical_xor.reduce),
        ("arith.andi", "i1", bool, np.all),
        ("arith.maxsi", "i32", np.int32, np.max),
        ("arith.minsi", "i64", np.int64, np.min),
        ("arith.maxui", "i8", np.int8, unsigned(np.max)),
        ("arith.minui", "i32", np.int32, unsigned(np.min)),
        ("arith.maximumf", "f16", np.float16, np.max),
        ("arith.minimumf", "f64", np.float64, np.min),
        ("complex.add", "complex<f32>", np.complex64, np.sum),
    ],
)
def test_each_combiner(combiner, element, dtype, expected, target):
    text = reduction("i->", "?", combiner, element)
    odd = 2 * abs(integers(9001, dtype=int)) + 5
    for x in (odd.astype(dtype), (-odd).astype(dtype), odd[:1].astype(dtype)):
        assert compiled(text, target)(x[1:], x[:1].reshape(())) == expected(x)
    assert "bar.sync" in assembled(text).ptx


@on_gpu_targets
@pytest.mark.parametrize("combiner", ["addf", "mulf", "maximumf", "minimumf", "maxnumf", "minnumf"])
def test_special_values_come_out_as_at_level_0(combiner, target):
    text = reduction("ij->i", "??", f"arith.{combiner}")
    x = np.float32([[one] * 70 for one in (np.nan, -np.inf, np.inf, -0.0, 0.0, 1, -1)])
    start = x[:, 0].copy()
    x[5, 41] = np.nan
    x[6, 69] = np.inf
    result, reference = (compiled(text, *how)(x, start) for how in ([target], ["cpu", 0]))
    assert str(result) == str(reference)


@on_gpu_targets
def test_a_fused_sum_is_accurate_and_repeatable(target):
    body = """%zero = arith.constant dense<0.0> : tensor<f32>
      %e = math.exp %a : tensor<?xf32>
      %r = linalg.reduce { arith.addf } ins(%e : tensor<?xf32>)
          outs(%zero : tensor<f32>) dimensions = [0]"""
    text, x = function(["tensor<?xf32>"], "tensor<f32>", body), floats(300_000)
    first, second = (compiled(text, target)(x) for _ in range(2))
    assert first == second == pytest.approx(np.exp(x, dtype=float).sum(), rel=1e-6)
    kernels = kernels_of(text)
    assert kernels.count("gpu.func") == 2 and "math.exp" in kernels
    assert "atom" not in assembled(text).ptx


def test_level_0_keeps_the_order():
    text, x = reduction("ij->i", "??"), floats(3, 5000)
    result = compiled(text, "gpu-emulated", 0)(x, np.zeros(3, np.float32))
    np.testing.assert_array_equal(result, x.cumsum(1)[:, -1])
    assert stores_in_loops(assembled(text, 0).ptx) and not stores_in_loops(assembled(text).ptx)


def test_flags_that_another_order_would_break_are_dropped():
    assert "nsw" not in kernels_of(reduction("i->", "?", "arith.addi", "i32", "overflow<nsw>"))


@on_gpu_targets
def test_independent_totals_share_a_launch(target):
    body = """%square = arith.mulf %x0, %x0 : f32
      %r0 = arith.addf %t0, %square : f32
      %j = linalg.index 1 : index
      %r1 = arith.maxsi %j, %t1 : index"""
    text = generic("ij->i,i", ["tensor<?x?xf32>"], ["tensor<?xf32>", "tensor<?xindex>"], body)
    x = integers(2, 10_000)
    squares, last = compiled(text, target)(x, np.zeros(2, np.float32), [0, 20_000])
    assert (squares == (x * x).sum(1)).all() and last.tolist() == [9999, 20_000]
    assert "gpu.barrier" in kernels_of(text)


def carries_its_totals(text):
    """Whether a kernel has a loop with results, and no such loop stores."""
    loops = re.findall(r"^( +)%\S+ = scf\.for(.*?)^\1}", kernels_of(text), re.M | re.S)
    return loops and not any("memref.store" in body for _, body in loops)


ARGMAX = """%j = linalg.index 1 : index
  %is_larger = arith.cmpf ogt, %x0, %t0 : f32
  %r0 = arith.maximumf %x0, %t0 : f32
  %r1 = arith.select %is_larger, %j, %t1 : index"""


@on_gpu_targets
def test_argmax_finds_the_first(target):
    text = generic("ij->i,i", ["tensor<?x?xf32>"], ["tensor<?xf32>", "tensor<?xindex>"], ARGMAX)
    x = integers(5, 3000)
    _, found = compiled(text, target)(x, np.full(5, -np.inf, np.float32), [0] * 5)
    assert (found == x.argmax(1)).all() and carries_its_totals(text)


@on_gpu_targets
def test_a_step_that_is_not_associative_keeps_its_order(target):
    body = "%twice = arith.addi %t0, %t0 : i32\n%r0 = arith.xori %twice, %x0 : i32"
    text = generic("ij->j", ["tensor<?x?xi32>"], ["tensor<?xi32>"], body)
    arguments = integers(100, 7, dtype=np.int32), np.ones(7, np.int32)
    assert (compiled(text, target)(*arguments) == compiled(text, "cpu", 0)(*arguments)).all()


@on_gpu_targets
@pytest.mark.parametrize(("size", "window"), [(50, 3), (300, 298)])
def test_a_pool_keeps_its_total_in_a_register(size, window, target):
    inputs, count = [tensor([2, size], "f32"), tensor([window], "f32")], size - window + 1
    body = "%r0 = arith.maximumf %x0, %t0 : f32"
    text = generic("c(i+w),w->ci", inputs, [tensor([2, count], "f32")], body)
    x = floats(2, size)
    result = compiled(text, target)(x, floats(window), np.full((2, count), -9, np.float32))
    assert (result == np.lib.stride_tricks.sliding_window_view(x, window, 1).max(2)).all()
    assert carries_its_totals(text) and ("bar.sync" in assembled(text).ptx) == (window > count)


@on_gpu_targets
def test_a_total_that_is_also_an_input_stays_in_memory(target):
    text = """func.func @main(%m: memref<1x64xi32>) {
      %first = memref.subview %m[0, 63] [1, 1] [1, 1] : memref<1x64xi32>
          to memref<1xi32, strided<[64], offset: 63>>
      linalg.reduce { arith.addi } ins(%m : memref<1x64xi32>)
          outs(%first : memref<1xi32, strided<[64], offset: 63>>) dimensions = [1]
      return
    }"""
    m = np.ones((1, 64), np.int32)
    compiled(text, target)(m)
    assert m[0, 63] == 128


def test_a_product_of_extents_stays_on_the_host():
    assert not kernels_of(reduction("i->", "?", "arith.muli", "index"))
