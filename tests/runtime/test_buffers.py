"""Programs that upstream's bufferization, deallocation or lowering of views would get wrong."""

from pathlib import Path

import pytest

import shapetools
from support.running import at_both_levels
from support.values import calls_in, is_right, run_compiled

PROGRAMS = (Path(__file__).parent / "Inputs/buffers.mlir").read_text().split("\n// -----\n\n")


@at_both_levels
@pytest.mark.parametrize("text", PROGRAMS, ids=lambda text: text[3 : text.index(".")])
def test_it_gives_the_right_value(text, level):
    ((arguments, expected),) = calls_in(text)
    assert is_right(expected, run_compiled(shapetools.compile(text, opt_level=level), arguments))


def test_a_softmax_of_buffers_is_refused():
    text = """func.func @main(%a: memref<2xf32>, %b: memref<2xf32>) {
      linalg.softmax dimension(0) ins(%a : memref<2xf32>) outs(%b : memref<2xf32>)
      return
    }"""
    with pytest.raises(shapetools.PassError, match="only on tensors"):
        shapetools.compile(text)
