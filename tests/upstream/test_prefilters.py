"""`only_if`: which ops each prefilter lets into Python."""

import io

import pytest
from mlir import ir
from mlir.dialects import arith

import shapetools
from shapetools import (
    HasBitWidth,
    HasConstantOperand,
    HasDynamicResult,
    HasEncoding,
    HasNestedOp,
    HasOpaqueConstant,
    HasOperandCount,
    HasOverflowFlags,
    HasPoisonOperand,
    HasProducer,
    HasRepeatedOperand,
    HasType,
    fold,
    pattern,
)
from shapetools.upstream.loop_extents import extents_disagree
from shapetools.upstream.prefilters import HasFittingExtents, HasPermutationMap
from support.helpers import ADD, SHAPETOOLS, run, write

# Each op that is tested has a name of its own.
PROGRAM = """func.func @f(%x: i8, %t: tensor<?xi8>, %e: tensor<2xi8, "host">, %s: !shape.size) {
  %p = ub.poison : i8
  %less = arith.constant -3 : i8
  %ones = arith.constant dense<1> : vector<70000xi128>
  %addi = arith.addi %x, %less overflow<nsw> : i8
  %subi = arith.subi %p, %addi : i8
  %muli = arith.muli %t, %t : tensor<?xi8>
  %extui = arith.extui %e : tensor<2xi8, "host"> to tensor<2xi16, "host">
  %trunci = arith.trunci %ones : vector<70000xi128> to vector<70000xi1>
  %size_to_index = shape.size_to_index %s : !shape.size
  return
}"""
TESTED = "addi subi muli extui trunci size_to_index"


@pytest.mark.parametrize(
    ("only_if", "expected"),
    [
        (HasBitWidth(16), "extui"),
        (HasBitWidth(0, 1), "trunci"),
        (HasBitWidth(9, 200, position=0), "trunci"),
        (HasConstantOperand(), "addi subi trunci"),
        (HasConstantOperand(1), "addi"),
        (HasConstantOperand(7), ""),
        (HasConstantOperand(value=1), "trunci"),
        (HasConstantOperand(value=range(-5, 1)), "addi"),
        (HasDynamicResult, "muli"),
        (HasEncoding, "extui"),
        (HasOpaqueConstant, "subi trunci"),
        (HasOperandCount(1), "extui trunci size_to_index"),
        (HasOverflowFlags, "addi"),
        (HasPoisonOperand, "subi"),
        (HasProducer(arith.AddIOp, "arith.constant"), "addi subi trunci"),
        (HasProducer("arith.addi", position=0), ""),
        (HasProducer("arith.addi", "ub.poison", where=HasOverflowFlags, position=1), "subi"),
        (HasProducer("arith.addi", where=HasEncoding), ""),
        (HasRepeatedOperand, "muli"),
        (HasType("tensor"), "muli extui"),
        (HasType("index") & HasType("!shape.size"), "size_to_index"),
        (HasEncoding | HasDynamicResult, "muli extui"),
        (~HasType("integer"), "size_to_index"),
    ],
    ids=str,
)
def test_a_prefilter(only_if, expected):
    seen = []

    @pattern(ir.Operation, only_if=only_if)
    def note(op, rewriter):
        seen.append(op.operation.name.partition(".")[2])

    statistics = shapetools.apply_patterns(shapetools.parse(PROGRAM), note, fold=False, walk=True)
    assert [name for name in seen if name in TESTED.split()] == expected.split()
    assert statistics["note"].tried == len(seen)


def passing(only_if, module):
    seen = []

    @pattern(ir.Operation, only_if=only_if)
    def note(op, rewriter):
        seen.append(op.operation.name)

    shapetools.apply_patterns(module, note, fold=False, walk=True)
    return seen


def test_a_nested_op_is_looked_for_in_each_region_but_no_deeper():
    module = shapetools.parse("""func.func @f(%c: i1, %x: i8) {
      scf.execute_region {
        scf.if %c {} else { %y = arith.addi %x, %x : i8 }
        scf.yield
      }
      return
    }""")
    assert passing(HasNestedOp("arith.muli", arith.AddIOp), module) == ["scf.if"]
    with pytest.raises(shapetools.UsageError, match=r"there is no op 'arith\.ad'"):
        passing(HasNestedOp("arith.ad"), module)
    with pytest.raises(shapetools.UsageError, match="HasNestedOp takes op classes or op names"):
        HasNestedOp()


@pytest.mark.parametrize(
    ("indices", "source", "written", "target", "fits", "permutes"),
    [
        ("j, i", "?x3", "i, j", "3x?", True, True),
        ("j, i", "?x2", "i, j", "3x?", False, True),
        ("i, i", "2x3", "i, j", "?x?", False, True),
        ("0, j", "1x?", "i, j", "3x?", True, True),
        ("1, j", "1x?", "i, j", "3x?", False, True),
        ("0, j", "0x?", "i, j", "3x?", False, True),
        ("i + j, j", "?x?", "i, j", "3x?", False, True),
        ("0, i", "?x?", "j, 0", "?x1", True, False),
    ],
)
def test_the_prefilters_on_indexing_maps(indices, source, written, target, fits, permutes):
    module = shapetools.parse(f"""func.func @f(%a: tensor<{source}xi8>, %b: tensor<{target}xi8>) {{
      %r = linalg.generic {{
        indexing_maps = [affine_map<(i, j) -> ({indices})>, affine_map<(i, j) -> ({written})>],
        iterator_types = ["parallel", "parallel"]
      }} ins(%a : tensor<{source}xi8>) outs(%b : tensor<{target}xi8>) {{
      ^bb0(%x: i8, %y: i8):
        linalg.yield %x : i8
      }} -> tensor<{target}xi8>
      return
    }}""")
    assert passing(HasFittingExtents, module) == (["linalg.generic"] if fits else [])
    assert passing(HasPermutationMap, module) == (["linalg.generic"] if permutes else [])
    if fits:  # Then the guard is not asked.
        assert not extents_disagree(module.body.operations[0].regions[0].blocks[0].operations[0])


def test_it_holds_for_folders_and_in_conversions_and_is_explained():
    @fold("arith.addi", "arith.muli", only_if=HasProducer("arith.muli"))
    def first(op, constants):
        return op.lhs

    greedy, converted, why = shapetools.parse(ADD), shapetools.parse(ADD), io.StringIO()
    with shapetools.debug_rewrites(why="first", file=why):
        shapetools.apply_patterns(greedy, first)
    shapetools.apply_partial_conversion(converted, shapetools.ConversionTarget(), first)
    for module in (greedy, converted):
        assert "arith.muli" in str(module) and "arith.addi" not in str(module)
    assert "first on 'arith.muli' declined: its only_if does not hold" in why.getvalue()


def test_ship_does_not_drop_it(tmp_path):
    source = """from mlir.dialects import arith
from shapetools import HasProducer, pattern

@pattern(arith.AddIOp, only_if=HasProducer("arith.muli"))
def swap(op, rewriter):
    return arith.addi(op.rhs, op.lhs)
"""
    rules, example = write(tmp_path / "swap.py", source), write(tmp_path / "add.mlir", ADD)
    result = run(SHAPETOOLS, "ship", rules, "--example", example, "-o", tmp_path / "out")
    assert result.returncode and "the only_if of 'swap' is not translated" in result.stderr


def apply(only_if):
    rule = pattern("arith.addi", only_if=only_if)(lambda op, rewriter: None)
    shapetools.apply_patterns(shapetools.parse(ADD), rule)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: apply(HasProducer("arith.mul")), "there is no op 'arith.mul'"),
        (lambda: apply(HasConstantOperand), r"must be called: HasConstantOperand\(...\)"),
        (lambda: apply(lambda op: True), "expected a prefilter"),
        (lambda: HasEncoding and HasDynamicResult, "combine with &"),
        (lambda: HasProducer(arith.addi), "takes op classes or op names"),
        (lambda: HasConstantOperand(-1), "the position of an operand is an integer from 0"),
        (lambda: HasConstantOperand(value=2**63), "the value of a constant is an integer"),
        (lambda: HasBitWidth(8, 4), "a width is an integer from 8"),
        (lambda: HasType("indx"), "did you mean 'index'"),
    ],
)
def test_a_mistake(mistake, message):
    with pytest.raises(shapetools.UsageError, match=message):
        mistake()
