"""The complex dialect, against NumPy and compiled code."""

import itertools
import math

import numpy as np
import pytest

from semantics.functions import (
    allows,
    assert_agrees_with_compiled_code,
    assert_gives,
    function,
    interpreted,
    is_right,
)
from shapetools.semantics.values import POISON, UNKNOWN

Z = "complex<f32>"
NUMBERS = [1 + 2j, -3 + 0.5j, 0.25 - 4j, -1.5 - 0.125j, 2 + 0j, 0.75j]
CALLS = list(itertools.product(NUMBERS, repeat=2))
UNARY = {
    **{name: getattr(np, name) for name in ("conj", "exp", "expm1", "log", "log1p", "sqrt")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "tanh", "abs", "angle")},
    "neg": np.negative,
    "re": np.real,
    "im": np.imag,
    "rsqrt": lambda z: 1 / np.sqrt(z),
    "sign": lambda z: z / abs(z),
}
BINARY = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "pow": np.power,
    "eq": np.equal,
    "neq": np.not_equal,
}


def op(name, part="f32", operands=None):
    type = f"complex<{part}>"
    result = part if name in ("re", "im", "abs", "angle") else "i1" if "eq" in name else type
    return f"complex.{name} {operands or ('%x' if name in UNARY else '%x, %y')} : {type}", result


def program(*names, part="f32"):
    return function(f"%x: complex<{part}>, %y: complex<{part}>", *(op(one, part) for one in names))


@pytest.mark.parametrize("part", ["f32", "f64"])
@pytest.mark.parametrize("name", [*UNARY, *BINARY])
def test_an_op_agrees_with_numpy_and_with_no_other_number(name, part):
    for (x, y), (ours,) in zip(CALLS, interpreted(program(name, part=part), *CALLS), strict=True):
        theirs = UNARY[name](x) if name in UNARY else BINARY[name](x, y)
        assert allows(ours, theirs)
        assert not allows(ours, theirs + (1 + abs(theirs)) / 1000)


def test_the_ops_agree_with_compiled_code():
    assert_agrees_with_compiled_code(program(*UNARY, *BINARY, "atan2", part="f64"), *CALLS)


@pytest.mark.parametrize(
    ("name", "x", "y", "result"),
    [
        ("add", complex(-0.0, -0.0), complex(0.0, -0.0), complex(0.0, -0.0)),
        ("add", complex(math.inf, 1), 1j, complex(math.inf, 2)),
        ("conj", 1, 0, complex(1, -0.0)),
        ("eq", complex(math.nan, 0), complex(math.nan, 0), False),
        ("neq", complex(math.nan, 0), complex(math.nan, 0), True),
        ("atan2", 1, -1, 3 * math.pi / 4),
        ("expm1", 1e-12j, 0, 1e-12j),
        ("sign", 0, 0, 0),
        ("pow", 0, 2, 0),
        ("mul", POISON, 0, POISON),
        ("re", POISON, 0, POISON),
        # The docs leave these open.
        ("mul", complex(math.inf, 0), 1j, UNKNOWN),
        ("mul", 1e30, 1e-30, UNKNOWN),
        ("div", 1, 0, UNKNOWN),
        ("log", 0, 0, UNKNOWN),
        ("pow", 0, 0, UNKNOWN),
        ("angle", 0, 0, UNKNOWN),
    ],
)
def test_edges(name, x, y, result):
    assert_gives(program(name), [x, y], result)


def test_a_negative_zero_may_pick_either_side_of_a_branch_cut():
    (above,), (below,) = interpreted(program("sqrt"), [-4, 0], [complex(-4, -0.0), 0])
    assert allows(above, 2j) and not allows(above, -2j)
    assert allows(below, 2j) and allows(below, -2j)


def test_constants_bits_and_whole_powers():
    ops = [
        (f"complex.constant [0.1 : f32, -2.0 : f32] : {Z}", Z),
        (f"complex.bitcast %x : {Z} to i64", "i64"),
        (f"complex.bitcast %r1 : i64 to {Z}", Z),
        (f"complex.powi %x, %n : {Z}, i32", Z),
    ]
    x = np.complex64(1 + 2j)
    expected = np.complex64(0.1 - 2j), x.view(np.int64), x, (1 + 2j) ** -3
    assert_gives(function(f"%x: {Z}, %n: i32", *ops), [1 + 2j, -3], *expected)


@pytest.mark.parametrize(
    ("inner", "outer", "is_identity"),
    [("neg", "neg", True), ("conj", "conj", True), ("log", "exp", True), ("exp", "log", False)],
)
def test_a_pair_of_inverse_functions(inner, outer, is_identity):
    before = function(f"%x: {Z}", op(outer, operands="%a"), before=f"%a = {op(inner)[0]}")
    after = f"func.func @main(%x: {Z}) -> {Z} {{ return %x : {Z} }}"
    assert is_right(before, after) == is_identity


def test_a_part_that_may_be_poison_raises_no_alarm():
    text = function(f"%x: {Z}", (f"complex.add %x, %x fastmath<fast> : {Z}", Z))
    assert_gives(text, [3e38j], UNKNOWN)
