import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from mlir import ir

from semantics.interpreter import call
from semantics.programs import MAX_OPS, MIN_OPS, generate
from shapetools.semantics.ops import SEMANTICS

SEEDS = range(200)
LEAST_SHARE_WITH_RESULTS = 0.6
LEAST_SHARE_FAILING = 0.1


@pytest.fixture(scope="module")
def programs():
    context = ir.Context()
    return [(ir.Module.parse(text, context), calls) for text, calls in map(generate, SEEDS)]


def op_names(op):
    """The ops nested in `op`, without terminators."""
    for region in op.regions:
        for block in region.blocks:
            for nested in list(block.operations)[:-1]:
                yield nested.operation.name
                yield from op_names(nested)


def test_programs_are_valid_and_small(programs):
    for module, _ in programs:
        assert module.operation.verify()
        assert MIN_OPS <= len(list(op_names(module.body.operations[0]))) <= MAX_OPS


def test_programs_use_every_shape_op(programs):
    used = {name for module, _ in programs for name in op_names(module.body.operations[0])}
    assert used >= {name for name in SEMANTICS if name.startswith("shape.")}


def test_a_seed_gives_the_same_program_in_another_process():
    script = f"from semantics.programs import generate; print(list(map(generate, {SEEDS})))"
    environment = os.environ | {
        "PYTHONHASHSEED": "1",
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parent.parent), *sys.path]),
    }
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output.strip() == str(list(map(generate, SEEDS)))


def test_seeds_give_different_programs():
    assert len({generate(seed)[0] for seed in SEEDS}) == len(SEEDS)


def test_most_calls_give_results_and_a_fair_share_fail(programs):
    outcomes = [call(module, args) for module, calls in programs for args in calls]
    counts = Counter(outcome if isinstance(outcome, str) else "results" for outcome in outcomes)
    assert counts["results"] >= LEAST_SHARE_WITH_RESULTS * len(outcomes)
    assert counts["error"] >= LEAST_SHARE_FAILING * len(outcomes)
