import gc
import sys

import pytest
from mlir import ir
from mlir.dialects import arith, shape, tensor
from mlir.passmanager import PassManager

from shapetools import (
    Interface,
    PatternSet,
    RewriteError,
    Trait,
    UsageError,
    apply_patterns,
    constant_int,
    fold,
    parse,
    pattern,
    run_pipeline,
    upstream_folders,
    upstream_patterns,
)
from support.helpers import ADD, MODELS, names_in, ops_in

RESHAPE = """func.func @f(%x: tensor<*xf32>, %s: tensor<?xindex>) -> tensor<?xindex> {
  %r = tensor.reshape %x(%s) : (tensor<*xf32>, tensor<?xindex>) -> tensor<*xf32>
  %e = shape.shape_of %r : tensor<*xf32> -> tensor<?xindex>
  return %e : tensor<?xindex>
}"""


def chain(size):
    ops = "".join(f"%v{i + 1} = arith.addi %v{i}, %b : i32\n" for i in range(size))
    return f"func.func @f(%v0: i32, %b: i32) -> i32 {{\n{ops}return %v{size} : i32\n}}"


@pattern(arith.AddIOp)
def add_to_or(op, rewriter):
    return arith.ori(op.lhs, op.rhs)


@pattern(arith.AddIOp)
def double(op, rewriter):
    if op.lhs != op.rhs:
        return rewriter.decline("the operands differ")
    return arith.muli(op.lhs, arith.constant(op.result.type, 2))


def recording(root, seen):
    return pattern(root)(lambda op, rewriter: seen.append(op.operation.name))


def test_python_and_upstream_feed_each_other_within_one_sweep():
    @fold(arith.MulIOp)
    def six_is_special(op, constants):
        if constant_int(op.rhs) == 6:
            return op.lhs

    # Upstream cancels the 5, Python doubles, upstream merges 3 and 2, and Python folds the 6.
    module = parse("""func.func @f(%a: i32) -> i32 {
      %three = arith.constant 3 : i32
      %five = arith.constant 5 : i32
      %x = arith.muli %a, %three : i32
      %up = arith.addi %x, %five : i32
      %down = arith.subi %up, %five : i32
      %sum = arith.addi %down, %x : i32
      return %sum : i32
    }""")
    statistics = apply_patterns(
        module, double | six_is_special, canonicalize=True, max_iterations=1
    )
    assert names_in(module) == ["func.return"]
    assert statistics["MulIMulIConstant"].applied == 1
    assert statistics["double"].applied == statistics["six_is_special"].applied == 1


@pytest.mark.parametrize("bare", [False, True])
def test_an_op_built_elsewhere_reaches_the_driver(bare):
    @pattern(arith.AddIOp)
    def builds_at_the_top(op, rewriter):
        block = op.operation.block
        with ir.InsertionPoint.at_block_begin(block) if bare else rewriter.at_start(block):
            return arith.subi(block.arguments[0], block.arguments[0])

    module = parse(ADD)
    apply_patterns(module, builds_at_the_top, max_iterations=1)
    assert names_in(module) == ["func.return"]


@pytest.mark.parametrize(
    ("root", "offered"),
    [
        ("arith.addi", ["arith.addi"]),
        ([arith.AddIOp, "arith.xori", arith.AddIOp], ["arith.addi", "arith.xori"]),
        (Trait("Commutative"), ["arith.muli", "arith.addi", "arith.xori"]),
        (Trait("Terminator"), ["func.return"]),
        (Interface("FunctionOpInterface"), ["func.func"]),
        (Interface("arith::ArithIntegerOverflowFlagsInterface"), ["arith.muli", "arith.addi"]),
        (ir.InferTypeOpInterface, ["arith.muli", "arith.addi", "arith.xori"]),
        (ir.Operation, ["func.func", "arith.muli", "arith.addi", "arith.xori", "func.return"]),
    ],
)
def test_roots(root, offered):
    seen = []
    apply_patterns(parse(ADD), recording(root, seen))
    assert seen == offered


@pytest.mark.parametrize(
    ("root", "message"),
    [
        (Trait("Comutative"), "did you mean 'Commutative'"),
        (Trait("Pure"), "is_pure"),
        (Trait("LoopLikeOpInterface"), "there is such an interface"),
        (Interface("DestinationStyleOp"), "did you mean 'DestinationStyleOpInterface'"),
    ],
)
def test_an_unknown_trait_or_interface(root, message):
    with pytest.raises(UsageError, match=message):
        apply_patterns(parse(ADD), recording(root, []))


def test_an_unregistered_root():
    context = ir.Context()
    context.allow_unregistered_dialects = True
    seen = []
    apply_patterns(parse('"my.op"() : () -> ()', context=context), recording("my.op", seen))
    assert seen == ["my.op"]


def test_an_op_that_is_no_root_never_enters_python():
    def python_calls(size):
        module = parse(chain(size))
        calls = []
        gc.collect()
        sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame))
        try:
            run_pipeline(module, "shape-canonicalize")
        finally:
            sys.setprofile(None)
        return len(calls)

    python_calls(1)
    assert python_calls(2000) == python_calls(2)


def test_benefit_then_order_decides():
    def to(build, **options):
        return pattern(arith.AddIOp, **options)(lambda op, rewriter: build(op.lhs, op.rhs))

    for patterns, winner in (
        ([to(arith.ori), to(arith.andi)], "arith.ori"),
        ([to(arith.ori), to(arith.andi, benefit=2)], "arith.andi"),
    ):
        module = parse(chain(1))
        apply_patterns(module, patterns)
        assert names_in(module) == [winner, "func.return"]


@pytest.mark.parametrize("keep", [False, True])
def test_each_call_builds_at_its_own_op_and_location(keep):
    kept = []

    @pattern(Trait("Commutative"))
    def to_sub(op, rewriter):
        if keep:
            kept.append(ir.Location.current)
        return arith.subi(op.lhs, op.rhs)

    module = parse(ADD + ADD.replace("@f", "@g"))
    apply_patterns(module, to_sub, fold=False)
    lines = [op.location.start_line for op in ops_in(module, "arith.subi")]
    assert lines == [2, 3, 4, 8, 9, 10]
    assert [location.start_line for location in kept] == (lines if keep else [])


def test_direction():
    seen = []
    apply_patterns(parse(ADD), recording(Trait("Commutative"), seen), top_down=False)
    assert seen == ["arith.xori", "arith.addi", "arith.muli"]


def test_limits_stop_without_an_error():
    module = parse(chain(5))
    statistics = apply_patterns(module, add_to_or, fold=False, max_rewrites=2)
    assert (statistics.applied, statistics.converged) == (2, False)
    assert names_in(module).count("arith.ori") == 2
    assert not apply_patterns(module, add_to_or, max_iterations=1).converged
    last = apply_patterns(module, add_to_or, max_iterations=1)
    assert (last.converged, last.changed) == (True, False)


@pytest.mark.parametrize(("level", "blocks"), [("disabled", 3), ("normal", 3), ("aggressive", 2)])
def test_region_simplification(level, blocks):
    module = parse("""func.func @f(%c: i1, %a: i32) {
      cf.cond_br %c, ^one(%a : i32), ^two
    ^one(%unused: i32):
      return
    ^two:
      return
    }""")
    apply_patterns(module, region_simplify=level)
    body = module.body.operations[0].body
    assert len(body.blocks) == blocks
    assert len(body.blocks[1].arguments) == (level == "disabled")


def test_a_walk_offers_each_op_once():
    @pattern(arith.AddIOp)
    def rebuilds(op, rewriter):
        return arith.addi(op.rhs, op.lhs)

    assert apply_patterns(parse(chain(4)), rebuilds, walk=True)["rebuilds"].applied == 4


def test_a_walk_refuses_to_lose_its_place():
    @pattern(arith.AddIOp)
    def erases_the_next(op, rewriter):
        rewriter.replace(next(op.result.uses).owner, op.lhs)

    with pytest.raises(RewriteError, match="a single walk can only remove"):
        apply_patterns(parse(ADD), erases_the_next, walk=True)
    with pytest.raises(UsageError, match="a single walk cannot follow"):
        apply_patterns(parse(ADD), canonicalize=True, walk=True)


def test_one_set_serves_many_runs_and_contexts():
    patterns = PatternSet(add_to_or) | upstream_patterns("ShapeOfFromReshape")
    first = parse(chain(1))
    for module in (
        first,
        parse(chain(1), context=first.context),
        parse(chain(1), context=ir.Context()),
    ):
        assert apply_patterns(module, patterns).applied == 1
        assert apply_patterns(parse(RESHAPE, context=module.context), patterns).applied == 1


def test_a_set_is_a_value():
    both = PatternSet(add_to_or) | double
    assert both == PatternSet([add_to_or, double, add_to_or]) == add_to_or | double
    assert hash(both) == hash(add_to_or | double)
    assert both.only("double").names == both.without("add_to_or").names == ["double"]
    assert len(both) == 2
    assert "double" in both
    with pytest.raises(UsageError, match="did you mean 'double'"):
        both.only("doubel")


def test_upstreams_names_owe_nothing_to_the_compiler():
    names = upstream_patterns().names
    assert {"ShapeOfFromReshape", "RemoveEmptyShapeOperandsPattern<shape.broadcast>"} <= set(names)
    assert not [name for name in names if set(name) & set(":{( ")]
    assert len(upstream_patterns("RemoveEmptyShapeOperandsPattern")) == 2
    assert "fold<arith.addi>" in upstream_folders()


@pytest.mark.parametrize(
    ("patterns", "canonicalize", "simplified"),
    [
        (PatternSet(), True, True),
        (PatternSet(), False, False),
        (upstream_patterns("ShapeOfFromReshape"), False, True),
        (upstream_patterns("ShapeOfFromReshape<shape.shape_of>"), False, True),
        (upstream_patterns("AssumingWithTrue"), False, False),
        (PatternSet().without("ShapeOfFromReshape"), True, False),
        (pattern(shape.ShapeOfOp, replaces="ShapeOfFromReshape")(lambda *_: None), True, False),
    ],
)
def test_choosing_upstreams_patterns(patterns, canonicalize, simplified):
    module = parse(RESHAPE)
    apply_patterns(module, patterns, canonicalize=canonicalize)
    assert (names_in(module) == ["func.return"]) == simplified


def test_choosing_upstreams_folders():
    text = """func.func @f(%a: i32) -> (i32, i32) {
      %x = arith.subi %a, %a : i32
      %y = arith.xori %a, %a : i32
      return %x, %y : i32, i32
    }"""
    for options, left in (
        ({"patterns": upstream_folders("fold<arith.subi>"), "fold": False}, "arith.xori"),
        ({"patterns": PatternSet().without("fold<arith.subi>")}, "arith.subi"),
    ):
        module = parse(text)
        apply_patterns(module, **options)
        assert names_in(module) == ["arith.constant", left, "func.return"]


def test_the_target_must_be_isolated_and_valid():
    module = parse(ADD)
    (add,) = ops_in(module, "arith.addi")
    with pytest.raises(UsageError, match="isolated from above"):
        apply_patterns(add)
    add.result.set_type(ir.IndexType.get(module.context))
    with pytest.raises(UsageError, match="does not verify"):
        apply_patterns(module)


def test_inside_a_pass_of_the_official_bindings():
    module = parse(chain(1))
    manager = PassManager("builtin.module", module.context)
    manager.add(lambda op, _: apply_patterns(op, add_to_or), name="official")
    manager.run(module.operation)
    assert names_in(module) == ["arith.ori", "func.return"]


@pytest.mark.parametrize("model", ["gpt2", "jax_attention", "tosa_softmax"])
def test_upstreams_rules_alone_give_what_stock_gives(model):
    ours, stock = (parse(MODELS / model / "model.mlir") for _ in range(2))
    apply_patterns(ours, canonicalize=True)
    run_pipeline(stock, "canonicalize")
    assert str(ours) == str(stock)


def test_a_users_pattern_joins_upstreams_on_gpt2():
    @pattern(shape.ShapeOfOp, replaces="ShapeOfFromReshape")
    def shape_of_reshape(op, rewriter):
        reshape = rewriter.producer(op.arg, tensor.ReshapeOp)
        if reshape is None:
            return rewriter.decline("the operand is not a reshape")
        extents = reshape.shape
        if not isinstance(extents.type.element_type, ir.IndexType):
            indices = ir.RankedTensorType.get(extents.type.shape, ir.IndexType.get())
            extents = arith.index_cast(indices, extents)
        return rewriter.create_or_fold(tensor.cast, op.result.type, extents)

    module = parse(MODELS / "gpt2" / "model.mlir")
    statistics = apply_patterns(module, shape_of_reshape, canonicalize=True)
    assert statistics.converged
    assert statistics["shape_of_reshape"].applied > 0
    assert statistics["ExtractFromShapeOfExtentTensor"].applied > 0
    assert module.operation.verify()


def test_a_stock_pattern_that_builds_an_op_and_fails_is_no_loop():
    module = parse("""#same = affine_map<(i) -> (i)>
    func.func @f(%out: tensor<?xf32>, %three: tensor<3xf32>, %two: tensor<2xf32>) -> tensor<?xf32> {
      %one = arith.constant 1.0 : f32
      cf.br ^next
    ^next:
      %cast = tensor.cast %three : tensor<3xf32> to tensor<?xf32>
      %r:2 = linalg.generic {indexing_maps = [#same, #same, #same], iterator_types = ["parallel"]}
          ins(%two : tensor<2xf32>) outs(%out, %cast : tensor<?xf32>, tensor<?xf32>) {
        ^bb0(%x: f32, %y: f32, %z: f32):
          linalg.yield %x, %one : f32, f32
      } -> (tensor<?xf32>, tensor<?xf32>)
      return %r#1 : tensor<?xf32>
    }""")
    assert not apply_patterns(module, canonicalize=True, max_iterations=10).converged
    assert apply_patterns(module, canonicalize=True).converged
