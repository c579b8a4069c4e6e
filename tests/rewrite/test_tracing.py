"""A trace of large IR looks only where there was notice, and says the same as one of small IR."""

import io
import re

import pytest

from shapetools import debug_rewrites, parse, run_pipeline

BODY = """
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %true = arith.constant true
  %shape = shape.shape_of %t : tensor<?x3xf32> -> tensor<2xindex>
  %witness = shape.cstr_broadcastable %shape, %shape : tensor<2xindex>, tensor<2xindex>
  %pair:2 = shape.assuming %witness -> (index, index) {
    %count = shape.num_elements %shape : tensor<2xindex> -> index
    %sum = arith.addi %n, %c2 : index
    %again = arith.addi %sum, %c2 : index
    shape.assuming_yield %count, %again : index, index
  }
  %loop:2 = scf.for %i = %c0 to %pair#1 step %c2 iter_args(%a = %n, %b = %pair#0)
      -> (index, index) {
    %next = arith.muli %a, %i : index
    scf.yield %next, %b : index, index
  }
  cf.cond_br %true, ^one, ^two
^one:
  return %loop#0, %loop#1 : index, index
^two:
  cf.br ^one
"""


def trace_of(pipeline, padding):
    calls = "func.call @g() : () -> () " * padding
    module = parse(f"""func.func private @g()
      func.func @f(%t: tensor<?x3xf32>, %n: index) -> (index, index) {{ {calls} {BODY} }}""")
    file = io.StringIO()
    with debug_rewrites(trace=True, file=file):
        run_pipeline(module, pipeline)
    return file.getvalue()


def without_numbers(trace):
    """New values are named apart from the old in either way, but not alike."""
    return re.sub(r"%(\d|arg|c\d|dim|extracted)\w*", "%_", trace)


@pytest.mark.parametrize(
    "pipeline", ["shape-canonicalize", "canonicalize", "func.func(canonicalize)", "shape-lower"]
)
def test_large_ir_gives_the_trace_of_small_ir(pipeline):
    small, large = trace_of(pipeline, 0), trace_of(pipeline, 300)
    assert "[3] " in small and "UNKNOWN" not in large
    assert without_numbers(large) == without_numbers(small)


def test_values_keep_their_names_in_large_ir():
    trace = trace_of("canonicalize", 300)
    assert re.search(r"^\+ %\w+ = arith.addi %arg1, %c4 : index\n- %6 = arith.addi", trace, re.M)
