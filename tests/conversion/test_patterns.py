"""Conversion patterns: adaptors, replacements, rollback, folding and upstream's sets."""

import pytest
from mlir import ir
from mlir.dialects import arith, cf, complex, func, math, scf, shape

from shapetools import (
    ConversionError,
    UsageError,
    apply_partial_conversion,
    apply_patterns,
    at_end,
    conversion_pattern,
    fold,
    parse,
    pattern,
    run_pipeline,
    upstream_conversions,
    upstream_patterns,
)
from support.helpers import names_in, ops_in
from support.pairs import SUM, add, both_ways, convert, failure_of, pair_types, target_without


def types_of(field):
    return [types_of(item) for item in field] if isinstance(field, list) else str(field.type)


@both_ways
def test_adaptor_fields_follow_the_ops_accessors(rollback):
    seen = []

    @conversion_pattern(cf.CondBranchOp, func.CallOp, one_to_n=True, benefit=2)
    def look(op, adaptor, type_converter, rewriter):
        if isinstance(op, func.CallOp):
            seen.append((types_of(adaptor.operands_), adaptor.callee.value, len(adaptor)))
        else:
            seen.extend(
                map(
                    types_of,
                    (
                        adaptor.condition,
                        adaptor.trueDestOperands,
                        adaptor.falseDestOperands,
                        adaptor[1],
                    ),
                )
            )
        with pytest.raises(AttributeError, match="has no operand 'lhs'"):
            _ = adaptor.lhs

    convert(
        """func.func @f(%c: i1, %z: complex<f32>) {
          call @f(%c, %z) : (i1, complex<f32>) -> ()
          cf.cond_br %c, ^a(%z, %c : complex<f32>, i1), ^b
        ^a(%y: complex<f32>, %d: i1):
          return
        ^b:
          return
        }""",
        look,
        allow_rollback=rollback,
    )
    pair = ["f32", "f32"]
    assert seen == [([["i1"], pair], "f", 2), ["i1"], [pair, ["i1"]], [], pair]


@both_ways
def test_the_original_operands_can_be_read_after_their_block_is_converted(rollback):
    seen = []

    def describe(value):
        return str(value.type), str(value), str(value.owner)

    @conversion_pattern(func.ReturnOp, one_to_n=True, benefit=2)
    def look_back(op, adaptor, type_converter, rewriter):
        source = rewriter.producer(op.operands[0])
        seen.extend(map(describe, [op.operands[0], *source.operands]))

    @conversion_pattern(complex.AddOp, one_to_n=True)
    def look(op, adaptor, type_converter, rewriter):
        assert "complex.add" in str(op)
        seen.extend(map(describe, op.operands))
        return add(op, adaptor, type_converter, rewriter)

    target = target_without()
    target.add_dynamically_legal_op(complex.AddOp, lambda op: not describe(op.lhs))
    convert(SUM, look | look_back, target=target, allow_rollback=rollback)
    assert [type for type, *_ in seen[:3]] == ["complex<f32>"] * 3 and len(seen) == 5


@both_ways
def test_an_op_replaces_another_as_the_types_convert(rollback):
    @conversion_pattern(func.CallOp, one_to_n=True)
    def call(op, adaptor, type_converter, rewriter):
        arguments = [value for values in adaptor.operands for value in values]
        return func.call(type_converter.convert_types(op.results.types), op.callee.value, arguments)

    text = """func.func @f(%z: complex<f32>) -> (complex<f32>, i1) {
      %r:2 = call @f(%z) : (complex<f32>) -> (complex<f32>, i1)
      return %r#0, %r#1 : complex<f32>, i1
    }"""
    assert "return %0#0, %0#1, %0#2 : f32, f32, i1" in str(
        convert(text, call, allow_rollback=rollback)
    )


@both_ways
def test_a_pattern_without_a_converter_gets_the_latest_values(rollback):
    seen = []

    @conversion_pattern(complex.NegOp, one_to_n=True, use_converter=False)
    def skip(op, adaptor, type_converter, rewriter):
        seen.append((types_of(adaptor.complex), type_converter))
        return [adaptor.complex]

    text = """func.func @f(%a: complex<f32>) {
      %sum = complex.add %a, %a : complex<f32>
      %exp = complex.exp %a : complex<f32>
      %0 = complex.neg %sum : complex<f32>
      %1 = complex.neg %exp : complex<f32>
      return
    }"""
    convert(text, add | skip, pair_types(materializations=True), allow_rollback=rollback)
    assert seen == [(["f32", "f32"], None), (["complex<f32>"], None)]


NEGATE = "func.func @f(%x: f32) -> f32 {\n  %y = arith.negf %x : f32\n  return %y : f32\n}"


@conversion_pattern(arith.NegFOp, benefit=2)
def by_way_of_sine(op, adaptor, type_converter, rewriter):
    loop = scf.IfOp(
        arith.constant(ir.IntegerType.get_signless(1), 1), [op.result.type], has_else=True
    )
    for block in (loop.then_block, loop.else_block):
        with ir.InsertionPoint(block):
            scf.yield_([math.sin(adaptor.operand)])
    return loop


@pattern(arith.NegFOp)
def subtract(op, rewriter):
    return arith.subf(op.operand, op.operand)


def without_negation():
    target = target_without(arith.NegFOp)
    target.add_legal_dialect(scf)
    return target


def test_work_that_cannot_be_legalized_is_rolled_back_and_the_next_pattern_tried():
    module = parse(NEGATE)
    statistics = apply_partial_conversion(module, without_negation(), by_way_of_sine | subtract)
    assert names_in(module) == ["arith.subf", "func.return"]
    assert statistics["by_way_of_sine"][:2] == (1, 0) and statistics["subtract"][:2] == (1, 1)


def test_a_failure_tells_what_was_tried_and_why_each_failed():
    @conversion_pattern(math.SinOp)
    def only_doubles(op, adaptor, type_converter, rewriter):
        return rewriter.decline("the operand is no f64")

    @conversion_pattern(arith.NegFOp)
    def silent(op, adaptor, type_converter, rewriter):
        return None

    lines = failure_of(
        NEGATE, [by_way_of_sine, only_doubles, silent], target=without_negation()
    ).splitlines()
    assert (
        lines[0] == "<text>:2:8: error: 'arith.negf' : (f32) -> (f32) is marked illegal,"
        " and could not be legalized"
    )
    assert [line.partition("note: ")[2] for line in lines[1:]] == [
        "conversion pattern 'by_way_of_sine' was rolled back: of its work,"
        " 'math.sin' : (f32) -> (f32) is not marked legal",
        "  conversion pattern 'only_doubles' declined: the operand is no f64",
        "conversion pattern 'silent' declined: no reason given",
        "the IR is as it was",
    ]
    assert all(line.startswith(__file__) for line in lines[1:4])


def test_a_rollback_that_is_needed_while_it_is_off():
    message = failure_of(
        NEGATE, by_way_of_sine | subtract, target=without_negation(), allow_rollback=False
    )
    assert "pattern 'by_way_of_sine' needs a rollback, and allow_rollback is off" in message
    assert "'math.sin'" in message and "partly converted, and has been restored" in message


def test_declining_after_an_edit_takes_a_rollback():
    @conversion_pattern(arith.NegFOp, benefit=2)
    def fickle(op, adaptor, type_converter, rewriter):
        with rewriter.modify(op):
            op.attributes["marked"] = ir.UnitAttr.get()
            op.result.set_type(ir.F64Type.get())
        return rewriter.decline("on second thoughts")

    assert str(convert(NEGATE, fickle, target=target_without())) == str(parse(NEGATE))
    assert (
        names_in(convert(NEGATE, fickle | subtract, target=without_negation()))[0] == "arith.subf"
    )
    message = failure_of(NEGATE, fickle, target=without_negation(), allow_rollback=False)
    assert "pattern 'fickle'" in message and "takes a rollback" in message


@both_ways
def test_what_a_declining_pattern_built_is_discarded(rollback):
    @conversion_pattern(complex.AddOp, one_to_n=True, benefit=2)
    def wasteful(op, adaptor, type_converter, rewriter):
        (parts,) = rewriter.converted([complex.neg(op.lhs)])
        region = scf.ExecuteRegionOp([])
        with at_end(rewriter.create_block(region.region)):
            arith.addf(*parts)
            scf.yield_([])
        return rewriter.decline("not after all")

    assert str(convert(SUM, wasteful | add, allow_rollback=rollback)) == str(convert(SUM))


@pytest.mark.parametrize("fails", [False, True])
def test_ops_built_at_a_plain_insertion_point_are_legalized_and_rolled_back(fails):
    @conversion_pattern(complex.AddOp, one_to_n=True)
    def hoisting(op, adaptor, type_converter, rewriter):
        with ir.InsertionPoint.at_block_begin(op.operation.block):
            negated = arith.negf(adaptor.lhs[0])
        return [[negated, negated]]

    text = SUM.replace("  %sum", "  %one = arith.constant 1 : i8\n  %sum", 1)
    target = target_without(complex.AddOp, arith.NegFOp)
    if fails:
        assert "'arith.negf'" in failure_of(text, hoisting, target=target)
    else:
        assert names_in(convert(text, hoisting | subtract, target=target))[0] == "arith.subf"


@both_ways
def test_a_pattern_is_applied_to_its_own_work_only_if_it_says_so(rollback):
    def peel(op, adaptor, type_converter, rewriter):
        return shape.assuming_all(adaptor.inputs[1:])

    text = """func.func @f(%w: !shape.witness) {
      %all = shape.assuming_all %w, %w, %w, %w
      return
    }"""
    target = target_without()
    target.add_dynamically_legal_op(shape.AssumingAllOp, lambda op: len(op.inputs) == 1)
    options = {"target": target, "allow_rollback": rollback, "folding_mode": "never"}
    message = failure_of(text, conversion_pattern(shape.AssumingAllOp)(peel), **options)
    assert "the op is its own work, which takes recursive=True" in message
    module = convert(text, conversion_pattern(shape.AssumingAllOp, recursive=True)(peel), **options)
    assert len(ops_in(module, "shape.assuming_all")[0].operands) == 1

    endless = conversion_pattern(shape.AssumingAllOp, recursive=True)(
        lambda op, a, t, rewriter: rewriter.clone(op)
    )
    assert "'<lambda>' on 'shape.assuming_all': it does not converge" in failure_of(
        text, endless, **options
    )


CONSTANTS = """func.func @f() -> i32 {
  %two = arith.constant 2 : i32
  %sum = arith.addi %two, %two : i32
  return %sum : i32
}"""


@conversion_pattern(arith.AddIOp)
def multiply(op, adaptor, type_converter, rewriter):
    return arith.muli(adaptor.lhs, adaptor.rhs)


@both_ways
@pytest.mark.parametrize(
    ("mode", "patterns", "expected"),
    [
        ("before_patterns", multiply, "arith.constant"),
        ("after_patterns", multiply, "arith.muli"),
        ("after_patterns", (), "arith.constant"),
        ("never", multiply, "arith.muli"),
    ],
)
def test_folding_modes(mode, patterns, expected, rollback):
    module = convert(
        CONSTANTS,
        patterns,
        target=target_without(arith.AddIOp),
        folding_mode=mode,
        allow_rollback=rollback,
    )
    assert names_in(module) == ["arith.constant", expected, "func.return"]


@both_ways
def test_a_folder_sees_what_its_operands_were_folded_to(rollback):
    text = CONSTANTS.replace(
        "  return %sum", "  %square = arith.muli %sum, %sum : i32\n  return %square"
    )
    module = convert(
        text, (), target=target_without(arith.AddIOp, arith.MulIOp), allow_rollback=rollback
    )
    assert "return %c16_i32" in str(module)


def test_never_folding_means_never():
    assert "there is no pattern" in failure_of(
        CONSTANTS, (), target=target_without(arith.AddIOp), folding_mode="never"
    )


@both_ways
def test_a_folded_constant_is_legalized_or_removed_again(rollback):
    @conversion_pattern(arith.ConstantOp)
    def square(op, adaptor, type_converter, rewriter):
        two = arith.constant(op.result.type, 2)
        return arith.shli(two, arith.constant(op.result.type, 1))

    target = target_without(arith.AddIOp)
    target.add_dynamically_legal_op(arith.ConstantOp, lambda op: op.literal_value < 4)
    module = convert(CONSTANTS, square | multiply, target=target, allow_rollback=rollback)
    assert names_in(module)[-2] == "arith.shli"
    module = convert(CONSTANTS, multiply, target=target, allow_rollback=rollback)
    assert names_in(module) == ["arith.constant", "arith.muli", "func.return"]


@both_ways
def test_a_fold_in_place_stays_if_it_makes_the_op_legal(rollback):
    text = CONSTANTS.replace("@f()", "@f(%x: i32)").replace("%two, %two", "%two, %x")
    target = target_without()
    target.add_dynamically_legal_op(arith.AddIOp, lambda op: isinstance(op.lhs, ir.BlockArgument))
    assert "addi %arg0, %c2" in str(convert(text, (), target=target, allow_rollback=rollback))
    target.add_dynamically_legal_op(arith.AddIOp, lambda op: False)
    assert "muli %c2_i32, %arg0" in str(
        convert(text, multiply, target=target, allow_rollback=rollback)
    )


@both_ways
def test_a_python_folder_takes_part(rollback):
    @fold(arith.AddIOp, replaces=True)
    def seven(op, constants):
        return ir.IntegerAttr.get(op.result.type, constants.lhs.value + 5)

    assert "constant 7" in str(
        convert(CONSTANTS, seven, target=target_without(arith.AddIOp), allow_rollback=rollback)
    )


def test_a_folder_that_would_abort_is_skipped():
    text = """func.func @f() -> tensor<?xindex> {
      %s = shape.const_shape [2] : tensor<1xindex>
      %r = shape.concat %s, %s : tensor<1xindex>, tensor<1xindex> -> tensor<?xindex>
      return %r : tensor<?xindex>
    }"""
    assert "upstream's 'fold<shape.concat>' declined: the folded" in failure_of(
        text, (), target=target_without(shape.ConcatOp)
    )


SHAPES = """func.func @f(%s: tensor<?xindex>, %size: !shape.size) -> (index, !shape.size) {
  %rank = shape.rank %s : tensor<?xindex> -> index
  %half = shape.div %rank, %rank : index, index -> index
  %sum = shape.add %size, %size : !shape.size, !shape.size -> !shape.size
  return %half, %sum : index, !shape.size
}"""


@both_ways
def test_upstreams_patterns_run_beside_pythons(rollback):
    @conversion_pattern(shape.DivOp)
    def divide(op, adaptor, type_converter, rewriter):
        return arith.floordivsi(adaptor.lhs, adaptor.rhs)

    patterns, target = (
        upstream_conversions("convert-shape-to-std") | divide,
        target_without(shape.RankOp, shape.DivOp),
    )
    target.add_legal_dialect("tensor")
    module = convert(SHAPES, patterns, target=target, allow_rollback=rollback)
    assert names_in(module)[1:4] == ["tensor.dim", "arith.floordivsi", "shape.add"]
    assert "'shape.rank'" in failure_of(SHAPES, patterns.without("RankOpConverter"), target=target)
    target.add_illegal_op(shape.AddOp)
    assert "upstream's 'BinaryOpConversion<shape.add>' declined" in failure_of(
        SHAPES, patterns, target=target
    )


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (
            lambda: upstream_conversions("convert-shape-to-standard"),
            "did you mean 'convert-shape-to-std'",
        ),
        (
            lambda: convert(SUM, upstream_patterns("ShapeOfFromReshape")),
            "not written for a conversion",
        ),
        (lambda: apply_patterns(parse(SUM), add), "'add' is a conversion pattern"),
        (lambda: conversion_pattern(complex.AddOp)(lambda op, rewriter: None), "four arguments"),
        (lambda: convert(SUM, rollback=False), "did you mean 'allow_rollback'"),
        (lambda: convert(SUM, folding_mode="before"), "folding_mode is one of"),
        (lambda: convert(SUM, types=target_without()), "expected a TypeConverter"),
        (
            lambda: apply_partial_conversion(parse(SUM), [add], pair_types()),
            "expected a ConversionTarget",
        ),
    ],
)
def test_wrong_usage(mistake, complaint):
    with pytest.raises(UsageError, match=complaint):
        mistake()


def test_a_conversion_error_is_raised_by_a_pass_as_it_is():
    module = parse("func.func @f(%t: tuple<!shape.size>) { return }")
    with pytest.raises(ConversionError, match=r"1:1: .*tuple<!shape.size> cannot be lowered"):
        run_pipeline(module, "shape-lower")
