"""From the LLVM dialect to LLVM IR."""

import re

from mlir import ir

from shapetools.errors import PassError, ShapetoolsError
from shapetools.ir.diagnostics import source_excerpt
from shapetools.system.tools import output_of, tool


def llvm_ir_of(module: ir.Module) -> str:
    """Runs mlir-translate, since the bindings crash on a module that cannot be translated."""
    text = module.operation.get_asm(enable_debug_info=True)
    try:
        return output_of(tool("mlir-translate"), "--mlir-to-llvmir", input=text)
    except ShapetoolsError as error:
        if found := re.search(r"^(.*:\d+:\d+): error: (.*)", str(error), re.MULTILINE):
            raise PassError(found[2], found[1], source_excerpt(found[1])) from None
        raise
