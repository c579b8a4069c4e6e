"""Probes of what the GPU target needs."""

import ctypes

from shapetools.doctor.results import Found, ProbeResult, Problem
from shapetools.toolchain import find_libdevice

_RUNNING = "running with --target gpu; compiling for it, and gpu-emulated, need none"


def device(*, ask_bridge: bool) -> ProbeResult:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        remedy = "install NVIDIA's driver, as with apt install nvidia-driver"
        return Problem("GPU", _RUNNING, remedy, "no CUDA driver (libcuda.so.1) was found")
    version, first, name = ctypes.c_int(), ctypes.c_int(), ctypes.create_string_buffer(256)
    driver.cuDriverGetVersion(ctypes.byref(version))
    release = f"driver for CUDA {version.value // 1000}.{version.value % 1000 // 10}"
    remedy = "see what nvidia-smi says, and that CUDA_VISIBLE_DEVICES hides no GPU"
    if status := (
        driver.cuInit(0)
        or driver.cuDeviceGet(ctypes.byref(first), 0)
        or driver.cuDeviceGetName(name, len(name), first)
    ):
        return Problem("GPU", _RUNNING, remedy, f"the {release} finds no GPU (error {status})")
    details = f"{name.value.decode(errors='replace')}, {release}"
    if ask_bridge:
        from shapetools.bridge import native

        if problem := native.cuda_problem():
            return Problem("GPU", _RUNNING, remedy, f"{details}\n{problem}", is_broken=True)
    return Found("GPU", details)


def libdevice() -> ProbeResult:
    if path := find_libdevice():
        return Found("libdevice", path)
    remedy = "pip install nvidia-cuda-nvcc-cu12, or set CUDA_HOME"
    return Problem("libdevice", "GPU kernels that call math functions", remedy)
