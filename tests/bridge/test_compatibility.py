"""Importing shapetools beside an MLIR that it was not built for."""

import os
import re
import sys
from pathlib import Path

import pytest

from shapetools.toolchain import find_bindings
from support.helpers import SHAPETOOLS, run


def complaint_of_import(before="", **variables):
    result = run(sys.executable, "-c", f"{before}\nimport shapetools", env=os.environ | variables)
    assert result.returncode == 1, result.stderr
    complaint = result.stderr.partition("ImportError: shapetools was built for MLIR 22.")[2]
    assert "To use that MLIR: " in complaint and "MLIR_DIR=" in complaint, result.stderr
    return complaint


def with_altered_nanobind(folder, alter):
    """The variables under which the bindings load an edited copy of one of their libraries."""
    [library] = Path(find_bindings(), "_mlir_libs").glob("libnanobind*.so")
    (folder / library.name).write_bytes(alter(library.read_bytes()))
    return {"LD_LIBRARY_PATH": str(folder)}


@pytest.fixture
def another_package(tmp_path):
    (tmp_path / "mlir").mkdir()
    (tmp_path / "mlir" / "ir.py").touch()
    return {"PYTHONPATH": str(tmp_path)}


def test_missing_bindings():
    complaint = complaint_of_import("import sys; sys.modules['mlir'] = None")
    assert "bindings cannot be imported" in complaint


def test_another_package_is_named(another_package, tmp_path):
    assert f"{tmp_path / 'mlir'} is another MLIR" in complaint_of_import(**another_package)


def test_a_library_of_another_build_is_named(tmp_path):
    section_count = 60  # In the ELF header. The loader does not read it.
    variables = with_altered_nanobind(
        tmp_path, lambda code: code[:section_count] + b"\x7f" + code[section_count + 1 :]
    )
    complaint = complaint_of_import(**variables)
    assert re.search(rf"{re.escape(str(tmp_path))}/libnanobind\S+ is from another build", complaint)


def test_the_same_library_in_another_place_is_accepted(tmp_path):
    variables = with_altered_nanobind(tmp_path, lambda code: code)
    result = run(sys.executable, "-c", "import shapetools", env=os.environ | variables)
    assert result.returncode == 0, result.stderr


def test_another_abi_of_nanobind(tmp_path):
    variables = with_altered_nanobind(
        tmp_path, lambda code: re.sub(rb"v\d\d_system_", b"v99_system_", code)
    )
    assert "another nanobind ABI" in complaint_of_import(**variables)


def test_a_command_says_it_without_a_traceback(another_package):
    result = run(SHAPETOOLS, "opt", env=os.environ | another_package)
    assert result.returncode == 1
    assert result.stderr.startswith("shapetools: error: shapetools was built for MLIR 22.")


@pytest.fixture
def iree(tmp_path):
    """A package of that name whose library, like IREE's, needs another nanobind than ours."""
    folder = tmp_path / "iree" / "compiler" / "_mlir_libs"
    folder.mkdir(parents=True)
    [ours] = Path(find_bindings(), "_mlir_libs").glob("libnanobind*.so")
    build = ["cc", "-shared", "-fPIC", "-xc", "-", "-o"]
    nanobind = "int nanobind_of_iree;"
    run(*build, folder / ours.name, f"-Wl,-soname,{ours.name}", stdin=nanobind, check=True)
    user = "extern int nanobind_of_iree; int *used = &nanobind_of_iree;"
    linking = ["-xnone", folder / ours.name, f"-Wl,-rpath,{folder}"]
    run(*build, folder / "_mlir.so", *linking, stdin=user, check=True)
    (folder / "__init__.py").write_text(
        "import ctypes, sys\n"
        "if 'shapetools' in sys.modules: from . import _mlir\n"
        "else: ctypes.CDLL(__path__[0] + '/_mlir.so')\n"
    )
    return {**os.environ, "PYTHONPATH": str(tmp_path)}


@pytest.mark.parametrize(
    "modules", ["shapetools, iree.compiler._mlir_libs", "iree.compiler._mlir_libs, shapetools"]
)
def test_the_clash_with_iree_is_named(modules, iree):
    result = run(sys.executable, "-c", f"import {modules}", env=iree)
    assert "ImportError: shapetools and iree.compiler cannot be imported" in result.stderr
