import pytest
from mlir import ir
from mlir.dialects import arith, gpu, linalg, tensor, vector

import shapetools
from shapetools import Interface, Trait, UsageError, enum_value, parse, producer
from support.helpers import ADD, ops_in


def first_op(text, arguments=""):
    module = parse(f"func.func @f({arguments}) {{\n{text}\nreturn\n}}")
    first_op.module = module  # An op does not keep its module alive.
    return ops_in(module)[1]


@pytest.mark.parametrize(
    ("constant", "integer", "integers", "number"),
    [
        ("arith.constant -3 : i8", -3, None, None),
        ("arith.constant true", True, None, None),
        ("arith.constant dense<true> : vector<2xi1>", True, [True, True], None),
        ("arith.constant dense<[1, 2]> : tensor<2xi32>", None, [1, 2], None),
        ("arith.constant dense<255> : tensor<1xi9>", 255, [255], None),
        ("arith.constant -36893488147419103232 : i128", -(2**65), None, None),
        ("arith.constant dense<0.5> : tensor<4xf16>", None, None, 0.5),
        ("arith.constant dense<7> : tensor<1000000000xi32>", 7, None, None),
        ("index.constant 4", 4, None, None),
        ("shape.const_size 5", 5, None, None),
        ("shape.const_shape [] : !shape.shape", None, [], None),
        ("shape.const_witness false", False, None, None),
        ("spirv.Constant 255 : ui8", 255, None, None),
        ("ub.poison : i32", None, None, None),
    ],
)
def test_constants(constant, integer, integers, number):
    value = first_op(f"%c = {constant}").results[0]
    assert shapetools.constant_attribute(value) is not None
    assert repr(shapetools.constant_int(value)) == repr(integer)
    assert shapetools.constant_ints(value) == integers
    assert shapetools.constant_float(value) == number


def test_what_is_no_constant():
    module = parse(ADD)
    (add,) = ops_in(module, "arith.addi")
    assert shapetools.constant_attribute(add.lhs) is shapetools.constant_int(add.rhs) is None
    with pytest.raises(UsageError, match="expected a value, but got int"):
        shapetools.constant_int(3)


def test_producer():
    module = parse(ADD)
    (add,) = ops_in(module, "arith.addi")
    for kind in (
        None,
        arith.MulIOp,
        "arith.muli",
        (arith.AddIOp, arith.MulIOp),
        Trait("Commutative"),
    ):
        assert isinstance(producer(add.lhs, kind), arith.MulIOp)
        assert producer(add.rhs, kind) is None
    for kind in (tensor.CastOp, "arith.addi", Interface("LoopLikeOpInterface")):
        assert producer(add.lhs, kind) is None
    with pytest.raises(UsageError, match="expected an op class"):
        producer(add.lhs, arith.muli)


def test_traits_interfaces_and_purity():
    module = parse("""func.func @f(%a: i32, %m: memref<i32>, %t: tensor<2xi32>) {
      %q = arith.divsi %a, %a : i32
      %s = arith.addi %a, %a : i32
      memref.store %a, %m[] : memref<i32>
      %filled = linalg.fill ins(%a : i32) outs(%t : tensor<2xi32>) -> tensor<2xi32>
      return
    }""")
    divide, add, store, fill = ops_in(module)[1:5]
    assert [shapetools.has_trait(op, "Commutative") for op in (divide, add)] == [False, True]
    assert [shapetools.implements(op, "linalg::LinalgOp") for op in (add, fill)] == [False, True]
    assert [shapetools.is_pure(op) for op in (divide, add, store)] == [False, True, False]
    assert [shapetools.destination_positions(op) for op in (add, fill)] == [[], [1]]
    assert shapetools.lookup_symbol(add, "f") == module.body.operations[0]
    assert shapetools.lookup_symbol(add, "g") is None
    with pytest.raises(UsageError, match="did you mean 'Commutative'"):
        shapetools.has_trait(add, "commutative")


def test_dominance():
    module = parse("""func.func @f(%c: i1) {
      %entry = arith.constant 0 : i32
      cf.cond_br %c, ^left, ^join
    ^left:
      %left = arith.constant 1 : i32
      cf.br ^join
    ^join:
      %join = arith.constant 2 : i32
      return
    }""")
    entry, left, join = ops_in(module, "arith.constant")
    for first, second, expected in ((entry, join, True), (left, join, False), (join, join, False)):
        assert shapetools.dominates(first, second) == expected
        assert shapetools.dominates(first.result, second) == expected


def test_shape_types():
    classes = {
        "!shape.shape": shapetools.ShapeType,
        "!shape.size": shapetools.SizeType,
        "!shape.value_shape": shapetools.ValueShapeType,
        "!shape.witness": shapetools.WitnessType,
    }
    with ir.Context():
        for text, kind in classes.items():
            assert str(kind.get()) == text
            assert [other for other in classes if isinstance(ir.Type.parse(other), kind)] == [text]
            assert not isinstance(ir.IndexType.get(), kind)
        assert str(shapetools.extent_tensor_type()) == "tensor<?xindex>"
        assert shapetools.is_extent_tensor(shapetools.extent_tensor_type(0))
        for text in ("tensor<2xi64>", "tensor<*xindex>", "tensor<1x1xindex>", "!shape.shape"):
            assert not shapetools.is_extent_tensor(ir.Type.parse(text))


def test_an_enum_attribute():
    compare = first_op("%r = arith.cmpi sle, %a, %a : i32", "%a: i32")
    assert compare.predicate != arith.CmpIPredicate.sle
    assert enum_value(compare.predicate, arith.CmpIPredicate) is arith.CmpIPredicate.sle


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#arith.fastmath<nnan,ninf>", arith.FastMathFlags.nnan | arith.FastMathFlags.ninf),
        ("#arith.fastmath<fast>", arith.FastMathFlags.fast),
        ("#arith.overflow<none>", arith.IntegerOverflowFlags.none),
        ("#arith.overflow<nsw, nuw>", arith.IntegerOverflowFlags(3)),
        ("#linalg.iterator_type<reduction>", linalg.IteratorType.reduction),
        ("#vector.kind<maxsi>", vector.CombiningKind.MAXSI),
        ("#gpu<dim y>", gpu.Dimension.y),
    ],
)
def test_enums_that_have_their_own_syntax(text, expected):
    with ir.Context():
        assert enum_value(ir.Attribute.parse(text), type(expected)) == expected
        with pytest.raises(UsageError, match="is not a CmpFPredicate"):
            enum_value(ir.Attribute.parse(text), arith.CmpFPredicate)
