"""The natives of `shapetools.pdl`, each through PDLL and its declarations."""

import re
from pathlib import Path

import pytest

import shapetools.pdl
from shapetools import apply_patterns, compile_pdll, load_pdl, parse
from support.helpers import ROOT, ops_in

HEADER = '#include "shapetools/natives.pdll"\n#include "mlir/Dialect/Shape/IR/ShapeOps.td"\n'
VALUES = {
    "fixed": "tensor<2x3xf32>",
    "ragged": "tensor<?x3xf32>",
    "blob": "tensor<*xf32>",
    "scalar": "tensor<f32>",
    "scalable": "vector<[4]xf32>",
    "extents": "tensor<2xindex>",
    "shape": "!shape.shape",
    "size": "!shape.size",
    "pair": "!shape.value_shape",
    "witness": "!shape.witness",
}
RANKED = "fixed ragged scalar extents"


@pytest.fixture
def module():
    context = parse("").context
    context.allow_unregistered_dialects = True
    probes = [
        f'"my.probe"(%{name}) {{name = "{name}"}} : ({type}) -> ()'
        for name, type in (VALUES | {"seven": "index"}).items()
    ]
    return parse(
        f"""func.func @f({", ".join(f"%{name}: {type}" for name, type in VALUES.items())}) {{
          %seven = arith.constant 7 : index
          {" ".join(probes)}
          "my.list"(%seven, %size) : (index, !shape.size) -> ()
          return
        }}""",
        context=context,
    )


def found_by(condition, module, result='attr<"unit">'):
    """The probes for which the condition holds, each with that result."""
    text = f"""{HEADER}Pattern {{
      let probe = op<my.probe>(v: Value<t: Type>) {{name = name: Attr}}; {condition}
      replace probe with op<my.found>(v) {{name = name, result = {result}}} -> ();
    }}"""
    apply_patterns(module, load_pdl(text, natives=shapetools.pdl), fold=False)
    return {
        op.attributes["name"].value: str(op.attributes["result"])
        for op in ops_in(module, "my.found")
    }


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("is_ranked_tensor(t);", RANKED),
        ("is_unranked_tensor(type_of(v));", "blob"),
        ('has_rank(t, attr<"2">);', "fixed ragged"),
        ("has_static_shape(t);", "fixed scalar extents"),
        ("Index(element_type_of(t));", "extents"),
        ("is_constant(v);", "seven"),
        ('is_constant_int(v, attr<"7">);', "seven"),
        ('is_constant_int(v, attr<"8">);', ""),
        ("not has_one_use(v);", "size seven"),
        ("is_unused(v);", ""),
        ("Shape_ShapeType(t);", "shape"),
        ("Shape_SizeType(t);", "size"),
        ("Shape_ValueShapeType(t);", "pair"),
        ("Shape_WitnessType(t);", "witness"),
        ("Shape_ExtentTensorType(t);", "extents"),
        ("Shape_ShapeOrSizeType(t);", "shape size"),
        ("Shape_ShapeOrExtentTensorType(t);", "extents shape"),
        ("Shape_SizeOrIndexType(t);", "size seven"),
        ("Shape_AnyShapeOrSizeType(t);", "extents shape size seven"),
    ],
)
def test_a_test(condition, expected, module):
    assert list(found_by(condition, module)) == expected.split()


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("rank_of(t)", {"fixed": 2, "ragged": 2, "scalar": 0, "scalable": 1, "extents": 1}),
        ('static_extent(t, attr<"0">)', {"fixed": 2, "extents": 2}),
        ('static_extent(t, attr<"-1">)', {"fixed": 3, "ragged": 3, "extents": 2}),
        ("constant_value(v)", {"seven": 7}),
        ("use_count(v)", dict.fromkeys(VALUES, 1) | {"size": 2, "seven": 2}),
    ],
)
def test_a_number(call, expected, module):
    assert found_by(f"let n = {call};", module, "n") == {
        name: f"{n} : index" for name, n in expected.items()
    }


def test_a_static_shape(module):
    assert found_by("let s = static_shape(t);", module, "s") == {
        "fixed": "dense<[2, 3]> : tensor<2xindex>",
        "scalar": "dense<> : tensor<0xindex>",
        "extents": "dense<2> : tensor<1xindex>",
    }


@pytest.mark.parametrize(
    ("condition", "operands", "expected"),
    [
        ('has_length(all, attr<"2">);', "reverse(all)", ["!shape.size", "index"]),
        ('has_length(all, attr<"1">);', "all", None),
        ('let last = value_at(all, attr<"-1">);', "last", ["!shape.size"]),
        ('let last = value_at(all, attr<"2">);', "last", None),
        ('all_have_type(all, type<"index">);', "all", None),
        ("", 'map_op(attr<"\\"my.copy\\"">, all)', ["index", "!shape.size"]),
    ],
)
def test_ranges(condition, operands, expected, module):
    text = f"""{HEADER}Pattern {{ let root = op<my.list>(all: ValueRange); {condition}
        replace root with op<my.found>({operands}) -> (); }}"""
    apply_patterns(module, load_pdl(text, natives=shapetools.pdl), fold=False)
    found = [[str(value.type) for value in op.operands] for op in ops_in(module, "my.found")]
    assert found == ([] if expected is None else [expected])
    assert len(ops_in(module, "my.copy")) == 2 * ("map_op" in operands)


def test_each_native_is_declared():
    declared = re.findall(
        r"^(?:Constraint|Rewrite) (\w+)", (ROOT / "pdl" / "natives.pdll").read_text(), re.M
    )
    names = {getattr(shapetools.pdl, name).name for name in shapetools.pdl.__all__}
    assert set(declared) == {name for name in names if name.islower()}


def test_the_precompiled_rules_are_up_to_date(monkeypatch):
    monkeypatch.chdir(ROOT / "pdl")
    compiled = {path.stem: path.read_text() for path in Path("compiled").iterdir()}
    sources = [path for path in Path().glob("*.pdll") if path.stem != "natives"]
    assert compiled == {path.stem: compile_pdll(path) for path in sources}, "run ci/compile-pdll"
