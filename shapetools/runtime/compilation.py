"""Gets machine code into memory: from the cache if it is there, and otherwise from the JIT."""

import contextlib
import ctypes
import mmap
import os
import resource
from pathlib import Path
from typing import NamedTuple, Self

from mlir import ir
from mlir.execution_engine import ExecutionEngine

from shapetools import toolchain
from shapetools.bridge import native
from shapetools.errors import ShapetoolsError
from shapetools.rewrite.rules import Patterns
from shapetools.runtime import cache
from shapetools.runtime.cache import MachineCode
from shapetools.runtime.constants import CONSTANTS, detach_constants
from shapetools.runtime.cpu.targets import NATIVE
from shapetools.runtime.externals import Paths, address_of, load_libraries, resolve
from shapetools.runtime.gpu.chips import chip_to_run_on
from shapetools.runtime.linking import PACKED_ENTRY, check_linked
from shapetools.runtime.llvm_ir import llvm_ir_of
from shapetools.runtime.lowering import Input, lower, rules_of, runs_users_code
from shapetools.runtime.pipeline import Pipeline
from shapetools.runtime.signature import Signature, find_entry, signature_of
from shapetools.runtime.stages import Target, default_pipeline
from shapetools.system.caches import stamps_of
from shapetools.system.progress import Progress
from shapetools.upstream.guards import lifted_guards


class Loaded(NamedTuple):
    """The address of the entry is valid for as long as `owners` live."""

    signature: Signature
    address: int
    owners: tuple[object, ...]


class Compilation:
    """Its signature is known at once, so that arguments can be checked before the long steps.

    The user's passes and patterns may depend on anything. With those, the pipeline always runs,
    and the cache is keyed by its result. Otherwise the key is the input, which need not be parsed.
    """

    def __init__(
        self,
        source: Input,
        target: Target,
        entry: str,
        opt_level: int,
        pipeline: Pipeline | None,
        patterns: Patterns | None,
        shared_libs: Paths,
    ) -> None:
        stock = default_pipeline(target, opt_level=opt_level, chip=chip_to_run_on(target))
        self._pipeline = stock if pipeline is None else pipeline
        self._target, self._rules = target, rules_of(patterns)
        self._libraries = load_libraries(shared_libs)
        self._key = None
        if cache.capacity() and self._pipeline == stock and not runs_users_code(stock, self._rules):
            libdevice = toolchain.find_libdevice() if target == "gpu" else None
            files = stamps_of([Path(libdevice)] if libdevice else [])
            settings = source.name, entry, opt_level, str(stock), sorted(lifted_guards.get()), files
            self._key = cache.key_of([*settings, source.allows_unregistered], source.content)
        self._cached = self._load(self._key)
        if self._cached:
            self.signature = self._cached.signature
        else:
            self._module: ir.Module = source.parse()
            self.signature = signature_of(find_entry(self._module.operation, entry))

    def lower(self, progress: Progress) -> Self:
        """The first long step: it runs the pipeline."""
        if not self._cached:
            module, entry = self._module, self.signature.entry
            with module.context.attach_diagnostic_handler(self._forget_key):
                lower(module, entry, self._pipeline, self._rules, NATIVE, progress)
            check_linked(module.operation, self._target)
            progress.show("machine code")
        return self

    def machine_code(self, opt_level: int) -> Loaded:
        """The second long step. It uses the module up."""
        if self._cached:
            return self._cached
        module, self._module, key = self._module, None, self._key
        constants = detach_constants(module.operation)
        if key is None and cache.capacity():
            text = module.operation.get_asm(binary=True, print_generic_op_form=True)
            key = cache.key_of([self.signature, opt_level], text, constants)
            if loaded := self._load(key):
                return loaded

        known = _own_symbols(constants)
        externals = resolve(module.operation, self._libraries, known)
        engine, address = _run_jit(module, opt_level, known | externals)
        del module  # With it go the constants as they were parsed.
        if key is not None and (object_file := _object_file_of(engine)):
            cache.store(key, MachineCode(self.signature, [*externals], object_file, constants))
        return Loaded(self.signature, address, (engine, constants))

    def _forget_key(self, _: ir.Diagnostic) -> bool:
        """A warning is to be shown each time, so the pipeline must run each time."""
        self._key = None
        return False

    def _load(self, key: str | None) -> Loaded | None:
        code = cache.load(key) if key else None
        if code is None:
            return None
        externals = {name: address_of(name, self._libraries) or 0 for name in code.externals}
        if not all(externals.values()):  # Compiling says where the symbol is declared.
            return None
        _load_libgcc()
        loaded = native.LoadedObject(code.object_file, _own_symbols(code.constants) | externals)
        address = loaded.look_up(PACKED_ENTRY)
        return Loaded(code.signature, address, (loaded, code.constants)) if address else None


def _own_symbols(constants: mmap.mmap) -> dict[str, int]:
    address = ctypes.addressof(ctypes.c_char.from_buffer(constants))
    return native.support_symbols() | {CONSTANTS: address}


def _load_libgcc() -> None:
    """Machine code calls it for what the CPU lacks, such as a division of 128 bits."""
    with contextlib.suppress(OSError):
        ctypes.CDLL("libgcc_s.so.1", ctypes.RTLD_GLOBAL)


def _run_jit(
    module: ir.Module, opt_level: int, symbols: dict[str, int]
) -> tuple[ExecutionEngine, int]:
    _load_libgcc()
    try:
        engine = ExecutionEngine(module, opt_level=opt_level)
    except RuntimeError:
        llvm_ir_of(module)  # This fails too, but says why.
        raise ShapetoolsError("LLVM could not make machine code of the program") from None
    for name, address in symbols.items():
        engine.raw_register_runtime(name, ctypes.c_void_p(address))
    if not (entry := engine.raw_lookup(PACKED_ENTRY.removeprefix("_mlir_"))):
        raise ShapetoolsError("the machine code needs a symbol that no library here defines")
    return engine, entry


def _object_file_of(engine: ExecutionEngine) -> bytes | None:
    """The bindings write it only to a path. One in memory cannot be cut short by a full disk."""
    if resource.getrlimit(resource.RLIMIT_FSIZE)[0] != resource.RLIM_INFINITY:
        return None  # LLVM would end the process at the limit.
    with contextlib.suppress(OSError), open(os.memfd_create("object"), "rb") as file:
        engine.dump_to_object_file(f"/proc/self/fd/{file.fileno()}")
        return file.read()
    return None
