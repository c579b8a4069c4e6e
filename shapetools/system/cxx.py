"""Compiles C++ against an installation."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from shapetools.errors import ShapetoolsError
from shapetools.system.installation import Installation
from shapetools.system.processes import run_program
from shapetools.toolchain import COMPILER_FAMILY, find_cxx_compiler

_MAX_LINES = 30


class CompileError(ShapetoolsError):
    """The compiler has refused the code."""


def compiler_for(installation: Installation) -> list[str]:
    """With the flags that its headers need."""
    family, chosen = installation.family, os.environ.get("CXX")
    if chosen or family == COMPILER_FAMILY:
        command = find_cxx_compiler()
    else:
        command = [family] if shutil.which(family) else None
    if not command:
        raise ShapetoolsError(f"no C++ compiler named '{chosen or family}' was found")
    banner = run_program([*command, "--version"]).stdout
    if (b"clang" in banner) != (family == "clang++"):
        raise ShapetoolsError(
            f"this MLIR was built with {family}, and would not know the traits in code from"
            f" {command[0]}; set CXX={family}"
        )
    return [*command, *installation.flags]


def build_library(
    installation: Installation, source: Path, library: Path, flags: Sequence[str]
) -> None:
    """MLIR's symbols stay undefined, for the process that loads it to supply."""
    headers = (f"-isystem{folder}" for folder in installation.include_dirs)
    command = [*compiler_for(installation), "-fPIC", "-shared", *flags, *headers, source.name]
    if installation.family == "g++":  # Collecting garbage is a seventh of its time on MLIR.
        command += ["--param", "ggc-min-heapsize=1048576"]
    done = run_program([*command, "-o", library], cwd=source.parent)
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines()
        first = next((at for at, line in enumerate(lines) if "error" in line), 0)
        shown = "\n".join(lines[max(first - 2, 0) :][:_MAX_LINES])
        raise CompileError(f"the C++ does not compile:\n{shown or f'status {done.returncode}'}")
