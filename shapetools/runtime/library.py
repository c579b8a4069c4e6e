"""A shared library and its C header, which need neither Python nor MLIR."""

import functools
import os
import re
import shlex
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from shapetools.errors import ShapetoolsError, UsageError
from shapetools.runtime.header import header_of, prototype
from shapetools.runtime.linking import PACKED_ENTRY
from shapetools.runtime.signature import Signature, Slot
from shapetools.system.output import Output, check_writable, is_stream, write_files
from shapetools.system.processes import scratch_folder
from shapetools.system.tools import output_of, tool

_SUPPORT = Path(__file__).with_name("support")
_DEVICES = {"cpu": "0", "gpu": "&shapetools_cuda", "gpu-emulated": "&shapetools_emulator"}


def write_library(
    llvm_ir: str,
    signature: Signature,
    target: str,
    opt_level: int,
    threads: int,
    output: str,
    shared_libs: Collection[str] = (),
) -> None:
    path = Path(output)
    name = _identifier(f"{path.name.partition('.')[0].removeprefix('lib')}_{signature.entry}")
    if any(os.path.realpath(one) == os.path.realpath(output) for one in shared_libs):
        raise UsageError(f"'{output}' cannot be replaced by a library that is linked against it")
    headers = [] if is_stream(output) else [header_of(path, name, signature)]
    if any(os.path.realpath(one.path) == os.path.realpath(output) for one in headers):
        raise UsageError(f"'{output}' and its header are links to one file")
    check_writable(headers)
    compiler = shlex.split(os.environ.get("CC") or "cc")
    if not shutil.which(compiler[0]):
        raise ShapetoolsError(f"a library needs a C compiler, and '{compiler[0]}' was not found")
    with scratch_folder() as folder:
        run = functools.partial(output_of, folder=str(folder))
        (folder / "code.ll").write_text(llvm_ir)
        (folder / "entry.c").write_text(_definition(name, signature, target, threads))
        (folder / "exports").write_text(f"{{ global: {name}; local: *; }};")
        level, triple = f"-O{opt_level}", run(tool("llvm-config"), "--host-target").strip()
        run(tool("opt"), level, f"-mtriple={triple}", "code.ll", "-o", "code.bc")
        run(tool("llc"), level, "-filetype=obj", "-relocation-model=pic", "code.bc")
        sources = ["entry.c", "code.o", *sorted(map(str, _SUPPORT.glob("*.c")))]
        linking = "-Wl,--version-script=exports,--no-undefined,--gc-sections"
        flags = ["-O2", "-shared", "-fPIC", "-ffunction-sections", "-fdata-sections", linking]
        flags += ["-Xlinker", f"-soname={path.name}"]  # -Wl would split the name at a comma.
        libraries = [*_linked_against(shared_libs), "-lm", "-ldl", "-pthread"]
        run(
            *compiler,
            *flags,
            "-D_GNU_SOURCE",
            f"-I{_SUPPORT}",
            *sources,
            *libraries,
            "-o",
            "library",
        )
        library = Output(output, (folder / "library").read_bytes(), is_named=True)
    write_files([library, *headers])


def _linked_against(paths: Iterable[str]) -> list[str]:
    """Linker flags that keep each library, even an unused one, and add its folder to the rpath."""
    flags = []
    for path in paths:
        flags += ["-Wl,--push-state,--no-as-needed", path, "-Wl,--pop-state"]
        flags += ["-Xlinker", f"-rpath={os.path.dirname(path)}"]
    return flags


def _identifier(text: str) -> str:
    name = re.sub(r"\W", "_", text, flags=re.ASCII)
    return name if name[0].isalpha() and not name.startswith("shapetools_") else f"model_{name}"


def _slot(name: str, slot: Slot) -> str:
    extents = ", ".join("-1" if size is None else str(size) for size in slot.shape or ())
    shape = f"(const int64_t[]){{{extents}}}" if extents else "0"
    return f'{{"{name}", {slot.rank}, {shape}, {slot.item_size}, {int(slot.kind == "memref")}}},'


def _definition(name: str, signature: Signature, target: str, threads: int) -> str:
    inputs = [f"in{at}" for at in range(len(signature.arguments))]
    outputs = [f"out{at}" for at in range(len(signature.results))]
    slots = map(_slot, inputs + outputs, signature.arguments + signature.results)
    return f"""#include "program.h"
void {PACKED_ENTRY}(void **);
static const Slot slots[] = {{{"".join(slots)} {{0}}}};
static Program program = {{{PACKED_ENTRY}, {len(inputs)}, {len(outputs)}, slots,
                          {_DEVICES[target]}, {threads}, PTHREAD_MUTEX_INITIALIZER}};
__attribute__((destructor)) static void unload(void) {{ shapetools_close(&program); }}
{prototype(name, len(inputs), len(outputs))} {{
  shapetools_array arguments[] = {{{"".join(f"*{one}, " for one in inputs)}{{0}}}};
  shapetools_array results[{len(outputs) + 1}];
  shapetools_status status = shapetools_call(&program, arguments, results, error);
  {"".join(f"*{one} = results[{at}];" for at, one in enumerate(outputs))}
  return status;
}}
"""
