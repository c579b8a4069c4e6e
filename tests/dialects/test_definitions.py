"""Ops that Python describes. A dialect is for the whole process, so each has its own name."""

import io
import itertools
import sys
import types
from collections.abc import Sequence
from typing import TypeVar

import pytest
from mlir import ir

import shapetools
from shapetools import (
    ConstantLikeTrait,
    Dialect,
    ElementwiseTrait,
    IsCommutativeTrait,
    IsTerminatorTrait,
    NoMemoryEffect,
    Operand,
    ParseError,
    Pure,
    Result,
    RewriteError,
    SameOperandsAndResultTypeTrait,
    Trait,
    UsageError,
    apply_patterns,
    fold,
    parse,
    pattern,
    run_pipeline,
)
from support.helpers import names_in, ops_in, opt, run, succeeds, write

T = TypeVar("T")
_numbers = itertools.count()
IRDL = """irdl.dialect @{name} {{
  irdl.operation @add {{
    %any = irdl.any
    irdl.operands(lhs: %any, rhs: %any)
    irdl.results(sum: %any)
  }}
}}"""


def new_dialect(irdl=False):
    name = f"own{next(_numbers)}"
    if irdl:
        shapetools.load_dialect(IRDL.format(name=name))
    return types.new_class("Own", (Dialect,), {"name": name})


def function(dialect, body, signature="(%a: i32, %b: i32) -> i32"):
    return parse(f"func.func @f{signature} {{ {body} }}".replace("own.", prefix_of(dialect)))


def prefix_of(dialect):
    return f"{dialect.DIALECT_NAMESPACE}."


def names(module, dialect):
    return [name.replace(prefix_of(dialect), "own.") for name in names_in(module)]


TWO_SUMS = """
  %dead = "own.add"(%a, %a) : (i32, i32) -> i32
  %x = "own.add"(%a, %b) : (i32, i32) -> i32
  %y = "own.add"(%b, %a) : (i32, i32) -> i32
  %r = arith.muli %x, %y : i32
  return %r : i32"""


@pytest.mark.parametrize("irdl", [False, True], ids=["unregistered", "irdl"])
@pytest.mark.parametrize(
    ("traits", "left"), [([], 3), ([Pure], 2), ([NoMemoryEffect, IsCommutativeTrait], 1)]
)
def test_dead_ops_go_and_equal_ones_merge_as_far_as_the_traits_say(irdl, traits, left):
    own = new_dialect(irdl)

    class AddOp(own.Operation, name="add", traits=traits):
        pass

    own.load()
    module = function(own, TWO_SUMS)
    run_pipeline(module, "cse")
    assert names(module, own).count("own.add") == left


def test_a_plugins_op_gets_traits_and_a_verifier_beside_its_own(toy_plugin, tmp_path):
    script = write(
        tmp_path / "more.py",
        """
from shapetools import Dialect, ElementwiseTrait, pattern

class Toy(Dialect, name="toy"):
    pass

class ScaleOp(Toy.Operation, name="scale", traits=[ElementwiseTrait]):
    def verify_invariants(self):
        return self.attributes["factor"].value != 0

Toy.load()

@pattern(ElementwiseTrait)
def tell(op, rewriter):
    print("elementwise:", op.name)
    return rewriter.decline()
""",
    )
    text = "func.func @f(%x: i32) -> i32 {\n  %y = toy.scale %x by N\n  return %y : i32\n}"
    flags = ["--load-dialect-plugin", toy_plugin.library, "--load", script, "--apply-patterns"]
    assert "elementwise: toy.scale" in succeeds(opt(*flags, stdin=text.replace("N", "2")))
    refused = opt(*flags, stdin=text.replace("N", "0"))
    assert "<stdin>:2:8: error: 'toy.scale' op fails ScaleOp.verify_invariants" in refused.stderr


def test_fields_are_accessors_and_make_the_builder():
    own = new_dialect()

    class CallOp(own.Operation, name="call"):
        outputs: Sequence[Result]
        first: Operand[ir.IntegerType]
        others: Sequence[Operand]
        extra: Operand | None
        lambda_: ir.IntegerAttr
        note: ir.StringAttr | None

    own.load()
    module = function(own, "return %a : i32")
    a, b = module.body.operations[0].arguments
    with module.context, ir.Location.unknown(), ir.InsertionPoint(ops_in(module)[-1]):
        CallOp([a.type, a.type], a, [b, a], 7, extra=b)
        CallOp([], b, [], lambda_=1, note="n")
    again = parse(str(module))
    full, bare, _ = ops_in(again)[1:]
    assert isinstance(full, CallOp) and len(full.outputs) == 2 and full.note is None
    assert [one.arg_number for one in (full.first, *full.others, full.extra)] == [0, 1, 0, 1]
    assert (full.lambda_.value, full.attributes["lambda"].value) == (7, 7)
    assert (bare.outputs, bare.others, bare.extra, bare.note.value) == ([], [], None, "n")


@pytest.fixture(scope="module")
def nn():
    own = new_dialect()

    class AddOp(own.Operation, name="add", traits=[Pure, IsCommutativeTrait]):
        lhs: Operand[T]
        rhs: Operand[T]
        sum: Result[T]

    class ReluOp(own.Operation, name="relu", traits=[SameOperandsAndResultTypeTrait, Pure]):
        input: Operand[ir.RankedTensorType | ir.FloatType]
        output: Result

    class MixOp(own.Operation, name="mix", traits=[ElementwiseTrait]):
        pass

    class ConstantOp(own.Operation, name="constant", traits=[ConstantLikeTrait, Pure]):
        value: ir.IntegerAttr
        result: Result

    class ScopeOp(own.Operation, name="scope", traits=[Pure]):
        body: ir.Region

    class EndOp(own.Operation, name="end", traits=[IsTerminatorTrait, Pure]):
        pass

    class PadOp(own.Operation, name="pad"):
        amount: ir.IntegerAttr

        def verify_invariants(self):
            if self.amount.value < 0:
                self.location.emit_error(f"no negative amount, as in {self}")
                return False
            return 10 // self.amount.value > 0

    own.load()
    own.classes = {one.__name__: one for one in own.operations}
    return own


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ('"own.add"(%a) : (i32) -> i32', r"needs 2 operand\(s\), but has 1"),
        (
            '"own.add"(%a, %b) : (i32, i32) -> i8',
            "'sum' must have the type of 'lhs', i32, but has i8",
        ),
        ('"own.relu"(%a) : (i32) -> i32', "must be of RankedTensorType or FloatType, but is i32"),
        ('"own.relu"(%a) : (i32) -> f32', "requires the same type for all operands and results"),
        ('"own.mix"(%a) : (i32) -> tensor<2xi32>', "at least one operand must be non-scalar"),
        ('"own.end"() : () -> ()', "must be the last operation in the parent block"),
        ('"own.scope"() ({ %c = arith.constant 1 : i8 }) : () -> ()', "no terminator"),
        ('"own.pad"() : () -> ()', "needs the attribute 'amount'"),
        ('"own.pad"() {amount = "x"} : () -> ()', "attribute 'amount' must be of IntegerAttr"),
        ('"own.pad"() {amount = -1} : () -> ()', r"1:\d+: error: no negative amount, as in .*pad"),
        ('"own.pad"() {amount = 11} : () -> ()', "fails PadOp.verify_invariants"),
        (
            '"own.pad"() {amount = 0} : () -> ()',
            r"raised ZeroDivisionError.*test_definitions.py:\d+",
        ),
        ("own.add %a, %b", "has only the generic form"),
    ],
)
def test_an_op_that_breaks_its_description_does_not_verify(nn, body, complaint):
    with pytest.raises(ParseError, match=complaint):
        function(nn, f"{body}\n return %a : i32")


def test_a_pattern_that_builds_an_invalid_op_is_taken_back(nn):
    @pattern("arith.addi")
    def pad_wrongly(op, rewriter):
        nn.classes["PadOp"](11)
        return op.lhs

    module = function(nn, "%r = arith.addi %a, %b : i32\n return %r : i32")
    with pytest.raises(RewriteError, match="fails PadOp"):
        apply_patterns(module, pad_wrongly)
    assert names(module, nn) == ["arith.addi", "func.return"]


def test_a_pure_op_stays_if_its_region_has_an_effect(nn):
    scope = '"own.scope"() ({{ {} "own.end"() : () -> () }}) : () -> ()\n'
    effect = '"own.pad"() {amount = 1} : () -> ()'
    module = function(nn, scope.format("") + scope.format(effect) + "return %a : i32")
    run_pipeline(module, "canonicalize")
    assert names(module, nn) == ["own.scope", "own.pad", "own.end", "func.return"]


@pytest.mark.parametrize(("type", "made"), [("i32", "own.constant"), ("f32", "arith.constant")])
def test_a_folders_attribute_becomes_the_first_constant_that_takes_it(nn, type, made):
    @fold(nn.classes["AddOp"])
    def seven(op, constants):
        return ir.Attribute.parse(f"7{'.0' if type == 'f32' else ''} : {type}")

    body = '%r = "own.add"(%a, %a) : (T, T) -> T\n return %r : T'.replace("T", type)
    module = function(nn, body, f"(%a: {type}) -> {type}")
    apply_patterns(module, seven)
    assert names(module, nn) == [made, "func.return"]


def test_a_constant_is_seen_as_one_and_goes_to_the_right(nn):
    body = """%c = "own.constant"() {value = 5 : i32} : () -> i32
      %r = "own.add"(%c, %a) : (i32, i32) -> i32
      return %r : i32"""
    module = function(nn, body)
    run_pipeline(module, "canonicalize")
    assert shapetools.constant_int(ops_in(module)[2].rhs) == 5


def test_properties_and_unknown_parts_of_the_dialect_survive_text_and_bytecode(nn):
    body = """"own.pad"() <{amount = 2 : i64, how = #own.mode<fast [1, 2]>}> {more} : () -> ()
      %t = "own.other"() : () -> !own.token<"x">
      return %a : i32"""
    module = function(nn, body)
    for line in body.replace("own.", prefix_of(nn)).splitlines()[:2]:
        assert line.strip().removeprefix("%t") in str(module)
    module.operation.write_bytecode(file := io.BytesIO())
    assert str(parse(file.getvalue())) == str(module)


def test_a_function_of_such_ops_is_inlined(nn):
    module = parse(
        """func.func private @g(%a: i32) -> i32 {
          %r = "own.add"(%a, %a) : (i32, i32) -> i32
          return %r : i32
        }
        func.func @f(%a: i32) -> i32 {
          %r = call @g(%a) : (i32) -> i32
          return %r : i32
        }""".replace("own.", prefix_of(nn))
    )
    run_pipeline(module, "inline")
    assert names(module, nn) == ["own.add", "func.return"]


def test_a_verifier_in_python_does_not_wait_for_itself_on_other_threads():
    script = """
from mlir import ir
from shapetools import Dialect

class Own(Dialect, name="own"):
    pass

class Op(Own.Operation, name="op"):
    def verify_invariants(self):
        return True

Own.load()
text = "".join(f'func.func @f{n}() {{ "own.op"() : () -> () return }}' for n in range(64))
with ir.Context() as context:
    assert ir.Module.parse(text).operation.verify()
    context.enable_multithreading(True)
    try:
        ir.Module.parse(text)
    except ir.MLIRError as error:
        assert "enable_multithreading(False)" in str(error)
"""
    succeeds(run(sys.executable, "-c", script, timeout=60))


def test_an_op_that_is_described_again_is_replaced_in_later_contexts():
    own = new_dialect()
    counts = []
    for traits in ([], [Pure]):

        class AddOp(own.Operation, name="add", traits=traits):
            pass

        own.load()
        module = function(own, TWO_SUMS)
        run_pipeline(module, "cse")
        counts.append(names(module, own).count("own.add"))
    assert counts == [3, 2]


@pytest.mark.parametrize(
    ("keywords", "annotations", "complaint"),
    [
        ({"traits": ["Pure"]}, {}, "a trait is Pure, say"),
        ({"traits": [Trait("Comutative")]}, {}, "did you mean 'Commutative'"),
        (
            {},
            {"x": int},
            "must be an Operand, a Result, an attribute's class or ir.Region, not int",
        ),
        ({}, {"x": Operand[int]}, "must be a class such as ir.IntegerType"),
        ({}, {"name": ir.StringAttr}, "call the field 'name_'"),
        ({}, {"x": "Missing"}, "'Missing' is not defined"),
    ],
)
def test_a_mistake_in_a_class_is_named(keywords, annotations, complaint):
    with pytest.raises(UsageError, match=f"class Op: .*{complaint}"):
        types.new_class(
            "Op",
            (new_dialect().Operation,),
            {"name": "op", **keywords},
            lambda body: body.update(__annotations__=annotations),
        )


def accepts(op):
    return True


@pytest.mark.parametrize(
    ("members", "complaint"),
    [
        ({"verify": accepts}, "never call 'verify'; name the verifier 'verify_invariants'"),
        ({"verify_": accepts}, "name the verifier 'verify_invariants'"),
        ({"verify_invariant": accepts}, "name the verifier 'verify_invariants'"),
        (
            {"verify_invariants": accepts, "verify_region_invariant": accepts},
            "name the verifier 'verify_region_invariants'",
        ),
        ({"traits": [Pure]}, "give the traits after the base class"),
        ({"name": "op"}, "give the name after the base class"),
        ({"x": Operand[T]}, r"write 'x: \.\.\.', not 'x = \.\.\.'"),
        ({"x": Result}, "a field is an annotation"),
        ({"x": Sequence[Operand]}, "a field is an annotation"),
        ({"x": ir.IntegerAttr | None}, "a field is an annotation"),
    ],
)
def test_a_member_that_would_be_ignored_is_an_error(members, complaint):
    with pytest.raises(UsageError, match=f"class Op: .*{complaint}"):
        types.new_class(
            "Op", (new_dialect().Operation,), {"name": "op"}, lambda body: body.update(members)
        )


def test_a_verifier_may_have_helpers_and_a_class_may_have_constants():
    class Op(new_dialect().Operation, name="op"):
        AXIS_CLASS = ir.IntegerAttr
        verify_rank = verify_invariants = accepts


def test_an_op_derived_from_the_wrong_base_is_an_error():
    with pytest.raises(UsageError, match=r"derive an op from Own\.Operation"):
        types.new_class("Op", (new_dialect(),), {"name": "op", "traits": [Pure]})
    with pytest.raises(UsageError, match="from your own dialect's `Operation`"):
        types.new_class("Op", (Dialect.Operation,), {"name": "op"})


@pytest.mark.parametrize("irdl", [False, True], ids=["unregistered", "irdl"])
def test_an_op_that_is_defined_after_load_is_loaded_too(irdl):
    own = new_dialect(irdl)
    own.load()

    class AddOp(own.Operation, name="add", traits=[Pure]):
        pass

    module = function(own, TWO_SUMS)
    run_pipeline(module, "cse")
    assert names(module, own).count("own.add") == 2


def test_a_late_op_leaves_the_earlier_ones_in_place():
    own = new_dialect()
    types.new_class("AddOp", (own.Operation,), {"name": "add"})
    own.load()
    types.new_class("SubOp", (own.Operation,), {"name": "sub"})
    context = function(own, TWO_SUMS).context
    assert all(context.is_registered_operation(prefix_of(own) + op) for op in ("add", "sub"))


def test_two_classes_for_one_op_get_a_warning_unless_a_cell_runs_twice(recwarn):
    own = new_dialect()
    for _ in range(2):

        class AddOp(own.Operation, name="add"):
            pass

    assert not recwarn

    class SubOp(own.Operation, name="add"):
        pass

    (warning,) = recwarn
    assert "class SubOp replaces AddOp" in str(warning.message) and warning.filename == __file__
    assert own.operations == [SubOp]


def test_a_loaded_file_that_never_loads_its_dialect_gets_a_warning(tmp_path):
    text = 'from shapetools import Dialect\nclass Own(Dialect, name="own"): pass\n'
    forgetful = opt("--load", write(tmp_path / "forgetful.py", text), stdin="")
    assert "Own is defined but not loaded; call Own.load()" in forgetful.stderr
    assert not opt("--load", write(tmp_path / "whole.py", text + "Own.load()"), stdin="").stderr


def test_a_dialect_with_code_of_its_own_gets_no_new_op():
    own = new_dialect(irdl=True)
    types.new_class("AdOp", (own.Operation,), {"name": "ad"})
    with pytest.raises(UsageError, match=r"defines no op '.*\.ad'; did you mean '.*\.add'"):
        own.load()
    with pytest.raises(UsageError, match="'arith' is a dialect of upstream"):
        types.new_class("Arith", (Dialect,), {"name": "arith"}).load()


def test_a_builders_mistakes_are_errors(nn):
    late = new_dialect()
    unloaded = types.new_class("LateOp", (late.Operation,), {"name": "late"})
    module = function(nn, "return %a : i32")
    a, _ = module.body.operations[0].arguments
    with module.context, ir.Location.unknown(), ir.InsertionPoint(ops_in(module)[-1]):
        with pytest.raises(UsageError, match=r"takes \(lhs, rhs, \*, sum=None.*missing.*'rhs'"):
            nn.classes["AddOp"](a)
        with pytest.raises(
            UsageError, match=r"takes an ir\.Value for its operand 'rhs', but got int"
        ):
            nn.classes["AddOp"](a, 2)
        with pytest.raises(UsageError, match=r"call Own\.load\(\)"):
            unloaded()
    assert names(module, nn) == ["func.return"]
