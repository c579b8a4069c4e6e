"""clang-format, in the style of upstream's MLIR."""

import os
import shutil
import sys

from shapetools.errors import ShapetoolsError
from shapetools.system.processes import run_program
from shapetools.toolchain import find_tool

_STYLE = "{BasedOnStyle: LLVM, AlwaysBreakTemplateDeclarations: Yes}"


def find_clang_format() -> str | None:
    beside_python = shutil.which("clang-format", path=os.path.dirname(sys.executable))
    return beside_python or find_tool("clang-format")


def formatted(code: str) -> str:
    if (program := find_clang_format()) is None:
        raise ShapetoolsError("clang-format was not found; `shapetools doctor` says how to get it")
    command = [program, f"--style={_STYLE}", "--assume-filename=a.cpp"]
    done = run_program(command, input=code.encode())
    if done.returncode:
        raise ShapetoolsError(f"clang-format failed: {done.stderr.decode(errors='replace')}")
    return str(done.stdout, "utf-8")
