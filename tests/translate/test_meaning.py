"""The C++ means what the Python does: in stock mlir-opt, and compiled into this process."""

import itertools
import sys
from pathlib import Path

import pytest

import shapetools
from shapetools import apply_patterns, parse
from support.helpers import SHAPETOOLS, ops_in, run
from support.shipping import in_stock_opt

INPUTS = Path(__file__).parents[1] / "ship" / "Inputs"
sys.path.append(str(INPUTS))
import computing  # noqa: E402

NUMBERS = [0, 1, -1, 2, 3, -7, 12, 65, 2**31, -(2**40) - 3, 2**63 - 1, -(2**63)]
CASES = computing.RULES.names


def program(case, pairs):
    body = "".join(
        f"""
  %a{at} = arith.constant {a} : i64
  %b{at} = arith.constant {b} : i64
  %r{at} = arith.xori %a{at}, %b{at} {{case = "{case}"}} : i64"""
        for at, (a, b) in enumerate(pairs)
    )
    names, types = ", ".join(f"%r{at}" for at in range(len(pairs))), ", ".join(["i64"] * len(pairs))
    return f"func.func @{case}() -> ({types}) {{{body}\n  return {names} : {types}\n}}\n"


def results_of(module):
    return [shapetools.constant_int(value) for value in ops_in(module, "func.return")[0].operands]


PAIRS = list(itertools.product(NUMBERS, repeat=2))


def expected(case):
    return [getattr(computing, case)(a, b) % computing.PRIME for a, b in PAIRS]


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("computing")
    example = folder / "example.mlir"
    example.write_text("// -----\n".join(program(case, [(5, -3)]) for case in CASES))
    # The patterns are no true rewrites of xori.
    flags = ["--example", example, "--force", "--programs", "10", "-o", folder / "out"]
    done = run(SHAPETOOLS, "ship", INPUTS / "computing.py", *flags)
    assert done.returncode == 0, done.stdout + done.stderr
    return folder / "out"


@pytest.mark.parametrize("case", CASES)
def test_in_stock_mlir_opt(case, shipped):
    assert results_of(parse(in_stock_opt(shipped, program(case, PAIRS), "fold=false"))) == expected(
        case
    )


@pytest.mark.parametrize("case", CASES)
def test_in_the_jit(case, python_calls):
    module = parse(program(case, PAIRS))
    with python_calls("rule") as calls:
        apply_patterns(module, computing.RULES, fold=False, native=True)
    assert results_of(module) == expected(case) and not calls
