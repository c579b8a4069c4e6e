"""Times products, convolutions and two models at real sizes, beside OpenBLAS, PyTorch and IREE.

The models are exported with random weights into a folder, where a later run finds them. That and
the peers need a Python with torch, torch-mlir, transformers, iree-base-compiler and -runtime.
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from tables import print_row, two_digits
from threadpoolctl import threadpool_info, threadpool_limits

import shapetools

HERE = Path(__file__).resolve().parent
PEER = HERE / "peers" / "real_models.py"
MODELS = "gpt2", "resnet18"
GROUPS = "products", "convolutions", "models", "compiling", "cache"
IREE_FLAGS = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
)
RANDOM = np.random.default_rng(0)
REST = 0.15
"""The seconds for which the idle threads of a peer may still spin."""

Shape = tuple[int, ...]
Timer = Callable[[], float]


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def timer(function: Callable[..., object], *arguments: Any) -> Timer:
    def timed() -> float:
        start = time.perf_counter()
        function(*arguments)
        return time.perf_counter() - start

    return timed


def best_times(timers: list[Timer], runs: int, rest: float = 0) -> list[float]:
    """They take turns, so that all see the same load."""
    rounds = [[(time.sleep(rest), one())[1] for one in timers] for _ in range(runs)]
    return [min(times) for times in zip(*rounds, strict=True)]


def row(what: str, top: float, bottom: float) -> None:
    print_row(what, f"{two_digits(top * 1e3)} ÷ {two_digits(bottom * 1e3)} ms", top / bottom)


def random(shape: Shape) -> Any:
    return RANDOM.standard_normal(shape, np.float32)


def compiled(op: str, shapes: list[Shape], is_dynamic: bool = False) -> shapetools.Program:
    """`op` into zeros. Both of its inputs are arguments, so nothing is packed beforehand."""
    a, b, c = (
        f"tensor<{''.join('?x' if is_dynamic else f'{size}x' for size in shape)}f32>"
        for shape in shapes
    )
    sizes = ""
    if is_dynamic:
        sizes = f"""%0 = arith.constant 0 : index  %m = tensor.dim %a, %0 : {a}
                    %1 = arith.constant 1 : index  %n = tensor.dim %b, %1 : {b}"""
    text = f"""func.func @main(%a: {a}, %b: {b}) -> {c} {{
      {sizes}
      %empty = tensor.empty({"%m, %n" * is_dynamic}) : {c}
      %zero = arith.constant 0.0 : f32
      %zeros = linalg.fill ins(%zero : f32) outs(%empty : {c}) -> {c}
      %r = {op} ins(%a, %b : {a}, {b}) outs(%zeros : {c}) -> {c}
      return %r : {c}
    }}"""
    return shapetools.compile(text, threads=1)


def products(runs: int) -> None:
    def matmul(*axes: str) -> str:
        maps = ", ".join(f"affine_map<(m, n, k) -> ({one})>" for one in (*axes, "m, n"))
        return f"linalg.matmul indexing_maps = [{maps}]"

    squares, odd = [(1024, 1024)] * 3, [(1001, 997), (997, 1013), (1001, 1013)]
    for what, op, shapes, peer in (
        ("1,024²", "linalg.matmul", squares, np.matmul),
        ("1,024², dynamic", "linalg.matmul", squares, np.matmul),
        ("1,001 by 997 by 1,013", "linalg.matmul", odd, np.matmul),
        ("1,001 by 997 by 1,013, dynamic", "linalg.matmul", odd, np.matmul),
        ("16 of 256²", "linalg.batch_matmul", [(16, 256, 256)] * 3, np.matmul),
        ("1,024², left transposed", matmul("k, m", "k, n"), squares, lambda a, b: a.T @ b),
        ("1,024², right transposed", matmul("m, k", "n, k"), squares, lambda a, b: a @ b.T),
    ):
        program, inputs = compiled(op, shapes, "dynamic" in what), list(map(random, shapes[:2]))
        np.testing.assert_allclose(program(*inputs), peer(*inputs), atol=1e-3)
        times = best_times([timer(program, *inputs), timer(peer, *inputs)], runs)
        row(f"a product, {what} ÷ OpenBLAS", *times)


def convolutions(runs: int) -> None:
    """128 channels and filters, and a result of 56²."""
    for layout, weights in (("nchw", "fchw"), ("nhwc", "hwcf")):
        for window, stride in ((3, 1), (3, 2), (1, 1), (1, 2)):
            side = 55 * stride + window
            image, filters = random((1, 128, side, side)), random((128, 128, window, window))
            views = sliding_window_view(image[0], (window, window), (1, 2))[:, ::stride, ::stride]
            matrices = filters.reshape(128, -1), views.transpose(0, 3, 4, 1, 2).reshape(-1, 56**2)
            matrices = tuple(map(np.ascontiguousarray, matrices))
            expected = np.matmul(*matrices).reshape(1, 128, 56, 56)
            if layout == "nhwc":
                image, expected = (one.transpose(0, 2, 3, 1).copy() for one in (image, expected))
                filters = filters.transpose(2, 3, 1, 0).copy()
            op = f"linalg.conv_2d_{layout}_{weights} {{strides = dense<{stride}> : tensor<2xi64>}}"
            program = compiled(op, [image.shape, filters.shape, expected.shape])
            np.testing.assert_allclose(program(image, filters), expected, atol=1e-3)
            times = best_times([timer(program, image, filters), timer(np.matmul, *matrices)], runs)
            row(f"a convolution, {layout.upper()}, {window}², stride {stride} ÷ OpenBLAS", *times)


class Models:
    def __init__(self, python: str, folder: Path, runs: int) -> None:
        self._python, self._folder, self._runs = python, folder, runs
        for name in MODELS:
            if not (folder / f"{name}.npz").exists():
                subprocess.run([python, PEER, "export", name, folder], check=True)

    def calls(self, name: str) -> None:
        case = np.load(self._folder / f"{name}.npz")
        inputs = [case[key] for key in case if key.startswith("in")]
        timers = []
        for threads in (1, 2):
            program = shapetools.compile(self._folder / f"{name}.mlir", threads=threads)
            np.testing.assert_allclose(program(*inputs), case["out0"], rtol=1e-3, atol=1e-4)
            timers.append(timer(program, *inputs))
        peers = [("torch", 1), ("torch", 2)]
        if name == "gpt2":  # IREE takes many seconds for a call of the dynamic ResNet.
            subprocess.run(self._iree_command(name), check=True)
            peers.append(("iree", 1))
        with ExitStack() as stack:
            timers += [stack.enter_context(self._served(name, *peer)) for peer in peers]
            one, two, torch, torch_on_two, *iree = best_times(timers, self._runs, REST)
        row(f"`{name}` ÷ eager PyTorch", one, torch)
        for other in iree:
            row(f"`{name}` ÷ IREE", one, other)
        row(f"`{name}`: two threads ÷ one", two, one)
        row(f"`{name}`: the same in PyTorch", torch_on_two, torch)

    def compiling(self, name: str) -> None:
        """Both are whole processes on one CPU, from the text. Ours also fills an empty cache."""
        script = "import pathlib, shapetools, sys; shapetools.compile(pathlib.Path(sys.argv[1]))"
        command, rounds = [sys.executable, "-c", script, self._folder / f"{name}.mlir"], []
        for _ in range(math.ceil(self._runs / 5)):
            with tempfile.TemporaryDirectory() as cache:
                ours = usage_of(command, cache)
                rounds.append((ours, usage_of(self._iree_command(name), cache)))
        ours, iree = (min(side) for side in zip(*rounds, strict=True))
        row(f"compiling `{name}` ÷ `iree-compile`", ours.seconds, iree.seconds)
        measured = f"{ours.megabytes:.0f} ÷ {iree.megabytes:.0f} MB"
        print_row("the same, in memory", measured, ours.megabytes / iree.megabytes)

    def _iree_command(self, name: str) -> list[Any]:
        find = "from iree.compiler.tools import binaries; print(binaries.find_tool('iree-compile'))"
        tool = subprocess.check_output([self._python, "-c", find], text=True).strip()
        model = self._folder / f"{name}.mlir"
        return [tool, model, *IREE_FLAGS, "-o", model.with_suffix(".vmfb")]

    @contextmanager
    def _served(self, name: str, peer: str, threads: int) -> Iterator[Timer]:
        command = [self._python, PEER, peer, name, self._folder, f"--threads={threads}"]
        with subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

            def ask() -> float:
                server.stdin.write(b"\n")
                return float(server.stdout.readline())

            ask()  # It has started by then.
            yield ask


def usage_of(command: list[Any], cache: str) -> Usage:
    """GNU time is a small process, whose memory does not count towards its child's peak."""
    pin = partial(os.sched_setaffinity, 0, sorted(os.sched_getaffinity(0))[:1])
    variables = os.environ | {"XDG_CACHE_HOME": cache}
    timed = ["time", "--format=%e %M", *command]
    said = subprocess.run(timed, env=variables, preexec_fn=pin, capture_output=True, check=True)
    seconds, kilobytes = map(float, said.stderr.split()[-2:])
    return Usage(seconds, kilobytes / 1024)


def run_command(model: Path, case: Path | None = None) -> list[Any]:
    files = "--input", case or model.with_suffix(".npz"), "--output", os.devnull
    return [sys.executable, "-m", "shapetools", "run", model, *files]


def second_runs(folder: Path, runs: int) -> None:
    small = HERE.parent / "tests" / "models" / "gpt2"
    commands = {"`tests/models/gpt2`": run_command(small / "model.mlir", small / "case0.npz")}
    for model in sorted(folder.glob("*.mlir")):
        commands[f"`{model.stem}`"] = run_command(model)
    for what, command in commands.items():
        with tempfile.TemporaryDirectory() as cache:
            first, *later = (usage_of(command, cache).seconds for _ in range(2 + runs // 5))
        row(f"a second `run` of {what} ÷ the first", min(later), first)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="the one that has the peers")
    parser.add_argument("--folder", type=Path, default=HERE.parent / "build" / "real-models")
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    flags = parser.parse_args()
    with threadpool_limits(1):
        for pool in threadpool_info():
            print(f"{pool['internal_api']} {pool['version']}, kernel {pool.get('architecture')}\n")
        print("| what | measured | ratio |\n|---|---|---|")
        if "products" in flags.only:
            products(flags.runs)
        if "convolutions" in flags.only:
            convolutions(flags.runs)
    if {"models", "compiling"} & {*flags.only}:
        flags.folder.mkdir(parents=True, exist_ok=True)
        models = Models(flags.python, flags.folder, flags.runs)
        for name in MODELS:
            if "models" in flags.only:
                models.calls(name)
            if "compiling" in flags.only:
                models.compiling(name)
    if "cache" in flags.only:
        second_runs(flags.folder, flags.runs)


if __name__ == "__main__":
    main()
