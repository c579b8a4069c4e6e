"""The repaired rules of upstream."""

from pathlib import Path

import pytest

import shapetools
from shapetools.patterns import repairs
from support.guard_table import repairs_of
from support.helpers import SHAPETOOLS, names_in, run, succeeds
from support.values import calls_in, evaluate, is_right

FOLDER = Path(__file__).resolve().parents[2] / "patterns" / "repairs"
GUARDS = [one for one in shapetools.list_guards() if one._is_built_in and repairs_of(one)]


@pytest.mark.parametrize("guard", GUARDS, ids=lambda guard: guard.name)
def test_a_repair_needs_no_guard_and_keeps_the_near_misses(guard):
    for text in Path(guard.reproducer).read_text().split("\n// -----\n\n"):
        module, stock = shapetools.parse(text), shapetools.parse(text)
        with shapetools.lift_guards(guard):
            shapetools.apply_patterns(module, repairs_of(guard), canonicalize=True)
        assert module.operation.verify(), text
        for arguments, expected in calls_in(text):
            assert is_right(expected, evaluate(module, arguments)), text
        if text.startswith("// near miss"):
            shapetools.run_pipeline(stock, "canonicalize")
            assert sorted(names_in(module)) == sorted(names_in(stock)), text


@pytest.mark.parametrize("example", sorted(FOLDER.glob("*.mlir")), ids=lambda path: path.stem)
def test_check_finds_nothing(example):
    rules = getattr(repairs, example.stem).RULES
    result = shapetools.check_rewrites(example, rules, programs=150 * len(rules), jobs=1)
    assert not result.findings and all(result.coverage[x].executed for x in rules.names), result


def test_the_merged_constants_are_proved():
    names = [one for one in repairs.arith.RULES.names if "constant" in one]
    result = shapetools.prove_rewrites(
        FOLDER / "arith.mlir", repairs.arith.RULES, only=names, as_is=True, seconds=120
    )
    assert len(names) == 4 and all("all constants" in result.rules[x].claim for x in names), result


def test_their_cpp_does_the_same(tmp_path):
    flags = "--example", FOLDER, "--programs=400", "-o", tmp_path
    said = succeeds(run(SHAPETOOLS, "ship", repairs.__name__, *flags, timeout=900))
    assert "and Python agree on all" in said
