"""Replaces each contraction with a call of a kernel that `tiles.py` builds."""

from typing import Any

from mlir import ir
from mlir.dialects import func, linalg, memref, scf

from shapetools.ir.edits import before, body_of, ops_in, replace
from shapetools.runtime.cpu.aliases import distinct_among, is_free_of_overlap
from shapetools.runtime.cpu.contractions import Contraction, contraction_of, static_count
from shapetools.runtime.cpu.outlining import PRODUCT
from shapetools.runtime.cpu.strides import are_apart, has_strides, strided
from shapetools.runtime.cpu.targets import vector_unit_of
from shapetools.runtime.cpu.threads import bounds_for, spread, work_of
from shapetools.runtime.cpu.tiles import Product, Tile, operand_of, tile_for
from shapetools.runtime.cpu.weights import Weights
from shapetools.runtime.extents import (
    Condition,
    Index,
    all_of,
    at_least,
    divide_up,
    extent,
    product,
    value_of,
)
from shapetools.runtime.generics import (
    lengths_of,
    maps_of,
    plain_loops,
    set_maps,
    static_lengths,
)

_MANY_COLUMNS = 128


def call_products(module: ir.Operation) -> None:
    kernels: dict[tuple[Any, ...], func.FuncOp] = {}
    weights, unit = Weights(module), vector_unit_of(module)
    op: Any
    for op in ops_in(module, {"linalg.generic"}):
        found = None if len(op.results) else contraction_of(op)
        if found is None or not all(map(has_strides, op.operands)):
            continue
        result, lengths = op.operands[2], static_lengths(op)
        is_distinct = result in distinct_among(list(op.operands))
        if not is_distinct and not is_free_of_overlap(result):
            continue
        element = result.type.element_type
        tile = tile_for(found, lengths, element, unit)
        with before(op):
            packed = weights.packed(op, found, tile.columns)
            is_safe = is_distinct or _is_apart(op)
            op = _where(all_of([is_safe, packed is not None or _repays_packing(op, found)]), op)
        with before(op):
            copy = _transposed_left(op, found)
            sizes = lengths_of(op)
            buffers = [op.operands[found.left], packed or op.operands[found.right], result]
            arguments = [*buffers, *(one for one in sizes if not isinstance(one, int))]
            key = *(one.type for one in buffers), *maps_of(op), *lengths, packed is None
            if key not in kernels:
                name = f"{PRODUCT}{len(kernels)}"
                kernels[key] = _kernel(name, op, found, tile, arguments, packed is not None)
                body_of(module).append(kernels[key])
            # Two vectors of multiplications take a cycle.
            work = work_of(sizes, element.width / unit.bits / 2)
            spread(module, kernels[key], arguments, _parts_of(found, tile, sizes), work)
            if copy is not None:
                memref.dealloc(copy)
        replace(op)
    weights.drop_unpacked()


def _parts_of(found: Contraction, tile: Tile, lengths: list[Index]) -> list[Index]:
    """The numbers of matrices, of panels and of tiles in a panel, which threads can share."""
    groups = found.batch, found.columns, found.rows
    batches, columns, rows = (product(lengths[loop] for loop in loops) for loops in groups)
    return [batches, divide_up(columns, tile.columns), divide_up(rows, tile.rows)]


def _is_apart(op: Any) -> Condition:
    lengths, pairs = lengths_of(op), zip(op.operands, maps_of(op), strict=True)
    *inputs, result = ((one, strided(one, indexing, lengths)) for one, indexing in pairs)
    return all_of(are_apart(one, result) for one in inputs)


def _repays_packing(op: Any, found: Contraction) -> Condition:
    """A single row is a product with a vector. A convolution is not worth a second kernel."""
    if None in plain_loops(maps_of(op)[found.left]):
        return True
    lengths = lengths_of(op)
    rows = [lengths[loop] for loop in found.rows]
    return any(isinstance(one, int) for one in rows) or at_least(product(rows), 2)


def _where(condition: Condition, op: Any) -> Any:
    """A copy of `op` that runs if `condition` holds. Otherwise `op` runs as ordinary loops."""
    if condition is True:
        return op
    branch = scf.IfOp(value_of(condition), has_else=True)
    with ir.InsertionPoint(branch.then_block), op.location:
        copy = op.clone()
        scf.YieldOp([])
    with ir.InsertionPoint(branch.else_block), op.location:
        op.move_before(scf.YieldOp([]))
    return copy


def _transposed_left(op: Any, found: Contraction) -> ir.Value | None:
    """Copies a left operand in which each step would miss the cache, if it is read many times."""
    source, maps = op.operands[found.left], maps_of(op)
    loops = plain_loops(maps[found.left])
    is_narrow = 0 <= static_count(static_lengths(op), found.columns) < _MANY_COLUMNS
    if is_narrow or None in loops or loops[-1] not in found.rows:
        return None
    order = sorted(range(len(loops)), key=lambda axis: loops[axis] in found.steps)
    if order == sorted(order):
        return None
    type = ir.MemRefType.get([source.type.shape[axis] for axis in order], source.type.element_type)
    sizes = [extent(source, axis) for axis in order]
    copy = memref.alloc(type, [one for one in sizes if not isinstance(one, int)], [], alignment=64)
    reading = ir.AffineMap.get_permutation([order.index(axis) for axis in range(len(order))])
    indexing = [reading, ir.AffineMap.get_identity(len(order))]
    kinds = [linalg.IteratorType.parallel] * len(order)
    linalg.generic([source], [copy], indexing, kinds)(lambda item, _: item)

    op.operands[found.left] = copy
    results = [maps[found.left].results[axis] for axis in order]
    maps[found.left] = ir.AffineMap.get(maps[0].n_dims, 0, results)
    set_maps(op, maps)
    return copy


def _kernel(
    name: str, op: Any, found: Contraction, tile: Tile, arguments: list[ir.Value], is_packed: bool
) -> func.FuncOp:
    """It takes the left and right operand, the result, the dynamic lengths, and then bounds."""
    kernel = func.FuncOp(
        name, ([one.type for one in arguments], []), visibility="private", ip=False
    )
    with ir.InsertionPoint(kernel.add_entry_block()):
        left, right, result, *dynamic = kernel.arguments
        kernel.arg_attrs = [ir.DictAttr.get({})] * len(arguments)
        lengths = [one if one >= 0 else dynamic.pop(0) for one in static_lengths(op)]

        def operand(buffer: ir.Value, position: int) -> Any:
            return operand_of(buffer, strided(buffer, maps_of(op)[position], lengths))

        right = right if is_packed else operand(right, found.right)
        Product(found, tile, operand(left, found.left), right, operand(result, 2)).build(
            *bounds_for(kernel, 3)
        )
        func.ReturnOp([])
    return kernel
