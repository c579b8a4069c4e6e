import numpy as np
import pytest

from semantics.snippets import (
    UNDEFINED,
    a,
    as_lists,
    assert_gives,
    b,
    compiled,
    each,
    interpreted,
)


def reduction(op):
    return f"""%r = scf.parallel (%n) = (%c0) to (%c4) step (%c1) init (%i1) -> i32 {{
      %e = memref.load %m4[%n] : memref<4xi32>
      scf.reduce(%e : i32) {{
      ^bb0(%x: i32, %y: i32):
        %z = arith.{op} %x, %y : i32
        scf.reduce.return %z : i32
      }}
    }}"""


def forall(place):
    return f"""%r = scf.forall (%n) = (0) to (4) step (2) shared_outs(%o = %t5) -> tensor<5xi32> {{
      %part = tensor.extract_slice %t4b[%n][2][1] : tensor<4xi32> to tensor<2xi32>
      scf.forall.in_parallel {{
        tensor.parallel_insert_slice %part into %o[{place}][2][1] : tensor<2xi32> into tensor<5xi32>
      }}
    }}"""


def count(loop):
    return f"""%r = scf.for {loop} iter_args(%count = %i0) -> i32 : i32 {{
      %next = arith.addi %count, %i1 : i32
      scf.yield %next : i32
    }}"""


ORDINARY = {
    "for": (count("%n = %i-3 to %i4 step %i3"), len(range(-3, 4, 3))),
    "unsigned for": (count("unsigned %n = %i-3 to %i4 step %i3"), 0),
    "carried values are swapped at once": (
        """%r:2 = scf.for %n = %c0 to %c3 step %c1 iter_args(%x = %i1, %y = %i2) -> (i32, i32) {
             scf.yield %y, %x : i32, i32
           }""",
        2,
        1,
    ),
    "while": (
        """%r = scf.while (%x = %i1) : (i32) -> i32 {
             %more = arith.cmpi slt, %x, %i50 : i32
             scf.condition(%more) %x : i32
           } do {
           ^bb0(%y: i32):
             %z = arith.muli %y, %i3 : i32
             scf.yield %z : i32
           }""",
        81,
    ),
    "index_switch": (
        """%r = scf.index_switch %c7 -> i32
           case 2 { scf.yield %i1 : i32 }
           case 7 { scf.yield %i2 : i32 }
           default { scf.yield %i3 : i32 }""",
        2,
    ),
    "branches in a region": (
        """%r = scf.execute_region -> i32 {
             cf.switch %i-1 : i32, [default: ^end(%i1 : i32), 4: ^end(%i2 : i32), -1: ^next]
           ^next:
             cf.br ^end(%i3 : i32)
           ^end(%x: i32):
             scf.yield %x : i32
           }""",
        3,
    ),
    "parallel": (reduction("muli"), a(4).prod()),
    "forall": (forall("%n"), np.append(b(4), 5)),
}
NOT_COMPILED = {
    "a branch on poison": (
        """%p = ub.poison : i1
           scf.if %p { memref.store %i0, %m1[%c0] : memref<1xi32> }""",
        UNDEFINED,
    ),
    "a race": (
        """scf.parallel (%n) = (%c0) to (%c2) step (%c1) {
             %x = memref.load %m2[%n] : memref<2xi32>
             memref.store %x, %m1[%c0] : memref<1xi32>
           }""",
        UNDEFINED,
    ),
    "one value written twice is no race": (
        """scf.parallel (%n) = (%c0) to (%c2) step (%c1) {
             memref.store %i7, %m1[%c0] : memref<1xi32>
           }""",
        [7],
    ),
}
UNDEFINED_LOOPS = {
    "a negative step": count("%n = %i0 to %i4 step %i-1"),
    "an increment that overflows": count(f"%n = %i{2**31 - 3} to %i{2**31 - 1} step %i3"),
    "a reduction that depends on the order": reduction("subi").replace("%x, %y", "%y, %x"),
    "a reduction whose effects show the order": reduction("addi").replace(
        "scf.reduce.return", "memref.store %y, %m1[%c0] : memref<1xi32>\nscf.reduce.return"
    ),
    "slices that overlap": forall("1"),
}


@each(ORDINARY | NOT_COMPILED)
def test_an_op_gives_what_numpy_does(snippet, expected):
    assert_gives(snippet, expected)


@each(ORDINARY)
def test_compiled_code_gives_the_same(snippet, expected):
    assert compiled(snippet) == as_lists(expected)


@pytest.mark.parametrize("snippet", UNDEFINED_LOOPS.values(), ids=list(UNDEFINED_LOOPS))
def test_a_loop_is_undefined(snippet):
    assert interpreted(snippet) == [UNDEFINED]


def test_a_rewrite_may_leave_a_bound_poison_after_an_empty_dimension():
    snippet = """%poison = ub.poison : index
    scf.parallel (%x, %y) = (%c0, %c0) to (%c0, %poison) step (%c1, %c1) {
      memref.store %i7, %m1[%c0] : memref<1xi32>
    }"""
    assert interpreted(snippet) == [UNDEFINED]
    assert interpreted(snippet, is_target=True) == [[1]]
