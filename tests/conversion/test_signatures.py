"""Blocks and their arguments, and the structural patterns."""

import textwrap

import pytest
from mlir import ir
from mlir.dialects import arith, cf, func, scf

from shapetools import conversion_pattern, parse
from support.helpers import names_in
from support.pairs import SUM, add, both_ways, convert, failure_of, pair_types, target_without

THREE = """func.func @f(%a: i32 {my.a}, %b: i32 {my.b}, %z: complex<f32> {my.z}) -> (i32 {my.r}) {
  %sum = arith.subi %a, %b : i32
  return %sum : i32
}"""


def text_of(module):
    return textwrap.dedent("\n".join(str(module).splitlines()[1:-1]))


def once_for_the_function(edit, text=THREE, run=convert, **options):
    """Has `edit(function, rewriter)` convert each function."""

    @conversion_pattern(func.FuncOp)
    def editor(op, adaptor, type_converter, rewriter):
        edit(op, rewriter)
        with rewriter.modify(op):
            op.attributes["done"] = ir.UnitAttr.get()

    target = target_without()
    target.add_dynamically_legal_op(func.FuncOp, lambda op: "done" in op.attributes)
    return run(text, editor, target=target, structural=False, **options)


def seven(function, rewriter):
    with rewriter.at_start(function.entry_block):
        return arith.constant(ir.IntegerType.get_signless(32), 7)


def i32():
    return ir.IntegerType.get_signless(32)


@both_ways
@pytest.mark.parametrize(
    ("edit", "inputs", "operands"),
    [
        (
            lambda f, rewriter: rewriter.convert_function_signature(f),
            "%arg0: i32 {my.a}, %arg1: i32 {my.b}, %arg2: f32 {my.z}, %arg3: f32 {my.z}",
            "%arg0, %arg1",
        ),
        (
            lambda f, rewriter: rewriter.convert_function_signature(
                f, [None, None, []], prepend=[ir.F64Type.get()], append=[ir.IndexType.get()]
            ),
            "%arg0: f64, %arg1: i32 {my.a}, %arg2: i32 {my.b}, %arg3: index",
            "%arg1, %arg2",
        ),
        (
            lambda f, rewriter: rewriter.convert_function_signature(f, [f.arguments[1], None, []]),
            "%arg0: i32 {my.b}",
            "%arg0, %arg0",
        ),
        (
            lambda f, rewriter: rewriter.convert_function_signature(
                f, [None, seven(f, rewriter), []]
            ),
            "%arg0: i32 {my.a}",
            "%arg0, %c7_i32",
        ),
        (
            # The types stay the same, which upstream takes to mean that nothing changes.
            lambda f, rewriter: rewriter.convert_function_signature(
                f, [None, seven(f, rewriter), f.arguments[2].type], prepend=[i32()]
            ),
            "%arg0: i32, %arg1: i32 {my.a}, %arg2: complex<f32> {my.z}",
            "%arg1, %c7_i32",
        ),
        (
            lambda f, rewriter: (
                rewriter.replace_uses(f.arguments[0], seven(f, rewriter)),
                rewriter.convert_function_signature(f, [[], None, []]),
            ),
            "%arg0: i32 {my.b}",
            "%c7_i32, %arg0",
        ),
        (
            lambda f, rewriter: rewriter.replace_uses(
                f.arguments[0], f.arguments[1], where=lambda use: use.operand_number == 0
            ),
            "%arg0: i32 {my.a}, %arg1: i32 {my.b}, %arg2: complex<f32> {my.z}",
            "%arg1, %arg1",
        ),
    ],
)
def test_a_functions_signature(edit, inputs, operands, rollback):
    text = text_of(once_for_the_function(edit, allow_rollback=rollback))
    assert f"@f({inputs}) -> (i32 {{my.r}})" in text and f"subi {operands} :" in text


@both_ways
def test_a_declaration_keeps_its_attributes(rollback):
    text = "func.func private @f(complex<f32> {my.z}, i1) -> (i1, complex<f32> {my.r})"
    expected = "@f(f32 {my.z}, f32 {my.z}, i1) -> (i1, f32 {my.r}, f32 {my.r})"
    assert expected in str(convert(text, allow_rollback=rollback))
    assert expected in str(
        once_for_the_function(
            lambda f, r: r.convert_function_signature(f), text, allow_rollback=rollback
        )
    )


@both_ways
def test_convert_region_types_with_the_type_set_by_hand(rollback):
    def edit(function, rewriter):
        old = function.arguments[0]
        entry = rewriter.convert_region_types(function.body, pair_types())
        function.attributes["function_type"] = ir.TypeAttr.get(
            ir.FunctionType.get(entry.arguments.types, [i32()])
        )
        # An old argument still stands for what has replaced it.
        with rewriter.at_start(entry):
            arith.muli(old, old)

    text = text_of(once_for_the_function(edit, allow_rollback=rollback))
    assert "%arg2: f32 {my.z}, %arg3: f32 {my.z})" in text and "muli %arg0, %arg0" in text


USES_Z = """func.func @f(%z: complex<f32>, %x: f32, %y: f32) -> f32 {
  %abs = complex.abs %z : complex<f32>
  return %abs : f32
}"""


@both_ways
@pytest.mark.parametrize("drops", [True, False])
def test_an_argument_gives_way_to_several_values(drops, rollback):
    def edit(function, rewriter):
        z, x, y = function.arguments
        if drops:
            rewriter.convert_function_signature(function, [[y, x], None, None])
        else:
            rewriter.replace_uses(z, [y, x])

    module = once_for_the_function(
        edit, USES_Z, types=pair_types(materializations=True), allow_rollback=rollback
    )
    assert ("create %arg1, %arg0" if drops else "create %arg2, %arg1") in str(module)


@both_ways
def test_an_argument_that_is_dropped_but_used(rollback):
    message = once_for_the_function(
        lambda f, rewriter: rewriter.convert_function_signature(f, [[], None, None]),
        USES_Z,
        failure_of,
        allow_rollback=rollback,
    )
    assert "'complex.abs' needs a value that was dropped or erased as (complex<f32>)" in message


def twice(function, rewriter):
    block = function.entry_block
    rewriter.convert_block_signature(block)
    rewriter.convert_block_signature(block)


def too_late(function, rewriter):
    with rewriter.before(function.entry_block.operations[1]):
        late = arith.constant(i32(), 7)
    rewriter.convert_function_signature(function, [late, None, None])


@both_ways
@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        (twice, "the block has already been converted"),
        (lambda f, r: [r.convert_region_types(f.body) for _ in range(2)], "is converted twice"),
        (lambda f, r: r.convert_block_signature(f.entry_block, [None]), "an entry for each of 3"),
        (
            lambda f, r: r.convert_block_signature(
                f.entry_block, [[i32(), f.arguments[1]], None, None]
            ),
            "either types or values",
        ),
        (
            lambda f, r: r.convert_block_signature(
                f.entry_block, [f.arguments[1], f.arguments[0], None]
            ),
            "which goes too",
        ),
        (
            lambda f, r: r.convert_block_signature(f.entry_block, [f.arguments[0], None, None]),
            "replaced with itself",
        ),
        (too_late, "does not dominate its use by 'arith.subi'"),
        (lambda f, r: r.convert_region_types(f.body), "left IR that does not verify"),
        (lambda f, r: [r.replace_uses(*f.arguments[:2]) for _ in range(2)], "are replaced twice"),
        (
            lambda f, r: (r.replace_uses(*f.arguments[:2]), r.replace_uses(*f.arguments[1::-1])),
            "in a circle",
        ),
        (
            lambda f, r: r.convert_function_signature(f.entry_block.operations[0]),
            "an op that is a function",
        ),
    ],
)
def test_a_mistake_with_a_block(edit, complaint, rollback):
    message = once_for_the_function(edit, run=failure_of, allow_rollback=rollback)
    assert "pattern 'editor'" in message and complaint in message


LOOP = """func.func @f(%z: complex<f32>, %n: index) -> complex<f32> {
  %r = scf.for %i = %n to %n step %n iter_args(%a = %z) -> complex<f32> {
    %sum = complex.add %a, %z : complex<f32>
    scf.yield %sum : complex<f32>
  }
  return %r : complex<f32>
}"""


@conversion_pattern(scf.ForOp, one_to_n=True)
def run_once(op, adaptor, type_converter, rewriter):
    terminator = op.body.operations[len(op.body.operations) - 1]
    rewriter.inline_block(op.body, op, [adaptor.lowerBound, *adaptor.initArgs])
    rewriter.erase(terminator)
    return list(terminator.operands)


@conversion_pattern(scf.ForOp, one_to_n=True)
def rebuild(op, adaptor, type_converter, rewriter):
    bounds = [values[0] for values in adaptor.operands[:3]]
    loop = scf.ForOp(*bounds, [value for values in adaptor.initArgs for value in values])
    rewriter.erase_block(loop.body)
    rewriter.move_block(rewriter.convert_region_types(op.region), loop.region)
    return loop


@both_ways
def test_a_block_is_inlined_with_several_values_for_an_argument(rollback):
    module = convert(LOOP, run_once | add, allow_rollback=rollback)
    assert names_in(module) == ["arith.addf", "arith.addf", "func.return"]
    assert "addf %arg1, %arg1" in str(module)


@both_ways
def test_a_block_is_converted_and_moved_as_upstreams_pattern_does(rollback):
    assert str(convert(LOOP, rebuild | add, allow_rollback=rollback)) == str(convert(LOOP))


@both_ways
@pytest.mark.parametrize(
    "patterns", [run_once, rebuild, ()], ids=["inlined", "moved", "structural"]
)
def test_all_of_that_is_taken_back(patterns, rollback):
    message = failure_of(LOOP, patterns, allow_rollback=rollback)
    assert "there is no pattern for 'complex.add'" in message
    assert ("restored from a copy" in message) != rollback


@both_ways
def test_a_block_is_split_and_an_unreachable_one_erased(rollback):
    @conversion_pattern(func.FuncOp)
    def splitter(function, adaptor, type_converter, rewriter):
        rewriter.erase_block(function.body.blocks[1])
        entry = function.entry_block
        tail = rewriter.split_block(entry.operations[1])
        with rewriter.at_end(entry):
            cf.br([], tail)

    text = THREE[:-1] + "^dead:\n  %x = arith.muli %a, %a : i32\n  return %x : i32\n}"

    target = target_without()
    target.add_legal_dialect("cf")
    target.add_dynamically_legal_op(
        func.FuncOp, lambda op: len(op.entry_block.operations[1].successors)
    )
    module = convert(text, splitter, target=target, structural=False, allow_rollback=rollback)
    assert names_in(module) == ["arith.subi", "cf.br", "func.return"]


@both_ways
def test_calls_and_branches_keep_their_attributes(rollback):
    text = """func.func @f(%z: complex<f32>) -> complex<f32> {
      %r = call @f(%z) {arg_attrs = [{my.z}], res_attrs = [{my.r}], no_inline, my.call}
        : (complex<f32>) -> complex<f32>
      cf.br ^end(%r : complex<f32>) {my.branch}
    ^end(%e: complex<f32>):
      return {my.return} %e : complex<f32>
    }"""
    converted = str(convert(text, allow_rollback=rollback))
    for kept in (
        "[{my.z}, {my.z}]",
        "[{my.r}, {my.r}]",
        "no_inline",
        "my.call",
        "my.branch",
        "my.return",
    ):
        assert kept in converted


def test_a_loops_bounds_cannot_be_split():
    types = pair_types()
    types.add_conversion(lambda type: [i32(), i32()] if isinstance(type, ir.IndexType) else None)
    assert "a bound or condition must stay one value" in failure_of(LOOP, add, types)


@both_ways
def test_the_op_that_it_runs_on_is_converted_in_place(rollback):
    module = parse(SUM + SUM.replace("@sum", "@other"))
    convert(module.body.operations[0], allow_rollback=rollback)
    assert [len(function.arguments) for function in module.body] == [4, 2]
