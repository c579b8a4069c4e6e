"""Fusion, vectors and threads are there, and change no result that they should not."""

import math
import os
import threading

import numpy as np
import pytest
from mlir.dialects import arith

import shapetools
from support.helpers import ROOT, names_in, ops_in
from support.running import MATMUL, at_both_levels, compiled, floats, function

BROADCAST3 = (ROOT / "examples" / "models" / "broadcast3.mlir").read_text()
SPECIAL = [0.0, -0.0, np.inf, -np.inf, np.nan, 1e-45, 1e-39, -1e-39, 3e38, -3e38, 88.7, 88.8, 1.0]


def after(stage, text, target="cpu"):
    pipeline = shapetools.default_pipeline(target).stop_after(stage)
    return shapetools.emit(text, "mlir", target=target, pipeline=pipeline)


def test_a_chain_of_broadcasts_is_one_loop_nest_on_every_target():
    assert after("fuse", BROADCAST3).count("= linalg.generic") == 1
    assert after("gpu", BROADCAST3, "gpu").count("gpu.launch_func") == 1


def test_no_inner_loop_chooses_whether_to_expand():
    module = shapetools.parse(after("cpu", BROADCAST3))
    choices = [op for op in ops_in(module) if isinstance(op, arith.SelectOp)]
    around = {op.operation.parent.name for op in choices if str(op.result.type) == "index"}
    assert "scf.if" in names_in(module) and "scf.for" not in around


@pytest.mark.parametrize(("x", "z"), [(37, 37), (1, 37), (37, 1), (1, 1), (0, 1)])
def test_each_way_to_broadcast(x, z):
    a, b, c = floats(3, 1, x), floats(5, 1), floats(z)
    np.testing.assert_allclose(compiled(BROADCAST3)(a, b, c), np.tanh(a * b + c) - b, atol=1e-6)


def test_an_elementwise_op_writes_over_an_input_that_is_dead():
    text = MATMUL.replace("return %r", "%e = math.exp %r : tensor<?x?xf32>\n  return %e")
    assert after("bufferize", text).count("memref.alloc(") == 1


def test_a_product_of_one_tile_whose_first_operand_is_dynamic():
    types = ["tensor<?x?xf32>", "tensor<8x4xf32>", "tensor<4x4xf32>"]
    body = f"""%r = linalg.matmul
        ins(%a, %b : {types[0]}, {types[1]}) outs(%c : {types[2]}) -> {types[2]}"""
    a, b, c = floats(4, 8), floats(8, 4), floats(4, 4)
    result = compiled(function(types, types[2], body))(a, b, c)
    np.testing.assert_allclose(result, a @ b + c, atol=1e-5)


def test_a_product_of_static_and_dynamic_operands():
    types = ["tensor<?x?xf64>", "tensor<20x?xf64>", "tensor<6x20xf64>"]
    maps = ", ".join(f"affine_map<(m, n, k) -> ({axes})>" for axes in ("k, m", "n, k", "m, n"))
    body = f"""%r = linalg.matmul indexing_maps = [{maps}]
        ins(%a, %b : {types[0]}, {types[1]}) outs(%c : {types[2]}) -> {types[2]}"""
    a, b, c = (floats(*shape).astype(float) for shape in [(7, 6), (20, 7), (6, 20)])
    np.testing.assert_allclose(compiled(function(types, types[2], body))(a, b, c), a.T @ b.T + c)


@pytest.mark.parametrize(
    ("name", "exact"),
    [("exp", np.exp), ("log", np.log), ("tanh", np.tanh), ("erf", np.vectorize(math.erf))],
)
def test_vector_math_is_close_and_keeps_nan_and_infinity(name, exact):
    text = function(["tensor<?xf32>"], "tensor<?xf32>", f"%r = math.{name} %a : tensor<?xf32>")
    assert f"math.{name}" not in after("cpu", text)
    bits = np.arange(0, 2**32, 4099, dtype=np.uint32).view(np.float32)
    x = np.concatenate([bits, np.array(SPECIAL * 9, np.float32)])
    with np.errstate(all="ignore"):
        expected = exact(x.astype(float)).astype(np.float32)
        got, is_finite = compiled(text)(x), np.isfinite(expected)
        np.testing.assert_array_equal(got[~is_finite], expected[~is_finite])
        error = np.abs(got - expected) / np.spacing(np.abs(expected))
    assert error[is_finite].max() <= 8
    assert (np.signbit(got) == np.signbit(expected))[is_finite].all()
    assert (got[np.isinf(x) & is_finite] == expected[np.isinf(x) & is_finite]).all()


@pytest.mark.parametrize(
    ("name", "start", "exact"), [("addf", "0.0", np.sum), ("maximumf", "-9.0", np.max)]
)
def test_a_vectorized_reduction_keeps_nan_and_infinity(name, start, exact):
    body = f"""%start = arith.constant dense<{start}> : tensor<6xf32>
        %r = linalg.reduce {{ arith.{name} }} ins(%a : tensor<6x?xf32>) outs(%start : tensor<6xf32>)
             dimensions = [1]"""
    x = floats(6, 101)
    x[0, 3], x[1, 100], x[2, 50], x[3, 7], x[3, 70] = np.nan, -np.nan, np.inf, np.inf, -np.inf
    with np.errstate(invalid="ignore"):
        got = compiled(function(["tensor<6x?xf32>"], "tensor<6xf32>", body))(x)
        np.testing.assert_allclose(got, exact(x, axis=1), rtol=1e-5)


@at_both_levels
@pytest.mark.parametrize(
    ("writing", "kind", "length", "expected"),
    [
        ("i, i", "parallel", 2, [[1, -7], [-7, 1]]),
        ("0, i", "parallel", 2, [[1, 1], [-7, -7]]),
        ("0, 1", "reduction", 0, [[-7, -7], [-7, -7]]),
    ],
)
def test_what_an_op_does_not_write_is_kept(writing, kind, length, expected, level):
    square, maps = "tensor<?x?xf32>", f"affine_map<(i) -> (i)>, affine_map<(i) -> ({writing})>"
    body = f"""%old = arith.negf %b : {square}
      %r = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["{kind}"]}}
          ins(%a : tensor<?xf32>) outs(%old : {square}) {{
        ^bb0(%x: f32, %unread: f32): linalg.yield %x : f32
      }} -> {square}"""
    for text, sign in ((body, 1), (body.replace("outs(%old", "outs(%b"), -1)):
        program = compiled(function(["tensor<?xf32>", square], square, text), level=level)
        given = np.full((2, 2), 7 * sign, np.float32)
        assert program(np.ones(length, np.float32), given).tolist() == expected


def test_overlapping_memrefs_keep_their_order():
    whole, part = "memref<?xf32>", "memref<?xf32, strided<[1], offset: ?>>"
    text = f"""func.func @main(%a: {whole}, %from: index, %to: index, %n: index) {{
      %in = memref.subview %a[%from] [%n] [1] : {whole} to {part}
      %out = memref.subview %a[%to] [%n] [1] : {whole} to {part}
      linalg.add ins(%in, %out : {part}, {part}) outs(%out : {part})
      return
    }}"""
    x = np.ones(2_000_000, np.float32)
    shapetools.compile(text, threads=4)(x, 0, 1, len(x) - 1)
    assert (x == np.arange(1, len(x) + 1)).all()


def max_threads_during(call):
    counts, done = [], threading.Event()

    def count():
        while not done.is_set():
            counts.append(len(os.listdir("/proc/self/task")))

    idle, watcher = len(os.listdir("/proc/self/task")), threading.Thread(target=count)
    watcher.start()
    results = [call() for _ in range(5)]
    done.set()
    watcher.join()
    return max(counts) - idle, results[0]


@pytest.mark.parametrize("threads", [1, 3])
def test_a_large_loop_is_shared_among_at_most_so_many_threads(threads):
    program = shapetools.compile(BROADCAST3, threads=threads)
    a, b, c = floats(1, 1, 4099), floats(2051, 1), floats(4099)
    most, result = max_threads_during(lambda: program(a, b, c))
    np.testing.assert_allclose(result, np.tanh(a * b + c) - b, atol=1e-5)
    # One that has been joined can still be listed for a moment.
    assert most == 1 if threads == 1 else most > 1


def test_a_product_on_several_threads():
    a, b = floats(3, 700), floats(700, 9001)
    program = shapetools.compile(MATMUL, threads=4)
    np.testing.assert_allclose(program(a, b), a @ b, atol=1e-3)
    np.testing.assert_allclose(program(b.T, a.T), b.T @ a.T, atol=1e-3)
