"""Runs every model on the GPU against its framework's outputs, and times it beside the CPU.

It first builds what FOLDER lacks: two libraries for each model, with its cases beside them. A
full FOLDER can be copied to another machine, where this file needs only NumPy.
"""

import argparse
import ctypes
import shutil
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

MODELS = Path(__file__).resolve().parents[1] / "tests" / "models"
free = ctypes.CDLL(None).free
free.argtypes = [ctypes.c_void_p]


class Array(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("rank", ctypes.c_int64),
        ("shape", ctypes.c_int64 * 64),
        ("allocation", ctypes.c_void_p),
    ]


class Error(ctypes.Structure):
    _fields_ = [("message", ctypes.c_char_p), ("place", ctypes.c_char_p)]


def build(models: Path, folder: Path, targets: list[str]) -> None:
    for model in sorted(models.glob("*/model.mlir")):
        home = folder / model.parent.name
        home.mkdir(parents=True, exist_ok=True)
        for case in model.parent.glob("case*.npz"):
            shutil.copyfile(case, home / case.name)
        for target in targets:
            if not (home / f"{target}.so").exists():
                import shapetools

                shapetools.emit(model, "library", home / f"{target}.so", target=target)


def caller(library: Path, inputs: list[Any], dtypes: list[Any]) -> Callable[[], list[Any]]:
    entry = ctypes.CDLL(str(library.resolve()))[f"{library.stem.replace('-', '_')}_main"]
    arguments = [Array(array.ctypes.data, array.ndim, array.shape) for array in inputs]

    def call() -> list[Any]:
        results, error = [Array() for _ in dtypes], Error()
        if entry(*map(ctypes.byref, [*arguments, *results, error])):
            sys.exit(f"{library}: {error.message.decode()}")
        return [take(result, dtype) for result, dtype in zip(results, dtypes, strict=True)]

    return call


def take(result: Array, dtype: Any) -> Any:
    array = np.empty(result.shape[: result.rank], dtype)
    ctypes.memmove(array.ctypes.data, result.data, array.nbytes)
    free(result.allocation)
    return array


def check(path: Path, targets: list[str]) -> bool:
    case = np.load(path)
    inputs, expected = (
        [case[key].copy() for key in sorted(case) if key.startswith(side)] for side in ("in", "out")
    )
    matches, times = True, []
    for target in targets:
        call = caller(path.with_name(f"{target}.so"), inputs, [one.dtype for one in expected])
        for result, wanted in zip(call(), expected, strict=True):
            matches &= result.shape == wanted.shape and np.allclose(result, wanted, 1e-3, 1e-4)
        times.append(1e3 * min(timeit.repeat(call, number=1, repeat=20)))
    figures = f"{times[0]:.3f} ÷ {times[1]:.3f} ms | {times[0] / times[1]:.2f}"
    print(f"| `{path.parent.name}`, {path.stem} | {'yes' if matches else 'NO'} | {figures} |")
    return matches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--models", type=Path, default=MODELS, help="default: tests/models")
    parser.add_argument("--target", choices=["gpu", "gpu-emulated"], default="gpu")
    parser.add_argument("--build-only", action="store_true")
    flags = parser.parse_args()
    targets = [flags.target, "cpu"]
    build(flags.models, flags.folder, targets)
    cases = sorted(flags.folder.glob("*/case*.npz"))
    if not cases:
        sys.exit(f"there is no model in {flags.folder} or {flags.models}")
    if not flags.build_only:
        print(f"| model | matches | {flags.target} ÷ cpu | ratio |\n|---|---|---|---|")
        sys.exit(any([not check(case, targets) for case in cases]))


if __name__ == "__main__":
    main()
