"""With and without the analysis, a program gives the same values and fails on the same inputs."""

import math
import re

import numpy as np
import pytest

import shapetools
from semantics import extent_programs, tensor_programs
from semantics.interpreter import call


def breaks_an_assumption(text, arguments):
    """Those of a callee are on its own arguments, which may be products of the entry's."""
    callees, _, main = text.partition("@main")
    for factors, limit in re.findall(r'it is assumed that (.*) <= (.*)"', main):
        pairs = re.findall(r"%arg(\d)\.(\d)", factors)
        product = math.prod(max(arguments[int(at)]["shape"][int(axis)], 1) for at, axis in pairs)
        power, less = re.fullmatch(r"(?:2\^(\d+))?(?: - (1))?\d*", limit).groups()
        if product > (2 ** int(power) - int(less or 0) if power else int(limit)):
            return True
    sizes = [*arguments[0]["shape"], *arguments[1]["shape"], abs(arguments[2])]
    return "it is assumed" in callees and max(sizes) > 300


def check_extent_program(seed):
    text, calls = extent_programs.generate(seed)
    module = shapetools.parse(text)
    expected = [call(module, arguments) for arguments in calls]
    shapetools.run_pipeline(module, f"shape-canonicalize{{warn=false top-down={seed % 3 > 0:d}}}")
    for arguments, before in zip(calls, expected, strict=True):
        after = "undefined" if before == "undefined" else call(module, arguments)
        is_refused = after == "error" and breaks_an_assumption(str(module), arguments)
        assert after == before or is_refused, f"seed {seed}, {arguments}: {text}\n{module}"
    return expected


def outcome(program, arguments):
    try:
        results = program(*arguments)
    except shapetools.ConstraintError:
        return None
    return results if isinstance(results, tuple) else (results,)


def check_tensor_program(seed, target="cpu"):
    text, calls = tensor_programs.generate(seed)
    plain, fast = shapetools.compile(text, opt_level=0), shapetools.compile(text, target)
    expected = [outcome(plain, arguments) for arguments in calls]
    for arguments, before in zip(calls, expected, strict=True):
        after, where = outcome(fast, arguments), f"seed {seed}, {[one.shape for one in arguments]}"
        assert (before is None) == (after is None), where
        for old, new in zip(before or (), after or (), strict=True):
            tolerance = 1e-4 * (1 + np.abs(old).max(initial=0))
            np.testing.assert_allclose(new, old, 1e-3, tolerance, err_msg=where, strict=True)
    return expected


@pytest.mark.parametrize("first_seed", range(0, 200, 50))
def test_programs_on_extents(first_seed):
    outcomes = [
        one for seed in range(first_seed, first_seed + 50) for one in check_extent_program(seed)
    ]
    assert outcomes.count("error") > 50
    assert sum(isinstance(one, list) for one in outcomes) > 150


@pytest.mark.parametrize(("target", "seeds"), [("cpu", range(24)), ("gpu-emulated", range(24, 30))])
def test_compiled_programs_on_tensors(target, seeds):
    outcomes = [one for seed in seeds for one in check_tensor_program(seed, target)]
    assert 0 < outcomes.count(None) < len(outcomes) / 2
