"""Runs the programs of MLIR and LLVM, and the C compiler."""

import os
import re

from mlir import ir

from shapetools.errors import PassError, ShapetoolsError
from shapetools.ir.diagnostics import source_excerpt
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


def llvm_ir_of(module: ir.Module) -> str:
    """Not by the bindings, which crash on a module that cannot be translated."""
    text = module.operation.get_asm(enable_debug_info=True)
    try:
        return output_of(tool("mlir-translate"), "--mlir-to-llvmir", input=text)
    except ShapetoolsError as error:
        if found := re.search(r"^(.*:\d+:\d+): error: (.*)", str(error), re.MULTILINE):
            raise PassError(found[2], found[1], source_excerpt(found[1])) from None
        raise
