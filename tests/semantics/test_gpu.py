import numpy as np
import pytest

from semantics.snippets import UNDEFINED, a, assert_gives, b, each, interpreted
from shapetools.semantics.values import NoSemantics


def launch(body, blocks=1, threads=4, attributions=""):
    """`%block` and `%thread` are the coordinates along x."""
    return f"""gpu.launch blocks(%block, %by, %bz) in (%gx = %c{blocks}, %gy = %c1, %gz = %c1)
        threads(%thread, %ty, %tz) in (%sx = %c{threads}, %sy = %c1, %sz = %c1) {attributions} {{
      {body}
      gpu.terminator
    }}"""


def mapping(ops, size=4):
    """Each thread replaces its element `%x` with `%y`."""
    return launch(
        f"""%x = memref.load %m{size}[%thread] : memref<{size}xi32>
            {ops}
            memref.store %y, %m{size}[%thread] : memref<{size}xi32>""",
        threads=size,
    )


def reversal(barrier):
    return launch(
        f"""%x = memref.load %m2x4[%block, %thread] : memref<2x4xi32>
            memref.store %x, %shared[%thread] : memref<4xi32, 3>
            {barrier}
            %other = arith.subi %c3, %thread : index
            %y = memref.load %shared[%other] : memref<4xi32, 3>
            memref.store %y, %m2x4[%block, %thread] : memref<2x4xi32>""",
        blocks=2,
        attributions="workgroup(%shared : memref<4xi32, 3>)",
    )


CASES = {
    "global_id": (
        launch(
            """%at = gpu.global_id x
               %x = arith.index_cast %thread : index to i32
               memref.store %x, %m6[%at] : memref<6xi32>""",
            blocks=2,
            threads=3,
        ),
        np.arange(6) % 3,
    ),
    "a barrier": (reversal("gpu.barrier"), a(2, 4)[:, ::-1]),
    "no barrier": (reversal(""), UNDEFINED),
    "a barrier that not all reach": (
        launch("%is = arith.cmpi eq, %thread, %c0 : index\nscf.if %is { gpu.barrier }"),
        UNDEFINED,
    ),
    "an update before a barrier happens once": (
        mapping("""%twice = arith.addi %x, %x : i32
                   memref.store %twice, %m4[%thread] : memref<4xi32>
                   gpu.barrier
                   %y = memref.load %m4[%c3] : memref<4xi32>
                   gpu.barrier"""),
        [8] * 4,
    ),
    "all_reduce": (mapping("%y = gpu.all_reduce mul %x uniform {} : (i32) -> i32"), [24] * 4),
    "subgroup_reduce": (
        mapping("%y = gpu.subgroup_reduce add %x : (i32) -> i32", 64),
        a(2, 32).sum(1).repeat(32),
    ),
    "subgroup_reduce of clusters": (
        mapping("%y = gpu.subgroup_reduce add %x cluster(size = 2, stride = 2) : (i32) -> i32", 8),
        a(2, 2, 2).sum(1, keepdims=True).repeat(2, 1).ravel(),
    ),
    "shuffle xor": (mapping("%y, %ok = gpu.shuffle xor %x, %i1, %i4 : i32"), [2, 1, 4, 3]),
    "shuffle down": (mapping("%y, %ok = gpu.shuffle down %x, %i1, %i4 : i32"), [2, 3, 4, "poison"]),
    "an atomic update is no race": (
        launch("%old = memref.atomic_rmw addi %i2, %m1[%c0] : (i32, memref<1xi32>) -> i32", 3),
        [1 + 2 * 3 * 4],
    ),
    "memcpy": (
        """%device = gpu.alloc() : memref<2xi32>
           gpu.memcpy %device, %m2b : memref<2xi32>, memref<2xi32>
           gpu.memset %m2b, %i7 : memref<2xi32>, i32
           gpu.memcpy %m2, %device : memref<2xi32>, memref<2xi32>
           gpu.dealloc %device : memref<2xi32>""",
        [7, 7],
        b(2),
    ),
}


@each(CASES)
def test_a_kernel_gives_what_numpy_does(snippet, expected):
    assert_gives(snippet, expected)


def test_a_barrier_outside_a_launch_has_no_meaning():
    with pytest.raises(NoSemantics, match="outside a launch"):
        interpreted("gpu.barrier")
