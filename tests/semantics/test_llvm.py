"""The llvm dialect, against compiled code and against what the language reference says."""

import math

import numpy as np
import pytest

from semantics.functions import (
    UNDEFINED,
    assert_agrees_with_compiled_code,
    assert_gives,
    function,
    is_right,
    pairs,
)
from shapetools.semantics.values import POISON, UNKNOWN

INTEGERS = [0, 1, 2, 3, 7, 15, 16, 0x1234, -1, -5, 32767, -32768]
FLOATS = [0.0, -0.0, 0.1, -0.5, 1, 1.5, 2.5, -7, 1e-40, 3e38, np.inf, -np.inf, np.nan]


def each(names, operands, result, attributes=""):
    """`operands` has the type of `%x`, of `%y` and then of `%x` again, as far as they are used."""
    values = ", ".join(["%x", "%y", "%x"][: len(operands)])
    signature = f"({', '.join(operands)}) -> {result}"
    return [
        (f'"llvm.{name}"({values}) {{{attributes}}} : {signature}', result)
        for name in names.split()
    ]


def intrinsics(names, *rest):
    return each(" ".join(f"intr.{name}" for name in names.split()), *rest)


def assert_agree(type, ops, *calls):
    assert_agrees_with_compiled_code(function(f"%x: {type}, %y: {type}", *ops), *calls)


def test_integer_ops_agree_with_compiled_code():
    x, y = pairs(INTEGERS, np.int16)
    v, bits, narrow, wide, floats = (
        f"vector<8x{element}>" for element in ("i16", "i1", "i8", "i32", "f32")
    )
    saturating = "sadd.sat ssub.sat uadd.sat usub.sat sshl.sat ushl.sat"
    ops = [
        *each("add sub mul and or xor shl ashr lshr", [v, v], v),
        *(each("icmp", [v, v], bits, f"predicate = {at}")[0] for at in range(10)),
        *each("trunc", [v], narrow),
        *each("sext zext", [v], wide),
        *each("sitofp uitofp", [v], floats),
        *each("bitcast", [v], "vector<4xi32>"),
        *each("shufflevector", [v, v], "vector<3xi16>", "mask = array<i32: 9, 0, 7>"),
        *intrinsics(f"smax smin umax umin scmp ucmp {saturating}", [v, v], v),
        *intrinsics("ctpop bitreverse bswap", [v], v),
        *intrinsics("ctlz cttz", [v], v, "is_zero_poison = false"),
        *intrinsics("abs", [v], v, "is_int_min_poison = false"),
        *intrinsics("fshl fshr", [v, v, v], v),
        *intrinsics("vector.interleave2", [v, v], "vector<16xi16>"),
    ]
    for kind in ("add", "mul", "and", "or", "xor", "smax", "smin", "umax", "umin"):
        ops += intrinsics(f"vector.reduce.{kind}", [v], "i16")
    assert_agree(v, ops, *zip(x.reshape(-1, 8), y.reshape(-1, 8), strict=True))


def test_divisions_and_overflows_agree_with_compiled_code():
    ops, before, both = (
        each("sdiv udiv srem urem", ["i16"] * 2, "i16"),
        "",
        "!llvm.struct<(i16, i1)>",
    )
    for name in ("sadd", "uadd", "ssub", "usub", "smul", "umul"):
        before += f"%{name} = {intrinsics(f'{name}.with.overflow', ['i16'] * 2, both)[0][0]}\n"
        ops += [(f"llvm.extractvalue %{name}[0] : {both}", "i16")]
        ops += [(f"llvm.extractvalue %{name}[1] : {both}", "i1")]
    calls = [(x, y) for x in INTEGERS for y in INTEGERS if y and (x, y) != (-32768, -1)]
    assert_agrees_with_compiled_code(function("%x: i16, %y: i16", *ops, before=before), *calls)


def test_float_ops_agree_with_compiled_code():
    f = "f32"
    ops = [
        *each("fadd fsub fmul fdiv frem", [f, f], f),
        *each("fneg", [f], f),
        *(each("fcmp", [f, f], "i1", f"predicate = {at}")[0] for at in range(16)),
        *each("fpext", [f], "f64"),
        *each("fptrunc", [f], "f16"),
        *each("fptosi fptoui bitcast", [f], "i32"),
        *intrinsics("fabs sqrt ceil floor trunc round roundeven rint nearbyint", [f], f),
        *intrinsics("exp exp2 exp10 log log2 log10", [f], f),
        *intrinsics("sin cos tan asin acos atan sinh cosh tanh", [f], f),
        *intrinsics("maxnum minnum maximum minimum copysign pow atan2", [f, f], f),
        *intrinsics("fma fmuladd", [f, f, f], f),
        *intrinsics("lround lrint llround llrint", [f], "i64"),
        *(intrinsics("is.fpclass", [f], "i1", f"bit = {4 << at} : i32")[0] for at in range(8)),
    ]
    assert_agree(f, ops, *((x, y) for x in FLOATS for y in FLOATS))


def test_matrices_are_stored_by_columns():
    v, x, y = "vector<6xi8>", np.arange(6).reshape(2, 3), np.arange(6, 0, -1).reshape(3, 2)
    sizes = "lhs_rows = 2 : i32, lhs_columns = 3 : i32, rhs_columns = 2 : i32"
    text = function(
        f"%x: {v}, %y: {v}",
        *intrinsics("matrix.transpose", [v], v, "rows = 2 : i32, columns = 3 : i32"),
        *intrinsics("matrix.multiply", [v, v], "vector<4xi8>", sizes),
    )
    assert_gives(text, [x.ravel("F"), y.ravel("F")], x.T.ravel("F"), (x @ y).ravel("F"))


V2, PAIR = "vector<2xi8>", "!llvm.struct<(i8, array<2 x i8>)>"


@pytest.mark.parametrize(
    ("op", "x", "y", "result"),
    [
        ("llvm.add %x, %y overflow<nsw> : i8", 127, 1, POISON),
        ("llvm.add %x, %y overflow<nsw> : i8", -1, 1, 0),
        ("llvm.add %x, %y overflow<nuw> : i8", -1, 1, POISON),
        ("llvm.sub %x, %y overflow<nuw> : i8", 1, 2, POISON),
        ("llvm.mul %x, %y overflow<nuw> : i8", 64, 2, -128),
        ("llvm.shl %x, %y overflow<nsw> : i8", 64, 1, POISON),
        ("llvm.shl %x, %y : i8", 1, 8, POISON),
        ("llvm.lshr exact %x, %y : i8", 6, 1, 3),
        ("llvm.lshr exact %x, %y : i8", 6, 2, POISON),
        ("llvm.or disjoint %x, %y : i8", 1, 2, 3),
        ("llvm.or disjoint %x, %y : i8", 3, 2, POISON),
        ("llvm.and %x, %y : i8", POISON, 0, POISON),
        ("llvm.sdiv exact %x, %y : i8", 7, 2, POISON),
        ("llvm.sdiv %x, %y : i8", -128, -1, UNDEFINED),
        ("llvm.srem %x, %y : i8", -128, -1, UNDEFINED),
        ("llvm.udiv %x, %y : i8", 1, 0, UNDEFINED),
        ("llvm.udiv %x, %y : i8", 1, POISON, UNDEFINED),
        ("llvm.udiv %x, %y : i8", POISON, 1, POISON),
        ("llvm.zext nneg %x : i8 to i16", -1, 0, POISON),
        ("llvm.uitofp nneg %x : i8 to f32", -1, 0, POISON),
        ("llvm.trunc %x overflow<nsw> : i8 to i4", 8, 0, POISON),
        ("llvm.trunc %x overflow<nuw> : i8 to i4", 8, 0, -8),
        ('"llvm.intr.abs"(%x) <{is_int_min_poison = true}> : (i8) -> i8', -128, 0, POISON),
        ('"llvm.intr.cttz"(%x) <{is_zero_poison = true}> : (i8) -> i8', 0, 0, POISON),
        ("llvm.intr.ushl.sat(%x, %y) : (i8, i8) -> i8", 1, 8, POISON),
        ("llvm.freeze %x : i8", 5, 0, 5),
        ("llvm.mlir.constant(300 : index) : i8", 0, 0, 44),
    ],
)
def test_poison_and_undefined_behaviour(op, x, y, result):
    assert_gives(function("%x: i8, %y: i8", (op, op.split()[-1])), [x, y], result)


@pytest.mark.parametrize(
    ("op", "x", "n", "result"),
    [
        ("llvm.fptosi %x : f32 to i8", -128.5, 0, -128),
        ("llvm.fptosi %x : f32 to i8", 128, 0, POISON),
        ("llvm.fptoui %x : f32 to i8", -1, 0, POISON),
        ("llvm.intr.lround(%x) : (f32) -> i32", 1e20, 0, UNKNOWN),
        ("llvm.intr.ldexp(%x, %n) : (f32, i32) -> f32", 3, -150, 2.0**-148),
        ("llvm.intr.ldexp(%x, %n) : (f32, i32) -> f32", 1e-40, 2**31 - 1, math.inf),
        ("llvm.intr.powi(%x, %n) : (f32, i32) -> f32", -2, -3, -0.125),
        ("llvm.fneg %x {fastmathFlags = #llvm.fastmath<ninf>} : f32", math.inf, 0, POISON),
    ],
)
def test_floats_at_the_edges(op, x, n, result):
    assert_gives(function("%x: f32, %n: i32", (op, op.split()[-1])), [x, n], result)


@pytest.mark.parametrize(
    ("op", "type", "i", "result"),
    [
        (f"llvm.extractelement %v[%i : i8] : {V2}", "i8", 0, 7),
        (f"llvm.extractelement %v[%i : i8] : {V2}", "i8", -1, POISON),
        (f"llvm.insertelement %i, %v[%i : i8] : {V2}", V2, 1, [7, 1]),
        (f"llvm.insertelement %i, %v[%i : i8] : {V2}", V2, 2, [POISON, POISON]),
        (f"llvm.shufflevector %v, %v [-1, 2] : {V2}", V2, 0, [POISON, 7]),
        (f"llvm.add %v, %v : {V2}", V2, 0, [14, POISON]),
        (f"llvm.bitcast %v : {V2} to i16", "i16", 0, POISON),
        (f"llvm.mlir.zero : {V2}", V2, 0, [0, 0]),
    ],
)
def test_each_lane_has_its_own_poison(op, type, i, result):
    assert_gives(function(f"%v: {V2}, %i: i8", (op, type)), [[7, POISON], i], result)


def test_nested_aggregates():
    before = f"""%none = llvm.mlir.poison : {PAIR}
      %some = llvm.insertvalue %x, %none[1, 0] : {PAIR}"""
    ops = [(f"llvm.extractvalue %some[{at}] : {PAIR}", "i8") for at in ("0", "1, 0", "1, 1")]
    assert_gives(function("%x: i8", *ops, before=before), [5], POISON, 5, POISON)


@pytest.mark.parametrize(("x", "result"), [(1, 10), (2, 4), (3, UNDEFINED), (POISON, UNDEFINED)])
def test_branches_and_calls(x, result):
    text = """llvm.func @twice(%x: i8) -> i8 { %r = llvm.add %x, %x : i8  llvm.return %r : i8 }
    llvm.func @main(%x: i8) -> i8 {
      %five = llvm.mlir.constant(5 : i8) : i8
      llvm.switch %x : i8, ^never [1: ^end(%five : i8), 2: ^end(%x : i8)]
    ^never:
      llvm.unreachable
    ^end(%y: i8):
      %r = llvm.call @twice(%y) : (i8) -> i8
      llvm.return %r : i8 }"""
    assert_gives(text, [x], result)


@pytest.mark.parametrize(
    ("weaker", "stronger"),
    [
        ("llvm.add %x, %y overflow<nsw> : i8", "llvm.add %x, %y : i8"),
        ("llvm.or %x, %x : i8", "llvm.freeze %x : i8"),
        ("llvm.mlir.undef : i8", "llvm.mlir.zero : i8"),
        ("llvm.intr.fmuladd(%f, %g, %f) : (f32, f32, f32) -> f32", "math.fma %f, %g, %f : f32"),
    ],
)
def test_a_rewrite_that_is_right_in_one_direction(weaker, stronger):
    parameters, type = "%x: i8, %y: i8, %f: f32, %g: f32", weaker.split()[-1]
    first, second = (function(parameters, (op, type)) for op in (weaker, stronger))
    assert is_right(first, second) and not is_right(second, first)
