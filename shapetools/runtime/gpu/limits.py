"""The limits of a kernel. A loop beyond them stays on the host, and such a kernel is refused."""

from collections.abc import Iterable

from mlir import ir

from shapetools.ir.edits import ops_in, refusal

MAX_PARAMETER_BYTES = 4096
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
    return 8 * sum(map(_words_of, types))


def _words_of(type: ir.Type) -> int:
    if isinstance(type, ir.MemRefType):
        return int(3 + 2 * type.rank)  # Two pointers, an offset, the sizes and the strides.
    return 2 if isinstance(type, ir.ComplexType) else 1


def check_kernel(kernel: ir.OpView) -> None:
    size = parameter_bytes(kernel.regions[0].blocks[0].arguments.types)
    if size > MAX_PARAMETER_BYTES:
        message = f"the kernel has {size} bytes of parameters, and CUDA takes {MAX_PARAMETER_BYTES}"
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
        return bool(element.width <= 128)  # Wider integers have another layout there.
    return str(element) not in ("f80", "f128")  # The bindings have no class for these.
