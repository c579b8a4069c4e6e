"""An unchanged program is not compiled again, and a changed one always is."""

import json
import resource

import numpy as np
import pytest
from mlir import ir
from mlir.dialects import arith

import shapetools
from shapetools import lift_guards, pattern
from shapetools.runtime import compilation, lowering
from support.helpers import SHAPETOOLS, run, succeeds
from support.running import MATMUL, floats

ADD = """func.func @main(%x: i32) -> i32 {
  %c = arith.constant 5 : i32
  %r = arith.addi %x, %c : i32
  return %r : i32
}
func.func @other(%x: i32) -> i32 { return %x : i32 }"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("SHAPETOOLS_CACHE_MB", raising=False)
    return tmp_path / "shapetools" / "programs"


@pytest.fixture
def steps(folder, monkeypatch):
    """Notes each lowering and each run of the JIT, as if no other test had defined anything."""
    taken = []

    def noting(name, function):
        return lambda *arguments: taken.append(name) or function(*arguments)

    monkeypatch.setattr(compilation, "lower", noting("lower", compilation.lower))
    monkeypatch.setattr(compilation, "_run_jit", noting("jit", compilation._run_jit))
    for name in ("shape_rules", "runtime_checks", "own_dialects"):
        monkeypatch.setattr(lowering, name, {})
    monkeypatch.setattr(lowering, "has_added_guards", lambda: False)
    return taken


def with_weights(weights):
    type = f"tensor<{len(weights)}xf32>"
    return f"""func.func @main(%x: {type}) -> {type} {{
      %w = arith.constant dense_resource<weights> : {type}
      %r = arith.mulf %x, %w : {type}
      return %r : {type}
    }}
    {{-# dialect_resources: {{builtin: {{weights: "0x04000000{weights.tobytes().hex()}"}}}} #-}}"""


@pytest.mark.parametrize("target", ["cpu", "gpu-emulated"])
def test_a_stored_program_behaves_like_a_new_one(steps, target):
    first, second = (shapetools.compile(MATMUL, target) for _ in range(2))
    assert steps == ["lower", "jit"] and repr(first) == repr(second)
    a, b = floats(3, 40), floats(40, 20)
    np.testing.assert_array_equal(first(a, b), second(a, b))
    with pytest.raises(shapetools.ConstraintError, match=r"<text>:8:8: .*extent 0 of operand 1"):
        second(a, a)


def test_each_change_compiles_again(steps, tmp_path):
    assert shapetools.compile(ADD)(1) == 6
    (tmp_path / "add.mlir").write_text(ADD)
    with lift_guards("index_cast_cuts_bits_off"):
        shapetools.compile(ADD)
    assert shapetools.compile(ADD.replace("5", "7"))(1) == 8
    assert shapetools.compile(ADD, entry="other")(1) == 1
    shapetools.compile(ADD, opt_level=1)
    shapetools.compile(ADD, "gpu-emulated")
    shapetools.compile(tmp_path / "add.mlir")  # Errors name the file.
    assert steps == ["lower", "jit"] * 7
    shapetools.compile(ADD, threads=1)
    assert len(steps) == 14


def test_a_users_pattern_always_runs_and_its_result_is_the_key(steps):
    amount = 2

    @pattern(arith.AddIOp)
    def multiply(op, rewriter):
        return arith.muli(op.lhs, arith.constant(ir.IntegerType.get_signless(32), amount))

    assert [shapetools.compile(ADD, patterns=[multiply])(10) for _ in range(2)] == [20, 20]
    assert steps == ["lower", "jit", "lower"]
    amount = 3
    assert shapetools.compile(ADD, patterns=[multiply])(10) == 30
    assert shapetools.compile(ADD, patterns=iter([multiply]))(10) == 30


@pytest.mark.parametrize("pipeline", [None, shapetools.default_pipeline().extend("fuse", "cse")])
def test_weights_are_stored_and_are_part_of_the_key(steps, pipeline):
    ones = np.ones(1000, np.float32)
    for weights in (floats(1000), -floats(1000), floats(1000)):
        program = shapetools.compile(with_weights(weights), pipeline=pipeline)
        np.testing.assert_array_equal(program(ones), weights)
    assert steps.count("jit") == 2


@pytest.mark.parametrize(
    "damage",
    [lambda old: b"", lambda old: old[:-9], lambda old: old[:-9] + b"x" * 9, lambda _: b"1\n{}\n"],
)
def test_a_damaged_entry_is_replaced(steps, folder, damage):
    shapetools.compile(ADD)
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [shapetools.compile(ADD)(1) for _ in range(2)] == [6, 6]
    assert steps.count("jit") == 2


def test_the_entry_that_was_used_longest_ago_makes_room(steps, folder, monkeypatch):
    monkeypatch.setenv("SHAPETOOLS_CACHE_MB", "2")
    for number in "12131":
        shapetools.compile(ADD.replace("5", number))
    assert steps.count("jit") == 3 and len(list(folder.iterdir())) == 2
    shapetools.compile(with_weights(floats(600_000)))
    assert sum(entry.stat().st_size for entry in folder.iterdir()) < 2**21


def test_a_cache_that_is_off_or_cannot_be_written(folder, monkeypatch):
    monkeypatch.setenv("SHAPETOOLS_CACHE_MB", "0")
    assert shapetools.compile(ADD)(1) == 6 and not folder.exists()
    monkeypatch.setenv("SHAPETOOLS_CACHE_MB", "1GB")
    with pytest.raises(shapetools.UsageError, match="is a number of megabytes, not '1GB'"):
        shapetools.compile(ADD)
    monkeypatch.delenv("SHAPETOOLS_CACHE_MB")
    folder.parent.write_text("in the way")
    assert shapetools.compile(ADD)(1) == 6


def test_a_warning_is_shown_each_time(steps, capfd):
    text = """func.func @main(%s: !shape.size) -> !shape.size {
      %r = "shape.debug_print"(%s) : (!shape.size) -> !shape.size
      return %r : !shape.size
    }"""
    for _ in range(2):
        shapetools.compile(text)
        assert "prints nothing" in capfd.readouterr().err
    assert steps == ["lower", "jit", "lower"]


def test_a_second_run_finds_its_libraries_anew(folder, tmp_path):
    text = """func.func private @answer() -> i32
      func.func @main() -> i32 { %r = call @answer() : () -> i32  return %r : i32 }"""
    command = SHAPETOOLS, "run", "-"
    for number in (1, 2):
        source = f"int answer(void) {{ return {number}; }}"
        succeeds(run("cc", "-shared", "-xc", "-", "-o", tmp_path / f"{number}.so", stdin=source))
        done = run(*command, f"--shared-libs={tmp_path}/{number}.so", stdin=text)
        assert json.loads(done.stdout) == [number]
    assert len(list(folder.iterdir())) == 1
    assert "<text>:1:1: error: 'answer' has no body" in run(*command, stdin=text).stderr


def test_a_loaded_guard_is_never_skipped(folder, tmp_path):
    (tmp_path / "mine.py").write_text("""from shapetools import guard
@guard("fold<arith.addi>")
def asked(op):
    print("asked")
    return False""")
    command = SHAPETOOLS, "run", "-", "--args=[1]"
    succeeds(run(*command, stdin=ADD))
    assert "asked" in run(*command, "--load", tmp_path / "mine.py", stdin=ADD).stdout


def test_a_limit_on_the_size_of_files_only_costs_time(folder):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))

    assert (
        succeeds(run(SHAPETOOLS, "run", "-", "--args=[1]", stdin=ADD, preexec_fn=limit)) == "[6]\n"
    )
