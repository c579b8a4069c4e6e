"""Seeded random functions give in C++ what they give in Python. SEEDS=first:last picks others."""

import itertools
import os

import pytest

import shapetools
from shapetools import apply_patterns, parse
from shapetools.passes.loader import load_python
from shapetools.ship.files import Files
from shapetools.ship.stock import PLUGIN
from shapetools.system.cxx import build_library
from shapetools.system.installation import own_installation
from shapetools.translate.ods import Catalog
from shapetools.translate.rules import translate
from support.helpers import ops_in
from support.random_functions import PRELUDE, random_function
from support.shipping import in_stock_opt

SEEDS = range(*map(int, os.environ.get("SEEDS", "0:30").split(":")))
NUMBERS = [0, 1, -1, 6, -45, 2**56, 2**63 - 1, -(2**63), 2**100 + 3]
PRIME = 1_000_000_007
RULES = """
from mlir.dialects import arith
from shapetools import PatternSet, constant_int, pattern

def computing(function, seed):
    def rule(op, rewriter):
        a, b = constant_int(op.lhs), constant_int(op.rhs)
        if a is None or b is None or op.attributes["seed"].value != seed:
            return None
        return arith.constant(op.result.type, function(a, b) % 1_000_000_007)

    rule.__name__ = f"rule{seed}"
    return pattern(arith.XOrIOp)(rule)
"""


@pytest.fixture(scope="module")
def functions(tmp_path_factory):
    path = tmp_path_factory.mktemp("random") / "random_rules.py"
    listed = ", ".join(f"computing(f{seed}, {seed})" for seed in SEEDS)
    parts = [PRELUDE, RULES, *map(random_function, SEEDS), f"RULES = PatternSet([{listed}])\n"]
    path.write_text("\n".join(parts))
    return load_python(str(path))


@pytest.fixture(scope="module")
def plugin(functions, tmp_path_factory):
    folder, installation = tmp_path_factory.mktemp("plugin"), own_installation()
    files = Files("random", translate(list(functions.RULES), Catalog(installation)))
    (folder / "all.cpp").write_text(files.source() + files.plugin())
    build_library(installation, folder / "all.cpp", folder / PLUGIN, ["-O0", "-UNDEBUG"])
    return folder


def cases_of(functions, seed):
    """A program and its results, for the arguments on which Python does not raise."""
    lines, expected = [], []
    for a, b in itertools.product(NUMBERS, repeat=2):
        try:
            result = getattr(functions, f"f{seed}")(a, b) % PRIME
        except (IndexError, ZeroDivisionError):
            continue
        at = len(expected)
        lines += [f"%a{at} = arith.constant {a} : i128", f"%b{at} = arith.constant {b} : i128"]
        lines.append(f"%r{at} = arith.xori %a{at}, %b{at} {{seed = {seed}}} : i128")
        expected.append(result)
    types = ", ".join(["i128"] * len(expected))
    names = ", ".join(f"%r{at}" for at in range(len(expected)))
    lines.append(f"return {names} : {types}" if expected else "return")
    return "\n".join([f"func.func @f() -> ({types}) {{", *lines, "}"]), expected


def results_of(module):
    return [shapetools.constant_int(value) for value in ops_in(module, "func.return")[0].operands]


def test_in_stock_mlir_opt(functions, plugin):
    compared = 0
    for seed in SEEDS:
        program, expected = cases_of(functions, seed)
        found = results_of(parse(in_stock_opt(plugin, program, "fold=false")))
        assert found == expected, random_function(seed)
        compared += len(expected)
    assert compared > len(SEEDS) * len(NUMBERS) ** 2 / 2


def test_in_the_jit(functions, python_calls):
    for seed in SEEDS:
        program, expected = cases_of(functions, seed)
        module = parse(program)
        with python_calls("rule") as calls:
            apply_patterns(module, functions.RULES, fold=False, native=True)
        assert results_of(module) == expected and not calls, random_function(seed)
