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

ORDINARY = {
    "floordiv": ("%r = affine.apply affine_map<(i) -> (i floordiv 4)>(%c-7)", -7 // 4),
    "ceildiv": ("%r = affine.apply affine_map<(i) -> (i ceildiv 4)>(%c-7)", -(7 // 4)),
    "mod": ("%r = affine.apply affine_map<(i)[s] -> (i mod s)>(%c-7)[%c4]", -7 % 4),
    "min": ("%r = affine.min affine_map<(i)[s] -> (i * 2, s - i, 5)>(%c3)[%c7]", 4),
    "for with several bounds": (
        """%r = affine.for %n = max affine_map<()[s] -> (s, 1)>()[%c-3]
               to min affine_map<()[s] -> (s, 9)>()[%c6] step 2 iter_args(%sum = %i0) -> i32 {
             %x = affine.load %m8[%n + 1] : memref<8xi32>
             %next = arith.addi %sum, %x : i32
             affine.yield %next : i32
           }""",
        a(8)[2:7:2].sum(),
    ),
    "if": (
        """affine.for %n = 0 to 6 {
             affine.if affine_set<(i) : (i - 1 >= 0, i mod 2 == 0)>(%n) {
               affine.store %i0, %m6[%n] : memref<6xi32>
             }
           }""",
        changed(a(6), [2, 4], 0),
    ),
    "parallel": (
        """%r:2 = affine.parallel (%y, %x) = (0, 1) to (2, min(4, 7)) step (1, 2)
               reduce ("addi", "andi") -> (i32, i32) {
             %e = affine.load %m2x4b[%y, %x] : memref<2x4xi32>
             affine.yield %e, %e : i32, i32
           }""",
        b(2, 4)[:, 1::2].sum(),
        np.bitwise_and.reduce(b(2, 4)[:, 1::2], axis=None),
    ),
    "vector_store": (
        "affine.vector_store %v2b, %m2x3[1, %c0 + 1] : memref<2x3xi32>, vector<2xi32>",
        changed(a(2, 3), np.s_[1, 1:], b(2)),
    ),
    "delinearize_index": (
        "%r:3 = affine.delinearize_index %c23 into (2, %c3, 5) : index, index, index",
        *np.unravel_index(23, (2, 3, 5)),
    ),
    "delinearize_index of a negative number": (
        "%r:2 = affine.delinearize_index %c-7 into (5) : index, index",
        *divmod(-7, 5),
    ),
    "linearize_index": (
        "%r = affine.linearize_index disjoint [%c1, %c2, %c3] by (2, %c3, 5) : index",
        np.ravel_multi_index((1, 2, 3), (2, 3, 5)),
    ),
}
NOT_COMPILED = {
    "linearize_index may carry": ("%r = affine.linearize_index [%c1, %c7] by (5) : index", 12),
    "a parallel loop of no iterations": (
        """%r = affine.parallel (%n) = (0) to (0) reduce ("muli") -> i32 {
             affine.yield %i5 : i32
           }""",
        1,
    ),
    "a strided dma steps in the slower memory": (
        """%fast = memref.memory_space_cast %m4b : memref<4xi32> to memref<4xi32, 1>
           %tag = memref.alloc() : memref<1xi32>
           affine.dma_start %fast[0], %m3x4[1, 1], %tag[0], %c4, %c4, %c2
             : memref<4xi32, 1>, memref<3x4xi32>, memref<1xi32>""",
        b(4),
        changed(a(3, 4), np.s_[1:, 1:3], b(2, 2)),
    ),
    "a race": (
        """affine.parallel (%n) = (0) to (3) {
             %x = affine.load %m4[%n] : memref<4xi32>
             affine.store %x, %m4[%n + 1] : memref<4xi32>
           }""",
        UNDEFINED,
    ),
    "load out of bounds": ("%r = affine.load %m4[%c3 + 1] : memref<4xi32>", UNDEFINED),
}
INVALID_OPERANDS = {
    "negative divisor": "%r = affine.apply affine_map<(i)[s] -> (i floordiv s)>(%c7)[%c-2]",
    "overflow": f"%r = affine.apply affine_map<(i) -> (i * 4 + 1)>(%c{2**62})",
    "not disjoint": "%r = affine.linearize_index disjoint [%c1, %c7] by (5) : index",
    "past the outer bound": "%r:2 = affine.delinearize_index %c6 into (2, 3) : index, index",
    "a basis of zero": "%r:2 = affine.delinearize_index %c6 into (%c0) : index, index",
}


@each(ORDINARY | NOT_COMPILED)
def test_an_op_gives_what_numpy_does(snippet, expected):
    assert_gives(snippet, expected)


@each(ORDINARY)
def test_compiled_code_gives_the_same(snippet, expected):
    assert compiled(snippet) == as_lists(expected)


@pytest.mark.parametrize("snippet", INVALID_OPERANDS.values(), ids=list(INVALID_OPERANDS))
def test_invalid_operands_are_undefined(snippet):
    assert interpreted(snippet) == [UNDEFINED]
