"""Tells the runtime before the host reads or writes a buffer, which may be on the device."""

import math

from mlir import ir
from mlir.dialects import arith, llvm, memref

from shapetools.ir.edits import before, is_inside, ops_in, top_level
from shapetools.rewrite.queries import is_pure
from shapetools.runtime.builders import support_function
from shapetools.runtime.extents import is_memref, value_of

_LOOPS = ("scf.for", "scf.parallel", "scf.while")
_MAY_LAUNCH = {"gpu.launch_func", "func.call", "func.call_indirect"}
_NO_ACCESS = {"memref.dealloc", "memref.dim", "memref.rank", "func.return"}


def track_host_accesses(module: ir.Operation) -> None:
    announce = {
        False: support_function(module, "shapetools_host_read", "(index)"),
        True: support_function(module, "shapetools_host_write", "(index)"),
    }
    use_global = support_function(module, "shapetools_use_global", "(index, index, index)")
    symbols = ir.SymbolTable(module)
    stays_on_host: dict[ir.Operation, bool] = {}
    # The accesses that were announced since a kernel could last have run, each with its block.
    announced: set[tuple[ir.Block, ir.Value, bool]] = set()

    def earliest_place(op: ir.Operation, buffer: ir.Value) -> ir.Operation:
        """The outermost loop around `op` in which no kernel can run, or else `op` itself."""
        place = around = op
        while (around := around.parent).name.startswith("scf.") and not is_inside(buffer, around):
            if around not in stays_on_host:
                stays_on_host[around] = not ops_in(around, _MAY_LAUNCH)
            if not stays_on_host[around]:
                break
            place = around if around.name in _LOOPS else place
        return place

    for op in (op for function in top_level(module, "func.func") for op in ops_in(function)):
        if isinstance(op, memref.GetGlobalOp):
            with ir.InsertionPoint.after(op), op.location:
                is_constant = "constant" in symbols[op.name.value].attributes
                address = memref.extract_aligned_pointer_as_index(op.result)
                use_global(address, _size_in_bytes(op.result.type), value_of(int(is_constant)))
        for buffer, writes in _accesses_of(op, symbols):
            place = earliest_place(op.operation, buffer)
            if (place.block, buffer, writes) not in announced:
                announced.add((place.block, buffer, writes))
                with before(place):
                    announce[writes](memref.extract_aligned_pointer_as_index(buffer))
        if op.operation.name in _MAY_LAUNCH:
            announced.clear()


def _accesses_of(op: ir.OpView, symbols: ir.SymbolTable) -> list[tuple[ir.Value, bool]]:
    """Each buffer whose elements `op` itself uses, and whether it may write them."""
    name = op.operation.name
    if name.startswith(("scf.", "cf.", "gpu.")) or name in _NO_ACCESS:
        return []
    buffers = [value for value in op.operands if is_memref(value)]
    if name == "memref.reshape":
        return [(op.shape, False)]
    if not buffers or is_pure(op):
        return []
    if name == "func.call" and symbols[op.callee.value].regions[0].blocks:
        return []
    if name == "memref.copy":
        return [(op.source, False), (op.target, True)]
    return [(buffer, not name.endswith(("load", "read"))) for buffer in buffers]


def _size_in_bytes(type: ir.MemRefType) -> ir.Value:
    """Lets LLVM compute the size, as the end of such an array at address zero."""
    pointer, i64 = llvm.PointerType.get(), ir.IntegerType.get_signless(64)
    element, count = type.element_type, math.prod(type.shape)
    if isinstance(element, ir.ComplexType):
        element, count = element.element_type, 2 * count
    if isinstance(element, ir.IndexType | ir.IntegerType):
        element = ir.IntegerType.get_signless(getattr(element, "width", 64))
    dynamic = ir.DenseI32ArrayAttr.get([-(2**31)])
    offset = [arith.constant(i64, count)]
    end = llvm.GEPOp(pointer, llvm.ZeroOp(pointer), offset, dynamic, element, None)
    return arith.index_cast(ir.IndexType.get(), llvm.PtrToIntOp(i64, end))
