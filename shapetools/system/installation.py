"""An installed MLIR to compile against: the one in this process, or any other of its version."""

import mmap
import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from shapetools import toolchain
from shapetools.errors import ShapetoolsError, UsageError

_MAJOR_VERSION = "22"


class Installation(NamedTuple):
    include_dirs: tuple[str, ...]
    tool_dirs: tuple[str, ...]
    family: str
    """That of the compiler which built it: "g++" or "clang++"."""
    flags: tuple[str, ...]
    """For C++ that is to share its ABI."""

    def tool(self, name: str) -> str:
        found = shutil.which(name, path=os.pathsep.join(self.tool_dirs))
        # The test is of this installation's own mlir-opt. Any FileCheck will do.
        if found := found or (None if name == "mlir-opt" else toolchain.find_tool(name)):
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


def own_installation() -> Installation:
    if not (headers := toolchain.header_directories()):
        raise ShapetoolsError(
            f"MLIR's C++ headers are not installed; {toolchain.how_to_get_headers()}"
        )
    folders, flags = toolchain.tool_directories(), toolchain.cxx_flags()
    return Installation(tuple(headers), tuple(folders), toolchain.COMPILER_FAMILY, tuple(flags))


def installation_at(path: str | os.PathLike[str]) -> Installation:
    """`path` is its prefix, or its `MLIR_DIR`."""
    given = Path(path).resolve()
    prefixes = [given, *given.parents[2:3]]
    for prefix in (one for one in prefixes if (one / "include" / "mlir" / "IR").is_dir()):
        found = Installation((str(prefix / "include"),), (str(prefix / "bin"),), "", ())
        if not found.version:
            raise UsageError(f"'{prefix}' has MLIR's headers, but not those of LLVM")
        if found.version.partition(".")[0] != _MAJOR_VERSION:
            raise UsageError(f"'{prefix}' is MLIR {found.version}, and not MLIR {_MAJOR_VERSION}")
        is_checked = found.setting("abi-breaking.h", "LLVM_ENABLE_ABI_BREAKING_CHECKS") == "1"
        flags = "-std=c++17", "-fno-rtti", "-UNDEBUG" if is_checked else "-DNDEBUG"
        files = [Path(found.tool("mlir-opt")), *sorted(prefix.glob("lib*/libMLIR*.so*"))]
        return found._replace(family=_family_of(files), flags=flags)
    raise UsageError(f"'{path}' is no installation of MLIR: it has no include/mlir")


def _family_of(files: list[Path]) -> str:
    """MLIR knows a trait by its name, which is in the binary as the compiler has spelled it."""
    for path in (one for one in files if one.stat().st_size):
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
            if (start := content.find(b"mlir::OpTrait::ConstantLike<")) >= 0:
                return "clang++" if content[start : start + 64].count(b"Like<Empty>") else "g++"
    return "g++"
