"""`shape-canonicalize` keeps the meaning of a program, as the reference interpreter reads it."""

import itertools
import re
from collections import Counter
from pathlib import Path

import pytest
from mlir import ir

from semantics.cases import all_cases
from semantics.interpreter import agrees, call
from semantics.programs import generate
from shapetools import debug_rewrites, parse, run_pipeline
from shapetools.patterns import CANONICALIZATIONS
from support.helpers import MODELS, ROOT, UPSTREAM_TESTS, names_in, needs_upstream_tests, ops_in

DIRECTIONS = ["shape-canonicalize", "shape-canonicalize{top-down=false}"]


@pytest.fixture(scope="module")
def context():
    context = parse("").context
    context.allow_unregistered_dialects = True
    return context


@pytest.mark.parametrize("pipeline", DIRECTIONS)
@pytest.mark.parametrize("case", all_cases(), ids=lambda case: case.name)
def test_a_case(case, pipeline, context):
    module = parse(case.text, context=context)
    run_pipeline(module, pipeline)
    for arguments, expected in case.calls:
        assert agrees(expected, call(module, arguments)), module
    assert not set(case.gone) & set(names_in(module))


@pytest.mark.parametrize("first_seed", range(0, 600, 100))
def test_random_programs(first_seed, context):
    for seed in range(first_seed, first_seed + 100):
        text, calls = generate(seed)
        module = parse(text, context=context)
        expected = [call(module, arguments) for arguments in calls]
        run_pipeline(module, DIRECTIONS[seed % 2])
        for arguments, before in zip(calls, expected, strict=True):
            assert agrees(before, call(module, arguments)), f"seed {seed}: {text}\n{module}"


@pytest.mark.parametrize(
    ("element", "length", "result"),
    list(
        itertools.product(
            ["index", "i8", "i16", "i32", "i64"],
            ["2", "?"],
            ["tensor<2xindex>", "tensor<?xindex>", 'tensor<?xindex, "host">', "!shape.shape"],
        )
    ),
)
def test_shape_of_reshape_for_every_pairing(element, length, result, context):
    dims = f"tensor<{length}x{element}>"
    module = parse(
        f"""func.func @main(%x: tensor<?xf32>, %dims: {dims}) -> {result} {{
          %y = tensor.reshape %x(%dims) : (tensor<?xf32>, {dims}) -> tensor<*xf32>
          %s = shape.shape_of %y : tensor<*xf32> -> {result}
          return %s : {result}
        }}""",
        context=context,
    )
    run_pipeline(module, "shape-canonicalize")
    casts = {"arith.index_cast", "tensor.cast", "shape.from_extent_tensor"}
    assert set(names_in(module)) <= {*casts, "func.return"}
    assert call(module, [{"shape": [6]}, [3, 2]]) == [[3, 2]]


def test_each_rule_fires_in_the_lit_file_of_its_topic(context):
    applied = {}
    for rule in CANONICALIZATIONS:
        source = Path(rule.origin.rpartition(":")[0])
        topic = Path("pdl" if source.suffix == ".pdll" else "patterns", f"{source.stem}.mlir")
        if topic not in applied:
            with debug_rewrites() as applied[topic]:
                module = parse(ROOT / "tests" / topic, context=context)
                run_pipeline(module, "shape-canonicalize")
        assert applied[topic][rule.name].applied, rule


@pytest.mark.parametrize(
    "model", sorted(MODELS.glob("*/model.mlir")), ids=lambda path: path.parent.name
)
def test_a_model_reaches_a_fixed_point_no_larger_than_stocks(model):
    ours, stock = parse(model), parse(model)
    run_pipeline(ours, "shape-canonicalize")
    again = parse(str(ours))
    run_pipeline(again, "shape-canonicalize")
    assert str(again) == str(ours)

    run_pipeline(stock, "canonicalize")
    assert len(re.findall(r"\bshape\.", str(ours))) <= len(re.findall(r"\bshape\.", str(stock)))


def work_in(module):
    """Ops other than constants, and the operands that they take."""
    ops = [op for op in ops_in(module) if "const" not in op.operation.name]
    return len(ops), sum(len(set(op.operands)) for op in ops)


@needs_upstream_tests
def test_upstreams_file_ends_no_less_simplified_than_with_stock(context):
    text = (UPSTREAM_TESTS / "Dialect" / "Shape" / "canonicalize.mlir").read_text()
    kept = Counter()
    for chunk in text.split("// -----"):
        ours, stock = parse(chunk, context=context), parse(chunk, context=context)
        run_pipeline(ours, "shape-canonicalize")
        run_pipeline(stock, "canonicalize")
        for mine, theirs in zip(ours.body, stock.body, strict=True):
            if work_in(mine) > work_in(theirs):
                # Stock forgets that a !shape.shape argument may be an error.
                (op,) = [
                    op for op in ops_in(mine) if re.match(r"shape\.(?!const)", op.operation.name)
                ]
                assert any(
                    isinstance(operand, ir.BlockArgument) and str(operand.type) == "!shape.shape"
                    for operand in op.operands
                ), mine
                kept[op.operation.name] += 1
    assert kept == {"shape.any": 1, "shape.cstr_broadcastable": 2, "shape.is_broadcastable": 1}
