"""What b96b1be wrote still opens, and is replaced only if it is unedited.

Inputs/written is from these commands, less plugin.so and with neutral paths:
    check halve.mlir --load halve.py --as-is --report found
    compile halve.mlir --emit library -o libhalve.so
    compile halve.mlir --load failing.py --extend-stage simplify=refuse-division
    ship shape_of_reshape.py --example reshape.mlir --programs 1 -o shipped
"""

from pathlib import Path

import pytest

from shapetools import ShapetoolsError, check_rewrites, emit
from shapetools.ship.delivery import deliver
from support.helpers import SHAPETOOLS, opt, run
from support.released import contents, restore
from support.running import MATMUL

LIT = SHAPETOOLS.with_name("lit")
TEST = Path("found/halve-wrong-value.mlir")
CALLER = """#include "libhalve.h"
int main(void) {
  int32_t seven = 7;
  shapetools_array in = {&seven, 0}, out, wrong = {&seven, 1, {1}};
  shapetools_error error;
  if (halve_main(&wrong, &out, &error) == SHAPETOOLS_OK || error.place[2] != '0') return 1;
  return halve_main(&in, &out, &error) == SHAPETOOLS_OK ? *(int32_t *)out.data : 2;
}
"""


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    restore(tmp_path)
    monkeypatch.chdir(tmp_path)


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new, 1))


def test_a_report_suite_fails_until_the_pattern_is_repaired():
    output = run(LIT, "-v", "found").stdout
    assert "Failed: 1" in output and "wrong-value in halve" in output
    edit("halve.py", "arith.shrsi(op.lhs, arith.constant(op.result.type, 1))", "None")
    assert "Passed: 1" in run(LIT, "found").stdout


def test_a_pipeline_reproducer_replays():
    done = opt("--run-reproducer", "reproducer.mlir", "--load", "failing.py")
    assert done.returncode == 1 and "there is a division" in done.stderr


def test_a_program_built_with_the_header_calls_a_new_library():
    Path("caller.c").write_text(CALLER)
    assert run("cc", "-Wall", "-Werror", "-c", "caller.c").returncode == 0
    emit(Path("halve.mlir"), "library", "libhalve.so")
    assert run("cc", "caller.o", "libhalve.so", "-Wl,-rpath,$ORIGIN").returncode == 0
    assert run("./a.out").returncode == 3


def test_the_header_gives_way_to_that_of_another_signature():
    emit(MATMUL, "library", "libhalve.so")
    assert "in1: float32 [?, ?]" in Path("libhalve.h").read_text()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("*error);\n", "*error);\n#define MINE\n"),
        ("halve_main", "halve"),
        ("in0: int32 []", "in0: int32 [], the dividend"),
        ("*out0", "*half"),
        ("#include", "#include <stddef.h>\n#include"),
    ],
)
def test_an_edited_header_stays(old, new):
    edit("libhalve.h", old, new)
    before = contents(Path())
    with pytest.raises(ShapetoolsError, match=r"'libhalve\.h' is in the way"):
        emit(Path("halve.mlir"), "library", "libhalve.so", opt_level=0)
    assert contents(Path()) == before


def check():
    return check_rewrites(Path("halve.mlir"), load="halve.py", as_is=True, report="found")


@pytest.mark.parametrize("is_changed", [False, True])
def test_a_report_is_written_again(is_changed):
    if is_changed:
        edit("halve.mlir", "%x, %two : i32", "%x, %two {changed} : i32")
    released = TEST.read_text()
    check()
    assert "checksum" in TEST.read_text() and TEST.read_text().startswith(released) != is_changed


@pytest.mark.parametrize(
    ("old", "new"),
    [("// END.\n", "// END.\n// Mine.\n"), ("constant 2", "constant 4"), ("--as-is", "--as-is -h")],
)
def test_an_edited_report_stays(old, new):
    edit(TEST, old, new)
    before = contents(Path())
    with pytest.raises(ShapetoolsError, match="is in the way"):
        check()
    assert contents(Path()) == before


def test_ship_runs_into_its_output():
    command = [SHAPETOOLS, "ship", "shape_of_reshape.py", "--example=reshape.mlir", "--programs=1"]
    done = run(*command, "-o", "shipped", timeout=900)
    assert done.returncode == 0, done.stderr

    # A plugin without its stamp is what b96b1be wrote.
    plugin = Path("shipped/plugin.so")
    unstamped = plugin.read_bytes().rpartition(b"\n# Generated")[0]
    plugin.write_bytes(unstamped + b"mine")
    with pytest.raises(ShapetoolsError, match="is in the way"):
        deliver(Path("shipped"), {"plugin.so": b"new"})
    plugin.write_bytes(unstamped)
    assert deliver(Path("shipped"), {"plugin.so": b"new"}) == ["shape-of-from-reshape.mlir"]


@pytest.mark.parametrize(
    "name", ["CMakeLists.txt", "lit.cfg.py", "ShapeOfFromReshape.cpp", "plugin/Plugin.cpp"]
)
def test_an_edited_file_of_ship_stays(name):
    with open(f"shipped/{name}", "a") as file:
        file.write("# Mine.\n")
    before = contents(Path())
    done = run(SHAPETOOLS, "ship", "shape_of_reshape.py", "-o", "shipped")
    assert (done.returncode, done.stdout, contents(Path())) == (1, "", before)
    assert done.stderr.count("' is in the way") == 1 and f"'shipped/{name}'" in done.stderr


def test_a_patch_of_another_day_is_replaced():
    mail = b"From 0\nDate: Mon, 0%d Jan 2024 10:00:00 +0000\nSubject: [PATCH] Add\n"
    Path("shipped/0001-mlir-a.patch").write_bytes(mail % 1)
    with pytest.raises(ShapetoolsError, match="is in the way"):
        deliver(Path("shipped"), {"0001-mlir-a.patch": mail % 2 + b"more\n"})
    deliver(Path("shipped"), {"0001-mlir-a.patch": mail % 2})
    assert Path("shipped/0001-mlir-a.patch").read_bytes().startswith(mail % 2)
