"""Vector ops that the pipelines lower themselves. tests/upstream/faults has more of them."""

from pathlib import Path

import pytest

from semantics.cases import header_lines
from shapetools import PassError
from support.running import at_both_levels, compiled, function
from support.values import calls_in, is_right, run_compiled

CASES = (Path(__file__).parent / "Inputs/vector_lowerings.mlir").read_text().split("\n// -----\n\n")


@at_both_levels
@pytest.mark.parametrize("text", CASES, ids=lambda text: header_lines(text, "case")[0])
def test_a_case_gives_its_values(text, level):
    assert calls_in(text)
    for arguments, expected in calls_in(text):
        assert is_right(expected, run_compiled(compiled(text, level=level), arguments))


@pytest.mark.parametrize(
    ("type", "body", "message"),
    [
        ("index", "%r = vector.vscale", "scalable vectors"),
        (
            "i32",
            "%r = vector.multi_reduction <add>, %a, %b [0, 1] : vector<3xi32> to i32",
            "not distinct dimensions",
        ),
        (
            "i32",
            "%r = vector.multi_reduction <maxnumf>, %a, %b [0] : vector<3xi32> to i32",
            "no maxnumf of i32",
        ),
        (
            "vector<3xi32>",
            """%c0 = arith.constant 0 : index
            %rows = vector.type_cast %c : memref<3xi32> to memref<vector<3xi32>>
            %r = vector.transfer_read %rows[], %a : memref<vector<3xi32>>, vector<3xi32>""",
            "not laid out in memory",
        ),
    ],
)
def test_what_cannot_be_lowered_is_refused(type, body, message):
    with pytest.raises(PassError, match=message):
        compiled(function(["vector<3xi32>", "i32", "memref<3xi32>"], type, body))
