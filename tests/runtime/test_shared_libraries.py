"""Functions without a body, which the user's shared libraries define."""

import re
from pathlib import Path

import numpy as np
import pytest

import shapetools
from shapetools import PassError, UsageError
from shapetools.toolchain import runner_library
from support.helpers import SHAPETOOLS, run, succeeds
from support.running import at_both_levels, floats, on_each_target

RUNNER_UTILS = Path(runner_library()).with_name("libmlir_runner_utils.so")
SOURCE = r"""
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
typedef struct { float *allocated, *data; int64_t offset, size, stride; } Line;

int32_t table[] = {7, 8};
int32_t answer(int32_t x) { return x + 42; }
void greet(void) { printf("hello\n"); }
float last(float *allocated, float *data, int64_t offset, int64_t size, int64_t stride) {
  return data[offset + (size - 1) * stride];
}
void _mlir_ciface_scale(Line *line, float by) {
  for (int64_t i = 0; i < line->size; ++i)
    line->data[line->offset + i * line->stride] *= by;
}
void _mlir_ciface_fresh(Line *result) {
  float *data = malloc(sizeof *data);
  *data = 5;
  *result = (Line){data, data, 0, 1, 1};
}
void _mlir_ciface_kept(Line *result) {
  static float data[] = {6};
  *result = (Line){data, data, 0, 1, 1};
}
"""


def build(name, source, *flags):
    succeeds(run("cc", "-shared", "-fPIC", *flags, "-xc", "-", "-o", name, stdin=source))
    return name


def calling(name, attributes=""):
    return f"""func.func private @{name}(i32) -> i32 {attributes}
    func.func @main(%x: i32) -> i32 {{
      %r = call @{name}(%x) : (i32) -> i32
      return %r : i32
    }}"""


@pytest.fixture(autouse=True)
def library_in_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    build("libmine.so", SOURCE)


@on_each_target
@at_both_levels
def test_memrefs_go_to_a_library_in_both_conventions(target, level):
    text = """!m = memref<?xf32>
    func.func private @scale(!m, f32) attributes {llvm.emit_c_interface}
    func.func private @last(!m) -> f32
    func.func @main(%x: !m, %by: f32) -> f32 {
      linalg.add ins(%x, %x : !m, !m) outs(%x : !m)
      call @scale(%x, %by) : (!m, f32) -> ()
      linalg.add ins(%x, %x : !m, !m) outs(%x : !m)
      %r = call @last(%x) : (!m) -> f32
      return %r : f32
    }"""
    program = shapetools.compile(text, target, opt_level=level, shared_libs=[Path("libmine.so")])
    x = floats(5)
    assert program(x, 4) == 16 * floats(5)[-1]
    np.testing.assert_array_equal(x, 16 * floats(5))


@on_each_target
@pytest.mark.parametrize(
    ("name", "then", "wanted"), [("fresh", "memref.dealloc %m : !m", 5), ("kept", "", 6)]
)
def test_a_librarys_memory_is_freed_only_by_the_program(name, then, wanted, target):
    text = f"""!m = memref<1xf32>
    func.func private @{name}() -> !m attributes {{llvm.emit_c_interface}}
    func.func @main(%i: index) -> f32 {{
      %m = call @{name}() : () -> !m
      %r = memref.load %m[%i] : !m
      {then}
      return %r : f32
    }}"""
    program = shapetools.compile(text, target, shared_libs=["libmine.so"])
    assert [program(0), program(0)] == [wanted] * 2


def test_a_global_comes_from_a_library():
    text = """memref.global @table : memref<2xi32>
    func.func @main(%i: index) -> i32 {
      %m = memref.get_global @table : memref<2xi32>
      %r = memref.load %m[%i] : memref<2xi32>
      return %r : i32
    }"""
    assert shapetools.compile(text, shared_libs=["libmine.so"])(1) == 8
    with pytest.raises(PassError, match="'table' has no body"):
        shapetools.compile(text)


def test_each_program_has_its_own_libraries_and_the_first_wins():
    both = ["libmine.so", build("other.so", "int answer(int x) { return -x; }")]
    assert shapetools.compile(calling("answer"), shared_libs=both)(1) == 43
    assert shapetools.compile(calling("answer"), shared_libs=both[::-1])(1) == -1
    with pytest.raises(PassError, match=r"<text>:1:1: .*'answer' has no body.*--shared-libs"):
        shapetools.compile(calling("answer"))


def test_a_rebuilt_library_is_not_taken_for_the_old_one():
    shapetools.compile(calling("answer"), shared_libs=["libmine.so"])
    build("libmine.so", "int answer(int x) { return 0; }")
    with pytest.raises(UsageError, match="has changed since"):
        shapetools.compile(calling("answer"), shared_libs=["libmine.so"])


@pytest.mark.parametrize(
    "flags",
    [["--shared-libs=libmine.so,twice.so"], ["--shared-libs=twice.so", "--shared-libs=libmine.so"]],
)
def test_one_library_may_need_another(flags):
    build("twice.so", "int answer(int); int twice(int x) { return 2 * answer(x); }")
    result = run(SHAPETOOLS, "run", "-", "--args=[1]", *flags, stdin=calling("twice"))
    assert succeeds(result) == "[86]\n"


@pytest.mark.parametrize("target", ["cpu", "gpu-emulated"])
@pytest.mark.parametrize(
    ("kind", "attributes"), [("tensor", ""), ("memref", "attributes {llvm.emit_c_interface}")]
)
def test_what_libraries_print_comes_before_the_results(kind, attributes, target):
    text = f"""func.func private @printMemrefF32({kind}<*xf32>) {attributes}
    func.func private @greet()
    func.func @main(%x: {kind}<?xf32>) {{
      %any = {kind}.cast %x : {kind}<?xf32> to {kind}<*xf32>
      call @printMemrefF32(%any) : ({kind}<*xf32>) -> ()
      call @greet() : () -> ()
      return
    }}"""
    flags = [f"--shared-libs={RUNNER_UTILS},libmine.so", "--args=[[1.5, 2]]", "--target", target]
    printed = succeeds(run(SHAPETOOLS, "run", "-", *flags, stdin=text))
    assert printed.startswith("Unranked Memref") and printed.endswith("[1.5,  2]\nhello\n[]\n")


@pytest.mark.parametrize(
    ("path", "complaint"),
    [
        ("absent.so", "there is no such file"),
        (".", "it is not a shared library"),
        (__file__, "it is not a shared library"),
        ("object.o", "only ET_DYN and ET_EXEC"),
        ("truncated.so", "crash"),
        ("needy.so", "undefined symbol: elsewhere"),
    ],
)
def test_a_file_that_cannot_be_loaded(path, complaint):
    build("object.o", SOURCE, "-c")
    build("needy.so", "int elsewhere(int); int answer(int x) { return elsewhere(x); }")
    Path("truncated.so").write_bytes(Path("libmine.so").read_bytes()[:2000])
    flags = ["--args=[1]", f"--shared-libs={path}"]
    result = run(SHAPETOOLS, "run", "-", *flags, stdin=calling("answer"))
    assert result.returncode == 2 and f"cannot load '{path}'" in result.stderr
    assert complaint in result.stderr


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        (calling("absent"), "libmine.so"),
        (calling("scale"), "with llvm.emit_c_interface"),
        (calling("answer", "attributes {llvm.emit_c_interface}"), "without that attribute"),
    ],
)
def test_a_symbol_that_nothing_defines(text, hint):
    complaint = f"<text>:1:1: error: '\\w+' has no body.*{re.escape(hint)}"
    with pytest.raises(PassError, match=complaint):
        shapetools.compile(text, shared_libs=["libmine.so"])
    with pytest.raises(PassError, match=complaint):
        shapetools.emit(text, "library", "libmodel.so", shared_libs=["libmine.so"])


@pytest.mark.parametrize("wrong", ["libmine.so", None, [3]])
def test_shared_libs_is_a_list_of_paths(wrong):
    with pytest.raises(UsageError, match="a list of paths"):
        shapetools.compile(calling("answer"), shared_libs=wrong)


def test_an_emitted_library_finds_them_from_any_folder(tmp_path):
    build("libnamed.so", SOURCE, "-Wl,-soname,libnamed.so")
    flags = ["--emit=library", "-o", "libmodel.so", "--shared-libs=libnamed.so"]
    succeeds(run(SHAPETOOLS, "compile", "-", *flags, stdin=calling("answer")))
    Path("caller.c").write_text("""#include "libmodel.h"
      int main(void) {
        int32_t one = 1;
        shapetools_array x = {&one}, r;
        return model_main(&x, &r, 0) ? 0 : *(int32_t *)r.data;
      }""")
    succeeds(run("cc", "caller.c", tmp_path / "libmodel.so", "-Wl,-rpath,$ORIGIN"))
    assert run(tmp_path / "a.out", cwd="/", env={}).returncode == 43
