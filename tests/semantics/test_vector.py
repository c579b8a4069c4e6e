import numpy as np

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

MATMUL = """{indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>,
                              affine_map<(i, j, k) -> (i, j)>],
             iterator_types = ["parallel", "parallel", "reduction"]}
    %v2x3, %v4x3b, %v2x4 : vector<2x3xi32>, vector<4x3xi32> into vector<2x4xi32>"""
PLACES = "%at = arith.constant dense<[2, 0, 9, 1]> : vector<4xi32>"

ORDINARY = {
    "read before the start": (
        "%r = vector.transfer_read %m4[%c-1], %i9 : memref<4xi32>, vector<2xi32>",
        [9, 1],
    ),
    "read at an index that overflows": (
        f"%r = vector.transfer_read %m4[%c{2**63 - 1}], %i9 : memref<4xi32>, vector<2xi32>",
        [9, 9],
    ),
    "transpose": (
        "%r = vector.transpose %v2x3x4, [1, 2, 0] : vector<2x3x4xi32> to vector<3x4x2xi32>",
        a(2, 3, 4).transpose(1, 2, 0),
    ),
    "broadcast": (
        "%r = vector.broadcast %v3x1 : vector<3x1xi32> to vector<2x3x4xi32>",
        np.broadcast_to(a(3, 1), (2, 3, 4)),
    ),
    "extract": (
        "%r = vector.extract %v2x3x4[1, %c2] : vector<4xi32> from vector<2x3x4xi32>",
        a(2, 3, 4)[1, 2],
    ),
    "insert": (
        "%r = vector.insert %v3b, %v2x3[%c1] : vector<3xi32> into vector<2x3xi32>",
        changed(a(2, 3), 1, b(3)),
    ),
    "extract_strided_slice": (
        """%r = vector.extract_strided_slice %v3x4x2
             {offsets = [1, 2], sizes = [2, 2], strides = [1, 1]}
             : vector<3x4x2xi32> to vector<2x2x2xi32>""",
        a(3, 4, 2)[1:, 2:],
    ),
    "insert_strided_slice": (
        """%r = vector.insert_strided_slice %v2b, %v3x4 {offsets = [2, 1], strides = [1]}
             : vector<2xi32> into vector<3x4xi32>""",
        changed(a(3, 4), np.s_[2, 1:3], b(2)),
    ),
    "shuffle": (
        "%r = vector.shuffle %v2x2, %v3x2b [4, 0, 2] : vector<2x2xi32>, vector<3x2xi32>",
        np.concatenate([a(2, 2), b(3, 2)])[[4, 0, 2]],
    ),
    "interleave": (
        "%r = vector.interleave %v2x2, %v2x2b : vector<2x2xi32> -> vector<2x4xi32>",
        np.stack([a(2, 2), b(2, 2)], -1).reshape(2, 4),
    ),
    "deinterleave": (
        "%r:2 = vector.deinterleave %v4 : vector<4xi32> -> vector<2xi32>",
        a(4)[::2],
        a(4)[1::2],
    ),
    "bitcast": (
        "%r = vector.bitcast %v2x2b : vector<2x2xi32> to vector<2x4xi16>",
        b(2, 2).view(np.int16),
    ),
    "create_mask": (
        "%r = vector.create_mask %c1, %c9 : vector<2x3xi1>",
        [[True] * 3, [False] * 3],
    ),
    "masked reduction": (
        """%r = vector.mask %k0110 { vector.reduction <mul>, %v4, %i5 : vector<4xi32> into i32 }
             : vector<4xi1> -> i32""",
        5 * a(4)[1:3].prod(),
    ),
    "reduction with every lane masked off": (
        """%r = vector.mask %k00 { vector.reduction <minsi>, %v2 : vector<2xi32> into i32 }
             : vector<2xi1> -> i32""",
        np.iinfo(np.int32).max,
    ),
    "unsigned reduction": (
        "%r = vector.reduction <maxui>, %v4b : vector<4xi32> into i32",
        b(4)[b(4).view(np.uint32).argmax()],
    ),
    "multi_reduction": (
        """%r = vector.multi_reduction <add>, %v2x3x4, %v3b [0, 2]
             : vector<2x3x4xi32> to vector<3xi32>""",
        a(2, 3, 4).sum((0, 2)) + b(3),
    ),
    "contract": (f"%r = vector.contract {MATMUL}", a(2, 3) @ b(4, 3).T + a(2, 4)),
    "masked contract": (
        f"""%mask = vector.create_mask %c2, %c4, %c2 : vector<2x4x3xi1>
            %r = vector.mask %mask {{ vector.contract {MATMUL} }}
              : vector<2x4x3xi1> -> vector<2x4xi32>""",
        a(2, 3)[:, :2] @ b(4, 3)[:, :2].T + a(2, 4),
    ),
    "outerproduct": (
        """%r = vector.outerproduct %v2, %v3b, %v2x3 {kind = #vector.kind<maxsi>}
             : vector<2xi32>, vector<3xi32>""",
        np.maximum(np.outer(a(2), b(3)), a(2, 3)),
    ),
    "transposed read past the end": (
        """%r = vector.transfer_read %m3x4[%c1, %c2], %i-1
             {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<3x4xi32>, vector<3x2xi32>""",
        np.pad(a(3, 4)[1:, 2:].T, [(0, 1), (0, 0)], constant_values=-1),
    ),
    "broadcast read with a mask": (
        """%r = vector.transfer_read %t3x4[%c0, %c1], %i-1, %k101
             {permutation_map = affine_map<(i, j) -> (0, i)>, in_bounds = [true, true]}
             : tensor<3x4xi32>, vector<2x3xi32>""",
        [changed(a(3, 4)[:, 1], 1, -1)] * 2,
    ),
    "write past the end": (
        """%r = vector.transfer_write %v2x3b, %t3x4[%c1, %c2]
             : vector<2x3xi32>, tensor<3x4xi32>""",
        changed(a(3, 4), np.s_[1:, 2:], b(2, 3)[:, :2]),
    ),
    "load": (
        "%r = vector.load %m3x4[%c1, %c1] : memref<3x4xi32>, vector<3xi32>",
        a(3, 4)[1, 1:],
    ),
    "maskedstore": (
        """vector.maskedstore %m4[%c1], %k1010, %v4b
             : memref<4xi32>, vector<4xi1>, vector<4xi32>""",
        changed(a(4), [1, 3], b(4)[[0, 2]]),
    ),
    "expandload": (
        """%r = vector.expandload %m4[%c2], %k0101, %v4b
             : memref<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>""",
        changed(b(4), [1, 3], a(4)[2:]),
    ),
    "compressstore": (
        """vector.compressstore %m4[%c2], %k0101, %v4b
             : memref<4xi32>, vector<4xi1>, vector<4xi32>""",
        changed(a(4), [2, 3], b(4)[[1, 3]]),
    ),
    "gather": (
        f"""{PLACES}
            %r = vector.gather %m4[%c1][%at], %k1101, %v4b
              : memref<4xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>""",
        changed(b(4), [0, 1, 3], a(4)[[3, 1, 2]]),
    ),
    "scatter": (
        f"""{PLACES}
            vector.scatter %m4[%c1][%at], %k1101, %v4b
              : memref<4xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32>""",
        changed(a(4), [3, 1, 2], b(4)[[0, 1, 3]]),
    ),
}
NOT_COMPILED = {
    "inclusive scan": (
        """%r:2 = vector.scan <add>, %v2x3, %v2b {inclusive = true, reduction_dim = 1}
             : vector<2x3xi32>, vector<2xi32>""",
        a(2, 3).cumsum(1),
        a(2, 3).sum(1),
    ),
    "exclusive scan": (
        """%r:2 = vector.scan <add>, %v2x3, %v3b {inclusive = false, reduction_dim = 0}
             : vector<2x3xi32>, vector<3xi32>""",
        [b(3), b(3) + a(3)],
        b(3) + a(3),
    ),
    "a reduction of no axes has its accumulator": (
        "%r = vector.multi_reduction <add>, %v2, %v2b [] : vector<2xi32> to vector<2xi32>",
        a(2) + b(2),
    ),
    "type_cast": (
        """%whole = vector.type_cast %m2x3 : memref<2x3xi32> to memref<vector<2x3xi32>>
           memref.store %v2x3b, %whole[] : memref<vector<2x3xi32>>""",
        b(2, 3),
    ),
    "a scalable extent is doubled": ("%r = vector.step : vector<[2]xindex>", range(4)),
    "poison lane of a shuffle": (
        "%r = vector.shuffle %v2, %v2 [1, -1] : vector<2xi32>, vector<2xi32>",
        [2, "poison"],
    ),
    "poison index": ("%r = vector.extract %v2[-1] : i32 from vector<2xi32>", "poison"),
    "poison stays in its lane": (
        """%p = ub.poison : i32
           %x = vector.insert %p, %v2[0] : i32 into vector<2xi32>
           %r = arith.addi %x, %v2 : vector<2xi32>""",
        ["poison", 4],
    ),
    "in_bounds that does not hold": (
        """%r = vector.transfer_read %m4[%c2], %i0 {in_bounds = [true]}
             : memref<4xi32>, vector<3xi32>""",
        UNDEFINED,
    ),
    "store past the end": ("vector.store %v3, %m4[%c2] : memref<4xi32>, vector<3xi32>", UNDEFINED),
    "scatter twice to one place": (
        """%at = arith.constant dense<1> : vector<2xi32>
           vector.scatter %m4[%c0][%at], %k11, %v2
             : memref<4xi32>, vector<2xi32>, vector<2xi1>, vector<2xi32>""",
        UNDEFINED,
    ),
    "scatter of a scalable vector under a fixed mask": (
        """%at = vector.step : vector<2xindex>
           %all = vector.constant_mask [2] : vector<2xi1>
           %v = arith.constant dense<1> : vector<[2]xi32>
           vector.scatter %m4[%c0] [%at], %all, %v
             : memref<4xi32>, vector<2xindex>, vector<2xi1>, vector<[2]xi32>""",
        UNDEFINED,
    ),
    "passthru for two results": (
        """%all = vector.constant_mask [2] : vector<2xi1>
           %r:2 = vector.mask %all, %v2b { vector.yield %v2, %v2 : vector<2xi32>, vector<2xi32> }
             : vector<2xi1> -> (vector<2xi32>, vector<2xi32>)""",
        UNDEFINED,
    ),
    "poison mask": (
        """%p = ub.poison : vector<2xi1>
           vector.maskedstore %m4[%c0], %p, %v2 : memref<4xi32>, vector<2xi1>, vector<2xi32>""",
        UNDEFINED,
    ),
}
# Undefined in an original program. A rewritten one gives the value.
LEFT_OPEN = {
    "load into the next row": (
        "%r = vector.load %m2x3[%c0, %c2] : memref<2x3xi32>, vector<2xi32>",
        [3, 4],
    ),
    "extract out of bounds": ("%r = vector.extract %v2[%c2] : i32 from vector<2xi32>", "poison"),
}


@each(ORDINARY | NOT_COMPILED)
def test_an_op_gives_what_numpy_does(snippet, expected):
    assert_gives(snippet, expected)


@each(ORDINARY)
def test_compiled_code_gives_the_same(snippet, expected):
    assert compiled(snippet) == as_lists(expected)


@each(LEFT_OPEN)
def test_only_a_rewritten_program_may_do_what_the_docs_leave_open(snippet, expected):
    assert interpreted(snippet) == [UNDEFINED]
    assert interpreted(snippet, is_target=True) == expected
