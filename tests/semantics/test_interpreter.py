import pytest
from mlir import ir

from semantics.cases import all_cases
from semantics.interpreter import agrees, call


def parse(text):
    return ir.Module.parse(text, ir.Context())


@pytest.mark.parametrize("case", all_cases(), ids=lambda case: case.name)
def test_interpreter_gives_the_outcomes_in_the_case_header(case):
    module = parse(case.text)
    assert case.calls
    for args, expected in case.calls:
        actual = call(module, args)
        assert actual == expected if isinstance(expected, str) else agrees(expected, actual)


def test_only_missed_cases_name_ops_that_must_go():
    assert [case for case in all_cases() if case.gone] == all_cases("missed_") != []


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ([[2], [2], 1], [1]),
        ([[2], [3], 1], "error"),
        (["error", "error", 1], [1]),
        (["error", [], 1], "error"),
        ([[2], [2], "error"], "error"),
        ([[2], [2], -1], "undefined"),
        ([[-2], [-2], 1], "undefined"),
    ],
)
def test_a_constraint_is_checked_though_its_witness_is_unused(args, expected):
    module = parse("""
        func.func @main(%a: !shape.shape, %b: !shape.shape, %n: !shape.size) -> !shape.size {
          %w = shape.cstr_eq %a, %b : !shape.shape, !shape.shape
          return %n : !shape.size
        }""")
    assert call(module, args) == expected


@pytest.mark.parametrize(
    "constant", ["ub.poison : !shape.size", "shape.const_size -1"], ids=["poison", "negative"]
)
def test_an_undefined_constant_is_harmless_until_used(constant):
    module = parse(f"""
        func.func @main(%use: i1, %n: !shape.size) -> !shape.size {{
          %bad = {constant}
          %r = arith.select %use, %bad, %n : !shape.size
          return %r : !shape.size
        }}""")
    assert call(module, [False, 3]) == [3]
    assert call(module, [True, 3]) == "undefined"


@pytest.mark.parametrize(
    ("op", "args", "expected"),
    [
        ("addi", [2**63 - 1, 1], [-(2**63)]),
        ("divsi", [-7, 2], [-3]),
        ("floordivsi", [-7, 2], [-4]),
        ("ceildivsi", [7, 2], [4]),
        ("remsi", [-7, 2], [-1]),
        ("divui", [-2, 2], [2**63 - 1]),
        ("maxui", [-1, 1], [-1]),
        ("divsi", [-(2**63), -1], "undefined"),
        ("remui", [1, 0], "undefined"),
    ],
)
def test_integer_arithmetic(op, args, expected):
    module = parse(f"""
        func.func @main(%a: index, %b: index) -> index {{
          %r = arith.{op} %a, %b : index
          return %r : index
        }}""")
    assert call(module, args) == expected


def test_an_unknown_op_raises():
    module = parse("""
        func.func @main(%x: f32) -> f32 {
          %r = nvvm.rcp.approx.ftz.f %x : f32
          return %r : f32
        }""")
    with pytest.raises(NotImplementedError, match=r"nvvm\.rcp"):
        call(module, [0.0])


@pytest.mark.parametrize(
    ("expected", "actual", "verdict"),
    [
        ("undefined", "error", True),
        ("undefined", [1], True),
        ("error", "undefined", False),
        ([1], "undefined", False),
        ([1], [1, 1], False),
        ([[2, 3]], [[3, 2]], False),
        ([{"shape": [1, 2]}], [[[5.0, 6.0]]], True),
        ([{"shape": [0, 2]}], [{"shape": [0, 3]}], False),
        ([[5.0]], [{"shape": [1]}], False),
        ([float("nan")], [float("nan")], True),
    ],
)
def test_agrees(expected, actual, verdict):
    assert agrees(expected, actual) is verdict
