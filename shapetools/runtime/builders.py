"""What the runtime's passes share for building IR."""

from collections.abc import Callable

from mlir import ir
from mlir.dialects import builtin, func, llvm

from shapetools.ir.edits import add_symbols, body_of

ENTRY = "shapetools_entry"
"""The copy of the user's entry that is compiled."""


def signless(type: ir.Type) -> ir.Type:
    return ir.IntegerType.get_signless(type.width) if isinstance(type, ir.IntegerType) else type


def with_element_type(type: ir.Type, element: ir.Type) -> ir.Type:
    """A memref or vector type with other elements. A scalar type gives `element` itself."""
    if isinstance(type, ir.UnrankedMemRefType):
        return ir.UnrankedMemRefType.get(element, type.memory_space)
    if isinstance(type, ir.MemRefType):
        return ir.MemRefType.get(type.shape, element, type.layout, type.memory_space)
    if isinstance(type, ir.VectorType):
        return ir.VectorType.get(type.shape, element, scalable=type.scalable_dims)
    return element


def with_signedness(value: ir.Value, type: ir.Type) -> ir.Value:
    """Changes the signedness. The cast cancels in the LLVM dialect, which has no signedness."""
    return value if value.type == type else builtin.unrealized_conversion_cast([type], [value])


def add_string(module: ir.Operation, name: str, content: bytes) -> None:
    """Adds a null-terminated string as an LLVM global."""
    with ir.InsertionPoint(body_of(module)):
        llvm.GlobalOp(
            ir.Type.parse(f"!llvm.array<{len(content) + 1} x i8>"),
            name,
            ir.Attribute.parse("#llvm.linkage<private>"),
            constant=True,
            value=ir.StringAttr.get(content + b"\0"),
        )


def support_function(module: ir.Operation, name: str, type: str) -> Callable[..., ir.OpView]:
    """Declares a function of runtime/support, and returns a builder of calls to it."""
    add_symbols(module, f"func.func private @{name}{type}")
    results = ir.SymbolTable(module)[name].type.results
    return lambda *operands: func.CallOp(results, name, operands)


def run_script(target: ir.Operation | ir.OpView, body: str) -> None:
    """Runs the transform ops in `body`, in which `%root` is the handle of `target`."""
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
