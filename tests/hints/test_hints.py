"""Runs mypy on a user's files, with the settings that docs/patterns.md gives."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from support.helpers import ROOT, run

INPUTS = Path(__file__).with_name("Inputs")
REVEALS = """from mlir import ir
from mlir.dialects import tensor
from shapetools import producer
def f(value: ir.Value) -> None:
    reveal_type(producer(value, tensor.ReshapeOp))
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The lines that mypy prints. One run serves all tests, since a run takes seconds."""
    project = tmp_path_factory.mktemp("project")
    page = (ROOT / "docs" / "patterns.md").read_text()
    for name, text in re.findall(r"^```(?:toml|pyi)\n# (\S+)\n(.*?)^```$", page, re.M | re.S):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(text)
    shutil.copytree(INPUTS, project, dirs_exist_ok=True)
    (project / "reveals.py").write_text(REVEALS)
    files = ["correct.py", "slips.py", "reveals.py"]
    result = run(sys.executable, "-m", "mypy", "--no-error-summary", *files, cwd=project)
    assert result.stderr == ""
    return result.stdout.splitlines()


def test_a_correct_file_passes_and_has_the_promised_types(report):
    assert [line for line in report if not line.startswith(("slips.py", "reveals.py"))] == []


def test_a_producer_has_the_class_that_was_asked_for(report):
    (line,) = (line for line in report if line.startswith("reveals.py"))
    assert re.search(r'Revealed type is "mlir\.dialects\.\w+\.ReshapeOp \| None"$', line)


def test_each_slip_is_reported(report):
    lines = (INPUTS / "slips.py").read_text().splitlines()
    expected = {
        (number, line.partition("# error: ")[2])
        for number, line in enumerate(lines, start=1)
        if "# error: " in line
    }
    errors = re.findall(r"^slips\.py:(\d+): error: .*\[([\w-]+)\]$", "\n".join(report), re.M)
    assert {(int(number), code) for number, code in errors} == expected, "\n".join(report)
