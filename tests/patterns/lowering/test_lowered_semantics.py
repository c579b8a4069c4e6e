"""`shape-lower` leaves nothing of the shape dialect, and keeps the meaning of a program."""

import itertools
import re

import pytest

from semantics.cases import all_cases
from semantics.interpreter import agrees, call
from semantics.lowered import call_lowered, signature_of
from semantics.programs import generate
from shapetools import ConversionError, is_extent_tensor, parse, run_pipeline
from support.helpers import MODELS, UPSTREAM_TESTS, names_in, needs_upstream_tests, ops_in

PIPELINES = [
    "shape-lower",
    "shape-lower{cleanup=false}",
    "shape-canonicalize,shape-lower,canonicalize",
]
DYNAMIC, SHAPE, SIZE = "tensor<?xindex>", "!shape.shape", "!shape.size"


@pytest.fixture(scope="module")
def context():
    context = parse("").context
    context.allow_unregistered_dialects = True
    return context


def lower(text, context, pipeline="shape-lower"):
    module = parse(text, context=context)
    run_pipeline(module, pipeline)
    generic = module.operation.get_asm(print_generic_op_form=True, large_resource_limit=0)
    assert not re.search(r'["!]shape\.|unrealized_conversion_cast', generic), module
    return module


def assert_keeps_meaning(text, calls, context, pipelines=PIPELINES[:2]):
    """Gives the number of calls whose outcome is defined."""
    original = parse(text, context=context)
    expected = [call(original, arguments) for arguments in calls]
    for pipeline in pipelines:
        module = lower(text, context, pipeline)
        for number, (arguments, before) in enumerate(zip(calls, expected, strict=True)):
            if before != "undefined":
                after = call_lowered(module, signature_of(original), arguments, number)
                assert agrees(before, after), (
                    f"{arguments}: {before} became {after}\n{text}\n{module}"
                )
    return len(expected) - expected.count("undefined")


@pytest.mark.parametrize("pipeline", PIPELINES)
@pytest.mark.parametrize("case", all_cases(), ids=lambda case: case.name)
def test_a_case(case, pipeline, context):
    signature = signature_of(parse(case.text, context=context))
    module = lower(case.text, context, pipeline)
    for arguments, expected in case.calls:
        assert agrees(expected, call_lowered(module, signature, arguments)), module


@pytest.mark.parametrize("first_seed", range(0, 600, 100))
def test_random_programs(first_seed, context):
    defined = 0
    for seed in range(first_seed, first_seed + 100):
        defined += assert_keeps_meaning(*generate(seed), context, [PIPELINES[seed % 3]])
    assert defined > 200


OPERANDS = {
    "tensor<0xindex>": [[]],
    "tensor<2xindex>": [[3, 1], [1, 0]],
    DYNAMIC: [[], [0], [3, 1], [2, 1, 4]],
    SHAPE: ["error", [1], [3, 1], [2, 3, 4]],
}


@pytest.mark.parametrize(
    "types",
    [*itertools.product(OPERANDS, repeat=2), *itertools.combinations_with_replacement(OPERANDS, 3)],
    ids=" ".join,
)
@pytest.mark.parametrize(
    "op", ["broadcast", "is_broadcastable", "cstr_broadcastable", "shape_eq", "cstr_eq", "any"]
)
def test_every_mix_of_operands(op, types, context):
    names = [f"%s{position}" for position in range(len(types))]
    result = SHAPE if op in ("broadcast", "any") else "!shape.witness" if "cstr" in op else "i1"
    returned = "" if "cstr" in op else f"%r : {result}"
    parameters = ", ".join(map("{}: {}".format, names, types))
    text = f"""func.func @main({parameters}) -> ({returned[5:]}) {{
      %r = "shape.{op}"({", ".join(names)}) : ({", ".join(types)}) -> {result}
      return {returned}
    }}"""
    calls = [list(arguments) for arguments in itertools.product(*map(OPERANDS.get, types))]
    assert assert_keeps_meaning(text, calls, context, PIPELINES[:1]) or op == "any"


SHAPES = [["error"], [[]], [[2]], [[3, 2]], [[4, 0, 1]]]
PASSED_ALONG = {
    "while": """
      %two = shape.const_shape [2] : !shape.shape
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %r:2 = scf.while (%a = %s, %i = %zero) : (!shape.shape, index) -> (!shape.shape, index) {
        %more = arith.cmpi ule, %i, %one : index
        scf.condition(%more) %a, %i : !shape.shape, index
      } do {
      ^bb0(%a: !shape.shape, %i: index):
        %longer = shape.concat %a, %two : !shape.shape, !shape.shape -> !shape.shape
        %next = arith.addi %i, %one : index
        scf.yield %longer, %next : !shape.shape, index
      }
      return %r#0 : !shape.shape""",
    "branches": """
      %two = shape.const_shape [2] : !shape.shape
      %fits = shape.is_broadcastable %s, %two : !shape.shape, !shape.shape
      %n = shape.rank %s : !shape.shape -> !shape.size
      cf.cond_br %fits, ^join(%s, %n : !shape.shape, !shape.size), ^other
    ^other:
      %flag = arith.constant 7 : i32
      cf.switch %flag : i32, [
        default: ^end(%s : !shape.shape),
        7: ^join(%two, %n : !shape.shape, !shape.size)
      ]
    ^join(%a: !shape.shape, %m: !shape.size):
      %last = shape.from_extents %m : !shape.size
      %b = shape.concat %a, %last : !shape.shape, !shape.shape -> !shape.shape
      cf.br ^end(%b : !shape.shape)
    ^unreachable(%u: !shape.size):
      %v = shape.from_extents %u : !shape.size
      cf.br ^end(%v : !shape.shape)
    ^end(%r: !shape.shape):
      return %r : !shape.shape""",
    "execute_region, select and index_switch": """
      %two = shape.const_shape [2] : !shape.shape
      %same = shape.shape_eq %s, %two : !shape.shape, !shape.shape
      %r = scf.execute_region -> !shape.shape {
        %twice = shape.concat %s, %s : !shape.shape, !shape.shape -> !shape.shape
        %chosen = arith.select %same, %twice, %s : !shape.shape
        cf.br ^end(%chosen : !shape.shape)
      ^end(%a: !shape.shape):
        scf.yield %a : !shape.shape
      }
      %i = arith.index_castui %same : i1 to index
      %t = scf.index_switch %i -> !shape.shape
      case 0 { scf.yield %s : !shape.shape }
      default { scf.yield %r : !shape.shape }
      return %t : !shape.shape""",
    "loop that changes a static rank": """
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %first = shape.const_shape [2, 3] : !shape.shape
      %fits = shape.is_broadcastable %s, %first : !shape.shape, !shape.shape
      %n = arith.index_castui %fits : i1 to index
      %r = scf.for %i = %zero to %n step %one iter_args(%a = %first) -> !shape.shape {
        scf.yield %s : !shape.shape
      }
      return %r : !shape.shape""",
    "indirect call": """
      %f = func.constant @twice : (!shape.shape) -> !shape.shape
      %r = func.call_indirect %f(%s) : (!shape.shape) -> !shape.shape
      return %r : !shape.shape
    }
    func.func @twice(%s: !shape.shape) -> !shape.shape {
      %r = shape.concat %s, %s : !shape.shape, !shape.shape -> !shape.shape
      return %r : !shape.shape""",
    "witness": """
      %two = shape.const_shape [2] : !shape.shape
      %same = shape.shape_eq %s, %two : !shape.shape, !shape.shape
      %yes = shape.const_witness true
      %no = shape.const_witness false
      %w = arith.select %same, %no, %yes : !shape.witness
      %r = func.call @guarded(%w, %s) : (!shape.witness, !shape.shape) -> !shape.shape
      return %r : !shape.shape
    }
    func.func @guarded(%w: !shape.witness, %s: !shape.shape) -> !shape.shape {
      %r = shape.assuming %w -> !shape.shape { shape.assuming_yield %s : !shape.shape }
      return %r : !shape.shape""",
    "nested reduce with a check": """
      %fixed = shape.const_shape [1, 2] : !shape.shape
      %maybe = shape.meet %fixed, %fixed : !shape.shape, !shape.shape -> !shape.shape
      %none = shape.const_shape [] : !shape.shape
      %r = shape.reduce(%s, %none) : !shape.shape -> !shape.shape {
      ^bb0(%i: index, %e: !shape.size, %outer: !shape.shape):
        %pair = shape.from_extents %e, %i : !shape.size, index
        %inner = shape.reduce(%maybe, %outer) : !shape.shape -> !shape.shape {
        ^bb0(%j: index, %f: !shape.size, %so_far: !shape.shape):
          %deep = shape.reduce(%pair, %f) : !shape.shape -> !shape.size {
          ^bb0(%k: index, %g: !shape.size, %sum: !shape.size):
            %next = shape.add %sum, %g : !shape.size, !shape.size -> !shape.size
            shape.yield %next : !shape.size
          }
          %one = shape.from_extents %deep : !shape.size
          %longer = shape.concat %so_far, %one : !shape.shape, !shape.shape -> !shape.shape
          shape.yield %longer : !shape.shape
        }
        shape.yield %inner : !shape.shape
      }
      return %r : !shape.shape""",
    "reduce that swaps its arguments": """
      %fixed = shape.const_shape [3, 2] : !shape.shape
      %maybe = shape.meet %fixed, %s : !shape.shape, !shape.shape -> !shape.shape
      %one = shape.const_size 1
      %r:2 = shape.reduce(%maybe, %one, %one) : !shape.shape -> (!shape.size, !shape.size) {
      ^bb0(%i: index, %e: !shape.size, %a: !shape.size, %b: !shape.size):
        shape.yield %b, %e : !shape.size, !shape.size
      }
      %pair = shape.from_extents %r#0, %r#1 : !shape.size, !shape.size
      return %pair : !shape.shape""",
    "value with its shape, through a call": """
      %x = arith.constant dense<[5, 6]> : tensor<2xi32>
      %pair = shape.with_shape %x, %s : tensor<2xi32>, !shape.shape
      %r = func.call @as_shape(%pair) : (!shape.value_shape) -> !shape.shape
      %own = shape.shape_of %x : tensor<2xi32> -> !shape.shape
      %good = shape.with_shape %x, %own : tensor<2xi32>, !shape.shape
      %t = func.call @by_value(%good) : (!shape.value_shape) -> !shape.shape
      %both = shape.concat %r, %t : !shape.shape, !shape.shape -> !shape.shape
      return %both : !shape.shape
    }
    func.func @as_shape(%pair: !shape.value_shape) -> !shape.shape {
      %r = shape.value_as_shape %pair : !shape.value_shape -> !shape.shape
      return %r : !shape.shape
    }
    func.func @by_value(%pair: !shape.value_shape) -> !shape.shape {
      %x = shape.value_of %pair : tensor<?xi32>
      %r = shape.value_as_shape %x : tensor<?xi32> -> !shape.shape
      return %r : !shape.shape""",
}


@pytest.mark.parametrize("body", PASSED_ALONG.values(), ids=PASSED_ALONG)
def test_shapes_are_passed_along(body, context):
    text = f"func.func @main(%s: !shape.shape) -> !shape.shape {{{body}\n}}"
    assert assert_keeps_meaning(text, SHAPES, context, PIPELINES) == len(SHAPES)


@pytest.mark.parametrize("length", ["2", "?"])
@pytest.mark.parametrize(
    ("element", "extreme"),
    [("i8", -128), ("si16", -1), ("ui8", 255), ("i64", 2**62), ("index", -1)],
)
def test_value_as_shape_of_each_integer_type(element, extreme, length, context):
    text = f"""func.func @main(%x: tensor<{length}x{element}>) -> !shape.shape {{
      %s = shape.value_as_shape %x : tensor<{length}x{element}> -> !shape.shape
      return %s : !shape.shape
    }}"""
    assert assert_keeps_meaning(text, [[[3, 0]], [[1, extreme]]], context) == 2


@pytest.mark.parametrize(("element", "extreme"), [("i128", 2**64 + 3), ("ui64", 2**63)])
def test_an_element_too_large_for_an_index_is_an_error(element, extreme, context):
    text = f"""func.func @main(%x: tensor<1x{element}>) -> !shape.shape {{
      %s = shape.value_as_shape %x : tensor<1x{element}> -> !shape.shape
      return %s : !shape.shape
    }}"""
    module, signature = lower(text, context), signature_of(parse(text, context=context))
    assert call_lowered(module, signature, [[extreme]]) == "error"
    assert call_lowered(module, signature, [[3]]) == [[3]]


@pytest.mark.parametrize(
    "model", sorted(MODELS.glob("*/model.mlir")), ids=lambda path: path.parent.name
)
def test_a_model_gets_no_loop_and_no_tensor_for_a_shape(model, context):
    module = lower(model, context)
    before, after = names_in(parse(model, context=context)), names_in(module)
    for name in ("scf.for", "scf.if", "tensor.generate"):
        assert after.count(name) <= before.count(name), name
    # What is left is for the ops that take a shape as a tensor, such as tensor.reshape.
    for op in ops_in(module, "tensor.from_elements"):
        if is_extent_tensor(op.result.type):
            assert {use.owner.name for use in op.result.uses} - {"tensor.extract"}, op


@needs_upstream_tests
@pytest.mark.parametrize(
    "path",
    sorted(
        [
            *UPSTREAM_TESTS.glob("Conversion/ShapeToStandard/*.mlir"),
            *UPSTREAM_TESTS.glob("Dialect/Shape/[!i]*.mlir"),
        ]
    ),
    ids=lambda path: path.stem,
)
def test_each_chunk_of_upstreams_tests(path, context):
    for chunk in path.read_text().split("// -----"):
        # These stand for ops of which nothing is known.
        opaque = re.findall(
            r'"(use|(?:consume|test)\.\w+|shape\.(?:unknown\w+|print))".*!shape\.', chunk
        )
        if not opaque:
            lower(chunk, context)
            continue
        with pytest.raises(ConversionError, match="there is no pattern for") as failure:
            lower(chunk, context)
        assert any(f"'{name}'" in failure.value.message for name in opaque)
