"""Runs every model on the GPU against its framework's outputs, and times it beside the CPU.

It first builds what FOLDER lacks: two libraries for each model, with its cases beside them. A
full FOLDER can be copied to another machine, where this file needs only NumPy.

With --operations, it checks reductions and matrix products against NumPy instead, and times them
beside PyTorch on the GPU, or beside NumPy without PyTorch. Those times leave out the copies.
"""

import argparse
import ctypes
import importlib.util
import math
import shutil
import sys
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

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


class Operation(NamedTuple):
    """`result += einsum(subscripts, *inputs)`"""

    subscripts: str
    sizes: dict[str, int]
    dtype: str = "float32"
    is_static: bool = False

    def axes(self) -> list[str]:
        return self.subscripts.replace("->", ",").split(",")

    def text(self) -> str:
        """A program that repeats the operation, so that its time can be told from the copies'."""
        element, loops = f"f{8 * np.dtype(self.dtype).itemsize}", ", ".join(self.sizes)
        sizes = {loop: f"{size}x" if self.is_static else "?x" for loop, size in self.sizes.items()}
        *inputs, result = types = [
            f"memref<{''.join(sizes[loop] for loop in one)}{element}>" for one in self.axes()
        ]
        maps = ", ".join(f"affine_map<({loops}) -> ({', '.join(one)})>" for one in self.axes())
        kinds = (f'"{"parallel" if loop in self.axes()[-1] else "reduction"}"' for loop in sizes)
        names = ["%a", "%b"][: len(inputs)]
        arguments = ", ".join(map("{}: {}".format, [*names, "%result"], types))
        elements = ", ".join(f"{name}i: {element}" for name in names)
        product = f"%term = arith.mulf %ai, %bi : {element}" if len(inputs) == 2 else ""
        return f"""func.func @main({arguments}, %rounds: index) {{
          %zero = arith.constant 0 : index
          %one = arith.constant 1 : index
          scf.for %round = %zero to %rounds step %one {{
            linalg.generic {{indexing_maps = [{maps}], iterator_types = [{", ".join(kinds)}]}}
                ins({", ".join(names)} : {", ".join(inputs)}) outs(%result : {result}) {{
              ^bb0({elements}, %total: {element}):
                {product}
                %sum = arith.addf %total, {"%term" if product else "%ai"} : {element}
                linalg.yield %sum : {element}
            }}
          }}
          return
        }}"""


CUBE = dict.fromkeys("mnk", 4096)
OPERATIONS = {
    "sum": Operation("i->", {"i": 2**26}),
    "few_rows": Operation("ij->i", {"i": 4, "j": 2**24}),
    "many_rows": Operation("ij->i", {"i": 2**16, "j": 768}),
    "columns": Operation("ij->j", {"i": 2**18, "j": 200}),
    "matvec": Operation("mk,k->m", {"m": 8192, "k": 8192}),
    "matmul": Operation("mk,kn->mn", CUBE),
    "matmul_static": Operation("mk,kn->mn", CUBE, is_static=True),
    "matmul_f64": Operation("mk,kn->mn", CUBE, "float64"),
    "matmul_odd_transposed": Operation("mk,nk->mn", {"m": 1001, "n": 2003, "k": 777}),
    "batch_matmul": Operation("bmk,bkn->bmn", {"b": 96, "m": 512, "n": 512, "k": 64}),
}


def operations_for(target: str) -> dict[str, Operation]:
    """The emulator gets the square root of each size."""
    shrink = math.isqrt if target == "gpu-emulated" else int
    return {
        name: one._replace(sizes={loop: shrink(size) for loop, size in one.sizes.items()})
        for name, one in OPERATIONS.items()
    }


def build_operation(operation: Operation, library: Path, target: str) -> None:
    if not library.exists():
        import shapetools

        library.parent.mkdir(parents=True, exist_ok=True)
        shapetools.emit(operation.text(), "library", library, target=target)


def time_of_a_round(repeat: Callable[[int], object], rounds: int) -> float:
    """In ms, without what a call costs once."""
    once, often = (
        min(timeit.repeat(partial(repeat, n), number=1, repeat=3)) for n in (1, 1 + rounds)
    )
    return 1e3 * (often - once) / rounds


def peer_for(operation: Operation, inputs: list[Any]) -> tuple[str, Callable[[int], object]]:
    torch = importlib.import_module("torch") if importlib.util.find_spec("torch") else None
    if torch is None or not torch.cuda.is_available():
        compute = partial(np.einsum, operation.subscripts, *inputs, optimize=True)
        return "NumPy", timeit.Timer(compute).timeit
    torch.backends.cuda.matmul.allow_tf32 = False
    tensors = [torch.from_numpy(one).cuda() for one in inputs]

    def repeat(rounds: int) -> None:
        for _ in range(rounds):
            torch.einsum(operation.subscripts, *tensors)
        torch.cuda.synchronize()

    return "PyTorch", repeat


def check_operation(name: str, operation: Operation, library: Path, rounds: int) -> bool:
    # Sums of these small integers are exact in any order.
    random = np.random.default_rng(0)
    *inputs, result = (
        random.integers(-3, 4, [operation.sizes[loop] for loop in one]).astype(operation.dtype)
        for one in operation.axes()
    )
    wanted = result + np.einsum(operation.subscripts, *inputs, optimize=True)
    count = np.array(1, np.int64)
    call = caller(library, [*inputs, result, count], [])

    def repeat(rounds: int) -> None:
        count[()] = rounds
        call()

    repeat(1)
    matches, (peer, repeat_peer) = np.array_equal(result, wanted), peer_for(operation, inputs)
    own = time_of_a_round(repeat, rounds)
    other = time_of_a_round(repeat_peer, rounds if peer == "PyTorch" else 2)
    figures = f"{own:.3f} ÷ {other:.3f} ms | {own / other:.2f}"
    print(f"| `{name}` | {'yes' if matches else 'NO'} | {peer} | {figures} |", flush=True)
    return matches


def run_operations(folder: Path, target: str, only_builds: bool) -> bool:
    operations, rounds = operations_for(target), 100 if target == "gpu" else 2
    libraries = {name: folder / "operations" / name / f"{target}.so" for name in operations}
    for name, library in libraries.items():
        build_operation(operations[name], library, target)
    if only_builds:
        return True
    print(f"| operation | matches | peer | {target} ÷ peer | ratio |\n|---|---|---|---|---|")
    return all(
        [check_operation(name, operations[name], libraries[name], rounds) for name in operations]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--models", type=Path, default=MODELS, help="default: tests/models")
    parser.add_argument("--target", choices=["gpu", "gpu-emulated"], default="gpu")
    parser.add_argument("--build-only", action="store_true")
    parser.add_argument("--operations", action="store_true", help="in place of the models")
    flags = parser.parse_args()
    if flags.operations:
        sys.exit(not run_operations(flags.folder, flags.target, flags.build_only))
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
