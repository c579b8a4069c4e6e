"""`load_pdl`: sources, includes, the cache, and the annotations held against each use."""

from collections.abc import Sequence

import pytest
from mlir import ir

from shapetools import (
    ParseError,
    UsageError,
    apply_patterns,
    compile_pdll,
    load_pdl,
    native_constraint,
    native_rewrite,
    parse,
)
from shapetools.rewrite.pdl import pdll
from support.helpers import ADD, UPSTREAM_TESTS, names_in, needs_upstream_tests, opt

SUBTRACT = (
    "Pattern subtract => replace op<arith.addi>(a: Value, b: Value) with op<arith.subi>(a, b);\n"
)


@native_constraint
def is_small(value: ir.Value) -> bool:
    return True


@native_rewrite("pick")
def pick_first(values: "Sequence[ir.Value]") -> "ir.Value":
    return values[0]


def subtracts(patterns):
    module = parse(ADD)
    apply_patterns(module, patterns, fold=False)
    return "arith.subi" in names_in(module)


def using(declaration, match="", rewrite="erase root;"):
    return f"""{declaration}
Pattern {{ let root = op<arith.addi>(a: Value<a_type: Type>, rest: ValueRange);
{match} rewrite root with {{
{rewrite} }}; }}"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_and_text_of_both_languages(encoding, tmp_path):
    folder = tmp_path / 'é "quoted" folder'
    folder.mkdir()
    pdll, pdl = folder / "rules.pdll", folder / "rules.mlir"
    pdll.write_text(f"// pdl.pattern, é\n{SUBTRACT}", encoding=encoding, newline="\r\n")
    pdl.write_text(compile_pdll(pdll), encoding=encoding, newline="\r\n")
    for source in (pdll, pdl, pdll.read_text(encoding=encoding), pdl.read_text(encoding=encoding)):
        assert subtracts(load_pdl(source))
    assert [(rule.name, rule.origin) for rule in load_pdl(pdll)] == [("subtract", f"{pdll}:2")]


@pytest.mark.parametrize(
    ("source", "complaints"),
    [
        (
            using("Constraint is_smal(v: Value);", "is_smal(a);"),
            [
                "<text>:3:1: error: there is no native constraint 'is_smal'",
                "; did you mean 'is_small'?",
                __file__,
            ],
        ),
        (
            using("Constraint is_small(v: Value, w: Value);", "is_small(a, a);"),
            ["3:1", "takes 1 argument(s), but is used with 2", __file__],
        ),
        (
            using("Constraint is_small(v: Op);", "is_small(root);"),
            ["has ir.Value for argument 'value', but is used with !pdl.operation"],
        ),
        (
            using("Constraint is_small(v: Value) -> Type;", "is_small(a);"),
            ["gives 0 result(s), but is used with 1"],
        ),
        (
            using("Rewrite pick(v: ValueRange) -> ValueRange;", "", "pick(rest);"),
            [
                "4:1",
                "has ir.Value for result 0, but is used with !pdl.range<value>",
                ", which is list[ir.Value]",
            ],
        ),
        (
            using("Rewrite is_small(v: Value);", "", "is_small(a);"),
            ["is used as a rewrite, but is a native constraint", __file__],
        ),
        (
            using("\n  Constraint is_small(v: Value) [{ return success(); }];", "is_small(a);"),
            ["2:3: error: 'is_small' has inline C++"],
        ),
        (
            using("", "Constraint(v: Value) [{ return success(); }];(a);"),
            ["3:1: error: this native has inline C++"],
        ),
        (
            using('#include "mlir/IR/OpBase.td"', "AnyFloat(a_type);"),
            ["3:1", "no native implements the ODS constraint 'AnyFloat'"],
        ),
        (
            using("", "op<arith.subi>(a, a);"),
            ["<text>:3:1: error: 'pdl.operation' op expected a bindable user"],
        ),
        (
            "Pattern => erase op<arith.add>;",
            ["1:18: error: there is no op 'arith.add'; did you mean"],
        ),
        ("\nPattern => erase nothing;", ["<text>:2:18: error: undefined reference"]),
        ('#include "missing.td"', ["<text>:1:", "missing.td"]),
        ("Constraint unused(v: Value);", ["there is no PDL pattern"]),
        ("pdl.pattern : benefit(1) { }", ["<text>:1:1: error:"]),
        (
            "pdl_interp.func @matcher(%op: !pdl.operation) { pdl_interp.finalize }",
            ["pdl_interp cannot be loaded"],
        ),
    ],
)
def test_a_mistake_is_found_at_load(source, complaints):
    with pytest.raises(ParseError) as failure:
        load_pdl(source, natives=[is_small, pick_first])
    for complaint in complaints:
        assert complaint in str(failure.value)


def test_a_second_use_is_checked_too():
    twice = """pdl.pattern : benefit(1) {
      %type = type
      %value = operand
      %root = operation "arith.negf"(%value : !pdl.value) -> (%type : !pdl.type)
      apply_native_constraint "is_small"(%value : !pdl.value)
      apply_native_constraint "is_small"(%type : !pdl.type)
      rewrite %root { erase %root }
    }"""
    with pytest.raises(ParseError, match=r"6:7: error: .* used with !pdl.type"):
        load_pdl(twice, [is_small])


def unannotated(value) -> bool: ...
def without_result(value: ir.Value): ...
def of_integers(values: list[int]) -> None: ...
def variadic(*values: ir.Value) -> None: ...
def optional(value: ir.Value) -> ir.Value | None: ...


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (lambda: native_constraint(unannotated), "the parameter 'value' must be annotated"),
        (lambda: native_constraint(without_result), "the result must be annotated .* or bool"),
        (lambda: native_rewrite(of_integers), "the parameter 'values' must be annotated"),
        (lambda: native_rewrite(variadic), "a list stands for a range"),
        (lambda: native_rewrite(optional), "only a constraint can decline"),
        (lambda: load_pdl(SUBTRACT, [optional]), "decorate it with @native_rewrite"),
        (
            lambda: load_pdl(SUBTRACT, [is_small, native_constraint("is_small")(optional)]),
            "another native has the same name",
        ),
        (lambda: load_pdl("rules.pdll"), "pathlib.Path"),
        (lambda: load_pdl(SUBTRACT, include_dirs=["nowhere"]), "does not exist"),
    ],
)
def test_wrong_usage(mistake, complaint):
    with pytest.raises(UsageError, match=complaint):
        mistake()


def test_ods_is_found_without_flags():
    text = """#include "mlir/Dialect/Arith/IR/ArithOps.td"
    Pattern {
      let root = op<arith.addi>(a: Value, b: Value);
      rewrite root with { let new = op<arith.subi>(a, b); replace root with new.result; };
    }"""
    assert subtracts(load_pdl(text))


def test_pdll_is_compiled_again_only_if_it_or_an_include_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    shared, source = tmp_path / "shared rules", tmp_path / "rules.pdll"
    shared.mkdir()
    source.write_text('#include "included.pdll"\n')
    (shared / "included.pdll").write_text(SUBTRACT)
    runs, run = [], pdll.run_program
    monkeypatch.setattr(pdll, "run_program", lambda *a, **k: runs.append(a) or run(*a, **k))

    def loads():
        return subtracts(load_pdl(source, include_dirs=[shared])), len(runs)

    assert [loads(), loads()] == [(True, 1), (True, 1)]
    (shared / "included.pdll").write_text(SUBTRACT.replace("subi", "muli"))
    assert loads() == (False, 2)
    (tmp_path / "included.pdll").write_text(SUBTRACT)
    assert loads() == (True, 3)
    for entry in (tmp_path / "cache").rglob("*.json"):
        entry.write_text("[")
    assert loads() == (True, 4)


def test_the_command_line_takes_natives_from_any_loaded_file(tmp_path):
    (tmp_path / "include").mkdir()
    (tmp_path / "include" / "natives.pdll").write_text("Constraint fits(v: Value);")
    (tmp_path / "rules.pdll").write_text(
        """#include "natives.pdll"
        Pattern subtract => replace op<arith.addi>(a: fits, b: Value) with op<arith.subi>(a, b);"""
    )
    (tmp_path / "mine.py").write_text(
        "from mlir import ir\nfrom shapetools import native_constraint\n"
        "@native_constraint\ndef fits(v: ir.Value) -> bool: return True"
    )
    flags = [
        "--load",
        "rules.pdll",
        "-I",
        "include",
        "--apply-patterns",
        "--trace",
        "--pattern-statistics",
    ]
    result = opt(*flags, "--load=mine.py", stdin=ADD, cwd=tmp_path)
    assert "arith.subi" in result.stdout and "warning" not in result.stderr
    assert "[1] subtract on 'arith.addi'" in result.stderr and "\nsubtract " in result.stderr
    result = opt(*flags, stdin=ADD, cwd=tmp_path)
    assert result.returncode == 1 and result.stderr.startswith("rules.pdll:2:")


@needs_upstream_tests
@pytest.mark.parametrize(
    "path", sorted(UPSTREAM_TESTS.glob("mlir-pdll/**/*.pdll")), ids=lambda path: path.stem
)
def test_upstreams_pdll_loads_or_says_why_not(path):
    outcomes = set()
    for chunk in path.read_text().split("// -----"):
        try:
            module = parse("")
            module.context.allow_unregistered_dialects = True
            outcomes.add(apply_patterns(module, load_pdl(chunk)).converged)
        except ParseError as error:
            assert (
                "native" in str(error)
                or "inline C++" in str(error)
                or "no PDL pattern" in str(error)
            )
    assert True in outcomes
