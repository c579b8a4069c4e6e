"""C++ plugins. One that is loaded stays, so this process sees only refusals."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from shapetools import UsageError, load_dialect, load_pass_plugin
from shapetools.toolchain import find_tool, runner_library
from support.helpers import opt, run, succeeds, write
from support.plugins import compile_library

SCALES = """func.func @f(%x: i32) -> i32 {
  %twice = toy.scale %x by 2
  %six_times = toy.scale %twice by 3
  %four = toy.constant 4
  %eight = toy.sum(%four, %four)
  %all = toy.sum(%twice, %six_times, %eight)
  return %all : i32
}
"""
IMPORTS = """
from pathlib import Path
import toy_ops as toy
from mlir import ir
from mlir.dialects import arith
from shapetools import *
"""
# What the two kinds of plugin give, spelled out, as MLIR's headers take seconds to compile.
SMALL_PLUGIN = """
struct Info { unsigned apiVersion; const char *name, *version; void (*callback)(); };
%s
extern "C" Info mlirGetPassPluginInfo() { return {%d, "Small", "1", [] { %s; }}; }
"""


@pytest.fixture(autouse=True)
def in_a_folder_with_toy(toy_plugin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(toy_plugin.python_dir), prepend=os.pathsep)
    (tmp_path / "toy.so").symlink_to(toy_plugin.library)
    (tmp_path / "scales.mlir").write_text(SCALES)


def toy_opt(*arguments, rules=None, **options):
    loading = ["--load", write("rules.py", IMPORTS + rules)] if rules else []
    return opt("--load-dialect-plugin=toy.so", *loading, *arguments, **options)


def python(script):
    return succeeds(run(sys.executable, "-c", IMPORTS + script))


def small_plugin(declarations="", version=1, body="", flags=()):
    source = write("small.cpp", SMALL_PLUGIN % (declarations, version, body))
    return compile_library(source, "small.so", *flags)


def test_it_does_what_it_does_in_stock_mlir_opt():
    flags = ["--load-dialect-plugin=./toy.so", "--load-pass-plugin=./toy.so", "--split-input-file"]
    flags += ["--pass-pipeline=builtin.module(canonicalize,func.func(toy-expand-doubles))"]
    chunks = f"{SCALES}// -----\n{SCALES}"
    output = succeeds(opt(*flags, stdin=chunks))
    assert output == succeeds(run(find_tool("mlir-opt"), *flags, stdin=chunks))
    assert output.count("toy.sum(%arg0, %arg0)") == output.count("toy.constant 8") == 2


def test_its_pass_is_a_flag_and_is_suggested():
    flags = ["scales.mlir", "--load-pass-plugin", "toy.so"]
    assert "toy.sum(%arg0, %arg0)" in succeeds(toy_opt(*flags, "--toy-expand-doubles"))
    mistyped = toy_opt(*flags, "--pass-pipeline=builtin.module(toy-expand-double)")
    assert "did you mean 'toy-expand-doubles'?" in mistyped.stderr


def test_python_rules_on_its_classes_share_a_fixed_point_with_its_own():
    rules = """
@pattern(toy.SumOp)
def count_terms(op, rewriter):
    if len(set(op.terms)) == 1:
        return toy.scale(op.terms[0], len(op.terms))

@fold(toy.ScaleOp)
def scale_constant(op, constants):
    if constants.input is not None:
        return ir.IntegerAttr.get(op.result.type, constants.input.value * op.factor.value)
"""
    text = """func.func @f(%x: i32) -> (i32, i32) {
      %twice = toy.sum(%x, %x)
      %a = toy.scale %twice by 5
      %seven = toy.constant 7
      %b = toy.scale %seven by 3
      return %a, %b : i32, i32
    }"""
    output = succeeds(toy_opt("--shape-canonicalize", rules=rules, stdin=text))
    assert "toy.scale %arg0 by 10" in output and "toy.constant 21" in output
    assert output.count("toy.") == 2


def test_its_rules_are_listed_and_can_be_replaced():
    assert {"MergeScales", "fold<toy.sum>"} <= set(succeeds(toy_opt("--list-patterns")).split())
    rules = """
@pattern(toy.ScaleOp, replaces="MergeScales")
def keep_scales(op, rewriter): pass

@fold("toy.sum", replaces=True)
def keep_sums(op, constants): pass
"""
    flags = ["scales.mlir", "--apply-patterns=canonicalize"]
    own, replaced = succeeds(toy_opt(*flags)), succeeds(toy_opt(*flags, rules=rules))
    assert "by 6" in own and "toy.constant 8" in own
    assert "by 6" not in replaced and "toy.constant 8" not in replaced
    mistyped = toy_opt(*flags, rules=rules.replace("MergeScales", "MergeScale"))
    assert "did you mean 'MergeScales'?" in mistyped.stderr


def test_pdll_can_include_its_ods(toy_plugin):
    pdll = '#include "Toy.td"\nPattern => replace op<toy.scale>(x: Value) with op<toy.sum>((x, x));'
    flags = ["--load", write("rules.pdll", pdll), "-I", toy_plugin.ods.parent]
    output = succeeds(toy_opt("scales.mlir", *flags, "--apply-patterns"))
    assert "toy.sum(%arg0, %arg0)" in output and "toy.scale" not in output


def test_from_python_it_is_converted_and_run():
    output = python("""
import functools, numpy
for _ in range(2):
    load_dialect(Path("toy.so"))
    load_pass_plugin("toy.so")

@conversion_pattern(toy.ConstantOp)
def constant(op, adaptor, type_converter, rewriter):
    return arith.constant(op.result.type, op.value)

@conversion_pattern(toy.SumOp)
def total(op, adaptor, type_converter, rewriter):
    return functools.reduce(arith.addi, adaptor.terms)

@conversion_pattern(toy.ScaleOp)
def scale(op, adaptor, type_converter, rewriter):
    return arith.muli(adaptor.input, arith.constant(op.result.type, op.factor))

module = parse(Path("scales.mlir"))
run_pipeline(module, "toy-expand-doubles")
target = ConversionTarget()
target.add_illegal_dialect("toy")
target.add_legal_dialect("arith")
apply_partial_conversion(module, target, [constant, total, scale], None)
print(str(module).count("arith.muli"), compile(module, entry="f")(numpy.int32(10)))
""")
    assert output == "1 88\n"


def test_mlirs_symbols_are_global_only_on_request():
    python("""
import ctypes
from shapetools.bridge import native
def visible():
    return [hasattr(ctypes.CDLL(None), name) for name in ("mlirContextCreate", "LLVMContextCreate")]
load_dialect("irdl.dialect @other {}")
assert visible() == [False, False]
native.share_mlir_symbols()
assert visible() == [True, True]
""")


def test_a_plugin_may_be_linked_to_the_library_of_mlir_opt():
    folder = os.path.dirname(runner_library())
    if not os.path.exists(os.path.join(folder, "libMLIR.so")):
        pytest.skip("this MLIR has no libMLIR.so")
    flags = ["-Wl,--no-as-needed", f"-L{folder}", "-lMLIR"]
    library = small_plugin("#include <cstdio>", body='puts("registered")', flags=flags)
    assert succeeds(opt("--load-pass-plugin", library)).count("registered") == 1


@pytest.mark.parametrize(
    ("plugin", "messages"),
    [
        ({"version": 7}, ["version 7 of the plugin API", "build it against the headers"]),
        (
            {"declarations": "namespace mlir { void gone(int); }", "body": "mlir::gone(1)"},
            ["undefined symbol: mlir::gone(int)", "build it against the headers"],
        ),
        (
            {
                "declarations": "namespace llvm { extern int EnableABIBreakingChecks,"
                " DisableABIBreakingChecks; }",
                "body": "llvm::EnableABIBreakingChecks = llvm::DisableABIBreakingChecks",
            },
            ["an LLVM with other ABI checks"],
        ),
        (
            {
                "declarations": "namespace mlir { struct Pass { virtual void anchor(); }; }"
                " struct Mine : mlir::Pass { void anchor() override {} };",
                "body": "new Mine",
                "flags": ["-frtti"],
            },
            ["compile it with -fno-rtti"],
        ),
        (
            {"declarations": "#include <cstdio>", "body": 'fputs("oh", stderr); __builtin_trap()'},
            ["MLIR would crash on it\n  oh"],
        ),
    ],
    ids=["api", "symbol", "abi", "rtti", "crash"],
)
def test_a_plugin_that_does_not_fit_is_an_error(plugin, messages):
    with pytest.raises(UsageError, match=r"^cannot load 'small\.so': ") as raised:
        load_pass_plugin(small_plugin(**plugin))
    assert [message for message in messages if message not in str(raised.value)] == []


def test_what_is_no_plugin_is_an_error():
    small_plugin()
    write("text.so", "text")
    with open("toy.so", "rb") as whole, open("cut.so", "wb") as cut:
        cut.write(whole.read(8192))
    for load, name, message in [
        (load_dialect, "absent.so", "there is no such file"),
        (load_pass_plugin, "absent.so", "there is no such file"),
        (load_dialect, "text.so", "it is not a shared library"),
        (load_pass_plugin, ".", "it is not a shared library"),
        (load_dialect, "cut.so", "cannot load 'cut.so'"),
        (load_dialect, "small.so", "not define mlirGetDialectPluginInfo\n.*--load-pass-plugin"),
    ]:
        with pytest.raises(UsageError, match=message):
            load(Path(name))


def test_opt_stops_where_stock_ignores_the_request():
    result = opt("--load-pass-plugin=absent.so")
    assert result.stderr == "shapetools: error: cannot load 'absent.so': there is no such file\n"
    assert (result.returncode, result.stdout) == (2, "")


def test_a_pass_may_not_have_the_name_of_a_flag():
    toy = Path("toy.so").read_bytes()
    Path("flag.so").write_bytes(toy.replace(b"toy-expand-doubles", b"mlir-double-expand"))
    with pytest.raises(UsageError, match="its pass 'mlir-double-expand' has the name of a flag"):
        load_pass_plugin("flag.so")


def test_a_plugin_may_not_take_a_name():
    python("""
import pytest
load_dialect("irdl.dialect @toy {}")
with pytest.raises(UsageError, match="already a dialect 'toy', from '<text>'"):
    load_dialect(Path("toy.so"))
register_pass("toy-expand-doubles", lambda op: None)
with pytest.raises(UsageError, match="previously registered for pass toy-expand-doubles"):
    load_pass_plugin("toy.so")
run_pipeline(parse(""), "toy-expand-doubles")
""")


def test_the_names_of_a_plugin_may_not_be_taken():
    shutil.copy("toy.so", "first.so")
    python("""
import os, pytest
load_dialect(Path("first.so"))
load_pass_plugin("first.so")
for again in ("irdl.dialect @toy {}", Path("toy.so")):
    with pytest.raises(UsageError, match="already a dialect 'toy', from 'first.so'"):
        load_dialect(again)
with pytest.raises(UsageError, match="is already registered"):
    register_pass("toy-expand-doubles", lambda op: None)
os.utime("first.so", (0, 0))
with pytest.raises(UsageError, match="it has changed since this process loaded it"):
    load_dialect(Path("first.so"))
run_pipeline(parse(Path("scales.mlir")), "toy-expand-doubles")
""")
