"""Each float type rounds as NumPy's does, and each fast-math flag allows just what it says."""

import math
import re

import ml_dtypes
import numpy as np
import pytest

from semantics.functions import assert_gives, function, is_right, pairs
from shapetools.semantics.floats import FloatType, is_same
from shapetools.semantics.values import POISON, UNKNOWN

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

DTYPES = {
    "f4E2M1FN": ml_dtypes.float4_e2m1fn,
    "f6E2M3FN": ml_dtypes.float6_e2m3fn,
    "f6E3M2FN": ml_dtypes.float6_e3m2fn,
    "f8E3M4": ml_dtypes.float8_e3m4,
    "f8E4M3": ml_dtypes.float8_e4m3,
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "f8E4M3FNUZ": ml_dtypes.float8_e4m3fnuz,
    "f8E4M3B11FNUZ": ml_dtypes.float8_e4m3b11fnuz,
    "f8E5M2": ml_dtypes.float8_e5m2,
    "f8E5M2FNUZ": ml_dtypes.float8_e5m2fnuz,
    "f8E8M0FNU": ml_dtypes.float8_e8m0fnu,
    "bf16": ml_dtypes.bfloat16,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
}


def sample(name):
    """Bit patterns and their values: all of a small type, and both ends of a larger one."""
    size, count = np.dtype(DTYPES[name]).itemsize, 1 << FloatType(name).width
    spread = (at * 0x9E3779B97F4A7C15 % count for at in range(256))
    ends = (at % count for middle in (0, count // 2) for at in range(middle - 4, middle + 4))
    bits = sorted({*spread, *ends})
    return bits, np.array(bits, f"u{size}").view(DTYPES[name]).astype(float).tolist()


@pytest.mark.parametrize("name", DTYPES)
def test_bits(name):
    type = FloatType(name)
    for bits, number in zip(*sample(name), strict=True):
        assert is_same(type.from_bits(bits), number)
        assert type.to_bits(number) == (UNKNOWN if math.isnan(number) else bits)


@pytest.mark.parametrize("name", [one for one in DTYPES if one != "f8E8M0FNU"])
def test_rounding_at_ties_and_beyond_the_range(name):
    type, numbers = FloatType(name), np.array(sample(name)[1])
    half_a_unit = np.ldexp(1.0, np.frexp(numbers)[1] - type.precision - 1)
    numbers = np.concatenate([numbers + half_a_unit, numbers * 1.25, numbers / 2, numbers / 1024])
    if name not in ("f32", "f64"):  # ml_dtypes goes through f32, and would round twice.
        numbers = numbers.astype(np.float32)
    for number, rounded in zip(numbers.tolist(), numbers.astype(DTYPES[name]), strict=True):
        assert is_same(type.round(number), float(rounded)), number


@pytest.mark.parametrize(
    ("name", "number", "mode", "rounded"),
    [
        ("f16", 2049, "to_nearest_even", 2048),
        ("f16", 2049, "to_nearest_away", 2050),
        ("f16", -2049, "to_nearest_away", -2050),
        ("f16", -2049, "upward", -2048),
        ("f16", -2049, "downward", -2050),
        ("f16", 1e9, "toward_zero", 65504),
        ("f32", 2**60 + 2**36 + 1, "to_nearest_even", 2**60 + 2**37),  # Not by way of a double.
        ("f80", 2**64 + 1, "to_nearest_even", 2**64),
        ("f128", 2**112 + 1, "to_nearest_even", 2**112 + 1),
        ("f8E8M0FNU", 5, "to_nearest_even", 4),
        ("f8E8M0FNU", 7.0, "to_nearest_even", 8),
        ("f8E8M0FNU", 1e-60, "to_nearest_even", UNKNOWN),
        ("f8E8M0FNU", -1.0, "to_nearest_even", UNKNOWN),
    ],
)
def test_rounding_modes_and_rare_types(name, number, mode, rounded):
    assert FloatType(name).round(number, mode) == rounded


@pytest.mark.parametrize("name", ["bf16", "f16", "f32", "f64"])
def test_exact_ops_agree_with_numpy_bit_for_bit(name):
    limits, type = ml_dtypes.finfo(DTYPES[name]), f"tensor<?x{name}>"
    edges = [limits.max, limits.tiny, limits.smallest_subnormal, np.inf, -np.inf, np.nan]
    x, y = pairs([0.0, -0.0, 0.1, -0.5, 1, 2.5, -7, *edges], DTYPES[name])
    expected = {
        "arith.addf %x, %y": x + y,
        "arith.subf %x, %y": x - y,
        "arith.mulf %x, %y": x * y,
        "arith.divf %x, %y": x / y,
        "arith.remf %x, %y": np.fmod(x, y),
        "arith.negf %x": -x,
        "math.absf %x": abs(x),
        "math.sqrt %x": np.sqrt(x),
        "math.ceil %x": np.ceil(x),
        "math.floor %x": np.floor(x),
        "math.trunc %x": np.trunc(x),
        "math.roundeven %x": np.rint(x),
    }
    text = function(f"%x: {type}, %y: {type}", *((f"{op} : {type}", type) for op in expected))
    assert_gives(text, [x.astype(float), y.astype(float)], *expected.values())


def program(formula, flags=""):
    """As in "addf x 1; mulf a y", where `a`, `b` and so on are the results of the earlier ops."""
    lines, name = [], formula
    for number in dict.fromkeys(re.findall(r"(?<![^ ])-?\d+\b", formula)):
        lines.append(f"%c{number} = arith.constant {number}.0 : f32")
    for result, step in zip("abcd", formula.split("; "), strict=False):
        op, *operands = (one if one[0].isalpha() else f"c{one}" for one in step.split())
        name = result if operands else op
        if operands:
            op = f"{'arith' if op.endswith('f') and op != 'powf' else 'math'}.{op}"
            given = ", ".join(f"%{one}" for one in operands)
            lines.append(f"%{name} = {op} {given} fastmath<{flags or 'none'}> : f32")
    body = "\n".join(lines)
    return f"func.func @main(%x: f32, %y: f32, %z: f32) -> f32 {{ {body}\nreturn %{name} : f32 }}"


FLAGS = ["nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"]


@pytest.mark.parametrize(
    ("before", "after", "needed"),
    [
        ("addf x 0", "x", "nsz"),
        ("subf 0 x", "negf x", "nsz"),
        ("subf x x", "0", "nnan"),
        ("divf x 3", "divf 1 3; mulf x a", "arcp"),
        ("mulf x y; addf a z", "fma x y z", "contract"),
        ("addf x y; addf a z", "addf y z; addf x a", "reassoc"),
        ("mulf x y; mulf a z", "mulf y z; mulf x a", "reassoc"),
        ("exp x", "exp x; divf a 4096; addf a b", "afn"),
    ],
)
def test_a_rewrite_is_right_only_with_its_flag(before, after, needed):
    assert not is_right(program(before), program(after))
    assert is_right(program(before, needed), program(after))
    assert is_right(program(before, "fast"), program(after, "fast"))
    # Reassociation covers the other changes of rounding.
    others = [flag for flag in FLAGS if flag not in (needed, "reassoc", "ninf")]
    assert not is_right(program(before, ",".join(others)), program(after))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("addf x y", "addf y x"),
        ("addf x -0", "x"),
        ("divf x 2", "divf 1 2; mulf x a"),
        ("powf x 2", "mulf x x"),
        ("rsqrt x", "sqrt x; divf 1 a"),
        ("maxnumf x y", "maxnumf y x"),
    ],
)
def test_a_rewrite_that_needs_no_flag(before, after):
    assert is_right(program(before), program(after))


@pytest.mark.parametrize(
    ("before", "after", "flags"),
    [
        ("log1p x", "addf x 1; log a", ""),
        ("fma x y z", "mulf x y; addf a z", ""),
        ("maximumf x y", "maxnumf x y", ""),
        ("addf x y", "subf x y", "fast"),
        ("mulf x y", "42", "fast"),
        ("exp x", "exp2 x", "fast"),
    ],
)
def test_a_wrong_rewrite(before, after, flags):
    assert not is_right(program(before, flags), program(after, flags))


@pytest.mark.parametrize("flag", ["nnan", "ninf", "nsz"])
def test_a_flag_may_be_dropped_but_not_added(flag):
    plain, flagged = program("mulf x y"), program("mulf x y", flag)
    assert is_right(flagged, plain) and not is_right(plain, flagged)


@pytest.mark.parametrize(
    ("flag", "x", "y", "product"),
    [
        ("nnan", math.nan, 1, POISON),
        ("nnan", math.inf, 0, POISON),
        ("nnan", math.inf, 1, math.inf),
        ("ninf", 1e30, 1e30, POISON),
        ("ninf", math.nan, 1, math.nan),
    ],
)
def test_an_excluded_operand_or_result_gives_poison(flag, x, y, product):
    assert_gives(program("mulf x y", flag), [x, y, 0], product)


@pytest.mark.parametrize("use", ["remf b y", "mulf b 65536; sin c", "tan b"])
def test_a_function_that_is_not_monotone_raises_no_alarm_on_a_rounded_operand(use):
    before, after = f"addf x y; addf a y; {use}", f"addf y y; addf x a; {use}"
    assert is_right(program(before, "reassoc"), program(after, "reassoc"))
