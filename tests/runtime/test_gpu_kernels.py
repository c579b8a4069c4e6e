"""The user's own kernels: their values, and that ptxas accepts them."""

import re

import ml_dtypes
import numpy as np
import pytest
from mlir.dialects import gpu

import shapetools
from shapetools.semantics.interpreter import Interpreter
from shapetools.semantics.json_values import from_json, to_json
from shapetools.semantics.values import refuel
from support.gpu import CONSTANTS, SHARED, assembled, launch, mapping, on_gpu_targets, program
from support.running import at_both_levels, compiled, floats, function

TILE = f"memref<64xi32, {SHARED}>"


def reversal(type=TILE, barrier="gpu.barrier"):
    return f"""memref.store %x, %tile[%tx] : {type}
      {barrier}
      %other = arith.subi %c63, %tx : index
      %y = memref.load %tile[%other] : {type}"""


def kernel_launch(name):
    return f"""gpu.launch_func {name} blocks in (%c1, %c1, %c1) threads in (%n, %c1, %c1)
      args(%m : !m)\n"""


def kernel(name, ops, clauses=""):
    return f"""gpu.func @{name}(%m: !m) {clauses} kernel {{
      {CONSTANTS}
      %tx = gpu.thread_id x
      %x = memref.load %m[%tx] : !m
      {ops}
      memref.store %y, %m[%tx] : !m
      gpu.return
    }}"""


def helper(op, attributes=""):
    return f"""func.func @helper(%x: i32) -> i32 {attributes} {{
      %y = arith.{op} %x, %x : i32
      return %y : i32
    }}"""


CALL = "%y = func.call @helper(%x) : (i32) -> i32"
NO_INLINE = "attributes {no_inline}"
DYNAMIC = f"""%steptes = gpu.dynamic_shared_memory : memref<?xi8, {SHARED}>
  %tile = memref.view %steptes[%c64][] : memref<?xi8, {SHARED}> to {TILE}
"""
X = np.arange(64, dtype=np.int32) * 7 % 23 - 5

PROGRAMS = {
    "workgroup attribution": (mapping(reversal(), clauses=f"workgroup(%tile : {TILE})"), X[::-1]),
    "memory space 3": (
        mapping(reversal("memref<64xi32, 3>"), clauses="workgroup(%tile : memref<64xi32, 3>)"),
        X[::-1],
    ),
    "workgroup allocation": (
        mapping(f"%tile = memref.alloc() : {TILE}\n{reversal()}\nmemref.dealloc %tile : {TILE}"),
        X[::-1],
    ),
    "workgroup global": (
        program(
            f"%tile = memref.get_global @tile : {TILE}\n"
            + launch(f"%x = memref.load %m[%tx] : !m\n{reversal()}\nmemref.store %y, %m[%tx] : !m"),
            symbols=f"memref.global @tile : {TILE}",
        ),
        X[::-1],
    ),
    "dynamic shared memory": (
        program(
            "%size = arith.constant 100000 : i32\n"
            + launch(
                f"""%x = memref.load %m[%tx] : !m
                    {DYNAMIC}{reversal()}
                    memref.store %y, %m[%tx] : !m""",
                clauses="dynamic_shared_memory_size %size",
            )
        ),
        X[::-1],
    ),
    "private memory": (
        mapping(
            """%odd = arith.andi %tx, %c1 : index
               memref.store %x, %own[%odd] : memref<2xi32, #gpu.address_space<private>>
               gpu.barrier
               %first = memref.load %own[%odd] : memref<2xi32, #gpu.address_space<private>>
               %y = scf.for %i = %c0 to %n step %c32 iter_args(%sum = %first) -> i32 {
                 %cells = memref.alloca() : memref<64xi32>
                 memref.store %sum, %cells[%tx] : memref<64xi32>
                 %back = memref.load %cells[%tx] : memref<64xi32>
                 %next = arith.addi %back, %x : i32
                 scf.yield %next : i32
               }""",
            clauses="private(%own : memref<2xi32, #gpu.address_space<private>>)",
        ),
        3 * X,
    ),
    "barriers in a loop": (
        mapping(
            f"""%y, %end = scf.while (%sum = %x, %step = %c1) : (i32, index) -> (i32, index) {{
                  %goes_on = arith.cmpi ult, %step, %sx : index
                  scf.condition(%goes_on) %sum, %step : i32, index
                }} do {{
                ^bb0(%sum: i32, %step: index):
                  memref.store %sum, %tile[%tx] : {TILE}
                  gpu.barrier
                  %has_left = arith.cmpi uge, %tx, %step : index
                  %next = scf.if %has_left -> i32 {{
                    %at = arith.subi %tx, %step : index
                    %left = memref.load %tile[%at] : {TILE}
                    %more = arith.addi %sum, %left : i32
                    scf.yield %more : i32
                  }} else {{
                    scf.yield %sum : i32
                  }}
                  gpu.barrier
                  %twice = arith.muli %step, %c2 : index
                  scf.yield %next, %twice : i32, index
                }}""",
            clauses=f"workgroup(%tile : {TILE})",
        ),
        X.cumsum(),
    ),
    "threads that return early": (
        program(
            "%more = arith.addi %n, %c40 : index\n"
            + launch(
                f"""%is_needed = arith.cmpi ult, %tx, %n : index
                    cf.cond_br %is_needed, ^work, ^leave
                  ^leave:
                    gpu.terminator
                  ^work:
                    %x = memref.load %m[%tx] : !m
                    {reversal()}
                    memref.store %y, %m[%tx] : !m""",
                threads="%more, %c1, %c1",
                clauses=f"workgroup(%tile : {TILE})",
            )
        ),
        X[::-1],
    ),
    "modules, kernels and device functions": (
        program(
            "".join(map(kernel_launch, ["@a::@k", "@b::@k", '@a::@"a name"', "@a::@k"])),
            symbols=f"""gpu.module @a [#nvvm.target<chip = "sm_90">] {{
                {helper("addi", NO_INLINE)}
                {kernel("k", CALL)}
                {kernel('"a name"', reversal(), f"workgroup(%tile : {TILE})")}
                gpu.func @unused() kernel {{
                  %id = gpu.cluster_id x
                  gpu.printf "%d", %id : index
                  gpu.return
                }}
              }}
              gpu.module @b {{ {helper("muli", NO_INLINE)} {kernel("k", CALL)} }}""",
        ),
        8 * X[::-1] ** 2,
    ),
    "a barrier in a device function": (
        program(
            kernel_launch("@a::@k"),
            symbols=f"""gpu.module @a {{
                memref.global "private" @tile : {TILE} = uninitialized
                func.func @helper(%x: i32) -> i32 {NO_INLINE} {{
                  {CONSTANTS}
                  %tx = gpu.thread_id x
                  %tile = memref.get_global @tile : {TILE}
                  {reversal()}
                  return %y : i32
                }}
                {kernel("k", CALL)}
              }}""",
        ),
        X[::-1],
    ),
    "a function of the host": (mapping(CALL, symbols=helper("muli", NO_INLINE)), X * X),
    "an indirect call": (
        mapping(
            """%f = func.constant @helper : (i32) -> i32
               %y = func.call_indirect %f(%x) : (i32) -> i32""",
            symbols=helper("addi"),
        ),
        2 * X,
    ),
    "a global of the host": (
        program(
            """%g = memref.get_global @g : memref<i32>
               %nine = arith.constant 9 : i32
               memref.store %nine, %g[] : memref<i32>
            """
            + launch(
                """%own = memref.get_global @g : memref<i32>
                   %y = memref.load %own[] : memref<i32>
                   memref.store %y, %m[%tx] : !m"""
            ),
            symbols='memref.global "private" @g : memref<i32> = dense<1>',
        ),
        0 * X + 9,
    ),
    "a table of the device": (
        program(
            kernel_launch("@a::@k"),
            symbols=f"""gpu.module @a {{
                memref.global "private" constant @table : memref<2xi32> = dense<[5, 8]>
                {
                kernel(
                    "k",
                    '''%table = memref.get_global @table : memref<2xi32>
                  %odd = arith.andi %tx, %c1 : index
                  %y = memref.load %table[%odd] : memref<2xi32>''',
                )
            }
              }}""",
        ),
        np.tile([5, 8], 32),
    ),
    "ids in three dimensions": (
        program(
            launch(
                """%x = gpu.global_id x
                   %y = gpu.global_id y
                   %z = gpu.global_id z
                   %at = affine.linearize_index [%z, %y, %x] by (2, 4, 8) : index
                   %code = affine.apply affine_map<(a, b, c, d, e, f)
                       -> (a + 4 * b + 8 * c + 16 * d + 32 * e + 100 * f)>
                       (%tx, %ty, %bx, %by, %bz, %gz)
                   %value = arith.index_cast %code : index to i32
                   memref.store %value, %m[%at] : !m""",
                blocks="%c2, %c2, %c2",
                threads="%c4, %c2, %c1",
            )
        ),
        [
            x % 4 + 4 * (y % 2) + 8 * (x // 4) + 16 * (y // 2) + 32 * z + 200
            for z, y, x in np.ndindex(2, 4, 8)
        ],
    ),
    "subgroup ids": (
        program(
            launch(
                """%lane = gpu.lane_id
                   %id = gpu.subgroup_id : index
                   %size = gpu.subgroup_size : index
                   %count = gpu.num_subgroups : index
                   %at = affine.linearize_index [%tz, %ty, %tx] by (2, 8, 4) : index
                   %code = affine.apply affine_map<(a, b, c, d)
                       -> (a + 100 * b + 1000 * c + 100000 * d)>(%lane, %id, %size, %count)
                   %value = arith.index_cast %code : index to i32
                   memref.store %value, %m[%at] : !m""",
                threads="%c4, %c8, %c2",
            )
        ),
        np.arange(64) % 32 + np.arange(64) // 32 * 100 + 232_000,
    ),
    "atomics": (
        mapping(
            f"""%zero = arith.constant 0 : i32
                memref.store %zero, %tile[%tx] : {TILE}
                gpu.barrier
                %old = memref.atomic_rmw addi %x, %tile[%c0] : (i32, {TILE}) -> i32
                %older = memref.generic_atomic_rmw %tile[%c1] : {TILE} {{
                ^bb0(%now: i32):
                  %new = arith.maxsi %now, %x : i32
                  memref.atomic_yield %new : i32
                }}
                gpu.barrier
                %odd = arith.andi %tx, %c1 : index
                %y = memref.load %tile[%odd] : {TILE}""",
            clauses=f"workgroup(%tile : {TILE})",
        ),
        np.tile([X.sum(), X.max()], 32),
    ),
    "vectors": (
        program(
            launch(
                f"""%at = arith.muli %tx, %c8 : index
                    %pad = arith.constant 0 : i32
                    %v = vector.load %m[%at] : !m, vector<8xi32>
                    vector.store %v, %tile[%at] : {TILE}, vector<8xi32>
                    gpu.barrier
                    %next = arith.addi %at, %c4 : index
                    %w = vector.transfer_read %tile[%next], %pad : {TILE}, vector<8xi32>
                    %rows = vector.shape_cast %w : vector<8xi32> to vector<2x4xi32>
                    %columns = vector.transpose %rows, [1, 0] : vector<2x4xi32> to vector<4x2xi32>
                    %flat = vector.shape_cast %columns : vector<4x2xi32> to vector<8xi32>
                    %sum = vector.reduction <add>, %v : vector<8xi32> into i32
                    %sums = vector.broadcast %sum : i32 to vector<8xi32>
                    %y = arith.addi %flat, %sums : vector<8xi32>
                    vector.transfer_write %y, %m[%at] : vector<8xi32>, !m""",
                threads="%c8, %c1, %c1",
                clauses=f"workgroup(%tile : {TILE})",
            )
        ),
        np.r_[X[4:], [0] * 4].reshape(8, 2, 4).transpose(0, 2, 1).ravel()
        + X.reshape(8, 8).sum(1).repeat(8),
    ),
    "linalg, affine and copies": (
        mapping(
            f"""%zero = arith.constant 0 : i32
                %all = memref.cast %m : !m to memref<64xi32>
                %own = memref.subview %all[%tx] [1] [1] : memref<64xi32>
                    to memref<1xi32, strided<[1], offset: ?>>
                %slot = memref.subview %tile[%tx] [1] [1] : {TILE}
                    to memref<1xi32, strided<[1], offset: ?>, {SHARED}>
                memref.copy %own, %slot : memref<1xi32, strided<[1], offset: ?>>
                    to memref<1xi32, strided<[1], offset: ?>, {SHARED}>
                gpu.barrier
                %total = memref.alloc() : memref<i32>
                linalg.fill ins(%zero : i32) outs(%total : memref<i32>)
                linalg.dot ins(%tile, %tile : {TILE}, {TILE}) outs(%total : memref<i32>)
                %dot = affine.load %total[] : memref<i32>
                %y = affine.for %i = 0 to 3 iter_args(%sum = %dot) -> i32 {{
                  %one = affine.load %tile[%i * 2] : {TILE}
                  %more = arith.addi %sum, %one : i32
                  affine.yield %more : i32
                }}""",
            clauses=f"workgroup(%tile : {TILE})",
        ),
        0 * X + X @ X + X[:6:2].sum(),
    ),
    "each thread writes its own copy of a tensor": (
        program(
            "%empty = tensor.empty() : tensor<2xi32>\n"
            + launch(
                """%x = memref.load %m[%tx] : !m
                   %filled = linalg.fill ins(%x : i32) outs(%empty : tensor<2xi32>) -> tensor<2xi32>
                   %odd = arith.andi %tx, %c1 : index
                   gpu.barrier
                   %y = tensor.extract %filled[%odd] : tensor<2xi32>
                   memref.store %y, %m[%tx] : !m"""
            )
        ),
        X,
    ),
    "memory and tokens": (
        program(
            f"""%unranked = memref.cast %m : !m to memref<*xi32>
                gpu.host_register %unranked : memref<*xi32>
                %three = arith.constant 3 : i32
                %t0 = gpu.wait async
                %copy, %t1 = gpu.alloc async [%t0] (%n) : !m
                %threes = gpu.alloc host_shared (%n) : !m
                %t2 = gpu.memcpy async [%t1] %copy, %m : !m, !m
                %t3 = gpu.memset async [%t2] %threes, %three : !m, i32
                %t4 = scf.for %i = %c0 to %n step %c32 iter_args(%t = %t3) -> !gpu.async.token {{
                  %done = {
                launch('''%x = memref.load %copy[%tx] : !m
                    %k = memref.load %threes[%tx] : !m
                    %y = arith.muli %x, %k : i32
                    memref.store %y, %copy[%tx] : !m''').replace("launch", "launch async [%t]")
            }
                  scf.yield %done : !gpu.async.token
                }}
                %t5 = gpu.memcpy async [%t4] %m, %copy : !m, !m
                %t6 = gpu.dealloc async [%t5] %copy : !m
                gpu.wait [%t6]
                gpu.host_unregister %unranked : memref<*xi32>"""
        ),
        9 * X,
    ),
    "an empty grid": (
        program(
            "%none = arith.subi %n, %c64 : index\n"
            + launch(
                "%y = arith.constant 0 : i32\nmemref.store %y, %m[%tx] : !m", "%none, %c1, %c1"
            )
        ),
        X,
    ),
}


def result_of(text, x, target, level=2):
    x = x.copy()
    compiled(text, target, level)(x)
    return x


@on_gpu_targets
@at_both_levels
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program(name, level, target):
    text, expected = PROGRAMS[name]
    np.testing.assert_array_equal(result_of(text, X, target, level), expected)
    assert ".entry" in assembled(text, level).ptx


def test_workgroup_memory_is_shared_memory_and_a_kernel_keeps_its_name():
    ptx = assembled(PROGRAMS["modules, kernels and device functions"][0]).ptx
    assert set(re.findall(r"(?:ld|st)\.(\w+)", ptx)) == {"param", "global", "shared"}
    assert ".entry k(" in ptx and ".target sm_80" in ptx and "unused" not in ptx


TYPES = {
    "i1": bool,
    "i8": np.int8,
    "i64": int,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f32": np.float32,
    "f64": float,
}


@on_gpu_targets
@pytest.mark.parametrize("element", TYPES)
def test_a_shuffle_of_any_type(element, target):
    ops = """%step = arith.constant 5 : i32
      %width = arith.constant 32 : i32
      %y, %valid = gpu.shuffle xor %x, %step, %width : !e"""
    text, x = (
        mapping(ops, element),
        (X * np.int64(2**40 + 1) if element == "i64" else X / 3).astype(TYPES[element]),
    )
    assert (result_of(text, x, target) == x[np.arange(64) ^ 5]).all()
    assert "shfl.sync.bfly" in assembled(text).ptx


@on_gpu_targets
@pytest.mark.parametrize("width", [32, 13])
@pytest.mark.parametrize("mode", ["xor", "up", "down", "idx"])
def test_each_mode_of_a_shuffle(mode, width, target):
    ops = f"""%step = arith.constant 6 : i32
      %width = arith.constant {width} : i32
      %got, %valid = gpu.shuffle {mode} %x, %step, %width : i32
      %none = arith.constant -99 : i32
      %y = arith.select %valid, %got, %none : i32"""
    lane = np.arange(64) % 32
    source = {"xor": lane ^ 6, "up": lane - 6, "down": lane + 6, "idx": 0 * lane + 6}[mode]
    valid = (lane < width) & (source >= 0) & (source < width)
    expected = np.where(valid, X[(np.arange(64) - lane + source) % 64], -99)
    assert (result_of(mapping(ops), X, target) == expected).all()
    assembled(mapping(ops))


def interpreted(text, x):
    text = text.replace("(%m: !m) {", "(%m: !m) -> !m {").replace("return\n", "return %m : !m\n")
    module = shapetools.parse(text)
    refuel(10_000_000)
    with module.context:
        interpreter = Interpreter(module)
        (type,), _ = interpreter.signature("main")
        return to_json(interpreter.run("main", [from_json(x.tolist(), type)])[0], type)


COLLECTIVES = [
    *(("i32", f"gpu.all_reduce {kind} %x {{}}") for kind in ("add", "xor", "minsi", "maxui")),
    ("f32", "gpu.all_reduce maximumf %x uniform {}"),
    (
        "i64",
        "gpu.all_reduce %x { ^bb0(%a: !e, %b: !e): %c = arith.ori %a, %b : !e gpu.yield %c : !e }",
    ),
    ("i8", "gpu.subgroup_reduce add %x"),
    ("f64", "gpu.subgroup_reduce minnumf %x uniform"),
    ("i32", "gpu.subgroup_reduce add %x cluster(size = 4)"),
    ("i32", "gpu.subgroup_reduce mul %x cluster(size = 4, stride = 2)"),
]


@on_gpu_targets
@pytest.mark.parametrize(("element", "op"), COLLECTIVES)
def test_a_reduction_agrees_with_the_interpreter(element, op, target):
    text = mapping(f"%y = {op} : (!e) -> !e", element)
    for size in (1, 13, 64, 75):
        x = np.random.default_rng(size).integers(-50, 50, size).astype(TYPES.get(element, np.int32))
        assert result_of(text, x, target).tolist() == interpreted(text, x)
    assembled(text)


@on_gpu_targets
def test_reductions_in_a_loop_and_of_a_vector(target):
    ops = """%y = scf.for %i = %c0 to %c3 step %c1 iter_args(%v = %x) -> i32 {
      %all = gpu.all_reduce add %v {} : (i32) -> i32
      %pair = vector.from_elements %all, %x : vector<2xi32>
      %most = gpu.subgroup_reduce maxsi %pair : (vector<2xi32>) -> vector<2xi32>
      %next = vector.reduction <add>, %most : vector<2xi32> into i32
      scf.yield %next : i32
    }"""
    x = expected = np.arange(1024, dtype=np.int32) % 37
    for _ in range(3):
        expected = expected.sum(dtype=np.int32) + x.reshape(-1, 32).max(1).repeat(32)
    assert (result_of(mapping(ops), x, target) == expected).all()
    assembled(mapping(ops))


@on_gpu_targets
@pytest.mark.parametrize("element", ["f16", "f32", "f64"])
@pytest.mark.parametrize("kind", ["addf", "mulf", "maximumf", "minnumf", "generic"])
def test_atomics_on_floats(kind, element, target):
    update = f"memref.atomic_rmw {kind} %x, %m[%c0] : (!e, !m) -> !e"
    if kind == "generic":
        update = """memref.generic_atomic_rmw %m[%c0] : !m {
          ^bb0(%now: !e):
            %new = arith.subf %now, %x : !e
            memref.atomic_yield %new : !e
        }"""
    body = f"%at = arith.addi %bx, %c1 : index\n%x = memref.load %m[%at] : !m\n%old = {update}"
    text = program(launch(body, "%c3, %c1, %c1", "%c1, %c1, %c1"), element)
    expected = {"addf": 6, "mulf": -72, "maximumf": 4, "minnumf": -3, "generic": -2}[kind]
    assert result_of(text, np.array([2, -3, 4, 3], TYPES[element]), target)[0] == expected
    assert "atom" in assembled(text).ptx or "red." in assembled(text).ptx


@on_gpu_targets
def test_printing(target, capfd):
    ops = r"""%half = arith.constant 0.5 : f16
      gpu.printf "%d of %lld: %d%% %.2f\n", %tx, %sx, %x, %half : index, index, i8, f16
      %y = arith.addi %x, %x : i8"""
    result_of(mapping(ops, "i8"), np.int8([-3, 4]), target)
    assert capfd.readouterr().out == "0 of 2: -3% 0.50\n1 of 2: 4% 0.50\n"
    assert "vprintf" in assembled(mapping(ops, "i8")).ptx


@on_gpu_targets
@at_both_levels
def test_a_kernel_between_ops_on_tensors(level, target):
    type = "tensor<?xf32>"
    kernel = """%x = tensor.extract %squares[%bx] : tensor<?xf32>
      %y = math.sqrt %x : f32
      memref.store %y, %roots[%bx] : memref<?xf32>"""
    body = f"""{CONSTANTS}
      %squares = arith.mulf %a, %a : {type}
      %n = tensor.dim %a, %c0 : {type}
      %roots = memref.alloc(%n) : memref<?xf32>
      {launch(kernel, "%n, %c1, %c1", "%c1, %c1, %c1")}
      %t = bufferization.to_tensor %roots restrict : memref<?xf32> to {type}
      %r = arith.addf %t, %a : {type}"""
    text, x = function([type], type, body), floats(100)
    np.testing.assert_allclose(compiled(text, target, level)(x), abs(x) + x, atol=1e-6)
    assembled(text, level)


@on_gpu_targets
def test_math_on_a_vector_of_two_axes(target):
    ops = """%v = vector.from_elements %x, %x, %x, %x : vector<2x2xf32>
      %roots = math.sqrt %v : vector<2x2xf32>
      %logs = math.log2 %roots : vector<2x2xf32>
      %y = vector.multi_reduction <add>, %logs, %x [0, 1] : vector<2x2xf32> to f32"""
    assert result_of(mapping(ops, "f32"), np.float32([4, 16]), target).tolist() == [8, 24]
    assembled(mapping(ops, "f32"))


SCHEDULE = """!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %product = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %blocks = transform.structured.tile_using_forall %product tile_sizes [4, 4]
      (mapping = [#gpu.block<y>, #gpu.block<x>]) : (!op) -> (!op, !op)
    %promoted = transform.structured.promote %tile
      {operands_to_promote = [0, 1], mapping = [#gpu.memory_space<workgroup>]} : (!op) -> !op
    %point, %threads = transform.structured.tile_using_forall %promoted num_threads [4, 4]
      (mapping = [#gpu.thread<y>, #gpu.thread<x>]) : (!op) -> (!op, !op)
    %main = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %launch = transform.gpu.map_forall_to_blocks %main generate_gpu_launch : (!op) -> !op
    %done = transform.gpu.map_nested_forall_to_threads %launch block_dims = [4, 4, 1] : (!op) -> !op
    transform.yield
  }
}"""


@on_gpu_targets
@pytest.mark.parametrize(
    "passes",
    [
        "transform-preload-library{transform-library-paths=schedule.mlir},transform-interpreter",
        "convert-linalg-to-affine-loops,func.func(convert-affine-for-to-gpu)",
        "convert-linalg-to-parallel-loops,func.func(gpu-map-parallel-loops),"
        "convert-parallel-loops-to-gpu,gpu-kernel-outlining,func.func(gpu-async-region)",
    ],
    ids=["transform", "affine", "parallel"],
)
def test_kernels_that_upstream_makes(passes, target, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "schedule.mlir").write_text(SCHEDULE)
    type = "tensor<8x8xf32>"
    body = f"%r = linalg.matmul ins(%a, %b : {type}, {type}) outs(%c : {type}) -> {type}"
    pipeline = shapetools.default_pipeline(target, opt_level=0).extend("bufferize", passes)
    product = shapetools.compile(function([type] * 3, type, body), target, pipeline=pipeline)
    a, b, c = floats(3, 8, 8)
    np.testing.assert_allclose(product(a, b, c), a @ b + c, atol=1e-5)


def test_a_pattern_on_gpu_ops_is_tried_by_execution():
    @shapetools.pattern(gpu.BarrierOp)
    def drop_barrier(op, rewriter):
        rewriter.erase(op)

    for name in ("workgroup attribution", "a barrier in a device function"):
        program = shapetools.compile(PROGRAMS[name][0], "gpu-emulated", patterns=[drop_barrier])
        with pytest.raises(shapetools.ConstraintError, match="a race"):
            program(X.copy())
