"""Legality, and the three kinds of conversion."""

import pytest
from mlir import ir
from mlir.dialects import arith, func, gpu, linalg, math, scf

from shapetools import (
    ConversionError,
    ConversionTarget,
    Trait,
    UsageError,
    apply_analysis_conversion,
    apply_full_conversion,
    apply_partial_conversion,
    conversion_pattern,
    parse,
)
from support.helpers import names_in
from support.pairs import SUM, add, both_ways, pair_types, target_without

NEGATIONS = """func.func @f(%x: f32, %y: f64) {
  %0 = arith.negf %x : f32
  %1 = arith.negf %y : f64
  %2 = math.sin %x : f32
  return
}
func.func @g(%x: f32) attributes {keep} {
  %0 = arith.negf %x : f32
  return
}"""


@conversion_pattern(arith.NegFOp)
def subtract(op, adaptor, type_converter, rewriter):
    return arith.subf(adaptor.operand, adaptor.operand)


def negations_left(target, apply=apply_partial_conversion, **options):
    module = parse(NEGATIONS)
    apply(module, target, subtract, **options)
    return names_in(module).count("arith.negf")


def test_an_ops_rule_comes_before_its_dialects():
    target = target_without()
    assert negations_left(target) == 3
    target.add_illegal_op(arith.NegFOp)
    assert negations_left(target) == 0
    target.add_legal_op("arith.negf")
    target.add_illegal_dialect(arith)
    assert negations_left(target) == 3


def test_dynamic_rules_for_an_op_a_dialect_and_unknown_ops():
    def is_wide(op):
        return isinstance(op.result.type, ir.F64Type)

    for add_rule in (
        lambda target: target.add_dynamically_legal_op([arith.NegFOp, "arith.mulf"], is_wide),
        lambda target: target.add_dynamically_legal_dialect("arith", is_wide),
        lambda target: target.mark_unknown_op_dynamically_legal(
            lambda op: not isinstance(op, arith.NegFOp) or is_wide(op)
        ),
    ):
        target = ConversionTarget()
        target.add_legal_op(arith.SubFOp)
        add_rule(target)
        assert negations_left(target) == 1


def test_a_predicate_that_gives_none_leaves_it_to_the_one_before():
    target = target_without()
    target.add_dynamically_legal_op(arith.NegFOp, lambda op: False)
    target.add_dynamically_legal_op(
        arith.NegFOp, lambda op: isinstance(op.result.type, ir.F64Type) or None
    )
    assert negations_left(target) == 1


@both_ways
def test_all_inside_a_recursively_legal_op_is_legal(rollback):
    target = target_without(arith.NegFOp)
    target.add_legal_dialect(func)
    target.mark_op_recursively_legal(func.FuncOp, lambda op: "keep" in op.attributes)
    assert negations_left(target, allow_rollback=rollback) == 1
    target.mark_op_recursively_legal(func.FuncOp)
    assert negations_left(target, allow_rollback=rollback) == 3


def test_an_op_that_is_not_legal_is_not_recursively_legal():
    target = target_without(arith.NegFOp)
    target.mark_op_recursively_legal(func.FuncOp)
    assert negations_left(target) == 0


def test_a_trait_names_its_ops():
    target = target_without()
    target.add_dynamically_legal_op(Trait("Elementwise"), lambda op: op.name != "arith.negf")
    assert negations_left(target) == 0


@both_ways
def test_a_full_conversion_leaves_no_unknown_op(rollback):
    target = target_without(arith.NegFOp)
    target.add_legal_dialect(func)
    assert negations_left(target, allow_rollback=rollback) == 0
    with pytest.raises(ConversionError, match=r"4:8: error: 'math.sin' .* is not marked legal"):
        negations_left(target, apply_full_conversion, allow_rollback=rollback)
    target.add_legal_dialect(math)
    assert negations_left(target, apply_full_conversion, allow_rollback=rollback) == 0


def test_ops_in_unreachable_blocks_are_converted_too():
    module = parse(
        "func.func @f() {\n return\n^dead(%x: f32):\n %0 = arith.negf %x : f32\n return\n}"
    )
    apply_partial_conversion(module, target_without(arith.NegFOp), subtract)
    assert "arith.negf" not in names_in(module)


@both_ways
def test_an_unreachable_block_that_uses_before_it_defines_is_erased_unless_all_fails(rollback):
    text = """func.func @f(%x: f32) {
      %live = arith.negf %x : f32
      return
    ^dead:
      %0 = arith.negf %1 : f32
      %1 = arith.negf %0 : f32
      cf.br ^after
    ^after:
      %2 = math.sin %1 : f32
      cf.br ^dead
    }"""
    module = parse(text)
    before = str(module)
    with pytest.raises(ConversionError, match=r"arith\.negf"):
        apply_partial_conversion(module, target_without(arith.NegFOp), [], allow_rollback=rollback)
    assert str(module) == before
    apply_partial_conversion(
        module, target_without(arith.NegFOp), subtract, allow_rollback=rollback
    )
    assert str(module) == str(
        parse(f"{text.partition('^')[0]}}}".replace("negf %x", "subf %x, %x"))
    )


@both_ways
@pytest.mark.parametrize("whole", [True, False])
def test_an_analysis_finds_what_can_be_legalized_and_changes_nothing(whole, rollback):
    module = parse(SUM.replace("  return", "  %exp = complex.exp %sum : complex<f32>\n  return"))
    before, target = str(module), target_without("complex.add", "complex.exp")
    root = module if whole else module.body.operations[0]
    found = apply_analysis_conversion(
        root, target, add, pair_types(), structural=True, allow_rollback=rollback
    )
    assert [op.operation.name for op in found] == ["builtin.module"] * whole + [
        "func.func",
        "complex.add",
        "func.return",
    ]
    assert found[-3] == module.body.operations[0] and str(module) == before


@pytest.mark.parametrize("module", [arith, func, gpu, linalg, scf])
def test_a_dialects_module_stands_for_it(module):
    target = ConversionTarget()
    target.add_legal_dialect(module)
    assert [rule.name for rule in target._rules] == [module.__name__.rpartition(".")[2]]


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (lambda target: target.add_illegal_dialect("arithh"), "did you mean 'arith'"),
        (lambda target: target.add_illegal_op("arith.neg"), "did you mean 'arith.negf'"),
        (lambda target: target.add_illegal_op(arith.negf), "the op's class"),
        (lambda target: target.add_legal_dialect(arith.NegFOp), "a dialect is a name"),
        (lambda target: target.add_legal_op(ir.Operation), "mark_unknown_op_dynamically_legal"),
        (lambda target: target.add_dynamically_legal_op("arith.negf", True), "is a function"),
        (lambda target: target.mark_unknown_op_dynamically_legal(lambda: True), "one argument"),
    ],
)
def test_a_mistake_in_a_target(mistake, complaint):
    with pytest.raises(UsageError, match=complaint):
        target = ConversionTarget()
        mistake(target)
        negations_left(target)
