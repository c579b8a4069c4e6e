"""Times compiled models on large inputs beside NumPy, the stock pipeline and JAX, in one run.

`ci/benchmark models` runs it, and installs threadpoolctl and JAX.
"""

import argparse
import importlib.util
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from real_sizes import best_times, row, timer
from threadpoolctl import threadpool_info, threadpool_limits

import shapetools

HERE = Path(__file__).resolve().parent
MODELS = HERE.parent / "tests" / "models"
RANDOM = np.random.default_rng(0)


def weights(model: str, *names: str) -> list[Any]:
    text = (MODELS / model / "model.mlir").read_text()
    arrays = []
    for name in names:
        shape, _, copy = name.partition("#")
        key = f"torch_tensor_{shape}_torch.float32{'_' + copy if copy else ''}"
        blob = text.partition(f'{key}: "0x')[2].partition('"')[0]
        sizes = [int(size) for size in shape.split("_")]
        arrays.append(np.frombuffer(bytes.fromhex(blob)[4:], "<f4").reshape(sizes).copy())
    return arrays


def broadcast3(xp: Any) -> Callable[..., Any]:
    return lambda x, y, z: xp.tanh(x * y + z) - y


def layernorm(xp: Any) -> Callable[..., Any]:
    gamma, beta = weights("layernorm", "32", "32#1")

    def run(x: Any) -> Any:
        centred = x - x.mean(-1, keepdims=True)
        return centred / xp.sqrt(x.var(-1, keepdims=True) + 1e-5) * gamma + beta

    return run


def jax_softmax(xp: Any) -> Callable[..., Any]:
    def run(x: Any) -> Any:
        e = xp.exp(x - x.max(-1, keepdims=True))
        return e / e.sum(-1, keepdims=True)

    return run


def mlp(xp: Any) -> Callable[..., Any]:
    w1, b1, w2, b2, w3, b3 = weights("mlp", "32_16", "32", "32_32", "32#1", "8_32", "8")
    return lambda x: xp.maximum(xp.maximum(x @ w1.T + b1, 0) @ w2.T + b2, 0) @ w3.T + b3


WORK = [
    (broadcast3, [(64, 1, 512), (512, 1), (512,)]),
    (layernorm, [(64, 1024, 32)]),
    (jax_softmax, [(2048, 1024)]),
    (mlp, [(65536, 16)]),
]


def beside_numpy(threads: int, runs: int) -> None:
    for formula, shapes in WORK:
        name, inputs = formula.__name__, [RANDOM.standard_normal(s, np.float32) for s in shapes]
        program = shapetools.compile(MODELS / name / "model.mlir", threads=threads)
        peers = {"NumPy": formula(np)}
        if importlib.util.find_spec("jax"):
            jax = importlib.import_module("jax")
            jitted, placed = jax.jit(formula(jax.numpy)), jax.device_put(inputs)
            peers["JAX"] = lambda *_, f=jitted, placed=placed: f(*placed).block_until_ready()
        for peer in peers.values():
            np.testing.assert_allclose(program(*inputs), peer(*inputs), rtol=1e-3, atol=1e-4)
        ours, *others = best_times([timer(f, *inputs) for f in (program, *peers.values())], runs)
        for peer_name, other in zip(peers, others, strict=True):
            row(f"`{name}` ÷ {peer_name}", ours, other)


def beside_stock(name: str, runs: int) -> None:
    """`run_stock.py` also checks our result against its own."""
    folder = MODELS / name
    program = shapetools.compile((folder / "model.mlir").read_text(), threads=1)
    ids, mask = RANDOM.integers(0, 64, (8, 32)), np.ones((8, 32), np.int64)
    mask[1::2, 24:] = 0
    with tempfile.NamedTemporaryFile(suffix=".npz") as case:
        np.savez(case.name, in0=ids, in1=mask, out0=program(ids, mask))
        command = [sys.executable, "-B", HERE / "peers" / "run_stock.py", folder, case.name]
        stock = json.loads(subprocess.check_output(list(map(str, command))))
    (ours,) = best_times([timer(program, ids, mask)], runs)
    row(f"`{name}`, 8 × 32: a call ÷ stock", ours, stock["run_ms"] / 1e3)  # noqa: RUF001


def count_kernels() -> None:
    fused = shapetools.default_pipeline("gpu").stop_after("gpu")
    unfused = fused.replace("fuse", "")
    plain = unfused.replace("simplify", "")
    print("\n| launches (distinct kernels) | not simplified | not fused | default |")
    print("|---|---|---|---|")
    for model in sorted(MODELS.glob("*/model.mlir")):
        cells = []
        for pipeline in (plain, unfused, fused):
            text = shapetools.emit(model, "mlir", target="gpu", pipeline=pipeline) or ""
            launches, kernels = (len(re.findall(op, text)) for op in ("gpu.launch_f", "gpu.func "))
            cells.append(f"{launches} ({kernels})")
        print(f"| `{model.parent.name}` | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1, help="for every side alike")
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--only", choices=["numpy", "stock", "kernels"])
    flags = parser.parse_args()
    # JAX has no setting for its threads, so the whole process is held to so many CPUs.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: flags.threads])
    with threadpool_limits(flags.threads):
        for pool in threadpool_info():
            print(f"{pool['internal_api']} {pool['version']}, kernel {pool.get('architecture')},")
            print(f"{pool['num_threads']} thread(s)\n")
        print("| what | measured | ratio |\n|---|---|---|")
        if flags.only in (None, "stock"):
            beside_stock("gpt2", flags.runs)
            beside_stock("bert", flags.runs)
        if flags.only in (None, "numpy"):
            beside_numpy(flags.threads, flags.runs)
    if flags.only in (None, "kernels"):
        count_kernels()


if __name__ == "__main__":
    main()
