"""Each fault of a stock pass is there, and does not reach compiled code."""

from pathlib import Path

import pytest

import shapetools
from semantics.cases import header_lines
from support.faults import after_stock
from support.values import calls_in, evaluate, is_right, run_compiled

FAULTS = sorted(Path(__file__).with_name("faults").glob("*.mlir"))
each_fault = pytest.mark.parametrize("path", FAULTS, ids=lambda path: path.stem)


@each_fault
def test_the_stock_pass_goes_wrong(path):
    text = path.read_text()
    ((passes,), (kind,)) = header_lines(text, "pass"), header_lines(text, "kind")
    shapetools.run_pipeline(shapetools.parse("func.func @main() { return }"), passes)
    theirs, calls = after_stock(shapetools.parse(text), passes), calls_in(text)

    def is_intact(text):
        module = shapetools.parse(text)
        return all(is_right(expected, evaluate(module, given)) for given, expected in calls)

    assert is_intact(text)
    assert (theirs is not None) == kind.startswith("wrong-value")
    assert theirs is None or not is_intact(theirs)


@each_fault
def test_it_compiles_to_the_right_value_or_is_refused(path):
    text = path.read_text()
    for level in (0, 2):
        if refusal := header_lines(text, "refused"):
            with pytest.raises(shapetools.ShapetoolsError, match=refusal[0]):
                shapetools.compile(text, opt_level=level)
            continue
        program = shapetools.compile(text, opt_level=level)
        for arguments, expected in calls_in(text):
            assert is_right(expected, run_compiled(program, arguments))
