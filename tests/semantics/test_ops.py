"""Beyond shape, arith and tensor: the interpreter agrees with compiled code, and finds faults."""

import itertools

import numpy as np
import pytest
from mlir import ir
from mlir.dialects import arith, complex, linalg, math, memref

import shapetools
from semantics.functions import assert_agrees_with_compiled_code, assert_gives, function
from semantics.interpreter import call
from shapetools import assert_correct, check_rewrites, pattern, register_pass
from shapetools.semantics.values import POISON, UNKNOWN, NoSemantics


def each(dialect, names, operands, type, result=None):
    suffix = f" : {type}" if dialect != "index" else ""
    return [(f"{dialect}.{name} {operands}{suffix}", result or type) for name in names.split()]


UNARY = (
    "absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log"
    " log10 log1p log2 round roundeven rsqrt sin sinh sqrt tan tanh trunc"
)
COMPLEX, MATRIX, VECTOR = "complex<f64>", "tensor<2x2xi32>", "vector<2x3xi32>"
PROGRAMS = {
    "floats": function(
        "%x: f64, %y: f64",
        *each("math", UNARY, "%x", "f64"),
        *each("math", "atan2 copysign powf", "%x, %y", "f64"),
        *each("math", "isfinite isinf isnan isnormal", "%x", "f64", "i1"),
    ),
    "integers": function(
        "%x: i8, %y: i8",
        *each("math", "absi ctlz ctpop cttz", "%x", "i8"),
        *each("math", "ipowi", "%x, %y", "i8"),
    ),
    "index": function(
        "%x: index, %y: index",
        *each("index", "add sub mul divs divu rems remu floordivs ceildivu", "%x, %y", "index"),
        *each("index", "maxs maxu mins minu and or xor shl shrs shru", "%x, %y", "index"),
        ("index.cmp ult(%x, %y)", "i1"),
        ("index.casts %x : index to i8", "i8"),
    ),
    "complex": function(
        f"%x: {COMPLEX}, %y: {COMPLEX}",
        *each("complex", "add sub mul", "%x, %y", COMPLEX),
        *each("complex", "conj neg exp", "%x", COMPLEX),
        *each("complex", "abs re im", "%x", COMPLEX, "f64"),
    ),
    "linalg": function(
        f"%x: {MATRIX}, %y: {MATRIX}",
        (f"linalg.matmul ins(%x, %y : {MATRIX}, {MATRIX}) outs(%y : {MATRIX}) -> {MATRIX}", MATRIX),
        (f"linalg.transpose ins(%x : {MATRIX}) outs(%y : {MATRIX}) permutation = [1, 0]", MATRIX),
    ),
    "vectors": f"""func.func @main(%x: i32, %y: i32, %z: i32) -> (i32, i32) {{
      %row = vector.from_elements %x, %y, %z : vector<3xi32>
      %rows = vector.broadcast %row : vector<3xi32> to {VECTOR}
      %set = vector.insert %z, %rows[1, 0] : i32 into {VECTOR}
      %turned = vector.transpose %set, [1, 0] : {VECTOR} to vector<3x2xi32>
      %flat = vector.shape_cast %turned : vector<3x2xi32> to vector<6xi32>
      %a = vector.extract %flat[1] : i32 from vector<6xi32>
      %b = vector.extract %turned[1, 1] : i32 from vector<3x2xi32>
      return %a, %b : i32, i32 }}""",
    "buffers": """func.func @main(%m: memref<4xi32>, %step: i32) -> i32 {
      %copy = memref.alloc() : memref<4xi32>
      memref.copy %m, %copy : memref<4xi32> to memref<4xi32>
      affine.for %i = 1 to 4 {
        %last = affine.load %copy[%i - 1] : memref<4xi32>
        %next = arith.addi %last, %step : i32
        affine.store %next, %copy[%i] : memref<4xi32>
      }
      %r = affine.load %copy[3] : memref<4xi32>
      memref.dealloc %copy : memref<4xi32>
      return %r : i32 }""",
}


NUMBERS = [0, 1, 2, 3, 7, 63, -1, -5, 127, -128]
MATRICES = [np.int32([[1, 2], [3, 4]]), np.int32([[-7, 0], [2**31 - 1, 5]])]
FLOATS = [0.0, -0.0, 0.5, -0.75, 1.0, 1.5, 2.5, -3.0, 40.0, 1e-310, 1e300, np.inf, np.nan]
# The values of each argument.
ARGUMENTS = {
    "floats": [FLOATS] * 2,
    "integers": [NUMBERS[1:], NUMBERS],
    "index": [[*NUMBERS, 2**63 - 1], [*NUMBERS[1:], 2**40]],
    "complex": [[1 + 2j, -0.5j, 3 + 0j]] * 2,
    "linalg": [MATRICES] * 2,
    "vectors": [[1], [2], [3, -4]],
    "buffers": [[np.int32([5, 6, 7, 8])], NUMBERS],
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_interpreter_agrees_with_compiled_code(name):
    assert_agrees_with_compiled_code(PROGRAMS[name], *itertools.product(*ARGUMENTS[name]))


def test_gather_and_scatter():
    whole, indices, parts = "tensor<2x3xi32>", "tensor<2x1xindex>", "tensor<2x2xi32>"
    gather = f"tensor.gather %x[%i] gather_dims([1]) : ({whole}, {indices}) -> {parts}"
    scatter = "tensor.scatter %p into %x[%i] scatter_dims([1]) unique"
    module = shapetools.parse(
        function(
            f"%x: {whole}, %i: {indices}, %p: {parts}",
            (gather, parts),
            (f"{scatter} : ({parts}, {whole}, {indices}) -> {whole}", whole),
        )
    )
    x, p = [[1, 2, 3], [4, 5, 6]], [[7, 8], [9, 0]]
    assert call(module, [x, [[2], [0]], p]) == [[[3, 6], [1, 4]], [[9, 2, 7], [0, 5, 8]]]
    assert call(module, [x, [[3], [0]], p]) == call(module, [x, [[1], [1]], p]) == "undefined"


@pytest.mark.parametrize(("element", "outcome"), [("f32", "error"), ("i32", [[], []])])
def test_only_an_empty_tensor_of_integers_is_a_shape(element, outcome):
    type = f"tensor<?x{element}>"
    module = shapetools.parse(f"""func.func @main(%x: {type}) -> (!shape.shape, {type}) {{
      %s = shape.shape_of %x : {type} -> !shape.shape
      %pair = shape.with_shape %x, %s : {type}, !shape.shape
      %r = shape.value_as_shape %pair : !shape.value_shape -> !shape.shape
      %same = shape.value_of %pair : {type}
      return %r, %same : !shape.shape, {type} }}""")
    assert call(module, [[]]) == outcome
    assert not check_rewrites(str(module), pipeline="shape-lower", as_is=True).findings


def test_an_integer_beyond_a_double_rounds_to_an_infinity():
    module = shapetools.parse(function("%x: i2048", ("arith.sitofp %x : i2048 to f64", "f64")))
    assert call(module, [-(2**2000)]) == [-np.inf]


@pytest.mark.parametrize(
    ("op", "type", "result"),
    [
        ("arith.constant dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>", None, [1 + 2j] * 2),
        ("math.isnormal %quad : f128", "i1", True),
        ("arith.truncf %quad : f128 to f64", None, 0.0),
        ("arith.fptosi %float : f64 to i0", None, POISON),
        ("arith.trunci %wide : i2048 to i0", None, 0),
        ("arith.trunci %wide overflow<nsw> : i2048 to i0", None, POISON),
        ("math.fpowi %float, %wide : f64, i2048", "f64", UNKNOWN),
        ("math.cttz %wide : i2048", None, 2000),
    ],
)
def test_a_rare_op_or_type(op, type, result):
    text = function("%float: f64, %quad: f128, %wide: i2048", (op, type or op.split()[-1]))
    assert_gives(text, [1.0, "1e-4000", 2**2000], result)


@pytest.mark.parametrize(("flag", "result"), [(1, 1), (2**2000 + 1, 0)], ids=["case", "default"])
def test_a_switch_on_a_wide_integer(flag, result):
    text = """func.func @main(%flag: i2048, %zero: i8, %one: i8) -> i8 {
      cf.switch %flag : i2048, [default: ^end(%zero : i8), 1: ^end(%one : i8)]
    ^end(%r: i8):
      return %r : i8 }"""
    assert_gives(text, [flag, 0, 1], result)


def test_an_op_without_semantics_is_named():
    with pytest.raises(NoSemantics, match=r"spirv\.FNegate"):
        call(shapetools.parse(function("%x: f32", ("spirv.FNegate %x : f32", "f32"))), [1.0])


@pattern(math.RoundOp)
def rounds_to_even(op, rewriter):
    return math.roundeven(op.operand)


@pattern(complex.SubOp)
def adds_instead(op, rewriter):
    return complex.add(op.lhs, op.rhs)


@pattern(linalg.TransposeOp)
def forgets_to_transpose(op, rewriter):
    return op.input if op.input.type == op.init.type else None


@pattern(memref.StoreOp)
def drops_a_store(op, rewriter):
    rewriter.erase(op)


STORE = """func.func @main(%m: memref<?xi32>, %i: index, %x: i32) -> i32 {
  memref.store %x, %m[%i] : memref<?xi32>
  %r = memref.load %m[%i] : memref<?xi32>
  return %r : i32 }"""


@pytest.mark.parametrize(
    ("rule", "example"),
    [
        (rounds_to_even, function("%x: f32", ("math.round %x : f32", "f32"))),
        (adds_instead, PROGRAMS["complex"]),
        (forgets_to_transpose, PROGRAMS["linalg"]),
        (drops_a_store, STORE.replace("return %r", "return %x")),
    ],
    ids=lambda one: getattr(one, "name", ""),
)
def test_a_wrong_value_is_found(rule, example):
    (finding,) = check_rewrites(example, rule, as_is=True).findings
    assert (finding.pattern, finding.kind) == (rule.name, "wrong-value")


@pattern(memref.LoadOp)
def forwards_a_store(op, rewriter):
    ops = list(op.operation.block.operations)
    last = ops[ops.index(op) - 1]
    if not isinstance(last, memref.StoreOp) or list(last.operands)[1:] != list(op.operands):
        return rewriter.decline("it does not follow a store to the same place")
    return last.value


def test_forwarding_a_store_raises_no_alarm():
    assert_correct(forwards_a_store, STORE, programs=400, strict=True)


@pattern("spirv.FNegate")
def drops_a_negation(op, rewriter):
    return op.operands[0]


@pattern("spirv.FNegate")
def lowers_a_negation(op, rewriter):
    return arith.negf(op.operands[0]) if isinstance(op.result.type, ir.FloatType) else None


register_pass("test-lower-negations", shapetools.PatternSet(lowers_a_negation))


def test_a_lowering_gives_an_op_its_meaning():
    example = function("%x: f32", ("spirv.FNegate %x : f32", "f32"))
    result = check_rewrites(example, drops_a_negation, as_is=True)
    assert not result.findings and "values were never compared" in str(result)
    lowering = "test-lower-negations"
    (finding,) = check_rewrites(example, drops_a_negation, as_is=True, lower_with=lowering).findings
    assert finding.kind == "wrong-value" and f"--lower-with={lowering}" in finding.reproducer
