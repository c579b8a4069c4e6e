"""What the passes of the runtime share for finding and building IR."""

import functools
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager

from mlir import ir
from mlir.dialects import builtin, func, llvm

from shapetools.bridge import native
from shapetools.errors import PassError
from shapetools.ir.diagnostics import source_excerpt

ENTRY = "shapetools_entry"
"""The copy of the user's entry that is compiled."""


def ops_in(root: ir.Operation | ir.OpView, names: Container[str] | None = None) -> list[ir.OpView]:
    """`root` and what is below it, outer ops first."""
    found = []

    def visit(op: ir.Operation) -> ir.WalkResult:
        if names is None or op.name in names:
            found.append(op.opview)
        return ir.WalkResult.ADVANCE

    root.operation.walk(visit, ir.WalkOrder.PRE_ORDER)
    return found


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
    for name, field in (("func.func", "function_type"), ("memref.global", "type")):
        for op in top_level(module, name):
            op.attributes[field] = ir.TypeAttr.get(converted(op.attributes[field].value))


def with_signedness(value: ir.Value, type: ir.Type) -> ir.Value:
    """The cast goes with the lowering, as the LLVM dialect has no signedness."""
    return value if value.type == type else builtin.unrealized_conversion_cast([type], [value])


def add_symbols(module: ir.Operation, text: str) -> None:
    """Adds the ops in `text`, but for those whose names the module already has."""
    table, parsed = ir.SymbolTable(module), ir.Module.parse(text)
    for op in list(parsed.body.operations):
        if symbol_of(op) not in table:
            body_of(module).append(op.detach_from_parent())


def add_string(module: ir.Operation, name: str, content: bytes) -> None:
    """An LLVM global that ends in a zero."""
    with ir.InsertionPoint(body_of(module)):
        llvm.GlobalOp(
            ir.Type.parse(f"!llvm.array<{len(content) + 1} x i8>"),
            name,
            ir.Attribute.parse("#llvm.linkage<private>"),
            constant=True,
            value=ir.StringAttr.get(content + b"\0"),
        )


def support_function(module: ir.Operation, name: str, type: str) -> Callable[..., ir.OpView]:
    """Declares a function of runtime/support, and gives a builder of calls to it."""
    add_symbols(module, f"func.func private @{name}{type}")
    results = ir.SymbolTable(module)[name].type.results
    return lambda *operands: func.CallOp(results, name, operands)


def run_script(target: ir.Operation | ir.OpView, body: str) -> None:
    """Runs ops of the transform dialect, which know `target` as `%root`."""
    from mlir.dialects.transform.interpreter import apply_named_sequence

    if not body:
        return
    script = ir.Module.parse(f"""module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
        {body}
        transform.yield
      }}
    }}""")
    apply_named_sequence(target.operation, script.body.operations[0], script)


def refusal(op: ir.Operation | ir.OpView, message: str) -> PassError:
    place = native.place_of(op.location)
    return PassError(message, place, source_excerpt(place))
