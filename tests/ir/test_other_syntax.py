"""StableHLO in each of its forms, `--syntax-from`, and other projects' module objects."""

import io
import shlex
import sys

import pytest

import shapetools
from shapetools import ParseError, UsageError, parse
from shapetools.ir.jaxlib import find_jaxlib
from shapetools.toolchain import find_tool
from support.helpers import ROOT, SHAPETOOLS, opt, run, succeeds, write

SOFTMAX = ROOT / "tests" / "exports" / "jax_softmax"
TEXT = """func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %dead = stablehlo.tanh %x : tensor<?xf32>
  %r = stablehlo.add %x, %x : tensor<?xf32>
  return %r : tensor<?xf32>
}
"""


def in_jaxlib(content=TEXT):
    return find_jaxlib().parse(content if isinstance(content, bytes) else content.encode())


def generic_form():
    module = in_jaxlib()
    return module.operation.get_asm(print_generic_op_form=True)


def bytecode():
    module = in_jaxlib()
    module.operation.write_bytecode(file := io.BytesIO())
    return file.getvalue()


def portable():
    return find_jaxlib().stablehlo.serialize_portable_artifact(in_jaxlib(), "1.9.0")


def output_for(content, *flags):
    result = opt("--cse", *flags, stdin=content)
    assert not result.returncode and not result.stderr, result.stderr
    return result.stdout


def test_text_comes_back_as_text_and_generic_form_as_generic_form():
    assert "  %0 = stablehlo.add %arg0, %arg0 : tensor<?xf32>\n    return" in output_for(TEXT)
    assert '= "stablehlo.add"(%arg0, %arg0)' in output_for(generic_form())
    assert '= "stablehlo.add"(%arg0, %arg0)' in output_for(TEXT, "--mlir-print-op-generic")
    assert "tanh" not in output_for(generic_form())


def test_bytecode_comes_back_as_bytecode_that_jaxlib_reads():
    expected = output_for(TEXT).strip()
    for content in (bytecode(), TEXT.encode(), generic_form().encode()):
        flags = [] if content.startswith(b"ML") else ["--emit-bytecode"]
        output = output_for(content, *flags)
        assert output.startswith(b"ML\xefR") and str(in_jaxlib(output)).strip() == expected
    assert output_for(bytecode(), "--emit-text").decode().strip() == expected


def test_vhlo_comes_back_as_vhlo_of_its_version():
    output, jaxlib = output_for(portable()), find_jaxlib()
    assert b"StableHLO_v1.9.0" in output[:30]
    module = jaxlib.stablehlo.deserialize_portable_artifact(jaxlib.context, output)
    assert str(module).strip() == output_for(TEXT).strip()
    text = output_for(str(in_jaxlib(portable())))
    assert "vhlo.add_v1" in text and "tanh" not in text


def test_text_as_windows_saves_it():
    assert output_for(TEXT.replace("\n", "\r\n").encode("utf-16")).decode() == output_for(TEXT)


def test_a_mention_in_a_comment_or_a_string_is_no_stablehlo():
    text = 'func.func @f() attributes {a = "stablehlo.add", stablehlo.b = 1} { return } // chlo.erf'
    imports = run(sys.executable, "-Ximporttime", "-m", "shapetools", "opt", stdin=text)
    assert "func.func @f" in imports.stdout and "jaxlib" not in imports.stderr


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("stablehlo.exponential", "stablehlo.exp", "custom op 'stablehlo.exp' is unknown"),
        ("across dimensions = [1]", "across dimensions = [7]", "Out-of-bounds dimension 7"),
    ],
)
def test_an_error_names_the_line_of_the_file_though_jax_wrote_locations(
    old, new, complaint, tmp_path
):
    text = (SOFTMAX / "model.mlir").read_text().replace(old, new, 1)
    line = text[: text.index(new)].count("\n") + 1
    with pytest.raises(ParseError, match=rf"(?s)broken\.mlir:{line}:\d+: error: .*{complaint}"):
        parse(write(tmp_path / "broken.mlir", text))


def test_written_locations_are_kept_as_they_are():
    output = succeeds(opt(SOFTMAX / "model.mlir", "--mlir-print-debuginfo"))
    assert "export_ordinary_jax.py" in output and "model.mlir" not in output


@pytest.mark.parametrize("cut", [5, 40, 900])
def test_truncated_bytecode_is_an_error(cut):
    with pytest.raises(ParseError, match="error: "):
        parse((SOFTMAX / "model.mlirbc").read_bytes()[:cut])


WARNING = """
from shapetools import emit_warning, pattern

@pattern("stablehlo.add")
def warn(op, rewriter):
    emit_warning(op, "a sum")
    return rewriter.decline()
"""


def test_diagnostics_quote_the_users_file_and_can_be_expected(tmp_path):
    flags = ["--load", write(tmp_path / "w.py", WARNING), "--apply-patterns=walk"]
    path = write(tmp_path / "in.mlir", f"{TEXT}// -----\n{TEXT}")
    said = opt(path, "--split-input-file", *flags).stderr
    assert f"{path}:9:8: warning: a sum\n  %r = stablehlo.add %x, %x" in said

    flags += ["--split-input-file", "--verify-diagnostics"]
    expecting = TEXT.replace("  %r =", "  // expected-warning @below {{a sum}}\n  %r =")
    assert succeeds(opt(*flags, stdin=f"{expecting}// -----\n{expecting}")).count("add") == 2
    assert "was not produced" in opt(*flags, stdin=expecting.replace(".add", ".divide")).stderr


def test_a_chunk_that_cannot_be_read_does_not_stop_the_others():
    result = opt("--split-input-file", stdin=f"{TEXT.replace('.add', '.ad')}// -----\n{TEXT}")
    assert result.returncode == 1 and "stablehlo.add" in result.stdout
    assert result.stderr.startswith("<stdin>:3:8: error: ")


def test_without_jaxlib_generic_form_works_and_the_rest_names_the_extra(tmp_path):
    script = "import sys; sys.modules['jaxlib'] = None; import shapetools.__main__"
    command = [sys.executable, "-c", script]
    generic = run(*command, "opt", "--shape-canonicalize", stdin=generic_form())
    assert "stablehlo.add" in succeeds(generic) and "tanh" not in generic.stdout
    for content in (TEXT.encode(), bytecode(), portable()):
        result = run(*command, "opt", stdin=content)
        assert result.returncode == 1
        (line,) = result.stderr.decode().splitlines()
        assert "the extra 'stablehlo'" in line
    compiled = run(*command, "compile", "-", stdin=generic_form(), env={"TMPDIR": tmp_path})
    assert compiled.returncode == 1 and "the extra 'stablehlo'" in compiled.stderr


TOY = """func.func @main(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %dead = arith.muli %x, %two : i32
  %r = toy.scale %x by 3
  return %r : i32
}
"""


@pytest.fixture
def toy_opt(toy_plugin):
    return shlex.join([find_tool("mlir-opt"), f"--load-dialect-plugin={toy_plugin.library}"])


def test_a_tool_reads_and_prints_its_own_dialects(toy_opt):
    assert "name its mlir-opt in --syntax-from" in opt(stdin=TOY).stderr
    output = succeeds(opt("--syntax-from", toy_opt, "--cse", "--print-shapes", stdin=TOY))
    assert "%0 = toy.scale %arg0 by 3  // may fail or have effects\n" in output
    assert "muli" not in output


def test_a_tools_ops_have_their_places_and_are_refused_by_name(toy_opt, tmp_path):
    path = write(tmp_path / 'a "b".mlir', TOY)
    result = run(SHAPETOOLS, "run", path, "--syntax-from", toy_opt, "--args=[1]")
    assert result.stderr.startswith(f"{path}:4:8: error: ")
    assert "no pass of the pipeline lowers 'toy.scale'" in result.stderr
    with pytest.raises(ParseError, match=r'a "b"\.mlir:4:\d+: error: '):
        parse(write(path, TOY.replace(" by ", " bye ")), syntax_from=toy_opt)


def test_check_keeps_the_unregistered_ops_that_a_pattern_is_for(toy_opt):
    @shapetools.pattern("toy.scale")
    def mistyped(op, rewriter):
        return rewriter.clone(op, result_types=[shapetools.SizeType.get()])

    result = shapetools.check_rewrites(TOY, mistyped, syntax_from=toy_opt, as_is=True, jobs=1)
    assert [finding.kind for finding in result.findings] == ["invalid-ir"]


def test_an_op_with_a_region_that_nothing_lowers_is_refused():
    text = (
        'func.func @main() {\n  "far.loop"() ({ "far.end"() : () -> () }) : () -> ()\n  return\n}'
    )
    module = parse(text, syntax_from=find_tool("mlir-opt"))
    with pytest.raises(shapetools.PassError, match=r"2:3: error: .*lowers 'far\.loop'"):
        shapetools.compile(module)


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("no-such-opt", "cannot run 'no-such-opt'"),
        ("true", "'true' printed no IR"),
        ("false", "'false' ended with status 1"),
        ("my-opt 'open", "cannot be split"),
    ],
)
def test_a_tool_that_does_not_serve(command, complaint):
    result = opt("--syntax-from", command, stdin=TOY * 2000)
    assert result.returncode in (1, 2) and complaint in result.stderr


def test_what_another_version_prints_is_blamed_on_its_place(tmp_path):
    tool = tmp_path / "newer-opt"
    tool.write_text(
        f'#!/bin/sh\n{find_tool("mlir-opt")} "$@" | sed s/overflow.none/overflow\\<new/'
    )
    tool.chmod(0o755)
    with pytest.raises(ParseError, match=r"(?s)<text>:3:11: error: .*another version of MLIR"):
        parse(TOY.replace("toy.scale %x by 3", "arith.andi %x, %x : i32"), syntax_from=str(tool))


def test_another_projects_module_is_copied_compiled_and_edited_in_place():
    module = in_jaxlib(f"module attributes {{own.note = 1}} {{ {TEXT} }}")
    assert "stablehlo.tanh" in str(parse(module))
    assert "shape [%arg0.0]" in shapetools.annotate_shapes(module)
    assert shapetools.compile(module)([1, 2]).tolist() == [2, 4]
    with pytest.raises(UsageError, match=r"shapetools\.parse makes a copy"):
        shapetools.apply_analysis_conversion(module, shapetools.ConversionTarget())
    assert "tanh" in str(module)
    shapetools.run_pipeline(module, "cse")
    assert "tanh" not in str(module) and "own.note = 1" in str(module)
    assert "%0 = stablehlo.add %arg0, %arg0" in str(module) and module.operation.verify()


def test_a_result_that_the_other_project_refuses_leaves_its_module_alone():
    @shapetools.pattern("stablehlo.add")
    def to_logic(op, rewriter):
        return type(op.operation).create("stablehlo.and", [op.result.type], [op.lhs, op.rhs])

    module = in_jaxlib()
    with pytest.raises(shapetools.ShapetoolsError, match="own project refuses the result"):
        shapetools.apply_patterns(module, to_logic)
    assert "stablehlo.tanh" in str(module) and "stablehlo.add" in str(module)


def test_what_jax_exports_and_lowers_is_taken_in_the_same_process():
    script = """
import jax, numpy, shapetools

x = numpy.arange(6, dtype="f4").reshape(2, 3)
function = jax.jit(lambda x: jax.nn.softmax(x[:, 1:]))
argument = jax.ShapeDtypeStruct(jax.export.symbolic_shape("b, n + 1"), "f4")
lowered = function.lower(x)
for source in jax.export.export(function)(argument), lowered, lowered.compiler_ir():
    numpy.testing.assert_allclose(shapetools.compile(source)(x), function(x), rtol=1e-5)
"""
    succeeds(run(sys.executable, "-W", "error", "-c", script, env={"JAX_PLATFORMS": "cpu"}))
