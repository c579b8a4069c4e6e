"""Type rules and materializations."""

import pytest
from mlir import ir
from mlir.dialects import arith, complex

from shapetools import ConversionError, TypeConverter, UsageError, parse
from support.helpers import names_in, ops_in
from support.pairs import SUM, add, both_ways, convert, failure_of, pair_types

AROUND_EXP = """func.func @f(%z: complex<f32>) -> complex<f32> {
  %exp = complex.exp %z : complex<f32>
  %sum = complex.add %exp, %z : complex<f32>
  return %sum : complex<f32>
}"""


def types_named(*texts):
    context = ir.Context()
    return [ir.Type.parse(text, context) for text in texts]


def test_a_type_becomes_one_several_none_or_stays():
    pair, f32, none, index, i32, i8 = types_named(
        "complex<f32>", "f32", "none", "index", "i32", "i8"
    )
    types = pair_types()
    types.add_conversion(lambda type: [] if isinstance(type, ir.NoneType) else None)
    types.add_conversion(lambda type: ir.IntegerType.get_signless(32) if type == index else None)
    assert [types.convert_type(type) for type in (pair, none, index, i8)] == [
        [f32, f32],
        [],
        i32,
        i8,
    ]
    assert types.convert_types([pair, none, index]) == [f32, f32, i32]
    assert [types.is_legal(type) for type in (pair, none, index, i8)] == [False, False, False, True]


def test_the_last_rule_is_tried_first_and_one_that_declines_leaves_nothing():
    f32, f64, i1 = types_named("f32", "f64", "i1")
    types, scratch = TypeConverter(), []
    types.add_conversion(lambda type: i1)
    types.add_conversion(lambda type: [f64, f64] if type == f32 else None)
    types.add_conversion(lambda type: scratch.append(type))
    assert (types.convert_type(f32), types.convert_type(f64)) == ([f64, f64], i1)
    assert scratch == [f32, f64]


def test_what_is_legal_about_an_op():
    module = parse(
        SUM
        + 'func.func @g(%x: f32) { return }\n"my.op"() ({ ^bb0(%z: complex<f32>): }) : () -> ()',
        context=permissive(),
    )
    types, (function, plain, holder) = pair_types(), module.body
    assert not types.is_legal(function) and not types.is_signature_legal(function.type)
    assert not types.is_legal(function.body) and not types.is_legal(ops_in(function)[0])
    assert types.is_legal(plain) and types.is_legal(plain.arguments) and types.is_legal(plain.body)
    assert types.is_legal(holder) and not types.is_legal_throughout(holder)


def permissive():
    context = ir.Context()
    context.allow_unregistered_dialects = True
    return context


def test_one_converter_serves_several_contexts():
    types = pair_types()
    assert str(convert(SUM, types=types)) == str(convert(SUM, types=types))


@pytest.mark.parametrize("answer", ["f32", [None], 3, False])
def test_a_rule_that_gives_something_else(answer):
    types = TypeConverter()

    @types.add_conversion
    def odd(type):
        return answer

    with pytest.raises(UsageError, match=r"type rule 'odd' at .*test_types\.py.*expected a type"):
        types.convert_type(*types_named("f32"))
    assert "type rule 'odd' on 'func.func': expected a type" in failure_of(SUM, types=types)


def test_a_type_from_another_context():
    (foreign,) = types_named("f64")
    types = TypeConverter()
    types.add_conversion(lambda type: foreign)
    assert "belongs to another context" in failure_of(SUM, types=types)


@both_ways
def test_materializations_lead_to_and_from_an_op_that_stays(rollback):
    module = convert(AROUND_EXP, types=pair_types(materializations=True), allow_rollback=rollback)
    assert names_in(module)[:4] == ["complex.create", "complex.exp", "complex.re", "complex.im"]


@both_ways
def test_without_building_them_plain_casts_are_left(rollback):
    module = convert(AROUND_EXP, build_materializations=False, allow_rollback=rollback)
    casts = ops_in(module, "builtin.unrealized_conversion_cast")
    assert [(len(op.operands), len(op.results), len(op.attributes)) for op in casts] == [
        (2, 1, 0),
        (1, 2, 0),
    ]


def test_a_materialization_that_declines_leaves_nothing():
    types = pair_types(materializations=True)

    @types.add_source_materialization
    def hesitant(type, values):
        arith.negf(arith.negf(values[0]))

    assert "arith.negf" not in names_in(convert(AROUND_EXP, types=types))


@both_ways
def test_a_missing_materialization_names_the_value_the_types_and_the_user(rollback):
    message = failure_of(AROUND_EXP, allow_rollback=rollback)
    assert "no source materialization leads from (f32, f32) to (complex<f32>)" in message
    assert "<text>:2:10: note: 'complex.exp' needs argument 0 of 'func.func'" in message

    types = pair_types()
    types.add_source_materialization(lambda type, values: complex.create_(type, *values))

    @types.add_target_materialization
    def unwilling(types, values):
        return None

    message = failure_of(AROUND_EXP, add, types, allow_rollback=rollback)
    assert "no target materialization leads from (complex<f32>) to (f32, f32)" in message
    assert "'arith.addf' needs the result of 'complex.exp' at <text>:2:10" in message
    assert "target materialization 'unwilling' declined" in message


@both_ways
@pytest.mark.parametrize(
    ("side", "build", "complaint"),
    [
        (
            "source",
            lambda type, values: values[0],
            "it gave (f32), but was asked for (complex<f32>)",
        ),
        (
            "target",
            lambda types, z: complex.re(z[0]),
            "it gave (f32), but was asked for (f32, f32)",
        ),
        ("target", lambda types, z: [], "it gave (), but was asked for (f32, f32)"),
        ("source", lambda type, values: "z", "expected a value"),
        ("source", lambda type, values: 1 / 0, "raised ZeroDivisionError"),
        (
            "source",
            lambda t, v: arith.addf(*v, results=[t]),
            "the new 'arith.addf' does not verify",
        ),
    ],
)
def test_a_wrong_materialization(side, build, complaint, rollback):
    types = pair_types(materializations=True)
    getattr(types, f"add_{side}_materialization")(build)
    message = failure_of(AROUND_EXP, add, types, allow_rollback=rollback)
    assert f"{side} materialization '<lambda>' from" in message and complaint in message


def test_handles_to_ops_that_were_not_replaced_outlive_a_late_failure():
    module = parse(AROUND_EXP)
    function, exp = module.body.operations[0], ops_in(module, "complex.exp")[0]
    before = str(function), str(exp)
    with pytest.raises(ConversionError, match="restored from a copy"):
        convert(module)
    assert (str(function), str(exp)) == before
    convert(module, types=pair_types(materializations=True))
    assert len(function.arguments) == 2


@both_ways
def test_blocks_that_were_not_converted_outlive_a_failure(rollback):
    module = parse("func.func @plain(%x: f32) { return }\n" + AROUND_EXP)
    body, argument = module.body, module.body.operations[0].arguments[0]
    with pytest.raises(ConversionError, match="restored from a copy"):
        convert(module, allow_rollback=rollback)
    assert len(body.operations) == 2 and argument == body.operations[0].arguments[0]


def test_a_value_is_materialized_once_with_rollback_on_or_off():
    text, types = AROUND_EXP.replace("%exp, %z", "%exp, %exp"), pair_types(materializations=True)
    module = convert(text, types=types, allow_rollback=False)
    assert names_in(module).count("complex.re") == 1 and str(module) == str(
        convert(text, types=types)
    )


def test_a_materialization_that_gives_its_own_cast():
    types = pair_types(materializations=True)
    types.add_source_materialization(
        lambda type, values: next(use.owner for use in values[0].uses if "cast" in use.owner.name)
    )
    assert "the very cast that it is to replace" in failure_of(AROUND_EXP, add, types)
