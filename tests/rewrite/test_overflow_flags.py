"""Upstream's rules that merge two constants, on every pair of `i3` constants and every input."""

import itertools

import pytest

import shapetools
from semantics.interpreter import agrees, call
from shapetools.ir.contexts import new_context
from shapetools.rewrite.pass_cache import pass_cache
from shapetools.system.scopes import assigned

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
    pairs = list(itertools.product(I3, I3))
    ours, unguarded = ([program(inner, outer, flags, *pair) for pair in pairs] for _ in range(2))
    values = [[call(module, [x]) for x in I3] for module in ours]
    canonicalize_each(ours)
    with shapetools.lift_guards("merged_constant_wraps"):
        canonicalize_each(unguarded)
    for pair, before, guarded, stock in zip(pairs, values, ours, unguarded, strict=True):
        assert is_right(guarded, before), pair
        assert str(guarded) == str(stock) or not is_right(stock, before), pair


def canonicalize_each(modules):
    """As a pass does, it collects upstream's patterns only once."""
    with assigned(pass_cache, {}):
        for module in modules:
            shapetools.apply_patterns(module, (), canonicalize=True)


def is_right(module, values):
    return all(agrees(value, call(module, [x])) for x, value in zip(I3, values, strict=True))


@pytest.mark.parametrize(("flags", "a", "b"), [("nsw", -1, -1), ("nuw", 2, 2), ("none", -4, 3)])
@pytest.mark.parametrize(("inner", "outer"), FORMS)
def test_constants_are_still_merged_where_that_is_right(inner, outer, flags, a, b):
    module = program(inner, outer, flags, a, b)
    shapetools.apply_patterns(module, (), canonicalize=True)
    assert sum(str(module).count(f"arith.{op}") for op in ("addi", "subi", "muli")) <= 1
