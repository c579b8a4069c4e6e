"""Compiles C++ against an installation."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from shapetools.errors import ShapetoolsError
from shapetools.ship.installation import Installation
from shapetools.toolchain import find_cxx_compiler

_MOST_LINES = 30


class CompileError(ShapetoolsError):
    """The compiler has refused the code."""


def compiler_for(installation: Installation) -> list[str]:
    """With the flags that its headers need."""
    if (command := find_cxx_compiler()) is None:
        named = f" named '{os.environ['CXX']}'" if os.environ.get("CXX") else ""
        raise ShapetoolsError(f"no C++ compiler{named} was found; install g++, or set CXX")
    return [*command, "-std=c++17", "-fno-rtti", *["-DNDEBUG"] * (not installation.has_assertions)]


def build_library(installation: Installation, source: Path, library: Path, flags: Sequence[str]) -> None:
    """MLIR's symbols stay undefined, for the process that loads it to supply."""
    headers = (f"-isystem{folder}" for folder in installation.include_dirs)
    command = [*compiler_for(installation), "-fPIC", "-shared", *flags, *headers, source.name]
    done = subprocess.run(
        [*command, "-o", library], cwd=source.parent, capture_output=True, check=False
    )
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines()
        first = next((at for at, line in enumerate(lines) if "error" in line), 0)
        shown = "\n".join(lines[max(first - 2, 0) :][:_MOST_LINES])
        raise CompileError(f"the C++ does not compile:\n{shown or f'status {done.returncode}'}")
