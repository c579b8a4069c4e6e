"""Unsigned, boolean and mixed element types, which jaxlib's legalization mishandles by itself.

The expected values are XLA's or the specification's. jaxlib's interpreter is no oracle here: it
reads an unsigned index as signed, and garbles a convolution whose result has another type.
"""

import numpy as np
import pytest
from ml_dtypes import bfloat16

import shapetools

DTYPES = {
    "i1": np.bool_,
    "i8": np.int8,
    "ui8": np.uint8,
    "i32": np.int32,
    "ui32": np.uint32,
    "i64": np.int64,
    "ui64": np.uint64,
    "bf16": bfloat16,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
}


def program(op, operands, result):
    """A function of one op, whose operands are %a, %b and %c."""
    types = [f"tensor<{type}>" for type in operands]
    arguments = ", ".join(f"%{name}: {type}" for name, type in zip("abc", types, strict=False))
    return f"""func.func @main({arguments}) -> tensor<{result}> {{
      %r = {op} : ({", ".join(types)}) -> tensor<{result}>
      return %r : tensor<{result}>
    }}"""


def computed(op, operands, result, *arguments, level=0):
    arrays = [
        np.array(argument, DTYPES[type.rpartition("x")[2]])
        for argument, type in zip(arguments, operands, strict=True)
    ]
    return shapetools.compile(program(op, operands, result), opt_level=level)(*arrays).tolist()


def body(op, element):
    return f"""({{ ^bb0(%x: tensor<{element}>, %y: tensor<{element}>):
      %z = stablehlo.{op} %x, %y : tensor<{element}>
      stablehlo.return %z : tensor<{element}> }})"""


DOT = "stablehlo.dot_general %a, %b, contracting_dims = [0] x [0]"
CONVOLUTION = """stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f],
  window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}"""


@pytest.mark.parametrize(
    ("lhs", "rhs", "result", "left", "right", "expected"),
    [
        ("ui8", "ui8", "i32", [200, 1], [200, 1], 40001),
        ("ui8", "ui8", "ui32", [200, 1], [200, 1], 40001),
        ("ui8", "ui8", "f32", [200, 1], [200, 1], 40001),
        ("ui8", "ui8", "f16", [200, 1], [2, 1], 401),
        ("ui8", "i8", "i32", [200, 1], [-100, 1], -19999),
        ("i8", "i8", "i32", [-100, 1], [100, 1], -9999),
        ("i1", "i1", "i1", [1, 1], [1, 1], True),
        ("f32", "f32", "i32", [1.5, 1.5], [1.5, 1.5], 4),
        ("f32", "ui8", "i32", [1.5, 1.5], [201, 1], 303),
    ],
)
def test_a_dot_product_of_mixed_types(lhs, rhs, result, left, right, expected):
    assert computed(DOT, [f"?x{lhs}", f"?x{rhs}"], result, left, right) == expected


@pytest.mark.parametrize("op", [DOT, "stablehlo.dot %a, %b"])
def test_a_matrix_product_of_unsigned_bytes(op):
    assert computed(op, ["?x?xui8"] * 2, "?x?xi32", [[200]], [[200]], level=2) == [[40000]]


def test_a_contraction_of_booleans_on_two_axes():
    op = "stablehlo.dot_general %a, %b, contracting_dims = [0, 1] x [0, 1]"
    assert computed(op, ["?x?xi1"] * 2, "i1", [[1, 1]], [[1, 1]]) is True


def test_a_convolution_of_unsigned_bytes():
    types = ["1x2x1xui8", "2x1x1xui8"]
    found = computed(CONVOLUTION, types, "1x1x1xi32", [[[200], [1]]], [[[200]], [[1]]])
    assert found == [[[40001]]]


@pytest.mark.parametrize(
    ("op", "element", "result", "values", "expected"),
    [
        ("add", "ui8", "ui32", [200, 200], 400),
        ("maximum", "ui8", "i32", [200, 3], 200),
        ("add", "f16", "f32", [2048, 1], 2049),
        ("add", "i1", "i1", [1, 1], True),
    ],
)
def test_a_reduction_computes_in_the_type_of_its_body(op, element, result, values, expected):
    whole = f'"stablehlo.reduce"(%a, %b) {body(op, result)} {{dimensions = array<i64: 0>}}'
    assert computed(whole, [f"?x{element}", element], result, values, 0) == expected
    window = "{window_dimensions = array<i64: 2>}"
    windowed = f'"stablehlo.reduce_window"(%a, %b) {body(op, result)} {window}'
    assert computed(windowed, [f"2x{element}", element], f"1x{result}", values, 0) == [expected]


def test_a_sum_of_booleans_is_their_disjunction():
    found = computed("stablehlo.add %a, %b", ["?xi1"] * 2, "?xi1", [1, 1, 0], [1, 0, 0])
    assert found == [True, True, False]


@pytest.mark.parametrize(
    "op",
    [
        '"stablehlo.torch_index_select"(%a, %b) {dim = 0 : i64, batch_dims = 0 : i64}',
        '"stablehlo.gather"(%a, %b) {slice_sizes = array<i64: 1>, dimension_numbers ='
        " #stablehlo.gather<collapsed_slice_dims = [0], start_index_map = [0],"
        " index_vector_dim = 1>}",
    ],
)
def test_an_unsigned_index_is_not_negative(op):
    assert computed(op, ["300xf32", "1xui8"], "1xf32", range(300), [200]) == [200]


@pytest.mark.parametrize(
    ("source", "target", "size", "level"),
    [
        ("f32", "i32", "?", 0),
        ("f32", "i32", "?", 2),
        ("f32", "ui8", "10", 2),
        ("f64", "ui64", "?", 0),
        ("f64", "i64", "10", 0),
        ("f16", "i32", "?", 0),
        ("bf16", "i8", "?", 0),
    ],
)
def test_a_conversion_to_an_integer_saturates(source, target, size, level):
    limits = np.iinfo(DTYPES[target])
    finite = [-1.5, -0.5, 100.5, 128, -60000, 60000, 60000 if source == "f16" else 2.0**63]
    rounded = np.array(finite, DTYPES[source]).tolist()
    expected = [min(max(int(number), limits.min), limits.max) for number in rounded]
    types = [f"{size}x{source}"], f"{size}x{target}"
    values = [np.nan, np.inf, -np.inf, *finite]
    found = computed("stablehlo.convert %a", *types, values, level=level)
    assert found == [0, limits.max, limits.min, *expected]


def test_a_conversion_in_the_body_of_an_op_saturates():
    op = """"stablehlo.map"(%a) ({ ^bb0(%x: tensor<f32>):
      %y = stablehlo.convert %x : (tensor<f32>) -> tensor<i8>
      stablehlo.return %y : tensor<i8> }) {dimensions = array<i64: 0>}"""
    assert computed(op, ["?xf32"], "?xi8", [300, 2.5]) == [127, 2]


@pytest.mark.parametrize("level", [0, 2])
def test_the_precision_of_a_dynamic_shape_is_reduced(level):
    op = "stablehlo.reduce_precision %a, format = e5m3"
    found = computed(op, ["?x?xf32"], "?x?xf32", [[1 / 7, 1e6]], level=level)
    assert found == [[0.140625, np.inf]]


@pytest.mark.parametrize(
    ("op", "result", "complaint"),
    [
        (
            "bitcast_convert",
            "?x4xui8",
            "jaxlib cannot legalize 'stablehlo.bitcast_convert': jaxlib crashes on it",
        ),
        ("convert", "?xf8E4M3FN", "cannot compile 'stablehlo.convert' on f8E4M3FN"),
    ],
)
def test_a_refusal_names_the_op_and_its_line(op, result, complaint, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    text = f"""func.func @main(%a: tensor<?xf32>) -> tensor<?xf32> {{
      %b = stablehlo.add %a, %a : tensor<?xf32>
      %c = stablehlo.{op} %b : (tensor<?xf32>) -> tensor<{result}>
      %d = stablehlo.{op} %c : (tensor<{result}>) -> tensor<?xf32>
      return %d : tensor<?xf32>
    }}"""
    with pytest.raises(shapetools.PassError, match=complaint) as caught:
        shapetools.compile(text)
    assert caught.value.place.startswith("<text>:3:")
    assert "died in pass" not in str(caught.value)
