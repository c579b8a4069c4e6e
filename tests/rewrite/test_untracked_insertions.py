"""Ops that a pattern builds where the rewriter is not watching, however it gets there."""

import operator

import pytest
from mlir import ir
from mlir.dialects import arith, cf

from shapetools import RewriteError, apply_patterns, parse, pattern
from support.helpers import ADD, names_in, ops_in


def before_its_operand(op, **options):
    return arith.AddIOp(op.result, op.result, **options)


class Hoister:
    def build(self, op, first):
        with ir.InsertionPoint.at_block_begin(op.operation.block):
            before_its_operand(op)


def by_name(op, first):
    before_its_operand(op, ip=operator.attrgetter("Insertion" + "Point")(ir)(first))


saved = {}
WAYS = {
    "method": Hoister().build,
    "name": by_name,
    "saved": lambda op, first: before_its_operand(op, ip=saved["point"]),
    "moved": lambda op, first: before_its_operand(op).move_before(first),
    "appended": lambda op, first: op.operation.block.append(before_its_operand(op, ip=False)),
    "cloned": lambda op, first: op.clone(ip=saved["point"]),
    "other function": lambda op, first: before_its_operand(op, ip=saved["elsewhere"]),
}


def chain(size):
    ops = "".join(f"%v{at + 1} = arith.muli %v{at}, %v0 : i32\n" for at in range(size))
    return f"""func.func @f(%v0: i32, %c: i1) -> i32 {{
      {ops} %r = arith.xori %v{size}, %v0 : i32
      return %r : i32
    }}
    func.func @g() {{ return }}"""


@pytest.mark.parametrize("walk", [False, True])
@pytest.mark.parametrize("way", WAYS)
def test_what_a_declining_pattern_built_is_discarded(way, walk):
    module = parse(chain(20))
    before, first = str(module), module.body.operations[0].entry_block.operations[0]
    saved["point"] = ir.InsertionPoint(first)
    saved["elsewhere"] = ir.InsertionPoint.at_block_begin(module.body.operations[1].entry_block)

    @pattern([arith.MulIOp, arith.XOrIOp])
    def declines(op, rewriter):
        if isinstance(op, arith.XOrIOp):
            WAYS[way](op, first)
        return rewriter.decline("no")

    try:
        limit = {"walk": True} if walk else {"max_iterations": 1}
        assert not apply_patterns(module, declines, fold=False, **limit).applied
    finally:
        saved.clear()
    assert str(module) == before


def test_a_clone_is_discarded():
    @pattern(arith.XOrIOp)
    def declines(op, rewriter):
        op.clone(ip=ir.InsertionPoint.at_block_begin(op.operation.block))
        return rewriter.decline("no")

    module = parse(ADD)
    statistics = apply_patterns(module, declines)
    assert statistics.converged and not statistics.changed and str(module) == str(parse(ADD))


def test_an_invalid_op_of_a_pattern_that_applies_is_an_error():
    @pattern(arith.XOrIOp)
    def applies(op, rewriter):
        Hoister().build(op.lhs.owner, None)
        return op.lhs

    module = parse(ADD)
    before = str(module)
    with pytest.raises(RewriteError, match=r"'applies' on 'arith.xori'.*does not dominate"):
        apply_patterns(module, applies, fold=False)
    assert str(module) == before


def asserting_after_many_calls(condition_of):
    @pattern([arith.MulIOp, arith.XOrIOp])
    def asserts(op, rewriter):
        if isinstance(op, arith.MulIOp):
            return rewriter.decline("no")
        with ir.InsertionPoint.at_block_begin(op.operation.block):
            cf.assert_(condition_of(op), "kept")
        return arith.OrIOp(op.lhs, op.rhs)

    return asserts


def test_an_unused_op_with_an_effect_is_kept():
    @pattern(arith.OrIOp)
    def declines(op, rewriter):
        return rewriter.decline("no")

    module = parse(chain(30))
    asserts = asserting_after_many_calls(lambda op: op.operation.block.arguments[1])
    apply_patterns(module, asserts | declines, fold=False)
    assert names_in(module).count("cf.assert") == 1


def test_an_unused_invalid_op_is_an_error():
    asserts = asserting_after_many_calls(lambda op: op.lhs)
    with pytest.raises(RewriteError, match=r"pattern 'asserts' .* does not verify"):
        apply_patterns(parse(chain(30)), asserts, fold=False)


def test_the_driver_is_notified_of_a_hoisted_op():
    @pattern([arith.MulIOp, arith.XOrIOp])
    def hoists(op, rewriter):
        if isinstance(op, arith.MulIOp):
            return rewriter.decline("no")
        block = op.operation.block
        with ir.InsertionPoint.at_block_begin(block):
            zero = arith.subi(block.arguments[0], block.arguments[0])
        return arith.addi(op.lhs, zero)

    module = parse(chain(30))
    apply_patterns(module, hoists, max_iterations=1)
    assert not ops_in(module, "arith.subi")
