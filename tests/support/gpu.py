"""What the tests of the GPU targets share."""

import os
import re
from typing import NamedTuple

import pytest

from shapetools import default_pipeline, emit
from support.helpers import run
from support.running import needs_gpu, ptxas

on_gpu_targets = pytest.mark.parametrize(
    "target", ["gpu-emulated", pytest.param("gpu", marks=needs_gpu)]
)


class Assembled(NamedTuple):
    ptx: str
    registers: int
    local_bytes: int
    """Of stack frames and spills."""


def assembled(text, level=2):
    """The PTX of `text`, which `ptxas` must accept."""
    ptx = emit(text, "ptx", target="gpu", opt_level=level)
    result = run(ptxas(), "-v", "-arch=sm_80", "-o", os.devnull, "-", stdin=ptx)
    assert result.returncode == 0, result.stderr
    registers = map(int, re.findall(r"Used (\d+) registers", result.stderr))
    local = map(int, re.findall(r"(\d+) bytes (?:stack|spill)", result.stderr))
    return Assembled(ptx, max(registers, default=0), sum(local))


def kernels_of(text, level=2):
    """The IR of the device code."""
    pipeline = default_pipeline("gpu", opt_level=level).stop_after("gpu")
    module = emit(text, "mlir", target="gpu", pipeline=pipeline)
    return "".join(re.findall(r"^  gpu\.module.*?^  }", module, re.M | re.S))


def stores_in_loops(ptx):
    """The global stores between a label and a branch back to it, in loops that hold no other.

    The first kernel is left out: it sets the result to its start.
    """
    ptx = ptx.split(".entry", 2)[2]
    loops = re.finditer(r"^(\$L__\w+):(?=(.*?)bra(?:\.uni)?\s+\1;)", ptx, re.M | re.S)
    bodies = [found[2] for found in loops]
    innermost = [
        one for one in bodies if not any(other != one and other in one for other in bodies)
    ]
    return sum(body.count("st.global") for body in innermost)


def tensor(shape, element):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


def generic(maps, inputs, outputs, body):
    """A program of one op. `maps` is as in "mk,kn->mn", and an axis may be a sum such as "(h+r)".

    The body gets %x0, %x1, ... and %t0, %t1, ..., and makes %r0, %r1, ...
    """
    axes = [re.findall(r"\(.*?\)|\w", one) for one in re.split(",|->", maps)]
    loops = list(dict.fromkeys(re.findall("[a-z]", maps)))
    affine = ", ".join(f"affine_map<({', '.join(loops)}) -> ({', '.join(one)})>" for one in axes)
    kinds = ", ".join('"parallel"' if loop in axes[-1] else '"reduction"' for loop in loops)

    def listed(prefix, types, typed=False):
        names = (f"%{prefix}{at}" + (f": {type}" if typed else "") for at, type in enumerate(types))
        return ", ".join(names)

    xs, ts = (
        [re.sub(r"^tensor<(?:[\d?]+x)*(.*)>$", r"\1", one) for one in side]
        for side in (inputs, outputs)
    )
    results = ", ".join(outputs)
    return f"""func.func @main({listed("in", inputs, True)}, {listed("out", outputs, True)})
        -> ({results}) {{
      {listed("y", outputs)} = linalg.generic
          {{indexing_maps = [{affine}], iterator_types = [{kinds}]}}
          ins({listed("in", inputs)} : {", ".join(inputs)})
              outs({listed("out", outputs)} : {results}) {{
        ^bb0({listed("x", xs, True)}, {listed("t", ts, True)}):
          {body}
          linalg.yield {listed("r", ts)} : {", ".join(ts)}
      }} -> ({results})
      return {listed("y", outputs)} : {results}
    }}"""


CONSTANTS = "".join(
    f"%c{n} = arith.constant {n} : index\n" for n in (0, 1, 2, 3, 4, 8, 32, 40, 63, 64, 2048)
)
SHARED = "#gpu.address_space<workgroup>"


def launch(body, blocks="%c1, %c1, %c1", threads="%c64, %c1, %c1", clauses=""):
    grid, block = (sizes.split(", ") for sizes in (blocks, threads))
    return f"""gpu.launch blocks(%bx, %by, %bz)
        in (%gx = {grid[0]}, %gy = {grid[1]}, %gz = {grid[2]})
        threads(%tx, %ty, %tz)
            in (%sx = {block[0]}, %sy = {block[1]}, %sz = {block[2]}) {clauses} {{
      {body}
      gpu.terminator
    }}"""


def program(body, element="i32", symbols=""):
    """Works in place on `%m`, of the type `!m` and the length `%n`. `!e` is its element type."""
    return f"""!e = {element}
    !m = memref<?x{element}>
    module attributes {{gpu.container_module}} {{
      {symbols}
      func.func @main(%m: !m) {{
        {CONSTANTS}
        %n = memref.dim %m, %c0 : !m
        {body}
        return
      }}
    }}"""


def mapping(ops, element="i32", clauses="", symbols=""):
    """One block, in which each thread replaces its element `%x` with `%y`."""
    body = f"%x = memref.load %m[%tx] : !m\n{ops}\nmemref.store %y, %m[%tx] : !m"
    return program(launch(body, threads="%n, %c1, %c1", clauses=clauses), element, symbols)
