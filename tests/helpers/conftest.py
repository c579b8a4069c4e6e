from pathlib import Path

import pytest
from mlir import ir

from shapetools import parse
from support.helpers import ops_in


@pytest.fixture
def module():
    """Inputs/ops.mlir, with its context current."""
    module = parse(Path(__file__).with_name("Inputs") / "ops.mlir")
    with module.context, ir.Location.unknown():
        yield module


@pytest.fixture
def find(module):
    """Gives an op of a function, by its name and its position among those of that name."""

    def op_in(function, name, position=0):
        (holder,) = (one for one in module.body if one.sym_name.value == function)
        return ops_in(holder, name)[position]

    return op_in
