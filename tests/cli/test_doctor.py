"""`shapetools doctor`, in surroundings with something added or taken away."""

import os
import re
import sys

import pytest

from shapetools.toolchain import COMPILER_FAMILY, find_bindings, find_tool
from support.helpers import ROOT, SHAPETOOLS, run


def doctor(status=0, **variables):
    """By name, the status and the text of each entry."""
    variables = {name: str(value) for name, value in variables.items()}
    result = run(SHAPETOOLS, "doctor", env=os.environ | variables)
    assert (result.returncode, result.stderr) == (status, "")
    entries = re.findall(r"^(\w+) +(.+?)  +(.*(?:\n .*)*)", result.stdout, re.M)
    report = {}
    for state, name, text in entries:
        report[name] = f"{report.get(name, '')}{state}: {' '.join(text.split())}\n"
    return report


def script(path, output):
    path.write_text(f"#!/bin/sh\necho '{output}'\n")
    path.chmod(0o755)
    return path


def test_what_a_working_installation_has():
    report = doctor()
    assert sys.version.split()[0] in report["Python"]
    assert find_bindings() in report["MLIR"]
    has_assertions = "with assertions" in run(find_tool("mlir-opt"), "--version").stdout
    assert ("with assertions" in report["MLIR"]) == has_assertions
    for name in ("mlir-opt", "mlir-pdll", "FileCheck", "llvm-tblgen", "llc"):
        assert re.fullmatch(rf"ok: 22\.\S+, {re.escape(find_tool(name))}\n", report[name])
    for name in ("bridge", "JIT", "runner library", "lit", "C++ compiler", "plug-in patterns"):
        assert report[name].startswith("ok: ")
    assert find_tool("mlir-opt") not in report.get("other MLIR", "")


def test_missing_compilers_come_with_their_use_and_remedy(tmp_path):
    report = doctor(PATH=tmp_path, CC="", CXX="no-such-c++")
    assert re.match(
        r"missing: .* needed for: compile --emit library to fix: apt install", report["C compiler"]
    )
    assert re.match(r"missing: .* ship .* CXX is 'no-such-c\+\+'", report["C++ compiler"])


def test_a_compiler_of_the_other_family(tmp_path):
    macro = "__GNUC__" if COMPILER_FAMILY == "clang++" else "__clang__"
    entry = doctor(CXX=script(tmp_path / "c++", f"#define {macro} 1"))["C++ compiler"]
    assert entry.startswith("broken: ") and f"set CXX={COMPILER_FAMILY}" in entry


def test_other_installs_of_this_release_are_listed(tmp_path):
    listed = script(tmp_path / "mlir-opt-22", "LLVM version 22.1.3 with assertions")
    script(tmp_path / "mlir-opt", "LLVM version 19.1.7")
    entry = doctor(PATH=f"{tmp_path}{os.pathsep}{os.environ['PATH']}")["other MLIR"]
    assert f"22.1.3 with assertions, {listed}" in entry and "19.1.7" not in entry


def test_a_plug_in_that_fails(tmp_path):
    (tmp_path / "faulty.py").write_text("raise ValueError('no luck')")
    record = tmp_path / "acme-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: acme\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[shapetools.plugins]\nmine = faulty\n")
    entry = doctor(PYTHONPATH=tmp_path)["plug-in mine"]
    assert re.match(r"broken: faulty fails with ValueError: no luck .* pip uninstall acme", entry)


def test_it_goes_on_when_the_bridge_cannot_be_imported(tmp_path):
    (tmp_path / "mlir").mkdir()
    (tmp_path / "mlir" / "ir.py").touch()
    report = doctor(status=1, PYTHONPATH=tmp_path)
    assert report["MLIR"].startswith(f"broken: {tmp_path / 'mlir'}")
    assert "is another MLIR" in report["bridge"] and "PYTHONPATH" in report["bridge"]
    assert report["mlir-opt"].startswith("ok: ") and report["C compiler"].startswith("ok: ")


@pytest.mark.parametrize(
    ("failing", "expected"),
    [
        ("", "ok: Mock GPU, driver for CUDA 12.4\n"),
        ("cuInit", "missing: the driver for CUDA 12.4 finds no GPU"),
        ("cuMemPoolCreate", "broken: Mock GPU"),
    ],
)
def test_the_gpu(tmp_path, failing, expected):
    source = ROOT / "tests" / "runtime" / "mock_driver.c"
    assert run("cc", "-shared", "-fPIC", source, "-o", tmp_path / "libcuda.so.1").returncode == 0
    assert doctor(LD_LIBRARY_PATH=tmp_path, MOCK_FAILS=failing)["GPU"].startswith(expected)
