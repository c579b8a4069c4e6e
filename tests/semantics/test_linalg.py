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


def named(op, *operands, attributes=""):
    """An op on tensors, of which the last is the output."""
    *inputs, output = operands
    *types, result = (f"tensor<{one[2:].removesuffix('b')}xi32>" for one in operands)
    return f"""%r = linalg.{op} {attributes} ins({", ".join(inputs)} : {", ".join(types)})
                 outs({output} : {result}) -> {result}"""


def windows(array, size, stride=1, dilation=1):
    """Along axis 1. The positions within a window are the last axis."""
    view = np.lib.stride_tricks.sliding_window_view(array, (size - 1) * dilation + 1, axis=1)
    return view[:, ::stride, :, ::dilation]


def steps(stride, dilation):
    return (
        f"{{strides = dense<{stride}> : tensor<1xi64>,"
        f" dilations = dense<{dilation}> : tensor<1xi64>}}"
    )


PACKED = np.pad(a(3, 4), [(0, 1), (0, 0)], constant_values=9).reshape(2, 2, 4).transpose(2, 0, 1)
TILING = "outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [2]"
TRANSPOSED_LHS = """indexing_maps = [affine_map<(i, j, k) -> (k, i)>,
    affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]"""

ORDINARY = {
    "matmul": (named("matmul", "%t2x3", "%t3x4b", "%t2x4"), a(2, 3) @ b(3, 4) + a(2, 4)),
    "matmul with maps": (
        named("matmul", "%t3x2", "%t3x4b", "%t2x4", attributes=TRANSPOSED_LHS),
        a(3, 2).T @ b(3, 4) + a(2, 4),
    ),
    "batch_reduce_matmul": (
        named("batch_reduce_matmul", "%t2x2x3", "%t2x3x2b", "%t2x2"),
        (a(2, 2, 3) @ b(2, 3, 2)).sum(0) + a(2, 2),
    ),
    "convolution": (
        named("conv_1d_nwc_wcf", "%t1x8x2", "%t2x2x3b", "%t1x3x3", attributes=steps(2, 3)),
        np.einsum("nwck,kcf->nwf", windows(a(1, 8, 2), 2, 2, 3), b(2, 2, 3)) + a(1, 3, 3),
    ),
    "pooling": (
        named("pooling_nwc_max", "%t1x6x2b", "%t2", "%t1x3x2", attributes=steps(2, 1)),
        np.maximum(windows(b(1, 6, 2), 2, 2).max(-1), a(1, 3, 2)),
    ),
    "elementwise": (
        named("elementwise", "%t3", "%t3b", "%t3", attributes="kind=#linalg.elementwise_kind<sub>"),
        a(3) - b(3),
    ),
    "transpose": (
        """%r = linalg.transpose ins(%t2x3x4 : tensor<2x3x4xi32>) outs(%t3x4x2 : tensor<3x4x2xi32>)
             permutation = [1, 2, 0]""",
        a(2, 3, 4).transpose(1, 2, 0),
    ),
    "broadcast": (
        """%r = linalg.broadcast ins(%t2b : tensor<2xi32>) outs(%t2x3 : tensor<2x3xi32>)
             dimensions = [1]""",
        np.broadcast_to(b(2, 1), (2, 3)),
    ),
    "reduce": (
        """%r = linalg.reduce { arith.addi } ins(%t2x3 : tensor<2x3xi32>) outs(%t3b : tensor<3xi32>)
             dimensions = [0]""",
        a(2, 3).sum(0) + b(3),
    ),
    "map": (
        """%r = linalg.map { arith.subi } ins(%t3, %t3b : tensor<3xi32>, tensor<3xi32>)
             outs(%t3 : tensor<3xi32>)""",
        a(3) - b(3),
    ),
    "generic with an index, in place": (
        """linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>],
                           iterator_types = ["parallel", "parallel"]}
               outs(%m2x3 : memref<2x3xi32>) {
           ^bb0(%x: i32):
             %at = linalg.index 0 : index
             %n = arith.index_cast %at : index to i32
             %y = arith.muli %x, %n : i32
             linalg.yield %y : i32
           }""",
        a(2, 3) * np.arange(3),
    ),
    "pack": (
        f"""%r = linalg.pack %t3x4 padding_value(%i9 : i32) {TILING}
              into %t4x2x2 : tensor<3x4xi32> -> tensor<4x2x2xi32>""",
        PACKED,
    ),
    "unpack": (
        f"%r = linalg.unpack %t4x2x2 {TILING} into %t3x4 : tensor<4x2x2xi32> -> tensor<3x4xi32>",
        a(4, 2, 2).transpose(1, 2, 0).reshape(4, 4)[:3],
    ),
}
NOT_COMPILED = {
    "large matmul": (
        named("matmul", "%t30x3", "%t3x20b", "%t30x20"),
        a(30, 3) @ b(3, 20) + a(30, 20),
    ),
    "division by zero": (named("div", "%t4", "%t4b", "%t4"), UNDEFINED),
}


@each(ORDINARY | NOT_COMPILED)
def test_an_op_gives_what_numpy_does(snippet, expected):
    assert_gives(snippet, expected)


@each(ORDINARY)
def test_compiled_code_gives_the_same(snippet, expected):
    assert compiled(snippet) == as_lists(expected)


def test_an_output_may_not_overlap_an_input_that_is_read_elsewhere():
    snippet = """linalg.transpose ins(%m2x2 : memref<2x2xi32>) outs(%m2x2 : memref<2x2xi32>)
                   permutation = [1, 0]"""
    assert interpreted(snippet) == [UNDEFINED]


def test_extents_that_differ_are_undefined():
    snippet = """%x = tensor.cast %t3 : tensor<3xi32> to tensor<?xi32>
                 %r = linalg.copy ins(%x : tensor<?xi32>) outs(%t2 : tensor<2xi32>)
                   -> tensor<2xi32>"""
    assert interpreted(snippet) == [UNDEFINED]


def test_an_access_out_of_bounds_counts_though_its_element_is_not_read():
    snippet = """%x = tensor.cast %t600 : tensor<600xi32> to tensor<?xi32>
        %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i - j)>,
                                              affine_map<(i, j) -> (i, j)>],
                             iterator_types = ["parallel", "parallel"]}
            ins(%x : tensor<?xi32>) outs(%t300x2 : tensor<300x2xi32>) {
        ^bb0(%in: i32, %out: i32):
          linalg.yield %in : i32
        } -> tensor<300x2xi32>
        %r = tensor.extract %y[%c9, %c0] : tensor<300x2xi32>"""
    assert interpreted(snippet) == [UNDEFINED]


def test_softmax():
    (result,) = interpreted("""
        %x = arith.sitofp %t2x3b : tensor<2x3xi32> to tensor<2x3xf32>
        %r = linalg.softmax dimension(1) ins(%x : tensor<2x3xf32>) outs(%x : tensor<2x3xf32>)
          -> tensor<2x3xf32>""")
    powers = np.exp(b(2, 3))
    assert np.array(result) == pytest.approx(powers / powers.sum(1, keepdims=True), rel=1e-5)
