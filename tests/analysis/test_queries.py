"""What `shapes_at` makes of each kind of op, and what it can prove."""

import re

import pytest

import shapetools
from shapetools import UsageError, annotate_shapes, parse, shapes_at
from support.helpers import MODELS, ops_in

PRELUDE = """!matrix = tensor<?x?xf32>
#scalar = {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = []}
func.func private @unknown(!matrix) -> !matrix
func.func private @first(%a: !matrix, %b: !matrix) -> !matrix { return %a : !matrix }
func.func private @forever(%a: !matrix) -> !matrix {
  %r = call @forever(%a) : (!matrix) -> !matrix
  return %r : !matrix
}
func.func @main(%x: !matrix, %y: !matrix, %k: index, %flag: i1, %buffer: memref<?x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %m = tensor.dim %x, %c0 : !matrix
  %n = tensor.dim %x, %c1 : !matrix
"""
ALIVE = []
"""A handle to an op does not keep its module."""
NAMES = {"%arg0.0": "M", "%arg0.1": "N", "%arg1.0": "P", "%arg1.1": "Q", "%arg4.0": "R"}


def analysed(body):
    """The shapes at the end of the function, its last result, and the function."""
    module = parse(f"{PRELUDE}{body}\nreturn }}")
    ALIVE[:] = [module]
    function = list(module.body)[-1]
    *_, before, last = function.entry_block.operations
    return shapes_at(last), before.results[0] if len(before.results) else None, function


def spelt(extents):
    text = re.sub(r"%v\d+\S*?(?=[],]|$)", "?", str(extents))
    return re.sub(r"%arg\d\.\d", lambda name: NAMES[name[0]], text)


LOOP = "%r = scf.for %i = %c0 to %k step %c1 iter_args(%t = %x) -> !matrix"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("%r = tensor.concat dim(1) %x, %y : (!matrix, !matrix) -> !matrix", "[M, N + Q]"),
        ("%r = tensor.collapse_shape %x [[0, 1]] : !matrix into tensor<?xf32>", "[M * N]"),
        ("%r = tensor.extract_slice %x[0, 0] [1, %m] [1, 1] : !matrix to tensor<?xf32>", "[M]"),
        (
            "%r = linalg.matmul ins(%x, %x : !matrix, !matrix) outs(%y : !matrix) -> !matrix",
            "[P, Q]",
        ),
        (
            """%flat = affine.linearize_index disjoint [%m, %n, %k]
                 by (-2, 4611686018427387904) : index
               %r = tensor.empty(%flat) : tensor<?xf32>""",
            "[?]",
        ),
        ("%r = math.exp %y : !matrix", "[P, Q]"),
        ("%r = tosa.exp %y : (!matrix) -> !matrix", "[P, Q]"),
        ("%r = tensor.cast %x : !matrix to tensor<*xf32>", "[M, N]"),
        ("%r = bufferization.alloc_tensor(%n, %m) : !matrix", "[N, M]"),
        ("%r = memref.cast %buffer : memref<?x8xf32> to memref<?x?xf32>", "[R, 8]"),
        (
            "%r = memref.subview %buffer[0, 0] [%n, 8] [1, 1]"
            " : memref<?x8xf32> to memref<?x8xf32, strided<[8, 1]>>",
            "[N, 8]",
        ),
        (
            """%least = arith.constant -9223372036854775808 : index
               %r = memref.subview %buffer[0, 0] [%least, 8] [1, 1]
                 : memref<?x8xf32> to memref<?x8xf32, strided<[8, 1]>>""",
            "[-2^63, 8]",
        ),
        (
            """%r = tensor.pad %x low[1, 0] high[2, %m] {
               ^bb0(%i: index, %j: index): tensor.yield %zero : f32 } : !matrix to !matrix""",
            "[M + 3, M + N]",
        ),
        ("%r = func.call @first(%y, %x) : (!matrix, !matrix) -> !matrix", "[P, Q]"),
        ("%r = func.call @unknown(%x) : (!matrix) -> !matrix", "[?, ?]"),
        ("%r = func.call @forever(%x) : (!matrix) -> !matrix", "[?, ?]"),
        (f"{LOOP} {{ %e = math.exp %t : !matrix scf.yield %e : !matrix }}", "[M, N]"),
        (
            f"""{LOOP} {{ %e = tensor.concat dim(0) %t, %t : (!matrix, !matrix) -> !matrix
                scf.yield %e : !matrix }}""",
            "[?, N]",
        ),
        (
            """%e = tensor.empty(%m, %m) : !matrix
               %r = scf.if %flag -> !matrix { scf.yield %x : !matrix }
                    else { scf.yield %e : !matrix }""",
            "[M, (N if %arg3 else M)]",
        ),
    ],
)
def test_the_shape_of_a_result(body, expected):
    shapes, result, _ = analysed(body)
    assert spelt(shapes.shape_of(result)) == expected
    assert shapes.assumptions == []


@pytest.mark.parametrize(
    ("body", "expected", "assumed"),
    [
        ("%r = affine.apply affine_map<()[a, b] -> (a * 2 - b)>()[%m, %n]", "2 * M - N", []),
        ("%r = affine.min affine_map<()[a] -> (a, 32)>()[%m]", "min(M, 32)", []),
        ("%r = arith.divui %m, %c2 : index", "M // 2", []),
        (
            """%s = arith.addi %m, %c1 : index %h = arith.divsi %s, %c2 : index
               %p = arith.muli %h, %n : index %r = arith.divui %p, %n : index""",
            "(M + 1) // 2",
            ["M * N <= 2^52"],
        ),
        ("%p = arith.muli %m, %n : index %r = arith.divsi %p, %m : index", "N", ["M * N <= 2^52"]),
        ("%p = arith.muli %k, %n : index %r = arith.divsi %p, %n : index", "divsi(", []),
        (
            "%i = arith.index_cast %m : index to i8 %r = arith.index_cast %i : i8 to index",
            "i8(M)",
            [],
        ),
        (
            "%i = arith.index_cast %m : index to i32 %r = arith.index_cast %i : i32 to index",
            "M",
            ["M <= 2^31 - 1"],
        ),
        (
            """%i = arith.index_cast %n : index to i64
               %t = tensor.from_elements %i : tensor<i64>
               %length = linalg.generic #scalar ins(%t : tensor<i64>) outs(%t : tensor<i64>) {
               ^bb0(%in: i64, %out: i64):
                 %step = arith.constant 4.0 : f64
                 %f = arith.sitofp %in : i64 to f64
                 %q = arith.divf %f, %step : f64
                 %up = math.ceil %q : f64
                 %back = arith.fptosi %up : f64 to i64
                 linalg.yield %back : i64
               } -> tensor<i64>
               %r = tensor.extract %length[] : tensor<i64>""",
            "(N + 3) // 4",
            ["M * N <= 2^52"],
        ),
    ],
)
def test_arithmetic_and_what_it_assumes(body, expected, assumed):
    shapes, result, _ = analysed(body)
    text = spelt(shapes.extent_of(result))
    assert text == expected or (expected.endswith("(") and text.startswith(expected))
    assert list(map(spelt, shapes.assumptions)) == assumed


SHAPES = """%a = shape.shape_of %x : !matrix -> tensor<2xindex>
            %b = shape.shape_of %y : !matrix -> tensor<2xindex>"""
PAIR = "%a, %b : tensor<2xindex>, tensor<2xindex>"


@pytest.mark.parametrize(
    ("check", "equal", "broadcastable"),
    [
        ("", False, False),
        (f"%r = shape.broadcast {PAIR} -> tensor<2xindex>", False, False),
        (f"%w = shape.cstr_broadcastable {PAIR}", False, True),
        (f"%w = shape.cstr_eq {PAIR}", True, True),
        (f'%t = shape.shape_eq {PAIR} cf.assert %t, "differ"', True, True),
        (f"scf.if %flag {{ %w = shape.cstr_eq {PAIR} }}", False, False),
    ],
)
def test_only_a_check_that_has_run_is_a_fact(check, equal, broadcastable):
    shapes, _, function = analysed(f"{SHAPES}\n{check}")
    for at, expected in ((shapes, (equal, broadcastable)), (None, (False, False))):
        at = at or shapes.at(function.entry_block.operations[0])
        x, y = map(at.shape_of, list(function.arguments)[:2])
        assert (at.equal(x, y), at.broadcastable(x, y)) == expected


@pytest.mark.parametrize(
    ("body", "test", "verdict"),
    [
        ("%a = arith.minsi %m, %n : index", "sle, %a, %n", True),
        ("%a = arith.minsi %m, %n : index", "slt, %a, %n", None),
        ("%a = arith.divui %m, %c2 : index", "sle, %a, %m", True),
        ("%a = arith.divui %m, %c2 : index", "slt, %a, %m", None),
        ("%a = arith.remui %m, %c2 : index", "uge, %a, %c2", False),
        (
            """%a = arith.cmpi slt, %m, %k : index cf.assert %a, "one"
               %b = arith.cmpi slt, %k, %n : index cf.assert %b, "other" """,
            "slt, %m, %n",
            True,
        ),
    ],
)
def test_inequalities(body, test, verdict):
    shapes, result, _ = analysed(f"{body} %r = arith.cmpi {test} : index")
    assert shapes.decide(result) is verdict


def test_a_counter_is_within_its_bounds():
    shapes, _, function = analysed("""scf.for %i = %c0 to %m step %c1 {
        %inside = arith.cmpi ult, %i, %m : index
        %other = arith.cmpi ult, %i, %n : index }""")
    tests = [op for op in ops_in(function) if op.operation.name == "arith.cmpi"]
    assert [shapes.at(op).decide(op.result) for op in tests] == [True, None]


def test_extents_can_be_computed_with():
    shapes, _, function = analysed(
        '%many = arith.cmpi sgt, %n, %c1 : index cf.assert %many, "too few"'
    )
    m, n = shapes.shape_of(function.arguments[0])
    assert (m + n) * 2 - m == 2 * n + m and (m - m).constant == 0 and m.constant is None
    assert shapes.is_not_one(n) and shapes.is_not_one(2 * m) and shapes.is_not_one(0)
    assert not shapes.is_not_one(m) and not shapes.is_not_one(m + 1)
    assert shapes.broadcastable([m, 1], [n]) and not shapes.equal([m], [m, 1])
    assert not shapes.equal(None, None)


def test_a_shape_that_may_be_an_error_has_no_elements():
    both = f"{SHAPES} %r = shape.broadcast {PAIR} -> !shape.shape"
    shapes, result, _ = analysed(both)
    assert shapes.elements_of(result) is None
    shapes, result, _ = analysed(both.replace("%r =", f"%w = shape.cstr_broadcastable {PAIR} %r ="))
    assert spelt(shapes.elements_of(result)) == "[broadcast(M, P), broadcast(N, Q)]"


def test_a_long_chain_needs_no_deep_recursion():
    links = "\n".join(f"%t{at + 1} = math.exp %t{at} : !matrix" for at in range(3000))
    shapes, result, _ = analysed(f"%t0 = math.exp %x : !matrix\n{links}")
    assert spelt(shapes.shape_of(result)) == "[M, N]"


def test_a_pass_checks_what_it_has_assumed():
    shapes, result, function = analysed(
        "%i = arith.index_cast %m : index to i32 %r = arith.index_cast %i : i32 to index"
    )
    assert shapes.equal(result, shapes.shape_of(function.arguments[0])[0])
    shapes.check_assumptions()
    shapes.check_assumptions()
    assert str(function).count("it is assumed that %arg0.0 <= 2^31 - 1") == 1


def test_mistakes():
    shapes, _, function = analysed("")
    x = function.arguments[0]
    for wrong, message in [
        (lambda: shapes_at(x), "at an op"),
        (lambda: shapes.shape_of(3), "expected a value"),
        (lambda: shapes.shape_of(function), "pass its result"),
        (lambda: shapes.equal(x, 1), "ask shape_of"),
        (lambda: shapes.equal("M", 1), "expected an extent"),
        (lambda: shapes.decide(x), "an i1 or a witness"),
        (lambda: shapes.representative(x), "only an integer"),
    ]:
        with pytest.raises(UsageError, match=message):
            wrong()
    shapetools.run_pipeline(function, "cse")
    with pytest.raises(UsageError, match="may have changed"):
        shapes.shape_of(x)


@pytest.mark.parametrize(
    ("model", "checks"),
    [("gpt2", 0), ("bert", 1), ("layernorm", 0), ("broadcast3", 1), ("embedding", 1)],
)
def test_only_the_checks_that_can_fail_are_left(model, checks):
    module = parse(MODELS / model / "model.mlir")
    assert annotate_shapes(module).count("// can fail") == checks
    shapetools.run_pipeline(module, "shape-canonicalize")
    names = [op.operation.name for op in ops_in(module)]
    assert names.count("shape.cstr_broadcastable") == checks
    assert sum(name.startswith("shape.") for name in names) <= 10
