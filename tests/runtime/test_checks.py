"""What must raise, where, and that the next call works."""

import numpy as np
import pytest

import shapetools
from shapetools import ConstraintError, ShapetoolsError
from support.running import MATMUL, at_both_levels, compiled, floats, function, on_each_target

V, M = "tensor<?xf32>", "tensor<?x?xf32>"
LOOP = 'iterator_types = ["parallel"]'
IDENTITY = "affine_map<(i) -> (i)>"


def copying(index):
    return f"""%r = linalg.generic
      {{indexing_maps = [affine_map<(i) -> ({index})>, {IDENTITY}], {LOOP}}}
      ins(%a : {V}) outs(%b : {V}) {{ ^bb0(%x: f32, %y: f32): linalg.yield %x : f32 }} -> {V}"""


# The argument types, the result type, the body, NumPy's equivalent, good and bad arguments.
OPS = {
    "elementwise": ([V, V], V, f"%r = arith.addf %a, %b : {V}", np.add, [(3,), (3,)], [(3,), (1,)]),
    "tosa": (
        [V, V], V, f"%r = tosa.add %a, %b : ({V}, {V}) -> {V}", np.add, [(3,), (1,)], [(3,), (2,)],
    ),
    "tosa with nothing": (
        [V, V], V, f"%r = tosa.add %a, %b : ({V}, {V}) -> {V}", np.add, [(1,), (0,)], [(2,), (0,)],
    ),
    "tosa concat": (
        [M, M], M, f"%r = tosa.concat %a, %b {{axis = 0 : i32}} : ({M}, {M}) -> {M}",
        lambda a, b: np.vstack([a, b]), [(1, 2), (3, 2)], [(1, 3), (1, 1)],
    ),
    "element": (
        [V, "index"], "f32", f"%r = tensor.extract %a[%b] : {V}",
        lambda a, b: a[b], [(3,), 2], [(3,), 3],
    ),
    "axis": (
        ["tensor<*xf32>", "index"], "index", "%r = tensor.dim %a, %b : tensor<*xf32>",
        lambda a, b: a.shape[b], [(3, 4), 1], [(3,), 1],
    ),
    "convolution": (
        [V, V, V], V, f"%r = linalg.conv_1d ins(%a, %b : {V}, {V}) outs(%c : {V}) -> {V}",
        lambda a, b, c: np.correlate(a, b) + c, [(5,), (2,), (4,)], [(5,), (3,), (4,)],
    ),
    "stride": ([V, V], V, copying("i * 2"), lambda a, b: a[::2], [(5,), (3,)], [(4,), (3,)]),
    "no iteration": ([V, V], V, copying("i + 2"), lambda a, b: b, [(0,), (0,)], [(2,), (1,)]),
    "reversal": ([V, V], V, copying("2 - i"), lambda a, b: a[::-1], [(3,), (3,)], [(9,), (4,)]),
    "remainder": ([V, V], V, copying("i mod 4"), lambda a, b: a, [(2,), (2,)], [(3,), (9,)]),
    "quotient": (
        [V, V], V, copying("i floordiv 2"), lambda a, b: a.repeat(2), [(2,), (4,)], [(2,), (5,)],
    ),
    "read in a body": (
        [V, V], V,
        f"""%r = linalg.generic {{indexing_maps = [{IDENTITY}], {LOOP}}} outs(%b : {V}) {{
        ^bb0(%y: f32):
          %i = linalg.index 0 : index
          %x = tensor.extract %a[%i] : {V}
          linalg.yield %x : f32
        }} -> {V}""",
        lambda a, b: a[:2], [(3,), (2,)], [(3,), (4,)],
    ),
    "softmax": (
        [M, M], M, f"%r = linalg.softmax dimension(1) ins(%a : {M}) outs(%b : {M}) -> {M}",
        lambda a, b: np.exp(a) / np.exp(a).sum(1, keepdims=True), [(2, 3)] * 2, [(2, 3), (2, 4)],
    ),
    "cast": (
        [V], "tensor<3xf32>", f"%r = tensor.cast %a : {V} to tensor<3xf32>",
        np.copy, [(3,)], [(2,)],
    ),
    "rank": (
        ["tensor<*xf32>"], V, f"%r = tensor.cast %a : tensor<*xf32> to {V}", np.copy, [(3,)], [()],
    ),
    "concat": (
        [M, M], M, f"%r = tensor.concat dim(0) %a, %b : ({M}, {M}) -> {M}",
        lambda a, b: np.vstack([a, b]), [(1, 2), (3, 2)], [(1, 2), (1, 3)],
    ),
    "reshape": (
        [V, M], M,
        f"""%s = shape.shape_of %b : {M} -> tensor<2xindex>
        %r = tensor.reshape %a(%s) : ({V}, tensor<2xindex>) -> {M}""",
        lambda a, b: a.reshape(b.shape), [(6,), (2, 3)], [(6,), (2, 4)],
    ),
    "expansion": (
        [V, "index", "index"], M,
        f"%r = tensor.expand_shape %a [[0, 1]] output_shape [%b, %c] : {V} into {M}",
        lambda a, b, c: a.reshape(b, c), [(6,), 2, 3], [(6,), -2, -3],
    ),
    "slice": (
        [V, "index"], V, f"%r = tensor.extract_slice %a[1] [%b] [2] : {V} to {V}",
        lambda a, b: a[1::2], [(4,), 2], [(5,), 3],
    ),
    "insertion": (
        [V, V, "index"], V, f"%r = tensor.insert_slice %a into %b[0] [%c] [1] : {V} into {V}",
        lambda a, b, c: np.r_[a, b[c:]], [(2,), (5,), 2], [(2,), (5,), 3],
    ),
    "padding": (
        [V, "index"], V,
        f"""%zero = arith.constant 0.0 : f32
        %r = tensor.pad %a low[%b] high[1] {{
          ^bb0(%i: index): tensor.yield %zero : f32 }} : {V} to {V}""",
        lambda a, b: np.pad(a, (b, 1)), [(2,), 2], [(2,), -1],
    ),
    "allocation": (
        ["index"], V, f"%one = arith.constant 1.0 : f32\n%r = tensor.splat %one[%a] : {V}",
        np.ones, [0], [-1],
    ),
}  # fmt: skip


@pytest.mark.parametrize(("target", "level"), [("cpu", 0), ("cpu", 2), ("gpu-emulated", 2)])
@pytest.mark.parametrize("name", OPS)
def test_an_op_checks_its_extents(name, target, level):
    types, result, body, reference, *calls = OPS[name]
    program = compiled(function(types, result, body), target, level)
    good, bad = (
        [floats(*one) if isinstance(one, tuple) else one for one in call] for call in calls
    )
    with pytest.raises(ConstraintError, match=r"^<text>:\d+:\d+: error: '\w+\.\w+': "):
        program(*bad)
    np.testing.assert_allclose(program(*good), reference(*good), atol=1e-5)


@on_each_target
def test_the_error_has_the_place_the_cause_and_the_shapes(target, tmp_path):
    path = tmp_path / 'mat "mul".mlir'
    path.write_text(MATMUL)
    with pytest.raises(ConstraintError) as failure:
        shapetools.compile(path, target)(floats(2, 3), floats(4, 5))
    assert failure.value.place == f"{path}:8:8"
    assert failure.value.message == (
        "'linalg.matmul': extent 0 of operand 1 differs from extent 1 of operand 0"
    )
    assert "%r = linalg.matmul" in str(failure.value) and "(2, 3), (4, 5)" in str(failure.value)


def test_checks_are_outside_the_loops():
    pipeline = shapetools.default_pipeline().stop_after("cpu")
    text = shapetools.emit(MATMUL, "mlir", pipeline=pipeline)
    assert [line[:6] for line in text.splitlines() if "cf.assert" in line] == ["    cf"]


@on_each_target
@at_both_levels
def test_an_assertion_inside_a_loop(target, level):
    body = f"""%zero = arith.constant 0.0 : f32
      %r = linalg.map ins(%a : {V}) outs(%a : {V}) (%x: f32, %y: f32) {{
        %ok = arith.cmpf oge, %x, %zero : f32
        cf.assert %ok, "100% \\"négatif\\"\\0A%s"
        %root = math.sqrt %x : f32
        linalg.yield %root : f32
      }}"""
    program = compiled(function([V], V, body), target, level)
    with pytest.raises(ConstraintError) as failure:
        program([4, -1])
    assert (failure.value.place, failure.value.message) == ("<text>:5:9", '100% "négatif"\n%s')
    assert program([4, 9]).tolist() == [2, 3]


@at_both_levels
def test_an_error_in_a_result_is_blamed_on_its_source(level):
    program = compiled(
        """!s = !shape.shape
        func.func @main(%a: !s, %b: !s, %c: !s) -> !shape.size {
          %unused = shape.meet %a, %b, error = "reaches no result" : !s, !s -> !s
          %wide = shape.broadcast %a, %b {error = "a with b"} : !s, !s -> !s
          %same = func.call @meet(%wide, %c) : (!s, !s) -> !s
          %n = shape.num_elements %same : !s -> !shape.size
          return %n : !shape.size
        }
        func.func @meet(%a: !s, %b: !s) -> !s {
          %r = shape.meet %a, %b, error = "not c" : !s, !s -> !s
          return %r : !s
        }""",
        level=level,
    )
    assert program([2, 1], [3], [2, 3]) == 6
    with pytest.raises(ConstraintError, match=r"^<text>:4:\d+: error: a with b"):
        program([2], [3], [3])
    with pytest.raises(ConstraintError, match=r"^<text>:10:\d+: error: not c"):
        program([1], [3], [4])


@at_both_levels
def test_a_cast_that_can_never_succeed(level):
    body = f"""%any = tensor.cast %a : tensor<2xf32> to {V}
        %r = tensor.cast %any : {V} to tensor<3xf32>"""
    with pytest.raises(ConstraintError, match="extent 0 is not that of tensor<3xf32>"):
        compiled(function(["tensor<2xf32>"], "tensor<3xf32>", body), level=level)(floats(2))


def test_running_out_of_memory_is_an_error():
    program = compiled(function(["index"], V, f"%r = tensor.empty(%a) : {V}"))
    with pytest.raises(ShapetoolsError, match="out of memory"):
        program(2**54)
    with pytest.raises(ConstraintError, match="too many elements"):
        program(2**62)
    assert program(2).shape == (2,)


@at_both_levels
def test_an_unused_region_on_a_false_witness_fails(level):
    body = """%w = shape.const_witness false
      %unused = shape.assuming %w -> index { shape.assuming_yield %a : index }
      %r = arith.addi %a, %a : index"""
    with pytest.raises(ConstraintError, match="the witness is false"):
        compiled(function(["index"], "index", body), level=level)(1)
