"""What aborts in C++ is an error here, which names the pattern and leaves the IR as it was."""

import signal

import pytest
from mlir import ir
from mlir.dialects import arith, complex, func, scf

from shapetools import ConversionError, apply_patterns, conversion_pattern, parse
from support.pairs import SUM, add, both_ways, convert, failure_of, pair_types, target_without

CHAIN = """func.func @f(%a: complex<f32>, %c: i1) -> complex<f32> {
  %first = complex.add %a, %a : complex<f32>
  %other = scf.if %c -> f32 {
    %inner = arith.constant 1.0 : f32
    scf.yield %inner : f32
  } else {
    %inner = arith.constant 2.0 : f32
    scf.yield %inner : f32
  }
  %last = complex.mul %first, %a : complex<f32>
  return %last : complex<f32>
}"""


def branch_before(op):
    return next(other for other in op.operation.block if isinstance(other, scf.IfOp))


def inner(op, region=0):
    return branch_before(op).regions[region].blocks[0].operations[0]


def edit_behind_its_back(op, adaptor, rewriter):
    op.operands[0] = op.rhs
    return [adaptor.lhs]


def erase_what_is_used(op, adaptor, rewriter):
    escaped = arith.negf(inner(op).result)
    rewriter.erase(branch_before(op))
    return [[escaped, escaped]]


def use_too_early(op, adaptor, rewriter):
    with rewriter.after(op):
        late = arith.negf(adaptor.lhs[0])
    return [[arith.negf(late), late]]


def erase_the_replacement(op, adaptor, rewriter):
    negated = arith.negf(adaptor.lhs[0])
    rewriter.erase(negated)
    return [[negated, negated]]


def edit_and_raise(op, adaptor, rewriter):
    rewriter.convert_function_signature(op.operation.parent, append=[ir.IndexType.get()])
    rewriter.move(inner(op), rewriter.before(op))
    rewriter.set_operands(op, [complex.neg(op.lhs), op.lhs])
    raise KeyError("oops")


MISTAKES = {
    "raised KeyError: 'oops'": edit_and_raise,
    "there are 2, but 'complex.mul' has 1 result(s); give one list": lambda op, a, r: a.lhs,
    "there are 0, but 'complex.mul' has 1 result": lambda op, a, r: [],
    "is replaced with (f32), but complex<f32> converts to (f32, f32)": lambda op, a, r: [a.lhs[:1]],
    "is replaced or erased twice": lambda op, a, r: r.replace(op, [a.lhs]) or [a.rhs],
    "replaced with itself": lambda op, a, r: op,
    "expected a value or a list of values": lambda op, a, r: [None],
    "Block": lambda op, a, r: op.operation.block,
    "but got int": lambda op, a, r: 3,
    "and then returned a replacement": lambda op, a, r: r.decline("no") or [a.lhs],
    "in a region that is not around": lambda op, a, r: [[inner(op).result, inner(op, 1).result]],
    "is not in": lambda op, a, r: [[arith.constant(ir.F32Type.get(), 1.0, ip=False)] * 2],
    "behind the rewriter's back": edit_behind_its_back,
    "is erased, but still used by 'arith.negf'": erase_what_is_used,
    "is itself erased": erase_the_replacement,
    "does not dominate": use_too_early,
    "left IR that does not verify: 'arith.addi'": lambda op, a, r: [[arith.addi(*a.lhs)] * 2],
    "can only be edited in place": lambda op, a, r: r.erase(op.operation.parent.parent),
    "cannot start a driver": lambda op, a, r: apply_patterns(
        op.operation.parent.parent, fold=False
    ),
    "a pattern cannot start a driver": lambda op, a, r: convert(op.operation.parent),
}


def failure_with(body, rollback, types=None):
    @conversion_pattern(complex.MulOp, one_to_n=True)
    def faulty(op, adaptor, type_converter, rewriter):
        return body(op, adaptor, rewriter)

    target = target_without(complex.AddOp, complex.MulOp)
    return failure_of(CHAIN, add | faulty, types, target, allow_rollback=rollback)


@both_ways
@pytest.mark.parametrize("complaint", MISTAKES)
def test_a_mistake_in_a_pattern(complaint, rollback):
    message = failure_with(MISTAKES[complaint], rollback)
    assert message.startswith("<text>:10:11: error: conversion pattern 'faulty'")
    assert complaint in message and __file__ in message


@pytest.mark.parametrize("edit", ["erase", "modify", "before"])
def test_an_op_that_an_earlier_pattern_replaced_cannot_be_touched(edit):
    def body(op, adaptor, rewriter):
        first = rewriter.producer(op.lhs)
        if edit == "before":
            rewriter.move(first, rewriter.before(op))
        else:
            getattr(rewriter, edit)(first)

    assert "'complex.add' at <text>:2:12 is replaced or erased twice" in failure_with(body, True)


def test_the_drivers_casts_cannot_be_touched():
    assert "the driver's own casts" in failure_with(lambda op, a, r: r.erase(op.lhs), False)


@both_ways
def test_an_erased_op_that_is_still_used(rollback):
    message = failure_with(lambda op, adaptor, rewriter: rewriter.erase(op), rollback)
    assert "'func.return' needs a value that pattern 'faulty' dropped or erased" in message


@both_ways
def test_values_of_other_types_than_the_converter_gives(rollback):
    message = failure_with(lambda op, a, r: [[arith.constant(ir.F64Type.get(), 1.0)] * 2], rollback)
    assert "no target materialization leads from (f64, f64) to (f32, f32)" in message
    assert "in pattern 'faulty', result 0 of 'complex.mul' is replaced with (f64, f64)" in message


@both_ways
def test_a_one_to_one_pattern_that_meets_several_values(rollback):
    @conversion_pattern(complex.AddOp)
    def narrow_minded(op, adaptor, type_converter, rewriter):
        return adaptor.lhs

    message = failure_of(SUM, narrow_minded, allow_rollback=rollback)
    assert "'narrow_minded' on 'complex.add': it is a 1:1 pattern" in message
    assert "operand 0 (complex<f32>) has become 2 values" in message and "one_to_n=True" in message


@both_ways
@pytest.mark.parametrize("after", range(6))
def test_an_exception_in_a_type_rule_or_a_predicate(after, rollback):
    """Whenever it comes: in the listing, in upstream's pattern, or in the work of another."""
    calls = iter(range(after, -99, -1))

    def broken(subject):
        if next(calls) == 0:
            raise ValueError("broken")

    text = CHAIN.replace("complex.mul", "complex.add").replace(
        "%c: i1", "%c: i1, %d: i8, %e: i16, %g: i64"
    )
    types = pair_types()
    types.add_conversion(broken)
    message = failure_of(text, add, types, allow_rollback=rollback)
    assert "type rule 'broken' on" in message and "raised ValueError: broken" in message

    calls, target = iter(range(after, -99, -1)), target_without(complex.AddOp)
    target.add_dynamically_legal_dialect("arith", lambda op: broken(op) or True)
    message = failure_of(text, add, target=target, allow_rollback=rollback)
    assert "legality predicate '<lambda>' on 'arith." in message


def test_the_exception_is_the_cause():
    rule = conversion_pattern(complex.AddOp, one_to_n=True)(lambda op, a, t, r: {}[op.lhs])
    with pytest.raises(ConversionError) as failure:
        convert(SUM, rule)
    assert isinstance(failure.value.__cause__, KeyError) and repr(failure.value.__cause__)


@both_ways
def test_ctrl_c(rollback):
    @conversion_pattern(complex.AddOp, one_to_n=True)
    def interrupted(op, adaptor, type_converter, rewriter):
        signal.raise_signal(signal.SIGINT)

    module = parse(SUM)
    with pytest.raises(KeyboardInterrupt, match="in conversion pattern 'interrupted'"):
        convert(module, interrupted, allow_rollback=rollback)
    assert str(module) == str(parse(SUM))


@both_ways
def test_erasing_the_op_directly(rollback):
    rule = conversion_pattern(func.ReturnOp, one_to_n=True, benefit=2)(
        lambda op, a, t, r: op.erase()
    )
    assert "erased behind the rewriter's back" in failure_of(
        SUM, rule | add, allow_rollback=rollback
    )


@both_ways
def test_a_replacement_list_may_be_changed_once_it_is_given(rollback):
    @conversion_pattern(complex.AddOp, one_to_n=True)
    def reuses_its_list(op, adaptor, type_converter, rewriter):
        groups = add(op, adaptor, type_converter, rewriter)
        rewriter.replace(op, groups)
        groups.pop().clear()

    assert str(convert(SUM, reuses_its_list, allow_rollback=rollback)) == str(convert(SUM))


@both_ways
def test_a_symbol_added_outside_the_function_goes_with_a_failure(rollback):
    @conversion_pattern(complex.AddOp, one_to_n=True)
    def outlines(op, adaptor, type_converter, rewriter):
        rewriter.add_symbol(func.FuncOp("helper", ([], []), visibility="private"))
        return [[]]

    module = parse(SUM)
    with pytest.raises(ConversionError, match="no source materialization"):
        convert(module.body.operations[0], outlines, allow_rollback=rollback)
    assert str(module) == str(parse(SUM))
