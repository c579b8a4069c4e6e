"""Matrix products and convolutions, in every layout and at every edge, against NumPy.

The elements are small integers, so that every order of the sums gives the same result.
"""

import math
from random import Random

import numpy as np
import pytest

import shapetools
from shapetools.runtime.cpu import products
from shapetools.runtime.cpu.targets import VectorUnit
from support.running import MATMUL, compiled, function

UNITS = [VectorUnit(128, 16), VectorUnit(256, 16), VectorUnit(512, 32)]
EQUATIONS = [
    *("m k, k n -> m n", "k m, k n -> m n", "m k, n k -> m n", "k m, n k -> n m"),
    *("b m k, b k n -> b m n", "b m k, k n -> b m n", "m k, b k n -> b m n"),
    *("m b k, n b k -> m n b", "m k l, l n k -> m n", "m k, k n o -> n m o"),
    "b k h+l w+j, n k l j -> b n h w",
    "b 2h+l 2w+j k, l j k n -> b h w n",
    "b h+2l w+j k, n l j k -> b h w n",
    "b g k 3w+l, g n k l -> b g n w",
    "b k 2h 2w, n k -> b n h w",
    "b k h w, n k -> b n h w",
]


def integers(shape, dtype=np.float32):
    return np.random.default_rng(math.prod(shape)).integers(-3, 4, shape).astype(dtype)


def terms_of(index):
    return [(int(term[:-1] or 1), term[-1]) for term in index.split("+")]


class Contraction:
    def __init__(self, equation, lengths, dtype=np.float32):
        self.axes = [side.split() for side in equation.replace("->", ",").split(",")]
        self.loops = sorted({letter for letter in equation if letter.isalpha()})
        self.lengths, self.element = lengths, f"f{np.dtype(dtype).itemsize * 8}"
        self.arrays = [integers(list(map(self._extent, axes)), dtype) for axes in self.axes]

    def _extent(self, index):
        return 1 + sum(factor * (self.lengths[loop] - 1) for factor, loop in terms_of(index))

    def expected(self):
        operands = []
        for array, axes in zip(self.arrays[:2], self.axes, strict=False):
            moves = [
                (x, f * s) for i, s in zip(axes, array.strides, strict=True) for f, x in terms_of(i)
            ]
            shape, strides = [self.lengths[x] for x, _ in moves], [s for _, s in moves]
            view = np.lib.stride_tricks.as_strided(array, shape, strides)
            operands += [view, [self.loops.index(x) for x, _ in moves]]
        return self.arrays[2] + np.einsum(*operands, list(map(self.loops.index, self.axes[2])))

    def text(self, dynamic=(), constant=None):
        """The loops in `dynamic` have dynamic extents, but not in the input that is `constant`."""
        types, maps = [], []
        for at, (array, axes) in enumerate(zip(self.arrays, self.axes, strict=True)):
            is_open = [at != constant and not {*index}.isdisjoint(dynamic) for index in axes]
            extents = ("?" if one else size for one, size in zip(is_open, array.shape, strict=True))
            types.append(f"tensor<{''.join(f'{one}x' for one in extents)}{self.element}>")
            results = (" + ".join(f"{x} * {f}" for f, x in terms_of(index)) for index in axes)
            maps.append(f"affine_map<({', '.join(self.loops)}) -> ({', '.join(results)})>")
        kinds = ", ".join('"parallel"' if x in self.axes[2] else '"reduction"' for x in self.loops)
        inputs, weights, item = ["%a", "%b"], "", self.element
        if constant is not None:
            inputs[constant], content = "%w", self.arrays[constant].tobytes().hex()
            weights = f'%w = arith.constant dense<"0x{content}"> : {types[constant]}'
        body = f"""{weights}
          %r = linalg.generic {{indexing_maps = [{", ".join(maps)}], iterator_types = [{kinds}]}}
              ins({", ".join(inputs)} : {types[0]}, {types[1]}) outs(%c : {types[2]}) {{
            ^bb0(%x: {item}, %y: {item}, %sum: {item}):
              %product = arith.mulf %x, %y : {item}
              %more = arith.addf %sum, %product : {item}
              linalg.yield %more : {item}
          }} -> {types[2]}"""
        return function(types, types[2], body)


def after_cpu(text, cpu=None):
    pipeline = shapetools.default_pipeline().stop_after("cpu")
    return shapetools.emit(text, "mlir", pipeline=pipeline, cpu=cpu)


@pytest.mark.parametrize("seed", range(3 * len(EQUATIONS)))
def test_a_random_contraction(seed, monkeypatch):
    rng, equation = Random(seed), EQUATIONS[seed % len(EQUATIONS)]
    # Tiles of any width are right on any CPU.
    monkeypatch.setattr(products, "vector_unit_of", lambda _: UNITS[seed // len(EQUATIONS) % 3])
    monkeypatch.setenv("SHAPETOOLS_CACHE_MB", "0")
    choices = dict.fromkeys("bglj", (1, 2, 3)) | dict.fromkeys("hwo", (1, 5, 8, 17))
    choices |= {"m": (2, 6, 7, 31), "n": (4, 9, 16, 64, 139, 290), "k": (2, 5, 33, 530)}
    lengths = {loop: rng.choice(options) for loop, options in choices.items()}
    case = Contraction(equation, lengths, rng.choice([np.float32, np.float64]))
    text = case.text(rng.sample(case.loops, rng.randrange(4)), rng.choice([None, 0, 1, 1]))
    program = shapetools.compile(text, threads=rng.choice([1, 3]))
    np.testing.assert_array_equal(program(*case.arrays), case.expected())


@pytest.mark.parametrize("equation", EQUATIONS)
def test_each_form_keeps_its_sums_in_registers(equation):
    text = after_cpu(Contraction(equation, dict.fromkeys("bghjklmnow", 5)).text())
    assert "vector.fma" in text and "iter_args" in text


@pytest.mark.parametrize(
    "sizes",
    [
        (4, 5, 16),
        (1, 9, 40),
        (9, 1, 35),
        (3, 7, 15),
        (0, 2, 20),
        (8, 0, 32),
        (2, 3, 0),
        (13, 1100, 300),
    ],
)
def test_a_product_with_edges(sizes):
    a, b = integers(sizes[:2]), integers(sizes[1:])
    np.testing.assert_array_equal(compiled(MATMUL)(a, b), a @ b)


def test_an_infinity_reaches_only_its_own_row_and_column():
    a, b = np.ones((7, 3), np.float32), np.ones((3, 17), np.float32)
    a[6, 0] = b[0, 16] = np.inf
    np.testing.assert_array_equal(compiled(MATMUL)(a, b), np.einsum("mk,kn", a, b))


def test_negative_zeros_sum_to_a_negative_zero():
    case = Contraction(EQUATIONS[0], dict.fromkeys("mnk", 8))
    zeros = np.full((8, 8), -0.0, np.float32)
    assert np.signbit(compiled(case.text())(zeros, np.ones_like(zeros), zeros)).all()


def test_constant_weights_are_packed_once_and_kept_once():
    case = Contraction(EQUATIONS[0], {"m": 3, "n": 32, "k": 20})
    assert "memref.dealloc" in after_cpu(case.text())
    text = after_cpu(case.text(constant=1))
    assert text.count("memref.global") == 1 and "@shapetools_panels" in text
    assert "memref.dealloc" not in text


def test_transposed_weights_that_are_also_returned():
    weights, x = integers((40, 24)), integers((5, 24))
    text = f"""func.func @main(%x: tensor<5x24xf32>) -> (tensor<5x40xf32>, tensor<40x24xf32>) {{
      %w = arith.constant dense_resource<weights> : tensor<40x24xf32>
      %empty = tensor.empty() : tensor<24x40xf32>
      %t = linalg.transpose ins(%w : tensor<40x24xf32>) outs(%empty : tensor<24x40xf32>)
             permutation = [1, 0]
      %zeros = arith.constant dense<0.0> : tensor<5x40xf32>
      %r = linalg.matmul ins(%x, %t : tensor<5x24xf32>, tensor<24x40xf32>)
                         outs(%zeros : tensor<5x40xf32>) -> tensor<5x40xf32>
      return %r, %w : tensor<5x40xf32>, tensor<40x24xf32>
    }}
    {{-# dialect_resources: {{builtin: {{weights: "0x04000000{weights.tobytes().hex()}"}}}} #-}}"""
    assert "@shapetools_panels" in after_cpu(text)
    product, kept = compiled(text)(x)
    np.testing.assert_array_equal(product, x @ weights.T)
    np.testing.assert_array_equal(kept, weights)


@pytest.mark.parametrize("start", [20, 8, 3, 0])
def test_a_product_of_memrefs_that_may_overlap(start):
    whole, part = "memref<40x8xf32>", "memref<8x8xf32, strided<[8, 1], offset: ?>>"
    text = f"""func.func @main(%all: {whole}, %b: memref<8x8xf32>, %from: index, %to: index) {{
      %a = memref.subview %all[%from, 0] [8, 8] [1, 1] : {whole} to {part}
      %c = memref.subview %all[%to, 0] [8, 8] [1, 1] : {whole} to {part}
      linalg.matmul ins(%a, %b : {part}, memref<8x8xf32>) outs(%c : {part})
      return
    }}"""
    assert "vector.fma" in after_cpu(text)
    fast, plain, b = integers((40, 8)), integers((40, 8)), np.eye(8, k=1, dtype=np.float32)
    compiled(text)(fast, b, 0, start)
    compiled(text, level=0)(plain, b, 0, start)
    np.testing.assert_array_equal(fast, plain)
    assert (fast != integers((40, 8))).any()


@pytest.mark.parametrize("stride", [0, 1])
def test_a_result_whose_rows_may_be_one_row(stride):
    whole, part = "memref<8x8xf32>", "memref<8x8xf32, strided<[?, 1]>>"
    text = f"""func.func @main(%a: {whole}, %all: {whole}, %stride: index) {{
      %c = memref.subview %all[0, 0] [8, 8] [%stride, 1] : {whole} to {part}
      linalg.matmul ins(%a, %a : {whole}, {whole}) outs(%c : {part})
      return
    }}"""
    result = np.zeros((8, 8), np.float32)
    compiled(text)(np.ones_like(result), result, stride)
    assert result[0, 0] == (8 if stride else 64) and result.sum() == 8**3


@pytest.mark.parametrize("shape", [(130, 67), (1, 200), (0, 5)])
def test_a_transposition_in_tiles(shape):
    type = "tensor<?x?xf32>"
    body = f"%r = linalg.transpose ins(%a : {type}) outs(%b : {type}) permutation = [1, 0]"
    a = integers(shape)
    np.testing.assert_array_equal(compiled(function([type] * 2, type, body))(a, a.T * 0), a.T)
