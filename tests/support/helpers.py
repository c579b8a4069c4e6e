import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.skips import NO_UPSTREAM_TESTS

ROOT = Path(__file__).resolve().parents[2]
MODELS = ROOT / "tests" / "models"
SHAPETOOLS = Path(sys.executable).with_name("shapetools")

# Upstream's own lit files are not part of the project. The folder is laid out as mlir/test is, and
# its stock-passes.txt lists the files whose RUN lines need none of upstream's test passes.
_upstream_tests = os.environ.get("SHAPETOOLS_UPSTREAM_TESTS")
UPSTREAM_TESTS = Path(_upstream_tests or os.devnull).absolute()
needs_upstream_tests = pytest.mark.skipif(not _upstream_tests, reason=NO_UPSTREAM_TESTS)

ADD = """func.func @f(%a: i32, %b: i32) -> i32 {
  %product = arith.muli %a, %b : i32
  %sum = arith.addi %product, %b : i32
  %result = arith.xori %sum, %a : i32
  return %result : i32
}
"""


def ops_in(root, name=None):
    """The ops below `root` in the order of the text, or those of one name."""
    found = []
    for region in root.operation.regions:
        for block in region.blocks:
            for op in block.operations:
                found += [op, *ops_in(op)]
    return [op for op in found if name in (None, op.operation.name)]


def names_in(module):
    """The names of the ops inside the module's functions."""
    return [op.operation.name for function in module.body for op in ops_in(function)]


def run(*command, stdin="", timeout=120, **options):
    return subprocess.run(
        [os.fspath(part) for part in command],
        input=stdin,
        capture_output=True,
        text=isinstance(stdin, str),
        timeout=timeout,
        **options,
    )


def opt(*arguments, **options):
    return run(SHAPETOOLS, "opt", *arguments, **options)


def succeeds(result):
    """The output of a command that had nothing to complain of."""
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return result.stdout


def write(name, text):
    Path(name).write_text(text)
    return name
