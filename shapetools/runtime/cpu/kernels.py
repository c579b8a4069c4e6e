"""Outlines each linalg op into a function, called a kernel. Equal ops share one kernel.

In a kernel the buffers can be marked `noalias`, the op can be tuned alone, and threads can call it.
"""

from typing import Any

from mlir import ir
from mlir.dialects import func

from shapetools.ir.edits import before, body_of, ops_in, replace
from shapetools.rewrite.queries import is_pure
from shapetools.runtime.cpu.aliases import distinct_among
from shapetools.runtime.cpu.outlining import KERNEL, copy_as_function
from shapetools.runtime.cpu.products import call_products
from shapetools.runtime.cpu.schedules import schedule
from shapetools.runtime.cpu.threads import add_bounds, call_with_threads, shared_loops
from shapetools.runtime.generics import loop_sources, maps_of, static_lengths

_READS = ("memref.load", "memref.dim")


def make_kernels(module: ir.Operation) -> None:
    call_products(module)
    by_text: dict[str, tuple[func.FuncOp, list[int]]] = {}
    for op in [op for op in ops_in(module, {"linalg.generic"}) if _suits_a_kernel(op)]:
        kernel, arguments = copy_as_function(op)
        distinct = distinct_among(arguments)
        may_reorder = _may_be_reordered(op, distinct)
        noalias = {"llvm.noalias": ir.UnitAttr.get()}
        kernel.arg_attrs = [
            ir.DictAttr.get(noalias if one in distinct else {}) for one in arguments
        ]
        text = kernel.operation.get_asm(use_local_scope=True, assume_verified=True)
        if text not in by_text:
            ir.SymbolTable.set_symbol_name(kernel, f"{KERNEL}{len(by_text)}")
            body_of(module).append(kernel)
            loops = shared_loops(op) if may_reorder else []
            by_text[text] = kernel, loops
            add_bounds(kernel, loops)
            schedule(kernel, may_reorder=may_reorder)
        with before(op):
            call_with_threads(module, *by_text[text], op, arguments)
        replace(op)


def _suits_a_kernel(op: Any) -> bool:
    """Whether the body of `op` neither fails nor allocates, and some loop is longer than 1."""
    if len(op.results) or len(loop_sources(op)) != len(op.iterator_types):
        return False
    inner = (one for one in ops_in(op)[1:] if not one.regions)
    return any(length != 1 for length in static_lengths(op)) and all(
        is_pure(one) or one.operation.name in _READS or one.operation.name.startswith("arith.")
        for one in inner
    )


def _may_be_reordered(op: Any, distinct: set[ir.Value]) -> bool:
    """Whether no iteration can read an element that is written for another result position."""
    pairs = list(zip(op.operands, maps_of(op), strict=True))
    return all(
        written in distinct
        and all(indexing == writing for operand, indexing in pairs if operand == written)
        and all(load.memref != written for load in ops_in(op, {"memref.load"}))
        for written, writing in pairs[len(op.inputs) :]
    )
