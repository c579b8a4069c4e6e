import numpy as np
import pytest

from semantics.snippets import (
    UNDEFINED,
    a,
    as_lists,
    assert_gives,
    b,
    changed,
    compiled,
    each,
    interpreted,
)
from shapetools.semantics.values import NoSemantics

ORDINARY = {
    "subview of a subview": (
        """%x = memref.subview %m6x6[1, 0][3, 3][2, 2]
             : memref<6x6xi32> to memref<3x3xi32, strided<[12, 2], offset: 6>>
           %r = memref.subview %x[1, 2][2, 1][1, 1] : memref<3x3xi32, strided<[12, 2], offset: 6>>
             to memref<2xi32, strided<[12], offset: 22>>""",
        a(6, 6)[1::2, ::2][1:, 2],
    ),
    "store through a transpose": (
        """%x = memref.transpose %m2x3 (i, j) -> (j, i)
             : memref<2x3xi32> to memref<3x2xi32, strided<[1, 3]>>
           memref.store %i9, %x[%c2, %c0] : memref<3x2xi32, strided<[1, 3]>>""",
        changed(a(2, 3), (0, 2), 9),
    ),
    "expand and collapse": (
        """%x = memref.expand_shape %m2x6 [[0], [1, 2]] output_shape [2, 2, 3]
             : memref<2x6xi32> into memref<2x2x3xi32>
           %r = memref.collapse_shape %x [[0, 1], [2]] : memref<2x2x3xi32> into memref<4x3xi32>""",
        a(4, 3),
    ),
    "reinterpret_cast starts from the base": (
        """%x = memref.subview %m8[4][2][1]
             : memref<8xi32> to memref<2xi32, strided<[1], offset: 4>>
           %y = memref.reinterpret_cast %x to offset: [1], sizes: [3], strides: [2]
             : memref<2xi32, strided<[1], offset: 4>> to memref<3xi32, strided<[2], offset: 1>>
           %r = memref.load %y[%c2] : memref<3xi32, strided<[2], offset: 1>>""",
        a(8)[1::2][2],
    ),
    "views of two types": (
        """%bytes = memref.alloca() : memref<12xi8>
           %words = memref.view %bytes[%c4][] : memref<12xi8> to memref<2xi32>
           %halves = memref.view %bytes[%c8][] : memref<12xi8> to memref<2xi16>
           memref.store %i-70000, %words[%c1] : memref<2xi32>
           %r = memref.load %halves[%c1] : memref<2xi16>""",
        np.array([-70000], np.int32).view(np.int16)[1],
    ),
    "copy into a column": (
        """%x = memref.subview %m2x3[0, 1][2, 1][1, 1]
             : memref<2x3xi32> to memref<2xi32, strided<[3], offset: 1>>
           memref.copy %m2b, %x : memref<2xi32> to memref<2xi32, strided<[3], offset: 1>>""",
        changed(a(2, 3), np.s_[:, 1], b(2)),
        b(2),
    ),
    "atomic_rmw": (
        """%old = memref.atomic_rmw addi %i5, %m2[%c1] : (i32, memref<2xi32>) -> i32
           memref.store %old, %m2[%c0] : memref<2xi32>""",
        [2, 7],
    ),
}
NOT_COMPILED = {
    "large copy": (
        """%x = memref.subview %m40x40[1, 2][30, 30][1, 1]
             : memref<40x40xi32> to memref<30x30xi32, strided<[40, 1], offset: 42>>
           memref.copy %m30x30b, %x
             : memref<30x30xi32> to memref<30x30xi32, strided<[40, 1], offset: 42>>""",
        changed(a(40, 40), np.s_[1:31, 2:32], b(30, 30)),
        b(30, 30),
    ),
    "a copy between views that do not overlap": (
        """%bytes = memref.alloca() : memref<16xi8>
           %x = memref.view %bytes[%c0][] : memref<16xi8> to memref<2xi32>
           %y = memref.view %bytes[%c8][] : memref<16xi8> to memref<2xi32>
           memref.copy %m2b, %x : memref<2xi32> to memref<2xi32>
           memref.copy %x, %y : memref<2xi32> to memref<2xi32>
           %r = memref.load %y[%c1] : memref<2xi32>""",
        b(2)[1],
    ),
    "a copy onto itself, whatever the stride of an extent of 1": (
        """%x = memref.reinterpret_cast %m2 to offset: [0], sizes: [1, 2], strides: [2, 1]
             : memref<2xi32> to memref<1x2xi32>
           %y = memref.reinterpret_cast %m2 to offset: [0], sizes: [1, 2], strides: [7, 1]
             : memref<2xi32> to memref<1x2xi32, strided<[7, 1]>>
           memref.copy %x, %y : memref<1x2xi32> to memref<1x2xi32, strided<[7, 1]>>""",
        a(2),
    ),
    "a copy between views that overlap": (
        """%bytes = memref.alloca() : memref<16xi8>
           %x = memref.view %bytes[%c0][] : memref<16xi8> to memref<2xi32>
           %y = memref.view %bytes[%c4][] : memref<16xi8> to memref<2xi32>
           memref.copy %x, %y : memref<2xi32> to memref<2xi32>""",
        UNDEFINED,
    ),
    "realloc keeps the elements": (
        """%x = memref.realloc %m2 : memref<2xi32> to memref<3xi32>
           %r = memref.load %x[%c1] : memref<3xi32>""",
        2,
    ),
    "a strided dma steps in the slower memory": (
        """%fast = memref.alloc() : memref<4xi32, 1>
           %tag = memref.alloc() : memref<1xi32>
           memref.dma_start %m3x4[%c1, %c1], %fast[%c0], %c4, %tag[%c0], %c4, %c2
             : memref<3x4xi32>, memref<4xi32, 1>, memref<1xi32>
           memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
           %r = memref.cast %fast : memref<4xi32, 1> to memref<?xi32, 1>""",
        a(3, 4)[1:, 1:3].ravel(),
    ),
    "dma onto its source": (
        """%tag = memref.alloc() : memref<1xi32>
           memref.dma_start %m4[%c0], %m4[%c1], %c2, %tag[%c0]
             : memref<4xi32>, memref<4xi32>, memref<1xi32>""",
        UNDEFINED,
    ),
    "load past the end of a row": ("%r = memref.load %m2x3[%c0, %c3] : memref<2x3xi32>", UNDEFINED),
    "load after dealloc": (
        """memref.dealloc %m2 : memref<2xi32>
           %r = memref.load %m2[%c0] : memref<2xi32>""",
        UNDEFINED,
    ),
    "dealloc of the stack": (
        """%x = memref.alloca() : memref<2xi32>
           memref.dealloc %x : memref<2xi32>""",
        UNDEFINED,
    ),
    "store after its scope": (
        """%x = memref.alloca_scope -> memref<i32> {
             %y = memref.alloca() : memref<i32>
             memref.alloca_scope.return %y : memref<i32>
           }
           memref.store %i1, %x[] : memref<i32>""",
        UNDEFINED,
    ),
    "poison index": (
        """%p = ub.poison : index
           %r = memref.load %m2[%p] : memref<2xi32>""",
        UNDEFINED,
    ),
    "poison can be stored": (
        """%p = ub.poison : i32
           memref.store %p, %m2[%c0] : memref<2xi32>""",
        ["poison", 2],
    ),
}


@each(ORDINARY | NOT_COMPILED)
def test_an_op_gives_what_numpy_does(snippet, expected):
    assert_gives(snippet, expected)


@each(ORDINARY)
def test_compiled_code_gives_the_same(snippet, expected):
    assert compiled(snippet) == as_lists(expected)


def test_new_memory_is_unspecified_and_not_poison():
    snippet = """%x = memref.alloc() : memref<i32>
                 %r = memref.load %x[] : memref<i32>"""
    assert interpreted(snippet) == ["unspecified"]
    assert isinstance(interpreted(snippet, is_target=True)[0], int)


def test_a_constant_global_can_only_be_read():
    table = "memref.global constant @table : memref<2xi32> = dense<[5, 6]>"
    get = "%r = memref.get_global @table : memref<2xi32>\n"
    assert_gives(get, [[5, 6]], table)
    assert_gives(get + "memref.store %i1, %r[%c0] : memref<2xi32>", [UNDEFINED], table)


def test_a_global_can_hold_complex_numbers():
    table = "memref.global @table : memref<complex<f32>> = dense<(1.0, 2.0)>"
    assert_gives("%r = memref.get_global @table : memref<complex<f32>>", ["1+2j"], table)


def test_a_new_slot_of_the_stack_is_not_compared():
    snippet = """%x = memref.alloca() : memref<i32>
                 %r = memref.load %x[] : memref<i32>"""
    assert interpreted(snippet) == ["unknown"]


def test_an_elementwise_op_has_no_meaning_on_a_memref():
    with pytest.raises(NoSemantics, match="index_cast of a memref"):
        interpreted("%r = arith.index_cast %m2 : memref<2xi32> to memref<2xindex>")
