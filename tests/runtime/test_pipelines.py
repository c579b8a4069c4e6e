"""Pipelines as data, and what happens when a stage fails."""

import os
import pty
import re
import shlex
import subprocess
import sys

import numpy as np
import pytest
from mlir.dialects import arith

import shapetools
from shapetools import PassError, Pipeline, UsageError, default_pipeline, emit
from shapetools.passes.registry import registered
from shapetools.runtime.registration import implementation_of
from support.helpers import SHAPETOOLS, run
from support.running import MATMUL, at_both_levels, compiled, function, on_each_target

SUM = function(["i32", "i32"], "i32", "%r = arith.addi %a, %b : i32")


@shapetools.pattern(arith.AddIOp)
def add_becomes_multiply(op, rewriter):
    return arith.muli(op.lhs, op.rhs)


shapetools.register_pass("add-becomes-multiply", add_becomes_multiply)


def test_each_runtime_pass_has_its_function():
    names = [name for name in registered if name.startswith("runtime-")]
    assert len(names) > 40
    for name in names:
        assert callable(implementation_of(name.removeprefix("runtime-"))), name


def test_the_stages():
    assert list(default_pipeline().stages) == [
        "prepare",
        "simplify",
        "lower-shapes",
        "fuse",
        "bufferize",
        "cpu",
        "llvm",
    ]
    assert "gpu" in default_pipeline("gpu").stages
    assert not re.search("canonicalize|cse", str(default_pipeline(opt_level=0)))
    edited = Pipeline({"a": "cse", "b": [], "c": "cse"}).extend("a", ["x", "y"]).replace("b", "z")
    assert str(edited.stop_after("b")) == "a:\n  cse\n  x\n  y\nb:\n  z"


def test_a_users_pass_and_patterns():
    extended = default_pipeline().extend("simplify", "add-becomes-multiply")
    assert shapetools.compile(SUM, pipeline=extended)(3, 4) == 12
    assert shapetools.compile(SUM, patterns=add_becomes_multiply)(3, 4) == 12
    assert shapetools.compile(SUM, patterns=add_becomes_multiply, opt_level=0)(3, 4) == 7


def test_a_module_is_left_as_it_was():
    module = shapetools.parse(MATMUL)
    shapetools.compile(module)
    assert str(module) == str(shapetools.parse(MATMUL))


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (lambda: default_pipeline().extend("simplfy", "cse"), "did you mean 'simplify'"),
        (lambda: default_pipeline().extend("cpu", print), "holds pipeline text"),
        (lambda: default_pipeline("gpu", chip="sm_50}"), "there are sm_75, sm_80"),
        (lambda: shapetools.compile(SUM, "cuda"), "there is no target 'cuda'"),
        (lambda: shapetools.compile(SUM, entry="mian"), "did you mean 'main'"),
        (lambda: shapetools.compile(SUM, opt_level=4), "0, 1, 2 or 3"),
        (lambda: shapetools.compile(SUM, threads=0), "at least 1"),
        (
            lambda: shapetools.compile(SUM, pipeline=default_pipeline().extend("llvm", "cze")),
            "no pass 'cze'",
        ),
        (
            lambda: shapetools.compile(SUM, pipeline=default_pipeline().stop_after("cpu")),
            "stops short",
        ),
        (
            lambda: shapetools.compile(MATMUL, pipeline=default_pipeline("gpu")),
            "for the target 'gpu'",
        ),
        (
            lambda: shapetools.compile(MATMUL, "gpu-emulated", pipeline=default_pipeline("gpu")),
            "not 'gpu-emulated'",
        ),
        (lambda: emit(SUM, "ptx"), "needs the target 'gpu'"),
        (lambda: emit(SUM, "library"), "needs an output file"),
        (lambda: emit(SUM, "library", "sum.h"), "'sum.h', since its header gets that name"),
    ],
)
def test_wrong_usage(mistake, complaint):
    with pytest.raises(UsageError, match=complaint):
        mistake()


def test_a_failing_stage_can_be_replayed(tmp_path):
    (tmp_path / "my passes.py").write_text(
        "import shapetools\n@shapetools.register_pass('picky', on='func.func')\n"
        "def picky(op): raise shapetools.ShapetoolsError('not this one')"
    )
    here = {"cwd": tmp_path, "env": {**os.environ, "TMPDIR": str(tmp_path)}}
    flags = ["--load", "my passes.py", "--extend-stage", "bufferize=func.func(picky)"]
    result = run(SHAPETOOLS, "compile", "-", *flags, stdin=MATMUL, **here)
    complaint = "pass 'picky' on 'func.func': not this one"
    assert result.returncode == 1
    assert f"stage 'bufferize' failed in 'func.func(picky)': {complaint}" in result.stderr
    _, *command = shlex.split(re.search("to replay it, run: (.*)", result.stderr)[1])
    replayed = run(SHAPETOOLS, *command, **here)
    assert replayed.returncode == 1 and complaint in replayed.stderr


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (
            "%i = smt.int.constant 1\n%r = builtin.unrealized_conversion_cast %i : !smt.int to i32",
            "'smt.int.constant'",
        ),
        (
            "%k = arith.constant dense_resource<__elided__> : tensor<1xi32>\n"
            "%i = arith.index_cast %a : i32 to index\n%r = tensor.extract %k[%i] : tensor<1xi32>",
            "resource",
        ),
        ("%r = func.call @nowhere(%a) : (i32) -> i32", "'nowhere' has no body"),
    ],
)
def test_what_cannot_be_compiled_is_named(body, complaint, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(PassError, match=rf"<text>:\d+:\d+: error: .*{complaint}"):
        shapetools.compile(
            "func.func private @nowhere(i32) -> i32\n" + function(["i32"], "i32", body)
        )


@on_each_target
@at_both_levels
def test_recursion_branches_and_a_programs_own_memory(target, level):
    text = """memref.global "private" @calls : memref<i64> = dense<0>
    func.func @main(%n: i64) -> (i64, i64) {
      %one = arith.constant 1 : i64
      %scratch = memref.alloc() : memref<i64>
      %calls = memref.get_global @calls : memref<i64>
      %before = memref.load %calls[] : memref<i64>
      %after = arith.addi %before, %one : i64
      memref.store %after, %scratch[] : memref<i64>
      memref.copy %scratch, %calls : memref<i64> to memref<i64>
      memref.dealloc %scratch : memref<i64>
      %done = arith.cmpi sle, %n, %one : i64
      cf.cond_br %done, ^base, ^step
    ^base:
      return %one, %after : i64, i64
    ^step:
      %less = arith.subi %n, %one : i64
      %r:2 = call @main(%less) : (i64) -> (i64, i64)
      %product = arith.muli %r#0, %n : i64
      return %product, %r#1 : i64, i64
    }"""
    program = compiled(text, target, level)
    assert [program(5), program(3)] == [(120, 5), (6, 8)]


MATH = {
    "math.exp": np.exp, "math.log1p": np.log1p, "math.tanh": np.tanh, "math.cbrt": np.cbrt,
    "math.atan": np.arctan, "math.rsqrt": lambda x: x**-0.5, "math.roundeven": np.round,
}  # fmt: skip


@on_each_target
@pytest.mark.parametrize(("element", "dtype"), [("f16", "e"), ("f32", "f"), ("f64", "d")])
def test_math(element, dtype, target):
    type, x = f"tensor<?x{element}>", np.array([0.25, 1.5, 2.5], dtype)
    body = "".join(f"%r{at} = {name} %x : {type}\n" for at, name in enumerate(MATH))
    results, types = ", ".join(f"%r{at}" for at in range(len(MATH))), ", ".join([type] * len(MATH))
    text = f"func.func @main(%x: {type}) -> ({types}) {{ {body} return {results} : {types} }}"
    for result, reference in zip(compiled(text, target)(x), MATH.values(), strict=True):
        np.testing.assert_allclose(result, reference(x), rtol=4 * np.finfo(dtype).eps)
    assert ".extern" not in emit(text, "ptx", target="gpu")


def test_a_long_compilation_shows_its_stage_on_a_terminal_alone():
    script = """import sys, time, shapetools
shapetools.register_pass("dawdle", lambda op: time.sleep(0.6))
shapetools.compile(sys.argv[1], pipeline=shapetools.default_pipeline().extend("cpu", "dawdle"))"""
    command = [sys.executable, "-c", script, SUM]
    assert run(*command).stderr == ""
    reader, writer = pty.openpty()
    subprocess.run(command, stderr=writer, check=True)
    shown = os.read(reader, 4096).decode()
    os.close(reader)
    os.close(writer)
    assert "llvm: convert-to-llvm" in shown and shown.endswith("machine code\r\x1b[K")


def test_a_large_function_is_split():
    type = "tensor<?xf32>"
    steps = "".join(f"%v{at + 1} = arith.addf %v{at}, %a : {type}\n" for at in range(70))
    body = f"%v0 = arith.negf %a : {type}\n{steps}%r = arith.mulf %v70, %a : {type}"
    text = function([type], type, body)
    module = shapetools.parse(emit(text, "mlir", pipeline=default_pipeline().stop_after("cpu")))
    assert 2 <= len(module.body.operations) < 8
    assert "noinline" in emit(text, "llvm")
    assert compiled(text)([1, 2]).tolist() == [69, 276]
