"""Arguments and results."""

import gc
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import shapetools
from shapetools import ConstraintError, PassError, UsageError
from support.running import MATMUL, at_both_levels, compiled, floats, function, on_each_target

DTYPES = {
    "i1": bool,
    "i8": np.int8,
    "ui8": np.uint8,
    "si16": np.int16,
    "i32": np.int32,
    "ui32": np.uint32,
    "ui64": np.uint64,
    "index": np.int64,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
    "complex<f32>": np.complex64,
    "complex<f64>": np.complex128,
}


def reversing(element):
    return f"""func.func @main(%x: tensor<?x{element}>, %s: {element})
        -> (tensor<?x{element}>, {element}, tensor<{element}>) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = tensor.dim %x, %c0 : tensor<?x{element}>
      %last = arith.subi %n, %c1 : index
      %r = tensor.generate %n {{
      ^bb0(%i: index):
        %j = arith.subi %last, %i : index
        %e = tensor.extract %x[%j] : tensor<?x{element}>
        tensor.yield %e : {element}
      }} : tensor<?x{element}>
      %t = tensor.from_elements %s : tensor<{element}>
      return %r, %s, %t : tensor<?x{element}>, {element}, tensor<{element}>
    }}"""


@on_each_target
@pytest.mark.parametrize("element", DTYPES)
def test_each_element_type(element, target):
    program = compiled(reversing(element), target)
    for length in (0, 1, 300):
        given = (np.arange(length) % 3 * (1 + 2j if "complex" in element else 1)).astype(
            DTYPES[element]
        )
        reverse, scalar, rank_zero = program(given, DTYPES[element](1))
        np.testing.assert_array_equal(reverse, given[::-1], strict=True)
        assert type(scalar) is np.dtype(DTYPES[element]).type and scalar == 1
        assert isinstance(rank_zero, np.ndarray) and rank_zero.shape == () and rank_zero == 1


@at_both_levels
@pytest.mark.parametrize("width", [2, 4, 7, 12, 24, 48, 100, 128, 200])
def test_integers_of_any_width_wrap(width, level):
    type, top = f"tensor<3xi{width}>", 2 ** (width - 1)
    body = f"%k = arith.constant dense<[1, -1, 0]> : {type}\n%r = arith.addi %a, %k : {type}"
    program = compiled(function([type], type, body), level=level)
    assert program([top - 1, -top, -1]).tolist() == [-top, top - 1, -1]
    assert program(program([0, 1, -top])).tolist()[1:] == [-1, -top]
    with pytest.raises(UsageError, match=f"argument 0 .* to {2 * top - 1}, but got {2 * top}"):
        program([2 * top, 0, 0])


def test_a_signless_integer_takes_an_unsigned_array_of_its_width():
    body = """%c0 = arith.constant 0 : index
        %x = tensor.extract %a[%c0] : tensor<1xi8>
        memref.store %x, %b[] : memref<i8>
        %r = arith.uitofp %x : i8 to f32"""
    program = compiled(function(["tensor<1xi8>", "memref<i8>"], "f32", body))
    pixel, copy = np.array([200], np.uint8), np.zeros((), np.uint8)
    assert program(pixel, copy) == 200 and copy == 200
    assert program(pixel, read_only(copy)) == 200
    with pytest.raises(UsageError, match="needs the dtype int8, but got uint16"):
        program(pixel.astype(np.uint16), copy)
    with pytest.raises(UsageError, match="needs the dtype int16, but got uint16"):
        compiled(reversing("si16"))(pixel.astype(np.uint16), 0)


@on_each_target
@at_both_levels
def test_bools_from_constants_and_resources(target, level):
    body = """%k = arith.constant dense<[true, false, true]> : tensor<3xi1>
        %blob = arith.constant dense_resource<mask> : tensor<3xi1>
        %x = arith.xori %a, %k : tensor<3xi1>
        %r = arith.andi %x, %blob : tensor<3xi1>"""
    text = function(["tensor<3xi1>"], "tensor<3xi1>", body)
    text += '{-# dialect_resources: { builtin: { mask: "0x01000000010100" } } #-}'
    assert compiled(text, target, level)([False, True, False]).tolist() == [True, True, False]


def test_a_huge_splat_of_bools():
    body = """%k = arith.constant dense<true> : tensor<70000xi1>
        %r = tensor.insert %a into %k[%b] : tensor<70000xi1>"""
    program = compiled(function(["i1", "index"], "tensor<70000xi1>", body), "cpu", 0)
    assert np.flatnonzero(~program(False, 69_999)).tolist() == [69_999]


def misaligned(array):
    memory = np.zeros(array.nbytes + 1, np.uint8)[1:]
    view = memory.view(array.dtype).reshape(array.shape)
    view[...] = array
    return view


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


LAYOUTS = {
    "strided": lambda array: np.repeat(array, 2, axis=1)[:, ::2],
    "reversed": lambda array: array[::-1, ::-1].copy()[::-1, ::-1],
    "Fortran": np.asfortranarray,
    "read-only": read_only,
    "misaligned": misaligned,
    "big-endian": lambda array: array.astype(">f4"),
}


@on_each_target
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout(layout, target):
    a, b = floats(3, 4), floats(4, 5)
    result = compiled(MATMUL, target)(LAYOUTS[layout](a), LAYOUTS[layout](b))
    np.testing.assert_allclose(result, a @ b, atol=1e-5)


@on_each_target
def test_arguments_may_overlap(target):
    a = floats(6, 3)
    for first, second in ((a, a[:3]), (a[:2], a[:3]), (a[1:], a[2:5])):
        np.testing.assert_allclose(
            compiled(MATMUL, target)(first, second), first @ second, atol=1e-5
        )


@on_each_target
@at_both_levels
def test_unranked_tensors(target, level):
    any_rank = "tensor<*xf32>"
    program = compiled(
        function([any_rank] * 2, any_rank, f"%r = arith.addf %a, %b : {any_rank}"), target, level
    )
    for shape in [(), (0,), (2, 0, 3), (2, 3, 1, 2)]:
        np.testing.assert_array_equal(
            program(floats(*shape), floats(*shape)), 2 * floats(*shape), strict=True
        )
    with pytest.raises(ConstraintError, match="operands 0 and 1 differ in shape"):
        program(floats(2, 3), floats(6))


@on_each_target
@at_both_levels
def test_results_share_nothing_and_inputs_are_not_written(target, level):
    program = compiled(
        """!t = tensor<4xf32>
        func.func @main(%x: !t) -> (!t, !t, !t, !t, tensor<2xf32>) {
          %k = arith.constant dense<7.0> : !t
          %sum = linalg.add ins(%x, %k : !t, !t) outs(%x : !t) -> !t
          %odd = tensor.extract_slice %sum[1] [2] [2] : !t to tensor<2xf32>
          return %x, %k, %sum, %sum, %odd : !t, !t, !t, !t, tensor<2xf32>
        }""",
        target,
        level,
    )
    x = np.arange(4, dtype=np.float32)
    for _ in range(2):
        for result, wanted in zip(
            program(x), ([0, 1, 2, 3], [7] * 4, [7, 8, 9, 10], [7, 8, 9, 10], [8, 10]), strict=True
        ):
            assert result.tolist() == wanted
            result[...] = -1
    assert x.tolist() == [0, 1, 2, 3]


def test_a_result_outlives_its_program():
    result = shapetools.compile(MATMUL)(floats(2, 2), np.eye(2, dtype=np.float32))
    gc.collect()
    np.testing.assert_array_equal(result, floats(2, 2))


ACCUMULATE = """!m = memref<?x?xf32>
func.func @main(%x: tensor<?x?xf32>, %sum: !m) -> tensor<?x?xf32> {
  %b = bufferization.to_buffer %x read_only : tensor<?x?xf32> to !m
  linalg.add ins(%b, %sum : !m, !m) outs(%sum : !m)
  %r = arith.negf %x : tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}"""


@on_each_target
def test_a_memref_is_written_in_place(target):
    program, x = compiled(ACCUMULATE, target), floats(2, 3)
    for total in (np.ones((2, 3), np.float32), np.ones((3, 2), np.float32).T):
        program(x, total)
        np.testing.assert_array_equal(total, x + 1)
    both = x.copy()
    np.testing.assert_array_equal(program(both, both), -x)
    np.testing.assert_array_equal(both, 2 * x)
    program(0 * x, read_only(x))
    with pytest.raises(UsageError, match=r"argument 1 .* read-only"):
        program(x, read_only(x))


def test_a_contiguous_argument_is_not_copied():
    body = "%r = memref.extract_aligned_pointer_as_index %m : memref<?xf32> -> index"
    to_buffer = "%m = bufferization.to_buffer %a read_only : tensor<?xf32> to memref<?xf32>\n"
    x = floats(5)
    assert compiled(function(["tensor<?xf32>"], "index", to_buffer + body))(x) == x.ctypes.data


def test_a_contiguous_result_is_not_copied():
    result, address = compiled(
        """func.func @main(%n: index) -> (memref<?xf32>, index) {
          %m = memref.alloc(%n) : memref<?xf32>
          %at = memref.extract_aligned_pointer_as_index %m : memref<?xf32> -> index
          return %m, %at : memref<?xf32>, index
        }"""
    )(5)
    assert result.ctypes.data == address


TAKES_MANY = """func.func @main(%x: tensor<?x3xf32>, %n: i8, %s: !shape.shape, %m: memref<i1>) {
  return
}"""


@pytest.mark.parametrize(
    ("position", "value", "complaint"),
    [
        (
            0,
            np.zeros((2, 3)),
            "argument 0 (tensor<?x3xf32>) needs the dtype float32, but got float64",
        ),
        (0, floats(3), "argument 0 (tensor<?x3xf32>) needs rank 2, but got the shape (3,)"),
        (0, floats(2, 4), "needs extent 1 to be 3, but got the shape (2, 4)"),
        (0, "text", "needs an array or numbers, but got str"),
        (0, [[1, 2, 3], [4]], "needs real numbers, but got [1, 2, 3]"),
        (1, 1.5, "argument 1 (i8) needs integers, but got 1.5"),
        (1, 256, "takes numbers from -128 to 255"),
        (1, True, "needs integers"),
        (2, [2, -1], "argument 2 (!shape.shape) takes numbers from 0"),
        (2, np.array([-1]), "argument 2 (!shape.shape) takes numbers from 0"),
        (3, True, "argument 3 (memref<i1>) needs a NumPy array"),
    ],
)
def test_a_wrong_argument_is_named(position, value, complaint):
    arguments = [floats(2, 3), 1, [], np.array(True)]
    assert compiled(TAKES_MANY)(*arguments) is None
    arguments[position] = value
    with pytest.raises(UsageError, match=re.escape(complaint)):
        compiled(TAKES_MANY)(*arguments)


def test_a_wrong_number_of_arguments():
    with pytest.raises(
        UsageError, match=r"takes 2 argument\(s\), but got 1; argument 1 .* missing"
    ):
        compiled(MATMUL)(floats(1, 1))


@pytest.mark.parametrize(
    "type", ["f8E5M2", "vector<[2]xf32>", "!shape.witness", "memref<2xf32, strided<[2]>>"]
)
def test_a_type_that_cannot_be_passed(type):
    with pytest.raises(PassError, match=re.escape(type)):
        shapetools.compile(f"func.func @main(%a: {type}) {{ return }}")


def resident_kib():
    return int(re.search(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def test_nothing_leaks_even_when_a_call_fails():
    program, a, b = compiled(MATMUL), floats(8, 2), floats(2, 8)

    def call(times):
        for _ in range(times):
            program(a, b)
            try:
                program(a, a)
            except ConstraintError:
                continue
            raise AssertionError
        return resident_kib()

    before = call(2_000)
    assert call(50_000) - before < 1024  # One leaked result a call would be 20 MiB.


def test_a_loop_frees_as_it_goes():
    body = """%c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %r = scf.for %i = %c0 to %b step %c1 iter_args(%x = %a) -> tensor<?xf32> {
        %twice = tensor.concat dim(0) %x, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
        %n = tensor.dim %x, %c0 : tensor<?xf32>
        %y = tensor.extract_slice %twice[1] [%n] [1] : tensor<?xf32> to tensor<?xf32>
        scf.yield %y : tensor<?xf32>
      }"""
    text = function(["tensor<?xf32>", "index"], "tensor<?xf32>", body)
    for level in (0, 2):
        np.testing.assert_array_equal(
            compiled(text, level=level)(floats(9), 4), np.roll(floats(9), -4)
        )
        assert "@shapetools_release(" in shapetools.emit(text, "llvm", opt_level=level)


@on_each_target
def test_threads_fail_and_succeed_apart(target):
    program = compiled(MATMUL, target)

    def call(size):
        try:
            return np.allclose(
                program(floats(size, 30), floats(30 + size % 2, 4)),
                floats(size, 30) @ floats(30, 4),
                atol=1e-4,
            )
        except ConstraintError:
            return "failed"

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(call, range(400))) == [True, "failed"] * 200


def test_a_call_releases_the_gil():
    """The program waits until Python, which needs the GIL for it, sets a flag."""
    program = compiled(
        """func.func @main(%started: memref<i32>, %stop: memref<i32>) {
          %zero = arith.constant 0 : i32
          %one = arith.constant 1 : i32
          memref.atomic_rmw addi %one, %started[] : (i32, memref<i32>) -> i32
          scf.while : () -> () {
            %flag = memref.atomic_rmw addi %zero, %stop[] : (i32, memref<i32>) -> i32
            %waits = arith.cmpi eq, %flag, %zero : i32
            scf.condition(%waits)
          } do { scf.yield }
          return
        }""",
        level=0,
    )
    started, stop = np.zeros((), np.int32), np.zeros((), np.int32)
    thread = threading.Thread(target=program, args=(started, stop))
    thread.start()
    while not started:
        pass
    assert thread.is_alive()
    stop[...] = 1
    thread.join()
