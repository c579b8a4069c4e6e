"""Elements of every width take up the same bytes wherever they are stored or loaded."""

import re

import numpy as np
import pytest

import shapetools
from support.running import at_both_levels, compiled, function, on_each_target


def squares_modulo(width):
    narrow, wide = "tensor<100xi64>", f"tensor<100xi{width}>"
    return f"""func.func @main(%x: {narrow}) -> ({narrow}, {narrow}) {{
      %w = arith.extui %x : {narrow} to {wide}
      %p = arith.muli %w, %w : {wide}
      %m = arith.constant dense<1000003> : {wide}
      %q = arith.remui %p, %m : {wide}
      %a = arith.trunci %q : {wide} to {narrow}
      %d = arith.addi %q, %q : {wide}
      %b = arith.trunci %d : {wide} to {narrow}
      return %a, %b : {narrow}, {narrow}
    }}"""


@on_each_target
@pytest.mark.parametrize(("width", "level"), [(96, 0), (96, 2), (130, 0)])
def test_a_static_buffer_of_wide_integers(width, level, target):
    x = np.arange(100) + 2**40
    expected = [int(one) ** 2 % 1000003 for one in x]
    once, twice = compiled(squares_modulo(width), target, level)(x)
    assert once.tolist() == expected and (twice == 2 * once).all()


def test_what_is_allocated_is_what_is_stored():
    sizes = {24: 4, 65: 16, 96: 16, 130: 32, 200: 32, 260: 48}
    body = "".join(f"%m{width} = memref.alloc() : memref<10xi{width}>\n" for width in sizes)
    types = ", ".join(f"memref<10xi{width}>" for width in sizes)
    results = ", ".join(f"%m{width}" for width in sizes)
    text = f"func.func @main() -> ({types}) {{ {body} return {results} : {types} }}"
    code = shapetools.emit(text, "llvm", opt_level=0)
    allocated = re.findall(r"@shapetools_allocate\(i64 (\d+)\)", code)
    assert list(map(int, allocated)) == [10 * size for size in sizes.values()]


def test_a_kernel_loads_an_i64_whole():
    type = "tensor<?xi64>"
    text = function([type], type, f"%r = arith.muli %a, %a : {type}")
    accesses = re.findall(r"(?:ld|st)\.global\S*", shapetools.emit(text, "ptx", target="gpu"))
    assert accesses and all(access.endswith("64") for access in accesses)


@on_each_target
@at_both_levels
def test_complex_constants(level, target):
    single, double = "tensor<2xcomplex<f32>>", "tensor<2xcomplex<f64>>"
    text = f"""func.func @main() -> ({single}, {double}, index, complex<f32>) {{
      %c0 = arith.constant 0 : index
      %listed = arith.constant dense<[(1.0, 2.0), (3.0, 4.0)]> : {single}
      %splat = arith.constant dense<(5.0, 6.0)> : {double}
      %size = tensor.dim %listed, %c0 : {single}
      %first = tensor.extract %listed[%c0] : {single}
      return %listed, %splat, %size, %first : {single}, {double}, index, complex<f32>
    }}"""
    results = [result.tolist() for result in compiled(text, target, level)()]
    assert results == [[1 + 2j, 3 + 4j], [5 + 6j] * 2, 2, 1 + 2j]


ACCESSES = """
memref.global constant @table : !m = dense<[1, 0, -1, 0, -1, -1, 0, 1]>
func.func @main(%out: memref<5x8x!e>) -> (!v, !v, !v, !v, !v) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %m = memref.get_global @table : !m
  %one = arith.constant 1 : !e
  %ones = vector.broadcast %one : !e to !v
  %mask = arith.constant dense<[true, false, true, true]> : !mask
  %at = arith.constant dense<[4, 0, 1, 2]> : !at
  %a = vector.load %m[%c1] : !m, !v
  %b = vector.maskedload %m[%c2], %mask, %ones : !m, !mask, !v into !v
  %c = vector.expandload %m[%c1], %mask, %ones : !m, !mask, !v into !v
  %d = vector.gather %m[%c0][%at], %mask, %ones : !m, !at, !mask, !v into !v
  %e = vector.transfer_read %m[%c6], %one : !m, !v
  vector.store %a, %out[%c0, %c1] : memref<5x8x!e>, !v
  vector.maskedstore %out[%c1, %c1], %mask, %b : memref<5x8x!e>, !mask, !v
  vector.compressstore %out[%c2, %c1], %mask, %b : memref<5x8x!e>, !mask, !v
  vector.scatter %out[%c3, %c0][%at], %mask, %b : memref<5x8x!e>, !at, !mask, !v
  vector.transfer_write %a, %out[%c4, %c6] : !v, memref<5x8x!e>
  return %a, %b, %c, %d, %e : !v, !v, !v, !v, !v
}"""


@pytest.mark.parametrize(("width", "level"), [(1, 0), (4, 0), (4, 2), (7, 2), (12, 2), (24, 0)])
def test_vectors_to_and_from_a_memref_of_odd_integers(width, level):
    aliases = f"""!e = i{width}
        !m = memref<8x!e>
        !v = vector<4x!e>
        !mask = vector<4xi1>
        !at = vector<4xi32>"""
    dtype = bool if width == 1 else np.min_scalar_type(-(2 ** (width - 1)))
    out = np.zeros((5, 8), dtype)
    loaded = compiled(aliases + ACCESSES, "cpu", level)(out)
    expected = [[0, -1, 0, -1], [-1, 1, -1, -1], [0, 1, -1, 0], [-1, 1, 0, -1], [0, 1, 1, 1]]
    np.testing.assert_array_equal(loaded, np.array(expected).astype(dtype))
    stored = [
        [0, 0, -1, 0, -1, 0, 0, 0],
        [0, -1, 0, -1, -1, 0, 0, 0],
        [0, -1, -1, -1, 0, 0, 0, 0],
        [0, -1, -1, 0, -1, 0, 0, 0],
        [0, 0, 0, 0, 0, 0, 0, -1],
    ]
    np.testing.assert_array_equal(out, np.array(stored).astype(dtype))
