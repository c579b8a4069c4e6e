import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
SHAPETOOLS = Path(sys.executable).with_name("shapetools")

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")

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
