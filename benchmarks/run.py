"""Measures shapetools beside its peers in one run, and prints the tables of docs/performance.md.

`ci/benchmark run` runs it, and installs xDSL.
"""

import argparse
import importlib.util
import json
import math
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from large_inputs import LARGE_INPUTS
from tables import print_row, two_digits

from shapetools.system.cxx import build_library
from shapetools.system.installation import own_installation

HERE = Path(__file__).resolve().parent
PEERS = HERE / "peers"
MODELS = HERE.parent / "tests" / "models"
SHAPETOOLS = Path(sys.executable).with_name("shapetools")
Measure = Callable[[], float]


class Effort(NamedTuple):
    runs: int
    is_quick: bool

    def size(self, full: int) -> int:
        return max(full // 100, 2) if self.is_quick else full

    def rewrite_workloads(self) -> list[tuple[str, int]]:
        return [("chain", self.size(100_000)), ("shape", self.size(10_000))]


def output_of(script: Path, *arguments: object) -> dict[str, float]:
    command = [sys.executable, "-B", script, *map(str, arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def ours(what: str, name: str, size: int, field: str = "seconds", mode: str = "warm") -> Measure:
    return lambda: output_of(HERE / "measure.py", what, name, size, mode)[field]


def peer(script: str, name: str, size: int) -> Measure:
    return lambda: output_of(PEERS / script, name, size)["us_per_rewrite"] * size / 1e6


def wall_time(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return time.perf_counter() - start


def cpu_time(*command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(what: str, top: Measure, bottom: Measure, runs: int, unit: str) -> None:
    """The two take turns, so that both see the same load; the best run of each counts."""
    pairs = [(top(), bottom()) for _ in range(runs)]
    first, second = map(min, zip(*pairs, strict=True))
    scale = 1e3 if unit == "ms" else 1 / 1024
    ratio = first / second if second else math.nan  # A small input may take no new memory.
    print_row(what, f"{two_digits(first * scale)} ÷ {two_digits(second * scale)} {unit}", ratio)


def scaling(what: str, name: str, full_size: int, effort: Effort) -> None:
    size, runs = effort.size(full_size), effort.runs
    label = f"`{name}` {10 * size:,} ÷ {size:,}, " + (
        "a pattern" if what == "pattern" else f"`{what}`"
    )
    for field, unit, kind in (("seconds", "ms", "time"), ("kib", "MiB", "memory")):
        large, small = ours(what, name, 10 * size, field), ours(what, name, size, field)
        compare(f"{label}: {kind}", large, small, runs if unit == "ms" else 1, unit)


def beside_canonicalize(name: str, size: int, runs: int) -> None:
    library, stock = ours("shape-canonicalize", name, size), ours("canonicalize", name, size)
    compare(f"`{name}`: `shape-canonicalize` ÷ `canonicalize`", library, stock, runs, "ms")


def analysis(effort: Effort) -> None:
    for model in ("gpt2", "bert"):
        beside_canonicalize(model, 1, effort.runs)
    library, stock = (
        ours(what, "gpt2", 1, mode="cold") for what in ("shape-canonicalize", "canonicalize")
    )
    label = "`gpt2`, the first call in a process: `shape-canonicalize` ÷ `canonicalize`"
    compare(label, library, stock, effort.runs, "ms")
    scaling("analysis", "layernorms", 15, effort)
    scaling("shape-canonicalize", "layernorms", 15, effort)


SIZES = {"checks": 30, "wide": 30, "blocks": 300, "hoist": 400, "concat": 200}


def large_inputs(effort: Effort) -> None:
    for name, full_size in SIZES.items():
        size = effort.size(full_size)
        with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
            print(LARGE_INPUTS[name](10 * size), file=file, flush=True)
            for what in ("shape-canonicalize", "print-shapes", "shape-canonicalize,print-shapes"):
                large_input(name, size, what, file.name, effort.runs)


def large_input(name: str, size: int, what: str, path: str, runs: int) -> None:
    """One row. The measurements take turns, and the best run of each counts."""
    flags = [f"--{flag}" for flag in what.split(",")]
    stock = own_installation().tool("mlir-opt"), "--mlir-disable-threading", "--canonicalize"

    def measure() -> list[float]:
        large, small = (output_of(HERE / "measure.py", what, name, n) for n in (10 * size, size))
        return [
            *(large["seconds"], small["seconds"], large["kib"], small["kib"]),
            *(cpu_time(SHAPETOOLS, "opt", path, *flags), cpu_time(*stock, path)),
            ours("canonicalize", name, 10 * size)(),
        ]

    best = map(min, zip(*(measure() for _ in range(runs)), strict=True))
    large, small, large_kib, small_kib, command, stock_command, stock_pass = best
    ratios = large / small, large_kib / max(small_kib, 1), command / stock_command
    print_row(f"`{name}` {10 * size:,}", f"`{' '.join(flags)}`", large, *ratios, large / stock_pass)


def rewriting(effort: Effort) -> None:
    row = partial(compare, runs=effort.runs, unit="ms")
    for name, size in effort.rewrite_workloads():
        python = ours("pattern", name, size)
        official = peer("rewrite_official.py", name, size)
        row(
            f"`{name}` {size:,}: a Python pattern ÷ the official callback",
            python,
            official,
        )
        first = ours("pattern", name, size, mode="cold")
        row(f"`{name}` {size:,}: the same, on the first call in a process", first, official)
        if importlib.util.find_spec("xdsl"):
            xdsl = peer("rewrite_xdsl.py", name, size)
            row(
                f"`{name}` {size:,}: xDSL ÷ a Python pattern",
                xdsl,
                python,
                runs=min(effort.runs, 2),
            )

    beside_canonicalize("chain", effort.size(100_000), effort.runs)

    with tempfile.NamedTemporaryFile(suffix=".mlir") as empty:
        opt = partial(wall_time, SHAPETOOLS, "opt", empty.name)
        script = "import sys; from mlir import ir; ir.Module.parseFile(sys.argv[1], ir.Context())"
        bare = partial(wall_time, sys.executable, "-c", script, empty.name)
        row(
            "an empty file: `shapetools opt` ÷ the bindings alone",
            opt,
            bare,
            runs=4 * effort.runs,
        )

    model = MODELS / "gpt2" / "model.mlir"
    library, stock = (
        partial(wall_time, SHAPETOOLS, "opt", model, flag)
        for flag in ("--shape-canonicalize", "--canonicalize")
    )
    row("`gpt2`, the whole command: `--shape-canonicalize` ÷ `--canonicalize`", library, stock)

    scaling("pattern", "chain", 10_000, effort)
    scaling("pattern", "shape", 10_000, effort)
    scaling("shape-canonicalize", "shape", 2_000, effort)
    scaling("shape-canonicalize", "layers", 1_000, effort)

    layers = effort.size(20)
    readings = output_of(HERE / "measure.py", "shape-canonicalize", "layers", layers, "repeated")
    label = "memory after ÷ before 1,000 runs of `shape-canonicalize`"
    compare(label, lambda: readings["after"], lambda: readings["before"], 1, "MiB")


def conversion(effort: Effort) -> None:
    passes = ["convert-shape-to-std", "convert-shape-constraints"]
    for first, second in (passes, passes[::-1]):
        lower, stock = ours("shape-lower", "gpt2", 1), ours(f"{first},{second}", "gpt2", 1)
        compare(f"`gpt2`: `shape-lower` ÷ `{first},{second}`", lower, stock, effort.runs, "ms")
    scaling("complex-to-pairs", "pairs", 5_000, effort)
    scaling("complex-to-pairs{rollback=false}", "pairs", 5_000, effort)
    scaling("shape-lower", "layers", 1_000, effort)


def pdl(effort: Effort) -> None:
    row = partial(compare, runs=effort.runs, unit="ms")
    for name, size in effort.rewrite_workloads():
        plain, official = ours("pdl", name, size), peer("rewrite_pdl.py", name, size)
        row(f"`{name}` {size:,}: PDL ÷ the bindings' own PDL", plain, official)
        native, python = ours("native", name, size), ours("pattern", name, size)
        row(f"`{name}` {size:,}: PDL with a native ÷ a Python pattern", native, python)


def native(effort: Effort) -> None:
    with tempfile.TemporaryDirectory() as folder:
        plugin, installation = Path(folder, "plugin.so"), own_installation()
        build_library(installation, PEERS / "rewrite_plugin.cpp", plugin, ["-O2"])
        command = [installation.tool("mlir-opt"), "--mlir-disable-threading", "-o", os.devnull]
        command += [f"--load-pass-plugin={plugin}", "-p", "builtin.module(peer-rewrite)"]

        def in_cpp(text: bytes, size: int) -> float:
            printed = subprocess.run(command, input=text, check=True, stdout=subprocess.PIPE).stdout
            return json.loads(printed)["us_per_rewrite"] * size / 1e6

        for name, size in effort.rewrite_workloads():
            script = [sys.executable, "-B", PEERS / "rewrite_workloads.py", name, str(size)]
            compiled, cpp = (
                ours("compiled", name, size),
                partial(in_cpp, subprocess.check_output(script), size),
            )
            compare(
                f"`{name}` {size:,}: `native=True` ÷ the C++ plugin",
                ours("compiled", name, size, "driver"),
                cpp,
                effort.runs,
                "ms",
            )
            compare(
                f"`{name}` {size:,}: a Python pattern ÷ `native=True`",
                ours("pattern", name, size),
                compiled,
                2,
                "ms",
            )

    examples = HERE.parent / "examples"
    own = ("--load", examples / "reshape.py", "--apply-patterns")
    for label, flags in (("one pattern", own), ("the shape library", ("--shape-canonicalize",))):
        plain = partial(wall_time, SHAPETOOLS, "opt", examples / "reshape.mlir", *flags)
        compare(
            f"a cached start with {label}: `--native` ÷ without",
            partial(plain, "--native"),
            plain,
            4 * effort.runs,
            "ms",
        )


def running(effort: Effort) -> None:
    call = min(output_of(HERE / "calls.py")["seconds"] for _ in range(effort.runs))
    print_row("a call of `arith.negf` on 4 floats", f"{two_digits(call * 1e6)} µs", "")
    for model in sorted(MODELS.glob("mlp/model.mlir" if effort.is_quick else "*/model.mlir")):
        our = output_of(HERE / "calls.py", model.parent)
        stock = output_of(PEERS / "run_stock.py", model.parent)
        label = f"`{model.parent.name}`, `compile` ÷ stock"
        for what, first, second in (
            ("compiling", our["compile"], stock["pipeline_s"] + stock["jit_s"]),
            ("a call", our["seconds"], stock["run_ms"] / 1e3),
        ):
            compare(f"{label}: {what}", partial(float, first), partial(float, second), 1, "ms")


GROUPS = {
    "Rewriting": rewriting,
    "Analysis": analysis,
    "Scaling": large_inputs,
    "Conversion": conversion,
    "PDL": pdl,
    "Native": native,
    "Running": running,
}
COLUMNS = ("what", "measured", "ratio")
SCALING_COLUMNS = (
    "input",
    "flags",
    "seconds",
    "time ÷ a tenth",
    "memory ÷ a tenth",
    "command ÷ stock",
    "pass ÷ stock",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="how many runs of each to take")
    parser.add_argument(
        "--only", choices=[name.lower() for name in GROUPS], help="measure one group"
    )
    parser.add_argument(
        "--quick", action="store_true", help="one run on small inputs, to see that all works"
    )
    arguments = parser.parse_args()
    # An idle OpenBLAS thread spins for a while after NumPy is imported, which counts as CPU time.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    effort = Effort(1 if arguments.quick else arguments.runs, arguments.quick)
    for name, measure in GROUPS.items():
        if arguments.only in (None, name.lower()):
            print(f"\n## {name}\n")
            columns = SCALING_COLUMNS if name == "Scaling" else COLUMNS
            print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
            measure(effort)


if __name__ == "__main__":
    main()
