"""An installed MLIR to compile against: the one in this process, or any other of its version."""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from shapetools.errors import ShapetoolsError, UsageError
from shapetools.toolchain import find_tool, header_directories, tool_directories

_MAJOR_VERSION = "22"


class Installation(NamedTuple):
    include_dirs: tuple[str, ...]
    tool_dirs: tuple[str, ...]

    def tool(self, name: str) -> str:
        found = shutil.which(name, path=os.pathsep.join(self.tool_dirs))
        # The proof is about this installation's own mlir-opt. Any FileCheck will do.
        if found := found or (name != "mlir-opt" and find_tool(name)):
            return found
        raise ShapetoolsError(f"there is no {name} in {' or '.join(self.tool_dirs)}")

    def setting(self, header: str, name: str) -> str:
        """What a header of llvm/Config defines."""
        files = (Path(folder, "llvm", "Config", header) for folder in self.include_dirs)
        text = next((file.read_text() for file in files if file.is_file()), "")
        found = re.search(rf'#define {name} "?([^\s"]+)', text)
        return found[1] if found else ""

    @property
    def version(self) -> str:
        return self.setting("llvm-config.h", "LLVM_VERSION_STRING")

    @property
    def has_assertions(self) -> bool:
        return self.setting("abi-breaking.h", "LLVM_ENABLE_ABI_BREAKING_CHECKS") == "1"


def own_installation() -> Installation:
    if not (headers := header_directories()):
        raise ShapetoolsError(
            "MLIR's C++ headers are not installed; `shapetools doctor` says how to get them"
        )
    return Installation(tuple(headers), tuple(tool_directories()))


def installation_at(path: str | os.PathLike[str]) -> Installation:
    """`path` is its prefix, or its `MLIR_DIR`."""
    given = Path(path).resolve()
    prefixes = [given, *given.parents[2:3]]
    for prefix in (one for one in prefixes if (one / "include" / "mlir").is_dir()):
        found = Installation((str(prefix / "include"),), (str(prefix / "bin"),))
        if not found.version:
            raise UsageError(f"'{prefix}' has MLIR's headers, but not those of LLVM")
        if found.version.partition(".")[0] != _MAJOR_VERSION:
            raise UsageError(f"'{prefix}' is MLIR {found.version}, and not MLIR {_MAJOR_VERSION}")
        return found
    raise UsageError(f"'{path}' is no installation of MLIR: it has no include/mlir")
