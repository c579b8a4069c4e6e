import os
import re
import shlex
import stat
import sys

import pytest

from shapetools.toolchain import tool_directories
from support.helpers import ADD, ROOT, SHAPETOOLS, UPSTREAM_TESTS, needs_upstream_tests, opt, run

FAULTY = ROOT / "tests" / "cli" / "Inputs" / "faulty.py"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--canonicalise"], 2, "Did you mean '--canonicalize'"),
        (["--shape-canonicalise"], 2, "Did you mean '--shape-canonicalize'"),
        (["--pass-pipeline=builtin.module(cze)"], 2, "did you mean 'cse'"),
        (["--shape-canonicalize=top-down=maybe"], 2, "'top-down' takes bool, not 'maybe'"),
        (["--why", "shape_of_reshap"], 2, "did you mean 'shape_of_reshape'"),
        (["--load", FAULTY, "--only", "raise"], 2, "did you mean 'raises'"),
        (["--stop-after", "soon"], 2, "a number of applications"),
        (["--load", "missing.py"], 2, "no such file"),
        (["--load", "missing.module"], 2, "no such file or module"),
        (["--load"], 2, "--load needs"),
        (["missing.mlir"], 1, "missing.mlir: error: cannot read the file"),
        (["-o", "missing/out.mlir"], 1, "cannot write 'missing/out.mlir'"),
        (["--load", FAULTY, "--apply-patterns", "--only=is_interrupted"], 130, "'is_interrupted'"),
    ],
)
def test_a_mistake_gets_a_message_and_a_status(arguments, status, message):
    result = opt(*arguments, stdin=ADD)
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert result.returncode == status


@pytest.mark.parametrize(("arguments", "status"), [([], 2), (["opts"], 2), (["--help"], 0)])
def test_the_commands_are_listed(arguments, status):
    result = run(SHAPETOOLS, *arguments)
    assert "mlir-opt, with Python" in result.stdout + result.stderr
    assert result.returncode == status


def test_a_syntax_error():
    result = opt(stdin="func.func @f( {")
    assert re.fullmatch(r"<stdin>:1:\d+: error: .*\nfunc.func @f\( \{\n +\^\n", result.stderr)
    assert result.returncode == 1


def test_deep_nesting_is_refused():
    result = opt(stdin="module {" * 100_000)
    assert (result.returncode, "nesting exceeds" in result.stderr) == (1, True)


def test_a_file_that_fails_to_load_shows_its_own_traceback(tmp_path):
    (tmp_path / "broken.py").write_text("x = 1\nundefined\n")
    result = opt("--load", "broken.py", cwd=tmp_path)
    assert re.findall(r'File "(.*)", line (\d+)', result.stderr) == [("broken.py", "2")]
    assert result.returncode == 1


def test_a_file_that_adds_nothing_gets_a_warning(tmp_path):
    (tmp_path / "undecorated.py").write_text("def rule(op, rewriter): pass\n")
    result = opt("--load", "undecorated.py", "--apply-patterns", cwd=tmp_path)
    assert (result.returncode, "has no @pattern" in result.stderr) == (0, True)


def test_a_loaded_pattern_may_build_ops_of_a_dialect_that_the_input_lacks(tmp_path):
    (tmp_path / "absolute.py").write_text(
        "import shapetools\nfrom mlir.dialects import math\n"
        "rule = shapetools.pattern('arith.addi')(lambda op, _: math.absi(op.operands[0]))\n"
    )
    result = opt("--load", "absolute.py", "--shape-canonicalize", stdin=ADD, cwd=tmp_path)
    assert "math.absi" in result.stdout


def test_a_module_is_loaded_and_may_import_its_neighbours(tmp_path):
    (tmp_path / "patterns.py").write_text("from neighbour import drop\n")
    (tmp_path / "neighbour.py").write_text(
        "import shapetools\ndrop = shapetools.pattern('arith.addi')(lambda op, _: op.operands[0])\n"
    )
    for source, folder in (("patterns", tmp_path), (tmp_path / "patterns.py", ROOT)):
        result = opt("--load", source, "--apply-patterns", stdin=ADD, cwd=folder)
        assert "arith.xori" in result.stdout
        assert "arith.addi" not in result.stdout


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        (["--split-input-file"], ADD + "// -----\nnonsense"),
        (["--load", FAULTY, "--apply-patterns", "--only=hits_an_assertion"], ADD),
    ],
)
def test_a_failure_leaves_the_output_alone(arguments, text, tmp_path):
    kept = tmp_path / "kept.mlir"
    kept.write_text("precious")
    for name in ("kept.mlir", "new.mlir"):
        assert opt(*arguments, "-o", tmp_path / name, stdin=text).returncode != 0
    assert [path.name for path in tmp_path.iterdir()] == ["kept.mlir"]
    assert kept.read_text() == "precious"


def test_the_output_may_be_the_input_and_keeps_its_mode_and_link(tmp_path):
    file, link = tmp_path / "file.mlir", tmp_path / "link.mlir"
    file.write_text(ADD)
    file.chmod(0o640)
    link.symlink_to(file)
    assert opt(link, "-o", link).returncode == 0
    assert link.is_symlink()
    assert file.read_text().startswith("module {")
    assert stat.S_IMODE(file.stat().st_mode) == 0o640


def test_a_users_own_lit_suite(tmp_path):
    (tmp_path / "lit.cfg.py").write_text("import shapetools\nshapetools.configure_lit(config)\n")
    (tmp_path / "tools.mlir").write_text(
        "// RUN: split-file %s %t\n"
        "// RUN: shapetools opt %t/good.mlir | FileCheck %s\n"
        "// RUN: not shapetools opt %t/bad.mlir\n"
        "// CHECK: module\n//--- good.mlir\n//--- bad.mlir\nnonsense\n"
    )
    (tmp_path / "wrong.mlir").write_text(
        "// RUN: shapetools opt %s | FileCheck %s\n// CHECK: func\n"
    )
    for _ in range(2):  # The files that the first run leaves are not tests.
        result = run(SHAPETOOLS.with_name("lit"), tmp_path, env={"PATH": "/usr/bin:/bin"})
        assert sorted(re.findall(r"^(PASS|FAIL|UNRESOLVED): .* :: (\S+)", result.stdout, re.M)) == [
            ("FAIL", "wrong.mlir"),
            ("PASS", "tools.mlir"),
        ]


def upstream_run_lines():
    listing = UPSTREAM_TESTS / "stock-passes.txt"
    for name in listing.read_text().split() if listing.exists() else []:
        for line in re.findall(r"RUN: (.*mlir-opt.*)", (UPSTREAM_TESTS / name).read_text()):
            yield name, line


@needs_upstream_tests
@pytest.mark.parametrize(("name", "line"), list(upstream_run_lines()))
def test_upstreams_run_lines(name, line, tmp_path):
    command = line.replace("mlir-opt", f"{shlex.quote(str(SHAPETOOLS))} opt")
    command = command.replace("%s", shlex.quote(str(UPSTREAM_TESTS / name)))
    command = command.replace("%t", shlex.quote(str(tmp_path / "scratch")))
    path = os.pathsep.join([*tool_directories(), os.environ["PATH"]])
    result = run("bash", "-o", "pipefail", "-c", command, env={**os.environ, "PATH": path})
    assert result.returncode == 0, result.stderr


def test_a_missing_compiler_gets_one_line(tmp_path):
    (tmp_path / "ci").mkdir()
    for name in ("shapetools", "env.sh"):
        (tmp_path / "ci" / name).write_text((ROOT / "ci" / name).read_text())
    environment = {**os.environ, "CXX": "no-such-compiler", "PYTHON": sys.executable}
    result = run("bash", tmp_path / "ci" / "shapetools", env=environment)
    assert re.fullmatch(r"shapetools: no C\+\+ compiler .*\n", result.stderr)
    assert result.returncode == 1
