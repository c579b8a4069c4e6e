"""Walking and editing IR outside a driver, as passes do."""

import functools
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager

from mlir import ir

from shapetools.bridge import native
from shapetools.errors import PassError
from shapetools.ir.diagnostics import source_excerpt


def ops_in(root: ir.Operation | ir.OpView, names: Container[str] | None = None) -> list[ir.OpView]:
    """`root` and what is below it, outer ops first."""
    return native.ops_in(root.operation, names)


def top_level(module: ir.Operation, name: str) -> list[ir.OpView]:
    return [op for op in body_of(module).operations if op.operation.name == name]


def body_of(op: ir.Operation | ir.OpView) -> ir.Block:
    return op.regions[0].blocks[0]


def symbol_of(op: ir.Operation | ir.OpView) -> str:
    return str(op.attributes["sym_name"].value)


def is_inside(value: ir.Value, op: ir.Operation | ir.OpView) -> bool:
    owner = value.owner
    around = owner.owner.operation if isinstance(owner, ir.Block) else owner.operation.parent
    while around is not None and around != op.operation:
        around = around.parent
    return around is not None


@contextmanager
def before(op: ir.Operation | ir.OpView) -> Iterator[None]:
    with ir.InsertionPoint(op), op.location:
        yield


def replace(op: ir.OpView, values: Sequence[ir.Value] = ()) -> None:
    for result, value in zip(op.results, values, strict=True):
        result.replace_all_uses_with(value)
    op.erase()


def retype(module: ir.Operation, new_type: Callable[[ir.Type], ir.Type | None]) -> None:
    """Of each value, function and global. `new_type` gives None for a type that stays."""

    @functools.cache
    def converted(type: ir.Type) -> ir.Type:
        if not isinstance(type, ir.FunctionType):
            return new_type(type) or type
        sides = type.inputs, type.results
        return ir.FunctionType.get(*(list(map(converted, side)) for side in sides))

    for op in ops_in(module):
        arguments = [one for region in op.regions for block in region for one in block.arguments]
        for value in (*op.results, *arguments):
            if (type := converted(value.type)) != value.type:
                value.set_type(type)
    for op in ops_in(module, {"func.func", "gpu.func", "memref.global"}):
        field = "type" if op.operation.name == "memref.global" else "function_type"
        op.attributes[field] = ir.TypeAttr.get(converted(op.attributes[field].value))


def add_symbols(module: ir.Operation, text: str) -> None:
    """Adds the ops in `text`, but for those whose names the module already has."""
    table, parsed = ir.SymbolTable(module), ir.Module.parse(text)
    for op in list(parsed.body.operations):
        if symbol_of(op) not in table:
            body_of(module).append(op.detach_from_parent())


def refusal(op: ir.Operation | ir.OpView, message: str) -> PassError:
    place = native.place_of(op.location)
    return PassError(message, place, source_excerpt(place))
