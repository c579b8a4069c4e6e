"""An error says how a rewrite failed and in which rule, so that `check` need not read messages."""

import pickle

import pytest
from mlir import ir
from mlir.dialects import arith

from shapetools import (
    ConversionError,
    ConversionTarget,
    RewriteError,
    TypeConverter,
    apply_partial_conversion,
    apply_patterns,
    conversion_pattern,
    fold,
    parse,
    pattern,
)
from shapetools.errors import FailureKind

ADD = """func.func @f(%x: i32, %y: i32) -> i32 {
  %r = arith.addi %x, %y : i32
  return %r : i32
}"""


@pattern(arith.AddIOp)
def raises(op, rewriter):
    raise KeyError


@pattern(arith.AddIOp)
def changes_the_type(op, rewriter):
    return arith.index_cast(ir.IndexType.get(), op.lhs)


@pattern(arith.AddIOp)
def commutes(op, rewriter):
    return arith.addi(op.rhs, op.lhs)


@fold(arith.AddIOp)
def gives_a_bool(op, constants):
    return ir.BoolAttr.get(True)


@fold(arith.AddIOp)
def folded_to_itself_twice(op, constants):
    """Its name has a word of the bridge's message for a wrong type."""
    return [op.lhs, op.lhs]


@pytest.mark.parametrize(
    ("rule", "kind"),
    [
        (raises, FailureKind.RAISED),
        (changes_the_type, FailureKind.INVALID_EDIT),
        (commutes, FailureKind.DOES_NOT_CONVERGE),
        (gives_a_bool, FailureKind.FOLD_TYPE),
        (folded_to_itself_twice, FailureKind.INVALID_EDIT),
    ],
    ids=lambda one: one.name,
)
def test_a_failed_rewrite_even_in_another_process(rule, kind):
    with pytest.raises(RewriteError) as caught:
        apply_patterns(parse(ADD), rule, fold=False)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.kind, copy.rule, copy.rule_kind) == (kind, rule.name, rule.kind)
    assert (type(copy), str(copy)) == (caught.type, str(caught.value))


@conversion_pattern(arith.AddIOp)
def raises_in_a_conversion(op, adaptor, types, rewriter):
    raise KeyError


@conversion_pattern(arith.AddIOp)
def declines(op, adaptor, types, rewriter):
    return None


@pytest.mark.parametrize(
    ("rule", "kind", "blamed"),
    [
        (raises_in_a_conversion, FailureKind.RAISED, "raises_in_a_conversion"),
        (declines, FailureKind.NOT_LEGALIZED, None),
    ],
    ids=["raises", "declines"],
)
def test_a_failed_conversion(rule, kind, blamed):
    target, types = ConversionTarget(), TypeConverter()
    target.add_illegal_op(arith.AddIOp)
    types.add_conversion(lambda type: type)
    with pytest.raises(ConversionError) as caught:
        apply_partial_conversion(parse(ADD), target, rule, types)
    assert (caught.value.kind, caught.value.rule) == (kind, blamed)
