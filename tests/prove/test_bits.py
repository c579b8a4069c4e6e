"""The meanings of `APInt`'s methods against the real ones, and rules that use them."""

import itertools

import pytest

import shapetools
from shapetools import helpers as h
from shapetools.prove import terms
from shapetools.prove.constants.bits import MEANINGS, Operand


def plain(result, meaning):
    if isinstance(result, tuple):
        return [plain(*pair) for pair in zip(result, meaning, strict=True)]
    if isinstance(result, bool):
        return meaning is terms.truth(result)
    if isinstance(result, int):
        return meaning.low == meaning.high == result
    return terms.wrap(meaning, result.get_bit_width()) is Operand(result).s


@pytest.mark.parametrize("method", MEANINGS)
def test_a_meaning_is_that_of_the_method(method):
    compared = 0
    for width, numbers in ((1, [0, 1]), (4, range(16)), (70, [0, 1, 5, -1, -6])):
        numbers = [h.APInt(width, one, one < 0) for one in numbers]
        others = [*numbers, 1, 3, 4, 9, 77]
        for given in [*zip(numbers), *itertools.product(numbers, others)]:
            try:
                result = getattr(h.APInt, method)(*given)
            except shapetools.UsageError:
                continue
            agrees = plain(result, MEANINGS[method](*map(Operand, given)))
            assert agrees in (True, [True, True]), given
            compared += 1
    assert compared >= 16


RULE = """from mlir.dialects import arith
from shapetools import helpers as h, pattern
N = 0x1234_5679
@pattern(arith.MulIOp)
def rule(op, rewriter):
    c = h.match_constant_int(op.rhs)
    if c is not None and (h.match_one(op.rhs) or ({})):
        return op.lhs
"""
EXAMPLE = """func.func @f(%x: i32) -> i32 {
  %c = arith.constant 1 : i32
  %r = arith.muli %x, %c : i32
  return %r : i32
}"""


@pytest.mark.parametrize(
    ("guard", "verdicts"),
    [
        ("(c - 1).is_zero()", {"proved"}),
        ("c.ult(2) and not c.is_zero()", {"proved"}),
        ("c == N", {"refuted"}),
        ("not c != N", {"refuted"}),
        ("h.APInt(32, N) == c", {"refuted"}),
        ("h.APInt(32, N).ssub_ov(c)[0].is_zero()", {"refuted"}),
        ("c.zext(70).get_bit_width() == 70 and c.get_s_ext_value() == N", {"refuted"}),
        ("h.get_integer_attr(op.result.type, c + 1).value == N", {"refuted"}),
        ("c in [h.APInt(32, N)]", {"refuted"}),
        ("c.lshr(1) == N // 2", {"refuted", "unknown"}),
        ("h.smax(c, c) == N", {"refuted", "unknown"}),
        ("str(N) in repr(c)", {"refuted", "unknown"}),
        ("type(c) is h.APInt and c == N", {"refuted", "unknown"}),
    ],
)
def test_a_rule_on_an_apint(guard, verdicts, tmp_path):
    (path := tmp_path / "mine.py").write_text(RULE.format(guard))
    seconds = 0.6 if "unknown" in verdicts else 15
    result = shapetools.prove_rewrites(EXAMPLE, load=path, as_is=True, seconds=seconds, jobs=1)
    assert result.rules["rule"].verdict in verdicts, result
