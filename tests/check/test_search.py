"""The search reaches each kind of neighbour, and a finding is small and ordinary."""

import re
from random import Random

import pytest
from mlir import ir
from mlir.dialects import arith, math

import shapetools
from shapetools import check_rewrites, pattern
from shapetools.check import tasks
from shapetools.check.api import configuration_of
from shapetools.check.mutation.mutate import Mutation, mutate
from shapetools.check.programs import dialects_in
from shapetools.check.reduction import smaller
from shapetools.check.sandbox import Sandbox
from shapetools.check.worker import Worker
from shapetools.ir.edits import ops_in

pytestmark = pytest.mark.filterwarnings("error::shapetools.check.campaign.InternalErrorWarning")


def function(parameters, body, type):
    return f"func.func @f({parameters}) -> {type} {{\n{body}\nreturn %r : {type} }}"


def one_op(parameters, op, type):
    return function(parameters, f"%r = {op}", type)


TRANSPOSE = one_op(
    "%x: tensor<2x3x4xi8>, %y: tensor<3x2x4xi8>",
    "linalg.transpose ins(%x : tensor<2x3x4xi8>) outs(%y : tensor<3x2x4xi8>)"
    " permutation = [1, 0, 2]",
    "tensor<3x2x4xi8>",
)
SLICE = one_op(
    "%x: tensor<8xi8>",
    "tensor.extract_slice %x[1] [2] [1] : tensor<8xi8> to tensor<2xi8>",
    "tensor<2xi8>",
)
COLLAPSE = one_op(
    "%x: tensor<2x3x4xi8>",
    "tensor.collapse_shape %x [[0, 1], [2]] : tensor<2x3x4xi8> into tensor<6x4xi8>",
    "tensor<6x4xi8>",
)
REDUCTION = one_op(
    "%v: vector<4xf32>", "vector.reduction <add>, %v : vector<4xf32> into f32", "f32"
)
READ = one_op(
    "%m: memref<4xi8>, %i: index, %p: i8",
    "vector.transfer_read %m[%i], %p : memref<4xi8>, vector<2xi8>",
    "vector<2xi8>",
)
APPLY = one_op("%i: index", "affine.apply affine_map<(d) -> (d * 4)>(%i)", "index")
LOOP = one_op(
    "%n: index, %x: i8, %y: i8",
    """affine.for %i = 0 to 4 iter_args(%a = %x) -> i8 {
      %b = arith.xori %a, %y : i8
      affine.yield %b : i8 }""",
    "i8",
)
BRANCH = function("%x: i8, %y: i8", "cf.br ^next(%x : i8)\n^next(%r: i8):", "i8")
NEIGHBOURS = {
    "permutation": (TRANSPOSE, r"tensor<4x2x3xi8>\) permutation = \[2, 0, 1\]"),
    "rank": (TRANSPOSE, r"x[1-4]xi8>\) permutation = \[1, 0, 2, 3\]"),
    "static stride": (SLICE, r"\[1\] \[2\] \[[23]\]"),
    "static size": (SLICE, r"\[1\] \[3\] \[1\] : tensor<8xi8> to tensor<3xi8>"),
    "dynamic size": (SLICE, r"\[%\w+\] \[1\] : tensor<8xi8> to tensor<\?xi8>"),
    "reassociation": (COLLAPSE, r"\[\[0\], \[1, 2\]\] : tensor<2x3x4xi8> into tensor<2x12xi8>"),
    "enum": (REDUCTION, "<maxnumf>"),
    "flags": (REDUCTION, "fastmath<nsz>"),
    "element type": (REDUCTION, "vector<4xbf16> into bf16"),
    "mask": (READ, r"%arg\d, %arg\d : memref<4xi8>, vector<2xi8>"),
    "in_bounds": (READ, r"in_bounds = \[true\]"),
    "affine expression": (APPLY, "d0 (mod|floordiv|ceildiv) 4"),
    "bound": (LOOP, "= 0 to [235] "),
    "yielded value": (LOOP, r"affine.yield %arg\d"),
    "carried values": (LOOP, r"iter_args\(.*, .*\) -> \(i8, i8\)"),
    "branch operands": (BRANCH, r"cf.br \^bb1\(%\w+, %\w+ : i8, i8\)"),
    "dense elements": (
        one_op("", "arith.constant dense<1> : vector<2x2xi8>", "vector<2x2xi8>"),
        r"dense<\[\[",
    ),
}


@pytest.fixture(scope="module")
def sandbox():
    """A verifier may abort on a mutation."""
    configuration = configuration_of(pipeline="cse")
    yield (sandbox := Sandbox(tasks.worker_for(configuration)))
    sandbox.close()
    tasks.release(configuration)


@pytest.mark.parametrize("kind", NEIGHBOURS)
def test_a_mutation_reaches(kind, sandbox):
    example, wanted = NEIGHBOURS[kind]
    (text,) = sandbox.call(60, Worker.programs_in, example)
    assert not re.search(wanted, text)
    mutations = (Mutation(text, str(seed), [], 0, dialects_in(text)) for seed in range(1500))
    texts = (sandbox.call(60, Worker.mutate, one) for one in mutations)
    assert any(re.search(wanted, one) for one in texts if isinstance(one, str))


def test_the_search_stays_on_the_dialects_of_the_example():
    result = check_rewrites(APPLY, pipeline="canonicalize", programs=300)
    folded = {re.match(r"fold<(\w+)", name)[1] for name in result.coverage if "fold<" in name}
    assert "affine" in folded and folded <= {"affine", "arith"}


@pattern(math.ExpOp)
def takes_exp2(op, rewriter):
    return math.exp2(op.operand)


HEAVY = function(
    "%x: tensor<256x256xf32>",
    "\n".join(
        [
            "%t0 = arith.negf %x : tensor<256x256xf32>",
            *(
                f"%t{at + 1} = linalg.matmul ins(%t{at}, %x : tensor<256x256xf32>,"
                " tensor<256x256xf32>) outs(%x : tensor<256x256xf32>) -> tensor<256x256xf32>"
                for at in range(40)
            ),
            "%r = math.exp %t40 : tensor<256x256xf32>",
        ]
    ),
    "tensor<256x256xf32>",
)


def test_heavy_neighbours_do_not_hide_a_fault():
    (finding,) = check_rewrites(HEAVY, takes_exp2, programs=50, max_findings=1).findings
    assert finding.before.count(" = ") == 1 and "256" not in finding.before


@shapetools.register_pass("test-swap-subtractions")
def swaps_subtractions(module):
    for op in ops_in(module, {"arith.subf"}):
        op.operands[0], op.operands[1] = op.rhs, op.lhs


def test_a_pass_that_only_swaps_operands_is_reduced_too():
    chain = [f"%t{at + 1} = arith.negf %t{at} : f32" for at in range(300)]
    chain[150] = "%t151 = arith.subf %t150, %y : f32"
    example = function(
        "%t0: f32, %y: f32", "\n".join([*chain, "%r = arith.divf %t300, %y : f32"]), "f32"
    )
    (finding,) = check_rewrites(example, pipeline="test-swap-subtractions", as_is=True).findings
    assert finding.before.count(" = ") == 1


@pattern(arith.SelectOp)
def selects_with_and(op, rewriter):
    """Wrong for a false value that is true, and also for a true value that is poison."""
    if isinstance(op.result.type, ir.IntegerType) and op.result.type.width == 1:
        return arith.andi(op.condition, op.true_value)
    return None


def test_an_ordinary_input_is_preferred_to_poison():
    example = one_op("%c: i1, %x: i1, %y: i1", "arith.select %c, %x, %y : i1", "i1")
    (finding,) = check_rewrites(example, selects_with_and, programs=200).findings
    assert "poison" not in finding.input


@pytest.mark.parametrize(
    "example",
    [
        "llvm.func @f(%x: i8) -> i8 { %r = llvm.add %x, %x : i8\n%s = llvm.add %x, %x : i8\n"
        "%t = llvm.mul %r, %s : i8\nllvm.return %t : i8 }",
        function(
            "%x: i8",
            "cf.switch %x : i8, [default: ^a, -1: ^b]\n^a:\ncf.br ^b\n^b:\n"
            "%p = arith.muli %x, %x : i8\n%q = arith.muli %x, %x : i8\n%r = arith.addi %p, %q : i8",
            "i8",
        ),
        """func.func @f(%x: i8) { affine.for %i = 0 to 2 {
          %p = arith.muli %x, %x : i8
          %q = arith.muli %x, %x : i8
          "test.use"(%p, %q) : (i8, i8) -> () }
        return }""",
    ],
    ids=["llvm.func", "negative case", "unknown op in a loop"],
)
def test_an_example_of_any_form_is_compared(example):
    assert check_rewrites(example, pipeline="cse", as_is=True).verdict == "passed"


def test_an_op_that_uses_its_own_result_is_mutated_and_reduced():
    text = """func.func @main(%x: i8) -> i8 {
      return %x : i8
    ^unreachable:
      %r = arith.addi %r, %r : i8
      return %r : i8
    }"""
    with tasks.worker_for(configuration_of(pipeline="cse")).in_context():
        assert len({mutate(Mutation(text, ""), Random(seed)) for seed in range(150)}) > 10
        assert None in (smaller(text, [], number) for number in range(100))


def test_a_buffer_of_poison_is_no_finding():
    text = """func.func @main() -> memref<2xf32> {
      %0 = ub.poison : tensor<?xf32>
      %1 = tensor.cast %0 : tensor<?xf32> to tensor<2xf32>
      %r = bufferization.to_buffer %1 : tensor<2xf32> to memref<2xf32>
      return %r : memref<2xf32>
    }"""
    result = check_rewrites(text, pipeline="canonicalize", as_is=True)
    assert not result.findings and result.verdict == "inconclusive"


PACK = """func.func @main(%n: index, %x: tensor<4xf32>, %y: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %tile = arith.{} %n, %n : index
  %r = linalg.pack %x inner_dims_pos = [0] inner_tiles = [%tile] into %y
    : tensor<4xf32> -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}"""


@pattern(arith.AndIOp)
def takes_zero(op, rewriter):
    return arith.constant(op.result.type, 0)


def test_a_tile_of_zero_is_a_finding_only_if_the_program_was_defined():
    result = check_rewrites(PACK.replace("{}", "subi"), pipeline="canonicalize", as_is=True)
    assert not result.findings and result.verdict == "inconclusive"
    assert check_rewrites(PACK.replace("{}", "andi"), [takes_zero], as_is=True).findings
