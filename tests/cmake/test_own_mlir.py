"""What configuring makes of an MLIR_DIR. Each MLIR here is a few files, and nothing is compiled."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from shapetools import toolchain
from support.helpers import ROOT, run

CMAKE = shutil.which("cmake", path=os.path.dirname(sys.executable)) or "cmake"


@pytest.fixture
def complaint(tmp_path):
    """Configures for an MLIR that is the one in use, but for what the keywords change."""

    def configure(version=toolchain.MLIR_VERSION, checks=toolchain.HAS_ASSERTIONS, **variables):
        folder = tmp_path / "lib" / "cmake" / "mlir"
        folder.mkdir(parents=True)
        (folder / "MLIRConfig.cmake").write_text(
            f"set(LLVM_PACKAGE_VERSION {version})\n"
            f'set(MLIR_CMAKE_DIR "{folder}")\n'
            f'set(LLVM_INCLUDE_DIRS "{tmp_path}")\n'
        )
        header = tmp_path / "llvm" / "Config" / "abi-breaking.h"
        header.parent.mkdir(parents=True)
        header.write_text(f"#define LLVM_ENABLE_ABI_BREAKING_CHECKS {checks:d}\n")
        variables = {"MLIR_DIR": folder, "CXX": toolchain.COMPILER_FAMILY} | variables
        result = run(
            *(CMAKE, "-S", ROOT, "-B", tmp_path / "build", f"-DPython_EXECUTABLE={sys.executable}"),
            env=os.environ | {name: str(value) for name, value in variables.items()},
        )
        assert result.returncode == 1
        return " ".join(result.stderr.split())

    return configure


def test_a_folder_that_is_not_mlirs(complaint, tmp_path):
    assert "has no MLIRConfig.cmake" in complaint(MLIR_DIR=tmp_path)


@pytest.mark.parametrize("version", ["21.1.8", "23.1.0"])
def test_another_release(complaint, version):
    assert f"is MLIR {version}, but shapetools needs a release of MLIR 22" in complaint(version)


def test_no_bindings(complaint, tmp_path):
    assert "-DMLIR_ENABLE_BINDINGS_PYTHON=ON" in complaint(MLIR_PYTHON_PACKAGE=tmp_path)


def test_bindings_beside_the_build_that_do_not_import(complaint, tmp_path):
    package = tmp_path / "python_packages" / "mlir_core" / "mlir"
    (package / "_mlir_libs").mkdir(parents=True)
    (package / "ir.py").write_text("import _for_another_python")
    assert f"{package}: they cannot be imported" in complaint()


def test_bindings_of_another_version(complaint):
    assert re.search(r"headers are of version 22\.1\.99, but .* are of 22\.", complaint("22.1.99"))


def test_bindings_that_differ_in_assertions(complaint):
    assert "one with assertions and one without" in complaint(checks=not toolchain.HAS_ASSERTIONS)


@pytest.mark.debian
def test_a_compiler_of_the_other_family(complaint):
    [other] = {"g++", "clang++"} - {toolchain.COMPILER_FAMILY}
    assert f"Set CXX={toolchain.COMPILER_FAMILY}." in complaint(CXX=other)


def test_bindings_with_another_abi_of_nanobind(complaint, tmp_path):
    [library] = Path(toolchain.find_bindings(), "_mlir_libs").glob("libnanobind*.so")
    altered = re.sub(rb"v\d\d_system_", b"v18_system_", library.read_bytes())
    (tmp_path / library.name).write_bytes(altered)
    assert "pip install 'nanobind==2.11.*'" in complaint(LD_LIBRARY_PATH=tmp_path)


@pytest.mark.parametrize(
    ("variables", "settings", "takes_wheels"),
    [
        ({}, {}, True),
        ({"MLIR_DIR": "/mlir"}, {}, False),
        ({}, {"cmake.define.MLIR_DIR": "/mlir"}, False),
    ],
)
def test_only_the_default_takes_the_wheels(tmp_path, variables, settings, takes_wheels):
    hooks = f"""
import backend
print(backend.get_requires_for_build_wheel({settings}))
backend.prepare_metadata_for_build_wheel({str(tmp_path)!r}, {settings})
"""
    environment = os.environ | {"PYTHONPATH": str(ROOT / "cmake"), "MLIR_DIR": ""} | variables
    result = run(sys.executable, "-c", hooks, cwd=ROOT, env=environment)
    assert result.returncode == 0, result.stderr
    [metadata] = tmp_path.glob("*/METADATA")
    dependencies = re.findall(r"^Requires-Dist: ([^;\n]*)$", metadata.read_text(), re.M)
    assert "nanobind" in result.stdout and "numpy" in dependencies
    assert ("xtc-" in result.stdout) == ("xtc-" in "".join(dependencies)) == takes_wheels
