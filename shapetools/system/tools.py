"""Runs the programs of MLIR and LLVM, and the C compiler."""

import os

from shapetools.errors import ShapetoolsError
from shapetools.system.processes import run_program
from shapetools.toolchain import find_tool


def tool(name: str) -> str:
    if path := find_tool(name):
        return path
    raise ShapetoolsError(f"this needs the program {name}, which was not found")


def output_of(*command: str, folder: str | None = None, input: str = "") -> str:
    done = run_program(command, cwd=folder, input=input, text=True, errors="replace")
    if done.returncode:
        raise ShapetoolsError(f"{os.path.basename(command[0])} failed:\n{done.stderr.strip()}")
    return str(done.stdout)
