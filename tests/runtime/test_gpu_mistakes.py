"""Mistakes in the user's own kernels: what is refused, and what the emulator finds."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import shapetools
from shapetools import ConstraintError, PassError, default_pipeline, emit
from support.gpu import SHARED, assembled, launch, mapping, program
from support.helpers import run
from support.running import compiled

TILE = f"memref<64xi32, {SHARED}>"
WITH_TILE = f"workgroup(%tile : {TILE})"
COPY = "%y = arith.addi %x, %x : i32"
FILL = "%y = arith.constant 1 : i32\nmemref.store %y, %m[%c0] : !m"
IS_LOW = "%is_low = arith.cmpi ult, %tx, %c8 : index\n"
I32 = "".join(f"%i{n} = arith.constant {n} : i32\n" for n in (0, 1, 32, 64))


def line_of(error, text):
    return text.splitlines()[int(error.place.split(":")[1]) - 1]


def reading(neighbour, barrier=""):
    ops = f"""memref.store %x, %tile[%tx] : {TILE}
      {barrier}
      %at = arith.{neighbour} %tx, %c1 : index
      %y = memref.load %tile[%at] : {TILE}"""
    return mapping(ops, clauses=WITH_TILE)


SLIPS = {
    "a barrier that some skip": (
        mapping(f"{IS_LOW}scf.if %is_low {{ gpu.barrier }}\n{COPY}"),
        "not all threads of the block reach this barrier",
        "gpu.barrier",
    ),
    "two barriers": (
        mapping(f"""{IS_LOW}scf.if %is_low {{ gpu.barrier }}
            else {{ memref.store %x, %m[%tx] : !m  gpu.barrier }}
          {COPY}"""),
        "not all threads",
        "gpu.barrier",
    ),
    "a barrier in loops of unequal lengths": (
        mapping(f"scf.for %i = %tx to %c40 step %c8 {{ gpu.barrier }}\n{COPY}"),
        "not all threads",
        "gpu.barrier",
    ),
    "a shuffle that some skip": (
        mapping(f"""{IS_LOW}{I32}scf.if %is_low {{
            %got, %valid = gpu.shuffle xor %x, %i1, %i32 : i32
            memref.store %got, %m[%tx] : !m
          }}
          {COPY}"""),
        "not all lanes",
        "gpu.shuffle",
    ),
    "a shuffle of 64 lanes": (
        mapping(f"{I32}%y, %valid = gpu.shuffle xor %x, %i1, %i64 : i32"),
        "32 at most",
        "gpu.shuffle",
    ),
    # The threads run from last to first, so this one would give the right values.
    "no barrier before reading a later thread's": (reading("ori"), "a race", "memref.load %tile"),
    "no barrier before reading an earlier thread's": (
        reading("shrui"),
        "a race",
        "memref.store %x",
    ),
    "no barrier before atomics": (
        mapping(
            f"""memref.store %x, %tile[%tx] : {TILE}
                %y = memref.atomic_rmw addi %x, %tile[%c63] : (i32, {TILE}) -> i32""",
            clauses=WITH_TILE,
        ),
        "a race",
        "atomic_rmw",
    ),
    "beyond workgroup memory": (
        reading("addi", "gpu.barrier"),
        "out of range",
        "memref.load %tile",
    ),
    "beyond a buffer": (
        mapping(
            "%v = vector.load %m[%tx] : !m, vector<2xi32>\n"
            "%y = vector.extract %v[1] : i32 from vector<2xi32>"
        ),
        "out of range",
        "vector.load",
    ),
    "no size for dynamic shared memory": (
        mapping(f"""%bytes = gpu.dynamic_shared_memory : memref<?xi8, {SHARED}>
          %tile = memref.view %bytes[%c0][] : memref<?xi8, {SHARED}> to {TILE}
          %y = memref.load %tile[%tx] : {TILE}"""),
        "dynamic_shared_memory_size",
        "memref.view",
    ),
    "an assertion after a barrier": (
        mapping(f'gpu.barrier\n{IS_LOW}cf.assert %is_low, "too high"\n{COPY}'),
        "too high",
        "cf.assert",
    ),
    "waiting for another block": (
        program(
            launch(
                f"""{I32}scf.while : () -> () {{
                      %flag = memref.atomic_rmw addi %i0, %m[%c0] : (i32, !m) -> i32
                      %is_unset = arith.cmpi eq, %flag, %i0 : i32
                      scf.condition(%is_unset)
                    }} do {{ scf.yield }}"""
            )
        ),
        "seems to wait for another",
        "atomic_rmw",
    ),
    "too many threads": (
        program(launch(FILL, threads="%n, %n, %c1")),
        "at most 1024 threads",
        "gpu.launch",
    ),
    "too tall a grid": (
        program("%tall = arith.muli %n, %c2048 : index\n" + launch(FILL, "%c1, %tall, %c1")),
        "grid along y must be from 0 to 65535",
        "gpu.launch",
    ),
    "a broken promise": (
        program(
            "gpu.launch_func @a::@k blocks in (%c1, %c1, %c1) threads in (%n, %c1, %c1)",
            symbols="""gpu.module @a {
              gpu.func @k() kernel
                  attributes {known_block_size = array<i32: 32, 1, 1>} { gpu.return }
            }""",
        ),
        "known_block_size",
        "gpu.launch_func",
    ),
    "a copy between unequal shapes": (
        program("%short = gpu.alloc (%c8) : !m\ngpu.memcpy %m, %short : !m, !m"),
        "differ in shape",
        "gpu.memcpy",
    ),
}


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_fails_the_call_at_its_place(name):
    text, message, culprit = SLIPS[name]
    with pytest.raises(ConstraintError, match=message) as raised:
        compiled(text, "gpu-emulated")(np.arange(64, dtype=np.int32))
    assert culprit in line_of(raised.value, text)


def test_an_assertion_reaches_the_ptx():
    assert "__assertfail" in assembled(SLIPS["an assertion after a barrier"][0]).ptx


def test_calls_fail_and_succeed_side_by_side():
    kernel = compiled(SLIPS["an assertion after a barrier"][0], "gpu-emulated")

    def call(size):
        x = np.ones(size, np.int32)
        try:
            kernel(x)
        except ConstraintError:
            return None
        return x.sum()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(call, [8, 64] * 20)) == [16, None] * 20


@pytest.mark.parametrize("clause", ["workgroup", "private"])
def test_a_kernels_own_memory_starts_as_nans_in_each_block(clause):
    type = f"memref<1xf32, #gpu.address_space<{clause}>>"
    body = f"""%x = memref.load %m[%bx] : !m
      %y = memref.load %own[%c0] : {type}
      memref.store %x, %own[%c0] : {type}
      memref.store %y, %m[%bx] : !m"""
    text = program(launch(body, "%n, %c1, %c1", "%c1, %c1, %c1", f"{clause}(%own : {type})"), "f32")
    x = np.ones(3, np.float32)
    compiled(text, "gpu-emulated")(x)
    assert np.isnan(x).all()


def test_threads_may_all_write_the_same_value():
    ops = f"""{I32}linalg.fill ins(%i32 : i32) outs(%tile : {TILE})
      %y = memref.load %tile[%c3] : {TILE}"""
    x = np.zeros(64, np.int32)
    compiled(mapping(ops, clauses=WITH_TILE), "gpu-emulated")(x)
    assert (x == 32).all()


def using(type):
    return f"memref.store %x, %own[%tx] : {type}\ngpu.barrier\n%y = memref.load %own[%c1] : {type}"


def with_dynamic(size):
    clause = "dynamic_shared_memory_size %size"
    return program(f"%size = arith.constant {size} : i32\n{launch(FILL, clauses=clause)}")


HUGE, RAGGED = (f"memref<{size}xi32, {SHARED}>" for size in (12289, "?"))
REFUSALS = {
    "49168 bytes of static workgroup memory": mapping(
        using(HUGE), clauses=f"workgroup(%own : {HUGE})"
    ),
    "use 'gpu.dynamic_shared_memory'": mapping(
        using(RAGGED), clauses=f"workgroup(%own : {RAGGED})"
    ),
    "at most 166912 bytes of dynamic": with_dynamic(200_000),
    "800000 bytes of private memory": mapping(
        "%own = memref.alloca() : memref<200000xi32>\n" + using("memref<200000xi32>")
    ),
    "'memref.alloc': a kernel's own buffers need a static shape": mapping(
        "%own = memref.alloc(%n) : !m\n" + using("!m")
    ),
    "block along x must be from 0 to 1024": program(launch(FILL, threads="%c2048, %c1, %c1")),
    "cannot pass workgroup memory": program(
        f"%own = memref.alloc() : {TILE}\n{I32}memref.store %i1, %own[%c0] : {TILE}\n"
        + launch(f"%x = memref.load %m[%tx] : !m\n{using(TILE)}\nmemref.store %y, %m[%tx] : !m")
    ),
    "cannot have an initial value": mapping(
        f"%own = memref.get_global @own : {TILE}\n{using(TILE)}",
        symbols=f"memref.global @own : {TILE} = dense<0>",
    ),
    "with clusters": program(
        launch(FILL).replace(
            "launch", "launch clusters(%a, %b, %c) in (%d = %c1, %e = %c1, %f = %c1)"
        )
    ),
    "cannot have a 'gpu.launch' of its own": program(
        launch(
            launch(FILL)
            .replace("%b", "%B")
            .replace("%t", "%T")
            .replace("%g", "%G")
            .replace("%s", "%S")
        )
    ),
    "do not support 'gpu.rotate'": mapping("%y, %valid = gpu.rotate %x, 1, 32 : i32"),
    "do not support 'nvvm.barrier0'": mapping(f"nvvm.barrier0\n{COPY}"),
    "'gpu.barrier' belongs in a kernel": program("gpu.barrier"),
    "in an 'async.execute'": program(f"%done = async.execute {{ {launch(FILL)}\nasync.yield }}"),
    "'gpu.memset' belongs on the host": mapping(f"gpu.memset %m, %x : !m, i32\n{COPY}"),
    "cannot have a 'vector.print'": mapping(f"vector.print %x : i32\n{COPY}"),
    "a function without a body": mapping(
        "%y = func.call @abs(%x) : (i32) -> i32", symbols="func.func private @abs(i32) -> i32"
    ),
    "cannot print a i32 as '%s'": mapping(f'gpu.printf "%s", %x : i32\n{COPY}'),
    "needs 2 argument": mapping(f'gpu.printf "%d %d", %x : i32\n{COPY}'),
    "libdevice has no 'math.ipowi'": mapping("%y = math.ipowi %x, %x : i32"),
    "only choose the first GPU": program(f"{I32}gpu.set_default_device %i1"),
    "must be a 'gpu.func'": program(
        "gpu.launch_func @a::@k blocks in (%c1, %c1, %c1) threads in (%n, %c1, %c1)",
        symbols='gpu.binary @a [#gpu.object<#nvvm.target, "">]',
    ),
}


@pytest.mark.parametrize("target", ["gpu", "gpu-emulated"])
@pytest.mark.parametrize("message", REFUSALS)
def test_a_refusal_has_a_place(message, target):
    with pytest.raises(PassError, match=message) as raised:
        emit(REFUSALS[message], "mlir", target=target)
    assert raised.value.place.startswith("<text>:")


def test_the_chip_limits_dynamic_shared_memory():
    pipeline = default_pipeline("gpu-emulated", chip="sm_90")
    x = np.zeros(1, np.int32)
    shapetools.compile(with_dynamic(200_000), "gpu-emulated", pipeline=pipeline)(x)
    assert x == 1


def test_the_cpu_points_to_the_emulator():
    with pytest.raises(PassError, match=r"'gpu\.launch' needs the target 'gpu', or 'gpu-emulated'"):
        shapetools.compile(mapping(COPY))


def test_a_fortified_library_switches_threads(tmp_path, monkeypatch):
    monkeypatch.setenv("CC", "cc -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2")
    text = SLIPS["an assertion after a barrier"][0]
    emit(text, "library", tmp_path / "libown.so", target="gpu-emulated")
    (tmp_path / "caller.c").write_text("""#include "libown.h"
      int main(void) {
        int32_t x[64] = {21};
        shapetools_array few = {x, 1, {8}}, many = {x, 1, {64}};
        return own_main(&many, 0) == SHAPETOOLS_CONSTRAINT_FAILED && !own_main(&few, 0) ? x[0] : 1;
      }""")
    assert run("cc", "caller.c", "libown.so", "-Wl,-rpath,.", cwd=tmp_path).returncode == 0
    assert run("./a.out", cwd=tmp_path).returncode == 42
