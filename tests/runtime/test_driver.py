"""The calls to the CUDA driver, against a mock of it."""

import json
import os
import sys
from pathlib import Path

import pytest

from shapetools import emit
from support.gpu import launch, program
from support.helpers import SHAPETOOLS, run, succeeds
from support.running import function

V = "tensor<?xf32>"
NEGATION = function([V], V, f"%r = arith.negf %a : {V}")


@pytest.fixture(scope="module")
def with_mock(tmp_path_factory):
    folder, source = tmp_path_factory.mktemp("driver"), Path(__file__).with_name("mock_driver.c")
    assert run("cc", "-shared", "-fPIC", source, "-o", folder / "libcuda.so.1").returncode == 0
    return {**os.environ, "LD_LIBRARY_PATH": str(folder), "MOCK_FAILS": ""}


@pytest.fixture
def run_with_mock(with_mock):
    def run_it(size, failing="", *, chip="80", extra=()):
        environment = with_mock | {"MOCK_FAILS": failing, "MOCK_CHIP": chip}
        flags = ["--target=gpu", f'--args=[{{"shape": [{size}]}}]', f"--output={os.devnull}"]
        return run(SHAPETOOLS, "run", "-", *flags, *extra, stdin=NEGATION, env=environment)

    return run_it


@pytest.mark.parametrize(("size", "launches"), [(0, ""), (513, "3x1x1 of 256x1x1\n")])
def test_the_launches_and_that_all_is_given_back(run_with_mock, size, launches):
    result = run_with_mock(size)
    assert (result.returncode, result.stdout) == (0, f"{launches}left: 0\n")


@pytest.mark.parametrize(
    "failing",
    [
        "cuInit",
        "cuMemAllocFromPoolAsync",
        "cuMemcpyHtoDAsync_v2",
        "cuModuleLoadData",
        "cuLaunchKernel",
        "cuMemcpyDtoHAsync_v2",
    ],
)
def test_a_failure_of_the_driver_is_one_line(run_with_mock, failing):
    result = run_with_mock(1, failing)
    assert result.returncode == 1 and result.stdout.endswith("left: 0\n")
    assert "as it was told" in result.stderr and result.stderr.count("\n") == 1


def test_run_compiles_for_the_chip_that_is_there(run_with_mock):
    assert succeeds(run_with_mock(1, chip="75")) == "1x1x1 of 256x1x1\nleft: 0\n"
    assert "chip=sm_90" in succeeds(run_with_mock(1, chip="91", extra=["--print-pipeline"]))
    result = run_with_mock(1, chip="75", extra=["--chip=sm_90"])
    assert result.returncode == 1
    assert "is an sm_75, but the kernels were compiled for the chip sm_90" in result.stderr


def launches(with_mock, text, *arguments):
    flags = ["--target=gpu", f"--args={json.dumps(arguments)}", f"--output={os.devnull}"]
    return succeeds(run(SHAPETOOLS, "run", "-", *flags, stdin=text, env=with_mock)).splitlines()[
        :-1
    ]


def test_a_launch_of_the_users_own(with_mock):
    body = "%y = arith.constant 1 : i32\nmemref.store %y, %m[%c0] : !m"
    own = launch(body, "%c2, %c3, %n", "%c8, %c4, %c2", "dynamic_shared_memory_size %size")
    text = program(f"%size = arith.constant 65536 : i32\n{own}")
    assert launches(with_mock, text, {"shape": [5]}) == ["2x3x5 of 8x4x2 with 65536 bytes"]


@pytest.mark.parametrize(
    ("shape", "grids"),
    [([4, 2**20], ["4x256x1", "1x1x1"]), ([4, 1000], ["2x1x1"]), ([2**14, 256], ["2048x1x1"])],
)
def test_a_sum_of_rows_fills_the_gpu(with_mock, shape, grids):
    text = """func.func @main(%x: memref<?x?xf32>, %sums: memref<?xf32>) {
      linalg.reduce { arith.addf } ins(%x : memref<?x?xf32>)
          outs(%sums : memref<?xf32>) dimensions = [1]
      return
    }"""
    made = launches(with_mock, text, {"shape": shape}, {"shape": shape[:1]})
    assert made == [f"{grid} of 256x1x1" for grid in grids]


FORKING = f"""
import os, sys, numpy, shapetools
program = shapetools.compile({NEGATION!r}, "gpu")

def call():
    try:
        program(numpy.zeros(0, "f4"))
        print("ran", flush=True)
    except shapetools.ShapetoolsError as error:
        print(error, flush=True)

def call_in_a_fork():
    global program
    if not os.fork():
        call()
        del program
        os._exit(0)
    assert os.wait()[1] == 0

call_in_a_fork()
program(numpy.zeros(1, "f4"))
call_in_a_fork()
call()
"""


def test_only_a_fork_after_the_first_call_is_refused(with_mock):
    lines = succeeds(run(sys.executable, "-c", FORKING, env=with_mock)).splitlines()
    before, after, parent = (line for line in lines if not line.startswith(("1x1", "left")))
    assert before == parent == "ran" and "cannot be used after a fork" in after


LOADING = """
import _ctypes, ctypes, os, sys
class Array(ctypes.Structure):
    _fields_ = [("data", ctypes.c_char_p), ("rest", ctypes.c_int64 * 66)]
driver = ctypes.CDLL("libcuda.so.1")
for failing in sys.argv[2:]:
    library = ctypes.CDLL(sys.argv[1])
    for os.environ["MOCK_FAILS"] in (failing, ""):
        array, error = Array(bytes(4), (1, 1)), (ctypes.c_char_p * 2)()
        status = library.negation_main(ctypes.byref(array), ctypes.byref(Array()), error)
        print(status, error[0].decode(), file=sys.stderr)
    _ctypes.dlclose(library._handle)
    print("kept", driver.mock_kept(), file=sys.stderr)
"""


def test_a_library_outlasts_a_lack_of_memory_and_gives_all_back(with_mock, tmp_path):
    emit(NEGATION, "library", tmp_path / "libnegation.so", target="gpu")
    steps = ["cuInit", "cuDevicePrimaryCtxRetain", "cuMemPoolCreate", "cuMemPoolSetAttribute"]
    result = run(sys.executable, "-c", LOADING, tmp_path / "libnegation.so", *steps, env=with_mock)
    expected = "4 the GPU cannot be used just now: as it was told\n0 \nkept 0\n"
    assert (result.returncode, result.stderr) == (0, expected * len(steps))
