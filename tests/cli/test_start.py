"""What a start of `shapetools opt` pays for."""

import sys

from support.helpers import run


def test_a_plain_start_imports_neither_plug_ins_nor_the_runtime():
    imports = run(sys.executable, "-Ximporttime", "-m", "shapetools", "opt", "-").stderr
    assert "shapetools.passes.opt" in imports
    assert "shapetools.patterns" not in imports and "shapetools.runtime" not in imports
