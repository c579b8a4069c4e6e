"""No reported fault of upstream's reaches `shape-canonicalize` or compiled code."""

from pathlib import Path

import pytest

import shapetools
from shapetools.ir.contexts import new_context
from support.values import calls_in, is_right, run_compiled

REPORTS = sorted(Path(__file__).with_name("reports").glob("*.mlir"))


def test_each_is_valid_after_simplification():
    context = new_context()
    for path in REPORTS:
        module = shapetools.parse(path, context=context)
        shapetools.run_pipeline(module, "shape-canonicalize")
        assert module.operation.verify(), path.name


@pytest.mark.parametrize("level", [0, 2])
@pytest.mark.parametrize(
    "path", [path for path in REPORTS if ".near" not in path.name], ids=lambda path: path.stem
)
def test_it_compiles_to_the_right_value(path, level):
    program = shapetools.compile(path, opt_level=level)
    calls = calls_in(path.read_text())
    assert calls or "wrong-value" not in path.read_text()
    for arguments, expected in calls:
        assert is_right(expected, run_compiled(program, arguments))
