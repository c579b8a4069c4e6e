"""What a kernel cannot do. Such a loop stays on the host, and the emulator refuses the kernel."""

from collections.abc import Iterable

from mlir import ir

from shapetools.ir.edits import ops_in, refusal

MOST_PARAMETER_BYTES = 4096
"""CUDA's limit for every chip and driver."""


def obstacle_in(op: ir.OpView) -> str | None:
    for value in (*op.operands, *op.results):
        if not _exists_on_device(value.type):
            return f"a GPU has no {value.type}"
    name = op.operation.name
    if name == "math.ipowi" or (name == "math.fpowi" and _element_of(op.rhs.type).width > 32):
        return f"libdevice has no '{name}' for an exponent of {op.rhs.type}"
    if name.startswith("math.") and getattr(op.result.type, "rank", 1) != 1:
        return f"'{name}' is not lowered for a {op.result.type}"
    return None


def parameter_bytes(types: Iterable[ir.Type]) -> int:
    """Each scalar takes 8 bytes. A memref is two pointers, an offset, sizes and strides."""
    words = (
        3 + 2 * type.rank
        if isinstance(type, ir.MemRefType)
        else 1 + isinstance(type, ir.ComplexType)
        for type in types
    )
    return 8 * sum(words)


def check_kernel(kernel: ir.OpView) -> None:
    size = parameter_bytes(kernel.regions[0].blocks[0].arguments.types)
    if size > MOST_PARAMETER_BYTES:
        message = (
            f"the kernel has {size} bytes of parameters, and CUDA takes {MOST_PARAMETER_BYTES}"
        )
        raise refusal(kernel, message)
    for op in ops_in(kernel):
        if obstacle := obstacle_in(op):
            raise refusal(op, obstacle)


def _element_of(type: ir.Type) -> ir.Type:
    while isinstance(type, ir.ShapedType | ir.ComplexType):
        type = type.element_type
    return type


def _exists_on_device(type: ir.Type) -> bool:
    element = _element_of(type)
    if isinstance(element, ir.IntegerType):
        return bool(element.width <= 128)  # It lays wider ones out in another way than the host.
    return str(element) not in ("f80", "f128")  # The bindings have no class for these.
