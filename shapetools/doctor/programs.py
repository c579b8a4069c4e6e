"""Probes of the programs that shapetools starts."""

import glob
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator

from shapetools import toolchain
from shapetools.doctor.results import Found, ProbeResult, Problem
from shapetools.system.clang_format import find_clang_format

SHIPPING = "ship and --native"
_LIBRARIES = "compile --emit library"
_TOOLS = {
    "mlir-opt": "ship, and comparisons with stock MLIR",
    "mlir-pdll": "loading .pdll files",
    "mlir-translate": "compile --emit llvm and --emit library",
    "llvm-tblgen": SHIPPING,
    "FileCheck": "lit tests, and ship",
    "opt": _LIBRARIES,
    "llc": _LIBRARIES,
    "llvm-config": _LIBRARIES,
}
_USUAL_PREFIXES = ("/usr/lib*/llvm*22*", "/opt/llvm*", "/usr/local")


def tools() -> Iterator[ProbeResult]:
    for name, needed_for in _TOOLS.items():
        result = _program(name, toolchain.find_tool(name), needed_for, toolchain.how_to_get_tools())
        if isinstance(result, Found) and not _is_of_our_release(result.details):
            details = f"{result.details}, but MLIR is {toolchain.MLIR_VERSION}"
            result = Problem(
                name, needed_for, toolchain.how_to_get_tools(), details, is_broken=True
            )
        yield result
    lit = shutil.which("lit", path=os.path.dirname(sys.executable)) or shutil.which("lit")
    yield _program("lit", lit, "lit tests", "pip install lit")


def clang_format() -> ProbeResult:
    return _program("clang-format", find_clang_format(), "ship", "pip install clang-format")


def c_compiler() -> ProbeResult:
    command = shlex.split(os.environ.get("CC") or "cc")
    return _program("C compiler", shutil.which(command[0]), _LIBRARIES, _installing("gcc", "CC"))


def cxx_compiler() -> ProbeResult:
    name, family = "C++ compiler", toolchain.COMPILER_FAMILY
    remedy = _installing(family.replace("clang++", "clang"), "CXX")
    command = toolchain.find_cxx_compiler()
    result = _program(name, shutil.which(command[0]) if command else None, SHIPPING, remedy)
    if command and isinstance(result, Found):
        is_clang = "__clang__" in _run(*command, "-dM", "-E", "-xc++", os.devnull).stdout
        if is_clang != (family == "clang++"):
            details = f"{result.details}\nMLIR was compiled by {family}, and names traits its way"
            return Problem(name, SHIPPING, f"set CXX={family}", details, is_broken=True)
    return result


def other_installs() -> Iterator[ProbeResult]:
    """Other installations of MLIR 22, which are found by their mlir-opt."""
    folders = [*os.get_exec_path()]
    folders += [folder for prefix in _USUAL_PREFIXES for folder in glob.glob(f"{prefix}/bin")]
    if mlir_dir := os.environ.get("MLIR_DIR"):
        folders.append(os.path.join(mlir_dir, "..", "..", "..", "bin"))
    found = (shutil.which(name, path=at) for at in folders for name in ("mlir-opt", "mlir-opt-22"))
    others = {os.path.realpath(path) for path in found if path}
    for path in sorted(others - {os.path.realpath(toolchain.find_tool("mlir-opt") or "")}):
        banner = _run(path, "--version").stdout
        if _is_of_our_release(version := _version_in(banner)):
            assertions = "with" if "with assertions" in banner else "without"
            yield Found("other MLIR", f"{version} {assertions} assertions, {path}")


def _program(name: str, path: str | None, needed_for: str, remedy: str) -> ProbeResult:
    if path is None:
        return Problem(name, needed_for, remedy)
    done = _run(path, "--version")
    if done.returncode:
        details = f"{path} does not run\n{done.stderr.strip()}"
        return Problem(name, needed_for, remedy, details, is_broken=True)
    return Found(name, f"{_version_in(done.stdout)}, {path}")


def _installing(package: str, variable: str) -> str:
    if chosen := os.environ.get(variable):
        return f"{variable} is '{chosen}'; correct it, or unset it"
    return f"apt install {package}, or set {variable}"


def _run(*command: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command, input="", capture_output=True, text=True, errors="replace", timeout=30
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 1, "", str(error))


def _version_in(banner: str) -> str:
    found = re.search(r"\d+\.\d+\.\d+", banner)
    return found[0] if found else "an unknown version"


def _is_of_our_release(version: str) -> bool:
    return version.partition(".")[0] == toolchain.MLIR_VERSION.partition(".")[0]
