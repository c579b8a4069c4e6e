"""Builds launches, and the control flow and the index arithmetic of kernels."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from mlir import ir
from mlir.dialects import arith, gpu, memref, scf

from shapetools.ir.edits import body_of, ops_in
from shapetools.runtime.extents import Condition, Index, add, multiply, value_of
from shapetools.runtime.gpu.device_code import bytes_of, in_workgroup

Values: TypeAlias = list[ir.Value]
BLOCK_SIZE = 256


class Thread(NamedTuple):
    block_x: ir.Value
    block_y: ir.Value
    id: ir.Value
    workgroup: Values


@contextmanager
def launching(grid: tuple[Index, Index], workgroup: Sequence[ir.MemRefType]) -> Iterator[Thread]:
    """Builds the body of a launch of blocks of `BLOCK_SIZE`. The runtime skips an empty grid."""
    sizes = [value_of(size) for size in (*grid, 1, BLOCK_SIZE, 1, 1)]
    launch = gpu.LaunchOp(sizes[:3], sizes[3:])
    body, i64 = body_of(launch), ir.IntegerType.get_signless(64)
    buffers = [body.add_argument(in_workgroup(type), launch.location) for type in workgroup]
    launch.attributes["workgroup_attributions"] = ir.IntegerAttr.get(i64, len(buffers))
    with ir.InsertionPoint(body):
        yield Thread(body.arguments[0], body.arguments[1], body.arguments[3], buffers)
        gpu.TerminatorOp()


def loop(
    start: Index,
    end: Index,
    step: Index,
    carried: Values,
    body: Callable[[ir.Value, Values], Values],
) -> Values:
    op = scf.ForOp(value_of(start), value_of(end), value_of(step), carried)
    with ir.InsertionPoint(op.body):
        scf.YieldOp(body(op.induction_variable, list(op.inner_iter_args)))
    return list(op.results)


@contextmanager
def when(condition: Condition) -> Iterator[None]:
    with ir.InsertionPoint(scf.IfOp(value_of(condition)).then_block):
        yield
        scf.YieldOp([])


def clone_with(op: ir.OpView, values: dict[ir.Value, ir.Value]) -> ir.OpView:
    copy = op.operation.clone()
    for inner in ops_in(copy) if op.regions else [copy]:
        for position, value in enumerate(inner.operands):
            if value in values:
                inner.operands[position] = values[value]
    return copy


def delinearize(flat: ir.Value, lengths: Sequence[Index]) -> Values:
    """The last index changes fastest. The first length is not used."""
    indices: Values = []
    for length in map(value_of, reversed(lengths[1:])):
        indices.append(arith.remui(flat, length))
        flat = arith.divui(flat, length)
    return [flat, *reversed(indices)] if lengths else []


def linearize(slow: Index, length: Index, fast: Index) -> ir.Value:
    return value_of(add(multiply(slow, length), fast))


def address_of(buffer: ir.Value, indices: Sequence[ir.Value]) -> ir.Value:
    """The address of an element, as an `index`."""
    _, position, *rest = memref.ExtractStridedMetadataOp(buffer).results
    for index, stride in zip(indices, rest[len(indices) :], strict=True):
        position = linearize(index, stride, position)
    start = memref.extract_aligned_pointer_as_index(buffer)
    return linearize(position, bytes_of(buffer.type.element_type), start)
