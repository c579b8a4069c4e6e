"""Compiled code against the reference interpreter, on seeded random shape programs."""

import json

import pytest

import shapetools
from semantics.interpreter import call
from semantics.programs import generate
from support.running import wrong_calls


@pytest.mark.parametrize("seed", [*range(30), 107, 178, 1065, 1080, 2170, 2254])
def test_a_random_program(seed):
    text, calls = generate(seed)
    module = shapetools.parse(text)
    lines = "".join(
        f"// call: {json.dumps(arguments)} -> {json.dumps(call(module, arguments))}\n"
        for arguments in calls
        if "error" not in arguments  # A caller cannot pass one.
    )
    for target, level in (("cpu", 0), ("cpu", 2), ("gpu-emulated", 2)):
        assert wrong_calls(shapetools.compile(text, target, opt_level=level), lines) == [], text
