"""Lets runtime/support share the iterations of a kernel among threads."""

import math
from collections.abc import Iterable
from typing import Any

from mlir import ir
from mlir.dialects import arith, func, memref

from shapetools.ir.edits import add_symbols, before, body_of, ops_in, symbol_of, top_level
from shapetools.runtime.extents import Index, extent, value_of
from shapetools.runtime.generics import (
    cost_of,
    lengths_of,
    loops_in,
    maps_of,
    plain_loops,
    reductions_of,
    static_lengths,
)

_LOOPS = "shapetools.loops"
"""An attribute of a stub: how many of its kernel's loops can be split among threads."""
_SUFFIX = "_spread"
_AS_WRITTEN = "attributes {no_inline, optimize_none}"
"""A stub only moves its arguments, and optimizing it would just take time."""
_MIN_CYCLES = 1e5
_LONG = 64


def shared_loops(op: Any) -> list[int]:
    """The loops that can be split among threads. Short static loops are kept whole for LLVM."""
    lengths, maps = static_lengths(op), maps_of(op)
    if min(lengths) >= 0 and math.prod(lengths) * _cycles_of(op) < _MIN_CYCLES:
        return []
    written = [plain_loops(indexing) for indexing in maps[len(op.inputs) :]]
    results = (one for indexing in maps for one in indexing.results)
    in_expressions = {
        loop for one in results if not isinstance(one, ir.AffineDimExpr) for loop in loops_in(one)
    }
    free = [
        loop
        for loop in written[0]
        if loop is not None
        and loop not in in_expressions | reductions_of(op)
        and all(loop in loops for loops in written)
        and not 0 <= lengths[loop] < _LONG
    ]
    last = written[0][-1] if written[0] else None
    if last is not None and last in free and lengths[last] >= 0 and len(free) > 1:
        # The innermost loop is vectorized best if it keeps its static length.
        free = [loop for loop in free if loop != last]
    return list(dict.fromkeys(free))


def _cycles_of(op: Any) -> float:
    """The estimated cycles of one iteration, after vectorization."""
    return (cost_of(op) + 2 * len(op.operands)) / 8


def bounds_for(kernel: func.FuncOp, count: int) -> list[tuple[ir.Value, ir.Value]]:
    """Appends a start and an end for each of so many loops to the kernel's arguments."""
    block, index = kernel.entry_block, ir.IndexType.get()
    attributes = [*kernel.arg_attrs, *[ir.DictAttr.get({})] * (2 * count)]
    added = [block.add_argument(index, kernel.location) for _ in range(2 * count)]
    type = ir.FunctionType.get(list(block.arguments.types), [])
    kernel.attributes["function_type"] = ir.TypeAttr.get(type)
    kernel.arg_attrs = attributes
    return list(zip(added[::2], added[1::2], strict=True))


def add_bounds(kernel: func.FuncOp, loops: list[int]) -> None:
    """Makes the kernel's op run only between the bounds that it is given for `loops`."""
    if not loops:
        return
    op: Any = ops_in(kernel, {"linalg.generic"})[0]
    bounds = dict(zip(loops, bounds_for(kernel, len(loops)), strict=True))
    with before(op):
        counts = {loop: arith.subi(end, start) for loop, (start, end) in bounds.items()}
        views: dict[tuple[ir.Value, ir.AffineMap], ir.Value] = {}
        for position, key in enumerate(zip(op.operands, maps_of(op), strict=True)):
            operand, axes = key[0], plain_loops(key[1])
            if key not in views and not set(axes).isdisjoint(loops):
                offsets = [bounds[loop][0] if loop in bounds else 0 for loop in axes]
                sizes = [
                    counts[loop] if loop in counts else extent(operand, axis)
                    for axis, loop in enumerate(axes)
                ]
                views[key] = view_of(operand, offsets, sizes)
            op.operands[position] = views.get(key, operand)
    for counter in ops_in(op, {"linalg.index"}):
        if counter.dim.value in bounds:
            with ir.InsertionPoint.after(counter), counter.location:
                shifted = arith.AddIOp(counter.result, bounds[counter.dim.value][0])
            counter.result.replace_all_uses_except(shifted.result, shifted.operation)


def view_of(buffer: ir.Value, offsets: list[Any], sizes: list[Any]) -> ir.Value:
    """A subview with unit strides. Each offset is 0 or a value."""
    type, unknown = buffer.type, ir.ShapedType.get_dynamic_size()
    strides, start = type.get_strides_and_offset()
    is_moved = any(isinstance(offset, ir.Value) for offset in offsets)
    layout = ir.StridedLayoutAttr.get(unknown if is_moved else start, strides)
    shape = [size if isinstance(size, int) else unknown for size in sizes]
    result = ir.MemRefType.get(shape, type.element_type, layout, type.memory_space)
    return memref.subview(buffer, offsets, sizes, [1] * len(sizes), result_type=result)


def call_with_threads(
    module: ir.Operation, kernel: func.FuncOp, loops: list[int], op: Any, arguments: list[ir.Value]
) -> None:
    """Builds the call that replaces `op`, of whose loops these can be split."""
    if not loops:
        func.CallOp(kernel, arguments)
        return
    lengths = lengths_of(op)
    shared = [lengths[loop] for loop in loops]
    spread(module, kernel, arguments, shared, work_of(lengths, _cycles_of(op)))


def work_of(lengths: Iterable[Index], cycles: float) -> ir.Value:
    """The cycles of a nest of loops, as a float, which cannot overflow."""
    f64, i64 = ir.F64Type.get(), ir.IntegerType.get_signless(64)
    work = arith.constant(f64, cycles)
    for length in lengths:
        work = arith.mulf(work, arith.sitofp(f64, arith.index_cast(i64, value_of(length))))
    return work


def spread(
    module: ir.Operation,
    kernel: func.FuncOp,
    arguments: list[ir.Value],
    lengths: list[Index],
    work: ir.Value,
) -> None:
    """Calls a stub, which calls `kernel` with bounds for each of the loops of these `lengths`."""
    operands = [*arguments, *map(value_of, lengths), work]
    name = symbol_of(kernel) + _SUFFIX
    if name not in ir.SymbolTable(module):
        type = ir.FunctionType.get([value.type for value in operands], [])
        stub = func.FuncOp(name, type, visibility="private", ip=ir.InsertionPoint(body_of(module)))
        stub.attributes[_LOOPS] = ir.IntegerAttr.get(ir.IntegerType.get_signless(64), len(lengths))
    func.CallOp([], name, operands)


def define_stubs(module: ir.Operation) -> None:
    """Gives the stubs their bodies. It runs after memrefs have been lowered to scalars."""
    table, texts = ir.SymbolTable(module), []
    for stub in top_level(module, "llvm.func"):
        if _LOOPS in stub.attributes:
            name, loops = symbol_of(stub).removesuffix(_SUFFIX), stub.attributes[_LOOPS].value
            types = [str(one.type) for one in body_of(table[name]).arguments]
            texts.append(_stub(name, types[: len(types) - 2 * loops], loops))
            stub.erase()
    if texts:
        spread = "llvm.func @shapetools_spread(!llvm.ptr, i64, !llvm.ptr, f64, !llvm.ptr)"
        add_symbols(module, "\n".join([spread, *texts]))


def _stub(name: str, types: list[str], loops: int) -> str:
    """The text of a stub that packs its arguments, and of the function that each thread runs."""
    packed = f"!llvm.struct<({', '.join(types)})>"
    all_types = ", ".join(types + ["i64"] * 2 * loops)
    fields = [
        (f"%field{at} = llvm.getelementptr %values[0, {at}] : (!llvm.ptr) -> !llvm.ptr, {packed}")
        for at in range(len(types))
    ]
    slots = [
        f"%slot{at} = llvm.getelementptr %numbers[{at}] : (!llvm.ptr) -> !llvm.ptr, i64"
        for at in range(2 * loops)
    ]
    values = {f"%value{at}": (f"%field{at}", type) for at, type in enumerate(types)}
    numbers = {f"%number{at}": (f"%slot{at}", "i64") for at in range(2 * loops)}
    given = values | dict(list(numbers.items())[:loops])
    loads = (
        f"{one} = llvm.load {at} : !llvm.ptr -> {type}"
        for one, (at, type) in (values | numbers).items()
    )
    stores = (f"llvm.store {one}, {at} : {type}, !llvm.ptr" for one, (at, type) in given.items())
    parameters = "".join(f"{one}: {type}, " for one, (_, type) in given.items())
    return f"""
        llvm.func @{name}({all_types})
        llvm.func @{name}_piece(%numbers: !llvm.ptr, %values: !llvm.ptr) {_AS_WRITTEN} {{
          {" ".join([*fields, *slots, *loads])}
          llvm.call @{name}({", ".join(values | numbers)}) : ({all_types}) -> ()
          llvm.return
        }}
        llvm.func @{name}{_SUFFIX}({parameters}%work: f64) {_AS_WRITTEN} {{
          %one = llvm.mlir.constant(1 : i64) : i64
          %loops = llvm.mlir.constant({loops} : i64) : i64
          %values = llvm.alloca %one x {packed} : (i64) -> !llvm.ptr
          %numbers = llvm.alloca %loops x i64 : (i64) -> !llvm.ptr
          {" ".join([*fields, *slots[:loops], *stores])}
          %piece = llvm.mlir.addressof @{name}_piece : !llvm.ptr
          llvm.call @shapetools_spread(%piece, %loops, %numbers, %work, %values)
            : (!llvm.ptr, i64, !llvm.ptr, f64, !llvm.ptr) -> ()
          llvm.return
        }}"""
