"""Shape rules, simplifications and `compile`, against jaxlib's reference interpreter."""

import functools
import re

import numpy as np
import pytest

import shapetools
from semantics.stablehlo_programs import LEGALIZED, OTHERS, Program, interpret
from shapetools.dialects.shape_rules import shape_rules
from shapetools.ir.jaxlib import find_jaxlib
from support.helpers import ops_in

SEEDS = range(80)


@functools.cache
def program(seed):
    return Program(seed, LEGALIZED + OTHERS * 2 if seed % 2 else LEGALIZED, length=3)


def _wrapping(bits):
    return lambda number: (number + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


FUNCTIONS = {
    "i8": _wrapping(8),
    "i32": _wrapping(32),
    "divsi": lambda lhs, rhs: int(lhs / rhs),
    "remsi": lambda lhs, rhs: lhs - int(lhs / rhs) * rhs,
}


def evaluated(extents, arguments):
    """As they are printed, which is Python. A symbol of any other value would not parse."""

    def extent(found):
        return str(arguments[int(found[1])].shape[int(found[2])])

    return eval(re.sub(r"%arg(\d)\.(\d)", extent, str(extents)).replace("^", "**"), FUNCTIONS)


def assert_same(results, expected):
    for result, wanted in zip(results, expected, strict=True):
        np.testing.assert_array_equal(result, wanted, strict=True)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_shape_and_integer_is_known_and_right(seed):
    made = program(seed)
    module = shapetools.parse(made.text())
    last = ops_in(module)[-1]
    shapes = shapetools.shapes_at(last)
    for value, expected in zip(last.operands, made.expected, strict=True):
        assert evaluated(shapes.shape_of(value), made.arguments) == list(expected.shape)
        if expected.dtype == np.int32:
            assert evaluated(shapes.elements_of(value), made.arguments) == list(expected.flat)

    shapetools.run_pipeline(module, "shape-canonicalize")
    assert_same(interpret(str(module), made.arguments), made.expected)


@pytest.mark.parametrize("seed", SEEDS[:24])
def test_compiled_code_gives_the_same_or_is_refused_by_name(seed):
    made = program(seed)
    try:
        compiled = shapetools.compile(made.text(), opt_level=seed // 2 % 2 * 2)
    except shapetools.PassError as error:
        assert seed % 2 and "jaxlib cannot legalize 'stablehlo." in error.message
    else:
        assert_same(compiled(*made.arguments), made.expected)


def test_the_programs_have_every_recipe_and_empty_tensors():
    used = {name for seed in SEEDS for name in program(seed).used}
    assert used == {recipe.__name__ for recipe in LEGALIZED + OTHERS}
    assert sum(any(not one.size for one in program(seed).expected) for seed in SEEDS) > 10


def test_every_op_of_jaxlib_is_described_and_has_a_rule_if_it_can_have_one():
    assert find_jaxlib()
    from jaxlib.mlir.dialects import chlo, stablehlo

    names = {getattr(one, "OPERATION_NAME", "") for one in vars(stablehlo).values()} - {""}
    names |= {
        one.OPERATION_NAME for name, one in vars(chlo).items() if name.startswith("Broadcast")
    }
    module = shapetools.parse('%0 = "stablehlo.create_token"() : () -> !stablehlo.token')
    assert all(map(module.context.is_registered_operation, names))
    # These give no tensor, a static one, or one whose shape comes from outside the program.
    assert " ".join(sorted(name.partition(".")[2] for name in names - set(shape_rules))) == (
        "after_all async_start constant create_token infeed outfeed partition_id recv replica_id"
        " return send tuple"
    )
