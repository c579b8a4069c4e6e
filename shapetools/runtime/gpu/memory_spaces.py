"""Drops the memory spaces of memrefs: the runtime has only host buffers and their device copies."""

from mlir import ir

from shapetools.ir.edits import ops_in, replace, retype


def drop_memory_spaces(module: ir.Operation) -> None:
    retype(module, _in_default_space)
    for op in ops_in(module, {"memref.memory_space_cast"}):
        replace(op, [op.source])


def _in_default_space(type: ir.Type) -> ir.Type | None:
    if isinstance(type, ir.MemRefType):
        return ir.MemRefType.get(type.shape, type.element_type, type.layout)
    if isinstance(type, ir.UnrankedMemRefType):
        return ir.UnrankedMemRefType.get(type.element_type, None)
    return None
