"""Compiled shape ops against NumPy's own broadcasting."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shapetools import ConstraintError
from support.running import at_both_levels, compiled, function

shapes = st.lists(st.sampled_from([0, 1, 1, 1, 2, 2, 3]), max_size=4)
seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
each_form = pytest.mark.parametrize("type", ["!shape.shape", "tensor<?xindex>"])


def numpy_broadcast(*operands):
    try:
        return list(np.broadcast_shapes(*operands))
    except ValueError:
        return None


def outcome(type, result, body, level, *arguments):
    program = compiled(function([type] * 3, result, body.replace("!t", type)), level=level)
    try:
        return program(*arguments).tolist()
    except ConstraintError:
        return None


@each_form
@at_both_levels
@seeded
@given(shapes, shapes, shapes)
def test_three_shapes(type, level, a, b, c):
    expected = numpy_broadcast(a, b, c)
    operands = "%a, %b, %c : !t, !t, !t"
    bodies = [
        ("!shape.shape", f"%r = shape.broadcast {operands} -> !shape.shape", expected),
        ("i1", f"%r = shape.is_broadcastable {operands}", expected is not None),
        ("i1", f"%r = shape.shape_eq {operands}", a == b == c),
        (
            "!shape.size",
            f"""%w = shape.cstr_broadcastable {operands}
            %r = shape.assuming %w -> !shape.size {{
              %s = shape.broadcast {operands} -> !shape.shape
              %n = shape.num_elements %s : !shape.shape -> !shape.size
              shape.assuming_yield %n : !shape.size
            }}""",
            None if expected is None else math.prod(expected),
        ),
    ]
    for result, body, wanted in bodies:
        assert outcome(type, result, body, level, a, b, c) == wanted


@at_both_levels
@seeded
@given(shapes, shapes, shapes)
def test_the_shapes_of_arrays(level, a, b, c):
    body = "".join(f"%s{x} = shape.shape_of %{x} : !t -> !shape.shape\n" for x in "abc")
    body += """%ab = shape.broadcast %sa, %sb : !shape.shape, !shape.shape -> !shape.shape
        %r = shape.concat %ab, %sc : !shape.shape, !shape.shape -> !shape.shape"""
    arrays, both = [np.zeros(shape, np.int8) for shape in (a, b, c)], numpy_broadcast(a, b)
    expected = None if both is None else both + c
    assert outcome("tensor<*xi8>", "!shape.shape", body, level, *arrays) == expected
