"""The analysis stays right while patterns rewrite, and checks what they rely on."""

import numpy as np
import pytest
from mlir import ir
from mlir.dialects import arith, tensor

import shapetools
from shapetools import apply_patterns, fold, parse, pattern, shapes_at

CHAIN = """func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>, %n: index, %m: index)
    -> tensor<?xf32> {
  %same = arith.cmpi eq, %n, %m : index
  cf.assert %same, "differ"
  %a = tensor.empty(%m) : tensor<?xf32>
  %b = math.exp %a : tensor<?xf32>
  %c = math.sin %b : tensor<?xf32>
  return %c : tensor<?xf32>
}"""


def seen_by_the_last_op(edit, root):
    """The shapes that a pattern on `math.sin` is told, before and after `edit` has run once."""
    seen, pending = [], [edit]

    @pattern("math.sin")
    def look(op, rewriter):
        seen.append(str(shapes_at(op).shape_of(op.result)))

    @pattern(root)
    def change(op, rewriter):
        return pending.pop()(op, rewriter) if pending else None

    apply_patterns(parse(CHAIN), [look, change], top_down=False, fold=False)
    return list(dict.fromkeys(seen))


def test_an_in_place_edit_invalidates_the_users():
    def grow(op, rewriter):
        rewriter.set_operands(op, [arith.addi(op.operands[0], op.operands[0])])

    assert seen_by_the_last_op(grow, "tensor.empty") == ["[%arg2]", "[2 * %arg2]"]


def test_a_replacement_invalidates_the_users():
    def swap(op, rewriter):
        return op.operation.block.arguments[1]

    assert seen_by_the_last_op(swap, "tensor.empty") == ["[%arg2]", "[%arg1.0]"]


def test_an_erased_check_is_no_longer_a_fact():
    seen = seen_by_the_last_op(lambda op, rewriter: rewriter.erase(op), "cf.assert")
    assert seen == ["[%arg2]", "[%arg3]"]


def test_a_pattern_sees_its_own_edits():
    def edit(op, rewriter):
        shapes = shapes_at(op)
        assert str(shapes.shape_of(op.result)) == "[%arg2]"
        rewriter.set_operands(op, [arith.constant(ir.IndexType.get(), 7)])
        assert shapes.shape_of(op.result) == [7]

    assert seen_by_the_last_op(edit, "tensor.empty")[-1] == "[7]"


def test_ops_that_were_discarded_leave_nothing_behind():
    sizes = iter(range(2, 100))

    @pattern("math.exp", "math.sin", "tensor.empty")
    def probe(op, rewriter):
        size = next(sizes)
        with rewriter.before(first := arith.constant(ir.IndexType.get(), 1)):
            built = tensor.empty([arith.constant(first.type, size)], ir.F32Type.get())
        assert shapes_at(op).shape_of(built) == [size]
        return rewriter.decline("it only looked")

    assert apply_patterns(parse(CHAIN), probe)["probe"].tried == 3


NARROW = """func.func @main(%x: tensor<?x0xf32>) -> index {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x0xf32>
  %i = arith.index_cast %n : index to i32
  %r = arith.index_cast %i : i32 to index
  return %r : index
}"""


def original_of(op):
    inner = shapetools.producer(op.operands[0], arith.IndexCastOp)
    return (
        inner.operands[0] if inner and shapes_at(op).equal(op.result, inner.operands[0]) else None
    )


@pytest.mark.parametrize("applies", [True, False])
def test_an_assumption_is_checked_only_if_the_pattern_applies(applies):
    @pattern(arith.IndexCastOp)
    def round_trip(op, rewriter):
        original = original_of(op)
        return original if applies else None

    module = parse(NARROW)
    apply_patterns(module, round_trip)
    assert (str(module).count("cf.assert"), "i32" in str(module)) == (applies, not applies)


def test_a_folder_cannot_check_an_assumption_and_so_gets_no_answer():
    @fold(arith.IndexCastOp)
    def round_trip(op, constants):
        return original_of(op)

    assert apply_patterns(parse(NARROW), round_trip)["round_trip"].applied == 0


def test_an_input_that_breaks_an_assumption_is_refused():
    program = shapetools.compile(NARROW)
    assert program(np.zeros((2**31 - 1, 0), np.float32)) == 2**31 - 1
    with pytest.raises(shapetools.ConstraintError, match=r"assumed that %arg0.0 <= 2\^31 - 1"):
        program(np.zeros((2**31, 0), np.float32))


def test_the_analysis_is_refused_in_a_conversion():
    @shapetools.conversion_pattern("math.sin")
    def ask(op, adaptor, type_converter, rewriter):
        shapes_at(op)

    target = shapetools.ConversionTarget()
    target.add_illegal_op("math.sin")
    with pytest.raises(shapetools.ShapetoolsError, match="in the middle of a conversion"):
        shapetools.apply_partial_conversion(parse(CHAIN), target, [ask], None)
