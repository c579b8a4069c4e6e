"""A command that is stopped, or cannot write, leaves no file and no process."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from shapetools import ShapetoolsError, check_rewrites
from support.helpers import SHAPETOOLS, run
from support.released import contents, restore

INT, TERM, HUP = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
# As a compiler's driver, it has a child and a temporary file.
SLOW = """#!/bin/sh
[ "$1" = --version ] && exit
mktemp
sleep 600 &
echo $$ $! > "$BUSY.new" && mv "$BUSY.new" "$BUSY"
wait
"""
STUCK = """import os, signal, time
import shapetools
from shapetools.system.fork import in_a_fork

def stick():
    with open(os.environ["BUSY"] + ".new", "w") as file:
        print(os.getpid(), file=file)
    os.rename(file.name, os.environ["BUSY"])
    time.sleep(600)

rule = shapetools.pattern("arith.divsi")(lambda op, rewriter: stick())
shapetools.register_pass("forking", lambda op: in_a_fork(stick))
"""
ENDLESS = """func.func private @puts(!llvm.ptr) -> i32
func.func private @fflush(!llvm.ptr) -> i32
llvm.mlir.global constant @word("running\\00")
func.func @main() {
  %word = llvm.mlir.addressof @word : !llvm.ptr
  %all = llvm.mlir.zero : !llvm.ptr
  %0 = call @puts(%word) : (!llvm.ptr) -> i32
  %true = arith.constant true
  scf.while : () -> () {
    %1 = func.call @fflush(%all) : (!llvm.ptr) -> i32
    scf.condition(%true)
  } do {
    scf.yield
  }
  return
}"""
CHECK = "check halve.mlir --load halve.py --as-is"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (work := tmp_path / "work").mkdir()
    monkeypatch.chdir(work)
    restore(work)
    Path("tmp").mkdir()
    Path("slow").write_text(SLOW)
    Path("slow").chmod(0o755)
    Path("stuck.py").write_text(STUCK)
    Path("slow.mlir").write_text(f"// RUN: env BUSY={tmp_path}/busy {work}/slow | FileCheck %s\n")
    monkeypatch.setenv("TMPDIR", str(work / "tmp"))
    monkeypatch.setenv("BUSY", str(tmp_path / "busy"))


def start(command, ignoring=None, **options):
    def set_signals():
        for number in (TERM, HUP):
            signal.signal(number, signal.SIG_IGN if number == ignoring else signal.SIG_DFL)

    slow = str(Path("slow").absolute())
    return subprocess.Popen(
        [SHAPETOOLS, *command.split()],
        env=os.environ | {"CC": slow, "CXX": slow},
        preexec_fn=set_signals,
        text=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
    )


def workers_of(process):
    while not (busy := Path(os.environ["BUSY"])).exists():
        assert process.poll() is None, process.communicate()
        time.sleep(0.02)
    return busy.read_text().split()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except OSError:
        return False


@pytest.mark.parametrize(
    ("command", "number"),
    [
        ("compile halve.mlir --emit library -o new.so", INT),
        ("compile halve.mlir --emit library -o new.so", TERM),
        ("ship shape_of_reshape.py --example reshape.mlir --programs 1 -o new", HUP),
        ("check halve.mlir --load stuck.py --report new", INT),
        ("check halve.mlir --load stuck.py --report new --jobs 2", TERM),
        ("check-lines slow.mlir -i", HUP),
        ("opt halve.mlir --syntax-from ./slow -o new", TERM),
        ("opt halve.mlir --load stuck.py --forking -o new", INT),
        ("opt halve.mlir --load stuck.py --forking -o new", HUP),
    ],
)
def test_a_stop_leaves_nothing(command, number):
    before = contents(Path())
    with start(command) as process:
        workers = workers_of(process)
        process.send_signal(number)
        errors = process.communicate()[1]
    assert process.returncode == (130 if number == INT else -number) and "Traceback" not in errors
    assert not any(map(is_running, workers)) and contents(Path()) == before


def test_nohup_is_respected():
    with start("opt halve.mlir --syntax-from ./slow", ignoring=HUP) as process:
        workers_of(process)
        process.send_signal(HUP)
        process.send_signal(TERM)
    assert process.returncode == -TERM


@pytest.mark.parametrize(("number", "status"), [(INT, 130), (TERM, -TERM)])
def test_a_stop_does_not_wait_for_compiled_code(number, status):
    Path("endless.mlir").write_text(ENDLESS)
    with start("run endless.mlir --output new.npz") as process:
        assert process.stdout.readline() == "running\n", process.stderr.read()
        process.send_signal(number)
    assert process.returncode == status and not Path("new.npz").exists()


def test_a_closed_pipe_leaves_nothing():
    before = contents(Path())
    with start("ship shape_of_reshape.py -o new") as process:
        process.stdout.close()
        assert process.stderr.read() == ""
    assert process.returncode == -signal.SIGPIPE and contents(Path()) == before


@pytest.mark.parametrize(
    "command",
    [
        "--version >&-",
        "check --help >/dev/full",
        "opt --list-patterns >/dev/full",
        "opt halve.mlir >/dev/full",
        "compile halve.mlir >/dev/full",
        f"{CHECK} >/dev/full",
    ],
)
def test_standard_output_cannot_be_written(command):
    done = run("sh", "-c", f'"$0" {command}', SHAPETOOLS)
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert done.stderr.startswith("shapetools: error: cannot write to standard output: ")


def test_findings_outlive_a_report_that_cannot_be_written():
    done = run(SHAPETOOLS, *CHECK.split(), "--json", "--report", "halve.py/report")
    assert done.returncode == 2 and "halve.py' is in the way" in done.stderr
    assert json.loads(done.stdout)["findings"][0]["pattern"] == "halve"

    Path("found/halve-wrong-value.mlir").write_text("mine")
    with pytest.raises(ShapetoolsError, match="is in the way") as raised:
        check_rewrites(Path("halve.mlir"), load="halve.py", as_is=True, report="found")
    assert raised.value.result.findings[0].reproducer.startswith("// RUN")


def test_ship_keeps_a_project_and_its_example():
    mine = ["CMakeLists.txt", "lit.cfg.py", "shape-of-from-reshape.mlir"]
    for name in mine:
        Path(name).write_text(Path("reshape.mlir").read_text())
    before = contents(Path())
    done = run(SHAPETOOLS, "ship", "shape_of_reshape.py", "--example", mine[2], "-o", ".")
    assert done.returncode == 1 and contents(Path()) == before
    assert all(f"'{name}' is in the way" in done.stderr for name in mine)
