"""Takes large constants out of a module in the LLVM dialect, and into one block of memory.

LLVM would make a value of each row, and emit the elements one by one.
"""

import contextlib
import mmap
import re
from typing import Any

from mlir import ir
from mlir.dialects import llvm

from shapetools.bridge import native
from shapetools.ir.edits import add_symbols, before, ops_in, replace, symbol_of, top_level

CONSTANTS = "shapetools_constants"
ALIGNMENT = 64
_MIN_BYTES = 1024
"""A smaller constant stays where LLVM can fold the loads from it."""
_NUMBERS = re.compile(r"^!llvm\.(array<\d+ x )+b?[fi]\d+>+$")
"""Nested arrays of them, which have no padding."""


def detach_constants(module: ir.Operation) -> mmap.mmap:
    """Returns the memory that the module then refers to as `CONSTANTS`."""
    found = {op: raw for op in top_level(module, "llvm.mlir.global") if (raw := _elements_of(op))}
    offsets, size = {}, 0
    for op, raw in found.items():
        offsets[symbol_of(op)] = size
        size += len(raw) + -len(raw) % ALIGNMENT
    memory = new_memory(size)
    if not found:
        return memory
    with module.context, module.location:
        add_symbols(module, f"llvm.mlir.global constant @{CONSTANTS}() : !llvm.array<{size} x i8>")
        for use in ops_in(module, {"llvm.mlir.addressof"}):
            if use.global_name.value in offsets:
                with before(use):
                    replace(use, [_address_at(offsets[use.global_name.value])])
    for op, raw in found.items():
        memory.seek(offsets[symbol_of(op)])
        memory.write(raw)
        op.erase()
    return memory


def new_memory(size: int) -> mmap.mmap:
    """Whole pages, and huge ones if the system has them: a model reads its weights in each call."""
    memory = mmap.mmap(-1, max(size, 1), mmap.MAP_PRIVATE)
    with contextlib.suppress(OSError):
        memory.madvise(mmap.MADV_HUGEPAGE)
    return memory


def _elements_of(op: Any) -> memoryview | None:
    if not op.constant or op.addr_space.value or not _NUMBERS.search(str(op.global_type)):
        return None
    if op.alignment is not None and op.alignment.value > ALIGNMENT:
        return None
    raw = None if op.value is None else native.raw_elements(op.value)
    return raw if raw and len(raw) >= _MIN_BYTES else None


def _address_at(offset: int) -> ir.Value:
    pointer, i64 = llvm.PointerType.get(), ir.IntegerType.get_signless(64)
    start = llvm.AddressOfOp(pointer, CONSTANTS)
    moved = llvm.ConstantOp(i64, ir.IntegerAttr.get(i64, offset))
    dynamic = ir.DenseI32ArrayAttr.get([-(2**31)])
    return llvm.GEPOp(pointer, start, [moved], dynamic, ir.IntegerType.get_signless(8), None).result
