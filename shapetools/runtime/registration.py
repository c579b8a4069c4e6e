"""Registers the pipelines' own passes, so that `shapetools opt` can replay any stage.

Every start of `opt` imports this file, so a pass's own module is imported only when the pass runs.
The pass `runtime-a-b` is the function `a_b` of the module that its entry names.
"""

import importlib
from collections.abc import Callable

from mlir import ir

from shapetools.passes.registry import register_pass

_WITH_OPTIONS = {
    "legalize-stablehlo": "passes.stablehlo",
    "map-to-gpu": "gpu.mapping",
    "check-launches": "gpu.launch_checks",
}
_WITHOUT_OPTIONS = {
    "check-static-extents": ("passes.static_extents", "Refuse types that are too large to exist"),
    "expose-entry": ("passes.entry", "Give the entry only tensors and memrefs"),
    "check-unknown-regions": ("passes.unknown_ops", "Refuse unregistered ops that have regions"),
    "check-unknown-tensor-ops": ("passes.unknown_ops", "Refuse other projects' ops on tensors"),
    "check-error-results": ("passes.error_results", "Assert that no returned shape is an error"),
    "lower-tosa": ("passes.tosa", "Lower TOSA, if there is any, to linalg, tensor and arith"),
    "check-extents": ("passes.extent_checks", "Assert what each op needs of its extents"),
    "expand-tensor-ops": ("passes.tensor_ops", "Rewrite the ops that bufferization cannot take"),
    "decompose-ops": ("passes.tensor_ops", "Write softmax, pack and unpack as simpler ops"),
    "prepare-elementwise": (
        "passes.elementwise",
        "Rewrite elementwise ops that upstream gets wrong",
    ),
    "canonicalize": ("passes.cleanup", "Canonicalize without upstream's known faults"),
    "merge-checks": ("passes.cleanup", "Remove assertions that repeat an earlier one"),
    "keep-destinations": ("passes.partial_writes", "Mark the outs that are written only in part"),
    "release-destinations": ("passes.partial_writes", "Remove the marks of keep-destinations"),
    "copy-for-partial-transfers": ("passes.partial_transfers", "Copy partly written tensors"),
    "avoid-faulty-lowerings": ("passes.faulty_lowerings", "Rewrite what upstream lowers wrongly"),
    "lower-affine": ("passes.affine", "Run lower-affine, and work round its faults"),
    "limit-inlining": ("passes.inlining", "Mark the functions that the inliner would get wrong"),
    "restore-stack": ("passes.stack", "Release the stack at the end of each iteration"),
    "protect-shared-outputs": ("passes.shared_outputs", "Copy what a forall must not overwrite"),
    "count-parallel-loops": ("passes.loops", "Normalize the parallel loops that could overflow"),
    "widen-loops": ("passes.loops", "Widen the induction variables that could overflow"),
    "lower-vector-ops": ("passes.vector_ops", "Lower vector.mask and vector.multi_reduction"),
    "call-libm": ("passes.libm", "Call libm for the math that upstream approximates badly"),
    "fuse": ("fusion.elementwise", "Fuse elementwise ops into the ops that use them"),
    "reuse-buffers": ("fusion.reuse", "Let elementwise ops reuse the buffers of dead inputs"),
    "transpose-operands": ("cpu.contractions", "Let contractions read past transpositions"),
    "make-kernels": ("cpu.kernels", "Outline, tile, vectorize and parallelize linalg ops"),
    "inline-math": ("cpu.vectors", "Replace exp, log, tanh and erf in kernels with polynomials"),
    "annotate-loops": ("cpu.vectors", "Keep LLVM from unrolling what it should vectorize"),
    "prepare-bufferization": ("passes.bufferization", "Rewrite what would be bufferized wrongly"),
    "promote-buffers": ("passes.buffers", "Put small buffers on the stack, where that is safe"),
    "free-buffers": ("passes.buffers", "Free buffers early, where upstream can work out when"),
    "copy-with-loops": ("passes.buffers", "Turn copies that are no memcpy into linalg.copy"),
    "lower-expansions": ("passes.expansions", "Rewrite the reshapes that upstream aborts on"),
    "expand-float-tests": ("passes.float_tests", "Write isinf and isnormal as comparisons"),
    "outline-loops": ("cpu.outlining", "Split up a function of very many loop nests"),
    "break-casts": ("passes.buffers", "Replace chains of casts between conflicting shapes"),
    "widen-integers": ("passes.narrow_integers", "Store integers of odd widths in whole bytes"),
    "report-failures": ("passes.failures", "Make a failed cf.assert end the call with a status"),
    "link": ("linking", "Bind the LLVM dialect to the run-time support"),
    "refuse-gpu-ops": ("gpu.outlining", "Refuse gpu ops, which the target cpu cannot run"),
    "outline-launches": ("gpu.outlining", "Move the input's own launches into gpu.modules"),
    "lower-gpu-ops": ("gpu.user_ops", "Lower the input's own gpu ops to those of both targets"),
    "tile-products": ("gpu.products", "Launch matrix products in tiles, with totals in registers"),
    "map-reductions": ("gpu.reductions", "Keep totals in registers, and share out long reductions"),
    "legalize-kernels": ("gpu.legalization", "Rewrite allocations, atomics and math for PTX"),
    "copy-on-device": ("gpu.mapping", "Make copies and stack buffers fit for the device"),
    "drop-memory-spaces": ("gpu.memory_spaces", "Put all memrefs in the default memory space"),
    "prepare-libdevice-calls": ("gpu.libdevice", "Rewrite the math that libdevice would get wrong"),
    "merge-kernels": ("gpu.kernels", "Put all kernels in one module, without duplicates"),
    "track-host-accesses": ("gpu.host_accesses", "Tell the runtime where the host uses a buffer"),
    "call-kernels": ("gpu.kernels", "Turn launches into calls of stubs"),
    "emulate-kernels": ("gpu.emulation", "Turn kernels into functions for the CPU"),
    "compile-kernels": ("gpu.ptx", "Link libdevice into the kernels, and make PTX of them"),
    "define-launches": ("gpu.launches", "Give the stubs of the kernels their bodies"),
}


def implementation_of(name: str) -> Callable[..., None]:
    """Imports the function behind the pass `runtime-<name>`."""
    file = _WITH_OPTIONS.get(name) or _WITHOUT_OPTIONS[name][0]
    module = importlib.import_module(f"shapetools.runtime.{file}")
    function: Callable[..., None] = getattr(module, name.replace("-", "_"))
    return function


def _register(name: str, description: str) -> None:
    def run(module: ir.Operation) -> None:
        implementation_of(name)(module)

    register_pass(f"runtime-{name}", run, on="builtin.module", description=description)


for _name, (_, _description) in _WITHOUT_OPTIONS.items():
    _register(_name, _description)


@register_pass("runtime-legalize-stablehlo", on="builtin.module")
def _legalize_stablehlo(module: ir.Operation, *, simplify: bool = True) -> None:
    """Lower StableHLO and CHLO, if there is any, to linalg, tensor and arith, with jaxlib.

    simplify: Run shape-canonicalize, with the loaded patterns, on the StableHLO first
    """
    implementation_of("legalize-stablehlo")(module, simplify)


@register_pass("runtime-check-launches", on="builtin.module")
def _check_launches(module: ir.Operation, *, chip: str = "sm_80") -> None:
    """Assert that the input's own launches are within CUDA's limits.

    chip: The chip, which limits the dynamic shared memory
    """
    implementation_of("check-launches")(module, chip)


@register_pass("runtime-map-to-gpu", on="builtin.module")
def _map_to_gpu(module: ir.Operation, *, threads: int = 256, max_blocks: int = 2**20) -> None:
    """Turn parallel loops over data into launches on a flat grid.

    threads: The threads of a block
    max_blocks: The largest grid; beyond it, each thread takes several iterations
    """
    implementation_of("map-to-gpu")(module, threads, max_blocks)
