"""measure.py WHAT WORKLOAD SIZE [MODE]: one measurement in a fresh process, printed as JSON.

WHAT is a pipeline, which may end in `print-shapes`; `analysis`; or the workload's own rewrite: as a
Python `pattern`, `compiled`, in `pdl`, or in PDL with one Python `native`.
MODE is `warm` (the default: after a small run), `cold` (the first call), or `repeated` (for leaks).
"""

import contextlib
import functools
import importlib
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

from large_inputs import LARGE_INPUTS
from mlir import ir
from mlir.dialects import arith, shape, tensor

from shapetools import (
    PatternSet,
    Replacement,
    Rewriter,
    annotate_shapes,
    apply_patterns,
    load_pdl,
    native_rewrite,
    parse,
    pattern,
    run_pipeline,
    shapes_at,
)
from shapetools.rewrite import driver

ROOT = Path(__file__).resolve().parents[1]
MODELS = ROOT / "tests" / "models"
sys.dont_write_bytecode = True
sys.path += [str(ROOT / "benchmarks" / "peers"), str(ROOT / "examples")]


@pattern(arith.AddIOp)
def add_to_sub(op: arith.AddIOp, rewriter: Rewriter) -> Replacement:
    return arith.SubIOp(op.lhs, op.rhs)


@pattern(shape.ShapeOfOp)
def shape_of_reshape(op: shape.ShapeOfOp, rewriter: Rewriter) -> Replacement:
    reshape = rewriter.producer(op.arg, tensor.ReshapeOp)
    if reshape is None:
        return rewriter.decline("the operand is not a reshape")
    return reshape.shape


@native_rewrite
def subtract(rewriter: Rewriter, lhs: ir.Value, rhs: ir.Value) -> ir.OpView:
    return arith.SubIOp(lhs, rhs)


@native_rewrite
def shape_operand(rewriter: Rewriter, reshape: ir.OpView) -> ir.Value:
    return reshape.shape


WITH_NATIVE = {
    "chain": """Rewrite subtract(a: Value, b: Value) -> Op;
        Pattern => replace op<arith.addi>(a: Value, b: Value) with subtract(a, b);""",
    "shape": """Rewrite shape_operand(reshape: Op) -> Value;
        Pattern {
          let reshape = op<tensor.reshape>;
          replace op<shape.shape_of>(reshape.0) with shape_operand(reshape);
        }""",
}
OWN_REWRITES = ("pattern", "compiled", "pdl", "native")


@functools.cache
def own_rewrite(what: str, name: str) -> PatternSet:
    if what in ("pattern", "compiled"):
        return PatternSet(add_to_sub if name == "chain" else shape_of_reshape)
    from rewrite_pdl import PATTERNS

    return load_pdl((PATTERNS if what == "pdl" else WITH_NATIVE)[name], [subtract, shape_operand])


def guarded_chain(size: int) -> str:
    """One long function of regions to inline, as an export with `size` layers would have."""
    layers = "".join(
        f"""
  %s{i} = shape.shape_of %v{i} : tensor<?x1xf32> -> tensor<2xindex>
  %w{i} = shape.cstr_broadcastable %s{i}, %row : tensor<2xindex>, tensor<1xindex>
  %v{i + 1} = shape.assuming %w{i} -> tensor<?x1xf32> {{
    %b = shape.broadcast %s{i}, %one : tensor<2xindex>, tensor<1xindex> -> tensor<2xindex>
    %r = func.call @layer(%v{i}, %b, %n) : {LAYER}
    shape.assuming_yield %r : tensor<?x1xf32>
  }}"""
        for i in range(size)
    )
    return f"""func.func private @layer{LAYER}
func.func @f(%v0: tensor<?x1xf32>, %row: tensor<1xindex>) -> tensor<?x1xf32> {{
  %one = shape.const_shape [1] : tensor<1xindex>
  %n = shape.num_elements %row : tensor<1xindex> -> index{layers}
  return %v{size} : tensor<?x1xf32>
}}"""


LAYER = "(tensor<?x1xf32>, tensor<2xindex>, index) -> tensor<?x1xf32>"


def complex_functions(size: int) -> str:
    """Functions that each add, loop and call the one before, all on complex numbers."""
    importlib.import_module("complex_to_pairs")  # It registers its pass.
    return "".join(
        f"""func.func @f{i}(%z: complex<f32>, %n: index) -> complex<f32> {{
  %r = scf.for %i = %n to %n step %n iter_args(%a = %z) -> complex<f32> {{
    %sum = complex.add %a, %z : complex<f32>
    scf.yield %sum : complex<f32>
  }}
  %last = call @f{max(i - 1, 0)}(%r, %n) : (complex<f32>, index) -> complex<f32>
  return %last : complex<f32>
}}
"""
        for i in range(size)
    )


def stacked_layers(size: int) -> str:
    """The exported layernorm, so many times in a row."""
    text = (MODELS / "layernorm" / "model.mlir").read_text()
    type = "tensor<?x?x32xf32>"
    calls = " ".join(f"%v{i + 1} = call @layer(%v{i}) : ({type}) -> {type}" for i in range(size))
    caller = f"func.func @main(%v0: {type}) -> {type} {{ {calls} return %v{size} : {type} }}"
    module = parse(text.replace("func.func @main", f"{caller} func.func private @layer"))
    run_pipeline(module, "inline{default-pipeline=}")
    return str(module)


def ask_for_every_shape(module: ir.Module) -> None:
    shapes = shapes_at(module.operation)

    def ask(op: ir.Operation) -> ir.WalkResult:
        for result in op.results:
            shapes.at(op).shape_of(result)
        return ir.WalkResult.ADVANCE

    module.operation.walk(ask)


def workload(name: str, size: int) -> str:
    if name in LARGE_INPUTS:
        return LARGE_INPUTS[name](size)
    from rewrite_workloads import WORKLOADS

    if name in ("gpt2", "bert"):
        return (MODELS / name / "model.mlir").read_text()
    own = {"layers": guarded_chain, "layernorms": stacked_layers, "pairs": complex_functions}
    return (WORKLOADS | own)[name](size)


def rewrite(what: str, name: str, module: ir.Module) -> None:
    if what == "analysis":
        ask_for_every_shape(module)
        return
    if what.endswith("print-shapes"):
        if pipeline := what.rpartition(",")[0]:
            run_pipeline(module, pipeline)
        annotate_shapes(module)
        return
    if what not in OWN_REWRITES:
        run_pipeline(module, what)
        return
    # As the peers do: top-down, with folding, constant CSE and region simplification off.
    rule = own_rewrite(what, name)
    apply_patterns(
        module,
        rule,
        fold=False,
        cse_constants=False,
        region_simplify="disabled",
        native=what == "compiled",
    )


def memory(field: str) -> int:
    """In KiB."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field))


@contextlib.contextmanager
def timing_the_driver() -> Iterator[list[float]]:
    """Lists the seconds of each run of the greedy driver, without the Python around it."""
    seconds: list[float] = []
    freeze = driver.freeze

    def timed_freeze(*arguments: Any, **keywords: Any) -> Any:
        frozen, rules = freeze(*arguments, **keywords)

        def run(*given: Any) -> Any:
            start = time.perf_counter()
            report = frozen.run(*given)
            seconds.append(time.perf_counter() - start)
            return report

        return SimpleNamespace(run=run), rules

    with mock.patch.object(driver, "freeze", timed_freeze):
        yield seconds


def warm(what: str, name: str, size: int) -> dict[str, float]:
    # Imports and look-ups happen once a process.
    rewrite(what, name, parse(workload(name, 2 if name in LARGE_INPUTS else 1)))
    return cold(what, name, size)


def cold(what: str, name: str, size: int) -> dict[str, float]:
    baseline = memory("VmRSS")
    module = parse(workload(name, size))
    with timing_the_driver() as in_driver:
        start = time.process_time()
        rewrite(what, name, module)
        seconds = time.process_time() - start
    peak = memory("VmHWM") - baseline
    if what in OWN_REWRITES:
        from rewrite_workloads import report

        with contextlib.redirect_stdout(None):
            report(name, size, seconds, str(module))  # Exits unless every op was rewritten.
    return {"seconds": seconds, "kib": peak, "driver": sum(in_driver)}


def repeated(what: str, name: str, size: int) -> dict[str, float]:
    """Memory after 100 runs to warm up, and after 1,000 more, each in a new context."""
    text = workload(name, size)
    readings = []
    for runs in (100, 1000):
        for _ in range(runs):
            rewrite(what, name, parse(text))
        readings.append(memory("VmRSS"))
    return {"before": readings[0], "after": readings[1]}


if __name__ == "__main__":
    what, name, size, *mode = sys.argv[1:]
    measure = {"warm": warm, "cold": cold, "repeated": repeated}[mode[0] if mode else "warm"]
    print(json.dumps(measure(what, name, int(size))))
