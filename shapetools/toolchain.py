"""Where the MLIR and LLVM programs are. No other module knows which build is in use."""

import os

import mlir.ir


def tool_directories() -> list[str]:
    """The folders that hold mlir-opt, FileCheck, `not` and their siblings."""
    site = os.path.dirname(os.path.dirname(mlir.ir.__file__))
    return [os.path.join(site, project, "bin") for project in ("mlir", "llvm")]


def find_tool(name: str) -> str | None:
    import shutil

    return shutil.which(name, path=os.pathsep.join(tool_directories())) or shutil.which(name)
