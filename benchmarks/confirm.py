"""Confirms each recorded fault with stock tools alone, and tries it on another build.

`mlir-opt` runs the pass. For a wrong value, the same `mlir-opt` then lowers the result, and
`mlir-runner` calls it with the reproducer's arguments. Nothing of shapetools computes a value.
"""

import argparse
import json
import math
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from shapetools.toolchain import find_tool
from support.guard_table import Fault, faults

STOCK, RUNNER = find_tool("mlir-opt"), find_tool("mlir-runner")
LIBRARY = Path(RUNNER).parents[1] / "lib" / "libmlir_c_runner_utils.so"
SECONDS = 5
LOWERING = (
    "func.func(tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg,"
    "tosa-to-arith{include-apply-rescale},tosa-to-tensor),"
    "func.func(remove-shape-constraints),convert-shape-to-std,convert-elementwise-to-linalg,"
    "func.func(lower-vector-mask,lower-vector-multi-reduction),"
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},"
    "convert-bufferization-to-memref,convert-linalg-to-loops,convert-vector-to-scf,"
    "expand-strided-metadata,lower-affine,convert-scf-to-cf,convert-complex-to-standard,"
    "func.func(arith-expand),convert-math-to-funcs,convert-scf-to-cf,"
    "convert-vector-to-llvm{force-32bit-vector-indices=false},"
    "convert-math-to-llvm,convert-math-to-libm,convert-to-llvm,reconcile-unrealized-casts"
)
TYPE = r"(?:\w+<[^<>]*(?:<[^<>]*>)?[^<>]*>|[\w!.]+)"
HEAD = re.compile(r"func\.func @main\((.*?)\)(?: -> (.*?))? (?:attributes .*)?\{\n")
SHAPED = re.compile(r"(tensor|vector|memref)<((?:[\d?]+x)*)(\w+)>")


class CannotRun(Exception):
    pass


def run(*command: object, text: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            list(map(str, command)), input=text, capture_output=True, text=True, timeout=SECONDS
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess([], -9, "", "hang")


def literal(number: Any, type: str) -> str:
    if number == "poison":
        raise CannotRun
    if "f" not in type:
        return str(int(number))
    if math.isfinite(number := float(number)):
        return f"{number:.17e}"
    width = int(re.sub(r"\D", "", type))
    return hex(int(np.array(number, f"f{width // 8}").view(f"u{width // 8}")))


def argument(name: str, value: Any, type: str) -> Iterator[str]:
    """The lines that define it, the first of which goes at the top level."""
    if match := re.fullmatch(r"complex<(\w+)>", type):
        number = complex(value)
        parts = (f"{literal(one, match[1])} : {match[1]}" for one in (number.real, number.imag))
        yield from ("", f"{name} = complex.constant [{', '.join(parts)}] : {type}")
    elif match := SHAPED.fullmatch(type):
        kind, _, element = match.groups()
        array = np.zeros(value["shape"]) if isinstance(value, dict) else np.array(value, object)
        own = f"<{''.join(f'{one}x' for one in array.shape)}{element}>"
        texts = np.vectorize(lambda x: literal(x, element), otypes=[object])(array).tolist()
        dense = "dense<" + re.sub("['\"]", "", str(texts)) * bool(array.size) + ">"
        if kind == "memref":
            yield f"memref.global @{name[1:]} : memref{own} = {dense}"
            yield f"{name}_ = memref.get_global @{name[1:]} : memref{own}"
        else:
            yield from (
                "",
                f"{name}{'_' * (kind != 'vector')} = arith.constant {dense} : {kind}{own}",
            )
        if kind != "vector":
            yield f"{name} = {kind}.cast {name}_ : {kind}{own} to {type}"
    elif re.fullmatch(r"index|b?[if]\d+", type):
        yield from ("", f"{name} = arith.constant {literal(value, type)} : {type}")
    else:
        raise CannotRun


def printing(name: str, expected: Any, type: str) -> Iterator[str]:
    """Lines that print a result's extents, and its elements as far as they are expected."""
    if match := re.fullmatch(r"complex<(\w+)>", type):
        for part in ("re", "im"):
            yield f"{name}{part} = complex.{part} {name} : {type}"
            yield from printing(name + part, 0, match[1])
    elif match := SHAPED.fullmatch(type):
        kind, _, element = match.groups()
        shape = shape_of(expected)
        for number in range(max(len(shape), *shape, 0)):
            yield f"{name}c{number} = arith.constant {number} : index"
        for axis in range(len(shape) * (kind != "vector")):
            yield f"{name}d{axis} = {kind}.dim {name}, {name}c{axis} : {type}"
            yield f"vector.print {name}d{axis} : index"
        for number, index in enumerate(() if isinstance(expected, dict) else np.ndindex(*shape)):
            at = ", ".join(str(one) if kind == "vector" else f"{name}c{one}" for one in index)
            read = "memref.load" if kind == "memref" else f"{kind}.extract"
            source = f"{element} from {type}" if kind == "vector" else type
            yield f"{name}e{number} = {read} {name}[{at}] : {source}"
            yield from printing(f"{name}e{number}", 0, element)
    elif re.fullmatch(r"b?f\d+", type):
        yield f"{name}w = arith.extf {name} : {type} to f64" if type != "f64" else ""
        yield f"{name}b = arith.bitcast {name}{'w' * (type != 'f64')} : f64 to i64"
        yield from (f'vector.print str "f"', f"vector.print {name}b : i64")  # noqa: F541
    elif re.fullmatch(r"index|[su]?i\d+", type):
        yield f"vector.print {name} : {type}"
    else:
        raise CannotRun


def shape_of(value: Any) -> tuple[int, ...]:
    return tuple(value["shape"]) if isinstance(value, dict) else np.array(value, object).shape


def numbers_in(expected: Any, type: str) -> list[Any]:
    if type.startswith("complex"):
        return [complex(expected).real, complex(expected).imag]
    extents = shape_of(expected) if type.startswith(("tensor", "memref")) else ()
    return [*extents, *(() if isinstance(expected, dict) else np.array(expected, object).flat)]


def is_same(expected: Any, printed: str) -> bool:
    if expected in ("poison", "unspecified", "unknown"):
        return True
    if not printed.startswith("f"):
        return int(expected) == int(printed)
    x, y = float(expected), float(np.int64(printed[1:]).view(np.float64))
    is_close = math.isclose(x, y, rel_tol=1e-6) and math.copysign(1, x) == math.copysign(1, y)
    return is_close or (math.isnan(x) and math.isnan(y))


def gives(
    after: str, first: str, types: tuple[list[str], list[str]], given: Any, expected: Any
) -> bool:
    if isinstance(expected, str):  # A failure is expected.
        raise CannotRun
    (inputs, results), names = types, [f"%a{number}" for number in range(len(given))]
    made = [list(argument(*one)) for one in zip(names, given, inputs, strict=True)]
    outputs = [f"%r{number}_" for number in range(len(results))]
    call = f"func.call @main({', '.join(names)}) : ({', '.join(inputs)}) -> ({', '.join(results)})"
    lines = [line for one in made for line in one[1:]]
    lines.append(f"{', '.join(outputs)} = {call}" if outputs else call)
    lines += [x for one in zip(outputs, expected, results, strict=True) for x in printing(*one)]
    caller = [*(one[0] for one in made), "func.func @confirm() {", *lines, "return }"]
    text = after.rstrip().removesuffix("}") + "\n".join(caller) + "}"
    lowered = run(STOCK, f"--pass-pipeline=builtin.module({first}{LOWERING})", text=text)
    flags = "-e", "confirm", "--entry-point-result=void", f"--shared-libs={LIBRARY}"
    if lowered.returncode or (done := run(RUNNER, *flags, text=lowered.stdout)).returncode == 1:
        raise CannotRun
    if "LLVM ERROR" in done.stderr or "Assertion" in done.stderr:  # In the code generator.
        raise CannotRun
    wanted = [x for one in zip(expected, results, strict=True) for x in numbers_in(*one)]
    printed = done.stdout.replace("f\n", "f").split()
    return len(wanted) == len(printed) and all(map(is_same, wanted, printed))


def outcome(tool: object, passes: str, chunk: str) -> str:
    """How it goes wrong, or "right", or "not shown"."""
    passes = passes[15:-1] if passes.startswith("builtin.module(") else passes
    flags = "--allow-unregistered-dialect", f"--pass-pipeline=builtin.module({passes})"
    done = run(tool, *flags, "--mlir-disable-threading", text=chunk)
    if done.returncode:
        if "registered pass" in done.stderr or run(tool, flags[0], text=chunk).returncode:
            return "not read"
        return "hang" if done.stderr == "hang" else "crash" if done.returncode != 1 else "error"
    if any(one not in done.stdout for one in re.findall(r"(?m)^// stays: (.*)", chunk)):
        return "wrong-value"
    calls = [line.split(" -> ") for line in re.findall(r"(?m)^// call: (.*)", chunk)]
    text, first = done.stdout, ""
    if tool == STOCK and not HEAD.search(text):  # The caller has to be converted with it.
        text, first = run(tool, flags[0], text=chunk).stdout, f"{passes},"
    if not calls or not (head := HEAD.search(text)):
        return "not shown" if calls else "right"
    types = re.findall(rf"%\w+: ({TYPE})", head[1]), re.findall(TYPE, head[2] or "")
    try:
        is_right = all(gives(text, first, types, *map(json.loads, call)) for call in calls)
    except (CannotRun, ValueError):
        return "not shown"
    return "right" if is_right else "wrong-value"


def verdict(tool: object, fault: Fault) -> str:
    """The worst outcome of its chunks."""
    chunks = fault.reproducer.read_text().split("\n// -----\n\n")
    order = "wrong-value", "crash", "hang", "error", "not shown", "right", "not read"
    found = set()
    for chunk in (one for one in chunks if not one.startswith("// near miss")):
        passes = fault.passes
        if passes == "canonicalize":
            passes += f"{{test-convergence top-down={str('// bottom-up' not in chunk).lower()}}}"
        found.add(last := outcome(tool, passes, chunk))
        if fault.kind.replace("invalid-ir", "error").startswith(last):
            return last
    return next(one for one in order if one in found)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--other", metavar="TOOL", help="a second mlir-opt, such as iree-opt")
    parser.add_argument(
        "--only", default="", help="the faults whose names start so, or of this kind"
    )
    flags = parser.parse_args()
    totals = Counter[tuple[str, ...]]()
    for fault in (x for x in faults() if flags.only in (x.name[: len(flags.only)], x.kind)):
        row = fault.kind, *(verdict(tool, fault) for tool in filter(None, [STOCK, flags.other]))
        totals[row] += 1
        print(fault.name, *row, sep="\t", flush=True)
    for row, count in sorted(totals.items()):
        print(count, *row, sep="\t")
