"""Where the MLIR and LLVM programs are. No other module knows which build is in use."""

import os
import sys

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


def runner_library() -> str:
    """What `vector.print` calls."""
    return os.path.join(os.path.dirname(tool_directories()[0]), "lib", "libmlir_c_runner_utils.so")


def find_libdevice() -> str | None:
    """NVIDIA's math library, which is linked into the kernels that need it."""
    toolkits = [os.path.join(folder, "nvidia", "cuda_nvcc") for folder in sys.path]
    toolkits += [os.environ.get("CUDA_HOME") or "/usr/local/cuda"]
    paths = (os.path.join(root, "nvvm", "libdevice", "libdevice.10.bc") for root in toolkits)
    return next(filter(os.path.isfile, paths), None)


def header_directories() -> list[str]:
    """The C++ headers of the MLIR and LLVM that run in this process, if they are installed."""
    folders = [os.path.join(os.path.dirname(tools), "include") for tools in tool_directories()]
    marks = ("mlir/IR/PatternMatch.h", "llvm/Config/llvm-config.h")
    return folders if all(map(os.path.isfile, map(os.path.join, folders, marks))) else []


def find_cxx_compiler() -> list[str] | None:
    """The command, which `CXX` may give with flags."""
    import shlex
    import shutil

    chosen = shlex.split(os.environ.get("CXX", ""))
    candidates = [chosen] if chosen else [["c++"], ["g++"], ["clang++"]]
    return next((command for command in candidates if shutil.which(command[0])), None)
