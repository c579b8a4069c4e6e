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


def test_the_result_of_a_loop_is_used_in_another_block():
    text = """func.func @main(%a: vector<2xi32>, %b: vector<2xi32>, %c: i1) -> vector<2xi32> {
      cf.cond_br %c, ^first, ^second
    ^first:
      cf.br ^a
    ^second:
      cf.br ^b
    ^a:
      return %a : vector<2xi32>
    ^b:
      return %b : vector<2xi32>
    }"""
    assert shapetools.compile(text, opt_level=0)([1, 2], [3, 4], False).tolist() == [3, 4]


@pytest.mark.parametrize("level", [0, 2])
def test_a_large_splat_is_filled_at_run_time(level):
    text = """func.func @main() -> tensor<2048x1024xf32> {
      %r = arith.constant dense<1.5> : tensor<2048x1024xf32>
      return %r : tensor<2048x1024xf32>
    }"""
    assert len(shapetools.emit(text, "llvm", opt_level=level)) < 100_000
    assert (shapetools.compile(text, opt_level=level)() == 1.5).all()


def test_a_tensor_that_no_memory_can_hold_is_refused():
    text = """func.func @main() -> tensor<4x5x?xf32> {
      %n = arith.constant 4611686018427387904 : index
      %r = bufferization.alloc_tensor(%n) : tensor<4x5x?xf32>
      return %r : tensor<4x5x?xf32>
    }"""
    with pytest.raises(shapetools.PassError, match="no memory can hold"):
        shapetools.compile(text)
