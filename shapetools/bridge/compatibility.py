"""Refuses any MLIR but the one that the bridge was built for, with which it could only crash."""

import importlib
import os
import sys
from collections.abc import Sequence

from shapetools import toolchain

_IREE = "iree.compiler._mlir_libs"
_CLASH = (
    "shapetools and iree.compiler cannot be imported into one process: each has a"
    " libnanobind-mlir.so of its own, and only the first is loaded. Run IREE in another process,"
    " as --syntax-from iree-opt does"
)


class _IreeFinder:
    """Explains the undefined symbol on which a later import of IREE would fail."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> None:
        if name != f"{_IREE}._mlir":
            return
        import ctypes
        from importlib.machinery import PathFinder

        if spec := PathFinder.find_spec(name, path):
            try:
                ctypes.CDLL(spec.origin)
            except OSError as error:
                if "nanobind" in str(error):
                    raise ImportError(_CLASH, name=name) from None


def import_bindings() -> None:
    try:
        importlib.import_module("mlir.ir")
    except ImportError as error:
        if _IREE in sys.modules:
            raise ImportError(_CLASH, name=__package__) from None
        raise mismatch(f"MLIR's Python bindings cannot be imported: {error}") from None
    sys.meta_path.insert(0, _IreeFinder)
    loaded = _mapped_files()
    if loaded is None:
        return
    for name, start in toolchain.LIBRARY_STARTS.items():
        if name not in loaded:
            package = toolchain.find_bindings()
            raise mismatch(f"the package in {package} is another MLIR, which does not load {name}")
        with open(loaded[name], "rb", buffering=0) as library:
            if library.read(len(start) // 2).hex() != start:
                raise mismatch(f"{loaded[name]} is from another build, or was rebuilt since")


def mismatch(cause: str) -> ImportError:
    return ImportError(
        f"shapetools was built for MLIR {toolchain.MLIR_VERSION} from {toolchain.MLIR_ORIGIN},"
        f" but {cause}\n"
        f"To use that MLIR: {toolchain.how_to_get_bindings()}\n"
        f"To build for another, or for one that has changed: {toolchain.how_to_rebuild()}",
        name=__package__,
    )


def _mapped_files() -> dict[str, str] | None:
    """Paths by name. The loader's choice counts, since LD_LIBRARY_PATH can override a run path."""
    try:
        with open("/proc/self/maps", "rb") as maps:
            lines = os.fsdecode(maps.read()).splitlines()
    except OSError:
        return None
    paths = {line[line.index("/") :] for line in lines if "/lib" in line}
    return {path.rpartition("/")[2]: path for path in paths}
