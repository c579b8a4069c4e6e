"""examples/plugin, as pip installs it."""

import json
import os
import shutil
import sys

import pytest

from support.helpers import ROOT, SHAPETOOLS, opt, run

PACKAGE = ROOT / "examples" / "plugin"
EXAMPLE = PACKAGE / "example.mlir"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The options under which a command finds it."""
    folder = tmp_path_factory.mktemp("plugin")
    source = shutil.copytree(PACKAGE, folder / "source")
    options = ["--no-index", "--no-build-isolation", "--no-deps", "--disable-pip-version-check"]
    pip = run(sys.executable, "-m", "pip", "install", *options, "--target", folder / "site", source)
    assert pip.returncode == 0, pip.stderr
    shutil.rmtree(source)
    return {"cwd": folder, "env": {**os.environ, "PYTHONPATH": str(folder / "site")}}


def test_its_dialect_needs_no_flag(installed):
    assert "unregistered dialect" in opt(EXAMPLE, "--cse").stderr
    # Of 13 ops, one is unused and one is another with its operands swapped.
    assert opt(EXAMPLE, "--cse", **installed).stdout.count('"dsp.') == 11


def test_its_passes_are_flags(installed):
    simplified = opt(EXAMPLE, "--dsp-simplify", **installed)
    assert (simplified.stderr, simplified.stdout.count('"dsp.')) == ("", 7)
    lowered = opt(EXAMPLE, "--dsp-lower", **installed).stdout
    assert "dsp." not in lowered and lowered.count("arith.minsi") == 1


def test_check_tries_its_patterns(installed):
    flags = ["--dsp-simplify", "--lower-with=dsp-lower", "--programs=60", "--jobs=1", "--json"]
    result = run(SHAPETOOLS, "check", EXAMPLE, *flags, **installed)
    assert result.returncode == 0, result.stdout + result.stderr
    coverage = json.loads(result.stdout)["coverage"]
    for name in ("abs_of_abs", "clamp_to_one_value", "decimate_once", "max_of_known_values"):
        assert coverage[name]["executed"] > 1


def test_check_finds_a_wrong_pattern_on_its_dialect(installed):
    (installed["cwd"] / "careless.py").write_text("""
from mlir import ir
from mlir.dialects import arith
from shapetools import pattern

@pattern("dsp.abs")
def only_for_i32(op, rewriter):
    (value,) = op.operands
    zero = arith.constant(ir.IntegerType.get_signless(32), 0)
    return arith.maxsi(value, arith.subi(zero, value))
""")
    flags = ["--load=careless.py", "--programs=300", "--max-findings=1", "--jobs=1", "--json"]
    result = run(SHAPETOOLS, "check", EXAMPLE, *flags, **installed)
    (finding,) = json.loads(result.stdout)["findings"]
    assert (finding["kind"], finding["pattern"]) == ("invalid-ir", "only_for_i32")
