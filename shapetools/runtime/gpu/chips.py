"""The chips that PTX can be made for, and which of them this machine has."""

import contextlib
import functools
import re

from shapetools.bridge import native
from shapetools.errors import UsageError
from shapetools.system.fork import Crash, in_a_fork

DEFAULT_CHIP = "sm_80"
# The oldest version of PTX that knows each chip, so that the oldest driver can load it.
_PTX_VERSIONS = {75: 70, 80: 70, 86: 71, 87: 74, 89: 78, 90: 80, 100: 86, 103: 88, 120: 87, 121: 88}
# The most workgroup memory that a block can ask for, in KiB.
_WORKGROUP_KIB = {
    75: 64,
    80: 163,
    86: 99,
    87: 163,
    89: 99,
    90: 227,
    100: 227,
    103: 227,
    120: 99,
    121: 99,
}


def workgroup_bytes_of(chip: str) -> int:
    return 1024 * _WORKGROUP_KIB[_number_of(chip)]


def ptx_version_for(chip: str) -> int:
    return _PTX_VERSIONS[_number_of(chip)]


def _number_of(chip: str) -> int:
    number = re.fullmatch(r"sm_(\d+)", str(chip), re.ASCII)
    if not number or int(number[1]) not in _PTX_VERSIONS:
        chips = ", ".join(f"sm_{known}" for known in _PTX_VERSIONS)
        raise UsageError(f"there is no chip {chip!r}; there are {chips}")
    return int(number[1])


def chip_to_run_on(target: str) -> str:
    """The newest known chip whose PTX the GPU can run. Without a GPU, the default chip."""
    present = _present_chip() if target == "gpu" else 0
    if not present:
        return DEFAULT_CHIP
    fitting = [known for known in _PTX_VERSIONS if known <= present]
    return f"sm_{max(fitting, default=min(_PTX_VERSIONS))}"


def _present_chip() -> int:
    """Asks in a fork first: once this process starts the driver, its forks cannot use the GPU."""
    return _chip_in_a_fork() or native.cuda_chip()


@functools.cache
def _chip_in_a_fork() -> int:
    with contextlib.suppress(Crash):
        return in_a_fork(native.cuda_chip)
    return 0
