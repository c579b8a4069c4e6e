"""Where the bridge goes through IR in place of the bindings, it gives what they would."""

import pytest
from mlir import ir
from mlir.dialects import arith, func, scf

import shapetools
from shapetools.ir.edits import ops_in

PROGRAM = """func.func @f(%c: i1, %x: i8) -> i8 {
  scf.if %c { %y = arith.addi %x, %x : i8 }
  cf.br ^next
^next:
  return %x : i8
}"""


def exhaust(iterable):
    iterator, items = iter(iterable), []
    while (item := next(iterator, None)) is not None:
        items.append(item)
    assert next(iterator, None) is None
    return items


def test_iterators_give_each_item_and_stay_at_their_end():
    function = shapetools.parse(PROGRAM).body.operations[0]
    entry, last = exhaust(function.body)
    branch, _ = exhaust(entry)
    assert type(branch) is scf.IfOp and type(exhaust(last)[0]) is func.ReturnOp
    assert [len(exhaust(region)) for region in exhaust(branch.regions)] == [1, 0]
    assert len(exhaust(entry.arguments[1].uses)) == 3


@pytest.mark.parametrize("length", [0, 3, 100])
def test_an_array_gives_attributes_of_their_own_classes(length):
    array = ir.Attribute.parse(str(list(range(length))), ir.Context())
    assert [number.value for number in exhaust(array)] == list(range(length))


def test_ops_in_lists_outer_ops_first():
    module = shapetools.parse(PROGRAM)
    names = [
        "builtin.module",
        "func.func",
        "scf.if",
        "arith.addi",
        "scf.yield",
        "cf.br",
        "func.return",
    ]
    assert [op.operation.name for op in ops_in(module.operation)] == names
    found = ops_in(module.operation, {"arith.addi", "scf.if"})
    assert list(map(type, found)) == [scf.IfOp, arith.AddIOp]
    found[0].erase()
    with pytest.raises(shapetools.UsageError, match="erased"):
        ops_in(found[0])


def test_a_pattern_reads_the_type_that_a_value_has_now():
    seen = []

    @shapetools.pattern("builtin.unrealized_conversion_cast")
    def widen(op, rewriter):
        value = op.results[0]
        seen.append(value.type)
        with rewriter.modify(op):
            value.set_type(ir.F32Type.get())
        seen.append(value.type)

    module = shapetools.parse("%0 = builtin.unrealized_conversion_cast to i8")
    shapetools.apply_patterns(module, widen, fold=False, walk=True)
    assert list(map(type, seen)) == [ir.IntegerType, ir.F32Type]
