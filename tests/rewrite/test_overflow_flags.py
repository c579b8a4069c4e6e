"""Upstream's rules that merge two constants, on every pair of `i3` constants and every input."""

import itertools

import pytest

import shapetools
from semantics.interpreter import agrees, call
from shapetools.ir.contexts import new_context

CONTEXT = new_context()
I3 = range(-4, 4)
INNER = ["addi %x, %a", "subi %x, %a", "subi %a, %x"]
OUTER = ["addi %inner, %b", "subi %inner, %b", "subi %b, %inner"]
FORMS = [*itertools.product(INNER, OUTER), ("muli %x, %a", "muli %inner, %b")]


def program(inner, outer, flags, a, b):
    return shapetools.parse(
        f"""
        func.func @main(%x: i3) -> i3 {{
          %a = arith.constant {a} : i3
          %b = arith.constant {b} : i3
          %inner = arith.{inner} overflow<{flags}> : i3
          %outer = arith.{outer} overflow<{flags}> : i3
          return %outer : i3
        }}""",
        context=CONTEXT,
    )


@pytest.mark.parametrize("flags", ["nsw", "nuw", "nsw, nuw"])
@pytest.mark.parametrize(("inner", "outer"), FORMS)
def test_constants_stay_apart_just_where_a_value_would_turn_into_poison(inner, outer, flags):
    for a, b in itertools.product(I3, I3):
        ours, unguarded = (program(inner, outer, flags, a, b) for _ in range(2))
        before = [call(ours, [x]) for x in I3]
        shapetools.apply_patterns(ours, (), canonicalize=True)
        assert is_right(ours, before), f"{a=} {b=}"
        with shapetools.lift_guards("merged_constant_wraps"):
            shapetools.apply_patterns(unguarded, (), canonicalize=True)
        assert str(ours) == str(unguarded) or not is_right(unguarded, before), f"{a=} {b=}"


def is_right(module, values):
    return all(agrees(value, call(module, [x])) for x, value in zip(I3, values, strict=True))


@pytest.mark.parametrize(("flags", "a", "b"), [("nsw", -1, -1), ("nuw", 2, 2), ("none", -4, 3)])
@pytest.mark.parametrize(("inner", "outer"), FORMS)
def test_constants_are_still_merged_where_that_is_right(inner, outer, flags, a, b):
    module = program(inner, outer, flags, a, b)
    shapetools.apply_patterns(module, (), canonicalize=True)
    assert sum(str(module).count(f"arith.{op}") for op in ("addi", "subi", "muli")) <= 1
