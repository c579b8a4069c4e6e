"""Rewrites whose rights and wrongs show only in the ops around them."""

import pytest
from mlir import ir
from mlir.dialects import affine, arith, cf, func, linalg, tensor

from shapetools import (
    RewriteError,
    apply_patterns,
    destination_positions,
    lookup_symbol,
    parse,
    pattern,
)
from support.helpers import ADD, names_in

CALL = """func.func private @g(tensor<?xf32>)
func.func @f(%t: tensor<4xf32>) {
  %cast = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  call @g(%cast) : (tensor<?xf32>) -> ()
  return
}"""
YIELD = """func.func @f(%t: tensor<4xf32>) -> tensor<?xf32> {
  %r = scf.execute_region -> tensor<?xf32> {
    %cast = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
    scf.yield %cast : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}"""
AFFINE = """func.func @f(%m: memref<9xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    %next = affine.apply affine_map<(d) -> (d + 1)>(%i)
    affine.store %x, %m[%next] : memref<9xf32>
  }
  return
}"""
FILL = """func.func @f(%t: tensor<4xf32>, %x: f32) -> tensor<4xf32> {
  %r = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}"""
RECURSIVE = """func.func @f(%x: i32) -> i32 {
  %a = func.call @f(%x) : (i32) -> i32
  %b = arith.muli %a, %x : i32
  return %b : i32
}"""


@pattern(func.CallOp)
def folds_a_cast_into_the_call(op, rewriter):
    rewriter.set_operands(op, [op.operands[0].owner.source])


@pattern(tensor.CastOp)
def refines_what_is_yielded(op, rewriter):
    with rewriter.modify(op):
        op.result.set_type(op.source.type)


@pattern(affine.AffineApplyOp)
def lowers_an_affine_index(op, rewriter):
    return arith.addi(op.operands[0], arith.constant(ir.IndexType.get(), 1))


@pattern(linalg.FillOp)
def asks_a_broken_op(op, rewriter):
    rewriter.set_operands(op, [op.operands[0]])
    destination_positions(op)


@pytest.mark.parametrize(
    ("text", "rule", "message"),
    [
        (CALL, folds_a_cast_into_the_call, "the changed 'func.call' does not verify"),
        (YIELD, refines_what_is_yielded, "the enclosing 'scf.execute_region' does not verify"),
        (AFFINE, lowers_an_affine_index, "its user 'affine.store' does not verify"),
        (FILL, asks_a_broken_op, "'linalg.fill' .* does not verify"),
    ],
)
def test_breaking_a_neighbour_is_taken_back(text, rule, message):
    module = parse(text)
    before = str(module)
    with pytest.raises(RewriteError, match=f"'{rule.name}'.*{message}"):
        apply_patterns(module, rule, fold=False)
    assert str(module) == before


def test_replacing_the_uses_directly_is_reported():
    rule = pattern(arith.AddIOp)(lambda op, _: op.result.replace_all_uses_with(op.lhs))
    with pytest.raises(RewriteError, match="uses of the op were replaced behind"):
        apply_patterns(parse(ADD), rule)


def test_erasing_the_producer_directly_is_reported():
    @pattern(arith.AddIOp)
    def erases_directly(op, rewriter):
        product = op.lhs.owner
        product.result.replace_all_uses_with(product.lhs)
        product.erase()

    module = parse(ADD)
    with pytest.raises(RewriteError, match="behind the rewriter's back"):
        apply_patterns(module, erases_directly)
    assert module.operation.verify()


@pattern(func.CallOp)
def inlines(op, rewriter):
    body = lookup_symbol(op, op.callee).regions[0].blocks[0]
    *ops, terminator = body.operations
    copies = dict(zip(body.arguments, op.operands, strict=True))
    for original in ops:
        copy = rewriter.clone(original, operands=[copies[value] for value in original.operands])
        copies.update(zip(original.results, copy.results, strict=True))
    return [copies[value] for value in terminator.operands]


@pattern(arith.MulIOp)
def splits(op, rewriter):
    head = op.operation.block
    tail = rewriter.split_block(op)
    with rewriter.at_end(head):
        cf.br([], tail)


@pattern(func.FuncOp)
def specializes(op, rewriter):
    rewriter.add_symbol(rewriter.clone(op))


@pytest.mark.parametrize("rule", [inlines, splits, specializes], ids=lambda rule: rule.name)
def test_growth_without_end(rule):
    with pytest.raises(RewriteError, match=f"'{rule.name}' keeps applying"):
        apply_patterns(parse(RECURSIVE), rule, fold=False)


def test_adding_a_symbol_is_a_change():
    @pattern(func.FuncOp)
    def declares(op, rewriter):
        if lookup_symbol(op, "runtime") is None:
            rewriter.add_symbol(func.FuncOp("runtime", ([], []), visibility="private"))

    module = parse(ADD)
    assert apply_patterns(module, declares).applied == 1
    assert "private @runtime()" in str(module)


def test_building_at_the_end_after_erasing_the_terminator():
    @pattern(cf.CondBranchOp)
    def always_branches(op, rewriter):
        rewriter.erase(op)
        with rewriter.at_end(op.operation.block):
            cf.br([], op.successors[0])

    module = parse("func.func @f(%c: i1) { cf.cond_br %c, ^a, ^b\n^a: return\n^b: return }")
    apply_patterns(module, always_branches)
    assert names_in(module) == ["cf.br", "func.return"]


def test_changing_a_type_in_place_and_casting_back():
    @pattern(arith.AddIOp)
    def widens(op, rewriter):
        narrow, wide = op.result.type, ir.IntegerType.get_signless(64)
        if narrow == wide:
            return rewriter.decline("it is wide already")
        rewriter.set_operands(op, [arith.extsi(wide, value) for value in op.operands])
        op.result.set_type(wide)
        with rewriter.after(op):
            back = arith.trunci(narrow, op.result)
        rewriter.replace_uses(op.result, back, where=lambda use: use.owner != back.owner)

    module = parse(ADD)
    apply_patterns(module, widens, fold=False)
    assert names_in(module)[1:5] == ["arith.extsi", "arith.extsi", "arith.addi", "arith.trunci"]
    assert module.operation.verify()


def test_replacing_a_replacement():
    @pattern(arith.AddIOp)
    def in_two_steps(op, rewriter):
        product = op.lhs.owner
        rewriter.replace(op, product)
        rewriter.replace(product, product.rhs)

    module = parse(ADD)
    apply_patterns(module, in_two_steps)
    assert names_in(module) == ["arith.xori", "func.return"]
    assert "arith.xori %arg1, %arg0" in str(module)
