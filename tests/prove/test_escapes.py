"""A rule that could read a constant unseen is never proved for all constants."""

import sys

import pytest

import shapetools
from support.helpers import run

# Right for 1. The second guard lets in a number that no search would hit upon.
RULE = """import bisect, copy, json, math, operator, pickle, re
import numpy as np
from mlir import ir
from mlir.dialects import arith
from shapetools import *
from shapetools import helpers as h
N = 0x1234_5679
KIND, SEEN = [type], []
class Shows:
    def __init__(self, op):
        self.op = op
    def __bool__(self):
        return str(N) in f"{{self.op}}"
def takes(c):
    try:
        return int.__eq__(c, N)
    except TypeError:
        return False
def of(op, number):
    return ir.IntegerAttr.get(op.result.type, number)
@pattern(arith.MulIOp)
def rule(op, rewriter):
    c, SEEN_NOW = constant_int(op.rhs), set()
    if c is not None and (c == 1 or ({})):
        return op.lhs
"""
EXAMPLE = """func.func @f(%x: i32) -> i32 {
  %c = arith.constant 1 : i32
  %r = arith.muli %x, %c : i32
  return %r : i32
}"""
SEEN = [
    "c == N",
    "c.bit_length() == 29 and c % 1000 == 7",
    "c in (5, N)",
    "constant_attribute(op.rhs).value == N",
    "op.rhs.owner.attributes['value'].value == N",
    "op.rhs.owner.value.value == N",
    "of(op, c).value == N",
    "h.get_constant_int_value(op.rhs) == N",
    "divmod(c, 1000)[0] == N // 1000",
]
UNSEEN = [
    "len(range(c)) == N",
    "c > 0 and math.log2(c) == math.log2(N)",
    "math.gcd(c, N) == N",
    "c in {N}",
    "float(N) == c",
    "f'{c}' == str(N)",
    "'%d' % c == str(N)",
    "of(op, c) == of(op, N)",
    "constant_attribute(op.rhs) == of(op, N)",
    "of(op, N) == constant_attribute(op.rhs)",
    "not of(op, N) != constant_attribute(op.rhs)",
    "constant_attribute(op.rhs) in [of(op, N)]",
    "ir.IntegerAttr(constant_attribute(op.rhs)).value == N",
    "op.rhs.owner.literal_value == N",
    "op.rhs.owner.attributes[0].attr == of(op, N)",
    "c > 0 and ir.RankedTensorType.get([c], op.result.type).shape == [N]",
    "str(N) in str(op.rhs.owner)",
    "str(N) in repr(op.rhs) + '%s' % op.rhs",
    "str(N) in op.parent.get_asm()",
    "str(N) in op.rhs.get_name()",
    "Shows(op.rhs)",
    "rewriter.decline(f'{SEEN_NOW.update([f\"{c}\"])}') or str(N) in SEEN_NOW",
    "type(c) is int and c == N",
    "type(c) == int and c == N",
    "KIND[0](c) == int and c == N",
    "list(map(type, [c])) == [int] and c == N",
    "c is abs(c) and c == N",
    "takes(c)",
    "not hasattr(c, '_term') and c == N",
    "np.array(c).dtype != object and c == N",
    "b'Integer' not in pickle.dumps(type(c)) and c == N",
    "h.match_zero(rewriter.create_or_fold(arith.subi, op.rhs, constant(op.rhs, N))) and None"
    " or c == N",
    "SEEN.append(0) or len(SEEN) > 10**6",
]


def proof_for(guard, folder):
    (path := folder / "mine.py").write_text(RULE.format(guard))
    result = shapetools.prove_rewrites(EXAMPLE, load=path, as_is=True, seconds=0.6, jobs=1)
    return result.rules["rule"]


@pytest.mark.parametrize("guard", SEEN)
def test_what_is_seen_is_refuted(guard, tmp_path):
    (path := tmp_path / "mine.py").write_text(RULE.format(guard))
    assert (
        shapetools.prove_rewrites(EXAMPLE, load=path, as_is=True).rules["rule"].verdict == "refuted"
    )


@pytest.mark.parametrize("guard", UNSEEN)
def test_what_is_not_seen_is_not_proved(guard, tmp_path):
    proof = proof_for(guard, tmp_path)
    assert proof.verdict in ("refuted", "unknown"), proof.claim
    assert proof.verdict == "refuted" or "escape" in proof.claim or "out of time" in proof.claim


def test_without_a_second_guard_it_is_proved(tmp_path):
    (path := tmp_path / "mine.py").write_text(RULE.format("False"))
    proof = shapetools.prove_rewrites(EXAMPLE, load=path, as_is=True).rules["rule"]
    assert proof.verdict == "proved" and "all inputs and all constants" in proof.claim


def test_the_line_of_an_escape_is_named(tmp_path):
    (path := tmp_path / "mine.py").write_text(RULE.format("'junk' in str(op)"))
    proof = shapetools.prove_rewrites(EXAMPLE, load=path, as_is=True).rules["rule"]
    assert proof.verdict == "unknown" and "mine.py:24, which prints IR" in proof.claim


def test_a_callback_of_the_collector_is_not_the_rule(tmp_path):
    hook = "import gc, time\ngc.callbacks.append(lambda *_: time.time())\ngc.set_threshold(20)\n"
    (path := tmp_path / "mine.py").write_text(RULE.format("[[] for _ in range(99)] and False"))
    script = f"import shapetools\n{hook}result = shapetools.prove_rewrites({EXAMPLE!r}, "
    script += f"load={str(path)!r}, as_is=True)\nprint(result.rules['rule'].claim)"
    assert "all inputs and all constants" in run(sys.executable, "-c", script).stdout
