"""Dialects from IRDL. One that is loaded stays, so this process sees only refusals."""

import sys
from pathlib import Path

import pytest
from mlir import ir

from shapetools import ParseError, ShapetoolsError, load_dialect
from support.helpers import ADD, opt, run, succeeds, write

POLY = """irdl.dialect @poly {
  irdl.type @number
  irdl.operation @neg {
    %any = irdl.any
    irdl.operands(input: %any)
    irdl.results(result: %any)
  }
  irdl.operation @copy {
    %any = irdl.any
    irdl.operands(input: %any)
    irdl.results(result: %any)
  }
}
"""
TWICE = """func.func @f(%x: i32) -> i32 {
  %a = "poly.neg"(%x) : (i32) -> i32
  %b = "poly.neg"(%a) : (i32) -> i32
  return %b : i32
}
"""
IMPORTS = """
from pathlib import Path
from mlir import ir
from mlir.dialects import arith
from shapetools import *
"""
CANCEL = """
@pattern("poly.neg")
def cancel(op, rewriter):
    inner = rewriter.producer(op.operands[0], "poly.neg")
    return None if inner is None else inner.operands[0]
"""


@pytest.fixture(autouse=True)
def in_a_folder_with_poly(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "poly.irdl").write_text(POLY)
    (tmp_path / "twice.mlir").write_text(TWICE)


def poly_opt(*arguments, **options):
    return opt("--irdl-file", "poly.irdl", *arguments, **options)


def python(script):
    return succeeds(run(sys.executable, "-c", IMPORTS + script))


def test_a_pattern_runs_in_every_chunk():
    flags = ["--load", write("rules.py", IMPORTS + CANCEL), "--apply-patterns"]
    chunks = f"{TWICE}// -----\n{TWICE}"
    output = succeeds(poly_opt(*flags, "--split-input-file", "--verify-roundtrip", stdin=chunks))
    assert output.count("return %arg0") == 2


def test_ops_and_types_are_verified():
    chunks = """
    func.func private @f(!poly.number)
    // -----
    // expected-error @+1 {{expects exactly 1 operands, but got 0}}
    %a = "poly.neg"() : () -> i32
    // -----
    // expected-error @+1 {{'poly.neg' comes from IRDL, and so has only the generic form}}
    %a = poly.neg
    """
    output = succeeds(poly_opt("--split-input-file", "--verify-diagnostics", stdin=chunks))
    assert "!poly.number" in output


def test_a_loaded_file_may_bring_the_dialect_and_nothing_else():
    write("poly.py", IMPORTS + "load_dialect(Path('poly.irdl'))")
    assert "poly.neg" in succeeds(opt("twice.mlir", "--load", "poly.py"))
    assert "poly.neg" in succeeds(poly_opt("twice.mlir", "--load", "poly.py"))


def test_a_folder_and_pdll_take_turns():
    rules = "@fold('poly.copy')\ndef drop(op, constants): return op.operands[0]"
    pdll = "Pattern => replace op<poly.neg>(op<poly.neg>(x: Value)) with op<poly.copy>(x);"
    flags = ["--load", write("rules.py", IMPORTS + rules), "--load", write("rules.pdll", pdll)]
    assert "return %arg0" in succeeds(poly_opt("twice.mlir", *flags, "--apply-patterns"))


def test_a_pass_can_build_its_ops_without_declaring_it():
    build = """
@register_pass("build", dialects=[])
def build(op):
    assert op.context.is_registered_operation("poly.neg")
"""
    succeeds(poly_opt("--load", write("build.py", IMPORTS + build), "--build"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("rules.py", IMPORTS + CANCEL.replace('@pattern("poly.neg")', '@pattern("poly.nge")')),
        ("rules.pdll", "Pattern => replace op<poly.nge>(x: Value) with x;"),
    ],
    ids=["python", "pdll"],
)
def test_a_mistyped_op_gets_a_suggestion(name, text):
    flags = ["--load", write(name, text), "--apply-patterns", "--allow-unregistered-dialect"]
    result = poly_opt("twice.mlir", *flags)
    assert result.returncode == 1
    assert "there is no op 'poly.nge'; did you mean 'poly.neg'?" in result.stderr


def test_names_that_were_looked_up_before_the_dialect_came_are_looked_up_again():
    python(f"""
import pytest
pdll = "Pattern => replace op<poly.nge>(x: Value) with x;"
load_pdl(pdll)
with pytest.raises(UsageError):
    PatternSet().without("fold<poly.neg>")
load_dialect({POLY!r})
PatternSet().without("fold<poly.neg>")
assert "fold<poly.neg>" in upstream_folders()
with pytest.raises(ParseError, match="did you mean 'poly.neg'"):
    load_pdl(pdll)
""")


def test_later_contexts_have_it_and_it_converts_and_compiles():
    output = python("""
import numpy
load_dialect(Path("poly.irdl").read_text())
load_dialect(Path("poly.irdl"))
assert ir.Context().is_registered_operation("poly.neg")

@conversion_pattern("poly.neg")
def lower(op, adaptor, type_converter, rewriter):
    return arith.subi(arith.constant(op.result.type, 1), adaptor[0])

@register_pass("lower-poly", dialects=["poly", "arith"])
def lower_poly(op):
    target = ConversionTarget()
    target.add_illegal_dialect("poly")
    target.add_legal_dialect("arith")
    apply_partial_conversion(op, target, [lower], None)

module = parse(Path("twice.mlir"))
run_pipeline(module, "lower-poly")
print(str(module).count("arith.subi"), compile(module, entry="f")(numpy.int32(7)))
""")
    assert output == "2 7\n"


def test_a_definition_may_name_the_types_of_other_dialects():
    other = """irdl.dialect @other {
      irdl.operation @pair {
        %number = irdl.base "!poly.number"
        %size = irdl.base "!shape.size"
        irdl.results(number: %number, size: %size)
      }
    }"""
    flags = ["--irdl-file", write("other.irdl", other)]
    pair = '%a:2 = "other.pair"() : () -> (!poly.number, !shape.size)'
    assert "other.pair" in succeeds(poly_opt(*flags, stdin=pair))
    wrong = poly_opt(*flags, stdin=pair.replace("!poly.number", "i1"))
    assert "expected base type 'poly.number'" in wrong.stderr


def in_an_op(constraints):
    return f"irdl.dialect @a {{\nirdl.operation @x {{\n{constraints}\nirdl.results(r: %r) }} }}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "wrong.irdl: error: there is no 'irdl.dialect' in it"),
        ("irdl.dialect @a { irdl.opration @x }", "wrong.irdl:1:19: error: custom op"),
        (ADD, "wrong.irdl:1:1: error: expected 'irdl.dialect', but got 'func.func'"),
        ("irdl.dialect @a { irdl.dialect @arith {} }", "1:19: error: 'irdl.dialect' cannot be"),
        (in_an_op('%r = irdl.base "!no.type"'), "3:6: error: no registered type"),
        (in_an_op('%r = irdl.c_pred "true"'), "3:6: error: 'irdl.c_pred' is C++"),
        (
            in_an_op("%r = builtin.unrealized_conversion_cast to !irdl.attribute"),
            "3:6: error: 'builtin.unrealized_conversion_cast' cannot be part",
        ),
        (
            in_an_op('%i = irdl.base "!builtin.integer"\n%r = irdl.any_of(%i)'),
            "4:6: error: MLIR cannot load an 'irdl.base' in an 'irdl.any_of'",
        ),
        (in_an_op("%a = irdl.any\n%r = irdl.any_of(%a)"), "wrong.irdl: error: any_of constraints"),
    ],
    ids=["empty", "typo", "func", "nested", "type", "c++", "foreign", "base", "any"],
)
def test_wrong_irdl_is_an_error(text, message):
    with pytest.raises(ParseError) as raised:
        load_dialect(Path(write("wrong.irdl", text)))
    assert message in str(raised.value)


def test_wrong_arguments_are_errors_and_leave_no_trace():
    aborts = '%i = irdl.base "!builtin.integer"\n%a = irdl.all_of(%i)\n%r = irdl.any_of(%a)'
    for source, message in [
        (Path("absent.irdl"), "there is no such file"),
        ("poly.irdl", "pass a pathlib.Path"),
        (None, "but got NoneType"),
        (Path("."), "cannot read the file"),
        ("irdl.dialect @arith {}", "there is already a dialect 'arith', from upstream"),
        (in_an_op(aborts), "MLIR would crash on it\n  unknown IRDL constraint"),
    ]:
        with pytest.raises(ShapetoolsError, match=message):
            load_dialect(source)
    assert not ir.Context().is_registered_operation("a.x")


def test_a_second_definition_must_be_the_same():
    result = poly_opt("--irdl-file", write("other.irdl", "irdl.dialect @poly {}"))
    assert "there is already a dialect 'poly', from 'poly.irdl'" in result.stderr
    assert result.returncode == 2
