"""`constant` makes every numeric type, and refuses what does not fit."""

import math
from fractions import Fraction

import numpy as np
import pytest
from mlir import ir
from mlir.dialects import arith

import shapetools
from shapetools import UsageError, apply_patterns, constant, parse, pattern
from shapetools.ir.contexts import new_context

CONTEXT = new_context()


def built(type, value, from_a_value=False):
    """The text of a module in which it was built."""
    module = parse(f"func.func @f(%x: {type}) {{ return }}", context=CONTEXT)
    block = module.body.operations[0].entry_block
    (like,) = block.arguments
    with ir.InsertionPoint.at_block_begin(block), ir.Location.unknown(CONTEXT):
        assert constant(like if from_a_value else like.type, value).type == like.type
    assert module.operation.verify()
    return str(module)


@pytest.mark.parametrize(
    ("type", "value", "text"),
    [
        ("i1", True, "constant true"),
        ("i8", 255, "constant -1 : i8"),
        ("i8", np.int64(-128), "constant -128 : i8"),
        ("i128", -1, "constant -1 : i128"),
        ("i200", 2**150, f"constant {2**150} : i200"),
        ("index", -3, "constant -3 : index"),
        ("ui8", 200, "constant -56 : i8"),
        ("f32", 2, "constant 2.000000e+00 : f32"),
        ("f32", 0.1, "constant 1.000000e-01 : f32"),
        ("f32", -math.inf, "constant 0xFF800000 : f32"),
        ("bf16", np.float32(0.5), "constant 5.000000e-01 : bf16"),
        ("f128", 2**100 + 1, "0x40630000000000000000000000001000 : f128"),
        ("f8E4M3FN", 448, "constant 4.480000e+02"),
        ("complex<f32>", 1 + 2j, "[1.000000e+00 : f32, 2.000000e+00 : f32]"),
        ("complex<i8>", 1 + 2j, "[1 : i8, 2 : i8]"),
        ("tensor<2xcomplex<i8>>", np.array([1 - 2j, 3]), "dense<[(1,-2), (3,0)]>"),
        ("f80", np.longdouble(0.5), "constant 5.000000e-01 : f80"),
        ("f80", np.longdouble("inf"), "0x7FFF8000000000000000 : f80"),
        ("f64", np.longdouble(1) / 3, "constant 0.33333333333333331 : f64"),
        ("i0", 0, "constant 0 : i0"),
        ("tensor<4xi32>", 2, "dense<2>"),
        ("tensor<f64>", 2, "dense<2.000000e+00>"),
        ("tensor<0xi32>", 2, "dense<>"),
        ("tensor<2xui8>", 255, "dense<255>"),
        ("tensor<2xcomplex<f32>>", 3, "dense<(3.000000e+00,0.000000e+00)>"),
        ("tensor<2x2xi4>", [[1, 2], [3, -8]], "dense<[[1, 2], [3, -8]]>"),
        ("vector<2xi1>", np.array([True, False]), "dense<[true, false]>"),
        ("vector<[4]xf16>", 1, "dense<1.000000e+00>"),
    ],
)
def test_a_constant(type, value, text):
    assert text in built(type, value) == built(type, value, from_a_value=True)


@pytest.mark.parametrize(
    ("type", "value", "message"),
    [
        ("i1", 2, "2 does not fit in i1"),
        ("i32", 2**32 + 5, "does not fit in i32"),
        ("i8", -129, "does not fit"),
        ("si8", 128, "does not fit in si8"),
        ("ui8", -1, "does not fit in ui8"),
        ("vector<2xi8>", [1, 256], "256 does not fit in i8"),
        ("f16", 70000.0, "70000.0 does not fit in f16"),
        ("f32", 1e-60, "does not fit"),
        ("f32", 2**24 + 1, "does not fit"),
        ("f8E4M3FN", math.inf, "does not fit"),
        ("f4E2M1FN", 7.0, "does not fit"),
        ("f8E8M0FNU", 0, "does not fit"),
        ("i32", 2.5, "expected an int for i32, but got float"),
        ("f32", "2", "expected a number for f32, but got str"),
        ("f32", 1j, "expected a number for f32, but got complex"),
        ("tensor<2x2xi32>", [1, 2, 3, 4], "do not have the shape"),
        ("vector<[2]xi32>", [1, 2], "takes one number"),
        ("tensor<?xi32>", 2, "pass a value of that type"),
        ("tensor<i0>", 0, "elements have no bits"),
        ("tensor<2xcomplex<i0>>", 0, "elements have no bits"),
        ("f80", np.longdouble(1) / 3, "would lose precision"),
        ("tensor<1xf128>", np.array([1], np.longdouble) / 3, "would lose precision"),
        ("f128", Fraction(1, 3), "would lose precision"),
        ("f64", np.longdouble("1e-4000"), "1e-4000 does not fit in f64"),
        ("f64", Fraction(10**400), "does not fit in f64"),
        ("complex<i8>", 1 + 2.5j, "expected an int for i8, but got float"),
        ("complex<i8>", 256j, "256 does not fit in i8"),
        ("memref<2xi32>", 2, "there is no constant of memref"),
    ],
)
def test_a_refusal(type, value, message):
    with pytest.raises(UsageError, match=message):
        built(type, value)


@pattern(arith.AddIOp)
def doubles(op, rewriter):
    return arith.muli(op.lhs, constant(op.lhs, 2))


def test_a_dynamic_tensor_gives_its_sizes():
    module = parse("""func.func @main(%x: tensor<?x2x?xi32>) -> tensor<?x2x?xi32> {
      %r = arith.addi %x, %x : tensor<?x2x?xi32>
      return %r : tensor<?x2x?xi32> }""")
    assert apply_patterns(module, doubles)["doubles"].applied == 1
    x = np.arange(6, dtype=np.int32).reshape(1, 2, 3)
    np.testing.assert_array_equal(shapetools.compile(module)(x), 2 * x)


def test_an_unranked_tensor_gives_its_shape():
    text = built("tensor<*xf32>", 1, from_a_value=True)
    assert "tensor.splat" in text and "tensor.reshape" in text
