"""A shared library and its C header, which need neither Python nor MLIR."""

import functools
import mmap
import os
import re
import shlex
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from shapetools.errors import ShapetoolsError, UsageError
from shapetools.runtime.constants import ALIGNMENT, CONSTANTS
from shapetools.runtime.cpu.targets import Cpu
from shapetools.runtime.header import header_of, prototype
from shapetools.runtime.linking import PACKED_ENTRY
from shapetools.runtime.signature import Signature, Slot
from shapetools.system.output import Output, check_writable, is_stream, write_files
from shapetools.system.processes import scratch_folder
from shapetools.system.tools import output_of, tool

_SUPPORT = Path(__file__).with_name("support")
_DEVICES = {"cpu": "0", "gpu": "&shapetools_cuda", "gpu-emulated": "&shapetools_emulator"}
_TESTABLE_FEATURES = (
    *("sse3", "ssse3", "sse4.1", "sse4.2", "sse4a", "popcnt", "bmi", "bmi2", "avx", "avx2", "fma"),
    *("fma4", "xop", "avx512f", "avx512vl", "avx512bw", "avx512dq", "avx512vbmi", "avx512vnni"),
)
"""Those of x86 that GCC and Clang can ask the CPU for, under LLVM's names."""
_INCLUDED_CONSTANTS = rf"""
__asm__(".pushsection .rodata\n.balign {ALIGNMENT}\n.globl {CONSTANTS}\n.hidden {CONSTANTS}\n"
        "{CONSTANTS}:\n.incbin \"constants\"\n.popsection");
"""


class Code(NamedTuple):
    llvm_ir: str
    constants: mmap.mmap
    signature: Signature
    target: str
    cpu: Cpu | None


def write_library(
    code: Code, opt_level: int, threads: int, output: str, shared_libs: Collection[str] = ()
) -> None:
    path, signature = Path(output), code.signature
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
        (folder / "code.ll").write_text(code.llvm_ir)
        (folder / "constants").write_bytes(code.constants)
        (folder / "entry.c").write_text(_definition(name, code, threads) + _INCLUDED_CONSTANTS)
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


def _check_of(cpu: Cpu | None, outputs: list[str]) -> str:
    """Statements that fail the call on an older CPU, where the code would end the process."""
    needed = [one for one in _TESTABLE_FEATURES if cpu and f"+{one}" in cpu.features]
    if not cpu or not needed:
        return ""
    lacks = "".join(f'!__builtin_cpu_supports("{one}") ? "{one}" : ' for one in needed)
    return f"""const char *lacking = (__builtin_cpu_init(), {lacks}0);
  if (lacking) {{
    {"".join(f"*{one} = (shapetools_array){{0}};" for one in outputs)}
    if (error)
      *error = (shapetools_error){{"this CPU lacks a feature of {cpu.name}", lacking}};
    return SHAPETOOLS_DEVICE_FAILED;
  }}"""


def _definition(name: str, code: Code, threads: int) -> str:
    signature = code.signature
    inputs = [f"in{at}" for at in range(len(signature.arguments))]
    outputs = [f"out{at}" for at in range(len(signature.results))]
    slots = map(_slot, inputs + outputs, signature.arguments + signature.results)
    return f"""#include "program.h"
void {PACKED_ENTRY}(void **);
static const Slot slots[] = {{{"".join(slots)} {{0}}}};
static Program program = {{{PACKED_ENTRY}, {len(inputs)}, {len(outputs)}, slots,
                          {_DEVICES[code.target]}, {threads}, PTHREAD_MUTEX_INITIALIZER}};
__attribute__((destructor)) static void unload(void) {{ shapetools_close(&program); }}
{prototype(name, len(inputs), len(outputs))} {{
  {_check_of(code.cpu, outputs)}
  shapetools_array arguments[] = {{{"".join(f"*{one}, " for one in inputs)}{{0}}}};
  shapetools_array results[{len(outputs) + 1}];
  shapetools_status status = shapetools_call(&program, arguments, results, error);
  {"".join(f"*{one} = results[{at}];" for at, one in enumerate(outputs))}
  return status;
}}
"""
