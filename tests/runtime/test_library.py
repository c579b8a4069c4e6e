"""`--emit library`, called from C."""

import platform
import re
import sys

import numpy as np
import pytest

from shapetools import emit
from shapetools.bridge import native
from shapetools.system.tools import tool
from support.helpers import ROOT, SHAPETOOLS, run, succeeds
from support.running import MATMUL, floats

CALLER = r"""
#include "libproduct.h"
#include <stdio.h>
#include <stdlib.h>

static void call(shapetools_array a, shapetools_array b) {
  shapetools_array result;
  shapetools_error error;
  shapetools_status status = product_main(&a, &b, &result, &error);
  if (status != SHAPETOOLS_OK) {
    printf("%d %s: %s\n", status, error.place, error.message);
    return;
  }
  printf("%dx%d %g\n", (int)result.shape[0], (int)result.shape[1], *(float *)result.data);
  free(result.allocation);
}

int main(void) {
  float data[] = {1, 2, 3};
  shapetools_array row = {data, 2, {1, 3}}, column = {data, 2, {3, 1}}, flat = {data, 1, {3}};
  call(row, row);
  call(row, flat);
  call(row, column);
}
"""


@pytest.mark.parametrize("target", ["cpu", "gpu-emulated", "gpu"])
def test_a_c_program_calls_a_library(target, tmp_path):
    emit(MATMUL, "library", tmp_path / "libproduct.so", target=target)
    (tmp_path / "caller.c").write_text(CALLER)
    linking = ["-L.", "-lproduct", "-Wl,-rpath,$ORIGIN"]
    built = run("cc", "-Wall", "-Werror", "caller.c", *linking, cwd=tmp_path)
    assert built.returncode == 0, built.stderr
    lines = run("./a.out", cwd=tmp_path, env={}).stdout.splitlines()
    if target == "gpu" and native.cuda_problem():
        assert lines == [f"4 : {native.cuda_problem()}"] * 3
    else:
        assert lines[0].startswith("1 <text>:8:8: 'linalg.matmul': extent 0 of operand 1 differs")
        assert lines[1:] == ["2 in1: wrong rank", "1x1 14"]
    needed = run("ldd", "libproduct.so", cwd=tmp_path).stdout.lower()
    assert not any(name in needed for name in ("mlir", "llvm", "python", "cuda"))


def test_a_library_has_its_files_name_as_its_soname(tmp_path):
    emit("func.func @main() { return }", "library", tmp_path / "liba,b.so.1")
    assert "soname: [liba,b.so.1]" in run("readelf", "-d", tmp_path / "liba,b.so.1").stdout


def test_names_and_types_stay_text(tmp_path):
    entry = 'a "name"; */ int'
    text = """func.func @"a \\"name\\"; */ int"(%x: tensor<2xf32, "*/ #error">) { return }"""
    emit(text, "library", tmp_path / "-1 $(x).so", entry=entry)
    assert run("cc", "-fsyntax-only", "./-1 $(x).h", cwd=tmp_path).returncode == 0


def test_the_gpu_command_checks_sums_and_products(tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import gpu_models

    name = "matmul_odd_transposed"
    operation = gpu_models.operations_for("gpu-emulated")[name]
    library = tmp_path / "gpu-emulated.so"
    gpu_models.build_operation(operation, library, "gpu-emulated")
    assert gpu_models.check_operation(name, operation, library, 2)
    square = operation._replace(sizes=dict.fromkeys("mnk", 9), subscripts="mk,kn->mn")
    assert not gpu_models.check_operation(name, square, library, 2)
    assert "| NO |" in capsys.readouterr().out


def test_the_gpu_command_needs_only_numpy_once_built(tmp_path):
    model = tmp_path / "models" / "product"
    model.mkdir(parents=True)
    (model / "model.mlir").write_text(MATMUL)
    a, b = floats(2, 3), floats(3, 4)
    np.savez(model / "case0.npz", in0=a, in1=b, out0=a @ b)
    command = [sys.executable, ROOT / "benchmarks/gpu_models.py", "built", "--target=gpu-emulated"]
    assert run(*command, "--models=models", "--build-only", cwd=tmp_path).returncode == 0

    np.savez(tmp_path / "built/product/case1.npz", in0=a, in1=b, out0=a @ b + 1)
    result = run(command[0], "-Ximporttime", *command[1:], "--models=none", cwd=tmp_path)
    assert "case0 | yes" in result.stdout and "case1 | NO" in result.stdout
    assert result.returncode == 1 and " mlir" not in result.stderr


on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it names CPUs of x86")


def call_library(folder, **options):
    emit(MATMUL, "library", folder / "libproduct.so", **options)
    (folder / "caller.c").write_text(CALLER)
    succeeds(run("cc", "caller.c", "-L.", "-lproduct", "-Wl,-rpath,$ORIGIN", cwd=folder))
    code = run(tool("llvm-objdump"), "-d", "libproduct.so", cwd=folder).stdout
    return run("./a.out", cwd=folder).stdout.splitlines()[-1], code


@on_x86
@pytest.mark.parametrize(
    ("cpu", "feature", "register"),
    [(None, "sse2", "xmm"), ("x86-64-v3", "avx2", "ymm"), ("x86-64-v4", "avx512vl", "zmm")],
)
def test_a_library_for_a_chosen_cpu(cpu, feature, register, tmp_path):
    said, code = call_library(tmp_path, cpu=cpu)
    assert max(re.findall(r"%([xyz]mm)", code)) == register
    if f"+{feature}" in native.host_cpu()[1]:
        assert said == "1x1 14"
    else:
        assert re.fullmatch(rf"4 \w+: this CPU lacks a feature of {cpu}", said)


def test_a_library_for_this_cpu(tmp_path):
    assert call_library(tmp_path, cpu="native")[0] == "1x1 14"


@on_x86
@pytest.mark.parametrize(
    ("cpu", "hint"), [("znvr4", "did you mean 'znver4'"), ("i386", "x86-64-v3")]
)
def test_an_unknown_cpu_is_refused(cpu, hint):
    done = run(SHAPETOOLS, "compile", "-", "--cpu", cpu, stdin=MATMUL)
    assert done.returncode and f"there is no CPU '{cpu}'" in done.stderr and hint in done.stderr


def test_a_library_holds_its_large_constants(tmp_path):
    numbers = np.arange(1000, dtype=np.int32)
    text = f"""func.func @main(%i: index) -> i32 {{
      %table = arith.constant dense<"0x{numbers.tobytes().hex()}"> : tensor<1000xi32>
      %r = tensor.extract %table[%i] : tensor<1000xi32>
      return %r : i32
    }}"""
    emit(text, "library", tmp_path / "libtable.so")
    (tmp_path / "caller.c").write_text("""#include "libtable.h"
      int main(void) {
        int64_t at = 977;
        shapetools_array index = {&at, 0}, result;
        return table_main(&index, &result, 0) || *(int *)result.data != 977;
      }""")
    succeeds(run("cc", "caller.c", "-L.", "-ltable", "-Wl,-rpath,$ORIGIN", cwd=tmp_path))
    succeeds(run("./a.out", cwd=tmp_path))
