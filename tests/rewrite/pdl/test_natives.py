"""Natives of every kind, in patterns that run."""

import io
import signal

import pytest
from mlir import ir
from mlir.dialects import arith, complex, pdl

from shapetools import (
    RewriteError,
    Rewriter,
    apply_patterns,
    debug_rewrites,
    load_pdl,
    native_constraint,
    native_rewrite,
    parse,
    pattern,
)
from support.helpers import ADD, names_in, ops_in
from support.pairs import SUM, both_ways, convert, failure_of, pair_types, target_without

MATCH = "let root = op<arith.addi>(a: Value, b: Value) -> (t: Type);"


def rule(declarations, match, rewrite, *natives):
    text = (
        f"{declarations}\nPattern rule {{\n{MATCH}\n{match}\nrewrite root with {{ {rewrite} }};\n}}"
    )
    return load_pdl(text, natives)


def rewritten(patterns, text=ADD, **options):
    module = parse(text)
    apply_patterns(module, patterns, **{"fold": False, **options})
    return module


def failure_in(patterns, text=ADD):
    module = parse(text)
    with pytest.raises(RewriteError) as failure:
        apply_patterns(module, patterns, fold=False)
    assert str(module) == str(parse(text))
    assert "PDL pattern 'rule' on 'arith.addi'" in str(failure.value)
    return str(failure.value)


SUBTRACT = "replace root with op<arith.subi>(a, b);"
FIVE_KINDS = "v: Value, vs: ValueRange, t: Type, ts: TypeRange, at: Attr"
FiveKinds = tuple[ir.Value, list[ir.Value], ir.Type, list[ir.Type], ir.Attribute]


@pytest.mark.parametrize("decorate", [native_rewrite, native_constraint])
def test_every_kind_goes_in_and_out(decorate):
    seen = []

    @decorate("gather")
    def gather(op: arith.AddIOp) -> FiveKinds:
        return op.rhs, list(op.operands) * 2, ir.F32Type.get(), [], ir.StringAttr.get("text")

    @native_rewrite
    def owner(value: ir.Value) -> ir.OpView:
        return value.owner

    @native_rewrite
    def look(
        v: ir.Value,
        vs: list[ir.Value],
        t: ir.Type,
        ts: list[ir.Type],
        at: ir.Attribute,
        o: ir.Operation,
    ) -> None:
        seen.extend([v.arg_number, len(vs), str(t), ts, at.value, type(o), o.name])

    is_rewrite = decorate is native_rewrite
    declarations = f"""{"Rewrite" if is_rewrite else "Constraint"} gather(o: Op) -> ({FIVE_KINDS});
        Rewrite owner(v: Value) -> Op; Rewrite look({FIVE_KINDS}, o: Op);"""
    call, use = "let g = gather(root);", "look(g.v, g.vs, g.t, g.ts, g.at, owner(a));"
    match, rewrite = ("", call + use) if is_rewrite else (call, use)
    patterns = rule(declarations, match, rewrite + SUBTRACT, gather, owner, look)
    assert "arith.subi" in names_in(rewritten(patterns))
    assert seen == [1, 4, "f32", [], "text", ir.Operation, "arith.muli"]


def test_a_returned_list_is_copied():
    kept = []

    @native_rewrite
    def swap(a: ir.Value, b: ir.Value) -> list[ir.Value]:
        kept[:] = [b, a]
        return kept

    @native_rewrite
    def scribble(value: ir.Value) -> None:
        kept.clear()

    patterns = rule(
        "Rewrite swap(a: Value, b: Value) -> ValueRange; Rewrite scribble(v: Value);",
        "",
        "let swapped = swap(a, b); scribble(a); replace root with op<arith.subi>(swapped);",
        swap,
        scribble,
    )
    assert "subi %arg1, %0" in str(rewritten(patterns))


def test_a_matched_range_outlives_an_edit_of_its_op():
    @native_rewrite
    def grow(rewriter: Rewriter, op: ir.OpView) -> None:
        rewriter.set_operands(op, [op.operands[1]] * 50)

    patterns = load_pdl(
        """Rewrite grow(o: Op);
        Pattern { let root = op<arith.addi>(all: ValueRange);
          rewrite root with { grow(root); replace root with op<arith.subi>(all); }; }""",
        [grow],
    )
    assert "subi %0, %arg1" in str(rewritten(patterns))


@native_constraint
def is_argument(rewriter: Rewriter, value: ir.Value) -> bool:
    if rewriter.producer(value) is not None:
        return rewriter.decline("an op makes it")
    return True


@pytest.mark.parametrize(
    ("condition", "outcome"),
    [
        ("is_argument(b);", "applied"),
        ("not is_argument(a);", "applied"),
        (
            "is_argument(a);",
            "declined: the constraint 'is_argument' at <text>:4:1 does not hold: an op makes it",
        ),
        ("not is_argument(b);", "declined: the constraint 'is_argument' at <text>:4:5 holds"),
    ],
)
def test_constraints_and_why(condition, outcome):
    patterns, output = (
        rule("Constraint is_argument(v: Value);", condition, SUBTRACT, is_argument),
        io.StringIO(),
    )
    with debug_rewrites(why="rule", file=output):
        module = rewritten(patterns)
    assert output.getvalue() == f"<text>:3:10: rule on 'arith.addi' {outcome}\n"
    assert ("arith.subi" in names_in(module)) == (outcome == "applied")


def test_a_constraint_does_not_hold_for_another_class_or_without_its_result():
    @native_constraint
    def of_tensor(type: ir.RankedTensorType) -> bool:
        raise AssertionError

    @native_constraint
    def source(value: ir.Value) -> ir.Value | None:
        return None

    assert "arith.addi" in names_in(
        rewritten(rule("Constraint of_tensor(t: Type);", "of_tensor(t);", SUBTRACT, of_tensor))
    )
    patterns = rule(
        "Constraint source(v: Value) -> Value;",
        "let s = source(a);",
        "replace root with s;",
        source,
    )
    assert "arith.addi" in names_in(rewritten(patterns))


def test_a_native_moves_the_insertion_point_for_the_rest_of_the_rule():
    @native_rewrite
    def to_the_top(rewriter: Rewriter, op: ir.OpView) -> None:
        rewriter.set_insertion_point(rewriter.at_start(op.operation.block))

    @native_rewrite
    def twice(value: ir.Value) -> ir.Value:
        return arith.shli(value, value)

    patterns = rule(
        "Rewrite to_the_top(o: Op); Rewrite twice(v: Value) -> Value;",
        "",
        "to_the_top(root); replace root with op<arith.subi>(twice(op<arith.ori>(b, b)), b);",
        to_the_top,
        twice,
    )
    assert names_in(rewritten(patterns))[:3] == ["arith.ori", "arith.shli", "arith.subi"]


def test_a_whole_rewrite_can_be_native_and_a_module_can_be_built():
    @native_rewrite("do_it")
    def do_it(rewriter, root: arith.AddIOp, rhs: ir.Value) -> None:
        rewriter.replace(root, arith.subi(rhs, rhs))

    with ir.Context(), ir.Location.unknown():
        module = ir.Module.create()
        with ir.InsertionPoint(module.body), ir.InsertionPoint(pdl.PatternOp(1).body):
            lhs, rhs = pdl.OperandOp(), pdl.OperandOp()
            root = pdl.OperationOp("arith.addi", args=[lhs, rhs], types=[pdl.TypeOp()])
            pdl.RewriteOp(root, "do_it", [rhs])
    patterns = load_pdl(module, [do_it])
    assert patterns.names == ["pdl:1"] and "subi %arg1, %arg1" in str(rewritten(patterns))


def test_pdl_python_and_upstream_reach_one_fixed_point():
    @pattern(arith.MulIOp)
    def first_factor(op, rewriter):
        return op.rhs

    # addi(b, b) becomes subi(b, b), which upstream folds to 0, and xori(0, a) to a.
    same = load_pdl(
        "Pattern same => replace op<arith.addi>(a: Value, a) with op<arith.subi>(a, a);"
    )
    module = parse(ADD)
    statistics = apply_patterns(module, same | first_factor, canonicalize=True)
    assert names_in(module) == ["func.return"] and statistics["same"].applied == 1


def test_a_pattern_with_several_roots():
    patterns = load_pdl(
        """Pattern { let product = op<arith.muli>(a: Value, b: Value);
          let sum = op<arith.addi>(product.0, b);
          rewrite product with { replace sum with a; }; }"""
    )
    assert names_in(rewritten(patterns)) == ["arith.xori", "func.return"]


@pytest.mark.parametrize(
    ("rewrite", "complaint"),
    [
        ("replace root with (a, b);", "the replacement has 2 value(s)"),
        (
            'replace root with op<arith.constant> {value = attr<"1.0 : f32">};',
            "the replacement is f32",
        ),
        ("replace root with op<arith.addf>(a, b);", "the new 'arith.addf' does not verify"),
        ("replace root with op<arith.subi>(a) -> (t);", "the new 'arith.subi' does not verify"),
        ("replace root with op<arith.subi>();", "cannot be inferred"),
        ("replace root with op<arith.subi>(root.0, a);", "uses the result that it replaces"),
        ("replace root with op<arith.subi>(op<arith.ori>(a, b).1, a);", "does not exist"),
        ("replace root with root;", "replaced with itself"),
        ("replace root with a; replace root with b;", "replaced or erased twice"),
        ("erase root;", "still used by 'arith.xori'"),
        ("replace root with op<nowhere.op>(a) -> (t);", "whose dialect is unknown"),
    ],
)
def test_a_mistake_in_the_pattern_itself(rewrite, complaint):
    assert complaint in failure_in(rule("", "", rewrite))


def test_an_op_that_verified_once_is_checked_again_with_other_types():
    patterns = load_pdl(
        "Pattern => replace op<arith.select>(_: Value, a: Value, b: Value)"
        " with op<arith.ori>(a, b);"
    )
    text = """func.func @f(%c: i1, %i: i32, %x: f32) -> (i32, f32) {
      %0 = arith.select %c, %i, %i : i32
      %1 = arith.select %c, %x, %x : f32
      return %0, %1 : i32, f32
    }"""
    with pytest.raises(RewriteError, match=r"3:12: .* 'arith.ori' does not verify"):
        rewritten(patterns, text)


def foreign():
    return ir.F32Type.get(ir.Context())


@pytest.mark.parametrize(
    ("kinds", "annotation", "body", "complaint"),
    [
        ("Value", ir.Value, lambda r, a: None, "expected a value, but got None"),
        ("Value", ir.Value, lambda r, a: a.type, "expected a value"),
        ("Value", ir.Value, lambda r, a: arith.constant(a.type, 1, ip=False), "not in the IR"),
        ("Value", ir.Value, lambda r, a: arith.ori(a, a) and 1 / 0, "raised ZeroDivisionError"),
        ("Value", ir.Value, lambda r, a: r.decline("no"), "only a constraint can"),
        ("ValueRange", list[ir.Value], lambda r, a: a, "expected a list of values"),
        ("ValueRange", list[ir.Value], lambda r, a: [a, 3], "expected a value, but got int"),
        ("Type", ir.Type, lambda r, a: foreign(), "another context"),
        ("TypeRange", list[ir.Type], lambda r, a: [a], "expected a type"),
        ("Attr", ir.Attribute, lambda r, a: 3, "expected an attribute"),
        ("Op", ir.OpView, lambda r, a: "op", "expected an op"),
        ("(Value, Value)", tuple[ir.Value, ir.Value], lambda r, a: (a,), "a tuple of 2 results"),
        ("()", None, lambda r, a: a, "expected None"),
    ],
)
def test_a_mistake_in_a_native_rewrite(kinds, annotation, body, complaint):
    def faulty(rewriter: Rewriter, value: ir.Value):
        return body(rewriter, value)

    faulty.__annotations__["return"] = annotation
    declaration = f"Rewrite faulty(v: Value){'' if annotation is None else f' -> {kinds}'};"
    message = failure_in(
        rule(
            declaration,
            "",
            "let first = op<arith.ori>(a, b); faulty(first);" + SUBTRACT,
            native_rewrite(faulty),
        )
    )
    assert "native rewrite 'faulty' of PDL pattern" in message and complaint in message
    assert f"{__file__}:" in message


@pytest.mark.parametrize("negation", ["", "not "])
@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (lambda r, a: None, "expected True or False, but got None"),
        (lambda r, a: 1, "expected True or False, but got int"),
        (lambda r, a: {}["key"], "raised KeyError"),
        (lambda r, a: r.erase(a), "a constraint may not change the IR"),
    ],
)
def test_a_mistake_in_a_native_constraint(body, complaint, negation):
    @native_constraint
    def faulty(rewriter: Rewriter, value: ir.Value) -> bool:
        return body(rewriter, value)

    message = failure_in(
        rule("Constraint faulty(v: Value);", f"{negation}faulty(a);", SUBTRACT, faulty)
    )
    assert "native constraint 'faulty'" in message and complaint in message


def test_a_natives_work_gets_the_checks_of_a_pattern():
    @native_rewrite
    def too_late(rewriter: Rewriter, op: ir.OpView) -> ir.Value:
        with rewriter.before(op.operation.block.operations[3]):
            return arith.ori(op.rhs, op.rhs)

    message = failure_in(
        rule("Rewrite too_late(o: Op) -> Value;", "", "replace root with too_late(root);", too_late)
    )
    assert "does not dominate" in message and "native rewrite 'too_late' is defined here" in message


def test_patterns_that_do_not_converge_are_named():
    patterns = load_pdl(
        """Pattern there => replace op<arith.addi>(a: Value, b: Value) with op<arith.subi>(a, b);
        Pattern back => replace op<arith.subi>(a: Value, b: Value) with op<arith.addi>(a, b);"""
    )
    with pytest.raises(RewriteError, match="'there' and PDL pattern 'back' keep undoing"):
        rewritten(patterns)

    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    try:
        with pytest.raises(KeyboardInterrupt, match="interrupted"):
            rewritten(patterns, max_rewrites=10**15)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)


@native_rewrite
def add_parts(values: list[ir.Value]) -> list[ir.Value]:
    return [arith.addf(a, b) for a, b in zip(values[:2], values[2:], strict=True)]


@both_ways
def test_a_range_is_converted_one_to_n(rollback):
    patterns = load_pdl(
        "Rewrite add_parts(v: ValueRange) -> ValueRange;"
        "Pattern => replace op<complex.add>(all: ValueRange) with add_parts(all);",
        [add_parts],
    )
    assert str(convert(SUM, patterns, allow_rollback=rollback)) == str(convert(SUM))


@both_ways
def test_a_single_value_cannot_be(rollback):
    patterns = load_pdl("Pattern narrow => replace op<complex.add>(a: Value, _: Value) with a;")
    message = failure_of(SUM, patterns, allow_rollback=rollback)
    assert "PDL pattern 'narrow'" in message and "has become 2 values" in message


@both_ways
@pytest.mark.parametrize(
    "replacement",
    [
        "op<arith.extsi>(a)",
        "op<arith.extsi>(convertValue(a)) -> (convertType(t))",
        "op<arith.extsi>(convertValues((a))) -> (convertTypes((t)))",
    ],
)
def test_operands_and_types_are_converted_one_to_one(replacement, rollback):
    types = pair_types()
    types.add_conversion(
        lambda t: ir.IntegerType.get_signless(t.width * 2) if str(t) in ("i4", "i32") else None
    )
    patterns = load_pdl(
        f"""#include "mlir/Transforms/DialectConversion.pdll"
        Pattern => replace op<arith.extui>(a: Value) -> (t: Type) with {replacement};"""
    )
    text = "func.func @f(%x: i4) -> i32 { %y = arith.extui %x : i4 to i32\n return %y : i32 }"
    module = convert(text, patterns, types, target_without(arith.ExtUIOp), allow_rollback=rollback)
    assert str(ops_in(module, "arith.extsi")[0]) == "%0 = arith.extsi %arg0 : i8 to i64"


def test_a_conversion_explains_and_rolls_back_pdl_patterns():
    patterns = load_pdl(
        """Pattern astray with benefit(2) =>
          replace op<arith.addi>(a: Value, b: Value) with op<math.ipowi>(a, b);
        Pattern picky => replace op<arith.addi>(a: Value, a) with a;"""
    )
    message = failure_of(ADD, patterns, target=target_without(arith.AddIOp, complex.AddOp))
    assert "PDL pattern 'astray' was rolled back" in message
    assert "PDL pattern 'picky' declined: the IR does not have the form" in message
