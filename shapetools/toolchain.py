"""Where the MLIR and LLVM programs are. No other module knows which build is in use."""

import os

import mlir.ir

from shapetools.bridge import native


def tool_directories() -> list[str]:
    """The folders that hold mlir-opt, FileCheck, `not` and their siblings."""
    site = os.path.dirname(os.path.dirname(mlir.ir.__file__))
    return [os.path.join(site, project, "bin") for project in ("mlir", "llvm")]


def include_directory() -> str:
    """What PDLL may include: the .td files of the MLIR that the bridge was built with."""
    return os.path.join(os.path.dirname(native.__file__), "include")


def find_tool(name: str) -> str | None:
    import shutil

    return shutil.which(name, path=os.pathsep.join(tool_directories())) or shutil.which(name)
