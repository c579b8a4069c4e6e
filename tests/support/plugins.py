"""Builds C++ plugins as their authors would for mlir-opt."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from shapetools.toolchain import find_cxx_compiler, find_tool, header_directories

TOY_SOURCES = Path(__file__).with_name("toy")
_GENERATED = {
    "ToyDialect.h.inc": ["-gen-dialect-decls"],
    "ToyDialect.cpp.inc": ["-gen-dialect-defs"],
    "ToyOps.h.inc": ["-gen-op-decls"],
    "ToyOps.cpp.inc": ["-gen-op-defs"],
    "toy_ops.py": ["-gen-python-op-bindings", "-bind-dialect=toy"],
}


class ToyPlugin(NamedTuple):
    library: Path
    """Both a dialect plugin and a pass plugin."""
    ods: Path
    include_dirs: list[Path]
    """With these, C++ can include "Toy.h"."""
    python_dir: Path
    """With this on its path, Python can import the op classes as `toy_ops`."""


def compile_library(source, library, *flags):
    headers = [f"-isystem{folder}" for folder in header_directories()]
    options = ["-std=c++17", "-O0", "-fno-rtti", "-fPIC", "-shared"]
    subprocess.run(
        [*find_cxx_compiler(), *options, *headers, source, "-o", library, *flags], check=True
    )
    return library


def build_toy(folder):
    """A folder that already has the library is taken as it is."""
    ods, library = TOY_SOURCES / "Toy.td", folder / "toy.so"
    plugin = ToyPlugin(library, ods, [TOY_SOURCES, folder], folder)
    if library.exists():
        return plugin
    tblgen = [find_tool("mlir-tblgen"), ods, *(f"-I{path}" for path in header_directories())]
    for name, flags in _GENERATED.items():
        subprocess.run([*tblgen, *flags, "-o", folder / name], check=True)
    # The classes are written to live in the package mlir.dialects.
    classes = folder / "toy_ops.py"
    classes.write_text(classes.read_text().replace("from ._ods", "from mlir.dialects._ods"))
    compile_library(TOY_SOURCES / "Toy.cpp", library, f"-I{folder}")
    return plugin
