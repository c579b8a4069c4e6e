import pytest
from mlir import ir
from mlir.dialects import arith, scf, shape, tensor

from semantics.cases import all_cases
from semantics.interpreter import agrees, call
from shapetools import RewriteError, apply_patterns, debug_rewrites, fold, parse
from support.helpers import ADD, names_in, ops_in

CAST = """func.func @f(%t: tensor<2xindex>) -> tensor<?xindex> {
  %r = tensor.cast %t : tensor<2xindex> to tensor<?xindex>
  return %r : tensor<?xindex>
}"""
SPLIT = """func.func @f(%s: tensor<?xindex>, %at: index) -> (tensor<?xindex>, tensor<0xindex>) {
  %head, %tail = "shape.split_at"(%s, %at)
      : (tensor<?xindex>, index) -> (tensor<?xindex>, tensor<0xindex>)
  return %head, %tail : tensor<?xindex>, tensor<0xindex>
}"""
SUBTRACT_ZERO = """func.func @f(%a: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %r = arith.subi %a, %zero : i32
  return %r : i32
}"""


def test_a_value():
    @fold(arith.SubIOp)
    def subtract_zero(op, constants):
        assert constants.lhs is None
        assert list(constants) == [constants[0], constants.rhs]
        if isinstance(constants.rhs, ir.IntegerAttr) and constants.rhs.value == 0:
            return op.lhs

    module = parse(SUBTRACT_ZERO)
    assert apply_patterns(module, [subtract_zero])["subtract_zero"].applied == 1
    assert names_in(module) == ["func.return"]


def test_an_attribute_becomes_a_constant_that_upstream_folds_on():
    @fold(arith.MulIOp)
    def to_zero(op, constants):
        return ir.IntegerAttr.get(op.result.type, 0)

    module = parse(ADD)
    apply_patterns(module, to_zero)
    assert names_in(module) == ["arith.xori", "func.return"]


def test_several_results():
    @fold(shape.SplitAtOp)
    def at_the_end(op, constants):
        return [op.operand, ir.Attribute.parse("dense<> : tensor<0xindex>")]

    module = parse(SPLIT)
    apply_patterns(module, at_the_end)
    assert names_in(module) == ["shape.const_shape", "func.return"]


def test_in_place():
    @fold(arith.AddIOp)
    def argument_first(op, constants):
        if isinstance(op.lhs, ir.OpResult):
            op.operands[0], op.operands[1] = op.rhs, op.lhs
            return op

    module = parse(ADD)
    assert apply_patterns(module, argument_first)["argument_first"].applied == 1
    assert "arith.addi %arg1, %0" in str(module)


def test_a_variadic_operand_gives_a_list():
    seen = []

    @fold(shape.FromExtentsOp)
    def looks(op, constants):
        seen.append([constant and constant.value for constant in constants.extents])

    text = """func.func @f(%n: index) -> !shape.shape {
      %three = shape.const_size 3
      %s = shape.from_extents %n, %three : index, !shape.size
      return %s : !shape.shape
    }"""
    apply_patterns(parse(text), looks)
    assert seen == [[None, 3]]


@pytest.mark.parametrize("replaces", [False, True])
def test_replaces_turns_upstreams_folder_off(replaces):
    module = parse(SUBTRACT_ZERO)
    apply_patterns(module, fold(arith.SubIOp, replaces=replaces)(lambda op, constants: None))
    assert ("arith.subi" in names_in(module)) == replaces


def retypes(op):
    op.result.set_type(op.source.type)
    return op


def edits(op, result):
    op.attributes["seen"] = ir.UnitAttr.get()
    return result


def breaks(op):
    op.operands[0] = op.operands[1]
    op.operands[1] = op.operands[0]
    return op


BOTH_TYPES = r"is tensor<2xindex>, but result 0 of 'tensor.cast' is tensor<\?xindex>; static and"
REGION = "func.func @f() -> i32 { %r = scf.execute_region -> i32 { %c = arith.constant 1 : i32\n scf.yield %c : i32 }\n return %r : i32 }"  # noqa: E501


@pytest.mark.parametrize(
    ("text", "root", "body", "message"),
    [
        (CAST, tensor.CastOp, lambda op: op.source, "the folded value " + BOTH_TYPES),
        (
            CAST,
            tensor.CastOp,
            lambda op: ir.Attribute.parse("dense<1> : tensor<2xindex>"),
            "the folded attribute " + BOTH_TYPES,
        ),
        (CAST, tensor.CastOp, retypes, r"from tensor<\?xindex> to tensor<2xindex>"),
        (CAST, tensor.CastOp, lambda op: op, "changed nothing"),
        (CAST, tensor.CastOp, lambda op: edits(op, None), "edited the op and then declined"),
        (CAST, tensor.CastOp, lambda op: edits(op, op.source), "the folded value is"),
        (CAST, tensor.CastOp, lambda op: tensor.cast(op.dest.type, op.source), "may not build"),
        (CAST, tensor.CastOp, lambda op: 3, "but got int"),
        (CAST, tensor.CastOp, lambda op: ir.UnitAttr.get(), "has no constant op for unit"),
        (SPLIT, shape.SplitAtOp, lambda op: op.operand, r"has 1 value.*has 2 result"),
        (
            SPLIT,
            shape.SplitAtOp,
            lambda op: [op.operand, op.operand],
            r"is tensor<\?xindex>, but result 1 of 'shape.split_at' is tensor<0xindex>",
        ),
        (
            SPLIT,
            shape.SplitAtOp,
            lambda op: [ir.Attribute.parse("dense<> : tensor<0xindex>")] * 2,
            r"is tensor<0xindex>, but result 0 of 'shape.split_at' is tensor<\?xindex>",
        ),
        (
            SPLIT,
            shape.SplitAtOp,
            lambda op: [op.operand, ir.Attribute.parse("1 : index")],
            "the folded attribute is index, but result 1",
        ),
        (SPLIT, shape.SplitAtOp, breaks, "no longer verifies"),
        (ADD, arith.AddIOp, lambda op: next(op.result.uses).owner.result, "does not dominate"),
        (REGION, scf.ExecuteRegionOp, lambda op: ops_in(op)[0].result, "which is erased"),
    ],
)
def test_a_wrong_fold_is_named_and_taken_back(text, root, body, message):
    @fold(root)
    def wrong(op, constants):
        return body(op)

    module = parse(text)
    before = str(module)
    with pytest.raises(RewriteError, match=f"folder 'wrong' on '{root.OPERATION_NAME}'.*{message}"):
        apply_patterns(module, wrong, cse_constants=False)
    assert str(module) == before


@pytest.mark.parametrize(
    ("case", "remark"),
    [
        ("canon_add_zero", "the folded value is index, but result 0 of 'shape.add' is !shape.size"),
        ("canon_concat_constants", "the folded attribute is tensor<3xindex>, but result 0"),
    ],
)
def test_an_upstream_fold_of_the_wrong_type_is_skipped(case, remark, capfd):
    module = parse(all_cases(case)[0].text)
    assert apply_patterns(module).applied == 0
    assert capfd.readouterr().err == ""

    with debug_rewrites(fold_remarks=True):
        apply_patterns(module)
    assert f"> is skipped: {remark}" in capfd.readouterr().err
    assert module.operation.verify()


def test_an_upstream_fold_with_one_wrong_result_leaves_no_constant():
    module = parse("""func.func @f() -> (tensor<1xindex>, tensor<?xindex>) {
      %s = shape.const_shape [4, 5] : tensor<2xindex>
      %at = arith.constant 1 : index
      %head, %tail = "shape.split_at"(%s, %at)
          : (tensor<2xindex>, index) -> (tensor<1xindex>, tensor<?xindex>)
      return %head, %tail : tensor<1xindex>, tensor<?xindex>
    }""")
    before = str(module)
    apply_patterns(module, walk=True)
    assert str(module) == before


@pytest.mark.parametrize("top_down", [True, False])
@pytest.mark.parametrize("case", all_cases(), ids=lambda case: case.name)
def test_upstreams_rules_are_safe_without_the_library(case, top_down):
    module = parse(case.text)
    apply_patterns(module, canonicalize=True, top_down=top_down)
    assert module.operation.verify()
    for arguments, expected in case.calls:
        assert agrees(expected, call(module, arguments))
