"""The calls to the CUDA driver, against a mock of it."""

import os
from pathlib import Path

import pytest

from support.helpers import SHAPETOOLS, run
from support.running import function

V = "tensor<?xf32>"
NEGATION = function([V], V, f"%r = arith.negf %a : {V}")


@pytest.fixture(scope="module")
def run_with_mock(tmp_path_factory):
    folder, source = tmp_path_factory.mktemp("driver"), Path(__file__).with_name("mock_driver.c")
    assert run("cc", "-shared", "-fPIC", source, "-o", folder / "libcuda.so.1").returncode == 0

    def run_it(size, failing=""):
        environment = {**os.environ, "LD_LIBRARY_PATH": str(folder), "MOCK_FAILS": failing}
        flags = ["--target=gpu", f'--args=[{{"shape": [{size}]}}]', f"--output={os.devnull}"]
        return run(SHAPETOOLS, "run", "-", *flags, stdin=NEGATION, env=environment)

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
