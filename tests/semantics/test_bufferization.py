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

TO_TENSOR = "%x = bufferization.to_tensor %m2 restrict : memref<2xi32> to tensor<2xi32>"
CLONE = "%x = bufferization.clone %m2 : memref<2xi32> to memref<2xi32>"
STORE = "memref.store %i9, %m2[%c0] : memref<2xi32>"

ORDINARY = {
    "to_tensor": (f"{TO_TENSOR}\n%r = arith.addi %x, %t2b : tensor<2xi32>", a(2) + b(2)),
    "to_buffer": (
        """%x = bufferization.to_buffer %t2b read_only : tensor<2xi32> to memref<2xi32>
           %r = memref.load %x[%c1] : memref<2xi32>""",
        b(2)[1],
    ),
    "materialize_in_destination": (
        """bufferization.materialize_in_destination %t2b in restrict writable %m2
             : (tensor<2xi32>, memref<2xi32>) -> ()""",
        b(2),
    ),
    "alloc_tensor": ("%r = bufferization.alloc_tensor() copy(%t2b) : tensor<2xi32>", b(2)),
}
NOT_COMPILED = {
    "dealloc gives the ownership of what it retains": (
        """%yes = arith.constant true
           %r:2 = bufferization.dealloc (%m2 : memref<2xi32>) if (%yes)
             retain (%m2, %m3 : memref<2xi32>, memref<3xi32>)""",
        True,
        False,
    ),
    "dealloc frees aliases once": (
        """%yes = arith.constant true
           %no = arith.constant false
           bufferization.dealloc (%m2, %m2, %m3 : memref<2xi32>, memref<2xi32>, memref<3xi32>)
             if (%yes, %yes, %no)""",
        "freed",
        a(3),
    ),
    "a dynamic offset need not be 0": (
        """%x = bufferization.to_buffer %t2
             : tensor<2xi32> to memref<2xi32, strided<[1], offset: ?>>
           %y = memref.cast %x : memref<2xi32, strided<[1], offset: ?>> to memref<2xi32>
           %r = memref.load %y[%c0] : memref<2xi32>""",
        UNDEFINED,
    ),
    "a freed buffer is not read, even if it is empty": (
        """%x = memref.alloc() : memref<0xi32>
           memref.dealloc %x : memref<0xi32>
           %r = bufferization.to_tensor %x : memref<0xi32> to tensor<0xi32>""",
        UNDEFINED,
    ),
    "store to a read-only buffer": (
        """%x = bufferization.to_buffer %t2 read_only : tensor<2xi32> to memref<2xi32>
           memref.store %i9, %x[%c0] : memref<2xi32>""",
        UNDEFINED,
    ),
}
# An original program could tell from these whether the memory was copied or shared.
SHARING = {
    "store under a tensor": f"{TO_TENSOR}\n{STORE}",
    "store under a clone": f"{CLONE}\n{STORE}",
    "restrict twice": f"{TO_TENSOR}\n{TO_TENSOR.replace('%x', '%r')}",
}


@each(ORDINARY | NOT_COMPILED)
def test_an_op_gives_what_numpy_does(snippet, expected):
    assert_gives(snippet, expected)


@each(ORDINARY)
def test_compiled_code_gives_the_same(snippet, expected):
    assert compiled(snippet) == as_lists(expected)


@pytest.mark.parametrize("snippet", SHARING.values(), ids=list(SHARING))
def test_only_a_rewritten_program_may_rely_on_a_copy(snippet):
    assert interpreted(snippet) == [UNDEFINED]
    assert interpreted(snippet, is_target=True) != [UNDEFINED]
