"""Runs all probes in order. The probes of Python modules and plug-ins are defined here."""

import importlib
import os
import platform
import sys
from collections.abc import Iterator
from importlib.metadata import EntryPoint, entry_points

from shapetools import toolchain
from shapetools.doctor import gpu, programs
from shapetools.doctor.results import EVERYTHING, Found, ProbeResult, Problem

_RUNNING = "run, compile and check"


def run_probes() -> Iterator[ProbeResult]:
    yield Found("Python", f"{platform.python_version()}, {sys.executable}")
    bridge = _bridge()
    works = isinstance(bridge, Found)
    yield _mlir(works)
    yield bridge
    if works:
        yield _execution_engine()
    yield _runner_library()
    yield from programs.tools()
    yield programs.c_compiler()
    yield programs.cxx_compiler()
    yield _headers()
    yield programs.clang_format()
    yield from programs.other_installs()
    yield gpu.device(ask_bridge=works)
    yield gpu.libdevice()
    if works:
        yield from map(_plugin, entry_points(group="shapetools.plugins"))


def _bridge() -> ProbeResult:
    try:
        from shapetools.bridge import native
    except ImportError as error:
        return Problem("bridge", EVERYTHING, "", str(error), is_broken=True)
    return Found("bridge", native.__file__)


def _mlir(is_the_expected_one: bool) -> ProbeResult:
    if (package := toolchain.find_bindings()) is None:
        return Problem("MLIR", EVERYTHING, toolchain.how_to_get_bindings())
    if not is_the_expected_one:
        return Problem("MLIR", EVERYTHING, "see the bridge, below", package, is_broken=True)
    assertions = "with" if toolchain.HAS_ASSERTIONS else "without"
    build = f"{toolchain.MLIR_VERSION} {assertions} assertions, from {toolchain.MLIR_ORIGIN}"
    return Found("MLIR", f"{build}\n{package}")


def _execution_engine() -> ProbeResult:
    try:
        module = importlib.import_module("mlir.execution_engine")
    except ImportError as error:
        return Problem("JIT", _RUNNING, toolchain.how_to_get_tools(), str(error))
    return Found("JIT", str(module.__file__))


def _runner_library() -> ProbeResult:
    if os.path.isfile(path := toolchain.runner_library()):
        return Found("runner library", path)
    return Problem("runner library", "programs that print", toolchain.how_to_get_tools())


def _headers() -> ProbeResult:
    if folders := toolchain.header_directories():
        flags = " ".join(toolchain.cxx_flags())
        return Found("MLIR headers", "\n".join([*folders, f"compile with {flags}"]))
    return Problem("MLIR headers", programs.SHIPPING, toolchain.how_to_get_headers())


def _plugin(entry: EntryPoint) -> ProbeResult:
    name = f"plug-in {entry.name}"
    try:
        if callable(plugin := entry.load()):
            plugin()
    except (Exception, SystemExit) as error:  # A plug-in may fail in any way.
        remedy = f"repair it, or pip uninstall {entry.dist.name}" if entry.dist else "repair it"
        details = f"{entry.value} fails with {type(error).__name__}: {error}"
        return Problem(name, "the passes that it registers", remedy, details, is_broken=True)
    return Found(name, entry.value)
