"""Imports the bindings in the folder that it is given, and prints a CMake script about them."""

import ctypes
import importlib
import mmap
import re
import sys
from pathlib import Path

_OF_MLIR = re.compile(r"lib(MLIR|LLVM|nanobind)")
_CONTEXT_DESTRUCTOR = "_ZN4mlir11MLIRContextD1Ev"
_ABI_CHECKS_ARE_ON = "_ZN4llvm23EnableABIBreakingChecksE"


def loaded_libraries() -> list[Path]:
    lines = Path("/proc/self/maps").read_text().splitlines()
    paths = {Path(line[line.index("/") :]) for line in lines if "/" in line}
    return sorted(path for path in paths if _OF_MLIR.match(path.name))


def first_match(pattern: bytes, libraries: list[Path]) -> str:
    for path in libraries:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
            if found := re.search(pattern, content):
                return found[1].decode()
    return ""


def version_of(library: ctypes.CDLL) -> str:
    if not hasattr(library, "LLVMGetVersion"):
        return ""  # A static build may have left it out.
    parts = [ctypes.c_uint() for _ in range(3)]
    library.LLVMGetVersion(*map(ctypes.byref, parts))
    return ".".join(str(part.value) for part in parts)


def describe(package: Path) -> dict[str, object]:
    sys.path.insert(0, str(package.parent))
    try:
        importlib.import_module("mlir.ir")
    except ImportError as error:
        sys.exit(f"they cannot be imported ({error}). Build them for {sys.executable}.")
    libraries = loaded_libraries()

    def named(prefix: str) -> list[Path]:
        return [path for path in libraries if path.name.startswith(prefix)]

    if not (named("libMLIRPythonSupport-") and named("libMLIRPythonCAPI")):
        sys.exit("they lack the libraries of MLIR 22's bindings. Use those of MLIR 22.")
    c_api = ctypes.CDLL(str(named("libMLIRPythonCAPI")[0]))
    if not hasattr(c_api, _CONTEXT_DESTRUCTOR):
        sys.exit("they hide MLIR's C++ symbols. Build them without CMAKE_CXX_VISIBILITY_PRESET.")
    trait = first_match(rb"DesiredTypeName = mlir::OpTrait::IsTerminator<(\w+)", named("libMLIR"))
    return {
        "LIBRARIES": ";".join(map(str, libraries)),
        "DOMAIN": named("libMLIRPythonSupport-")[0].name.partition("-")[2].partition(".")[0],
        "VERSION": version_of(c_api),
        "ABI_CHECKS": int(hasattr(c_api, _ABI_CHECKS_ARE_ON)),
        "COMPILER": {"Empty": "Clang", "mlir": "GNU"}.get(trait, ""),
        "NANOBIND_ABI": first_match(rb"v(\d+)\w*_system_", named("libnanobind")),
    }


if __name__ == "__main__":
    for name, value in describe(Path(sys.argv[1])).items():
        print(f"set(BINDINGS_{name} [=[{value}]=])")
