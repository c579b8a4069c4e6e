"""`@shape_rule` and `@runtime_check`, on unregistered ops. Each test has ops of its own."""

import re

import pytest
from mlir import ir

from shapetools import (
    Dialect,
    ShapetoolsError,
    UsageError,
    annotate_shapes,
    parse,
    run_pipeline,
    runtime_check,
    shape_rule,
    shapes_at,
)
from support.helpers import names_in, ops_in, opt, succeeds, write

M, S = "tensor<?x?xf32>", "tensor<2xindex>"


def read(text):
    context = ir.Context()
    context.allow_unregistered_dialects = True
    return parse(text, context=context)


def one_op(name, result=M):
    return read(f"""func.func @f(%x: {M}, %n: index) -> {result} {{
      %y = "{name}"(%x, %n) : ({M}, index) -> {result}
      return %y : {result}
    }}""")


def shape_returned(module):
    last = ops_in(module)[-1]
    return str(shapes_at(last).shape_of(last.operands[0]))


def rows(op, shapes):
    return shapes.shape_of(op.operands[0])[0]


def test_a_rule_lets_a_constraint_be_proved(tmp_path):
    rule = write(
        tmp_path / "rule.py",
        """
from shapetools import shape_rule

@shape_rule("nn.relu")
def relu_shape(op, shapes):
    return [shapes.shape_of(op.operands[0])]
""",
    )
    text = f"""func.func @f(%x: {M}) {{
      %y = "nn.relu"(%x) : ({M}) -> {M}
      %a = shape.shape_of %x : {M} -> {S}
      %b = shape.shape_of %y : {M} -> {S}
      %w = shape.cstr_eq %a, %b : {S}, {S}
      return
    }}"""
    flags = ["--allow-unregistered-dialect", "--shape-canonicalize"]
    assert "cstr_eq" in succeeds(opt(*flags, stdin=text))
    after = succeeds(opt(*flags, "--load", rule, stdin=text))
    assert "cstr_eq" not in after and "nn.relu" in after


def test_a_rule_computes_with_extents_values_and_numbers():
    @shape_rule("sums.pool")
    def pool(op, shapes):
        rows, columns = shapes.shape_of(op.operands[0])
        return [[shapes.maximum(rows - 2, 0), columns // 2, op.operands[1], 3, None]]

    found = shape_returned(one_op("sums.pool", "tensor<?x?x?x?x?xf32>"))
    assert found.startswith("[max(%arg0.0 - 2, 0), %arg0.1 // 2, %arg1, 3, %v")


def test_a_rule_may_make_a_comparison_whose_outcome_is_certain():
    @shape_rule("certain.op")
    def certain(op, shapes):
        n, three = rows(op, shapes), shapes.maximum(3, 1)
        assert n == rows(op, shapes) and n != -1 and n >= 0 and not n < 0 and None not in [n]
        assert three == 3 and three > 2 and three <= 3 and n.constant is None
        return [[n, 5 - three]]

    module = one_op("certain.op")
    assert shape_returned(module) == "[%arg0.0, 2]"
    last = ops_in(module)[-1]
    assert shapes_at(last).shape_of(last.operands[0])[0] != 1  # Outside a rule, it is no error.


def test_the_dynamic_size_and_a_computed_negative_extent_are_unknown():
    shape_rule("unknown.op")(lambda op, shapes: [[op.result.type.shape[0], shapes.minimum(-1, 0)]])
    assert re.fullmatch(r"\[%v\d+\.0, %v\d+\.1\]", shape_returned(one_op("unknown.op")))


def test_a_long_chain_of_such_ops_is_followed_though_the_rule_catches_everything():
    @shape_rule("long.same")
    def same(op, shapes):
        try:
            return [shapes.shape_of(op.operands[0])]
        except Exception:
            return None

    chain = "".join(f'%v{n + 1} = "long.same"(%v{n}) : ({M}) -> {M}\n' for n in range(1500))
    module = read(f"func.func @f(%v0: {M}) -> {M} {{ {chain} return %v1500 : {M} }}")
    assert shape_returned(module) == "[%arg0.0, %arg0.1]"


@pytest.mark.parametrize(
    ("rule", "complaint"),
    [
        (lambda op, shapes: shapes.shape_of(op.operands[0]), r"each of the 1 result\(s\)"),
        (lambda op, shapes: [op.operands[0]], "a result's shape is a list of extents, not Block"),
        (lambda op, shapes: [[1]], r"the shape \[1\], but that has the type tensor<\?x\?xf32>"),
        (lambda op, shapes: [[1, 0.5]], "expected an extent or an integer, but got float"),
        (lambda op, shapes: [shapes.shape_of(op)], "expected a value, but got OpView"),
        (lambda op, shapes: op.operands[5], "it raised IndexError"),
        (lambda op, shapes: [[-1, 2]], "cannot be -1; write None for an extent that is unknown"),
        (lambda op, shapes: rows(op, shapes) == 1, r"compares %arg0\.0 with 1, and the outcome"),
        (lambda op, shapes: rows(op, shapes) + 1 != 2, "depends on the input"),
        (lambda op, shapes: rows(op, shapes) in (0, 1), "depends on the input"),
        (lambda op, shapes: max(rows(op, shapes), 1), "use shapes.minimum, maximum"),
        (lambda op, shapes: shapes.shape_of(op.operands[0]) == [1, 1], "depends on the input"),
        (lambda op, shapes: shapes.extent_of(op.operands[1]) == rows(op, shapes), "depends on"),
        (lambda op, shapes: shapes.maximum(rows(op, shapes), 2) == 2, "depends on the input"),
    ],
)
def test_a_mistake_in_a_rule_names_the_op_and_the_rule(rule, complaint):
    shape_rule("slip.op")(rule)
    with pytest.raises(ShapetoolsError, match=complaint) as caught:
        annotate_shapes(one_op("slip.op"))
    assert "shape rule '<lambda>' went wrong on 'slip.op'" in str(caught.value)
    assert "test_shape_rules.py:" in str(caught.value)


@pytest.mark.parametrize(
    ("name", "complaint"), [("arith.adf", "did you mean"), ("relu", "begins with its dialect")]
)
def test_a_rule_for_no_op_is_refused(name, complaint):
    with pytest.raises(UsageError, match=complaint):
        shape_rule(name)


def test_a_rule_for_an_op_that_its_python_dialect_lacks_gets_a_warning():
    class Typos(Dialect, name="typos"):
        pass

    class ReluOp(Typos.Operation, name="relu"):
        pass

    shape_rule("typos.rleu", "typos.relu")(lambda op, shapes: None)
    with pytest.warns(UserWarning, match=r"no op 'typos\.rleu'; did you mean 'typos\.relu'"):
        Typos.load()
    with pytest.warns(UserWarning, match=r"test_shape_rules\.py:\d+: .* no op 'typos\.rel'"):
        runtime_check("typos.rel")(lambda op: None)


def test_a_runtime_check_is_a_fact():
    runtime_check("facts.require")(lambda op: op.operands[0])
    module = read("""func.func @f(%a: index, %b: index) {
      %same = arith.cmpi eq, %a, %b : index
      "facts.require"(%same) : (i1) -> ()
      %again = arith.cmpi sle, %b, %a : index
      cf.assert %again, "implied"
      return
    }""")
    assert "@f requires that %arg0 == %arg1" in annotate_shapes(module)
    run_pipeline(module, "shape-canonicalize")
    assert names_in(module) == ["arith.cmpi", "facts.require", "func.return"]


def test_an_op_without_a_rule_may_fail_and_so_may_its_callers():
    text = annotate_shapes(
        read("""func.func private @inner() {
          "opaque.op"() : () -> ()
          return
        }
        func.func private @harmless() {
          call @harmless() : () -> ()
          return
        }
        func.func @outer() {
          call @inner() : () -> ()
          call @harmless() : () -> ()
          return
        }""")
    )
    assert [line.strip() for line in text.splitlines() if line.strip().startswith("//")] == [
        "// @inner may fail or have effects in 'opaque.op', which has no rule",
        "// @harmless checks nothing that can fail",
        "// @outer may fail or have effects in the call of @inner",
    ]
