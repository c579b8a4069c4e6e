"""`emit`: compiles ahead of time."""

import os
from typing import Literal, get_args

from shapetools.bridge import native
from shapetools.errors import UsageError, suggestion
from shapetools.rewrite.rules import Patterns
from shapetools.runtime.constants import CONSTANTS, detach_constants
from shapetools.runtime.cpu.targets import cpu_named
from shapetools.runtime.externals import Paths, load_libraries, resolve
from shapetools.runtime.gpu.ptx import ptx_in
from shapetools.runtime.library import Code, write_library
from shapetools.runtime.linking import check_linked
from shapetools.runtime.llvm_ir import llvm_ir_of
from shapetools.runtime.lowering import Source, input_of, lower, rules_of
from shapetools.runtime.pipeline import Pipeline
from shapetools.runtime.signature import find_entry, signature_of
from shapetools.runtime.stages import Target, check_options, default_pipeline
from shapetools.system.output import Output, check_writable, write_file
from shapetools.system.progress import Progress

Format = Literal["mlir", "llvm", "ptx", "library"]

# A program without kernels still gives PTX that ptxas and the driver accept.
_EMPTY_PTX = b"// The program has no kernels.\n.version 7.0\n.target sm_75\n.address_size 64\n"


def emit(
    source: Source,
    format: Format,
    output: str | os.PathLike[str] | None = None,
    *,
    target: Target = "cpu",
    entry: str = "main",
    opt_level: int = 2,
    threads: int | None = None,
    pipeline: Pipeline | None = None,
    patterns: Patterns | None = None,
    shared_libs: Paths = (),
    cpu: str | None = None,
) -> str | None:
    """Returns the IR after the pipeline, LLVM IR or PTX as text, or writes it to `output`.

    A "library" needs an `output`, and gets a C header beside it. Only a library is linked against
    `shared_libs`. `cpu` is LLVM's name of the oldest CPU to run on, such as "x86-64-v3", or
    "native". Without it, the code is portable. The other arguments are as for `compile`.
    """
    check_options(target, opt_level, threads)
    if format not in get_args(Format):
        raise UsageError(f"there is no format {format!r}{suggestion(format, get_args(Format))}")
    if format == "ptx" and target != "gpu":
        raise UsageError(f"PTX needs the target 'gpu', not '{target}'")
    if format == "library":
        _check_library_name(output)
    if output is not None:
        check_writable([Output(os.fspath(output), b"", is_named=True)])
    if pipeline is None:
        pipeline = default_pipeline(target, opt_level=opt_level)
    libraries = load_libraries(shared_libs)
    chosen = None if cpu is None else cpu_named(cpu)
    module = input_of(source).parse()
    signature = signature_of(find_entry(module.operation, entry))

    with Progress() as progress:
        lower(module, entry, pipeline, rules_of(patterns), cpu, progress)
        if format != "mlir":
            check_linked(module.operation, target)
        if format == "library" and output is not None:
            progress.show("machine code")
            constants = detach_constants(module.operation)
            code = Code(llvm_ir_of(module), constants, signature, target, chosen)
            # This reports an undefined symbol at its declaration, which the linker would not.
            resolve(module.operation, libraries, {*native.support_symbols(), CONSTANTS})
            write_library(code, opt_level, threads or 0, os.fspath(output), libraries)
            return None
        if format == "ptx":
            text = (ptx_in(module.operation) or _EMPTY_PTX).decode()
        else:
            text = str(module) if format == "mlir" else llvm_ir_of(module)
    if output is None:
        return text
    write_file(os.fspath(output), text.encode())
    return None


def _check_library_name(output: str | os.PathLike[str] | None) -> None:
    if output is None:
        raise UsageError("a library needs an output file, such as libmodel.so")
    if os.fspath(output).endswith(".h"):
        raise UsageError(
            f"a library cannot be named '{os.fspath(output)}', since its header gets that name;"
            " use a name such as libmodel.so"
        )
